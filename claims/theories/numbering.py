"""Parametricity: whether a statement is blind to how the elements of its variable groups are numbered.

Renumbering a group permutes the integers from 2 to its order, and reorders its representations after the first. Each
term gets a type, by unification, that says how it moves along: an integer may be a `_Label` that is permuted, and a
function takes and gives what its type says. Propositions never move. So if the formulas have types, they hold at one
table for all values of their variables just if they do at every renumbering of it.

The formulas must be lowered with nothing written out, or a label would be an ordinary numeral.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

from lemmacheck.claims.core.binders import opened
from lemmacheck.claims.core.signature import INT, Arrow, Sort
from lemmacheck.claims.core.terms import ONE, Term, make, plain


class _Depends(Exception):
    """The statement may depend on the numbering."""


@dataclass(frozen=True)
class _Label:
    """One of `count` elements or representations, of the group at a position in the list."""

    position: Term
    count: Term


@dataclass(frozen=True)
class _Map:
    source: "_Type"
    target: "_Type"


@dataclass(eq=False)
class _Unknown:
    """One that stays unknown does not move."""

    solution: "_Type | None" = None


class _Still:
    """A number or a truth value that does not move."""


_Type: TypeAlias = _Label | _Map | _Unknown | _Still
_STILL = _Still()


def _solved(kind: _Type) -> _Type:
    return _solved(kind.solution) if isinstance(kind, _Unknown) and kind.solution else kind


def _unify(first: _Type, second: _Type) -> None:
    first, second = _solved(first), _solved(second)
    if isinstance(first, _Map) and isinstance(second, _Map):
        _unify(first.source, second.source)
        _unify(first.target, second.target)
    elif first != second and isinstance(first, _Unknown):
        first.solution = second
    elif first != second and isinstance(second, _Unknown):
        second.solution = first
    elif first != second:
        raise _Depends


def _fresh(sort: Sort) -> _Type:
    return _Map(_fresh(sort.source), _fresh(sort.target)) if isinstance(sort, Arrow) else _Unknown()


def _still(sort: Sort) -> _Type:
    return _Map(_still(sort.source), _still(sort.target)) if isinstance(sort, Arrow) else _STILL


def _arbitrary(sort: Sort) -> _Type:
    """For a variable that ranges over its whole sort. A label is always an integer."""
    if isinstance(sort, Arrow):
        return _Map(_still(sort.source) if isinstance(sort.source, Arrow) else _Unknown(), _arbitrary(sort.target))
    return _Unknown() if sort == INT else _STILL


def _labels(kind: _Type) -> Iterator[_Label]:
    if isinstance(kind := _solved(kind), _Map):
        yield from (*_labels(kind.source), *_labels(kind.target))
    elif isinstance(kind, _Label):
        yield kind


class _Inference:
    def __init__(self) -> None:
        self._types: dict[Term, _Type] = {}
        #: What can be checked only once the types are known: each `le` with the types of its sides, each range with
        #: the type of its index, each index of a dimension, and each function with its variable and its type.
        self._comparisons: list[tuple[Term, _Type, Term, _Type]] = []
        self._ranges: list[tuple[Term, Term, _Type]] = []
        self._dimensions: list[tuple[_Type, _Label]] = []
        self._scopes: list[tuple[Term, Term, _Type]] = []

    def infer(self, term: Term) -> _Type:
        self.check(term, kind := _fresh(term.sort))
        return kind

    def check(self, term: Term, kind: _Type) -> None:
        if term.op == "num":
            _unify(kind, _Unknown() if term.sort == INT and term.data <= 1 else _STILL)
        elif term.op == "var":
            _unify(kind, self._types.setdefault(term, _arbitrary(term.sort)))
        elif term in self._types:
            _unify(kind, self._types[term])
        else:
            self._compound(term, kind)
            if not isinstance(term.sort, Arrow):
                self._types[term] = kind

    def _compound(self, term: Term, kind: _Type) -> None:
        match term.op, term.args:
            case "lam", _:
                variable, body = opened(term)
                _unify(kind, _Map(source := _fresh(variable.sort), target := _fresh(body.sort)))
                self._types[variable] = source
                self._scopes.append((variable, term, kind))
                self.check(body, target)
            case "apply", (head, *arguments):
                for source in reversed(list(map(self.infer, arguments))):
                    kind = _Map(source, kind)
                self.check(head, kind)
            case "fix", (step,):
                self.check(step, _Map(kind, kind))
                _unify(kind, measured := _fresh(term.sort))
                for _ in range(term.data):
                    measured = measured.target if isinstance(measured, _Map) else measured
                _unify(measured.source if isinstance(measured, _Map) else measured, _STILL)
            case "ite", (condition, then, otherwise):
                self.check(condition, _STILL)
                self.check(then, kind)
                self.check(otherwise, kind)
            case "floor", (x,):
                self.check(x, kind)
            case "theory", _:
                _unify(kind, self._operation(term))
            case _:
                _unify(kind, _still(term.sort))
                self._arguments(term)

    def _arguments(self, term: Term) -> None:
        """Of an operator whose value does not move."""
        match term.op, term.args:
            case "eq", (left, right):
                self.check(right, self.infer(left))
            case "le" | "lt", sides:
                left, right = sides if term.op == "le" else sides[::-1]
                self._comparisons.append((left, self.infer(left), right, self.infer(right)))
            case "forall" | "exists", (predicate,):
                self.check(predicate, _Map(_arbitrary(predicate.data), _STILL))
            case "sum" | "prod" | "largest", (low, high, body):
                self.check(body, _Map(self._index(low, high), _STILL))
            case "det", (size, table):
                self.check(table, _Map(index := self._index(ONE, size), _Map(index, _STILL)))
            case "rank" | "opnorm", (height, width, table):
                self.check(table, _Map(self._index(ONE, height), _Map(self._index(ONE, width), _STILL)))
            case _:
                for argument in term.args:
                    self.check(argument, _still(argument.sort))

    def _index(self, low: Term, high: Term) -> _Type:
        self.check(low, _STILL)
        self.check(high, _STILL)
        self._ranges.append((low, high, index := _Unknown()))
        return index

    def _operation(self, term: Term) -> _Type:
        """Those of groups.py and fourier.py take the order first, and then a position in the list or a table."""
        name, (order, table, *rest) = term.data[0], term.args if len(term.args) > 1 else (ONE, ONE)
        if name == "listed_product" and table.op == "var":
            self.check(order, _STILL)
            self.check(table, _STILL)
            for element in rest:
                self.check(element, _Label(table, order))
            return _Label(table, order)
        if name in ("is_group", "inverse", "irrep_count", "irrep_dim", "real_character", "has_real_character"):
            self.check(order, _STILL)
            _unify(kind := self.infer(table), _Map(entry := _Unknown(), _Map(entry, entry)))
            if (label := next(_labels(kind), None)) and label.count is order:
                return self._on_renumbered(name, label, table, rest)
        if name == "listed_product":
            raise _Depends
        for argument in term.args:
            self.check(argument, _still(argument.sort))
        return _STILL

    def _on_renumbered(self, name: str, element: _Label, table: Term, rest: list[Term]) -> _Type:
        if name == "inverse":
            self.check(rest[0], element)
            return element
        if rest:
            # How the representations are reordered must depend on nothing but the group.
            if not table.free <= {element.position, *element.count.free}:
                raise _Depends
            representation = _Label(element.position, make("theory", element.count, table, data=("irrep_count", INT)))
            if name == "irrep_dim":
                self._dimensions.append((self.infer(rest[0]), representation))
            else:
                for argument, kind in zip(rest, (representation, element), strict=False):
                    self.check(argument, kind)
        return _STILL

    def finish(self) -> None:
        for left, left_kind, right, right_kind in self._comparisons:
            below, above = _solved(left_kind), _solved(right_kind)
            if isinstance(below, _Label) and (isinstance(above, _Label) or not _is_at_most(right, 1, below.count)):
                raise _Depends
            if isinstance(above, _Label) and not _is_at_most(left, 2):
                raise _Depends
        for low, high, index in self._ranges:
            if any(high is not label.count or not _is_at_most(low, 2) for label in _labels(index)):
                raise _Depends
        # The dimensions are sorted, so they may also be read at a fixed place.
        if any(label != representation for index, representation in self._dimensions for label in _labels(index)):
            raise _Depends
        for variable, function, kind in self._scopes:
            outside = (kind, *(self._types[free] for free in function.free))
            if any(label.position is variable for other in outside for label in _labels(other)):
                raise _Depends


def _is_at_most(term: Term, limit: int, otherwise: Term | None = None) -> bool:
    return term is otherwise or (term.op == "num" and term.data <= limit)


def have_types(formulas: Iterable[Term]) -> bool:
    """Their free variables must all be quantified alike."""
    inference = _Inference()
    try:
        for formula in formulas:
            inference.check(plain(formula), _STILL)
        inference.finish()
    except _Depends:
        return False
    return True
