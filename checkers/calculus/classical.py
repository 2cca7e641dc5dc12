"""The integrals and series whose values are classical theorems, since no elementary antiderivative gives them."""

from collections.abc import Iterator

from lemmacheck.checkers.asymptotics.branches import Rewriting
from lemmacheck.checkers.calculus.pieces import Piece
from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.proofs import Proof, Stuck, assumptions, conclusions, later, law
from lemmacheck.checkers.engine.shapes import coefficients
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.kernel.normal import normal, polynomial
from lemmacheck.checkers.kernel.polynomial import Monomial, monomial_term
from lemmacheck.checkers.symbolic.antiderivatives import common_ratio
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import (
    ONE,
    PI,
    ZERO,
    Term,
    add,
    disjuncts,
    eq,
    exp,
    forall,
    fresh,
    implies,
    log,
    lt,
    make,
    sqrt,
    substitute,
    subterms,
)

#: A fact, and values for its names.
_Guess = tuple[str, dict[str, Term]]


def _product(term: Term, x: Term) -> tuple[Term, Monomial]:
    """The constant factor, and those that move."""
    summands = list(polynomial(term))
    moving = {tuple(factor for factor in factors if x in factor[0].free) for factors, _ in summands}
    if len(moving) != 1:
        raise Stuck
    constants = (c * monomial_term(tuple(f for f in factors if x not in f[0].free)) for factors, c in summands)
    return add(*constants), moving.pop()


def _degree(factors: Monomial, x: Term) -> Term:
    """That of a product of powers of x."""

    def of(atom: Term) -> Term:
        if atom is not x and (atom.op != "pow" or x in atom.args[1].free):
            raise Stuck
        return ONE if atom is x else of(atom.args[0]) * atom.args[1]

    return normal(add(*(power * of(atom) for atom, power in factors)))


def _integrals(piece: Piece, x: Term) -> Iterator[_Guess]:
    c, factors = _product(piece.formula, x)
    others = tuple(factor for factor in factors if factor[0].op != "exp")
    a, powers = _product(-add(*(power * atom.args[0] for atom, power in factors if atom.op == "exp")), x)
    if piece.span == (ZERO, None):
        yield "euler_integral", {"c": c, "s": _degree(others, x) + 1, "a": a, "p": _degree(powers, x)}
    elif piece.span == (None, None) and powers == ((x, 2),) and [(f.op, n) for f, n in others] == [("cos", 1)]:
        frequency = coefficients(others[0][0].args[0], x) or [ZERO]
        yield "gaussian_fourier_transform", {"c": c, "a": a, "w": frequency[-1]}


def _series(term: Term, k: Term, low: Term) -> Iterator[_Guess]:
    c, factors = _product(term, k)
    geometric = tuple(factor for factor in factors if common_ratio((factor,), k))
    ratio, others = common_ratio(geometric, k) or ONE, [factor for factor in factors if factor not in geometric]
    c = normal(c * substitute(monomial_term(geometric), {k: ZERO}))
    if low is ZERO and others and others[0][0].args[0].op == "gamma":
        yield "exponential_series", {"c": c, "x": ratio}
    elif low is ONE and others == [(1 / k, 1)]:
        yield "logarithmic_series", {"c": c, "x": ratio}
    elif low is ONE and others == [(1 / k, 2)] and not geometric:
        yield "basel_series", {"c": c}


def _value(name: str, values: dict[str, Term]) -> Term:
    return conclusions(name, **values)[-1].args[1]


def integral(context: Context, f: Term, piece: Piece, x: Term) -> tuple[Term, Proof]:
    """The value over a piece of the function, and the proof of that and of integrability."""
    for name, guess in _integrals(piece, x):
        *ranges, same = assumptions(name, f=f, **guess)
        inside, formula = piece.span.holds(x), piece.formula
        spelled = disjuncts(same.args[0](x))[-1].args[1]
        steps = [piece.agrees, context.assuming(inside).show(eq(formula, spelled))]
        steps.append(law("equal_in_turn", f(x), formula, ZERO, spelled, ZERO))
        if (agrees := forall([x], implies(inside, eq(f(x), formula)))).op == "forall":
            steps.append(later(rules.instance, agrees, x))
        premises = [*map(context.show, ranges), context.for_each(same, [x], *steps)]
        return _value(name, {"f": f, **guess}), context.cite(name, *premises, f=f, **guess)
    raise Stuck


def series(context: Context, low: Term, terms: Term) -> tuple[Term, Proof]:
    """The sum, and the proof of that and of convergence."""
    for name, guess in _series(terms(k := fresh(INT)), k, low):
        premises = map(context.show, assumptions(name, a=terms, **guess))
        return _value(name, {"a": terms, **guess}), context.cite(name, *premises, a=terms, **guess)
    raise Stuck


def cancel_gammas(context: Context, value: Rewriting) -> None:
    """Lowers each argument by the recurrence. The values that are left become exponentials, which cancel."""

    def gammas() -> list[Term]:
        value.term = normal(value.term)
        return [part for part in subterms(value.term) if part.op == "gamma" and not part.loose]

    def lowerable(atom: Term) -> Proof | None:
        return context.attempt(lt(1, atom.args[0])) if polynomial(atom.args[0]).constant >= 1 else None

    while atom := next(filter(lowerable, gammas()), None):
        x = normal(atom.args[0] - 1)
        value.replace(atom, x * make("gamma", x), context.cite("gamma_recurrence", context.show(lt(0, x)), x=x))
    for atom in gammas():
        if (x := atom.args[0]) is ONE / 2:
            value.replace(atom, sqrt(PI), law("gamma_of_half"))
        else:
            is_positive = context.cite("gamma_recurrence", context.show(lt(0, x)), x=x)
            value.replace(atom, exp(log(atom)), is_positive, law("exp_of_log", atom))
