"""Polynomial and piecewise linear functions."""

from collections.abc import Callable
from typing import Final

from lemmacheck.claims.lowering.values import Value

PROPERTIES: Final[dict[str, Callable[..., Value]]] = {}
