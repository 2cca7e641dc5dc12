"""A stronger statement can be the easier one to prove, and then serve as a step towards a repair."""

from dataclasses import replace

from lemmacheck.claims.reading import make_problem
from lemmacheck.claims.syntax import Call, Clause, Comparison, Name, Node, Problem, Show
from lemmacheck.claims.traversal import rewrite


def euclidean(problem: Problem) -> Problem | None:
    """With the 2-norm for each largest entry that the conclusion bounds from above, if there is any."""
    clauses = tuple(map(_in_two_norms, problem.claim.clauses))
    if clauses == problem.claim.clauses:
        return None
    return make_problem(replace(problem.claim, name=f"{problem.claim.name}_step", clauses=clauses), problem.definitions)


def _in_two_norms(clause: Clause) -> Clause:
    def two_norm(node: Node) -> Node:
        is_largest = isinstance(node, Call) and node.function == Name("norm") and node.arguments[1:] == (Name("inf"),)
        return replace(node, arguments=node.arguments[:1]) if is_largest and isinstance(node, Call) else node

    match clause:
        case Show(Comparison((small, large), ("<" | "<=",)) as goal):
            return Show(replace(goal, operands=(rewrite(small, two_norm), large)))
    return clause
