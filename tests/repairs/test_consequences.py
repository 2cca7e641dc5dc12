"""Which claims are checked again with a repair, and from which premises. The search is scripted."""

from lemmacheck.claims.syntax.reading import parse_problem, read_text
from lemmacheck.reports.findings import Consequence, FoundRepair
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
PROVED = {"verdict": "proved", "lemmas": []}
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


def repaired(monkeypatch, text, decide, offers=()):
    """The finding for the first claim, where the search comes back with `offers`."""
    monkeypatch.setattr(repairing._Repairing, "__call__", lambda _: [tuple(offers)])
    document, pool = read_text(text), InThisProcess()
    schedule = Schedule(pool, lambda job: Deciding(job, decide), 1)
    checks = schedule.add(document, [problem.claim.name for problem in document.problems])
    schedule.run(None)
    before = find_claims(document, checks)
    repairs = Repairs(pool, schedule, 1)
    repairs.run([checks], None)
    assert find_claims(document, checks) == before
    return repairs.added_to(before[0], checks)


def offer(name, score, is_proved):
    outcome = Outcome("proved", certificate=PROVED) if is_proved else Outcome()
    return FoundRepair((), parse_problem(f"claim {name}\nshow 0 < 1"), outcome, score=score)


def test_a_repair_reaches_through_the_claims_that_follow_from_it(monkeypatch):
    assert repaired(monkeypatch, PAPER, decide).consequences_of == {
        "fixed": (
            Consequence("direct", "follows"),
            Consequence("indirect", "follows"),
            Consequence("hard", "not shown"),
            Consequence("after_hard", "conditional", ("hard",)),
        )
    }


def test_an_unproved_repair_must_withstand_a_full_check(monkeypatch):
    def decide(job):
        yield Outcome("refuted" if job.problem.claim.name in ("broken", "false") else "open")

    offers = [
        offer("safe", 1.5, True),
        offer("false", 1.0, False),
        offer("open", 1.1, False),
        offer("third", 1.2, False),
    ]
    found = repaired(monkeypatch, "claim broken\nshow 1 < 0", decide, offers)
    assert [repair.problem.claim.name for repair in found.repairs] == ["open", "safe"]


def test_a_repair_that_serves_its_users_goes_first(monkeypatch):
    def decide(job):
        if job.problem.claim.name == "broken":
            yield Outcome("refuted")
        elif "useful" in [premise.problem.claim.name for premise in job.premises]:
            yield Outcome("proved", certificate=PROVED)

    text = "claim broken\nshow 1 < 0\nclaim user\nshow 1 < 2\nuses broken"
    found = repaired(monkeypatch, text, decide, [offer("close", 1.0, True), offer("useful", 1.3, True)])
    assert [repair.problem.claim.name for repair in found.repairs] == ["useful", "close"]
