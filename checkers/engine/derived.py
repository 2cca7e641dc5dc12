"""Derived rules of the kernel, for equations and comparisons."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache

from lemmacheck.checkers.engine.proofs import Proof, force, later
from lemmacheck.checkers.engine.shapes import gap, replaced
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.kernel.polynomial import Polynomial
from lemmacheck.claims.core.signature import REAL, fits
from lemmacheck.claims.core.terms import (
    FALSE,
    ONE,
    TRUE,
    Term,
    and_,
    eq,
    fresh,
    implies,
    lam,
    le,
    lt,
    make,
    ne,
    not_,
    num,
    var,
)

_X, _Y, _Z = var("x"), var("y"), var("z")


@cache
def _trichotomy_of_variable() -> Theorem:
    return rules.combination([le(0, _X), le(_X, 0), ne(_X, 0)], [(ONE, [0, 1]), (ONE, [2])])


def trichotomy(left: Term, right: Term) -> Theorem:
    return rules.substitution(_trichotomy_of_variable(), [_X], [right - left])


def transitive(op: str, x: Term, y: Term, z: Term) -> Theorem:
    """That `x <= y` and `y op z` give `x op z`."""
    links = [le(_X, _Y), make(op, _Y, _Z), not_(make(op, _X, _Z))]
    return rules.substitution(rules.combination(links, [(ONE, [k]) for k in range(3)]), [_X, _Y, _Z], [x, y, z])


def weakened(comparison: Term) -> list[Theorem]:
    """That `x < y`, or `x = y`, gives `x <= y`."""
    if comparison.op not in ("lt", "eq"):
        return []
    law = rules.combination([make(comparison.op, _X, _Y), lt(_Y, _X)], [(ONE, [0]), (ONE, [1])])
    return [rules.substitution(law, [_X, _Y], comparison.args)]


def scaled_order(factor: Term, x: Term, y: Term) -> list[Theorem]:
    """That `x <= y` may be multiplied by a factor that is not negative."""
    law = rules.combination([le(0, _Z), le(_X, _Y), lt(_Z * _Y, _Z * _X)], [(ONE, [0, 1]), (ONE, [2])])
    return [rules.substitution(law, [_X, _Y, _Z], [x, y, factor])]


def combined(left: Term, right: Term, cofactors: Mapping[Term, Polynomial]) -> Theorem:
    """The equations imply left = right, whose margin is the sum of theirs times the cofactors."""
    equations = list(cofactors)
    excluded = [
        rules.combination(
            [*equations, strict],
            [*((cofactors[e].scaled(sign).term(), [k]) for k, e in enumerate(equations)), (ONE, [len(equations)])],
        )
        for sign, strict in ((-1, lt(left, right)), (1, lt(right, left)))
        if strict.op == "lt"
    ]
    return rules.tautology(implies(and_(*equations), eq(left, right)), [*excluded, trichotomy(left, right)])


def conflict(*literals: Term, weights: Sequence[Fraction] = ()) -> Theorem:
    """That the comparisons do not all hold, since their margins add up to a number that is too small."""
    if FALSE in literals:
        return rules.tautology(TRUE, [])
    weighted = zip(literals, weights or [Fraction(1)] * len(literals), strict=True)
    kept = [(literal, weight) for literal, weight in weighted if literal is not TRUE]
    total = Polynomial.total(rules.margin(literal).scaled(weight) for literal, weight in kept)
    products: list[tuple[Term, list[int]]] = [(num(weight), [k]) for k, (_, weight) in enumerate(kept)]
    return rules.combination([literal for literal, _ in kept], [*products, (num(-total.constant), [])])


def enlarging(claim: Term, weaker: Term, weight: Term, small: Term, large: Term) -> list[Proof]:
    """That `weaker` gives the claim, whose small side has `small` in place of `large`, with a weight of at least 0."""
    scaled = le(weight * small, weight * large)
    return [*scaled_order(weight, small, large), later(conflict, scaled, weaker, not_(claim))]


def rewriting(term: Term, old: Term, new: Term, around: Callable[[Term], Term] = lambda term: term) -> Proof:
    """That if `old` equals `new`, then replacing it in the term does not change `around(term)`."""

    def build() -> Theorem:
        hole = fresh(old.sort if fits(new.sort, old.sort) else REAL)
        return rules.congruence(lam([hole], around(replaced(term, {old: hole}))), old, new)

    return cache(build)


def nested_instances(universal: Term, values: Iterable[Term]) -> Iterator[Theorem]:
    """Strips one quantifier after another; each may stand last among its guards."""
    for value in values:
        if universal.op == "forall":
            yield rules.instance(universal, value)
            body = universal.args[0](value)
            universal = body.args[-1] if body.op == "or" and body.args else body


def from_one_bound(hypotheses: Sequence[Term], claim: Term) -> Proof | None:
    """Whether a point is above or below some number is the commonest question, and one hypothesis often settles it."""
    if claim.op in ("and", "or"):
        proofs = [proof for part in claim.args if (proof := from_one_bound(hypotheses, part))]
        if len(proofs) < (len(claim.args) if claim.op == "and" else 1):
            return None
        return cache(lambda: rules.tautology(implies(and_(*hypotheses), claim), list(map(force, proofs))))
    if claim.op not in ("le", "lt") or (wanted := gap(claim)).is_constant:
        return None
    factors, coefficient = next(summand for summand in wanted if summand[0])
    for bound in (hypothesis for hypothesis in hypotheses if hypothesis.op in ("le", "lt")):
        ratio = Fraction(gap(bound).coefficients.get(factors, 0)) / coefficient
        if ratio <= 0 or not (room := wanted.scaled(ratio) - gap(bound)).is_constant:
            continue
        if room.constant > 0 or (room.constant == 0 and (claim.op, bound.op) != ("lt", "le")):
            products = [(num(ratio), [0]), (ONE, [1]), (num(room.constant), [])]
            return later(rules.combination, [not_(claim), bound], products)
    return None
