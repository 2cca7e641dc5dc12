"""The evidence under a refutation."""

import pytest

from lemmacheck.checkers.budget import Budget
from lemmacheck.claims.syntax.printing import show
from lemmacheck.claims.syntax.reading import parse_problem
from lemmacheck.counterexamples.witness import explaining
from lemmacheck.counterexamples.witness.confirming import confirm
from lemmacheck.counterexamples.witness.scenes import Scene


@pytest.fixture
def evidence(monkeypatch):
    monkeypatch.setenv("LEMMACHECK_RAISE", "1")

    def run(clauses, seconds=300, **witness):
        problem = parse_problem(f"def low(t) = forall s in [0, 1]: s <= t\nclaim c\n{clauses}")
        found = confirm(problem, witness, Budget.of(60))
        *_, last = explaining.explained(problem, found.witness, found.evaluations, seconds)
        assert [e.holds for e in last.evaluations] == [e.holds for e in found.evaluations]
        return [
            line
            for e in last.evaluations
            for line in (
                *(f"at {show(r.term)} = {r.value}" for r in e.at),
                *(f"with {show(r.term)} = {r.value}" for r in e.instance),
                *(f"{show(r.term)} {'=' if r.exact else '~'} {r.value}" for r in e.readings),
                *map(show, e.because),
                e.remark,
            )
        ]

    return run


ON_THE_LINE = "given f in real -> real\n"


@pytest.mark.parametrize(
    ("clauses", "witness", "lines"),
    [
        ("show forall k in 1..4: k^2 <= 10", {}, ["at k = 4", "k^2 = 16"]),
        ("show 1 > 0 and not (exists k in 1..4: k^2 = 9)", {}, ["at k = 3"]),
        ("given a in size -> real\nshow a is bounded", {"a": "k => log(k)"}, ["abs(a(x)) -> inf as x -> inf"]),
        ("given x in real\nshow x^2 > 1 iff x > 1", {"x": "-2"}, ["x^2 > 1", "not x > 1"]),
        ("let B = sup(x^2 for x in [0, 2])\nshow B - 1 < 3", {}, ["B = 4", "B - 1 = 3"]),
        ("show low(99/100)", {}, ["at s = 1"]),
        ("show 1/2 * sup(1 - abs(y) for y in [0, 1]) = 1", {}, ["sup(1 - abs(y) for y in [0, 1]) = 1"]),
        ("show integral(exp(-x^2) for x in [0, 1]) >= 1", {}, ["integral(exp(-x^2) for x in [0, 1]) ~ 0.747"]),
        ("show exists x in real: x^2 + 1 <= 1/2", {}, ["inf(x^2 + 1 for x in real) = 1"]),
        (
            "given n in size\nshow sum(k * (n - k + 1) for k in 0..n) = O(n) as n -> inf",
            {"n": "1"},
            ["sum(k * (n - k + 1) for k in 0..n) = Theta(n^3) as n -> inf"],
        ),
        (
            "given x in (0, 1)\nshow 1 - cos(x) = O(x^3) as x -> 0+",
            {"x": "1/2"},
            ["1 - cos(x) = Theta(x^2) as x -> 0+"],
        ),
        ("given n in size\nshow n * 2^n = O(2^n) as n -> inf", {"n": "1"}, ["n * 2^n / 2^n -> inf as n -> inf"]),
        ("show exists C in real: forall n in size: n^2 + n <= C * n", {}, ["n^2 + n = Theta(n^2) as n -> inf"]),
        (
            "given f in (0, 1] -> real\nassume f is integrable\nshow f is bounded",
            {"f": "x => x^(-1/2)"},
            ["integral(abs(f(x)) for x in (0, 1]) = 2", "abs(f(x)) -> inf as x -> 0+"],
        ),
        (
            ON_THE_LINE + "assume f is continuous\nshow f is differentiable",
            {"f": "x => abs(x)"},
            ["it is composed of continuous functions", "(f(x) - f(0)) / (x - 0) -> -1 as x -> 0-"],
        ),
        (ON_THE_LINE + "show f is continuous", {"f": "x => indicator(x >= 1)"}, ["f(x) -> 0 as x -> 1-", "f(1) = 1"]),
        (
            ON_THE_LINE + "assume f is convex and f is continuous\nshow f is odd",
            {"f": "x => x^2"},
            ["forall x in real: deriv(f, x, 2) >= 0", "it is composed of continuous functions", "f(-x) = 1"],
        ),
        (
            ON_THE_LINE + "assume f is lipschitz and f is lipschitz(3)\nshow f is bounded",
            {"f": "x => 2 * x"},
            ["f is lipschitz(2)", "forall x in real: abs(deriv(f, x)) <= 3"],
        ),
        ("show exists M in real: forall x in real: x <= M", {}, ["forall M in real: M + 1 > M"]),
        ("show exists x in real: x^2 + x + 1 = 0", {}, ["forall x in real: x^2 + x + 1 > 0"]),
        ("show exists x in real: x > 1 and x^3 < x", {}, ["with x = 2", "x^3 = 8"]),
        ("given n in size\nshow (-1)^n -> 1 as n -> inf", {"n": "1"}, ["forall k in size: (-1)^(2 * k + 1) = -1"]),
        (
            "given x in real\nshow cos(x) -> 0 as x -> inf",
            {"x": "1"},
            ["forall k in size: cos(2 * pi * k) = 1"],
        ),
        ("given f in real^2 -> real^2\nshow f is lipschitz(1)", {"f": "x => 2 * x"}, ["norm(f(x) - f(y)) = 2"]),
        (
            "given f in real^2 -> real\nassume f is convex\nshow f is bounded",
            {"f": "x => x[2]^2"},
            ["forall x in real^2: hessian(f, x) is psd", "abs(f([0, x])) -> inf as x -> inf"],
        ),
        ("show [[1, 2], [2, 4]] is invertible", {}, ["det([[1, 2], [2, 4]]) = 0"]),
        ("show sum(1 / k for k in 1..inf) < inf", {}, ["sum(1 / k for k in 1..inf) = inf"]),
    ],
)
def test_a_failure_is_explained(evidence, clauses, witness, lines):
    assert set(lines) <= set(evidence(clauses, **witness))


def test_a_near_miss_is_not_passed_off_as_exact(evidence):
    term = "sup(1 + 1e-9 - y^2 for y in [-1, 1])"
    assert f"{term} = 1" not in evidence(f"show {term} <= 1/2", seconds=1)


def test_no_equation_is_tried_that_quadrature_rules_out(evidence, monkeypatch):
    tried, proves = [], Scene.proves
    monkeypatch.setattr(Scene, "proves", lambda scene, claim: tried.append(show(claim)) or proves(scene, claim))
    term = "integral(sin(x) * exp(cos(x)) for x in [0, 1])"
    assert {f"{term} ~ 1.00", f"abs({term} - 1) ~ 0.00176"} <= set(evidence(f"show abs({term} - 1) <= 1e-3"))
    assert not any(" = " in claim for claim in tried)
