import pytest

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.certifying import recorded
from lemmacheck.checkers.explaining import explanation, remark
from lemmacheck.checkers.kernel import records, rules
from lemmacheck.checkers.kernel.theorem import steps
from lemmacheck.checkers.polynomial.lifting import lift
from lemmacheck.claims.core.terms import and_, le, var
from lemmacheck.claims.lowering.statement import lower
from lemmacheck.claims.syntax.reading import parse_problem


def formula(text):
    givens = "given x, y, z, w in real\ngiven n, m in int\ngiven P in int -> bool"
    return lower(parse_problem(f"lemma t\n{givens}\nshow {text}\n")).as_lemma


def debts(theorem):
    return sum(step.rule == "solver" for step in steps(theorem))


TRUE = [
    "x < y and y <= z implies x < z",
    "x + y = 1 and x - y = 0 implies 2 * x = 1",
    "x <= y and y <= x implies x = y",
    "abs(x + y + z) <= abs(x) + abs(y) + abs(z)",
    "abs(max(x, y) - max(z, w)) <= max(abs(x - z), abs(y - w))",
    "(if x > 0 then y else z) <= max(y, z)",
    "n < m implies n + 1 <= m",
    "n != 0 implies n^2 >= 1",
    "(P(1) or x > 0) and (not P(1) or x > 1) implies x > 0",
    "x > 0 and y > 0 implies x * y > 0",
    "x * y = 0 implies x = 0 or y = 0",
    "x * y <= (x^2 + y^2) / 2",
    "abs(x * y) <= (x^2 + y^2) / 2",
    "abs(x) <= 1 and abs(y) <= 1 implies abs(x * y) <= 1",
    "0 <= x <= y implies x^3 <= y^3",
    "x^2 + y^2 = 0 implies x = 0",
    "exp(x) + exp(-x) >= 2",
    "exp(x / 2) <= 1 implies exp(x) <= 1",
    "sqrt(2) < 1.415",
    "sqrt(x^2 + y^2) <= abs(x) + abs(y)",
    "x > 0 and x * (1 / x) = 1 implies x + 1 / x >= 2",
    "0 < x < y and x * (1 / x) = 1 and y * (1 / y) = 1 implies 1 / y < 1 / x",
    "x >= 0 and sqrt(x)^2 = x implies 2 * sqrt(x) <= 1 + x",
    "x * z = 1 and y * w = 1 implies z - w = (y - x) * z * w",
]
FALSE = [
    "x <= y implies x < y",
    "n < x implies n + 1 <= x",
    "x * y <= x^2 + y^2 - 1e-12",
    "x^2 > 0",
    "x * (1 / x) = 1",
    "sqrt(2) < 1.414",
    "x <= y implies x^2 <= y^2",
    "P(1) or x > 0",
]


@pytest.mark.parametrize("text", TRUE)
def test_a_true_step_is_lifted_and_replays(text):
    lifted = lift(rules.solver(formula(text), []), Budget.of(60))
    assert debts(lifted) == 0
    assert list(records.read(recorded(lifted)))[-1].formula is formula(text)


@pytest.mark.parametrize("text", FALSE)
def test_a_false_step_stays_a_debt(text):
    step = rules.solver(formula(text), [])
    assert lift(step, Budget.of(60, effort=1)) is step


def test_dependent_steps_are_rebuilt_with_their_remarks():
    x = var("x")
    inner = remark(rules.solver(le(2 * x, x**2 + 1), []), "inner")
    outer = rules.solver(le(2 * x, x**2 + 2), [inner])
    whole = remark(rules.tautology(and_(inner.formula, outer.formula), [inner, outer]), "whole")
    lifted = lift(whole, Budget.of(60))
    assert (lifted.formula, debts(lifted)) == (whole.formula, 0)
    assert {"inner", "whole"} <= set(explanation(lifted))


def test_without_time_the_theorem_comes_back_as_it_was():
    step = rules.solver(formula(TRUE[0]), [])
    assert lift(step, Budget.of(0)) is step
