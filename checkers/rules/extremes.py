"""The extremal principle: the index that an `exists` asks for is often the best, or the first or last of its kind."""

from collections.abc import Iterator
from typing import Final

from lemmacheck.checkers import facts
from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.proofs import assumptions, conclusions, instance, later
from lemmacheck.checkers.engine.registry import rule
from lemmacheck.checkers.engine.shapes import closed_parts, leaves
from lemmacheck.checkers.engine.views import factors
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.rules.existentials import at_witness
from lemmacheck.checkers.rules.hypotheses import on_its_arrays
from lemmacheck.claims.core.binders import integer_range, opened
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import (
    Term,
    and_,
    between,
    conjuncts,
    exists,
    ite,
    lam,
    le,
    make,
    mul,
    not_,
    substitute,
    subterms,
)

_AVERAGE: Final = "around_weighted_average"


def _is_of_an_index(goal: Goal) -> bool:
    return bool(goal.claim.args[0].data == INT)


def _is_range(condition: Term, k: Term) -> bool:
    return condition.op == "le" and k in condition.args and not all(k in side.free for side in condition.args)


def _objectives(k: Term, body: Term) -> Iterator[Term]:
    """What to maximise: above all, the part of a comparison's margin that depends on k alone."""
    for inner in (part for part in conjuncts(body) if part.op == "exists" and (integer_range(part))):
        j, rest = opened(inner.args[0])
        # The row with the largest total has an entry that is above the average of all.
        yield from (make("sum", *(integer_range(inner) or ()), lam([j], own)) for own in _objectives(k, rest))
    for comparison in (part for part in subterms(body) if part.op in ("le", "lt") and not _is_range(part, k)):
        sides = zip((-1, 1), comparison.args, strict=True)
        own = [sign * side for sign, side in sides if k in side.free and not side.loose and side is not k]
        yield from [make("add", *own)] if own else []
    # What is counted at least once happens somewhere.
    if all(leaf.op not in ("forall", "exists") for leaf in leaves(body)):
        yield ite(and_(*(condition for condition in conjuncts(body) if not _is_range(condition, k))), 1, 0)


@rule(11.8, on=["exists"], when=_is_of_an_index, tries=2, explains=True)
def best_index(goal: Goal) -> Iterator[Step]:
    """A maximiser is at least as good as any other index, and as any average."""
    if (ends := integer_range(goal.claim)) is None or not facts.available("above_average"):
        return
    k = goal.variable(INT)
    for objective in dict.fromkeys(_objectives(k, goal.claim.args[0](k))):
        if any(part.op == "apply" and k in part.free for part in subterms(objective)):
            values = {"a": lam([k], objective), "low": ends[0], "high": ends[1]}
            step = at_witness(goal, k, conclusions("above_average", **values)[0])
            yield Step([*step.goals, goal.side(le(*ends))], [*step.by, instance("above_average", **values)])


def _averages(k: Term, ends: tuple[Term, Term], comparison: Term) -> Iterator[tuple[int, dict[str, Term]]]:
    """The side that is an outcome at k, where the other is a weighted sum of all; with the outcomes and the weights."""
    for side, (outcome, mean) in enumerate([comparison.args, comparison.args[::-1]]):
        if mean.op == "sum" and mean.args[:2] == ends and outcome in (parts := factors(mean.args[2](k))):
            weight = mul(*(part for part in parts if part is not outcome))
            yield side, {"a": lam([k], outcome), "w": lam([k], weight), "low": ends[0], "high": ends[1]}


@rule(3.488, on=["exists"], when=_is_of_an_index, share=0.85)
def averaging(goal: Goal) -> Iterator[Step]:
    """The probabilistic method: some outcome is no worse than the expectation. The outcomes are not looked into."""
    if (ends := integer_range(goal.claim)) is None or not facts.available(_AVERAGE):
        return
    body = conjuncts(goal.claim.args[0](k := goal.variable(INT)))
    for comparison in (condition for condition in body if condition.op == "le"):
        for side, values in _averages(k, ends, comparison):
            known, rest = conclusions(_AVERAGE, **values)[side], and_(*(c for c in body if c is not comparison))
            chosen = make("choice", known.args[0])
            others = on_its_arrays(goal.showing(rest)).assuming(between(ends[0], k, ends[1])).at({k: chosen})
            needed = (on_its_arrays(goal.showing(condition)) for condition in assumptions(_AVERAGE, **values))
            reasons = [later(rules.choice, known), later(rules.instance, not_(goal.claim), chosen)]
            yield Step([others, *needed], [*reasons, instance(_AVERAGE, **values)])


def _compares_places(k: Term, conditions: list[Term]) -> bool:
    """Whether they say something of other indices too: of all on one side, or of a neighbour."""
    shifted = any(part.op == "add" and k in part.args and part.sort == INT for part in closed_parts(*conditions))
    orders = (part for part in subterms(*conditions) if part.op in ("le", "lt") and part.loose and k in part.free)
    return shifted or any(side.op == "bound" for order in orders for side in order.args)


@rule(11.7, on=["exists"], when=_is_of_an_index, tries=2, nests="never", explains=True)
def first_or_last(goal: Goal) -> Iterator[Step]:
    """Well-ordering. It is left to show that some index has the property, and that the extreme one will do."""
    k = goal.variable(INT)
    some, body = goal.variable(INT, k), conjuncts(goal.claim.args[0](k))
    bounds = [condition for condition in body if _is_range(condition, k)]
    conditions = [condition for condition in body if condition not in bounds]
    plain = [condition for condition in conditions if all(leaf.op != "forall" for leaf in leaves(condition))]
    if not plain or not _compares_places(k, conditions):
        return
    for wanted in dict.fromkeys([*([and_(*plain)] if plain != conditions else []), *plain]):
        existential = exists([k], and_(*bounds, wanted))
        for bound in bounds if existential.op == "exists" and existential is not goal.claim else ():
            name, end = ("last_index", "high") if bound.args[0] is k else ("first_index", "low")
            if facts.available(name):
                values = {"P": lam([k], wanted), "k": some, end: bound.args[bound.args[0] is k]}
                chosen, inside = make("choice", existential.args[0]), substitute(and_(*bounds), {k: some})
                step = at_witness(goal.assuming(inside), k, conclusions(name, **values)[0], {some: chosen})
                reasons = [*step.by, later(rules.choice, existential), instance(name, **{**values, "k": chosen})]
                yield Step([*step.goals, goal.showing(existential)], reasons, share=0.7)
