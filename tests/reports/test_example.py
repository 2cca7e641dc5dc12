import json
import re

import example
import pytest

from lemmacheck.claims.syntax.reading import read_file
from lemmacheck.reports.appendix import render


def test_the_committed_example_is_current():
    assert render(example.stored_findings(), ".md") == example.MARKDOWN.read_bytes(), "run `make example`"


def test_the_example_has_an_outcome_for_each_claim_and_no_wrong_verdict():
    claims = list(example.stored_findings().claims)
    assert {found.name for found in claims} <= set(json.loads(example.OUTCOMES.read_bytes())["outcomes"])
    failing = {found.name for found in claims if found.claim.expect in ("refuted", "ill-defined", "vacuous")}
    assert all(found.failed == (found.name in failing) for found in claims if found.verdict != "open")


def test_the_example_is_short_and_reads_like_the_review():
    text = render(example.stored_findings(), ".md").decode()
    assert re.findall(r"### Objection . \((\w+)\): (.*) —", text)[:3] == [
        ("major", "Eq. (B.19) and Eq. (B.44)"),
        ("major", "Appendix B.2 and B.4"),
        ("minor", "Eq. (B.1)-(B.2)"),
    ]
    prose = re.sub(r"\$+[^$]*\$+", "$", text)
    assert "_" not in prose
    sentences = [sentence for sentence in re.findall(r"[A-Z][^.$|\n*]*\.(?=\s)", prose) if len(sentence) > 25]
    assert len(sentences) == len(set(sentences)) > 10
    assert len(re.findall(rb"/Type\s*/Page\b", render(example.stored_findings(), ".pdf"))) in (3, 4)


def test_the_example_fits_a_comment():
    short = render(example.stored_findings(), ".md", 5000).decode()
    assert len(short) <= 5000
    assert "are not established" in short
    assert "Objection 1 (major): Eq. (B.19) and Eq. (B.44) — **false as reconstructed**." in short
    assert "as stated" not in short


@pytest.mark.parametrize("name", ["attention", "attention_review"])
def test_the_encoding_quotes_nothing_and_gives_no_witness(name):
    document = read_file(example.CLAIMS.with_stem(name))
    assert document.problems
    assert not document.errors
    for problem in document.problems:
        assert problem.claim.encoding in ("reconstructed", "ours")
        assert not problem.claim.witness
        assert not problem.claim.quotes
