"""Gives the search for repairs its prover. This runs in a worker, and each result replaces the one before."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from lemmacheck.checkers.budget import Budget
from lemmacheck.claims.syntax import Name, Problem
from lemmacheck.counterexamples.repairs.detours import through_two_norms
from lemmacheck.counterexamples.repairs.needless import needless
from lemmacheck.counterexamples.repairs.search import RepairSearch
from lemmacheck.reports.findings import FoundRepair, Pruning
from lemmacheck.reports.outcome import Outcome
from lemmacheck.workers.decision import proof
from lemmacheck.workers.jobs import Job, Premise


def find_repairs(job: Job, failure: Outcome) -> Iterator[tuple[FoundRepair, ...]]:
    sys.set_int_max_str_digits(0)
    budget, sent = Budget.of(job.seconds), None
    search = RepairSearch(job.problem, failure.witness or {}, failure.verdict == "refuted", partial(_prove, job))
    for offers in search.offers(budget):
        if offers != sent:
            sent = offers
            yield tuple(
                FoundRepair(changes, _with_uses(problem, outcome, job), outcome or Outcome())
                for changes, problem, outcome in offers
            )


def find_needless(job: Job) -> Iterator[Pruning]:
    sys.set_int_max_str_digits(0)
    proofs: list[tuple[Problem, Outcome]] = []

    def prove(stronger: Problem, budget: Budget) -> Outcome | None:
        if outcome := proof(job.premises, stronger, budget):
            proofs.append((stronger, outcome))
        return outcome

    for unneeded in needless(job.problem, prove, Budget.of(job.seconds)):
        yield Pruning(unneeded, *proofs[-1])


def _prove(job: Job, problem: Problem, budget: Budget) -> Outcome | None:
    premises = job.premises
    for step in through_two_norms(problem) if budget.effort == 2 else ():
        if not (outcome := proof(job.premises, step, budget.share(0.9))):
            break
        premises += (Premise(step, outcome.certificate, is_step=True),)
    return proof(premises, problem, budget)


def _with_uses(problem: Problem, outcome: Outcome | None, job: Job) -> Problem:
    """Pasted into the file, it needs the lemmas that its proof leant on."""
    lemmas = outcome.certificate["lemmas"] if outcome and outcome.certificate else ()
    leant_on = {lemma["statement"] for lemma in lemmas}
    uses = tuple(Name(premise.problem.claim.name) for premise in job.premises if premise.problem.text in leant_on)
    return replace(problem, claim=replace(problem.claim, uses=uses))
