"""Eigenvalues, singular values and the matrix exponential."""

from collections.abc import Callable
from typing import Final

from lemmacheck.claims.lowering.values import Value

FUNCTIONS: Final[dict[str, Callable[..., Value]]] = {}
