"""Sums, products and powers, with signs and quotients where a person puts them."""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial, reduce
from typing import NamedTuple

from lemmacheck.checkers.notation.context import ELLIPSIS, Context, Unfit, call, number
from lemmacheck.checkers.notation.forms import is_negative, parts, scaled, split
from lemmacheck.checkers.notation.tidying import tidy
from lemmacheck.claims import syntax
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import ONE, Term, add, exp, num


class Summand(NamedTuple):
    is_negative: bool
    size: syntax.Expr


def summands(context: Context, total: Term) -> list[Summand]:
    """Of a term that was folded already. The core puts the constant first, as people do in `1 - p` and `1 + x`."""
    pieces = list(parts("add", total))
    is_subtracted_from = len(pieces) > 1 and is_negative(pieces[1]) and not is_negative(pieces[0])
    if total.free and not (is_subtracted_from or (pieces[0] is ONE and total.sort != INT)):
        pieces.sort(key=lambda piece: piece.op == "num")
    written: list[Summand] = []
    for piece in pieces:
        if context.parts_left < 0 and written:
            return [*written, Summand(False, ELLIPSIS)]
        coefficient, factors = split(context.folded(piece) if total.op == "add" else piece)
        folded = [split(context.folded(factor)) for factor in factors]
        for sign, _ in folded:
            coefficient *= sign
        size = _product(context, abs(coefficient), _merged([factor for _, some in folded for factor in some]))
        written.append(Summand(coefficient < 0, size))
    return written


def _merged(factors: list[Term]) -> list[Term]:
    """The normal form writes the exponential of a sum as a product. People seldom write more than two such factors."""
    exponents = {}
    for factor in factors:
        base, k = factor.args if factor.op == "pow" else (factor, ONE)
        if base.op == "exp" and k.op == "num":
            exponents[factor] = scaled(base.args[0], k.data)
    if len(exponents) < 3:
        return factors
    exponent = tidy(add(*(exponents[factor] for factor in factors if factor in exponents)))
    return [*(factor for factor in factors if factor not in exponents), exp(exponent)]


def total(summands: Sequence[Summand]) -> syntax.Expr:
    """It starts with a positive summand if it has one."""
    if not summands:
        return number(0)
    start = next((k for k, summand in enumerate(summands) if not summand.is_negative), 0)
    result = _negated(summands[start].size) if summands[start].is_negative else summands[start].size
    for negative, size in (*summands[:start], *summands[start + 1 :]):
        result = syntax.Binary("-" if negative else "+", result, size)
    return result


def _negated(product: syntax.Expr) -> syntax.Expr:
    if isinstance(product, syntax.Binary) and product.operator in ("*", "/", "@"):
        return syntax.Binary(product.operator, _negated(product.left), product.right)
    return syntax.Unary("-", product)


def _product(context: Context, coefficient: Fraction, factors: Sequence[Term]) -> syntax.Expr:
    above = [factor for factor in factors if not _is_reciprocal(factor)]
    below = [factor.args[0] ** -factor.args[1] for factor in factors if _is_reciprocal(factor)]
    moving = [factor for factor in factors if not factor.free.isdisjoint(context.axes)]
    if len(context.axes) > 1 and (len(moving) > 1 or any(map(_is_reciprocal, moving))):
        raise Unfit
    if spelt := context.vocabulary.texts.get(num(coefficient)):
        top, bottom = [spelt], []
    else:
        top = [_natural(context, coefficient.numerator)] * (coefficient.numerator != 1 or not above)
        bottom = [_natural(context, coefficient.denominator)] * (coefficient.denominator != 1)
    times = partial(syntax.Binary, "*")
    result = reduce(times, [*top, *_factors(context, above)])
    return (
        syntax.Binary("/", result, reduce(times, [*bottom, *_factors(context, below)])) if bottom or below else result
    )


def _factors(context: Context, factors: Sequence[Term]) -> list[syntax.Expr]:
    written = []
    for factor in factors:
        written.append(context.expression(factor))
        if context.parts_left < 0 and written[-1] is ELLIPSIS:
            break
    return written


def _natural(context: Context, value: int) -> syntax.Expr:
    if value.bit_length() > 64:
        context.parts_left -= value.bit_length() // 4
        if context.parts_left < 0:
            return ELLIPSIS
    return number(value)


def _is_reciprocal(factor: Term) -> bool:
    return factor.op == "pow" and factor.args[1].op == "num" and is_negative(factor.args[1])


def power(context: Context, term: Term) -> syntax.Expr:
    base, exponent = term.args
    if _is_reciprocal(term):
        return _product(context, Fraction(1), [term])
    if exponent is ONE / 2:
        return call("sqrt", context.expression(base))
    if len(context.axes) > 1:
        raise Unfit
    return syntax.Binary("^", context.expression(base), context.expression(exponent))
