"""Links from the facts tagged `bound`.

Most bound a norm of one operation on any arrays, as the triangle inequality does, or one norm by another. Such a law is
looked up by the kind of norm and the operation. Any other fact is matched.
"""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import islice
from typing import Final, NamedTuple

from lemmacheck.checkers.engine import views
from lemmacheck.checkers.engine.derived import weakened
from lemmacheck.checkers.engine.matching import Assignment, matches
from lemmacheck.checkers.engine.schemes import Scheme
from lemmacheck.checkers.kernel import Theorem
from lemmacheck.checkers.rules.conditions import heads
from lemmacheck.checkers.rules.estimation.bounds import Bounds, readings
from lemmacheck.checkers.rules.estimation.links import Link, Reach, respelt
from lemmacheck.checkers.rules.estimation.norms import (
    Kind,
    Norm,
    arrays_in,
    as_norm,
    as_squared_norm,
    as_variable,
    bindings,
)
from lemmacheck.checkers.rules.estimation.operations import (
    Operation,
    is_image,
    leading,
    operations,
    regroupings,
    remainder,
)
from lemmacheck.checkers.rules.estimation.scope import Scope
from lemmacheck.checkers.rules.estimation.targets import measures
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import ONE, Term, add, substitute, subterms

_MAX_MATCHES: Final = 4
_MAX_REGROUPINGS: Final = 2


class _Law(NamedTuple):
    scheme: Scheme
    norm: Norm
    #: With none, it converts the norm of any array.
    operation: Operation | None
    results: frozenset[Kind]
    #: Whether its bound is a sum, or a maximum, of norms.
    is_by_rows: bool


@cache
def _law(scheme: Scheme) -> _Law | None:
    left, right = scheme.conclusion.args
    if not (norm := as_norm(left)):
        return None
    plain = (o for o in operations(norm.array) if all(x is ONE or as_variable(x) for x in o.operands))
    operation = next((o for o in plain if len(set(o.operands)) == len(o.operands)), None)
    is_by_rows = any(indices or not as_norm(term) for term, indices in measures(right))
    law = _Law(scheme, norm, operation, frozenset(_kinds_in(right)), is_by_rows)
    return law if operation or as_variable(norm.array) else None


def _kinds_in(term: Term) -> list[Kind]:
    return [norm.kind] if (norm := as_norm(term)) else [kind for part in term.args for kind in _kinds_in(part)]


def _kind(term: Term) -> object:
    return norm.kind if (norm := as_norm(term)) else (views.unlabelled(term).op, bool(as_squared_norm(term)))


def _length(term: Term) -> int:
    """How many arrays are added up inside a norm."""
    return len(views.summands(norm.entry)) if (norm := as_norm(term)) else 0


def _is_call(entry: Term) -> bool:
    return entry.op == "apply" and is_image(entry)


def _applied(term: Term, scheme: Scheme, values: Assignment | None, reach: Reach = Reach.FULL) -> Iterator[Link]:
    if values and len(values) == len(scheme.unknowns):
        same, larger = (substitute(side, values) for side in scheme.conclusion.args)
        yield respelt(term, same, Link(larger, partial(_instance, scheme, values), scheme.condition(values), reach))


def _instance(scheme: Scheme, values: Assignment) -> list[Theorem]:
    return [*scheme.instance(values), *weakened(substitute(scheme.conclusion, values))]


def _by_laws(norm: Norm, operation: Operation, laws: Sequence[_Law]) -> Iterator[Link]:
    if operation.name == "same":
        yield Link(norm.of(operation.operands[0]), partial(norm.at_most, operation.operands[0]))
    for law in laws:
        if law.operation and law.operation.name == operation.name:
            pairs = zip(law.operation.operands, operation.operands, strict=True)
            yield from _applied(norm.term, law.scheme, bindings(law.norm, norm, *pairs))


class Laws:
    def __init__(self, scope: Scope, bounds: Bounds, small: Term) -> None:
        self._scope, self._bounds = scope, bounds
        self._facts: dict[object, tuple[list[_Law], list[Scheme]]] = {}
        self._written = {term for term, _ in measures(small)}

    def _about(self, term: Term) -> tuple[list[_Law], list[Scheme]]:
        """The laws about its kind of term, and the other facts."""
        if (key := _kind(term)) not in self._facts:
            uses = self._scope.goal.context.search.facts.uses("bound", term)
            schemes = [scheme for pattern, scheme in uses if _kind(pattern) == key]
            self._facts[key] = list(filter(None, map(_law, schemes))), [s for s in schemes if not _law(s)]
        return self._facts[key]

    def _laws(self, norm: Norm) -> list[_Law]:
        """Rows multiply the work, so they need a reason: something is known of them, or nothing else will do."""
        is_needed = not norm.shape or {operation.name for operation in operations(norm.array)} == {"total"}
        has_rows = is_needed or "softmax" in heads(norm.term) or self._bounds.has_rows(arrays_in(norm.term))
        return [law for law in self._about(norm.term)[0] if has_rows or not law.is_by_rows]

    def by_matching(self, term: Term, reach: Reach = Reach.FULL) -> Iterator[Link]:
        """That the weights of softmax add up to 1 is as good as given."""
        is_given = reach in (Reach.GIVEN, Reach.ENTRIES) and term.op in ("sum", "named") and "softmax" in heads(term)
        for scheme in self._about(term)[1] if arrays_in(term) and (reach & Reach.STRUCTURE or is_given) else ():
            pattern = scheme.conclusion.args[0]
            is_apt = reach & Reach.STRUCTURE or "softmax" in heads(pattern)
            if is_apt and heads(pattern) <= heads(term) and _length(pattern) == _length(term):
                for values in islice(matches(pattern, term, scheme.unknowns, {}), _MAX_MATCHES):
                    yield from (link for link in _applied(term, scheme, values) if self._scope.is_likely(link.guard))

    def conversions(self, norm: Norm, reach: Reach) -> Iterator[Link]:
        """Into the norms in which something is known. A sum is converted term by term, unless it is known whole."""
        kinds, parts = self._bounds.kinds(arrays_in(norm.term)) - {norm.kind}, views.summands(norm.entry)
        names = {operation.name for operation in operations(norm.array)}
        is_linear = names & {"sum", "multiple"} and not (len(parts) == 2 and all(map(is_image, parts)))
        reach &= Reach.ENTRIES if is_linear else Reach.ENTRIES | Reach.STRUCTURE
        # A function of the entries, such as a constant or softmax, may be bounded with nothing known of them.
        is_function = not names and norm.entry.op != "apply" and (norm.entry.op == "named" or not kinds)
        for law in self._laws(norm):
            if not law.operation and norm.kind not in law.results and (law.results <= kinds or is_function):
                yield from _applied(norm.term, law.scheme, bindings(law.norm, norm), reach)

    def by_operations(self, norm: Norm, reach: Reach) -> Iterator[Link]:
        """Where the reach is less, only that it is a multiple of an array whose norm is known."""
        is_deep, laws = reach & Reach.STRUCTURE, self._laws(norm)
        own = (*operations(norm.array), *self._regroupings(norm)) if is_deep else ()
        yield from (link for operation in own for link in _by_laws(norm, operation, laws))
        for pivot in dict.fromkeys(pivot for pivot in self._pivots(norm) if pivot not in own):
            for link in _by_laws(norm, pivot, laws):
                if pivot.name == "multiple":
                    yield link._replace(reach=Reach.SHALLOW)
                elif is_deep and link.larger.op == "add":
                    yield link._replace(is_pivot=not _is_call(norm.entry))

    def _pivots(self, norm: Norm) -> Iterator[Operation]:
        """Adding and subtracting an array whose norm is known, and which has a term in common with this one."""
        firsts, arrays = [arrays_in(part) for part in leading(views.summands(norm.entry))], arrays_in(norm.term)
        # A function's value is compared with those that the problem speaks of, such as f(0).
        places = add(norm.entry, *(self._bounds.values_of(norm.entry.args[0]) if _is_call(norm.entry) else ()))
        for bound, other in self._bounds.norms(arrays):
            theirs = [arrays_in(part) for part in views.summands(other.entry)]
            is_open = any(unknown.sort != INT for unknown in bound.unknowns) or arrays_in(other.term) == arrays
            if is_open or any(first <= own for first in firsts for own in theirs):
                may_grow = norm.term in self._written and bound.name is not None
                for values in readings(other.entry, bound.unknowns.union(other.axes) & other.entry.free, places):
                    yield from remainder(norm.array, substitute(other.entry, values), may_grow)

    def _regroupings(self, norm: Norm) -> Iterator[Operation]:
        """The ways to bracket a product by which some of its factors have a known norm together."""
        arrays = arrays_in(norm.term)
        known = {arrays_in(other.term) for _, other in self._bounds.norms(arrays)}
        groups = {group for group in known if len(group) > 1 and group < arrays}

        def found(array: Term) -> set[frozenset[Term]]:
            return {arrays_in(part) for part in subterms(array) if part.op == "sum"} & groups

        better = (array for array in regroupings(norm.array) if found(array) - found(norm.array)) if groups else ()
        return (Operation("same", (array,)) for array in islice(better, _MAX_REGROUPINGS))
