"""Facts that evaluate a finite sum or product, or relate it to one over another range."""

from collections.abc import Iterator
from itertools import permutations

from lemmacheck.checkers.engine.proofs import known
from lemmacheck.checkers.engine.shapes import throughout
from lemmacheck.checkers.kernel import Theorem
from lemmacheck.checkers.kernel.normal import normal, polynomial
from lemmacheck.checkers.kernel.polynomial import monomial_term
from lemmacheck.checkers.rules.saturation.folds import written_sums
from lemmacheck.checkers.rules.saturation.ground import Ground, Offer
from lemmacheck.checkers.symbolic.antiderivatives import common_ratio, summed_by_parts
from lemmacheck.claims.core.binders import opened
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import (
    ONE,
    ZERO,
    Term,
    eq,
    fresh,
    function,
    lam,
    make,
    num,
    substitute,
    subterms,
)


def ranges(ground: Ground) -> Iterator[Offer]:
    """Folds of one term over two ranges are split to meet, after a shift if that makes their terms the same."""
    folds = [*ground.with_op("sum", 2), *ground.with_op("prod", 2)]
    for fold in folds:
        low, high, body = fold.args
        if ground.first("empty", fold):
            yield known("empty_sum", a=body, low=low, high=high), 3
    for first, second in permutations(folds, 2):
        if first.op == second.op and ground.first("ranges", first, second):
            yield from ((theorems, ground.age(first, second) + 1) for theorems in _meeting(first, second))


def _reads_apart(first: Term, second: Term) -> bool:
    """Whether a shift could matter: the sums start at different indices, or one reads its term at an offset."""
    places = (place for part in subterms(first, second) if part.op == "apply" for place in part.args[1:])
    offsets = (
        part for part in subterms(first, second) if part.op == "add" and any(arg.op == "bound" for arg in part.args)
    )
    return first.args[0] is not second.args[0] or any(offsets) or any(place.loose and place.args for place in places)


def _meeting(first: Term, second: Term) -> Iterator[list[Theorem]]:
    (low, high, body), (other_low, other_high, other_body) = first.args, second.args
    if body is other_body:
        if polynomial(high - other_high).term() is ONE and low is other_low:
            yield known("last_term", a=body, low=low, high=high)
        elif high is not other_high and not _evidently_below(high, other_high):
            yield known("split_range", a=body, low=low, middle=other_high, high=high)
        elif high is other_high and not _evidently_below(other_low, low):
            yield known("split_range", a=body, low=low, middle=other_low - 1, high=high)
    elif first.op == "sum" and body.free ^ other_body.free <= low.free | other_low.free and _reads_apart(first, second):
        for step in dict.fromkeys([ONE, num(-1), normal(low - other_low)]):
            moved = polynomial(make("sum", other_low, other_high, function([INT], lambda i, k=step: body(i + k))))
            if step is not ZERO and second in moved.atoms and body.free:
                yield known("shift_range", a=body, low=low, high=high, step=step)
        if (
            second
            in polynomial(
                make("sum", other_low, other_high, function([INT], lambda i: body(low + other_high - i)))
            ).atoms
        ):
            yield known("reversed_range", a=body, low=low, high=high, c=low + other_high)
        if (width := _stride(other_body)) and (rows := normal((high - low + 1) / width)).sort == INT:
            yield known("sum_by_rows", a=body, low=low, m=rows, w=width)


def _stride(body: Term) -> Term | None:
    """The numeral by which a sum's term multiplies the index where it reads an array."""
    places = (place for part in subterms(body) if part.op == "apply" for place in part.args[1:])
    products = (part for part in subterms(*places) if part.op == "mul" and part.args[-1].op == "bound")
    return next((part.args[0] for part in products if part.args[0].op == "num" and part.args[0].data > 1), None)


def telescopes(ground: Ground) -> Iterator[Offer]:
    """For the part of a sum's term that is a difference of neighbours."""
    for total in written_sums(*ground.inputs, *(theorem.formula for theorem in ground.theorems)):
        if ground.first("telescope", total):
            low, high, body = total.args
            index = fresh(INT)
            p = polynomial(body(index))
            parts = [lam([index], c * monomial_term(m)) for m, c in p if index in monomial_term(m).free]
            upper = [
                part(index)
                for part in parts
                if all(p.coefficients.get(m) == -c for m, c in polynomial(part(index - 1)))
            ]
            if upper:
                yield known("telescope", a=lam([index], make("add", *upper)), low=low, high=high), 0


def closed_forms(ground: Ground) -> Iterator[Offer]:
    """A power of the index, times a power of a number, sums to a term of the same kind."""
    for total, age in ground.new_atoms("closed form", 1):
        if total.op == "sum" and not total.args[2].free:
            (low, high, _), (index, entry) = total.args, opened(total.args[2])
            if primitive := summed_by_parts(entry, index):
                yield (
                    known("telescope", a=lam([index], substitute(primitive, {index: index + 1})), low=low, high=high),
                    age + 1,
                )


def geometric(ground: Ground) -> Iterator[Offer]:
    for total, age in ground.new_atoms("geometric", 1):
        for name, direction in (("geometric_sum", 1), ("geometric_sum_backwards", -1)) if total.op == "sum" else ():
            (low, high, body), index = total.args, fresh(INT)
            (factors, _), *others = polynomial(body(direction * index))
            if not others and factors and (r := common_ratio(factors, index)) is not None:
                earlier, later = (body(index), body(index + 1))[::direction]
                if proof := ground.holds(throughout(low, high - 1, lam([index], eq(later, r * earlier)))):
                    yield [proof, *known(name, a=body, r=r, low=low, high=high)], age
                    break


def _evidently_below(first: Term, second: Term) -> bool:
    return (difference := polynomial(second - first)).is_constant and difference.constant > 0
