"""The value of a notion of analysis, in a function that is written out: a truth value, or a closed form.

Limits need integrals and integrals need limits, so each is registered, and reached through here.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Final, NamedTuple, TypeAlias

from lemmacheck.checkers.engine import views
from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.frames import Rules
from lemmacheck.checkers.engine.notions import is_limit, kind
from lemmacheck.checkers.engine.proofs import Proof, Stuck, assumptions, required
from lemmacheck.checkers.engine.shapes import coefficients, exponent_of, fixed_and_moving
from lemmacheck.checkers.kernel.normal import normal, polynomial
from lemmacheck.checkers.kernel.polynomial import Monomial, monomial_term
from lemmacheck.claims.core.binders import opened
from lemmacheck.claims.core.signature import BOOL
from lemmacheck.claims.core.terms import (
    FALSE,
    TRUE,
    ZERO,
    Operand,
    Term,
    add,
    and_,
    eq,
    exp,
    fresh,
    lam,
    make,
    mul,
    not_,
    substitute,
)


class Valued(NamedTuple):
    value: Term
    proof: Proof


Evaluator: TypeAlias = Callable[[Context, Term], Valued]
#: By the kind of number that each works out.
EVALUATORS: Final[dict[str, Evaluator]] = {}


def established(context: Context, notion: Term) -> Proof:
    return required(context.search.prove(context, notion, Rules.FORMULAS))


def by_fact(context: Context, name: str, /, *premises: Proof, **values: Operand) -> Proof:
    """Cites a fact whose limits and continuity are proved on the spot. The premises are for its other assumptions."""
    needed = [part for part in assumptions(name, **values) if is_limit(part) or part.data == "continuous"]
    return context.cite(name, *premises, *(established(context, part) for part in needed), **values)


def separated(term: Term, x: Term) -> tuple[Term, Monomial]:
    """The constant factor of a product, and those that move."""
    summands = [(c, *fixed_and_moving(factors, x)) for factors, c in polynomial(term)]
    moving = {factors for _, _, factors in summands}
    if len(moving) != 1:
        raise Stuck
    return add(*(c * monomial_term(fixed) for c, fixed, _ in summands)), moving.pop()


def _template(term: Term, x: Term, constants: dict[Term, Term]) -> Term:
    """A product as a table of integrals writes it: one exponential, and a name for each constant factor, even 1."""
    constants[name := fresh()], factors = separated(term, x)
    parts = [exp(_template(exponent, x, constants))] if (exponent := exponent_of(factors)) is not ZERO else []
    for atom, power in (factor for factor in factors if factor[0].op != "exp"):
        is_wave = atom.op in ("sin", "cos")
        parts.append((make(atom.op, _template(atom.args[0], x, constants)) if is_wave else atom) ** power)
    return mul(name, *parts)


def _gaussian_template(term: Term, x: Term, constants: dict[Term, Term]) -> Term:
    """The same for a quadratic polynomial times the exponential of another."""
    bell = tuple(f for f in next(iter(polynomial(term)), ((), 0))[0] if f[0].op == "exp" and x in f[0].free)
    inner, outer = coefficients(exponent_of(bell), x), coefficients(term / monomial_term(bell), x)
    if not inner or not outer or len(inner) != 3 or len(outer) > 3:
        raise Stuck
    b, w, c0, c1, c2 = names = [fresh() for _ in range(5)]
    constants.update(zip(names, [inner[1], normal(-1 / inner[2]), *outer, ZERO, ZERO], strict=False))
    return (c0 + c1 * x + c2 * x**2) * exp(b * x - x**2 / w)


def tabulated(context: Context, number: Term) -> Valued | None:
    """By a fact tagged `value`. That an integral is finite comes with it."""
    forms, constants = [number], dict[Term, Term]()
    for template in (_template, _gaussian_template) if number.op == "integral" else ():
        with suppress(Stuck):
            x, term = opened(number.args[1])
            forms.append(views.replacing(number, 1, lam([x], template(term, x, constants))))
    for scheme, named in (found for form in forms for found in context.search.facts.instances("value", form)):
        values = {unknown: substitute(value, constants) for unknown, value in named.items()}
        if proof := context.attempt(scheme.condition(values), effort=1):
            claim = eq(number, value := substitute(scheme.conclusion.args[1], values))
            claim = and_(make("integrable", *number.args), claim) if number.op == "integral" else claim
            return Valued(value, context.follows(claim, proof, *scheme.instance(values)))
    return None


def settle(context: Context, notion: Term, hoped: bool | None = None) -> Valued:
    """If one truth value is `hoped` for, the other is not tried."""
    if notion.sort != BOOL:
        if kind(notion) not in EVALUATORS:
            raise Stuck
        return tabulated(context, notion) or EVALUATORS[kind(notion)](context, notion)
    for truth in (True, False) if hoped is None else (hoped,):
        if proof := context.search.prove(context, notion if truth else not_(notion), Rules.FORMULAS):
            return Valued(TRUE if truth else FALSE, proof)
    raise Stuck
