"""Proves or refutes the lemmas of papers on neural-network expressivity."""

# Every module of the package passes through here, and `--help` must be quick, so the rest is imported on first use.
from typing import TYPE_CHECKING

__version__ = "0.1.0"
__all__ = ["Findings", "check", "check_text"]

if TYPE_CHECKING:
    from lemmacheck._api import check, check_text
    from lemmacheck.reports.findings import Findings
else:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from lemmacheck import _api

        return getattr(_api, name)
