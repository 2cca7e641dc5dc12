"""Random nests of binders, each with a Python closure of its meaning, which has no de Bruijn index to get wrong.

Ranges depend on outer indices and may be empty, and recursions capture what is around them and need not terminate.
"""

import math
import random
from contextlib import suppress
from fractions import Fraction

from reference import seeds

from lemmacheck.checkers.kernel import Rejected
from lemmacheck.checkers.kernel.evaluation import evaluate
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.claims.core.signature import INT, SEQUENCE
from lemmacheck.claims.core.terms import (
    and_,
    between,
    eq,
    exists,
    fresh,
    ite,
    lam,
    le,
    lt,
    make,
    num,
    or_,
    substitute,
    var,
)
from lemmacheck.claims.theories.operations import written_out

NAMES = [var("m", INT), var("n", INT)]
FOLDS = {"sum": sum, "prod": math.prod, "largest": lambda values: max(values, default=0)}


def index(pick, indices):
    name, offset = pick(indices), pick([-1, 0, 0, 1])
    return pick([(name + offset, lambda at: at[name] + offset), (num(offset), lambda at: offset)])


def number(pick, depth, indices, sequences):
    (low, first), (high, last), i, s = index(pick, indices), index(pick, indices), fresh(INT), fresh(SEQUENCE)
    if not depth:
        name = pick([None, *sequences, *sequences])
        return (name(high), lambda at: at[name](last(at))) if name else (high / 2, lambda at: Fraction(last(at), 2))

    def part(more_indices=(), more_sequences=()):
        return number(pick, pick([depth - 1, depth // 2]), [*indices, *more_indices], [*sequences, *more_sequences])

    def entries(f, at):
        return [f(at | {i: k}) for k in range(first(at), last(at) + 1)]

    match kind := pick([*FOLDS, "sum", "quotient", "exists", "sup", "redex", "fix"]):
        case "quotient":
            (a, f), (b, g) = part(), part()
            return a**2 / b + a, lambda at: (Fraction(f(at)) ** 2 / g(at) if g(at) else 0) + f(at)
        case "exists":
            (a, f), (b, g) = part([i]), part()
            found = exists([i], and_(lt(low - Fraction(1, 2), i), le(i, high), lt(b, a)))
            return ite(found, b, 3), lambda at: g(at) if any(g(at) < entry for entry in entries(f, at)) else 3
        case "sup":
            (a, f), y = part([i]), fresh()
            members = lam([y], or_(eq(y, low), exists([i], and_(between(low, i, high), eq(y, a)))))
            return make("sup", members), lambda at: max([first(at), *entries(f, at)])
        case "redex":
            (a, f), (b, g) = part([], [s]), part([i])
            return lam([s], a)(lam([i], b)), lambda at: f(at | {s: lambda k: g(at | {i: k})})
        case "fix":
            a, f = part([i], [s])

            def call(at, k):
                return f(at | {i: k, s: lambda j: call(at, j) if 0 <= j < k else 0})

            return make("fix", lam([s, i], a), data=0)(high), lambda at: call(at, last(at))
    a, f = part([i])
    return make(kind, low, high, lam([i], a)), lambda at: FOLDS[kind](entries(f, at))


def test_evaluating_normalising_and_writing_out_keep_the_value():
    compared = 0
    for seed in seeds(150):
        pick = random.Random(seed).choice
        term, meaning = number(pick, 3, NAMES, [])
        at = {name: pick([-1, 0, 2, 3]) for name in NAMES}
        values, expected = {name: num(k) for name, k in at.items()}, num(meaning(at))
        closed = substitute(term, values)
        assert evaluate(closed) is expected, seed
        for form in (normal, written_out):
            for changed in (form(closed), substitute(form(term), values)):
                with suppress(Rejected):  # The normal form of a set no longer lists its members.
                    assert evaluate(changed) is expected, seed
                    compared += 1
    assert compared > 400
