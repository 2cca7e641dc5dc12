"""Carries promising points over to other sizes. What comes close at one size often fails at a larger one."""

from collections.abc import Iterator
from typing import Final, NamedTuple

import numpy as np

from lemmacheck.checkers.numeric.arithmetic import Array
from lemmacheck.checkers.numeric.space import Space
from lemmacheck.claims.core.terms import Term
from lemmacheck.counterexamples.numeric.objective import Landscape

_REMEMBERED: Final = 8
_TIGHT: Final = 1e-4


def _clamped(table: Array, axis: int, positions: Array) -> Array:
    return table.take(positions, axis, mode="clip")


def _stretched(table: Array, axis: int, positions: Array) -> Array:
    return np.asarray(table.take(positions * table.shape[axis] // len(positions), axis))


def _interpolated(table: Array, axis: int, positions: Array) -> Array:
    """With the same ends, which equations may have fixed, as those of a partition are."""
    places = np.linspace(0, table.shape[axis] - 1, len(positions))
    return np.apply_along_axis(lambda row: np.interp(places, np.arange(len(row)), row), axis, table)


def _tiled(table: Array, axis: int, positions: Array) -> Array:
    return table.take(positions, axis, mode="wrap")


def _power_law(table: Array, axis: int, positions: Array) -> Array:
    """The one that fits a vector best."""
    if table.ndim > 1 or len(table) < 3 or not table.all():
        return _clamped(table, axis, positions)
    exponent, level = np.polyfit(np.log1p(np.arange(len(table))), np.log(abs(table)), 1)
    return np.asarray(np.nan_to_num(np.sign(table[0]) * np.exp(level) * (positions + 1.0) ** exponent))


#: Ways to fill the new positions along one axis of a table.
_EXTENSIONS: Final = (_clamped, _stretched, _tiled, _power_law)


class _Elite(NamedTuple):
    space: Space
    point: Array
    score: float


class Elites:
    """The best points of the latest rounds."""

    def __init__(self, landscape: Landscape) -> None:
        self._landscape = landscape
        self._elites: list[_Elite] = []

    def remember(self, space: Space, point: Array, score: float) -> None:
        self._elites = [*self._elites[1 - _REMEMBERED :], _Elite(space, point.copy(), score)]

    def best_sizes(self) -> dict[Term, int] | None:
        """Those of the closest elite, which then moves first. One that is all but tight has nowhere to go."""
        promising = [elite for elite in self._elites if elite.score > _TIGHT]
        if not promising:
            return None
        best = min(promising, key=lambda elite: elite.score)
        self._elites = [*(elite for elite in self._elites if elite is not best), best]
        return {variable: int(best.point[best.space.blocks[variable].rows.start]) for variable in best.space.caps}

    def moved_to(self, space: Space) -> Array:
        """Each in several forms, at the largest sizes that the space allows."""
        points = [point for elite in self._elites for point in self._forms(elite, space)]
        return space.repair(np.stack(points, axis=1)) if points else np.zeros((space.dimension, 0))

    def crossed(self, space: Space, points: Array, rng: np.random.Generator) -> Array:
        """The points, of which some now have the scalars of an elite beside their own arrays."""
        if not self._elites or not self._landscape.extents:
            return points
        donors = rng.integers(2 * len(self._elites), size=points.shape[1])
        for number, elite in enumerate(self._elites):
            for variable, block in space.blocks.items():
                if not block.axes and variable not in space.caps:
                    points[block.rows.start, donors == number] = elite.point[elite.space.blocks[variable].rows.start]
        return space.repair(points)

    def _forms(self, elite: _Elite, space: Space) -> Iterator[Array]:
        ranges = self._landscape.ranges(elite.space, elite.point[:, None])
        extensions = (*_EXTENSIONS, _interpolated) if self._landscape.has_equations else _EXTENSIONS
        for number, extend in enumerate(extensions if ranges and space.caps else extensions[:1]):
            point = np.zeros(space.dimension)
            for variable, block in space.blocks.items():
                old = elite.space.blocks[variable]
                table = elite.point[old.rows].reshape(old.shape)
                for axis, (_, (last,)) in enumerate(ranges.get(variable, ())):
                    length = int(np.clip(last - old.axes[axis].first + 1, 1, old.shape[axis]))
                    table = table.take(np.arange(length), axis)
                    table = extend(table, axis, np.arange(block.shape[axis]))
                point[block.rows] = table.ravel()
                # An index that was at the start may as well stay there.
                if variable in space.caps and not (number == 0 and variable not in space.floors):
                    point[block.rows] = space.caps[variable]
            yield point
