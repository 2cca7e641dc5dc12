"""The search itself, with rules that are made for each test."""

import subprocess
import sys

import pytest
from engine_tools import goal_of

from lemmacheck.checkers.budget import Budget, OutOfTime
from lemmacheck.checkers.engine import registry, solver
from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.registry import algorithm, rule
from lemmacheck.checkers.engine.search import Search
from lemmacheck.checkers.kernel import rules
from lemmacheck.claims.core.terms import implies, le, lt, var
from lemmacheck.claims.syntax.reading import parse_problem
from lemmacheck.workers.decision import decide_within, proof
from lemmacheck.workers.jobs import Job

x = var("x")
SQUARE = le(0, x**2)


@pytest.fixture
def no_rules():
    registered = dict(registry.RULES)
    registry.RULES.clear()
    registry.entries.cache_clear()
    yield
    registry.RULES.clear()
    registry.RULES.update(registered)
    registry.entries.cache_clear()


def run(claim, *hypotheses, search=None):
    search = search or Search()
    return search.run(Goal(search.context(hypotheses), claim), Budget.of(60, 0))


def by_sign(tried, cost=5):
    @algorithm(cost)
    def sign(goal):
        tried.append(goal.claim)
        return rules.sign(goal.claim.args[1])


def test_a_context_finds_what_was_proved_with_fewer_hypotheses(no_rules):
    by_sign(tried := [])
    search = Search()
    assert run(SQUARE, search=search).formula is SQUARE
    assert run(SQUARE, lt(x, 1), search=search).formula is implies(lt(x, 1), SQUARE)
    assert tried == [SQUARE]
    assert search.context([lt(x, 1), SQUARE]) is search.context([SQUARE, lt(x, 1), SQUARE])


def test_a_loop_is_cut_and_the_next_rule_gets_its_turn(no_rules):
    rule(1)(lambda goal: [Step([goal])])
    by_sign([])
    assert run(SQUARE).formula is SQUARE


@pytest.mark.parametrize(("kind", "is_proved"), [("unsafe", True), ("safe", False)])
def test_nothing_is_tried_after_a_safe_rule(no_rules, kind, is_proved):
    rule(1, kind=kind, nests="never")(lambda goal: [Step([goal.showing(le(0, x))])])
    by_sign([])
    assert bool(run(SQUARE)) == is_proved


def test_samples_drop_a_false_guess_before_any_rule_sees_it(no_rules):
    rule(1, tries=1, nests="never")(lambda goal: [Step([goal.showing(claim)]) for claim in (le(0, x), SQUARE)])
    by_sign(tried := [])
    assert run(le(-(x**2), 0))
    assert tried == [SQUARE]


def test_a_failed_step_costs_the_kernel_nothing(no_rules):
    rule(1, nests="never")(lambda goal: [Step([goal.showing(le(0, x))], [lambda: pytest.fail("it was built")])])
    assert run(SQUARE) is None


def test_an_exception_in_a_rule_is_raised_under_test_and_counted_otherwise(no_rules, monkeypatch):
    algorithm(1)(lambda goal: len(goal.claim))
    by_sign([])
    with pytest.raises(TypeError):
        run(SQUARE)
    monkeypatch.delenv("LEMMACHECK_RAISE")
    assert run(SQUARE, search=(search := Search()))
    assert [fault.split()[0] for fault in search.faults] == ["TypeError"]


def test_a_side_condition_of_one_theory_is_proved_by_another():
    goal = goal_of(
        "given n in size\ngiven v in real^n\ngiven t in real\nshow exp(-(norm(v, 1) - v[1] + 1) * t) -> 0 as t -> inf"
    )
    winners = goal.context.search.winners(goal.prove())
    assert "limits.holds" in winners and any(name.startswith("loop.") for name in winners)


def outcome(clauses, seconds=3):
    *_, last = decide_within(Job(parse_problem(f"claim c\n{clauses}"), is_traced=True), Budget.of(seconds))
    return last


def test_an_open_claim_shows_the_smallest_goal_that_failed_and_why():
    found = outcome("given x in (0, 1)\nshow x^2 <= x and gamma(x) * gamma(1 - x) * sin(pi * x) >= pi", seconds=2)
    assert found.learned["goal"].startswith("The goal that was left is gamma(x) * gamma(1 - x)")
    assert any(line.strip().startswith("open: gamma(x)") for line in found.trace)
    assert any(line.strip().startswith("not by ") for line in found.trace)


def test_the_same_search_is_the_same_work_in_every_process():
    script = """
from lemmacheck.checkers import work
from lemmacheck.checkers.budget import Budget, OutOfTime
from lemmacheck.checkers.proving import prove
from lemmacheck.claims.lowering.statement import lower
from lemmacheck.claims.syntax.reading import parse_problem
claim = "claim c\\ngiven n in size\\ngiven x in real^n\\nshow logsumexp(x) <= max(x) + log(n)"
assert prove(lower(parse_problem(claim)).proved(), Budget.of(60, 1))
print(work.done())
"""
    first, second = (subprocess.check_output([sys.executable, "-c", script], text=True) for _ in range(2))
    assert first == second and float(first) > 0


@pytest.mark.parametrize(("needs", "tries"), [(0.5, 2), (0, 1)])
def test_only_what_failed_for_lack_of_work_is_tried_again(no_rules, needs, tries):
    tried = []

    @algorithm(5)
    def failing(goal):
        tried.append(goal.claim)
        if goal.budget.seconds_left < needs:
            raise OutOfTime

    search = Search()
    for seconds in (0.1, 60):
        assert search.run(Goal(search.context(), SQUARE), Budget.of(seconds, 0)) is None
    assert len(tried) == tries


def test_guesses_that_samples_drop_do_not_outlast_the_budget(no_rules):
    guessed = []

    @rule(5, tries=1)
    def guessing(goal):
        for k in range(1, 2000):
            guessed.append(k)
            yield Step([goal.showing(le(k, -(x**2)))])

    search = Search()
    assert search.run(Goal(search.context(), SQUARE), Budget.of(0.02, 0)) is None
    assert 0 < len(guessed) < 1000


@pytest.mark.parametrize(
    "clauses",
    [
        "given d in nat\ngiven K in subsets(real^(d, d))\ngiven Z in K\nshow frobenius(Z) < 0",
        "show sum(2 * k / 2^k for k in 0..inf) <= 3",
        "given d in nat\nshow integral(0 for x in real^d) = 0",
        "given x in real\nshow exists s in [1, inf): forall t in [1, inf): s < x",
    ],
)
def test_no_search_breaks_at_an_edge(clauses):
    problem = parse_problem(f"claim c\n{clauses}")
    assert proof((), problem, Budget.of(0.3, 1)) is None
    assert [*decide_within(Job(problem), Budget.of(0.5))][-1].verdict != "proved"


def test_a_question_that_broke_off_leaves_nothing_in_the_solver(monkeypatch):
    def breaking(*_):
        raise RecursionError

    with monkeypatch.context() as patch, pytest.raises(RecursionError):
        patch.setattr(solver, "checked", breaking)
        solver.solve([lt(x, 0)], Budget.of(1))
    assert solver.solve([lt(0, x)], Budget.of(1)).status == "sat"
