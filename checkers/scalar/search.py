"""The order in which the methods are tried. Samples come first, so that a false goal costs next to nothing."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Final

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.kernel import Rejected, Theorem, rules
from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.checkers.kernel.normal import normal, polynomial, root_degree
from lemmacheck.checkers.kernel.taylor import margin
from lemmacheck.checkers.scalar import cases, changing, covering, descent, products, trigonometry
from lemmacheck.checkers.scalar.line import by_middle_as_written, on_line
from lemmacheck.checkers.scalar.regions import Region, tidy
from lemmacheck.checkers.scalar.rewriting import equation
from lemmacheck.checkers.scalar.sampling import vanishes
from lemmacheck.checkers.scalar.steps import Stuck, by_size, is_curved, is_transcendental, reflexivity, trichotomy
from lemmacheck.checkers.sequents import Prover, Sequent
from lemmacheck.claims.terms import FALSE, TRUE, Term, le, lt, not_, or_, subterms

_MAX_DEPTH: Final = 45

#: Gives None where it does not apply, and raises Stuck where it fails.
Method = Callable[[Region, Term], Theorem | None]


class OutOfWork(Exception):
    """The search has done all that its effort allows."""


class Search:
    """Keeps its theorems, so that another try at the same sequent starts where the last one stopped."""

    budget: Budget

    def __init__(self) -> None:
        self._depth = 0
        self._regions: dict[frozenset[Term], Region] = {}
        self._proved: dict[Term, list[tuple[Region, Theorem]]] = {}
        #: Goals that have failed, or are being tried.
        self._tried: set[tuple[Region, Term]] = set()

    def start(self, budget: Budget, general: Prover, work: float) -> None:
        """`work` is in units of about a millisecond."""
        self.budget, self._general, self._work_left = budget, general, work
        self._tried.clear()

    def spend(self, work: float) -> None:
        self.budget.check()
        self._work_left -= work
        if self._work_left < 0:
            raise OutOfWork

    def region(self, hypotheses: Iterable[Term]) -> Region:
        kept = tidy(hypotheses)
        if (key := frozenset(kept)) not in self._regions:
            self._regions[key] = Region(self, kept)
        return self._regions[key]

    def delegate(self, region: Region, goal: Term) -> Theorem:
        self.spend(40)
        effort = max(self.budget.effort - 1, 0)
        if theorem := self._general(Sequent(region.hypotheses, goal), self.budget.share(0.25, effort)):
            return theorem
        raise Stuck

    def show(self, region: Region, formula: Term) -> Theorem:
        for larger, known in self._proved.get(formula, ()):
            if set(larger.hypotheses) <= set(region.hypotheses):
                return known if larger is region else region.by(formula, known)
        if (region, formula) in self._tried or self._depth >= _MAX_DEPTH:
            raise Stuck
        self._tried.add((region, formula))
        self._depth += 1
        try:
            theorem = _first(_attempts(region, formula), region, formula)
        finally:
            self._depth -= 1
        if theorem is None:
            raise Stuck
        self._proved.setdefault(formula, []).append((region, theorem))
        return theorem


def _first(attempts: Iterator[tuple[Method, bool]], region: Region, goal: Term) -> Theorem | None:
    """A method that loses nothing is final: if it applies and fails, no other is tried."""
    for method, final in attempts:
        try:
            if theorem := method(region, goal):
                return theorem
        except (Stuck, Rejected):
            if final:
                break
    return None


def _attempts(region: Region, goal: Term) -> Iterator[tuple[Method, bool]]:
    known = set(map(normal, region.hypotheses))
    if FALSE in known or normal(goal) in known or normal(goal) is TRUE:
        yield (lambda region, goal: region.by(goal)), True
    if not goal.free and decide(goal):
        yield (lambda region, goal: region.by(goal, rules.evaluation(goal))), True
    if goal.op == "not" and not region.awkward() and region.sign(margin(goal.args[0])) is None:
        return
    region.search.spend(1)
    yield cases.by_equation, True
    if not region.points.count:
        yield from _without_samples(region, goal)
    elif region.seems(goal) and goal is not FALSE:
        yield from _COMPOUND[goal.op] if goal.op in _COMPOUND else _comparison(region, goal)


def _without_samples(region: Region, goal: Term) -> Iterator[tuple[Method, bool]]:
    """The region is empty, or thin."""
    yield _ignoring_awkward, False
    yield _on_pieces_of_hypotheses, True
    yield cases.by_alternatives, True
    if any(h.op == "eq" for h in region.hypotheses) or goal is not FALSE:
        yield cases.by_turning_points, False
    if goal is not FALSE:
        yield cases.as_empty, False
    else:
        yield cases.by_projection, False
        yield cases.by_contraposition, False
        yield cases.by_turning_points, False
        yield _by_false_constant, False


def _comparison(region: Region, goal: Term) -> Iterator[tuple[Method, bool]]:
    yield products.evident, False
    yield products.from_hypothesis, False
    yield _ignoring_unrelated, True
    yield products.by_written_factors, False
    region.search.spend(2)
    yield _ignoring_awkward, False
    yield (lambda region, goal: cases.by_pieces(region, goal, goal)), False
    if any(part.op in ("abs", "ite", "max", "min") for part in subterms(goal)):
        yield covering.with_slack, True
        return
    yield _on_pieces_of_hypotheses, True
    yield _ignoring_other_variables, False
    yield cases.by_projection, False
    yield _on_bounded_box, False
    yield cases.by_alternatives, True
    if region.awkward():
        yield cases.by_contraposition, False
        yield cases.by_turning_points, False
    yield changing.by_stirling, True
    yield trigonometry.by_period, True
    yield cases.by_vanishing_base, True
    if len(goal.free) > 1 and is_curved(goal) and not _compares_powers(goal) and not products.splits(region, goal):
        yield changing.by_new_variable, False
        if _has_compound_exponent(goal):
            yield changing.by_logarithms, False
        # Clearing denominators would multiply back in what a derivative removes.
        yield from _descents(region, goal) if _is_transcendental(goal) else ()
    yield by_middle_as_written, False
    yield products.by_factors, True
    if _has_compound_exponent(goal):
        yield changing.by_logarithms, False
    roots = changing.square_roots(goal)
    # At a zero of its argument a root is not smooth, and its derivatives only get worse.
    alone = len(roots) == 1 == sum(bool(part.free and root_degree(part)) for part in subterms(normal(goal)))
    if alone and any(map(vanishes, region.closure(goal).values(roots[0].args[0]))):
        yield partial(changing.by_squaring, root=roots[0]), False
    yield on_line, False
    if len(goal.free) > 1 and not _is_transcendental(goal) and _degree_above_one(goal):
        yield region.search.delegate, False
    yield from _descents(region, goal)
    yield changing.by_logarithms, False
    yield from ((partial(changing.by_squaring, root=root), False) for root in roots)
    yield trigonometry.by_addition_formulas, False
    if len(goal.free) > 1:
        yield covering.with_slack, False


def _descents(region: Region, goal: Term) -> Iterator[tuple[Method, bool]]:
    return ((partial(_following, plan), False) for plan in descent.plans(region, goal))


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


def _on_pieces_of_hypotheses(region: Region, goal: Term) -> Theorem | None:
    return cases.by_pieces(region, goal, *region.hypotheses)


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
    return false and region.by(goal, rules.evaluation(not_(false)))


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


_COMPOUND: Final[dict[str, list[tuple[Method, bool]]]] = {
    "and": [(_all_parts, True)],
    "or": [(_one_part, False), (_hardest_part, True)],
    "not": [(_unequal, False), (cases.by_alternatives, False), (_as_contradiction, True)],
    "eq": [(_simplified, False), (trigonometry.by_addition_formulas, False), (_both_ways, True)],
}
