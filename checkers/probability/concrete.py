"""Claims without variables, as at a witness: each notion of probability is settled, and numbers are left.

Floats say whether to prove a proposition or to refute it, and where an `exists` is met.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial
from itertools import product
from typing import Final

import numpy as np

from lemmacheck.checkers.budget import Budget, OutOfTime
from lemmacheck.checkers.engine.derived import conflict, rewriting
from lemmacheck.checkers.engine.frames import Rules
from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.proofs import Proof, Stuck, instance
from lemmacheck.checkers.engine.registry import ANY, rule
from lemmacheck.checkers.engine.search import Search
from lemmacheck.checkers.engine.shapes import closed_parts, replaced, size
from lemmacheck.checkers.kernel import Rejected, Theorem, library, rules, structures
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.numeric.arithmetic import SURE
from lemmacheck.checkers.numeric.constants.expectations import in_scalars, independent_draws
from lemmacheck.checkers.numeric.evaluator import margins, quietly
from lemmacheck.checkers.probability.means import combination, mean, of_equal
from lemmacheck.checkers.probability.measurable import measurable
from lemmacheck.checkers.probability.null_sets import spread, surely
from lemmacheck.checkers.probability.seeds import closed_splits, draws, is_gaussian, random_parts, unsplit
from lemmacheck.checkers.probability.space import Known, Space
from lemmacheck.checkers.rules.congruence import Change, Replacement
from lemmacheck.checkers.spaces.completeness import as_bound, in_order
from lemmacheck.checkers.spaces.grids import Grid
from lemmacheck.claims.core.constants import meaning
from lemmacheck.claims.core.signature import BOOL, INT, REAL
from lemmacheck.claims.core.terms import (
    FALSE,
    ONE,
    TRUE,
    Term,
    absolute,
    and_,
    between,
    conjuncts,
    eq,
    fresh,
    function,
    iff,
    ite,
    lt,
    mul,
    not_,
    num,
    or_,
    plain,
    substitute,
    subterms,
)
from lemmacheck.claims.theories.operations import written_out

#: In the order in which they are settled: what is integrable needs no sign, and is measurable.
_NOTIONS: Final = ("finite_mean", "expected", "almost_surely", "random_variable")
_VECTORS: Final = ("direction", "gaussian")
_NESTING: Final = 3
_MAX_OUTCOMES: Final = 32
_ROUGH: Final = 1e3
_POINTS: Final = [sign * Fraction(x) for x in ("0", "1", "1/2", "2", "3", "1/4", "5", "10") for sign in (1, -1)]


def _margins(formula: Term, x: Term, points: list[Fraction]) -> list[float]:
    with quietly():
        return list(margins(formula, [x], np.array([points], float), relative=False))


@cache
def _margin(formula: Term) -> float:
    return 0 if formula.free else _margins(formula, fresh(), _POINTS[:1])[0]


def _seems_false(formula: Term) -> bool:
    return _margin(formula) <= -SURE


# Means


def _outcomes(space: Space, term: Term) -> list[dict[Term, Term]]:
    """The values that its draws take together. None unless the draws are several, with few values and known laws."""
    found = independent_draws(term, space.u)
    if not found or found.others or len(found.finite) < 2 or found.outcomes > _MAX_OUTCOMES:
        return []
    if any(choice.size.op != "num" or choice.chance.free for choice in found.finite):
        return []
    values = [[c.value(k) for k in range(1, int(c.size.data) + 1)] for c in found.finite]
    return [dict(zip((choice.draw for choice in found.finite), row, strict=True)) for row in product(*values)]


def _surely_by_cases(space: Space, formula: Term, outcomes: list[dict[Term, Term]]) -> Theorem:
    supports = [or_(*(eq(draw, outcome[draw]) for outcome in outcomes)) for draw in outcomes[0]]
    reasons = list[Proof]()
    for outcome in outcomes:
        case = formula
        for draw, value in outcome.items():
            reasons.append(rewriting(case, draw, value))
            case = replaced(case, {draw: value})
        reasons.append(space.need(case))
    return spread(space, formula, [Known(support, surely(space, support)) for support in supports], *reasons)


def _mean_by_cases(space: Space, term: Term, outcomes: list[dict[Term, Term]]) -> Known:
    """The term is almost surely a combination of products of indicators."""
    parts = (
        (replaced(term, outcome), mul(*(ite(eq(*pair), 1, 0) for pair in outcome.items()))) for outcome in outcomes
    )
    simple, known = combination(space, parts)
    return of_equal(space, term, simple, known, _surely_by_cases(space, eq(term, simple), outcomes))


def _by_enclosure(space: Space, term: Term, claim: Term) -> Proof:
    """That a function of the seed is integrable, or that it is not. Envelopes are much quicker than limits."""
    from lemmacheck.checkers.elementary.enclosures import enclosed
    from lemmacheck.checkers.elementary.regions import Region

    integral, line = meaning(space.expected(term)), Region.of(space.context.search.context())
    theorem = None if integral.free else enclosed(plain(integral), _ROUGH, line)
    if theorem and normal(claim) in map(normal, conjuncts(theorem.formula)):
        return theorem
    return space.need(claim, 0.7)


def _with_tables(space: Space, term: Term) -> Known | None:
    """Where finite draws stand under an index, as in a softmax or an operator norm."""
    if not random_parts(term).isdisjoint(_VECTORS) or not _outcomes(space, listed := in_scalars(term, space.u)):
        return None
    reasons, names = list[Proof](), library.statement("opnorm_extensional").givens
    for norm in (part for part in closed_parts(term) if part.op == "opnorm"):
        table = in_scalars(norm, space.u)
        values = dict(zip(names, [*norm.args, table.args[-1]], strict=True))
        reasons += [
            space.written_out("opnorm_extensional", **values)[1],
            rewriting(term, norm, table, partial(eq, term)),
        ]
    return of_equal(space, term, listed, _mean(space, listed), spread(space, eq(term, listed), (), *reasons))


def _with_poles(space: Space, term: Term) -> Known | None:
    """Of one uniform draw. The integral of the whole is enclosed sooner than those of its summands are found."""
    exponents = (part.args[1] for part in subterms(term) if part.op == "pow" and space.u in part.args[0].free)
    if set(draws(term, space.u)) != {space.u} or all(k.sort == INT and k is not -ONE for k in exponents):
        return None
    total, finite = space.expected(term), space.finite(term)
    reasons = _by_enclosure(space, term, meaning(finite)), rules.unfolding(finite), rules.unfolding(total)
    return Known(meaning(total), space.context.by(space.has_mean(term, meaning(total)), *reasons))


def _with_distances(space: Space, term: Term) -> Known | None:
    """The larger of two normal draws is half of their sum and their distance, and the difference is one draw."""
    extremes = {}
    for part in (part for part in closed_parts(term) if part.op in ("max", "min") and len(part.args) == 2):
        if all(space.u in x.free and is_gaussian(x, space.u) for x in part.args):
            a, b = part.args
            extremes[part] = (a + b + (1 if part.op == "max" else -1) * absolute(a - b)) / 2
    if not extremes:
        return None
    value, proof = mean(space, replaced(term, extremes))
    return Known(value, space.context.by(space.has_mean(term, value), proof))


def _on_the_line(space: Space, term: Term) -> Known | None:
    """A function of a point of the sphere in one dimension is constant, if it is even."""
    draw = next(draws(term, space.u), term)
    if draw.op != "direction" or draw.loose or draw.args[0] is not ONE:
        return None
    value, mirrored = (replaced(term, {draw: sign}) for sign in (ONE, -ONE))
    if space.u in value.free or normal(value) is not normal(mirrored):
        return None
    same = _surely_by_cases(space, eq(term, value), [{draw: ONE}, {draw: -ONE}])
    return of_equal(space, term, value, mean(space, value), same)


def _mean(space: Space, term: Term) -> Known:
    if outcomes := _outcomes(space, term):
        return space.kept((_mean, space.function(term)), lambda: _mean_by_cases(space, term, outcomes))
    found = (way(space, term) for way in (_with_tables, _with_poles, _with_distances, _on_the_line))
    return next(filter(None, found), None) or mean(space, term)


# Refuting a notion


def _divergence(space: Space, term: Term) -> list[Proof]:
    """For a function of one uniform draw. If it were integrable, then by Fubini's theorem so would its section be."""
    if len(indices := closed_splits(term, space.u)) == 1:
        finite = space.finite(inner := unsplit(term, space.u))
        constant = function([REAL], lambda _: space.function(inner))
        section = instance("fubini_for_draws", F=constant, i=indices[0] + 1, j=indices[0])
        return [section, instance("surely_somewhere", P=space.function(finite)), *_divergence(space, inner)]
    if set(draws(term, space.u)) != {space.u}:
        raise Stuck("only a function of one uniform draw is seen to have no mean")
    return [rules.unfolding(space.finite(term)), _by_enclosure(space, term, not_(meaning(space.finite(term))))]


def _exceptions(space: Space, formula: Term) -> list[Proof]:
    """What holds almost surely has probability 1."""
    chance, known = _mean(space, indicator := ite(formula, 1, 0))
    total, inside = space.expected(indicator), space.assuming(claim := space.surely(formula))
    same = spread(inside, eq(indicator, 1), [Known(formula, inside.context.by(claim))], rules.unfolding(indicator))
    certain = of_equal(inside, indicator, ONE, mean(space, ONE), same).proof
    less = space.rewritten(lt(total, 1), total, chance, known, space.need(lt(chance, 1)))
    return [certain, less, conflict(lt(total, 1), eq(ONE, total))]


# Settling


def _settled(goal: Goal, notion: Term) -> Change | None:
    space = replace(Space.of(goal, notion), integrates=True)
    term = notion.args[0](space.u)
    with suppress(Stuck, Rejected):
        match notion.op:
            case "expected" if not _seems_false(space.finite(term)):
                value, proof = _mean(space, term)
                return Change(value, [proof])
            case "finite_mean" if _seems_false(notion):
                return Change(FALSE, _divergence(space, term))
            case "finite_mean":
                return Change(TRUE, [_mean(space, term).proof])
            case "almost_surely" if _seems_false(notion):
                return Change(FALSE, _exceptions(space, term))
            case "almost_surely":
                outcomes = _outcomes(space, term)
                return Change(TRUE, [_surely_by_cases(space, term, outcomes) if outcomes else surely(space, term)])
            case "random_variable":
                return Change(TRUE, [measurable(space, term)])
    return None


def _is_innermost(op: str) -> Callable[[Term], bool]:
    return lambda part: part.op == op and not any(x.op == "expected" and not x.loose for x in subterms(*part.args))


def _all_settled(goal: Goal, term: Term) -> Change:
    """From the inside out, as far as it goes."""
    reasons = list[Proof]()
    for op in _NOTIONS[:2] * _NESTING + _NOTIONS[2:]:
        if op in random_parts(term) and (change := Replacement(_is_innermost(op), _settled).within(goal, term)):
            term, reasons = change.result, [*reasons, *change.reasons]
    return Change(term, reasons)


def closed_forms(budget: Budget) -> Callable[[Term], Term]:
    """A function from a number or a formula to one that is proved equal, with its notions settled if time allows."""
    search = Search()
    search.start(budget, Rules.GENERAL)

    def closed_form(term: Term) -> Term:
        with suppress(OutOfTime, Stuck, Rejected):
            formula = written_out(term if term.sort == BOOL else eq(term, fresh()))
            result, reasons = _all_settled(Goal(search.context(), TRUE), formula)
            search.context().by(iff(formula, result), *reasons)
            return result if term.sort == BOOL else result.args[0]
        return term

    return lambda term: term if term.free or not random_parts(term) else closed_form(term)


def _strengthened(claim: Term, steps: list[Proof]) -> Term:
    """With one case of each disjunction, and a simple number for each real that is said to exist, as where laws differ.

    By the theorems that are added to the steps, the result implies the claim.
    """
    if claim.op == "and":
        return and_(*(_strengthened(part, steps) for part in claim.args))
    if claim.op == "or" and (likely := [case for case in claim.args if _margin(case) >= SURE]):
        return _strengthened(min(likely, key=size), steps)
    formula = not_(claim.args[0].args[0]) if claim.op == "not" and claim.args[0].op == "named" else claim
    body, x = formula, fresh()
    while _is_existential(body):
        body = body.args[0](x)
    if x not in body.free or max(found := _margins(body, x, _POINTS)) < SURE:
        return claim
    point = next(num(point) for point, margin in zip(_POINTS, found, strict=True) if margin > max(found) / 2)
    while _is_existential(formula):
        steps.append(rules.instance(not_(formula), point))
        formula = formula.args[0](point)
    return formula


def _is_existential(formula: Term) -> bool:
    return formula.op == "exists" and formula.args[0].data == REAL and "expected" in random_parts(formula)


def _summits(space: Space, claim: Term) -> Iterator[Known]:
    """Each supremum is at least the highest value on a grid, which is fitted to its set."""
    for supremum in (part for part in closed_parts(claim) if part.op == "named" and part.data == "sup"):
        (_, region, f), scheme = supremum.args, as_bound(supremum)
        point = in_order(scheme)
        if not Grid.fits(point, guard := region(*point), value := f(*point)):
            continue
        reach = math.floor(2 * abs(Grid(point, guard, value).columns).max(initial=0)) + 1
        box = and_(*(between(-num(reach) / 2, x, num(reach) / 2) for x in point))
        if summit := next(Grid(point, and_(box, guard), value).highest(value), None):
            values = dict(zip(point, summit, strict=True))
            bound, inside = substitute(scheme.conclusion, values), space.need(scheme.condition(values))
            yield Known(bound, space.context.by(bound, inside, *scheme.instance(values)))


def _is_closed(goal: Goal) -> bool:
    is_whole = goal.context.search.is_at_root and not goal.variables and not (goal.hints.lemmas or goal.hints.steps)
    return is_whole and goal.claim.op != "named" and not random_parts(goal.claim).isdisjoint(_NOTIONS)


@rule(-5, on=ANY, when=_is_closed, is_logic=True, share=0.9)
def settling(goal: Goal) -> Iterator[Step]:
    if _seems_false(goal.claim):
        return
    instances = list[Proof]()
    numeric, reasons = _all_settled(goal, _strengthened(written_out(goal.claim), instances))
    bounds = list(_summits(Space.of(goal), numeric))
    reasons = [structures.writing_out(goal.claim), *instances, *reasons, *(bound.proof for bound in bounds)]
    yield Step([goal.assuming(*(bound.term for bound in bounds)).showing(numeric)], reasons)
