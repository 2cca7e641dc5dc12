"""Hash-consed terms for what a paper writes. Equal terms are one object.

| `op` | `name` | `args` |
| --- | --- | --- |
| number, constant | The value; `pi`, `inf` or the imaginary `i` | |
| symbol | A letter with its marks, or a word | Its subscripts, and an `upper` for each superscript that is an index |
| label | A script that is only text | |
| call | | A symbol, and its arguments |
| opaque | Its text, with □ for each letter | Those letters |
| either | What is in doubt | The usual meaning, and the other |
| add, neg, mul, div, pow, transpose, inner | | The operands |
| function | The claim language's name | The arguments |
| norm | | The operand, and the subscript |
| sum, prod, max, min, integral | | A symbol, its `range`, `interval` or `set`, and the body |
| mean | Its subscript and condition | The body of an expectation |
| expectation | | A symbol, its `law` with a name and parameters, and the body |
| chance, order | | An opaque probability or indicator; an opaque O(…) |
| derivative | | A symbol, the point, and the body |
| matrix, cases | | Each `row`; each `case` of a value and a condition |
| compare, and, or | The relation | The operands |
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import cached_property
from typing import ClassVar
from weakref import WeakValueDictionary

BINDERS = frozenset({"sum", "prod", "max", "min", "integral", "derivative", "expectation"})
#: The kinds of `either` whose other meaning is rare. It can excuse a link, but neither proves nor accuses one.
RARE = ("base 2", "base 10", "integer part", "mixed number", "scientific")


class Term:
    op: str
    name: str
    args: tuple[Term, ...]
    size: int
    #: The names of its free symbols, those in scripts too.
    letters: frozenset[str]
    _interned: ClassVar[WeakValueDictionary[tuple[str, str, tuple[Term, ...]], Term]] = WeakValueDictionary()

    def __new__(cls, op: str, *args: Term, name: str = "") -> Term:
        term = cls._interned.get(key := (op, name, args))
        if term is None:
            term = cls._interned[key] = super().__new__(cls)
            term.op, term.name, term.args = key
            term.size = 1 + sum([arg.size for arg in args])
            term.letters = term._letters()
        return term

    def __repr__(self) -> str:
        return f"{self.op}{f':{self.name}' * bool(self.name)}{list(self.args) or ''}"

    def _letters(self) -> frozenset[str]:
        if self.op in BINDERS:
            return self.args[1].letters | (self.args[2].letters - {self.args[0].name})
        letters = frozenset({self.name} if self.op in ("symbol", "index") else ())
        for arg in self.args:
            letters = letters | arg.letters if letters else arg.letters
        return letters

    @cached_property
    def ops(self) -> frozenset[str]:
        return frozenset({self.op}).union(*(arg.ops for arg in self.args))

    @property
    def stem(self) -> str:
        return self.name.split(".")[0]

    @property
    def marks(self) -> list[str]:
        return self.name.split(".")[1:]

    @cached_property
    def value(self) -> Fraction:
        return Fraction(self.name)

    @property
    def is_letter(self) -> bool:
        return self.op == "symbol" and not self.args

    def with_args(self, args: Iterable[Term]) -> Term:
        """Sums and products stay flat."""
        if self.op in ("add", "mul"):
            return (add if self.op == "add" else mul)(*args)
        return Term(self.op, *args, name=self.name)

    def map(self, change: Callable[[Term], Term]) -> Term:
        args = tuple(map(change, self.args))
        return self if args == self.args else self.with_args(args)

    def walk(self, descend: Callable[[Term], bool] = lambda _: True) -> Iterator[Term]:
        """Each distinct subterm, parents first."""
        seen, waiting = set(), [self]
        while waiting:
            if (term := waiting.pop()) not in seen:
                seen.add(term)
                yield term
                if descend(term):
                    waiting += reversed(term.args)


def number(value: int | Fraction | str) -> Term:
    return Term("number", name=str(value))


def symbol(name: str, *scripts: Term) -> Term:
    return Term("symbol", *scripts, name=name)


def label(text: str) -> Term:
    return Term("label", name=text)


def function(name: str, *args: Term) -> Term:
    return Term("function", *args, name=name)


def either(doubt: str, usual: Term, other: Term) -> Term:
    return usual if usual is other else Term("either", usual, other, name=doubt)


def without_rare(term: Term) -> Term:
    """For sizes and indices, which are compared as they are written."""
    if term.op == "either" and term.name in RARE:
        return without_rare(term.args[0])
    return term.map(without_rare) if "either" in term.ops and term.op != "symbol" else term


def neg(term: Term) -> Term:
    return term.args[0] if term.op == "neg" else Term("neg", term)


def add(*terms: Term) -> Term:
    return _flat("add", terms, ZERO)


def mul(*terms: Term) -> Term:
    return _flat("mul", terms, ONE)


def _flat(op: str, terms: tuple[Term, ...], unit: Term) -> Term:
    flat = [part for term in terms for part in parts(term, op)]
    return Term(op, *flat) if len(flat) > 1 else flat[0] if flat else unit


def parts(term: Term, op: str) -> tuple[Term, ...]:
    """The summands or the factors."""
    return term.args if term.op == op else (term,)


def substitute(term: Term, values: Mapping[Term, Term]) -> Term:
    """Of letters, without capture."""
    if term in values:
        return values[term]
    if not any(letter.name in term.letters for letter in values):
        return term
    if term.op not in BINDERS:
        return term.map(lambda arg: substitute(arg, values))
    bound, domain, body = term.args
    inner = {letter: value for letter, value in values.items() if letter is not bound}
    if any(bound.name in value.letters for letter, value in inner.items() if letter.name in body.letters):
        inner[bound] = symbol(f"{bound.name}.prime")
    return Term(term.op, inner.get(bound, bound), substitute(domain, values), substitute(body, inner))


ZERO, ONE, TWO = number(0), number(1), number(2)
INFINITY, IMAGINARY = Term("constant", name="inf"), Term("constant", name="i")
