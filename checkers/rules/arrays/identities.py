"""The rules of matrix algebra: both sides have one normal form, or what is left is about numbers, or is shorter."""

from collections.abc import Iterator
from functools import cache
from typing import Final

from lemmacheck.checkers import facts
from lemmacheck.checkers.engine import views
from lemmacheck.checkers.engine.derived import rewriting, trichotomy
from lemmacheck.checkers.engine.frames import TRADING, Rules
from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.notions import unknowns
from lemmacheck.checkers.engine.proofs import Proof, assumptions, conclusions, instance, later
from lemmacheck.checkers.engine.registry import rule
from lemmacheck.checkers.engine.shapes import COMPARISONS, closed_parts, comparison_in, gap, leaves, solved
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.kernel.normal import normal, root_degree
from lemmacheck.checkers.rules.arrays import premises, squares
from lemmacheck.checkers.rules.arrays.algebra import Algebra
from lemmacheck.checkers.rules.arrays.completion import algebra_of
from lemmacheck.checkers.rules.arrays.congruence import congruent
from lemmacheck.checkers.rules.arrays.equations import Conditional, Equation, assumed, deduced, hole, unchanged
from lemmacheck.checkers.rules.arrays.evaluation import squared, unlabelled
from lemmacheck.checkers.rules.arrays.premises import has_sums
from lemmacheck.checkers.rules.arrays.scope import copies, head
from lemmacheck.checkers.rules.conditions import steps_of
from lemmacheck.checkers.rules.hypotheses import with_theorems
from lemmacheck.claims.core.signature import BOOL, INT, REAL
from lemmacheck.claims.core.signs import NONNEGATIVE, signs
from lemmacheck.claims.core.terms import ONE, ZERO, Term, and_, between, eq, lam, le, lt, not_, substitute, subterms

_LITERALS: Final = (*COMPARISONS, "not")


def _informed(goal: Goal) -> Goal:
    steps = steps_of(goal)
    return goal.context.kept((_informed, *steps), lambda: with_theorems(goal, steps)).showing(goal.claim)


@cache
def _sums(term: Term) -> int:
    """The most that one product has."""
    inner = [_sums(arg) for arg in term.args] if term.op != "fix" else []
    if term.op == "pow" and term.args[1].op == "num" and term.args[1].data == 2:
        return 2 * inner[0]
    return (term.op in ("sum", "inverse")) + (sum(inner) if term.op == "mul" else max(inner, default=0))


@cache
def _multiplies(term: Term) -> bool:
    """Whether it multiplies arrays at the index of a binder."""
    entries = [factor for factor in copies(term) if factor.loose and unknowns(factor)]
    return len(entries) > 1 or any(map(_multiplies, term.args))


def _has_laws(goal: Goal) -> bool:
    """Whether an equation is known of one of its arrays, with a product in that or in the claim."""
    if not (arrays := unknowns(goal.claim)) or not facts.available("single_term"):
        return False
    known = (p.equation[:2] for h in _informed(goal).hypotheses for p in premises.stated(h))
    bearing = [sides for sides in known if any(arrays & side.free for side in sides)]
    # Symmetry turns what is known of the sums of rows into those of columns.
    is_symmetric = has_sums(goal.claim) and any(x.op == y.op == "apply" and x.free == y.free for x, y in bearing)
    return bool(premises.operations(goal.claim)) or any(
        any(map(_multiplies, (goal.claim, *sides))) or (is_symmetric and has_sums(sides[0])) for sides in bearing
    )


def _is_about_matrices(goal: Goal) -> bool:
    return (_sums(goal.claim) > 1 and bool(unknowns(goal.claim)) and facts.available("single_term")) or _has_laws(goal)


@cache
def _is_polynomial(term: Term) -> bool:
    """In the entries of its arrays, unlike a norm or a softmax."""
    if term.op == "pow" and term.args[1].op == "num" and term.args[1].sort == INT and term.args[1].data > 0:
        return _is_polynomial(term.args[0].args[0] if root_degree(term.args[0]) else term.args[0])
    if term.op in ("add", "mul", "sum", "lam", "ite", *_LITERALS):
        return all(map(_is_polynomial, term.args))
    return term.op in ("apply", "inverse", "opnorm") or not unknowns(term)


def _is_algebraic(goal: Goal) -> bool:
    """Without a law, multiplying out does nothing for an estimate of norms."""
    return _has_laws(goal) or (_is_about_matrices(goal) and (goal.claim.op == "eq" or _is_polynomial(goal.claim)))


def _reasons(algebra: Algebra, *proved: Conditional) -> list[Proof]:
    return [later(algebra.scope.discharged, each.proof) for each in proved]


@rule(3.8, on=["eq"], when=_is_about_matrices, sets=TRADING, is_logic=True, share=0.7)
def identity(goal: Goal) -> Iterator[Step]:
    algebra = algebra_of(_informed(goal))
    if proof := algebra.proved(goal.claim):
        yield Step(by=[*_reasons(algebra, proof), *steps_of(goal)])


def _equates_norms(goal: Goal) -> bool:
    factors = (factor for side in goal.claim.args if has_sums(side) for factor in views.factors(side))
    return any(root_degree(factor) == 2 and has_sums(factor) for factor in factors) and _is_about_matrices(goal)


@rule(3.79, on=["eq"], when=_equates_norms, sets=TRADING, share=0.5)
def equal_squares(goal: Goal) -> Iterator[Step]:
    """Numbers that are not negative are equal if their squares are."""
    algebra, sides, (x, y) = algebra_of(_informed(goal)), goal.claim.args, (hole(REAL, 0), hole(REAL, 1))
    left, right = map(squared, sides)
    if proof := algebra.proved(eq(left.right, right.right)):
        both = left.then(Equation(left.right, right.right, proof.proof), right.reversed())
        multipliers = [(ONE, [1, 1]), (ONE + 1, [0, 1]), (-ONE, [2])]
        law = rules.combination([le(0, x), lt(x, y), eq(x**2, y**2)], multipliers)
        reasons = _reasons(algebra, both.stated, both.reversed().stated)
        reasons += [rules.substitution(law, [x, y], order) for order in (sides, sides[::-1])]
        signs_of_sides = [goal.side(le(0, side)) for side in sides]
        yield Step(signs_of_sides, [*reasons, *steps_of(goal), later(trichotomy, *sides)])


def _normal_form(algebra: Algebra, known: Conditional) -> Conditional:
    form = algebra.normalised(known.formula)
    return Conditional(form.right, later(deduced, form.right, [known, form.stated]))


def _comparisons(goal: Goal) -> list[Term]:
    """The hypotheses without quantifiers, if they have no arrays or one of the claim's, or the claim has none."""
    arrays, ground = unknowns(goal.claim), (h for h in goal.hypotheses if all(map(comparison_in, leaves(h))))
    return [h for h in ground if not unknowns(h) or not arrays or unknowns(h) & arrays]


def _in_numbers(goal: Goal, algebra: Algebra, using: Rules) -> Iterator[Step]:
    """Each network becomes a variable, and what is known of it is its sign and the hypotheses without quantifiers."""
    scope, claim = algebra.scope, algebra.normalised(goal.claim)
    ground = _comparisons(goal)
    evident = (s for s in closed_parts(goal.claim, *ground) if s.op == "sum" and signs(s) <= NONNEGATIVE)
    given = [*map(assumed, ground), *(Conditional(le(0, s), later(rules.sign, s)) for s in evident)]
    known = [_normal_form(algebra, each) for each in given]
    products = [law for law in algebra.laws if law.kind == "product" and not (law.guards or law.pattern.unknowns)]
    known += [law.equation.stated for law in products]
    entries = [h for h in goal.hypotheses if h.op == "forall" and not has_sums(h) and unknowns(h) <= claim.right.free]

    def step() -> Step:
        general = goal.alone(claim.right).assuming(*entries, *(each.formula for each in known))
        return Step([general.using(using).at(scope.names(general.formula))], _reasons(algebra, claim.stated, *known))

    if algebra.progress or products or not unknowns(goal.claim):
        yield step()
    if claim.right.op in ("le", "lt") and _sums(goal.claim) > 1 and (algebra.progress or _is_polynomial(goal.claim)):
        names = scope.names(and_(claim.right, *(each.formula for each in known)))
        squared = (name for name in scope.names(normal(claim.right)) if name.sort == REAL)
        bounds = [
            *squares.completed(goal, algebra),
            *(b for name in squared for b in squares.nonnegative(goal, algebra, name)),
        ]
        forms = (_normal_form(algebra, bound) for bound in bounds)
        distinct = {normal(form.formula): form for form in forms}
        if more := [form for key, form in distinct.items() if key.free and scope.names(key).keys() <= names.keys()]:
            known += more
            yield step()


@rule(9.5, on=_LITERALS, when=_is_algebraic, sets=TRADING, nests="never", tries=2, share=0.5)
def in_numbers(goal: Goal) -> Iterator[Step]:
    return _in_numbers(goal, algebra_of(goal, *_comparisons(goal)), Rules.ALGEBRA)


@rule(34, on=_LITERALS, when=lambda goal: goal.frame.outermost and _has_laws(goal), tries=2, share=0.4)
def completing(goal: Goal) -> Iterator[Step]:
    """The same, once each law has been multiplied by what another one cancels."""
    algebra = algebra_of(goal, eliminates=False, completes=True)
    return _in_numbers(goal, algebra, Rules.GENERAL)


@cache
def _length(term: Term) -> int:
    """How many entries it reads."""
    if term.op == "named":
        return _length(term.args[0])
    if term.op == "pow" and term.args[1].op == "num" and term.args[1].data > 1:
        return 2 * _length(term.args[0])
    return (term.op in ("apply", "inverse", "ite")) + sum(_length(arg) for arg in term.args if arg.op != "fix")


def _shortened(algebra: Algebra, term: Term) -> Equation:
    """The parts that have a shorter normal form take it, and the rest stays as it is written."""

    @cache
    def visit(part: Term) -> Equation:
        options = [
            unchanged(part),
            unlabelled(part).then(visit(part.args[0])) if part.op == "named" else congruent(algebra.scope, part, visit),
        ]
        options += [algebra.normalised(part)] if part.sort != BOOL else []
        return min(options, key=lambda option: _length(algebra.scope.expanded(option.right)))

    return visit(term)


@rule(
    14.2,
    on=_LITERALS,
    when=_has_laws,
    sooner={3.85: lambda goal: goal.claim.op != "eq"},
    sets=TRADING,
    nests="never",
    is_logic=True,
    share=0.5,
)
def shortening(goal: Goal) -> Iterator[Step]:
    """Equations of numbers are left out, since they would take away the shapes that estimates look for."""
    informed = _informed(goal)
    algebra = algebra_of(informed.without(*(h for h in informed.hypotheses if h.op == "eq")), eliminates=False)
    if (shorter := _shortened(algebra, goal.claim)).changes:
        yield Step(
            [goal.showing(algebra.scope.expanded(shorter.right))], [*_reasons(algebra, shorter.stated), *steps_of(goal)]
        )


@rule(9.6, on=["eq"], when=lambda goal: premises.operations(goal.claim), sets=TRADING, is_logic=True, share=0.7)
def clearing_an_inverse(goal: Goal) -> Iterator[Step]:
    """Multiplies both sides by a matrix whose inverse gives them their row, or their column."""
    inverses = (part for part in subterms(goal.claim) if part.op == "inverse" and not part.args[1].loose)
    places = ((part.args[0], part.args[1], k, part.args[2 + k]) for part in inverses for k in (0, 1))
    for n, matrix, axis, i in dict.fromkeys(places):
        name = ("no_null_vector", "no_null_row")[axis]
        if i.op == "var" and i not in matrix.free and facts.available(name):
            values = {"n": n, "A": matrix, "x": lam([i], goal.claim.args[0] - goal.claim.args[1])}
            *conditions, product = assumptions(name, **values)
            (zero,) = conclusions(name, **values)
            subgoals = [
                goal.side(between(1, i, n)),
                goal.showing(and_(*conditions)),
                goal.assuming(*conditions).showing(product),
            ]
            yield Step(subgoals, [instance(name, **values), later(rules.instance, zero, i)])


@rule(9.7, on=["eq"], when=_has_laws, sets=TRADING, nests="never", tries=1, share=0.6)
def at_the_end(goal: Goal) -> Iterator[Step]:
    """Case split: a law holds for all values of an index but the first or the last."""
    (algebra := algebra_of(goal)).normalised(goal.claim)
    entries = (law.equation for law in algebra.laws if law.kind == "entry")
    if any(head(left) in algebra.scope.arrays(right) for left, right, _ in entries):
        return  # A recurrence stops unfolding at such a guard, and a split would only unfold it once more.
    for guard in [guard for guard in algebra.scope.doubts if guard.op == "le"]:
        boundary = eq(guard.args[0], guard.args[1] + 1)
        for x in sorted((x for x in guard.free if x.sort == INT), key=lambda x: not x.data.startswith("%"))[:1]:
            value = solved(gap(boundary), x, ZERO)
            if value is not None and value.sort == INT and (forced := goal.assuming(not_(guard)).holds(eq(x, value))):
                last = goal.assuming(not_(guard)).showing(substitute(goal.claim, {x: value}))
                yield Step([goal.assuming(guard), last], [forced, rewriting(goal.claim, x, value)])
