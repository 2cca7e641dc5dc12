"""Higher-order pattern matching (Miller's fragment), modulo associativity and commutativity.

A match is always right: the pattern with its holes filled equals the term. Some matches are missed.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Final, TypeAlias

from lemmacheck.checkers.notation.forms import ASSOCIATIVE, canonical, complexity, parts, scaled, size, split
from lemmacheck.checkers.notation.tidying import tidy
from lemmacheck.claims.core.signature import Arrow, fits
from lemmacheck.claims.core.terms import ONE, Term, lam, make, mul, not_, num, substitute, var

Filling: TypeAlias = Mapping[Term, Term]

_MOST_SHARED: Final = 6


@dataclass
class Fuel:
    """The steps that all the matches for one term may still take."""

    left: int


def filled(pattern: Term, filling: Filling) -> Term:
    return pattern if pattern.free.isdisjoint(filling) else tidy(substitute(pattern, filling))


class Matcher:
    """No hole may take a term with one of the `local` variables, unless it is applied to that variable."""

    def __init__(self, holes: frozenset[Term], fuel: Fuel, local: Iterable[Term] = ()) -> None:
        self._holes, self._fuel, self._local = holes, fuel, set(local)

    def match(self, pattern: Term, term: Term, filling: Filling) -> Iterator[Filling]:
        self._fuel.left -= 1
        if self._fuel.left < 0:
            return
        pattern = filled(pattern, filling)
        if pattern.free.isdisjoint(self._holes):
            if canonical(pattern) is canonical(term):
                yield filling
        elif self._is_flexible(pattern):
            yield from self._fill(pattern, term, filling)
        elif pattern.op in ASSOCIATIVE:
            covers = self.cover(pattern.op, pattern.args, parts(pattern.op, term), filling)
            yield from (found for found, rest in covers if not rest)
        elif pattern.op == "pow" and pattern.args[1] is num(-1) and term.op == "num":
            if term.data.numerator == 1:
                yield from self.match(pattern.args[0], 1 / term, filling)
        elif pattern.op == "lam":
            if isinstance(term.sort, Arrow) and term.sort.source == pattern.data:
                self._local.add(variable := var(f"%local{len(self._local)}", pattern.data))
                yield from self.match(pattern(variable), term(variable), filling)
        elif (pattern.op, pattern.data, len(pattern.args)) == (term.op, term.data, len(term.args)):
            pairs = list(zip(pattern.args, term.args, strict=True))
            # A label's parts settle its meaning.
            yield from self.match_all(pairs[1:] if term.op == "named" else pairs, filling)
            if term.op == "eq":
                yield from self.match_all(list(zip(pattern.args, term.args[::-1], strict=True)), filling)

    def match_all(self, pairs: Sequence[tuple[Term, Term]], filling: Filling) -> Iterator[Filling]:
        if not pairs:
            yield filling
            return
        first, *others = sorted(pairs, key=lambda pair: self._looseness(pair[0]))
        for found in self.match(*first, filling):
            yield from self.match_all(others, found)

    def cover(
        self, op: str, wanted: Sequence[Term], offered: Sequence[Term], filling: Filling
    ) -> Iterator[tuple[Filling, Sequence[Term]]]:
        """Matches the wanted parts of a sum or the like with some of those offered, and gives the others too."""
        wanted = [part for pattern in wanted for part in parts(op, filled(pattern, filling))]
        if not wanted:
            yield filling, offered
            return
        first, *others = sorted(wanted, key=self._looseness)
        if first.op == "num" and op in ("add", "mul"):
            if (rest := _without_numeral(op, offered, first, any(map(self._is_flexible, others)))) is not None:
                yield from self.cover(op, others, rest, filling)
            return
        for taken, rest in self._shares(op, first, offered, is_last=not others):
            for found in self.match(first, taken, filling):
                yield from self.cover(op, others, rest, found)
            if self._fuel.left < 0:
                return

    def _shares(
        self, op: str, pattern: Term, offered: Sequence[Term], is_last: bool
    ) -> Iterator[tuple[Term, Sequence[Term]]]:
        """What one part of a pattern may stand for, and what that leaves. A guard may be absent."""
        if not self._is_flexible(pattern):
            yield from ((part, [*offered[:k], *offered[k + 1 :]]) for k, part in enumerate(offered))
            if op == "mul" and offered and (divisor := split(offered[0])[0].denominator) > 1:
                yield ONE / divisor, [part for part in (scaled(offered[0], divisor), *offered[1:]) if part is not ONE]
            return
        if op in ("max", "min") and len(offered) > 1:  # `max(a, b, 0)` is no better as `relu(max(a, b))`.
            return
        fewest, positions = 0 if op in ("and", "or") else 1, range(len(offered))
        if is_last and len(offered) >= fewest:
            yield make(op, *offered), ()
        elif len(offered) <= _MOST_SHARED:
            for chosen in (c for count in range(fewest, len(offered) + 1) for c in combinations(positions, count)):
                yield make(op, *(offered[k] for k in chosen)), [offered[k] for k in positions if k not in chosen]

    def _is_flexible(self, pattern: Term) -> bool:
        head = pattern.args[0] if pattern.op == "not" else pattern
        return (head.args[0] if head.op == "apply" else head) in self._holes

    def _looseness(self, pattern: Term) -> tuple[int, int]:
        """What allows the fewest matches is tried first."""
        if pattern.free.isdisjoint(self._holes):
            return 0, 0
        return (2, len(pattern.free & self._holes)) if self._is_flexible(pattern) else (1, -size(pattern))

    def _fill(self, pattern: Term, term: Term, filling: Filling) -> Iterator[Filling]:
        if pattern.op == "not":
            pattern, term = pattern.args[0], not_(term)
        hole, *arguments = parts("apply", pattern)
        if self._local.issuperset(arguments) and len(set(arguments)) == len(arguments):
            value, pairs = lam(arguments, term), []
        elif term.op == "apply" and len(term.args) > len(arguments):  # Outside the fragment: first-order matching.
            value = term.args[0](*term.args[1 : -len(arguments)])
            pairs = list(zip(arguments, term.args[-len(arguments) :], strict=True))
        else:
            return
        if fits(value.sort, hole.sort) and value.free.isdisjoint(self._local):
            yield from self.match_all(pairs, {**filling, hole: value})


def _without_numeral(op: str, offered: Sequence[Term], numeral: Term, may_differ: bool) -> Sequence[Term] | None:
    """`n + 2` is `?k + 1`, and `-2 * x` is `-?y`. But `n` and `x` are neither."""
    if numeral in offered:
        return [part for part in offered if part is not numeral]
    if op == "add":
        constants = [part for part in offered if part.op == "num"]
        is_larger = may_differ and constants and constants[0].data / numeral.data > 1
        return [part - numeral if part.op == "num" else part for part in offered] if is_larger else None
    if numeral is ONE:
        return offered
    product = mul(*offered)
    quotient = scaled(product, 1 / numeral.data) if numeral.data else product
    return parts("mul", quotient) if complexity(quotient) < complexity(product) else None
