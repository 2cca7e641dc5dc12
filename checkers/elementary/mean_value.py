"""f >= 0 because it is so at a starting point, and rises from there."""

from collections.abc import Callable, Sequence

from lemmacheck.checkers.elementary.products import with_margin
from lemmacheck.checkers.elementary.regions import Region
from lemmacheck.checkers.elementary.rewriting import equation
from lemmacheck.checkers.elementary.steps import as_function, beyond, rewrite
from lemmacheck.checkers.engine.derived import conflict, trichotomy
from lemmacheck.checkers.engine.proofs import Stuck, force
from lemmacheck.checkers.engine.shapes import order
from lemmacheck.checkers.explaining import remark, saying
from lemmacheck.checkers.kernel import Theorem, inequalities, rules
from lemmacheck.checkers.kernel.envelopes import Approach
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.kernel.taylor import margin, working_precision
from lemmacheck.checkers.notation import describe
from lemmacheck.claims.core.calculus import derivative
from lemmacheck.claims.core.terms import ONE, Term, and_, fresh, le, lt, not_, substitute

#: A further hypothesis, and a way to prove under it that the margin rises.
Rising = tuple[Term, Callable[[], Theorem]]


def path(region: Region, x: Term, behind: Term, direction: int) -> Region:
    """The points that are passed on the way to those of the region. `behind` says that x has left the start."""
    ahead = (beyond(x, bound.term, direction) for bound in region.bounds(x, -direction))
    return region.free_of(x).assuming(behind, *ahead)


def _rises(region: Region, f: Term, x: Term, behind: Term, direction: int, strict: bool) -> Theorem:
    slope, smooth = derivative(f, x)
    passed = path(region, x, behind, direction)
    on_path = passed.show(and_(order(0, direction * slope, strict), smooth))
    t = fresh()
    passing = [
        conflict(beyond(t, x, direction), bound.on(x), not_(beyond(t, bound.term, direction)))
        for bound in region.bounds(x, -direction)
    ]
    return everywhere_before(
        region, f, x, t, behind, direction, strict, rules.substitution(on_path, [x], [t]), *passing
    )


def everywhere_before(
    region: Region, f: Term, x: Term, t: Term, behind: Term, direction: int, strict: bool, *reasons: Theorem
) -> Theorem:
    """The kernel's premise that f rises up to x, from reasons that it does at a point t on the way."""
    between = and_(substitute(behind, {x: t}), beyond(t, x, direction))
    universal = inequalities.rises(as_function(f, x), t, between, direction, "lt" if strict else "le")
    if universal.op != "forall":
        return region.by(universal)
    return force(region.context.for_all(t, universal.args[0](t), *reasons))


def _starts(region: Region, goal: Term, x: Term, value: Term, weakly: bool) -> tuple[Term, Theorem, list[Theorem]]:
    """As much of the goal as holds of the starting value: a strict one may be tight there."""
    shadow, reasons = region.projected(x)
    for start in [le(0, value)] if weakly else dict.fromkeys([order(0, value, goal.op == "lt"), le(0, value)]):
        if theorem := shadow.shows(start):
            return start, theorem, reasons
    raise Stuck


def ascend(region: Region, goal: Term, x: Term, start: Term, direction: int, given: Rising | None = None) -> Theorem:
    """From the point `start`, which lies behind every point of the region."""
    f, behind = margin(goal), beyond(start, x, direction)
    function = as_function(f, x)
    slopes = set() if given else path(region, x, behind, direction).points.signs(direction * derivative(f, x).value)
    if -1 in slopes:
        raise Stuck
    surely_higher = slopes == {1} and normal(behind) in map(normal, region.hypotheses)
    at_start, first, reasons = _starts(region, goal, x, function(start), surely_higher)
    strict = at_start is not order(0, function(start), goal.op == "lt")
    reasons += [first, region.show(beyond(start, x, direction, strict))]
    moved = region.assuming(behind)
    continuous = moved.show(and_(*(inequalities.continuous_at(function, point) for point in (start, x))))
    theorem = (region.assuming(given[0]) if given else region).by(
        goal,
        *reasons,
        continuous,
        given[1]() if given else _rises(region, f, x, behind, direction, strict),
        inequalities.ascent(function, start, x, direction, "lt" if strict else "le"),
        conflict(at_start, order(function(start), f, strict), not_(goal)),
        trichotomy(x, start),
        rewrite(goal, x, start),
    )
    name, side = describe(x), "right" if direction > 0 else "left"
    holds = f"{describe(goal)} holds {'weakly ' * strict}at {name} = {describe(start)}"
    return remark(theorem, f"{holds}, and the derivative in {name} shows that the gap grows to the {side}")


def ascend_from_limit(region: Region, goal: Term, x: Term, way: Sequence[Term]) -> Theorem:
    f, approach = margin(goal), Approach(way)
    function, behind = as_function(f, x), approach.before_end(x)
    with working_precision():
        limit = approach.limit(function)
    at_start, first, _ = _starts(region, goal, x, limit, False)
    strict = at_start is not order(0, limit, goal.op == "lt")
    theorem = region.by(
        goal,
        first,
        region.show(and_(behind, inequalities.continuous_at(function, x))),
        _rises(region, f, x, behind, approach.inward, strict),
        inequalities.ascent_from_limit(function, way, x, "lt" if strict else "le"),
        conflict(at_start, order(limit, f, strict), not_(goal)),
    )
    return remark(theorem, saying("{} falls to its limit {}", f, normal(limit)))


def divided(region: Region, goal: Term, divisor: Term, quotient: Term, method: Callable[[], Theorem]) -> Theorem:
    """The goal, from a method's proof that the quotient of its margin by a positive term has the same sign."""
    smaller = order(0, quotient, goal.op == "lt")
    reasons = [method(), equation(region, margin(goal), divisor * quotient)]
    if divisor is not ONE:
        whole = order(0, divisor * quotient, goal.op == "lt")
        literals = [lt(0, divisor), smaller, not_(whole)]
        reasons += [region.show(lt(0, divisor)), rules.combination(literals, [(ONE, [0, 1]), (ONE, [2])])]
    return with_margin(region, goal, divisor * quotient, *reasons)
