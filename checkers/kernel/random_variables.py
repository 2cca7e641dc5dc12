"""Measurability by composition: Borel operations on random variables give random variables.

Facts cannot say this once for all operators, nor of an operator outside the domain that the language gives it.
"""

from functools import partial
from typing import Final

from lemmacheck.checkers.kernel.theorem import need, rule
from lemmacheck.claims.core.binders import integer_range, opened
from lemmacheck.claims.core.signature import BOOL, INT
from lemmacheck.claims.core.terms import (
    ONE,
    TRUE,
    Term,
    and_,
    between,
    exists,
    forall,
    fresh,
    function,
    implies,
    ite,
    lam,
    le,
    not_,
    or_,
    subterms,
)
from lemmacheck.claims.lowering.random_variables import random_variable, seed

#: Each is a Borel function of its arguments, which are numbers or truth values, on the whole line.
_BOREL: Final = frozenset(
    "add mul max min pow abs floor exp log sin cos atan erf gamma le lt eq not ite "  # noqa: SIM905
    "seed probit coin random_sign direction".split()
)
_FOLDS: Final = ("sum", "prod", "largest")


@rule
def borel_operations(f: Term) -> Term:
    """A function of the seed is a random variable, given that the parts are which this rule cannot take apart."""
    return implies(_needs(f(u := fresh()), u), random_variable(f))


@rule
def borel_formula(claim: Term) -> Term:
    """A function is Borel if those operations alone make it of its arguments, for which independent seeds stand."""
    need(claim.op == "borel", "borel_formula: not a claim that a function is Borel")
    u = fresh()
    need(_needs(claim.args[1](function([INT], partial(seed, u))), u) is TRUE, "borel_formula: a part is not known")
    return claim


def _needs(term: Term, u: Term) -> Term:
    """A condition, without u, under which a number or a truth value is measurable in u."""
    if term is u or u not in term.free:
        return TRUE

    def of_all(*parts: Term) -> Term:
        return and_(*(_needs(part, u) for part in parts))

    def of_entries(entries: Term, low: Term, high: Term) -> Term:
        index, entry = opened(entries)
        inside = TRUE if u in low.free | high.free else between(low, index, high)
        return and_(of_all(low, high), forall([index], implies(inside, _needs(entry, u))))

    match term.op, term.args:
        case "named", (meaning, *_):
            return _needs(meaning, u)
        case "ite", (condition, then, otherwise) if u not in condition.free:
            return and_(implies(condition, _needs(then, u)), or_(condition, _needs(otherwise, u)))
        case "and" | "or", parts:
            fixed = (part if term.op == "or" else not_(part) for part in parts if u not in part.free)
            return or_(*fixed, of_all(*parts))
        case op, parts if op in _BOREL:
            return of_all(*parts)
        case op, (low, high, entries) if op in _FOLDS:
            return of_entries(entries, low, high)
        case "forall" | "exists", (predicate,) if predicate.data == INT:
            index, body = opened(predicate)
            return forall([index], _needs(body, u))
        case "category", (size, weights, point):
            return and_(of_entries(weights, ONE, size), of_all(point))
        case "gaussian", (size, covariance, point, index) if u not in size.free | covariance.free:
            return of_all(point, index)
        case "opnorm" | "rank" | "det", (*sizes, matrix) if all(u not in size.free for size in sizes):
            i, row = opened(matrix)
            rows = forall([i], implies(between(1, i, sizes[0]), of_entries(row, ONE, sizes[-1])))
            return and_(*(le(1, size) for size in sizes), rows)
    if (discrete := _countably(term, u, frozenset())) is not None:
        return discrete
    return random_variable(lam([u], ite(term, 1, 0) if term.sort == BOOL else term))


def _countably(term: Term, u: Term, wild: frozenset[Term]) -> Term | None:
    """Any function of finitely many measurable integers is measurable. `wild` variables have infinitely many values."""

    def of_part(part: Term, wild: frozenset[Term]) -> Term | None:
        if u not in part.free or (part.sort in (INT, BOOL) and part.free.isdisjoint(wild)):
            return _needs(part, u)
        return _countably(part, u, wild)

    def is_fixed(*ends: Term) -> bool:
        return all(end.free.isdisjoint({u, *wild}) for end in ends)

    if term is u:
        return None
    if term.op == "lam":
        variable, body = opened(term)
        inner = of_part(body, wild | {variable})
        return inner and forall([variable], inner)
    if term.op in _FOLDS and is_fixed(*term.args[:2]):
        index, entry = opened(term.args[2])
        inner = of_part(entry, wild)
        return inner and forall([index], implies(between(term.args[0], index, term.args[1]), inner))
    parts = [of_part(part, wild) for part in term.args]
    if term.op == "ite":  # As in an array with zeros around it, the condition may leave an index few values.
        ranges: dict[Term, Term] = {}
        for index in (part for part in subterms(term.args[0]) if part in wild and part.sort == INT):
            if (some := exists([index], term.args[0])).op == "exists" and (ends := integer_range(some)):
                ranges |= {index: between(ends[0], index, ends[1])} if is_fixed(*ends) else {}
        then = of_part(term.args[1], wild.difference(ranges))
        parts[1] = then and implies(and_(*ranges.values()), then)
    return None if None in parts else and_(*filter(None, parts))
