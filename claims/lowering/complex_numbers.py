"""Complex numbers, as pairs of reals."""

from collections.abc import Callable
from typing import Final

from lemmacheck.claims.lowering.values import Value

FUNCTIONS: Final[dict[str, Callable[..., Value]]] = {}
CONSTANTS: Final[dict[str, Callable[..., Value]]] = {}
