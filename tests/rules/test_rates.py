"""Rates: what they mean, the constants that are found, and the families along which they fail."""

import pytest

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.kernel import Rejected
from lemmacheck.checkers.kernel.replay import obligation
from lemmacheck.claims.errors import InputError
from lemmacheck.claims.lowering.statement import lower
from lemmacheck.claims.syntax.printing import show, show_claim
from lemmacheck.claims.syntax.reading import parse_problem
from lemmacheck.counterexamples.search import Search
from lemmacheck.workers.decision import proof


def problem(text):
    return parse_problem("lemma rate\n  given " + text.replace("; ", "\n  "))


def refutation(text):
    claim = problem(text)
    return Search(claim, lower(claim)).run(Budget.of(4, 0))


@pytest.mark.parametrize(
    "text",
    [
        "n in 2..inf; show log(n)^3 ≲ sqrt(n)",
        "N in size, a, b in real; assume a ≲ 1/N and b <~ N^(-2); show a + b ≲ 1/N",
        "eps in (0, 1), d in size; show exists N in size: N^d ≲[d] eps^(-d) and 1/N <= eps",
        "n in nat, x in [0, 1]; show n * x + n^2 ≲ n^2",
    ],
)
def test_a_constant_is_found(text):
    assert proof((), problem(text), Budget.of(5, 0)).verdict == "proved"


@pytest.mark.parametrize(
    ("text", "family", "order"),
    [
        ("d, n in size; show d * n ≲ n", {"d": "m"}, "d * n ≳ m * n"),
        ("N, w, d in size; assume w ≲[d] N; show w ≲ N", {"w": "m"}, "w ≳ m * N"),
        ("n, k in size; show k * n ≲[k] k; witness k = 2, n = j^2 for j in size", {"n": "j^2"}, "k * n ≳ j^2 * k"),
    ],
)
def test_a_false_rate_gets_a_family_and_its_order(text, family, order):
    (evaluation,) = refutation(text).evaluations
    assert {show(reading.term): reading.value for reading in evaluation.at} == family
    assert list(map(show, evaluation.because)) == [order]


def test_a_constant_may_not_follow_an_input():
    claim = problem("a, b in size; show a ≲[b] 1")
    assert proof((), claim, Budget.of(0.3, 0)) is None
    with pytest.raises((InputError, Rejected), match="cannot vary with `a`"):
        obligation(problem("a, b in size; show b ≲[b] 1"), "refuted", {"a": "1", "b": "a"}, None)


def test_a_let_that_is_guarded_does_not_narrow_the_inputs():
    claim = problem("x in [0, 1], n in size; let y = x / x; show (if x = 0 then n else y) ≲ 1")
    assert proof((), claim, Budget.of(0.5, 0)) is None


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("n in size; show not n ≲ 1", "cannot stand here"),
        ("n in size; show forall k in size: k ≲ n", "cannot stand here"),
        ("n in size; let k = n; show n ≲[k] 1", "`given` names only"),
        ("n in size; show exists n in size: n ≲[n] 1", "`given` names only"),
        ("n in size, x in real^n; show norm(x) ≲[x] 1", "depends on `n`"),
        ("a, b in size; show a ≲[a] 1 and b ≲[b] 1", "must include"),
        ("n, w in size; assume w ≲ n; show w / n^2 -> 0 as n -> inf", "both a rate and a limit"),
    ],
)
def test_a_rate_out_of_place_is_refused(text, words):
    with pytest.raises(InputError, match=words):
        lower(problem(text))


def test_a_family_is_printed_as_it_was_read():
    claim = problem("n, d in size; show n ≲ d; witness d = 1, n = m for m in size").claim
    assert parse_problem(show_claim(claim)).claim.family == claim.family is not None
