"""A step is checked against its premises as assumptions, and their proofs are linked in afterwards."""

import pytest

import lemmacheck
from lemmacheck.checkers.verifying import verify
from lemmacheck.claims.syntax.reading import parse_problem
from lemmacheck.run.steps import derive_steps
from lemmacheck.workers.jobs import Job, Premise

PAPER = """
cited reflection
  given x in (0, 1)
  show gamma(x) * gamma(1 - x) * sin(pi * x) = pi

lemma growth
  given n in nat
  show sum(2 * k for k in 1..n) = n^2 + n

lemma main
  uses reflection, growth
  given x in (0, 1), n in nat
  let r = gamma(x) * gamma(1 - x) * sin(pi * x)
  let s = sum(2 * k for k in 1..n)
  have s = n^2 + n
  have s >= n
  have r = pi
  have r + s > n + 3
  show r + s > 3
"""
LONG = "lemma long\n given a in nat -> real\n assume a(0) <= 0 and forall k in nat: a(k + 1) <= a(k) + 1\n"


@pytest.mark.parametrize("runs", [1, 2], ids=["fresh", "cached"])
def test_a_linked_step_is_what_the_kernel_says_of_its_certificate(runs):
    for _ in range(runs):
        steps = lemmacheck.check(PAPER, timeout=20)["main"].steps
    assert [step.verdict for step in steps] == ["proved", "proved", "conditional", "conditional"]
    assert steps[0].axioms and steps[0].cached == (runs == 2)
    for step in steps:
        kernel = verify(step.certificate)
        assert (kernel.verdict, kernel.assurance) == (step.verdict, step.assurance)
        assert (kernel.axioms, kernel.assumes) == (tuple(step.axioms), tuple(step.assumes))


def test_a_long_proof_first_gets_its_recent_steps_and_those_that_name_something():
    lines = [" obtain m in nat: m > 3", *(f" have a({k}) <= {k}" for k in range(1, 30)), " show a(29) <= 29"]
    problem = parse_problem(LONG + "\n".join(lines))
    premises = tuple(Premise(step.problem, None, is_step=True, is_linked=True) for step in derive_steps(problem))
    assert Job(problem, premises).with_recent_steps().premises == (premises[0], *premises[-6:])
    assert Job(problem, premises[:12]).with_recent_steps() is None


def test_a_step_of_a_long_proof_may_still_need_an_early_one():
    early = " have a(1) <= 1\n have a(2) <= 2\n have a(3) <= 3\n have a(4) <= 4\n have a(5) <= 5\n have a(6) <= 6\n"
    idle = "".join(f" have a({k})^2 >= 0\n" for k in range(8))
    (result,) = lemmacheck.check(f"{LONG}{early}{idle} show a(7) <= 7\n", timeout=60, cache=False)
    assert result.verdict == "proved"
