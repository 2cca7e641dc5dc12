"""Bounds on the expectations of a goal that come from averaging an inequality that holds at almost every seed."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import combinations_with_replacement, islice, permutations, product
from typing import Final

from lemmacheck.checkers.engine.index import tagged
from lemmacheck.checkers.engine.proofs import Stuck
from lemmacheck.checkers.engine.schemes import of_theorem
from lemmacheck.checkers.engine.shapes import closed_parts, gap, is_reciprocal, replaced, size
from lemmacheck.checkers.kernel.normal import normal, root_degree
from lemmacheck.checkers.probability.domination import is_likely, range_of
from lemmacheck.checkers.probability.evaluating import expectations, instances_of, valued
from lemmacheck.checkers.probability.means import mean
from lemmacheck.checkers.probability.null_sets import surely, whatever
from lemmacheck.checkers.probability.seeds import parted, random_parts, scaled
from lemmacheck.checkers.probability.space import Known, Space
from lemmacheck.checkers.probability.tails import tail_bounds
from lemmacheck.claims.core.calculus import derivative
from lemmacheck.claims.core.signature import REAL
from lemmacheck.claims.core.terms import ONE, ZERO, Term, absolute, conjuncts, le, lt, rebuild, substitute

_MAX_TERMS: Final = 6


def averaged(space: Space, term: Term, strictly: bool = False, parts: Iterable[Term] = ()) -> Known:
    """That the mean of a term is not negative, or is positive, since the term is so."""
    order, name = (lt, "mean_positive") if strictly else (le, "mean_nonnegative")
    if not is_likely(space, order(0, term)):
        raise Stuck
    value, proof = mean(space, term)
    signed = (whatever(space, order(0, term), parts) if parts else None) or surely(space, order(0, term))
    return Known(order(0, value), space.cite(name, proof, signed, f=term, a=value))


def _tangent(space: Space, margin: Term) -> Term:
    """The gap with each term in place of its expectation, to first order. That is how Jensen's inequality is proved."""
    step = space.variable(margin, sort=REAL)

    @cache
    def moved(term: Term) -> Term:
        if term.op == "expected":
            return term + step * (term.args[0](space.u) - term)
        return rebuild(term, map(moved, term.args)) if "expected" in random_parts(term) else term

    @cache
    def linear(term: Term) -> Term | None:
        if term.op == "expected" or "expected" not in random_parts(term):
            return term.args[0](space.u) if term.op == "expected" else term
        is_product = term.op == "mul" and sum("expected" in random_parts(part) for part in term.args) == 1
        parts = list(map(linear, term.args)) if is_product or term.op in ("add", "sum", "lam") else [None]
        return None if None in parts else rebuild(term, filter(None, parts))

    return linear(margin) or margin + substitute(derivative(moved(margin), step).value, {step: ZERO})


def _gaps(space: Space) -> Iterator[Term]:
    """That of the claim; and the same with an expectation for each number that a hypothesis compares with one."""
    left, right = space.goal.claim.args
    yield right - left
    sides = (h.args for h in space.context.hypotheses if h.op in ("le", "lt", "eq"))
    stand_ins = {x: y for pair in sides for x, y in (pair, pair[::-1]) if x.op == "var" and y.op == "expected"}
    if (other := replaced(right - left, stand_ins)) is not right - left:
        yield other


def _monotonicity(space: Space) -> Iterator[list[Known]]:
    """Under a symmetric law, a draw may be taken together with its mirror image."""
    op = space.goal.claim.op
    for margin in _gaps(space):
        term, signs = _tangent(space, margin), (1, -1) if op == "eq" else (1,)
        with suppress(Stuck):
            yield [averaged(space, sign * term, op == "lt") for sign in signs]
        for f, g in (h.args[1:] for h in space.context.hypotheses if h.op == "named" and h.data == "same law"):
            short, long = sorted((f(space.u), g(space.u)), key=size)
            with suppress(Stuck):
                yield [averaged(space, sign * (term + replaced(term, {short: long})), op == "lt") for sign in signs]


def _terms(space: Space, *bounds: Known) -> list[Term]:
    """Those of the goal's expectations, before and after they are worked out, and of the hypotheses and the bounds."""
    formulas = [space.goal.claim, *(h for h in space.context.hypotheses if h.op in ("le", "lt", "eq"))]
    formulas += [*(valued(space, formula).result for formula in formulas), *(bound.term for bound in bounds)]
    totals = expectations(*reversed(formulas))
    written = {normal(total): space.as_written.get(normal(total), total) for total in totals}
    return [total.args[0](space.u) for total in islice(written.values(), _MAX_TERMS)]


def _ranges(space: Space, terms: list[Term]) -> Iterator[Known]:
    """A mean lies where its term does, and then bounds the mean of the square."""
    present = set(map(normal, terms))
    curved = (part for part in closed_parts(space.goal.claim) if part.op == "log" or is_reciprocal(part))
    wants_signs = any(part.args[0].op == "expected" for part in curved) or space.goal.claim.op == "lt"
    for term in terms:
        low, high = range_of(space, term)
        margins = [*([term - low.term] if low else []), *([high.term - term] if high else [])]
        if len(margins) == 2 and normal(term**2) in present - {normal(term)}:
            margins.append(margins[0] * margins[1])
        for margin in margins:
            for strictly in (True, False) if margin is term and wants_signs else (False,):
                with suppress(Stuck):
                    yield averaged(space, margin, strictly)
                    break


def _cauchy_schwarz(space: Space, terms: list[Term]) -> Iterator[Known]:
    """Where the square of one term is the product of two others. That of a norm need not be in sight."""
    roots = [term for term in terms if scaled(term, space.u)[1].op in ("abs", "pow")]
    squares = [term**2 for term in roots if (core := scaled(term, space.u)[1]).op == "abs" or core.args[1] is ONE / 2]
    others = list({normal(term): term for term in (ONE, *terms, *squares)}.values())

    def is_below(h: Term, f: Term, g: Term) -> bool:
        is_cut = "ite" in (f.op, g.op) and normal(h**2) in (normal(f), normal(g)) and h.op != "ite"
        return normal(h**2) is normal(f * g) or (is_cut and is_likely(space, le(h**2, f * g)))

    for f, g in combinations_with_replacement(others, 2):
        for h in (h for h in terms if f is not g and is_below(h, f, g)):
            with suppress(Stuck):
                means = [mean(space, term) for term in (f, g, h)]
                signed = [surely(space, le(0, term)) for term in (f, g)]
                functions = {name: space.function(term) for name, term in zip("fgh", (f, g, h), strict=True)}
                a, b, c = (known.term for known in means)
                always = surely(space, le(h**2, f * g))
                proofs = (*(known.proof for known in means), *signed, always)
                yield Known(
                    le(c**2, a * b), space.cite("cauchy_schwarz_for_means", *proofs, a=a, b=b, c=c, **functions)
                )


def _without_activations(space: Space) -> Iterator[Known]:
    """An activation that is no larger than its argument gives way to it."""
    for total in expectations(valued(space, space.goal.claim).result):
        term = total.args[0](space.u)
        calls = (part for part in closed_parts(term) if space.u in part.free and len(part.args) in (1, 2))
        linear = {x: x.args[-1] for x in calls if x.op in ("named", "sin", "max") and x.args[-1].sort == x.sort == REAL}
        for larger in dict.fromkeys([simpler := replaced(term, linear), absolute(simpler)]) if linear else ():
            with suppress(Stuck):
                yield averaged(space, larger - term, parts=linear.values())
                break


def _by_slope(space: Space) -> Iterator[Known]:
    """A Lipschitz function of a perturbed point is near its value at the point."""
    slopes = [h for h in space.context.hypotheses if h.op == "named" and h.data == "lipschitz"]
    for total, hypothesis in product(expectations(space.goal.claim), slopes):
        call = total.args[0](space.u)
        if call.op == "apply" and len(call.args) == 2 and call.args[1].sort == REAL and call.args[0] in hypothesis.free:
            point, noise = parted(call.args[1], space.u)
            for sign in (1, -1):
                with suppress(Stuck):
                    yield averaged(space, hypothesis.args[-1] * absolute(noise) - sign * (call - call.args[0](point)))


def _supports(space: Space) -> Iterator[Known]:
    """What bounds a norm almost surely bounds the mean of its square."""
    for hypothesis in (h for h in space.context.hypotheses if h.op == "almost_surely"):
        for norm, bound in (part.args for part in conjuncts(hypothesis.args[0](space.u)) if part.op == "le"):
            if norm.op == "sum" or root_degree(norm) == 2:
                with suppress(Stuck):
                    yield averaged(space, bound - norm if norm.op == "sum" else bound**2 - norm.args[0])


def _inclusions(space: Space) -> Iterator[Known]:
    """An event that implies another is no likelier."""
    for first, second in permutations((term for term in _terms(space) if term.op == "ite"), 2):
        with suppress(Stuck):
            yield averaged(space, second - first)


def _classical(space: Space) -> list[Known]:
    library = (scheme for fact in tagged("mean") for scheme in of_theorem(fact))
    return [*_cauchy_schwarz(space, _terms(space)), *(known for s in library for known in instances_of(space, s))]


def estimates(space: Space) -> Iterator[list[Known]]:
    """Lists of further hypotheses, each of which may be all that the goal lacks."""
    is_alone = sum(part.op == "expected" for part in gap(space.goal.claim).atoms) == 1
    yield from () if is_alone else _monotonicity(space)
    yield from ([bound] for bound in tail_bounds(space))
    if bounds := [*_classical(space), *_by_slope(space), *_supports(space), *_inclusions(space)]:
        yield bounds
    yield from _monotonicity(space) if is_alone else ()
    if linear := list(_without_activations(space)):
        yield linear
    if ranges := list(_ranges(space, _terms(space, *bounds))):
        yield [*bounds, *ranges]
        proofs = [known.proof for known in ranges]
        for more in _monotonicity(space.assuming(*(known.term for known in ranges))):
            yield [*ranges, *(Known(formula, space.context.by(formula, proof, *proofs)) for formula, proof in more)]
