"""Lemma speculation: what induction can prove of a recursion or a sum, where the goal is too weak a hypothesis."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import combinations_with_replacement
from typing import Final

import numpy as np

from lemmacheck.checkers.budget import OutOfTime
from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.proofs import force
from lemmacheck.checkers.engine.registry import ANY, algorithm, applied, rule
from lemmacheck.checkers.engine.schemes import of_hypotheses
from lemmacheck.checkers.engine.shapes import abstracted, closed_parts, measure_of, replaced
from lemmacheck.checkers.explaining import remark, saying
from lemmacheck.checkers.kernel import Theorem
from lemmacheck.checkers.kernel.normal import normal, polynomial
from lemmacheck.checkers.kernel.polynomial import monomial_term
from lemmacheck.checkers.numeric.samples import Samples
from lemmacheck.checkers.rules.conditions import has_totals, is_guided, is_outermost
from lemmacheck.checkers.rules.hypotheses import on_its_arrays
from lemmacheck.checkers.rules.induction import induction, is_recurrence, is_unaided
from lemmacheck.checkers.rules.recursions import at_depth, calls, changing, first_depths, inner_calls, is_entry
from lemmacheck.checkers.symbolic.antiderivatives import from_table
from lemmacheck.claims.core.binders import is_recursive_call, opened
from lemmacheck.claims.core.signature import INT, REAL
from lemmacheck.claims.core.terms import (
    ONE,
    TRUE,
    ZERO,
    Term,
    add,
    and_,
    between,
    conjuncts,
    disjuncts,
    eq,
    floor,
    implies,
    is_integer,
    lam,
    le,
    mul,
    subterms,
    uncurry,
)
from lemmacheck.claims.theories.operations import written_out

_MAX_COEFFICIENTS: Final = 12
_MAX_DENOMINATOR: Final = 720
_RANGE_SHARE: Final = 0.4

# The range of a recursion


def _recursions(goal: Goal) -> list[Term]:
    """The calls that give numbers, each with the greatest depth at which the claim has it."""
    found: dict[Term, Term] = {}
    for call in filter(is_recursive_call, calls(goal.context, goal.claim)):
        if call.sort == REAL and not call.loose and measure_of(call).free and INT not in uncurry(call.args[0].sort)[0]:
            found.setdefault(at_depth(call, ZERO), measure_of(call))
    for fold in (part for part in closed_parts(goal.claim) if part.op in ("sum", "prod") and part.args[1].free):
        index, entry = opened(fold.args[2])
        for call in filter(is_recursive_call, closed_parts(entry)):
            if call.sort == REAL and measure_of(call) is index and index not in at_depth(call, ZERO).free:
                found.setdefault(at_depth(call, ZERO), fold.args[1])
    return [at_depth(call, depth) for call, depth in found.items() if depth.sort == INT]


def _bounds(goal: Goal, value: Term) -> Iterator[Term]:
    """The usual ones, and those that the hypotheses put on the arrays which the recursion reads."""
    yield from (next(filter(goal.is_likely, [le(low, value) for low in (ONE, ZERO, -ONE)]), TRUE), le(value, 1))
    for scheme in of_hypotheses(goal.hypotheses):
        for entry in filter(is_entry, scheme.conclusion.args) if scheme.conclusion.op == "le" else ():
            bound = replaced(scheme.conclusion, {entry: value})
            if entry.args[0] in value.free and bound.free.isdisjoint(scheme.unknowns):
                yield bound


def _range(goal: Goal, call: Term, is_index: bool) -> Theorem | None:
    """That the bounds which samples bear out hold at every depth up to the call's."""
    m = goal.variable(INT)
    inside, earlier = between(first_depths(call)[0], m, measure_of(call)), at_depth(call, m)
    each = on_its_arrays(goal.showing(le(0, earlier))).assuming(inside)
    if goal.context.search.samples.is_blind(each.context, each.claim):
        return None
    guesses = [is_integer(earlier), *_bounds(each, floor(earlier))] if is_index else _bounds(each, earlier)
    if (invariant := and_(*filter(each.is_likely, guesses))) is TRUE:
        return None
    with suppress(OutOfTime), goal.context.search.within(replace(goal.frame, budget=goal.budget.share(_RANGE_SHARE))):
        if proof := applied(induction, each.showing(invariant)):
            return remark(
                force(goal.context.for_all(m, implies(inside, invariant), proof)), saying("First, {}.", invariant)
            )
    return None


def _assuming_ranges(goal: Goal, recursions: list[Term], are_indices: bool) -> Iterator[Step]:
    known = goal.context.kept(_range, dict[Term, Theorem])
    for call in (call for call in recursions if call not in known):
        if proof := _range(goal, call, are_indices):
            known[call] = proof
    if proofs := [known[call] for call in recursions if call in known]:
        yield Step([goal.assuming(*(disjuncts(proof.formula)[-1] for proof in proofs))], proofs)


def _is_claimed(goal: Goal) -> bool:
    return is_outermost(goal) and not goal.frame.in_induction


def _indices(goal: Goal) -> list[Term]:
    rounded = {part.args[0].args[0] for part in subterms(goal.claim) if part.op == "floor" and part.args[0].args}
    return [call for call in _recursions(goal) if call.args[0] in rounded]


@rule(
    0.93,
    on=[kind for kind in ANY if kind != "or"],
    when=lambda goal: _is_claimed(goal) and _is_last(goal),
    kind="safe",
    nests="never",
    is_logic=True,
    explains=True,
)
def index_range(goal: Goal) -> Iterator[Step]:
    """A recursion whose value serves as an index has to stay in range, or nothing about it has a value."""
    return _assuming_ranges(goal, _indices(goal), are_indices=True)


def _is_last(goal: Goal) -> bool:
    """Whether all the hypotheses of the statement are in the context."""
    return any(call.sort == REAL for call in calls(goal.context, *(p for p in conjuncts(goal.claim) if p.op != "or")))


@rule(
    3.42,
    when=lambda goal: _is_claimed(goal) and is_unaided(goal),
    kind="safe",
    nests="never",
    is_logic=True,
    explains=True,
)
def value_range(goal: Goal) -> Iterator[Step]:
    plain = [call for call in _recursions(goal) if not changing(call) and call not in _indices(goal)]
    return _assuming_ranges(goal, plain, are_indices=False)


# Closed forms and bounds of a sum


def _integrals(total: Term) -> Iterator[Term]:
    """A sum of monotone terms lies between two integrals. Its first term may have to stay out of them."""
    low, high, body = total.args
    index, entry = opened(body)
    if len(polynomial(entry)) == 1 and (primitive := from_table(entry, index)):
        area = lam(
            [index], replaced(primitive, {part: part.args[0] for part in subterms(primitive) if part.op == "abs"})
        )
        yield from (body(low) + area(high) - area(low), area(high) - area(low - 1), area(high + 1) - area(low))


def _ansatz(index: Term, entry: Term) -> list[Term]:
    """Of what the partial sums may be made: each term's exponentials, times polynomials in its other parts."""
    shapes: list[Term] = []
    for factors, _ in polynomial(entry):
        moving = {atom: exponent for atom, exponent in factors if index in atom.free and atom.op != "exp"}
        weight = monomial_term(tuple(factor for factor in factors if factor[0] not in moving))
        parts = [*moving, *([] if index in weight.free or any(map(is_recursive_call, moving)) else [index])]
        # A recursion that reaches two steps back has two terms for its state.
        parts += [at_depth(c, index + 1) for c in moving if is_recursive_call(c) and len(inner_calls(c)) > 1]
        for degree in range(int(sum(moving.values())) + 2):
            shapes += (mul(weight, *chosen) for chosen in combinations_with_replacement(dict.fromkeys(parts), degree))
    return [lam([index], shape) for shape in dict.fromkeys(shapes) if index in shape.free]


def _telescoped(goal: Goal, total: Term) -> Term | None:
    """The method of undetermined coefficients, for an S whose differences are the terms. Samples give the equations."""
    low, high, body = total.args
    index, entry = opened(body)
    if any(map(is_entry, subterms(entry))) or not 0 < len(shapes := _ansatz(index, entry)) <= _MAX_COEFFICIENTS:
        return None
    samples = Samples.of(goal.hypotheses, [total], count=64)
    places = {index: samples.values(low) + np.arange(len(samples)) % (_MAX_COEFFICIENTS + 2)}
    columns = (entry, *(shape(index) - shape(index - 1) for shape in shapes))
    table = np.array([samples.values(column, places) for column in columns]).T
    table = table[np.isfinite(table).all(axis=1) & table.any(axis=1)]
    table /= np.abs(table).max(axis=1, keepdims=True)
    fit = [Fraction(c).limit_denominator(_MAX_DENOMINATOR) for c in np.linalg.lstsq(table[:, 1:], table[:, 0])[0]]
    if not np.allclose(table[:, 1:] @ np.array(fit, float), table[:, 0]):
        return None
    return add(*(c * (shape(high) - written_out(shape(low - 1))) for c, shape in zip(fit, shapes, strict=True)))


def _guesses(goal: Goal) -> Iterator[list[Term]]:
    sums = [part for part in closed_parts(goal.claim) if part.op == "sum" and part.args[1].free]
    forms = (eq(total, form) for total in sums if (form := _telescoped(goal, total)))
    yield [form for form in forms if normal(form) is not normal(goal.claim) and goal.is_likely(form)]
    for total in sums:
        nonempty, goal_at = le(*total.args[:2]), abstracted(goal.claim, total)
        for bound in _integrals(total):
            for comparison in (le(total, bound), le(bound, total)):
                if goal.assuming(nonempty).is_likely(and_(comparison, goal_at(bound))):
                    yield [implies(nonempty, comparison)]


def _is_promising(goal: Goal) -> bool:
    return _is_claimed(goal) and not is_guided(goal) and has_totals(goal) and is_recurrence(goal)


@algorithm(
    84,
    sooner={3.43: lambda goal: _is_promising(goal) and any(calls(goal.context, goal.claim)), 20: _is_promising},
    nests="never",
    bars=[induction],
    share=0.7,
)
def strengthening(goal: Goal) -> Theorem | None:
    for invariants in filter(None, _guesses(goal)):
        proofs = [goal.assuming(*invariants).prove(goal.budget.share(0.5))]
        for invariant in invariants:
            proofs.append(proofs[-1] and applied(induction, goal.showing(invariant)))
        if proofs[-1]:
            return remark(goal.by(*filter(None, proofs)), saying("First, {}.", and_(*invariants)))
    return None
