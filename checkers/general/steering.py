"""Samples tell which subgoals are false, before any time is spent on them."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Final

from lemmacheck.checkers.numeric.samples import Samples
from lemmacheck.checkers.sequents import Sequent
from lemmacheck.claims.terms import Term

_POINTS: Final = 96


class Steering:
    def __init__(self) -> None:
        self._samples: dict[tuple[tuple[Term, ...], frozenset[Term]], Samples] = {}
        self._verdicts: dict[Sequent, tuple[bool, bool]] = {}

    def _violated(self, sequent: Sequent) -> tuple[bool, bool]:
        """Whether the goal fails at a sample, and whether the samples meet all the hypotheses."""
        if sequent not in self._verdicts:
            variables = sequent.goal.free.union(*(hypothesis.free for hypothesis in sequent.hypotheses))
            if (key := (sequent.hypotheses, variables)) not in self._samples:
                self._samples[key] = Samples.of(sequent.hypotheses, [sequent.goal], _POINTS, 0)
            self._verdicts[sequent] = self._samples[key].violates(sequent.goal), self._samples[key].reliable
        return self._verdicts[sequent]

    def plausible(self, sequent: Sequent) -> bool:
        return not all(self._violated(sequent))

    def likeliest(self, context: Sequent, goals: Iterable[Term], count: int) -> Iterator[Term]:
        """The first goals that no sample breaks, and then those broken only where a hypothesis went unchecked."""

        def in_order() -> Iterator[Term]:
            doubtful = []
            for goal in goals:
                violated, reliable = self._violated(context.showing(goal))
                doubtful += [goal] if violated and not reliable else []
                yield from [] if violated else [goal]
            yield from doubtful

        return islice(in_order(), count)
