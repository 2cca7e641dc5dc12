"""A scan as one page that needs no network and runs no script: the leads, then the links in colour."""

from collections.abc import Iterator
from html import escape

from lemmacheck.reports.scan.model import CAVEAT, STATUSES, Derivation, Lead, ScanFindings
from lemmacheck.reports.typesetting import mathml
from lemmacheck.reports.typesetting.text import printable

_PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Scan of {paper}</title>
<style>
body {{ max-width: 60rem; margin: 2rem auto; padding: 0 1rem; font: 16px/1.5 system-ui, sans-serif; color: #1c1c1c; }}
table {{ width: 100%; margin: 1.2rem 0; border-collapse: collapse; table-layout: fixed; }}
td {{ padding: .35rem .6rem; overflow-x: auto; border-bottom: 2px solid white; }}
td:first-child {{ width: 11rem; font-size: .8rem; color: #555; overflow-wrap: anywhere; }}
td:nth-child(2) {{ width: 1.2rem; }}
math {{ font-size: 1.1rem; }}
pre {{ margin: 0; white-space: pre-wrap; overflow-wrap: anywhere; }}
dt {{ float: left; width: 5rem; color: #555; }}
dd {{ margin-left: 6rem; }}
span, section {{ padding: .2rem .6rem; }}
section {{ margin: 1rem 0; border-left: 4px solid #b3261e; }}
.proved {{ background: #e2f3e5; }} .lead {{ background: #fbe0dd; }}
.undecided {{ background: #fdf4d7; }} .unread {{ background: #ececec; }}
</style>
</head>
<body>
<h1>Scan of {paper}</h1>
<p>{counts}</p>
<p>{caveat} Nothing is known about the undecided and unread links. Definitions and hypotheses have no colour.</p>
{body}
</body>
</html>
"""


def as_html(findings: ScanFindings) -> str:
    counts = findings.counts
    leads = ["<h2>Leads</h2>", *map(_lead, findings.leads)] if findings.leads else []
    return _PAGE.format(
        paper=_text(findings.paper),
        counts=" ".join(f'<span class="{status}">{status}: {counts[status]}</span>' for status in STATUSES),
        caveat=CAVEAT,
        body="\n".join([*leads, "<h2>Derivations</h2>", *(row for d in findings.derivations for row in _table(d))]),
    )


def _lead(lead: Lead) -> str:
    rows = [("source", [lead.source_line.strip()]), *lead.details()]
    details = "".join(f"<dt>{name}</dt><dd><pre>{'<br>'.join(map(_text, lines))}</pre></dd>" for name, lines in rows)
    link = f'<a href="#{_text(lead.at)}:{lead.place.column}">{_text(lead.at)}</a>'
    return f"<section><p>{link}: {_text(lead.message)}</p><dl>{details}</dl></section>"


def _table(derivation: Derivation) -> Iterator[str]:
    yield f"<table><tr><td></td><td></td><td>{printable(mathml.formula(derivation.first, displayed=True))}</td></tr>"
    for step in derivation.steps:
        at, side = _text(f"{step.place.file}:{step.place.line}"), printable(mathml.formula(step.side, displayed=True))
        anchor = f' id="{at}:{step.place.column}"' if step.status == "lead" else ""
        cells = f"<td>{at}<br><b>{step.status or ''}</b></td><td>{_text(step.relation)}</td><td>{side}</td>"
        yield f'<tr class="{step.status or ""}"{anchor}>{cells}</tr>'
    yield "</table>"


def _text(text: str) -> str:
    return escape(printable(text))
