"""Notions as the claim language spells them out, for the subgoals that rules set; and the sets that they are on."""

from typing import Final

from lemmacheck.checkers.engine.notions import parts
from lemmacheck.checkers.engine.shapes import solved
from lemmacheck.checkers.kernel.normal import polynomial
from lemmacheck.claims.core.binders import opened
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import (
    TRUE,
    ZERO,
    Term,
    absolute,
    and_,
    between,
    conjuncts,
    disjuncts,
    eq,
    exists,
    forall,
    fresh,
    function,
    implies,
    lam,
    le,
    lt,
    make,
    named,
)

LINE: Final = lam([fresh()], TRUE)


def closed_interval(low: Term, high: Term) -> Term:
    return lam([x := fresh()], between(low, x, high))


def bounded(region: Term, f: Term) -> Term:
    x, bound = fresh(region.data), fresh()
    return named("bounded", exists([bound], forall([x], implies(region(x), le(absolute(f(x)), bound)))), region, f)


def continuous(region: Term, f: Term) -> Term:
    x, y, eps, delta = fresh(), fresh(), fresh(), fresh()
    close = forall([y], implies(and_(region(y), lt(absolute(x - y), delta)), lt(absolute(f(x) - f(y)), eps)))
    at_x = forall([eps], implies(lt(0, eps), exists([delta], and_(lt(0, delta), close))))
    return named("continuous", forall([x], implies(region(x), at_x)), region, f)


def lipschitz(region: Term, f: Term, slope: Term) -> Term:
    x, y = fresh(), fresh()
    steady = forall([y], implies(region(y), le(absolute(f(x) - f(y)), slope * absolute(x - y))))
    return named("lipschitz", forall([x], implies(region(x), steady)), region, f, slope)


def has_slope(f: Term, point: Term, value: Term) -> Term:
    return and_(make("differentiable", LINE, f, point), eq(make("deriv", LINE, f, point), value))


def reach(labelled: Term, x: Term) -> Term:
    """How far x is from the point of a limit, or how far out it is."""
    where, offset = labelled.data.split(" at ")[1], x - labelled.args[2]
    return absolute(offset) if where == "point" else -offset if "-" in where else offset


def limit(notion: str, like: Term, f: Term, g: Term) -> Term:
    """`tends`, `o` or `O`, with the set and the point of another limit."""
    where, place, (c, radius) = like.data.split(" at ")[1], like.args[1:3], (fresh(), fresh())
    far = reach(like, x := fresh(place[0].data))
    near = and_(place[0](x), *([lt(0, far), lt(far, radius)] if "point" in where else [lt(radius, far)]))
    claim = lt(absolute(f(x) - g(x)), c) if notion == "tends" else le(absolute(f(x)), c * absolute(g(x)))
    late = exists([radius], and_(lt(0, radius), forall([x], implies(near, claim))))
    late = named(f"eventually at {where}", late, *place, lam([x], claim))
    whole = exists([c], and_(lt(0, c), late)) if notion == "O" else forall([c], implies(lt(0, c), late))
    return named(f"{notion} at {where}", whole, *place, f, g)


def ends(inside: Term, x: Term) -> tuple[Term | None, Term | None]:
    """The lower and the upper bound that a condition puts on a variable."""
    found: dict[bool, Term] = {}
    for left, right in (part.args for part in conjuncts(inside) if part.op in ("le", "lt")):
        gap = polynomial(right - left)
        if (end := solved(gap, x, ZERO)) is not None:
            written = left if right is x else right if left is x else end
            found.setdefault(gap.coefficients.get(((x, 1),), 0) > 0, end if x in written.free else written)
    return found.get(True), found.get(False)


def has_chords(formula: Term) -> bool:
    """Whether it calls a function at a weighted mean of its variables."""
    return any(part.op == "apply" and part.loose > 2 and part.args[-1].op == "add" for part in parts(formula))


def side_of(region: Term) -> Term:
    """The set on the line of which the region is a power."""
    x = fresh()
    inside = region(function([INT], lambda _: x))
    return lam([x], disjuncts(opened(inside.args[0])[1])[-1] if inside.op == "forall" else inside)
