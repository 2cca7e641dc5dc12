"""Directional derivatives: along a line, a differentiable function of a vector changes as its gradient says."""

from collections.abc import Iterator

from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.matching import matches
from lemmacheck.checkers.engine.notions import meaning
from lemmacheck.checkers.engine.proofs import Stuck, assumptions
from lemmacheck.checkers.engine.shapes import coefficients, generic_point
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.claims.core.signature import FUNCTION
from lemmacheck.claims.core.terms import Term, conjuncts, disjuncts, lt, substitute


def _frechet(context: Context, call: Term, t: Term, point: Term) -> Iterator[tuple[Term, list[Term]]]:
    """The proved definition of differentiability where the call is when t is at the point, and the call's vector."""
    for known in context.hypotheses:
        if known.op == "named" and known.data in ("differentiable", "frechet") and known.args[2].sort != FUNCTION:
            unknowns = generic_point(known.args[2])
            for values in matches(known.args[2](*unknowns), call, frozenset(unknowns), {}):
                if len(values) == len(unknowns):
                    curve = [values[unknown] for unknown in unknowns]
                    centre = [substitute(entry, {t: point}) for entry in curve]
                    here = known if known.data == "frechet" else context.specialise(known, *centre)
                    if here.data == "frechet":
                        yield meaning(here), curve


def _leading(term: Term, t: Term, degree: int) -> Term:
    if (found := coefficients(term, t)) is None or len(found) > degree + 1:
        raise Stuck
    return normal(found[degree] if degree < len(found) else 0 * t)


def along_a_line(context: Context, f: Term, point: Term) -> Term | None:
    """The proved derivative of `t => g(p + t * v)`, in terms of one gradient that is chosen for g at that place."""
    t, eps = context.variable(), context.variable()
    for estimate, curve in _frechet(context, f(t), t, point):
        while estimate.op == "exists":
            estimate = context.choose(estimate)[1]
        inner = context.assuming(lt(0, eps))
        radius, near = inner.choose(inner.specialise(estimate, eps))
        on_line = inner.specialise(conjuncts(near)[-1], *curve)
        far, small = disjuncts(on_line)[-2:]
        speed = _leading(far.args[1].args[0], t, 2)
        slope = _leading(f(t) - small.args[0].args[0], t, 1)
        values = {"f": f, "c": point, "a": slope, "S": speed}
        wanted = assumptions("slope_by_estimate", **values)[-1]
        some_radius = disjuncts(wanted.args[0](eps))[-1]
        inner.generalise(conjuncts(some_radius.args[0](radius))[-1], [t], inner.theorem(on_line))
        inner.take(some_radius, radius)
        context.generalise(wanted, [eps], inner.theorem(some_radius))
        context.apply("slope_by_estimate", **values)
        return slope
    return None
