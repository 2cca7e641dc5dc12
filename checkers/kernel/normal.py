"""The normal form: terms with the same one are equal for all values of their variables.

It uses only laws that hold without conditions for the total operators of the core: those of a ring; exp(a + b) =
exp(a) exp(b); that finite sums are linear and commute; the parity of abs, sin, cos, atan and erf. Choices become
products with an indicator, and max and min are written with abs. Binders are normalised in place, on de Bruijn indices.
"""

import math
from collections.abc import Iterable
from fractions import Fraction
from functools import cache, reduce
from typing import Final

from flint import fmpz

from lemmacheck.checkers.kernel import heartbeat
from lemmacheck.checkers.kernel.polynomial import Exponent, Monomial, Polynomial, is_unit, monomial, monomial_term
from lemmacheck.claims.core import terms
from lemmacheck.claims.core.signature import BOOL, INT, Arrow
from lemmacheck.claims.core.signs import NONNEGATIVE, POSITIVE, signs
from lemmacheck.claims.core.terms import FALSE, ONE, PI, TRUE, Term, fresh, lam, loose_indices, make, not_, num, rebuild

_MAX_EXPANDED_POWER: Final = 40
_MAX_UNROLLED: Final = 64
_MAX_ORDERED_SUMS: Final = 4
_MAX_FACTORIAL: Final = 2000
_ZERO: Final = Polynomial()
_ONE: Final = Polynomial.number(1)


@cache
def normal(term: Term) -> Term:
    """Of any sort. Negation commutes with it, and integers stay integers."""
    if isinstance(term.sort, Arrow):
        if term.op != "lam":
            term = lam([variable := fresh(term.sort.source)], term(variable))
        return rebuild(term, [normal(term.args[0])])
    if term.sort == BOOL:
        return _formula(term)
    result = polynomial(term).term()
    return result if term.sort != INT or result.sort == INT else _floor(polynomial(term)).term()


def _opaque(term: Term) -> Term:
    if term.op == "apply":
        head, *arguments = term.args
        return rebuild(head, map(normal, head.args))(*map(normal, arguments))
    return rebuild(term, map(normal, term.args))


# Propositions: `0 <= p`, `p = 0`, opaque ones, their negations, and sorted connectives.


def _formula(formula: Term) -> Term:
    match formula.op, formula.args:
        case "named", (meaning, *_):
            return normal(meaning)
        case "not" | "lt", _:
            return not_(normal(not_(formula)))
        case "and" | "or", parts:
            flat = make(formula.op, *map(normal, parts))
            if flat.op != formula.op:
                return flat
            return make(flat.op, *sorted(flat.args, key=lambda part: min(part.digest, not_(part).digest)))
        case "le", (left, right):
            return _nonnegative(polynomial(right) - polynomial(left))
        case "eq", (left, right):
            difference = polynomial(right) - polynomial(left)
            return terms.eq(difference.scaled(1 / _signed_content(difference)).term(), 0) if difference else TRUE
    return _opaque(formula)


def _signed_content(p: Polynomial) -> Fraction:
    return p.content if p.leading > 0 else -p.content


def _nonnegative(p: Polynomial) -> Term:
    if p.is_constant:
        return TRUE if p.constant >= 0 else FALSE
    if not p.has_integer_atoms:
        return terms.le(0, p.scaled(1 / p.content).term())
    # Among integers, `0 <= p` is the negation of `0 <= -p - 1`, and the constant rounds.
    varying = p - Polynomial.number(p.constant)
    rounded = varying.scaled(1 / varying.content) + Polynomial.number(math.floor(p.constant / varying.content))
    if varying.leading > 0:
        return terms.le(0, rounded.term())
    return not_(terms.le(0, (rounded + _ONE).scaled(-1).term()))


# Numbers


@cache
def polynomial(term: Term) -> Polynomial:
    """A number as a polynomial in normal atoms."""
    match term.op, term.args:
        case "num", _:
            return Polynomial.number(term.data)
        case "named", (meaning, *_):
            return polynomial(meaning)
        case "add", parts:
            return Polynomial.total(map(polynomial, parts))
        case "mul", parts:
            return multiply(*map(polynomial, parts))
        case "pow", (base, exponent):
            return _power(base, polynomial(exponent))
        case "abs", (x,):
            return _absolute(polynomial(x))
        case "max" | "min", parts:
            sign = 1 if term.op == "max" else -1
            ordered = sorted(map(polynomial, parts), key=lambda p: p.term().digest)
            return reduce(lambda a, b: (a + b + _absolute(a - b).scaled(sign)).scaled(Fraction(1, 2)), ordered)
        case "ite", (condition, then, otherwise):
            if (chosen := _indicator(normal(condition))).is_constant:
                return polynomial(then if chosen else otherwise)
            return polynomial(otherwise) + multiply(chosen, polynomial(then) - polynomial(otherwise))
        case "floor", (x,):
            return _floor(polynomial(x))
        case "exp", (x,):
            return _exp(polynomial(x))
        case "log", (x,):
            return _log(polynomial(x), signs(x) == POSITIVE)
        case "sin" | "cos", (x,):
            return _sine(polynomial(x + PI / 2 if term.op == "cos" else x))
        case "atan" | "erf", (x,):
            return _odd(term.op, polynomial(x))
        case "gamma", (x,) if (n := normal(x)).op == "num" and n.sort == INT and 1 <= n.data <= _MAX_FACTORIAL:
            return Polynomial.number(math.factorial(int(n.data) - 1))
        case "sum" | "prod" | "largest", (low, high, body):
            return _fold(term.op, normal(low), normal(high), normal(body))
    return _atom(_opaque(term))


def _atom(term: Term) -> Polynomial:
    return Polynomial.number(term.data) if term.op == "num" else Polynomial.of((term, 1))


def multiply(*factors: Polynomial) -> Polynomial:
    """The product of normal polynomials, in normal form."""
    heartbeat.beat()
    return reduce(lambda p, q: _reduced(p.free_product(q)), factors) if factors else _ONE


def _lowered(atom: Term, exponent: Exponent) -> tuple[Polynomial, Exponent] | None:
    """Splits a power of an atom into a simpler polynomial and a lower power, if it can."""
    if atom.op == "num" and not 0 < exponent < 1:
        whole = terms.rational_power(atom.data, Fraction(math.floor(exponent)))
        return None if whole is None else (Polynomial.number(whole), exponent % 1)
    if exponent >= 2 and atom.op == "ite":
        return _ONE, 1
    if exponent >= 2 and atom.op == "abs":
        return polynomial(atom.args[0] ** (exponent - exponent % 2)), exponent % 2
    if (degree := root_degree(atom)) and exponent >= degree and signs(atom.args[0]) <= NONNEGATIVE:
        return polynomial(atom.args[0] ** (exponent // degree)), exponent % degree
    return None


def root_degree(atom: Term) -> int | None:
    """q, for an atom x^(1/q)."""
    if atom.op == "pow" and atom.args[1].op == "num" and atom.args[1].data.numerator == 1:
        return int(atom.args[1].data.denominator)
    return None


def _reduced(p: Polynomial) -> Polynomial:
    settled: list[tuple[Monomial, Fraction]] = []
    for factors, coefficient in p:
        for position, (atom, exponent) in enumerate(factors):
            if (exponent != 1 or atom.op == "num") and (split := _lowered(atom, exponent)):
                rest = monomial([*factors[:position], (atom, split[1]), *factors[position + 1 :]])
                settled += multiply(Polynomial([(rest, coefficient)]), split[0])
                break
        else:
            settled.append((factors, coefficient))
    return Polynomial(settled)


def _indicator(condition: Term) -> Polynomial:
    if condition in (TRUE, FALSE):
        return _ONE if condition is TRUE else _ZERO
    if condition.op in ("not", "lt", "or", "exists"):
        return _ONE - _indicator(not_(condition))
    return _atom(terms.ite(condition, 1, 0))


def _split_units(p: Polynomial) -> tuple[Fraction, Monomial, Polynomial]:
    """A positive number, a product of units, and the rest of a polynomial that is not zero."""
    units = monomial((u, min(dict(m).get(u, 0) for m, _ in p)) for u in p.atoms if is_unit(u))
    inverse = Polynomial([(tuple((unit, -exponent) for unit, exponent in units), 1 / p.content)])
    return p.content, units, p.free_product(inverse)


def _prime_powers(number: Fraction) -> Monomial:
    """A positive rational as a product of whole numbers, which are prime unless they are large."""
    sides = ((number.numerator, 1), (number.denominator, -1))
    return monomial((num(int(p)), sign * k) for n, sign in sides for p, k in fmpz(n).factor(trial_limit=1000))


def _unit_power(units: Iterable[tuple[Term, Exponent]], exponent: Exponent) -> Polynomial:
    return _reduced(Polynomial.of(*((unit, own * exponent) for unit, own in units)))


def _power(base: Term, exponent: Polynomial) -> Polynomial:
    p, k = polynomial(base), exponent.constant
    if not exponent or (p.is_constant and p.constant == 1):
        return _ONE
    if not exponent.is_constant:
        if signs(base) == POSITIVE or signs(p.term()) == POSITIVE:
            return _exp(multiply(exponent, _log(p, positive=True)))
        return _atom(p.term() ** exponent.term())
    if not p:
        return _ZERO
    if k.denominator == 1 and base.op == "mul":
        return multiply(*(polynomial(factor**k) for factor in base.args))
    if k.denominator == 1 and base.op == "pow" and base.args[1].op == "num" and base.args[1].sort == INT:
        return polynomial(base.args[0] ** (base.args[1] * k))
    if k.denominator == 1 and len(p) == 1 and (scale := terms.rational_power(p.leading, k)) is not None:
        return multiply(Polynomial.number(scale), *(_atom_power(atom, e * k) for m, _ in p for atom, e in m))
    only_units = len(p) == 1 and all(map(is_unit, p.atoms))
    if abs(k.numerator) > _MAX_EXPANDED_POWER and not only_units:
        return _atom(p.term() ** k)
    if k.denominator == 1 and k > 0 and not only_units:
        return multiply(*[p] * k.numerator)
    size, units, rest = _split_units(p)
    if rest.is_constant and rest.constant < 0:
        return _ZERO if k.denominator > 1 else _atom(p.term() ** k)
    scaling = _unit_power([*_prime_powers(size), *units], k)
    if rest.is_constant:
        return scaling
    if k.denominator > 1:
        return multiply(scaling, _atom_power(rest.term() ** Fraction(1, k.denominator), k.numerator))
    sign = 1 if rest.leading > 0 else -1
    return multiply(scaling, Polynomial.of((1 / rest.scaled(sign).term(), -k))).scaled(sign ** abs(k.numerator))


def _atom_power(atom: Term, exponent: Exponent) -> Polynomial:
    if exponent > 0 or is_unit(atom):
        return _reduced(Polynomial.of((atom, exponent)))
    if atom.op == "pow" and atom.args[1] is num(-1):
        return polynomial(atom.args[0] ** -exponent)
    return Polynomial.of((1 / atom, -exponent))


def _absolute(p: Polynomial) -> Polynomial:
    if signs(p.term()) <= NONNEGATIVE:
        return p
    if signs(p.scaled(-1).term()) <= NONNEGATIVE:
        return p.scaled(-1)
    size, units, rest = _split_units(p)
    if len(rest) == 1:
        parts = [_atom_power(a if signs(a) <= NONNEGATIVE else terms.absolute(a), e) for m, _ in rest for a, e in m]
    else:
        parts = [_atom(terms.absolute(rest.scaled(1 if rest.leading > 0 else -1).term()))]
    return multiply(Polynomial([(units, size)]), *parts)


def _floor(p: Polynomial) -> Polynomial:
    whole = Polynomial((m, Fraction(math.floor(c))) for m, c in p if not m or (c.denominator == 1 and _is_whole(m)))
    return whole + _atom(terms.floor((p - whole).term()))


def _is_whole(factors: Monomial) -> bool:
    return monomial_term(factors).sort == INT


def _exp(p: Polynomial) -> Polynomial:
    parts = []
    for factors, coefficient in p:
        x = monomial_term(factors)
        of_positive = x.op == "log" and signs(x.args[0]) == POSITIVE
        parts.append(
            polynomial(x.args[0] ** coefficient) if of_positive else Polynomial.of((terms.exp(x), coefficient))
        )
    return multiply(*parts)


def _log(p: Polynomial, positive: bool) -> Polynomial:
    if p.is_constant and p.constant <= 0:
        return _ZERO
    if not positive and signs(p.term()) != POSITIVE:
        return _atom(terms.log(p.term()))
    size, units, rest = _split_units(p)
    logs = (
        (polynomial(unit.args[0]) if unit.op == "exp" else _atom(terms.log(unit))).scaled(exponent)
        for unit, exponent in (*_prime_powers(size), *units)
    )
    return Polynomial.total(logs) + _atom(terms.log(rest.term()))


def _odd(op: str, p: Polynomial) -> Polynomial:
    sign = 1 if p and p.leading > 0 else -1
    if op == "atan" and p.is_constant and p.constant == sign:
        return polynomial(sign * PI / 4)
    return _atom(make(op, p.scaled(sign).term())).scaled(sign) if p else _ZERO


def _sine(p: Polynomial) -> Polynomial:
    pi = Polynomial.of((PI, 1))
    turns = p.coefficients.get(((PI, 1),), Fraction(0))
    rest = p - pi.scaled(turns)
    if rest and rest.leading < 0:
        return _sine(p.scaled(-1)).scaled(-1)
    if not 0 <= turns < 1:
        return _sine(rest + pi.scaled(turns % 1)).scaled(-1 if math.floor(turns) % 2 else 1)
    if not rest:
        turns = min(turns, 1 - turns)
        squares = {Fraction(0): 0, Fraction(1, 6): 1, Fraction(1, 4): 2, Fraction(1, 3): 3, Fraction(1, 2): 4}
        return polynomial(terms.sqrt(squares[turns]) / 2) if turns in squares else _atom(make("sin", turns * PI))
    if turns >= Fraction(1, 2):
        return _atom(make("cos", (p - pi.scaled(Fraction(1, 2))).term()))
    return _atom(make("sin", p.term()))


# Binders


def _fold(op: str, low: Term, high: Term, body: Term) -> Polynomial:
    count = polynomial(high - low + 1)
    if count.is_constant and count.constant <= _MAX_UNROLLED:
        entries = [body(low + k) for k in range(int(count.constant))]
        if op == "largest":
            return polynomial(terms.maximum(*entries)) if entries else _ZERO
        return polynomial(make("add" if op == "sum" else "mul", *entries))
    if op != "sum":
        return _atom(make(op, low, high, body))
    return Polynomial.total(
        multiply(outside, _ordered_sum(low, high, inside)) for outside, inside in _separated(polynomial(body.args[0]))
    )


def _separated(summand: Polynomial) -> Iterable[tuple[Polynomial, Term]]:
    """Each monomial of a binder's body, as its factor that the index leaves alone and a function of the index."""
    for factors, coefficient in summand:
        inside = tuple(factor for factor in factors if 0 in loose_indices(factor[0]))
        outside = monomial_term(tuple(factor for factor in factors if factor not in inside))
        moved_out = polynomial(make("lam", outside, data=INT)(ONE))
        yield moved_out.scaled(coefficient), make("lam", monomial_term(inside), data=INT)


@cache
def _ordered_sum(low: Term, high: Term, body: Term) -> Polynomial:
    """A sum of one monomial. Sums nested in it are flattened, and the index that goes outermost is chosen by digest."""
    ranges = {fresh(INT): (low, high)}
    waiting, factors = [body(*ranges)], []
    while waiting and len(ranges) <= _MAX_ORDERED_SUMS:
        part = waiting.pop()
        if part.op == "mul":
            waiting += part.args
        elif part.op == "pow" and part.args[0].op == "sum" and part.args[1] is num(2):
            waiting += [part.args[0]] * 2
        elif part.op == "sum" and (part.args[0].free | part.args[1].free).isdisjoint(ranges):
            ranges[index := fresh(INT)] = part.args[0], part.args[1]
            waiting.append(part.args[2](index))
        else:
            factors.append(part)
    if not 1 < len(ranges) <= _MAX_ORDERED_SUMS:
        return _atom(make("sum", low, high, body))

    def with_outermost(outermost: Term) -> Polynomial:
        summand = terms.mul(*factors)
        for index, ends in ranges.items():
            summand = summand if index is outermost else make("sum", *ends, lam([index], summand))
        pieces = _separated(polynomial(lam([outermost], summand).args[0]))
        return Polynomial.total(multiply(a, _atom(make("sum", *ranges[outermost], b))) for a, b in pieces)

    return min(map(with_outermost, ranges), key=lambda p: (p.scaled(-1) if p and p.leading < 0 else p).term().digest)
