"""Reading normal formulas and polynomials."""

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import cache
from typing import Final, NamedTuple

from lemmacheck.checkers.kernel.normal import multiply, normal, polynomial
from lemmacheck.checkers.kernel.polynomial import Monomial, Polynomial, monomial
from lemmacheck.claims.core.binders import opened
from lemmacheck.claims.core.constants import DEFINED
from lemmacheck.claims.core.signature import BOOL, INT, REAL, SEQUENCE
from lemmacheck.claims.core.terms import (
    ZERO,
    Operand,
    Term,
    add,
    between,
    eq,
    forall,
    fresh,
    implies,
    lam,
    le,
    lt,
    make,
    num,
    rebuild,
    subterms,
    uncurry,
)

COMPARISONS: Final = ("le", "lt", "eq")
FOLDS: Final = ("sum", "prod", "largest")


TRIGGERS: Final = ("apply", "abs", "exp", "log", "pow", "sin", "cos", "floor", "sum", "prod", "largest")

Slot = tuple[object, int]


@cache
def gap(comparison: Term) -> Polynomial:
    """The right side less the left."""
    return polynomial(comparison.args[1]) - polynomial(comparison.args[0])


def sides(p: Polynomial) -> tuple[Polynomial, Polynomial]:
    """Two polynomials with positive coefficients, of which p is the second less the first."""
    return Polynomial((m, -c) for m, c in p if c < 0), Polynomial((m, c) for m, c in p if c > 0)


@cache
def leaves(formula: Term) -> tuple[Term, ...]:
    """The parts of a formula below its connectives."""
    if formula.op in ("and", "or"):
        return tuple(dict.fromkeys(leaf for part in formula.args for leaf in leaves(part)))
    return (formula,)


def comparison_in(leaf: Term) -> Term | None:
    inner = leaf.args[0] if leaf.op == "not" else leaf
    return inner if inner.op in COMPARISONS else None


@cache
def polynomials(term: Term) -> tuple[Polynomial, ...]:
    """Those that a normal formula or atom has outside its binders, outermost first."""
    own = [gap(term)] if term.op in COMPARISONS else [polynomial(arg) for arg in term.args if arg.sort in (REAL, INT)]
    inner = [*(arg for arg in term.args if arg.sort == BOOL), *(atom for p in own for atom in p.atoms)]
    return tuple(dict.fromkeys([*own, *(p for part in inner for p in polynomials(part))]))


@cache
def atoms(formula: Term) -> tuple[Term, ...]:
    """The atoms of any formula, and theirs, outside binders."""
    return tuple(dict.fromkeys(atom for p in polynomials(normal(formula)) for atom in p.atoms))


def exponent_of(factors: Monomial) -> Term:
    """u, where exp(u) is the product of the monomial's exponentials."""
    return add(*(num(Fraction(exponent)) * atom.args[0] for atom, exponent in factors if atom.op == "exp"))


def is_reciprocal(atom: Term) -> bool:
    return atom.op == "pow" and atom.args[1] is num(-1)


def is_real_power(atom: Term) -> bool:
    return atom.op == "pow" and atom.args[1].op != "num"


def is_alternating(atom: Term) -> bool:
    return atom.op == "pow" and atom.args[0] is num(-1) and atom.args[1].sort == INT


def measure_of(call: Term) -> Term:
    """The argument of a recursive call that decreases."""
    position: int = call.args[0].data
    return call.args[1 + position]


def by_powers(p: Polynomial, atom: Term) -> dict[int | Fraction, Polynomial]:
    """The coefficient of each power of the atom."""
    grouped: dict[int | Fraction, list[tuple[Monomial, Fraction]]] = {}
    for factors, coefficient in p:
        rest = tuple(factor for factor in factors if factor[0] is not atom)
        grouped.setdefault(dict(factors).get(atom, 0), []).append((rest, coefficient))
    return {exponent: Polynomial(part) for exponent, part in grouped.items()}


def fixed_and_moving(factors: Monomial, x: Term) -> tuple[Monomial, Monomial]:
    """The factors that are constant in x, and the others."""
    moving = tuple(factor for factor in factors if x in factor[0].free)
    return tuple(factor for factor in factors if factor not in moving), moving


def over(factors: Monomial, divisor: Monomial) -> Monomial:
    return monomial([*factors, *((atom, -exponent) for atom, exponent in divisor)])


def common_factor(p: Polynomial) -> Monomial:
    rows = [dict(factors) for factors, _ in p]
    return monomial((atom, min(row.get(atom, 0) for row in rows)) for atom in p.atoms)


def cancelled(p: Polynomial, factor: Monomial) -> Polynomial:
    return Polynomial((over(factors, factor), coefficient) for factors, coefficient in p)


@cache
def solved(p: Polynomial, variable: Term, value: Term) -> Term | None:
    """The value of the variable at which p equals the given one, if p is that variable times a number, plus a rest."""
    if not (line := linear_in(p, variable)) or not line[0].is_constant or variable in subterms(line[1].term()):
        return None
    return (polynomial(value) - line[1]).scaled(1 / line[0].constant).term()


@cache
def opened_normally(quantified: Term) -> tuple[Term, Term]:
    variable, body = opened(quantified.args[0])
    return variable, normal(body)


def abstracted(term: Term, part: Term) -> Term:
    """The function that gives the term at the part, which is free of bound variables."""
    return lam([hole := fresh(part.sort)], replaced(term, {part: hole}))


def closed_parts(*roots: Term) -> Iterator[Term]:
    return (part for part in subterms(*roots) if not part.loose)


@cache
def arguments(formula: Term) -> dict[Slot, list[Term]]:
    """What stands in each argument of each function and operator, under binders too, but free of their variables."""
    found: dict[Slot, list[Term]] = {}
    for part in subterms(formula):
        if part.op in TRIGGERS or part.op in DEFINED:
            head = ("fix" if part.args[0].op == "fix" else part.args[0]) if part.op == "apply" else part.op
            for position, arg in enumerate(part.args):
                if not arg.loose and (
                    arg.sort in (REAL, INT) or (part.op == "apply" and position and arg.sort == SEQUENCE)
                ):
                    found.setdefault((head, position), []).append(arg)
    return found


@cache
def operators(formula: Term) -> frozenset[str]:
    return frozenset(atom.op for atom in atoms(formula))


@cache
def all_operators(term: Term) -> frozenset[str]:
    """As it is written, under binders and labels too."""
    return frozenset([term.op]).union(*map(all_operators, term.args))


def mentions(term: Term, *ops: str) -> bool:
    return not all_operators(term).isdisjoint(ops)


def generic_point(function: Term) -> list[Term]:
    """A fresh variable for each of its arguments."""
    return [fresh(sort) for sort in uncurry(function.sort)[0]]


def has_sign(term: Term, sign: int) -> Term:
    return lt(0, term) if sign > 0 else lt(term, 0) if sign < 0 else eq(term, 0)


def throughout(low: Term, high: Term, claim: Callable[[Term], Term]) -> Term:
    return forall([index := fresh(INT)], implies(between(low, index, high), claim(index)))


class Range(NamedTuple):
    """An index and its ends."""

    variable: Term
    low: Term
    high: Term

    @property
    def inside(self) -> Term:
        return between(self.low, self.variable, self.high)

    def over(self, entry: Term, op: str = "sum") -> Term:
        return make(op, self.low, self.high, lam([self.variable], entry))


def order(left: Operand, right: Operand, strict: bool) -> Term:
    return lt(left, right) if strict else le(left, right)


@cache
def size(term: Term) -> int:
    return 1 + sum(map(size, term.args))


def variables(*terms: Term) -> list[Term]:
    return list(dict.fromkeys(part for part in subterms(*terms) if part.op == "var"))


def replaced(term: Term, replacements: Mapping[Term, Term]) -> Term:
    """With closed parts replaced wherever they stand, outermost first."""

    @cache
    def visit(part: Term) -> Term:
        if part in replacements:
            return replacements[part]
        return rebuild(part, map(visit, part.args)) if any(old.free <= part.free for old in replacements) else part

    return visit(term)


def partial_fractions(p: Polynomial, fixed: Callable[[Term], bool] = lambda _: True) -> Polynomial:
    """In the `fixed` denominators that are linear in one atom, so that equal rational functions are written alike."""
    for factors, coefficient in p:
        for reciprocal in (atom for atom, _ in factors if is_reciprocal(atom) and fixed(atom)):
            if split := _split_fraction(factors, reciprocal):
                rest = Polynomial([(monomial([*factors, *((atom, -k) for atom, k in split[0])]), coefficient)])
                return partial_fractions(
                    p - Polynomial([(factors, coefficient)]) + multiply(rest, polynomial(split[1])), fixed
                )
    return p


def _split_fraction(factors: Monomial, reciprocal: Term) -> tuple[Monomial, Term] | None:
    """Two factors, of which one is 1 / (a x + b), and the sum that their product is."""
    below = polynomial(reciprocal.args[0])
    x = max(below.atoms, key=lambda atom: atom.digest, default=ZERO)
    if (line := by_powers(below, x)).keys() - {0} != {1} or not line[1].is_constant:
        return None
    a, b = line[1].constant, line.get(0, Polynomial())
    if (power := dict(factors).get(x, 0)) >= 1:
        return ((x, 1), (reciprocal, 1)), (1 - b.term() * reciprocal) / a
    if power <= -1 and b.is_constant and b:
        return ((x, -1), (reciprocal, 1)), (1 / x - a * reciprocal) / b.constant
    for other in (atom for atom, _ in factors if is_reciprocal(atom) and atom is not reciprocal):
        c = polynomial(other.args[0]).coefficients.get(((x, 1),), Fraction(0))
        if c and (apart := polynomial(other.args[0]).scaled(a) - below.scaled(c)).is_constant and apart:
            return ((other, 1), (reciprocal, 1)), (a * reciprocal - c * other) / apart.constant
    return None


def by_size(term: Term) -> tuple[int, int]:
    return size(term), term.digest


def linear_in(p: Polynomial, atom: Term) -> tuple[Polynomial, Polynomial] | None:
    """a and b with p = a * atom + b, where a is not zero. The atom may still stand inside other atoms."""
    powers = by_powers(p, atom)
    return (powers[1], powers.get(0, Polynomial())) if powers.keys() - {0} == {1} else None


def slope_and_rest(p: Polynomial, x: Term) -> tuple[Term, Term] | None:
    """The same for a variable, which then stands in neither."""
    line = linear_in(p, x)
    return (line[0].term(), line[1].term()) if line and all(x not in part.term().free for part in line) else None


def slope_in(comparison: Term, part: Term) -> Term | None:
    """How the gap between the sides grows with a part as it is written, if it is linear in that."""
    around = replaced(comparison, {part: (hole := fresh())})
    line = slope_and_rest(gap(around), hole) if around.op == comparison.op else None
    return line and line[0]


def coefficients(term: Term, x: Term) -> list[Term] | None:
    """Those of a polynomial in the atom x, from the constant up."""
    powers = {degree: part.term() for degree, part in by_powers(polynomial(term), x).items()}
    if any(degree < 0 or degree % 1 or part.free & x.free for degree, part in powers.items()):
        return None
    return [powers.get(degree, ZERO) for degree in range(int(max(powers, default=0)) + 1)]
