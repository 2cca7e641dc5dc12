"""Edits of a whole bound: a constant, a dimension factor, the order of a rate, or a term that was lost."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Final

from lemmacheck.claims import syntax
from lemmacheck.claims.syntax import Binary, Expr, Name, Number, Unary
from lemmacheck.claims.syntax.traversal import free_names
from lemmacheck.counterexamples.repairs.variants import (
    HOLE,
    ONE,
    Edit,
    Hole,
    as_power,
    drastic,
    factors,
    is_scalar,
    is_size,
    literal,
    moved,
    number,
    raised,
    term,
    times,
)

Domains = Mapping[str, syntax.Domain]

_FACTOR: Final = Hole(1.0, is_factor=True)
_IN_COEFFICIENTS: Final = frozenset({"sqrt", "log", "exp", "pi", "e"})
_HALF: Final = Fraction(1, 2)
#: By how much the power of a factor may be off, and the cost.
_ORDERS: Final = ((Fraction(1), 1.2), (_HALF, 1.3), (Fraction(2), 1.7))
_OF_SIZES: Final = (("n - 1", 1.45), ("n + 1", 1.55), ("log(n)", 1.7), ("1 + log(n)", 1.8), ("2^n", 2.0))


def side_edits(side: Expr, domains: Domains, is_bound: bool) -> Iterator[Edit]:
    """Of a side of a comparison, the target of a limit, or the value of a `let`."""
    yield from _constants(side, domains)
    if literal(side) is None:  # With a constant added, a bound no longer gets small.
        yield Edit(Binary("+", side, HOLE), 1.6, Hole(0.0, is_factor=False), is_drastic=is_bound)
        yield from (Edit(moved(side, step), 1.5, is_drastic=is_bound) for step in (1, -1))
    yield from _orders(side, domains)
    yield from _dimension_factors(side, domains)
    yield from _lost_terms(side, domains)


def _constants(side: Expr, domains: Domains) -> Iterator[Edit]:
    if not any(isinstance(part, Number) and part != ONE for part, _ in factors(side)) and literal(side) is None:
        yield Edit(times(HOLE, side), 1.0, _FACTOR)
        yield from (Edit(new, 1.3) for new in (times(number(2), side), Binary("/", side, number(2))))
    if literal(side) is None:
        yield from (Edit(term(pattern, a=side), 1.5) for pattern in ("abs(a)", "a^2"))
        yield from (drastic(new, 1.5) for new in (term("sqrt(a)", a=side), term("1 / a", a=side), _negated(side)))
    if isinstance(side, Name):
        yield from (Edit(times(HOLE, term(p, a=side)), 1.6, _FACTOR) for p in ("a^2", "sqrt(a)"))
    # One constant in the place of all the factors that are made of numbers and sizes, as in `sqrt(n - 1) / n * x`.
    fixed = {name for name, domain in domains.items() if is_size(domain)} | (_IN_COEFFICIENTS - domains.keys())
    kept = [(part, power) for part, power in factors(side) if not free_names(part) <= fixed]
    dropped = [part for part, power in factors(side) if (part, power) not in kept]
    if all(isinstance(part, Number | Name) for part in dropped) or len(dropped) + len(kept) == 1:
        return
    product: Expr = HOLE
    for part, power in kept:
        product = Binary("*" if power > 0 else "/", product, part)
    cost = 0.9 if any(free_names(part) & domains.keys() for part in dropped) else 0.7
    yield Edit(product, cost, Hole(1 / 32, is_factor=True, directions=(1,)))
    yield Edit(product, cost, Hole(16, is_factor=True, directions=(-1,)))


def _orders(side: Expr, domains: Domains) -> Iterator[Edit]:
    """Another power of a factor that is there. To move it across the fraction bar is drastic."""
    for part, sign in factors(side):
        base, exponent = as_power(part)
        if not free_names(base) & domains.keys() or getattr(base, "function", None) == Name("exp"):
            continue
        old = sign * exponent
        for step, cost in _ORDERS:
            for change in (step, -step):
                yield Edit(raised(side, base, change), cost, is_drastic=old * (old + change) < 0)
        yield drastic(raised(side, base, -2 * old), 1.3)
        if isinstance(base, Name) and old >= 2:
            yield Edit(raised(raised(side, base, Fraction(-1)), moved(base, 1), Fraction(1)), 1.3)


def _dimension_factors(side: Expr, domains: Domains) -> Iterator[Edit]:
    for name, domain in domains.items():
        n = Name(name)
        if is_size(domain):
            for power, cost in ((_HALF, 1.4), (Fraction(1), 1.4), (Fraction(2), 1.9)):
                yield from (Edit(_scaled(side, n, signed), cost) for signed in (power, -power))
            yield from (Edit(times(HOLE, _scaled(side, n, power)), 2.0, _FACTOR) for power in (_HALF, Fraction(1)))
            yield from (Edit(_scaled(side, term(p, n=n), Fraction(1)), cost) for p, cost in _OF_SIZES)
            yield Edit(term("a + log(n)", a=side, n=n), 1.8)
        elif is_scalar(domain):
            yield Edit(_scaled(side, n, Fraction(1)), 1.6)
            yield Edit(_scaled(side, term("n + 1", n=n), Fraction(1)), 1.8)
            yield drastic(_scaled(side, n, Fraction(-1)), 1.7)


def _lost_terms(side: Expr, domains: Domains) -> Iterator[Edit]:
    for name, domain in domains.items():
        other = Name(name)
        if is_scalar(domain) and not is_size(domain):
            yield from (drastic(Binary(operator, side, other), 1.8) for operator in "+-")
        elif isinstance(domain, syntax.Power) and len(domain.shape) == 2:
            yield from (drastic(new, 1.7) for new in (Binary("@", other, side), Binary("@", side, other)))


def _scaled(side: Expr, base: Expr, power: Fraction) -> Expr:
    """A new factor stands before the others and after the numbers, as a dimension factor is written."""
    if power < 0 or any(as_power(part)[0] == base for part, _ in factors(side)):
        return raised(side, base, power)
    return _after_numbers(raised(ONE, base, power), side)


def _after_numbers(factor: Expr, product: Expr) -> Expr:
    match product:
        case Binary("*" | "/" as operator, left, right):
            return Binary(operator, _after_numbers(factor, left), right)
        case Number() if product != ONE:
            return Binary("*", product, factor)
    return times(factor, product)


def _negated(node: Expr) -> Expr:
    match node:
        case Binary("*" | "/" as operator, left, right):
            return Binary(operator, _negated(left), right)
        case Unary("-", operand):
            return operand
    return Unary("-", node)
