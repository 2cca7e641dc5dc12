"""A calculation, as Lean's `calc`: the steps lead on from each side of a comparison, and the gap between is left."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Final, NamedTuple

from lemmacheck.checkers.engine.derived import transitive, weakened
from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.notions import unknowns
from lemmacheck.checkers.engine.proofs import Proof, later
from lemmacheck.checkers.engine.registry import rule
from lemmacheck.checkers.engine.shapes import COMPARISONS, size
from lemmacheck.checkers.engine.views import replacing
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.rules.conditions import is_guided, steps_of
from lemmacheck.checkers.rules.hypotheses import relevant, with_theorems
from lemmacheck.claims.core.signature import REAL
from lemmacheck.claims.core.terms import FALSE, Term, function, le, not_

#: In nodes. A shorter side is an index or a constant, from which too many comparisons lead.
_SHORTEST: Final = 9


class _Rest(NamedTuple):
    """What is left to show, and why that is enough."""

    claim: Term
    reasons: tuple[Proof, ...] = ()
    is_estimate: bool = False

    def after(self, link: Term, side: int) -> "_Rest | None":
        """With one side moved along a comparison that starts from it."""
        if self.claim.op not in COMPARISONS or size(old := self.claim.args[side]) < _SHORTEST or old not in link.args:
            return None
        new, other = link.args[old is link.args[0]], self.claim.args[1 - side]
        if link.op == "eq":
            # The next line starts where the last one ended, and is not helped by going back.
            if side == 0 and old is link.args[1] and new is not other and not unknowns(new) < unknowns(old):
                return None
            around = function([REAL], partial(replacing, self.claim, side))
            return self._replace(
                claim=around(new), reasons=(*self.reasons, later(rules.congruence, around, *link.args))
            )
        if self.claim.op == "eq" or old is not link.args[side]:
            return None
        if link.op == "lt" and self.claim.op == "lt":
            claim = le(*(new, other)[:: 1 - 2 * side])
            law = later(transitive, "le", *((new, other, old) if side == 0 else (old, other, new)))
        else:
            claim = replacing(self.claim, side, new)
            law = later(
                transitive, *((self.claim.op, old, new, other) if side == 0 else (not_(self.claim).op, new, old, other))
            )
        return _Rest(claim, (*self.reasons, law, *weakened(link)), is_estimate=True)


def _distance(claim: Term) -> int:
    """How many arrays only one side has."""
    return len(unknowns(claim.args[0]) ^ unknowns(claim.args[1])) if claim.op in COMPARISONS else -1


def _rests(claim: Term, links: Sequence[Term]) -> list[_Rest]:
    found, seen = [_Rest(claim)], {claim}
    for rest in found:  # It grows as we go.
        for further in filter(None, (rest.after(link, side) for link in links for side in (0, 1))):
            if further.claim not in seen and further.claim is not FALSE:
                seen.add(further.claim)
                found.append(further)
    return found


@rule(3.48, on=COMPARISONS, when=is_guided, tries=1, nests="never", share=0.4, seconds=0.5, is_logic=True)
def calculating(goal: Goal) -> Iterator[Step]:
    informed = with_theorems(goal, steps := steps_of(goal))
    links = [hypothesis for hypothesis in informed.hypotheses if hypothesis.op in COMPARISONS]
    rests = _rests(goal.claim, links)[:0:-1]  # The furthest first, and of those the latest.
    for claim, reasons, is_estimate in sorted(rests, key=lambda rest: _distance(rest.claim))[:3]:
        # An equation must at least shorten the claim.
        if (_distance(claim), 0 if is_estimate else size(claim)) < (_distance(goal.claim), size(goal.claim)):
            rest = informed.showing(claim)
            yield Step([near if (near := relevant(rest)).is_likely() else rest], [*steps, *reasons])
