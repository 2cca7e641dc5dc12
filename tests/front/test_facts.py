"""Reaching the library: `lemmacheck facts`, and `uses` of a fact."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

import lemmacheck
from lemmacheck.checkers import facts
from lemmacheck.checkers.kernel import library
from lemmacheck.checkers.kernel.replay import replay_fact
from lemmacheck.claims.lowering.statement import lower
from lemmacheck.claims.syntax.printing import show_claim
from lemmacheck.claims.syntax.reading import parse_problem, read_file, read_text
from lemmacheck.cli.grammar import main
from lemmacheck.run.library import usable_facts
from lemmacheck.run.schedule import Check, Statement
from lemmacheck.run.steps import derive_steps

WITH_A_FACT = """
theorem mine
  given y in (2, inf)
  have gamma(y) < gamma(2 * y)
  show gamma(y) < gamma(2 * y) + 1
  uses only gamma_increasing
"""


def invoke(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def found(*words):
    return json.loads(invoke("facts", *words, "--json").stdout)["facts"]


def test_every_fact_is_listed_with_a_statement_that_reads_back():
    listed = found()
    assert [fact["name"] for fact in listed] == list(library.problems())
    for fact in listed[::10]:
        assert lower(parse_problem(fact["statement"])).as_lemma is library.statement(fact["name"]).as_lemma
        assert tuple(fact["tags"]) == facts.tags(fact["name"])
    assert f"{len(listed)} facts" in invoke("facts").stdout


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("HÖLDER’s inequality", "hoelder"),
        ("Cauchy-Schwarz", "psd_cauchy_schwarz"),
        ("Bhatia", "popoviciu"),
        ("axiom opnorm", "opnorm_attained"),
        ("softmax lipsch", "softmax_lipschitz"),
    ],
)
def test_words_find_a_fact(text, name):
    assert name in [fact["name"] for fact in found(text)][:4]


def test_a_name_shows_its_fact_and_points_to_the_other_matches():
    shown = invoke("facts", "jensen").stdout
    assert "  assume f is convex\n" in shown
    assert "  have " not in shown
    assert "jensen_concave" in shown.partition("see also")[2]
    assert "def summable(p, q)" in invoke("facts", "p_test_converges").stdout


def test_the_axioms_shown_are_those_that_a_replay_finds():
    (fact,) = found("triangle_inequality")
    assert set(fact["axioms"]) == replay_fact("triangle_inequality", lambda _: True, ()).axioms != set()


@pytest.mark.parametrize(("text", "way_out"), [("cauchi", "Try 'cauchy'"), ("<=", "fewer words")])
def test_no_match_is_a_failure_with_a_way_out(text, way_out):
    result = invoke("facts", text)
    assert (result.exit_code, result.stdout) == (1, "")
    assert way_out in result.stderr
    assert found(text) == []


def test_tags_are_read_from_a_note(monkeypatch):
    text = 'lemma a\n note "tagged by nobody"\n note "tags: bound, trigger"\n show 1 > 0'
    monkeypatch.setitem(library.sources(), "a", library.Passage("lemma", "a", "sums.claims", 1, text))
    assert facts.tags("a") == ("bound", "trigger")


def names(references):
    return [reference.name for reference in references]


def test_a_claim_in_sight_hides_a_fact():
    Path("shared.claims").write_text("lemma shared\n uses jensen")
    Path("a.claims").write_text(
        'include "shared.claims"\nlemma jensen\n uses shared\nlemma user\n uses minkowski, jensen'
    )
    document = read_file(Path("a.claims"), facts=usable_facts)
    shared, _, user = (problem.claim for problem in (*document.included, *document.problems))
    assert not document.errors
    assert (names(shared.uses), names(shared.facts)) == ([], ["jensen"])
    assert (names(user.uses), names(user.facts)) == (["jensen"], ["minkowski"])
    assert show_claim(user).endswith("uses jensen, minkowski")


def test_an_unreadable_claim_hides_a_fact_too():
    (user,) = read_text("lemma jensen\n show 1 +\nlemma user\n uses jensen", facts=usable_facts).problems
    assert (names(user.claim.uses), user.claim.facts) == (["jensen"], ())


def test_the_library_is_not_read_for_a_file_that_names_no_fact():
    assert not read_text("lemma a\nlemma b\n uses a", facts=pytest.fail).errors


@pytest.mark.parametrize(
    ("clause", "hint"),
    [
        ("uses cauchy_schwartz", "did you mean `cauchy_schwarz`"),
        ("uses zzz", "lemmacheck facts"),
        ("repairs jensen", "add that claim"),
    ],
)
def test_an_unknown_name_gets_a_way_out(clause, hint):
    (error,) = read_text(f"lemma a\n {clause}", facts=usable_facts).errors
    assert hint in error.hint


def test_the_claim_and_its_steps_get_the_fact_and_may_not_assume_it():
    (problem,) = read_text(WITH_A_FACT, facts=usable_facts).problems
    steps = derive_steps(problem)
    check = Check(problem, 0, [], steps, [Statement(steps[0].problem), Statement(problem)])
    for check.done in (0, 1):
        premises = [premise for premise in check.premises() if not premise.is_step]
        assert [(premise.problem.claim.name, premise.is_fact) for premise in premises] == [("gamma_increasing", True)]
        assert not premises[0].assumed


def test_a_used_fact_proves_a_claim_and_is_no_gap_in_any_output():
    Path("a.claims").write_text(WITH_A_FACT)
    limits = ("--timeout", "60", "--jobs", "1")
    for cached in (False, True):
        result = invoke("check", "a.claims", "--json", "--certificates", "out", *limits)
        (claim,) = json.loads(result.stdout)["claims"]
        assert (result.exit_code, claim["verdict"], claim["steps"][0]["verdict"]) == (0, "proved", "proved")
        assert (claim["facts"], claim["unchecked_uses"], claim["assumes"]) == (["gamma_increasing"], [], [])
        assert (claim["steps"][0]["axioms"], claim["steps"][0]["cached"]) == (["gamma_increasing"], cached)
    assert all(lemmacheck.verify("out"))
    assert (
        "gamma_increasing (a fact of the library)"
        in invoke("explain", "a.claims", "mine", "--no-repair", *limits).stdout
    )
    assert invoke("report", "a.claims", "-o", "a.md", "--no-repair", *limits).exit_code == 0
    assert "not checked" not in Path("a.md").read_text()
