"""Searches for the tests of the engine and of single rules."""

from lemmacheck.checkers import proving  # noqa: F401 (registers the rules)
from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.certifying import certify
from lemmacheck.checkers.engine.frames import Rules
from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.registry import applied
from lemmacheck.checkers.engine.search import Search
from lemmacheck.claims.lowering.statement import lower
from lemmacheck.claims.syntax.grammar import room_to_recurse
from lemmacheck.claims.syntax.reading import parse_problem
from lemmacheck.workers.jobs import Job
from lemmacheck.workers.premises import Proof


def clauses_of(given, show):
    """Semicolons separate what is given, and what is assumed."""
    clauses = [part if part.startswith("assume") else f"given {part}" for part in given.split("; ") if part]
    return "\n".join([*clauses, f"show {show}"])


def problem_of(given, show, definitions=""):
    return parse_problem(f"{definitions}\nclaim c\n{clauses_of(given, show)}")


def goal_of(clauses, effort=1, seconds=120):
    """The conclusion of a claim under its hypotheses, in a search that is under way."""
    statement, search = lower(parse_problem(f"claim c\n{clauses}\n")), Search()
    search.start(Budget.of(seconds, effort), Rules.GENERAL)
    return Goal(search.context([statement.hypothesis]), statement.conclusion)


def by_rule(function, clauses, effort=1, seconds=120):
    with room_to_recurse():
        return applied(function, goal_of(clauses, effort, seconds))


def searched(problem, seconds, efforts=(0,)):
    """The search, and the theorem if it finds one."""
    with room_to_recurse():
        proof = Proof(Job(problem), statement := lower(problem))
        found = (proof.find(statement.proved(), Budget.of(seconds, effort)) for effort in efforts)
        return proof.search, next(filter(None, found), None)


def winners(problem, seconds, efforts=(0,)):
    """The names of the rules that prove it, or None if the search fails."""
    search, theorem = searched(problem, seconds, efforts)
    return theorem and search.winners(theorem)


def is_proved(problem, seconds, efforts=(0,)):
    return searched(problem, seconds, efforts)[1] is not None


def is_certified(problem, seconds, efforts=(0,)):
    """Whether it is proved, by a certificate that replays."""
    theorem = searched(problem, seconds, efforts)[1]
    with room_to_recurse():
        return bool(theorem) and certify(problem, "proved", theorem).judgement.verdict == "proved"
