"""Core terms: a simply typed lambda calculus over the reals, in which every claim is finally said.

Terms are hash-consed, so equality is identity, and bound variables are de Bruijn indices, so that includes renaming.
Every term is well sorted and beta-normal, and `not` stands only on equations and opaque propositions. The constructors
fold numerals and truth values but otherwise keep the shape that the user wrote. signature.py gives the meanings.
"""

from __future__ import annotations

import itertools
import math
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from fractions import Fraction
from functools import cache
from operator import attrgetter
from typing import Any, Final, final

from lemmacheck.claims.core.digests import lane, mix
from lemmacheck.claims.core.signature import BOOL, FIXED, INT, MEASURE, REAL, Arrow, IllSorted, Sort, arrow, fits

#: Powers of numerals are computed only while the result has at most this many bits.
MAX_NUMERAL_BITS: Final = 200_000


@final
class Term:
    """Immutable. `free` holds its variables, and `loose` is the number of binders that it needs around it.

    `digest` orders terms the same way in every process, and on every Python.
    """

    # The hash is the digest. As a slot that holds a built-in method, it takes half the time of a Python one.
    __slots__ = ("__hash__", "args", "data", "digest", "free", "loose", "op", "sort")
    op: str
    args: tuple[Term, ...]
    data: Any
    sort: Sort
    free: frozenset[Term]
    loose: int
    digest: int

    def __add__(self, other: Operand) -> Term:
        return add(self, _lift(other))

    def __radd__(self, other: Operand) -> Term:
        return add(_lift(other), self)

    def __sub__(self, other: Operand) -> Term:
        return add(self, -_lift(other))

    def __rsub__(self, other: Operand) -> Term:
        return add(_lift(other), -self)

    def __neg__(self) -> Term:
        return mul(_MINUS_ONE, self)

    def __mul__(self, other: Operand) -> Term:
        return mul(self, _lift(other))

    def __rmul__(self, other: Operand) -> Term:
        return mul(_lift(other), self)

    def __truediv__(self, other: Operand) -> Term:
        return mul(self, power(other, -1))

    def __rtruediv__(self, other: Operand) -> Term:
        return mul(_lift(other), power(self, -1))

    def __pow__(self, other: Operand) -> Term:
        return power(self, other)

    def __call__(self, *arguments: Operand) -> Term:
        return apply(self, *map(_lift, arguments))

    def __repr__(self) -> str:
        if self.op in ("num", "var"):
            return str(self.data)
        label = self.op if self.data is None else f"{self.op}:{self.data}"
        return f"({label} {' '.join(map(repr, self.args))})" if self.args else label


Operand = Term | Fraction | int
_interned: dict[tuple[object, ...], Term] = {}
_fresh_names: Iterator[str] = map("%{}".format, itertools.count())
_NO_VARIABLES: Final[frozenset[Term]] = frozenset()
_SORT: Final = attrgetter("sort")


def _intern(op: str, args: tuple[Term, ...], sort: Sort, data: Any = None) -> Term:
    key = (op, (data.numerator, data.denominator) if op == "num" else data, sort, args)
    if (term := _interned.get(key)) is None:
        term = Term()
        term.op, term.args, term.sort, term.data = op, args, sort, data
        free, inside, lanes = _NO_VARIABLES, 0, [_label_digest(op, data)]
        for arg in args:
            lanes.append(lane(arg.digest))
            if not arg.free <= free:
                free = free | arg.free if not free <= arg.free else arg.free
            if arg.loose > inside:
                inside = arg.loose
        term.digest = mix(lanes)
        term.__hash__ = term.digest.__index__  # type: ignore[method-assign]
        term.free = frozenset([term]) if op == "var" else free
        term.loose = data + 1 if op == "bound" else max(inside - 1, 0) if op == "lam" else inside
        _interned[key] = term
    return term


def _label_digest(op: str, data: Any) -> int:
    if op == "num":
        return mix([lane(2 * data.numerator), lane(data.denominator)])
    return zlib.crc32(f"{op} {data}".encode())


def _lift(operand: Operand) -> Term:
    return operand if isinstance(operand, Term) else num(operand)


def _expect(op: str, args: Sequence[Term], sorts: Sequence[Sort]) -> None:
    if len(args) != len(sorts) or not all(map(fits, map(_SORT, args), sorts)):
        raise _ill_sorted(op, args)


def _ill_sorted(op: str, args: Sequence[Term]) -> IllSorted:
    return IllSorted(f"{op} does not take arguments of the sorts {[arg.sort for arg in args]}")


# Leaves


def num(value: Fraction | int) -> Term:
    return _numeral(value.numerator, value.denominator)


@cache
def _numeral(numerator: int, denominator: int) -> Term:
    return _intern("num", (), INT if denominator == 1 else REAL, Fraction(numerator, denominator))


def var(name: str, sort: Sort = REAL) -> Term:
    return _intern("var", (), sort, name)


def bound(index: int, sort: Sort) -> Term:
    if index < 0:
        raise IllSorted("a de Bruijn index is never negative")
    return _intern("bound", (), sort, index)


def fresh(sort: Sort = REAL) -> Term:
    """A variable that occurs in no term yet."""
    while ("var", name := next(_fresh_names), sort) in _interned:
        pass
    return var(name, sort)


@contextmanager
def namespace(label: str) -> Iterator[None]:
    """Variables that are made meanwhile get names of their own, and so do not shift those of later ones."""
    global _fresh_names
    outer, _fresh_names = _fresh_names, (f"%:{label}:{number}" for number in itertools.count())
    try:
        yield
    finally:
        _fresh_names = outer


ZERO: Final = num(0)
ONE: Final = num(1)
_MINUS_ONE: Final = num(-1)
PI: Final = _intern("pi", (), REAL)
TRUE: Final = _intern("and", (), BOOL)
FALSE: Final = _intern("or", (), BOOL)


# Arithmetic


def _fold(op: str, parts: Sequence[Term], combine: Callable[[list[Fraction]], Any], unit: Term | None) -> Term:
    rest, numerals = [], []
    is_whole = True
    for part in parts:
        if not fits(part.sort, REAL):
            raise _ill_sorted(op, parts)
        if part.op == "num":
            numerals.append(part)
        else:
            rest.append(part)
            is_whole = is_whole and part.sort == INT
    if numerals or not rest:
        constant = numerals[0] if len(numerals) == 1 else num(combine([part.data for part in numerals]))
        if not rest or (op == "mul" and constant is ZERO):
            return constant
        if constant is not unit:
            rest.insert(0, constant)
            is_whole = is_whole and constant.sort == INT
    return rest[0] if len(rest) == 1 else _intern(op, tuple(rest), INT if is_whole else REAL)


def add(*parts: Term) -> Term:
    return _fold("add", parts, sum, ZERO)


def mul(*parts: Term) -> Term:
    return _fold("mul", parts, math.prod, ONE)


def maximum(first: Term, *others: Term) -> Term:
    return _fold("max", (first, *others), max, None)


def minimum(first: Term, *others: Term) -> Term:
    return _fold("min", (first, *others), min, None)


def rational_power(base: Fraction, exponent: Fraction) -> Fraction | None:
    """The total power, where it is plainly rational and of a bearable size."""
    if exponent == 0 or base == 1:
        return Fraction(1)
    if base == 0 or (base < 0 and exponent.denominator != 1):
        return Fraction(0)
    bits = max(abs(base.numerator), base.denominator).bit_length()
    if exponent.denominator == 1 and (base == -1 or bits * abs(exponent) <= MAX_NUMERAL_BITS):
        return base**exponent.numerator
    if exponent.denominator == 2:
        root = Fraction(math.isqrt(base.numerator), math.isqrt(base.denominator))
        return rational_power(root, 2 * exponent) if root * root == base else None
    return None


def power(base: Operand, exponent: Operand) -> Term:
    base, exponent = _lift(base), _lift(exponent)
    _expect("pow", (base, exponent), (REAL, REAL))
    if exponent is ONE:
        return base
    if exponent is ZERO or base is ONE:
        return ONE
    if base.op == exponent.op == "num" and (value := rational_power(base.data, exponent.data)) is not None:
        return num(value)
    natural = exponent.op == "num" and exponent.sort == INT and exponent.data > 0
    return _intern("pow", (base, exponent), base.sort if natural else REAL)


def sqrt(x: Operand) -> Term:
    return power(x, Fraction(1, 2))


def absolute(x: Term) -> Term:
    _expect("abs", (x,), (REAL,))
    return num(abs(x.data)) if x.op == "num" else _intern("abs", (x,), x.sort)


def floor(x: Term) -> Term:
    _expect("floor", (x,), (REAL,))
    return x if x.sort == INT else num(math.floor(x.data)) if x.op == "num" else _intern("floor", (x,), INT)


def ceil(x: Term) -> Term:
    return x if x.sort == INT else -floor(-x)


def exp(x: Operand) -> Term:
    return ONE if _lift(x) is ZERO else _fixed("exp", _lift(x))


def log(x: Operand) -> Term:
    return ZERO if _lift(x) is ONE else _fixed("log", _lift(x))


def ite(condition: Term, then: Operand, otherwise: Operand) -> Term:
    then, otherwise = _lift(then), _lift(otherwise)
    if condition is TRUE or then is otherwise:
        return then
    if condition is FALSE:
        return otherwise
    if then.sort == BOOL:
        return and_(implies(condition, then), or_(condition, otherwise))
    _expect("ite", (condition, then, otherwise), FIXED["ite"][0])
    return _intern("ite", (condition, then, otherwise), INT if then.sort == otherwise.sort == INT else REAL)


def _fixed(op: str, *args: Term) -> Term:
    sources, target = FIXED[op]
    _expect(op, args, sources)
    if op in ("sum", "prod", "largest") and args[2].sort == Arrow(INT, INT):
        target = INT
    return _intern(op, args, target)


# Logic


def _compare(op: str, left: Operand, right: Operand) -> Term:
    left, right = _lift(left), _lift(right)
    _expect(op, (left, right), (REAL, REAL))
    if left is right:
        return FALSE if op == "lt" else TRUE
    if left.op == right.op == "num":
        return TRUE if op != "eq" and left.data < right.data else FALSE
    return _intern(op, (left, right), BOOL)


def le(left: Operand, right: Operand) -> Term:
    return _compare("le", left, right)


def lt(left: Operand, right: Operand) -> Term:
    return _compare("lt", left, right)


def eq(left: Operand, right: Operand) -> Term:
    return _compare("eq", left, right)


def ne(left: Operand, right: Operand) -> Term:
    return not_(eq(left, right))


def between(low: Operand, x: Term, high: Operand) -> Term:
    return and_(le(low, x), le(x, high))


def is_integer(x: Term) -> Term:
    return eq(floor(x), x)


def _connect(op: str, parts: Sequence[Term], absorbing: Term) -> Term:
    flat: dict[Term, None] = {}
    for part in parts:
        if not fits(part.sort, BOOL):
            raise _ill_sorted(op, parts)
        for piece in part.args if part.op == op else (part,):
            flat[piece] = None
    if absorbing in flat:
        return absorbing
    return next(iter(flat)) if len(flat) == 1 else _intern(op, tuple(flat), BOOL)


def and_(*parts: Term) -> Term:
    return _connect("and", parts, FALSE)


def or_(*parts: Term) -> Term:
    return _connect("or", parts, TRUE)


@cache
def not_(formula: Term) -> Term:
    match formula.op, formula.args:
        case "and", parts:
            return or_(*map(not_, parts))
        case "or", parts:
            return and_(*map(not_, parts))
        case "le", (left, right):
            return lt(right, left)
        case "lt", (left, right):
            return le(right, left)
        case "not", (inner,):
            return inner
        case "forall" | "exists", (predicate,):
            dual = "exists" if formula.op == "forall" else "forall"
            return _quantify(dual, _abstraction(predicate.data, not_(predicate.args[0])))
    return _fixed("not", formula)


def implies(premise: Term, conclusion: Term) -> Term:
    return or_(not_(premise), conclusion)


def iff(left: Term, right: Term) -> Term:
    return and_(implies(left, right), implies(right, left))


def _quantify(op: str, predicate: Term) -> Term:
    if not isinstance(predicate.sort, Arrow) or predicate.sort.target != BOOL:
        raise IllSorted(f"{op} takes a predicate")
    if predicate.op != "lam":
        predicate = _abstraction(predicate.sort.source, apply(_shift(predicate, 1), bound(0, predicate.sort.source)))
    if op != "choice" and predicate.args[0].loose == 0:
        return predicate.args[0]
    return _intern(op, (predicate,), predicate.data if op == "choice" else BOOL)


def forall(variables: Sequence[Term], body: Term) -> Term:
    for variable in reversed(variables):
        body = _quantify("forall", lam([variable], body))
    return body


def exists(variables: Sequence[Term], body: Term) -> Term:
    return not_(forall(variables, not_(body)))


# Functions


def _abstraction(sort: Sort, body: Term) -> Term:
    return _intern("lam", (body,), Arrow(sort, body.sort), sort)


def lam(variables: Sequence[Term], body: Term) -> Term:
    """The function that maps the variables to the body."""
    for variable in reversed(variables):
        if variable.op != "var":
            raise IllSorted("only a variable can be bound")
        body = _abstraction(variable.sort, _close(_shift(body, 1), variable, 0))
    return body


def function(sorts: Sequence[Sort], body: Callable[..., Term]) -> Term:
    """`lam` on fresh variables: `function([INT], lambda i: x(i) ** 2)`."""
    variables = [fresh(sort) for sort in sorts]
    return lam(variables, body(*variables))


def apply(head: Term, *arguments: Term) -> Term:
    for argument in arguments:
        if not isinstance(sort := head.sort, Arrow) or not fits(argument.sort, sort.source):
            raise IllSorted(f"a term of sort {sort} cannot be applied to one of sort {argument.sort}")
        if head.op == "lam":
            head = _open(head.args[0], argument, 0)
        else:
            head = _intern("apply", (*(head.args if head.op == "apply" else (head,)), argument), sort.target)
    return head


def _fix(step: Term, measure: int) -> Term:
    if not isinstance(step.sort, Arrow) or not fits(step.sort.target, step.sort.source):
        raise IllSorted("a recursive definition maps a function to one of the same sort")
    sources, _ = uncurry(step.sort.source)
    if type(measure) is not int or not 0 <= measure < len(sources) or sources[measure] not in (REAL, INT):
        raise IllSorted("recursion is on a number")
    return _intern("fix", (step,), step.sort.source, measure)


def uncurry(sort: Sort) -> tuple[list[Sort], Sort]:
    sources = []
    while isinstance(sort, Arrow):
        sources.append(sort.source)
        sort = sort.target
    return sources, sort


def named(notion: str, meaning: Term, *parts: Term) -> Term:
    if meaning.op == "num" or meaning in (TRUE, FALSE):
        return meaning
    if isinstance(meaning.sort, Arrow):
        raise IllSorted("only a number or a proposition can be labelled")
    return _intern("named", (meaning, *parts), meaning.sort, notion)


_SIMPLIFYING: Final[dict[str, Callable[..., Term]]] = {
    "add": add,
    "mul": mul,
    "max": maximum,
    "min": minimum,
    "pow": power,
    "abs": absolute,
    "floor": floor,
    "exp": exp,
    "log": log,
    "ite": ite,
    "le": le,
    "lt": lt,
    "eq": eq,
    "and": and_,
    "or": or_,
    "not": not_,
    "apply": apply,
}


def make(op: str, *args: Term, data: Any = None) -> Term:
    """Any term that has arguments, from its parts."""
    if op in _SIMPLIFYING:
        return _SIMPLIFYING[op](*args)
    if op in FIXED:
        return _fixed(op, *args)
    if op in MEASURE:
        shape: list[Sort] = [INT] * len(args[2:])
        point = arrow(shape, REAL)
        _expect(op, args, [Arrow(point, BOOL), Arrow(point, MEASURE[op][0]), *shape])
        return _intern(op, args, MEASURE[op][1])
    match op, args:
        case "forall" | "exists" | "choice", (predicate,):
            return _quantify(op, predicate)
        case "lam", (body,):
            return _abstraction(data, body)
        case "fix", (step,):
            return _fix(step, data)
        case "named", (meaning, *parts):
            return named(data, meaning, *parts)
        case "theory", _:
            return _intern(op, args, data[1], data)
    raise IllSorted(f"{op} is not an operator of {len(args)} arguments")


# Substitution


def rebuild(term: Term, args: Iterable[Term]) -> Term:
    if (args := tuple(args)) == term.args:
        return term
    constructor = _SIMPLIFYING.get(term.op)
    return constructor(*args) if constructor else make(term.op, *args, data=term.data)


@cache
def _shift(term: Term, amount: int, depth: int = 0) -> Term:
    if term.loose <= depth or amount == 0:
        return term
    if term.op == "bound":
        return bound(term.data + amount, term.sort)
    return rebuild(term, [_shift(arg, amount, depth + (term.op == "lam")) for arg in term.args])


@cache
def _open(term: Term, value: Term, depth: int) -> Term:
    if term.loose <= depth:
        return term
    if term.op == "bound":
        return _shift(value, depth) if term.data == depth else bound(term.data - 1, term.sort)
    if term.op == "ite":  # Only the branch taken, so that looking up a literal array costs its depth.
        condition = _open(term.args[0], value, depth)
        if condition in (TRUE, FALSE):
            return _open(term.args[1 if condition is TRUE else 2], value, depth)
    return rebuild(term, [_open(arg, value, depth + (term.op == "lam")) for arg in term.args])


@cache
def _close(term: Term, variable: Term, depth: int) -> Term:
    if variable not in term.free:
        return term
    if term is variable:
        return bound(depth, term.sort)
    return rebuild(term, [_close(arg, variable, depth + (term.op == "lam")) for arg in term.args])


def substitute(term: Term, values: Mapping[Term, Term]) -> Term:
    """Replaces free variables, all at once."""
    for variable, value in values.items():
        if variable.op != "var" or value.loose or not fits(value.sort, variable.sort):
            raise IllSorted(f"a variable of sort {variable.sort} cannot be replaced by a term of sort {value.sort}")
    return _replace(term, frozenset(values), dict(values))


def _replace(term: Term, variables: frozenset[Term], done: dict[Term, Term]) -> Term:
    if term.free.isdisjoint(variables):
        return term
    if (result := done.get(term)) is None:
        result = done[term] = rebuild(term, [_replace(arg, variables, done) for arg in term.args])
    return result


@cache
def plain(term: Term) -> Term:
    """The term without its labels."""
    return plain(term.args[0]) if term.op == "named" else rebuild(term, [plain(arg) for arg in term.args])


@cache
def loose_indices(term: Term) -> frozenset[int]:
    """The binders around the term that it refers to, counting from the innermost."""
    if term.op == "bound":
        return frozenset([term.data])
    inner = frozenset[int]().union(*(loose_indices(arg) for arg in term.args if arg.loose))
    return frozenset(index - 1 for index in inner if index) if term.op == "lam" else inner


def subterms(*roots: Term) -> Iterator[Term]:
    """Each part once, after its own parts. Those under binders may be `loose`."""
    seen: set[Term] = set()
    path: list[Term] = []
    waiting = [iter(roots)]
    while waiting:
        for term in waiting[-1]:
            if term not in seen:
                seen.add(term)
                if term.args:
                    path.append(term)
                    waiting.append(iter(term.args))
                    break
                yield term
        else:
            waiting.pop()
            if path:
                yield path.pop()


def conjuncts(formula: Term) -> tuple[Term, ...]:
    return formula.args if formula.op == "and" else (formula,)


def disjuncts(formula: Term) -> tuple[Term, ...]:
    return formula.args if formula.op == "or" else (formula,)
