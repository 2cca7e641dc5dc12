"""The files that `scan` writes."""

from pathlib import Path

from lemmacheck.formats.files import require_replaceable, require_writable_folder, write_output
from lemmacheck.reports.scan.html import as_html
from lemmacheck.reports.scan.model import ScanFindings
from lemmacheck.reports.scan.text import as_claims

_FORMATS = {".html": as_html, ".claims": as_claims}


def require_output(path: Path, force: bool) -> None:
    """Before any work. Raises ValueError or OSError."""
    if path.suffix.lower() not in _FORMATS:
        raise ValueError(f"the output's name must end in {' or '.join(_FORMATS)}: {str(path)!r}")
    require_replaceable(path, force)
    require_writable_folder(path.parent)


def write_scan(findings: ScanFindings, path: Path, force: bool) -> None:
    write_output(path, _FORMATS[path.suffix.lower()](findings).encode(errors="replace"), force)
