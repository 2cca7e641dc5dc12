"""The abbreviations of the built-ins, found by lowering each at every list of generic arguments that it accepts.

So a new built-in is printed by its name with no word about it here. Those of finite structures are left out: they are
slow to lower, and their arguments are mostly literal, so that only the statement's own phrases match them.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from typing import Final, TypeAlias

from lemmacheck.checkers.notation.abbreviations import (
    Abbreviation,
    Parameter,
    as_pattern,
    hole,
    is_hole,
    negated,
    spellings,
    squared,
)
from lemmacheck.checkers.notation.forms import landmarks
from lemmacheck.claims import syntax, theories
from lemmacheck.claims.core.signature import BOOL, INT, REAL, Arrow, Sort, arrow
from lemmacheck.claims.core.terms import Term, is_integer, substitute
from lemmacheck.claims.errors import InputError
from lemmacheck.claims.lowering.expressions import Lowering
from lemmacheck.claims.lowering.scalars import SCALARS
from lemmacheck.claims.lowering.sets import Arrays, Interval, Range, Restricted
from lemmacheck.claims.lowering.values import Array, Function, Shape, Value, WrongCount
from lemmacheck.claims.syntax import builtins
from lemmacheck.claims.syntax.reading import parse_expression

_Kinds: TypeAlias = tuple[str, ...]
_Builder: TypeAlias = Callable[[tuple[syntax.Expr, ...]], syntax.Expr]

_KINDS: Final = ("number", "vector", "matrix", "function", "proposition")
#: An optional argument is often one of a few literals, each with a meaning of its own.
_LITERALS: Final = {text: parse_expression(text) for text in ("1", "2", "inf")}
_MOST_ARGUMENTS: Final = 3
_DOMAIN: Final = syntax.NamedDomain("?domain")
#: The forms that are no names. The first is listed so that no built-in takes its place.
_OPERATORS: Final[list[tuple[str, list[_Kinds]]]] = [
    ("a * b", [("vector", "vector")]),
    ("a @ b", [("matrix", "vector"), ("vector", "matrix"), ("matrix", "matrix")]),
    ("a = b", [("vector", "vector"), ("matrix", "matrix")]),
    ("a in int", [("number",)]),
]


class _Miscount(Exception):
    """The built-in takes more arguments, or fewer."""


class _Probe(Lowering):
    """Lowers one use of a built-in, and infers which sizes it needs to be equal."""

    def __init__(self, kinds: _Kinds) -> None:
        super().__init__({})
        self._equal: dict[Term, Term] = {}
        self._parameters: dict[str, Parameter] = {}
        named = dict(zip("abc", kinds, strict=False))
        self._scope = {name: self._generic(name, kind) for name, kind in named.items() if kind not in _LITERALS}
        self.arguments = tuple(_LITERALS.get(kind) or syntax.Name(name) for name, kind in named.items())

    def _generic(self, name: str, kind: str) -> Value:
        if kind in ("vector", "matrix"):
            shape = tuple(hole(f"{name}{axis}", INT) for axis in range(1 + (kind == "matrix")))
            self._parameters[name] = Parameter(entry := hole(name, arrow([INT] * len(shape), REAL)), "array", shape)
            return Array(shape, entry)
        if kind in ("function", "sequence"):
            line = Interval(self) if kind == "function" else Range(self)
            mapping, inside = hole(name, Arrow(line.sort, REAL)), hole("domain", Arrow(line.sort, BOOL))
            self._parameters |= {name: Parameter(mapping), _DOMAIN.name: Parameter(inside, "domain")}
            domain = Restricted(self, line, lambda x: inside(self.scalar(x)))
            return Function(lambda x: mapping(self.scalar(line.adopt(x))), domain)
        sort: Sort = BOOL if kind == "proposition" else REAL
        self._parameters[name] = Parameter(hole(name, sort))
        return hole(name, sort)

    def match_shapes(self, first: Shape, second: Shape, problem: str = "") -> Shape:
        if len(first) != len(second) or not all(map(is_hole, (*first, *second))):
            return super().match_shapes(first, second, problem)
        for pair in zip(first, second, strict=True):
            kept, dropped = sorted((self._equal.get(size, size) for size in pair), key=repr)
            self._equal = {size: kept if other is dropped else other for size, other in self._equal.items()}
            self._equal[dropped] = kept
        return first

    def as_argument(self) -> Abbreviation:
        """The array as it is passed to a given function."""
        array = self.array(self._scope["a"])
        (encoded,) = Arrays(self, Interval(self), array.shape).encode(array)
        return Abbreviation(syntax.Name("a"), encoded, self._parameters)

    def abbreviation(self, text: syntax.Expr) -> Abbreviation | None:
        """None if the arguments do not suit it."""
        try:
            lowered = as_pattern(self.lower(text, self._scope))
        except InputError as error:
            if isinstance(error.__context__, WrongCount):
                raise _Miscount from None
            return None
        if lowered is None or self.unknowns:
            return None
        required = {condition.formula for condition in self.conditions}
        numbers = (parameter.term for parameter in self._parameters.values() if parameter.term.sort == REAL)
        inferred = self._equal | {x: hole(x.data[1:], INT) for x in numbers if is_integer(x) in required}
        settled = partial(substitute, values=inferred)
        parameters = {
            name: Parameter(settled(term), kind, tuple(map(settled, shape)))
            for name, (term, kind, shape) in self._parameters.items()
        }
        if isinstance(text, syntax.Property) and _DOMAIN.name in parameters:
            text = replace(text, domain=_DOMAIN)
        else:
            parameters.pop(_DOMAIN.name, None)
        pattern, shape, indices = lowered
        return Abbreviation(text, settled(pattern), parameters, tuple(map(settled, shape)), indices)


def _uses(build: _Builder, choices: _Kinds, kinds: _Kinds = (), is_optional: bool = False) -> Iterator[Abbreviation]:
    """Each accepted list of arguments that extends `kinds`."""
    for kind in choices if len(kinds) < _MOST_ARGUMENTS else ():
        probe = _Probe((*kinds, kind))
        try:
            found = probe.abbreviation(build(probe.arguments))
        except _Miscount:
            if not is_optional:
                yield from _uses(build, choices if len(choices) == 1 else _KINDS, (*kinds, kind))
            continue
        # An optional number may be broadcast over an array, as in `max(x, 1)`, and that is no new notion.
        if found and not (is_optional and found.shape):
            yield found
            if not (is_optional or found.shape or {*kinds, kind} == {"number"}):
                yield from _uses(build, (*_LITERALS, "number"), (*kinds, kind), is_optional=True)


def _property(name: str, arguments: tuple[syntax.Expr, ...]) -> syntax.Expr:
    return syntax.Property(arguments[0], name, arguments[1:])


def _probed() -> Iterator[Abbreviation]:
    yield Abbreviation(syntax.Name("e"), _Probe(()).scalar(builtins.value(_Probe(()), "e")))
    for written, signatures in _OPERATORS:
        yield from filter(None, (_Probe(kinds).abbreviation(parse_expression(written)) for kinds in signatures))
    yield from (_Probe((kind,)).as_argument() for kind in ("vector", "matrix"))
    # Of two names for one thing, such as the `norm` and the `frobenius` of a vector, the shorter comes first.
    for name in sorted(builtins.NAMES - (theories.FUNCTIONS.keys() - SCALARS), key=lambda name: (len(name), name)):
        call = partial(syntax.Call, syntax.Name(name))
        for found in _uses(call, ("number",) if name in SCALARS else _KINDS):
            yield replace(found, is_entrywise=name in SCALARS)
            yield from (replace(found, text=text, pattern=form) for text, form in squared(found.text, found.pattern))
    for name in sorted(builtins.PROPERTIES - theories.PROPERTIES.keys()):
        yield from _uses(partial(_property, name), ("function", "sequence", "vector", "matrix"))


def _says_more(found: Abbreviation) -> bool:
    """Than the operator at the root of its pattern, which is printed in any case."""
    match found.text:
        case syntax.Binary("*"):
            return False
        case syntax.Call(syntax.Name(name)) if name in (found.pattern.op, "sqrt"):
            return any(arg.args for arg in found.pattern.args)
    return bool(landmarks(found.pattern) or (found.shape and found.pattern.op == "mul"))


@cache
def abbreviations() -> list[Abbreviation]:
    known: dict[tuple[Term, Shape], Abbreviation | None] = {}
    for found in _probed():
        for pattern in spellings(found.pattern, normalise=found.pattern.sort in (REAL, INT)):
            for text, form in ((found.text, pattern), *negated(found.text, pattern)):
                spelt = replace(found, text=text, pattern=form)
                known.setdefault((form, found.shape), spelt if _says_more(spelt) else None)
    return list(filter(None, known.values()))
