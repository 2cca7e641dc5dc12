"""A stronger statement can be the easier one to prove, and then serve as a step towards a repair."""

from dataclasses import replace

from lemmacheck.claims.syntax import Call, Comparison, Given, Let, Name, Node, Problem, Show
from lemmacheck.claims.syntax.reading import make_problem
from lemmacheck.claims.syntax.traversal import rewrite


def through_two_norms(problem: Problem) -> list[Problem]:
    """For an upper bound on a largest entry, two steps: the 2-norm has the bound, and is at least that entry."""
    *setting, last = problem.claim.clauses
    match last:
        case Show(Comparison((small, large), ("<" | "<=",)) as goal) if (between := rewrite(small, _two_norm)) != small:
            declarations = [clause for clause in setting if isinstance(clause, Given | Let)]
            steps = [
                (*setting, Show(replace(goal, operands=(between, large)))),
                (*declarations, Show(Comparison((small, between), ("<=",)))),
            ]
            claims = (replace(problem.claim, name=f"step_{k}", clauses=clauses) for k, clauses in enumerate(steps, 1))
            return [make_problem(claim, problem.definitions) for claim in claims]
    return []


def _two_norm(node: Node) -> Node:
    match node:
        case Call(Name("norm"), (vector, Name("inf"))):
            return Call(Name("norm"), (vector,))
    return node
