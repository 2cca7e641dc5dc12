"""The true limit or order of a term, fitted on a logarithmic scale and then proved."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import islice, product
from typing import Final

import numpy as np

from lemmacheck.checkers.numeric.arithmetic import Array
from lemmacheck.claims import syntax
from lemmacheck.claims.syntax import Binary, Expr, Limit, Name
from lemmacheck.claims.syntax.printing import show
from lemmacheck.claims.syntax.reading import parse_expression
from lemmacheck.claims.syntax.traversal import free_names
from lemmacheck.counterexamples.witness.scenes import (
    Scene,
    closed_binders,
    filled,
    instantiated,
    is_whole,
    simple_numbers,
    substituted,
)

#: Distances to the point, or their reciprocals. A sum is added up only so far, and an exponential overflows sooner.
_LADDERS: Final = (2.0 ** np.arange(16, 25, 2), 2.0 ** np.arange(7, 12), np.arange(40.0, 121, 20))
_POWERS: Final = sorted(
    {Fraction(top, bottom) for bottom in (1, 2, 3, 4) for top in range(-12 * bottom, 12 * bottom + 1)}
)
_LOGARITHMS: Final = (0, 1, -1, 2)
_WHOLE_SEQUENCES: Final = ("2 * k", "2 * k + 1", "4 * k + 1", "4 * k + 3", "3 * k", "3 * k + 1", "k^2", "2^k")
_REAL_SEQUENCES: Final = ("2 * pi * k", "2 * pi * k + pi / 2", "2 * pi * k + pi", "2 * k", "2 * k + 1/2", "2 * k + 1")
#: What floats lose in sin(2 pi k).
_NOISE: Final = 1e-6
_INFINITY: Final = Name("inf")


def true_behaviour(false: Limit, scene: Scene) -> list[Expr]:
    """What the term does instead."""
    if false.kind == "->":
        is_news = partial(differs, false.target, scene)
        if found := limit(false, scene, is_news):
            return [found]
        sides = [limit(replace(false, side=side), scene) for side in ("+", "-") if not false.side and _is_finite(false)]
        return [side for side in sides if side] or subsequence(false, scene, is_news)
    if (found := _order(false, scene)) and found.term != found.target:
        return [found]
    ratio = false if show(false.target) == "1" else replace(false, term=Binary("/", false.term, false.target))
    found = limit(ratio, scene)
    return [found] if found else subsequence(ratio, scene, _BREAKS[false.kind])


def is_infinite(value: Expr) -> bool:
    return "inf" in free_names(value)


def differs(one: Expr, scene: Scene, other: Expr) -> bool:
    if is_infinite(one) or is_infinite(other):
        return one != other
    return scene.proves(filled("a != b", a=one, b=other))


#: For each order: whether this limit of the ratio, along a sequence, is against it.
_BREAKS: Final[dict[str, Callable[[Expr], bool]]] = {
    "O": is_infinite,
    "o": lambda value: show(value) != "0",
    "Omega": lambda value: show(value) == "0",
    "Theta": lambda value: is_infinite(value) or show(value) == "0",
}


def orders(sides: Sequence[Expr], moving: syntax.Binding, scene: Scene) -> list[Expr]:
    """Of terms in a variable whose domain has no upper end."""
    approaches = (
        Limit(side, "Theta", side, moving.name, _INFINITY) for side in sides if moving.name in free_names(side)
    )
    found = (_order(approach, scene) for approach in approaches)
    return [order for order in found if order and order.term != order.target]


def limit(approach: Limit, scene: Scene, is_telling: Callable[[Expr], bool] = lambda _: True) -> Limit | None:
    """`approach` gives the term and its way; its kind and target play no part. Only a telling limit is proved."""
    guesses = dict.fromkeys([*_early_guesses(approach, scene), *_guesses(approach, scene)])
    claims = (replace(approach, kind="->", target=value) for value in guesses if is_telling(value))
    return next(filter(scene.proves, claims), None)


def _guesses(approach: Limit, scene: Scene) -> Iterator[Expr]:
    for _, values in () if oscillates(approach, scene) else islice(_samples(approach, scene), 1):
        steps = abs(np.diff(values))
        is_diverging = steps[-1] >= 0.9 * steps[0] > _NOISE
        guesses = simple_numbers(math.copysign(math.inf, values[-1]) if is_diverging else values[-1])
        is_vanishing = abs(values[-1]) < 0.8 * abs(values[0]) and not is_diverging
        yield from map(parse_expression, islice(dict.fromkeys([*["0"] * bool(is_vanishing), *guesses]), 3))


def _early_guesses(approach: Limit, scene: Scene) -> Iterator[Expr]:
    """Far out, the grid of an integral or a supremum misses a bump that narrows or moves away."""
    has_grid = any(part.kind in ("integral", "sup", "inf") for part in closed_binders(approach.term))
    values = _along(approach, scene, np.array([2.0, 3, 4])) if has_grid else None
    if values is not None and np.ptp(values) < 0.03 * abs(values[0]):
        yield from map(parse_expression, list(simple_numbers(float(values[0])))[-1:])


def oscillates(approach: Limit, scene: Scene) -> bool:
    """A ladder of powers of 2 would not notice `(-1)^n`."""
    top = next((ladder[-1] for ladder, _ in _samples(approach, scene)), None)
    values = _along(approach, scene, top - np.arange(8.0)) if top else None
    if values is None or not np.isfinite(values).all():
        return False
    steps = np.diff(values)
    return bool(steps.min() <= 0 <= steps.max() and np.ptp(values) > 0.02 * max(abs(values).max(), 1))


def _is_erratic(approach: Limit, scene: Scene) -> bool:
    """Whether its size changes a hundredfold between neighbouring rungs, though not steadily."""
    values = _along(approach, scene, _LADDERS[1][1] + np.arange(-3.0, 4))
    if values is None or not np.isfinite(values).all():
        return False
    steps = np.diff(abs(values))
    return bool(steps.min() < 0 < steps.max() and abs(values).min() < abs(values).max() / 100)


def subsequence(approach: Limit, scene: Scene, is_telling: Callable[[Expr], bool]) -> list[Expr]:
    """What it does along some sequence of points, where the term has no limit."""
    variable, domain = approach.variable, scene.domain_of(approach.variable)
    if not domain or any(variable in free_names(c) for c in scene.clauses if not isinstance(c, syntax.Given)):
        return []
    index = scene.unused("k", "j")
    inner = scene.with_clause(syntax.Given((binding := syntax.Binding(index, syntax.NamedDomain("size")),)))
    sequences = _WHOLE_SEQUENCES if is_whole(domain) else _REAL_SEQUENCES
    points = (filled(way, a=approach.point, s=filled(s, k=index)) for way, s in product(_ways(approach), sequences))
    allowed = (p for p in points if scene.proves(syntax.Member(substituted(p, {index: filled("50")}), domain)))
    terms = filter(None, (instantiated(approach.term, {variable: point}) for point in allowed))
    ways = (Limit(term, "->", term, index, _INFINITY) for term in terms)
    hopes = (replace(way, target=value) for way in ways for value in _guesses(way, inner) if is_telling(value))
    return list(islice(filter(None, (_termwise(hope, binding, inner) for hope in islice(hopes, 2))), 1))


def _termwise(hope: Limit, binding: syntax.Binding, scene: Scene) -> Expr | None:
    """The value of every term, or a bound that grows, is easier to check than the limit. Else that is proved."""
    indices = np.arange(1.0, 20)
    if (values := _along(hope, scene, indices)) is None:
        return None
    holding = {
        "a = b": np.ptp(values) < _NOISE and not is_infinite(hope.target),
        "a >= k": (values >= indices).all() and is_infinite(hope.target),
        "a <= -k": (values <= -indices).all() and is_infinite(hope.target),
    }
    for template in filter(holding.get, holding):
        fact = filled(template, a=hope.term, b=hope.target, k=binding.name)
        if scene.proves(filled("k >= 1 implies p", k=binding.name, p=fact), is_periodic=True):
            return syntax.Quantifier("forall", (binding,), fact)
    return hope if scene.proves(hope) else None


def _ways(approach: Limit) -> list[str]:
    """To the point a, as s grows."""
    if not _is_finite(approach):
        return ["s" if approach.point == _INFINITY else "-s"]
    ways = {"+": "1 / s", "-": "-1 / s"} if show(approach.point) == "0" else {"+": "a + 1 / s", "-": "a - 1 / s"}
    return [way for side, way in ways.items() if approach.side in ("", side)]


def _is_finite(approach: Limit) -> bool:
    return not is_infinite(approach.point)


def _along(approach: Limit, scene: Scene, ladder: Array) -> Array | None:
    function = scene.in_floats(approach.term, approach.variable)
    centre = scene.in_floats(approach.point) if _is_finite(approach) else None
    sign = -1 if approach.side == "-" or (not _is_finite(approach) and approach.point != _INFINITY) else 1
    return function(centre() + sign / ladder if centre else sign * ladder).astype(float) if function else None


def _samples(approach: Limit, scene: Scene) -> Iterator[tuple[Array, Array]]:
    """The term along each ladder on which floats can follow it."""
    for ladder in _LADDERS:
        if (values := _along(approach, scene, ladder)) is not None and np.isfinite(values).all():
            yield ladder, values


def _order(approach: Limit, scene: Scene) -> Limit | None:
    if _is_erratic(approach, scene):
        return None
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
