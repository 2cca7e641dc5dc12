"""Proves or refutes the lemmas of papers on neural-network expressivity.

The names in `__all__` are the public API, which docs/reference/python.md describes. Every submodule is private.
"""

# `--help` and every run of pytest pass through here, so the rest is imported on first use.
from typing import TYPE_CHECKING

__version__ = "0.1.0"
__all__ = [
    "BadInput",
    "Lead",
    "Mistake",
    "Repair",
    "Result",
    "Results",
    "Scan",
    "Verification",
    "Witness",
    "check",
    "from_sympy",
    "report",
    "scan",
    "verify",
]

if TYPE_CHECKING:
    from lemmacheck.api.functions import check, from_sympy, report, verify
    from lemmacheck.api.results import BadInput, Mistake, Repair, Result, Results, Verification
    from lemmacheck.api.scanning import Lead, Scan, scan
    from lemmacheck.api.witness import Witness
else:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        if name in ("Lead", "Scan", "scan"):
            from lemmacheck.api import scanning

            return getattr(scanning, name)
        from lemmacheck.api import functions, results

        return getattr(results if name[0].isupper() else functions, name)

    def __dir__():
        return [*__all__, "__version__"]
