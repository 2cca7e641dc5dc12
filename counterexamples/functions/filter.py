"""Tells cheaply at which points a formula should hold.

Numbers are compared in floats, a whole batch at once, and hunches weed out most of the rest. What is left goes to the
prover's own methods, with samples in place of its side proofs and no kernel steps, so what passes can likely be proved.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache, partial
from typing import Final

import numpy as np

from lemmacheck.checkers.asymptotics.values import settle
from lemmacheck.checkers.budget import Budget, OutOfTime
from lemmacheck.checkers.calculus import formula_rules  # noqa: F401 (registers them)
from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.frames import Rules
from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.notions import is_limit, is_notion, is_tractable, literals, notions
from lemmacheck.checkers.engine.proofs import Stuck
from lemmacheck.checkers.engine.search import Search
from lemmacheck.checkers.kernel import Rejected
from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.numeric.arithmetic import SURE, Array
from lemmacheck.checkers.numeric.evaluator import margins
from lemmacheck.checkers.numeric.frames import opened_fully
from lemmacheck.checkers.numeric.guesses import nested_quantifiers
from lemmacheck.checkers.numeric.samples import Samples
from lemmacheck.checkers.numeric.shapes import examples, is_finite
from lemmacheck.checkers.structures.alternation import approximation, best_fit
from lemmacheck.checkers.symbolic.breakpoints import breaks
from lemmacheck.checkers.symbolic.solving import roots
from lemmacheck.claims.core.binders import opened
from lemmacheck.claims.core.signature import BOOL, INT, REAL, Arrow, fits
from lemmacheck.claims.core.terms import (
    FALSE,
    TRUE,
    Term,
    and_,
    conjuncts,
    disjuncts,
    make,
    not_,
    num,
    or_,
    substitute,
    subterms,
    uncurry,
)
from lemmacheck.counterexamples.functions.trends import hunch
from lemmacheck.counterexamples.witness.herbrand import alternates, cover, is_about_weights, with_plain_arrays

#: Floats see these well enough.
_VISIBLE: Final = (
    "lipschitz",
    "convex",
    "concave",
    "increasing",
    "decreasing",
    "strictly_increasing",
    "strictly_decreasing",
)
_WITH_HUNCHES: Final = ("bounded", "continuous", "uniformly_continuous", "differentiable", "converges")
#: The seconds that one notion gets, unless there is plenty of time. If it is cut short sooner, no answer is kept.
_PATIENCE: Final = 0.8
_LEAST_WORK: Final = 1 / 8
_QUESTION: Final = 1 / 16
_LATE: Final = num(12)
_HIGHEST_POWER: Final = Fraction(12)
_SAMPLES: Final = 48
_MANY: Final = 4
_PAIRS: Final = 300
_PROBES: Final = tuple(map(Fraction, ["1", "0", "2", "1/2", "1000", "-1"]))


def _is_some_constant(existential: Term) -> bool:
    """Whether it asks for a Lipschitz constant, or for a factor that makes a bound hold on an infinite set."""
    if existential.args[0].data != REAL:
        return False
    (constant,), body = opened_fully(existential.args[0])
    *ranges, claim = conjuncts(body)
    if claim.op != "forall" or is_finite(claim) or any(part.args[:1] == (constant,) for part in ranges):
        return claim.data == "lipschitz" or (claim.op == "almost_all" and not ranges)
    sides = (part.args[1] for part in subterms(claim) if part.op in ("le", "lt"))
    return any(side is constant or constant in _factors(side) for side in sides)


def _is_about_every_width(universal: Term) -> bool:
    """Whether it speaks of all arrays of all sizes, as the denial of an approximation theorem does."""
    last = disjuncts(opened_fully(universal.args[0])[1])[-1]
    is_unbounded = universal.args[0].data == INT and not examples(universal).is_finite
    return is_unbounded and last.op == "forall" and isinstance(last.args[0].data, Arrow)


def _is_plain(formula: Term) -> bool:
    return not any(part.op == "lam" for part in subterms(formula))


def _factors(term: Term) -> list[Term]:
    return [factor for part in term.args for factor in _factors(part)] if term.op == "mul" else [term]


@cache
def is_qualitative(formula: Term) -> bool:
    """Whether it has a part that no finite sample shows."""
    if formula.op in ("exists", "forall") and _is_some_constant(formula if formula.op == "exists" else not_(formula)):
        return True
    if formula.op == "forall" and _is_about_every_width(formula):
        return True
    if is_notion(formula) and formula.sort == BOOL:
        return formula.data not in _VISIBLE and formula.op != "measurable"
    return formula.op in ("and", "or", "not", "forall", "exists", "lam") and any(map(is_qualitative, formula.args))


@cache
def _hopeful(formula: Term) -> Term:
    """With every qualitative part taken to hold. So is measurability, which every family has."""
    if formula.op in ("and", "or"):
        return make(formula.op, *map(_hopeful, formula.args))
    if formula.op == "not" and formula.args[0].op == "measurable":
        return FALSE
    return TRUE if is_qualitative(formula) or formula.op == "measurable" else formula


@cache
def tame(formula: Term) -> Term:
    """With every integral, series and supremum taken to be finite, so that floats can compare their values."""
    if formula.op in ("and", "or", "not"):
        return make(formula.op, *map(tame, formula.args))
    return TRUE if formula.op == "integrable" or formula.data in ("converges", "bounded above") else formula


def _least_margins(formula: Term, variables: list[Term], points: Array) -> Array:
    """A grid is too coarse for a `forall` of many variables. That gets random pairs of points, near and far."""
    body, bound = formula.args[0] if formula.data in _VISIBLE else formula, list[Term]()
    while inner := next((case for case in disjuncts(body) if case.op == "forall" and case.args[0].data == REAL), None):
        x, rest = opened(inner.args[0])
        body, bound = or_(*(case for case in disjuncts(body) if case is not inner), rest), [*bound, x]
    if len(bound) < _MANY:
        return margins(formula, variables, points)
    rng, half = np.random.default_rng(0), len(bound) // 2
    draws = rng.uniform(-1, 1, (len(bound), _PAIRS)) * rng.choice([1, 1, 4], _PAIRS)
    draws[half : 2 * half] = draws[:half] + draws[half : 2 * half] * rng.choice([1, 0.5, 0.1, 0.01], _PAIRS)
    together = np.vstack([np.repeat(points, _PAIRS, axis=1), np.tile(draws, points.shape[1])])
    return np.asarray(margins(body, [*variables, *bound], together).reshape(-1, _PAIRS).min(1))


def _distinct_columns(points: Array) -> tuple[Array, Array]:
    """As `np.unique` along an axis, which is ten times slower."""
    order = np.lexsort(points[::-1])
    ordered, places = points[:, order], np.empty_like(order)
    is_new = np.append(True, (ordered[:, 1:] != ordered[:, :-1]).any(0))
    places[order] = np.cumsum(is_new) - 1
    return ordered[:, is_new], places


def possible(formula: Term, variables: Sequence[Term], points: Array) -> Array:
    """Where floats do not rule the formula out. Each distinct value of its variables is looked at once."""
    if (formula := _hopeful(formula)) in (TRUE, FALSE) or not points.shape[1]:
        return np.full(points.shape[1], formula is TRUE)
    own = [k for k, variable in enumerate(variables) if variable in formula.free]
    distinct, places = _distinct_columns(points[own]) if own else (points[own, :1], 0)
    found = _least_margins(formula, [variables[k] for k in own], distinct)
    if formula.op == "forall" and formula.args[0].data == INT:  # At the first indices, a tie is not one of rounding.
        first = margins(and_(formula.args[0](0), formula.args[0](1)), [variables[k] for k in own], distinct)
        found = np.where(first < 0, -1, found)
    return np.broadcast_to(found[places] > -SURE, points.shape[1])


@cache
def _samples(hypotheses: tuple[Term, ...], variables: frozenset[Term]) -> Samples:
    return Samples.of(hypotheses, sorted(variables, key=hash), _SAMPLES)


@cache
def _sampled(hypotheses: tuple[Term, ...], goal: Term) -> bool:
    if any(map(is_notion, subterms(goal))):
        return False
    found = _samples(hypotheses, goal.free).margins(goal)
    return bool((found > -SURE).all() and (goal.op in ("eq", "forall") or not len(found) or (found > 0).any()))


def _by_samples(goal: Goal) -> bool:
    return all(_sampled(goal.hypotheses, part) for part in conjuncts(goal.claim))


def _dry_run(hypotheses: Sequence[Term], budget: Budget, judge: Callable[[Goal], bool]) -> Context:
    """One in which samples stand in for the general rules."""
    search = Search(judge=judge)
    search.start(budget, Rules.FORMULAS)
    return search.context(hypotheses)


@cache
def _has_hunch(formula: Term) -> bool:
    if formula.op in ("and", "or", "not"):
        return any(map(_has_hunch, formula.args))
    if formula.op in ("forall", "exists") and _is_some_constant(formula if formula.op == "exists" else not_(formula)):
        return True
    if formula.op in ("forall", "exists"):
        return _has_hunch(opened_fully(formula.args[0])[1])
    return is_limit(formula) or formula.op in ("differentiable", "integrable") or formula.data in _WITH_HUNCHES


@cache
def _likely_failures(universal: Term) -> list[Term]:
    """Where a function fails to be smooth, if that is the question, and else a few points of the range."""
    (x,), body = opened_fully(universal.args[0])
    *guards, last = disjuncts(body)
    if last.op == "differentiable":
        return breaks(or_(*guards), x)
    return [*breaks(or_(*guards), x), *map(num, _PROBES[:4])] if x.sort == REAL else [num(1), num(3)]


def _kind(formula: Term) -> object:
    """What a part of the claim has in common with itself in another family."""
    return (formula.op, _kind(formula.args[0])) if formula.op == "not" else (formula.op, formula.data)


def is_absurd(parts: Sequence[Term]) -> bool:
    return FALSE in parts or any(not_(part) in parts for part in parts)


class Screen:
    def __init__(self) -> None:
        self._known: dict[Term, bool] = {}
        self._overturned: dict[Term, bool] = {}
        self._likely: dict[tuple[Term, ...], bool] = {}
        self._failures, self._unlikely = Counter[object](), Counter[object]()
        self.last_failure = TRUE
        #: How many notions floats have looked at, and the work of the prover's methods: about 1 for a notion.
        self.hunches, self.work = 0, 0.0

    def is_likely(self, formula: Term, values: Mapping[Term, Term]) -> bool:
        """Whether no hunch speaks against it. The parts that have failed most often are looked at first."""
        if not _has_hunch(formula):
            return True
        if formula.op == "and":
            parts = sorted(formula.args, key=lambda part: -self._unlikely[_kind(part)])
            if failed := next((part for part in parts if not self.is_likely(part, values)), None):
                self._unlikely[_kind(failed)] += 1
                self.last_failure = failed
            return not failed
        own = {variable: values[variable] for variable in sorted(formula.free, key=hash)}
        if (key := (formula, *own.values())) not in self._likely:
            self._likely[key] = self._by_hunch(formula, own)
        return self._likely[key]

    def _by_hunch(self, formula: Term, values: Mapping[Term, Term]) -> bool:
        if formula.op == "or":
            cases = sorted(formula.args, key=_has_hunch)
            return any(
                self.is_likely(case, values) if _has_hunch(case) or is_qualitative(case) else _holds(case, values)
                for case in cases
            )
        atom = not_(formula) if formula.op in ("not", "forall") else formula
        self.hunches += 1
        if (found := hunch(atom, values)) is not None:
            return found == (atom is formula)
        if atom.data == "differentiable":
            return self.is_likely(atom.args[0] if atom is formula else not_(atom.args[0]), values)
        if formula.op != "forall" or formula.args[0].data not in (REAL, INT):
            return True
        (x,), body = opened_fully(formula.args[0])
        probes = (normal(substitute(probe, values)) for probe in _likely_failures(formula))
        return all(self.is_likely(body, {**values, x: probe}) for probe in probes if probe.op == "num")

    def accepts(self, formula: Term, values: Mapping[Term, Term], budget: Budget) -> bool:
        """A grid may miss where a `forall` fails, far out or near a pole, so that gets a last look."""
        parts = conjuncts(substitute(formula, values))
        if is_absurd(parts) or not self.passes(formula, values, budget):
            return False
        universals = (part for part in parts if part.op == "forall" and not is_qualitative(part))
        return not any(map(partial(self._fails_after_all, budget), universals))

    def _fails_after_all(self, budget: Budget, universal: Term) -> bool:
        if universal not in self._overturned:
            self.work += 1 / 2
            truth = _second_opinion(universal, budget) if nested_quantifiers(universal) > 1 else None
            self._overturned[universal] = self._settles(not_(universal), True, budget) if truth is None else not truth
        return self._overturned[universal]

    def passes(self, formula: Term, values: Mapping[Term, Term], budget: Budget) -> bool:
        """At one point. The parts that have failed most often are looked at first."""
        if formula.op == "and":
            for part in sorted(formula.args, key=lambda part: (is_qualitative(part), -self._failures[_kind(part)])):
                if not self.passes(part, values, budget):
                    self._failures[_kind(part)] += 1
                    self.last_failure = part
                    return False

            return True
        if formula.op == "or":
            return any(self.passes(case, values, budget) for case in sorted(formula.args, key=is_qualitative))
        budget.check()
        closed = substitute(formula, {variable: values[variable] for variable in formula.free})
        if closed not in self._known:
            self._known[closed] = self._closed(closed, budget) if is_qualitative(closed) else _holds(formula, values)
        return self._known[closed]

    def _closed(self, formula: Term, budget: Budget) -> bool:
        if formula.op in ("and", "or"):
            return self.passes(formula, {}, budget)

        atom = formula.args[0] if formula.op == "not" else formula
        if is_limit(formula) and formula.data == "eventually at inf" and _has_values_at(formula, _LATE):
            return True
        if formula.data == "uniformly_continuous" and hunch(formula, {}):
            return True  # The general rules may find a modulus where the methods for it do not.
        if formula.op == "exists":
            if self._settles(formula, True, budget):
                return True
            if formula.args[0].args[0].op == "almost_all" or formula.args[0].args[0].data == "lipschitz":
                return False
        if formula.op == "forall" and (_is_some_constant(not_(formula)) or _is_about_every_width(formula)):
            known, last = list[Term](), formula
            while last.op == "forall":
                *guards, last = disjuncts(opened(last.args[0])[1])
                known += map(not_, guards)
            if last.op == "exists":
                options = [last, *(filled for filled, _ in with_plain_arrays(last))]
                return any(self._settles(option, True, budget, known) for option in options)
        if formula.op == "forall":
            cases = disjuncts(opened(formula.args[0])[1])
            known = [not_(case) for case in cases if _is_plain(case) or not_(case).data == "bounded"]
            hopes = [hope for case in cases if case.op != "and" for hope in literals(case) if is_tractable(*hope)]
            # A limit may turn at single values of the variable, which probes hit and samples miss.
            if isinstance(formula.args[0].data, Arrow) or (hopes and not is_limit(hopes[-1][0])):
                return any(self._settles(*hope, budget, known) for hope in hopes[::-1])

        if formula.op in ("forall", "exists"):
            instances = (self.passes(formula.args[0](value), {}, budget) for value in _probes(formula))
            return all(instances) if formula.op == "forall" else any(instances)
        return self._settles(atom, atom is formula, budget)

    def _settles(self, atom: Term, hoped: bool, budget: Budget, known: Sequence[Term] = ()) -> bool:
        budget.check()
        if atom.op == "measurable":
            return hoped
        if hoped and is_limit(atom) and atom.data.startswith("approaches") and "inf" not in atom.data:
            return True
        self.work += _LEAST_WORK
        seconds = min(max(_PATIENCE, budget.seconds_left / 2), budget.seconds_left)
        try:
            settle(_dry_run(known, Budget.of(seconds, 1), self._ask), atom, hoped)
        except (Stuck, Rejected, OutOfTime):
            budget.check()
            return False
        return True

    def _ask(self, goal: Goal) -> bool:
        self.work += _QUESTION
        return _by_samples(goal)


def _has_values_at(eventually: Term, point: Term) -> bool:
    """What must hold eventually is that a term has a value. It nearly always does if it has one at some point."""
    allowed, claim = eventually.args[1], eventually.args[3]
    return len(uncurry(claim.sort)[0]) == 1 and _holds(and_(allowed(point), claim(point)), {})


def _second_opinion(universal: Term, budget: Budget) -> bool | None:
    """A grid easily misses the best approximation, which linear programming or z3 may find."""
    from lemmacheck.counterexamples.numeric.solver import truth_of  # z3 is slow to import.

    existential = not_(universal)
    while existential.op == "exists":
        existential = opened_fully(existential.args[0])[1]
    if (problem := approximation(existential)) and problem.tolerance.op == "num" and (fit := best_fit(problem)):
        return bool(fit.error > problem.tolerance.data * 1.001)
    # Of all weights, a grid says next to nothing.
    if (truth := truth_of(universal, budget)) is None and (alternates(universal) or is_about_weights(universal)):
        found = None if isinstance(universal.args[0].data, Arrow) else cover(universal, budget)
        return found is not None and (found.is_sure or not is_about_weights(universal))
    return truth


def _holds(formula: Term, values: Mapping[Term, Term]) -> bool:
    """Exactly, or else in floats, where a tie counts for a weak inequality and against a strict one."""
    if (exact := decide(substitute(formula := _hopeful(formula), values))) is not None:
        return exact
    if formula.op in ("and", "or"):
        return (all if formula.op == "and" else any)(_holds(part, values) for part in formula.args)
    (margin,) = margins(formula, list(values), np.array([float(x.data) for x in values.values()]).reshape(-1, 1))
    return bool(margin > 0 if formula.op in ("lt", "not", "exists") else margin > -SURE)


def _probes(quantified: Term) -> list[Term]:
    """Some values for the bound variable, among them the edges of its range."""
    x, body = opened(quantified.args[0])
    if x.sort not in (REAL, INT):
        return []
    guards = [part for part in conjuncts(body if quantified.op == "exists" else not_(body)) if part.op in ("le", "lt")]
    edges = [edge for guard in guards for edge in breaks(guard, x)]
    near = [edge + shift for edge in edges for shift in (Fraction(1, 1000), 0, Fraction(-1, 1000))]
    is_exponent = any(part.op == "pow" and x in part.args[1].free for part in subterms(body))
    plain = (min(probe, _HIGHEST_POWER) if is_exponent else probe for probe in _PROBES)
    return [value for value in (*near, *map(num, plain)) if fits(value.sort, x.sort)]


def critical_values(formula: Term, variable: Term, allowed: Term, budget: Budget) -> list[Term]:
    """The values of a formula's one variable at which the methods for its notions change their answer."""
    context = _dry_run([allowed], budget, _by_samples)
    for notion in notions(formula):
        if variable in notion.free and is_qualitative(notion):
            with suppress(Stuck, Rejected):
                settle(context, notion)
    doubts = (doubt for doubt in context.search.doubts if doubt.free == {variable})
    return list(dict.fromkeys(zero for doubt in doubts for zero in roots(doubt, variable)))
