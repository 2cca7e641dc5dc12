"""Makes an estimate inside a term, wherever the term increases with that part: also under sums, products and maxima."""

from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import Final

from lemmacheck.checkers.general.attempt import Attempt, by_index
from lemmacheck.checkers.general.equations import scaled_order, squared_order
from lemmacheck.checkers.general.estimates import Estimate, estimates
from lemmacheck.checkers.general.ground import known
from lemmacheck.checkers.general.shapes import FOLDS
from lemmacheck.checkers.general.views import replacing, tidied
from lemmacheck.checkers.kernel import Theorem
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.sequents import Sequent
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.signs import NONNEGATIVE, signs
from lemmacheck.claims.core.terms import TRUE, Term, absolute, and_, between, exp, lam, le, make, mul, num, sqrt

_TWO: Final = num(2)
_LAWS: Final = {"sum": "sum_monotone", "prod": "product_monotone", "largest": "maximum_monotone"}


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

    attempt: Attempt
    large: Term
    wanted: Container[Term]

    def of(self, context: Sequent, term: Term) -> Iterator[Estimate]:
        if not term.args or (term.op != "mul" and normal(term) in self.wanted):
            return
        yield from estimates(context, self.attempt, term)
        for e in estimates(context, self.attempt, sqrt(term)) if term.op == "sum" and _is_sum_of_squares(term) else ():
            law = partial(known, "square_below", x=term, y=e.larger)
            yield self._carried(context, term, e, e.larger**2, le(0, term), law)
        yield from self._within(context, term)

    def _carried(
        self,
        context: Sequent,
        term: Term,
        inner: Estimate,
        larger: Term,
        condition: Term = TRUE,
        law: Callable[[], list[Theorem]] = list,
    ) -> Estimate:
        """The estimate of the term that the law gives, under the condition, from that of a part."""

        def prove() -> Theorem | None:
            side = self.attempt.routinely(context.showing(condition))
            proof = side and inner.prove()
            return side and proof and context.showing(le(term, larger)).by(proof, side, *law())

        return Estimate(larger, prove)

    def _within(self, context: Sequent, term: Term) -> Iterator[Estimate]:
        carried = partial(self._carried, context, term)
        match term.op, term.args:
            case "add", parts:
                for k, part in enumerate(parts):
                    yield from (carried(e, replacing(term, k, e.larger)) for e in self.of(context, part))
            case "mul", parts:
                for k, part in enumerate(parts):
                    rest = mul(*parts[:k], *parts[k + 1 :])
                    for e in self.of(context, part) if part.args and self._is_nonnegative(context, rest) else ():
                        law = partial(scaled_order, rest, part, e.larger)
                        yield carried(e, replacing(term, k, e.larger), le(0, rest), law)
            case "pow", (base, exponent) if exponent is _TWO and not _is_length(base):
                for e in self.of(context, absolute(base)):
                    root = e.larger.args[0] if e.larger.op == "abs" else e.larger
                    yield carried(e, tidied(root) ** 2, TRUE, partial(squared_order, base, e.larger))
            case "pow", (base, exponent) if self._is_nonnegative(context, exponent):
                # A norm was estimated as a whole already.
                for e in self._within(context, base) if base.op == "sum" else self.of(context, base):
                    law = partial(known, "power_monotone", x=base, z=e.larger, y=exponent)
                    yield carried(e, e.larger**exponent, and_(le(0, base), le(0, exponent)), law)
            case "exp", (x,):
                for e in self.of(context, x):
                    yield carried(e, exp(e.larger), TRUE, partial(known, "exp_monotone", x=x, y=e.larger))
            case op, (low, high, entry) if op in FOLDS:
                index = self.attempt.prover.variable_for(context.showing(le(term, self.large)), INT)
                for e in self.of(context.assuming(between(low, index, high)), entry(index)):
                    each, other = (
                        Estimate(e.larger, partial(self._throughout, context, index, term, e)),
                        lam([index], e.larger),
                    )
                    law = partial(known, _LAWS[op], a=entry, b=other, low=low, high=high)
                    yield carried(each, make(op, low, high, other), le(low, high) if op == "largest" else TRUE, law)

    def _is_nonnegative(self, context: Sequent, term: Term) -> bool:
        """As far as samples can tell."""
        return signs(term) <= NONNEGATIVE or self.attempt.prover.steering.likely(context.showing(le(0, term)))

    def _throughout(self, context: Sequent, index: Term, fold: Term, estimate: Estimate) -> Theorem | None:
        low, high, entry = fold.args
        inside, sign = context.assuming(between(low, index, high)), le(0, entry(index)) if fold.op == "prod" else TRUE
        signed = self.attempt.routinely(inside.showing(sign))
        if not signed or not (proof := estimate.prove()):
            return None
        claim = and_(sign, le(entry(index), estimate.larger))
        return by_index(context, index, low, high, claim, inside.showing(claim).by(proof, signed))
