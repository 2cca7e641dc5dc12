"""A scan for the terminal, as JSON, and as a claims file."""

import json
import os
from typing import Any

from lemmacheck.reports.scan.model import CAVEAT, Lead, ScanFindings
from lemmacheck.reports.screen import Screen

_BEFORE_CARET, _AFTER_CARET = 50, 60


def print_scan(findings: ScanFindings, out: Screen) -> None:
    for lead in findings.leads:
        place, line = lead.place, lead.source_line
        out.line(
            (f"{os.path.join(findings.folder, lead.at)}:{place.column}: ", "bold"), ("lead: ", "bold red"), lead.message
        )
        before, after = line[: place.column - 1].lstrip(), line[place.column - 1 :]
        before = "…" + before[-_BEFORE_CARET:] if len(before) > _BEFORE_CARET else before
        after = after[:_AFTER_CARET] + "…" if len(after) > _AFTER_CARET else after
        out.line(lead=("    ", before, after))
        out.line(lead=(" " * (4 + out.width(before)), ("^", "bold red")))
        for heading, lines in lead.details():
            for index, text in enumerate(lines):
                out.line(text, lead=((f"    {'' if index else heading:10}", "dim"),))
        out.line()
    if findings.leads:
        out.line((f"{CAVEAT} To silence one, end its line with: % lemmacheck: ignore", "dim"))
    out.line((findings.summary, "bold"), (f"  {findings.seconds:.1f} s", "dim"))
    if findings.counts["undecided"] or findings.counts["unread"]:
        out.line(("Nothing is known about the undecided and unread links.", "dim"))
    elif not any(findings.counts.values()):
        out.line("No displayed derivation was found, so nothing was checked. Is this the paper's main LaTeX file?")


def as_json(findings: ScanFindings) -> str:
    document = {
        "format": 1,
        "leads": list(map(lead_fields, findings.leads)),
        "links": findings.counts,
        "silenced": findings.silenced,
        "warnings": findings.warnings,
    }
    return json.dumps(document, indent=2)


def lead_fields(lead: Lead) -> dict[str, Any]:
    return {
        "file": lead.place.file,
        "line": lead.place.line,
        "column": lead.place.column,
        "kind": lead.kind,
        "message": lead.message,
        "source": lead.source_line,
        "reading": "\n".join(lead.reading),
        "legend": dict(lead.legend),
        "counterexample": dict(lead.outcome.witness or {}),
        "edit": lead.edit,
        "edit_proved": lead.is_repair_proved,
    }


def as_claims(findings: ScanFindings) -> str:
    blocks = [f"# {CAVEAT}\n# Compare each claim with the paper, and delete those that misread it."]
    blocks.append(f"source {_string(os.path.basename(findings.paper))}")
    for number, lead in enumerate(findings.leads, start=1):
        if not lead.reading:
            blocks.append(f"# {_string(f'{lead.at}: {lead.message}')[1:-1]}")
            continue
        name, at = f"lead_{number}", f"at {_string(lead.at)}"
        notes = [f"note {_string(f'{name} stands for {meaning}.')}" for name, meaning in lead.legend.items()]
        witness = [f"witness {lead.counterexample}"] * bool(lead.counterexample)
        blocks.append("\n  ".join([f"step {name}", at, "encoding reconstructed", *notes, *lead.reading, *witness]))
        if lead.is_repair_proved:
            header = f"step {name}_edited {_string(lead.edit)}"
            blocks.append("\n  ".join([header, "encoding ours", *lead.repaired, f"repairs {name}"]))
    return "\n\n".join(blocks) + "\n"


def _string(text: str) -> str:
    return '"' + "".join(filter(str.isprintable, text)).replace('"', "”") + '"'
