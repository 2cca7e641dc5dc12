"""Curves on a pair of axes."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from lemmacheck.reports.appendix.drawing import Drawing, Label, Path, Point, Tone, rectangle

_WIDTH, _HEIGHT = 270, 128
_LEFT, _RIGHT, _TOP, _BOTTOM = 38, 250, 5, 102
_TONES: tuple[Tone, ...] = ("first", "second")


@dataclass(frozen=True)
class Chart:
    """One curve or two, the second dashed, with a value or nan for each of `xs`. `marked` is an index into `xs`."""

    variable: str
    xs: Sequence[float]
    curves: Sequence[Sequence[float]]
    shaded: Sequence[bool] = ()
    marked: int | None = None


def draw(chart: Chart) -> Drawing:
    xs, (low, high) = chart.xs, _vertical_range(chart)

    def across(x: float) -> float:
        return _LEFT + (x - xs[0]) / (xs[-1] - xs[0]) * (_RIGHT - _LEFT)

    def up(y: float) -> float:
        return _BOTTOM - (min(max(y, low), high) - low) / (high - low) * (_BOTTOM - _TOP)

    paths, labels = [], [Label(((_LEFT + _RIGHT) / 2, _HEIGHT - 3), chart.variable, italic=True)]
    for stretch in _stretches(chart.shaded):
        paths.append(Path(rectangle(across(xs[stretch[0]]), _TOP, across(xs[stretch[-1]]), _BOTTOM), "bad", "area"))
    paths.append(Path(((_LEFT, _TOP), (_LEFT, _BOTTOM), (_RIGHT, _BOTTOM)), "neutral"))
    for x, text in _ticks(xs[0], xs[-1]):
        paths.append(Path(((across(x), _BOTTOM), (across(x), _BOTTOM + 3)), "neutral"))
        labels.append(Label((across(x), _BOTTOM + 12), text))
    for y, text in _ticks(low, high):
        paths.append(Path(((_LEFT - 3, up(y)), (_LEFT, up(y))), "neutral"))
        labels.append(Label((_LEFT - 5, up(y) + 2.7), text, "right"))
    for ys, tone in zip(chart.curves, _TONES, strict=False):
        inside = [low <= y <= high for y in ys]
        # A curve that leaves the frame is drawn up to its edge.
        visible = [math.isfinite(y) and any(inside[max(k - 1, 0) : k + 2]) for k, y in enumerate(ys)]
        for stretch in _stretches(visible):
            points = tuple((across(xs[k]), up(ys[k])) for k in stretch)
            paths.append(Path(points, tone, "line" if tone == "first" else "dashed", 1.2))
        if chart.marked is not None:
            paths.append(Path(dot(across(xs[chart.marked]), up(ys[chart.marked])), tone, "area"))
    return Drawing(_WIDTH, _HEIGHT, tuple(paths), tuple(labels))


def _vertical_range(chart: Chart) -> tuple[float, float]:
    """A pole must not flatten the rest, so the frame reaches only so far beyond the bulk of the values."""
    values = sorted(y for ys in chart.curves for y in ys if math.isfinite(y))
    first, last = values[len(values) // 10], values[-1 - len(values) // 10]
    reach = 2 * (last - first) or math.inf
    kept = [max(values[0], first - reach), min(values[-1], last + reach)]
    kept += [] if chart.marked is None else [ys[chart.marked] for ys in chart.curves]
    low, high = min(kept), max(kept)
    margin = 0.06 * (high - low)
    return (0 if 0 < low < high / 3 else low - margin), high + margin


def _stretches(flags: Sequence[bool]) -> Iterator[list[int]]:
    for flag, run in groupby(range(len(flags)), key=flags.__getitem__):
        if flag and len(indices := list(run)) > 1:
            yield indices


def _ticks(low: float, high: float) -> Iterator[tuple[float, str]]:
    unit = 10.0 ** math.floor(math.log10((high - low) / 5))
    step = next(unit * factor for factor in (1, 2, 5, 10) if (high - low) / (unit * factor) <= 5.5)
    for multiple in range(math.ceil(low / step - 0.03), math.floor(high / step + 0.03) + 1):
        yield multiple * step, f"{multiple * step:.7g}".replace("e+0", "e").replace("e-0", "e-").replace("-", "−")


def dot(x: float, y: float) -> tuple[Point, ...]:
    return tuple((x + 2.4 * math.cos(k * math.pi / 6), y + 2.4 * math.sin(k * math.pi / 6)) for k in range(12))
