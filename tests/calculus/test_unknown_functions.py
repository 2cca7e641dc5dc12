"""Claims about unknown functions: each proof must replay, and each near miss must fail."""

from pathlib import Path

import pytest
from engine_tools import goal_of

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.calculus.entry import unknown_functions
from lemmacheck.checkers.certifying import Lemma, certify
from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.registry import RULES
from lemmacheck.checkers.engine.search import Hints, Search
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.proving import prove
from lemmacheck.claims.lowering.statement import lower
from lemmacheck.claims.syntax.reading import read_file


def problems(name):
    return {problem.claim.name: problem for problem in read_file(Path(__file__).with_name(name)).problems}


TRUE, FALSE = problems("true.claims"), problems("false.claims")


def judgement(problem):
    theorem = prove(lower(problem).proved(), Budget.of(120, effort=1))
    assert theorem
    return certify(problem, "proved", theorem).judgement


@pytest.mark.parametrize("name", TRUE)
def test_a_true_claim_is_proved(name):
    assert judgement(TRUE[name]).verdict == "proved"


@pytest.mark.parametrize("name", FALSE)
def test_a_near_miss_is_not_proved(name):
    assert prove(lower(FALSE[name]).proved(), Budget.of(0.4, effort=0)) is None


def test_the_classical_theorem_is_listed():
    axioms = judgement(TRUE["fixed_point"]).axioms
    assert "intermediate_value" in axioms
    assert "mean_value" not in axioms


def test_a_claim_without_a_property_of_a_function_is_declined():
    assert not RULES[unknown_functions].suits(goal_of("given f in real -> real\nshow f(1)^2 >= 0"))


def test_a_cited_claim_is_applied_at_other_values(tmp_path):
    text = """
    cited dense
      given f in [0, 1] -> real
      given eps in (0, inf)
      assume f is integrable
      show exists g in [0, 1] -> real: g is continuous and integral(abs(f(x) - g(x)) for x in [0, 1]) <= eps

    claim closer
      given h in [0, 1] -> real
      given r in (0, 1)
      assume h is lp(2)
      show exists g in [0, 1] -> real: g is continuous and integral(abs(h(x) - g(x)) for x in [0, 1]) <= r^2
      uses dense
    """
    (path := tmp_path / "a.claims").write_text(text)
    dense, closer = read_file(path).problems
    lemma = Lemma(dense, lower(dense).as_lemma, None)
    search = Search(Hints(lemmas=[rules.premise(lemma.formula)]))
    theorem = search.run(Goal(search.context(), lower(closer).proved()), Budget.of(120, effort=1))
    assert certify(closer, "proved", theorem, lemmas=[lemma]).judgement.verdict == "conditional"
