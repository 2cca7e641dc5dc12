"""Inputs of a statement, drawn once, at which all its variants can be tried. To be used `quietly`."""

from collections.abc import Mapping
from typing import Final

import numpy as np

from lemmacheck.checkers.numeric import newton
from lemmacheck.checkers.numeric.arithmetic import FLOATS, SURE, Array
from lemmacheck.checkers.numeric.bounds import is_tabular
from lemmacheck.checkers.numeric.drawing import Dice
from lemmacheck.checkers.numeric.evaluator import in_parts
from lemmacheck.checkers.numeric.space import Space
from lemmacheck.claims.core.terms import Term, uncurry
from lemmacheck.claims.lowering.statement import Statement
from lemmacheck.counterexamples.numeric.objective import Landscape
from lemmacheck.counterexamples.numeric.sizes import Plans

_MIX: Final = (3, 2, 3, 2, 0)
_MOST_POINTS, _FEWEST_POINTS, _MOST_CELLS = 600, 40, 12_000


class Cloud:
    """Most of the points meet the hypotheses, but not all."""

    def __init__(self, landscape: Landscape, space: Space) -> None:
        self._landscape, self._space, self._rng = landscape, space, np.random.default_rng(0)
        self.has_sizes = bool(space.caps)
        count = int(np.clip(_MOST_CELLS // max(space.dimension, 1), _FEWEST_POINTS, _MOST_POINTS))
        self.points = space.draw(Dice(self._rng, count if space.dimension else 1, _MIX, landscape.landmarks))
        outside = self.margins(landscape.statement.hypothesis) < 0
        if outside.mean() > 0.9 and 0 < space.dimension <= 60:
            finite = [landscape.checks[k] for k in landscape.hypotheses if not landscape.guessed[k]]
            self.points = np.hstack([self.points, newton.project(space, finite, self.points[:, :48], steps=6)])

    @staticmethod
    def of(statement: Statement, reach: int) -> "Cloud | None":
        """Each size takes `reach` values. None if points would be too large, or cannot hold a value, as of a graph."""
        landscape = Landscape(statement)
        if any(is_tabular(v) and len(axes) != len(uncurry(v.sort)[0]) for v, axes in landscape.extents.items()):
            return None
        space = landscape.space(Plans(landscape).reaching(reach))
        return Cloud(landscape, space) if space else None

    def margins(self, formula: Term, points: Array | None = None, where: Mapping[Term, float] | None = None) -> Array:
        """Positive where it holds, negative where it fails, and 0 where there is no telling."""

        def compute(part: Array) -> Array:
            frame = self._space.frame(part)
            for variable, value in (where or {}).items():
                frame.define(variable, FLOATS.inputs(np.full(1, value)))
            return np.broadcast_to(np.ravel(frame[formula]), part.shape[1])

        return in_parts(compute, self.points if points is None else points, lambda: np.zeros(1))

    def failing(self, statement: Statement, points: Array, where: Mapping[Term, float] | None = None) -> Array:
        """The points at which it is false or has no value. A tie meets a hypothesis, but breaks no conclusion."""
        margins = self.margins(statement.proved(), points, where)
        if (tied := (margins < 0) & (margins > -SURE)).any():
            margins = np.where(tied, self.margins(statement.conclusion, points, where), margins)
        return points[:, margins <= -SURE]

    def breaks(self, statement: Statement) -> bool:
        return bool(self.failing(statement, self.points).shape[1])

    def near(self, point: Array) -> Array:
        """Moderate points at all distances from one."""
        shape = (len(point), min(self.points.shape[1], 240))
        moves = self._rng.random(shape) < self._rng.choice([1, 0.5, 1.5 / max(len(point), 1)], shape[1])
        noise = self._rng.standard_normal(shape) * 10 ** self._rng.uniform(-4, 0.5, shape[1]) * moves
        units = np.maximum(abs(point)[:, None], self._rng.choice([0, 1], shape[1]))
        moved = point[:, None] + noise * np.where(self._space.whole[:, None], 3, units)
        return (
            self._space.repair(np.where(self._landscape.moderate(moved), moved, point[:, None]))
            if len(point)
            else point[:, None]
        )

    def variety(self, formula: Term) -> dict[Term, int]:
        """How many values each variable, or its first entry, takes at the points where the formula may hold."""
        kept = self.points[:, self.margins(formula) >= 0].round(9)
        return {variable: len(np.unique(kept[block.rows.start])) for variable, block in self._space.blocks.items()}
