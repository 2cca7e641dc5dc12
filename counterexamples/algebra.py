"""Asks z3 for the witnesses that are too thin to hit numerically, and for a second opinion on quantified hypotheses.

Its answers are only proposals, so it may be given roots, quotients and quantifiers.
"""

import math
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from itertools import product
from typing import Any, Final

import numpy as np
import z3

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.numeric.arithmetic import Array
from lemmacheck.checkers.numeric.frames import SECOND, opened_fully
from lemmacheck.checkers.numeric.space import Space
from lemmacheck.claims.signature import BOOL, INT, REAL
from lemmacheck.claims.terms import FALSE, TRUE, Term, and_, fresh, not_, num, or_, subterms
from lemmacheck.counterexamples import numbers
from lemmacheck.counterexamples.closed_forms import write_root
from lemmacheck.counterexamples.landscape import Landscape, Target
from lemmacheck.counterexamples.unrolling import TooLarge, at_point, unrolled

#: By effort: the seconds for one question, the choices of sizes, and the most unknowns.
_SECONDS: Final = (0.02, 0.08, 0.3)
_CHOICES: Final = (0, 3, 9)
_MOST_UNKNOWNS: Final = (0, 10, 24)
#: z3's own units of work in a second.
_WORK: Final = 1_500_000
_MAX_DEGREE: Final = 12
_PLAIN: Final = (0, 1, -1, 2, Fraction(1, 2), -2, 3)

_OPERATORS: Final[dict[str, Callable[..., Any]]] = {
    "add": z3.Sum, "mul": z3.Product, "and": z3.And, "or": z3.Or, "not": z3.Not, "ite": z3.If,
    "le": operator.le, "lt": operator.lt, "eq": operator.eq, "abs": lambda x: z3.If(x < 0, -x, x),
    "max": lambda *parts: reduce(lambda a, b: z3.If(a < b, b, a), parts),
    "min": lambda *parts: reduce(lambda a, b: z3.If(a < b, a, b), parts),
    "floor": lambda x: z3.ToReal(z3.ToInt(x)),
}  # fmt: skip


class _NotAlgebraic(Exception):
    pass


class _Question:
    """Whether a written-out formula can hold."""

    def __init__(self, formula: Term, budget: Budget) -> None:
        self._budget, self._known, self._bound = budget, dict[Term, Any](), set[Term]()
        self._facts: list[Any] = []
        self._facts.append(self._translated(_skolemised(formula)))

    def constant(self, variable: Term) -> Any:
        return {INT: z3.Int, BOOL: z3.Bool}.get(str(variable.sort), z3.Real)(variable.data)

    def _translated(self, term: Term) -> Any:
        if term not in self._known:
            self._known[term] = self._translate(term)
        return self._known[term]

    def _translate(self, term: Term) -> Any:
        match term.op, term.args:
            case "num", _ if max(abs(term.data.numerator), term.data.denominator).bit_length() < 2000:
                return z3.RealVal(str(term.data))
            case "var", _ if term.sort in (REAL, INT, BOOL):
                return z3.ToReal(self.constant(term)) if term.sort == INT else self.constant(term)
            case "pow", (base, exponent) if exponent.op == "num":
                top, bottom = exponent.data.as_integer_ratio()
                if max(abs(top), bottom) <= _MAX_DEGREE:
                    power = z3.Product(*[self._root(base, bottom)] * abs(top))
                    return power if top > 0 else 1 / power
            case "forall" | "exists", (predicate,):
                (variable,), body = opened_fully(predicate)
                self._bound.add(variable)
                return (z3.ForAll if term.op == "forall" else z3.Exists)(
                    self.constant(variable), self._translated(body)
                )
            case op, parts if op in _OPERATORS:
                return _OPERATORS[op](*map(self._translated, parts)) if parts else z3.BoolVal(term is TRUE)
        raise _NotAlgebraic

    def _root(self, base: Term, degree: int) -> Any:
        if degree == 1:
            return self._translated(base)
        if not self._bound.isdisjoint(base.free):
            raise _NotAlgebraic
        root, inside = self.constant(fresh()), self._translated(base)
        self._facts.append(z3.And(root >= 0, z3.Product(*[root] * degree) == z3.If(inside < 0, 0, inside)))
        return root

    def ask(self, extra: Sequence[Any] = (), share: float = 1.0) -> tuple[bool | None, Any]:
        """The answer, and a model if it is yes."""
        self._budget.check()
        seconds = min(_SECONDS[self._budget.effort] * share, self._budget.seconds_left)
        solver = z3.Solver()
        solver.set(rlimit=int(seconds * _WORK) + 1, timeout=int(seconds * 2000) + 1)
        solver.add(*self._facts, *extra)
        try:
            status = solver.check()
        except z3.Z3Exception:
            return None, None
        return (True, solver.model()) if status == z3.sat else (False if status == z3.unsat else None, None)

    def plain_model(self, variables: Sequence[Term]) -> Any:
        """A model in which one variable after another is a plain number, as far as they can be."""
        answer, model = self.ask()
        pinned: list[Any] = []
        for variable in variables if answer else ():
            for value in _PLAIN:
                answer, simpler = self.ask([*pinned, pin := self._translated(variable) == z3.RealVal(str(value))], 0.2)
                if answer:
                    model, pinned = simpler, [*pinned, pin]
                if answer is not False:
                    break
        return model


def _skolemised(formula: Term) -> Term:
    """Without the outer existential quantifiers, since z3 is much stronger without any."""
    if formula.op == "exists":
        return _skolemised(formula.args[0](fresh(formula.args[0].data)))
    if formula.op in ("and", "or"):
        return (and_ if formula.op == "and" else or_)(*map(_skolemised, formula.args))
    return formula


def _value(value: Any) -> tuple[float, str | None]:
    if z3.is_algebraic_value(value):
        near = float(value.approx(30).as_fraction())
        return near, write_root([coefficient.as_fraction() for coefficient in value.poly()], near)
    exact = Fraction(value.as_long()) if z3.is_int_value(value) else value.as_fraction()
    return (float(exact) if abs(exact) < 1e300 else math.nan), numbers.write_fraction(exact)


class Algebra:
    def __init__(self, landscape: Landscape) -> None:
        self._landscape = landscape
        self._hopeless: set[Term] = set()
        exponents = [part.args[1] for part in subterms(*landscape.checks) if part.op == "pow"]
        #: These must be numerals before z3 can be asked.
        self.fixed = [
            variable
            for variable in landscape.statement.variables
            if variable in landscape.counters or (variable.sort == INT and any(variable in e.free for e in exponents))
        ]

    def choices(self, least: Mapping[Term, int], effort: int) -> list[dict[Term, int]]:
        """The least values of the fixed variables."""
        steps = sorted(
            product(range(3), repeat=min(len(self.fixed), 6)), key=lambda step: (max(step, default=0), sum(step))
        )
        padded = ((*step, *[0] * len(self.fixed)) for step in steps[: _CHOICES[effort]])
        return [{v: least.get(v, 1) + k for v, k in zip(self.fixed, step, strict=False)} for step in padded]

    def models(
        self, space: Space, sizes: Mapping[Term, int], budget: Budget
    ) -> Iterator[tuple[Target, Array, dict[float, str]]]:
        """Points that hit a target at these sizes, with the exact terms that their floats stand for."""
        coordinates = [fresh(INT if whole else REAL) for whole in space.whole]
        for variable, size in sizes.items():
            coordinates[space.blocks[variable].rows.start] = num(size)
        for target in self._landscape.targets[:8]:
            try:
                formula = unrolled(at_point(space, coordinates, and_(*self._landscape.wanted(target))))
                unknowns = [x for x in coordinates if x in formula.free]
                if formula is FALSE or len(unknowns) > _MOST_UNKNOWNS[budget.effort]:
                    continue
                question = _Question(formula, budget)
            except (TooLarge, _NotAlgebraic, RecursionError):
                continue
            self._landscape.meter.charge(1, int(_SECONDS[budget.effort] * SECOND / 4))
            if (model := question.plain_model(unknowns)) is not None:
                values = [
                    (float(x.data), None) if x.op == "num" else _value(model.eval(question.constant(x), True))
                    for x in coordinates
                ]
                if np.isfinite(point := np.array([value for value, _ in values])).all():
                    yield target, point, {value: text for value, text in values if text}

    def objects(self, space: Space, point: Array, target: Target, budget: Budget) -> bool:
        """Whether z3 finds that a guess was wrong: one of the formulas that floats only guess at is false here."""
        landscape = self._landscape
        coordinates = [num(Fraction(x).limit_denominator(10**9)) for x in point.tolist()]
        for check, formula in zip((*target.needs, target.breaks), landscape.wanted(target), strict=True):
            if not landscape.guessed[check] or formula in self._hopeless:
                continue
            try:
                closed = unrolled(at_point(space, coordinates, formula))
                negate = not any(part.op == "exists" for part in subterms(closed))
                answer, _ = _Question(not_(closed) if negate else closed, budget).ask()
            except (TooLarge, _NotAlgebraic, RecursionError):
                self._hopeless.add(formula)
                continue
            landscape.meter.charge(1, SECOND // (200 if answer is not None else 10))
            if answer is negate:
                return True
        return False
