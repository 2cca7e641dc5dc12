"""Random testing of a reading in floats. The values are small rationals, so that a sample can serve as a witness."""

import cmath
import math
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import islice
from typing import Any, Literal

import numpy as np

from lemmacheck.formats.latex.derivations import domains
from lemmacheck.formats.latex.derivations.readings import Reading, Unknown
from lemmacheck.formats.latex.derivations.shapes import multiplied
from lemmacheck.formats.latex.maths.terms import Term

FEWEST_SAMPLES = 5
_MOST_TERMS, _MOST_STEPS = 40, 8000
_MODERATE = [Fraction(n, d) for d in (1, 2, 3, 4, 5, 10) for n in range(1, 3 * d + 1) if math.gcd(n, d) == 1]
_WIDE = [*_MODERATE, *(Fraction(10) ** power * n for power in (-3, -2, -1, 0, 1) for n in (1, 2, 5, 8))]
_PLAIN = [Fraction(1), Fraction(2), Fraction(1), Fraction(3), Fraction(1, 2), Fraction(1, 4)]
_SCALARS: dict[str, Callable[..., complex]] = {
    **{name: getattr(math, name) for name in ("log", "sqrt", "sin", "cos", "tan", "sinh", "cosh", "asin")},
    **{name: getattr(math, name) for name in ("acos", "atan", "erf", "erfc")},
    "exp": lambda x: cmath.exp(x) if type(x) is complex else math.exp(x) or math.log(0),  # An underflow has no value.
    "re": lambda z: z.real,
    "im": lambda z: z.imag,
    "floor": lambda x: math.floor(x + 1e-11),
    "ceil": lambda x: math.ceil(x - 1e-11),
    "abs": abs,
    "max": max,
    "min": min,
    "normal_cdf": lambda x: math.erfc(-x / math.sqrt(2)) / 2,
    "factorial": lambda n: math.factorial(_whole(n, 150)),
    "binomial": lambda n, k: math.comb(_whole(n, 150), _whole(k, 150)),
    "kronecker": lambda x, y: x * y,
}
_ON_ARRAYS: dict[str, Callable[..., Any]] = {
    "relu": lambda x: np.maximum(x, 0),
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "softplus": lambda x: np.logaddexp(0, x),
    "tanh": np.tanh,
    "sign": np.sign,
    "hadamard": np.multiply,
    "trace": lambda x: np.trace(np.atleast_2d(x)),
    "det": lambda x: np.linalg.det(np.atleast_2d(x)),
    "lambda_max": lambda x: _eigenvalues(np.atleast_2d(x))[-1],
    "lambda_min": lambda x: _eigenvalues(np.atleast_2d(x))[0],
    "sigma_max": lambda x: np.linalg.svd(np.atleast_2d(x), compute_uv=False)[0],
    "sigma_min": lambda x: np.linalg.svd(np.atleast_2d(x), compute_uv=False)[-1],
    "spectral_radius": lambda x: abs(np.linalg.eigvals(np.atleast_2d(x))).max(),
}

#: A float, a complex number, or an array with two axes and more than one entry.
Value = Any
Outcome = Literal["holds", "tie", "fails"]


@dataclass(frozen=True)
class Regime:
    """Which part of the domains the samples come from."""

    #: The scalars that stay positive, or None for all.
    positive: frozenset[str] | None = frozenset()
    #: `customary` has large constants and small tolerances. `plain` makes a witness that is easy to read.
    magnitudes: Literal["moderate", "wide", "customary", "small", "plain"] = "moderate"
    #: Whether a bounded term falls short of its bound.
    has_slack: bool = True
    #: Whether square matrices are positive and diagonal, and so commute, unless the paper transposes them.
    is_diagonal: bool = False


USUAL, WIDE, TIGHT = Regime(), Regime(magnitudes="wide"), Regime(has_slack=False)


class NoValue(ArithmeticError):
    pass


class Sample:
    """Draws each unknown when it is first asked for."""

    def __init__(self, reading: Reading, regime: Regime, seed: int) -> None:
        self._reading, self._regime, self._seed = reading, regime, seed
        self._chance = random.Random(seed)
        #: For each unknown, its rows at each tuple of indices.
        self.exact: dict[str, dict[tuple[int, ...], list[list[Fraction]]]] = {}
        self._values: dict[object, Value] = {}
        self.steps = self._last_step = 0
        self._is_equation = False

    def outcome(self, claim: Term) -> Outcome | None:
        """None if it has no value here."""
        self._last_step, self._is_equation = self.steps + _MOST_STEPS, claim.name == "="
        try:
            with np.errstate(all="raise", under="ignore"):
                left, right = (self._value(side, {}) for side in claim.args)
                gap, size = right - left, max(_size(left), _size(right))
        except (ArithmeticError, ValueError, TypeError, LookupError):
            return None
        if not math.isfinite(size):
            return None
        precision = 1e-4 if claim.ops & {"integral", "expectation"} else 1e-6 if "derivative" in claim.ops else 1e-8
        if _size(gap) <= precision * (size + 1e-3 * (precision > 1e-8)):
            return "tie"
        if claim.name != "=" and isinstance(gap, complex):
            return None
        if claim.name == "=" or not isinstance(gap, float):
            return "fails"
        return "holds" if (gap > 0) == (claim.name in "<≤") else "fails"

    def is_trivial(self, claim: Term) -> bool:
        """After `outcome`: whether both sides are nothing."""
        return not any(_size(self._value(side, {})) for side in claim.args)

    def _value(self, term: Term, indices: dict[str, float]) -> Value:
        key = (term, *[indices[name] for name in term.letters]) if term.letters else term
        if (value := self._values.get(key)) is not None:
            return value
        self.steps += 1
        if self.steps > self._last_step:
            raise NoValue
        value = self._compute(term, indices)
        if type(value) not in (float, complex):
            if np.iscomplexobj(value):
                raise NoValue
            value = float(np.asarray(value, dtype=float).item()) if np.size(value) == 1 else value
        self._values[key] = value
        return value

    def _compute(self, term: Term, indices: dict[str, float]) -> Value:
        match term.op:
            case "number":
                return float(term.value)
            case "constant":
                return {"pi": math.pi, "inf": math.inf, "i": 1j}[term.name]
            case "index":
                return indices[term.name]
            case "eye":
                return np.eye(self._dimensions(term)[0])
            case "sum" | "prod" | "max" | "min" | "integral" | "derivative":
                return self._binder(term, indices)
            case "expectation":
                parameters = [float(self._value(part, indices)) for part in term.args[1].args]
                outcomes = _outcomes(term.args[1].name, *parameters)
                return sum(p * self._value(term.args[2], {**indices, term.args[0].name: x}) for x, p in outcomes)
            case "cases":
                for case in term.args:
                    if self._truth(case.args[1], indices):
                        return self._value(case.args[0], indices)
                raise NoValue
            case "matrix":
                return np.array([[self._value(cell, indices) for cell in row.args] for row in term.args], dtype=float)
        args = [self._value(arg, indices) for arg in term.args if arg.op != "label"]
        match term.op:
            case "unknown":
                return self._unknown(term, tuple(_whole(arg, 10**6) for arg in args))
            case "add":
                return self._total(args)
            case "neg":
                return -args[0]
            case "mul":
                (product,) = multiplied(args, _times)
                return product
            case "div":
                return args[0] / (args[1] if type(args[1]) is complex else float(args[1]))
            case "pow" if type(args[0]) is complex:
                return args[0] ** _whole(args[1], _MOST_TERMS)
            case "pow":
                return math.pow(*args) if isinstance(args[0], float) else _matrix_power(args[0], _whole(args[1], 8))
            case "transpose":
                return np.transpose(args[0])
            case "norm":
                return _norm(args[0], term.args[1].name)
            case "inner":
                return self._total(np.ravel(args[0] * args[1]).tolist())
            case "entry":
                position = [_whole(index, _MOST_TERMS) - 1 for index in args[1:]]
                if min(position) < 0:
                    raise NoValue
                return np.atleast_2d(args[0])[(*position, 0)[:2]]
            case "function":
                return (_SCALARS.get(term.name) or _ON_ARRAYS[term.name])(*args)
            case "let":
                return args[0]
            case "bound":
                share = self._chance.random() ** 2 if self._regime.has_slack and self._seed % 2 else 1.0
                is_upper = term.name[0] in "<≤"
                return args[0] * share if is_upper == (args[0] > 0) else args[0] / share
        raise NoValue

    def _total(self, values: list[Value]) -> Value:
        """What cancels to rounding error is zero. A summand that is lost to rounding would make any equation hold."""
        total, sizes = sum(values, 0.0), [_size(value) for value in values]
        largest = max(sizes, default=0.0)
        if self._is_equation and any(0 < size < 1e-7 * largest for size in sizes):
            raise NoValue
        return total * (abs(total) > 1e-12 * largest)

    def meets(self, condition: Term) -> bool:
        self._last_step = self.steps + _MOST_STEPS
        try:
            with np.errstate(all="raise", under="ignore"):
                return self._truth(condition, {})
        except (ArithmeticError, ValueError, TypeError, IndexError):
            return False

    def _truth(self, term: Term, indices: dict[str, float]) -> bool:
        if term.op != "compare":
            return (all if term.op == "and" else any)(self._truth(arg, indices) for arg in term.args)
        left, right = (float(self._value(arg, indices)) for arg in term.args)
        return term.name in ("=≤≥" if math.isclose(left, right, abs_tol=1e-13) else "<≤≠" if left < right else ">≥≠")

    def _binder(self, term: Term, indices: dict[str, float]) -> Value:
        def at(point: float) -> Value:
            return self._value(term.args[2], {**indices, term.args[0].name: float(point)})

        if term.op == "derivative":
            x, step = self._value(term.args[1], indices), 1e-3
            return (8 * (at(x + step) - at(x - step)) - at(x + 2 * step) + at(x - 2 * step)) / (12 * step)
        low, high = (self._value(end, indices) for end in term.args[1].args)
        if term.op == "integral":
            return _integral(at, low, high)
        values = [at(index) for index in range(_whole(low, _MOST_TERMS), _whole(high, _MOST_TERMS) + 1)]
        if term.op == "sum":
            return self._total(values)
        return math.prod(values) if term.op == "prod" else (max if term.op == "max" else min)(values)

    def _dimensions(self, term: Term) -> list[int]:
        sizes = [_whole(self._value(size, {}), _MOST_TERMS) for size in self._reading.shapes.of(term)]
        if min(sizes) < 1:
            raise NoValue
        return sizes

    def _unknown(self, term: Term, at: tuple[int, ...]) -> Value:
        if (key := (term.name, *at)) not in self._values:
            unknown, positive = self._reading[term.name], self._regime.positive
            is_array = self._reading.shapes.kinds.get(term.name, "scalar") != "scalar"
            height, width = self._dimensions(term) if is_array else (1, 1)
            is_diagonal = (
                self._regime.is_diagonal and height == width and (unknown.is_symmetric or not unknown.is_transposed)
            )
            is_positive = is_diagonal if is_array else positive is None or term.name in positive
            rows = [
                [
                    Fraction(0) if is_diagonal and i != j else self._draw(unknown, is_positive, is_array)
                    for j in range(width)
                ]
                for i in range(height)
            ]
            if unknown.is_symmetric and height == width:
                rows = [[rows[min(i, j)][max(i, j)] for j in range(width)] for i in range(height)]
            self.exact.setdefault(term.name, {})[at] = rows
            self._values[key] = np.array(rows, dtype=float) if height * width > 1 else float(rows[0][0])
        return self._values[key]

    def _draw(self, unknown: Unknown, is_positive: bool, is_entry: bool) -> Fraction:
        magnitudes, domain, stem = self._regime.magnitudes, unknown.domain, domains.head(unknown.origin).stem
        if domain.is_integer:
            first = math.floor(domain.low.value) + domain.low.is_strict if domain.low else 0 if is_positive else -2
            if magnitudes == "plain":
                offsets = [0, 1, 2][: 1 + min(self._seed // 4, 2)]
            elif unknown.is_count:
                offsets = [1, 2, 1, 2, 5] if magnitudes == "wide" else [1, 2]
            else:
                offsets = {"wide": [1, 2, 5, 19, 99], "customary": [9, 19, 49, 99]}.get(magnitudes, [1, 2, 3, 4])
            return Fraction(
                self._chance.choice([first + step for step in offsets if first + step in domain] or [first])
            )
        if magnitudes == "customary" and not (is_entry or unknown.origin.op != "symbol" or stem in domains.VARIABLES):
            magnitudes = "small" if stem in domains.TOLERANCES else magnitudes
        elif magnitudes == "customary" or (is_entry and magnitudes == "wide"):
            magnitudes = "moderate"
        return self._chance.choice(_choices(domain.low, domain.high, magnitudes, is_positive))


@cache
def _choices(
    low: domains.Bound | None, high: domains.Bound | None, magnitudes: str, is_positive: bool
) -> list[Fraction]:
    pool = {
        "plain": _PLAIN,
        "wide": _WIDE,
        "customary": [value for value in _WIDE if value >= 1],
        "small": [value for value in _WIDE if value < 0.5],
    }.get(magnitudes, _MODERATE)
    if low and high:
        return [
            low.value + (high.value - low.value) * share
            for share in (_MODERATE if magnitudes == "customary" else pool)
            if share < 1
        ]
    if low and (low.value >= 0 or not is_positive):
        return [low.value + value for value in pool]
    if high and (high.value <= 0 or not is_positive):
        return [high.value - value for value in pool]
    signed = pool if is_positive else [*pool, *(-value for value in pool), *[Fraction(0)] * 3 * (magnitudes == "plain")]
    return [value for value in signed if value in domains.Domain(low, high)] or [
        (high or low or domains.Bound(Fraction(1))).value / 2
    ]


def trials(reading: Reading, regime: Regime, count: int) -> Iterator[tuple[Sample, Outcome]]:
    """Up to `count` samples that meet the assumptions, and at which the claim has a value."""

    def valid() -> Iterator[tuple[Sample, Outcome]]:
        found = 0
        for seed in range(count * (20 if reading.assumed else 4)):
            sample = Sample(reading, regime, seed)
            if all(map(sample.meets, reading.assumed)) and (outcome := sample.outcome(reading.claim)):
                found += 1
                yield sample, outcome
            elif not found and seed > (60 if reading.assumed else 12):
                return

    return islice(valid(), count)


def holds(reading: Reading, regime: Regime, care: int = 1) -> bool | None:
    """None if too few samples give it a value. A smooth identity needs the fewest, and narrow cases the most."""
    claim, passed = reading.claim, 0
    for_equation = 16 if "function" in claim.ops else 6
    wanted = 150 if "cases" in claim.ops else for_equation if claim.name == "=" else 40
    for _, outcome in trials(reading, regime, wanted * care):
        if outcome == "fails":
            return False
        passed += 1
    return True if passed >= FEWEST_SAMPLES else None


def _whole(value: float, most: int) -> int:
    if abs(value) > most or abs(value - round(value)) > 1e-9:
        raise NoValue
    return round(value)


def _size(value: Value) -> float:
    return abs(value) if isinstance(value, float | complex) else float(abs(value).max())


def _times(left: Value, right: Value) -> Value | None:
    if isinstance(left, float | complex) or isinstance(right, float | complex):
        return left * right
    if left.shape[1] != right.shape[0]:
        return None
    product = left @ right
    product *= abs(product) > 1e-12 * _size(left) * _size(right)
    return float(product[0, 0]) if product.size == 1 else product


def _matrix_power(matrix: Value, exponent: int) -> Value:
    if exponent < 0 and np.linalg.cond(matrix) > 1e3:
        raise NoValue
    return np.linalg.matrix_power(matrix, exponent)


def _eigenvalues(matrix: Value) -> Value:
    if not np.allclose(matrix, matrix.T):
        raise NoValue
    return np.linalg.eigvalsh(matrix)


def _norm(value: Value, kind: str) -> float:
    if isinstance(value, float | complex) or kind == "max":
        return _size(value)
    if 1 in value.shape or kind == "F":
        return float(np.linalg.norm(value.ravel(), {"1": 1, "inf": np.inf}.get(kind, 2)))
    return float(np.linalg.norm(value, {"1": 1, "inf": np.inf}.get(kind, 2)))


_NODES = list(zip(*np.polynomial.legendre.leggauss(60), strict=True))


def _integral(at: Callable[[float], float], low: float, high: float) -> float:
    """Gauss-Legendre quadrature, after a change of variable for an infinite end."""
    start, end = (math.asinh(min(max(limit, -1e3), 1e3) if math.isinf(limit) else limit) for limit in (low, high))
    points = ((start + (end - start) * (node + 1) / 2, weight) for node, weight in _NODES)
    return float(sum(weight * at(math.sinh(u)) * math.cosh(u) for u, weight in points)) * (end - start) / 2


def _outcomes(law: str, a: float, b: float = 0) -> list[tuple[float, float]]:
    """Values with their weights. A normal law is cut in two at its mean, where a kink is likeliest."""
    if law == "normal":
        halves = ((5 * (float(node) + side), 5 * float(weight)) for side in (-1, 1) for node, weight in _NODES)
        return [(a + math.sqrt(b) * z, w * math.exp(-z * z / 2) / math.sqrt(2 * math.pi)) for z, w in halves]
    if not (a < b if law == "uniform" else 0 <= a <= 1):
        raise NoValue
    if law == "uniform":
        return [(a + (b - a) * (float(node) + 1) / 2, float(weight) / 2) for node, weight in _NODES]
    return [(0.0, 1 - a), (1.0, a)]
