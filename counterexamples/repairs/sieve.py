"""Weeds out the variants that are plainly false or that say too little, and ranks the rest. To be used `quietly`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Final

import numpy as np

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.checkers.numeric.arithmetic import SURE, Array
from lemmacheck.claims import syntax
from lemmacheck.claims.core.terms import Term
from lemmacheck.claims.errors import InputError
from lemmacheck.claims.lowering.statement import Statement, lower
from lemmacheck.claims.syntax import Clause, Given, Problem
from lemmacheck.claims.syntax.reading import parse_expression
from lemmacheck.counterexamples.repairs import constants, triviality
from lemmacheck.counterexamples.repairs.clouds import Cloud
from lemmacheck.counterexamples.repairs.variants import HOLE, Variant

#: How many values each size takes in the clouds.
_REACHES: Final = (4, 10)
#: A margin is the gap between two sides over the sum of their sizes, so this one is a factor of 10.
_LOOSEST: Final = 9 / 11
_TIED: Final = 1e-9
#: A variable that had this many values keeps as many.
_VARIETY: Final = 3
_UNKNOWN: Final = Given((syntax.Binding(HOLE.name, syntax.NamedDomain("real")),))


@dataclass(frozen=True)
class Survivor:
    """`score` is the variant's cost, plus its slack and the share of the inputs that it gives up. Lower is better."""

    variant: Variant
    statement: Statement
    score: float
    #: Whether some input is known to meet its hypotheses, and whether a search could be expected to refute it.
    is_inhabited: bool
    is_testable: bool
    #: At the points of the original: whether it allows them, and the margin of its conclusion.
    allowed: Array
    margins: Array

    def covers(self, other: "Survivor") -> bool:
        """Whether it seems to say all that the other does."""
        if self.variant.changes[-1].old is other.variant.changes[-1].old is not None:
            return True
        own, theirs = self.statement, other.statement
        if own.hypothesis is not theirs.hypothesis and own.conclusion is not theirs.conclusion:
            return False
        is_as_tight = self.allowed & (self.margins <= other.margins + _TIED)
        return bool(self.margins[other.allowed].any() and is_as_tight[other.allowed].all())

    def repeats(self, other: "Survivor") -> bool:
        """Whether the two seem to be one inequality, written in two ways."""
        is_alike = (self.allowed == other.allowed).all() and (abs(self.margins - other.margins) <= _TIED).all()
        is_edited = self.variant.changes[-1].old is not None and not isinstance(self.variant.changes[-1].old, Given)
        return bool(is_alike and is_edited and self.allowed.sum() > 50 and (self.margins > _TIED).any())


class _Witness:
    """A counterexample to the original. What its certificate settled need not be evaluated again."""

    def __init__(self, problem: Problem, values: Mapping[str, str], is_refutation: bool) -> None:
        self.values = {name: parse_expression(text) for name, text in values.items()}
        self._known: dict[Term, bool | None] = {}
        if is_refutation:
            stages = lower(problem, self.values).stages
            shows = [stage.formula for stage in stages if stage.role == "show"]
            self._known = {part: True for s in stages if s.role != "show" for part in (s.defined, s.formula)}
            self._known |= {shows[0]: False} if len(shows) == 1 else {}

    def refutes(self, statement: Statement) -> bool:
        """The statement is lowered at `values`."""
        for stage in statement.stages:
            if self._truth(stage.defined) is False:
                return True
            holds = self._truth(stage.formula)
            if stage.role != "show" and not holds:
                return False
            if holds is False:
                return True
        return False

    def _truth(self, formula: Term) -> bool | None:
        if formula not in self._known:
            self._known[formula] = decide(formula)
        return self._known[formula]


class Sieve:
    def __init__(self, problem: Problem, witness: Mapping[str, str], is_refutation: bool) -> None:
        self._problem, self._original = problem, lower(problem)
        self._is_refutation = is_refutation
        self._witnesses = [_Witness(problem, witness, is_refutation)]
        self._clouds: dict[Term, list[Cloud]] = {}
        self._home = self.clouds(self._original)
        #: Unless floats see the original fail, it means little that they see no variant fail.
        self._is_sighted = any((cloud.margins(self._original.proved()) < 0).any() for cloud in self._home)
        self._seen = {self._original.proved()}
        self._allowed = self._margins(self._original.hypothesis) >= 0
        self._variety = self._home[0].variety(self._original.hypothesis) if self._home else {}

    def learn(self, witness: Mapping[str, str]) -> None:
        """What refutes one variant often refutes the next."""
        self._witnesses.append(_Witness(self._problem, witness, is_refutation=False))

    def clouds(self, statement: Statement) -> list[Cloud]:
        if statement.hypothesis not in self._clouds:
            small = Cloud.of(statement, _REACHES[0])
            large = small and small.has_sizes and Cloud.of(statement, _REACHES[1])
            self._clouds[statement.hypothesis] = [cloud for cloud in (small, large) if cloud]
        return self._clouds[statement.hypothesis]

    def lowered(self, clauses: tuple[Clause, ...], values: Mapping[str, syntax.Expr] | None = None) -> Statement | None:
        """None for clauses that make no sense."""
        try:
            statement = lower(replace(self._problem, claim=replace(self._problem.claim, clauses=clauses)), values)
        except InputError:
            return None
        return None if statement.unsupported else statement

    def sharpened(self, variant: Variant, clouds: list[Cloud], budget: Budget) -> Iterator[Variant]:
        """The variant with constants for its hole, or as it is if it has none."""
        if variant.hole is None:
            yield variant
        elif statement := self.lowered((_UNKNOWN, *variant.clauses)):
            for value, cost in constants.sharpest(statement, variant.hole, clouds, budget):
                yield variant.filled(value, cost)

    def survivor(self, variant: Variant, clouds: list[Cloud]) -> Survivor | None:
        """`clouds` are those of the statement that the variant was made from."""
        if not (statement := self.lowered(variant.clauses)) or statement.proved() in self._seen:
            return None
        if any(cloud.breaks(statement) for cloud in clouds):
            return None
        if triviality.is_poor(self._problem.claim.clauses, variant, statement):
            return None
        self._seen.add(statement.proved())
        if self._is_swamped(variant, clouds) or self._needs_no_assumption(statement) or self.is_refuted(variant):
            return None
        if any(cloud.breaks(statement) for cloud in self.clouds(statement) if cloud not in clouds):
            return None
        return self._ranked(variant, statement)

    def is_refuted(self, variant: Variant) -> bool:
        """By a witness that is already known."""
        lowered = ((witness, self.lowered(variant.clauses, witness.values)) for witness in self._witnesses)
        return any(statement and witness.refutes(statement) for witness, statement in lowered)

    def _is_swamped(self, variant: Variant, clouds: list[Cloud]) -> bool:
        """Whether what was added to a bound would do as the bound, as 1 would in `eps + 1`."""
        if not clouds or not (clauses := triviality.without_old_bound(self._problem.claim.clauses, variant.clauses)):
            return False
        statement = self.lowered(clauses)
        return statement is not None and not any(cloud.breaks(statement) for cloud in clouds)

    def _needs_no_assumption(self, statement: Statement) -> bool:
        """Whether the conclusion was weakened so far that assumptions which mattered are idle."""
        if statement.conclusion is self._original.conclusion or not self._unassumed:
            return False
        return bool((self._unassumed.margins(statement.conclusion) >= 0).all())

    @cached_property
    def _unassumed(self) -> Cloud | None:
        """Inputs that need not meet the assumptions, if the conclusion fails at them more often or by more."""
        statement = self.lowered(tuple(c for c in self._problem.claim.clauses if not isinstance(c, syntax.Assume)))
        if not statement or not self._allowed.any() or not (clouds := self.clouds(statement)):
            return None
        inside = self._margins(self._original.conclusion)[self._allowed]
        anywhere = clouds[0].margins(self._original.conclusion)
        is_worse = (anywhere < 0).mean() > (inside < 0).mean() + 0.1 or anywhere.min() < inside.min() - 0.3
        return clouds[0] if is_worse else None

    def _ranked(self, variant: Variant, statement: Statement) -> Survivor | None:
        hypothesis, own = statement.hypothesis, self.clouds(statement)
        is_inhabited = self._is_refutation and hypothesis is self._original.hypothesis
        slack, is_testable = 0.0, False
        if own:
            met = own[0].margins(hypothesis)
            variety = own[0].variety(hypothesis)
            if any(variety.get(name, _VARIETY) < min(count, _VARIETY) for name, count in self._variety.items()):
                return None
            margins = own[0].margins(statement.conclusion)[met >= 0]
            is_inhabited |= bool((met >= SURE).any())
            is_testable = bool((met > 0).any() and (margins > 0).any())
            if is_testable and statement.conclusion is not self._original.conclusion and triviality.is_bound(variant):
                loose = margins[margins > _TIED]
                if not len(loose) or (loose.min() > _LOOSEST and len(loose) > 0.9 * len(margins)):
                    return None
                slack = float(min(loose.min(), 1) + min(np.median(loose), 1)) / 2
        allowed = self._allowed & (self._margins(hypothesis) >= 0)
        lost = 1 - allowed.sum() / self._allowed.sum() if self._allowed.any() else 0.0
        if all(isinstance(change.old, syntax.Expr) for change in variant.changes):
            lost /= 4  # Many points lie right on a threshold, so they overstate what is lost by moving it.
        score = variant.cost + slack + float(lost + lost**8)
        margins = self._margins(statement.conclusion)
        is_testable &= self._is_sighted or variant.is_sharpened
        # The catalogue of functions is made to tell one property from another.
        is_testable = is_testable or isinstance(variant.changes[0].old, syntax.Property)
        return Survivor(variant, statement, round(score, 6), is_inhabited, is_testable, allowed, margins)

    def _margins(self, formula: Term) -> Array:
        return self._home[0].margins(formula) if self._home else np.zeros(0)
