"""The example under docs/examples. Running this file (`make example`) checks the paper and writes the example afresh.

The outcomes are stored too, so that the test of the example needs no search and cannot depend on the machine's speed.
"""

import json
import re
import sys
from dataclasses import replace
from pathlib import Path

import typst
from handmade import findings, outcome_as_data, outcome_from_data

from lemmacheck.api.functions import findings_of
from lemmacheck.reports.appendix import composing, pdf, render
from lemmacheck.reports.appendix.document import Figure, Heading

ROOT = Path(__file__).resolve().parents[2]
CLAIMS = ROOT / "claims/papers/attention.claims"
OUTCOMES = Path(__file__).with_name("attention_outcomes.json")
MARKDOWN = ROOT / "docs/examples/attention.md"
PICTURE = MARKDOWN.with_suffix(".png")


def stored_findings():
    stored = json.loads(OUTCOMES.read_bytes())
    outcomes = {name: outcome_from_data(data) for name, data in stored["outcomes"].items()}
    return replace(findings(CLAIMS.read_text(encoding="utf-8"), CLAIMS.name, **outcomes), timeout=stored["timeout"])


def picture(found):
    """The verdict, and the first objection that has a plot, on one page that is as long as they are."""
    whole = composing.compose(found, with_plots=True)
    title, verdict, *rest = whole.blocks
    plot = next(n for n, block in enumerate(rest) if isinstance(block, Figure))
    headings = [n for n, block in enumerate(rest) if isinstance(block, Heading)]
    start, end = max(n for n in headings if n < plot), min(n for n in headings if n > plot)
    excerpt = replace(whole, blocks=(title, verdict, *rest[start:end]))
    # Links to the rest would have no target.
    source = "#let link(target, body) = body\n" + pdf.source(excerpt)
    page = "#set page(width: 18cm, height: auto, margin: 0.8cm)"
    return typst.compile(re.sub(r"#set page\(.*", page, source, count=1).encode(), format="png", ppi=110)


def main(timeout):
    checked = findings_of(CLAIMS, timeout=timeout, evidence=True)
    outcomes = {part.name: outcome_as_data(part.outcome) for found in checked.claims for part in (found, *found.steps)}
    lines = (f"{json.dumps(name)}: {json.dumps(data, ensure_ascii=False)}" for name, data in outcomes.items())
    OUTCOMES.write_text(f'{{"timeout": {timeout}, "outcomes": {{\n' + ",\n".join(lines) + "\n}}\n", encoding="utf-8")
    appendix = render(checked, ".md")
    assert appendix == render(stored_findings(), ".md"), "the stored outcomes lack something that the appendix shows"
    MARKDOWN.parent.mkdir(exist_ok=True)
    MARKDOWN.write_bytes(appendix)
    PICTURE.write_bytes(picture(checked))


if __name__ == "__main__":
    main(float(sys.argv[1]))
