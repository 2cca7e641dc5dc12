"""Proves an `exists` by guessing its witness: one that was suggested, one that solves a comparison, or one in sight."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import combinations
from typing import Final

from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.proofs import known, later
from lemmacheck.checkers.engine.registry import algorithm, rule
from lemmacheck.checkers.engine.shapes import COMPARISONS, abstracted
from lemmacheck.checkers.explaining import saying
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.rules.saturation.ground import Ground
from lemmacheck.checkers.rules.saturation.loop import saturation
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
    ceil,
    conjuncts,
    floor,
    fresh,
    lam,
    loose_indices,
    make,
    maximum,
    minimum,
    not_,
    plain,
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


def _numbers(goal: Goal, variable: Term, body: Term) -> Iterator[Term]:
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


def _prefix(formula: Term) -> list[Sort]:
    """The sorts of the `exists` with which it begins, each of which may have a range."""
    if formula.op != "exists":
        return []
    variable, body = opened(formula.args[0])
    return [variable.sort, *(sort for part in conjuncts(body)[-1:] for sort in _prefix(part))]


def alike(claim: Term, known: Iterable[Term]) -> list[Term]:
    """The known `exists` that offer values of all the sorts that the claim asks for, the latest first."""
    return [formula for formula in known if formula.op == "exists" and _prefix(formula) == _prefix(claim)][::-1]


@rule(None, on=["exists"], sooner=dict.fromkeys([0.9, 11.5], lambda goal: alike(goal.claim, goal.hypotheses)), tries=2)
def same_witness(goal: Goal) -> Iterator[Step]:
    """What serves an earlier step often serves the conclusion."""
    for existential in alike(goal.claim, goal.hypotheses):
        predicate, name = existential.args[0], goal.variable(existential.args[0].data)
        witnessed, chosen = goal.without(existential).assuming(predicate(name)), make("choice", predicate)
        reasons = [later(rules.choice, existential), later(rules.instance, not_(goal.claim), chosen)]
        yield Step([witnessed.showing(goal.claim.args[0](name)).at({name: chosen})], reasons)


def _compares_all(goal: Goal) -> bool:
    return any(part.op == "forall" for part in subterms(goal.claim))


@algorithm(12.5, on=["exists"], sooner={11.8: _compares_all}, deepens=True)
def at_an_extreme(goal: Goal) -> Theorem | None:
    """An index of a finite range is often one at which a side of its comparison is largest, or least."""
    if (ends := integer_range(goal.claim)) is None:
        return None
    index, body = opened(plain(goal.claim.args[0]))
    for part in subterms(body):
        for sign, side in zip((-1, 1), part.args, strict=True) if part.op in ("le", "lt") else ():
            if index in side.free and side.args and not side.loose:
                (extreme,) = known("maximum", a=lam([index], sign * side), low=ends[0], high=ends[1])
                if proof := saturation(goal.assuming(extreme.formula)):
                    return goal.by(proof, extreme)
    return None


@rule(12, on=["exists"], tries=10)
def guessing(goal: Goal) -> Iterator[Step]:
    predicate = goal.claim.args[0]
    variable, body = opened(plain(predicate))
    made = list(map(normal, _numbers(goal, variable, body))) if variable.sort in (REAL, INT) else []
    made += _arrays(variable, body) if fits(variable.sort, SEQUENCE) else ()
    constants = [lam([fresh(INT)], c) for c in (ZERO, ONE)] if variable.sort == SEQUENCE else []
    options = dict.fromkeys([*goal.hints.witnesses, *made, *guesses(Ground(goal), variable.sort), *constants])
    for value in [option for option in options if fits(option.sort, variable.sort)][:_MAX_GUESSES]:
        words = saying("The witness is {}.", value) if value.free else ""
        yield Step([goal.showing(predicate(value))], [later(rules.instance, not_(goal.claim), value)], words, 0.6)
