"""Limits and orders of growth, spelled out with quantifiers."""

import operator
from collections.abc import Callable
from typing import Final

from lemmacheck.claims import syntax
from lemmacheck.claims.core.signature import INT, REAL
from lemmacheck.claims.core.signs import NONNEGATIVE, nonnegative, signs
from lemmacheck.claims.core.terms import (
    FALSE,
    TRUE,
    ZERO,
    Term,
    add,
    and_,
    exists,
    forall,
    fresh,
    implies,
    lam,
    le,
    lt,
    named,
    or_,
)
from lemmacheck.claims.lowering.arrays import length
from lemmacheck.claims.lowering.context import Context, Movable, Scope, Stricter, all_of, fault_of
from lemmacheck.claims.lowering.scalars import magnitude
from lemmacheck.claims.lowering.values import INFINITY, MINUS_INFINITY, Extended, Mismatch, Numeric, Value

_GAPS: Final = "A limit needs values all around its point: pick a side, as in `x -> 0+`, or narrow the domain."
_SIGN: Final = "`{}` compares absolute values, and the term may have the wrong sign: write `abs(…)` if that is meant."
_CONSTANT: Final = (
    "The constant of `{0}` may depend on {1}, although the bound names {1} as a factor: "
    "leave that out of the bound, or state the constant with `exists`."
)
_ROOM: Final = 1000


class _Approach:
    """A variable on its way to a point, within the set where `allowed` holds."""

    def __init__(
        self, context: Context, variables: tuple[Term, ...], allowed: Term, x: Numeric, point: Value, side: str
    ):
        self._variables, self._allowed, self._radius = variables, allowed, fresh()
        self._point: Numeric = ZERO
        if point in (INFINITY, MINUS_INFINITY):
            self._where = "inf" if point == INFINITY else "-inf"
            self._near = lt(self._radius, context.scalar(x) * (1 if point == INFINITY else -1))
        else:
            self._where, self._point = f"point{side}", context.numeric(point)
            offset = context.entrywise(operator.sub, x, self._point)
            distance = context.scalar(offset) * (1 if side == "+" else -1) if side else length(offset)
            self._near = and_(lt(0, distance), lt(distance, self._radius))

    def labelled(self, notion: str, meaning: Term, *parts: Numeric) -> Term:
        """The label holds the set, the point (0 for an infinite one), and each part as a function of the variable."""
        scalars = [part for part in parts if isinstance(part, Term)]
        if not isinstance(self._point, Term) or len(scalars) < len(parts):
            return meaning
        functions = [lam(self._variables, part) for part in scalars]
        return named(
            f"{notion} at {self._where}", meaning, lam(self._variables, self._allowed), self._point, *functions
        )

    def moves(self, term: Term) -> bool:
        return not term.free.isdisjoint(self._variables)

    def factors(self, term: Term) -> frozenset[Term]:
        """The variables that only scale the term or one of its summands, and so do not alter its order."""
        match term.op, term.args:
            case _ if not self.moves(term):
                return term.free
            case "mul", parts:
                return frozenset[Term]().union(*map(self.factors, parts))
            case "add" | "max" | "min" | "abs", parts:
                return frozenset[Term]().union(*map(self.factors, filter(self.moves, parts)))
            case "pow", (base, exponent) if not self.moves(exponent):
                return self.factors(base)
        return frozenset()

    def constants(self, term: Term, without: set[Term]) -> list[Term]:
        """The largest parts that are numbers, do not move, and are free of some variables."""
        if term.sort in (INT, REAL) and not term.loose and not self.moves(term) and term.free.isdisjoint(without):
            return [term]
        return [part for arg in term.args for part in self.constants(arg, without)]

    def possible(self) -> Term:
        somewhere = exists(self._variables, and_(self._allowed, self._near))
        return self.labelled("approaches", forall([self._radius], implies(lt(0, self._radius), somewhere)))

    def always(self, claim: Term) -> Term:
        return forall(self._variables, implies(self._allowed, claim))

    def eventually(self, claim: Term) -> Term:
        if claim is TRUE:
            return TRUE
        everywhere_near = forall(self._variables, implies(and_(self._allowed, self._near), claim))
        return self.labelled("eventually", exists([self._radius], and_(lt(0, self._radius), everywhere_near)), claim)

    def for_every(self, claim: Callable[[Term], Term]) -> Term:
        return forall([constant := fresh()], implies(lt(0, constant), self.eventually(claim(constant))))

    def for_some(self, claim: Callable[[Term], Term]) -> Term:
        return exists([constant := fresh()], and_(lt(0, constant), self.eventually(claim(constant))))


def limit(context: Context, node: syntax.Limit, scope: Scope) -> Term:
    movable = scope.get(node.variable)
    if not isinstance(movable, Movable):
        raise Mismatch(f"a limit moves a given name, and {node.variable} is none here", "declare it with given")
    point = context.lower(node.point, scope)
    variables, x, allowed = movable.domain.element()
    resting, movable.position.value = movable.position.value, x
    try:
        for assumption in movable.assumptions:
            with context.captured() as conditions:
                holds = context.truth(context.lower(assumption.expression, assumption.scope))
            allowed = and_(allowed, all_of(conditions), holds)
        approach = _Approach(context, variables, allowed, context.numeric(x), point, node.side)
        with context.captured(allowed, variables) as conditions:
            term, target = context.lower(node.term, scope), context.lower(node.target, scope)
            if node.kind == "->":
                meaning = _tends(context, approach, term, target)
            else:
                meaning = _order(context, approach, node.kind, term, target)
    finally:
        movable.position.value = resting
    context.require(approach.possible())
    fault = fault_of(conditions)
    blame = fault if fault is FALSE else approach.eventually(fault)
    reason = next((condition.limit for condition in conditions if condition.limit), _GAPS)
    context.require(approach.eventually(all_of(conditions)), reason, blame)
    return meaning


def _refuse_moving(approach: _Approach, goal: Term) -> None:
    if approach.moves(goal):
        hint = "subtract it from the term, and let that tend to 0"
        raise Mismatch("the limit mentions the variable that moves", hint)


def _tends(context: Context, approach: _Approach, term: Value, target: Value) -> Term:
    if isinstance(target, Extended) and target not in (INFINITY, MINUS_INFINITY):
        cases = (target.finite, target.term), (target.above, INFINITY), (target.below, MINUS_INFINITY)
        _refuse_moving(approach, target.finite)
        return or_(*(and_(case, _tends(context, approach, term, end)) for case, end in cases if case is not FALSE))
    extended = term if isinstance(term, Extended) else Extended(ZERO)
    value = term.term if isinstance(term, Extended) else context.numeric(term)
    if target in (INFINITY, MINUS_INFINITY):
        sign, there = (1, extended.above) if target == INFINITY else (-1, extended.below)
        beyond = approach.for_every(
            lambda far: or_(there, and_(extended.finite, lt(far, sign * context.scalar(value))))
        )
        return approach.labelled("diverges", beyond, sign * context.scalar(value))
    goal = context.numeric(target)
    _refuse_moving(approach, length(goal))
    distance = length(context.entrywise(operator.sub, value, goal))
    return approach.labelled(
        "tends", approach.for_every(lambda eps: and_(extended.finite, lt(distance, eps))), value, goal
    )


def _order(context: Context, approach: _Approach, kind: str, term: Value, target: Value) -> Term:
    value, scale = context.numeric(term), context.numeric(target)

    def at_most(constant: Term) -> Term:
        return le(length(value), constant * length(scale))

    def at_least(constant: Term) -> Term:
        return le(constant * length(scale), length(value))

    if kind == "o":
        return approach.labelled("o", approach.for_every(at_most), value, scale)
    upper = approach.labelled("O", approach.for_some(at_most), value, scale)
    lower = approach.labelled("Omega", approach.for_some(at_least), value, scale)
    meaning = upper if kind == "O" else lower if kind == "Omega" else and_(upper, lower)

    def note(reading: str, claim: Term, question: str) -> None:
        known = and_(*context.hypotheses, *context.guards[:-1])
        ways = (implies(known, way(claim)) for way in (approach.always, approach.eventually))
        context.stricter.append(Stricter(lower if kind == "Omega" else upper, reading, tuple(ways), question))

    if kind != "O" and isinstance(value, Term) and isinstance(scale, Term):
        note("sign", nonnegative(value if signs(scale) <= NONNEGATIVE else value * scale), _SIGN.format(kind))
    if names := {name for name in approach.factors(length(scale)) if not name.data.startswith("%")}:
        # Any one constant that is free of these names shows that they need not enter it.
        others = (part for side in (value, scale) for part in approach.constants(length(side), names))
        constant = _ROOM * (1 + add(*map(magnitude, dict.fromkeys(others))))
        within = {"O": [at_most(constant)], "Omega": [at_least(1 / constant)]}
        for claim in within.get(kind) or [*within["O"], *within["Omega"]]:
            note("constant", claim, _CONSTANT.format(kind, ", ".join(sorted(name.data for name in names))))
    return meaning
