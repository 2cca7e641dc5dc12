"""Partial terms inside an `exists` or a subset, and the natural domain of a function."""

from collections.abc import Sequence
from typing import Final

from lemmacheck.claims.core.terms import (
    FALSE,
    ZERO,
    Term,
    and_,
    conjuncts,
    exists,
    forall,
    fresh,
    implies,
    is_integer,
    not_,
    or_,
    substitute,
)
from lemmacheck.claims.lowering.context import Condition, Context, all_of, fault_of, guarded
from lemmacheck.claims.lowering.evident import fails, slope
from lemmacheck.claims.lowering.sets import Element, Interval, Range, Restricted, Set
from lemmacheck.claims.lowering.values import Function, Value

_SOUGHT: Final = "Narrow the domain to where the terms have a value, or guard them, as in `x > 0 and log(x) < 1`."


def exact(conditions: Sequence[Condition]) -> Term:
    return all_of([condition for condition in conditions if not condition.limit])


def sought(context: Context, cases: Sequence[tuple[Element, Sequence[Condition]]]) -> bool:
    """Settles the conditions of a proposition that picks out members: one at which it has no value is passed over.

    True if that evidently happens, and the caller must then join the `exact` conditions to the proposition. Otherwise
    the proposition stays plain, which is easier to prove, and is asked to have a value throughout.
    """

    def throughout(formulas: Sequence[Term]) -> Term:
        return and_(*(forall(e.variables, implies(e.guard, f)) for (e, _), f in zip(cases, formulas, strict=True)))

    def is_shared(condition: Condition, element: Element) -> bool:
        alike = all(condition.formula in (other.formula for other in others) for _, others in cases)
        return alike and condition.formula.free.isdisjoint(element.variables)

    own = [[c for c in conditions if not is_shared(c, element)] for element, conditions in cases]
    passes_over = fails(throughout([exact(conditions) for conditions in own]))
    is_empty = throughout([FALSE] * len(cases))
    nowhere = and_(not_(is_empty), throughout([fault_of(conditions) for _, conditions in cases]))
    for (element, conditions), varying in zip(cases, own, strict=True):
        guard = element.guard
        for condition in dict.fromkeys(conditions):
            if passes_over and not condition.limit:
                guard = and_(guard, condition.formula)
                continue
            needed = guarded([condition], guard, element.variables)
            is_excused = condition in varying or passes_over
            context.conditions += [
                c._replace(limit=c.limit or _SOUGHT, blame=nowhere) if is_excused else c for c in needed
            ]
    if passes_over:
        somewhere = (exists(element.variables, and_(element.guard, exact(conditions))) for element, conditions in cases)
        context.require(or_(*somewhere, is_empty))
    return passes_over


def natural_domain(context: Context, function: Function, with_gaps: bool = False) -> Set:
    """The real line, cut down by those conditions for a value that bound the argument or make it an integer.

    `with_gaps` cuts it down by the others too.
    """
    x = fresh()
    with context.captured() as conditions:
        function.call(x)
    parts = conjuncts(exact(conditions))
    lows, highs = list[tuple[Term, Term]](), list[tuple[Term, Term]]()
    for part in parts:
        if part.op in ("le", "lt") and (rate := slope(margin := part.args[1] - part.args[0], x)):
            (lows if rate > 0 else highs).append((substitute(margin, {x: ZERO}) * (-1 / rate), part))
    (low, above), (high, below) = (ends[0] if ends else (None, x) for ends in (lows, highs))
    domain: Set = Interval(context, low, high, above.op != "lt", below.op != "lt")
    further = [part for _, part in lows[1:] + highs[1:]]
    if is_integer(x) in parts:
        domain, further = Range(context), [part for _, part in lows + highs]
    if with_gaps:
        further += [part for part in parts if x in part.free and part not in (above, below, is_integer(x))]

    def holds(member: Value) -> Term:
        return substitute(and_(*further), {x: context.scalar(member)})

    return Restricted(context, domain, holds) if further else domain
