"""Families of inputs along which the ratio of a rate's sides seems to grow: each number is a simple order in m."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import islice
from typing import Final

import numpy as np

from lemmacheck.checkers.engine.shapes import closed_parts
from lemmacheck.checkers.numeric.arithmetic import FLOATS, SURE, Array
from lemmacheck.checkers.numeric.evaluator import RULES, in_parts, margins
from lemmacheck.checkers.numeric.frames import Frame, Run
from lemmacheck.checkers.numeric.shapes import counters
from lemmacheck.checkers.rates.outgrowing import Family, Growth, sides
from lemmacheck.checkers.rates.prefixes import allowed_in
from lemmacheck.claims import syntax
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import Term, and_, conjuncts, lam, substitute, var
from lemmacheck.claims.errors import InputError
from lemmacheck.claims.lowering import sets
from lemmacheck.claims.lowering.context import Scope
from lemmacheck.claims.lowering.rates import Constant, Uniform
from lemmacheck.claims.lowering.statement import Statement
from lemmacheck.claims.lowering.values import Array as Entries
from lemmacheck.claims.lowering.values import Mismatch, Value, literal_indices
from lemmacheck.claims.syntax.printing import show
from lemmacheck.claims.syntax.reading import parse_expression
from lemmacheck.claims.syntax.traversal import free_names

#: The lemma that makes the ratio pass a constant needs log(m) >= 1.
STARTS: Final = (3, 16)
#: The simplest come first.
_WHOLE: Final = ("1", "2", "3", "0")
_FRACTIONAL: Final = ("1", "1/2", "2", "0", "1/4")
_RISING: Final = ("m", "m^2", "m^3", "ceil(log(m))", "m^4")
_REAL: Final = ("m", "1/m", "m^2", "1/m^2", "1 - 1/m", "log(m)", "1/(m * log(m))", "m * log(m)", "1/m^3", "sqrt(m)")
_ENTRIES: Final = ("1", "indicator(i = 1)")
_MOST_FAMILIES: Final = 3000
#: A sum is added up only so far.
_RUNGS, _SHORT_RUNGS = 2.0 ** np.array([12, 20, 30]), 2.0 ** np.array([4, 6, 8])
#: Of the ratio's logarithm, from the first rung to the last. A ceiling may move it by less.
_RISE: Final = 0.25


def terms_of(statement: Statement, values: Mapping[str, syntax.Expr], scope: Scope) -> dict[Term, Term]:
    """For the variables of the given names. Raises InputError or Mismatch if a value does not fit."""
    found: dict[Term, Term] = {}
    lowering, inner = statement.lowering, dict(scope)
    for stage in statement.stages:
        with lowering.captured():
            if isinstance(stage.node, syntax.Let) and stage.node.name not in inner:
                with suppress(InputError):
                    inner[stage.node.name] = lowering.lower(stage.node.value, inner)
            elif isinstance(stage.node, syntax.Binding) and (name := stage.node.name) in values:
                domain = lowering.domain(stage.node.domain, inner)
                inner[name] = value = domain.adopt(lowering.lower(values[name], inner))
                given = statement.givens[name]
                found |= zip(given.variables, _encoded(statement, given.domain, value), strict=False)
            elif isinstance(stage.node, syntax.Binding):
                inner[stage.node.name] = statement.givens[stage.node.name].value
    return found


def _encoded(statement: Statement, domain: sets.Set, value: Value) -> list[Term]:
    hull, lowering = sets.unrestricted(domain), statement.lowering
    if isinstance(hull, sets.Functions):
        variables, argument = hull.source.generic()
        result = hull.target.adopt(lowering.function(value).call(argument))
        body = result.as_term() if isinstance(result, Entries) else _encoded(statement, hull.target, result)[0]
        return [lam(variables, body)]
    if isinstance(hull, sets.Arrays):
        array = lowering.array(value, len(hull.shape))
        return [array.entry(*at) for at in indices] if (indices := literal_indices(hull.shape)) else [array.as_term()]
    return [lowering.scalar(value)]


def _floats(terms: Sequence[Term], variables: Sequence[Term], points: Array) -> Array:
    """A row for each term."""

    def compute(part: Array) -> Array:
        frame = Frame(Run(RULES, part.shape[1], longest=256))
        for variable, row in zip(variables, part, strict=True):
            frame.define(variable, FLOATS.inputs(row))
        return np.stack([np.broadcast_to(np.ravel(frame.floats(term)), part.shape[1]) for term in terms])

    return in_parts(compute, points, lambda: np.full((len(terms), 1), math.nan))


def _comparison(formula: Term, constant: Term) -> Term | None:
    return next((part for part in closed_parts(formula) if part.op == "le" and constant in part.free), None)


def _plain(uniform: Uniform) -> Term:
    constants = {variable for variable, _ in (*uniform.assumed, *uniform.shown)}
    return and_(*(part for part in conjuncts(uniform.hypothesis) if part.free.isdisjoint(constants)))


def is_permitted(uniform: Uniform, terms: Mapping[Term, Term], index: Term, start: int) -> bool:
    members = np.arange(start, start + 14.0)[None]
    return bool((margins(substitute(_plain(uniform), terms), [index], members) > -SURE).all())


def _log_ratios(both: Sequence[Term], variables: Sequence[Term], points: Array) -> Array:
    """Infinite where no constant serves even there, and minus that where any does."""
    small, large = _floats(both, variables, points)
    return np.where(small <= 0, -math.inf, np.where(large <= 0, math.inf, np.log(small) - np.log(large)))


def growths(uniform: Uniform, family: Family) -> list[Growth]:
    """The order that fits the ratio best, and then safer ones."""
    slowest = Growth(Fraction(0), Fraction(1, 2))
    if not (rate := _comparison(uniform.claim, family.constant)):
        return [Growth(Fraction(1), Fraction(0)), Growth(Fraction(1, 2), Fraction(0)), slowest]
    both = [substitute(side, family.values) for side in sides(rate, family.constant)]
    rungs = _SHORT_RUNGS if counters(both) else _RUNGS
    heights = _log_ratios(both, [family.variable], rungs[None])
    if not np.isfinite(heights).all():
        return [Growth(Fraction(1), Fraction(0)), slowest]

    def misfit(growth: Growth) -> float:
        fitted = float(growth.power) * np.log(rungs) + float(growth.logarithms) * np.log(np.log(rungs))
        return float(np.ptp(heights - fitted)) + 0.02 * (growth.power.denominator + float(growth.logarithms))

    slope = (heights[-1] - heights[-2]) / math.log(rungs[-1] / rungs[-2])
    powers = {Fraction(round(slope * parts) - less, parts) for parts in (1, 2, 3, 4, 5, 6, 12) for less in (0, 1)}
    orders = (Growth(p, Fraction(q, 2)) for p in sorted(powers) for q in (0, 2, 1, 4) if p >= 0 and p + q)
    best = min(orders, key=misfit, default=slowest)
    return list(dict.fromkeys([best, *([Growth(best.power / 2, Fraction(0))] if best.power else []), slowest]))


def likely_families(
    statement: Statement, uniform: Uniform, constant: Constant, name: str, stated: Mapping[str, syntax.Expr]
) -> list[dict[str, syntax.Expr]]:
    """The simplest first. `stated` has the values that the user gave, in the index `name`."""
    index, found = var(name, INT), []
    hulls = {
        given: sets.unrestricted(statement.givens[given].domain) for given in statement.givens if given not in stated
    }
    numbers = {given: hull for given, hull in hulls.items() if isinstance(hull, sets.Interval)}
    if any(name in free_names(value) for given, value in stated.items() if given in constant.listed):
        return []
    if not hulls:
        return [dict(stated)]
    options = {given: _options(hull, given not in constant.listed, name) for given, hull in numbers.items()}
    for arrays in _arrays(statement, hulls.keys() - numbers.keys()):
        with suppress(InputError, Mismatch):
            terms = terms_of(statement, {**stated, **arrays}, {name: index})
            for texts in _growing(statement, uniform, constant, terms, index, options):
                values = {**stated, **arrays, **texts}
                found.append({given: values[given] for given in statement.givens})
    return found


def _options(hull: sets.Interval, may_move: bool, name: str) -> list[syntax.Expr]:
    fixed, moving = (_WHOLE, _RISING) if hull.sort == INT else (_FRACTIONAL, _REAL)
    texts = [fixed[0], *moving[:2], fixed[1], *moving[2:], *fixed[2:]] if may_move else fixed
    return [parse_expression(text.replace("m", name)) for text in texts]


def _arrays(statement: Statement, names: set[str]) -> Iterator[dict[str, syntax.Expr]]:
    """All of ones, or all of a first unit vector. Nothing if a name is of another kind."""
    domains = {s.node.name: s.node.domain for s in statement.stages if isinstance(s.node, syntax.Binding)}
    shapes = {name: domain.shape for name in names if isinstance(domain := domains[name], syntax.Power)}
    for entry in _ENTRIES[: 1 + bool(names)] if len(shapes) == len(names) else ():
        texts = {name: f"[{entry} for i in 1..{show(shape[-1])}]" for name, shape in shapes.items()}
        texts |= {name: f"[{texts[name]} for j in 1..{show(s[0])}]" for name, s in shapes.items() if len(s) > 1}
        yield {name: parse_expression(text) for name, text in texts.items()}


def _choices(lengths: Sequence[int]) -> Iterator[tuple[int, ...]]:
    """By the sum of the positions."""

    def adding_to(total: int, lengths: Sequence[int]) -> Iterator[tuple[int, ...]]:
        if not lengths:
            yield from [()] * (total == 0)
        for first in range(min(total + 1, lengths[0])) if lengths and total <= sum(lengths) else ():
            yield from ((first, *rest) for rest in adding_to(total - first, lengths[1:]))

    return (choice for total in range(sum(lengths) + 1) for choice in adding_to(total, lengths))


def _growing(
    statement: Statement,
    uniform: Uniform,
    constant: Constant,
    terms: Mapping[Term, Term],
    index: Term,
    options: Mapping[str, Sequence[syntax.Expr]],
) -> Iterator[dict[str, syntax.Expr]]:
    hypothesis, claim = substitute(uniform.hypothesis, terms), substitute(uniform.claim, terms)
    rungs = _SHORT_RUNGS if counters([hypothesis, claim]) else _RUNGS
    choices = np.array(list(islice(_choices([len(own) for own in options.values()]), _MOST_FAMILIES)), int)
    variables, rows = [index], [np.tile(rungs, len(choices))]
    for column, (given, own) in enumerate(options.items()):
        with statement.lowering.captured():
            values = [statement.lowering.scalar(statement.lowering.lower(x, {index.data: index})) for x in own]
        variables.append(statement.givens[given].variables[0])
        rows.append(_floats(values, [index], rungs[None])[choices[:, column]].ravel())
    points = np.stack(rows)

    def rise(formula: Term, variable: Term) -> Array:
        if not (rate := _comparison(formula, variable)):
            return np.full(len(choices), math.nan)
        heights = _log_ratios(sides(rate, variable), variables, points).reshape(len(choices), -1)
        steady = (heights[:, 2] - heights[:, 1] > _RISE / 3) & (heights[:, 1] - heights[:, 0] > _RISE / 3)
        climb = np.where(steady, heights[:, 2] - heights[:, 0], 0)
        return np.where(np.isposinf(heights).all(1), math.inf, np.where(np.isnan(heights).any(1), math.nan, climb))

    is_good = (margins(substitute(_plain(uniform), terms), variables, points) > -SURE).reshape(len(choices), -1).all(1)
    for variable, _ in uniform.assumed:
        if variable in allowed_in(uniform, constant.variable):
            is_good &= ~(rise(hypothesis, variable) > _RISE)
    # Floats cannot follow a rate under an `exists`, so there any family in which something moves is worth a try.
    moves = np.ptp(points[1:].reshape(-1, len(choices), len(rungs)), axis=2).any(0) | bool(terms)
    is_good &= rise(claim, constant.variable) > _RISE if _comparison(claim, constant.variable) else moves
    for choice in choices[is_good][:8]:
        yield {given: own[k] for (given, own), k in zip(options.items(), choice, strict=True)}
