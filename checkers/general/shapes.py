"""Reading normal formulas and polynomials."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from typing import Final

from lemmacheck.checkers.kernel.normal import normal, polynomial
from lemmacheck.checkers.kernel.polynomial import Monomial, Polynomial
from lemmacheck.claims.core.binders import opened
from lemmacheck.claims.core.signature import BOOL, INT, REAL, SEQUENCE
from lemmacheck.claims.core.terms import Term, add, fresh, lam, num, rebuild, subterms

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


@cache
def solved(p: Polynomial, variable: Term, value: Term) -> Term | None:
    """The value of the variable at which p equals the given one, if p is that variable times a number, plus a rest."""
    powers = by_powers(p, variable)
    rest = powers.get(0, Polynomial())
    if not powers.keys() <= {0, 1} or 1 not in powers or not powers[1].is_constant or variable in subterms(rest.term()):
        return None
    return (polynomial(value) - rest).scaled(1 / powers[1].constant).term()


@cache
def opened_normally(quantified: Term) -> tuple[Term, Term]:
    variable, body = opened(quantified.args[0])
    return variable, normal(body)


def abstracted(term: Term, part: Term) -> Term:
    """The function that gives the term at the part, which is a number free of bound variables."""
    hole = fresh(part.sort)

    @cache
    def replaced(inner: Term) -> Term:
        return hole if inner is part else rebuild(inner, map(replaced, inner.args))

    return lam([hole], replaced(term))


def closed_parts(*roots: Term) -> Iterator[Term]:
    return (part for part in subterms(*roots) if not part.loose)


@cache
def arguments(formula: Term) -> dict[Slot, list[Term]]:
    """What stands in each argument of each function and operator, under binders too, but free of their variables."""
    found: dict[Slot, list[Term]] = {}
    for part in subterms(formula):
        if part.op in TRIGGERS:
            head = ("fix" if part.args[0].op == "fix" else part.args[0]) if part.op == "apply" else part.op
            for position, arg in enumerate(part.args):
                if not arg.loose and (
                    arg.sort in (REAL, INT) or (part.op == "apply" and position and arg.sort == SEQUENCE)
                ):
                    found.setdefault((head, position), []).append(arg)
    return found
