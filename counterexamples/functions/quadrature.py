"""Rough values of suprema, integrals and quantifiers in a few real variables, on grids, for a batch of inputs at once.

A formula's value is its margin: from -1 to 1, and positive where it seems to hold.
"""

import math
from collections.abc import Mapping, Sequence
from functools import cache, reduce
from itertools import permutations
from typing import Any, Final

import numpy as np

from lemmacheck.checkers import work
from lemmacheck.checkers.engine.notions import kind
from lemmacheck.checkers.kernel.coordinates import unflattened
from lemmacheck.checkers.numeric.compile import DIRECT
from lemmacheck.checkers.spaces.magnitudes import sides
from lemmacheck.claims.core.binders import opened
from lemmacheck.claims.core.signature import INT, REAL
from lemmacheck.claims.core.terms import Term, and_, conjuncts, fresh, lam, le, mul, not_, subterms, uncurry
from lemmacheck.claims.lowering.values import select
from lemmacheck.claims.theories.operations import written_out

#: By the number of variables in all: into how many parts each side is cut.
_PARTS: Final = (1, 64, 32, 8, 4, 2, 2)
_PAIRS: Final = 16
_REACH: Final = 4
_MAX_MARKS: Final = 3
#: Ticks just beside an end and the middle, where a root is steepest.
_CLOSE: Final = (1e-8, 0.501)
_TOLERANCE: Final = 1e-9
_TAME: Final = ("measurable", "integrable", "bounded above", "finitely covered", "bounded", "compact")
_SMOOTH: Final = ("continuous", "uniformly_continuous")

Values = Mapping[Term, Any]


class Beyond(Exception):
    """A grid cannot tell."""


@cache
def _opened(function: Term, shape: tuple[Term, ...] = ()) -> tuple[tuple[Term, ...], tuple[Term, ...]]:
    """Numbers for the arguments of a function, and those arguments. An array has one for each entry."""
    if not shape:
        variables = tuple(fresh(sort) for sort in uncurry(function.sort)[0])
        return variables, variables
    if any(size.op != "num" or size.data < 1 for size in shape):
        raise Beyond
    entries = [fresh() for _ in range(int(mul(*shape).data))]
    return tuple(entries), (unflattened(shape, lam([i := fresh(INT)], select(i, entries))),)


@cache
def _block(quantified: Term) -> tuple[tuple[Term, ...], Term]:
    """The variables of nested `exists`, and what they are to meet."""
    variable, body = opened(quantified.args[0])
    *guards, last = conjuncts(body)
    more, last = _block(last) if last.op == "exists" else ((), last)
    return (variable, *more), and_(*guards, last)


def _range(x: Term, guard: Term, values: Values) -> tuple[Any, Any]:
    if (ends := sides(guard, x)) and all(end.free <= values.keys() for end in ends):
        return value(ends[0], values), value(ends[1], values)
    return -_REACH, _REACH


def _refined(x: Term, guard: Term, body: Term, values: Values, weighted: bool) -> tuple[Values, Any]:
    """On the line, a spike may be narrower than a cell. So there are nodes at the parameters, and on either side."""
    low, high = _range(x, guard, values)
    marks = [values[v] for v in sorted(body.free & values.keys(), key=hash)][:_MAX_MARKS]
    near = [a + side * b for a, b in permutations(marks, 2) for side in (-1, -0.5, 0.5, 1)]
    even = (low + tick * (high - low) for tick in np.linspace(0, 1, _PARTS[1] + 1))
    nodes = np.sort(
        np.clip(np.broadcast_arrays(*even, *marks, *near, *map(np.zeros_like, values.values())), low, high), axis=0
    )
    nodes = nodes.reshape(len(nodes), -1)
    if not weighted:
        return {**values, x: nodes}, None
    widths = np.diff(nodes, axis=0)
    gauss = np.concatenate([nodes[:-1] + widths * (3 + side * 3**0.5) / 6 for side in (-1, 1)])
    return {**values, x: gauss}, np.concatenate([widths, widths]) / 2


def _grid(
    variables: Sequence[Term],
    guard: Term,
    values: Values,
    body: Term | None = None,
    weighted: bool = False,
    is_even: bool = False,
) -> tuple[Values, Any]:
    """The values with a new first axis that runs over a box around the set, and the volume of each cell."""
    depth = max([1, *(np.ndim(x) for x in values.values())])
    if any(x.sort not in (REAL, INT) for x in variables) or len(variables) + 2 * (depth - 1) >= len(_PARTS):
        raise Beyond
    if body and depth == 1 and [x.sort for x in variables] == [REAL]:
        return _refined(variables[0], guard, body, values, weighted)
    parts = _PARTS[len(variables) + 2 * (depth - 1)]
    parts = min(parts, _PAIRS) if len(variables) > 1 and not weighted else parts
    ticks = (np.arange(parts) + 0.5) / parts if weighted else np.linspace(0, 1, parts + 1)
    ticks = np.append(ticks, _CLOSE) if not (body or is_even) and len(variables) <= 2 else ticks
    inner, cell = dict(values), 1.0
    for x, axis in zip(variables, np.meshgrid(*[ticks] * len(variables), indexing="ij"), strict=True):
        low, high = _range(x, guard, values)
        places = low + axis.reshape(-1, *[1] * depth) * (high - low)
        # A quantifier over the whole line must look both very near and far.
        places = places**3 if not (body or is_even) and not sides(guard, x) else places
        inner[x], cell = np.rint(places) if x.sort == INT else places, cell * np.maximum(high - low, 0) / parts
    return inner, cell


def _along(term: Term, inner: Values, variables: Sequence[Term]) -> Any:
    return value(term, inner) + 0 * inner[variables[0]]


def _covering(inside: Term, close: Term, values: Values) -> Any:
    """From below: on the line by a greedy packing, and else by whether there is a member."""
    variables, _ = _opened(inside)
    others = _opened(close)[0][len(variables) :]
    members, _ = _grid(variables, inside(*variables), values, is_even=True)
    pairs = {**members, **{y: members[x][:, None] for x, y in zip(variables, others, strict=True)}}
    if len(members[variables[0]]) > _PARTS[1] + 1:
        return np.max(_along(inside(*variables), members, variables) >= 0, axis=0).astype(float)
    is_member = _along(inside(*variables), members, variables) >= 0
    reach = (value(close(*variables, *others), pairs) >= 0) & is_member[:, None] & is_member
    count, taken = 0, np.zeros_like(reach[:, 0])
    for centres in np.swapaxes(reach, 0, 1):
        is_new = centres.any(0) & ~(centres & taken).any(0)
        count, taken = count + is_new, taken | (centres & is_new)
    return count * 1.0


def _notion(term: Term, values: Values) -> Any:
    match kind(term), term.args:
        case "sup", (_, region, f):
            variables, _ = _opened(region)
            inner, _ = _grid(variables, region(*variables), values, f)
            is_member = _along(region(*variables), inner, variables) >= 0
            return np.where(is_member, value(f(*variables), inner), -math.inf).max(0)
        case "integral" | "almost_all", (region, f, *shape):
            variables, point = _opened(region, tuple(shape))
            guard = written_out(region(*point))
            inner, cell = _grid(
                variables,
                guard,
                values,
                and_(guard, le(0, f(*point))) if term.op == "integral" else guard,
                weighted=True,
            )
            is_member, body = _along(guard, inner, variables) >= 0, value(written_out(f(*point)), inner)
            return (
                (np.where(is_member, body, 0) * cell).sum(0)
                if term.op == "integral"
                else np.where(is_member, body, 1).min(0)
            )
        case "exists", _:
            variables, body = _block(term)
            *guards, last = conjuncts(body)
            inner, _ = _grid(variables, body, values)
            return np.where(_along(and_(*guards), inner, variables) >= 0, value(last, inner), -1).max(0)
        case "forall", _:
            return -_notion(not_(term), values) - _TOLERANCE / 4
        case "covering", (_, inside, close):
            return _covering(inside, close, values)
    raise Beyond


def value(term: Term, values: Values) -> Any:
    """Raises Beyond."""
    known: dict[Term, Any] = dict(values)

    def visit(part: Term) -> Any:
        if part not in known:
            known[part] = compute(part)
            work.charge("array")
            work.charge("float", np.size(known[part]) // 2)  # There is no noise to carry along.
        return known[part]

    def compute(part: Term) -> Any:
        match kind(part), part.args:
            case "num" | "pi", _:
                return np.float64(math.pi if part.op == "pi" else part.data)
            case "le" | "lt" | "eq", (left, right):
                a, b = visit(left), visit(right)
                margin = np.nan_to_num((b - a) / (abs(a) + abs(b) + _TOLERANCE**0.5), nan=-1)
                return {"le": margin + _TOLERANCE, "lt": margin - _TOLERANCE, "eq": _TOLERANCE - abs(margin)}[part.op]
            case "and" | "or", parts:
                return reduce(
                    np.minimum if part.op == "and" else np.maximum, map(visit, parts), 1 - 2.0 * (part.op == "or")
                )
            case "not", (inner,):
                return -visit(inner)
            case "ite", (condition, then, otherwise):
                return np.where(visit(condition) >= 0, visit(then), visit(otherwise))
            case "floor", (x,):
                return np.floor(visit(x) + _TOLERANCE)
            case name, _ if name in _TAME:
                return 1.0
            case name, _ if name in _SMOOTH:
                return -1.0 if any(inner.op in ("ite", "floor") for inner in subterms(part.args[2])) else 1.0
            case "sum" | "prod" | "largest" | "forall" | "exists", _ if (unrolled := written_out(part)).op != part.op:
                return visit(unrolled)
            case name, parts if part.op in DIRECT:
                return DIRECT[part.op](*map(visit, parts))
            case name, (meaning, *_) if part.op == "named" and name not in ("sup", "covering"):
                return visit(meaning)
        return _notion(part, values)

    return visit(term)
