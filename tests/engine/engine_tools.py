"""Searches for the tests of the engine and of single rules."""

from lemmacheck.checkers import proving  # noqa: F401 (registers the rules)
from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.engine.frames import Rules
from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.registry import applied
from lemmacheck.checkers.engine.search import Search
from lemmacheck.claims.lowering.statement import lower
from lemmacheck.claims.syntax.reading import parse_problem


def goal_of(clauses, effort=1):
    """The conclusion of a claim under its hypotheses, in a search that is under way."""
    statement, search = lower(parse_problem(f"claim c\n{clauses}\n")), Search()
    search.start(Budget.of(120, effort), Rules.GENERAL)
    return Goal(search.context([statement.hypothesis]), statement.conclusion)


def by_rule(function, clauses, effort=1):
    return applied(function, goal_of(clauses, effort))
