"""`scan` from end to end, with the real search."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

import lemmacheck
from lemmacheck.cli.grammar import main
from lemmacheck.formats.latex.outline import Paper
from lemmacheck.workers import screening
from lemmacheck.workers.pool import Pool

SECTION = r"""We have
\red{\begin{align}
  (a + b)^2 &= a^2 + 2ab + b^2 \\
     &= (a - b)^2
        + 2 a b \\
     &= a^2 + b^2 + 2ab \le K \lesssim \text{<script>}
\end{align}}
\[ 1 + 1 = 3 \] % lemmacheck: ignore
"""


@pytest.fixture
def scan(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    Path("paper/sec").mkdir(parents=True)
    Path("paper/main.tex").write_text(r"\newcommand{\red}[1]{{\color{red}#1}} $K$ \input{sec/a}")
    Path("paper/sec/a.tex").write_text(SECTION)
    options = ["--no-cache", "--jobs", "1", "--timeout", "20"]
    return lambda *arguments: CliRunner().invoke(main, ["scan", *options, *arguments], catch_exceptions=False)


def test_a_slip_in_the_middle_is_one_lead_in_every_output(scan):
    result = scan("paper/main.tex", "--json", "-o", "scan.html", "-o", "leads.claims")
    found = json.loads(result.stdout)
    (lead,) = found["leads"]
    assert (result.exit_code, found["format"], found["silenced"]) == (1, 1, 1)
    assert found["links"] == {"proved": 1, "lead": 2, "undecided": 2, "unread": 1}
    assert (lead["file"], lead["line"], lead["column"]) == ("sec/a.tex", 4, 7)
    assert (lead["edit"], lead["edit_proved"]) == ("2 a b becomes 4 a b, on the right", True)
    page = Path("scan.html").read_text(encoding="utf-8")
    assert (page.count('<tr class="lead"'), page.count('<tr class="proved"')) == (2, 1)
    assert "<script>" not in page
    results = lemmacheck.check("leads.claims", timeout=60, jobs=1, cache=False)
    assert [each.verdict for each in results] == ["refuted", "proved"]


def test_the_example_has_its_three_slips(scan):
    CliRunner().invoke(main, ["examples", "descent"])
    result = scan("descent.tex", "--timeout", "2")
    places = [line.split(": ")[0] for line in result.stdout.splitlines() if ": lead: " in line]
    assert sorted(places) == ["descent.tex:21:6", "descent.tex:29:6", "descent.tex:34:26"]
    assert "η becomes η^2, on the right" in result.stdout


def test_a_file_with_no_derivation_does_not_pass_for_a_sound_paper(scan):
    Path("macros.tex").write_text(r"\newcommand{\R}{\mathbb{R}}")
    assert "nothing was checked" in scan("macros.tex").stdout


def test_a_paper_with_no_lead_says_what_was_not_read(scan):
    Path("paper/sec/a.tex").write_text(r"\[ a + b \lesssim c \]")
    result = scan("paper/main.tex")
    assert result.exit_code == 0
    assert "1 link: 0 proved, 0 leads, 0 undecided, 1 unread" in result.stdout
    assert lemmacheck.scan("paper/main.tex", jobs=1, cache=False).links["unread"] == 1


@pytest.mark.parametrize("name", ["mine.claims", "mine.html", "mine.tex"])
def test_no_file_of_the_user_is_replaced(scan, name):
    Path(name).write_text("mine")
    assert (scan("paper/main.tex", "-o", name).exit_code, Path(name).read_text()) == (2, "mine")


def test_an_unreadable_paper_is_bad_input(scan):
    Path("a.tex").write_bytes(b"\0")
    assert scan("a.tex").exit_code == 2
    with pytest.raises(lemmacheck.BadInput, match="zero bytes"):
        lemmacheck.scan("a.tex")


def test_a_link_that_crashes_costs_only_itself(caplog):
    text = r"\[ 1 + 1 = 2 \]"
    with Pool(1) as pool:  # The second link does not exist, so reading it crashes.
        assert list(screening.screen_links(text, Paper(), 2, pool, lambda _: None)) == [0]
    assert "a link is left unread" in caplog.text
