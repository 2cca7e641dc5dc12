"""The state of one delaboration: the names in use, the room that is left, and whether an array is being written."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from itertools import count
from typing import Final

from lemmacheck.checkers.notation.abbreviations import Vocabulary
from lemmacheck.checkers.notation.matching import Fuel
from lemmacheck.claims import syntax
from lemmacheck.claims.core.signature import BOOL, INT, REAL, Sort
from lemmacheck.claims.core.terms import Term, uncurry, var
from lemmacheck.claims.lowering.values import Shape

ELLIPSIS: Final = syntax.Name("...")
_MATCHING_STEPS: Final = 3000


class Unfit(Exception):
    """The term cannot be written in the way that was being tried."""


def number(value: Fraction | int) -> syntax.Number:
    return syntax.Number(Fraction(value), str(value))


def call(name: str, *arguments: syntax.Expr) -> syntax.Call:
    return syntax.Call(syntax.Name(name), arguments)


def _letters(sort: Sort) -> str:
    if sort in (INT, REAL, BOOL):
        return "ijklmn" if sort == INT else "tuvwxyz" if sort == REAL else "PQR"
    sources, _ = uncurry(sort)
    return "fgh" if set(sources) != {INT} else "uvwxyz" if len(sources) == 1 else "MNUV"


class Context(ABC):
    """While `axes` is not empty, a term that has those variables is written as the array of its values."""

    def __init__(self, whole: Term, vocabulary: Vocabulary, parts: int) -> None:
        self.vocabulary, self.parts_left, self.fuel = vocabulary, parts, Fuel(_MATCHING_STEPS)
        #: The text of the terms that have no name of their own, and of the stand-ins for parts that were folded.
        self.texts: dict[Term, syntax.Expr] = {}
        self.shapes = dict(vocabulary.shapes)
        #: The variables that were read under another shape than the one guessed for them.
        self.misread: set[Term] = set()
        self.bound: list[Term] = []
        self.axes: tuple[Term, ...] = ()
        self.shape: Shape = ()
        #: Whether the built-in being written takes nothing but arrays, so that a variable in it must be one.
        self.wants_arrays = False
        self.free_names = frozenset(variable.data.partition("[")[0] for variable in whole.free)
        self._taken = {*vocabulary.names, *self.free_names}

    @abstractmethod
    def expression(self, term: Term) -> syntax.Expr: ...

    @abstractmethod
    def folded(self, term: Term) -> Term:
        """An equal term, with a stand-in for each abbreviation found at its root."""

    @abstractmethod
    def domain(self, predicate: Term) -> syntax.Domain: ...

    def stand_in(self, text: syntax.Expr, sort: Sort) -> Term:
        self.texts[variable := var(f"%folded{len(self.texts)}", sort)] = text
        return variable

    def name_of(self, term: Term) -> syntax.Expr:
        """For a prover's own variable, or a `choice`."""
        if term not in self.texts:
            self.texts[term] = syntax.Name(name := self._unused(_letters(term.sort)))
            self._taken.add(name)
        return self.texts[term]

    def _unused(self, letters: str) -> str:
        in_use = self._taken.union(variable.data for variable in self.bound)
        return next(name for primes in count() for letter in letters if (name := letter + "'" * primes) not in in_use)

    @contextmanager
    def opened(self, function: Term, letters: str = "") -> Iterator[tuple[Term, Term]]:
        """A variable with an unused name, and the function's value at it."""
        sort = uncurry(function.sort)[0][0]
        self.bound.append(variable := var(self._unused(letters or _letters(sort)), sort))
        try:
            yield variable, function(variable)
        finally:
            self.shapes.pop(self.bound.pop(), None)

    @contextmanager
    def along(self, axes: tuple[Term, ...] = (), shape: Shape = (), wants_arrays: bool = False) -> Iterator[None]:
        outer = self.axes, self.shape, self.wants_arrays
        self.axes, self.shape, self.wants_arrays = axes, shape, wants_arrays
        try:
            yield
        finally:
            self.axes, self.shape, self.wants_arrays = outer

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Leaves no trace if what is inside turns out `Unfit`."""
        before = self.parts_left, dict(self.shapes)
        try:
            yield
        except Unfit:
            self.parts_left, self.shapes = before
            self.fuel.left -= 10
