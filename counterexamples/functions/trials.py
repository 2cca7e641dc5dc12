"""Tries one choice of families at simple values of their parameters and of the claim's own numbers."""

import math
from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import pairwise
from typing import Final

import numpy as np

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.numeric.arithmetic import Array
from lemmacheck.claims import syntax
from lemmacheck.claims.lowering.values import shape_of
from lemmacheck.claims.printing import show
from lemmacheck.claims.reading import parse_expression
from lemmacheck.claims.signature import INT, REAL
from lemmacheck.claims.terms import TRUE, Term, and_, conjuncts, num, substitute, subterms
from lemmacheck.claims.traversal import rewrite
from lemmacheck.counterexamples.functions.screening import Screen, critical_values, is_qualitative, possible
from lemmacheck.counterexamples.templates import Instance, Template

#: From the simplest on.
_NUMBERS: Final = tuple(
    map(
        Fraction,
        [
            "0",
            "1",
            "1/2",
            "2",
            "-1",
            "1/4",
            "-1/2",
            "3",
            "-2",
            "1/3",
            "4",
            "2/3",
            "3/2",
            "1/10",
            "10",
            "3/4",
            "-3",
            "1/100",
            "100",
            "-10",
        ],
    )
)
_DRAWS: Final = 3000
_MAX_LANDMARKS: Final = 6


def simplest_between(low: Fraction, high: Fraction) -> Fraction:
    """The fraction with the least denominator strictly between the two."""
    if (whole := math.floor(low)) + 1 < high:
        return Fraction(min(max(0, whole + 1), math.ceil(high) - 1))
    if whole == low:
        return whole + Fraction(1, math.floor(1 / (high - whole)) + 1)
    return whole + 1 / simplest_between(1 / (high - whole), 1 / (low - whole))


class Trial:
    """Raises InputError if the families do not fit the claim."""

    def __init__(self, problem: syntax.Problem, templates: Mapping[str, Template], screen: Screen) -> None:
        self._instance, self._screen = Instance(problem, templates), screen
        statement = self._statement = self._instance.statement
        self._variables = statement.variables
        self.is_scalar = all(v.sort in (REAL, INT) for v in self._variables) and not statement.unsupported
        self._targets = [("refuted", statement.refuted())] + [
            ("ill-defined", statement.ill_defined(position))
            for position, stage in enumerate(statement.stages)
            if stage.defined is not TRUE
        ]
        self._domains = [
            part for stage in statement.stages if stage.role == "given" for part in conjuncts(stage.formula)
        ]
        numerals = (part.data for part in subterms(*self._domains) if part.op == "num" and part.data not in _NUMBERS)
        landmarks = [x for x in numerals if abs(x.numerator) + x.denominator < 10**6][:_MAX_LANDMARKS]
        self._pools = [
            self._pool(v, [*_NUMBERS[:3], *landmarks, *_NUMBERS[3:]]) for v in self._variables if self.is_scalar
        ]

    def _own_domain(self, variable: Term) -> Term:
        return and_(*(part for part in self._domains if part.free == {variable} and part.op != "forall"))

    def _pool(self, variable: Term, numbers: list[Fraction]) -> list[Fraction]:
        domain, fitting = (
            self._own_domain(variable),
            [x for x in numbers if variable.sort == REAL or x.denominator == 1],
        )
        return [x for x in fitting if substitute(domain, {variable: num(x)}) is TRUE] or fitting

    def _rows(self) -> tuple[Array, Array]:
        """Positions in the pools, the simple combinations first, and the numbers there."""
        rng, sizes = np.random.default_rng(0), [len(pool) for pool in self._pools]
        if not sizes:
            return np.zeros((0, 1), int), np.zeros((0, 1))
        if math.prod(sizes) <= _DRAWS:
            ranks = np.indices(sizes).reshape(len(sizes), -1)
        else:
            reach = rng.uniform(0.5, 8, _DRAWS)
            ranks = np.unique(np.array([rng.exponential(reach).astype(int) % size for size in sizes]), axis=1)
        ranks = ranks[:, np.argsort(np.log1p(ranks).sum(0), kind="stable")]
        return ranks, np.array([np.array(pool, float)[row] for pool, row in zip(self._pools, ranks, strict=True)])

    def candidates(self, most: int, budget: Budget) -> Iterator[tuple[dict[str, str], str]]:
        """Witnesses that pass the screen, with the verdict hoped for. `most` points are screened one by one."""
        ranks, points = self._rows()
        for verdict, target in self._targets:
            kept = np.arange(points.shape[1])
            for part in sorted(conjuncts(target), key=_cost):
                budget.check()
                kept = kept[: 40 * most] if _cost(part) else kept
                kept = kept[possible(part, self._variables, points[:, kept])]
            for column in kept[: most if verdict == "refuted" else most // 4]:
                numbers = tuple(pool[rank] for pool, rank in zip(self._pools, ranks[:, column], strict=True))
                values = dict(zip(self._variables, map(num, numbers), strict=True))
                if self._screen.passes(target, values, budget):
                    yield self._witness(values), verdict

    def _witness(self, values: Mapping[Term, Term]) -> dict[str, str]:
        found = {}
        for name, given in self._statement.givens.items():
            if texts := [str(values[variable].data) for variable in given.variables]:
                for size in reversed(shape_of(given.value)):
                    step = int(size.data)
                    texts = [f"[{', '.join(texts[k : k + step])}]" for k in range(0, len(texts), step)]
                found[name] = texts[0]
        witness = self._instance.witness(found)
        return {name: show(rewrite(parse_expression(text), _signed_numerator)) for name, text in witness.items()}

    def solve(self, budget: Budget) -> bool:
        """Puts first in each pool the values at which a notion turns, and the simplest between them. True if any is new.

        The other variables keep the simplest values that their domains allow, so an exponent may land between 1/q and 1/p.
        """
        ranks, points = self._rows()
        allowed = np.flatnonzero(possible(and_(*self._domains), self._variables, points))
        notions = and_(*filter(is_qualitative, conjuncts(self._targets[0][1])))
        if not len(allowed):
            return False
        base = {v: num(pool[k]) for v, pool, k in zip(self._variables, self._pools, ranks[:, allowed[0]], strict=True)}
        is_new = False
        for position, variable in enumerate(self._variables):
            if variable.sort == REAL and variable in notions.free:
                others = {v: value for v, value in base.items() if v is not variable}
                found = critical_values(substitute(notions, others), variable, self._own_domain(variable), budget)
                turns = sorted({value.data for value in found if value.op == "num"})
                between = [simplest_between(*pair) for pair in pairwise(turns)]
                if new := [x for x in (*between, *turns) if x not in self._pools[position]]:
                    self._pools[position], is_new = self._pool(variable, [*new, *self._pools[position]]), True
        return is_new


def _signed_numerator(node: syntax.Node) -> syntax.Node:
    """Writes -(1/2) as -1/2, and --2 as 2."""
    match node:
        case syntax.Unary("-", syntax.Unary("-", operand)):
            return operand
        case syntax.Unary("-", syntax.Binary("/", left, right)):
            return syntax.Binary("/", rewrite(syntax.Unary("-", left), _signed_numerator), right)
    return node


def _cost(formula: Term) -> int:
    return sum(part.op == "lam" for part in subterms(formula))
