"""The evidence is work of its own, which only some outputs ask for."""

import front_fakes

from lemmacheck.reports.appendix import render
from lemmacheck.run import evidence
from lemmacheck.workers import tasks

FALSE = "step squares\n have forall k in 1..3: k^2 <= 8\n show forall k in 1..4: k^2 <= 10"


def points(findings):
    (found,) = findings.claims
    return [[point.value for point in part.outcome.evaluations[0].at] for part in (*found.steps, found)]


def test_it_comes_on_request_and_leaves_the_cached_verdict_alone(scripted, tmp_path):
    options = {"search": tasks.SEARCH, "cache": True, "jobs": 1, "timeout": 60}
    assert points(scripted(FALSE, evidence=True, **options)) == [["3"], ["4"]]
    assert len(list(tmp_path.glob(".cache/lemmacheck/*/*"))) == 4
    assert points(scripted(FALSE, **options)) == [[], []]


def test_contradictory_assumptions_get_a_reason(scripted):
    text = "step gap\n given d, r in (0, inf)\n assume forall x in [-1, 1]: abs(x) >= d\n show r > d"
    findings = scripted(text, search=tasks.SEARCH, evidence=True, jobs=1, timeout=60)
    assert (
        r"No input meets them all, since $\forall d\in(0,\infty):\lvert0\rvert\lt d$."
        in render(findings, ".md").decode()
    )


def test_what_the_clock_cut_short_is_not_cached(scripted, tmp_path, monkeypatch):
    monkeypatch.setattr(evidence, "_Explaining", front_fakes.CutShort)
    (found,) = scripted("lemma wrong\n show 3 = 4", cache=True, evidence=True).claims
    assert (found.verdict, found.outcome.evaluations) == ("refuted", ())
    assert len(list(tmp_path.glob(".cache/lemmacheck/*/*"))) == 1
