"""Solves an equation for one variable, in closed form. Some roots may be spurious, and some may be missed."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Final

from lemmacheck.checkers.engine.shapes import by_powers, by_size, is_reciprocal, linear_in
from lemmacheck.checkers.kernel.normal import normal, polynomial, root_degree
from lemmacheck.checkers.kernel.polynomial import Polynomial, is_unit
from lemmacheck.checkers.symbolic.factoring import factors
from lemmacheck.claims.core.terms import PI, ZERO, Term, add, exp, log, make, mul, num, sqrt

_MAX_WEIGHT: Final = 40


def roots(term: Term, x: Term, depth: int = 4) -> list[Term]:
    """Values of x, in the other variables, at which the term may vanish or have a pole."""
    found = [root for factor in factors(term).powers if x in factor.free for root in _roots(factor, x, depth)]
    return sorted({normal(root) for root in found if x not in root.free}, key=by_size)


def _is_negative(term: Term) -> bool:
    return (p := polynomial(term)).is_constant and p.constant < 0


def _roots(factor: Term, x: Term, depth: int) -> Iterator[Term]:
    p = polynomial(factor)
    moving = [atom for atom in p.atoms if x in atom.free]
    if len(moving) == 1:
        for value in _values_of(p, moving[0]):
            yield from _inverted(moving[0], value, x, depth)
    elif depth and (inverse := next(filter(is_reciprocal, moving), None)):
        powers = by_powers(p, inverse)
        cleared = add(*(part.term() * inverse.args[0] ** (max(powers) - k) for k, part in powers.items()))
        yield from roots(cleared, x, depth - 1)
    elif depth and (split := _linear_in_logs(p, moving)):
        weights, rest = split
        above, below = (mul(*(a.args[0] ** abs(w) for a, w in weights.items() if w * side > 0)) for side in (1, -1))
        yield from roots(above * exp(rest) - below, x, depth - 1)
    elif len(p) == 2 and depth:
        (m, a), (n, b) = p
        logs = [sum((e * log_of(atom) for atom, e in side), ZERO) for side in (m, n)]
        yield from roots(logs[0] - logs[1] + log(num(abs(a / b))), x, depth - 1) if a * b < 0 else ()


def _linear_in_logs(p: Polynomial, atoms: list[Term]) -> tuple[dict[Term, Fraction], Term] | None:
    weights = {atom: p.coefficients.get(((atom, 1),), Fraction(0)) for atom in atoms}
    rest = Polynomial((m, c) for m, c in p if not (len(m) == 1 and m[0][1] == 1 and m[0][0] in weights))
    simple = all(atom.op == "log" and abs(weight) <= _MAX_WEIGHT for atom, weight in weights.items())
    return (weights, rest.term()) if simple and weights.keys().isdisjoint(rest.atoms) else None


def log_of(atom: Term) -> Term:
    """The logarithm of a positive atom."""
    return atom.args[0] if atom.op == "exp" else atom.args[1] * log(atom.args[0]) if atom.op == "pow" else log(atom)


def _values_of(p: Polynomial, atom: Term) -> list[Term]:
    """The roots of a polynomial with two terms in the atom, or of a quadratic."""
    if parts := linear_in(p, atom):
        return [-parts[1].term() / parts[0].term()]
    powers = {exponent: part.term() for exponent, part in by_powers(p, atom).items()}
    if len(powers) == 2:
        low, high = sorted(powers)
        power = -powers[low] / powers[high]
        size = (-power if _is_negative(power) else power) ** (1 / Fraction(high - low))
        if _is_negative(power):
            return [-size] if (high - low) % 2 == 1 else []
        return [size] if is_unit(atom) else [size, -size]
    if powers.keys() == {0, 1, 2}:
        middle, product = -powers[1] / (2 * powers[2]), powers[0] / powers[2]
        return [middle + side * sqrt(middle**2 - product) for side in (1, -1) if not _is_negative(middle**2 - product)]
    return []


def _inverted(atom: Term, value: Term, x: Term, depth: int) -> list[Term]:
    if atom is x or not depth:
        return [value] if atom is x else []
    inner, vanishes = atom.args[0], normal(value) is ZERO
    if _is_negative(value) and (atom.op in ("exp", "abs") or root_degree(atom)):
        return []
    match atom.op:
        case "exp" if not vanishes:
            values = [log(value)]
        case "log":
            values = [exp(value)]
        case "abs":
            values = [value, -value]
        case "floor":
            values = [value]
        case "pow" if x not in atom.args[1].free:
            values = [ZERO if vanishes else value ** (1 / atom.args[1])]
        case "pow" if x not in inner.free and not vanishes:
            inner, values = atom.args[1], [log(value) / log(inner)]
        case "atan":
            values = [make("sin", value) / make("cos", value)]
        case "sin" | "cos" | "erf" if vanishes:
            values = [PI / 2, -PI / 2] if atom.op == "cos" else [ZERO]
        case _:
            values = []
    return [root for target in values for root in roots(inner - target, x, depth - 1)]
