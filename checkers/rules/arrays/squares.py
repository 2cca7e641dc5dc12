"""Sums of squares of arrays: a network that is cut in two is an inner product, which its halves' squares bound."""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice
from typing import Final, NamedTuple

from lemmacheck.checkers import facts
from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.matching import matches
from lemmacheck.checkers.engine.proofs import assumptions, conclusions, instance, later
from lemmacheck.checkers.engine.shapes import Range, closed_parts, generic_point
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.rules.arrays.algebra import Algebra
from lemmacheck.checkers.rules.arrays.equations import Conditional, deduced, generalised
from lemmacheck.checkers.rules.arrays.networks import leaves, nested, product, ranges
from lemmacheck.claims.core.signature import SEQUENCE
from lemmacheck.claims.core.terms import ONE, Term, fresh, lam, le, mul

_MAX_ENTRIES: Final = 8
_MAX_CUTS: Final = 6


class _Cut(NamedTuple):
    """The network is the sum of `left * right` over the shared ranges."""

    left: Term
    right: Term
    shared: list[Range]


def _cuts(entries: Sequence[Term], summed: Sequence[Range]) -> Iterator[_Cut]:
    """Into halves of about as many entries, which share as few indices as can be."""
    places, count = range(len(entries)), len(entries)
    chosen = (
        [some for some in combinations(places, count // 2) if count % 2 or 0 in some]
        if 1 < count <= _MAX_ENTRIES
        else []
    )
    halves = [([entries[k] for k in some], [entries[k] for k in places if k not in some]) for some in chosen]
    shared = [[own for own in summed if own.variable in mul(*one).free & mul(*other).free] for one, other in halves]
    for both, common in zip(halves, shared, strict=True):
        if len(common) == min(map(len, shared)):
            inner = [[own for own in summed if own.variable in mul(*half).free and own not in common] for half in both]
            yield _Cut(product(nested(inner[0], both[0])), product(nested(inner[1], both[1])), common)


def _forms(goal: Goal) -> Iterator[tuple[str, dict[str, Term]]]:
    """The facts that a quadratic form in x is not negative, each with a matrix of the goal and its sizes."""
    parts = list(closed_parts(goal.claim, *goal.hypotheses))
    has_norms = any(part.op == "opnorm" for part in parts)
    for part in parts:
        if part.op == "named" and part.data == "psd" and part in goal.hypotheses:
            yield "psd_form", {"n": part.args[1], "A": part.args[2]}
            yield from [("cocoercivity", {"n": part.args[1], "A": part.args[2]})] * has_norms
        elif part.op == "opnorm":
            yield "squared_stretch", dict(zip("mnA", part.args, strict=True))
            yield from [("rayleigh_bound", {"n": part.args[1], "A": part.args[2]})] * (part.args[0] is part.args[1])


def _added_up(bound: Conditional, over: Sequence[Range]) -> Conditional:
    for own in reversed(over):
        total = own.over(bound.formula.args[1])
        law = instance("term_below_sum", a=total.args[2], low=own.low, high=own.high)
        each = generalised(bound, own.variable, own[1:])
        bound = Conditional(le(0, total), later(deduced, le(0, total), [each], law))
    return bound


def _at(algebra: Algebra, fact: str, values: dict[str, Term], x: Term) -> Iterator[Conditional]:
    if (guards := algebra.scope.all_hold(*assumptions(fact, **values))) is not None:
        for form in conclusions(fact, **values, x=x):
            yield Conditional(form, later(deduced, form, guards, instance(fact, **values, x=x)))


def _sum_and_difference(u: Term, v: Term) -> list[Term]:
    indices = generic_point(u)
    return [lam(indices, u(*indices) + sign * v(*indices)) for sign in (1, -1)]


def _beside(
    algebra: Algebra, entries: list[Term], summed: list[Range], fact: str, values: dict[str, Term]
) -> Iterator[Conditional]:
    """The form at the vectors that stand on either side of the matrix."""
    columns = {own.variable for own in summed if own[1:] == (ONE, values["n"])}
    for entry in dict.fromkeys(entry for entry in entries if not columns.isdisjoint(entry.args[-2:])):
        ends = [own.variable for own in summed if own.variable in entry.args[-2:]]
        readings = (algebra.normalised(values["A"](*order)).right for order in (ends, ends[::-1]))
        if len(ends) != 2 or algebra.normalised(entry).right not in readings:
            continue
        (rest := list(entries)).remove(entry)
        for *halves, shared in islice(_cuts(rest, [own for own in summed if own.variable not in ends]), _MAX_CUTS):
            sides = [([i for i in ends if i in half.free], half) for half in halves]
            vectors = [lam(own, half) for own, half in sides if len(own) == 1 and own[0] in columns]
            for x in _sum_and_difference(*vectors) if len(vectors) == 2 and fact == "psd_form" else vectors:
                yield from (_added_up(bound, shared) for bound in _at(algebra, fact, values, x))


def _square(summed: Sequence[Range], entry: Term) -> Conditional:
    square = product(nested(summed, [entry**2]))
    return Conditional(le(0, square), later(rules.sign, square))


def completed(goal: Goal, algebra: Algebra) -> Iterator[Conditional]:
    """Completing the square: a form that the claim has at two vectors, at their sum and at their difference."""
    totals, x = [part for part in closed_parts(goal.claim) if part.op == "sum"], fresh(SEQUENCE)

    def at_pairs(form: Term) -> Iterator[Term]:
        vectors = dict.fromkeys(
            found[x] for total in totals for found in islice(matches(form, total, frozenset([x]), {}), 1)
        )
        return (w for u, v in islice(combinations(vectors, 2), _MAX_CUTS) for w in _sum_and_difference(u, v))

    for own in dict.fromkeys(algebra.scope.index(total.args[0], total.args[1], total.free) for total in totals):
        yield from (_square([own], w(own.variable)) for w in at_pairs(own.over(x(own.variable) ** 2)))
    for fact, values in _forms(goal):
        for w in at_pairs(conclusions(fact, **values, x=x)[0].args[1]) if fact == "psd_form" else ():
            yield from _at(algebra, fact, values, w)


def nonnegative(goal: Goal, algebra: Algebra, name: Term) -> Iterator[Conditional]:
    """For a network <U, V>, that |U + V|^2 and |U - V|^2 are not negative; and the like with a matrix between."""
    network = algebra.scope.read(name)
    summed, entries = list(ranges(*network)), list(leaves(*network))
    if any(own.variable in end.free for own in summed for other in summed for end in other[1:]):
        return
    for left, right, shared in islice(_cuts(entries, summed), _MAX_CUTS):
        yield from (_square(shared, entry) for entry in _sum_and_difference(left, right))
    for fact, values in _forms(goal):
        yield from _beside(algebra, entries, summed, fact, values) if facts.available(fact) else ()
