"""Guesses at the indices where a guard changes, or a maximum is attained."""

from collections.abc import Iterable, Iterator
from itertools import permutations, product
from typing import Final

from lemmacheck.checkers.engine.schemes import of_hypothesis
from lemmacheck.checkers.engine.shapes import closed_parts, gap, operators, partial_fractions, slope_and_rest, variables
from lemmacheck.checkers.kernel.normal import normal, polynomial
from lemmacheck.checkers.rules.guards.conversions import Scope
from lemmacheck.checkers.rules.guards.deciding import is_on_indices
from lemmacheck.checkers.rules.guards.reindexing import inverses
from lemmacheck.checkers.rules.rising_sequences import rises
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import Term, ceil, floor, substitute, subterms

_MAX_PLACES: Final = 5


def _root(term: Term, index: Term) -> Term | None:
    """Where it is 0, if it is linear in the index."""
    line = slope_and_rest(polynomial(term), index)
    return line and partial_fractions(polynomial(-line[1] / line[0])).term()


def peaks(score: Term, index: Term) -> Iterator[Term | None]:
    """The vertex of a parabola, and the roots of the linear parts under a kink or a square."""
    slope = substitute(score, {index: index + 1}) - substitute(score, {index: index - 1})
    yield _root(slope, index)
    yield from (_root(part.args[0], index) for part in closed_parts(score) if part.op in ("abs", "pow"))


def _exceptions(scope: Scope, comparison: Term, index: Term) -> Iterator[Term | None]:
    """The k of hypotheses that speak of all the entries but the k-th, at the entries that the guard reads."""
    reads = [part for part in closed_parts(comparison) if part.op == "apply" and index in part.free]
    for scheme in (scheme for h in scope.context.hypotheses if h.op == "forall" for scheme in of_hypothesis(h)):
        for unequal in (guard.args[0] for guard in scheme.guards if guard.op == "not" and guard.args[0].op == "eq"):
            for pattern, read in product(closed_parts(scheme.conclusion), reads):
                is_alike = pattern.op == "apply" and pattern.args[0] is read.args[0]
                for values in scheme.matching(pattern, read) if is_alike else ():
                    yield _root(substitute(gap(unequal).term(), values), index)


def indices(candidates: Iterable[Term | None], index: Term) -> list[Term]:
    """The first few that are integers which do not move with the index."""
    found = (normal(k) for k in candidates if k and k.sort == INT and not k.loose and index not in k.free)
    return list(dict.fromkeys(found))[:_MAX_PLACES]


def places(scope: Scope, fold: Term, comparison: Term, index: Term) -> list[Term]:
    """Where a guard may change: at an index that the problem singles out, or where it turns if it is linear."""
    hypotheses = [h for h in scope.context.hypotheses if any(v.sort != INT for v in h.free & comparison.free)]
    if root := _root(gap(comparison).term(), index):
        # A hypothesis often names the cell in which a real threshold lies.
        cells = [
            k - step for k in indices(variables(*hypotheses), index) if k not in fold.args[1].free for step in (0, 1)
        ]
        return [*indices(cells if root.sort != INT else [], index), *indices([floor(root), ceil(root) - 1], index)]
    found, parts = list(_exceptions(scope, comparison, index)), list(subterms(comparison, *hypotheses))
    if comparison.op == "eq":
        for (order, inverse), (entry, value) in product(inverses(scope.context).items(), permutations(comparison.args)):
            found += [inverse(value)] if entry is order(index) and value.sort == INT else []
        found += peaks(gap(comparison).term(), index)
    is_singling = any(part.op == "eq" and part.loose and is_on_indices(part) for part in parts)
    if is_singling or comparison.op == "eq" or "largest" in operators(comparison) or any(map(rises, hypotheses)):
        found += [arg for part in parts if part.op == "apply" for arg in part.args[1:]]
        found += [*(part for part in parts if part.op == "var"), *fold.args[:2]]
    return indices(found, index)
