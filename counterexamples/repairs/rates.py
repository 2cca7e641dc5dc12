"""Orders of growth by finite differences on a log-log scale, for `O(…)`, `≲` and `exists C: forall n: … <= C * …`."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Final, NamedTuple

import numpy as np

from lemmacheck.checkers.numeric.arithmetic import Array
from lemmacheck.checkers.numeric.shapes import counters
from lemmacheck.claims import syntax
from lemmacheck.claims.core.terms import Term
from lemmacheck.claims.lowering.statement import Statement
from lemmacheck.claims.syntax import Clause, Comparison, Expr, Let, Limit, Name, Quantifier, Show
from lemmacheck.claims.syntax.traversal import free_names, walk
from lemmacheck.counterexamples.repairs.clouds import clouds_of
from lemmacheck.counterexamples.repairs.variants import (
    INFINITY,
    ONE,
    Edit,
    Variant,
    factors,
    is_size,
    opened,
    paths,
    raised,
    signed_literal,
    term,
)

#: The powers of 2 at which the sides are compared, as far as floats can. A sum of that many terms stops early.
_RUNGS, _RUNGS_OF_SUMS = (3, 4, 6, 8, 12, 16, 24, 32), (3, 4, 5, 6, 7, 8)
#: Near each rung there are several values, in case a side oscillates.
_NUDGES: Final = (0, 1, 2)
#: A ratio that grows as a lesser power of the logarithm than this counts as bounded.
_FLAT: Final = 0.45
_SAMPLES: Final = 12
#: The forms that are fitted: the denominator of the power, the power of the logarithm, and the cost.
_FITS: Final = ((2, 0, 0.7), (2, 1, 0.8), (2, -1, 0.9), (3, 0, 1.0), (4, 0, 1.0), (2, 2, 1.1))
_UPPER: Final = {"<=": "O", "<": "O", ">=": "Omega", ">": "Omega"}


class Rate(NamedTuple):
    """A claim that `subject` is of some order of `bound`, as each name that moves goes to infinity (1) or to 0 (-1)."""

    setting: tuple[Clause, ...]
    subject: Expr
    kind: str
    bound: Expr
    moves: Mapping[str, int]


def rate_of(clauses: tuple[Clause, ...]) -> Rate | None:
    *setting, last = clauses
    match last:
        case Show(Limit(subject, "O" | "o" | "Omega" | "Theta" as kind, bound, name, point)):
            if point == INFINITY or signed_literal(point) == 0:
                return Rate(tuple(setting), subject, kind, bound, {name: 1 if point == INFINITY else -1})
        case Show(syntax.Rate(subject, sign, bound, depends)) if not any(map(has_rate, setting)):
            domains = Variant(clauses).domains().items()
            moves = {name: way for name, domain in domains if Name(name) not in depends and (way := _open_end(domain))}
            return Rate(tuple(setting), subject, "O" if sign == "≲" else "Omega", bound, moves) if moves else None
        case Show(Quantifier("exists", (syntax.Binding(constant),), Quantifier("forall", bindings) as body)):
            *setting, last = opened((*setting, Let(constant, ONE), Show(body)))
            match last:
                case Show(Comparison((left, right), (relation,))) if relation in _UPPER:
                    moves = {b.name: way for b in bindings if (way := _open_end(b.domain))}
                    if moves and (Name(constant), 1) in factors(right) and constant not in free_names(left):
                        return Rate(tuple(setting), left, _UPPER[relation], right, moves)
    return None


def has_rate(clause: Clause) -> bool:
    return any(isinstance(part, syntax.Rate) for part in walk(clause))


def dependences(base: Variant) -> Iterator[Variant]:
    """With one more name on which the constant of a shown rate may depend."""
    for position, clause in enumerate(base.clauses):
        for path in paths(clause) if isinstance(clause, Show) else ():
            if isinstance(rate := path[-1], syntax.Rate):
                for name in (Name(name) for name in base.domains(position) if Name(name) not in rate.depends):
                    # A constant that depends on a name of the bound itself says nothing of the rate in it.
                    if name.name not in free_names(rate.right) or _is_exponent(name, rate.right):
                        yield base.edited(position, path, Edit(replace(rate, depends=(*rate.depends, name)), 0.75))


def _is_exponent(name: Name, bound: Expr) -> bool:
    powers = (part for part in walk(bound) if isinstance(part, syntax.Binary) and part.operator == "^")
    return any(name in walk(power.right) for power in powers)


def _open_end(domain: syntax.Domain) -> int:
    if isinstance(domain, syntax.Interval):
        return 1 if domain.high == INFINITY else -(signed_literal(domain.low) == 0)
    return int(is_size(domain))


class Growth:
    """Compares the sides of a rate and of its variants, at a few moderate values of the names that do not move."""

    def __init__(self, rate: Rate, lowered: Callable[[tuple[Clause, ...]], Statement | None]) -> None:
        self._rate, self._lowered = rate, lowered
        statement = lowered((*rate.setting, Show(Comparison((rate.subject, rate.bound), ("<=",)))))
        self._cloud = next(clouds_of(statement, {}, guessing=True), None) if statement else None
        if self._cloud:
            sizes = np.where(self._cloud.points == 0, 2, abs(np.log(abs(self._cloud.points))))
            points = np.unique(self._cloud.points[:, np.argsort(sizes.max(0, initial=0))[: 3 * _SAMPLES]], axis=1)
            self._cloud.points = points[:, :: max(points.shape[1] // _SAMPLES, 1)]
        self._original = self._slopes(rate)

    def refitted(self, base: Variant) -> Iterator[Variant]:
        """With the powers that the bound lacks, or the powers and a logarithm."""
        if not (slopes := self._original):
            return
        position = len(base.clauses) - 1
        path = next(path for path in paths(base.clauses[position]) if path[-1] is self._rate.bound)
        for parts, logarithms, cost in _FITS:
            bound = self._rate.bound
            for name, (found, scale) in slopes.items():
                way, slope = self._rate.moves[name], self._deciding(found, self._rate.kind) - logarithms / scale
                bound = raised(bound, Name(name), way * Fraction(round(slope * parts), parts))
                # A bound for all n must not vanish at 1.
                pattern = ("" if isinstance(path[1], Limit) else "1 + ") + ("log(n)" if way > 0 else "log(1 / n)")
                bound = raised(bound, term(pattern, n=Name(name)), Fraction(logarithms))
            if bound != self._rate.bound:
                yield base.edited(position, path, Edit(bound, cost))

    def verdict(self, clauses: tuple[Clause, ...]) -> bool | None:
        """Whether a variant seems to state the true order, and no looser one. None if floats cannot say."""
        if not (rate := rate_of(clauses)) or not (slopes := self._slopes(rate)):
            return False if self._original else None
        for found, scale in slopes.values():
            orders = found * scale
            if rate.kind == "o":
                is_right = self._deciding(orders, "O") < -_FLAT
            else:
                kinds = ("O", "Omega") if rate.kind == "Theta" else (rate.kind,)
                is_right = all(abs(self._deciding(orders, kind)) < _FLAT for kind in kinds)
            if not is_right:
                return False
        return True

    @staticmethod
    def _deciding(slopes: Array, kind: str) -> float:
        """That of the worst input, leaving out a few at which the growth may set in late."""
        return float(np.quantile(slopes, 0.1 if kind == "Omega" else 0.9, method="nearest"))

    def _slopes(self, rate: Rate) -> dict[str, tuple[Array, float]] | None:
        """For each name that moves: the power of it by which subject / bound grows at each input, and its log."""
        sides = (Let("rate.subject", rate.subject), Let("rate.bound", rate.bound))
        statement = self._lowered((*rate.setting, *sides, Show(Name("true"))))
        if not self._cloud or not statement:
            return None
        subject, bound = (statement.stages[-1].scope[side.name] for side in sides)
        if not isinstance(subject, Term) or not isinstance(bound, Term):
            return None
        slopes = {}
        for name, way in rate.moves.items():
            (variable,) = statement.givens[name].variables
            rungs = _RUNGS_OF_SUMS if variable in counters([subject, bound]) else _RUNGS
            heights: list[tuple[int, Array]] = []
            for rung in reversed(rungs):
                values = [{variable: float(2**rung + nudge) ** way} for nudge in _NUDGES]
                ratios = np.fmax.reduce([self._ratios(statement, subject, bound, where) for where in values])
                heights += [(rung, np.log(ratios))] if np.isfinite(np.log(ratios)).any() else []
                if len(heights) == 2:
                    break
            else:
                return None
            (high, after), (low, before) = heights
            found = (after - before) / ((high - low) * math.log(2))
            if not np.isfinite(found).any():
                return None
            slopes[name] = found[np.isfinite(found)], (high + low) / 2 * math.log(2)
        return slopes

    def _ratios(self, statement: Statement, subject: Term, bound: Term, where: Mapping[Term, float]) -> Array:
        assert self._cloud
        ratios = abs(self._cloud.values(subject, where=where) / self._cloud.values(bound, where=where))
        return np.where(self._cloud.margins(statement.hypothesis, where=where) >= 0, ratios, np.nan)
