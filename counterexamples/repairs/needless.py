"""The assumptions of a proved claim that it can do without."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.numeric.evaluator import quietly
from lemmacheck.claims.errors import InputError
from lemmacheck.claims.lowering.statement import lower
from lemmacheck.claims.syntax import Assume, Binary, Clause, Expr, Problem
from lemmacheck.claims.syntax.reading import make_problem
from lemmacheck.counterexamples.repairs.clouds import clouds_of
from lemmacheck.counterexamples.repairs.search import Proof, Prove, statement_of
from lemmacheck.counterexamples.search import Search


def needless(problem: Problem, prove: Prove[Proof], budget: Budget) -> Iterator[tuple[Expr, ...]]:
    """Ever more assumptions, such that the claim is proved without all of them at once."""
    clauses = [part for clause in statement_of(problem.claim) for part in _split(clause)]
    assumptions = [clause for clause in clauses if isinstance(clause, Assume)]
    dropped: list[Expr] = []
    for position, assumption in enumerate(assumptions):
        rest = [clause for clause in clauses if clause is not assumption]
        claim = replace(problem.claim, name=f"{problem.claim.name}_stronger", clauses=tuple(rest), witness=())
        share = budget.share(min(1.5 / (len(assumptions) - position), 1), 1)
        with suppress(InputError):
            stronger = make_problem(claim, problem.definitions)
            if share.seconds_left and _withstands(stronger, share.share(0.3, 0)) and prove(stronger, share):
                clauses = rest
                dropped.append(assumption.proposition)
                yield tuple(dropped)


def _split(clause: Clause) -> list[Clause]:
    match clause:
        case Assume(Binary("and", left, right)):
            return [*_split(Assume(left)), *_split(Assume(right))]
    return [clause]


def _withstands(problem: Problem, budget: Budget) -> bool:
    statement = lower(problem)
    with quietly():
        cloud = None if statement.unsupported else next(clouds_of(statement, {}), None)
        if cloud and cloud.breaks(statement):
            return False
    return not statement.unsupported and Search(problem, statement).run(budget) is None
