"""Small derived rules, and ways to take terms apart."""

from collections.abc import Collection
from typing import Final

from lemmacheck.checkers.engine.shapes import exponent_of, is_real_power, linear_in, order, replaced
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.kernel.polynomial import Monomial, Polynomial
from lemmacheck.checkers.kernel.taylor import ELEMENTARY
from lemmacheck.claims.core.signature import INT, REAL, Arrow
from lemmacheck.claims.core.terms import PI, Term, add, eq, exp, fresh, lam, mul, subterms

TRANSCENDENTAL: Final = frozenset({"exp", "log", "sin", "cos", "atan", "erf", "gamma"})


def beyond(a: Term, b: Term, direction: int, strict: bool = True) -> Term:
    """That b lies from a in the direction."""
    return order(a, b, strict) if direction > 0 else order(b, a, strict)


def is_transcendental(atom: Term) -> bool:
    return atom.op in TRANSCENDENTAL or is_real_power(atom)


def is_curved(*terms: Term) -> bool:
    """Whether the terms go beyond rational functions with rational coefficients."""
    return any(
        is_transcendental(part) or part is PI or (part.op == "pow" and part.args[1].sort != INT)
        for part in subterms(*terms)
    )


def is_elementary(part: Term) -> bool:
    return part.op in ELEMENTARY or part.op in ("num", "var", "ite", "le", "lt", "eq", "and", "or", "not")


def as_function(term: Term, part: Term) -> Term:
    return lam(
        [hole := fresh(Arrow(part.sort.source, REAL) if isinstance(part.sort, Arrow) else REAL)],
        replaced(term, {part: hole}),
    )


def rewrite(formula: Term, old: Term, new: Term) -> Theorem:
    """old = new implies that the formula says the same with `new` for `old`."""
    return rules.congruence(as_function(formula, old), old, new)


def reflexivity(a: Term, b: Term) -> list[Theorem]:
    """a = b implies a <= b and b <= a."""
    return [rules.congruence(lam([z := fresh()], beyond(a, z, side, strict=False)), a, b) for side in (1, -1)]


def transitivity(a: Term, b: Term, c: Term) -> Theorem:
    """a = b and b = c imply a = c."""
    return rules.congruence(lam([z := fresh()], eq(a, z)), b, c)


def merged(p: Polynomial) -> Term:
    """With one exponential in each monomial, so that an envelope sees which of its parts wins."""

    def product(powers: Monomial) -> Term:
        return mul(exp(exponent_of(powers)), *(atom**power for atom, power in powers if atom.op != "exp"))

    return add(*(coefficient * product(powers) for powers, coefficient in p))


def isolating_divisors(p: Polynomial, x: Term, stand_ins: Collection[Term] = ()) -> list[Polynomial]:
    """The coefficients, where x moves them, of the atoms that differentiation removes once they stand alone."""
    removable = (
        atom for atom in p.atoms if atom in stand_ins or (atom.op in ("log", "atan", "erf") and x in atom.free)
    )
    splits = (linear_in(p, atom) for atom in removable)
    return [split[0] for split in splits if split and x in split[0].term().free]
