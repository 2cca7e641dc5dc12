"""Induction, witnesses and instances: a true claim for each, and a false one close to it."""

import pytest

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.certifying import certify
from lemmacheck.claims.lowering.statement import lower
from lemmacheck.claims.syntax.grammar import room_to_recurse
from lemmacheck.claims.syntax.reading import parse_problem
from lemmacheck.run.steps import derive_steps
from lemmacheck.workers.jobs import Job, Premise
from lemmacheck.workers.premises import Proof

DEFINITIONS = """
def total(x, k, s) = if k = 0 then s else total(x, k - 1, s + x[k])
def hop(f, q, k) = if k = 0 then q else f[hop(f, q, k - 1)]
"""
VECTORS = "given n in size; given x, y in real^n"
DESCENT = "given d in size; given t in nat; given x, g in nat -> real^d; assume forall s in nat: x(s + 1) = x(s) - g(s)"

#: For each rule: the clauses before the conclusion, a true conclusion, and a false one. Steps are taken on trust.
CASES = {
    "induction.induction, on a recurrence": (
        "given d in size; given t in nat; given x in nat -> real^d; assume forall s in nat: x(s + 1) = 2 * x(s)",
        "x(t) = 2^t * x(0)",
        "x(t) = 2 * x(0)",
    ),
    "induction.induction, downwards": (
        "given L in size; given l in 0..L; given g, w in nat -> real; assume forall j in 1..L: g(j - 1) = w(j) * g(j)",
        "g(l) = prod(w(j) for j in l + 1..L) * g(L)",
        "g(l) = prod(w(j) for j in l..L) * g(L)",
    ),
    "induction.induction, with an accumulator": (
        f"{VECTORS}; given s in real",
        "total(x, n, s) = s + sum(x)",
        "total(x, n, s) = sum(x)",
    ),
    "induction.induction, over a prefix": (
        "given L in size; given a in nat -> real; assume forall l in 1..L: a(l) <= a(l - 1) + 1 / L",
        "a(L) <= a(0) + L * (1 / L)",
        "a(L) <= a(0) + 1 / L",
    ),
    "unfolding.last_step": (DESCENT, "norm(x(t + 1) - x(t)) = norm(g(t))", "norm(x(t + 1) + x(t)) = norm(g(t))"),
    "invariants.index_range": (
        "given N in size; given k in nat; given f in (1..N)^N; given q in 1..N",
        "f[hop(f, q, k)] <= N",
        "f[hop(f, q, k)] < N",
    ),
    "invariants.strengthening": (
        "given n in nat",
        "sum(j / 2^j for j in 1..n) <= 2",
        "sum(j / 2^j for j in 1..n) <= 1",
    ),
    "extremes.best_index": (
        f"{VECTORS}; assume sum(x) <= sum(y)",
        "exists i in 1..n: x[i] <= y[i]",
        "exists i in 1..n: x[i] < y[i]",
    ),
    "extremes.averaging": (
        f"{VECTORS}; given p in simplex(n)",
        "exists i in 1..n: x[i] <= dot(p, x)",
        "exists i in 1..n: x[i] <= dot(y, x)",
    ),
    "extremes.first_or_last": (
        f"{VECTORS}; assume x != y",
        "exists k in 1..n: x[k] != y[k] and (forall i in 1..k - 1: x[i] = y[i])",
        "exists k in 1..n: x[k] != y[k] and (forall i in 1..k: x[i] = y[i])",
    ),
    "existentials.entry_by_entry": (
        VECTORS,
        "exists u, v in [0, inf)^n: x = u - v",
        "exists u, v in [0, inf)^n: x = u + v",
    ),
    "existentials.guarded": (
        "given x, y in real",
        "exists t in real: (x < y implies x < t < y) and (y < x implies y < t < x)",
        "exists t in real: (x <= y implies x < t < y) and (y < x implies y < t < x)",
    ),
    "existentials.listed": (VECTORS, "exists s in {-1, 1}^n: s * x = abs(x)", "exists s in {-1, 1}^n: s * x > 0"),
    "existentials.determined": (
        "given n, m in size",
        "exists q, r in nat: n = q * m + r and r < m",
        "exists q, r in size: n = q * m + r and r < m",
    ),
    "witnesses.guessing, between families": (
        f"{VECTORS}; assume forall i, j in 1..n: x[i] < y[j]",
        "exists t in real: forall i in 1..n: x[i] < t < y[i]",
        "exists t in real: forall i in 1..n: y[i] < t < x[i]",
    ),
    "witnesses.taken": (
        f"{VECTORS}; take u = x + y; take v = [x[1], 0]",
        "exists u in real^n, v in real^2: u[1] = v[1] + v[2] + y[1]",
        None,
    ),
    "instances.instance": (
        f"{VECTORS}; given f in real^n -> real; assume forall u in real^n: f(u) <= norm(u)",
        "f(x - 2 * y) <= norm(x - 2 * y)",
        "f(x - 2 * y) <= norm(x)",
    ),
    "instances.at_arrays": (
        f"{VECTORS}; given f in real^n -> real; assume forall u in real^n: f(u) <= dot(u, x)",
        "f(x + y) + f(x - y) <= 2 * dot(x, x)",
        "f(x + y) + f(x - y) <= dot(x, x)",
    ),
    "calculation.calculating": (
        f"{VECTORS}; given c in [1, inf); assume dot(x, y) < c + sum(x) and c + sum(x) <= c^2 + c - 1; have c > 0",
        "dot(x, y) < 2 * c^2",
        "dot(x, y) < c^2",
    ),
}


def search(clauses, show, seconds):
    problem = parse_problem("\n".join([DEFINITIONS, "claim c", *clauses.split("; "), f"show {show}"]))
    with room_to_recurse():
        premises = tuple(Premise(step.problem, None, is_step=True) for step in derive_steps(problem))
        statement = lower(problem)
        proof = Proof(Job(problem, premises), statement)
        theorem = proof.find(statement.proved(), Budget.of(seconds, 0))
        return theorem and (certify(problem, "proved", theorem, lemmas=proof.lemmas), proof.search.winners(theorem))


@pytest.mark.parametrize("method", CASES)
def test_the_true_claim_is_proved(method):
    clauses, true, _ = CASES[method]
    certified, winners = search(clauses, true, seconds=10)
    assert certified.judgement.verdict in ("proved", "conditional")
    assert method.split(",")[0] in (*winners, "instances.at_arrays")  # A normalising rule is not recorded.


@pytest.mark.parametrize("method", [method for method, case in CASES.items() if case[2]])
def test_the_false_claim_is_not_proved_even_when_no_sample_warns(method, no_sample_warns):
    clauses, _, false = CASES[method]
    assert search(clauses, false, seconds=0.05) is None
