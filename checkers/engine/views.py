"""Ways to read a term as a sum or a product that keep its parts as they were written."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache

from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.claims.core.binders import opened
from lemmacheck.claims.core.signature import INT, Arrow
from lemmacheck.claims.core.terms import Term, add, fresh, lam, make, mul, num, rebuild


def unlabelled(term: Term) -> Term:
    while term.op == "named":
        term = term.args[0]
    return term


def _flat(op: str, term: Term) -> Iterator[Term]:
    for part in term.args if term.op == op else (term,):
        yield from _flat(op, part) if part.op == op else (part,)


def coefficient_of(term: Term) -> tuple[Fraction, Term]:
    """The number in front of a product, and the rest."""
    product = mul(*_flat("mul", term))
    if product.op == "num":
        return product.data, num(1)
    if product.op == "mul" and product.args[0].op == "num":
        return product.args[0].data, mul(*product.args[1:])
    return Fraction(1), product


@cache
def summands(term: Term) -> tuple[Term, ...]:
    """With numbers multiplied into brackets, and like terms collected."""
    collected: dict[Term, tuple[Fraction, Term]] = {}
    for part in _flat("add", term):
        scale, rest = coefficient_of(part)
        for own, core in map(coefficient_of, summands(rest) if rest.op == "add" else (rest,)):
            key = normal(core) if core.op == "apply" else core
            earlier, first = collected.get(key, (Fraction(0), core))
            collected[key] = earlier + scale * own, first
    return tuple(mul(num(scale), core) for scale, core in collected.values() if scale)


def tidied(term: Term) -> Term:
    return add(*summands(term))


@cache
def factors(term: Term) -> tuple[Term, ...]:
    """Those of a product, or those that the terms of a sum share and then what is left of it."""
    parts = summands(term)
    if len(parts) < 2:
        return tuple(_flat("mul", add(*parts)))
    rests, shared = [list(_flat("mul", part)) for part in parts], []
    for factor in tuple(rests[0]):
        if all(factor in rest for rest in rests):
            shared.append(factor)
            for rest in rests:
                rest.remove(factor)
    return (*shared, add(*(mul(*rest) for rest in rests)))


@cache
def as_one_sum(term: Term) -> Term | None:
    """A combination of sums over one range, as the sum of the combination."""
    index, entries, ranges = fresh(INT), [], set()
    for part in summands(term):
        others = list(_flat("mul", part))
        if (total := next((factor for factor in others if factor.op == "sum"), None)) is None:
            return None
        others.remove(total)
        entries.append(mul(*others, total.args[2](index)))
        ranges.add((normal(total.args[0]), normal(total.args[1])))
    return make("sum", *ranges.pop(), lam([index], add(*entries))) if len(ranges) == 1 else None


def replacing(term: Term, position: int, part: Term) -> Term:
    return rebuild(term, [*term.args[:position], part, *term.args[position + 1 :]])


def hybrids(first: Term, second: Term) -> Iterator[Term]:
    """What is added and subtracted to compare two terms of one shape: the first, with one part from the second."""
    if _shape(first) != _shape(second):
        return
    if first.op == "lam":
        index, body = opened(first)
        yield from (lam([index], hybrid) for hybrid in hybrids(body, second(index)))
    elif first.op in ("mul", "sum", "apply"):
        differing = _differing(first.args, second.args)
        if len(differing) > 1 and first.op != "sum":
            yield from (replacing(first, k, second.args[k]) for k in differing if k or first.op == "mul")
        elif len(differing) == 1:
            (k,) = differing
            yield from (replacing(first, k, hybrid) for hybrid in hybrids(first.args[k], second.args[k]))


def _shape(term: Term) -> object:
    return term.op, term.data, [arg.sort if isinstance(arg.sort, Arrow) else None for arg in term.args]


def _differing(first: Sequence[Term], second: Sequence[Term]) -> list[int]:
    return [k for k, (a, b) in enumerate(zip(first, second, strict=True)) if a is not b]
