"""The standard guarded facts on sin, cos, atan, erf and gamma, for provers that take these as variables."""

from typing import Final

from lemmacheck.checkers import facts
from lemmacheck.checkers.kernel import Theorem
from lemmacheck.claims.core.terms import Term

_ALONE: Final = {
    "sin": ("sine_bounds", "sine_sign", "pythagoras"),
    "cos": ("cosine_bounds", "cosine_sign", "pythagoras"),
    "atan": ("atan_bounds",),
    "erf": ("erf_bounds",),
    "gamma": ("gamma_recurrence",),
}
_IN_PAIRS: Final = {
    "sin": "sine_pair",
    "cos": "cosine_pair",
    "atan": "atan_pair",
    "erf": "erf_pair",
    "gamma": "gamma_increasing",
}


def facts_about(atom: Term) -> list[Theorem]:
    """Its range and signs. They may mention a new atom (cos x for sin x), of which no facts need be asked."""
    return [facts.instance(name, x=atom.args[0]) for name in _ALONE.get(atom.op, ()) if facts.available(name)]


def facts_about_pair(a: Term, b: Term) -> list[Theorem]:
    """Monotonicity and Lipschitz bounds, in both orders, for two atoms of one operator."""
    if a.op != b.op or a.op not in _IN_PAIRS or not facts.available(name := _IN_PAIRS[a.op]):
        return []
    return [facts.instance(name, x=x.args[0], y=y.args[0]) for x, y in ((a, b), (b, a))]
