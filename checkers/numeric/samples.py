"""Points that meet some hypotheses, at which a prover can try a step before it spends time on it."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Final

import numpy as np

from lemmacheck.checkers.numeric import bounds, newton
from lemmacheck.checkers.numeric.arithmetic import SURE, Array
from lemmacheck.checkers.numeric.drawing import Dice
from lemmacheck.checkers.numeric.evaluator import quietly
from lemmacheck.checkers.numeric.frames import Frame, TooWide
from lemmacheck.checkers.numeric.shapes import counters, is_finite, numerals
from lemmacheck.checkers.numeric.space import Axis, Space
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import Term, conjuncts, fresh, rebuild, subterms

_SIZE: Final = 4
#: No extreme numbers: what they would show is lost in rounding.
_MIX: Final = (1, 2, 5, 2, 0)
#: A value with a larger error than this share of its size, or of 1, counts as unknown.
_ACCURACY: Final = 1e-7
#: Solving may draw two numbers together that must differ.
_APART: Final = 1e-4
_SMALL_INTEGER: Final = 8
#: In coordinates. Newton's method takes memory as their square.
_MAX_SOLVED: Final = 1000


@cache
def _stand_in(choice: Term) -> Term:
    return fresh(choice.sort)


@cache
def _without_choices(term: Term) -> Term:
    if term.op == "choice" and not term.loose:
        return _stand_in(term)
    return rebuild(term, [_without_choices(arg) for arg in term.args])


class Samples:
    """Every point meets the hypotheses, except those in `unchecked`, which floats cannot evaluate.

    Sizes are small and vary from point to point. A `choice` is a variable that only the hypotheses constrain.
    """

    def __init__(self, space: Space, points: Array, unchecked: tuple[Term, ...], is_solved: Array) -> None:
        self._space, self._points, self.unchecked, self._is_solved = space, points, unchecked, is_solved
        self._frame = space.frame(points)

    @staticmethod
    def of(
        hypotheses: Sequence[Term], terms: Sequence[Term] = (), count: int = 200, seed: int = 0, solve: bool = True
    ) -> "Samples":
        """At most `count` points, with values for the variables of the hypotheses and of the terms.

        Unless `solve`, hypotheses that drawn points miss are not solved for, which is much cheaper.
        """
        given = {_without_choices(part): part for hypothesis in hypotheses for part in conjuncts(hypothesis)}
        everything = [*given, *map(_without_choices, terms)]
        variables = [part for part in subterms(*everything) if part.op == "var"]
        variables.sort(key=lambda variable: variable.sort != INT)
        checked = [formula for formula in given if is_finite(formula)]
        landmarks = [x for x in numerals(everything) if 1e-4 < x < 1e4]
        rng = np.random.default_rng(seed)
        with quietly():
            unknowns = bounds.solve(variables, list(given))
            for size in (_SIZE, 3 * _SIZE):
                axes = {unknown.variable: [Axis(0, size + 2)] * len(unknown.axes) for unknown in unknowns}
                space = Space(unknowns, dict.fromkeys(counters(everything), size), axes, longest=64)
                points, is_solved = _meeting(space, list(given), lambda n: Dice(rng, n, _MIX, landmarks), count, solve)
                if points.shape[1] or not space.caps:
                    break
        if _floors_powers(everything) and (is_small := (abs(points[space.whole]) <= _SMALL_INTEGER).all(0)).any():
            points, is_solved = points[:, is_small], is_solved[is_small]
        unchecked = tuple(part for formula, part in given.items() if formula not in checked)
        return Samples(space, np.ascontiguousarray(points), unchecked, is_solved)

    def __len__(self) -> int:
        return int(self._points.shape[1])

    @property
    def reliable(self) -> bool:
        """Whether every hypothesis was checked."""
        return not self.unchecked

    def values(self, term: Term, where: Mapping[Term, Array] | None = None) -> Array:
        """One float for each point, or nan. `where` gives more variables a value at each point."""
        arithmetic = self._frame.run.arithmetic
        extra = {variable: arithmetic.inputs(np.asarray(x, float)) for variable, x in (where or {}).items()}

        def accurate(frame: Frame) -> Array:
            value, noise = frame.bind(list(extra), list(extra.values()))[_without_choices(term)]
            return np.where(noise * arithmetic.tolerance < _ACCURACY * (1 + abs(value)), value, math.nan)

        return self._each(accurate, math.nan)

    def margins(self, formula: Term) -> Array:
        """For each point: positive if the formula holds, negative if it fails, and 0 if there is no telling."""
        found = self._each(lambda frame: frame[_without_choices(formula)], 0.0)
        return np.where(self._is_solved & (found > -_ACCURACY) & (found <= -SURE), 0, found)

    def violates(self, formula: Term) -> bool:
        """Whether the formula is false beyond doubt at some point. Unless `reliable`, it may follow all the same."""
        return bool((self.margins(formula) <= -SURE).any())

    def _each(self, compute: Callable[[Frame], Array], otherwise: float) -> Array:
        if len(self):
            self._frame.run.restart()
            try:
                with quietly():
                    return np.broadcast_to(np.ravel(compute(self._frame)), len(self)).astype(float)
            except (TooWide, RecursionError):
                pass
        return np.full(len(self), otherwise)


def _floors_powers(terms: Sequence[Term]) -> bool:
    """Such a floor, as in a digit, may be too near an integer for floats to tell."""
    floors = (part for part in subterms(*terms) if part.op == "floor")
    return any(part.op == "pow" and part.args[0].free and part.args[1].op != "num" for part in subterms(*floors))


def _meeting(
    space: Space, hypotheses: Sequence[Term], dice: Callable[[int], Dice], count: int, solve: bool
) -> tuple[Array, Array]:
    """The points, and which were solved for. Those meet equations only roughly, and a conclusion may magnify that."""

    def kept(points: Array, apart: float = 0) -> Array:
        frame, good = space.frame(points), np.ones(points.shape[1], bool)
        for formula in hypotheses:
            try:
                margin = np.ravel(frame[formula])
            except (TooWide, RecursionError):
                return points[:, :0]
            good &= margin > apart * (formula.op == "not") if is_finite(formula) else margin >= 0
        return points[:, good]

    found = kept(drawn := space.draw(dice(count + count // 4)))
    first = last = found.shape[1]
    if found.shape[1] < count // 2 and solve and space.dimension <= _MAX_SOLVED:
        finite = [formula for formula in hypotheses if is_finite(formula)]
        starts = drawn[:, : max(min(count // 2, 2000 // max(space.dimension, 1)), 8)]
        solved = kept(newton.project(space, finite, starts, steps=6), _APART)
        found, last = np.hstack([found, solved, kept(space.draw(dice(3 * count)))]), first + solved.shape[1]
    places = np.arange(min(count, found.shape[1]))
    return found[:, places], (first <= places) & (places < last)
