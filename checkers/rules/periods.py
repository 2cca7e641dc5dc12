"""Reduction to one period: a number is split into whole periods and a rest, and then each floor has few values."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Final

from lemmacheck.checkers.engine.derived import rewriting
from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.proofs import Proof, instance, later, required, specialised
from lemmacheck.checkers.engine.registry import algorithm
from lemmacheck.checkers.engine.shapes import COMPARISONS, atoms, closed_parts, gap, linear_in, replaced, variables
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.kernel.normal import normal, polynomial
from lemmacheck.checkers.kernel.polynomial import monomial_term
from lemmacheck.checkers.rules.conditions import has_folds
from lemmacheck.checkers.rules.estimation.monotonicity import generally
from lemmacheck.checkers.rules.rewriting import simplification, simplifier_of
from lemmacheck.claims.core.signature import INT, REAL
from lemmacheck.claims.core.terms import (
    ONE,
    ZERO,
    Term,
    eq,
    floor,
    implies,
    le,
    lt,
    make,
    num,
    plain,
    rebuild,
    substitute,
)

_MAX_PERIOD: Final = 4
_MAX_FLOORS: Final = 6
_VALUES: Final = range(-2, 2 * _MAX_PERIOD)


def _floors(formula: Term) -> list[Term]:
    """Innermost first."""
    return [part for part in closed_parts(normal(formula)) if part.op == "floor"]


def _period(goal: Goal) -> tuple[Term, Term, int] | None:
    """x, a and q, where several floors are of `a * x` times a multiple of 1 / q, plus a rest."""
    floors = _floors(goal.claim)
    for x in (x for x in variables(*floors) if x.sort == REAL and len(floors) <= _MAX_FLOORS):
        lines = (linear_in(polynomial(rounded.args[0]), x) for rounded in floors)
        slopes = [slope for line in lines if line and len(line[0]) == 1 for slope in line[0]]
        q = math.lcm(*(c.denominator for _, c in slopes))
        if len(slopes) > 1 and len({factors for factors, _ in slopes}) == 1 and q <= _MAX_PERIOD:
            return x, monomial_term(slopes[0][0]), q
    return None


def _cleared(goal: Goal, formula: Term, a: Term) -> Term:
    """With each comparison that divides by a multiplied by it."""
    if formula.op in ("and", "or", "not"):
        return rebuild(formula, (_cleared(goal, part, a) for part in formula.args))
    if formula.op in COMPARISONS and normal(1 / a) in atoms(formula):
        return make(formula.op, ZERO, simplifier_of(goal.context).number(a * gap(formula).term()).result)
    return formula


def _values(goal: Goal, x: Term) -> Iterator[tuple[int, Theorem]]:
    """Whole numbers that bound x as closely as can be shown, from below and strictly from above."""
    for bounds in ({c: le(c, x) for c in reversed(_VALUES)}, {c: lt(x, c) for c in _VALUES}):
        proved = ((c, proof) for c, bound in bounds.items() if (proof := goal.holds(bound)))
        yield required(next(proved, None), "a floor has too many values")


def _by_values(goal: Goal) -> Theorem | None:
    goal = goal.mapped(normal)
    if not (floors := _floors(goal.claim)):
        return goal.prove()
    x = floors[0].args[0]
    (low, above), (high, below) = _values(goal, x)
    reasons: list[Proof] = [above, below]
    if high <= low:
        reasons += generally(goal, lambda t: implies(le(low, t), le(high, t)), x)
    for value in map(num, range(low, high)):
        case = goal.mapped(partial(replaced, replacements={floors[0]: value})).assuming(le(value, x), lt(x, value + 1))
        if not (proof := _by_values(case)):
            return None
        reasons += [proof, rewriting(goal.formula, floors[0], value), instance("floor_in_cell", x=x, n=value)]
    return goal.by(*reasons)


@algorithm(41, on=COMPARISONS, needs=["floor"], when=lambda goal: not has_folds(goal) and _period(goal), nests="never")
def one_period(goal: Goal) -> Theorem | None:
    """`a * x` becomes `q * n + f`. The other numbers in the floors are scaled alike, so that all is linear."""
    x, a, q = _period(goal) or (ZERO, ONE, 1)
    if not (positive := goal.holds(lt(0, a))):
        return None
    n, whole = goal.variable(INT), floor(a * x / q)
    grids = (h for h in goal.hypotheses if h.op == "forall" and h.args[0].data == INT and x in h.free)
    near = {h.args[0](k): later(rules.instance, h, k) for h in grids for k in (floor(a * x), floor(a * x) + 1)}
    scaled = [y for y in variables(*_floors(goal.claim)) if y.sort == REAL and y not in a.free]
    ground = goal.under(h for h in goal.hypotheses if h.op != "forall").assuming(lt(0, a), *near).mapped(plain)
    olds, reasons = {y: (y + q * n if y is x else y) / a for y in scaled}, [positive, *near.values()]
    news = {n: whole, **{y: a * y - (q * whole if y is x else ZERO) for y in scaled}}
    formula = ground.formula
    for y in scaled if a is not ONE else ():
        reasons += [goal.require(eq(y, a * y / a)), rewriting(formula, y, a * y / a)]
        formula = substitute(formula, {y: a * y / a})
    changed = ground.mapped(partial(substitute, values=olds)).assuming(le(0, x), lt(x, q))
    simpler, cancelling = simplification(changed)
    cleared = [_cleared(simpler, h, a) for h in simpler.hypotheses]
    clearing = [simpler.under([lt(0, a), h]).require(new) for h, new in zip(simpler.hypotheses, cleared, strict=True)]
    if not (proof := _by_values(simpler.under([lt(0, a), *cleared]))):
        return None
    general = specialised(changed.by(proof, *clearing, *cancelling), list(news), list(news.values()))
    return goal.by(general, *reasons, instance("floor_bounds", x=a * x / q))
