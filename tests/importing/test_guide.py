import re
from pathlib import Path

from lemmacheck.claims.lowering.statement import lower
from lemmacheck.claims.reading import read_text

GUIDE = (Path(__file__).parents[2] / "docs" / "importing.md").read_text(encoding="utf-8")


def test_the_claims_of_the_guide_form_one_file():
    document = read_text("\n".join(re.findall(r"```claims\n(.*?)```", GUIDE, re.DOTALL)))
    assert (len(document.problems), document.errors) == (6, ())
    assert not any(lower(problem).unsupported for problem in document.problems)
