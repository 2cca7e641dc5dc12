"""What a search that found nothing has learned."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Final

import numpy as np

from lemmacheck.checkers.numeric import numbers
from lemmacheck.checkers.numeric.arithmetic import SURE, Array
from lemmacheck.checkers.numeric.space import Space
from lemmacheck.claims.core.terms import Term, subterms
from lemmacheck.counterexamples.numeric.objective import Landscape
from lemmacheck.counterexamples.numeric.shrinking import complexity
from lemmacheck.counterexamples.witness.spelling import spell

_LONGEST_POINT: Final = 100


class Tally:
    def __init__(self, landscape: Landscape) -> None:
        self._landscape = landscape
        self._conclusions = [target.breaks for target in landscape.targets if target.verdict == "refuted"]
        self._hypotheses = list(landscape.hypotheses)
        #: An equation holds by a tie or not at all.
        self._may_tie = np.array(
            [any(part.op == "eq" for part in subterms(check)) for check in landscape.formulas(landscape.hypotheses)],
            bool,
        )
        # The margin of a guessed quantifier is that of some instance, and a tie there is none between the sides.
        guessed = landscape.formulas(tuple(check for check in self._conclusions if landscape.guessed[check]))
        self._has_sides = not any(part.op in ("forall", "exists") for part in subterms(*guessed))
        self.tried = self.valid = self.ties = 0
        self.largest: dict[Term, int] = {}
        #: Whether some point met every hypothesis beyond doubt.
        self.assumptions_met = False
        self._likely: list[tuple[Space, Array]] = []
        #: The least relative margin of a conclusion, and where it was.
        self.closest: tuple[float, Space, Array] | None = None

    def record(self, space: Space, points: Array, margins: Array) -> None:
        met = margins[self._hypotheses]
        valid = self._landscape.shortfall(margins, self._landscape.hypotheses) == 0
        self.tried += len(valid)
        if not valid.any():
            return
        if not self.assumptions_met and not self._landscape.guessed[self._hypotheses].any():
            moderate = ((abs(points) < 8) & ((abs(points) > 1e-2) | (points == 0))).all(0)
            self.assumptions_met = bool((valid & ((met >= SURE) | (self._may_tie[:, None] & moderate)).all(0)).any())
        if not self.assumptions_met and len(self._likely) < 2:
            self._likely.append((space, points[:, valid][:, :64]))
        least = margins[self._conclusions].min(0, initial=math.inf)
        valid &= least != 0
        self.valid += int(valid.sum())
        self.ties += int((valid & (abs(least) <= SURE)).sum()) if self._has_sides else 0
        for variable in space.caps if valid.any() else ():
            sizes = points[space.blocks[variable].rows.start]
            self.largest[variable] = int(sizes.max(where=valid, initial=self.largest.get(variable, 0)))

    def examples(self) -> Iterator[dict[str, str]]:
        """Plain inputs that seemed to meet the hypotheses."""
        for space, points in self._likely:
            for column in np.argsort(complexity(self._landscape, space, points), kind="stable")[:2]:
                yield spell(self._landscape, space, points[:, column])

    def approach(self, space: Space, points: Array, margins: Array) -> None:
        """Takes note of points whose margins are relative ones."""
        valid = self._landscape.shortfall(margins, self._landscape.hypotheses) == 0
        least = margins[self._conclusions].min(0, initial=math.inf)
        least = np.where(valid & (least > SURE) & (least < 1), least, math.inf)
        if least.min() < (self.closest[0] if self.closest else math.inf):
            self.closest = float(least.min()), space, points[:, least.argmin()].copy()

    def where_closest(self) -> str:
        if self.closest is None:
            return ""
        _, space, point = self.closest
        with np.errstate(all="ignore"):
            values = spell(self._landscape, space, np.where(space.whole, point, numbers.rounded(point, 4)))
        text = ", ".join(f"{name} = {value}" for name, value in values.items())
        return f", near {text}" if 0 < len(text) <= _LONGEST_POINT and "." not in "".join(values) else ""


def _listed(parts: Iterable[str]) -> str:
    *others, last = parts
    return f"{', '.join(others)} and {last}" if others else last


def summary(tallies: Sequence[Tally]) -> dict[str, str]:
    """Sentences, by topic."""
    tried, valid, ties = (sum(getattr(tally, name) for tally in tallies) for name in ("tried", "valid", "ties"))
    learned: dict[str, str] = {}
    if tried <= 1:
        return learned
    if valid:
        largest: dict[str, int] = {}
        for variable, size in (item for tally in tallies for item in tally.largest.items()):
            largest[variable.data] = max(size, largest.get(variable.data, 0))
        sizes = f", with {_listed(f'{name} up to {size}' for name, size in largest.items())}" if largest else ""
        inputs = "1 input that meets" if valid == 1 else f"{valid:,} inputs that meet"
        learned["search"] = f"No counterexample was confirmed among {inputs} the assumptions{sizes}."
    if valid < tried / 100:
        learned["samples"] = (
            f"{f'Only {valid:,}' if valid else 'None'} of the {tried:,} inputs tried met the assumptions and could be "
            "evaluated, so the search says little."
        )
    near = [(tally.closest[0], tally) for tally in tallies if tally.closest]
    if near and ties < valid:
        margin, tally = min(near, key=lambda pair: pair[0])
        equal = f" At {ties:,} inputs they were equal to within rounding." if ties else ""
        learned["closest"] = f"The sides came within a relative gap of {margin:.2g}{tally.where_closest()}.{equal}"
    elif ties:
        share = "all" if ties == valid else f"{ties:,}"
        learned["closest"] = f"The sides were equal to within rounding at {share} of them."
    return learned
