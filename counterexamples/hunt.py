"""The numeric search for one statement whose free names are numbers and tables. It only proposes witnesses."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Final, NamedTuple

import numpy as np

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.numeric import bounds, newton
from lemmacheck.checkers.numeric.arithmetic import FLOATS, SURE, Arithmetic, Array
from lemmacheck.checkers.numeric.drawing import Dice
from lemmacheck.checkers.numeric.frames import SECOND
from lemmacheck.checkers.numeric.precise import precise
from lemmacheck.checkers.numeric.space import Space
from lemmacheck.claims.lowering.statement import Statement
from lemmacheck.counterexamples import numbers
from lemmacheck.counterexamples.descent import Chains, polished
from lemmacheck.counterexamples.landscape import Landscape, Target
from lemmacheck.counterexamples.shrinking import Shrinker, complexity
from lemmacheck.counterexamples.sizes import Plans
from lemmacheck.counterexamples.spelling import spell
from lemmacheck.counterexamples.tally import Tally

#: The shares of plain, simple, ordinary, scaled and extreme numbers. Guesses only hold for moderate ones.
_MIX: Final = (3, 2, 3, 2, 1)
_MODERATE_MIX: Final = (4, 3, 3, 0, 0)
#: By effort: the work of a whole call, and that of one round at one choice of sizes.
_ALLOWANCE: Final = (0.02 * SECOND, 0.7 * SECOND, 4 * SECOND)
_ROUND: Final = (0.012 * SECOND, 0.05 * SECOND, 0.2 * SECOND)
#: By effort: how many hits of each kind are followed up. On a true claim they are all illusions.
_FOLLOW_UPS: Final = (2, 4, 8)
_MAX_CELLS: Final = 400_000


class Candidate(NamedTuple):
    """Witnesses for one target, of which the first is the simplest and the last the least tampered with.

    It is `blind` if the numbers only say nothing against it.
    """

    witnesses: Sequence[Mapping[str, str]]
    target: Target
    blind: bool = False


class Batch(NamedTuple):
    points: Array
    margins: Array


class Hunt:
    def __init__(self, statement: Statement, seed: int = 0) -> None:
        self.landscape = landscape = Landscape(statement)
        self.tally = Tally(landscape)
        self._rng = np.random.default_rng(seed)
        self._plans = Plans(landscape)
        self._mix = _MODERATE_MIX if landscape.guessed.any() else _MIX
        self._budget = Budget.of(0, 0)
        self._rounds = 0
        self._followed: dict[str, int] = {}
        self._seen: set[tuple[Target, bytes]] = set()

    def candidates(self, budget: Budget, share: float = 1.0) -> Iterator[Candidate]:
        """Searches on, with that share of the usual work. To be run `quietly`; raises OutOfTime."""
        self._budget, self._followed = budget, {}
        limit = self._spent + share * _ALLOWANCE[budget.effort]
        if not self.landscape.targets:
            return
        for caps in self._plans.at(budget.effort, self._rng):
            if space := self.landscape.space(caps, self._unknowns()):
                yield from self._round(space, min(_ROUND[budget.effort], (limit - self._spent) * 0.7 + SECOND / 500))
                self._rounds += 1
            self.landscape.meter.charge(20, 0)
            if self._spent >= limit or (space and not space.dimension):
                return

    @property
    def _spent(self) -> float:
        self._budget.check()
        return self.landscape.meter.spent

    def _unknowns(self) -> list[bounds.Unknown] | None:
        """Now and then, the later assumptions are dropped: a term must have a value before they are read."""
        stages = self.landscape.statement.stages
        last = max((k for k, stage in enumerate(stages) if stage.role == "assume"), default=-1)
        early = [target.stage for target in self.landscape.targets if target.stage <= last]
        if not early or self._rounds % 4 != 1:
            return None
        cut = early[self._rounds // 4 % len(early)]
        kept = [s.formula for k, s in enumerate(stages) if s.role == "given" or (k < cut and s.role != "show")]
        return bounds.solve(self.landscape.statement.variables, kept)

    # One round

    def _round(self, space: Space, work: float) -> Iterator[Candidate]:
        effort, start = self._budget.effort, self._spent
        batch, cost = self._sample(space, work / 4)
        yield from self._inspect(space, batch)
        if space.dimension and self._spent < start + work:
            batch = self._made_feasible(space, batch, int(work / cost / 30))
            yield from self._inspect(space, batch)
            chains = self._chains(space, batch, walks=int(np.clip(work / cost / 600, 2, 12)))
            brood = int(np.clip(work / cost / 25 / len(chains.targets), 6, 40))
            while self._spent < start + work * 0.85:
                children = Batch(*chains.advance(brood))
                yield from self._inspect(space, children)
            yield from self._finish(space, chains, cost < work / 100)
        if effort and (self._rounds % 3 == 0 or not space.dimension) and space.dimension <= 64:
            yield from self._in_high_precision(space, batch)
            yield from self._blindly(space, batch)

    def _evaluated(self, space: Space, points: Array) -> Batch:
        batch = Batch(points, self.landscape.margins(space, points))
        self.tally.approach(space, *batch)
        return batch

    def _draw(self, space: Space, count: int) -> Batch:
        return self._evaluated(space, space.draw(Dice(self._rng, count, self._mix, self.landscape.landmarks)))

    def _sample(self, space: Space, work: float) -> tuple[Batch, float]:
        """As many points as the work pays for, and the work for each."""
        if not space.dimension:
            return self._draw(space, 1), 1
        is_cheap = space.dimension <= 40 and not self.landscape.guessed.any() and self._plans.is_small(space.caps)
        count, start = 320 if is_cheap else 12, self._spent
        first = self._draw(space, count)
        cost = (self._spent - start) / count
        more = int(min(work / cost * (1 if is_cheap else 2) - count, 4000, _MAX_CELLS / space.dimension))
        if more < count:
            return first, cost / 2
        start, second = self._spent, self._draw(space, more)
        return Batch(*map(np.hstack, zip(first, second, strict=True))), (self._spent - start) / more

    def _made_feasible(self, space: Space, batch: Batch, most: int) -> Batch:
        """If few points meet the hypotheses, some more are made to."""
        landscape = self.landscape
        shortfall = landscape.shortfall(batch.margins, landscape.hypotheses)
        count = min(most // (1 + space.dimension // 2), 64, np.count_nonzero(shortfall))
        if (shortfall == 0).mean() > (0.5 if landscape.has_equations else 0.1) or count < 1:
            return batch
        starts = batch.points[:, np.flatnonzero(shortfall)[:count]]
        solved = newton.project(space, landscape.formulas(landscape.hypotheses), starts, guessing=True)
        return Batch(*map(np.hstack, zip(batch, self._evaluated(space, solved), strict=True)))

    def _chains(self, space: Space, batch: Batch, walks: int) -> Chains:
        """Each walk starts from the best of a part of the batch, so that they do not all go the same way."""
        targets = self.landscape.targets
        weights = np.array([3.0 if target.verdict == "refuted" else 1.0 for target in targets])
        chosen = [targets[k] for k in self._rng.choice(len(targets), walks, p=weights / weights.sum())]
        scores = {target: self.landscape.scores(batch.margins, target) for target in dict.fromkeys(chosen)}
        count, starts = batch.points.shape[1], []
        for number, target in enumerate(chosen):
            part = self._rng.permutation(count)[: max(count >> (number % 8), 4)]
            starts.append(part[scores[target][part].argmin()])
        return Chains(self.landscape, space, batch.points[:, starts], chosen, self._rng, self._rounds % 3 != 2)

    def _finish(self, space: Space, chains: Chains, is_cheap: bool) -> Iterator[Candidate]:
        """From where the walks ended: solves for a failure outright, and tries the simple numbers nearby."""
        landscape, effort, ends = self.landscape, self._budget.effort, [chains.points]
        if is_cheap and space.dimension <= (200 if effort else 12):
            for target in list(dict.fromkeys(chains.targets))[: 4 if effort else 2]:
                own = chains.points[:, [other is target for other in chains.targets]]
                ends.append(newton.project(space, landscape.wanted(target), own, None, 12 if effort else 5, True))
        if effort and self._rounds >= 6 and self._rounds % 2 and is_cheap and space.dimension <= 120:
            walk = int(self._rng.choice(np.argsort(chains.scores)[:3]))
            iterates = polished(landscape, space, chains.points[:, walk], chains.targets[walk], 25 * effort)
            ends += [point[:, None] for point in iterates]
        points = np.hstack(ends)
        if space.dimension <= 40:
            tolerances = (1e-2, 1e-4, 1e-7) if effort else (1e-5,)
            points = np.hstack([points, *(numbers.snapped(points, tolerance) for tolerance in tolerances)])
        yield from self._inspect(space, self._evaluated(space, space.repair(points)))

    def _in_high_precision(self, space: Space, batch: Batch) -> Iterator[Candidate]:
        """Looks again at points where floats saw a tie or nothing at all."""
        landscape, doubtful = self.landscape, np.zeros(batch.points.shape[1], bool)
        for target in landscape.targets:
            if not landscape.guessed[target.breaks]:
                possible = (batch.margins[list(target.needs)] >= 0).all(0)
                doubtful |= possible & (abs(batch.margins[target.breaks]) < SURE)
        columns, limit = self._rng.permutation(np.flatnonzero(doubtful)), self._spent + _ROUND[self._budget.effort] / 2
        arithmetic = precise(2048 if self._rounds % 2 else 512)
        for start in range(0, len(columns), 8):
            points = numbers.rounded(batch.points[:, columns[start : start + 8]], 3)
            points = space.repair(points) if space.dimension else points
            yield from self._inspect(space, Batch(points, landscape.margins(space, points, arithmetic)), arithmetic)
            if self._spent > limit:
                return

    def _blindly(self, space: Space, batch: Batch) -> Iterator[Candidate]:
        """Where floats cannot tell, the plainest input that meets the hypotheses is worth a try at a proof."""
        for target in self.landscape.targets:
            feasible = self.landscape.shortfall(batch.margins, target.needs) == 0
            margin = batch.margins[target.breaks][feasible]
            if target.verdict == "refuted" and len(margin) and (margin == 0).mean() > 0.9:
                for point in self._simplest(space, batch.points[:, feasible], target, "blind"):
                    yield Candidate([spell(self.landscape, space, point)], target, blind=True)

    # Following up

    def _simplest(self, space: Space, points: Array, target: Target, kind: str) -> Iterator[Array]:
        """The simplest of the points that is new, unless too many of its kind have come to nothing."""
        if self._followed.get(kind, 0) < _FOLLOW_UPS[self._budget.effort]:
            points = points[:, : max(_MAX_CELLS // 20 // max(space.dimension, 1), 4)]
            for column in np.argsort(complexity(self.landscape, space, points), kind="stable")[:16]:
                if (key := (target, points[:, column].tobytes())) not in self._seen:
                    self._seen.add(key)
                    self._followed[kind] = self._followed.get(kind, 0) + 1
                    yield points[:, column]
                    return

    def _inspect(self, space: Space, batch: Batch, arithmetic: Arithmetic = FLOATS) -> Iterator[Candidate]:
        landscape = self.landscape
        self.tally.record(space, *batch)
        for target in landscape.targets:
            margin = batch.margins[target.breaks]
            if not (margin < 0).any() or not (hits := landscape.hits(batch.margins, target)).any():
                continue
            sizes = np.where(batch.points == 0, 1, abs(batch.points))
            moderate = (sizes.max(0, initial=1) < 1e4) & (sizes.min(0, initial=1) > 1e-4)
            sure = hits & (margin <= -SURE) & (moderate | (batch.margins[list(target.needs)] >= SURE).all(0))
            if sure.any() or arithmetic is not FLOATS:
                points = batch.points[:, sure if sure.any() else hits]
            else:
                points = self._confirmed_ties(space, batch.points[:, hits], target)
            for point in (
                self._simplest(space, points, target, "sure" if sure.any() else "tie") if points.shape[1] else ()
            ):
                yield self._shrunk(space, point, target, arithmetic)

    def _confirmed_ties(self, space: Space, points: Array, target: Target) -> Array:
        """Most ties are of rounding only. The simplest few are looked at closely."""
        looks = self._followed["look"] = self._followed.get("look", 0) + 1
        if looks > 4 * _FOLLOW_UPS[self._budget.effort] and looks % 16:
            return points[:, :0]
        points = points[:, :64]
        points = points[:, np.argsort(complexity(self.landscape, space, points), kind="stable")[:3]]
        if self.landscape.guessed[target.breaks]:
            return points
        return points[:, self.landscape.hits(self.landscape.margins(space, points, precise()), target)]

    def _shrunk(self, space: Space, point: Array, target: Target, arithmetic: Arithmetic) -> Candidate:
        def shrink(start: Array) -> list[Array]:
            return Shrinker(self.landscape, space, target, self._rng, arithmetic).trail(start)

        trail = shrink(point) if space.dimension else [point]
        if arithmetic is FLOATS and not self.landscape.guessed.any():
            limit = self._spent + SECOND / 2
            while self._spent < limit and (smaller := self._at_smaller_size(space, trail[-1], target)) is not None:
                trail += shrink(smaller)
        chosen = dict.fromkeys([len(trail) - 1, max(len(trail) - 2, 0), len(trail) // 2, 0])
        return Candidate([spell(self.landscape, space, trail[k]) for k in chosen], target)

    def _at_smaller_size(self, space: Space, point: Array, target: Target) -> Array | None:
        """A hit with one size less, and other numbers."""
        caps = {variable: int(abs(point[space.blocks[variable].rows.start])) for variable in space.caps}
        for variable in sorted(caps, key=caps.__getitem__, reverse=True):
            if caps[variable] <= self._plans.least[variable]:
                continue
            smaller = space.capped({**caps, variable: caps[variable] - 1})
            batch = self._draw(smaller, min(200, _MAX_CELLS // 10 // space.dimension + 2))
            best = batch.points[:, np.argsort(self.landscape.scores(batch.margins, target))[:2]]
            starts = np.hstack([smaller.repair(point[:, None])] * 2 + [best])
            chains = Chains(self.landscape, smaller, starts, [target] * starts.shape[1], self._rng, relative=True)
            for _ in range(0 if caps[variable] <= 2 else 12):
                if chains.scores.min() < 0:
                    break
                chains.advance(24)
            if chains.scores.min() < 0:
                return chains.points[:, chains.scores.argmin()]
        return None
