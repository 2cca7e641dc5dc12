"""Linearity of expectation, also through sums of any length, and the cases on which a term depends."""

from itertools import permutations

from lemmacheck.checkers.engine.proofs import conclusions
from lemmacheck.checkers.engine.shapes import closed_parts, replaced
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.kernel.normal import root_degree
from lemmacheck.checkers.kernel.polynomial import monomial_term
from lemmacheck.checkers.probability.duality import dual_norm
from lemmacheck.checkers.probability.means import (
    apart,
    by_cases,
    cancelled,
    combination,
    factors_of,
    mean,
    of_equal,
    tidied,
    transported,
    way,
    where,
)
from lemmacheck.checkers.probability.seeds import draws, path, scaled, seed_of, splits, summands, without
from lemmacheck.checkers.probability.space import Known, Space
from lemmacheck.claims.core.signature import REAL
from lemmacheck.claims.core.terms import (
    FALSE,
    TRUE,
    Operand,
    Term,
    between,
    eq,
    function,
    lam,
    make,
    ne,
    not_,
    subterms,
)


@way(10)
def _by_an_equation(space: Space, term: Term) -> Known | None:
    for other, same in space.stated(term, "eq"):
        return of_equal(space, term, other, mean(space, other), same)
    return None


def _with_factor(space: Space, term: Term, rest: Term, name: str, position: int = 0, **values: Operand) -> Known:
    """By a fact that rewrites a factor. The term is that times the rest."""
    old, new = conclusions(name, **values)[position].args
    same = rules.congruence(function([REAL], lambda x: eq(term, rest * x)), old, new)
    return transported(space, term, rest * new, mean(space, rest * new), same, space.cite(name, **values))


@way(100)
def _without_roots(space: Space, term: Term) -> Known | None:
    """The square of a norm is a sum of squares."""
    factors = factors_of(space, term)
    if not (root := next((atom for atom, power in factors if root_degree(atom) == 2 and power > 1), None)):
        return None
    return _with_factor(space, term, without(factors, root, root), "root", x=root.args[0], q=2)


@way(110)
def _of_waves(space: Space, term: Term) -> Known | None:
    """A product of sines and cosines is a sum of them."""
    factors = factors_of(space, term)
    waves = [atom for atom, power in factors if atom.op in ("sin", "cos") for _ in range(int(power))][:2]
    if len(waves) < 2:
        return None
    first, second = sorted(waves, key=lambda wave: wave.op)
    position = (first.op == "sin") + (second.op == "sin")
    return _with_factor(
        space, term, without(factors, *waves), "products_of_waves", position, x=first.args[0], y=second.args[0]
    )


@way(50)
def _of_supremum(space: Space, term: Term) -> Known | None:
    suprema = (part for part in closed_parts(term) if part.op == "named" and part.data == "sup")
    if not (top := next((part for part in suprema if space.u in part.free), None)) or not (
        dual := dual_norm(space, top)
    ):
        return None
    simpler = replaced(term, {top: dual[0]})
    return transported(
        space, term, simpler, mean(space, simpler), space.rewritten(eq(term, simpler), top, dual[0], *dual[1])
    )


@way(80)
def _linear(space: Space, term: Term) -> Known | None:
    parts = ((c, monomial_term(factors)) for c, factors in summands(term, space.u))
    return None if factors_of(space, term) else cancelled(space, *combination(space, parts))


@way(90)
def _linear_as_written(space: Space, term: Term) -> Known | None:
    """The parts may be integrable although those of their expansions are not."""
    parts = [scaled(part, space.u) for part in (term.args if term.op == "add" else [term])]
    return None if parts[0][1] is term else cancelled(space, *combination(space, parts))


@way(40)
def _by_cases(space: Space, term: Term) -> Known | None:
    """On a condition that does not depend on the seed."""
    choices = (part for part in subterms(term) if part.op in ("ite", "and", "or") and space.u in part.free)
    conditions = (c for part in choices for c in part.args if c.sort == "bool" and not c.loose)
    if not (condition := next((c for c in conditions if space.u not in c.free), None)):
        return None
    cases = ((condition, TRUE), (not_(condition), FALSE))
    for case, truth in cases:
        if proof := space.holds(case):
            value, inside = where(space, term, case, condition, truth)
            return Known(value, space.context.by(space.has_mean(term, value), inside, proof))
    return by_cases(space, term, condition, *(where(space, term, case, condition, truth) for case, truth in cases))


def _address(draw: Term) -> list[Term]:
    return [*path(seed_of(draw) or draw), *(draw.args[-1:] if draw.op == "direction" else ())]


def _rivals(space: Space, term: Term, index: Term) -> list[Term]:
    """The other indices at which a draw may be one of those at this index."""
    addresses, found = [_address(draw) for draw in draws(term, space.u)], []
    for own, other in permutations(addresses, 2):
        for i, j in zip(own, other, strict=False):
            if i is index and not j.loose and index not in j.free:
                found.append(j)
            if not (i.loose or j.loose) and {ne(i, j), ne(j, i)} & {TRUE, *space.context.assumed}:
                break
    return list(dict.fromkeys(found))


@way(150)
def _of_sum(space: Space, term: Term) -> Known | None:
    factors, u = factors_of(space, term), space.u
    totals = [atom for atom, _ in factors if atom.op == "sum" and u not in atom.args[0].free | atom.args[1].free]
    if not totals or any(k.loose for atom, _ in factors if atom not in totals for k in splits(atom, u) or ()):
        return None
    (low, high, body), index = totals[0].args, space.variable(term)
    entry, inside = without(factors, totals[0]) * body(index), space.assuming(between(low, index, high))
    pairs = [(index, k) for k in _rivals(space, entry, index)]
    value, proof = apart(inside, entry, pairs, lambda generic: mean(generic, entry))
    each = space.throughout(index, low, high, space.has_mean(entry, value), proof)
    proof = space.cite("mean_of_sum", each, f=lam([index, u], entry), a=lam([index], value), low=low, high=high)
    return tidied(space, term, Known(make("sum", low, high, lam([index], value)), proof))
