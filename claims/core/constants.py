"""Constants by definition, as in HOL: a new operator that is equal to a closed term of older ones.

A definition cannot make a false formula provable. The normal form and the provers see only the operator, so its laws
are lemmas, which the kernel's rule `unfolding` lets one prove.
"""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Final

from lemmacheck.claims.core.signature import FIXED, IllSorted, Sort, arrow, fits
from lemmacheck.claims.core.terms import Term, function, make, subterms

DEFINED: Final[dict[str, Callable[..., Term]]] = {}


def constant(sources: Sequence[Sort], target: Sort) -> Callable[[Callable[..., Term]], Callable[..., Term]]:
    """Declares the operator that has a function's name, and gives its constructor. The function builds its meaning."""

    def declare(meaning: Callable[..., Term]) -> Callable[..., Term]:
        if (name := meaning.__name__) in FIXED:
            raise IllSorted(f"there is already an operator {name}")
        FIXED[name], DEFINED[name] = (tuple(sources), target), meaning
        return partial(make, name)

    return declare


@cache
def _definition(name: str) -> Term:
    sources, target = FIXED[name]
    definition, order = function(sources, DEFINED[name]), list(DEFINED)
    is_circular = any(part.op in order[order.index(name) :] for part in subterms(definition))
    if definition.free or is_circular or not fits(definition.sort, arrow(sources, target)):
        raise IllSorted(f"{name} is not defined by a closed term of its sort, in earlier operators")
    return definition


def meaning(term: Term) -> Term:
    """What a defined operator at the root stands for."""
    return _definition(term.op)(*term.args)
