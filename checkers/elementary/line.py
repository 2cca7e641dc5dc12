"""One variable on an interval: boxes where there is slack, the derivative at tight points, envelopes at the ends."""

from contextlib import suppress
from fractions import Fraction
from typing import Final, Literal

from lemmacheck.checkers.elementary.bisection import Pinched, cover
from lemmacheck.checkers.elementary.ends import End
from lemmacheck.checkers.elementary.mean_value import ascend
from lemmacheck.checkers.elementary.recognising import exact_zero
from lemmacheck.checkers.elementary.regions import Region, constant_value
from lemmacheck.checkers.elementary.sampling import Points, fraction, grid, sign, simplest_between, vanishes
from lemmacheck.checkers.elementary.steps import as_function, beyond
from lemmacheck.checkers.engine.proofs import Stuck
from lemmacheck.checkers.engine.shapes import is_reciprocal
from lemmacheck.checkers.explaining import remark, saying
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.checkers.kernel.inequalities import continuous_at
from lemmacheck.checkers.kernel.normal import normal, polynomial
from lemmacheck.checkers.kernel.taylor import margin
from lemmacheck.claims.core.calculus import derivative
from lemmacheck.claims.core.terms import ZERO, Term, le, lt, not_, num, substitute

_MODERATE: Final = 8


def _kind(f: Term, x: Term, end: Term | None) -> Literal["slack", "tight", "singular"]:
    if end is None:
        return "singular"
    if Points.on_line(x, [constant_value(end)]).values(f)[0] > 0:
        return "slack"
    function = as_function(f, x)
    if not decide(continuous_at(function, end)):
        return "singular"
    return "slack" if decide(lt(0, function(end))) else "tight"


def _end(region: Region, x: Term, side: int) -> Term | None:
    return next((bound.term for bound in region.bounds(x, side)), None)


def on_line(region: Region, goal: Term) -> Theorem | None:
    if len(goal.free) != 1 or not set(region.variables) <= goal.free or region.awkward():
        return None
    f, (x,) = margin(goal), goal.free
    ends = {side: _end(region, x, side) for side in (1, -1)}
    hard = [side for side, end in ends.items() if _kind(f, x, end) != "slack"]
    places = [fraction(place) for place in grid(*(constant_value(end) if end else None for end in ends.values()))]
    if all(map(vanishes, region.line(x).values(f)[1:-1])):
        return None
    if not hard:
        return _with_slack_ends(region, goal, x)
    if len(hard) == 2:
        return _cut(region, goal, x, num(_middle(places)))
    (inward,) = hard
    if (end := ends[inward]) and _kind(f, x, end) == "tight":
        return _from_tight_end(region, goal, x, end, inward, places[::inward])
    if end is ZERO and inward > 0:
        return End(region, x, -1).prove(goal)
    if end is None and inward < 0:
        return End(region, x, 1).prove(goal)
    return _moved(region, goal, x, end or ZERO, inward if end else -1)


def by_middle_as_written(region: Region, goal: Term) -> Theorem | None:
    """Boxes do best before denominators are cleared, so they get the moderate values of an unbounded variable first."""
    if len(goal.free) != 1 or not set(region.variables) <= goal.free or region.awkward():
        return None
    (x,) = goal.free
    outer = [beyond(x, num(-side * _MODERATE), side, strict=False) for side in (1, -1) if not region.bounds(x, side)]
    middle = region.assuming(*map(not_, outer))
    if not outer or not any(map(is_reciprocal, polynomial(margin(goal)).atoms)) or not middle.points.count:
        return None
    if not all(value > 0 for value in middle.line(x).values(margin(goal))):
        return None
    tails = [region.assuming(case).show(goal) for case in outer]
    return region.by(goal, cover(middle, goal), *tails)


def _middle(places: list[Fraction]) -> Fraction:
    if places[0] < 0 < places[-1]:
        return Fraction(0)
    return simplest_between(places[len(places) // 2 - 4], places[len(places) // 2 + 3])


def _cut(region: Region, goal: Term, x: Term, point: Term) -> Theorem:
    return region.by(goal, *(region.assuming(side).show(goal) for side in (le(point, x), lt(x, point))))


def _with_slack_ends(region: Region, goal: Term, x: Term) -> Theorem:
    try:
        return cover(region, goal)
    except Pinched as pinched:
        point = exact_zero(margin(goal), x, pinched.sides[0][1] or Fraction(0))
    if point is None:
        raise Stuck
    return _cut(region, goal, x, point)


def _from_tight_end(region: Region, goal: Term, x: Term, end: Term, inward: int, places: list[Fraction]) -> Theorem:
    slope = inward * derivative(margin(goal), x).value
    slopes = list(map(sign, Points.on_line(x, [constant_value(num(place)) for place in places]).values(slope)))
    other = _end(region, x, -inward)
    if -1 not in slopes and other and Points.on_line(x, [constant_value(other)]).values(slope)[0] > 0:
        with suppress(Stuck):
            return ascend(region, goal, x, end, inward)
    if (turn := slopes.index(-1) if -1 in slopes else len(slopes) // 2) < 3:
        raise Stuck
    cut = num(simplest_between(*sorted(places[turn - 3 : turn - 1])))
    near, rest = region.assuming(beyond(x, cut, inward)), region.assuming(beyond(cut, x, inward, strict=False))
    return region.by(goal, ascend(near, goal, x, end, inward), rest.show(goal))


def _moved(region: Region, goal: Term, x: Term, origin: Term, direction: int) -> Theorem:
    """Shifts and reflects, so that the singular end is 0 from above, or infinity."""
    there = origin + direction * x
    theorem = region.substituted(x, there).show(substitute(goal, {x: there}))
    back = region.by(goal, rules.substitution(theorem, [x], [direction * (x - origin)]))
    return remark(back, saying("the lines before are with {} in the place of {}", normal(there), x))
