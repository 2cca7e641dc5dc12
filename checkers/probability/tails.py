"""Concentration: the union bound, and the inequalities of Markov, Chebyshev and Chernoff, for the events of a goal.

A method gives a number that bounds the probability of an event. It is told the bound that is wanted, if one is.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import NamedTuple, TypeAlias

from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.proofs import Proof, Stuck
from lemmacheck.checkers.engine.shapes import closed_parts, exponent_of, gap, linear_in, operators
from lemmacheck.checkers.kernel import Theorem
from lemmacheck.checkers.kernel.normal import normal, polynomial
from lemmacheck.checkers.probability.domination import is_likely
from lemmacheck.checkers.probability.evaluating import expectations, valued
from lemmacheck.checkers.probability.exponents import ByVariance, cumulant, is_below, reach, sub_gaussian
from lemmacheck.checkers.probability.means import mean
from lemmacheck.checkers.probability.measurable import measurable
from lemmacheck.checkers.probability.null_sets import surely
from lemmacheck.checkers.probability.seeds import is_gaussian, random_parts, scaled, summands
from lemmacheck.checkers.probability.space import Known, Space
from lemmacheck.claims.core.binders import opened
from lemmacheck.claims.core.signature import INT, REAL
from lemmacheck.claims.core.terms import (
    ONE,
    TRUE,
    ZERO,
    Term,
    add,
    and_,
    between,
    conjuncts,
    eq,
    exists,
    exp,
    forall,
    implies,
    ite,
    lam,
    le,
    log,
    lt,
    make,
    not_,
    or_,
    substitute,
)

Method: TypeAlias = Callable[[Space, Term, Term | None], Known]


def _is_at_most(space: Space, event: Term, bound: Term) -> Term:
    return and_(space.finite(ite(event, 1, 0)), le(space.expected(ite(event, 1, 0)), bound))


def _cited(space: Space, name: str, event: Term, implied: Term, *proofs: Proof, **values: Term) -> Theorem:
    """A fact on an event A that almost surely implies another."""
    premises = measurable(space, ite(event, 1, 0)), surely(space, implies(event, implied))
    return space.cite(name, *premises, *proofs, A=event, **values)


class _Tail(NamedTuple):
    """The event that a term reaches a level, or passes it."""

    level: Term
    term: Term
    op: str


def _tail(space: Space, event: Term) -> _Tail:
    """A positive factor moves over to the level."""
    if event.op not in ("le", "lt"):
        raise Stuck
    left, right = event.args
    level, term = (
        (left, right)
        if space.u not in left.free
        else (-right, -left)
        if space.u not in right.free
        else (ZERO, right - left)
    )
    scale, core = scaled(term, space.u)
    if core.op in ("abs", "largest", "max", "pow") and normal(scale) is not ONE and space.holds(lt(0, scale)):
        return _Tail(level / scale, core, event.op)
    return _Tail(level, core if normal(scale) is ONE else term, event.op)


# Methods


def _exactly(space: Space, event: Term, _: Term | None) -> Known:
    value, proof = mean(space, indicator := ite(event, 1, 0))
    if value is space.expected(indicator):
        return Known(value, proof)
    return Known(value, space.cite("mean_as_bound", proof, f=indicator, a=value))


def _markov(power: int) -> Method:
    """For a power of the term. An even one is that of its distance from its mean, unless it is a size itself."""

    def method(space: Space, event: Term, _: Term | None) -> Known:
        level, term, _op = _tail(space, event)
        is_size = is_likely(space, le(0, term))
        if not is_size and power == 1:
            raise Stuck
        centre = (
            ZERO
            if power == 1 or term.op == "abs" or (term.op == "pow" and term.args[1] is ONE / 2)
            else mean(space, term).term
        )
        space.need(lt(centre, level))
        moment, proof = mean(space, (term - centre) ** power if centre is not ZERO else term**power)
        values = {"f": term, "c": centre, "a": level, "m": moment}
        proofs = [proof, *([surely(space, le(0, term))] if power == 1 else [])]
        name = {1: "markov_inequality", 2: "chebyshev_inequality", 4: "fourth_moment_inequality"}[power]
        values = {key: value for key, value in values.items() if key != "c" or power > 1}
        return Known(moment / (level - centre) ** power, _cited(space, name, event, le(level, term), *proofs, **values))

    return method


def _rate(target: Term) -> Term:
    """R, where a bound is a multiple of exp(-R)."""
    for part in (part for part in closed_parts(target) if part.op == "exp"):
        if all(atom.op != "exp" for atom in polynomial(target / part).atoms):
            return -part.args[0]
    exponents = {normal(exponent_of(factors)) for factors, _ in polynomial(target)}
    return -exponents.pop() if len(exponents) == 1 and ZERO not in exponents else log(1 / target)


def _coefficient(term: Term, t: Term, degree: int) -> Term:
    """Of a power of t, with the other numbers as they were written."""
    parts = []
    for c, factors in summands(term, t):
        if dict(factors).keys() <= {t} and (own := dict(factors).get(t, 0)) <= 2:
            parts += [c] * (own == degree)
        elif len(factors) == 1 and (total := factors[0][0]).op == "sum" and factors[0][1] == 1:
            index, entry = opened(total.args[2])
            if (inner := _coefficient(entry, t, degree)) is not ZERO:
                parts.append(c * make("sum", *total.args[:2], lam([index], inner)))
        else:
            raise Stuck("a generating function is not sub-Gaussian")
    return add(*parts)


def _quadratic(bound: Term, t: Term) -> tuple[Term, Term, Term]:
    """c, m and v, for a bound c + m t + v t^2 / 2."""
    return _coefficient(bound, t, 0), _coefficient(bound, t, 1), 2 * _coefficient(bound, t, 2)


def _chernoff(space: Space, event: Term, target: Term | None) -> Known:
    """For a sub-Gaussian term, or one that is so up to the scale that the bound calls for."""
    level, term, op = _tail(space, event)
    t, rate = space.variable(event, *filter(None, [target]), sort=REAL), target and _rate(target)
    margin = None
    if rate and "probit" in random_parts(term) and not is_gaussian(term, space.u):
        margin = level - mean(space, term).term
    known = cumulant(
        space.assuming(le(0, t), le(t * margin, 2 * rate)) if rate and margin else space, t * term, sub_gaussian
    )
    c, m, v = _quadratic(known.term, t)
    margin = margin or level - m
    rate = rate or margin**2 / (2 * v)
    if c is not ZERO:
        raise Stuck
    is_small = and_(le(0, t), le(t * margin, 2 * rate))
    always = space.context.for_all(t, implies(is_small, is_below(space, t * term, t * m + t**2 * v / 2)), known.proof)
    values = {"f": term, "m": m, "v": v, "d": margin, "R": rate, "a": level}
    is_strict = op == "lt" and not space.attempt(or_(le(rate, 0), lt(0, margin)), 0.2)
    name, implied = ("strict_chernoff_bound", lt) if is_strict else ("chernoff_bound", le)
    return Known(
        exp(-rate), _cited(space, name, event, implied(level, term), always, measurable(space, term), **values)
    )


def _bernstein(space: Space, event: Term, target: Term | None) -> Known:
    """For a sum of bounded terms, whose variance may be far below what their range allows."""
    level, term, _ = _tail(space, event)
    if not target:
        raise Stuck
    b, t = reach(space, term), space.variable(event, target, sort=REAL)
    factor, rate = space.variable(event, target, t, sort=REAL), _rate(target)
    is_small = and_(le(0, t), le(0, factor), eq(factor * (3 - t * b), 3))
    bound, proof = cumulant(space.assuming(is_small), t * term, ByVariance(t, factor, b))
    _, m, v = (substitute(part, {factor: ONE}) for part in _quadratic(bound, t))
    claim = implies(and_(*is_small.args[1:]), is_below(space, t * term, t * m + t**2 * factor * v / 2))
    each = space.assuming(le(0, t)).context.for_all(factor, claim, proof)
    always = space.context.for_all(t, implies(le(0, t), forall([factor], claim)), each)
    values = {"f": term, "m": m, "v": v, "b": b, "R": rate, "a": level}
    return Known(
        exp(-rate), _cited(space, "bernstein_bound", event, le(level, term), always, measurable(space, term), **values)
    )


def _methods(goal: Goal) -> list[Method]:
    """Samples are too small to tell an exponential bound from a polynomial one, so its form decides the order."""
    moments = [_markov(2), _markov(1), _markov(4)]
    is_exponential = not operators(goal.formula).isdisjoint(("exp", "log"))
    return [_chernoff, _bernstein, _exactly, *moments] if is_exponential else [_exactly, *moments, _chernoff]


# The union bound


def _as_union(space: Space, event: Term, method: Method) -> Term:
    """A maximum passes a level where some entry does. A generating function sees one side of an absolute value."""
    with suppress(Stuck):
        level, term, op = _tail(space, event)
        if term.op == "largest":
            low, high, entry = term.args
            index = space.variable(event)
            return exists([index], and_(between(low, index, high), make(op, level, entry(index))))
        if term.op == "max" or (term.op == "abs" and method in (_chernoff, _bernstein)):
            return or_(
                *(make(op, level, x) for x in (term.args if term.op == "max" else (term.args[0], -term.args[0])))
            )
    return event


def _bounded(space: Space, event: Term, target: Term | None, method: Method) -> Known:
    union = _as_union(space, event, method)
    if union.op == "or":
        first, rest = union.args[0], or_(*union.args[1:])
        share = target and target / len(union.args)
        a, b = _bounded(space, first, share, method), _bounded(space, rest, share and target and target - share, method)
        values = {"B": first, "C": rest, "a": a.term, "b": b.term}
        return Known(a.term + b.term, _cited(space, "union_of_two", event, union, a.proof, b.proof, **values))
    if union.op != "exists" or union.args[0].data != INT:
        return method(space, event, target)
    parts = conjuncts(union.args[0](index := space.variable(event, *filter(None, [target]))))
    if len(parts) < 3 or not (parts[0].op == parts[1].op == "le" and parts[0].args[1] is parts[1].args[0] is index):
        raise Stuck
    low, high = parts[0].args[0], parts[1].args[1]
    guard, each = (and_(*(part for part in parts[2:] if (space.u in part.free) == moves)) for moves in (False, True))
    inside = space.assuming(between(low, index, high), guard)
    bound, proof = _bounded(inside, each, target and target / (high - low + 1), method)
    always = space.throughout(index, low, high, implies(guard, _is_at_most(space, each, bound)), proof)
    values = {"B": lam([index, space.u], each), "P": lam([index], guard), "a": lam([index], bound)}
    total = make("sum", low, high, lam([index], ite(guard, bound, 0)))
    return Known(total, _cited(space, "union_bound", event, union, always, low=low, high=high, **values))


# Goals


def _targets(space: Space, total: Term) -> Iterator[tuple[bool, Term | None]]:
    """Whether the claim needs a bound on it from above, and which one."""
    claim = space.goal.claim
    line = linear_in(gap(claim), normal(total)) if claim.op != "eq" else None
    if line and total in claim.args:
        yield claim.args[0] is total, claim.args[claim.args[0] is total]
    elif line and (sign := next((s for s in (-1, 1) if space.holds(lt(0, s * line[0].term()))), None)):
        yield sign < 0, normal(-line[1].term() / line[0].term())
    else:
        yield from ((True, None), (False, None))


def _wanted(space: Space, target: Term | None) -> list[Term | None]:
    """A bound that is no exponential may be met through one that a hypothesis has, or through the best."""
    if not target or "exp" in operators(le(0, target)):
        return [target]
    assumed = [atom for h in space.plain.hypotheses for atom in closed_parts(h) if atom.op == "exp"][:1]
    return [*assumed, target if space.goal.claim.op == "le" else None]


def _of_event(space: Space, event: Term, is_upper: bool, target: Term | None, method: Method) -> Known:
    total = space.expected(ite(event, 1, 0))
    if is_upper:
        bound, proof = _bounded(space, event, target, method)
        return Known(le(total, bound), proof)
    bound, proof = _bounded(space, not_(event), target, method)
    return Known(le(1 - bound, total), space.cite("complement_rule", proof, A=event, a=bound))


def _of_maximum(space: Space, term: Term, target: Term) -> Known:
    """The mean of a maximum of sub-Gaussian terms."""
    (low, high, entry), index = term.args, space.variable(term, target)
    t, inside = space.variable(term, target, sort=REAL), space.assuming(between(low, index, high))
    bound, proof = cumulant(inside, t * entry(index), sub_gaussian)
    c, m, v = _quadratic(bound, t)
    if index in c.free | m.free or low is not ONE:
        raise Stuck
    claim = is_below(space, t * entry(index), c + t * m + t**2 * v / 2)
    always = inside.context.for_all(t, claim, proof)
    each = space.throughout(index, low, high, make("forall", lam([t], claim)), always)
    value, finite = mean(space, term)
    values = {"f": lam([index, space.u], entry(index)), "v": lam([index], v), "c": c, "m": m, "M": value, "T": target}
    return Known(le(value, target), space.cite("mean_of_maximum", each, finite, n=high, **values))


def tail_bounds(space: Space) -> Iterator[Known]:
    for total in expectations(space.goal.claim):
        term = total.args[0](space.u)
        for is_upper, target in _targets(space, total):
            if term.op == "ite" and term.args[1:] == (ONE, ZERO):
                wanted = _wanted(space, target if is_upper else target and normal(1 - target))
                for bound, method in product(wanted, _methods(space.goal)):
                    with suppress(Stuck):
                        if (known := _of_event(space, term.args[0], is_upper, bound, method)).term is not TRUE:
                            yield known
            elif term.op == "exp" and is_upper:
                with suppress(Stuck):
                    bound, proof = cumulant(space, term.args[0], sub_gaussian)
                    yield Known(le(total, exp(bound)), proof)
    numeric = replace(space, goal=space.goal.showing(valued(space, space.goal.claim).result))
    for total in expectations(numeric.goal.claim):
        for is_upper, target in _targets(numeric, total) if total.args[0](space.u).op == "largest" else ():
            with suppress(Stuck):
                yield from [_of_maximum(space, total.args[0](space.u), target)] if is_upper and target else []
