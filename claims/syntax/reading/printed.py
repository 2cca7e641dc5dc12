"""Problems that were never written down, and get their text from the printer."""

from collections.abc import Mapping
from dataclasses import replace

from lemmacheck.claims import syntax
from lemmacheck.claims.syntax import Claim, Definition, Problem
from lemmacheck.claims.syntax.printing import show, show_claim
from lemmacheck.claims.syntax.reading.problems import dependency_order, in_statement
from lemmacheck.claims.syntax.traversal import free_names


def make_problem(claim: Claim, definitions: Mapping[str, Definition]) -> Problem:
    """The problem for a claim that code has built or changed.

    All its text is printed afresh, that of the definitions too, so it cannot lag behind the trees.
    """

    def mentioned(node: syntax.Node) -> list[str]:
        return sorted(name for name in free_names(node) if name in definitions)

    needed = dependency_order(mentioned(claim), lambda name: mentioned(definitions[name]))
    statement = tuple(
        clause for clause, stated in zip(claim.clauses, in_statement(claim.clauses), strict=True) if stated
    )
    text = show_claim(Claim(claim.kind, claim.name, statement, claim.title))
    printed = {name: replace(definitions[name], text=show(definitions[name])) for name in needed}
    return Problem(replace(claim, text=text), printed)
