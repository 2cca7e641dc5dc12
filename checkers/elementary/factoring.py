"""Factors and roots of polynomials in atoms. These are proposals: nothing here is proved."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from typing import Final, NamedTuple

from flint import fmpq, fmpq_mpoly_ctx

from lemmacheck.checkers.elementary.steps import by_size, common_step, linear_in, log_of
from lemmacheck.checkers.kernel.normal import normal, polynomial, root_degree
from lemmacheck.checkers.kernel.polynomial import Monomial, Polynomial, is_unit, monomial
from lemmacheck.claims.core.terms import PI, ZERO, Term, exp, log, make, mul, num, sqrt

_MAX_DEGREE: Final = 40
_MAX_MONOMIALS: Final = 600


class Product(NamedTuple):
    constant: Fraction
    powers: dict[Term, Fraction]

    def times(self, other: "Product", exponent: Fraction | int = 1) -> "Product":
        """A fractional exponent is for a product whose constant is 1."""
        powers = dict(self.powers)
        for base, own in other.powers.items():
            powers[base] = powers.get(base, 0) + own * exponent
        constant = self.constant * other.constant ** int(exponent)
        return Product(constant, {base: own for base, own in powers.items() if own})

    def term(self) -> Term:
        return mul(num(self.constant), *(base**exponent for base, exponent in self.powers.items()))


def _power_of(atom: Term, exponent: Fraction | int) -> Product:
    if degree := root_degree(atom):
        return Product(Fraction(1), {atom.args[0]: Fraction(exponent, degree)})
    return Product(Fraction(1), {atom: Fraction(exponent)})


@cache
def factors(term: Term) -> Product:
    """Where both x and a root of it appear, x counts as a power of that root."""
    p = polynomial(term)
    if p.is_constant:
        return Product(p.constant, {})
    roots = {atom.args[0]: atom for atom in p.atoms if root_degree(atom) and not is_unit(atom.args[0])}
    rows = [(dict(_in_roots(m, roots)), c) for m, c in p]
    atoms = list(dict.fromkeys(atom for row, _ in rows for atom in row))
    lowest = {atom: min(row.get(atom, 0) for row, _ in rows) for atom in atoms}
    excess = [[Fraction(row.get(atom, 0) - lowest[atom]) for atom in atoms] for row, _ in rows]
    steps = [common_step([row[k] for row in excess]) if is_unit(atom) else 1 for k, atom in enumerate(atoms)]
    table = {
        tuple(int(e / step) for e, step in zip(row, steps, strict=True)): fmpq(c.numerator, c.denominator)
        for row, (_, c) in zip(excess, rows, strict=True)
    }
    if len(table) < len(rows):
        return Product(Fraction(1), {p.term(): Fraction(1)})
    whole = fmpq_mpoly_ctx.get(("a", len(atoms))).from_dict(table)
    small = len(table) <= _MAX_MONOMIALS and max(map(max, table)) <= _MAX_DEGREE
    constant, parts = whole.factor() if small else (fmpq(1), [(whole, 1)])
    product = Product(Fraction(int(constant.p), int(constant.q)), {})
    for atom, exponent in lowest.items():
        product = product.times(_power_of(atom, exponent))
    for part, multiplicity in parts:
        summands = (
            (
                _without_roots(
                    zip(atoms, (int(e) * step for e, step in zip(row, steps, strict=True)), strict=True), roots
                ),
                Fraction(int(c.p), int(c.q)),
            )
            for row, c in part.to_dict().items()
        )
        if not (factor := polynomial(Polynomial(summands).term())):
            return Product(Fraction(0), {})
        scale = factor.content if factor.leading > 0 else -factor.content
        product = product.times(Product(scale, {factor.scaled(1 / scale).term(): Fraction(1)}), int(multiplicity))
    return product


def _in_roots(powers: Monomial, roots: dict[Term, Term]) -> Monomial:
    return monomial((roots[a], e * (root_degree(roots[a]) or 1)) if a in roots else (a, e) for a, e in powers)


def _without_roots(powers: Iterator[tuple[Term, Fraction | int]], roots: dict[Term, Term]) -> Monomial:
    found: list[tuple[Term, Fraction | int]] = []
    for atom, exponent in powers:
        if (degree := root_degree(atom)) and atom.args[0] in roots and exponent >= degree:
            found.append((atom.args[0], exponent // degree))
            exponent %= degree
        found.append((atom, exponent))
    return monomial(found)


def roots(term: Term, x: Term, depth: int = 3) -> list[Term]:
    """Values of x, in the other variables, at which the term may vanish."""
    found = [root for factor in factors(term).powers if x in factor.free for root in _roots(factor, x, depth)]
    return sorted({normal(root) for root in found if x not in root.free}, key=by_size)


def _roots(factor: Term, x: Term, depth: int) -> Iterator[Term]:
    p = polynomial(factor)
    moving = [atom for atom in p.atoms if x in atom.free]
    if len(moving) == 1:
        for value in _values_of(p, moving[0]):
            yield from _inverted(moving[0], value, x, depth)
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
    simple = all(atom.op == "log" and abs(weight) <= _MAX_DEGREE for atom, weight in weights.items())
    return (weights, rest.term()) if simple and weights.keys().isdisjoint(rest.atoms) else None


def _values_of(p: Polynomial, atom: Term) -> list[Term]:
    """The roots of a polynomial with two terms in the atom, or of a quadratic."""
    if parts := linear_in(p, atom):
        return [-parts[1].term() / parts[0].term()]
    by_power: dict[Fraction | int, Term] = {}
    for powers, c in p:
        exponent = dict(powers).get(atom, 0)
        by_power[exponent] = (
            by_power.get(exponent, ZERO) + Polynomial([(monomial([*powers, (atom, -exponent)]), c)]).term()
        )
    if len(by_power) == 2:
        low, high = sorted(by_power)
        size = (-by_power[low] / by_power[high]) ** (1 / Fraction(high - low))
        return [size] if is_unit(atom) else [size, -size]
    if by_power.keys() == {0, 1, 2}:
        middle, product = -by_power[1] / (2 * by_power[2]), by_power[0] / by_power[2]
        return [middle + side * sqrt(middle**2 - product) for side in (1, -1)]
    return []


def _inverted(atom: Term, value: Term, x: Term, depth: int) -> list[Term]:
    if atom is x or not depth:
        return [value] if atom is x else []
    match atom.op:
        case "exp":
            inner = [log(value)]
        case "log":
            inner = [exp(value)]
        case "pow" if x not in atom.args[1].free:
            inner = [value ** (1 / atom.args[1])]
        case "atan":
            inner = [make("sin", value) / make("cos", value)]
        case "sin" | "cos" | "erf" if normal(value) is ZERO:
            inner = [PI / 2, -PI / 2] if atom.op == "cos" else [ZERO]
        case _:
            inner = []
    return [root for target in inner for root in roots(atom.args[0] - target, x, depth - 1)]
