from pathlib import Path

import pytest
from click.testing import CliRunner

from lemmacheck.cli.grammar import main

CLAIMS = (
    'step square "Squaring never shrinks"\ngiven x in real\nshow x^2 >= x\nwitness x = 1/2\ntheorem main\nuses square'
)


@pytest.fixture
def report(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.claims").write_text(CLAIMS)
    command = ["report", "a.claims", "--no-cache", "--jobs", "1", "--timeout", "60"]
    return lambda options: CliRunner().invoke(main, [*command, *options.split()])


def test_max_chars_shortens_the_markdown_alone(report):
    assert report("-o a.md -o a.html --max-chars 1000").exit_code == 0
    short = Path("a.md").read_text(encoding="utf-8")
    assert len(short) <= 1000
    assert r"Take $x=1/2$. The conclusion **fails**: $x^{2}=1/4$, so it would read $1/4\ge1/2$." in short
    assert "How to check this appendix" in Path("a.html").read_text(encoding="utf-8")


def test_found_repairs_and_the_details_come_only_on_request(report):
    report("-o a.md")
    assert "repair" not in Path("a.md").read_text(encoding="utf-8")
    assert "What rests on what" not in Path("a.md").read_text(encoding="utf-8")
    assert report("-o a.md --full -q").stdout.splitlines()[1:] == ["Failed: square", "Not established: main"]
    assert "What rests on what" in Path("a.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("options", "words"),
    [("-o a.md --max-chars 10", "the shortest appendix has"), ("-o a.pdf --max-chars 5000", "only Markdown")],
)
def test_a_limit_that_cannot_be_kept_is_an_error(report, options, words):
    result = report(options)
    assert result.exit_code == 2
    assert words in result.stderr
    assert [path.name for path in Path().iterdir()] == ["a.claims"]
