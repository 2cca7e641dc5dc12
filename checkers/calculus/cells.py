"""Compares an integral with a finite sum, one cell of an even partition at a time."""

from lemmacheck.checkers.calculus.abstraction import from_formulas
from lemmacheck.checkers.calculus.inequalities import by_sides, totals_in
from lemmacheck.checkers.calculus.spelling import closed_interval, ends
from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.notions import unknowns
from lemmacheck.checkers.engine.proofs import Stuck
from lemmacheck.checkers.engine.shapes import atoms, by_powers
from lemmacheck.checkers.kernel.normal import normal, polynomial
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import ZERO, Term, between, conjuncts, forall, implies, lam, le, make


def by_cells(context: Context, claim: Term) -> None:
    sums = [atom for atom in atoms(claim) if atom.op == "sum" and unknowns(atom)]
    if claim.op != "le" or len(sums) != 1 or [total.op for total in totals_in(claim)] != ["integral"]:
        raise Stuck
    (total,), (integral,), gap = sums, totals_in(claim), polynomial(claim.args[1] - claim.args[0])
    if total not in gap.atoms:
        return by_sides(context, claim)
    (first, last, summand), (region, f, *shape) = total.args, integral.args
    low, high = ends(region(x := context.variable()), x) if not shape else (None, None)
    if not low or not high:
        raise Stuck
    k, count = context.variable(INT), normal(last - first + 1)
    mark = lam([k], low + (k - first + 1) * normal((high - low) / count))
    cell = make("integral", closed_interval(normal(mark(k - 1)), normal(mark(k))), f)
    partition = context.apply("integral_in_cells", f=f, t=mark, first=first, last=last, a=low, b=high)

    c, d = (by_powers(gap, atom)[1].term() if 1 in by_powers(gap, atom) else ZERO for atom in (total, integral))
    share = polynomial(gap.term() - c * total - d * integral).term() / count
    each = c * summand(k) + d * cell + share
    context.prove(forall([k], implies(between(first, k, last), le(0, each))))
    added = context.apply("sum_monotone", a=lam([k], ZERO), b=lam([k], each), low=first, high=last)
    ones = context.apply("sum_of_ones", low=first, high=last)
    equations = [part for part in conjuncts(partition) if part.op == "eq"]
    return from_formulas(context, claim, [added, ones, *equations, le(first, last)])
