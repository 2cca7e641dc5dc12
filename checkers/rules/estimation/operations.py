"""Reads an array as one operation on smaller ones: as it is written, and by adding and subtracting a term.

Arrays are functions of their indices, so a product is a sum over an index. A reading is only a guess: whoever uses it
has the kernel compare the entries.
"""

from collections.abc import Iterator, Sequence
from functools import cache, reduce
from itertools import count, islice
from typing import Final, Literal, NamedTuple
from zlib import crc32

from lemmacheck.checkers.engine import views
from lemmacheck.checkers.engine.shapes import fixed_and_moving
from lemmacheck.checkers.kernel.polynomial import Monomial, Polynomial, monomial, monomial_term
from lemmacheck.checkers.rules.estimation.norms import AXES, arrays_in
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import ONE, ZERO, Term, add, eq, lam, make, mul, num, subterms, uncurry, var

_INNER: Final = var("%inner", INT)


class Operation(NamedTuple):
    """`same` only writes the array in another way."""

    name: Literal["same", "sum", "multiple", "hadamard", "outer", "product", "total", "diagonal"]
    operands: tuple[Term, ...]


def _axes(array: Term) -> tuple[Term, ...]:
    return AXES[: len(uncurry(array.sort)[0])]


def factors(term: Term) -> list[Term]:
    scale, rest = views.coefficient_of(term)
    return [factor for factor in (num(scale), *(rest.args if rest.op == "mul" else [rest])) if factor is not ONE]


def is_image(entry: Term) -> bool:
    """Whether it is a function of other entries."""
    core = views.coefficient_of(entry)[1]
    return core.op not in ("sum", "mul") and any(map(arrays_in, core.args[core.op == "apply" :]))


@cache
def operations(array: Term) -> tuple[Operation, ...]:
    axes = _axes(array)
    parts = views.summands(array(*axes))
    found = _of_sum(axes, parts) if len(parts) > 1 else _of_product(axes, add(*parts))
    return tuple(dict.fromkeys(found))


def _entrywise(name: Literal["same", "sum", "hadamard"], axes: Sequence[Term], *entries: Term) -> Operation:
    return Operation(name, tuple(lam(axes, entry) for entry in entries))


# Sums


def _of_sum(axes: Sequence[Term], parts: Sequence[Term]) -> Iterator[Operation]:
    """The first term is split off, together with the one that is most like it."""
    first, *others = parts
    if len(others) > 1 and _likeness(first, partner := max(others, key=lambda part: _likeness(first, part)))[0]:
        others.remove(partner)
        first += partner
    elif len(others) == 1:
        yield from _of_pair(axes, *parts)
    yield _entrywise("sum", axes, first, add(*others))


@cache
def skeleton(term: Term) -> int:
    """A hash that ignores which variables and numbers it has."""
    return hash((crc32(term.op.encode()) if term.args else 0, *map(skeleton, term.args)))


def _likeness(first: Term, second: Term) -> tuple[int, ...]:
    (a, p), (b, q) = views.coefficient_of(first), views.coefficient_of(second)
    shared = len({part for part in subterms(p) if part.args}.intersection(subterms(q)))
    return p.op == q.op and (a == -b or shared > 0), a == -b, skeleton(p) == skeleton(q), shared


def _of_pair(axes: Sequence[Term], first: Term, second: Term) -> Iterator[Operation]:
    """Common factors come out. Of the others, one is swapped at a time: a b - c d = (a - c) b + c (b - d)."""
    (a, p), (b, q) = views.coefficient_of(first), views.coefficient_of(second)
    ends = p.args[:2] if p.op == q.op == "sum" and p.args[:2] == q.args[:2] else ()
    ours, theirs = (factors(term.args[2](_INNER) if ends else term) for term in (p, q))
    common = []
    for factor in (factor for factor in tuple(ours) if factor in theirs):
        common.append(factor)
        ours.remove(factor)
        theirs.remove(factor)

    def whole(*items: Term) -> Term:
        product = mul(num(a), *common, *map(views.tidied, items))
        return make("sum", *ends, lam([_INNER], product)) if ends else product

    if a == -b and len(ours) == len(theirs) > 1:
        indices = (*axes, _INNER)
        (x, *xs), (y, *ys) = (sorted(own, key=lambda f: [k in f.free for k in indices]) for own in (ours, theirs))
        for before, after in ((y, xs), (x, ys)):
            yield _entrywise("sum", axes, whole(x - y, *after), whole(before, mul(*xs) - mul(*ys)))
    elif common or ends:
        yield _entrywise("same", axes, whole(mul(*ours) + num(b / a) * mul(*theirs)))


# Products


def _pulled_out(factor: Term) -> list[Term]:
    """The factors of a sum's term that lack its index, and the sum of the others."""
    inner = factors(factor.args[2](_INNER)) if factor.op == "sum" else []
    if not (varying := [part for part in inner if _INNER in part.free]) or varying == inner:
        return [factor]
    return [*(part for part in inner if part not in varying), views.replacing(factor, 2, lam([_INNER], mul(*varying)))]


def _singled(items: Sequence[Term]) -> Iterator[tuple[Term, Term]]:
    """Each factor, with the product of the others."""
    for k, factor in enumerate(items if len(items) > 1 else ()):
        yield factor, mul(*items[:k], *items[k + 1 :])


def _of_product(axes: Sequence[Term], entry: Term) -> Iterator[Operation]:
    items = [part for factor in factors(entry) for part in _pulled_out(factor)]
    scale = [factor for factor in items if factor.free.isdisjoint(axes)] if axes else items[:-1][:1]
    if scale:
        rest = items[1:] if not axes else [factor for factor in items if factor not in scale]
        yield Operation("multiple", (mul(*scale), lam(axes, mul(*rest))))
    elif len(axes) == 2 and items and not any(factor.free.issuperset(axes) for factor in items):
        yield Operation("outer", tuple(lam([k], mul(*(f for f in items if k in f.free))) for k in axes))
    elif len(items) > 1:
        yield from (_entrywise("hadamard", axes, *pair) for pair in _singled(items))
    elif items and items[0].op == "sum":
        yield from _of_total(axes, items[0])
    elif len(axes) == 2 and entry.op == "ite" and (entry.args[0], entry.args[2]) == (eq(*axes), ZERO):
        yield Operation("diagonal", (lam(axes[:1], lam(axes[1:], entry.args[1])(axes[0])),))


def _of_total(axes: Sequence[Term], total: Term) -> Iterator[Operation]:
    low, high, body = total.args
    items, rows, columns = factors(body(_INNER)), axes[:1], axes[1:]
    splits = list(_singled(items))
    if axes:
        left, right = ([f for f in items if (axes[0] in f.free) == side] for side in (True, False))
        splits = [(mul(*left), mul(*right))] if right and mul(*left).free.isdisjoint(columns) else []
    for x, y in splits if low is ONE else ():
        yield Operation("product", (high, lam([*rows, _INNER], x), lam([_INNER, *columns], y)))
    yield Operation("total", (low, high, lam([_INNER, *axes], body(_INNER))))


@cache
def regroupings(array: Term) -> tuple[Term, ...]:
    """A product of three arrays or more, with each of its multiplications as the last."""
    axes, numbers = _axes(array), count()
    waiting, items, sizes = factors(array(*axes)), list[Term](), dict[Term, Term]()
    while waiting:
        factor = waiting.pop(0)
        if factor.op == "sum" and factor.args[0] is ONE and factor.args[1].free.isdisjoint(sizes):
            sizes[index := var(f"%inner{next(numbers)}", INT)] = factor.args[1]
            waiting[:0] = factors(factor.args[2](index))
        else:
            items.append(factor)

    def ending_with(last: Term) -> Term:
        left = items
        for index in [*(index for index in reversed(sizes) if index is not last), last]:
            summed = mul(*(factor for factor in left if index in factor.free))
            left = [*(f for f in left if index not in f.free), make("sum", ONE, sizes[index], lam([index], summed))]
        return lam(axes, mul(*left))

    return tuple(dict.fromkeys(map(ending_with, sizes))) if len(sizes) > 1 else ()


# Adding and subtracting a known array


@cache
def expanded(entry: Term, depth: int = 0) -> Polynomial:
    """Multiplied out. Unlike the normal form it exchanges no sums, which is dear, and leaves activations whole."""
    if entry.op == "num":
        return Polynomial.number(entry.data)
    if entry.op == "add":
        return Polynomial.total(expanded(part, depth) for part in entry.args)
    if entry.op == "mul":
        return reduce(Polynomial.free_product, (expanded(part, depth) for part in entry.args))
    if entry.op != "sum":
        return Polynomial.of((entry, 1))
    index, terms = var(f"%depth{depth}", INT), []
    for items, coefficient in expanded(entry.args[2](index), depth + 1):
        outside, inside = fixed_and_moving(items, index)
        total = views.replacing(entry, 2, lam([index], monomial_term(inside)))
        terms.append((monomial([*outside, (total, 1)]), coefficient))
    return Polynomial(terms)


def _by_arrays(entry: Term, axes: Sequence[Term]) -> dict[Monomial, Polynomial]:
    """The coefficient of each product of arrays in it."""
    found: dict[Monomial, Polynomial] = {}
    for items, coefficient in expanded(entry):
        word = tuple(f for f in items if arrays_in(f[0]) or f[0].free.intersection(axes))
        scale = Polynomial([(tuple(factor for factor in items if factor not in word), coefficient)])
        found[word] = found.get(word, Polynomial()) + scale
    return found


def leading(parts: Sequence[Term]) -> Sequence[Term]:
    """The terms of a sum with which a known array has to start. Any would do, but would give each result many times."""
    return parts if len(parts) <= 2 else parts[:1]


def remainder(array: Term, known: Term, may_grow: bool) -> Iterator[Operation]:
    """The array as a multiple of one with the known entry, plus a rest.

    Unless it `may_grow`, the rest is no longer. That of a product with brackets is shorter, or swaps would never end.
    """
    axes = _axes(array)
    parts = views.summands(array(*axes))
    whole, theirs = _by_arrays(add(*parts), axes), _by_arrays(known, axes)
    shared = (word for word in _by_arrays(add(*leading(parts)), axes) if word and word in theirs and word in whole)
    for word in islice(shared, 1):
        if theirs[word].is_constant:
            scale = whole[word].scaled(1 / theirs[word].constant).term()
        else:
            scale = num(whole[word].leading / theirs[word].leading)
        rest = expanded(add(*parts, -scale * known))
        length, most = len(_by_arrays(rest.term(), axes)), len(whole) - (len(parts) == 1 < len(whole))
        if not rest:
            yield from [Operation("multiple", (scale, lam(axes, known)))] if scale is not ONE else []
        elif length <= most or (may_grow and whole.keys() <= theirs.keys()):
            terms = views.summands(add(*parts, -scale * known))
            written = add(*(term for term in terms if any(m in rest.coefficients for m, _ in expanded(term))))
            is_kept = sum(len(expanded(term)) for term in views.summands(written)) == len(rest)
            yield _entrywise(
                "sum", axes, scale * known, written if is_kept and not expanded(written) - rest else rest.term()
            )
