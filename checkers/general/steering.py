"""Samples tell which subgoals are false, before any time is spent on them."""

from typing import Final

from lemmacheck.checkers.numeric.samples import Samples
from lemmacheck.checkers.sequents import Sequent
from lemmacheck.claims.terms import Term

_POINTS: Final = 96


class Steering:
    def __init__(self) -> None:
        self._samples: dict[tuple[tuple[Term, ...], frozenset[Term]], Samples] = {}
        self._verdicts: dict[Sequent, bool] = {}

    def plausible(self, sequent: Sequent) -> bool:
        if sequent not in self._verdicts:
            variables = sequent.goal.free.union(*(hypothesis.free for hypothesis in sequent.hypotheses))
            if (key := (sequent.hypotheses, variables)) not in self._samples:
                self._samples[key] = Samples.of(sequent.hypotheses, [sequent.goal], _POINTS, 0)
            samples = self._samples[key]
            self._verdicts[sequent] = not (samples.reliable and samples.violates(sequent.goal))
        return self._verdicts[sequent]
