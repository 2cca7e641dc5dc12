"""Bounds on cumulant generating functions by closure: a number c for which the mean of exp(term) is at most exp(c).

They add over independent draws, and start from normal laws, Hoeffding's lemma, or a hypothesis.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Final

from lemmacheck.checkers.engine.proofs import Stuck, conclusions
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.kernel.polynomial import monomial_term
from lemmacheck.checkers.probability.domination import range_of
from lemmacheck.checkers.probability.means import exponent, mean
from lemmacheck.checkers.probability.measurable import measurable
from lemmacheck.checkers.probability.seeds import (
    closed_splits,
    is_gaussian,
    over_seeds,
    parted,
    scaled,
    summands,
    unsplit,
)
from lemmacheck.checkers.probability.space import Known, Space
from lemmacheck.claims.core.terms import ZERO, Term, add, and_, between, exp, lam, le, log, make


def is_below(space: Space, term: Term, bound: Term) -> Term:
    return and_(space.finite(exp(term)), le(space.expected(exp(term)), exp(bound)))


def cumulant(space: Space, term: Term) -> Known:
    def first() -> Known:
        for way in _WAYS:
            with suppress(Stuck):
                if found := way(space, term):
                    return found
        raise Stuck("no bound on a generating function is known")

    return space.kept((cumulant, space.function(term)), first)


def _assumed(space: Space, term: Term) -> Known | None:
    for comparison, proof in space.assumed(space.expected(exp(term)), "le"):
        if (bound := exponent(comparison.args[1])) is not None:
            finite = space.need(space.finite(exp(term)))
            return Known(bound, space.context.by(is_below(space, term, bound), proof, finite))
    return None


def _exactly(space: Space, term: Term, known: Known, bound: Term, *proofs: object) -> Known:
    values = {"f": space.function(term), "a": known.term, "c": bound}
    return Known(bound, space.cite("exponent_of_value", known.proof, *proofs, **values))  # type: ignore[arg-type]


def _of_normal_form(space: Space, term: Term) -> Known | None:
    if not is_gaussian(term, space.u):
        return None
    bound = exponent((known := mean(space, exp(term))).term)
    return bound and _exactly(space, term, known, bound)


def _shifted(space: Space, term: Term) -> Known | None:
    shift, moving = parted(term, space.u)
    if shift is ZERO:
        return None
    bound, proof = cumulant(space, moving)
    return Known(bound + shift, space.cite("exponent_shifted", proof, f=space.function(moving), a=bound, c=shift))


def _of_a_few(space: Space, term: Term) -> Known | None:
    """A sum of functions of different draws."""
    groups: dict[Term, Term] = {}
    if len(indices := closed_splits(term, space.u)) == 1:
        groups[indices[0]] = term
    for c, factors in summands(term, space.u) if len(indices) > 1 else ():
        if len(own := closed_splits(part := c * monomial_term(factors), space.u)) != 1:
            return None
        groups[own[0]] = groups.get(own[0], ZERO) + part
    parts = {k: unsplit(part, space.u) for k, part in groups.items()}
    bounds = [cumulant(space, part) for part in parts.values()]
    return Known(add(*(b.term for b in bounds)), space.side_by_side("exponents_add", parts, bounds)) if parts else None


def _of_many(space: Space, term: Term) -> Known | None:
    if not (fold := over_seeds(term, space.u, index := space.variable(term))):
        return None
    low, high, entry = fold
    bound, proof = cumulant(space.assuming(between(low, index, high)), own := unsplit(entry, space.u))
    each = space.throughout(index, low, high, is_below(space, own, bound), proof)
    return Known(make("sum", low, high, lam([index], bound)), space.across("exponents_add", index, fold, bound, each))


def _of_size(space: Space, term: Term) -> Known | None:
    """An absolute value is one of two numbers."""
    scale, core = scaled(term, space.u)
    if core.op != "abs":
        return None
    up, down = (cumulant(space, sign * scale * core.args[0]) for sign in (1, -1))
    if normal(up.term) is not normal(down.term):
        return None
    values = {"f": space.function(core.args[0]), "t": scale, "a": up.term}
    proofs = up.proof, down.proof, measurable(space, core.args[0])
    return Known(log(2) + up.term, space.cite("exponent_of_absolute", *proofs, **values))


def _of_square(space: Space, term: Term) -> Known | None:
    """The square of a centred normal variable, whose generating function is known near 0."""
    core = scaled(term, space.u)[1]
    if core.op != "pow" or not is_gaussian(core.args[0], space.u):
        return None
    known = mean(space, exp(term))
    if known.term.op != "pow" or known.term.args[0].op != "pow":
        return None
    c = (1 - known.term.args[0].args[0]) / 2
    return _exactly(space, term, known, c + 2 * c**2, space.cite("exponent_of_normal_square", c=c))


def _of_bounded(space: Space, term: Term) -> Known | None:
    scale, core = scaled(term, space.u)
    low, high = range_of(space, core)
    if not low or not high:
        return None
    middle, proof = mean(space, core)
    values = {"f": space.function(core), "t": scale, "a": low.term, "b": high.term, "m": middle}
    bound = conclusions("hoeffding_lemma_for_means", **values)[-1].args[1]
    return Known(
        exponent(bound) or ZERO, space.cite("hoeffding_lemma_for_means", proof, low.proof, high.proof, **values)
    )


_WAYS: Final[tuple[Callable[[Space, Term], Known | None], ...]] = (
    _assumed,
    _of_normal_form,
    _shifted,
    _of_a_few,
    _of_many,
    _of_size,
    _of_square,
    _of_bounded,
)
