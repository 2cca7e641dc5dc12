"""The rules for claims of probability."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Final

from lemmacheck.checkers.engine.frames import LOGICAL
from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.proofs import Proof, Stuck, later
from lemmacheck.checkers.engine.registry import ANY, algorithm, rule
from lemmacheck.checkers.engine.shapes import COMPARISONS, all_operators, leaves
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.kernel.random_variables import borel_formula
from lemmacheck.checkers.probability.duality import dual_norm
from lemmacheck.checkers.probability.estimates import estimates
from lemmacheck.checkers.probability.evaluating import evaluated, instances, instances_of, used
from lemmacheck.checkers.probability.generalising import generalised
from lemmacheck.checkers.probability.means import mean, revalued
from lemmacheck.checkers.probability.measurable import iterated, measurable
from lemmacheck.checkers.probability.null_sets import spread, surely
from lemmacheck.checkers.probability.sampling import by_a_mean_in_sight, by_independent_entries
from lemmacheck.checkers.probability.seeds import NOTIONS, has_notion, random_parts
from lemmacheck.checkers.probability.space import Known, Space
from lemmacheck.checkers.rules import logic
from lemmacheck.checkers.rules.conditions import steps_of
from lemmacheck.checkers.rules.congruence import Change, Replacement
from lemmacheck.checkers.rules.definitions import by_definition
from lemmacheck.checkers.rules.hypotheses import with_theorems
from lemmacheck.checkers.spaces.magnitudes import bare, measured_by
from lemmacheck.claims.core.constants import meaning
from lemmacheck.claims.core.signature import INT, MEASURE, REAL, Arrow
from lemmacheck.claims.core.terms import (
    ONE,
    Term,
    and_,
    conjuncts,
    disjuncts,
    eq,
    exp,
    implies,
    lam,
    lt,
    not_,
    subterms,
)

_SHARE: Final = 0.8
#: For each of these operators, those in terms of which it is defined.
_DEFINITIONS: Final = {
    **dict.fromkeys(("expected", *NOTIONS[:3]), MEASURE),
    "coin": ["category"],
    "random_sign": ["coin"],
}


def _space(goal: Goal) -> tuple[Space, list[Theorem]]:
    """With the steps of the proof among its hypotheses."""
    steps = steps_of(goal)
    return Space.of(with_theorems(goal, steps) if steps else goal), steps


def _awaits_induction(goal: Goal) -> bool:
    return (
        goal.frame.outermost
        and not goal.frame.in_induction
        and goal.hints.induct in goal.claim.free
        and "expected" in random_parts(goal.claim)
    )


def _has_expectations(goal: Goal) -> bool:
    return "expected" in random_parts(goal.claim) and not _awaits_induction(goal)


@rule(
    -3,
    on=["and", "or"],
    when=lambda goal: goal.context.search.is_at_root and random_parts(goal.claim) and not goal.hints.induct,
    is_logic=True,
    kind="safe",
)
def taking_apart(goal: Goal) -> Iterator[Step]:
    """No theory of unknown functions gets the whole statement, since none knows what an expectation is."""
    return iter((logic.conjunction if goal.claim.op == "and" else logic.disjunction)(goal))


def _unfoldable(goal: Goal) -> set[str]:
    """The operators that the used facts speak of only as they are defined."""
    if not goal.context.search.is_at_root or not goal.hints.lemmas or not random_parts(goal.claim):
        return set()
    used = frozenset[str]().union(*(all_operators(lemma.formula) for lemma in goal.hints.lemmas))
    own = (part for part in subterms(goal.claim) if part.op in _DEFINITIONS and part.op not in used)
    return {part.op for part in own if not used.isdisjoint(_DEFINITIONS[part.op])}


@rule(-4, on=ANY, when=_unfoldable, is_logic=True, share=0.7)
def unfolding(goal: Goal) -> Iterator[Step]:
    """An expectation is an integral, for one who uses a fact on integrals. The first laws are proved that way."""
    ops = _unfoldable(goal)
    replacement = Replacement(
        lambda part: part.op in ops, lambda _, part: Change(meaning(part), [rules.unfolding(part)])
    )
    whole = implies(and_(*(step.formula for step in goal.hints.steps)), goal.claim)
    reasons: list[Proof] = [*goal.hints.steps]
    while change := replacement.within(goal, whole):
        whole, reasons = change.result, [*reasons, *change.reasons]
    yield Step([goal.showing(whole)], reasons)


def _ways_to_exist(goal: Goal) -> list[Term]:
    ways = [case for case in goal.claim.args if all(leaf.op in NOTIONS for leaf in leaves(case))]
    return ways if len(ways) > 1 else []


@rule(0.8, on=["or"], when=lambda goal: random_parts(goal.claim) and _ways_to_exist(goal), is_logic=True)
def having_a_value(goal: Goal) -> Iterator[Step]:
    """An expectation has one if its term is integrable, or measurable and not negative."""
    ways = _ways_to_exist(goal)
    guarded = goal.assuming(*(not_(case) for case in goal.claim.args if case not in ways))
    for case in sorted(ways, key=lambda case: len(conjuncts(case)) + (case.op == "finite_mean") / 2):
        yield Step([guarded.showing(case)], share=_SHARE)


@algorithm(0.7, on=NOTIONS[:3], sets=LOGICAL, is_logic=True, share=0.95, bars=[by_definition])
def closure(goal: Goal) -> Proof | None:
    space, steps = _space(goal)
    body = goal.claim.args[0](space.u)
    if goal.claim.op == "almost_surely":
        for section in (leaf for leaf in leaves(body) if leaf.op == "finite_mean" and leaf in disjuncts(body)):
            with suppress(Stuck):
                known = Known(section, iterated(space, section.args[0]))
                return goal.by(spread(space, body, [known]), *steps)
        if body.op == "named" and body.data == "bounded above" and (dual := dual_norm(space, bare(measured_by(body)))):
            return goal.by(spread(space, body, (), *dual[1]), *steps)
        return goal.by(surely(space, body, share=0.9), *steps)
    return goal.by(measurable(space, body) if goal.claim.op == "random_variable" else mean(space, body).proof, *steps)


@algorithm(0.7, on=["borel"], sets=LOGICAL, is_logic=True)
def written_in_borel_operations(goal: Goal) -> Theorem:
    return borel_formula(goal.claim)


@algorithm(0.75, on=NOTIONS[:3], when=lambda goal: any(used(goal)), is_logic=True, nests="never")
def by_a_used_claim(goal: Goal) -> Theorem | None:
    space, steps = _space(goal)
    known = next((known for scheme in used(goal) for known in instances_of(space, scheme)), None)
    return known and goal.by(known.proof, *steps)


def _is_numeric(goal: Goal) -> bool:
    """Whether the claim is about numbers, and has random parts or stands among hypotheses that do."""
    is_random = random_parts(goal.claim) or any(map(random_parts, goal.hypotheses))
    return bool(is_random) and not _awaits_induction(goal) and not has_notion(goal.claim) and goal.claim.op != "named"


def _has_a_mean_in_sight(goal: Goal) -> bool:
    formulas = (goal.claim, *goal.hypotheses, *(step.formula for step in goal.hints.steps))
    return not goal.hints.witnesses and any("expected" in random_parts(formula) for formula in formulas)


@rule(2.4, on=["exists"], when=_has_a_mean_in_sight, is_logic=True, share=0.7, nests="never")
def some_draw(goal: Goal) -> Iterator[Step]:
    space, steps = _space(goal)
    return (step._replace(by=[*step.by, *steps]) for step in by_a_mean_in_sight(space))


def _asks_for_choices(goal: Goal) -> bool:
    """For a vector of integers that meets one inequality."""
    predicate = goal.claim.args[0]
    return predicate.data == Arrow(INT, INT) and conjuncts(predicate.args[0])[-1].op in ("le", "lt")


@rule(3.486, on=["exists"], when=_asks_for_choices, is_logic=True, share=0.5, nests="never")
def random_choices(goal: Goal) -> Iterator[Step]:
    return by_independent_entries(Space.of(goal))


@rule(2.5, when=_is_numeric, is_logic=True, share=_SHARE)
def evaluating(goal: Goal) -> Iterator[Step]:
    space, steps = _space(goal)
    if not _has_expectations(goal):
        fewer = space.goal.under(h for h in space.context.hypotheses if "expected" not in random_parts(h))
        yield Step([generalised(fewer)], steps)
        if fewer == space.goal:
            return
    is_last = not goal.hints.lemmas and (goal.claim.op == "eq" or "expected" not in random_parts(goal.claim))
    if (step := evaluated(space)).goals[0].is_plausible():
        yield step._replace(by=[*step.by, *steps], share=1 if is_last else 0.5)
    if instances(space) and (step := evaluated(space, *instances(space))).goals[0].is_plausible():
        yield step._replace(by=[*step.by, *steps])


@rule(2.6, on=COMPARISONS, when=_has_expectations, is_logic=True, share=_SHARE, nests="never")
def estimating_means(goal: Goal) -> Iterator[Step]:
    space, steps = _space(goal)
    given = instances(space)
    for bounds in estimates(space):
        (numeric,) = (step := evaluated(space, *given, *bounds)).goals
        if numeric.is_plausible() if goal.claim.op == "eq" else numeric.is_likely():  # Samples seldom meet an equation.
            yield step._replace(by=[*step.by, *steps], share=0.7)


@rule(
    2.7,
    on=COMPARISONS,
    when=_has_expectations,
    sooner={2.55: lambda goal: goal.claim.op == "eq"},
    is_logic=True,
    share=0.95,
    nests="never",
)
def integrating(goal: Goal) -> Iterator[Step]:
    """Means under uniform and normal laws become integrals."""
    space, steps = _space(goal)
    if (step := evaluated(replace(space, integrates=True))).goals != evaluated(space).goals:
        yield step._replace(by=[*step.by, *steps])


@rule(2.6, on=["not"], when=lambda goal: goal.claim.args[0].op == "eq" and _has_expectations(goal), is_logic=True)
def on_one_side(goal: Goal) -> Iterator[Step]:
    """A mean that is a divisor is usually positive."""
    left, right = (equation := goal.claim.args[0]).args
    for strict, sign in ((lt(right, left), ONE), (lt(left, right), -ONE)):
        law = later(rules.combination, [strict, equation], [(ONE, [0]), (sign, [1])])
        yield Step([goal.showing(strict)], [law], share=0.6)


def _is_settled(goal: Goal) -> bool:
    return not goal.hints.induct if goal.claim.op in NOTIONS else _is_numeric(goal)


@rule(2.9, on=[*COMPARISONS, *NOTIONS], when=_is_settled, kind="safe", is_logic=True)
def giving_up(goal: Goal) -> Iterator[Step]:
    """The general rules have seen all that they can read of it."""
    raise Stuck("no rule of probability applies")


@algorithm(0.7, on=["same law"], is_logic=True, share=_SHARE)
def same_generating_function(goal: Goal) -> Theorem | None:
    space, steps = _space(goal)
    f, g = (function(space.u) for function in goal.claim.args[1:])
    t = space.variable(sort=REAL)
    first, second = (mean(space, exp(t * term)) for term in (f, g))
    same = revalued(space, exp(t * g), second, first.term, space.need(eq(second.term, first.term), 0.9)).proof
    always = space.context.for_all(
        t, and_(*(space.has_mean(exp(t * term), first.term) for term in (f, g))), first.proof, same
    )
    values = {"f": f, "g": g, "M": lam([t], first.term)}
    return goal.by(
        space.cite("law_by_generating_function", always, measurable(space, f), measurable(space, g), **values), *steps
    )
