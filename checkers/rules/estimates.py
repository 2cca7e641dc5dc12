"""Upper bounds on a term as a whole: from the hypotheses, the facts tagged `bound`, and for activations."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import islice
from typing import Final, NamedTuple

from lemmacheck.checkers.engine import views
from lemmacheck.checkers.engine.derived import weakened
from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.index import is_upper_bound
from lemmacheck.checkers.engine.matching import Assignment, matches
from lemmacheck.checkers.engine.schemes import Scheme, of_hypothesis
from lemmacheck.checkers.engine.shapes import FOLDS, abstracted
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.claims.core.signature import INT, REAL
from lemmacheck.claims.core.terms import ONE, Term, absolute, le, num, substitute, var

_MAX_MATCHES: Final = 8
_SLOPES: Final = tuple(num(Fraction(2) ** k) for k in (-2, -1, 0, 1))
_X, _Y = var("x"), var("y")


class Estimate(NamedTuple):
    """A larger term. Most are thrown away, so the proof that it is larger is sought only on demand."""

    larger: Term
    prove: Callable[[], Theorem | None]


def estimates(context: Goal, term: Term) -> Iterator[Estimate]:
    if not term.args or term.op == "add":
        return
    assumed = (scheme for hypothesis in context.hypotheses for scheme in of_hypothesis(hypothesis))
    given = [scheme for scheme in assumed if is_upper_bound(scheme)]
    for scheme in [*given, *(use.scheme for use in context.context.search.facts.uses("bound", term))]:
        left, right = scheme.conclusion.args
        for values in islice(matches(left, term, scheme.unknowns, {}), _MAX_MATCHES):
            if len(values) == len(scheme.unknowns) and context.is_likely(scheme.condition(values)):
                larger = substitute(right, values)
                yield Estimate(larger, partial(_applied, context.showing(le(term, larger)), scheme, values))
    for plainer in _plainer(context, term):
        if context.is_likely(le(term, plainer)):
            yield Estimate(plainer, partial(context.holds, le(term, plainer)))
    if term.op == "abs":
        yield from _of_activation(context, term)


def _plainer(context: Goal, term: Term) -> Iterator[Term]:
    """Guesses: an entry is at most 1, an absolute value is idle, or an entry's upper bound also bounds its size."""
    if term.op == "apply":
        yield ONE
    elif term.op == "abs":
        (inner,) = term.args
        yield from (e.larger for e in estimates(context, inner)) if inner.op == "apply" else ()
        yield inner


def _applied(goal: Goal, scheme: Scheme, values: Assignment) -> Theorem | None:
    guards = [goal.holds(substitute(guard, values)) for guard in scheme.guards]
    if None in guards:
        return None
    return goal.by(*scheme.instance(values), *filter(None, guards), *weakened(substitute(scheme.conclusion, values)))


def _as_function(term: Term) -> tuple[Term, Term] | None:
    """f and a, where the term is f(a) for a fixed, nonlinear f."""
    if term.op in (*FOLDS, "apply", "add", "mul"):
        return None
    varying = [arg for arg in term.args[term.op == "named" :] if arg.free]
    if len(varying) != 1 or varying[0].sort not in (REAL, INT):
        return None
    f = abstracted(term, varying[0])
    return (f, varying[0]) if not f.free and f.data == REAL else None


def _of_activation(context: Goal, term: Term) -> Iterator[Estimate]:
    """Its Lipschitz bound, or a bound on its size. Samples pick the constant, and the bound is proved as it comes."""
    parts = [views.coefficient_of(part) for part in views.summands(term.args[0])]
    calls = [call for _, core in parts if (call := _as_function(core))]
    if len(calls) != len(parts) or len({f for f, _ in calls}) != 1:
        return
    f, points = calls[0][0], [point for _, point in calls]
    families: list[Sequence[Term]] = []
    if sorted(scale for scale, _ in parts) == [-1, 1]:
        families = [[le(absolute(f(_X) - f(_Y)), absolute(slope * (_X - _Y))) for slope in _SLOPES]]
        points = points if parts[0][0] == 1 else points[::-1]
    elif [scale for scale, _ in parts] == [1]:
        families = [[le(absolute(f(_X)), bound)] for bound in (absolute(_X), ONE)]

    def prove(bound: Term, larger: Term) -> Theorem | None:
        proof = context.alone(bound).prove()
        return proof and context.showing(le(term, larger)).by(rules.substitution(proof, list(values), points))

    values = dict(zip((_X, _Y), points, strict=False))
    for bound in (b for family in families for b in islice(filter(context.under(()).is_likely, family), 1)):
        larger = substitute(bound.args[1], values)
        yield Estimate(larger, partial(prove, bound, larger))
