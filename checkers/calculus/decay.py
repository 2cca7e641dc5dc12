"""A sequence of which each term is at most a fixed multiple of the last stays below a geometric one."""

from contextlib import suppress

from lemmacheck.checkers.calculus.spelling import ends
from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.notions import calls, unknowns
from lemmacheck.checkers.engine.proofs import Stuck
from lemmacheck.checkers.kernel.normal import normal, polynomial
from lemmacheck.checkers.kernel.polynomial import Polynomial
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import Term, disjuncts, forall, implies, lam, le, not_, or_, substitute


def learn_decay(context: Context, claim: Term) -> None:
    """For each hypothesis of that form about one of the claim's sequences."""
    for universal in context.about("forall"):
        if universal.args[0].data == INT and unknowns(universal) & unknowns(claim):
            with suppress(Stuck):
                _learn(context, universal)


def _learn(context: Context, universal: Term) -> None:
    *guards, step = disjuncts(universal.args[0](k := context.variable(INT)))
    low = ends(not_(or_(*guards)), k)[0]
    if step.op not in ("le", "lt", "eq") or low is None or low.sort != INT:
        raise Stuck
    term = substitute(step.args[0], {k: k - 1})
    if (ratio := _ratio(step.args[1], term, k)) is None or not any(calls(term)):
        raise Stuck
    term = term.args[0] if term.op == "abs" else term
    sequence, late = lam([k], normal(term)), context.assuming(le(low, n := context.variable(INT)))
    below = late.apply("geometric_decay", a=sequence, low=low, r=ratio, n=n)
    envelope = forall([n], implies(le(low, n), below))
    context.generalise(envelope, [n], late.theorem(below))
    context.learn(envelope)


def _ratio(multiple: Term, term: Term, k: Term) -> Term | None:
    """The factor, if it is the same for all k."""
    unit = normal(term)
    quotient = Polynomial(
        (tuple(f for f in factors if f != (unit, 1)), c) for factors, c in polynomial(multiple)
    ).term()
    return quotient if k not in quotient.free and normal(quotient * unit) is normal(multiple) else None
