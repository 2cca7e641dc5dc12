"""Proves an `exists` by guessing its witness: one that was suggested, one that solves a comparison, or one in sight."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations
from typing import Final

from lemmacheck.checkers.explaining import describe, remark
from lemmacheck.checkers.general.attempt import Attempt
from lemmacheck.checkers.general.ground import Ground, known
from lemmacheck.checkers.general.quantifiers import guesses
from lemmacheck.checkers.general.saturation import saturated
from lemmacheck.checkers.general.shapes import COMPARISONS, abstracted
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.sequents import Sequent
from lemmacheck.claims.core.binders import integer_range, opened
from lemmacheck.claims.core.signature import INT, REAL, SEQUENCE, fits
from lemmacheck.claims.core.terms import (
    ONE,
    ZERO,
    Term,
    absolute,
    add,
    ceil,
    exp,
    floor,
    fresh,
    function,
    lam,
    log,
    loose_indices,
    make,
    maximum,
    minimum,
    mul,
    not_,
    plain,
    subterms,
)

_MAX_GUESSES: Final = 80
_MAX_PROOFS: Final = 4


def _inverted(term: Term, value: Term, variable: Term) -> Term | None:
    """The value of the variable that gives the term that value, if it occurs once. A guess: it ignores signs."""
    if term is variable:
        return value
    holding = [arg for arg in term.args if variable in arg.free]
    if len(holding) != 1:
        return None
    others = [arg for arg in term.args if variable not in arg.free]
    match term.op:
        case "add":
            return _inverted(holding[0], value - add(*others), variable)
        case "mul":
            return _inverted(holding[0], value / mul(*others), variable)
        case "exp":
            return _inverted(holding[0], log(value), variable)
        case "log":
            return _inverted(holding[0], exp(value), variable)
        case "pow" if holding[0] is term.args[0]:
            return _inverted(holding[0], value ** (1 / others[0]), variable)
        case "pow":
            return _inverted(holding[0], log(value) / log(others[0]), variable)
        case "abs" | "floor":
            return _inverted(holding[0], value, variable)
    return None


def _thresholds(variable: Term, body: Term) -> list[Term]:
    """Where the comparisons of the body turn, those under further quantifiers included."""
    comparisons = [
        part for part in subterms(body) if part.op in COMPARISONS and variable in part.free and not part.loose
    ]
    found = (_inverted(part.args[0] - part.args[1], ZERO, variable) for part in reversed(comparisons))
    return [value for value in dict.fromkeys(found) if value is not None]


def _scales(sequent: Sequent) -> Iterator[Term]:
    """Small and large numbers made of the positive variables: what a delta or a constant often is."""
    positive = [h.args[1] for h in sequent.hypotheses if h.op == "lt" and h.args[0] is ZERO and h.args[1].op == "var"]
    sizes = [absolute(v) for v in subterms(sequent.goal) if v.op == "var" and v.sort == REAL]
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


def _numbers(sequent: Sequent, variable: Term, body: Term) -> Iterator[Term]:
    thresholds = _thresholds(variable, body)
    for value in thresholds:
        yield from (
            (ceil(value), floor(value) + 1, floor(value)) if variable.sort == INT else (value, value + 1, value / 2)
        )
    for a, b in combinations(thresholds[:4], 2):
        top = maximum(a, b)
        yield from (ceil(top), floor(top) + 1) if variable.sort == INT else ((a + b) / 2, top + 1, minimum(a, b), a - 1)
    yield from _scales(sequent)


def _arrays(unknown: Term, body: Term) -> Iterator[Term]:
    """Entry by entry: where a comparison turns, or a distance vanishes. An array of integers is rounded."""
    index, entry = fresh(INT), fresh(unknown(ZERO).sort)
    for part in subterms(body):
        if part.op in ("abs", "pow", *COMPARISONS) and unknown in part.free and loose_indices(part) == {0}:
            margin = part.args[0] - part.args[1] if part.op in COMPARISONS else part.args[0]
            at_index = abstracted(make("lam", margin, data=INT)(index), unknown(index))
            value = _inverted(at_index(entry), ZERO, entry)
            if value is not None and unknown not in value.free:
                rounded = (floor(value + Fraction(1, 2)), floor(value), ceil(value), floor(value) + 1)
                yield from (lam([index], v) for v in (value, *rounded))


def _at_extreme(sequent: Sequent, attempt: Attempt) -> Theorem | None:
    """An index of a finite range is often one at which a side of its comparison is largest, or least."""
    if (ends := integer_range(sequent.goal)) is None:
        return None
    index, body = opened(plain(sequent.goal.args[0]))
    for part in subterms(body):
        for sign, side in zip((-1, 1), part.args, strict=True) if part.op in ("le", "lt") else ():
            if index in side.free and side.args and not side.loose:
                (extreme,) = known("maximum", a=lam([index], sign * side), low=ends[0], high=ends[1])
                if proof := saturated(sequent.assuming(extreme.formula), attempt.deeper()):
                    return sequent.by(proof, extreme)
    return None


def witnessed(sequent: Sequent, attempt: Attempt) -> Theorem | None:
    if sequent.goal.op != "exists":
        return None
    predicate = sequent.goal.args[0]
    if predicate.data == SEQUENCE and (proof := saturated(sequent, attempt)):
        return proof
    compares_all = any(part.op == "forall" for part in subterms(predicate))
    if compares_all and (proof := _at_extreme(sequent, attempt)):
        return proof
    variable, body = opened(plain(predicate))
    in_sight = guesses(Ground(sequent, attempt), variable.sort)
    made = list(map(normal, _numbers(sequent, variable, body))) if variable.sort in (REAL, INT) else []
    made += _arrays(variable, body) if fits(variable.sort, SEQUENCE) else ()
    constants = [function([INT], lambda _, c=c: c) for c in (ZERO, ONE)] if variable.sort == SEQUENCE else []
    options = [
        v
        for v in dict.fromkeys([*attempt.prover.hints.witnesses, *made, *in_sight, *constants])
        if fits(v.sort, variable.sort)
    ]
    goals = {predicate(value): value for value in options[:_MAX_GUESSES]}
    for goal in attempt.prover.steering.likeliest(sequent, goals, _MAX_PROOFS * (1 + attempt.budget.effort)):
        if proof := attempt.sharing(0.6, sequent.showing(goal)):
            theorem = sequent.by(proof, rules.instance(not_(sequent.goal), goals[goal]))
            return remark(theorem, f"The witness is {describe(goals[goal])}.") if goals[goal].free else theorem
    return None if compares_all else _at_extreme(sequent, attempt)
