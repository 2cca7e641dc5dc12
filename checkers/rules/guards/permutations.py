"""Brings in permutations: that of a permutation matrix, an inverse by which guards are solved, and one that sorts."""

from collections.abc import Iterator
from itertools import product
from typing import Final

from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.proofs import assumptions, conclusions, known
from lemmacheck.checkers.engine.registry import rule
from lemmacheck.checkers.engine.shapes import closed_parts, replaced
from lemmacheck.checkers.rules.existentials import at_witness
from lemmacheck.checkers.rules.guards.branches import descriptions
from lemmacheck.checkers.rules.guards.reindexing import inverses, reached
from lemmacheck.claims.core.binders import integer_range
from lemmacheck.claims.core.signature import INT, MATRIX, REAL, Arrow, fits
from lemmacheck.claims.core.terms import Term, and_, conjuncts, fresh, function, lam, le, make, subterms

_ORDER: Final = Arrow(INT, INT)


def _sizes(goal: Goal, array: Term) -> list[Term]:
    """The indices up to which hypotheses say something of it."""
    ranges = (integer_range(h) for h in goal.hypotheses if h.op == "forall" and array in h.free)
    return list(dict.fromkeys(high for _, high in filter(None, ranges)))


def _universal(name: str, **values: Term) -> list[Term]:
    return [assumption for assumption in assumptions(name, **values) if assumption.op == "forall"]


def _compared(goal: Goal) -> Iterator[Term]:
    """The arrays whose entries at the index of a fold are compared with a number that is not one of theirs."""
    described = descriptions(goal.context)
    values = [scheme.conclusion.args[1] for array in goal.claim.free & described.keys() for scheme in described[array]]
    for equation in (part for term in (goal.claim, *values) for part in reached(term) if part.op == "eq"):
        for entry, other in (equation.args, equation.args[::-1]):
            if entry.op == "apply" and entry.args[0].sort == _ORDER and entry.args[0].op == "var":
                yield from [entry.args[0]] if other.sort == INT and entry.args[0] not in other.free else []


@rule(3.65, is_logic=True, share=0.8)
def inverting(goal: Goal) -> Iterator[Step]:
    for s in (s for s in dict.fromkeys(_compared(goal)) if s not in inverses(goal.context)):
        for n in _sizes(goal, s):
            if goal.context.assumed.issuperset(_universal("inverse_permutation", s=s, n=n)) and (
                fact := known("inverse_permutation", s=s, n=n)
            ):
                yield Step([goal.side(le(1, n)), goal.assuming(*conclusions("inverse_permutation", s=s, n=n))], fact)
                return


@rule(3.6, is_logic=True, share=0.8)
def permutation_matrix(goal: Goal) -> Iterator[Step]:
    """For zeros and ones that are orthogonal, or that add up to 1 in each row and column."""
    read = dict.fromkeys(part.args[0] for part in reached(goal.claim) if part.op == "apply" and len(part.args) == 3)
    for matrix in (m for m in read if fits(m.sort, MATRIX) and m not in descriptions(goal.context)):
        for n in _sizes(goal, matrix):
            binary = _universal("permutation_matrix", n=n, P=matrix)[0]
            if binary in goal.context.assumed and (fact := known("permutation_matrix", n=n, P=matrix)):
                permuted = goal.assuming(*conclusions("permutation_matrix", n=n, P=matrix))
                transposed = function([INT, INT], lambda i, j, entry=matrix: entry(j, i))
                ways = [("permutation_matrix", matrix), *(("orthogonal_permutation", m) for m in (matrix, transposed))]
                for name, table in ways:
                    premises = and_(*assumptions(name, n=n, P=table))
                    if proof := goal.holds(premises):
                        yield Step([permuted], [proof, *fact, *known(name, n=n, P=table)])
                        return


def _keys(order: Term, body: Term) -> Iterator[Term]:
    """The functions of an index that the body compares at two places of the order."""
    for comparison in (part for part in subterms(body) if part.op in ("le", "lt") and part.args[0].sort == REAL):
        side, index = comparison.args[0], fresh(INT)
        while side.loose:
            side = make("lam", side, data=INT)(index)
        places = [part for part in closed_parts(side) if part.op == "apply" and part.args[0] is order]
        if places and (key := lam([hole := fresh(INT)], replaced(side, {places[0]: hole}))).free.isdisjoint(
            (index, order)
        ):
            yield from (key, lam([hole], -key(hole)))


@rule(3.3, on=["exists"], when=lambda goal: goal.claim.args[0].data == _ORDER, tries=2)
def sorting(goal: Goal) -> Iterator[Step]:
    """An order that is asked for is often the one that sorts what it is to compare."""
    body = goal.claim.args[0](order := goal.variable(_ORDER))
    ranges = filter(None, (integer_range(part) for part in conjuncts(body)[:1] if part.op == "forall"))
    for (_, n), key in product(ranges, dict.fromkeys(_keys(order, body))):
        step = at_witness(goal, order, conclusions("sorting", x=key, n=n)[0])
        yield Step([goal.side(le(1, n)), *step.goals], [*known("sorting", x=key, n=n), *step.by])
