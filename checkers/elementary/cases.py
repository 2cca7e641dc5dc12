"""Splitting a region: at the kinks of piecewise terms, and where a hypothesis turns from false to true."""

from collections.abc import Callable, Iterator
from itertools import pairwise

from lemmacheck.checkers.elementary.recognising import crossing, exact_zero
from lemmacheck.checkers.elementary.regions import Region, solved_for
from lemmacheck.checkers.elementary.rewriting import numerator_of
from lemmacheck.checkers.elementary.sampling import fraction, sign
from lemmacheck.checkers.elementary.steps import rewrite
from lemmacheck.checkers.engine.derived import conflict, trichotomy
from lemmacheck.checkers.engine.proofs import Stuck
from lemmacheck.checkers.engine.shapes import by_size, replaced, variables
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.kernel.taylor import margin
from lemmacheck.checkers.symbolic.solving import roots
from lemmacheck.claims.core.terms import (
    FALSE,
    ZERO,
    Term,
    absolute,
    and_,
    eq,
    implies,
    le,
    lt,
    not_,
    num,
    subterms,
)


def by_sign_of(region: Region, term: Term, on_each_side: Callable[[Region], Theorem], goal: Term) -> Theorem:
    def side(case: Region) -> Theorem:
        return on_each_side(case) if case.points.count else case.show(goal)

    sides = [side(region.assuming(case)) for case in (lt(0, term), lt(term, 0))]
    return region.by(goal, *sides, region.assuming(eq(term, 0)).show(goal), trichotomy(term, ZERO))


def _split_at(region: Region, term: Term, goal: Term) -> Theorem:
    return by_sign_of(region, term, lambda case: case.show(goal), goal)


def _rewritten(region: Region, goal: Term, old: Term, new: Term) -> list[Theorem]:
    """That the goal holds in the region where old = new."""
    case = region.under(replaced(h, {old: new}) for h in region.hypotheses)
    return [case.show(replaced(goal, {old: new})), rewrite(implies(and_(*region.hypotheses), goal), old, new)]


def by_equation(region: Region, goal: Term) -> Theorem | None:
    """Removes a variable that a hypothesis, or a pair of its bounds, gives a value."""
    for h in (h for h in region.hypotheses if h.op == "eq"):
        for x in reversed(variables(h)):
            if solved := solved_for(h, x):
                return region.by(goal, *_rewritten(region, goal, x, solved[0]))
    for x in region.variables:
        for low in region.bounds(x, 1):
            if any(high.term is low.term and not (low.strict or high.strict) for high in region.bounds(x, -1)):
                return region.by(goal, *_rewritten(region, goal, x, low.term), trichotomy(x, low.term))
    return None


def pieces_of(*formulas: Term) -> list[Term]:
    return [part for part in subterms(*formulas) if part.op in ("abs", "ite", "max", "min")]


def by_pieces(region: Region, goal: Term, pieces: list[Term]) -> Theorem | None:
    if not pieces:
        return None
    if not (plain := [piece for piece in pieces if piece.op in ("abs", "ite")]):
        return region.by(goal, region.under(map(normal, region.hypotheses)).show(normal(goal)))
    piece = min(plain, key=lambda piece: by_size(piece.args[0]))
    if piece.op == "ite":
        condition, then, otherwise = piece.args
        cases, reasons = [(condition, then), (not_(condition), otherwise)], [rules.unfolding(piece)]
    else:
        inner = piece.args[0]
        cases = [(le(0, inner), inner), (le(0, -inner), -inner)]
        reasons = [rules.unfolding(piece), rules.unfolding(absolute(-inner)), conflict(lt(inner, 0), lt(0, inner))]
    for condition, value in cases:
        if region.points.count and region.seems(condition) and (always := _apart(region, piece).shows(condition)):
            return region.by(goal, always, *reasons, *_rewritten(region, goal, piece, value))
    proofs = [_rewritten(region.assuming(condition), goal, piece, value) for condition, value in cases]
    return region.by(goal, *reasons, *proofs[0], *proofs[1])


def _apart(region: Region, piece: Term) -> Region:
    return region.keeping(lambda hypothesis: piece not in subterms(hypothesis))


def by_vanishing_base(region: Region, goal: Term) -> Theorem | None:
    """Powers have their laws only for a positive base, so a base of 0 is a case of its own."""
    for part in subterms(goal):
        if part.op == "pow" and part.args[0].free and not (part.args[1].op == "num" and part.args[1].data % 1 == 0):
            base = part.args[0]
            needs_laws = part.args[1].op != "num" or (len(goal.free) > 1 and base.op == "var")
            if needs_laws and eq(base, 0) not in region.hypotheses and not region.shows(lt(0, base)):
                if region.sign(base) != 1:
                    raise Stuck
                return _split_at(region, base, goal)
    return None


# Hypotheses that are no bounds


def by_alternatives(region: Region, goal: Term) -> Theorem | None:
    for h in region.hypotheses:
        if h.op == "or":
            return region.by(goal, *(region.without(h).assuming(case).show(goal) for case in h.args))
    for h in region.hypotheses:
        if h.op == "not":
            a, b = h.args[0].args
            sides = (region.without(h).assuming(case).show(goal) for case in (lt(a, b), lt(b, a)))
            return region.by(goal, *sides, trichotomy(a, b))
    return None


def by_contraposition(region: Region, goal: Term) -> Theorem | None:
    """Proves the failure of a hypothesis instead, where the goal makes the simpler constraint."""
    for h in sorted(region.awkward(), key=by_size, reverse=True):
        turned = region.without(h).assuming(not_(goal))
        if len(turned.awkward()) < len(region.awkward()) and (theorem := turned.shows(not_(h))):
            return region.by(goal, theorem)
    return None


def by_turning_points(region: Region, goal: Term) -> Theorem | None:
    """Cuts where a hypothesis turns, so that in each part it is false or says nothing."""
    loose, known = region.without(*region.awkward()), set(map(normal, region.hypotheses))
    for h in (h for h in region.awkward() if h.op in ("le", "lt", "eq")):
        for offset in _turning_points(loose, h):
            if known.isdisjoint({normal(lt(0, offset)), normal(lt(offset, 0))}) and _touches(loose, offset):
                return _split_at(region, offset, goal)
    return None


def _touches(region: Region, offset: Term) -> bool:
    return len(region.points.signs(offset)) > 1


def _turning_points(loose: Region, h: Term) -> Iterator[Term]:
    """Terms x - r, where the margin of the hypothesis may vanish at r."""
    for x in reversed(variables(h)):
        yield from (x - root for root in roots(numerator_of(loose.assuming(h), margin(h)), x) if _real(loose, root))
    if len(h.free) == 1:
        (x,) = h.free
        line = loose.keeping(lambda other: other.free == h.free).line(x)
        places, values = line.values(x), line.values(margin(h))
        signed = [(place, value) for place, value in zip(places, values, strict=True) if sign(value)]
        for (a, before), (b, after) in pairwise(signed):
            if sign(before) != sign(after):
                low, high = crossing(margin(h), x, fraction(a), fraction(b))
                exact = exact_zero(margin(h), x, low)
                # Just on the side where the hypothesis fails, the goal may hold still.
                yield x - (exact or num(low if before < 0 else high))


def _real(region: Region, term: Term) -> bool:
    return all(value.is_finite() for value in region.points.values(term))


def by_projection(region: Region, goal: Term) -> Theorem | None:
    """Removes a variable that only bounds mention."""
    for x in reversed(region.variables):
        if x not in goal.free and not region.awkward(x):
            shadow, reasons = region.projected(x)
            return region.by(goal, shadow.show(goal), *reasons)
    return None


def as_empty(region: Region, goal: Term) -> Theorem:
    return region.by(goal, region.show(FALSE))
