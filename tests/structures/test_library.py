import re
from pathlib import Path

import pytest

from lemmacheck.claims import papers
from lemmacheck.claims.lowering.statement import lower
from lemmacheck.claims.syntax.reading import read_file


def read(name):
    return read_file(Path(papers.__path__[0], f"{name}.claims"))


@pytest.mark.parametrize("name", ["groups", "survey", "lesson", "maurey", "telgarsky", "yarotsky"])
def test_each_claim_has_a_meaning_an_encoding_and_a_verdict_to_expect(name):
    document = read(name)
    assert not document.errors
    for problem in document.problems:
        assert problem.claim.encoding in ("reconstructed", "ours") and problem.claim.expect
        assert not lower(problem).unsupported


def test_the_survey_says_of_each_paper_what_kind_of_claim_is_checked():
    claims = [problem.claim for problem in read("survey").problems]
    assert len({claim.at for claim in claims}) == 31
    assert all(re.match("Claim|Step|Instance|Boundary case|Stand-in", claim.notes[0]) for claim in claims)
    assert all(claim.expect != "open" for claim in claims)
