"""Work that would not end is stopped, wherever it is."""

from pathlib import Path

import pytest
from click.testing import CliRunner
from handmade import findings, refuted

import lemmacheck
from lemmacheck.api.results import Results
from lemmacheck.cli import families
from lemmacheck.cli.grammar import main
from lemmacheck.run import inputs

DOUBLING = "def f0(x) = x + 1\n" + "".join(f"def f{k + 1}(x) = f{k}(f{k}(x))\n" for k in range(40))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.smt2", "(declare-const x Real)" + "".join(f"(assert (> (/ 1 (+ x {k})) 0))" for k in range(300))),
        ("a.claims", "lemma a\n" + "assume true\nhave true\n" * 1100),
    ],
    ids=["divisions", "steps"],
)
def test_reading_is_stopped(name, text, monkeypatch):
    monkeypatch.setattr(inputs, "_SPARE_SECONDS", 0)
    Path(name).write_text(text)
    with pytest.raises(lemmacheck.BadInput, match=r"reading of this file was stopped .* longer --timeout"):
        lemmacheck.check(name, timeout=0.01)


def test_an_export_is_stopped_and_costs_one_claim():
    Path("a.claims").write_text(f"{DOUBLING}lemma endless\n given x in real\n show f40(x) > x\nlemma easy\n show 1 < 2")
    result = CliRunner().invoke(main, ["export", "a.claims", "--timeout", "1", "--jobs", "1"])
    assert result.exit_code == 2
    assert "a.claims:42:7: the export of this claim was stopped at the time limit of 1 s" in result.stderr
    assert "; lemma easy" in result.stdout


def test_the_reading_of_families_is_stopped(monkeypatch):
    monkeypatch.setattr(families, "_SECONDS", 0.01)
    bound = f"(twice => {'twice(' * 40}x => x + 1{')' * 40}(0))(g => x => g(g(x)))"
    Path("f.claims").write_text(f"claim c\n given f in [0, {bound}] -> real\n let member = x => x")
    result = CliRunner().invoke(main, ["check", "a.claims"], env={"LEMMACHECK_FAMILIES": "f.claims"})
    assert result.exit_code == 2
    assert "LEMMACHECK_FAMILIES names: its reading was stopped" in result.stderr


def test_a_plot_is_stopped_and_costs_one_figure(caplog):
    claims = "lemma f40\n given x in [0, 1]\n show f40(x) < x\nlemma quick\n given x in [0, 1]\n show x^2 >= x"
    found = findings(DOUBLING + claims, f40=refuted(x="0"), quick=refuted(x="1/2"))
    lemmacheck.report(Results(found), "a.html", timeout=0.01, jobs=1)
    assert Path("a.html").read_text(encoding="utf-8").count("<svg") == 1
    assert caplog.messages == [
        "lemmacheck: the plot for f40 is left out: its drawing was stopped at the time limit of 2.01 s"
    ]


def test_the_highest_tree_reaches_a_worker_and_the_cache(scripted):
    """Python 3.12.1 has too little room for that by itself."""
    (found,) = scripted(f"lemma a\n show {'abs(' * 160}1{' * 2 + 1)' * 160} >= 0", cache=True).claims
    assert found.verdict == "proved"
