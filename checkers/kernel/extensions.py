"""The rules beyond the core. An extension is loaded when a proof names one of its rules, and a verdict lists those."""

from collections.abc import Callable
from importlib import import_module
from typing import Final

from lemmacheck.checkers.kernel import rules  # noqa: F401 (declares the core's rules)
from lemmacheck.checkers.kernel.theorem import RULES, Theorem, need

EXTENSIONS: Final = {
    "analysis": ("measurability", "continuous_at", "continuous_at_array", "differentiation", "taylor_remainder"),
    "coordinates": ("coordinates",),
    "inequalities": ("boxes", "tail", "ascent", "ascent_from_limit"),
    "piecewise": ("branching", "every_cell"),
    "quadrature": ("integral_bounds", "integral_diverges", "series_bounds", "series_diverges"),
    "random_variables": ("borel_operations", "borel_formula"),
    "ranks": ("generic_rank", "null_vectors", "minors"),
    "structures": ("writing_out", "graph_cases"),
}
EXTENSION_OF: Final = {name: extension for extension, names in EXTENSIONS.items() for name in names}


def rule_named(name: str) -> Callable[..., Theorem]:
    if name in EXTENSION_OF and name not in RULES:
        import_module(f"{__package__}.{EXTENSION_OF[name]}")
    need(name in RULES, f"there is no rule named {name}")
    return RULES[name]
