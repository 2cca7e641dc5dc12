"""A supremum in any variables is the least upper bound of its values."""

from functools import cache

from lemmacheck.checkers import facts
from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.proofs import force
from lemmacheck.checkers.engine.schemes import Scheme
from lemmacheck.checkers.engine.search import Search
from lemmacheck.checkers.engine.shapes import generic_point
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.spaces.magnitudes import bare, finiteness
from lemmacheck.checkers.spaces.quantifiers import exhibiting, for_all, instantiating, obtaining
from lemmacheck.claims.core.signature import REAL, SET
from lemmacheck.claims.core.terms import (
    Term,
    and_,
    between,
    eq,
    exists,
    forall,
    fresh,
    function,
    iff,
    implies,
    lam,
    le,
    make,
    var,
)

_S, _Y, _M = var("%S", SET), var("%y"), var("%M")


def _logic() -> Context:
    return Search().context()


@cache
def _of_a_set() -> Theorem:
    """The axiom, which writes a set as that of the numbers that equal some member."""
    y, z, context = fresh(), fresh(), _logic()
    is_member = and_(_S(z), eq(y, z))
    some = exists([z], is_member)
    there = obtaining(context, [z], is_member, _S(y), rules.congruence(lam([y], _S(y)), y, z))
    same = for_all(context, [y], iff(some, _S(y)), there.proof, exhibiting([z], is_member, [y]))
    located = function([SET], lambda numbers: between(_Y, make("sup", numbers), _M))
    premises = [facts.instance("completeness", S=_S, y=_Y, M=_M), rules.congruence(located, lam([y], some), _S)]
    assumed = and_(_S(_Y), forall([z], implies(_S(z), le(z, _M))))
    return rules.tautology(implies(assumed, located(_S)), [force(same.proof), *premises])


@cache
def _located(supremum: Term) -> tuple[list[Term], Term, Theorem]:
    """A point and a bound. If the point is in the set and the bound holds, the supremum lies between the two."""
    (_, region, f), y, bound, context = bare(supremum).args, fresh(), fresh(), _logic()
    point = generic_point(region)
    guard, value = region(*point), f(*point)
    is_value, below = and_(guard, eq(y, value)), implies(guard, le(value, bound))
    bounded = context.assuming(forall(point, below))
    same = rules.congruence(function([REAL], lambda z: le(z, bound)), y, value)
    each = obtaining(bounded, point, is_value, le(y, bound), instantiating(point, below), same)
    premises = [
        force(for_all(bounded, [y], *each).proof),
        rules.substitution(force(exhibiting(point, is_value)), [y], [value]),
        rules.substitution(_of_a_set(), [_S, _Y, _M], [lam([y], exists(point, is_value)), value, bound]),
        force(exhibiting([bound], forall(point, below))),
    ]
    conclusion = and_(finiteness(supremum), between(value, supremum, bound))
    return point, bound, rules.tautology(implies(and_(guard, forall(point, below)), conclusion), premises)


def least(supremum: Term, point: list[Term], bound: Term) -> Theorem:
    """If the set has this point, and the function keeps to the bound, then the supremum is finite and does so too."""
    variables, variable, theorem = _located(supremum)
    return rules.substitution(theorem, [*variables, variable], [*point, bound])


@cache
def as_bound(supremum: Term) -> Scheme:
    """If it is finite, it bounds each value."""
    (point, bound, located), (_, region, f) = _located(supremum), bare(supremum).args
    guard, finite, claim = region(*point), finiteness(supremum), le(f(*point), supremum)
    upper = forall(point, implies(guard, le(f(*point), bound)))
    bounding = obtaining(_logic(), [bound], upper, implies(guard, claim), located)
    theorem = rules.tautology(implies(and_(finite, guard), claim), [force(bounding.proof)])
    return Scheme(claim, frozenset(point), (finite, guard), theorem=theorem)


def in_order(scheme: Scheme) -> list[Term]:
    """Its unknowns, which are numbered as they are made."""
    return sorted(scheme.unknowns, key=lambda unknown: int(unknown.data[1:]))
