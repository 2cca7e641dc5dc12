"""The integrals and series whose values are classical theorems, since no elementary antiderivative gives them."""

from collections.abc import Iterator

from lemmacheck.checkers.asymptotics.values import separated
from lemmacheck.checkers.calculus.pieces import Piece
from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.proofs import Proof, Stuck, assumptions, conclusions, later, law
from lemmacheck.checkers.engine.shapes import exponent_of
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.kernel.polynomial import Monomial, monomial_term
from lemmacheck.checkers.symbolic.antiderivatives import common_ratio
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import ONE, ZERO, Term, add, disjuncts, eq, forall, fresh, implies, substitute

#: A fact, and values for its names.
_Guess = tuple[str, dict[str, Term]]


def _degree(factors: Monomial, x: Term) -> Term:
    """That of a product of powers of x."""

    def of(atom: Term) -> Term:
        if atom is not x and (atom.op != "pow" or x in atom.args[1].free):
            raise Stuck
        return ONE if atom is x else of(atom.args[0]) * atom.args[1]

    return normal(add(*(power * of(atom) for atom, power in factors)))


def _euler(term: Term, x: Term) -> dict[str, Term]:
    c, factors = separated(term, x)
    others = tuple(factor for factor in factors if factor[0].op != "exp")
    a, powers = separated(-exponent_of(factors), x)
    return {"c": c, "s": _degree(others, x) + 1, "a": a, "p": _degree(powers, x)}


def _series(term: Term, k: Term, low: Term) -> Iterator[_Guess]:
    c, factors = separated(term, k)
    geometric = tuple(factor for factor in factors if common_ratio((factor,), k))
    ratio, others = common_ratio(geometric, k) or ONE, [factor for factor in factors if factor not in geometric]
    c = normal(c * substitute(monomial_term(geometric), {k: ZERO}))
    if low is ZERO and others and any(part.op == "gamma" for part in others[0][0].args[:1]):
        yield "exponential_series", {"c": c, "x": ratio}
    elif low is ONE and others == [(1 / k, 1)]:
        yield "logarithmic_series", {"c": c, "x": ratio}
    elif low is ONE and others == [(1 / k, 2)] and not geometric:
        yield "basel_series", {"c": c}


def _value(name: str, values: dict[str, Term]) -> Term:
    return conclusions(name, **values)[-1].args[1]


def integral(context: Context, f: Term, piece: Piece, x: Term) -> tuple[Term, Proof]:
    """Euler's integral, for a piece of the function: its value, and the proof of that and of integrability."""
    if piece.span.low is not ZERO or piece.span.high:
        raise Stuck
    values, inside, formula = {"f": f, **_euler(piece.formula, x)}, piece.span.holds(x), piece.formula
    *ranges, same = assumptions("euler_integral", **values)
    spelled = disjuncts(same.args[0](x))[-1].args[1]
    steps = [piece.agrees, context.assuming(inside).show(eq(formula, spelled))]
    steps.append(law("equal_in_turn", f(x), formula, ZERO, spelled, ZERO))
    if (agrees := forall([x], implies(inside, eq(f(x), formula)))).op == "forall":
        steps.append(later(rules.instance, agrees, x))
    premises = [*map(context.show, ranges), context.for_each(same, [x], *steps)]
    return _value("euler_integral", values), context.cite("euler_integral", *premises, **values)


def series(context: Context, low: Term, terms: Term) -> tuple[Term, Proof]:
    """The sum, and the proof of that and of convergence."""
    for name, guess in _series(terms(k := fresh(INT)), k, low):
        premises = map(context.show, assumptions(name, a=terms, **guess))
        return _value(name, {"a": terms, **guess}), context.cite(name, *premises, a=terms, **guess)
    raise Stuck
