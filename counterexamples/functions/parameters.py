"""Tries one choice of families at simple values of their parameters and of the claim's own numbers."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import pairwise, product
from typing import Final, NamedTuple

import numpy as np

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.engine.notions import literals
from lemmacheck.checkers.numeric.arithmetic import Array
from lemmacheck.claims import syntax
from lemmacheck.claims.core.signature import INT, REAL, fits
from lemmacheck.claims.core.terms import FALSE, TRUE, Term, and_, conjuncts, num, substitute, subterms
from lemmacheck.claims.lowering.values import Array as ArrayValue
from lemmacheck.claims.syntax.printing import show
from lemmacheck.claims.syntax.reading import parse_expression
from lemmacheck.claims.syntax.traversal import rewrite
from lemmacheck.counterexamples.functions.filter import (
    Screen,
    critical_values,
    is_absurd,
    is_qualitative,
    possible,
    tame,
)
from lemmacheck.counterexamples.numeric.templates import Instance, Template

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
_SIMPLEST: Final = 1500
_BEFORE_EXTREMES: Final = 24
_SMALL, _LARGE = Fraction(1, 100), Fraction(10)
#: As exponents, these put floats out of their range.
_OVERFLOWING: Final = (Fraction(100), Fraction(1, 100))
#: Where floats settle everything, they look at this many times more points.
_IN_FLOATS_ALONE: Final = 5
_DRAWS: Final = 1500
_MAX_LANDMARKS: Final = 6
_MAX_BASES: Final = 100


def simplest_between(low: Fraction, high: Fraction) -> Fraction:
    """The fraction with the least denominator strictly between the two."""
    if (whole := math.floor(low)) + 1 < high:
        return Fraction(min(max(0, whole + 1), math.ceil(high) - 1))
    if whole == low:
        return whole + Fraction(1, math.floor(1 / (high - whole)) + 1)
    return whole + 1 / simplest_between(1 / (high - whole), 1 / (low - whole))


class Round(NamedTuple):
    """In one turn: how many more points floats look at, how many of them get a closer look, and the most seconds."""

    points: int
    members: float
    seconds: float
    #: Whether inputs without a value are looked for too.
    undefined: bool = True
    trusts_hunches: bool = True
    #: Those in which functions of a vector are tried.
    dimensions: tuple[int, ...] = (1, 2)


@dataclass
class _Target:
    """A formula that would give a verdict. Columns move from `unseen` to `promising`, and then out."""

    verdict: str
    formula: Term
    unseen: Array | None = None
    promising: list[int] = field(default_factory=list)
    #: Those that only a hunch spoke against.
    unlikely: list[int] = field(default_factory=list)
    #: If the members fail in different ways, one between them may succeed.
    failures: set[Term] = field(default_factory=set)


class Trial:
    """Raises InputError if the families do not fit the claim."""

    def __init__(self, problem: syntax.Problem, templates: Mapping[str, Template], screen: Screen) -> None:
        self._instance, self._screen = Instance(problem, templates), screen
        statement = self._statement = self._instance.statement
        self._variables = statement.variables
        self.is_scalar = all(v.sort in (REAL, INT) for v in self._variables) and not statement.unsupported
        self._domains = [part for s in statement.stages if s.role == "given" for part in conjuncts(s.formula)]
        numerals = (part.data for part in subterms(*self._domains) if part.op == "num" and part.data not in _NUMBERS)
        landmarks = [x for x in numerals if abs(x.numerator) + x.denominator < 10**6][:_MAX_LANDMARKS]
        numbers = [*_NUMBERS[:3], *landmarks, *_NUMBERS[3:]]
        self._pools = [self._pool(variable, numbers) for variable in self._variables if self.is_scalar]
        self._start()

    def _own_domain(self, variable: Term) -> Term:
        return and_(*(part for part in self._domains if part.free == {variable} and part.op != "forall"))

    def _pool(self, variable: Term, numbers: list[Fraction]) -> list[Fraction]:
        fitting, domain = [x for x in numbers if fits(num(x).sort, variable.sort)], self._own_domain(variable)
        if any(part.op == "pow" and variable in part.args[1].free for part in subterms(self._statement.refuted())):
            fitting = [x for x in fitting if x not in _OVERFLOWING]
        is_idle = all(
            variable not in part.free or part in conjuncts(domain) for part in conjuncts(self._statement.refuted())
        )
        allowed = [x for x in fitting if substitute(domain, {variable: num(x)}) is TRUE]
        return (allowed[:1] if is_idle and "." not in variable.data else allowed) or fitting

    def _start(self) -> None:
        """Lists combinations of positions in the pools: the simplest in order, and then some at random."""
        rng, sizes = np.random.default_rng(0), [len(pool) for pool in self._pools]
        ranks = np.zeros((0, 1), int)
        # The claim's own numbers count for more, so that the function is varied first.
        weights = np.array([1.0 if "." in variable.data else 1.5 for variable in self._variables])
        for size in sizes:
            ranks = np.vstack([np.repeat(ranks, size, axis=1), np.tile(np.arange(size), ranks.shape[1])])
            ranks = ranks[:, np.argsort(weights[: len(ranks)] @ np.log1p(ranks), kind="stable")[:_SIMPLEST]]
        if math.prod(sizes) > _SIMPLEST:
            reach = rng.uniform(2, 10, _DRAWS)
            ranks = np.hstack([ranks, [rng.exponential(reach).astype(int) % size for size in sizes]])
        self._ranks = np.hstack([ranks[:, :_BEFORE_EXTREMES], self._extremes(), ranks[:, _BEFORE_EXTREMES:]])
        rows = [np.array(pool, float)[row] for pool, row in zip(self._pools, self._ranks, strict=True)]
        self._points: Array = np.array(rows).reshape(self._ranks.shape)
        stages = self._statement.stages
        doubtful = [position for position, stage in enumerate(stages) if stage.defined is not TRUE]
        self._targets = [_Target("refuted", self._statement.refuted())]
        self._targets += [_Target("ill-defined", self._statement.ill_defined(position)) for position in doubtful]

    def _extremes(self) -> Array:
        """Claims tend to fail at a small tolerance, or where a constant and a parameter that it bounds are large."""
        own = [row for row, variable in enumerate(self._variables) if "." not in variable.data]
        parameters = [row for row in range(len(self._pools)) if row not in own]
        choices = [{row: _SMALL} for row in own] + [dict.fromkeys(pair, _LARGE) for pair in product(own, parameters)]
        columns = [
            [pool.index(choice[row]) if row in choice else 0 for row, pool in enumerate(self._pools)]
            for choice in (choices if self._pools else ())
            if all(value in self._pools[row] for row, value in choice.items())
        ]
        return np.array(columns, int).reshape(len(columns), len(self._pools)).T

    @property
    def is_sensitive(self) -> bool:
        return len(self._targets[0].failures) > 1

    def _values(self, column: int) -> dict[Term, Term]:
        chosen = zip(self._variables, self._pools, self._ranks[:, column], strict=True)
        return {variable: num(pool[rank]) for variable, pool, rank in chosen}

    def _meeting(self, parts: Iterable[Term], columns: Array, budget: Budget) -> Array:
        for part in parts:
            budget.check()
            columns = columns[possible(part, self._variables, self._points[:, columns])]
        return columns

    def candidates(self, turn: Round, budget: Budget) -> Iterator[tuple[dict[str, str], str]]:
        """Witnesses that pass the screen, with the verdict hoped for. Each call goes on where the last one stopped."""
        for target in self._targets if turn.undefined else self._targets[:1]:
            parts = sorted(conjuncts(target.formula), key=_cost)
            share = 1 if target.verdict == "refuted" else 4
            points, members = turn.points // share, turn.members / share
            points *= 1 if is_qualitative(target.formula) else _IN_FLOATS_ALONE
            if target.unseen is None:
                everything = np.arange(self._points.shape[1])
                target.unseen = self._meeting((part for part in parts if not _cost(part)), everything, budget)
            if len(target.promising) < members or any(tame(part) not in (part, TRUE, FALSE) for part in parts):
                found = self._meeting(filter(_cost, parts), target.unseen[:points], budget)
                likely = list(self._meeting([tame(part) for part in parts if tame(part) is not part], found, budget))
                target.promising = list(dict.fromkeys([*likely, *target.promising, *found]))
                target.unseen = target.unseen[points:]
            if not turn.trusts_hunches:
                target.promising, target.unlikely = [*target.unlikely, *target.promising], []
            for values in self._survivors(target, members, turn.trusts_hunches, budget):
                yield self._witness(values), target.verdict

    def _survivors(self, target: _Target, members: float, by_hunch: bool, budget: Budget) -> Iterator[dict[Term, Term]]:
        """A member counts for less if it was soon dealt with, or if the members fail in different ways."""
        screen = self._screen
        while target.promising and members > 0:
            budget.check()
            hunches, work, values = screen.hunches, screen.work, self._values(target.promising[0])
            is_likely = not by_hunch or screen.is_likely(target.formula, values)
            passes = is_likely and screen.accepts(target.formula, values, budget)
            column = target.promising.pop(0)
            target.unlikely += [] if is_likely else [column]
            if screen.work > work or (screen.hunches > hunches and _is_about_a_total(screen.last_failure)):
                target.failures.add(screen.last_failure)
            if screen.work > work:
                members -= min(screen.work - work, 1 / 3 if len(target.failures) > 1 else 1)
            else:
                members -= 1 / 20 if screen.hunches == hunches or len(target.failures) > 1 else 1 / 3
            if passes:
                yield values

    def _witness(self, values: Mapping[Term, Term]) -> dict[str, str]:
        found = {}
        for name, given in self._statement.givens.items():
            if texts := [str(values[variable].data) for variable in given.variables]:
                for size in given.value.shape[::-1] if isinstance(given.value, ArrayValue) else ():
                    step = int(size.data)
                    texts = [f"[{', '.join(texts[k : k + step])}]" for k in range(0, len(texts), step)]
                found[name] = texts[0]
        witness = self._instance.witness(found)
        witness = {name: witness.get(text, text) for name, text in witness.items()}  # One may be named for another.
        return {name: show(rewrite(parse_expression(text), _tidied)) for name, text in witness.items()}

    def solve(self, budget: Budget) -> None:
        """Starts again with the values at which a notion turns, and the simplest between them, if these are new.

        The other variables keep the simplest values that they may have, so an exponent can land between 1/q and 1/p.
        """
        allowed = self._meeting(self._domains, np.arange(self._points.shape[1])[:_MAX_BASES], budget)
        notions = and_(*filter(is_qualitative, conjuncts(self._statement.refuted())))
        bases = (v for v in map(self._values, allowed) if not is_absurd(conjuncts(substitute(notions, v))))
        base, pools = next(bases, {}), list(self._pools)
        for position, variable in enumerate(base):
            if variable.sort == REAL and variable in notions.free:
                others = {v: value for v, value in base.items() if v is not variable}
                found = critical_values(substitute(notions, others), variable, self._own_domain(variable), budget)
                turns = sorted({value.data for value in found if value.op == "num"})
                between = [simplest_between(*pair) for pair in pairwise(turns)]
                if new := [x for x in (*between, *turns) if x not in pools[position][:_MAX_LANDMARKS]]:
                    pools[position] = self._pool(variable, list(dict.fromkeys([*new, *pools[position]])))
        if pools != self._pools:
            self._pools = pools
            self._start()


def _tidied(node: syntax.Node) -> syntax.Node:
    """Writes -(1/2) as -1/2, and drops what a parameter of 0 has made pointless."""
    match node:
        case syntax.Unary("-", syntax.Number(0) as zero):
            return zero
        case syntax.Binary("*", kept, syntax.Binary("^", _, syntax.Number(0))):
            return kept
        case syntax.Binary("*", syntax.Binary("^", _, syntax.Number(0)), kept):
            return kept
        case syntax.Unary("-", syntax.Unary("-", operand)):
            return operand
        case syntax.Unary("-", syntax.Binary("/", left, right)):
            return syntax.Binary("/", rewrite(syntax.Unary("-", left), _tidied), right)
    return node


def _is_about_a_total(formula: Term) -> bool:
    return any(atom.op == "integrable" or atom.data == "converges" for atom, _ in literals(formula))


def _cost(formula: Term) -> int:
    return sum(part.op == "lam" for part in subterms(formula))
