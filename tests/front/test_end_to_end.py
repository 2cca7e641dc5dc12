"""The command line with the real search and the real kernel."""

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import lemmacheck
from lemmacheck.claims.syntax.reading import parse_problem
from lemmacheck.run.dispatch import Dispatcher
from lemmacheck.workers.jobs import Job, Premise
from lemmacheck.workers.tasks import SEARCH

PAPER = """\
paper "Small things"
lemma square
  given x, y in real
  show 2*x*y <= x^2 + y^2
step close
  given v in real
  given delta in (0, 1)
  assume v^2 / 2 <= delta
  show abs(v) < delta
step quotient
  given x in real
  show x / x = 1
lemma empty
  given x in real
  assume x > 1 and x < 0
  show x = 5
lemma argued
  given eps in (0, inf)
  obtain d in (0, inf): d < eps
  have eps^2 <= eps
  take delta = eps / 2
  show exists delta in (0, inf): delta < eps
theorem main
  uses square, close
lemma shapes
  given x in real^2
  given y in real^3
  have x[1] = x[1]
  show dot(x, y) = 0
"""
LABELS = {
    "square": "proved",
    "close": "refuted",
    "quotient": "ill-defined",
    "empty": "vacuous",
    "argued": "proved",
    "main": "not established",
}


def run(*arguments):
    return subprocess.run([sys.executable, "-m", "lemmacheck", *arguments], capture_output=True, encoding="utf-8")


def test_a_paper_is_checked_reported_verified_and_cached():
    Path("paper.claims").write_text(PAPER)
    checked = run("check", "paper.claims", "--json", "--certificates", "certificates")
    record = json.loads(checked.stdout)
    assert (checked.returncode, checked.stderr) == (2, "")
    assert [error["line"] for error in record["errors"]] == [29]
    claims = {claim["name"]: claim for claim in record["claims"]}
    assert {name: claim["verdict"] for name, claim in claims.items()} == LABELS | {"main": "open"}
    assert claims["quotient"]["witness"] == {"x": "0"}
    assert [step["verdict"] for step in claims["argued"]["steps"]] == ["proved", "refuted", "proved"]
    assert (claims["argued"]["gaps"], claims["main"]["gaps"]) == (["argued:20"], ["close"])

    reported = run("report", "paper.claims", "-v", "-o", "out/a.md", "-o", "out/a.tex")
    assert reported.returncode == 0
    assert reported.stdout.count("replayed from the cache") == 5
    assert all(f"{label:15}  {name}" in reported.stdout for name, label in LABELS.items())
    assert all("Small things" in Path("out", name).read_text(encoding="utf-8") for name in ("a.md", "a.tex"))

    verified = run("verify", "certificates")
    assert (verified.returncode, verified.stdout.splitlines()[-1]) == (0, "6 of 6 certificates verified")

    forged = Path("certificates/paper.square.json")
    forged.write_text(forged.read_text().replace("2*x*y", "3*x*y"))
    Path("certificates/junk.json").write_text("[" * 100_000)
    Path("none").mkdir()
    rejected = run("verify", "certificates", "none")
    assert (rejected.returncode, rejected.stdout.splitlines()[-1]) == (1, "5 of 8 certificates verified")


def test_huge_terms_end_without_a_wrong_verdict():
    text = "lemma tower\n show floor(10^10^10^10) > 1\nlemma long\n show norm(ones(10^9)) > 1"
    verdicts = [found.verdict for found in lemmacheck.check(text, timeout=0.5)]
    assert len(verdicts) == 2
    assert set(verdicts) <= {"open", "proved"}


@pytest.fixture(scope="module")
def leaning():
    """A job that only its open premise settles, and its outcome."""
    statement = "\n given a, b, c in size\n show a^7 + b^7 != c^7"
    job = Job(parse_problem(f"lemma a{statement} or a < 1"), (Premise(parse_problem(f"cited hard{statement}"), None),))
    *_, outcome = SEARCH.decide(job)
    return job, outcome


def test_the_cache_believes_an_outcome_only_for_its_own_job(leaning):
    job, outcome = leaning
    assert outcome.verdict == "conditional"
    assert SEARCH.confirms(job, outcome)
    assert not SEARCH.confirms(replace(job, problem=parse_problem("lemma a\n show 1 = 2")), outcome)
    assert not SEARCH.confirms(
        replace(job, premises=(Premise(parse_problem("cited hard\n show true"), None),)), outcome
    )


@pytest.mark.parametrize(
    "change", [{"verdict": "proved"}, {"assumes": ()}, {"witness": {"a": "1"}}, {"axioms": ("x",)}]
)
def test_the_cache_believes_only_what_the_kernel_says(leaning, change):
    job, outcome = leaning
    assert not SEARCH.confirms(job, replace(outcome, **change))


def test_repairs_and_needless_assumptions_come_from_the_cache_too(monkeypatch):
    text = "lemma low\n given x in real\n show x * (1 - x) <= 1/5\n"
    text += "lemma spare\n given x in real\n assume x > 1\n show x^2 >= 0"
    first = lemmacheck.check(text, repair=True)
    monkeypatch.delattr(Dispatcher, "_start_here")
    second = lemmacheck.check(text, repair=True)
    assert (second["low"].repairs, second["spare"].unneeded) == (first["low"].repairs, ("x > 1",))
    assert second["low"].repairs[0].verdict == "proved"
