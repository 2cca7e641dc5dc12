"""Norms, moduli and smoothness classes of functions."""

from collections.abc import Callable
from typing import Final

from lemmacheck.claims.lowering.values import Value

FUNCTIONS: Final[dict[str, Callable[..., Value]]] = {}
PROPERTIES: Final[dict[str, Callable[..., Value]]] = {}
