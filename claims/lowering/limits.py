"""Limits and orders of growth, spelled out with quantifiers."""

import operator
from collections.abc import Callable

from lemmacheck.claims import syntax
from lemmacheck.claims.core.terms import (
    FALSE,
    TRUE,
    ZERO,
    Term,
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
from lemmacheck.claims.lowering.context import Context, Movable, Scope, all_of
from lemmacheck.claims.lowering.values import INFINITY, MINUS_INFINITY, Extended, Mismatch, Numeric, Value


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

    def possible(self) -> Term:
        somewhere = exists(self._variables, and_(self._allowed, self._near))
        return self.labelled("approaches", forall([self._radius], implies(lt(0, self._radius), somewhere)))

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
        with context.captured() as conditions:
            term, target = context.lower(node.term, scope), context.lower(node.target, scope)
            if node.kind == "->":
                meaning = _tends(context, approach, term, target)
            else:
                meaning = _order(context, approach, node.kind, term, target)
    finally:
        movable.position.value = resting
    context.require(approach.possible())
    context.require(approach.eventually(all_of(conditions)))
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
    return upper if kind == "O" else lower if kind == "Omega" else and_(upper, lower)
