"""The values of closed terms. Rationals are exact, and other numbers are ground terms whose signs `reals` decides."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import cache, cmp_to_key, reduce
from typing import Any, Final, TypeAlias

from lemmacheck.checkers.kernel import reals, spectra
from lemmacheck.checkers.kernel.intervals import Interval, precision
from lemmacheck.checkers.kernel.normal import polynomial
from lemmacheck.checkers.kernel.reals import Undecided
from lemmacheck.checkers.kernel.theorem import Rejected
from lemmacheck.claims.core.binders import integer_range
from lemmacheck.claims.core.constants import DEFINED, meaning
from lemmacheck.claims.core.signature import BOOL, INT, REAL
from lemmacheck.claims.core.terms import (
    ZERO,
    Term,
    eq,
    function,
    ite,
    loose_indices,
    make,
    not_,
    num,
    rational_power,
    uncurry,
)
from lemmacheck.claims.theories.operations import Uncomputable, compute

Number: TypeAlias = int | Fraction | Term
_MAX_RANGE: Final = 2_000_000
_MAX_FACTORIAL: Final = 20_000
_ROOT_BITS: Final = 256


def decide(formula: Term) -> bool | None:
    """The truth of a formula, if evaluation settles it."""
    try:
        return bool(_value(formula, _TOP))
    except (Rejected, RecursionError):
        return None


def evaluate(term: Term) -> Term:
    """A ground term with the same value, and a numeral if no irrational number arises. Raises Undecided."""
    return _term(_value(term, _TOP))


def evaluate_function(term: Term) -> Any:
    """The curried function that a `lam` stands for. Its calls raise Undecided."""
    return _value(term, _TOP)


def enclose(term: Term, bits: int = 64) -> Interval:
    return reals.enclosure(evaluate(term), bits)


# Arithmetic


def _term(x: Number) -> Term:
    return x if isinstance(x, Term) else num(x)


def _number(x: Term) -> Number:
    return x.data if x.op == "num" else x


def _rational(x: Number) -> Number:
    """Where the normal form shows that it is one, as for the softmax of logarithms."""
    return form.constant if (form := polynomial(_term(x))).is_constant else x


def _applied(op: str, *operands: Number) -> Number:
    return _number(make(op, *map(_term, operands)))


def _add(parts: list[Number]) -> Number:
    rationals = [part for part in parts if not isinstance(part, Term)]
    return sum(rationals) if len(rationals) == len(parts) else _applied("add", *parts)


def _mul(parts: list[Number]) -> Number:
    rationals = [part for part in parts if not isinstance(part, Term)]
    return math.prod(rationals) if len(rationals) == len(parts) else _applied("mul", *parts)


def _compare(a: Number, b: Number = 0) -> int:
    if isinstance(a, Term) or isinstance(b, Term):
        return 0 if a is b else reals.sign(_term(a) - b)
    return (a > b) - (a < b)


def _extreme(parts: Iterable[Number], direction: int = 1) -> Number:
    return reduce(lambda a, b: a if _compare(a, b) * direction >= 0 else b, parts)


def _floor(x: Number) -> int:
    return reals.floor(x) if isinstance(x, Term) else math.floor(x)


def _whole(x: Number) -> int | None:
    return below if _compare(x, below := _floor(x)) == 0 else None


def _power(base: Number, exponent: Number) -> Number:
    if not isinstance(base, Term) and not isinstance(exponent, Term):
        exact = rational_power(Fraction(base), Fraction(exponent))
        return _applied("pow", base, exponent) if exact is None else exact
    if not isinstance(exponent, Term) and exponent.denominator == 1 and exponent >= 0:
        return _applied("pow", base, exponent)
    if (side := _compare(base)) == 0:
        return int(_compare(exponent) == 0)
    if side > 0:
        return _applied("pow", base, exponent)
    return 0 if (whole := _whole(exponent)) is None else _applied("pow", base, whole)


def _gamma(x: Number) -> Number:
    if (whole := _whole(x)) is not None and whole <= _MAX_FACTORIAL:
        return math.factorial(whole - 1) if whole > 0 else 0
    return _applied("gamma", x)


def _row_reduced(rows: list[list[Number]], width: int) -> tuple[list[list[Number]], int, Number]:
    """Gauss-Jordan on the first columns: the rows, the rank, and the signed product of the pivots."""
    rank, pivots = 0, list[Number]()
    for column in range(width):
        found = next((r for r in range(rank, len(rows)) if _compare(rows[r][column]) != 0), None)
        if found is not None:
            rows[rank], rows[found] = rows[found], rows[rank]
            pivots += [rows[rank][column], 1 if found == rank else -1]
            unit = [_mul([x, _power(rows[rank][column], -1)]) for x in rows[rank]]
            rows = [[_add([x, _mul([-1, row[column], y])]) for x, y in zip(row, unit, strict=True)] for row in rows]
            rows[rank], rank = unit, rank + 1
    return rows, rank, _mul(pivots)


def _rows(height: Number, width: Number, table: Callable[[int], Any]) -> list[list[Number]]:
    if _compare(height, 1) < 0 or _compare(width, 1) < 0:
        raise Undecided("a matrix has no entries")
    return [[table(i)(j) for j in _range(1, width)] for i in _range(1, height)]


@cache
def _inverse(size: int, table: Callable[[int], Any]) -> list[list[Number]]:
    augmented = [[*row, *(int(i == j) for j in range(size))] for i, row in enumerate(_rows(size, size, table))]
    rows, rank, _ = _row_reduced(augmented, size)
    if rank < size:
        raise Undecided("a matrix has no inverse")
    return [row[size:] for row in rows]


def _semidefinite(rows: list[list[Number]]) -> bool:
    """Of a symmetric matrix, by Schur complements. A zero pivot needs a zero row."""
    while rows:
        (pivot, *top), *others = rows
        if (side := _compare(pivot)) < 0 or (side == 0 and any(_compare(x) for x in top)):
            return False
        factor = _mul([-1, _power(pivot, -1)])
        rows = [[_add([x, _mul([factor, first, y])]) for x, y in zip(row, top, strict=True)] for first, *row in others]
    return True


def _spectral_norm(rows: list[list[Number]]) -> Number:
    rational = [[Fraction(x) for x in row if not isinstance(x, Term)] for row in rows]
    if all(len(row) == len(rows[0]) for row in rational) and (radical := reals.spectral_radical(rational)):
        return _number(radical)
    return make("opnorm", num(len(rows)), num(len(rows[0])), _table(rows))


def _table(rows: list[list[Number]]) -> Term:
    def select(index: Term, items: list[Term]) -> Term:
        return reduce(lambda rest, item: ite(eq(index, item[0]), item[1], rest), enumerate(items, 1), ZERO)

    return function([INT, INT], lambda i, j: select(i, [select(j, list(map(_term, row))) for row in rows]))


def _falling(z: tuple[Term, Term], w: tuple[Term, Term]) -> int:
    return _compare(w[0], z[0]) or _compare(w[1], z[1])


@cache
def _root(size: int, entries: Callable[[int], Any], position: int) -> tuple[Number, Number]:
    """The parts of an eigenvalue: radicals if all near it are, and else terms that it shares with its conjugate."""
    table = _table([[_rational(x) for x in row] for row in _rows(size, size, entries)])
    with precision(_ROOT_BITS):
        near = spectra.cluster(num(size), table, num(position), lambda entry: reals.enclosure(entry, _ROOT_BITS))
        side = near.im.sign
    if len(exact := [root.exact for root in near.roots if root.exact]) == len(near.roots):
        re, im = sorted(exact, key=cmp_to_key(_falling))[near.place]
        return _number(re), _number(im)
    re, im = (make(op, num(size), table, num(position - (side == -1))) for op in ("root_re", "root_im"))
    return re, im if side is None else _mul([side, im])


# Terms


class _Frame:
    """The value of one bound variable, and those of the terms whose innermost variable it is."""

    def __init__(self, value: Any, outer: _Frame | None) -> None:
        self.value, self.outer = value, outer or self
        self.known: dict[tuple[Term, int], Any] = {}


_TOP: Final = _Frame(None, None)


@cache
def _innermost(term: Term) -> int:
    return min(loose_indices(term))


def _value(term: Term, frame: _Frame) -> Any:
    """A Number, a bool, or a function of one argument."""
    if term.op == "num":
        return term.data.numerator if term.sort == INT else term.data
    home, depth = (frame, _innermost(term)) if term.loose else (_TOP, 0)
    for _ in range(depth):
        home = home.outer
    if term.op == "bound":
        if home.value is None:
            raise Undecided("a variable has no value")
        return home.value
    if (key := (term, depth)) not in home.known:
        home.known[key] = _compute(term, frame)
    return home.known[key]


def _range(low: Number, high: Number) -> range:
    if (last := _floor(high)) - (first := _floor(low)) > _MAX_RANGE:
        raise Undecided("a range is too long to run through")
    return range(first, last + 1)


def _instances(quantified: Term, frame: _Frame) -> Iterator[tuple[Term, _Frame]]:
    if (ends := integer_range(quantified)) is None:
        raise Undecided("a quantifier has infinitely many cases")
    body = quantified.args[0].args[0]
    return ((body, _Frame(k, frame)) for k in _range(*(_value(end, frame) for end in ends)))


def _finds(wanted: bool, formulas: Iterable[tuple[Term, _Frame]]) -> bool:
    """Whether some formula has the wanted truth value. One that does outweighs any that are undecided."""
    doubt = None
    for formula, frame in formulas:
        try:
            if _value(formula, frame) == wanted:
                return True
        except Undecided as undecided:
            doubt = undecided
    if doubt:
        raise doubt
    return False


def _members(formula: Term, frame: _Frame, depth: int) -> Iterator[Number]:
    """The values of the variable bound at that depth that satisfy the formula, if it lists them."""
    if depth not in loose_indices(formula):
        if _value(formula, frame):
            raise Undecided("a set is not finite")
    elif formula.op == "or":
        yield from (member for part in formula.args for member in _members(part, frame, depth))
    elif formula.op == "exists":
        yield from (member for body, inner in _instances(formula, frame) for member in _members(body, inner, depth + 1))
    elif formula.op == "and" and len(open_parts := [p for p in formula.args if depth in loose_indices(p)]) == 1:
        if all(_value(part, frame) for part in formula.args if part not in open_parts):
            yield from _members(open_parts[0], frame, depth)
    elif formula.op == "eq" and (formula.args[0].op, formula.args[0].data) == ("bound", depth):
        yield _value(formula.args[1], frame)
    else:
        raise Undecided("a set is not finite")


def _degree(term: Term, count: int) -> int:
    """Of a homogeneous polynomial in the innermost `count` bound variables."""
    if not term.loose or _innermost(term) >= count:
        return 0
    if term.op == "bound":
        return 1
    if term.op == "mul":
        return sum(_degree(part, count) for part in term.args)
    if term.op == "pow" and term.args[1] is num(2):
        return 2 * _degree(term.args[0], count)
    if term.op == "add" and len(degrees := {_degree(part, count) for part in term.args}) == 1:
        return degrees.pop()
    raise Undecided("a quantifier has infinitely many cases")


def _quadratic_form(formula: Term, frame: _Frame) -> list[list[Number]]:
    """Twice the symmetric matrix of q, if the formula says that a quadratic form q is nowhere negative."""
    count = 0
    while formula.op == "forall" and formula.args[0].data == REAL:
        formula, count = formula.args[0].args[0], count + 1
    if formula.op != "le" or formula.args[0] is not ZERO or _degree(form := formula.args[1], count) != 2:
        raise Undecided("a quantifier has infinitely many cases")

    @cache
    def at(*axes: int) -> Number:
        """The form at a sum of unit vectors."""
        inner = reduce(lambda outer, k: _Frame(axes.count(k), outer), range(count), frame)
        value: Number = _value(form, inner)
        return value

    return [[_add([at(i, j), _mul([-1, at(i)]), _mul([-1, at(j)])]) for j in range(count)] for i in range(count)]


def _curried(arity: int, call: Callable[..., Any], *taken: Any) -> Any:
    return call(*taken) if len(taken) == arity else cache(lambda x: _curried(arity, call, *taken, x))


def _recursive(fixed: Term, step: Callable[[Any], Any]) -> Any:
    sources, target = uncurry(fixed.sort)

    def call(*arguments: Any) -> Any:
        return reduce(lambda f, x: f(x), arguments, step(below(arguments[fixed.data])))

    @cache
    def below(old: Number) -> Any:
        def inner_call(*arguments: Any) -> Any:
            new = _whole(arguments[fixed.data])
            if new is None or new < 0 or _compare(new, old) >= 0:
                return False if target == BOOL else 0
            return call(*arguments)

        return _curried(len(sources), inner_call)

    return _curried(len(sources), call)


def _compute(term: Term, frame: _Frame) -> Any:
    match term.op, term.args:
        case "named", (labelled, *_):
            return _value(labelled, frame)
        case "lam", (body,):
            return cache(lambda x: _value(body, _Frame(x, frame)))
        case "ite", (condition, then, otherwise):
            return _value(then if _value(condition, frame) else otherwise, frame)
        case "and", parts:
            return not _finds(False, ((part, frame) for part in parts))
        case "or", parts:
            return _finds(True, ((part, frame) for part in parts))
        case "forall" | "exists", (predicate,) if predicate.data == REAL:
            return _semidefinite(_quadratic_form(term if term.op == "forall" else not_(term), frame)) == (
                term.op == "forall"
            )
        case "forall", _:
            return not _finds(False, _instances(term, frame))
        case "exists", _:
            return _finds(True, _instances(term, frame))
        case "sup", (members,) if members.op == "lam":
            if found := list(_members(members.args[0], _Frame(None, frame), 0)):
                return _extreme(found)
            raise Undecided("an empty set has no supremum")
        case op, _ if op in DEFINED and op not in spectra.OPERATORS:
            return _value(meaning(term), frame)
        case "theory", _:
            try:
                result = compute(term, lambda argument: _value(argument, frame))
            except Uncomputable:
                raise Undecided(f"{term.data[0]} cannot be computed") from None
            return _value(result, _TOP) if isinstance(result, Term) else result
    return _strict(term, [_value(arg, frame) for arg in term.args])


def _strict(term: Term, values: list[Any]) -> Any:
    """The operators that need all their arguments."""
    match term.op, values:
        case "apply", (head, *arguments):
            return reduce(lambda f, x: f(x), arguments, head)
        case "add", _:
            return _add(values)
        case "mul", _:
            return _mul(values)
        case "pow", (base, exponent):
            return _power(base, exponent)
        case "le" | "lt" | "eq", (left, right):
            return _compare(left, right) in {"le": (-1, 0), "lt": (-1,), "eq": (0,)}[term.op]
        case "not", (holds,):
            return not holds
        case "max" | "min", _:
            return _extreme(values, 1 if term.op == "max" else -1)
        case "abs", (x,):
            return _mul([_compare(x), x])
        case "floor", (x,):
            return _floor(x)
        case "log", (x,):
            return _applied("log", x) if _compare(x) > 0 else 0
        case "pi" | "exp" | "sin" | "cos" | "atan" | "erf", _:
            return _applied(term.op, *values)
        case "gamma", (x,):
            return _gamma(x)
        case "sum" | "prod" | "largest", (low, high, entry):
            entries = [entry(k) for k in _range(low, high)]
            return (
                _add(entries) if term.op == "sum" else _mul(entries) if term.op == "prod" else _extreme(entries or [0])
            )
        case "fix", (step,):
            return _recursive(term, step)
        case "det", (size, table):
            _, rank, pivots = _row_reduced(_rows(size, size, table), _floor(size))
            return pivots if rank == _floor(size) else 0
        case "inverse", (size, table, i, j) if all(_floor(k) in _range(1, size) for k in (i, j)):
            return _inverse(_floor(size), table)[_floor(i) - 1][_floor(j) - 1]
        case "rank", (height, width, table):
            return _row_reduced(_rows(height, width, table), _floor(width))[1]
        case "opnorm", (height, width, table):
            return _spectral_norm(_rows(height, width, table))
        case "root_re" | "root_im", (size, table, k) if _floor(k) in _range(1, size):
            return _root(_floor(size), table, _floor(k))[term.op == "root_im"]
        case "matrix_exp", (size, table, i, j) if all(_floor(k) in _range(1, size) for k in (i, j)):
            return make(term.op, num(_floor(size)), _table(_rows(size, size, table)), num(_floor(i)), num(_floor(j)))
    raise Undecided(f"{term.op} cannot be evaluated")
