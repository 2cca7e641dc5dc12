"""The rules for sums over a grid: evaluate them, keep their one term, or forget how the points are numbered."""

from collections.abc import Iterator
from functools import cache, partial
from itertools import pairwise

from lemmacheck.checkers.engine import views
from lemmacheck.checkers.engine.derived import rewriting
from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.proofs import Proof, later, specialised
from lemmacheck.checkers.engine.registry import rule
from lemmacheck.checkers.engine.schemes import of_hypotheses
from lemmacheck.checkers.engine.shapes import closed_parts, replaced, variables
from lemmacheck.checkers.explaining import saying
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.rules.conditions import steps_of
from lemmacheck.checkers.rules.congruence import Change, Replacement
from lemmacheck.checkers.rules.grids.numbering import Grid, GridSum, has_grid, looks_like_grid, read
from lemmacheck.checkers.rules.grids.totals import evaluated
from lemmacheck.checkers.rules.hypotheses import with_theorems
from lemmacheck.claims.core.binders import opened
from lemmacheck.claims.core.signature import INT, REAL, Arrow, fits
from lemmacheck.claims.core.terms import (
    FALSE,
    TRUE,
    ZERO,
    Term,
    and_,
    between,
    eq,
    forall,
    fresh,
    function,
    implies,
    ite,
    lam,
    le,
    make,
    or_,
    rebuild,
    substitute,
    subterms,
)

_CODES = Arrow(INT, INT)


def _is_about_grid(goal: Goal) -> bool:
    return has_grid(goal.claim)


def _is_new(goal: Goal) -> bool:
    """Whether no step speaks of its sums, which might then serve better as they stand."""
    own = set(filter(looks_like_grid, subterms(goal.claim)))
    return has_grid(goal.claim) and own.isdisjoint(subterms(*(step.formula for step in steps_of(goal))))


@rule(3.49, when=_is_about_grid, sooner={3.41: _is_new}, is_logic=True, share=0.9, explains=True)
def factorising(goal: Goal) -> Iterator[Step]:
    if change := Replacement(looks_like_grid, evaluated, widens=True).within(goal, goal.claim):
        yield Step([goal.showing(change.result)], change.reasons, "Sum over the grid one entry at a time.")


def _by_equation(goal: Goal, total: Term) -> Change | None:
    """By the first hypothesis that says of every point what some part of the term is."""
    if not (found := read(total)):
        return None
    (grid, summand), v = found, goal.variable(found.summand.data, total)
    member, x = goal.assuming(grid.has(v)), goal.variable(_CODES, v, total)
    for scheme in of_hypotheses(reversed(goal.hypotheses)):
        if scheme.conclusion.op == "eq" and [unknown.sort for unknown in scheme.unknowns] == [v.sort]:
            values = dict.fromkeys(scheme.unknowns, v)
            old, new = substitute(scheme.conclusion, values).args
            if v in old.free and old in closed_parts(summand(v)) and (met := member.holds(scheme.condition(values))):
                result, point = lam([v], replaced(summand(v), {old: new})), grid.decoded(x)
                step = rewriting(summand(v), old, new, partial(eq, summand(v)))
                each = member.context.follows(eq(summand(v), result(v)), met, *scheme.instance(values), step)
                same = grid.equal_totals(goal, x, summand(point), result(point), specialised(each, [v], [point]))
                return Change(grid.total(x, result(point)), same)
    return None


@rule(3.42, when=_is_about_grid, is_logic=True, nests="never", share=0.9)
def at_every_point(goal: Goal) -> Iterator[Step]:
    informed = with_theorems(goal, steps := steps_of(goal))
    if change := Replacement(looks_like_grid, _by_equation, widens=True).within(informed, goal.claim):
        yield Step([goal.showing(change.result)], [*change.reasons, *steps])


def _settled(term: Term, condition: Term, truth: Term) -> Change:
    """The term, where the condition has that truth value."""
    if same := next(
        (part for part in closed_parts(term) if part.op == "forall" and normal(part) is normal(condition)), None
    ):
        return Change(replaced(term, {same: truth}), [rewriting(term, same, truth)])
    return Change(term)


def _at_point(goal: Goal, total: Term, found: GridSum, y: Term) -> Step:
    (grid, summand), i = found, fresh(INT)
    v = goal.variable(summand.data)
    x, is_at = goal.variable(_CODES, v), forall([i], implies(between(1, i, grid.dimension), eq(v(i), y(i))))
    member, kept, point = goal.assuming(grid.has(v)), ite(is_at, summand(y), 0), grid.decoded(x)

    def entry_of_y(inner: Goal, entry: Term) -> Change | None:
        inside = inner.holds(between(1, entry.args[1], grid.dimension))
        return inside and Change(y(entry.args[1]), [inside, later(rules.instance, is_at, entry.args[1])])

    entries = Replacement(lambda part: part.op == "apply" and part.args[0] is v, entry_of_y)
    here, elsewhere = (_settled(summand(v), is_at, truth) for truth in (TRUE, FALSE))
    there = entries.within(member.assuming(is_at), here.result) or Change(here.result)
    new = grid.total(x, substitute(kept, {v: point}))

    def summed(cases: Proof) -> Proof:
        equals = function([REAL], lambda t: eq(summand(v), t))
        links = [*pairwise([here.result, there.result, summand(y), kept]), (elsewhere.result, ZERO), (ZERO, kept)]
        reasons = [*here.reasons, *elsewhere.reasons, *(later(rules.congruence, equals, *link) for link in links)]
        reasons.append(later(rules.unfolding, kept))
        each = specialised(member.context.follows(equals(kept), cases, *there.reasons, *reasons), [v], [point])
        same = grid.equal_totals(goal, x, summand(point), substitute(kept, {v: point}), each)
        return goal.context.follows(eq(total, new), *same)

    cases = and_(implies(is_at, eq(there.result, summand(y))), or_(is_at, eq(elsewhere.result, 0)))
    said = [rules.instance(h, y) for h in goal.hypotheses if h.op == "forall" and fits(y.sort, h.args[0].data)]
    goals = [member.showing(cases).then(summed), with_theorems(goal, said).showing(replaced(goal.claim, {total: new}))]
    return Step(goals, [*said, rewriting(goal.claim, total, new)], saying("Only the term at {} is not 0.", y))


@rule(3.43, when=_is_about_grid, is_logic=True, tries=2, nests="never", share=0.8)
def one_point(goal: Goal) -> Iterator[Step]:
    """The terms vanish except at one vector of the goal."""
    informed = with_theorems(goal, steps := steps_of(goal))
    for total in closed_parts(goal.claim):
        if found := read(total):
            for y in (y for y in variables(goal.claim) if fits(y.sort, found.summand.data)):
                step = _at_point(informed, total, found, y)
                yield step._replace(by=[*step.by, *steps])


def _tabulated(formula: Term, grid: Grid, table: Term, last: Term) -> Term:
    """With the k-th point of the grid as the k-th row of a table."""

    @cache
    def visit(term: Term) -> Term:
        if not has_grid(term):
            return term
        if term.op == "lam":
            variable, body = opened(term)
            return lam([variable], visit(body))
        if (found := read(term)) and found.grid == grid:
            return make("sum", ZERO, last, function([INT], lambda k: visit(found.summand(table(k)))))
        return rebuild(term, map(visit, term.args))

    return visit(formula)


def _weights(found: GridSum) -> Iterator[Term]:
    """The sum of each product that a term has as a factor."""
    point = found.grid.decoded(x := fresh(_CODES))
    products = (factor for factor in views.factors(found.summand(point)) if factor.op == "prod" and x in factor.free)
    return (found.grid.total(x, weight) for weight in products)


@rule(3.485, when=_is_about_grid, nests="never", is_logic=True, share=0.6)
def tabulating(goal: Goal) -> Iterator[Step]:
    """The rules for any sum then apply. They know the table's length, the range of its entries, and total weights."""
    goal = with_theorems(goal, steps := steps_of(goal))
    if not (sums := list(filter(None, map(read, closed_parts(goal.claim))))):
        return
    grid, k = sums[-1].grid, fresh(INT)
    points = function([INT], lambda number: grid.decoded(grid.codes(number)))
    table, last = goal.variable(points.sort), goal.variable(INT)
    masses = [mass for found in sums for total in _weights(found) if goal.is_likely(mass := eq(total, 1))]
    known = [forall([k], implies(between(0, k, last), grid.has(table(k)))), le(0, last)]
    count, counting = grid.counted(goal)
    known += [] if masses else [eq(last + 1, count)]
    general = goal.assuming(*masses).mapped(partial(_tabulated, grid=grid, table=table, last=last)).assuming(*known)
    values = {table: points, last: grid.last}
    members = goal.context.for_all(k, substitute(known[0].args[0](k), values), grid.has_point(goal, k))
    goals = [goal.side(le(0, grid.last)), *map(goal.showing, masses), general.at(values)]
    yield Step(goals, [*steps, members, *counting])
