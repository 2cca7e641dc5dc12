"""Witnesses by the intermediate value theorem: a continuous function half way up a step is far from both levels."""

from contextlib import suppress
from fractions import Fraction

from lemmacheck.checkers.asymptotics.values import by_fact
from lemmacheck.checkers.calculus.pieces import hull
from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.proofs import Proof, Stuck, assumptions, conclusions, later, remarked, specialised
from lemmacheck.checkers.engine.shapes import replaced
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.symbolic.breakpoints import breaks
from lemmacheck.claims.core.binders import opened
from lemmacheck.claims.core.signature import REAL
from lemmacheck.claims.core.terms import (
    ONE,
    ZERO,
    Term,
    absolute,
    conjuncts,
    fresh,
    implies,
    lam,
    make,
    not_,
    num,
    or_,
    subterms,
)


def exhibit(context: Context, existential: Term) -> Proof:
    """That an error is large somewhere, if it is a continuous term less a step."""
    x, body = opened(existential.args[0])
    sizes = [part for part in subterms(conjuncts(body)[-1]) if part.op == "abs" and not part.loose]
    error = normal(sizes[-1].args[0]) if sizes and x.sort == REAL else x
    steps = [part for part in subterms(error) if part.op == "ite" and part.free == {x} and not part.loose]
    if len(steps) != 1:
        raise Stuck
    height = normal(replaced(error, {steps[0]: ONE}) - replaced(error, {steps[0]: ZERO}))
    context.show(replaced(conjuncts(body)[-1], {sizes[-1]: absolute(height) / 2}), effort=0)
    (low, high), half_way = hull(body, x), lam([x], replaced(error, {steps[0]: num(Fraction(1, 2))}))
    for jump in breaks(steps[0], x):
        with suppress(Stuck):
            proof = _between(context, existential, half_way, low or jump - 1, high or jump + 1)
            return remarked(proof, lambda _: "Look where the continuous part is half way up the step.")
    raise Stuck


def _between(context: Context, existential: Term, half_way: Term, a: Term, b: Term) -> Proof:
    """Unless an end will do, the function changes sign, and then its zero will."""
    holds, z, values = existential.args[0], fresh(), {"f": half_way, "a": a, "b": b}
    *ordered, _, changes_sign = assumptions("intermediate_value", **values)
    (has_zero,) = conclusions("intermediate_value", **values)
    at_ends = context.show(or_(holds(a), holds(b), changes_sign))
    at_zero = context.show(implies(has_zero.args[0](z), holds(z)))
    fact = by_fact(context.assuming(changes_sign), "intermediate_value", *map(context.show, ordered), **values)
    zero = make("choice", has_zero.args[0])
    instances = (later(rules.instance, not_(existential), point) for point in (a, b, zero))
    premises = at_ends, fact, later(rules.choice, has_zero), specialised(at_zero, [z], [zero])
    return context.follows(existential, *premises, *instances)
