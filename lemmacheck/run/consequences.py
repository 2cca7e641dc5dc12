"""What follows from a repair: the claims that rest on the failure are checked again, with the repair in its place."""

from collections.abc import Iterable, Iterator

from lemmacheck.claims.syntax import Problem, Show
from lemmacheck.reports.findings import FAILED, Consequence
from lemmacheck.reports.outcome import Outcome
from lemmacheck.run.schedule import Check, Statement
from lemmacheck.workers.pool import Task


class Rechecks:
    def __init__(self) -> None:
        #: For a failed statement, by its `id`, and the text of a repair: the copy of each check that rests on it.
        self._copies: dict[tuple[int, str], dict[Check, Check]] = {}

    def of_claim(self, broken: Check, repair: Problem, outcome: Outcome, checks: Iterable[Check]) -> Iterator[Check]:
        """The checks to run. `checks` is in dependency order."""
        stand_in = Check(repair, broken.rank, [], [], [_settled(repair, outcome)], done=1)
        copies = self._copies.setdefault((id(broken.statements[-1]), repair.text), {broken: stand_in})
        for check in checks:
            if check not in copies and not check.error and any(used in copies for used in check.used):
                copies[check] = _undone(check, [copies.get(used, used) for used in check.used], check.statements)
                yield copies[check]

    def of_step(self, check: Check, step: Statement, repair: Problem, outcome: Outcome) -> Iterator[Check]:
        """The step's own claim, with the repair as that step."""
        if (key := (id(step), repair.text)) not in self._copies:
            statements = [_settled(repair, outcome) if old is step else old for old in check.statements]
            self._copies[key] = {check: _undone(check, check.used, statements)}
            yield self._copies[key][check]

    def consequences(self, failed: Statement, repair: Problem, users: Iterable[Check]) -> tuple[Consequence, ...]:
        copies = self._copies.get((id(failed), repair.text), {})
        return tuple(_consequence(user, copies[user]) for user in users if user in copies)


def _settled(problem: Problem, outcome: Outcome) -> Statement:
    return Statement(problem, Task(problem.claim.name, tuple, 0, result=outcome))


def _undone(check: Check, used: list[Check], statements: list[Statement]) -> Check:
    """A copy in which whatever might gain is to be done again."""
    can_gain = _has_statement(check) and check.outcome.verdict in ("open", "conditional")
    again = [
        Statement(old.problem) if can_gain and old.outcome.verdict in ("open", "conditional") else old
        for old in statements
    ]
    return Check(check.problem, check.rank, used, check.steps, again)


def _consequence(before: Check, after: Check) -> Consequence:
    name, outcome = before.problem.claim.name, after.outcome
    if before.outcome.verdict in FAILED:
        return Consequence(name, "fails anyway")
    if before.outcome.verdict == "proved":
        return Consequence(name, "holds anyway")
    if not _has_statement(before):
        return Consequence(name, "prose")
    if outcome.verdict == "conditional":
        return Consequence(name, "conditional", outcome.assumes)
    return Consequence(name, "follows" if outcome.verdict == "proved" else "not shown")


def _has_statement(check: Check) -> bool:
    return any(isinstance(clause, Show) for clause in check.problem.claim.clauses)
