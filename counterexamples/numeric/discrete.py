"""Searches the integers of a claim for their own sake: in order, exactly where floats fail, and with Hypothesis."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Final

import numpy as np

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.checkers.numeric.arithmetic import SURE, Array
from lemmacheck.checkers.numeric.drawing import Dice
from lemmacheck.checkers.numeric.frames import SECOND
from lemmacheck.checkers.numeric.space import Space
from lemmacheck.claims.core.terms import and_, num
from lemmacheck.counterexamples.numeric.objective import Landscape, Target
from lemmacheck.counterexamples.numeric.unrolling import at_point

_EXAMPLES: Final = 120
_REALS_PER_EXAMPLE: Final = 32
_EXACT_WORK: Final = SECOND // 3000


def in_order(space: Space, count: int) -> Array:
    """For a space of integers: about that many of its points, nearest to the lower bounds or to 0 first."""
    low, high = (end[:, 0] for end in space.limits(space.repair(np.zeros((space.dimension, 1)))))
    fixed = [all(not bound.limit.free for bound in block.unknown.bounds) for block in space.blocks.values()]
    widths = np.where(all(fixed), high - low + 1, np.inf)
    sides = np.ones(space.dimension)
    for position, row in enumerate(np.argsort(widths)):
        sides[row] = max(min(widths[row], (count / sides.prod()) ** (1 / (space.dimension - position))) // 1, 1)
    steps = np.indices([int(side) for side in sides]).reshape(space.dimension, -1)
    steps = steps[:, np.argsort(steps.sum(0), kind="stable")]
    zigzag = (steps + 1) // 2 * np.where(steps % 2, 1, -1)
    return space.repair(np.where(low[:, None] >= -sides[:, None] / 2, low[:, None] + steps, zigzag).astype(float))


def exact_hit(landscape: Landscape, space: Space, values: Sequence[int], margins: Array) -> Target | None:
    """A target that the kernel's evaluation finds hit at a point of integers, among those that floats left open."""
    for target in landscape.targets:
        if margins[target.breaks] < SURE and (margins[list(target.needs)] > -SURE).all():
            landscape.meter.charge(1, _EXACT_WORK)
            if decide(at_point(space, [num(value) for value in values], and_(*landscape.wanted(target)))):
                return target
    return None


@contextmanager
def _no_traces() -> Iterator[None]:
    """Hypothesis would leave a folder of caches wherever the user happens to be."""
    from hypothesis import configuration

    before = configuration.storage_directory(intent_to_write=False)
    with tempfile.TemporaryDirectory() as folder:
        configuration.set_hypothesis_home_dir(folder)
        try:
            yield
        finally:
            configuration.set_hypothesis_home_dir(Path(getattr(before, "path", str(before))))


def drawn(landscape: Landscape, space: Space, budget: Budget, seed: int) -> tuple[Target, Array, list[int]] | None:
    """Hypothesis draws and shrinks the integer coordinates, and a fixed batch supplies the real ones.

    Returns a hit, and its integers exactly: they may be too large for floats.
    """
    from random import Random

    from hypothesis import HealthCheck, Phase, Verbosity, find, settings, strategies
    from hypothesis.errors import HypothesisException

    only_integers = bool(space.whole.all())
    dice = Dice(np.random.default_rng(seed), 1 if only_integers else _REALS_PER_EXAMPLE, (3, 2, 3, 2, 0), ())
    base = space.draw(dice)
    low, high = (end[space.whole] for end in space.limits(base))
    ends = zip(low.min(1).tolist(), high.max(1).tolist(), strict=True)
    parts = [strategies.integers(*(int(x) if np.isfinite(x) else None for x in (a, max(a, b)))) for a, b in ends]

    def hit(values: Sequence[int]) -> tuple[Target, Array, list[int]] | None:
        if not budget.seconds_left:
            return None
        points = base.copy()
        points[space.whole] = np.array(values, float)[:, None]
        points = points if only_integers else space.repair(points)
        margins = landscape.margins(space, points)
        landscape.meter.charge(1, SECOND // 1000)
        if only_integers:
            target = exact_hit(landscape, space, values, margins[:, 0])
            return target and (target, points[:, 0], list(values))
        for target in landscape.targets:
            if (hits := landscape.hits(margins, target) & (margins[target.breaks] <= -SURE)).any():
                return target, points[:, hits.argmax()], []
        return None

    options = settings(
        max_examples=_EXAMPLES,
        database=None,
        phases=(Phase.generate, Phase.shrink),
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )
    with _no_traces():
        try:
            return hit(find(strategies.tuples(*parts), lambda xs: bool(hit(xs)), settings=options, random=Random(seed)))
        except HypothesisException:
            return None
