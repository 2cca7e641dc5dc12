"""Changes of scale and of variable: comparing logarithms, and putting one variable for a ratio, sum or product."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, permutations
from typing import Final

from lemmacheck.checkers import facts
from lemmacheck.checkers.elementary.products import splits
from lemmacheck.checkers.elementary.regions import Region
from lemmacheck.checkers.elementary.rewriting import equation, factored
from lemmacheck.checkers.elementary.sampling import Points, sign, vanishes
from lemmacheck.checkers.elementary.steps import is_transcendental
from lemmacheck.checkers.engine.proofs import Stuck
from lemmacheck.checkers.engine.shapes import is_reciprocal, linear_in, order, replaced, variables
from lemmacheck.checkers.explaining import remark, saying
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.kernel.normal import normal, polynomial, root_degree
from lemmacheck.checkers.kernel.polynomial import Monomial, Polynomial, monomial_term
from lemmacheck.checkers.kernel.taylor import margin
from lemmacheck.checkers.symbolic.solving import roots
from lemmacheck.claims.core.terms import (
    ONE,
    Term,
    disjuncts,
    fresh,
    lam,
    le,
    log,
    lt,
    make,
    not_,
    num,
    substitute,
    subterms,
    var,
)

_SMALLER, _LARGER = var("a"), var("b")
_NUDGE: Final = 1 + 2**-10


def _sides(region: Region, p: Polynomial) -> tuple[Term, Term] | None:
    """The margin as the larger less the smaller of two positive terms, one of them a multiple of an exponential."""

    def exponentials(powers: Monomial) -> Monomial:
        return tuple((atom, e) for atom, e in powers if atom.op == "exp" and atom.free)

    kinds = list(dict.fromkeys(exponentials(m) for m, _ in p))
    if len(kinds) == 2:
        groups = [Polynomial((m, c) for m, c in p if exponentials(m) == kind) for kind in kinds]
    else:
        groups = [Polynomial((m, c) for m, c in p if region.sign(c * monomial_term(m)) == side) for side in (1, -1)]
        if sum(map(len, groups)) < len(p) or not any(len(g) == 1 and exponentials(*g.coefficients) for g in groups):
            return None
    signed = {region.sign(group.term()): group.term() for group in groups}
    return (signed[1], -signed[-1]) if signed.keys() == {1, -1} else None


def by_logarithms(region: Region, goal: Term) -> Theorem | None:
    if not (sides := _sides(region, polynomial(margin(goal)))):
        return None
    (large, small), strict = sides, goal.op == "lt"
    reasons = [region.show(lt(0, side)) for side in (small, large)]
    reasons.append(region.show(order(log(small), log(large), strict)))
    # If the goal failed, the logarithms would stand the other way round.
    ordered = region.under([lt(0, _SMALLER), order(_SMALLER, _LARGER, not strict)])
    law = ordered.show(order(log(_SMALLER), log(_LARGER), not strict))
    theorem = region.by(goal, *reasons, rules.substitution(law, [_SMALLER, _LARGER], [large, small]))
    return remark(theorem, saying("{} by taking logarithms", order(small, large, strict)))


def by_squaring(region: Region, goal: Term, root: Term) -> Theorem | None:
    """Where the square root stands on one side, and the rest on the other."""
    if not (parts := linear_in(polynomial(margin(goal)), root)):
        return None
    sides = [parts[0].term() * root, parts[1].term()]
    if {region.sign(side) for side in sides} != {1, -1}:
        return None
    large, other = sides[:: region.sign(sides[0])]
    squares = order(other**2, large**2, goal.op == "lt")
    literals = [not_(goal), le(0, large), squares]
    law = rules.combination(literals, [(ONE, [0, 0]), (num(2), [0, 1]), (ONE, [2])])
    return region.by(goal, law, region.show(le(0, large)), region.show(squares))


def by_stirling(region: Region, goal: Term) -> Theorem | None:
    """A value of the gamma function becomes a variable between Stirling's bounds."""
    if not (atom := next((part for part in subterms(goal) if part.op == "gamma" and part.free), None)):
        return None
    x, value = normal(atom.args[0] - 1), fresh()
    law = facts.instance("stirling", x=x)
    bounds = replaced(disjuncts(law.formula)[-1], {make("gamma", x + 1): value})
    copies = (part for part in subterms(goal) if part.op == "gamma" and normal(part) is normal(atom))
    theorem = region.assuming(bounds).show(replaced(goal, dict.fromkeys(copies, value)))
    proved = region.by(goal, region.show(lt(0, x)), law, rules.substitution(theorem, [value], [atom]))
    return remark(proved, saying("{} lies between Stirling's bounds", atom))


def square_roots(goal: Term) -> list[Term]:
    return [atom for atom in polynomial(margin(goal)).atoms if root_degree(atom) == 2 and atom.args[0].args]


def _combinations(goal: Term) -> Iterator[Term]:
    for x, y in permutations(variables(goal), 2) if len(goal.free) <= 4 else ():
        yield from (x / y, x - y, x * y, x + y) if x.digest < y.digest else (x / y,)
    yield from (part.args[0] for part in subterms(goal) if is_transcendental(part) and len(part.args[0].free) > 1)


def _separates(region: Region, f: Term, t: Term, combination: Term) -> bool:
    """Whether f seems to be a function of t times one that is free of some other variable of the combination."""
    columns = map(region.points.at(t, combination).values, (f, *f.free))
    sample = next((k for k, row in enumerate(zip(*columns, strict=True)) if all(map(sign, row))), None)
    if sample is None:
        return False
    at = {y: region.points.values(combination if y is t else y)[sample] for y in f.free}

    def splits_off(y: Term) -> bool:
        columns = {z: [at[z]] * 4 for z in at} | {t: [at[t], at[t] * _NUDGE] * 2, y: [at[y]] * 2 + [at[y] * _NUDGE] * 2}
        a, b, c, d = Points(columns, 4).values(f)
        return vanishes((a * d - b * c) / (a * d))

    return t in at and any(splits_off(y) for y in combination.free & f.free)


def by_new_variable(region: Region, goal: Term) -> Theorem | None:
    """The margin depends on two variables only through one combination, up to a factor."""
    t = fresh()
    for combination in dict.fromkeys(_combinations(goal)):
        solutions = ((x, found[0]) for x in variables(combination) if len(found := roots(combination - t, x)) == 1)
        moved = region.points.at(t, combination)
        for x, value in islice(((x, v) for x, v in solutions if _keeps_clear(moved, combination, v)), 1):
            if _separates(region, margin(substitute(goal, {x: value})), t, combination):
                with suppress(Stuck):
                    return _changed(region, goal, x, value, t, combination)
    return None


def _keeps_clear(moved: Points, *terms: Term) -> bool:
    """Whether the samples show no denominator reaching zero."""
    divisors = (part.args[0] for part in subterms(*terms) if is_reciprocal(part))
    return all(moved.signs(divisor) in ({1}, {-1}) for divisor in divisors)


def _changed(region: Region, goal: Term, x: Term, value: Term, t: Term, combination: Term) -> Theorem:
    others = region.free_of(x)
    bounds, reasons = list[Term](), list[Theorem]()
    for bound in dict.fromkeys(_bounds(region, others, x, value, t)):
        if theorem := region.shows(substitute(bound, {t: combination})):
            bounds.append(bound)
            reasons.append(theorem)
    there, changed = others.assuming(*bounds), substitute(goal, {x: value})
    if not splits(there, changed):
        raise Stuck
    theorem = there.show(changed)
    back = substitute(value, {t: combination})
    reasons += [equation(region, back, x), rules.congruence(lam([x], goal), back, x)]
    proved = region.by(goal, rules.substitution(theorem, [t], [combination]), *reasons)
    return remark(proved, saying("up to a factor, only {} matters", combination))


def _bounds(region: Region, others: Region, x: Term, value: Term, t: Term) -> Iterator[Term]:
    """What the hypotheses may say of the new variable."""
    for h in (h for h in region.hypotheses if x in h.free and h.op in ("le", "lt")):
        try:
            product, _ = factored(others.assuming(lt(0, t)), margin(substitute(h, {x: value})))
        except Stuck:
            continue
        for factor in (base for base in product.powers if base.free == {t}):
            yield from (order(0, side * factor, h.op == "lt") for side in (1, -1))
    yield from (bound for point in (0, 1) for bound in (lt(point, t), le(point, t), not_(le(point, t)), le(t, point)))
