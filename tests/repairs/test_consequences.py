"""Which claims are checked again with a repair, and from which premises. The search is scripted."""

from lemmacheck.claims.syntax.reading import read_text
from lemmacheck.reports.findings import Consequence
from lemmacheck.reports.outcome import Outcome
from lemmacheck.run import repairs as repairing
from lemmacheck.run.gaps import find_claims
from lemmacheck.run.repairs import Repairs
from lemmacheck.run.schedule import Schedule
from lemmacheck.workers.pool import Ended
from lemmacheck.workers.tasks import Deciding

PAPER = """
step broken
  show 1 < 0
claim fixed
  show 0 < 1
  repairs broken
lemma direct
  show 1 < 2
  uses broken
lemma indirect
  show 2 < 3
  uses direct
lemma hard
  show 3 < 4
  uses broken
lemma after_hard
  show 4 < 5
  uses hard
"""
NEEDS = {"direct": "fixed", "indirect": "direct", "after_hard": "hard"}


def decide(job):
    name = job.problem.claim.name
    premise = next((p for p in job.premises if p.problem.claim.name == NEEDS.get(name)), None)
    if name == "broken":
        yield Outcome("refuted")
    elif name == "fixed" or (premise and premise.certificate):
        yield Outcome("proved", certificate={"verdict": "proved"})
    elif premise:
        yield Outcome("conditional", certificate={"verdict": "conditional"}, assumes=(NEEDS[name],))


class InThisProcess:
    def __init__(self):
        self.waiting = []

    def add(self, task, then=lambda: None):
        self.waiting.append((task, then))

    def run(self, watch, total):
        while self.waiting:
            task, then = self.waiting.pop(0)
            task.result, task.end = next(iter(task.work()), None), Ended(0, 0.0, "")
            then()


def test_a_repair_reaches_through_the_claims_that_follow_from_it(monkeypatch):
    monkeypatch.setattr(repairing._Repairing, "__call__", lambda _: ())
    document, pool = read_text(PAPER), InThisProcess()
    schedule = Schedule(pool, lambda job: Deciding(job, decide), 1)
    checks = schedule.add(document, [problem.claim.name for problem in document.problems])
    schedule.run(None)
    before = find_claims(document, checks)
    repairs = Repairs(pool, schedule, 1)
    repairs.run([checks], None)

    assert find_claims(document, checks) == before
    assert repairs.added_to(before[0], checks).consequences_of == {
        "fixed": (
            Consequence("direct", "follows"),
            Consequence("indirect", "follows"),
            Consequence("hard", "not shown"),
            Consequence("after_hard", "conditional", ("hard",)),
        )
    }
