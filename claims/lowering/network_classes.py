"""The class of the functions that networks of a given width and depth compute."""

from collections.abc import Callable
from typing import Final

from lemmacheck.claims.lowering.values import Value

FUNCTIONS: Final[dict[str, Callable[..., Value]]] = {}
