"""Measurability by closure: the kernel takes a term apart, and hypotheses and facts settle the parts that are left."""

from collections.abc import Iterator
from contextlib import suppress

from lemmacheck.checkers.engine.matching import matches
from lemmacheck.checkers.engine.proofs import Stuck, assumptions, require_fact
from lemmacheck.checkers.kernel import Theorem
from lemmacheck.checkers.kernel.random_variables import borel_operations
from lemmacheck.checkers.probability.null_sets import surely
from lemmacheck.checkers.probability.seeds import closed_splits, unsplit
from lemmacheck.checkers.probability.space import Known, Space
from lemmacheck.claims.core.signature import INT, REAL, SEQUENCE, SET
from lemmacheck.claims.core.terms import ONE, TRUE, Term, disjuncts, function, not_, num, or_, var
from lemmacheck.claims.lowering.random_variables import random_variable, seed
from lemmacheck.claims.lowering.values import select


def measurable(space: Space, term: Term) -> Theorem:
    claim = random_variable(space.function(term))
    return space.kept(claim, lambda: Known(claim, _measurable(space, term, claim))).proof


def _measurable(space: Space, term: Term, claim: Term) -> Theorem:
    if known := next(space.assumed(claim, "random_variable"), None):
        return known.proof
    if known := next(space.assumed(space.finite(term), "finite_mean"), None):
        return space.cite("integrable_is_random", known.proof, f=term)
    closure = borel_operations(space.function(term))
    if (needs := not_(or_(*(case for case in disjuncts(closure.formula) if case is not claim)))) is not claim:
        return space.context.by(claim, closure, *([] if needs is TRUE else [space.need(needs, 0.9)]))
    if len(indices := closed_splits(term, space.u)) == 1:
        inner = unsplit(term, space.u)
        return space.cite("random_at_a_draw", measurable(space, inner), f=inner, i=indices[0])
    if term.op == "expected":
        return space.cite("integrable_is_random", iterated(space, term.args[0]), f=term)
    for proof in _of_a_call(space, term) if term.op == "apply" else ():
        return proof
    raise Stuck("a term is not seen to be measurable")


def joint(space: Space, inner: Term) -> Term:
    """The term of an inner expectation, as one of two draws."""
    return space.function(inner)(seed(space.u, ONE), seed(space.u, num(2)))


def iterated(space: Space, inner: Term) -> Theorem:
    """Fubini's theorem, for the function of a second seed."""
    finite = space.need(space.finite(joint(space, inner)), 0.9)
    return space.cite("fubini_for_draws", finite, F=space.function(inner), i=1, j=2)


def _of_a_call(space: Space, call: Term) -> Iterator[Theorem]:
    """An unknown function of random variables is one if it is Borel, or continuous."""
    head, *arguments = call.args
    for hypothesis in (h for h in space.context.hypotheses if h.op == "borel" and head in h.args[1].free):
        with suppress(Stuck):
            yield _by_borel(space, hypothesis, call)
    moving = [argument for argument in arguments if space.u in argument.free]
    if len(moving) == 1 and moving[0].sort == REAL and head in space.plain.context.variables:
        g = function([REAL], lambda x: head(*(x if argument is moving[0] else argument for argument in arguments)))
        with suppress(Stuck):
            yield space.cite("continuous_of_random", measurable(space, moving[0]), f=moving[0], g=g)


def _by_borel(space: Space, hypothesis: Term, call: Term) -> Theorem:
    (head, *arguments), name = call.args, "borel_of_random"
    require_fact(name)
    values: dict[str, Term]
    if arguments[0].sort == SEQUENCE:
        size, entries = var("%size", INT), var("%entries", SET)
        pattern = assumptions(name, g=head, n=size, D=entries)[-1]
        unknowns = frozenset([size, entries])
        whole = {entries: function([REAL], lambda _: TRUE)} if hypothesis.args[0].args[0] is TRUE else {}
        if not (found := next(matches(pattern, hypothesis, unknowns, whole), None)):
            raise Stuck
        values = {"g": head, "n": found[size], "D": found[entries], "mu": space.function(arguments[0])}
    else:
        point = function([INT], lambda i: select(i, arguments))
        domain = function([REAL], lambda y: hypothesis.args[0](function([INT], lambda _: y)))
        values = {"g": hypothesis.args[1], "n": num(len(arguments)), "D": domain, "mu": space.function(point)}
    conditions, instance = space.written_out(name, **values)
    proofs = [surely(space, c.args[0](space.u)) if c.op == "almost_surely" else space.need(c) for c in conditions]
    return space.context.by(random_variable(space.function(call)), instance, *proofs)
