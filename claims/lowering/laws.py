"""Probability laws, and the binders that draw from them."""

from collections.abc import Callable
from typing import Final

from lemmacheck.claims import syntax
from lemmacheck.claims.lowering.context import Context, Scope
from lemmacheck.claims.lowering.values import Value


def binder(context: Context, node: syntax.Binder, scope: Scope) -> Value:
    return context.unknown(node.kind)


FUNCTIONS: Final[dict[str, Callable[..., Value]]] = {}
PROPERTIES: Final[dict[str, Callable[..., Value]]] = {}
CONSTANTS: Final[dict[str, Callable[..., Value]]] = {}
