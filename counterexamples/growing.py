"""Carries promising points over to other sizes. What comes close at one size often fails at a larger one."""

from collections.abc import Callable, Iterator
from typing import Final, NamedTuple

import numpy as np

from lemmacheck.checkers.numeric.arithmetic import Array
from lemmacheck.checkers.numeric.space import Space
from lemmacheck.counterexamples.landscape import Landscape

_REMEMBERED: Final = 8

#: Ways to lengthen an axis: for the new positions and the old length, the old position that each one copies.
_EXTENSIONS: Final[tuple[Callable[[Array, int], Array], ...]] = (
    lambda positions, length: np.minimum(positions, length - 1),
    lambda positions, length: positions * length // len(positions),
    lambda positions, length: positions % length,
)


class _Elite(NamedTuple):
    space: Space
    point: Array


class Elites:
    """The best points of the latest rounds."""

    def __init__(self, landscape: Landscape) -> None:
        self._landscape = landscape
        self._elites: list[_Elite] = []

    def remember(self, space: Space, point: Array) -> None:
        self._elites = [*self._elites[1 - _REMEMBERED :], _Elite(space, point.copy())]

    def moved_to(self, space: Space) -> Array:
        """Each in several forms, at the largest sizes that the space allows."""
        points = [point for elite in self._elites for point in self._forms(elite, space)]
        return space.repair(np.stack(points, axis=1)) if points else np.zeros((space.dimension, 0))

    def _forms(self, elite: _Elite, space: Space) -> Iterator[Array]:
        ranges = self._landscape.ranges(elite.space, elite.point[:, None])
        for number, extend in enumerate(_EXTENSIONS if ranges and space.caps else _EXTENSIONS[:1]):
            point = np.zeros(space.dimension)
            for variable, block in space.blocks.items():
                old = elite.space.blocks[variable]
                table = elite.point[old.rows].reshape(old.shape)
                for axis, (_, (last,)) in enumerate(ranges.get(variable, ())):
                    length = int(np.clip(last - old.axes[axis].first + 1, 1, old.shape[axis]))
                    table = table.take(extend(np.arange(block.shape[axis]), length), axis)
                point[block.rows] = table.ravel()
                # An index that was at the start may as well stay there.
                if variable in space.caps and not (number == 0 and variable not in space.floors):
                    point[block.rows] = space.caps[variable]
            yield point
