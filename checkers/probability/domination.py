"""Integrability by domination: a factor gives way to a simpler envelope, or the whole to what is assumed integrable."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice, product
from math import ceil
from typing import Final, NamedTuple

from lemmacheck.checkers.engine.notions import kind
from lemmacheck.checkers.engine.proofs import Proof, Stuck, conclusions, first_found
from lemmacheck.checkers.engine.shapes import COMPARISONS, mentions, replaced
from lemmacheck.checkers.kernel import Theorem
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.kernel.polynomial import Monomial, monomial_term
from lemmacheck.checkers.numeric.shapes import is_finite
from lemmacheck.checkers.probability.generalising import generalised
from lemmacheck.checkers.probability.measurable import measurable
from lemmacheck.checkers.probability.null_sets import spread, surely, typical, whatever
from lemmacheck.checkers.probability.seeds import draws, only_through, random_parts, seed_of, summands, without
from lemmacheck.checkers.probability.space import Known, Space
from lemmacheck.claims.core.signature import INT, REAL, fits
from lemmacheck.claims.core.terms import ONE, ZERO, Term, absolute, add, function, le, make, maximum, num, subterms
from lemmacheck.claims.lowering.scalars import magnitude

_MAX_ENDS: Final = 8
_MAX_SIZES: Final = 6


def is_likely(space: Space, formula: Term) -> bool:
    """At the usual seeds. Samples may miss what is assumed of a function."""
    goal = generalised(typical(space, formula).goal.showing(formula))
    is_described = any(_describes(h, formula) and not is_finite(h) for h in space.context.hypotheses)
    return goal.is_plausible() if is_described else goal.is_likely()


class Range(NamedTuple):
    """Almost sure bounds on a term, of which either may be missing."""

    low: Known | None
    high: Known | None


def range_of(space: Space, term: Term) -> Range:
    """The ends are guessed among 0, 1 and the numbers that bound the term's draws and functions."""

    def tightest(ends: list[Term], stated: list[Term], order: int) -> Known | None:
        def beyond(end: Term, other: Term) -> Term:
            return le(*(end, other)[::order])

        likely = [end for end in ends if is_likely(space, beyond(end, term))]
        likely = sorted(likely, key=lambda end: sum(not is_likely(space, beyond(other, end)) for other in likely))
        is_blind = len(likely) == len(ends)
        for end in (stated if is_blind else likely)[:2]:
            with suppress(Stuck):
                return Known(end, surely(space, beyond(end, term), share=0.4))
        return None

    def find() -> Range:
        near = (h for h in typical(space, term).context.hypotheses if space.u in h.free or _describes(h, term))
        comparisons = [part for part in subterms(*near) if part.op in COMPARISONS and _is_on_values(part, space.u)]
        lows, highs = (
            [c.args[k] for c in comparisons if not c.args[k].loose and not random_parts(c.args[k])] for k in (0, 1)
        )
        sides = [*lows, *highs]
        if len(own := set(draws(term, space.u))) == 1 and not (draw := own.pop()).loose and draw is not term:
            sides = [
                *(
                    replaced(term, {draw: end.term})
                    for end in range_of(space, draw)
                    if end and fits(end.term.sort, draw.sort)
                ),
                *sides,
            ]
        ends = list(islice(dict.fromkeys([*sides, ZERO, ONE, -ONE, *(-x for x in sides)]), _MAX_ENDS))
        return Range(tightest(ends, [*lows, *(-x for x in highs)], 1), tightest(ends, highs, -1))

    return space.context.kept((Range, space.function(term), space.goal.budget.effort), find)


def _describes(hypothesis: Term, term: Term) -> bool:
    """Whether it says something of all the values of a function in the term."""
    functions = {part.args[0] for part in subterms(term) if part.op == "apply"}
    is_general = hypothesis.op in ("forall", "named") and not random_parts(hypothesis)
    return is_general and not functions.isdisjoint(hypothesis.free)


def _is_on_values(comparison: Term, u: Term) -> bool:
    """And not on an index."""
    return u in comparison.free or mentions(comparison, "apply")


class _Envelope(NamedTuple):
    """Almost surely, a factor is at most `constant + abs(size)` in absolute value."""

    constant: Term
    size: Term
    proof: Proof


def _guesses(space: Space, atom: Term) -> list[tuple[Term, Term]]:
    match atom.op, atom.args:
        case "abs", (x,):
            return [(ZERO, x)]
        case "max" | "min", parts:
            return [(ZERO, add(*map(absolute, parts)))]
        case "ite", (_, then, otherwise):
            return [(ONE, ZERO)] if (then, otherwise) == (ONE, ZERO) else []
        case "pow", (x, r) if r.op == "num" and r.data > 0:
            return [(ONE, x ** ceil(r.data))]
        case "pow", (_, r) if r.op == "num":
            return [(ONE, ZERO)]
        case "opnorm", (m, n, a):
            rows = function([INT], lambda i: make("sum", ONE, n, function([INT], lambda j: a(i, j) ** 2)))
            return [(ZERO, make("sum", ONE, m, rows) ** (ONE / 2))]
        case "sin" | "cos" | "atan" | "erf" | "floor", (x,):
            return [(num(2), ZERO), (ONE, x)]
        case "named", (_, x):
            return [(ONE, ZERO), (ONE, x)]
        case "apply", (head, x) if x.sort == REAL:
            slopes = (h for h in space.context.hypotheses if h.op == "named" and h.data == "lipschitz")
            return [(absolute(head(ZERO)), h.args[-1] * x) for h in slopes if head in h.free]
    return []


def _by_shape(space: Space, atom: Term) -> Iterator[_Envelope]:
    if atom.op == "largest":
        low, high, entries = atom.args
        always = space.cite("size_of_maximum", a=entries, low=low, high=high)
        bound = conclusions("size_of_maximum", a=entries, low=low, high=high)[0]
        yield _Envelope(ZERO, bound.args[1].args[0], spread(space, bound, (), always))
    for constant, size in _guesses(space, atom):
        bound = le(absolute(atom), constant + absolute(size))
        with suppress(Stuck):
            if proof := whatever(space, bound, atom.args[1:] if atom.op == "named" else atom.args):
                yield _Envelope(constant, size, proof)
            elif atom.op in ("pow", "opnorm") and is_likely(space, bound):
                yield _Envelope(constant, size, surely(space, bound))


def _by_range(space: Space, atom: Term) -> Iterator[_Envelope]:
    if atom.op in ("exp", "sum", "probit", "gaussian", "expected"):
        return
    low, high = range_of(space, atom)
    if low and high:
        values = {"f": atom, "a": low.term, "b": high.term}
        size = maximum(absolute(low.term), absolute(high.term))
        yield _Envelope(size, ZERO, space.cite("size_of_bounded", low.proof, high.proof, **values))


def _by_a_factor(space: Space, term: Term, factors: Monomial) -> Theorem | None:
    """The first factor with an envelope decides."""
    atoms = sorted((atom for atom, _ in factors), key=lambda atom: atom.op == "sum" or seed_of(atom) is not None)
    envelopes = ((atom, found) for way in (_by_shape, _by_range) for atom in atoms for found in way(space, atom))
    for atom, (constant, size, proof) in islice(envelopes, 1):
        rest = without(factors, atom)
        finite = [space.need(space.finite(part), 0.9) for part in (rest, rest * size)]
        values = {"f": rest, "g": size, "h": atom, "c": constant}
        return space.cite("dominated_factor", measurable(space, term), proof, *finite, **values)
    return None


def _assumed_sizes(space: Space, term: Term) -> Iterator[Known]:
    """The instances of what is assumed integrable, at the term's indices and at the scales 1 and -1."""
    own = list(draws(term, space.u))
    heads = {draw.args[0] for draw in own if draw.op == "apply"} or term.free
    heads = frozenset(heads).union(
        *(s.conclusion.free for s in space.schemes("almost_surely") if s.conclusion.free & heads)
    )
    indices = list(dict.fromkeys(x for draw in own for x in draw.args if x.sort == INT and not x.loose))
    for scheme in (s for s in space.schemes("finite_mean") if s.conclusion.free & heads):
        unknowns = [x for _, x in scheme.quantifiers]
        for values in product(*(indices if x.sort == INT else [ONE, -ONE] if x.sort == REAL else [] for x in unknowns)):
            if known := space.granted(scheme, dict(zip(unknowns, values, strict=True))):
                yield Known(known.term.args[0](space.u), known.proof)


def _by_assumed_sizes(space: Space, term: Term) -> Theorem | None:
    sizes = list(islice({known.term: known for known in _assumed_sizes(space, term)}.values(), _MAX_SIZES))
    for size, finite in sizes:
        (c, factors), *others = summands(size, space.u) or [(ONE, ())]
        if not others and normal(monomial_term(factors)) is normal(term) and normal(c / c) is ONE:
            values = {"f": ZERO, "g": size, "a": ZERO, "b": space.expected(size)}
            return space.cite("mean_linear", space.cite("mean_of_constant", c=ZERO), finite, c=1 / c, **values)
    for chosen in [*([size] for size in sizes), *[sizes] * (len(sizes) > 1)]:
        whole = add(*(magnitude(size.term) for size in chosen))
        at_zero = replaced(whole, {draw: ZERO for draw in draws(whole, space.u) if not draw.loose})
        for scale, shift in ((ONE, ZERO), (ONE, ONE), (num(8), 1 if space.u in at_zero.free else 1 + at_zero)):
            if is_likely(space, bound := le(absolute(term), envelope := scale * (whole + shift))):
                with suppress(Stuck):
                    below = surely(space, bound, share=0.4)
                    finite = _combined(space, chosen, scale, scale * shift)
                    return space.cite("mean_dominated", measurable(space, term), below, finite, f=term, g=envelope)
    return None


def _combined(space: Space, sizes: list[Known], scale: Term, constant: Term) -> Theorem:
    """That a constant plus a multiple of their absolute values is integrable."""
    so_far, proof = constant, space.cite("mean_of_constant", c=constant)
    for size, finite in sizes:
        values = {"f": so_far, "g": size, "c": scale}
        if magnitude(size) is size:
            proof = space.cite("mean_linear", proof, finite, a=space.expected(so_far), b=space.expected(size), **values)
        else:
            proof = space.cite("sizes_add", proof, finite, **values)
        so_far += scale * magnitude(size)
    return proof


def _by_powers(space: Space, term: Term, factors: Monomial) -> Theorem | None:
    """A product of two is below the sum of their squares."""
    if len(factors) < 2:
        return None
    first, second = factors[0][0] ** factors[0][1], make("mul", *(atom**k for atom, k in factors[1:]))
    finite = [space.need(space.finite(part**2), 0.5) for part in (first, second)]
    return space.cite("product_of_square_integrable", measurable(space, term), *finite, f=first, g=second)


def _by_continuity(space: Space, term: Term) -> Theorem | None:
    draw = next(draws(term, space.u), term)
    if (
        not (g := only_through(term, draw, space.u, space.variable(term, sort=REAL)))
        or draw is term
        or draw.sort != REAL
    ):
        return None
    low, high = range_of(space, draw)
    if not low or not high:
        return None
    values = {"f": draw, "g": g, "a": low.term, "b": high.term}
    return space.cite("continuous_of_bounded", measurable(space, term), low.proof, high.proof, **values)


def integrable(space: Space, term: Term) -> Theorem:
    """For a term whose mean has no simpler form."""
    if known := next(space.assumed(space.finite(term), "finite_mean"), None):
        return known.proof
    for bound, below in space.stated(absolute(term), "le"):
        if finite := space.attempt(space.finite(bound)):
            return space.cite("mean_dominated", measurable(space, term), below, finite, f=term, g=bound)
    if term.op == "abs" and (finite := space.attempt(space.finite(term.args[0]), 0.9)):
        return space.cite("integrable_is_random", finite, f=term.args[0])
    parts = summands(term, space.u)
    factors = parts[0].factors if len(parts) == 1 and parts[0].coefficient is ONE else ()
    by_factor, by_powers = (partial(way, space, term, factors) for way in (_by_a_factor, _by_powers))
    by_sizes, by_continuity = (partial(way, space, term) for way in (_by_assumed_sizes, _by_continuity))
    if not all(seed_of(atom) for atom, _ in factors):
        is_call = term.op == "apply" and any(kind(h) == "continuous" for h in space.context.hypotheses)
        ways = [by_continuity] * is_call + [by_factor, by_sizes, by_powers] + [by_continuity] * (not is_call)
    else:
        ways = [by_sizes, by_factor] if len(factors) < 2 else [by_factor, by_powers, by_sizes]
    return first_found(ways, "a term is not seen to be integrable")
