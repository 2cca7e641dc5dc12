"""Samples tell which subgoals are false, before any time is spent on them."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Final

from lemmacheck.checkers.numeric.samples import Samples
from lemmacheck.checkers.numeric.shapes import is_finite
from lemmacheck.checkers.sequents import Sequent
from lemmacheck.claims.core.terms import TRUE, Term, and_, exists, forall, implies, subterms

_POINTS: Final = 96
_FEW: Final = 8
#: Solving hypotheses with more parts than this costs more than the samples save.
_SOLVABLE: Final = 70


class Steering:
    def __init__(self) -> None:
        self._drawn: list[tuple[frozenset[Term], frozenset[Term], Samples]] = []
        self._chosen: dict[tuple[tuple[Term, ...], frozenset[Term]], tuple[Samples, list[Term], Term]] = {}
        self._verdicts: dict[Sequent, tuple[bool, bool]] = {}

    def _choose(self, sequent: Sequent, variables: frozenset[Term]) -> tuple[Samples, list[Term], Term]:
        """Samples, the indices that they lack, and the hypotheses that they were not drawn for.

        Drawing is dear, so earlier samples serve if enough of them meet the further hypotheses.
        """
        for hypotheses, known, samples in reversed(self._drawn):
            if hypotheses.issubset(sequent.hypotheses):
                indices = sorted(variables - known, key=hash)
                further = and_(*(h for h in sequent.hypotheses if h not in hypotheses))
                met = exists(indices, further)
                is_testable = is_finite(met) and all(k in further.free for k in indices)
                if is_testable and (further is TRUE or (samples.margins(met) > 0).sum() >= max(len(samples) // 3, 1)):
                    return samples, indices, further
                break
        samples = _drawn_for(sequent)
        self._drawn.append((frozenset(sequent.hypotheses), variables, samples))
        return samples, [], TRUE

    def _violated(self, sequent: Sequent) -> tuple[bool, bool]:
        """Whether the goal fails at a sample, and whether the samples meet all the hypotheses."""
        if sequent not in self._verdicts:
            variables = sequent.variables
            if (key := (sequent.hypotheses, variables)) not in self._chosen:
                self._chosen[key] = self._choose(sequent, variables)
            samples, indices, further = self._chosen[key]
            self._verdicts[sequent] = (
                samples.violates(forall(indices, implies(further, sequent.goal))),
                samples.reliable,
            )
        return self._verdicts[sequent]

    def plausible(self, sequent: Sequent) -> bool:
        return not all(self._violated(sequent))

    def likely(self, sequent: Sequent) -> bool:
        return not self._violated(sequent)[0]

    def is_blind(self, sequent: Sequent) -> bool:
        """Whether no sample meets the hypotheses, so that everything passes for likely."""
        self._violated(sequent)
        samples, indices, further = self._chosen[sequent.hypotheses, sequent.variables]
        return not (samples.margins(exists(indices, further)) > 0).any()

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


def _drawn_for(sequent: Sequent) -> Samples:
    """If the hypotheses are too narrow to hit, points that meet the plainer ones still tell what is likely."""
    hypotheses = sequent.hypotheses
    samples = Samples.of(hypotheses, [sequent.goal], _POINTS, solve=len(list(subterms(*hypotheses))) <= _SOLVABLE)
    for narrow in (("eq",), ("eq", "sum", "exp", "log")):
        plain = [h for h in hypotheses if not any(part.op in narrow for part in subterms(h))]
        if len(samples) < _FEW and len(plain) < len(hypotheses):
            samples = Samples.of(plain, [*hypotheses, sequent.goal], _POINTS, solve=False)
            samples.unchecked = tuple(h for h in hypotheses if h not in plain)
    return samples
