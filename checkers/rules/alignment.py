"""Generalised congruence, as Mathlib's `gcongr`: a line of a paper differs from the one before in a few places.

The sides are aligned, what they share is cancelled, and monotonicity leads down to where they differ.
Samples say how far.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Final, NamedTuple

from lemmacheck.checkers.engine import views
from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.proofs import required
from lemmacheck.checkers.engine.registry import algorithm
from lemmacheck.checkers.engine.shapes import FOLDS, is_reciprocal, size
from lemmacheck.checkers.kernel import Theorem
from lemmacheck.checkers.rules.conditions import is_outermost
from lemmacheck.checkers.rules.estimation.monotonicity import Passage, generally, of_parts, passages, rearranged
from lemmacheck.checkers.rules.estimation.operations import factors, skeleton
from lemmacheck.checkers.rules.estimation.scope import Scope
from lemmacheck.claims.core.terms import ONE, Term, add, and_, implies, le, lt, make, mul, subterms

_LONG_LINE: Final = 60
#: Of a common part that is worth a descent.
_LEAST_SIZE: Final = 3


class _Alignment(NamedTuple):
    """If the passage's parts are at most their counterparts, then so is `small` at most what it makes of those."""

    small: Term
    passage: Passage
    counterparts: Sequence[Term]


@cache
def _key(term: Term) -> object:
    """The same for all orders of its terms and factors."""
    if term.op in ("add", "mul") and (parts := views.summands(term)):
        return frozenset(tuple(sorted(hash(_key(factor)) for factor in factors(part))) for part in parts)
    return term


def _cancelled(ours: Sequence[Term], theirs: Sequence[Term]) -> tuple[list[Term], list[Term], list[Term]]:
    """What they share, and what is left of each."""
    shared, own, others = [], [], list(theirs)
    for part in ours:
        if (same := next((other for other in others if _key(other) == _key(part)), None)) is None:
            own.append(part)
        else:
            shared.append(part)
            others.remove(same)
    return shared, own, others


def _likeness(first: Term, second: Term) -> int:
    """The size of what they share; or of the whole, if they differ only in their variables."""
    shared = {part for part in subterms(first) if part.op != "num"}.intersection(subterms(second))
    return len(shared) + (size(first) if first.args and skeleton(first) == skeleton(second) else 0)


def _pairings(op: str, ours: Sequence[Term], theirs: Sequence[Term]) -> Iterator[list[tuple[Term, Term]]]:
    """The most alike together, and the rest in one pair. Then all in one pair."""
    own, others, pairs = list(ours), list(theirs), []
    ranked = sorted(((_likeness(a, b), a, b) for a in own for b in others), key=lambda entry: -entry[0])
    for likeness, a, b in ranked:
        if likeness and a in own and b in others:
            pairs.append((a, b))
            own.remove(a)
            others.remove(b)
    pairs += [(make(op, *own), make(op, *others))] if own or others else []
    yield from [pairs] if len(pairs) > 1 else []
    yield [(make(op, *ours), make(op, *theirs))]


def _signed(small: Term, large: Term) -> tuple[list[Term], list[Term]]:
    """The terms of the sides, once those that are subtracted have changed sides."""
    sides: tuple[list[Term], list[Term]] = [], []
    for side, whole in enumerate((small, large)):
        for part in views.summands(whole):
            is_subtracted = views.coefficient_of(part)[0] < 0
            sides[side ^ is_subtracted].append(views.tidied(-part) if is_subtracted else part)
    return sides


def _alignments(scope: Scope, small: Term, large: Term) -> Iterator[_Alignment]:
    if small.op in ("add", "mul") or large.op in ("add", "mul"):
        yield from _as_polynomials(scope, small, large)
    elif is_reciprocal(small) and is_reciprocal(large):
        yield _of_reciprocals(scope, small.args[0], large.args[0])
    elif (small.op, small.data) == (large.op, large.data) and small.op not in ("apply", "named"):
        for passage in passages(scope, small, large):
            theirs = large.args[: len(passage.parts)]
            if small.op in FOLDS:
                theirs = (large.args[2](scope.index(*small.args[:2], small, large)),)
            if len(theirs) == len(passage.parts) and passage.combine(*theirs) is large:
                yield _Alignment(small, passage, theirs)


def _of_reciprocals(scope: Scope, x: Term, y: Term) -> _Alignment:
    def law(a: Term, b: Term) -> Term:
        return implies(and_(lt(0, b), le(b, a)), le(1 / a, 1 / b))

    return _Alignment(1 / x, Passage([y], lambda _: 1 / y, lambda *_: generally(scope.goal, law, x, y), lt(0, y)), [x])


def _as_polynomials(scope: Scope, small: Term, large: Term) -> Iterator[_Alignment]:
    """Term by term, and then factor by factor."""
    _, ours, theirs = _cancelled(*_signed(small, large))
    for pairs in _pairings("add", ours, theirs):
        if len(pairs) > 1:
            yield _paired(scope, "add", pairs)
    left, right = add(*ours), add(*theirs)
    shared, ours, theirs = _cancelled(*([f for f in views.factors(side) if f is not ONE] for side in (left, right)))
    for pairs in _pairings("mul", ours, theirs):
        if len(pairs) > 1 or any(factor.op != "num" for factor in shared):
            yield _paired(scope, "mul", [(mul(*shared), mul(*shared)), *pairs] if shared else pairs)
    # The normal form would cancel these too, but a long line is not to be normalised.
    is_inner = small is not scope.goal.claim.args[0]
    if size(small + large) - size(left + right) >= (_LEAST_SIZE if is_inner else _LONG_LINE // 2):
        yield _paired(scope, "add", [(left, right)])


def _paired(scope: Scope, op: str, pairs: Sequence[tuple[Term, Term]]) -> _Alignment:
    ours, theirs = zip(*pairs, strict=True)
    passage = of_parts(scope, op, ours)
    moving = [a for a, b in pairs if a is not b]
    signs = and_(*(le(0, a) for a, b in pairs if op == "mul" and (a is b or len(moving) > 1)))
    return _Alignment(make(op, *ours), passage._replace(guard=signs), theirs)


def _descended(scope: Scope, small: Term, large: Term) -> Theorem | None:
    """None if the sides have no alignment that samples bear out. Raises Stuck if a small goal is not proved."""
    scope.goal.budget.check()
    for same, passage, counterparts in _alignments(scope, small, large):
        claims = [scope.showing(claim) for claim in map(le, passage.parts, counterparts)]
        if all(claim.is_likely() for claim in claims) and scope.is_likely(passage.guard):
            proofs = [_proved(scope, claim) for claim in claims]
            aligned = le(same, passage.combine(*counterparts))
            reasons = [*passage.reasons(counterparts, proofs), rearranged(implies(aligned, le(small, large)))]
            return scope.showing(le(small, large)).by(*reasons, *scope.granted(passage.guard), *proofs)
    return None


def _proved(scope: Scope, goal: Goal) -> Theorem:
    return required(
        (goal.claim.op == "le" and _descended(scope, *goal.claim.args)) or goal.prove(), "a subgoal is not proved"
    )


def _shares_much(goal: Goal) -> bool:
    small, large = goal.claim.args
    return any(size(part) >= _LEAST_SIZE for part in set(subterms(small)).intersection(subterms(large)))


@algorithm(
    39,
    on=["le"],
    when=lambda goal: is_outermost(goal) and _shares_much(goal),
    sooner={3.95: lambda goal: size(goal.claim) >= _LONG_LINE},
    nests="never",
    is_logic=True,
    share=0.6,
    explains=True,
)
def aligning(goal: Goal) -> Theorem | None:
    is_blind = goal.context.search.samples.is_blind(goal.context, goal.claim)
    return None if is_blind else _descended(Scope(goal), *goal.claim.args)
