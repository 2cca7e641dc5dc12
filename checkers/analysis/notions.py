"""Recognises the notions of analysis in a term. It runs on every goal, so it imports nothing heavy."""

from collections.abc import Iterator
from functools import cache
from typing import Final

from lemmacheck.claims.core.signature import MEASURE
from lemmacheck.claims.core.terms import Term

PROPERTIES: Final = frozenset(
    {"continuous", "uniformly_continuous", "lipschitz", "bounded", "convex", "concave"}
    | {"increasing", "decreasing", "strictly_increasing", "strictly_decreasing"}
)
_LABELS: Final = PROPERTIES | {"converges", "sup", "bounded above", "attained"}


def is_limit(term: Term) -> bool:
    return term.op == "named" and " at " in term.data


def is_notion(term: Term) -> bool:
    if term.op == "named":
        return term.data in _LABELS or is_limit(term)
    return term.op in MEASURE or term.op in ("series", "differentiable", "deriv")


@cache
def _outermost(term: Term) -> tuple[Term, ...]:
    if is_notion(term):
        return () if term.loose else (term,)
    parts = () if term.op == "choice" else term.args[:1] if term.op == "named" else term.args
    return tuple(dict.fromkeys(found for part in parts for found in _outermost(part)))


def notions(term: Term) -> Iterator[Term]:
    """Those that lie in no other, and that no binder around them reaches into."""
    return iter(_outermost(term))


@cache
def is_opaque(term: Term) -> bool:
    """Whether it applies an unknown function to a variable that it binds, and so is not about a concrete function."""
    if term.op == "measurable":
        return False
    if term.op == "apply" and term.args[0].op in ("var", "choice") and term.loose:
        return True
    return term.op != "choice" and any(map(is_opaque, term.args))


def literals(formula: Term) -> Iterator[tuple[Term, bool]]:
    """The propositions that are notions, each with the truth value that helps the formula. The last come first."""
    if formula.op in ("and", "or"):
        for part in formula.args if formula.op == "and" else reversed(formula.args):
            yield from literals(part)
    elif is_notion(atom := formula.args[0] if formula.op == "not" else formula):
        yield atom, atom is formula


def is_tractable(notion: Term, hoped: bool) -> bool:
    """A pole that is written out can outweigh an unknown function, if that is known to be bounded."""
    return not is_opaque(notion) or (notion.op == "integrable" and not hoped and _has_pole(notion.args[1]))


@cache
def _has_pole(term: Term) -> bool:
    divides = term.op == "pow" and term.args[1].op == "num" and term.args[1].data < 0
    return bool(divides and term.loose and not is_opaque(term)) or any(map(_has_pole, term.args))
