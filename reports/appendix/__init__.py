"""The appendix for a review: `composing` turns findings into one document, and a writer gives that a format."""

from importlib import import_module
from typing import TYPE_CHECKING

from lemmacheck.reports.findings import Findings

if TYPE_CHECKING:
    from lemmacheck.reports.appendix.composing import Draw

_WRITERS = {".md": "markdown", ".tex": "latex", ".html": "html", ".pdf": "pdf"}
ENDINGS = tuple(_WRITERS)


class TooLong(ValueError):
    """Not even the shortest appendix fits."""


def render(
    findings: Findings,
    ending: str,
    max_chars: int | None = None,
    reserved: int = 0,
    full: bool = False,
    draw: "Draw | None" = None,
) -> bytes:
    """The file for one of `ENDINGS`. `max_chars` shortens Markdown, and the other formats stay whole.

    Of `max_chars`, `reserved` are left for the caller to add. `full` adds the proofs, variants, graph and axioms.
    `draw` gives a claim's figures, which are otherwise drawn here, with no time limit.
    """
    from lemmacheck.claims.syntax.grammar import room_to_recurse
    from lemmacheck.reports.appendix import composing, shortening

    with room_to_recurse():
        if ending == ".md" and max_chars is not None:
            text = shortening.fit(findings, max_chars - reserved, full)
            if (needed := shortening.length(text) + reserved) > max_chars:
                raise TooLong(f"the shortest appendix has {needed} characters")
            return text.encode()
        document = composing.compose(findings, with_plots=ending != ".md", full=full, draw=draw or composing.figures)
        written: str | bytes = import_module(f"{__name__}.{_WRITERS[ending]}").write(document)
    return written.encode() if isinstance(written, str) else written
