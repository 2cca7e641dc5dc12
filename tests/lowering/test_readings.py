"""Statements that are easy to misread get the verdict that a mathematician gives, or none."""

import json
from pathlib import Path

import pytest
from core_tools import problem, shown, statement

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.verifying import verify
from lemmacheck.claims.core.terms import FALSE, TRUE
from lemmacheck.claims.lowering.evident import fails
from lemmacheck.claims.syntax.reading import read_file
from lemmacheck.counterexamples.witness.confirming import confirm
from lemmacheck.run.steps import derive_steps
from lemmacheck.workers.decision import decide
from lemmacheck.workers.jobs import Job

READINGS = {found.claim.name: found for found in read_file(Path(__file__).with_name("readings.claims")).problems}
BACK = "def back(l, L) = if l >= L then 1 else 2 * back(l + 1, L);"
TRIANGLE = "def triangle(k) = if k < 0 then 0 else triangle(k - 1) + k;"


def verdict(found, seconds=60):
    *_, outcome = decide(Job(found, (), seconds))
    return outcome.verdict


@pytest.mark.parametrize("name", READINGS)
def test_no_reading_gets_a_wrong_verdict(name):
    if name.startswith("must_"):
        assert verdict(READINGS[name]) == READINGS[name].claim.expect
    else:
        assert verdict(READINGS[name], 0.5) in (READINGS[name].claim.expect, "open")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("given x in real; assume x^2 < 0; 0 = 1", "proved"),
        ("given x in real; assume x^2 < 0; x = 1", "vacuous"),
        ("given x in real; assume x > 0; false", "refuted"),
        ("given p, q in [1, inf]; assume 1/p + 1/q = 1; p > 1", "refuted"),
        ("given p in [1, inf]; assume p = inf; 1/p = 0", "proved"),
        ("exists p in [1, inf]: 1/p = 0", "proved"),
        (f"{BACK} given l, L in nat; assume l < L; back(l, L) = 2 * back(l + 1, L)", "proved"),
        (f"{BACK} given L in size; back(1, L) = 2^L", "refuted"),
        (f"{TRIANGLE} given k in nat; triangle(k) = k * (k + 1) / 2", "proved"),
        ("def f(n) = if n = 1 then 1 else 2 * f(n - 1); given n in nat; f(n) > 0", "ill-defined"),
        ("given n in int; binomial(n, 3) >= 0", "refuted"),
        ("given n in nat; given k in 0..n; binomial(n, k) = binomial(n, n - k)", "proved"),
        ("log is concave", "proved"),
        ("log is concave on real", "ill-defined"),
        ("given eps in (0, inf); exists N in nat: forall n in nat: n >= N implies 1/n < eps", "proved"),
        ("given a in real; exists x in real: x = 1/a", "ill-defined"),
        ("given x in real; let y = log(x); assume x > 0; y <= x - 1", "proved"),
        ("given x in real; let y = log(x); x > -1 implies y <= x - 1", "ill-defined"),
        ("given a in real; let y = log(a); exp(a) > 1 implies prob(x > 0 and x < y for x in {1, 2}) >= 0", "proved"),
        ("integral(1/x for x in [-1, 1]) = 0", "ill-defined"),
        ("given d, n in size; 4 * n * d^2 + 2 * n^2 * d = O(n^2 * d + n * d^2) as n -> inf", "proved"),
        ("forall f in {x => sqrt(x)^2, x => abs(x)}: f is increasing", "refuted"),
        ("(x => 1/x) in {x => a/x for a in real}", "proved"),
        ("forall f in intersection([0, 1] -> real, {x => x}): f is bounded", "proved"),
    ],
)
def test_verdict(text, expected):
    assert verdict(problem(shown(text))) == expected


@pytest.mark.parametrize(
    ("text", "witness", "way_out"),
    [
        ("2 * sum(1/k for k in 1..inf) = inf", {}, "finite case"),
        ("integral(-1/x for x in (0, 1)) = -inf", {}, "take a limit"),
        ("(x => 1/x) is continuous", {}, "on (0, inf)"),
        ("given x in real; sqrt(x) -> 0 as x -> 0", {"x": "1"}, "pick a side"),
        ("given f in real -> real; assume deriv(f, 0) = 0; f(0) = 0", {"f": "abs"}, "assume that first"),
        ("given f in real -> real; assume f is differentiable on [0, 1]; deriv(f, 0) < 9", {"f": "abs"}, "one-sided"),
        ("given x in real^2; given k in 1..2; sum(x[k + 1..2]) = 0", {"x": "[0, 0]", "k": "2"}, "empty slices"),
        ("given f in real -> real; let d = deriv(f, 0); let c = d; assume c = 0; f(0) = 0", {"f": "abs"}, "that first"),
        ("given n in size; sum([i for i in 3..n]) >= 0", {"n": "1"}, "empty arrays"),
        ("given n in size; abs is polynomial(n - 2) on [0, 1]", {"n": "1"}, "at least 0"),
        ("given n in size; abs in networks(real, real, relu, n/2, 1)", {"n": "5"}, "floor"),
    ],
)
def test_a_limit_of_the_language_accuses_nobody(text, witness, way_out):
    assert way_out in confirm(problem(shown(text)), witness, Budget.of(1, 0), "ill-defined").limit


@pytest.mark.parametrize(
    ("bound", "kinds"),
    [
        ("2^d * n = O(d * n)", {"constant"}),
        ("d^2 / n = O(sqrt(d / n) + 1 / n)", {"constant"}),
        ("n - n^2 = Omega(n)", {"sign"}),
        ("-d * n = Theta(d * n)", {"sign", "constant"}),
        ("2^d * n = O(n)", set()),
        ("d * n = O(n^d + d)", set()),
        ("2^d * n = o(d * n^2)", set()),
    ],
)
def test_growth_bounds_with_a_stricter_reading(bound, kinds):
    assert {other.kind for other in statement(f"given d, n in size; show {bound} as n -> inf").stricter} == kinds
    assert not statement(f"given d, n in size; show not ({bound} as n -> inf)").stricter


@pytest.mark.parametrize(
    ("upper", "is_evident"),
    [("n - 1", True), ("n - k", True), ("2 * n + k", True), ("floor(n / 2)", True), ("n - 2", False), ("k - n", False)],
)
def test_a_binomial_in_the_triangle_needs_no_condition(upper, is_evident):
    lowered = statement(f"given n in size; show sum(binomial({upper}, 2) for k in 0..n) >= 0")
    assert (lowered.stages[-1].defined is TRUE) == is_evident


def test_a_call_under_a_guard_is_not_reused_outside_it():
    lowered = statement("def c(n) = binomial(n, 2); given n in int; show (n >= 0 implies c(n) >= 0) and c(n) >= 0")
    assert lowered.stages[-1].defined is not TRUE


def test_a_stored_accusation_of_a_let_holds_if_no_guard_excuses_it():
    certificate = json.loads(Path(__file__).with_name("let_with_too_weak_a_guard.json").read_text())
    assert verify(certificate).verdict == "ill-defined"


def test_a_witness_that_is_a_set_of_functions_has_them_on_the_declared_domain():
    text = "given S in subsets([0, 1] -> real); show forall f in S: f is increasing"
    declared = statement("show (x => abs(x)) is increasing on [0, 1]").conclusion
    assert statement(text, S="{abs}").conclusion is declared
    text = "given T in subsets(subsets([0, 1] -> real)); show forall S in T: forall f in S: f is increasing"
    assert statement(text, T="{{abs}}").conclusion is declared


@pytest.mark.parametrize(
    ("text", "witness"),
    [
        ("given f in {x => a/x for a in real}; f is odd", {"f": "x => if x = 0 then 5 else 1/x"}),
        ("given g in [0, 1] -> real, f in {x => a*x for a in {1}}; f is not bounded", {"g": "x => x", "f": "g"}),
        (
            "given g in [0, 1] -> real, S in subsets({x => x}); forall f in S: f is not bounded",
            {"g": "x => x", "S": "{g}"},
        ),
    ],
)
def test_a_witness_stands_for_a_member_of_a_family_only_where_they_were_compared(text, witness):
    stage = statement(shown(text), **witness).stages[-1]
    assert fails(stage.defined)
    assert stage.fault is FALSE


@pytest.mark.parametrize(
    ("value", "goal"),
    [
        ("abs", "{g in [0, 1] -> real: g(0) = 0}: f is increasing"),
        ("abs", "up_to(1): f is increasing"),
        ("k => abs", "nat -> up_to(1): f(0) is increasing"),
        ("{abs}", "subsets(up_to(1)): forall g in f: g is increasing"),
    ],
)
def test_a_taken_function_has_the_domain_of_its_exists(value, goal):
    text = f"def up_to(a) = [0, a] -> real; take f = {value}; show exists f in {goal}"
    (step,) = derive_steps(problem(text))
    assert verdict(step.problem) == "proved"


def test_a_step_does_not_answer_for_a_let_that_it_does_not_use():
    (step,) = derive_steps(problem("given x in real; let y = log(x); have x^2 >= 0; show x > 0 implies y < x"))
    assert verdict(step.problem) == "proved"
