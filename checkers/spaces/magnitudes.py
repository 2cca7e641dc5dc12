"""Views of the numbers that may be infinite: suprema, integrals, Lp norms and covering numbers."""

from functools import cache
from typing import Final

from lemmacheck.checkers.engine.notions import kind
from lemmacheck.checkers.engine.schemes import of_hypothesis
from lemmacheck.checkers.engine.shapes import generic_point
from lemmacheck.claims.core.signature import INT, MEASURE
from lemmacheck.claims.core.terms import Term, make, uncurry
from lemmacheck.claims.lowering.covers import least_net
from lemmacheck.claims.lowering.function_spaces import supremum
from lemmacheck.claims.lowering.values import Magnitude

SUPREMA: Final = ("sup_norm", "modulus", "sup")
INTEGRALS: Final = ("lp_norm", "measure", "integral")
NUMBERS: Final = (*SUPREMA, *INTEGRALS, "covering")
FINITENESS: Final = ("bounded above", "integrable", "finitely covered")
NOTIONS: Final = frozenset({*NUMBERS, *FINITENESS, *MEASURE})
#: A plain `sup`, and Lebesgue's notions on the line, have theories of their own.
_OWN: Final = frozenset({"sup_norm", "modulus", "lp_norm", "measure", "covering", "finitely covered", "holder"})


@cache
def is_spatial(term: Term) -> bool:
    """Whether it has a notion of this package."""
    is_own = kind(term) in _OWN or (term.op in MEASURE and len(term.args) > 2)
    return is_own or any(map(is_spatial, term.args))


@cache
def outermost(term: Term) -> tuple[Term, ...]:
    """The magnitudes, and the propositions about them, that lie in no other. Some may be loose."""
    if kind(term) in NOTIONS:
        return (term,)
    parts = () if term.op == "choice" else term.args[:1] if term.op == "named" else term.args
    return tuple(dict.fromkeys(found for part in parts for found in outermost(part)))


def magnitudes(*terms: Term, kinds: tuple[str, ...] = NUMBERS) -> list[Term]:
    found = (part for term in terms for part in outermost(term))
    return list(dict.fromkeys(part for part in found if kind(part) in kinds and not part.loose and _is_whole(part)))


def _is_whole(notion: Term) -> bool:
    """The normal form leaves a supremum without its set and its function, and a norm may lose its integral."""
    if kind(notion) == "lp_norm":
        return bare(notion).op == "integral"
    return notion.op != "sup" and not (kind(notion) in SUPREMA[:2] and notion.args[0].op != "named")


def bare(notion: Term) -> Term:
    """The `sup` or the integral that a norm, a modulus or a measure is made of."""
    position = {"sup_norm": 0, "modulus": 0, "measure": 0, "lp_norm": 1}.get(kind(notion))
    return notion if position is None else notion.args[position]


@cache
def finiteness(number: Term) -> Term:
    if (inner := bare(number)).op == "integral":
        return make("integrable", *inner.args)
    if kind(inner) == "covering":
        return least_net(*inner.args[1:]).finite
    return _supremum(*inner.args[1:]).finite


def _supremum(region: Term, function: Term) -> Magnitude:
    point = generic_point(region)
    return supremum("sup_norm", point, region(*point), function(*point))


def measured_by(finite: Term) -> Term:
    """The number of which it is said that it is finite."""
    if finite.op == "integrable":
        return make("integral", *finite.args)
    if kind(finite) == "finitely covered":
        return least_net(*finite.args[1:]).term
    return _supremum(*finite.args[1:]).term


def call_in(term: Term) -> Term | None:
    """The call of an unknown function of a point, without the indices at which its value is then read."""
    if term.op != "apply" or term.args[0].op not in ("var", "choice"):
        return None
    sources = uncurry(term.args[0].sort)[0]
    count = max((k for k, sort in enumerate(sources, 1) if sort != INT), default=len(sources) + 1)
    return term.args[0](*term.args[1 : count + 1]) if len(term.args) > count else None


@cache
def calls_in(term: Term) -> tuple[Term, ...]:
    """Outer ones first, and none inside a magnitude. Some may be loose."""
    if kind(term) in NOTIONS or term.op == "choice":
        return ()
    inner = (found for part in (term.args[:1] if term.op == "named" else term.args) for found in calls_in(part))
    return tuple(dict.fromkeys([*filter(None, [call_in(term)]), *inner]))


def sides(formula: Term, variable: Term) -> tuple[Term, Term] | None:
    """Bounds that the formula puts on a number, or on all the entries of an array alike."""
    found: dict[int, Term] = {}
    for scheme in (scheme for scheme in of_hypothesis(formula) if scheme.conclusion.op in ("le", "lt")):
        for side, (entry, end) in enumerate((scheme.conclusion.args[::-1], scheme.conclusion.args)):
            is_entry = entry is variable or (entry.op == "apply" and entry.args[0] is variable)
            is_general = scheme.unknowns == frozenset(entry.args[1:]) and (scheme.unknowns or not scheme.guards)
            if is_entry and is_general and end.free.isdisjoint({variable, *scheme.unknowns}):
                found.setdefault(side, end)
    return (found[0], found[1]) if len(found) == 2 else None
