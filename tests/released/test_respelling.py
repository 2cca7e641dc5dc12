"""`ambiguous/` holds certificates that the first release wrote for notation that is now refused."""

import json
from pathlib import Path

import pytest

from lemmacheck.checkers.kernel import Rejected
from lemmacheck.checkers.verifying import verify
from lemmacheck.workers.verification import replay


def stored(name):
    return json.loads((Path(__file__).parent / "ambiguous" / f"{name}.json").read_text(encoding="utf-8"))


def replayed(certificate):
    (found,) = replay("", certificate, 60)
    return found


@pytest.mark.parametrize(
    ("name", "spelling"),
    [
        ("bars_nested", "show abs(x - abs(x)) + |t| >= 0"),
        ("undefined", "show log(abs(x)) <= abs(x)"),
        ("hidden", "let own_abs = t => t^2\n  show abs(x) >= 0"),
        ("indicator_zero", "indicator(forall i in 1..len(x): x[i] <= y[i])"),
        ("chain", "if 0 < t and forall i in 1..len(A): t <= A[i] then"),
        ("any_size", "def positive(x) = forall i in 1..len(x): x[i] > 0"),
        ("call", "if forall i in 1..len(x): x[i] = 0 then 0 else 1"),
        ("exponential", "show exp(A) > 0"),
        ("base_two", "[[2^A[i, j] for j in 1..len(A[i])] for i in 1..len(A)]"),
        ("power_t", "x^(1 * T)"),
        ("times", "show x * x >= 0"),
        ("arrows_refuted", "x > 1 implies x > 0 implies x > 1/2 implies x > 2"),
        ("commented", '"a ⇒ b"\n  given x in real\n  show x > 1 implies x > 0 implies x^2 > 1'),
        ("exponent", "show e > 0.2"),
        ("constant_vacuous", "def constant_e = e\nlemma constant_vacuous\n  assume constant_e < 1"),
        ("second_line", "assume x > 1 - 1 < y"),
    ],
    ids=lambda value: value[:16],
)
def test_the_verdict_is_verified_for_the_reading_of_the_release_spelled_out(name, spelling):
    certificate = stored(name)
    with pytest.raises(Rejected, match="cannot be read"):
        verify(certificate)
    found = replayed(certificate)
    assert (found.rejection, found.migrated, found.verdict) == ("", True, certificate["verdict"])
    assert spelling in found.statement


def test_an_open_lemma_is_shown_respelled():
    found = replayed(stored("on_an_open_lemma"))
    assert (found.verdict, found.assumes, found.migrated) == ("conditional", ("hard",), True)
    assert "<= abs(x) + 1.20206" in found.assumed_statements[0]


def test_a_wrong_verdict_does_not_survive_respelling():
    certificate = stored("exponential")
    assert not replayed({**certificate, "statement": certificate["statement"].replace("> 0", "> 1")})


def test_a_verdict_that_took_a_sphere_for_a_null_set_is_rejected_with_a_way_out():
    rejection = replayed(stored("over_a_sphere")).rejection
    assert "by its area, or by its volume, which is 0 (run over coordinates" in rejection
