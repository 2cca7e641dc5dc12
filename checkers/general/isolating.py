"""Trades a comparison for simpler ones, by freeing what is under a root, a logarithm, an `abs` or a division."""

from collections.abc import Iterator
from typing import Final

from lemmacheck.checkers import facts
from lemmacheck.checkers.general.attempt import Attempt
from lemmacheck.checkers.general.equations import combined, trichotomy
from lemmacheck.checkers.general.ground import known
from lemmacheck.checkers.general.shapes import (
    COMPARISONS,
    abstracted,
    atoms,
    by_powers,
    closed_parts,
    gap,
    is_real_power,
    is_reciprocal,
    sides,
)
from lemmacheck.checkers.general.views import as_one_sum
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.kernel.normal import multiply, polynomial, root_degree
from lemmacheck.checkers.kernel.polynomial import Polynomial
from lemmacheck.checkers.sequents import Sequent
from lemmacheck.claims.core.binders import opened
from lemmacheck.claims.core.signature import REAL
from lemmacheck.claims.core.terms import (
    ZERO,
    Term,
    and_,
    eq,
    exp,
    fresh,
    function,
    implies,
    lam,
    le,
    log,
    lt,
    make,
    ne,
    not_,
    substitute,
    var,
)

_MAX_CLEARED_TERMS: Final = 3000
_MAX_PIECES: Final = 3
_X, _Y = var("x"), var("y")


def _scheme(formula: Term, x: Term, y: Term) -> Theorem:
    """An instance of a small truth about two reals."""
    return rules.substitution(rules.solver(formula, []), [_X, _Y], [x, y])


def _has_sums(sequent: Sequent) -> bool:
    return any(atom.op in ("sum", "prod") for atom in atoms(sequent.goal))


def cleared(sequent: Sequent, attempt: Attempt) -> Theorem | None:
    """Multiplies the goal by its denominators."""
    op, goal, theorems = sequent.goal.op, sequent.goal, list[Theorem]()
    while goal.op in COMPARISONS and (atom := next((a for a in gap(goal).atoms if is_reciprocal(a)), None)):
        base, p = atom.args[0], gap(goal)
        options = [(1, ne(base, 0))] if op == "eq" else [(1, lt(0, base)), (-1, lt(base, 0))]
        signed = next(((s, t) for s, claim in options if (t := attempt.routinely(sequent.showing(claim)))), None)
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
        goal = context(result)
    proof = attempt.banning("cleared").prove(sequent.showing(goal)) if theorems else None
    return proof and sequent.by(proof, *theorems)


def _piecewise(sequent: Sequent) -> Iterator[Term]:
    """The absolute values and indicators that hide a sum or a transcendental term from the other methods."""
    present = gap(sequent.goal).atoms if sequent.goal.op in COMPARISONS else []
    if sum(atom.op in ("abs", "ite") for atom in present) <= _MAX_PIECES and _has_sums(sequent):
        for atom in present:
            if atom.op == "ite" or (atom.op == "abs" and _has_sums(sequent.showing(le(0, atom.args[0])))):
                yield atom


def by_cases(sequent: Sequent, attempt: Attempt) -> Theorem | None:
    if (atom := next(_piecewise(sequent), None)) is None:
        return None
    condition = le(0, atom.args[0]) if atom.op == "abs" else atom.args[0]
    values = (atom.args[0], -atom.args[0]) if atom.op == "abs" else atom.args[1:]
    hole = fresh()
    powers = by_powers(gap(sequent.goal), atom)
    context = lam([hole], make(sequent.goal.op, ZERO, make("add", *(q.term() * hole**k for k, q in powers.items()))))
    theorems = [rules.unfolding(atom)]
    for case, value in zip((condition, not_(condition)), values, strict=True):
        # An upper bound on an absolute value holds for either sign, and the case would only be in the way.
        bare = sequent.showing(context(value))
        chosen = bare if atom.op == "abs" and attempt.plausible(bare) else bare.assuming(case)
        if not (proof := attempt.prove(chosen)):
            return None
        theorems += [proof, rules.congruence(context, atom, value)]
    return sequent.by(*theorems)


def _traded(sequent: Sequent, attempt: Attempt, condition: Term, goal: Term, *theorems: Theorem) -> Theorem | None:
    side = attempt.plausible(sequent.showing(goal)) and attempt.routinely(sequent.showing(condition))
    proof = attempt.deeper().prove(sequent.showing(goal)) if side else None
    return sequent.by(proof, side, *theorems) if proof and side else None


def squared(sequent: Sequent, attempt: Attempt) -> Theorem | None:
    """Compares the squares of the sides, where one side is a product with a square root."""
    if (op := sequent.goal.op) not in COMPARISONS or not _has_sums(sequent):
        return None
    small, large = sides(gap(sequent.goal))
    rooted = [side for side in (small, large) if any(root_degree(atom) == 2 for atom in side.atoms)]
    if not any(len(side) == 1 for side in rooted):
        return None
    x, y = small.term(), large.term()
    signs = and_(le(0, _X), le(0, _Y)) if op == "eq" else le(0, _Y)
    scheme = _scheme(implies(and_(signs, make(op, _X**2, _Y**2)), make(op, _X, _Y)), x, y)
    return _traded(sequent, attempt, substitute(signs, {_X: x, _Y: y}), make(op, x**2, y**2), scheme)


def powered(sequent: Sequent, attempt: Attempt) -> Theorem | None:
    """Raises both sides to the power that undoes a p-norm's root."""
    if sequent.goal.op != "le":
        return None
    small, large = sides(gap(sequent.goal))
    roots = [atom for atom in (*large.atoms, *small.atoms) if is_real_power(atom) and is_reciprocal(atom.args[1])]
    if not roots or not len(small) == len(large) == 1:
        return None
    x, z, y = small.term(), large.term(), roots[0].args[1].args[0]
    theorems, signs = known("power_reflects", x=x, z=z, y=y), and_(le(0, x), le(0, z), lt(0, y))
    return _traded(sequent, attempt.banning("powered"), signs, le(x**y, z**y), *theorems) if theorems else None


def _through(op: str, theorems: list[Theorem], x: Term, y: Term, *images: Term) -> list[Theorem]:
    """An increasing function reflects equality too."""
    if op != "eq":
        return theorems
    halves = implies(eq(_X, _Y), and_(le(_X, _Y), le(_Y, _X)))
    return [*theorems, trichotomy(x, y), _scheme(halves, *images)]


def exponentiated(sequent: Sequent, attempt: Attempt) -> Theorem | None:
    """Undoes the logarithms, where they are only added."""
    if (op := sequent.goal.op) not in COMPARISONS:
        return None
    p = gap(sequent.goal)
    logs = [a for a in p.atoms if a.op == "log" and a.free]
    if not logs or not all(by_powers(p, a).keys() <= {0, 1} and by_powers(p, a)[1].is_constant for a in logs):
        return None
    x, y = (side.scaled(1 / abs(by_powers(p, logs[0])[1].constant)).term() for side in sides(p))
    theorems = _through(op, known("exp_monotone", x=x, y=y), x, y, exp(x), exp(y))
    return (
        _traded(sequent, attempt.banning("logged"), and_(), make(op, exp(x), exp(y)), *theorems) if theorems else None
    )


def _as_products(comparison: Term) -> tuple[Term, Term] | None:
    """Its sides, if they are two products with sums in their exponents, or with variable powers."""
    if comparison.op not in COMPARISONS:
        return None
    small, large = sides(p := gap(comparison))
    has_exponent = any((atom.op == "exp" and atom.args[0].args) or is_real_power(atom) for atom in p.atoms)
    return (small.term(), large.term()) if len(small) == len(large) == 1 and has_exponent else None


def logged(sequent: Sequent, attempt: Attempt) -> Theorem | None:
    """Takes logarithms of both sides: of the goal, and of the inequalities among the hypotheses that invite it."""
    op = sequent.goal.op
    if not (products := _as_products(sequent.goal)):
        return None
    x, y = products
    theorems, informed = _through(op, known("log_monotone", x=x, y=y), x, y, log(x), log(y)), sequent
    for hypothesis in (h for h in sequent.hypotheses if h.op != "eq" and theorems):
        if (own := _as_products(hypothesis)) and (signs := attempt.routinely(sequent.showing(_positive(*own)))):
            theorems += [signs, *known("log_monotone", x=own[0], y=own[1])]
            others = tuple(h for h in informed.hypotheses if h is not hypothesis)
            informed = Sequent(others, sequent.goal).assuming(_positive(*own), make(hypothesis.op, *map(log, own)))
    goal = make(op, log(x), log(y))
    proof = _traded(informed, attempt.banning("exponentiated"), _positive(x, y), goal, *theorems) if theorems else None
    return proof and sequent.by(proof, *theorems)


def _positive(*terms: Term) -> Term:
    return and_(*(lt(0, term) for term in terms))


def exchanged(sequent: Sequent, attempt: Attempt) -> Theorem | None:
    """Sums over a triangle in the other order."""
    for outer in (part for part in closed_parts(sequent.goal) if part.op == "sum"):
        low, high, body = outer.args
        row, entry = opened(body)
        if (inner := as_one_sum(entry)) and inner.args[:2] == (low, row):
            for law in known("triangle_of_terms", a=lam([row], inner.args[2]), low=low, high=high):
                context, other = abstracted(sequent.goal, outer), law.formula.args[1]
                if proof := attempt.banning("exchanged").prove(sequent.showing(context(other))):
                    return sequent.by(proof, law, rules.congruence(context, outer, other))
    return None


def both_ways(sequent: Sequent, attempt: Attempt) -> Theorem | None:
    if sequent.goal.op != "eq":
        return None
    left, right = sequent.goal.args
    proof = attempt.deeper().prove(sequent.showing(and_(le(left, right), le(right, left))))
    return proof and sequent.by(proof, trichotomy(left, right))
