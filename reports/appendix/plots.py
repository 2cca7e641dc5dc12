"""Pictures of a counterexample: a function that it names, and the conclusion's two sides as one of its numbers varies.

They are computed in floats, and only illustrate. There is no picture where floats cannot show the failure, nor of
straight lines, which a reader sees in the formula.
"""

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from lemmacheck.checkers.numeric.arithmetic import Array
from lemmacheck.checkers.numeric.compile import compile_term
from lemmacheck.checkers.numeric.shapes import is_finite
from lemmacheck.claims import syntax
from lemmacheck.claims.core.signature import INT, REAL
from lemmacheck.claims.core.terms import Term, and_, conjuncts, fresh, uncurry
from lemmacheck.claims.errors import InputError
from lemmacheck.claims.lowering.stages import Stage
from lemmacheck.claims.lowering.statement import Statement, lower
from lemmacheck.claims.lowering.values import Function
from lemmacheck.claims.syntax import Binding, Comparison, Expr, Name, NamedDomain, Problem
from lemmacheck.claims.syntax.printing import show
from lemmacheck.claims.syntax.reading import parse_expression
from lemmacheck.reports.appendix.charts import Chart, draw
from lemmacheck.reports.appendix.document import Figure
from lemmacheck.reports.appendix.prose import fill
from lemmacheck.reports.appendix.statements import Formulas
from lemmacheck.reports.outcome import Outcome
from lemmacheck.reports.typesetting.names import as_letter

_POINTS, _MOST_TRIED = 160, 6
#: No file can spell it, so it hides nothing.
_MOVING = "%moving"
#: A term that lowers to no picture: of the wrong shape once a size moves, too large for floats, or too deep.
_NO_PICTURE = (InputError, ArithmeticError, RecursionError)


def plots(problem: Problem, outcome: Outcome) -> list[Figure]:
    figures: list[Figure] = []
    with contextlib.suppress(*_NO_PICTURE), np.errstate(all="ignore"):
        witness = {name: parse_expression(value) for name, value in (outcome.witness or {}).items()}
        at_witness = lower(problem, witness)
        if at_witness.unsupported:
            return []
        figures += islice(_functions(problem, witness, at_witness), 1)
        if outcome.verdict == "refuted" and not at_witness.variables:
            sweeps = list(_sweeps(problem, witness, at_witness))
            figures += [max(sweeps, key=lambda sweep: sweep.merit).figure] if sweeps else []
    return figures


def _number(statement: Statement, term: Expr, stage: Stage) -> float | None:
    value = statement.lowering.lower(term, stage.scope)
    return float(compile_term(value, [])()) if isinstance(value, Term) and not value.free else None


def _varies(values: Array) -> bool:
    finite = values[np.isfinite(values)]
    return finite.size > values.size // 4 and bool(np.ptp(finite / 2) > 1e-6 * np.abs(finite).max() > 1e-200)


def _bends(values: Array) -> int:
    """At how many of its evenly spaced points a curve is not straight."""
    finite = values[np.isfinite(values)]
    return int((np.abs(np.diff(finite / 4, 2)) > 1e-9 * np.abs(finite).max()).sum()) if finite.size > 2 else 0


def _functions(problem: Problem, witness: Mapping[str, Expr], statement: Statement) -> Iterator[Figure]:
    for stage in statement.stages:
        match stage.node:
            case Binding(name, syntax.Arrow(syntax.Interval(low, high))) if name in witness:
                start, end = _number(statement, low, stage), _number(statement, high, stage)
            case Binding(name, syntax.Arrow(NamedDomain("real"))) if name in witness:
                start, end = None, None
            case _:
                continue
        start = start if start is not None else -4 if end is None else end - 8
        end = end if end is not None else start + 8
        function, x, written = statement.givens[name].value, fresh(REAL), witness[name]
        value = function.call(x) if isinstance(function, Function) else None
        if isinstance(value, Term) and value.free == {x} and 1e-200 < end - start < 1e200:
            # Midpoints miss the single points at which a singular function is given a value.
            xs = start + (np.arange(2 * _POINTS) + 0.5) * (end - start) / (2 * _POINTS)
            if _varies(ys := compile_term(value, [x])(xs).astype(float)) and _bends(ys):
                variable = written.parameters[0] if isinstance(written, syntax.Lambda) else "x"
                caption = fill("The function {} of the counterexample.", Formulas(problem)(Name(name)))
                yield Figure(draw(Chart(as_letter(variable), xs.tolist(), [ys.tolist()])), caption)


class _Coordinate(NamedTuple):
    """One number of the witness: a given name or an entry of one. `moved` is the name's value with that number free."""

    name: str
    term: Expr
    value: Expr
    moved: Expr


class _Sweep(NamedTuple):
    merit: tuple[bool, float]
    figure: Figure


def _coordinates(name: str, value: Expr, indices: tuple[Expr, ...] = ()) -> Iterator[_Coordinate]:
    if isinstance(value, syntax.Vector):
        for k, item in enumerate(value.items):
            for inner in _coordinates(name, item, (*indices, parse_expression(str(k + 1)))):
                yield inner._replace(moved=syntax.Vector((*value.items[:k], inner.moved, *value.items[k + 1 :])))
    elif not isinstance(value, syntax.Lambda | syntax.Comprehension):
        yield _Coordinate(name, syntax.Index(Name(name), indices) if indices else Name(name), value, Name(_MOVING))


def _sweeps(problem: Problem, witness: Mapping[str, Expr], at_witness: Statement) -> Iterator[_Sweep]:
    link = _failing_link(at_witness)
    if link is None:
        return
    sorts = {
        name: uncurry(given.variables[0].sort)[1] for name, given in lower(problem).givens.items() if given.variables
    }
    coordinates = [c for name, value in witness.items() for c in islice(_coordinates(name, value), 2)]
    # Numbers that range over the reals come first.
    coordinates.sort(key=lambda coordinate: sorts.get(coordinate.name) != REAL)
    for coordinate in coordinates[:_MOST_TRIED]:
        with contextlib.suppress(*_NO_PICTURE):
            centre = _number(at_witness, coordinate.value, at_witness.stages[-1])
            if centre is not None and abs(centre) < 1e100:
                yield from _sweep(problem, witness, coordinate, centre, sorts.get(coordinate.name) == INT, link)


def _failing_link(statement: Statement) -> tuple[int, Comparison] | None:
    """The position of a `show`, and a comparison of two numbers in it that is false at the witness."""
    for position, stage in enumerate(statement.stages):
        goals = [stage.node.proposition] if isinstance(stage.node, syntax.Show) else []
        for goal in goals:
            if isinstance(goal, syntax.Binary) and goal.operator == "and":
                goals += [goal.left, goal.right]
            elif isinstance(goal, Comparison):
                for sides, relation in zip(pairwise(goal.operands), goal.relations, strict=True):
                    link = Comparison(sides, (relation,))
                    are_numbers = all(_number(statement, side, stage) is not None for side in sides)
                    if are_numbers and not _number(statement, link, stage):
                        return position, link
    return None


def _sweep(
    problem: Problem,
    witness: Mapping[str, Expr],
    coordinate: _Coordinate,
    centre: float,
    is_whole: bool,
    failing: tuple[int, Comparison],
) -> Iterator[_Sweep]:
    extra = syntax.Given((Binding(_MOVING, NamedDomain("int" if is_whole else "real")),))
    widened = replace(problem, claim=replace(problem.claim, clauses=(extra, *problem.claim.clauses)))
    statement = lower(widened, {**witness, coordinate.name: coordinate.moved})
    (t,), stage, link = statement.variables, statement.stages[failing[0] + 1], failing[1]

    def holds(formula: Term, xs: Array) -> Array:
        """What does not move is known to hold, as it does at the witness."""
        return compile_term(and_(*(part for part in conjuncts(formula) if part.free)), [t])(xs).astype(bool)

    premises = [and_(s.defined, s.formula) for s in statement.stages if s.role != "show"]
    if not all(is_finite(part) for premise in premises for part in conjuncts(premise) if part.free):
        return
    own = next(s for s in statement.stages if isinstance(s.node, Binding) and s.node.name == coordinate.name)
    sides = [statement.lowering.lower(side, stage.scope) for side in link.operands]
    functions = [compile_term(side, [t]) for side in sides if isinstance(side, Term)]
    for xs in _windows(centre, is_whole):
        xs = xs[holds(own.formula, xs)]
        curves, marked = [function(xs).astype(float) for function in functions], np.flatnonzero(xs == centre)
        if len(xs) >= 5 and len(curves) == 2 and marked.size and _is_telling(curves, int(marked[0])):
            break
    else:
        return
    fails = ~compile_term(statement.lowering.proposition(link, stage.scope), [t])(xs).astype(bool)
    is_rounding = np.isclose(curves[0], curves[1], rtol=1e-9, atol=1e-12) & (curves[0] != curves[1])
    shaded = fails & ~is_rounding & holds(and_(*premises, stage.defined), xs)
    is_shaded = bool((shaded[1:] & shaded[:-1]).any())
    # One corner, as of an absolute value, bends at two points at most.
    if max(map(_bends, curves)) <= 2 or fails.all():
        return
    math = Formulas(problem)
    caption = fill(
        "{} (solid) and {} (dashed) as {} varies{}; dots mark the counterexample{}.",
        *map(math, (*link.operands, coordinate.term)),
        " over the integers" * is_whole,
        ", and the shade others like it" * is_shaded,
    )
    variable = show(coordinate.term).replace(coordinate.name, as_letter(coordinate.name), 1)
    chart = Chart(variable, xs.tolist(), [curve.tolist() for curve in curves], shaded.tolist(), int(marked[0]))
    # The best picture shows where the conclusion starts to fail.
    yield _Sweep((is_shaded, min(fails.mean(), 1 - fails.mean(), 0.1)), Figure(draw(chart), caption))


def _windows(centre: float, is_whole: bool) -> list[Array]:
    """From the widest to the narrowest."""
    if is_whole:
        return [centre + np.arange(-radius, radius + 1.0) for radius in (10, 4)]
    offsets = np.arange(-_POINTS // 2, _POINTS // 2 + 1) / (_POINTS // 2) * (abs(centre) or 0.5)
    return [centre + radius * offsets for radius in (2, 0.5, 0.1)]


def _is_telling(curves: list[Array], marked: int) -> bool:
    """The eye must see the two sides apart: at the witness, or elsewhere if their meeting there is the failure."""
    left, right = curves
    gaps, both = np.abs(left - right), np.concatenate([left, right])
    if not np.isfinite(gaps[marked]) or not (_varies(left) or _varies(right)):
        return False
    gap = gaps[marked] or gaps[np.isfinite(gaps)].max()
    return bool(gap > 0.015 * np.ptp(np.percentile(both[np.isfinite(both)], [5, 95])))
