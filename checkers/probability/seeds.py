"""Views of a term as a function of a seed: its summands, the seeds that it splits off, and its sums over them."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache
from typing import Final, NamedTuple

from lemmacheck.checkers.engine import views
from lemmacheck.checkers.engine.proofs import Stuck
from lemmacheck.checkers.engine.shapes import fixed_and_moving, replaced
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.kernel.polynomial import Monomial, Polynomial, monomial, monomial_term
from lemmacheck.claims.core.binders import opened
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import (
    ONE,
    ZERO,
    Term,
    add,
    and_,
    conjuncts,
    exp,
    ite,
    lam,
    make,
    mul,
    not_,
    num,
    subterms,
)
from lemmacheck.claims.lowering.random_variables import seed

NOTIONS: Final = ("random_variable", "finite_mean", "almost_surely", "borel")
#: For each operator that gives a named law, the position of its seed.
LAWS: Final = {"probit": 0, "random_sign": 0, "coin": 1, "category": 2, "direction": 1, "gaussian": 2}
PREFIX: Final = "%seed"
_MAX_POWER: Final = 12
_MAX_SUMMANDS: Final = 150


@cache
def random_parts(term: Term) -> frozenset[str]:
    """The operators of probability in it. A seed that a proof has opened counts as `seed`."""
    if term.op == "named" and term.data == "same law":
        return frozenset([term.data]).union(*map(random_parts, term.args[1:]))
    if term.op in (*NOTIONS, *LAWS, "expected", "seed") or is_seed(term):
        return frozenset(["seed" if term.op == "var" else term.op]).union(*map(random_parts, term.args))
    return frozenset[str]().union(*map(random_parts, term.args))


def has_notion(term: Term) -> bool:
    return not random_parts(term).isdisjoint((*NOTIONS, "same law"))


def is_seed(term: Term) -> bool:
    return term.op == "seed" or (term.op == "var" and term.data.startswith(PREFIX))


def seed_of(term: Term) -> Term | None:
    """That of a single draw: a seed itself, a named law at one, or an unknown function of one."""
    if is_seed(term):
        return term
    if term.op in LAWS:
        return term.args[LAWS[term.op]] if is_seed(term.args[LAWS[term.op]]) else None
    return next(filter(is_seed, term.args), None) if term.op == "apply" and term.args[0].op == "var" else None


def path(point: Term) -> list[Term]:
    """The indices by which a seed is split off, outermost first."""
    return [*path(point.args[0]), point.args[1]] if point.op == "seed" else []


def draws(term: Term, u: Term) -> Iterator[Term]:
    """The outermost single draws. Those under binders may be `loose`."""
    if u in term.free:
        if (point := seed_of(term)) and u in point.free:
            yield term
        else:
            yield from (
                draw for part in (term.args[:1] if term.op == "named" else term.args) for draw in draws(part, u)
            )


@cache
def splits(term: Term, u: Term) -> tuple[Term, ...] | None:
    """The k for which it has seed(u, k), unless it has u in any other way."""
    found: list[Term] = []
    for part in (part for part in subterms(term) if part is u or u in part.args):
        if part.op == "seed" and u not in part.args[1].free:
            found.append(part.args[1])
        elif part is not u or part is term:
            return None
    return tuple(found)


def closed_splits(term: Term, u: Term) -> list[Term]:
    """The same, each once, if no binder runs over them. Otherwise none."""
    indices = splits(term, u) or ()
    return [] if any(k.loose for k in indices) else list({normal(k): k for k in indices}.values())


def unsplit(term: Term, u: Term) -> Term:
    """A term in one seed(u, k), with u in its place."""
    return replaced(term, {seed(u, k): u for k in splits(term, u) or ()})


@cache
def _expanded(term: Term, u: Term) -> Polynomial:
    """As a polynomial whose atoms stay as they were written. What lacks the seed is not taken apart."""
    match term.op, term.args:
        case "num", _:
            return Polynomial.number(term.data)
        case "mul", parts if u in term.free or parts[0].op == "num":
            return _product(*(_expanded(part, u) for part in parts))
        case _ if u not in term.free:
            pass
        case "add", parts:
            return Polynomial.total(_expanded(part, u) for part in parts)
        case "pow", (base, k) if k.op == "num" and k.sort == INT and 0 < k.data <= _MAX_POWER:
            if base.op == "abs" and k.data > 1:
                return _expanded(base.args[0] ** (k - k.data % 2) * base ** (k.data % 2), u)
            return _product(*[_expanded(base, u)] * int(k.data))
        case "ite", (condition, then, otherwise) if u in condition.free and (then, otherwise) != (ONE, ZERO):
            return _expanded(otherwise + ite(condition, 1, 0) * (then - otherwise), u)
        case "named", (meaning, *_) if term.data in ("sinh", "cosh"):
            return _expanded(meaning, u)
        case "sin" | "cos", (x,):
            angle = add(*(c * monomial_term(m) for c, m in summands(x, u)))
            return Polynomial.of((make(term.op, angle), 1))
        case "exp", (x,):
            return Polynomial.of(*((exp(c * monomial_term(m)), 1) for c, m in summands(x, u)))
    return Polynomial.of((term, 1))


def _product(*factors: Polynomial) -> Polynomial:
    result = Polynomial.number(1)
    for factor in factors:
        if len(result := result.free_product(factor)) > _MAX_SUMMANDS:
            raise Stuck("the term is too long to multiply out")
    return result


class Summand(NamedTuple):
    """A number without the seed, and the factors that have it."""

    coefficient: Term
    factors: Monomial


@cache
def summands(term: Term, u: Term) -> tuple[Summand, ...]:
    """The exponentials of one term are joined, and so are the powers of an indicator."""
    grouped: dict[Monomial, list[Term]] = {}
    for factors, number in _expanded(term, u):
        moving, exponents = [], dict[Monomial, Term]()
        for atom, power in (factor for factor in factors if u in factor[0].free):
            if atom.op == "exp":
                ((c, m),) = summands(atom.args[0], u)
                exponents[m] = exponents.get(m, ZERO) + power * c
            else:
                moving.append((atom, 1 if atom.op == "ite" and atom.args[1:] == (ONE, ZERO) else power))
        moving += [(exp(c * monomial_term(m)), 1) for m, c in exponents.items() if normal(c) is not ZERO]
        fixed = monomial_term(fixed_and_moving(factors, u)[0])
        grouped.setdefault(monomial(moving), []).append(num(Fraction(number)) * fixed)
    totals = ((add(*parts), factors) for factors, parts in grouped.items())
    return tuple(Summand(c, factors) for c, factors in totals if normal(c) is not ZERO)


def without(factors: Monomial, *atoms: Term) -> Term:
    """The product with one copy of each atom less."""
    return monomial_term(monomial([*factors, *((atom, -1) for atom in atoms)]))


class Fold(NamedTuple):
    low: Term
    high: Term
    entry: Term


def as_sum(term: Term, moving: Term, index: Term, is_entry: Callable[[Term], bool]) -> Fold | None:
    """A combination of nested sums, with that one outermost whose term at the index is as wanted."""
    folds = []
    for c, factors in summands(term, moving):
        if len(factors) != 1 or factors[0][1] != 1 or (total := factors[0][0]).op != "sum":
            return None
        low, high, body = total.args
        if is_entry(body(index)):
            folds.append(Fold(low, high, c * body(index)))
            continue
        outer, inside = opened(body)
        if not (inner := as_sum(inside, moving, index, is_entry)) or outer in inner.low.free | inner.high.free:
            return None
        folds.append(inner._replace(entry=c * make("sum", low, high, lam([outer], inner.entry))))
    if len({(normal(fold.low), normal(fold.high)) for fold in folds}) != 1:
        return None
    return folds[0]._replace(entry=add(*(fold.entry for fold in folds)))


def as_universal(event: Term, u: Term, index: Term) -> Fold | None:
    """A guess at what the event asks at each index: as a quantifier, a bound on a maximum, or a sum that vanishes."""
    if event.op == "forall" and event.args[0].data == INT and len(parts := conjuncts(not_(event.args[0](index)))) > 2:
        is_range = parts[0].op == parts[1].op == "le" and parts[0].args[1] is parts[1].args[0] is index
        return Fold(parts[0].args[0], parts[1].args[1], not_(and_(*parts[2:]))) if is_range else None
    for position, side in enumerate(event.args if event.op in ("le", "lt", "eq") else ()):
        scale, core = scaled(side, u)
        if u not in event.args[1 - position].free and (core.op == "largest" or (core.op == "sum" and event.op == "eq")):
            low, high, entry = core.args
            other = event.args[1 - position]
            each = other if core.op == "largest" or other is ZERO else scale
            return Fold(low, high, make(event.op, *(scale * entry(index), each)[:: 1 - 2 * position]))
    return None


def is_one_draw(entry: Term, u: Term, index: Term) -> bool:
    """Whether the term of a fold has a single seed, which changes with the index."""
    indices = splits(entry, u) or ()
    return len(indices) == 1 and index in indices[0].free and not indices[0].loose


def over_seeds(term: Term, u: Term, index: Term) -> Fold | None:
    """As a sum of independent terms, each with a seed of its own."""
    fixed, moving = parted(term, u)
    return as_sum(moving, u, index, lambda entry: is_one_draw(entry, u, index)) if fixed is ZERO else None


@cache
def parted(term: Term, u: Term) -> tuple[Term, Term]:
    """As a number without the seed plus the rest, looking into multiples and sums but multiplying nothing out."""
    if u not in term.free:
        return term, ZERO
    if term.op == "add":
        fixed, moving = zip(*(parted(part, u) for part in term.args), strict=True)
        return add(*fixed), add(*moving)
    if term.op == "mul" and len(own := [part for part in term.args if u in part.free]) == 1:
        scale = mul(*(part for part in term.args if part is not own[0]))
        return scale * parted(own[0], u)[0], scale * parted(own[0], u)[1]
    if term.op == "sum" and u not in term.args[0].free | term.args[1].free:
        index, entry = opened(term.args[2])
        first, second = (views.replacing(term, 2, lam([index], part)) for part in parted(entry, u))
        return (ZERO if parted(entry, u)[0] is ZERO else first), second
    return ZERO, term


def scaled(term: Term, u: Term) -> tuple[Term, Term]:
    """A number without the seed, and what it multiplies."""
    if term.op == "mul" and len(own := [part for part in term.args if u in part.free]) == 1:
        scale, core = scaled(own[0], u)
        return mul(*(part for part in term.args if part is not own[0]), scale), core
    return ONE, term


@cache
def is_gaussian(term: Term, u: Term) -> bool:
    """Whether it is affine in normal draws."""
    if u not in term.free or term.op in ("probit", "gaussian"):
        return all(u not in part.free or is_seed(part) for part in term.args)
    if term.op == "sum":
        return u not in term.args[0].free | term.args[1].free and is_gaussian(opened(term.args[2])[1], u)
    moving = [part for part in term.args if u in part.free]
    return (term.op == "add" or (term.op == "mul" and len(moving) == 1)) and all(is_gaussian(x, u) for x in moving)


def only_through(term: Term, part: Term, u: Term, hole: Term) -> Term | None:
    """The function of the hole that gives the term at the part, if the seed stands nowhere else."""
    return None if part.loose or u in (rest := replaced(term, {part: hole})).free else lam([hole], rest)
