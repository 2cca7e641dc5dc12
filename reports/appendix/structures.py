"""Pictures of the graphs in a counterexample, and of the pieces or regions of a network in one or two dimensions."""

import contextlib
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, islice, pairwise
from typing import TYPE_CHECKING, Final

from lemmacheck.claims import syntax
from lemmacheck.claims.core.terms import num
from lemmacheck.claims.errors import InputError
from lemmacheck.claims.lowering.statement import Statement, lower
from lemmacheck.claims.lowering.values import Mismatch, Value
from lemmacheck.claims.syntax.reading import parse_expression
from lemmacheck.claims.syntax.traversal import walk_scoped
from lemmacheck.claims.theories import adjacency, regions
from lemmacheck.claims.theories.graphs import Graph
from lemmacheck.claims.theories.operations import Uncomputable, literal
from lemmacheck.reports.appendix.charts import Chart, dot, draw
from lemmacheck.reports.appendix.document import Figure
from lemmacheck.reports.appendix.drawing import Drawing, Label, Path, Point, rectangle
from lemmacheck.reports.appendix.prose import fill, listed
from lemmacheck.reports.appendix.statements import Formulas
from lemmacheck.reports.outcome import Outcome

if TYPE_CHECKING:
    from lemmacheck.claims.theories.cells import Partition
    from lemmacheck.claims.theories.cones import Cone, Vector

_COUNTS: Final = {"pieces": "affine piece", "activation_regions": "activation region"}
_MOST_GRAPHS, _MOST_VERTICES, _MOST_CELLS = 3, 24, 1500
_PANEL, _RADIUS = 130, 44
_SIDE, _MARGIN = 170, 30
#: An edge of a cell is tested in so many parts, since it may border several others.
_PARTS = 8


def counts(problem: syntax.Problem) -> bool:
    return any(name in problem.text for name in _COUNTS)


def pictures(problem: syntax.Problem, outcome: Outcome) -> list[Figure]:
    figures: list[Figure] = []
    with contextlib.suppress(InputError, Mismatch, Uncomputable, ArithmeticError, ValueError, RecursionError):
        statement = lower(problem, {name: parse_expression(text) for name, text in (outcome.witness or {}).items()})
        values = ((name, given.value) for name, given in statement.givens.items() if not given.variables)
        if graphs := {name: v for name, v in values if isinstance(v, Graph) and literal(v.order) <= _MOST_VERTICES}:
            figures.append(_graphs(dict(islice(graphs.items(), _MOST_GRAPHS)), Formulas(problem)))
        figures += islice(_partitions(problem, statement), 1)
    return figures


# Graphs


def _graphs(graphs: Mapping[str, Graph], math_of: Formulas) -> Figure:
    paths, labels = [], []
    for panel, (name, graph) in enumerate(graphs.items()):
        order, middle = int(literal(graph.order)), (panel + 0.5) * _PANEL
        edges = [(u, v) for u, v in adjacency.pairs(order) if literal(graph.joins(num(u + 1), num(v + 1)))]
        turns = [2 * math.pi * v / order for v in range(order)]
        places, outside = (
            [(middle + radius * math.sin(turn), _PANEL / 2 - radius * math.cos(turn)) for turn in turns]
            for radius in (_RADIUS, _RADIUS + 10)
        )
        paths += [Path((places[u], places[v]), "first", width=1) for u, v in edges]
        paths += [Path(dot(*place), "ink", "area") for place in places]
        labels += [Label((x, y + 2.7), str(v)) for v, (x, y) in enumerate(outside, 1)]
        labels.append(Label((middle, _PANEL + 6), name, italic=True))
    names = listed([math_of(syntax.Name(name)) for name in graphs])
    caption = fill(f"The graph{'s' * (len(graphs) > 1)} {{}} of the counterexample.", names)
    return Figure(Drawing(len(graphs) * _PANEL, _PANEL + 10, tuple(paths), tuple(labels)), caption)


# Networks


def _calls(problem: syntax.Problem, statement: Statement) -> Iterator[tuple[syntax.Call, str, list[Value]]]:
    """The counts that stand under no binder, with their names and operands."""
    for stage in statement.stages:
        for node, bound in walk_scoped(stage.node):
            match node:
                case syntax.Call(syntax.Name(name), arguments) if name in _COUNTS and not bound:
                    if name not in stage.scope and name not in problem.definitions:
                        yield node, name, [statement.lowering.lower(argument, stage.scope) for argument in arguments]


def _partitions(problem: syntax.Problem, statement: Statement) -> Iterator[Figure]:
    for call, name, operands in _calls(problem, statement):
        values = regions.values_on_box(statement.lowering, *operands)
        arguments = values if name == "pieces" else regions.relus_on_box(statement.lowering, *operands)
        if not arguments or any(term.free for term in (*values, *arguments)) or literal(arguments[0]) > 2:
            continue
        partition = regions.partition(*arguments)
        if not 0 < len(partition.cells) <= _MOST_CELLS:
            continue
        owners: Sequence[object] = partition.pieces() if name == "pieces" else partition.sign_patterns()
        cones, count = [cell.cone for cell in partition.cells], len(set(owners))
        is_planar = literal(arguments[0]) == 2
        if drawing := _plane(cones, owners) if is_planar else _line(cones, owners, regions.partition(*values)):
            caption = f"The {count} {_COUNTS[name]}{'s' * (count > 1)} counted by {{}}."
            yield Figure(drawing, fill(caption, Formulas(problem)(call)))


def _corners(cone: "Cone") -> list["Vector"]:
    return [tuple(coordinate / ray[0] for coordinate in ray) for ray in cone.rays]


def _span(cone: "Cone") -> tuple[float, float]:
    start, end = sorted(float(corner[1]) for corner in _corners(cone))
    return start, end


def _line(cones: Sequence["Cone"], owners: Sequence[object], values: "Partition") -> Drawing | None:
    """The function's first output, with every other region shaded."""
    spans = sorted(zip(map(_span, cones), owners, strict=True), key=lambda item: item[0])
    stretches = [[span for span, _ in run] for _, run in groupby(spans, key=lambda item: item[1])]
    corners = sorted(
        (_span(cell.cone), float(ray[1]), float(cell.outputs[0](ray[1])))
        for cell in values.cells
        for ray in _corners(cell.cone)
    )
    points = []
    for k, stretch in enumerate(stretches):
        start, end = stretch[0][0], stretch[-1][1]
        for (_, x0, y0), (_, x1, y1) in zip(corners[::2], corners[1::2], strict=True):
            if x0 < end and start < x1:
                points += [
                    (x, y0 + (y1 - y0) * (x - x0) / (x1 - x0), k % 2 == 1) for x in (max(x0, start), min(x1, end))
                ]
    xs, ys, shaded = zip(*points, strict=True)
    return draw(Chart("x", xs, [ys], shaded)) if values.is_affine and min(ys) < max(ys) else None


def _plane(cones: Sequence["Cone"], owners: Sequence[object]) -> Drawing:
    """The borders between regions."""
    xs, ys = ([float(ray[axis]) for cone in cones for ray in _corners(cone)] for axis in (1, 2))
    left, right, bottom, top = min(xs), max(xs), min(ys), max(ys)
    together = defaultdict(list)
    for cone, owner in zip(cones, owners, strict=True):
        together[owner].append(cone)

    def on_page(x: float, y: float) -> Point:
        return _MARGIN + (x - left) / (right - left) * _SIDE, 4 + (top - y) / (top - bottom) * _SIDE

    borders = {
        tuple(sorted(on_page(*end) for end in ends)): None
        for cone, owner in zip(cones, owners, strict=True)
        for ends in _borders(cone, [other for other in together[owner] if other is not cone])
    }
    paths = [Path(rectangle(*on_page(left, top), *on_page(right, bottom)), "neutral", "box")]
    paths += [Path(ends, "first") for ends in borders]
    labels = [Label((on_page(x, bottom)[0], _SIDE + 14), f"{x:.4g}") for x in (left, right)]
    labels += [Label((_MARGIN - 4, on_page(left, y)[1] + 2.7), f"{y:.4g}", "right") for y in (bottom, top)]
    return Drawing(_SIDE + 2 * _MARGIN, _SIDE + 18, tuple(paths), tuple(labels))


def _borders(cone: "Cone", siblings: Sequence["Cone"]) -> Iterator[tuple[Point, Point]]:
    """The parts of the cell's edges that no other cell of its region shares."""
    from lemmacheck.claims.theories import cones

    parts = _PARTS if siblings else 1
    for wall in range(len(cone.walls)):
        ends = [ray for ray, tight in zip(_corners(cone), cone.tight, strict=True) if tight >> wall & 1]
        stops = (
            [cones.centre([ends[0]] * k + [ends[1]] * (parts - k)) for k in range(parts + 1)] if len(ends) == 2 else []
        )
        for a, b in pairwise(stops):
            middle = cones.centre([a, b])
            if not any(all(cones.dot(side, middle) >= 0 for side in other.walls) for other in siblings):
                yield (float(a[1]), float(a[2])), (float(b[1]), float(b[2]))
