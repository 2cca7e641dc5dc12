"""The Markdown under marked and MathJax, as OpenReview loads them. `make test` installs both with npm."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import example
import pytest
from handmade import EVERY_COMMAND, findings

from lemmacheck.reports.appendix import render

READER = Path(__file__).with_name("openreview")
UNDERSCORES = """
lemma names "The $\\text{a_b}$ and www.example.org, https://example.org, a@example.org of $\\text{www.example.org}$"
  given A, B in graphs(6)
  given W_K_h, x in real
  assume wl_equivalent(A, B, 1) and regex("a_*", "a_") is star_free
  show leaky_relu(x, 1/10) + normal_cdf(x) <= normal_pdf(W_K_h)
"""


def test_every_formula_reaches_mathjax_whole_and_is_typeset():
    if not shutil.which("node") or not (READER / "node_modules").is_dir():
        pytest.skip("marked and MathJax are not installed")
    library = [findings(path.read_text(encoding="utf-8")) for path in sorted(example.CLAIMS.parent.glob("*.claims"))]
    runs = [example.stored_findings(), findings(UNDERSCORES + EVERY_COMMAND), *library[1:]]
    sources = [render(found, ".md", full=True).decode() for found in runs]
    command = ["node", READER / "render.js"]
    answer = subprocess.run(command, input=json.dumps([*sources, r"$\text{a_b}$"]), capture_output=True, text=True)
    *pages, control = json.loads(answer.stdout)
    assert control["errors"]
    assert sum(len(page["formulas"]) for page in pages) > 900
    for source, page in zip(sources, pages, strict=True):
        assert page["errors"] == []
        assert not {"a", "img", "del"} & set(page["tags"])
        assert page["formulas"] == re.findall(r"\$\$?([^$\n]+)\$\$?", re.sub(r"`[^`]*`", "", source))
        assert not set(page["prose"]) & set("\\$")
