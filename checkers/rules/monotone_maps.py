"""Applies an increasing map to both sides: multiplying by a denominator, squaring, a power, `exp` or `log`."""

from collections.abc import Iterator
from typing import Final

from lemmacheck.checkers import facts
from lemmacheck.checkers.engine.derived import combined, trichotomy
from lemmacheck.checkers.engine.frames import TRADING
from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.proofs import known, later
from lemmacheck.checkers.engine.registry import is_scalar, rule
from lemmacheck.checkers.engine.shapes import (
    COMPARISONS,
    atoms,
    by_powers,
    gap,
    is_real_power,
    is_reciprocal,
    operators,
    sides,
)
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.kernel.normal import multiply, polynomial, root_degree
from lemmacheck.checkers.kernel.polynomial import Polynomial
from lemmacheck.checkers.rules.conditions import has_folds, has_totals, is_guided
from lemmacheck.checkers.rules.rewriting import simplification
from lemmacheck.claims.core.signature import REAL
from lemmacheck.claims.core.terms import (
    ZERO,
    Term,
    and_,
    eq,
    exp,
    function,
    implies,
    le,
    log,
    lt,
    make,
    ne,
    substitute,
    var,
)

_MAX_CLEARED_TERMS: Final = 3000


_X, _Y = var("x"), var("y")


def _scheme(formula: Term, x: Term, y: Term) -> Theorem:
    """An instance of a small truth about two reals."""
    return rules.substitution(rules.solver(formula, []), [_X, _Y], [x, y])


@rule(63, on=COMPARISONS, sooner={56: lambda goal: not is_scalar(goal)}, sets=TRADING, nests="deeper")
def clearing(goal: Goal) -> Iterator[Step]:
    """Multiplies the goal by its denominators."""
    op, claim, theorems = goal.claim.op, goal.claim, list[Theorem]()
    while claim.op in COMPARISONS and (atom := next((a for a in gap(claim).atoms if is_reciprocal(a)), None)):
        base, p = atom.args[0], gap(claim)
        options = [(1, ne(base, 0))] if op == "eq" else [(1, lt(0, base)), (-1, lt(base, 0))]
        signed = next(((side, proof) for side, sign in options if (proof := goal.holds(sign))), None)
        if signed is None or len(p) * len(polynomial(base)) > _MAX_CLEARED_TERMS:
            break
        # p = free + atom * rest, so base * p = base * free + rest.
        free = by_powers(p, atom).get(0, Polynomial())
        rest = Polynomial.total(multiply(q, polynomial(atom ** (k - 1))) for k, q in by_powers(p, atom).items() if k)
        factor, result = signed[0] * base, (multiply(polynomial(base), free) + rest).scaled(signed[0]).term()
        context = function([REAL], lambda t: make(op, ZERO, t))
        scaling = implies(and_(ne(_X, 0) if op == "eq" else lt(0, _X), context(_X * _Y)), context(_Y))
        theorems += [
            signed[1],
            facts.instance("reciprocal", x=base),
            _scheme(implies(lt(0, _X), ne(_X, 0)), factor, ZERO),
            combined(factor * p.term(), result, {eq(base * atom, 1): rest.scaled(signed[0])}),
            rules.congruence(context, factor * p.term(), result),
            _scheme(scaling, factor, p.term()),
        ]
        claim = context(result)
    if theorems:
        yield Step([goal.showing(claim)], theorems)


@rule(55, on=COMPARISONS, needs=["sum", "prod"], tries=1, deepens=True)
def squaring(goal: Goal) -> Iterator[Step]:
    """Compares the squares of the sides, where one side is a product with a square root."""
    op, (small, large) = goal.claim.op, sides(gap(goal.claim))
    if any(len(side) == 1 and any(root_degree(atom) == 2 for atom in side.atoms) for side in (small, large)):
        x, y = small.term(), large.term()
        signed = and_(le(0, _X), le(0, _Y)) if op == "eq" else le(0, _Y)
        reflects = later(_scheme, implies(and_(signed, make(op, _X**2, _Y**2)), make(op, _X, _Y)), x, y)
        yield Step([goal.showing(make(op, x**2, y**2)), goal.side(substitute(signed, {_X: x, _Y: y}))], [reflects])


def _bounded_powers(goal: Goal) -> list[Term]:
    """The exponents with which the claim's small side is the small side of a hypothesis."""
    smaller = (h.args[0] for h in goal.hypotheses if h.op in COMPARISONS and is_real_power(h.args[0]))
    return [power.args[1] for power in smaller if power.args[0] is goal.claim.args[0]]


@rule(None, on=["le"], sooner={9.55: _bounded_powers, 30: has_totals}, tries=1, deepens=True, nests="never")
def powering(goal: Goal) -> Iterator[Step]:
    """Raises both sides to a power of which something is known, or to the one that undoes a p-norm's root."""
    x, z = goal.claim.args
    if not (exponents := _bounded_powers(goal)):
        small, large = sides(gap(goal.claim))
        roots = [atom for atom in (*large.atoms, *small.atoms) if is_real_power(atom) and is_reciprocal(atom.args[1])]
        x, z, exponents = (
            small.term(),
            large.term(),
            [r.args[1].args[0] for r in roots if len(small) == len(large) == 1],
        )
    for y in exponents[:1]:
        goals = [goal.showing(le(x**y, z**y)), goal.side(and_(le(0, x), le(0, z), lt(0, y)))]
        yield Step(goals, known("power_reflects", x=x, z=z, y=y))


def _through(op: str, theorems: list[Theorem], x: Term, y: Term, *images: Term) -> list[Theorem]:
    """An increasing function reflects equality too."""
    if op != "eq":
        return theorems
    halves = implies(eq(_X, _Y), and_(le(_X, _Y), le(_Y, _X)))
    return [*theorems, trichotomy(x, y), _scheme(halves, *images)]


def _as_products(comparison: Term) -> tuple[Term, Term] | None:
    """Its sides, if they are two products with sums in their exponents, or with variable powers."""
    if comparison.op not in COMPARISONS:
        return None
    small, large = sides(p := gap(comparison))
    has_exponent = any((atom.op == "exp" and atom.args[0].args) or is_real_power(atom) for atom in p.atoms)
    return (small.term(), large.term()) if len(small) == len(large) == 1 and has_exponent else None


def _positive(*terms: Term) -> Term:
    return and_(*(lt(0, term) for term in terms))


def _suggests_logarithms(goal: Goal) -> bool:
    assumed = any("log" in operators(hypothesis) for hypothesis in goal.hypotheses)
    return is_scalar(goal) and (assumed or any(map(is_real_power, atoms(goal.claim))))


def _is_known_in_logarithms(goal: Goal) -> bool:
    """Whether the steps speak of the logarithm of one of the goal's sums."""
    logged = (atom.args[0] for hypothesis in goal.hypotheses for atom in atoms(hypothesis) if atom.op == "log")
    return is_guided(goal) and any(total.op == "sum" and total in atoms(goal.claim) for total in logged)


@rule(62, on=COMPARISONS, needs=["log"], sooner={57: has_folds}, tries=1, deepens=True)
def exponentials(goal: Goal) -> Iterator[Step]:
    """Undoes the logarithms, where they are only added."""
    op, p = goal.claim.op, gap(goal.claim)
    logs = [a for a in p.atoms if a.op == "log" and a.free]
    if logs and all(by_powers(p, a).keys() <= {0, 1} and by_powers(p, a)[1].is_constant for a in logs):
        x, y = (side.scaled(1 / abs(by_powers(p, logs[0])[1].constant)).term() for side in sides(p))
        yield Step(
            [goal.showing(make(op, exp(x), exp(y)))],
            _through(op, known("exp_monotone", x=x, y=y), x, y, exp(x), exp(y)),
        )


@rule(
    61,
    on=COMPARISONS,
    when=lambda goal: _as_products(goal.claim),
    sooner={14.5: _is_known_in_logarithms, 41: _suggests_logarithms},
    deepens=True,
    undoes=exponentials,
)
def logarithms(goal: Goal) -> Iterator[Step]:
    """Takes logarithms of both sides, and of the inequalities among the hypotheses that invite it; and expands them."""
    op, (x, y) = goal.claim.op, _as_products(goal.claim) or goal.claim.args
    if not (positive := goal.holds(_positive(x, y))):
        return
    theorems = [positive, *_through(op, known("log_monotone", x=x, y=y), x, y, log(x), log(y))]
    logged = goal.showing(make(op, log(x), log(y)))
    for hypothesis in (h for h in goal.hypotheses if h.op != "eq"):
        if (own := _as_products(hypothesis)) and (signed := goal.holds(_positive(*own))):
            theorems += [signed, *known("log_monotone", x=own[0], y=own[1])]
            logged = logged.without(hypothesis).assuming(_positive(*own), make(hypothesis.op, *map(log, own)))
    expanded, equivalences = simplification(logged)
    yield Step([expanded], [*theorems, *equivalences])
