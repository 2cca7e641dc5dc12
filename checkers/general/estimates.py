"""Upper bounds on a term as a whole: from the library, the used claims and the hypotheses, and for activations."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cache, partial
from itertools import islice
from typing import Final, NamedTuple

from lemmacheck.checkers import facts
from lemmacheck.checkers.general import views
from lemmacheck.checkers.general.attempt import Attempt
from lemmacheck.checkers.general.equations import weakened
from lemmacheck.checkers.general.patterns import Assignment, matches
from lemmacheck.checkers.general.schemes import Scheme, of_hypothesis, of_theorem
from lemmacheck.checkers.general.shapes import COMPARISONS, FOLDS, abstracted
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.sequents import Sequent
from lemmacheck.claims.core.signature import INT, REAL
from lemmacheck.claims.core.terms import ONE, Term, absolute, and_, le, num, substitute, var

_FILES: Final = ("norms.claims", "matrices.claims", "inequalities.claims", "means.claims")
_BOUNDED: Final = ("abs", "pow", "opnorm", "named", *FOLDS)
_MAX_MATCHES: Final = 8
_SLOPES: Final = tuple(num(Fraction(2) ** k) for k in (-2, -1, 0, 1))
_X, _Y = var("x"), var("y")


class Estimate(NamedTuple):
    """A larger term. Most are thrown away, so the proof that it is larger is sought only on demand."""

    larger: Term
    prove: Callable[[], Theorem | None]


@cache
def _of_fact(name: str) -> list[Scheme]:
    schemes = of_theorem(facts.theorem(name))
    return [scheme for scheme in schemes if _is_upper_bound(scheme) and scheme.conclusion.args[0].op in _BOUNDED]


def _is_upper_bound(scheme: Scheme) -> bool:
    """Whether its left side has a shape to match, and settles all its unknowns."""
    if scheme.conclusion.op not in COMPARISONS:
        return False
    left = scheme.conclusion.args[0]
    return bool(left.args) and scheme.unknowns <= left.free


def estimates(context: Sequent, attempt: Attempt, term: Term) -> Iterator[Estimate]:
    if not term.args or term.op == "add":
        return

    def likely(formula: Term) -> bool:
        return attempt.prover.steering.likely(context.showing(formula))

    given = [scheme for hypothesis in context.hypotheses for scheme in of_hypothesis(hypothesis)]
    given += [scheme for theorem in attempt.prover.hints.lemmas for scheme in of_theorem(theorem)]
    general = (
        [scheme for name in facts.available_in(_FILES) for scheme in _of_fact(name)] if term.op in _BOUNDED else []
    )
    for scheme in [*filter(_is_upper_bound, given), *general]:
        left, right = scheme.conclusion.args
        for values in islice(matches(left, term, scheme.unknowns, {}), _MAX_MATCHES):
            if len(values) == len(scheme.unknowns) and likely(substitute(and_(*scheme.guards), values)):
                larger = substitute(right, values)
                yield Estimate(larger, partial(_applied, context.showing(le(term, larger)), attempt, scheme, values))
    for plainer in _plainer(context, attempt, term):
        if likely(le(term, plainer)):
            yield Estimate(plainer, partial(attempt.routinely, context.showing(le(term, plainer))))
    if term.op == "abs":
        yield from _of_activation(context, attempt, term)


def _plainer(context: Sequent, attempt: Attempt, term: Term) -> Iterator[Term]:
    """Guesses: an entry is at most 1, an absolute value is idle, or an entry's upper bound also bounds its size."""
    if term.op == "apply":
        yield ONE
    elif term.op == "abs":
        (inner,) = term.args
        yield from (e.larger for e in estimates(context, attempt, inner)) if inner.op == "apply" else ()
        yield inner


def _applied(sequent: Sequent, attempt: Attempt, scheme: Scheme, values: Assignment) -> Theorem | None:
    guards = [attempt.routinely(sequent.showing(substitute(guard, values))) for guard in scheme.guards]
    if None in guards:
        return None
    return sequent.by(*scheme.instance(values), *filter(None, guards), *weakened(substitute(scheme.conclusion, values)))


def _as_function(term: Term) -> tuple[Term, Term] | None:
    """f and a, where the term is f(a) for a fixed, nonlinear f."""
    if term.op in (*FOLDS, "apply", "add", "mul"):
        return None
    varying = [arg for arg in term.args[term.op == "named" :] if arg.free]
    if len(varying) != 1 or varying[0].sort not in (REAL, INT):
        return None
    f = abstracted(term, varying[0])
    return (f, varying[0]) if not f.free and f.data == REAL else None


def _of_activation(context: Sequent, attempt: Attempt, term: Term) -> Iterator[Estimate]:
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
        proof = attempt.banning("estimated").prove(Sequent((), bound))
        return proof and context.showing(le(term, larger)).by(rules.substitution(proof, list(values), points))

    values = dict(zip((_X, _Y), points, strict=False))
    for bound in (b for family in families for b in attempt.prover.steering.likeliest(Sequent((), ONE), family, 1)):
        larger = substitute(bound.args[1], values)
        yield Estimate(larger, partial(prove, bound, larger))
