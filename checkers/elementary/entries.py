"""What the hypotheses say of all the entries of an array, said of those that the goal mentions."""

from collections.abc import Iterator

from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import TRUE, Term, conjuncts, disjuncts, not_, plain, subterms


def instances(goal: Goal) -> list[tuple[Term, Theorem]]:
    """Only those whose guards are hypotheses, each with the theorem from which it follows."""
    entries = [part for part in subterms(plain(goal.claim)) if part.op == "apply" and not part.loose]
    arrays = {entry.args[0] for entry in entries}
    indices = list(dict.fromkeys(index for entry in entries for index in entry.args[1:] if index.sort == INT))
    if not indices:
        return []
    known = {TRUE, *map(normal, goal.hypotheses)}

    def at_indices(formula: Term) -> Iterator[tuple[Term, Theorem]]:
        for universal in conjuncts(formula):
            if universal.op == "forall" and universal.args[0].data == INT and not arrays.isdisjoint(universal.free):
                for index in indices:
                    cases = [case for case in disjuncts(universal.args[0](index)) if normal(not_(case)) not in known]
                    if len(cases) == 1:
                        yield cases[0], rules.instance(universal, index)
                        yield from at_indices(*cases)

    return [found for hypothesis in goal.hypotheses for found in at_indices(plain(hypothesis))]
