"""Samples tell which subgoals are false, before any work is spent on them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Final, NamedTuple

from lemmacheck.checkers.numeric.samples import Samples
from lemmacheck.checkers.numeric.shapes import is_finite
from lemmacheck.claims.core.signature import Arrow
from lemmacheck.claims.core.terms import TRUE, Term, and_, exists, forall, implies, subterms

if TYPE_CHECKING:
    from lemmacheck.checkers.engine.context import Context

_POINTS: Final = 96
_FEW: Final = 8
#: Solving hypotheses with more parts than this costs more than the samples save.
_SOLVABLE: Final = 70


class Finding(NamedTuple):
    """Whether a claim fails at a sample, and whether the samples surely meet all the hypotheses."""

    broken: bool
    reliable: bool


class _Choice(NamedTuple):
    """Samples, the indices that they lack, and the hypotheses that they were not drawn for."""

    samples: Samples
    indices: list[Term]
    further: Term


class Sampler:
    def __init__(self) -> None:
        self._drawn: list[tuple[Context, frozenset[Term], Samples]] = []

    def judge(self, context: Context, claim: Term) -> Finding:
        def finding() -> Finding:
            if (fewer := _without_other_arrays(context, claim)) is not context and not self.judge(fewer, claim).broken:
                return Finding(broken=False, reliable=True)
            samples, indices, further = self._choice(context, claim)
            return Finding(samples.violates(forall(indices, implies(further, claim))), samples.reliable)

        return context.kept((Finding, claim), finding)

    def is_blind(self, context: Context, claim: Term) -> bool:
        """Whether no sample meets the hypotheses, so that everything passes for likely."""
        samples, indices, further = self._choice(context, claim)
        return not (samples.margins(exists(indices, further)) > 0).any()

    def _choice(self, context: Context, claim: Term) -> _Choice:
        return context.kept((_Choice, claim.free | context.variables), lambda: self._choose(context, claim))

    def _choose(self, context: Context, claim: Term) -> _Choice:
        """Drawing is dear, so earlier samples serve if enough of them meet the further hypotheses."""
        variables = claim.free | context.variables
        for earlier, drawn_for, samples in reversed(self._drawn):
            if earlier.assumed <= context.assumed:
                indices = sorted(variables - drawn_for, key=hash)
                further = and_(*(h for h in context.hypotheses if h not in earlier.assumed))
                met = exists(indices, further)
                is_testable = is_finite(met) and all(k in further.free for k in indices)
                if is_testable and (further is TRUE or (samples.margins(met) > 0).sum() >= max(len(samples) // 3, 1)):
                    return _Choice(samples, indices, further)
                break
        return _Choice(self.draw(context, claim), [], TRUE)

    def draw(self, context: Context, claim: Term) -> Samples:
        samples = _drawn(context.hypotheses, claim)
        self._drawn.append((context, claim.free | context.variables, samples))
        return samples


def _without_other_arrays(context: Context, claim: Term) -> Context:
    """Equations between arrays are dear to meet, and a condition on numbers and indices seldom needs them."""
    arrays = {v for v in claim.free if isinstance(v.sort, Arrow)}
    foreign = {v for v in context.variables if isinstance(v.sort, Arrow)} - arrays
    if len(arrays) > 1 or _has_sums(claim):
        return context
    if not any(_has_sums(h) and not foreign.isdisjoint(h.free) for h in context.hypotheses):
        return context
    return context.keeping(lambda h: foreign.isdisjoint(h.free))


@cache
def _has_sums(term: Term) -> bool:
    return term.op == "sum" or any(map(_has_sums, term.args))


def _drawn(hypotheses: Sequence[Term], claim: Term) -> Samples:
    """If the hypotheses are too narrow to hit, points that meet the plainer ones still tell what is likely."""
    samples = Samples.of(hypotheses, [claim], _POINTS, solve=len(list(subterms(*hypotheses))) <= _SOLVABLE)
    for narrow in (("eq",), ("eq", "sum", "exp", "log")):
        simple = [h for h in hypotheses if not any(part.op in narrow for part in subterms(h))]
        if len(samples) < _FEW and len(simple) < len(hypotheses):
            samples = Samples.of(simple, [*hypotheses, claim], _POINTS, solve=False)
            samples.unchecked = tuple(h for h in hypotheses if h not in simple)
    return samples
