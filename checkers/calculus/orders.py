"""Landau's O by polynomial division: what is known to be small is divided out, and the sizes of the parts add up."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import reduce
from typing import TYPE_CHECKING, NamedTuple

from lemmacheck.checkers.calculus.abstraction import is_plain
from lemmacheck.checkers.calculus.derivatives import simplified, taylor
from lemmacheck.checkers.calculus.instances import matches, sites
from lemmacheck.checkers.calculus.sizes import outer_function
from lemmacheck.checkers.engine.derived import weakened
from lemmacheck.checkers.engine.notions import kind
from lemmacheck.checkers.engine.proofs import Stuck
from lemmacheck.checkers.engine.shapes import is_reciprocal, over
from lemmacheck.checkers.kernel.normal import multiply, normal, polynomial
from lemmacheck.checkers.kernel.polynomial import Monomial, Polynomial, is_unit, monomial_term
from lemmacheck.claims.core.signature import fits
from lemmacheck.claims.core.terms import ONE, ZERO, Term, absolute, fresh, le, lt, num, subterms

if TYPE_CHECKING:
    from lemmacheck.checkers.calculus.limit_laws import Tendency


class Order(NamedTuple):
    term: Term
    constant: Term
    size: Term

    @property
    def claim(self) -> Term:
        return le(absolute(self.term), self.constant * absolute(self.size))

    @property
    def is_progress(self) -> bool:
        return normal(absolute(self.size)) is not normal(absolute(self.term))


def assumed_order(tendency: Tendency, known: Term, point: Term, tolerance: Term | None = None) -> Order:
    """What a proved `O` or `o` says at a point."""
    if kind(known) == "O":
        constant, eventually = tendency.opened(known)
        tendency.reached(eventually, point)
    else:
        tendency.context.prove(lt(0, constant := tolerance or ONE))
        tendency.reached(known, point, constant)
    return Order(known.args[3](point), constant, known.args[4](point))


def _divides(divisor: Monomial, factors: Monomial) -> bool:
    return all(dict(factors).get(atom, 0) / power >= 1 for atom, power in divisor)


def _substituted(p: Polynomial, pivot: Monomial, value: Polynomial) -> Polynomial:
    multiples = [(over(m, pivot), c) for m, c in p if _divides(pivot, m)]
    rest = Polynomial((m, c) for m, c in p if not _divides(pivot, m))
    return rest + multiply(_substituted(Polynomial(multiples), pivot, value), value) if multiples else p


class _Division:
    """The term as a polynomial in names, each of which stands for something whose order is proved."""

    def __init__(self, tendency: Tendency, term: Term, scale: Term, vanishing: bool) -> None:
        self._tendency, self._scale, self._vanishing = tendency, scale, vanishing
        self._p, self._names = polynomial(term), dict[Term, Order]()
        self._rewrites: dict[Order, tuple[Monomial, Polynomial]] = {}

    def _is_unknown(self, atom: Term) -> bool:
        """Far out, a wave counts too: all that matters is that it is bounded."""
        is_wave = atom.op in ("sin", "cos") or atom.args[:1] == (num(-1),)
        return not is_plain(atom) or (is_wave and not self._tendency.centre)

    def _divide(self, order: Order) -> None:
        """Solves it for a monomial of the term, with an unknown part that stands in none of its others."""
        own, moving = polynomial(order.term), self._tendency.moving
        is_fixed, counts = (
            order.term.free.isdisjoint(moving),
            Counter(atom for factors, _ in own for atom, _ in factors),
        )
        for factors, coefficient in own:
            leads = (counts[a] == 1 and self._is_unknown(a) and (is_fixed or a.free & moving) for a, _ in factors)
            if order not in self._rewrites and any(leads) and any(_divides(factors, m) for m, _ in self._p):
                self._names[name := fresh()] = order
                value = (polynomial(name) - own).scaled(1 / coefficient) + Polynomial.of(*factors)
                self._rewrites[order] = factors, value
        if order in self._rewrites:
            self._p = _substituted(self._p, *self._rewrites[order])

    def _estimate(self, atom: Term) -> Order:
        tendency, size = self._tendency, atom.args[0] if atom.op == "abs" else atom
        if atom.free.isdisjoint(tendency.moving):
            # Once it has a name it cancels no more: against its reciprocal, or by a differential equation.
            zero = atom - simplified(tendency.context, atom, solving=True) if atom.op == "deriv" else ZERO
            identity = Order(atom * atom.args[0] - 1 if is_reciprocal(atom) else zero, ONE, ZERO)
            if tendency.context.can(identity.claim):
                self._divide(identity)
            return Order(atom, absolute(atom), ONE)
        if size is not atom:
            return next(orders(tendency, size, self._scale, self._vanishing))._replace(term=atom)
        with suppress(Stuck):
            outer, inner = outer_function(atom, tendency.moving)
            offset = inner - (limit := tendency.limit(inner)).value
            remainder = taylor(tendency.context, outer, limit.value)
            limit.within(remainder.radius)
            tendency.at(tendency.near, remainder.bound, offset)
            return Order(remainder.rest(offset), remainder.constant, offset**remainder.degree)
        with suppress(Stuck):
            error = atom - (limit := tendency.limit(atom)).value
            if not self._vanishing:
                limit.within(ONE)
                small = lt(absolute(error), 1)
                tendency.near.have(le(absolute(error), 1), small, *weakened(small))
            return Order(error, ONE, error if self._vanishing else ONE)
        return Order(atom, tendency.sizes.bound(atom), ONE)

    def total(self, assumed: Sequence[Order]) -> Order:
        """What the assumed orders leave of the unknown parts is estimated, but for those of the scale."""
        seen = set(subterms(normal(self._scale)))
        while True:
            for order in (*assumed, *assumed):
                self._divide(order)
            atoms = (base**k if is_unit(base) else base for m, _ in self._p for base, k in m if self._is_unknown(base))
            if not (waiting := [atom for atom in atoms if atom not in seen]):
                break
            seen.add(
                atom := max(waiting, key=lambda a: (self._tendency.x in a.free, is_reciprocal(a), a.op == "deriv"))
            )
            with suppress(Stuck):
                self._divide(self._estimate(atom))
        groups: dict[Monomial, Term] = {}
        for factors, coefficient in self._p:
            small = tuple(factor for factor in factors if factor[0] in self._names)
            rest = coefficient * monomial_term(tuple(factor for factor in factors if factor not in small))
            groups[small] = groups.get(small, ZERO) + rest
        products = (
            reduce(self._product, [self._names[name] for name, k in small for _ in range(int(k))], Order(c, ONE, c))
            for small, c in groups.items()
        )
        return reduce(self._sum, products) if groups else Order(ZERO, ONE, ZERO)

    def _product(self, f: Order, g: Order) -> Order:
        u, v = absolute(f.size), absolute(g.size)
        self._tendency.near.apply("size_of_product", a=f.term, b=g.term, A=f.constant * u, B=g.constant * v)
        return Order(f.term * g.term, f.constant * g.constant, u * v)

    def _sum(self, f: Order, g: Order) -> Order:
        self._tendency.near.apply("orders_add", a=f.term, A=f.constant, u=f.size, b=g.term, B=g.constant, v=g.size)
        return Order(f.term + g.term, absolute(f.constant) + absolute(g.constant), absolute(f.size) + absolute(g.size))


def orders(tendency: Tendency, term: Term, scale: Term, vanishing: bool) -> Iterator[Order]:
    """Proved bounds: by the latest statements first, by the earliest first, and by none.

    If `vanishing`, how far a part is from its limit stays in the size. Otherwise it is only bounded.
    """
    assumed = []
    for known in tendency.alike("O", "o"):
        own = [tendency.x] if fits(tendency.x.sort, known.args[3].data) else []
        for point in dict.fromkeys([*own, *(p for p in matches(known.args[3], sites(term)) if tendency.x in p.free)]):
            with suppress(Stuck):
                assumed.append(assumed_order(tendency, known, point))
    for statements in dict.fromkeys([tuple(assumed[::-1]), tuple(assumed), ()]):
        yield _Division(tendency, term, scale, vanishing).total(statements)._replace(term=term)
