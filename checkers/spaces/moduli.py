"""The modulus of continuity on a convex set is subadditive, by a point on the segment between two others."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import combinations

from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.notions import kind
from lemmacheck.checkers.engine.proofs import Stuck, later, law, specialised
from lemmacheck.checkers.engine.schemes import of_hypothesis
from lemmacheck.checkers.engine.shapes import generic_point
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.spaces import pointwise, suprema
from lemmacheck.checkers.spaces.abstraction import cancelled, derive, magnitude
from lemmacheck.checkers.spaces.completeness import as_bound, in_order
from lemmacheck.checkers.spaces.lebesgue import cited
from lemmacheck.checkers.spaces.magnitudes import (
    FINITENESS,
    SUPREMA,
    bare,
    finiteness,
    magnitudes,
    measured_by,
    outermost,
)
from lemmacheck.checkers.spaces.quantifiers import Fact, for_all, new_variables
from lemmacheck.claims.core.signature import INT, REAL, SEQUENCE
from lemmacheck.claims.core.terms import (
    ONE,
    TRUE,
    Term,
    add,
    and_,
    between,
    ceil,
    conjuncts,
    disjuncts,
    eq,
    fresh,
    function,
    implies,
    ite,
    lam,
    le,
    lt,
    maximum,
    or_,
    substitute,
    uncurry,
)
from lemmacheck.claims.lowering.function_spaces import supremum


def _radius(modulus: Term) -> Term | None:
    region = bare(modulus).args[1]
    point = generic_point(region)
    *_, last = conjuncts(region(*point)) or [TRUE]
    return last.args[1] if last.op == "le" and last.args[0].free >= set(point) and len(point) % 2 == 0 else None


def _at(modulus: Term, radius: Term) -> Term:
    """That of the same function on the same set."""
    _, region, f = bare(modulus).args
    point = generic_point(region)
    *inside, near = conjuncts(region(*point))
    return supremum("modulus", point, and_(*inside, le(near.args[0], radius)), f(*point)).term


def _between(c: Term, x: Term, y: Term) -> Term:
    return function(uncurry(x.sort)[0], lambda *at: x(*at) + c * (y(*at) - x(*at)))


def _subadditive(context: Context, modulus: Term, s: Term, t: Term) -> Fact:
    """For variables s and t."""
    (c,), (first, second) = new_variables([REAL], context, modulus, s, t), (_at(modulus, s), _at(modulus, t))
    assumed, share = (
        and_(le(0, s), le(0, t), finiteness(first), finiteness(second)),
        and_(between(0, c, 1), eq(c * (s + t), s)),
    )

    def halves(inside: Context, point: list[Term]) -> Iterator[Fact]:
        x, y = point[: len(point) // 2], point[len(point) // 2 :]
        z = list(map(partial(_between, c), x, y))
        if any(uncurry(variable.sort)[1] != REAL for variable in point):
            raise Stuck("the set is not convex")
        known = []
        if [variable.sort for variable in x] == [SEQUENCE]:
            size = conjuncts(bare(first).args[1](*point))[-1].args[0].args[0].args[1]
            values = {"n": size, "x": x[0], "y": y[0], "c": c, "R": s + t}
            known.append(cited(inside, "point_on_segment", derive(inside, le(1, size)).proof, **values))
        for part, pair in ((first, [*x, *z]), (second, [*z, *y])):
            scheme, at = as_bound(part), dict(zip(in_order(as_bound(part)), pair, strict=True))
            *members, near = conjuncts(scheme.condition(at))
            proofs = [
                derive(inside, near, known, pointwise.numbers if known else magnitude),
                *(derive(inside, m) for m in members),
            ]
            claim = substitute(scheme.conclusion, at)
            yield Fact(claim, inside.follows(claim, *(fact.proof for fact in proofs), *scheme.instance(at)))

    fact = suprema.bounded_by(context.assuming(assumed, share), _at(modulus, s + t), first + second, halves)
    ratio = ite(eq(s + t, 0), 0, s / (s + t))
    claim = implies(assumed, fact.formula)
    return Fact(claim, context.follows(claim, specialised(fact.proof, [c], [ratio]), law("share_of_sum", s, t)))


def bounds(context: Context, modulus: Term, comparison: Term) -> Iterator[list[Fact]]:
    """From the moduli at two radii that add up to its own, or at one of which its own is at most a multiple."""
    if kind(modulus) != "modulus" or not (radius := _radius(modulus)):
        return
    near = (other for other in magnitudes(comparison, *context.hypotheses, kinds=("modulus",)) if other is not modulus)
    radii = [r for other in near if (r := _radius(other)) and _at(modulus, r) is other]
    if not radii or any(Goal(context, le(radius, r)).is_likely() for r in radii):
        return
    s, t = new_variables([REAL, REAL], context, comparison)
    with suppress(Stuck):
        general = _subadditive(context, modulus, s, t)
        for pair in (pair for pair in combinations(radii, 2) if normal(add(*pair)) is normal(radius)):
            yield [
                Fact(
                    substitute(general.formula, dict(zip((s, t), pair, strict=True))),
                    specialised(general.proof, [s, t], pair),
                )
            ]
        inner = for_all(
            context.assuming(le(0, s)),
            [t],
            or_(*(c for c in disjuncts(general.formula) if c is not lt(s, 0))),
            general.proof,
        )
        every = for_all(context, [s], implies(le(0, s), inner.formula), inner.proof)
        for r in radii:
            yield _by_multiples(context, modulus, r, ceil(cancelled(radius / r)), every)


def _by_multiples(context: Context, modulus: Term, r: Term, n: Term, subadditive: Fact) -> list[Fact]:
    n, x = n if Goal(context, le(1, n)).is_likely() else maximum(n, ONE), fresh()
    values = {"w": lam([x], _at(modulus, x)), "F": lam([x], finiteness(_at(modulus, x))), "t": r}
    finite, larger = finiteness(_at(modulus, r)), _at(modulus, n * r)
    inner, numbers = context.assuming(finite), derive(context, and_(le(0, r), le(1, n)))
    step = cited(inner, "subadditive_step", subadditive.proof, numbers.proof, **values)
    good = function([INT], lambda k: and_(values["F"](k * r), le(values["w"](k * r), k * values["w"](r))))
    every = cited(inner, "step_by_step", step.proof, P=good)
    claim = disjuncts(every.formula.args[0](n))[-1]
    facts = [Fact(claim, inner.follows(claim, every.proof, numbers.proof, later(rules.instance, every.formula, n)))]
    if normal(larger) is not normal(modulus):
        monotone = suprema.bounded_by(inner.assuming(finiteness(larger)), modulus, larger)
        facts.append(Fact(monotone.formula, inner.follows(monotone.formula, monotone.proof, facts[0].proof)))
    return [Fact(implies(finite, fact.formula), fact.proof) for fact in facts]


def at_distance(context: Context, pair: Sequence[Term]) -> Iterator[Fact]:
    """What is assumed of a modulus at every radius, at the distance between two points."""
    for scheme in (s for h in context.hypotheses if h.op == "forall" and outermost(h) for s in of_hypothesis(h)):
        numbers = [*magnitudes(scheme.conclusion), *map(measured_by, magnitudes(scheme.conclusion, kinds=FINITENESS))]
        for number in (n for n in numbers[:1] if kind(n) in SUPREMA and {_radius(n)} == scheme.unknowns):
            if uncurry((region := bare(number).args[1]).sort)[0] == [x.sort for x in pair]:
                near = conjuncts(region(*pair))[-1]
                yield from filter(None, [pointwise.instance(context, scheme, {near.args[1]: near.args[0]})])
