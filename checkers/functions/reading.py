"""Finds the notions of analysis in a term, and the calls of unknown functions."""

from collections.abc import Iterator
from functools import cache
from typing import Final

from lemmacheck.checkers.general.shapes import solved
from lemmacheck.checkers.kernel.normal import polynomial
from lemmacheck.claims.core.signature import BOOL, MEASURE, Arrow
from lemmacheck.claims.core.terms import ZERO, Term, conjuncts, subterms

MONOTONE: Final = ("increasing", "decreasing", "strictly_increasing", "strictly_decreasing")
_LABELS: Final = frozenset(
    {"continuous", "uniformly_continuous", "differentiable", "lipschitz", "bounded", "convex", "concave", *MONOTONE}
    | {"converges", "sup", "bounded above"}
)


def kind(term: Term) -> str:
    """The label without the place of a limit, or else the operator."""
    return str(term.data).split(" at ")[0] if term.op == "named" else term.op


def is_notion(term: Term) -> bool:
    if term.op == "named":
        return term.data in _LABELS or " at " in term.data
    return term.op in MEASURE or term.op in ("series", "differentiable", "deriv")


@cache
def has_notion(term: Term) -> bool:
    """Whether it states a notion. Numbers such as integrals do not count."""
    if term.op == "lam":
        return has_notion(term.args[0])
    return term.sort == BOOL and (is_notion(term) or any(map(has_notion, term.args)))


@cache
def unknowns(term: Term) -> frozenset[Term]:
    """Its variables that are functions."""
    return frozenset(variable for variable in term.free if isinstance(variable.sort, Arrow))


def is_call(term: Term) -> bool:
    return term.op == "deriv" or (term.op == "apply" and term.args[0].op in ("var", "choice"))


def callee(call: Term) -> tuple[Term, ...]:
    return call.args[:1] if call.op == "apply" else call.args[:2]


def arguments(call: Term) -> tuple[Term, ...]:
    return call.args[len(callee(call)) :]


@cache
def parts(term: Term) -> tuple[Term, ...]:
    """Its parts, inner ones first, but not those of a chosen value, nor of the function in a derivative."""
    inner = () if term.op == "choice" else arguments(term) if term.op in ("deriv", "differentiable") else term.args
    return tuple(dict.fromkeys([*(part for arg in inner for part in parts(arg)), term]))


def calls(*terms: Term) -> Iterator[Term]:
    """Those that no binder reaches into."""
    return iter(dict.fromkeys(part for term in terms for part in parts(term) if is_call(part) and not part.loose))


def is_concrete(term: Term, moving: frozenset[Term]) -> bool:
    """Whether no unknown function is called at a point that moves."""
    return not any(is_call(part) and not part.free.isdisjoint(moving) for part in subterms(term))


def ends(inside: Term, x: Term) -> tuple[Term | None, Term | None]:
    """The lower and the upper bound that a condition puts on a variable."""
    found: dict[bool, Term] = {}
    for left, right in (part.args for part in conjuncts(inside) if part.op in ("le", "lt")):
        gap = polynomial(right - left)
        if (end := solved(gap, x, ZERO)) is not None:
            written = left if right is x else right if left is x else end
            found.setdefault(gap.coefficients.get(((x, 1),), 0) > 0, end if x in written.free else written)
    return found.get(True), found.get(False)


def has_chords(formula: Term) -> bool:
    """Whether it calls a function at a weighted mean of its variables."""
    return any(part.op == "apply" and part.loose > 2 and part.args[-1].op == "add" for part in parts(formula))
