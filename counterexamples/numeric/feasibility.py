"""Rejection sampling, one name at a time, for the hypotheses that no bound meets.

The chances that each name meets its own hypotheses then add up to the cost, where in a whole point they multiply.
"""

from collections.abc import Sequence
from typing import Final

import numpy as np

from lemmacheck.checkers.numeric.arithmetic import Array
from lemmacheck.checkers.numeric.drawing import Dice
from lemmacheck.checkers.numeric.frames import along
from lemmacheck.checkers.numeric.guesses import nested_quantifiers
from lemmacheck.checkers.numeric.space import Space
from lemmacheck.claims.core.terms import Term
from lemmacheck.counterexamples.numeric.objective import Landscape, first_terms

_REDRAWS: Final = 8


def drawn(landscape: Landscape, space: Space, dice: Dice) -> Array:
    """Distinct points at which no hypothesis is seen to fail, of those that need no grid over the reals."""
    pool = _settling(landscape, space, space.draw(dice), dice)
    points, waiting = pool.copy(), [first_terms(check, space) for check in landscape.formulas(landscape.hypotheses)]
    waiting, later = [check for check in waiting if not nested_quantifiers(check)], set(space.blocks)
    for variables in _names(landscape, space):
        later -= set(variables)
        due = [check for check in waiting if later.isdisjoint(check.free)]
        waiting = [check for check in waiting if check not in due]
        points = _redrawn(landscape, space, space.repair(points, variables), pool, variables, due, dice.rng)
        if not points.shape[1]:
            return points
    _, firsts = np.unique(np.where(landscape.in_use(space, points), points, 0), axis=1, return_index=True)
    return points[:, np.sort(firsts)]


def _names(landscape: Landscape, space: Space) -> list[tuple[Term, ...]]:
    """The variables in the order in which they are chosen. Those of one small array are chosen together."""
    owners = {v: given.variables for given in landscape.statement.givens.values() for v in given.variables}
    return list(dict.fromkeys(owners[variable] for variable in reversed(space.blocks)))[::-1]


def _redrawn(
    landscape: Landscape,
    space: Space,
    points: Array,
    pool: Array,
    variables: Sequence[Term],
    checks: Sequence[Term],
    rng: np.random.Generator,
) -> Array:
    """The points that come to pass the checks, when the variables take their values from the pool or from those."""

    def passing(trials: Array) -> Array:
        return np.asarray((landscape.margins(space, trials, checks=checks) >= 0).all(0))

    if not checks:
        return points
    rows = np.concatenate([np.arange(space.dimension)[space.blocks[variable].rows] for variable in variables])
    good = passing(points)
    for _ in range(_REDRAWS):
        if good.mean() > 0.8:
            break
        bad, donors = np.flatnonzero(~good), np.hstack([pool[rows], points[rows][:, good]])
        trials = points[:, bad]
        trials[rows] = donors[:, rng.integers(donors.shape[1], size=len(bad))]
        points[:, bad] = space.repair(trials, variables)
        if not (mended := passing(points[:, bad])).any() and len(bad) > 100:
            break
        good[bad] = mended
    return points[:, good]


def _settling(landscape: Landscape, space: Space, points: Array, dice: Dice) -> Array:
    """Most sequences become 0, 1 or the identity from one index on, where a recurrence that they drive comes to rest.

    No other solution of a recurrence has a finite table.
    """
    last = dice.rng.integers(1, max(max(space.caps.values(), default=2), 1) + 1, dice.count)
    for block in map(space.blocks.__getitem__, landscape.sequences):
        table, (first, length) = block.of(points), block.axes[0]
        one = np.eye(block.shape[1], block.shape[2])[..., None] if len(block.axes) == 3 else 1
        is_late = along(-table.ndim, np.arange(first, first + length)) > last
        table[...] = np.where(is_late & dice.chance(0.9), one * dice.chance(0.3), table)
    return points
