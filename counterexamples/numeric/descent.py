"""Local and global descent towards a target."""

from collections.abc import Iterator, Sequence
from typing import Final

import numpy as np

from lemmacheck.checkers.budget import OutOfTime
from lemmacheck.checkers.numeric import newton
from lemmacheck.checkers.numeric.arithmetic import Array
from lemmacheck.checkers.numeric.drawing import Dice
from lemmacheck.checkers.numeric.frames import TooWide
from lemmacheck.checkers.numeric.space import Space
from lemmacheck.counterexamples.numeric.objective import SILENT, Landscape, Target

#: The share of the children that each kind of move makes. `_children` has the moves in this order.
_MOVES: Final = np.array([0.3, 0.17, 0.15, 0.1, 0.1, 0.08, 0.1])
_STEP: Final = 2.0**-26


class Chains:
    """Independent walks downhill, each towards a target of its own, which make their trial steps in one batch.

    Only the order of the scores matters, so kinks, jumps and huge ranges of scale do no harm.
    """

    def __init__(
        self,
        landscape: Landscape,
        space: Space,
        starts: Array,
        targets: Sequence[Target],
        rng: np.random.Generator,
        relative: bool = True,
        wild: bool = False,
    ) -> None:
        """Unless they are `wild`, the walks keep away from huge and tiny numbers."""
        self._wild = wild
        self._landscape, self._space, self._rng, self.relative = landscape, space, rng, relative
        self.points, self.targets = starts.copy(), targets
        self.scores = self._scored(landscape.margins(space, starts, relative=relative), 1)[:, 0]
        self._idle = np.zeros(len(targets), int)
        self._steps = np.full(len(targets), 0.3)
        #: Where each walk was a short and a long while ago.
        self._trails = [starts.copy(), starts.copy()]
        #: For each row: the number of its variable, and how far along that variable's table it lies.
        self._owners, self._positions = np.zeros(space.dimension, int), np.zeros(space.dimension)
        self._offsets = np.zeros(space.dimension, int)
        for number, block in enumerate(space.blocks.values()):
            size = block.rows.stop - block.rows.start
            self._owners[block.rows], self._positions[block.rows] = number, np.log1p(np.arange(size)) / np.log1p(size)
            self._offsets[block.rows] = np.arange(size) + (size == 1) * block.rows.start

    def _scored(self, margins: Array, brood: int) -> Array:
        scores = np.empty((len(self.targets), brood))
        for target in dict.fromkeys(self.targets):
            own = [k for k, other in enumerate(self.targets) if other is target]
            scores[own] = self._landscape.scores(margins, target).reshape(-1, brood)[own]
        return scores

    @property
    def stalled(self) -> bool:
        """Whether no walk has got anywhere of late."""
        return bool(self._idle.min() >= 5 + self._space.dimension**0.5)

    def ranking(self) -> Array:
        """The walks, best first, and those towards a refutation before the others."""
        return np.lexsort((self.scores, np.array([target.verdict != "refuted" for target in self.targets])))

    def advance(self, brood: int) -> tuple[Array, Array]:
        """One generation of that many children a walk. Returns them with their margins."""
        steps = np.repeat(self._steps, brood) * 10 ** self._rng.uniform(-1.2, 0.9, len(self.targets) * brood)
        children = self._space.repair(self._children(brood, steps))
        margins = self._landscape.margins(self._space, children, relative=self.relative)
        scores = self._scored(margins, brood)
        best = scores.argmin(1) + np.arange(len(scores)) * brood
        better = scores.ravel()[best] < self.scores
        gains = self.scores - scores.ravel()[best] > 0.003 * np.minimum(abs(self.scores), 1)
        self._idle = np.where(gains & (abs(self.scores) > 1e-11), 0, self._idle + 1)
        # Drifting on a plateau is how a walk finds its edge.
        moves = better | (scores.ravel()[best] == self.scores)
        for trail, rate in zip(self._trails, (0.5, 0.1), strict=True):
            trail += rate * (self.points - trail) * better
        self.points[:, moves], self.scores[moves] = children[:, best[moves]], scores.ravel()[best[moves]]
        self._steps = np.clip(np.where(better, np.sqrt(self._steps * steps[best]), self._steps * 0.4), 0, 2)
        self._steps[self._steps < 1e-9] = 0.5
        return children, margins

    def _children(self, brood: int, steps: Array) -> Array:
        rng, whole = self._rng, self._space.whole[:, None]
        parents = np.repeat(self.points, brood, 1)
        (dimension, count), owners = parents.shape, self._owners[:, None]
        self._landscape.meter.charge(25, parents.size // 4)
        dice = Dice(rng, count, (2, 2, 2, 1, 0), ())
        row, other_row = rng.integers(dimension, size=(2, count))
        one, block = np.arange(dimension)[:, None] == row, owners == rng.integers(owners.max() + 1, size=count)
        # Two arrays that must stay close can only move together.
        coupled = dice.chance(0.2)
        one |= coupled & (self._offsets[:, None] == self._offsets[row])
        several = one | (rng.random(parents.shape) < 2 / dimension)
        some = np.where(dice.chance(0.4), ~whole | several, np.where(dice.chance(0.5), several, block))
        noise, push = rng.standard_normal(parents.shape) * steps, rng.standard_normal(count) * np.sqrt(steps)
        noise = np.where(coupled, noise[self._offsets], noise)
        wavy = dice.chance(0.5 if dimension > 12 else 0.1)
        noise = np.where(wavy, np.cos(self._positions[:, None] * 9 * rng.random(count) ** 2) * push, noise)
        typical = np.median(abs(parents), 0)
        units = np.maximum(abs(parents), np.where(typical > 0, typical, 1) * dice.chance(0.5))
        trail = np.repeat(self._trails[int(rng.integers(2))], brood, 1)
        extrapolation = 2 ** rng.uniform(-1, 5, count)
        ahead = parents * (parents / trail) ** extrapolation
        moves = [
            # Along the smooth waves, a long positive vector keeps its signs and may change by whole powers.
            np.where(wavy & dice.chance(0.5), parents * np.exp(block * noise * 2), parents + some * noise * units),
            np.where(one, np.where(whole, parents + np.sign(noise), parents + noise * units * 3), parents),
            np.where(dice.chance(0.5) & (parents * trail > 0), ahead, parents + (parents - trail) * extrapolation),
            parents * np.where(np.where(dice.chance(0.6), block, ~whole), np.exp(push * 2), 1),
            parents * np.where(several, np.exp(noise / np.sqrt(steps) * 3), 1),
            parents + np.where(dice.chance(0.7), block, ~whole) * push * units[row, np.arange(count)],
            np.where(one, np.where(dice.chance(0.4), parents[other_row, np.arange(count)], dice.numbers()), parents),
        ]
        children = np.choose(np.searchsorted(np.cumsum(_MOVES)[:-1], rng.random(count)), moves)
        return np.where(np.isfinite(children) if self._wild else self._landscape.moderate(children), children, parents)


def polished(landscape: Landscape, space: Space, start: Array, target: Target, work: float) -> Iterator[Array]:
    """The iterates of SciPy's SLSQP from one point. It follows curved constraints, where a walk would stall."""
    from scipy.optimize import minimize

    column = start[:, None]
    rows = np.flatnonzero(landscape.in_use(space, column)[:, 0] & ~space.whole)
    if not len(rows):
        return
    units = np.where(start[rows] == 0, 1, np.maximum(abs(start[rows]), 1e-2 * min(abs(start[rows]).max(), 1)))
    needs, known = landscape.formulas(target.needs), dict[bytes, tuple[Array, Array, Array]]()

    limit = landscape.meter.spent + work

    def at(x: Array) -> tuple[Array, Array, Array]:
        """The margin and the residuals, their slopes, and which of them are equations."""
        if (key := x.tobytes()) not in known:
            if landscape.meter.spent > limit:
                raise OutOfTime
            probes = np.repeat(column, len(rows) + 1, 1)
            probes[rows] = (x[:, None] + _STEP * np.eye(len(rows), len(rows) + 1, 1)) * units[:, None]
            margin = space.frame(probes, guessing=True)[landscape.checks[target.breaks]]
            gaps, equations, _ = newton.residuals(space, needs, probes, guessing=True)
            values = np.vstack([np.broadcast_to(np.ravel(margin), len(rows) + 1), gaps])
            values = np.clip(np.nan_to_num(values, nan=-SILENT), -1e50, 1e50)
            landscape.meter.charge(20, len(rows) ** 2 * (len(rows) + len(values)) // 200)
            known[key] = values[:, 0], (values[:, 1:] - values[:, :1]) / _STEP, np.append(False, equations)
        return known[key]

    iterates: list[Array] = []
    try:
        _, slopes, equations = at(first := start[rows] / units)
        lengths = np.linalg.norm(slopes, axis=1)
        kinds = {"eq": equations & (lengths > 0), "ineq": ~equations & (lengths > 0) & (np.arange(len(lengths)) > 0)}
        constraints = [
            {
                "type": kind,
                # Inequalities are kept with a little to spare, or rounding would spoil them.
                "fun": lambda x, own=own, kind=kind: at(x)[0][own] / lengths[own] - (kind == "ineq") * 1e-9,
                "jac": lambda x, own=own: at(x)[1][own] / lengths[own, None],
            }
            for kind, own in kinds.items()
            if own.any()
        ]
        if lengths[0] > 0:
            minimize(
                lambda x: at(x)[0][0] / lengths[0],
                first,
                jac=lambda x: at(x)[1][0] / lengths[0],
                method="SLSQP",
                constraints=constraints,
                callback=lambda x: iterates.append(x.copy()),
                options={"maxiter": 80, "ftol": 1e-13},
            )
    except (
        OutOfTime,
        TooWide,
        RecursionError,
        IndexError,
    ):  # IndexError: a loop's length moved, and the residuals with it.
        pass
    for x in iterates[-12:]:
        point = start.copy()
        point[rows] = np.nan_to_num(x * units)
        yield point
