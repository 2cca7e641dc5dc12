"""The order in which the methods are tried. Samples come first, so that a false goal costs next to nothing."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Final, NamedTuple

from lemmacheck.checkers.elementary import cases, changing, covering, descent, products, trigonometry
from lemmacheck.checkers.elementary.line import by_middle_as_written, on_line
from lemmacheck.checkers.elementary.regions import Region
from lemmacheck.checkers.elementary.rewriting import equation
from lemmacheck.checkers.elementary.sampling import vanishes
from lemmacheck.checkers.elementary.steps import by_size, is_curved, is_transcendental, reflexivity, trichotomy
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.checkers.kernel.normal import normal, polynomial, root_degree
from lemmacheck.checkers.kernel.taylor import margin
from lemmacheck.claims.core.terms import FALSE, TRUE, Term, le, lt, not_, or_, subterms

#: Gives None where it does not apply, and raises Stuck where it fails.
Method = Callable[[Region, Term], Theorem | None]


class Decisive(NamedTuple):
    """A method that loses nothing. If it applies and fails, no other is tried."""

    method: Method


Attempts = Iterator[Method | Decisive]


def attempts(region: Region, goal: Term) -> Attempts:
    yield _at_once
    region.search.spend(1)
    yield Decisive(cases.by_equation)
    if not region.points.count:
        yield from _without_samples(goal)
    elif goal is not FALSE and region.seems(goal) and not _crosses_zero(region, goal):
        yield from _COMPOUND[goal.op] if goal.op in _COMPOUND else _comparison(region, goal)


def _at_once(region: Region, goal: Term) -> Theorem | None:
    known = set(map(normal, region.hypotheses))
    if FALSE in known or normal(goal) in known or normal(goal) is TRUE:
        return region.by(goal)
    return region.by(goal, rules.evaluation(goal)) if not goal.free and decide(goal) else None


def _crosses_zero(region: Region, goal: Term) -> bool:
    """No sample hits the zero of a term that takes both signs."""
    return goal.op == "not" and not region.awkward() and region.sign(margin(goal.args[0])) is None


def _without_samples(goal: Term) -> Attempts:
    """The region is empty, or thin."""
    yield from (_ignoring_awkward, Decisive(_on_pieces_of_hypotheses), Decisive(cases.by_alternatives))
    if goal is FALSE:
        yield from (_by_false_constant, cases.by_projection, cases.by_contraposition, cases.by_turning_points)
    else:
        yield from (cases.as_empty, cases.by_turning_points)


def _comparison(region: Region, goal: Term) -> Attempts:
    yield from (products.evident, products.from_hypothesis, Decisive(_ignoring_unrelated), products.by_written_factors)
    region.search.spend(2)
    yield _ignoring_awkward
    if cases.pieces_of(goal):
        yield from (_on_pieces_of_goal, covering.with_slack)
        return
    yield from (_ignoring_other_variables, Decisive(_on_pieces_of_hypotheses), cases.by_projection, _on_bounded_box)
    yield Decisive(cases.by_alternatives)
    if region.awkward():
        yield from (cases.by_contraposition, cases.by_turning_points)
    yield from (Decisive(changing.by_stirling), trigonometry.by_period, Decisive(cases.by_vanishing_base))
    yield from _as_written(region, goal)
    yield Decisive(products.by_factors)
    yield from _irreducible(region, goal)


def _as_written(region: Region, goal: Term) -> Attempts:
    """Clearing denominators multiplies back in what a derivative would remove, and it blunts the boxes."""
    if len(goal.free) == 1:
        yield by_middle_as_written
    elif is_curved(goal) and not _compares_powers(goal) and not products.splits(region, goal):
        yield changing.by_new_variable
        if _has_compound_exponent(goal):
            yield changing.by_logarithms
        if _is_transcendental(goal):
            yield from _descents(region, goal)


def _irreducible(region: Region, goal: Term) -> Attempts:
    """The margin is a polynomial in simplified atoms, and has no factors."""
    if _has_compound_exponent(goal):
        yield changing.by_logarithms
    roots = changing.square_roots(goal)
    squarings: list[Method] = [partial(changing.by_squaring, root=root) for root in roots]
    alone = len(roots) == 1 == sum(bool(part.free and root_degree(part)) for part in subterms(normal(goal)))
    if alone and any(map(vanishes, region.closure(goal).values(roots[0].args[0]))):
        yield from squarings  # At a zero of its argument a root is not smooth, and its derivatives only get worse.
    yield on_line
    if len(goal.free) > 1 and not _is_transcendental(goal) and _degree_above_one(goal):
        yield region.search.delegate
    yield from _descents(region, goal)
    yield from (changing.by_logarithms, *squarings, trigonometry.by_addition_formulas)
    if len(goal.free) > 1:
        yield covering.with_slack


def _descents(region: Region, goal: Term) -> Iterator[Method]:
    return (partial(_following, plan) for plan in descent.plans(region, goal))


def _following(plan: descent.Plan, region: Region, goal: Term) -> Theorem:
    return region.by(goal, plan())


def _is_transcendental(term: Term) -> bool:
    return any(part.free and is_transcendental(part) for part in subterms(term))


def _compares_powers(goal: Term) -> bool:
    """Of two products of real powers, which become exponentials once they are simplified."""
    p = polynomial(margin(goal))
    return len(p) == 2 and any(atom.op == "pow" and is_transcendental(atom) for atom in p.atoms)


def _has_compound_exponent(goal: Term) -> bool:
    return any(part.op == "exp" and _is_transcendental(part.args[0]) for part in subterms(goal))


def _degree_above_one(goal: Term) -> bool:
    return any(part.op == "pow" and part.free for part in subterms(normal(goal)))


def _on_bounded_box(region: Region, goal: Term) -> Theorem | None:
    return covering.with_slack(region, goal) if all(None not in side for side in region.sides(goal)) else None


def _on_pieces_of_goal(region: Region, goal: Term) -> Theorem | None:
    return cases.by_pieces(region, goal, cases.pieces_of(goal))


def _on_pieces_of_hypotheses(region: Region, goal: Term) -> Theorem | None:
    return cases.by_pieces(region, goal, cases.pieces_of(*region.hypotheses))


def _in_larger(larger: Region, region: Region, goal: Term) -> Theorem | None:
    return None if larger is region else region.by(goal, larger.show(goal))


def _ignoring_unrelated(region: Region, goal: Term) -> Theorem | None:
    related = set(goal.free)
    for _ in region.hypotheses:
        related.update(*(h.free for h in region.hypotheses if not h.free.isdisjoint(related)))
    return _in_larger(region.keeping(lambda h: not h.free.isdisjoint(related)), region, goal)


def _ignoring_awkward(region: Region, goal: Term) -> Theorem | None:
    return _in_larger(region.without(*region.awkward()), region, goal)


def _ignoring_other_variables(region: Region, goal: Term) -> Theorem | None:
    return _in_larger(region.keeping(lambda h: h.free <= goal.free), region, goal)


def _by_false_constant(region: Region, goal: Term) -> Theorem | None:
    false = next((h for h in region.hypotheses if not h.free and decide(not_(h))), None)
    return region.by(goal, rules.evaluation(not_(false))) if false else None


# Goals that are no inequalities


def _all_parts(region: Region, goal: Term) -> Theorem:
    return region.by(goal, *map(region.show, goal.args))


def _one_part(region: Region, goal: Term) -> Theorem | None:
    theorem = next(filter(None, map(region.shows, sorted(goal.args, key=by_size))), None)
    return theorem and region.by(goal, theorem)


def _hardest_part(region: Region, goal: Term) -> Theorem:
    *others, hardest = sorted(goal.args, key=by_size)
    return region.by(goal, region.assuming(not_(or_(*others))).show(hardest))


def _unequal(region: Region, goal: Term) -> Theorem | None:
    a, b = goal.args[0].args
    if side := region.sign(b - a):
        return region.by(goal, region.show(lt(*(a, b)[::side])), *reflexivity(a, b), *reflexivity(b, a))
    return None


def _as_contradiction(region: Region, goal: Term) -> Theorem:
    return region.by(goal, region.assuming(not_(goal)).show(FALSE))


def _simplified(region: Region, goal: Term) -> Theorem:
    return equation(region, *goal.args)


def _both_ways(region: Region, goal: Term) -> Theorem:
    a, b = goal.args
    return region.by(goal, region.show(le(a, b)), region.show(le(b, a)), trichotomy(a, b))


_COMPOUND: Final[dict[str, list[Method]]] = {
    "and": [_all_parts],
    "or": [_one_part, _hardest_part],
    "not": [_unequal, cases.by_alternatives, _as_contradiction],
    "eq": [_simplified, trigonometry.by_addition_formulas, _both_ways],
}
