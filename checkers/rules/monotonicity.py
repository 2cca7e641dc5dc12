"""Generalised congruence, as Mathlib's `gcongr`: an estimate passes through a term by the facts tagged `monotone`."""

from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice
from typing import Final

from lemmacheck.checkers.engine.derived import scaled_order, squared_order
from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.index import moving_part
from lemmacheck.checkers.engine.matching import Assignment, matches
from lemmacheck.checkers.engine.proofs import force, known
from lemmacheck.checkers.engine.schemes import Scheme
from lemmacheck.checkers.engine.shapes import FOLDS
from lemmacheck.checkers.engine.views import replacing, tidied
from lemmacheck.checkers.kernel import Theorem
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.rules.estimates import Estimate, estimates
from lemmacheck.claims.core.binders import integer_range
from lemmacheck.claims.core.signature import INT, Arrow
from lemmacheck.claims.core.signs import NONNEGATIVE, signs
from lemmacheck.claims.core.terms import (
    ONE,
    TRUE,
    ZERO,
    Term,
    absolute,
    between,
    forall,
    implies,
    lam,
    le,
    mul,
    num,
    sqrt,
    substitute,
)

_TWO: Final = num(2)


@cache
def measures(term: Term) -> tuple[Term, ...]:
    """The outermost norms, folds and absolute values of a number or a formula."""
    if term.op in ("abs", "opnorm", *FOLDS) or (term.op == "pow" and term.args[0].op == "sum"):
        return (term,)
    parts = term.args[:1] if term.op == "named" else () if term.op in ("lam", "apply") else term.args
    return tuple(measure for part in parts for measure in measures(part))


def _is_length(term: Term) -> bool:
    return term.op != "max" and signs(term) <= NONNEGATIVE and bool(measures(term))


def _is_sum_of_squares(term: Term) -> bool:
    while term.op == "sum":
        term = term.args[2].args[0]
    return term.op == "pow" and term.args[1] is _TWO


@dataclass(frozen=True)
class Enlargements:
    """`large` is the side to stay under, and the parts that are `wanted` there are left as they are."""

    large: Term
    wanted: Container[Term]

    def of(self, context: Goal, term: Term) -> Iterator[Estimate]:
        if not term.args or (term.op != "mul" and normal(term) in self.wanted):
            return
        yield from estimates(context, term)
        for e in estimates(context, sqrt(term)) if term.op == "sum" and _is_sum_of_squares(term) else ():
            law = partial(known, "square_below", x=term, y=e.larger)
            yield self._carried(context, term, e, e.larger**2, le(0, term), law)
        yield from self._within(context, term)

    def _carried(
        self,
        context: Goal,
        term: Term,
        inner: Estimate,
        larger: Term,
        condition: Term = TRUE,
        law: Callable[[], list[Theorem]] = list,
    ) -> Estimate:
        """The estimate of the term that the law gives, under the condition, from that of a part."""

        def prove() -> Theorem | None:
            side = context.holds(condition)
            proof = side and inner.prove()
            return side and proof and context.showing(le(term, larger)).by(proof, side, *law())

        return Estimate(larger, prove)

    def _within(self, context: Goal, term: Term) -> Iterator[Estimate]:
        carried = partial(self._carried, context, term)
        match term.op, term.args:
            case "add", parts:
                for k, part in enumerate(parts):
                    yield from (carried(e, replacing(term, k, e.larger)) for e in self.of(context, part))
            case "mul", parts:
                for k, part in enumerate(parts):
                    rest = mul(*parts[:k], *parts[k + 1 :])
                    for e in self.of(context, part) if part.args and self._may_hold(context, le(0, rest)) else ():
                        law = partial(scaled_order, rest, part, e.larger)
                        yield carried(e, replacing(term, k, e.larger), le(0, rest), law)
            case "pow", (base, exponent) if exponent is _TWO and not _is_length(base):
                for e in self.of(context, absolute(base)):
                    root = e.larger.args[0] if e.larger.op == "abs" else e.larger
                    yield carried(e, tidied(root) ** 2, TRUE, partial(squared_order, base, e.larger))
            case _:
                for use in context.context.search.facts.uses("monotone", term):
                    for values in islice(matches(use.pattern, term, use.scheme.unknowns, {}), 1):
                        yield from self._through(context, term, use.scheme, values)

    def _through(self, context: Goal, term: Term, scheme: Scheme, values: Assignment) -> Iterator[Estimate]:
        """By a fact `F(x) <= F(y)`, where x is a number, or a sequence that a guard compares with y over a range."""
        x, y = moving_part(scheme) or (term, term)
        guards, part = [substitute(guard, values) for guard in scheme.guards], values.get(x)
        if part is None or not all(self._may_hold(context, guard) for guard in guards if y not in guard.free):
            return
        if isinstance(x.sort, Arrow):
            ranges = (integer_range(guard) for guard in guards if guard.op == "forall" and y in guard.free)
            low, high = next(filter(None, ranges), (ONE, ZERO))
            index = context.variable(INT, term, self.large)
            inside = context.assuming(between(low, index, high))
            found = (_throughout(context, index, low, high, part, e) for e in self.of(inside, part(index)))
        else:
            # A norm was estimated as a whole already.
            inner = self._within if term.op == "pow" and part.op == "sum" else self.of
            found = ((le(part, e.larger), e) for e in inner(context, part))
        for link, estimate in found:
            full = {**values, y: estimate.larger}
            if len(full) == len(scheme.unknowns):
                larger = substitute(scheme.conclusion.args[1], full)
                yield Estimate(
                    larger, partial(_passed, context.showing(le(term, larger)), scheme, full, link, estimate)
                )

    def _may_hold(self, context: Goal, guard: Term) -> bool:
        """The sign of a norm is plain, and samples are asked only about the rest."""
        is_plain = guard.op == "le" and signs(guard.args[1] - guard.args[0]) <= NONNEGATIVE
        return guard is TRUE or is_plain or context.is_likely(guard)


def _throughout(
    context: Goal, index: Term, low: Term, high: Term, entry: Term, each: Estimate
) -> tuple[Term, Estimate]:
    """From an estimate at one index: what it says of the whole range, and the larger sequence."""
    claim = implies(between(low, index, high), le(entry(index), each.larger))

    def prove() -> Theorem | None:
        proof = each.prove()
        return proof and force(context.context.for_all(index, claim, proof))

    return forall([index], claim), Estimate(lam([index], each.larger), prove)


def _passed(goal: Goal, scheme: Scheme, values: Assignment, link: Term, inner: Estimate) -> Theorem | None:
    """The guards that speak of the larger part may use that it is larger."""
    if not (proof := inner.prove()):
        return None
    guards = [substitute(guard, values) for guard in scheme.guards]
    sides = [(goal if goal.holds(guard) else goal.assuming(link)).holds(guard) for guard in guards if guard is not link]
    return None if None in sides else goal.by(proof, *filter(None, sides), *scheme.instance(values))
