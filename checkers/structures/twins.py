"""Differential verification: a network is compared with itself at another input, unit by unit.

Relaxing the two copies apart loses that they move together, which is all that monotonicity or robustness rests on.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache, partial
from itertools import permutations

from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.proofs import Proof, Stuck, force
from lemmacheck.checkers.engine.shapes import replaced
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.kernel.circuits import circuit_of
from lemmacheck.checkers.rules.estimation.monotonicity import generally
from lemmacheck.claims.core.signature import REAL
from lemmacheck.claims.core.terms import (
    FALSE,
    TRUE,
    Term,
    add,
    and_,
    implies,
    le,
    make,
    maximum,
    not_,
    num,
    rebuild,
    subterms,
    var,
)


@cache
def _shape(term: Term) -> Term:
    return var("%input", term.sort) if term.op == "var" else rebuild(term, map(_shape, term.args))


def _twins(system: Sequence[Term]) -> list[tuple[Term, Term]]:
    """The outermost numbers with a layer in them that differ only in their variables, each pair in both orders."""
    alike: dict[Term, list[Term]] = {}
    for part in subterms(*system):
        alike.setdefault(_shape(part), []).append(part)

    def outermost(term: Term) -> Iterator[Term]:
        if term.sort == REAL and len(alike[_shape(term)]) == 2 and circuit_of((le(0, term),)).units:
            yield term
        else:
            yield from (part for arg in term.args for part in outermost(arg))

    found = dict.fromkeys(part for literal in system for part in outermost(literal))
    return [(a, b) for a, b in permutations(found, 2) if _shape(a) is _shape(b)]


def _of_parts(op: str, *values: Term) -> Term:
    """How the excesses c of the parts a over the parts b bound that of a sum, a maximum or a minimum."""
    a, b, c = values[0::3], values[1::3], values[2::3]
    excess = add(*c) if op == "add" else maximum(*c)
    return implies(
        and_(*(le(x, y + z) for x, y, z in zip(a, b, c, strict=True))), le(make(op, *a), make(op, *b) + excess)
    )


def _of_multiple(w: Term, a: Term, b: Term, c: Term) -> Term:
    rising, falling = and_(le(0, w), le(a, b + c)), and_(le(w, 0), le(b, a + c))
    return and_(implies(rising, le(w * a, w * b + w * c)), implies(falling, le(w * a, w * b + -w * c)))


def _of_size(a: Term, b: Term, c: Term, d: Term) -> Term:
    return implies(and_(le(a, b + c), le(b, a + d)), le(make("abs", a), make("abs", b) + maximum(c, d)))


class _Excesses:
    """Numbers c with `a <= b + c`. The laws are proved for variables, so that no layer is ever normalised."""

    def __init__(self, inputs: Goal) -> None:
        numerals = (abs(part.data) for part in subterms(*inputs.hypotheses) if part.op == "num")
        self._inputs, self._steps = inputs, sorted({Fraction(0), *numerals})
        self.of = cache(self._excess)

    def _excess(self, a: Term, b: Term) -> tuple[Term, Proof]:
        self._inputs.budget.check()
        if a is b or a.op in ("var", "apply"):
            for c in map(num, self._steps):
                if proof := self._inputs.holds(le(a, b + c)) if a is not b else rules.tautology(TRUE, []):
                    return c, proof
        elif a.op in ("add", "max", "min"):
            parts = list(map(self.of, a.args, b.args))
            values = [term for x, y, (c, _) in zip(a.args, b.args, parts, strict=True) for term in (x, y, c)]
            c = make("add" if a.op == "add" else "max", *values[2::3])
            return self._by(a, b, c, partial(_of_parts, a.op), values, parts)
        elif a.op == "mul" and len(a.args) == 2 and (w := a.args[0]).op == "num":
            x, y = a.args[1], b.args[1]
            part = self.of(x, y) if w.data > 0 else self.of(y, x)
            return self._by(a, b, abs(w.data) * part[0], _of_multiple, [w, x, y, part[0]], [part])
        elif a.op == "abs":
            parts = [self.of(*a.args, *b.args), self.of(*b.args, *a.args)]
            excesses = [c for c, _ in parts]
            return self._by(a, b, maximum(*excesses), _of_size, [*a.args, *b.args, *excesses], parts)
        raise Stuck

    def _by(
        self, a: Term, b: Term, c: Term, law: Callable[..., Term], values: list[Term], parts: list[tuple[Term, Proof]]
    ) -> tuple[Term, Proof]:
        reasons = [*generally(self._inputs, law, *values), *(proof for _, proof in parts)]
        return c, self._inputs.context.follows(le(a, b + c), *reasons)


def by_differences(goal: Goal, system: Sequence[Term]) -> Theorem | None:
    """That the comparisons do not all hold."""
    if not (twins := _twins(system)):
        return None
    outputs = dict.fromkeys(a for a, _ in twins)
    names = {output: var(f"%output{k}") for k, output in enumerate(outputs)}
    inputs = goal.under(literal for literal in system if outputs.keys().isdisjoint(subterms(literal)))
    excesses, bounds = _Excesses(inputs), dict[Term, Proof]()
    for a, b in twins:
        with suppress(Stuck):
            c, proof = excesses.of(a, b)
            bounds[le(a, b + c)] = proof
    general = goal.under(replaced(formula, names) for formula in (*system, *bounds))
    if bounds and (conflict := general.holds(FALSE)):
        concrete = rules.substitution(conflict, list(names.values()), list(names))
        return rules.tautology(not_(and_(*system)), [concrete, *map(force, bounds.values())])
    return None
