"""Finite structures and networks. Each theory adds names to the language, and no syntax.

A name gets its meaning in plain core terms where that is easy. Otherwise it is an `Operation`: a function that a
program defines, computed during lowering if its arguments are literal, and later by the kernel if they are not.
"""

from collections.abc import Callable
from typing import Final

from lemmacheck.claims.lowering.sets import Set
from lemmacheck.claims.lowering.values import Value
from lemmacheck.claims.theories import fourier, graphs, groups, languages, networks, regions

FUNCTIONS: Final[dict[str, Callable[..., Value]]] = {
    **groups.FUNCTIONS,
    **fourier.FUNCTIONS,
    **graphs.FUNCTIONS,
    **languages.FUNCTIONS,
    **regions.FUNCTIONS,
    **networks.FUNCTIONS,
}
CONSTANTS: Final = groups.CONSTANTS
PROPERTIES: Final[dict[str, Callable[..., Value]]] = {**groups.PROPERTIES, **graphs.PROPERTIES, **languages.PROPERTIES}
DOMAINS: Final[dict[str, Callable[..., Set]]] = {
    "groups": groups.domain,
    "graphs": lambda context, order: graphs.Graphs(context, context.size(order)),
}
