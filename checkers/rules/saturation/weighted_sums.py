"""Multiplies what is known of an inner sum by a weight and adds it up, as one multiplies a matrix equation by a vector.

From `sum(B[j, i] for i) = 1` for every j, and the weight A[k, j], comes the value of the double sum of A[k, j] B[j, i].
The normal form may have nested that sum either way, so nests are compared as flat products over their indices.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import permutations
from typing import Final, NamedTuple

from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.schemes import Scheme, of_hypothesis
from lemmacheck.checkers.engine.shapes import gap
from lemmacheck.checkers.kernel import Theorem
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.rules.rewriting import simplifier_of
from lemmacheck.checkers.rules.saturation.folds import summed
from lemmacheck.checkers.rules.saturation.ground import Ground, Offer
from lemmacheck.claims.core.binders import opened
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import ZERO, Term, between, implies, lam, make, mul, num, substitute

_MAX_INDICES: Final = 5


class _Nest(NamedTuple):
    """The sum of the factors' product, as each index runs between its ends."""

    ranges: Mapping[Term, tuple[Term, ...]]
    factors: Sequence[Term]


@cache
def _flattened(total: Term) -> _Nest:
    ranges, factors, waiting = dict[Term, tuple[Term, ...]](), [], [total]
    while waiting:
        part = waiting.pop()
        if part.op == "mul":
            waiting += part.args
        elif part.op == "pow" and part.args[1] is num(2):
            waiting += [part.args[0]] * 2
        elif part.op == "sum" and (part.args[0].free | part.args[1].free).isdisjoint(ranges):
            index, entry = opened(part.args[2])
            ranges[index] = part.args[:2]
            waiting.append(entry)
        else:
            factors.append(part)
    return _Nest(ranges, factors)


def _embeddings(inner: _Nest, unknowns: Sequence[Term], outer: _Nest) -> Iterator[tuple[dict[Term, Term], _Nest]]:
    """Values for the unknowns at which the inner nest is part of the outer one, and what is then left of that."""
    free = [part for part in mul(*outer.factors).free if part.sort == INT and part not in outer.ranges]
    for own in permutations(outer.ranges, len(inner.ranges)):
        if [outer.ranges[index] for index in own] != list(inner.ranges.values()):
            continue
        others = {index: ends for index, ends in outer.ranges.items() if index not in own}
        for chosen in permutations([*others, *sorted(free, key=hash)], len(unknowns)):
            values, rest = dict(zip(unknowns, chosen, strict=True)), list(outer.factors)
            renaming = values | dict(zip(inner.ranges, own, strict=True))
            for factor in inner.factors:
                if (same := next((f for f in rest if normal(f) is normal(substitute(factor, renaming))), None)) is None:
                    break
                rest.remove(same)
            else:
                if others and mul(*rest).free.isdisjoint(own):
                    yield values, _Nest(others, rest)


def _added_up(
    ground: Ground, context: Goal, claim: Term, ranges: list[tuple[Term, tuple[Term, ...]]]
) -> tuple[Term, Theorem] | None:
    """The comparison summed over the ranges, and its proof."""
    if not ranges:
        proof = context.holds(claim)
        return proof and (claim, proof)
    (index, (low, high)), *others = ranges
    if not (inner := _added_up(ground, context.assuming(between(low, index, high)), claim, others)):
        return None
    total = make(claim.op, *(make("sum", low, high, lam([index], side)) for side in inner[0].args))
    each = context.context.for_all(index, implies(between(low, index, high), inner[0]), inner[1])
    return total, context.showing(total).by(each, summed(low, high, index, inner[0]))


def _sources(scheme: Scheme) -> list[_Nest]:
    usable = scheme.conclusion.op in ("le", "eq") and scheme.unknowns and all(x.sort == INT for x in scheme.unknowns)
    return [_flattened(atom) for atom in gap(scheme.conclusion).atoms if atom.op == "sum"] if usable else []


def weighted_hypotheses(ground: Ground) -> Iterator[Offer]:
    schemes = [scheme for hypothesis in ground.goal.hypotheses for scheme in of_hypothesis(hypothesis)]
    sources = [(scheme, inner) for scheme in schemes for inner in _sources(scheme)]
    for total, age in ground.new_atoms("weighted", 2) if sources else ():
        if total.op != "sum" or not 1 < len((outer := _flattened(total)).ranges) <= _MAX_INDICES:
            continue
        for scheme, inner in sources:
            for values, rest in _embeddings(inner, sorted(scheme.unknowns, key=hash), outer):
                margin = mul(*rest.factors) * gap(substitute(scheme.conclusion, values)).term()
                claim = make(scheme.conclusion.op, ZERO, margin)
                if found := _added_up(ground, ground.goal, claim, list(rest.ranges.items())):
                    yield [found[1], *_simplified(ground, found[0])], age + 1
                    break


def _simplified(ground: Ground, comparison: Term) -> list[Theorem]:
    """The sums that an identity matrix leaves have one term each."""
    simplifier = simplifier_of(ground.goal.context)
    return list(simplifier.number(gap(comparison).term()).theorems)
