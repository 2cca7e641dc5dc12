"""`--repair` from end to end, with the real provers."""

import json
import subprocess
import sys
from dataclasses import replace

import pytest

from lemmacheck.api.functions import findings_of
from lemmacheck.checkers.verifying import verify
from lemmacheck.reports import appendix, json_output, terminal
from lemmacheck.reports.outcome import Outcome
from lemmacheck.reports.screen import Screen
from lemmacheck.run.certificates import write_certificates
from lemmacheck.run.options import Options

PAPER = """
step peak
  given x in real
  show x * (1 - x) <= 1/5

claim by_hand "A third will do"
  given x in real
  show x * (1 - x) <= 1/3
  repairs peak

lemma true_anyway
  given x, y in real
  assume x >= 0 and y <= 5
  show x + y^2 >= 0
  uses peak

lemma false_anyway
  given x in [0, 1]
  show x^2 < 1
  uses peak

theorem main
  uses peak

lemma gapped
  given t in [0, 1]
  have t^2 <= t
  have t^2 + t <= t
  show t^2 + t <= 3

step keys
  given y in real
  let B = abs(y)
  assume B > 0
  show exp(log(1 - y / B)) = 1 - y / B
"""


@pytest.fixture(scope="module")
def findings():
    return findings_of(PAPER, jobs=1, cache=False, repair=True)


@pytest.fixture(scope="module")
def records(findings):
    return {record["name"]: record for record in json.loads(json_output.render(findings))["claims"]}


def test_verdicts_and_exit_status_stay(findings):
    plain = findings_of(PAPER, jobs=1, cache=False)
    assert [(c.verdict, c.gaps) for c in findings.claims] == [(c.verdict, c.gaps) for c in plain.claims]
    assert findings.exit_status == plain.exit_status == 1
    assert not {"repairs", "unneeded"} & {key for c in json.loads(json_output.render(plain))["claims"] for key in c}


def test_the_best_repairs(records):
    best = {name: record["repairs"][0] for name, record in records.items() if "repairs" in record}
    assert {name: (repair["change"], repair["verdict"]) for name, repair in best.items()} == {
        "peak": ("1/5 becomes 1/4", "proved"),
        "false_anyway": ("x^2 < 1 becomes x^2 <= 1", "proved"),
        "keys": (best["keys"]["change"], "proved"),
    }
    assert all(len(record.get("repairs", ())) <= 3 for record in records.values())


def test_a_pasted_repair_is_proved(records):
    pasted = "\n".join(record["repairs"][0]["claim"] for record in records.values() if "repairs" in record)
    assert [found.verdict for found in findings_of(pasted, jobs=1, cache=False).claims] == ["proved"] * 3


def test_each_proved_repair_has_its_certificate(findings, tmp_path):
    write_certificates(findings, Options(), tmp_path)
    certificate = json.loads((tmp_path / "text.peak.repair1.json").read_text())
    assert "1/4" in certificate["statement"]
    assert verify(certificate).verdict == "proved"


def test_what_a_repair_costs(records):
    expected = {"true_anyway": "holds anyway", "false_anyway": "fails anyway", "main": "prose"}
    for reach in (records["peak"]["repairs"][0]["consequences"], records["peak"]["consequences_of"]["by_hand"]):
        assert {user["name"]: user["status"] for user in reach} == expected


def test_a_failed_step_is_repaired(records, findings, tmp_path):
    proved, failed = records["gapped"]["steps"]
    best = failed["repairs"][0]
    assert "repairs" not in proved
    assert (best["claim"].splitlines()[-1].strip(), best["verdict"]) == ("show t^2 + t <= 2 * t", "proved")
    assert [(user["name"], user["status"]) for user in best["consequences"]] == [("gapped", "holds anyway")]
    write_certificates(findings, Options(), tmp_path)
    certificate = json.loads((tmp_path / f"text.gapped.line{failed['line']}.repair1.json").read_text())
    assert verify(certificate).verdict == "proved"


def test_needless_assumptions(records):
    assert records["true_anyway"]["unneeded"] == ["y <= 5"]
    assert records["by_hand"]["unneeded"] == []


def test_assumptions_that_stand_in_for_each_other_are_not_both_needless():
    text = "claim c\ngiven x in real\nassume x >= 1\nassume x >= 2\nshow x^3 > 0"
    (found,) = findings_of(text, jobs=1, cache=False, repair=True).claims
    assert len(found.unneeded) == 1


def printed(findings, capsys):
    terminal.print_findings(findings, Screen(sys.stdout), Screen(sys.stderr))
    return capsys.readouterr().out


def test_the_terminal(findings, capsys):
    text = printed(findings, capsys)
    for part in ("by_hand (proved)", "1/5 becomes 1/4  [proved]", "step peak_repaired", "also proved without y <= 5"):
        assert part in text


@pytest.mark.parametrize("ending", [".md", ".tex", ".html"])
def test_the_appendix(findings, ending):
    text = appendix.render(findings, ending, None).decode()
    assert text.index("A third will do") < text.index("We suggest")
    assert "Unless we say so, we have not checked that the paper" in " ".join(text.split())


def test_the_pdf(findings):
    assert appendix.render(findings, ".pdf", None).startswith(b"%PDF")


def test_an_unproved_repair_is_marked(findings, capsys):
    (document,) = findings.documents
    peak = document.claims[0]
    peak = replace(peak, repaired_by=(), affects=(), repairs=(replace(peak.repairs[0], outcome=Outcome()),))
    doubtful = replace(findings, documents=(replace(document, claims=(peak,)),))
    assert "[not proved, only unrefuted]" in printed(doubtful, capsys)
    text = appendix.render(doubtful, ".md", None).decode()
    assert "Possible repair, not proved" in text
    assert "Proved repair" not in text


@pytest.mark.parametrize(
    ("arguments", "has_repairs"),
    [(["check", "--repair"], True), (["report", "-o", "a.md"], False), (["report", "-o", "a.md", "--repair"], True)],
)
def test_the_flag(tmp_path, arguments, has_repairs):
    (tmp_path / "a.claims").write_text("claim c\ngiven x in real\nshow x^2 > 0\n")
    command = [sys.executable, "-m", "lemmacheck", *arguments, "a.claims", "--json", "--no-cache", "-j1"]
    (record,) = json.loads(subprocess.run(command, cwd=tmp_path, capture_output=True, check=False).stdout)["claims"]
    assert ("repairs" in record) == has_repairs
