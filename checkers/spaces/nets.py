"""Nets, as in a covering number: grids, and the images, subsets, products and unions of others.

A member is a list of variables, so the same rules serve for numbers, arrays and families of functions.
"""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cache, partial
from typing import NamedTuple, TypeAlias

from lemmacheck.checkers import facts
from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.derived import scaled_order
from lemmacheck.checkers.engine.frames import Rules
from lemmacheck.checkers.engine.proofs import Proof, Stuck, later, law, required, specialised
from lemmacheck.checkers.engine.shapes import generic_point
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.rules.grids.numbering import digit_at
from lemmacheck.checkers.spaces import pointwise
from lemmacheck.checkers.spaces.abstraction import derive
from lemmacheck.checkers.spaces.lebesgue import cited, given_that
from lemmacheck.checkers.spaces.magnitudes import finiteness, magnitudes
from lemmacheck.checkers.spaces.quantifiers import (
    Fact,
    exhibiting,
    for_all,
    instantiating,
    new_point,
    new_variables,
    obtaining,
    valid,
)
from lemmacheck.claims.core.binders import integer_range
from lemmacheck.claims.core.signature import BOOL, INT, Arrow, Sort
from lemmacheck.claims.core.terms import (
    FALSE,
    ONE,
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
    floor,
    forall,
    fresh,
    function,
    iff,
    implies,
    ite,
    lam,
    le,
    lt,
    make,
    minimum,
    not_,
    or_,
    sqrt,
    substitute,
    uncurry,
    var,
)
from lemmacheck.claims.lowering.covers import is_least, is_net, least_natural, net_sizes

Point: TypeAlias = Sequence[Term]
_P, _N = var("%P", Arrow(INT, BOOL)), var("%n", INT)


class Net(NamedTuple):
    """The proof says that the size is not negative, and that some net of the set has it."""

    inside: Term
    close: Term
    size: Term
    proof: Proof


@cache
def _least() -> Theorem:
    """If a natural number has a property, then so has `least_natural`, and no smaller one."""
    least, fact = least_natural(_P), facts.instance("well_ordering", P=_P, n=_N)
    some = make("exists", holds := function([INT], partial(is_least, _P)))
    premises = [fact, rules.choice(some), rules.unfolding(least), rules.congruence(holds, least, make("choice", holds))]
    premises.append(rules.instance(conjuncts(holds(least))[-1], _N))
    return rules.tautology(implies(and_(le(0, _N), _P(_N)), and_(le(0, least), _P(least), le(least, _N))), premises)


def _is_least(number: Term, size: Term) -> Proof:
    if not facts.available("well_ordering"):
        raise Stuck
    sizes = net_sizes(*number.args[1:])
    has = and_(le(0, size), sizes(size))
    said = implies(has, and_(finiteness(number), le(0, number), sizes(number), le(number, size)))
    n = fresh(INT)
    return valid(
        said,
        later(lambda: rules.substitution(_least(), [_P, _N], [sizes, size])),
        exhibiting([n], and_(le(0, n), sizes(n)), [size]),
    )


def smallest(context: Context, number: Term, *premises: Proof) -> Net:
    """That of a covering number, from premises by which it is finite."""
    sizes, n, logic = net_sizes(*number.args[1:]), fresh(INT), context.search.context()
    has = and_(le(0, number), sizes(number))
    found = obtaining(logic, [n], and_(le(0, n), sizes(n)), has, _is_least(number, n))
    law = valid(implies(finiteness(number), has), found.proof)
    return Net(number.args[1], number.args[2], number, context.follows(has, law, *premises))


def bound(context: Context, net: Net, number: Term) -> Fact:
    claim = and_(finiteness(number), le(number, net.size))
    return Fact(claim, context.follows(claim, net.proof, _is_least(number, net.size)))


class Opened(NamedTuple):
    """A net with variables for its centres."""

    net: Net
    centres: list[Term]

    @property
    def formula(self) -> Term:
        return is_net(self.net.inside, self.net.close, self.net.size, self.centres)

    def at(self, k: Term) -> list[Term]:
        return [centre(k) for centre in self.centres]

    def is_member(self, k: Term) -> Proof:
        i = fresh(INT)
        return instantiating([i], implies(between(1, i, self.net.size), self.net.inside(*self.at(i))), [k])

    def serves(self, point: Point, k: Term) -> Term:
        return and_(between(1, k, self.net.size), self.net.close(*point, *self.at(k)))

    def reaches(self, point: Point) -> Proof:
        x, k = generic_point(self.net.inside), fresh(INT)
        return instantiating(x, implies(self.net.inside(*x), exists([k], self.serves(x, k))), point)


def with_centres(context: Context, nets: Sequence[Net]) -> tuple[Context, list[Opened]]:
    found = [Opened(net, [fresh(Arrow(INT, sort)) for sort in uncurry(net.inside.sort)[0]]) for net in nets]
    return context.assuming(*(each.formula for each in found)), found


def without_centres(context: Context, found: Sequence[Opened], claim: Term, proof: Proof) -> Proof:
    for position in reversed(range(len(found))):
        outer, each = context.assuming(*(other.formula for other in found[:position])), found[position]
        proof = outer.follows(claim, obtaining(outer, each.centres, each.formula, claim, proof).proof, each.net.proof)
    return proof


class _Plan:
    """A net that is to be made from others, with a generic member `x` and a generic index `k`."""

    def __init__(self, context: Context, inside: Term, close: Term, size: Term, *sources: Net) -> None:
        self.outer, self.inside, self.close, self.size = context, inside, close, size
        self.context, self.sources = with_centres(context, sources)
        self.x, self.k = generic_point(inside), fresh(INT)
        self.centre: Callable[[Term], Point] = lambda _: ()

    def serves(self, k: Term) -> Term:
        return and_(between(1, k, self.size), self.close(*self.x, *self.centre(k)))

    @property
    def is_near(self) -> Term:
        return exists([self.k], self.serves(self.k))

    def served_by(self, k: Term) -> Proof:
        return exhibiting([self.k], self.serves(self.k), [k])

    def net(self, members: Sequence[Proof], covered: Sequence[Proof], natural: Sequence[Proof] = ()) -> Net:
        """From premises by which the k-th centre is a member, and by which x is near some centre."""
        k, names = self.k, [fresh(Arrow(INT, x.sort)) for x in self.x]
        premises = (
            for_all(self.context, [k], implies(between(1, k, self.size), self.inside(*self.centre(k))), *members).proof,
            for_all(self.context, self.x, implies(self.inside(*self.x), self.is_near), *covered).proof,
            exhibiting(names, is_net(self.inside, self.close, self.size, names), [lam([k], c) for c in self.centre(k)]),
        )
        claim = net_sizes(self.inside, self.close)(self.size)
        proof = without_centres(self.outer, self.sources, claim, self.context.follows(claim, *premises))
        own = [source.net.proof for source in self.sources]
        return Net(
            self.inside, self.close, self.size, self.outer.follows(and_(le(0, self.size), claim), proof, *natural, *own)
        )


def show(context: Context, claim: Term) -> Proof:
    """With the magnitudes in sight, since a distance may be one."""
    near = context.keeping(lambda h: not magnitudes(h, kinds=("covering", "finitely covered")))
    if near.has(claim):
        return near.theorem(claim)
    if not magnitudes(claim) and claim is not FALSE:
        return pointwise.prove(near, claim).proof
    return required(near.search_for(claim, Rules.GENERAL, context.budget.share(0.8)), "a net is not carried over")


def _in_general(context: Context, premise: Term, claim: Term, variables: Point, *known: Fact) -> Callable[..., Proof]:
    """Proves an implication, and gives its instances."""
    inner = context.assuming(premise)
    proof = show(inner.assuming(*(fact.formula for fact in known)), claim)
    general = context.follows(implies(premise, claim), proof, *(fact.proof for fact in known))
    return lambda *values: specialised(general, variables, values)


def _same(point: Point) -> Point:
    return point


def _distances(context: Context, premise: Term, xs: Point, ys: Point) -> Iterator[Fact]:
    """Vectors whose entries are close are so in the max norm, and in the Euclidean one."""
    inner = context.assuming(premise)
    for x, y in zip(xs, ys, strict=False):
        for part in (part for part in conjuncts(premise) if part.op == "forall" and {x, y} <= part.free):
            ends, said = integer_range(part), disjuncts(part.args[0](fresh(INT)))[-1]
            if ends and said.op == "le" and said.args[0].op == "abs":
                size, apart = ends[1], function([INT], lambda i, x=x, y=y: x(i) - y(i))
                yield derive(
                    inner,
                    le(make("largest", ONE, size, function([INT], lambda i, v=apart: absolute(v(i)))), said.args[1]),
                )
                length = sqrt(make("sum", ONE, size, function([INT], lambda i, v=apart: v(i) ** 2)))
                yield from filter(None, [pointwise.by_entries(inner, length, said.args[1])])


def carried(
    context: Context,
    net: Net,
    number: Term,
    there: Callable[[Point], Point] = _same,
    back: Callable[[Point], Point] = _same,
) -> Net:
    """Along a map onto the set of a covering number that keeps close points close. `back` is a right inverse of it."""
    _, inside, close = number.args
    x = new_point(inside, context, close, net.inside, net.close)
    y = new_point(net.inside, context, inside, close, net.close, *x)
    is_member = _in_general(context, net.inside(*y), inside(*there(y)), y)
    comes_from = _in_general(context, inside(*x), net.inside(*back(x)), x)
    premise = and_(inside(*x), net.inside(*y), net.close(*back(x), *y))
    stays_close = _in_general(context, premise, close(*x, *there(y)), [*x, *y], *_distances(context, premise, x, y))
    plan = _Plan(context, inside, close, net.size, net)
    (source,), k = plan.sources, plan.k
    plan.centre = lambda k: there(source.at(k))
    reasons = source.is_member(k), stays_close(*plan.x, *source.at(k)), plan.served_by(k)
    found = obtaining(
        plan.context.assuming(inside(*plan.x)), [k], source.serves(back(plan.x), k), plan.is_near, *reasons
    )
    return plan.net(
        [source.is_member(k), is_member(*source.at(k))],
        [found.proof, source.reaches(back(plan.x)), comes_from(*plan.x)],
    )


def of_subset(context: Context, net: Net, number: Term) -> Net:
    """Each centre moves to a member near it, if there is one. That at most doubles the radius."""
    _, inside, close = number.args
    if len(sorts := uncurry(inside.sort)[0]) != 1:
        raise Stuck
    x, y, z = new_variables(sorts * 3, context, inside, close, net.inside, net.close)
    lies_within = _in_general(context, inside(x), net.inside(x), [x])
    premise = and_(inside(x), inside(z), net.inside(y), net.close(x, y), net.close(z, y))
    stays_close = _in_general(context, premise, close(x, z), [x, y, z])
    inhabited, w = exists([z], inside(z)), fresh(x.sort)
    near = and_(inside(w), net.close(w, y))
    will_do = and_(inside(z), implies(exists([w], near), net.close(z, y)))
    chosen, some = make("choice", lam([z], will_do)), exists([z], will_do)
    logic = context.search.context()
    first = obtaining(logic, [z], substitute(near, {w: z}), some, exhibiting([z], will_do))
    other = obtaining(logic.assuming(not_(exists([w], near))), [z], inside(z), some, exhibiting([z], will_do))
    moves = valid(
        implies(inhabited, substitute(will_do, {z: chosen})), first.proof, other.proof, later(rules.choice, some)
    )
    plan = _Plan(context.assuming(inhabited), inside, close, net.size, net)
    (source,), k, (member,) = plan.sources, plan.k, plan.x
    plan.centre = lambda k: [substitute(chosen, {y: source.at(k)[0]})]
    moved = specialised(moves, [y], source.at(k))
    has_near = specialised(exhibiting([w], near), [w, y], [member, *source.at(k)])
    reasons = (
        source.is_member(k),
        moved,
        has_near,
        stays_close(member, *source.at(k), *plan.centre(k)),
        plan.served_by(k),
    )
    found = obtaining(plan.context.assuming(inside(member)), [k], source.serves(plan.x, k), plan.is_near, *reasons)
    full = plan.net([moved], [found.proof, source.reaches(plan.x), lies_within(member)])
    return _or_empty(context, full, net)


def _or_empty(context: Context, full: Net, source: Net) -> Net:
    """From a net that needs the set to have a member. If it has none, the net is smaller still."""
    x = new_point(full.inside, context)
    inhabited = exists(x, full.inside(*x))
    plan = _Plan(context.assuming(not_(inhabited)), full.inside, full.close, ZERO)
    plan.centre = lambda _: x
    empty = plan.net(
        [derive(plan.context, not_(between(1, plan.k, 0))).proof], [exhibiting(plan.x, full.inside(*plan.x))]
    )
    size, sizes = ite(inhabited, full.size, 0), net_sizes(full.inside, full.close)
    claim = and_(le(0, size), sizes(size))
    cases = (reason for case in (inhabited, not_(inhabited)) for reason in given_that(claim, [case])[1])
    return Net(full.inside, full.close, size, context.follows(claim, full.proof, empty.proof, source.proof, *cases))


def _row(m: Term, k: Term) -> Term:
    return floor((k - 1) / m) + 1


def _column(m: Term, k: Term) -> Term:
    return k - m * floor((k - 1) / m)


def product_of(context: Context, first: Net, second: Net) -> Net:
    xs, ys, us, vs = (generic_point(net.inside) for net in (first, second) * 2)
    inside = lam([*xs, *ys], and_(first.inside(*xs), second.inside(*ys)))
    close = lam([*xs, *ys, *us, *vs], and_(first.close(*xs, *us), second.close(*ys, *vs)))
    plan = _Plan(context, inside, close, (n := first.size) * (m := second.size), first, second)
    (left, right), k, (i, j) = plan.sources, plan.k, (fresh(INT), fresh(INT))
    plan.centre = lambda k: [*left.at(_row(m, k)), *right.at(_column(m, k))]
    x, y, place, signed = plan.x[: len(xs)], plan.x[len(xs) :], (i - 1) * m + j, (first.proof, second.proof)
    reasons = [
        law("pairs_numbered", n, m, i, j),
        later(rules.congruence, function([INT], lambda h: first.close(*x, *left.at(h))), _row(m, place), i),
        later(rules.congruence, function([INT], lambda h: second.close(*y, *right.at(h))), _column(m, place), j),
        plan.served_by(place),
        *signed,
    ]
    inner = obtaining(plan.context.assuming(left.serves(x, i)), [j], right.serves(y, j), plan.is_near, *reasons)
    outer = obtaining(
        plan.context, [i], left.serves(x, i), implies(second.inside(*y), plan.is_near), inner.proof, right.reaches(y)
    )
    members = [law("pairs_in_range", n, m, k), left.is_member(_row(m, k)), right.is_member(_column(m, k)), *signed]
    return plan.net(members, [outer.proof, left.reaches(x)], scaled_order(n, ZERO, m))


def union_of(context: Context, first: Net, second: Net, inside: Term) -> Net:
    """The centres of the first, and then those of the second."""
    x = new_point(inside, context, first.inside, second.inside)
    same = iff(inside(*x), or_(first.inside(*x), second.inside(*x)))
    splits, n = _in_general(context, TRUE, same, x), first.size
    plan = _Plan(context, inside, first.close, n + second.size, first, second)
    (left, right), k, j = plan.sources, plan.k, fresh(INT)

    def chosen(condition: Term, a: Term, b: Term) -> Term:
        return function(uncurry(a.sort)[0], lambda *at: ite(condition, a(*at), b(*at)))

    plan.centre = lambda k: [chosen(le(k, n), a, b) for a, b in zip(left.at(k), right.at(k - n), strict=True)]
    a, b, h = (fresh(INT) for _ in range(3))
    ranges = and_(
        implies(and_(le(0, b), between(1, h, a)), between(1, h, a + b)),
        implies(and_(le(0, a), between(1, h, b)), and_(between(1, h + a, a + b), lt(a, h + a))),
        implies(and_(between(1, h, a + b), lt(a, h)), between(1, h - a, b)),
        implies(and_(le(0, a), le(0, b)), le(0, a + b)),
    )
    general = derive(context.search.context(), ranges).proof
    at_k, at_j = (specialised(general, [a, b, h], [n, second.size, index]) for index in (k, j))
    members = [at_k, left.is_member(k), right.is_member(k - n), splits(*left.at(k)), splits(*right.at(k - n))]
    members += [why for case in (le(k, n), lt(n, k)) for why in given_that(inside(*plan.centre(k)), [case])[1]]
    covered = [splits(*plan.x)]
    for source, index, case in ((left, j, le(j, n)), (right, j + n, lt(n, j + n))):
        reasons = [at_j, first.proof, second.proof, plan.served_by(index), *given_that(plan.serves(index), [case])[1]]
        covered += [
            obtaining(plan.context, [j], source.serves(plan.x, j), plan.is_near, *reasons).proof,
            source.reaches(plan.x),
        ]
    return plan.net(members, covered, [at_k])


class Axis(NamedTuple):
    """A set of numbers with `size` centres, numbered from 0, and the proofs that they make a net of it."""

    inside: Callable[[Term], Term]
    close: Callable[[Term, Term], Term]
    size: Term
    centre: Callable[[Term], Term]
    cell: Callable[[Term], Term]
    is_member: Callable[[Term], Proof]
    is_near: Callable[[Term], Proof]
    premise: Proof


def cells(context: Context, a: Term, b: Term, count: Term, radius: Term) -> Axis:
    """Equal cells of an interval."""
    premise = derive(context, and_(lt(a, b), le(a, b), le(1, count), le(b - a, 2 * count * radius))).proof
    side = (b - a) / count
    return Axis(
        lambda t: between(a, t, b),
        lambda t, s: le(absolute(t - s), radius),
        count,
        lambda j: a + (j + Fraction(1, 2)) * side,
        lambda t: minimum(floor((t - a) / side), count - 1),
        lambda j: law("centre_in_interval", a, b, count, j),
        lambda t: law("near_own_centre", a, b, count, t, radius),
        premise,
    )


def integers(context: Context, low: Term, high: Term) -> Axis:
    """Each integer of a range is its own centre."""
    count = normal(high - low + 1)
    inside, premise = (lambda t: between(low, t, high)), derive(context, le(1, count)).proof
    return Axis(inside, eq, count, lambda j: low + j, lambda t: t - low, lambda _: premise, lambda _: premise, premise)


def on_line(context: Context, axis: Axis, sort: Sort) -> Net:
    plan = _Plan(context, function([sort], axis.inside), function([sort, sort], axis.close), axis.size)
    plan.centre = lambda k: [axis.centre(k - 1)]
    members, covered = [axis.is_member(plan.k - 1)], [axis.is_near(*plan.x), plan.served_by(axis.cell(*plan.x) + 1)]
    return plan.net([*members, axis.premise], [*covered, axis.premise], [derive(context, le(0, axis.size)).proof])


def on_grid(context: Context, axis: Axis, sort: Sort, d: Term) -> Net:
    """The vectors whose entries are centres of the axis, numbered by their digits."""
    m, i, j = axis.size, fresh(INT), fresh(INT)
    place = between(1, i, d)
    inside = function([sort], lambda x: forall([i], implies(place, axis.inside(x(i)))))
    close = function([sort, sort], lambda x, y: forall([i], implies(place, axis.close(x(i), y(i)))))
    plan = _Plan(context, inside, close, floor(m**d))
    plan.centre = lambda k: [lam([i], axis.centre(digit_at(m, k - 1, i)))]
    (x,), own, sizes = plan.x, digit_at(m, plan.k - 1, i), derive(context, and_(le(1, d), le(0, plan.size))).proof
    premises = law("digit_in_range", m, i, plan.k - 1), axis.is_member(own), axis.premise
    members = for_all(context, [i], implies(place, axis.inside(axis.centre(own))), *premises)
    cell, there = axis.cell(x(i)), context.assuming(inside(x))
    serves = and_(between(0, cell, m - 1), axis.close(x(i), axis.centre(cell)))
    premises = instantiating([i], implies(place, axis.inside(x(i)))), axis.is_near(x(i)), axis.premise
    each = for_all(there, [i], implies(place, serves), *premises)
    values = {"m": m, "d": d, "R": lam([i, j], axis.close(x(i), axis.centre(j))), "z": lam([i], cell)}
    return plan.net(
        [members.proof], [cited(there, "digits_that_serve", each.proof, sizes, axis.premise, **values).proof], [sizes]
    )
