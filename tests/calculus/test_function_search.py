"""The catalogue of families, its search, and `lemmacheck find`."""

import json
import subprocess
import sys
from fractions import Fraction

import pytest

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.numeric.evaluator import quietly
from lemmacheck.claims.errors import InputError
from lemmacheck.claims.lowering.statement import lower
from lemmacheck.claims.syntax.reading import parse_problem
from lemmacheck.counterexamples.functions import catalogue
from lemmacheck.counterexamples.functions.parameters import simplest_between
from lemmacheck.counterexamples.functions.search import FamilySearch
from lemmacheck.counterexamples.witness.confirming import Miss


def search(*clauses, effort=1):
    problem = parse_problem("\n".join(["claim example", *clauses]))
    with quietly():
        return FamilySearch(problem, lower(problem), lambda *_: None).run(Budget.of(60, effort))


def test_an_integrable_function_need_not_be_essentially_bounded():
    found = search("given f in [-1, 1] -> real", "assume f is integrable", "show f is essentially_bounded")
    assert found.witness == {"f": "x => if x = 0 then 0 else abs(x)^(-1/2)"}
    assert {"bertrand_integrals", "length_of_interval"} <= set(found.certified.judgement.axioms)


def test_an_exponent_is_solved_for():
    found = search("given f in (0, 1] -> real", "assume f is lp(1.01)", "show f is lp(1.02)")
    assert Fraction(100, 102) <= Fraction(found.witness["f"].removeprefix("x => x^(-")[:-1]) < Fraction(100, 101)


FALSE = [
    "given a in size -> [0, inf); assume sum(a(k)^2 for k in 1..inf) < inf; show sum(a(k) for k in 1..inf) < inf",
    "given f, g in real -> real; assume f is increasing and g is increasing; show (x => f(x)*g(x)) is increasing",
    "given f in [0, 1] -> real; assume f is continuous; given h in (0, 1); "
    "show exists a, b in real: forall x in [0, 1]: abs(a*x + b - f(x)) <= h",
    "given g in [0, 1] -> [0, 1]; "
    "show exists N in size: exists c in real^N: "
    "forall x in [0, 1]: abs(sum(c[i]*exp(i*x) for i in 1..N) - g(x)) <= 1/4",
    "given d in size; show integral(exp(-norm(x)^2/2) for x in real^d) = sqrt(2*pi)",
    "given r in [0, 1]; given n in size; show n*r^n -> 0 as n -> inf",
]


@pytest.mark.parametrize("claim", FALSE)
def test_refutes(claim):
    assert search(*claim.split("; ")).verdict == "refuted"


def test_a_function_is_matched_with_the_families_that_suit_the_other():
    found = search(
        "given f in size -> real -> real",
        "given g in real -> real",
        "assume forall k in size: f(k) is differentiable on real",
        "assume forall k in size: forall x in real: abs(f(k)(x) - g(x)) <= 1/k",
        "show g is differentiable",
    )
    assert found.witness == {"f": "k => x => sqrt(x^2 + 1 / k^2)", "g": "x => abs(x)"}


def test_no_proof_gets_more_time_than_the_search_has(monkeypatch):
    deadlines = []
    monkeypatch.setattr(
        "lemmacheck.counterexamples.functions.search.confirm",
        lambda problem, witness, budget, *_: deadlines.append(budget.deadline) or Miss("no"),
    )
    problem = parse_problem("claim example\n given f in real -> real\n show f is bounded")
    with quietly():
        FamilySearch(problem, lower(problem), lambda *_: None).run(budget := Budget.of(60, 0))
    assert deadlines and max(deadlines) <= budget.deadline


def test_finds_a_function_without_a_value():
    found = search("given f in [0, 1] -> real", "assume f is continuous", "show 1/sup(f(x)^2 for x in [0, 1]) > 0")
    assert (found.verdict, found.witness) == ("ill-defined", {"f": "x => 0"})


def test_finds_nothing_against_a_true_claim():
    assert search("given f in [0, 1] -> real", "assume f is lp(2)", "show f is integrable", effort=0) is None


@pytest.mark.parametrize(
    ("low", "high", "simplest"), [("0", "1", "1/2"), ("1/3", "1/2", "2/5"), ("-3", "5", "0"), ("-7/2", "-1", "-2")]
)
def test_simplest_between(low, high, simplest):
    assert simplest_between(Fraction(low), Fraction(high)) == Fraction(simplest)


def test_a_users_family_comes_first(tmp_path, monkeypatch):
    path = tmp_path / "mine.claims"
    path.write_text("claim mine\n given a in (0, inf)\n given f in real -> real\n let member = x => softplus(a*x)\n")
    monkeypatch.setenv(catalogue.VARIABLE, str(path))
    assert search("given f in real -> real", "show f is bounded").witness == {"f": "x => softplus(x)"}


def test_a_faulty_family_is_an_error_with_a_place(tmp_path, monkeypatch):
    path = tmp_path / "faulty.claims"
    path.write_text("\nclaim mine\n given f in real -> real\n")
    monkeypatch.setenv(catalogue.VARIABLE, str(path))
    with pytest.raises(InputError) as raised:
        catalogue.families()
    assert raised.value.place.line == 2
    assert find("x > 0", "-g", "x in real").returncode == 2


def find(*arguments):
    command = [sys.executable, "-m", "lemmacheck", "find", "--timeout", "60", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_find_prints_an_example():
    result = find("f is integrable and not f is lp(2)", "--given", "f in (0, 1] -> real")
    assert (result.returncode, result.stdout) == (0, "f = x => x^(-1/2)\n")


def test_find_looks_past_inputs_without_a_value():
    (claim,) = json.loads(find("1/x > 2", "-g", "x in real", "--json").stdout)["claims"]
    assert 0 < Fraction(claim["witness"]["x"]) < Fraction(1, 2)


def test_find_says_when_there_is_none():
    result = find("x^2 < 0", "-g", "x in real")
    assert (result.returncode, result.stdout) == (1, "")


def test_find_keeps_an_argument_within_its_clause():
    result = find("x > 0\nshow true", "-g", "x in real")
    assert result.returncode == 2
    assert "error" in result.stderr
