"""Bounds on cumulant generating functions by closure: a number c for which the mean of exp(term) is at most exp(c).

They add over independent draws, and start from normal laws, Hoeffding's lemma, or a hypothesis.
"""

from dataclasses import dataclass, replace
from functools import partial

from lemmacheck.checkers.engine.proofs import Proof, Stuck, conclusions, first_found
from lemmacheck.checkers.engine.shapes import replaced
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.kernel.polynomial import monomial_term
from lemmacheck.checkers.probability.domination import range_of
from lemmacheck.checkers.probability.means import Way, exponent, mean
from lemmacheck.checkers.probability.measurable import measurable
from lemmacheck.checkers.probability.null_sets import spread, surely, usual
from lemmacheck.checkers.probability.seeds import (
    closed_splits,
    is_gaussian,
    over_seeds,
    parted,
    random_parts,
    scaled,
    summands,
    unsplit,
)
from lemmacheck.checkers.probability.space import Known, Space
from lemmacheck.claims.core.terms import (
    ONE,
    ZERO,
    Term,
    absolute,
    add,
    and_,
    between,
    exp,
    lam,
    le,
    log,
    make,
    substitute,
)
from lemmacheck.claims.lowering.random_variables import seed


def is_below(space: Space, term: Term, bound: Term) -> Term:
    return and_(space.finite(exp(term)), le(space.expected(exp(term)), exp(bound)))


def cumulant(space: Space, term: Term, single: Way) -> Known:
    """`single` is for the terms that are not sums of independent ones."""
    ways = [partial(way, space, term) for way in (_assumed, _of_normal_form)]
    ways += [partial(way, space, term, single) for way in (_shifted, _of_a_few, _of_many, _of_size)]
    ways += [partial(single, space, term), partial(_by_conditioning, space, term, single)]
    return space.kept(
        (single, space.function(term)), partial(first_found, ways, "no bound on a generating function is known")
    )


def _assumed(space: Space, term: Term) -> Known | None:
    for comparison, proof in space.assumed(space.expected(exp(term)), "le"):
        if (bound := exponent(comparison.args[1])) is not None:
            finite = space.need(space.finite(exp(term)))
            return Known(bound, space.context.by(is_below(space, term, bound), proof, finite))
    return None


def _exactly(space: Space, term: Term, known: Known, bound: Term, *proofs: Proof) -> Known:
    return Known(bound, space.cite("exponent_of_value", known.proof, *proofs, f=term, a=known.term, c=bound))


def _of_normal_form(space: Space, term: Term) -> Known | None:
    if not is_gaussian(term, space.u):
        return None
    bound = exponent((known := mean(space, exp(term))).term)
    return bound and _exactly(space, term, known, bound)


def _shifted(space: Space, term: Term, single: Way) -> Known | None:
    shift, moving = parted(term, space.u)
    if shift is ZERO:
        return None
    bound, proof = cumulant(space, moving, single)
    return Known(bound + shift, space.cite("exponent_shifted", proof, f=moving, a=bound, c=shift))


def _of_a_few(space: Space, term: Term, single: Way) -> Known | None:
    """A sum of functions of different draws."""
    groups: dict[Term, Term] = {}
    if len(indices := closed_splits(term, space.u)) == 1:
        groups[indices[0]] = term
    for c, factors in summands(term, space.u) if len(indices) > 1 else ():
        if len(own := closed_splits(part := c * monomial_term(factors), space.u)) != 1:
            return None
        groups[own[0]] = groups.get(own[0], ZERO) + part
    parts = {k: unsplit(part, space.u) for k, part in groups.items()}
    bounds = [cumulant(space, part, single) for part in parts.values()]
    return Known(add(*(b.term for b in bounds)), space.side_by_side("exponents_add", parts, bounds)) if parts else None


def _of_many(space: Space, term: Term, single: Way) -> Known | None:
    if not (fold := over_seeds(term, space.u, index := space.variable(term))):
        return None
    low, high, entry = fold
    bound, proof = cumulant(space.assuming(between(low, index, high)), own := unsplit(entry, space.u), single)
    each = space.throughout(index, low, high, is_below(space, own, bound), proof)
    return Known(make("sum", low, high, lam([index], bound)), space.across("exponents_add", index, fold, bound, each))


def _of_size(space: Space, term: Term, single: Way) -> Known | None:
    """An absolute value is one of two numbers."""
    scale, core = scaled(term, space.u)
    if core.op != "abs":
        return None
    up, down = (cumulant(space, sign * scale * core.args[0], single) for sign in (1, -1))
    if normal(up.term) is not normal(down.term):
        return None
    proofs = up.proof, down.proof, measurable(space, core.args[0])
    return Known(log(2) + up.term, space.cite("exponent_of_absolute", *proofs, f=core.args[0], t=scale, a=up.term))


def _by_conditioning(space: Space, term: Term, single: Way) -> Known | None:
    """Given one of two draws, the term is a sum in the other."""
    u, indices = space.u, closed_splits(term, space.u)
    if len(indices) != 2:
        return None
    v = Space.of(space.goal, u, term).u
    inner = replaced(term, {seed(u, indices[0]): u, seed(u, indices[1]): v})
    premises = usual(space, inner)
    second = replace(space.assuming(*(premise.term for premise in premises)), u=v)
    given, proof = cumulant(second, inner, single)
    always = spread(space, is_below(second, inner, given), premises, proof)
    bound, outer = cumulant(space, given, _at_most) if u in given.free else _at_most(space, given)
    values = {"F": lam([u, v], inner), "g": given, "a": bound, "i": indices[0], "j": indices[1]}
    return Known(bound, space.cite("exponent_by_conditioning", always, outer, measurable(space, term), **values))


# Single terms


def _at_most(space: Space, term: Term) -> Known:
    """By the largest value, for a multiple of a term by a number that is not negative."""
    scale, core = scaled(term, space.u)
    high = range_of(space, core).high if space.u in term.free else None
    bound = scale * high.term if high else term
    if space.u in bound.free:
        raise Stuck
    proofs = surely(space, le(term, bound)), measurable(space, term)
    return Known(bound, space.cite("exponent_of_bounded", *proofs, f=term, c=bound))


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


def sub_gaussian(space: Space, term: Term) -> Known | None:
    return _of_square(space, term) or _of_bounded(space, term)


def reach(space: Space, term: Term) -> Term:
    """How far above its mean a summand of the term can be."""
    term, index = parted(term, space.u)[1], space.variable(term)
    if fold := over_seeds(term, space.u, index):
        found = reach(space.assuming(between(fold.low, index, fold.high)), unsplit(fold.entry, space.u))
        if index in found.free:
            raise Stuck
        return found
    scale, core = scaled(term, space.u)
    (low, high), middle = range_of(space, core), mean(space, core).term
    if not low or not high:
        raise Stuck
    if random_parts(middle):
        return absolute(scale) * (high.term - low.term)
    return scale * ((high.term if space.plain.is_likely(le(0, scale)) else low.term) - middle)


def _mean_in_range(space: Space, term: Term) -> Known:
    (low, high), (middle, proof) = range_of(space, term), mean(space, term)
    if not low or not high:
        raise Stuck
    values = {"f": term, "m": middle, "a": low.term, "b": high.term}
    return Known(
        between(low.term, middle, high.term), space.cite("mean_between", proof, low.proof, high.proof, **values)
    )


@dataclass(frozen=True)
class ByVariance:
    """Bernstein's bound, for a term that is t times one within `reach` of its mean, where K (3 - t reach) = 3."""

    t: Term
    K: Term
    reach: Term

    def __call__(self, space: Space, term: Term) -> Known:
        unit = substitute(term, {self.t: ONE})
        middle, first = mean(space, unit)
        variance, second = mean(space, (unit - middle) ** 2)
        inside, reason = _mean_in_range(space, scaled(unit, space.u)[1])
        is_near = le(unit - middle, self.reach)
        near = space.context.by(space.surely(is_near), surely(space.assuming(inside), is_near), reason)
        values = {"f": unit, "m": middle, "v": variance, "b": self.reach, "t": self.t, "K": self.K}
        bound = self.t * middle + self.t**2 * self.K * variance / 2
        return Known(bound, space.cite("bernstein_lemma", first, second, near, **values))
