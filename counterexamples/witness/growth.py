"""The true limit or order of a term, fitted on a logarithmic scale and then proved."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import islice, product
from typing import Final

import numpy as np

from lemmacheck.checkers.numeric.arithmetic import Array
from lemmacheck.claims import syntax
from lemmacheck.claims.syntax import Binary, Expr, Limit, Name
from lemmacheck.claims.syntax.printing import show
from lemmacheck.claims.syntax.reading import parse_expression
from lemmacheck.claims.syntax.traversal import free_names
from lemmacheck.counterexamples.witness.scenes import Scene, filled, simple_numbers

#: Distances to the point, or their reciprocals. A sum is added up only so far, and an exponential overflows sooner.
_LADDERS: Final = (2.0 ** np.arange(16, 25, 2), 2.0 ** np.arange(7, 12), np.arange(40.0, 121, 20))
_POWERS: Final = sorted(
    {Fraction(top, bottom) for bottom in (1, 2, 3, 4) for top in range(-12 * bottom, 12 * bottom + 1)}
)
_LOGARITHMS: Final = (0, 1, -1, 2)
_INFINITY: Final = Name("inf")


def true_behaviour(false: Limit, scene: Scene) -> list[Expr]:
    """What the term does instead."""
    if false.kind == "->":
        if found := limit(false, scene):
            return [found]
        sides = [limit(replace(false, side=side), scene) for side in ("+", "-") if not false.side and _is_finite(false)]
        return [side for side in sides if side]
    if (found := _order(false, scene)) and found.term != found.target:
        return [found]
    ratio = limit(replace(false, term=Binary("/", false.term, false.target)), scene)
    return [ratio] if ratio else []


def orders(sides: Sequence[Expr], moving: syntax.Binding, scene: Scene) -> list[Expr]:
    """Of terms in a variable whose domain has no upper end."""
    approaches = (
        Limit(side, "Theta", side, moving.name, _INFINITY) for side in sides if moving.name in free_names(side)
    )
    found = (_order(approach, scene) for approach in approaches)
    return [order for order in found if order and order.term != order.target]


def limit(approach: Limit, scene: Scene) -> Limit | None:
    """`approach` gives the term and its way; its kind and target play no part."""
    for _, values in islice(_samples(approach, scene), 1):
        steps = abs(np.diff(values))
        is_diverging = steps[-1] >= 0.9 * steps[0] > 0
        guesses = simple_numbers(math.copysign(math.inf, values[-1]) if is_diverging else values[-1])
        is_vanishing = abs(values[-1]) < 0.8 * abs(values[0])
        for text in islice(dict.fromkeys([*["0"] * bool(is_vanishing), *guesses]), 3):
            if scene.proves(found := replace(approach, kind="->", target=parse_expression(text))):
                return found
    return None


def _is_finite(approach: Limit) -> bool:
    return "inf" not in free_names(approach.point)


def _samples(approach: Limit, scene: Scene) -> Iterator[tuple[Array, Array]]:
    """The term along each ladder on which floats can follow it."""
    function = scene.in_floats(approach.term, approach.variable)
    centre = scene.in_floats(approach.point) if _is_finite(approach) else None
    sign = -1 if approach.side == "-" or (not _is_finite(approach) and approach.point != _INFINITY) else 1
    if function is None:
        return
    for ladder in _LADDERS:
        values = function(centre() + sign / ladder if centre else sign * ladder).astype(float)
        if np.isfinite(values).all():
            yield ladder, values


def _order(approach: Limit, scene: Scene) -> Limit | None:
    fits = [fit for ladder, values in _samples(approach, scene) if values.all() for fit in _fits(ladder, values)]
    texts = dict.fromkeys(_scale(approach, *shape) for _, shape in sorted(fits))
    candidates = (replace(approach, kind="Theta", target=target) for target in islice(texts, 2))
    return next(filter(scene.proves, candidates), None)


def _fits(ladder: Array, values: Array) -> Iterator[tuple[float, tuple[Fraction, int, str]]]:
    """Each `t^a log(t)^b c^t` that leaves a nearly constant quotient, after how far from constant that is."""
    logarithms, bases = np.log(abs(values)), ["1"]
    if abs(rate := (logarithms[-1] - logarithms[-2]) / (ladder[-1] - ladder[-2])) > 0.1:
        terms = np.stack([ladder, np.log(ladder), np.ones(len(ladder))], axis=1)
        rate = np.linalg.lstsq(terms, logarithms)[0][0]
        bases, logarithms = list(simple_numbers(math.exp(rate)))[:1], logarithms - rate * ladder
    for power, logs, base in product(_POWERS, _LOGARITHMS, bases):
        misfit = float(np.ptp(logarithms - float(power) * np.log(ladder) - logs * np.log(np.log(ladder))))
        if misfit < 0.1:
            yield misfit + 0.01 * (power.denominator - 1 + abs(logs)), (power, logs, base)


def _scale(approach: Limit, power: Fraction, logs: int, base: str) -> Expr:
    """In the limit's own variable, where the ladder is its size or the reciprocal of its distance to the point."""
    x: Expr = Name(approach.variable)
    if not _is_finite(approach):
        size, large = ("x", "x") if approach.point == _INFINITY else ("abs(x)", "abs(x)")
    else:
        size = "abs(x - a)" if show(approach.point) != "0" else "x" if approach.side == "+" else "abs(x)"
        large, power = f"1/{size}", -power

    def raised(text: str, exponent: Fraction) -> str:
        return text if exponent == 1 else f"sqrt({text})" if exponent == Fraction(1, 2) else f"{text}^({exponent})"

    factors = [(size, power), (f"log({large})", Fraction(logs))]
    above = [raised(text, exponent) for text, exponent in factors if exponent > 0]
    above += [f"exp({large})" if base == "exp(1)" else f"({base})^({large})"] * (base != "1")
    below = [raised(text, -exponent) for text, exponent in factors if exponent < 0]
    return filled("/".join([" * ".join(above) or "1", *below]), x=x, a=approach.point)
