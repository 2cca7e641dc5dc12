"""Proves an `exists` by guessing its witness: one that was suggested, one that solves a comparison, or one in sight."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import combinations
from typing import Final

from lemmacheck.checkers.engine import views
from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.registry import algorithm, rule
from lemmacheck.checkers.engine.schemes import of_hypothesis
from lemmacheck.checkers.engine.shapes import COMPARISONS, abstracted, gap, linear_in, solved
from lemmacheck.checkers.explaining import saying
from lemmacheck.checkers.kernel import Rejected, Theorem
from lemmacheck.checkers.kernel.normal import normal, polynomial
from lemmacheck.checkers.rules.conditions import steps_of
from lemmacheck.checkers.rules.existentials import Prefix, at_witness, with_witness
from lemmacheck.checkers.rules.hypotheses import with_theorems
from lemmacheck.checkers.rules.saturation.ground import Ground
from lemmacheck.checkers.rules.saturation.quantifiers import guesses
from lemmacheck.checkers.symbolic.solving import roots
from lemmacheck.claims.core.binders import integer_range, opened
from lemmacheck.claims.core.signature import INT, REAL, SEQUENCE, Sort, fits
from lemmacheck.claims.core.terms import (
    ONE,
    ZERO,
    Term,
    absolute,
    add,
    and_,
    between,
    ceil,
    conjuncts,
    floor,
    fresh,
    ite,
    lam,
    loose_indices,
    make,
    maximum,
    minimum,
    plain,
    substitute,
    subterms,
)

_MAX_GUESSES: Final = 80


def _thresholds(variable: Term, body: Term) -> list[Term]:
    """Where the comparisons of the body turn, those under further quantifiers included."""
    comparisons = [
        part for part in subterms(body) if part.op in COMPARISONS and variable in part.free and not part.loose
    ]
    found = (value for part in reversed(comparisons) for value in roots(part.args[0] - part.args[1], variable))
    return list(dict.fromkeys(found))


def _scales(goal: Goal) -> Iterator[Term]:
    """Small and large numbers made of the positive variables: what a delta or a constant often is."""
    positive = [h.args[1] for h in goal.hypotheses if h.op == "lt" and h.args[0] is ZERO and h.args[1].op == "var"]
    sizes = [absolute(v) for v in subterms(goal.claim) if v.op == "var" and v.sort == REAL]
    for small in reversed(positive):
        large = add(ONE, *(size for size in sizes if size.args[0] is not small))
        yield from (
            small,
            small / 2,
            small / large,
            minimum(ONE, small / (2 * large)),
            small**2,
            1 / small,
            ceil(1 / small) + 1,
        )
    yield from (add(ONE, *sizes), ONE + 1, ONE + 9)
    yield from (combine(a, b) for a, b in combinations(reversed(positive), 2) for combine in (minimum, maximum))


def _bounds(variable: Term, body: Term, side: int, default: Term | None = None) -> Iterator[Term]:
    """Those from below (1), or the negatives of those from above (-1).

    A family over ranges gives its tightest. Its members whose guards fail count as the default, if there is one.
    """
    for scheme in (scheme for scheme in of_hypothesis(body) if scheme.conclusion.op in ("le", "lt")):
        margin, ranges = gap(scheme.conclusion), {i: integer_range(forall) for forall, i in scheme.quantifiers}
        if side * margin.coefficients.get(((variable, 1),), 0) > 0 and (end := solved(margin, variable, ZERO)):
            implied = {part for i, ends in ranges.items() if ends for part in conjuncts(between(ends[0], i, ends[1]))}
            guard = and_(*(guard for guard in scheme.guards if guard not in implied))
            bound = ite(guard, side * end, default) if default and variable not in guard.free else side * end
            for i, ends in reversed(ranges.items()):
                bound = make("largest", *ends, lam([i], bound)) if ends and i in bound.free else bound
            yield from [bound] if bound.free.isdisjoint(ranges) else []


def _between(variable: Term, body: Term) -> Iterator[Term]:
    """Fourier-Motzkin: a point above all the lower bounds, and below all the upper ones."""
    lows, highs = (list(_bounds(variable, body, side)) for side in (1, -1))
    if variable.sort == INT:
        yield from (ceil(maximum(*lows)), floor(maximum(*lows)) + 1) if len(lows) > 1 else ()
    elif lows and highs:
        low, high = (list(_bounds(variable, body, s, -maximum(*far) - 1)) for s, far in ((1, highs), (-1, lows)))
        yield from [(maximum(*low) - maximum(*high)) / 2] if low and high else []
    elif any(bound.op == "largest" for bound in lows + highs):
        yield maximum(*lows) + 1 if lows else -maximum(*highs) - 1


def _normals(unknown: Term, body: Term) -> Iterator[Term]:
    """For one linear form to beat a family of others, the unknown is its coefficient, as in Cauchy-Schwarz."""
    for conclusion, family, *_ in of_hypothesis(body):
        if conclusion.op == "exists" and (inner := Prefix.of(conclusion)).conditions:
            yield from _normals(unknown, and_(*inner.conditions))
        for sign in (1, -1) if conclusion.op in ("le", "lt") else ():
            others, best = conclusion.args[::sign]
            if unknown in others.free & best.free and family & others.free and not family & best.free:
                yield from (slope for slope in _slopes(sign * best, unknown) if unknown not in slope.free)


def _slopes(form: Term, unknown: Term) -> Iterator[Term]:
    if unknown.sort == REAL and (line := linear_in(polynomial(form), unknown)):
        yield line[0].term()
    elif unknown.sort == SEQUENCE and (total := views.as_one_sum(form)):
        index, entry = opened(total.args[2])
        yield from [lam([index], line[0].term())] if (line := linear_in(polynomial(entry), unknown(index))) else []


def numbers_in_sight(goal: Goal, variable: Term, body: Term) -> Iterator[Term]:
    thresholds = _thresholds(variable, body)
    for value in thresholds:
        yield from (
            (ceil(value), floor(value) + 1, floor(value)) if variable.sort == INT else (value, value + 1, value / 2)
        )
    for a, b in combinations(thresholds[:4], 2):
        top = maximum(a, b)
        yield from (ceil(top), floor(top) + 1) if variable.sort == INT else ((a + b) / 2, top + 1, minimum(a, b), a - 1)
    yield from _scales(goal)


def _arrays(unknown: Term, body: Term) -> Iterator[Term]:
    """Entry by entry: where a comparison turns, or a distance vanishes. An array of integers is rounded."""
    index, entry = fresh(INT), fresh(unknown(ZERO).sort)
    for part in subterms(body):
        if part.op in ("abs", "pow", *COMPARISONS) and unknown in part.free and loose_indices(part) == {0}:
            margin = part.args[0] - part.args[1] if part.op in COMPARISONS else part.args[0]
            at_index = abstracted(make("lam", margin, data=INT)(index), unknown(index))
            for value in (value for value in roots(at_index(entry), entry)[:1] if unknown not in value.free):
                rounded = (floor(value + Fraction(1, 2)), floor(value), ceil(value), floor(value) + 1)
                yield from (lam([index], v) for v in (value, *rounded))


def _solutions(unknown: Term, body: Term) -> Iterator[Term]:
    """Of a square linear system."""
    for conclusion, _, _, quantifiers, _ in of_hypothesis(body):
        if conclusion.op == "eq" and len(quantifiers) == 1 and (ends := integer_range(quantifiers[0][0])):
            (_, i), j, n = quantifiers[0], fresh(INT), ends[1]
            for total, rest in (conclusion.args, conclusion.args[::-1]):
                if total.op == "sum" and total.args[1] is n and unknown in total.free - rest.free:
                    matrix = lam([i, j], substitute(total.args[2](j), {unknown: lam([i], ONE)}))
                    yield lam([j], make("sum", ONE, n, lam([i], make("inverse", n, matrix, j, i) * rest)))


def alike(claim: Term, known: Iterable[Term]) -> list[Term]:
    """The known `exists` that offer values of all the sorts that the claim asks for, the latest first."""

    def sorts(formula: Term) -> list[Sort]:
        return [variable.sort for variable in Prefix.of(formula).variables]

    return [formula for formula in known if formula.op == "exists" and sorts(formula) == sorts(claim)][::-1]


@rule(None, on=["exists"], sooner=dict.fromkeys([0.9, 11.5], lambda goal: alike(goal.claim, goal.hypotheses)), tries=2)
def same_witness(goal: Goal) -> Iterator[Step]:
    """What serves an earlier step often serves the conclusion."""
    for existential in alike(goal.claim, goal.hypotheses):
        yield at_witness(goal.without(existential), goal.variable(existential.args[0].data), existential)


@algorithm(0.6, on=["exists"], when=lambda goal: goal.hints.witnesses and steps_of(goal), is_logic=True)
def taken(goal: Goal) -> Theorem | None:
    """The step of a `take` says just what is asked of its value. An array of a fixed shape is a run of numbers."""
    prefix, witnesses = Prefix.of(goal.claim), goal.hints.witnesses
    known = with_theorems(goal, steps_of(goal)).context
    # A size may be written otherwise in the step, as `d + d` is for two blocks.
    for first, is_exact in ((first, is_exact) for is_exact in (True, False) for first in range(len(witnesses))):
        values: dict[Term, Term] = {}
        for variable, quantifier, value in zip(prefix.variables, prefix.quantifiers, witnesses[first:], strict=False):
            if not fits(value.sort, variable.sort):
                break
            values[variable] = value
            body = substitute(quantifier.args[0](variable), values)
            if known.assumed.issuperset(conjuncts(body)) if is_exact else known.has(body):
                with suppress(Rejected):
                    return goal.by(*prefix.exhibiting(values), *steps_of(goal))
    return None


@rule(12, on=["exists"], tries=10)
def guessing(goal: Goal) -> Iterator[Step]:
    variable, body = opened(plain(goal.claim.args[0]))
    is_number = variable.sort in (REAL, INT)
    made = [slope for slope in _normals(variable, body) if slope.free <= goal.variables]
    made += [*_between(variable, body), *map(normal, numbers_in_sight(goal, variable, body))] if is_number else []
    made += (*_solutions(variable, body), *_arrays(variable, body)) if fits(variable.sort, SEQUENCE) else ()
    constants = [lam([fresh(INT)], c) for c in (ZERO, ONE)] if variable.sort == SEQUENCE else []
    options = dict.fromkeys([*goal.hints.witnesses, *made, *guesses(Ground(goal), variable.sort), *constants])
    for value in [option for option in options if fits(option.sort, variable.sort)][:_MAX_GUESSES]:
        words = saying("The witness is {}.", value) if value.free else ""
        yield with_witness(goal, value, words, 0.6)
