"""Expands a term atom by atom: by Taylor's theorem where the argument converges, and by known tails elsewhere."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache, reduce
from typing import Final, NamedTuple

from lemmacheck.checkers.asymptotics.eventually import Bounded, Late, Tail
from lemmacheck.checkers.asymptotics.expansions import Arithmetic, Expansion, Remainder, Summand
from lemmacheck.checkers.engine.context import Sign
from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.proofs import Proof, Stuck, instance, later, law
from lemmacheck.checkers.engine.shapes import fixed_and_moving, has_sign, is_alternating, partial_fractions
from lemmacheck.checkers.kernel import analysis, inequalities, rules
from lemmacheck.checkers.kernel.normal import normal, polynomial
from lemmacheck.checkers.kernel.polynomial import Monomial, monomial_term
from lemmacheck.claims.core.signature import FUNCTION, INT, REAL
from lemmacheck.claims.core.terms import (
    ONE,
    PI,
    ZERO,
    Term,
    absolute,
    add,
    conjuncts,
    eq,
    exp,
    function,
    le,
    log,
    make,
    num,
    sqrt,
)

#: How many summands are kept. More are tried only if these cancel.
_ORDERS: Final = (1, 2, 3, 5, 8)
_MAX_POWER: Final = 40
_SHORT: Final = 3


class Imprecise(Stuck):
    """More summands may help."""


class TooShallow(Exception):
    """The variable s stands bare, outside any exponential, so it must become an exponential itself."""


class Estimate(NamedTuple):
    """A term is eventually within `slack` of `main`, or equal to it if there is no slack."""

    main: Term
    slack: Term | None
    lates: list[Late]
    reasons: list[Proof]


#: For the operators that are estimated with the help of limits, which stand above this module.
ESTIMATORS: Final[dict[str, Callable[["Expander", Term], Estimate]]] = {}


def by_intervals(claim: Term) -> Proof | None:
    """A proof that interval arithmetic gives with no knowledge of the variables."""
    variables = sorted((v for v in claim.free if v.sort in (REAL, INT)), key=hash)
    if not inequalities.holds_on(claim, tuple((v, None, None) for v in variables)):
        return None
    return later(inequalities.boxes, claim, [(v, [], []) for v in variables], [()])


class Expander(Arithmetic):
    def __init__(self, tail: Tail, ground: Term) -> None:
        """`ground` is a positive scale, in steps of which precision grows."""
        super().__init__(tail)
        self._ground, self._estimate = ground, cache(lambda atom: ESTIMATORS[atom.op](self, atom))
        self.expand, self._atom, self._signed = cache(self._expand), cache(self._expand_atom), cache(self._sign_of_lead)

    def refined(self, term: Term, enough: Callable[[Expansion], bool] = lambda f: bool(f.summands)) -> Expansion:
        """With as many summands as it takes, or as help."""
        found = None
        for order in _ORDERS:
            try:
                coarser, found = found, self._without_zeros(self.expand(normal(term), order), order)
            except Imprecise:
                continue
            if not found.remainder or enough(found) or (order > 3 and coarser and coarser.scale is found.scale):
                break
        if found is None:
            raise Stuck
        return found

    def _without_zeros(self, f: Expansion, order: int) -> Expansion:
        """The first coefficient may vanish for a reason that the normal form does not see."""
        while f.summands and (vanishes := self._vanishing_coefficient(f.summands[0].coefficient)):
            (coefficient, scale), *others = f.summands
            shorter = Expansion(f.value - f.summands[0].term, tuple(others), f.remainder)
            reasons = [vanishes, law("zero_summand", f.value, coefficient, exp(scale))]
            f = self._eventually(f.value, shorter, [], reasons, order)
        return f

    def _vanishing_coefficient(self, coefficient: Term) -> Proof | None:
        """The sign of a long one, such as the value of an integral, is dear and seldom needed."""
        if len(polynomial(coefficient)) > _SHORT and not Goal(self.context, eq(coefficient, 0)).is_plausible():
            return None
        sign = self.context.known_sign(coefficient)
        return sign.proof if sign and not sign.value else None

    def sign(self, f: Expansion) -> tuple[int, Late]:
        """The sign that the value has eventually."""
        if f.summands:
            return self._signed(f, self.context.sign(f.summands[0].coefficient))
        if f.remainder:
            raise Imprecise
        return 0, self.tail.late(eq(f.value, 0))

    def _sign_of_lead(self, f: Expansion, sign: Sign) -> tuple[int, Late]:
        (leading, scale), claim = f.summands[0], has_sign(f.value, sign.value)
        unit, size = exp(-scale), sign.value * leading
        premises = [sign.proof, later(rules.sign, unit), law("sign_of_limit", sign.value * f.value, unit, size)]
        if len(f.summands) == 1 and not f.remainder:
            return sign.value, self.tail.late(claim, [], premises)
        return sign.value, self.tail.late(claim, [self.tail.within(self.limit(f), size, [sign.proof])], premises)

    def _positive(self, term: Term, order: int) -> Late:
        sign, late = self.sign(self._without_zeros(self.expand(normal(term), order), order))
        if sign <= 0:
            raise Stuck
        return late

    # Polynomials in atoms

    def _expand(self, term: Term, order: int) -> Expansion:
        self.context.budget.check()
        return self.total(term, [self._monomial(num(c), factors, order) for factors, c in polynomial(term)])

    def _monomial(self, coefficient: Term, factors: Monomial, order: int) -> Expansion:
        constant, moving = fixed_and_moving(factors, self.s)
        coefficient *= monomial_term(constant)
        parts = [Expansion(coefficient, (Summand(coefficient, ZERO),))]
        if exponents := [power * atom.args[0] for atom, power in moving if atom.op == "exp"]:
            parts.append(self._atom(exp(normal(add(*exponents))), order))
        for atom, power in moving:
            if is_alternating(atom) or (atom.op == "pow" and is_alternating(atom.args[0]) and atom.args[1].sort == INT):
                parts += [self._squared_sign(atom, order)] * (int(power) // 2)
                parts += [self._atom(atom, order)] if power % 2 else []
            elif atom.op != "exp":
                if power > _MAX_POWER:
                    raise Stuck
                parts += [self._atom(atom, order)] * int(power)
        return reduce(lambda f, g: self.product(f, g, order), parts)

    def _squared_sign(self, atom: Term, order: int) -> Expansion:
        """For a power of -1, or a whole power of one."""
        sign, exponent = (atom, ONE) if is_alternating(atom) else atom.args
        reasons = [
            instance("size_of_power", x=-1, n=sign.args[1]),
            later(rules.congruence, function([REAL], lambda y: y**2), absolute(sign), ONE),
            later(rules.congruence, function([REAL], lambda y: y**exponent), sign**2, ONE),
        ]
        return self._eventually(atom**2, Expansion(ONE, (Summand(ONE, ZERO),)), [], reasons, order)

    def _expand_atom(self, atom: Term, order: int) -> Expansion:
        if atom is self.s:
            raise TooShallow
        try:
            return self._by_operator(atom, order)
        except Stuck:
            for bound in (ONE, num(1000)):
                if proof := by_intervals(claim := le(absolute(atom), bound)):
                    bounded = self.tail.bounded_by(atom, bound, self.tail.late(claim, [], [proof]))
                    # This loses the limit, if there is one, so a finer attempt goes first.
                    if atom.op in ("sin", "cos", "ite") or order > 1:
                        return Expansion(atom, (), Remainder(ONE, (bounded,), ZERO))
            raise

    def _by_operator(self, atom: Term, order: int) -> Expansion:
        match atom.op, atom.args:
            case "exp", (argument,):
                return self._exponential(argument, order)
            case "log", (argument,):
                return self._logarithm(argument, order)
            case "pow", (base, exponent) if exponent.op == "num":
                return self._power(base, exponent.data, order)
            case "pow", (base, exponent):
                return self._general_power(base, exponent, order)
            case "abs", (argument,):
                f = self._without_zeros(self.expand(argument, order), order)
                unsigned = Bounded(atom * exp(-f.scale), self.size(f).proof)
                return Expansion(atom, (), Remainder(ONE, (unsigned,), f.scale))
            case "floor", (argument,):
                reasons = [law("floor_is_near", argument)]
                return self._within(atom, argument, ONE, [], reasons, order)
            case "apply", (_, argument) if argument.sort == REAL:
                return self._unknown(atom, argument, order)
            case op, _ if op in ESTIMATORS:
                main, slack, lates, reasons = self._estimate(atom)
                if slack is None:
                    return self._eventually(atom, self.expand(normal(main), order), lates, reasons, order)
                return self._within(atom, main, slack, lates, reasons, order)
            case "sin" | "cos" | "atan" | "erf" | "gamma", (argument,):
                f = self._without_zeros(self.expand(argument, order), order)
                if f.summands and self.compare(f.scale) > 0:
                    return self._at_infinity(atom, f, order)
                return self._composed(function([REAL], lambda x: make(atom.op, x)), f, order)
        raise Stuck

    def _unknown(self, atom: Term, argument: Term, order: int) -> Expansion:
        """The value of a function that is assumed to be bounded on an interval."""
        for known in self.context.hypotheses:
            if known.data == "bounded" and known.args[2].sort == FUNCTION and known.args[2](argument) is atom:
                bound, universal, proof = self.context.obtain(known.args[0])
                margins = [part.args[1] - part.args[0] for part in conjuncts(known.args[1](argument)) if part.args[1:]]
                inside = [self._positive(margin, _ORDERS[2]) for margin in margins]
                reasons = [proof, later(rules.instance, universal, argument), *(law("trichotomy", m) for m in margins)]
                return self._within(atom, ZERO, bound, inside, reasons, order)
        raise Stuck

    def _within(
        self, value: Term, main: Term, slack: Term, lates: Sequence[Late], reasons: Sequence[Proof], order: int
    ) -> Expansion:
        late = self.tail.late(le(absolute(value - main), slack), lates, reasons)
        return self.near(value, self.expand(normal(main), order), self.expand(normal(slack), order), late)

    def _eventually(
        self, value: Term, f: Expansion, lates: Sequence[Late], reasons: Sequence[Proof], order: int
    ) -> Expansion:
        """The expansion of a value that eventually equals that of f."""
        last = f.summands[-1].scale if f.summands else ZERO
        scale = f.remainder.scale if f.remainder else normal(last - order * self._ground)
        slack = Expansion(exp(scale), (Summand(ONE, scale),))
        equal = [*reasons, later(rules.sign, slack.value), law("no_error", value, f.value, slack.value)]
        return self.near(value, f, slack, self.tail.late(le(absolute(value - f.value), slack.value), lates, equal))

    # Functions of an argument that converges

    def _composed(self, outer: Term, f: Expansion, order: int) -> Expansion:
        if f.summands and self.compare(f.scale) > 0:
            raise Stuck
        if f.remainder and self.compare(f.remainder.scale) >= 0:
            raise Imprecise
        centre = next((c for c, scale in f.summands if scale is ZERO), ZERO)
        h = Expansion(f.value - centre, tuple(part for part in f.summands if part.scale is not ZERO), f.remainder)
        coefficients, smooth = analysis.taylor_coefficients(outer, centre, order)
        is_smooth = self.context.show(smooth, effort=0)
        if not h.summands and not h.remainder:
            return self.gathered(outer(f.value), [Summand(outer(centre), ZERO)], [])
        power = Expansion(ONE, (Summand(ONE, ZERO),))
        parts = []
        for degree, coefficient in enumerate(coefficients):
            power = self.product(power, h, order) if degree else power
            if (coefficient := normal(coefficient)) is not ZERO:
                parts.append(self.product(Expansion(coefficient, (Summand(coefficient, ZERO),)), power, order))
        error = function([REAL], lambda y: outer(centre + y) - add(*(c * y**k for k, c in enumerate(coefficients))))
        premises = [later(analysis.taylor_remainder, outer, centre, order), is_smooth]
        premises += [self.size(h).proof, self.vanishing(h.scale).proof]
        proof = self.tail.cite("substitution_in_big_o", premises, {"h": h.value, "m": h.scale}, R=error, n=num(order))
        rest = Remainder(ONE, (Bounded(error(h.value) * exp(-order * h.scale), proof),), normal(order * h.scale))
        summands = [summand for part in parts for summand in part.summands]
        return self.gathered(outer(f.value), summands, [rest, *(r for part in parts for r in part.remainders)], order)

    def _shifted(self, f: Expansion, scale: Term, order: int) -> Expansion:
        """Times the exponential of a scale."""
        return self.product(f, Expansion(exp(scale), (Summand(ONE, scale),)), max(order, len(f.summands)))

    def _exponential(self, argument: Term, order: int) -> Expansion:
        # Scales are equal only if they are written alike.
        reduced = partial_fractions(polynomial(argument), lambda atom: self.s not in atom.free).term()
        if reduced is not normal(argument) and (same := self.context.attempt(eq(argument, reduced))):
            reasons = [same, later(rules.congruence, function([REAL], exp), argument, reduced)]
            return self._eventually(exp(argument), self.expand(normal(exp(reduced)), order), [], reasons, order)
        linear = add(
            *(c * monomial_term(m) for m, c in polynomial(argument) if fixed_and_moving(m, self.s)[1] == ((self.s, 1),))
        )
        f = self.expand(normal(argument - linear), order)
        large = add(*(part.term for part in f.summands if self.compare(part.scale) > 0))
        rest = Expansion(f.value - large, tuple(p for p in f.summands if self.compare(p.scale) <= 0), f.remainder)
        if rest.remainder and rest.remainder.scale is ZERO and order > 2:
            proof = self.tail.cite("exp_of_bounded", [self.size(rest).proof], {"u": rest.value})
            factor = Expansion(exp(rest.value), (), Remainder(ONE, (Bounded(exp(rest.value), proof),), ZERO))
        else:
            factor = self._composed(function([REAL], exp), rest, order)
        return self._shifted(factor, normal(linear + large), order)

    def _led(self, term: Term, order: int) -> tuple[Expansion, int, Late]:
        f = self._without_zeros(self.expand(term, order), order)
        return f, *self.sign(f)

    def _logarithm(self, argument: Term, order: int) -> Expansion:
        f, sign, positive = self._led(argument, order)
        if sign <= 0:
            raise Stuck
        near_constant = self._composed(function([REAL], log), self._shifted(f, normal(-f.scale), order), order)
        split = self.total(f.scale + near_constant.value, [self.expand(f.scale, order), near_constant])
        if normal(split.value) is normal(log(argument)):
            return split
        context = function([REAL], lambda x: log(x * exp(-f.scale)))
        reasons = [instance("exp_of_log", x=argument), later(rules.congruence, context, exp(log(argument)), argument)]
        return self._eventually(log(argument), split, [positive], reasons, order)

    def _power(self, base: Term, exponent: Fraction, order: int) -> Expansion:
        f, sign, _ = self._led(base, order)
        if sign == 0 or (sign < 0 and exponent.denominator > 1):
            raise Stuck
        outer = function([REAL], lambda x: x**exponent)
        near_constant = self._composed(outer, self._shifted(f, normal(-f.scale), order), order)
        found = self._shifted(near_constant, normal(exponent * f.scale), order)
        return found if normal(found.value) is normal(outer(base)) else self._general_power(base, num(exponent), order)

    def _general_power(self, base: Term, exponent: Term, order: int) -> Expansion:
        (_, sign, late), value = self._led(base, order), base**exponent
        if sign > 0:
            f = self.expand(normal(exp(exponent * log(base))), order)
            return self._eventually(value, f, [late], [instance("real_power", x=base, y=exponent)], order)
        if sign == 0:
            lates, reasons = [late, self._positive(exponent, order)], [instance("power_of_zero", x=base, y=exponent)]
            return self._eventually(value, Expansion(ZERO, ()), lates, reasons, order)
        if exponent.sort != INT:
            raise Stuck
        size = (-base) ** exponent
        reasons = [instance("size_of_power", x=base, n=exponent), law("trichotomy", size - absolute(value))]
        return self._within(value, ZERO, size, [late], reasons, order)

    # Functions of an argument that diverges

    def _at_infinity(self, atom: Term, f: Expansion, order: int) -> Expansion:
        sign, late = self.sign(f)
        x = sign * f.value
        if atom.op == "atan":
            complement = self.expand(normal(sign * (PI / 2 - make("atan", 1 / x))), order)
            return self._eventually(atom, complement, [late], [instance("atan_of_reciprocal", x=x)], order)
        if atom.op == "erf" and order > 1:
            tail = exp(-(x**2)) / (sqrt(PI) * x)
            return self._within(
                atom, sign * (1 - tail), tail / (2 * x**2), [late], [instance("mills_ratio", x=x)], order
            )
        if atom.op == "erf":
            return self._within(atom, num(sign), exp(-(x**2)), [late], [instance("erf_tail", x=x)], order)
        if atom.op == "gamma" and sign > 0:
            main = sqrt(2 * PI) * exp((x - Fraction(1, 2)) * log(x) - x)
            lates = [self._positive(x - 1, order)]
            return self._within(atom, main, main / x, lates, [instance("stirling_series", x=x)], order)
        raise Stuck
