"""Trades an `exists` for a simpler one: by an equation, by cases, entry by entry, or by a grid's numbering."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.matching import matches
from lemmacheck.checkers.engine.proofs import Proof, later, specialised
from lemmacheck.checkers.engine.registry import rule
from lemmacheck.checkers.engine.shapes import FOLDS, closed_parts, gap, solved
from lemmacheck.checkers.explaining import Words
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.claims.core.binders import opened
from lemmacheck.claims.core.signature import INT, REAL, Arrow, fits
from lemmacheck.claims.core.terms import (
    ZERO,
    Term,
    and_,
    between,
    conjuncts,
    disjuncts,
    exists,
    lam,
    make,
    not_,
    or_,
    substitute,
    subterms,
)


class Prefix(NamedTuple):
    """The variables of nested `exists`, the conditions on them, and each quantifier as it reads in the earlier ones."""

    variables: tuple[Term, ...]
    conditions: tuple[Term, ...]
    quantifiers: tuple[Term, ...]

    @staticmethod
    def of(formula: Term) -> "Prefix":
        *conditions, last = conjuncts(formula) or [formula]
        if last.op != "exists":
            return Prefix((), conjuncts(formula), ())
        variable, body = opened(last.args[0])
        inner = Prefix.of(body)
        return Prefix((variable, *inner.variables), (*conditions, *inner.conditions), (last, *inner.quantifiers))

    def exhibiting(self, values: Mapping[Term, Term]) -> list[Proof]:
        """Why the conditions at these values give the whole."""
        pairs = (
            (substitute(quantifier, values), x) for quantifier, x in zip(self.quantifiers, self.variables, strict=True)
        )
        return [later(rules.instance, not_(q), values.get(x, x)) for q, x in pairs if q.op == "exists"]


def with_witness(goal: Goal, value: Term, remark: Words = "", share: float = 1) -> Step:
    """Introduces the goal's `exists`."""
    reason = later(rules.instance, not_(goal.claim), value)
    return Step([goal.showing(goal.claim.args[0](value))], [reason], remark, share)


def at_witness(goal: Goal, k: Term, existential: Term, values: Mapping[Term, Term] | None = None) -> Step:
    """The goal at the value k that another `exists` speaks of. Its other new variables stand for the values."""
    known = substitute(existential, values := values or {})
    chosen = make("choice", known.args[0])
    subgoal = goal.assuming(existential.args[0](k)).showing(goal.claim.args[0](k)).at({**values, k: chosen})
    return Step([subgoal], [later(rules.choice, known), later(rules.instance, not_(goal.claim), chosen)])


def _nested(variables: Sequence[Term], conditions: Sequence[Term]) -> Term:
    """With each condition as far out as it can stand."""
    outer = [condition for condition in conditions if condition.free.isdisjoint(variables)]
    inner = [condition for condition in conditions if condition not in outer]
    return and_(*outer, exists(variables[:1], _nested(variables[1:], inner))) if inner else and_(*outer)


def _chosen(variables: Sequence[Term], conditions: Sequence[Term]) -> tuple[dict[Term, Term], list[Proof]]:
    """Values that meet the conditions if any do, and why."""
    values, reasons = dict[Term, Term](), list[Proof]()
    for position, variable in enumerate(variables):
        conditions = [c for c in conditions if not c.free.isdisjoint(variables[position:])]
        if any(variable in condition.free for condition in conditions):
            existential = substitute(_nested(variables[position:], conditions), values)
            values[variable] = make("choice", existential.args[0])
            reasons.append(later(rules.choice, existential))
    return values, reasons


def _reduced(
    goal: Goal, prefix: Prefix, unknowns: Sequence[Term], conditions: Sequence[Term], values: Mapping[Term, Term]
) -> Step:
    """It is enough to meet the conditions. Each variable of the prefix is an unknown, or has a value in them."""
    chosen, reasons = _chosen(unknowns, conditions)
    witnesses = {x: substitute(values.get(x, x), chosen) for x in prefix.variables}
    return Step([goal.showing(_nested(unknowns, conditions))], [*reasons, *prefix.exhibiting(witnesses)])


@rule(11.2, on=["exists"], kind="nearly safe", is_logic=True, explains=True)
def determined(goal: Goal) -> Iterator[Step]:
    """The one-point rule: an equation gives one unknown in terms of the others."""
    prefix = Prefix.of(goal.claim)
    for equation in (c for c in prefix.conditions if c.op == "eq" and len(prefix.variables) > 1):
        for x in (x for x in reversed(prefix.variables) if x.sort in (REAL, INT)):
            if (value := solved(gap(equation), x, ZERO)) is not None and fits(value.sort, x.sort):
                conditions = [substitute(c, {x: value}) for c in prefix.conditions if c is not equation]
                yield _reduced(goal, prefix, [y for y in prefix.variables if y is not x], conditions, {x: value})
                return


@rule(11.3, on=["exists"], is_logic=True, explains=True)
def guarded(goal: Goal) -> Iterator[Step]:
    """Case split, where a condition applies only in a case that the unknowns have no say in."""
    prefix = Prefix.of(goal.claim)
    excuses = {c: or_(*(d for d in disjuncts(c) if d.free.isdisjoint(prefix.variables))) for c in prefix.conditions}
    if excuse := next((e for c, e in excuses.items() if c.op == "or" and e.args and e is not c), None):
        others = [c for c in prefix.conditions if excuses[c] is not excuse]
        rests = (or_(*(d for d in c.args if d not in disjuncts(excuse))) for c in excuses if c not in others)
        cases = [
            _reduced(goal.assuming(excuse), prefix, prefix.variables, others, {}),
            _reduced(goal.assuming(not_(excuse)), prefix, prefix.variables, [*others, *conjuncts(and_(*rests))], {}),
        ]
        yield Step([case.goals[0] for case in cases], [reason for case in cases for reason in case.by])


@rule(11.35, on=["exists"], explains=True)
def listed(goal: Goal) -> Iterator[Step]:
    """Which member of a finite set will do may depend on the case."""
    x, body = opened(goal.claim.args[0])
    for condition in (c for c in conjuncts(body) if c.op == "or" and all(d.op == "eq" for d in c.args)):
        members = [d.args[1] for d in condition.args if d.args[0] is x and fits(d.args[1].sort, x.sort)]
        if len(members) == len(condition.args) and not any(x in member.free for member in members):
            either = or_(*map(goal.claim.args[0], members))
            yield Step([goal.showing(either)], [later(rules.instance, not_(goal.claim), member) for member in members])


class _Clause(NamedTuple):
    """Part of what a `forall` says of its variable. It reads the unknown arrays only at `place`."""

    variable: Term
    place: Term
    formula: Term


def _clauses(universal: Term, arrays: Sequence[Term]) -> Iterator[_Clause | None]:
    index, body = opened(universal.args[0])
    *cases, last = disjuncts(body)
    for formula in (or_(*cases, part) for part in conjuncts(last)):
        places = {normal(part.args[1]) for part in subterms(formula) if part.op == "apply" and part.args[0] in arrays}
        place = next(iter(places), index)
        yield _Clause(index, place, formula) if len(places) < 2 and normal(place - index).op == "num" else None


@rule(11.4, on=["exists"], explains=True)
def entry_by_entry(goal: Goal) -> Iterator[Step]:
    """Skolemisation in reverse: arrays exist if their entries do, where no condition ties two places together."""
    prefix = Prefix.of(goal.claim)
    entries: dict[Term, Term] = {}
    for array in prefix.variables:
        if not isinstance(array.sort, Arrow) or array.sort.source != INT:
            return
        entries[array] = goal.variable(array.sort.target, *entries.values())
    if any(c.op != "forall" or c.args[0].data != INT for c in prefix.conditions):
        return
    found = {c: list(_clauses(c, prefix.variables)) for c in prefix.conditions}
    if not all(map(all, found.values())):
        return
    clauses, i = {c: list(filter(None, own)) for c, own in found.items()}, goal.variable(INT, *entries.values())
    constant = {array: lam([i], entry) for array, entry in entries.items()}
    conditions = [
        substitute(formula, {**constant, index: normal(i + index - place)})
        for own in clauses.values()
        for index, place, formula in own
    ]
    chosen, reasons = _chosen(list(entries.values()), conditions)
    if len(chosen) < len(entries):
        return
    arrays = {array: lam([i], chosen[entry]) for array, entry in entries.items()}

    def everywhere(proof: Theorem) -> Theorem:
        at_i, each = goal.showing(substitute(and_(*conditions), chosen)).by(proof, *reasons), []
        for universal, own in clauses.items():
            instances = (specialised(at_i, [i], [clause.place]) for clause in own)
            each.append(
                goal.context.for_all(
                    own[0].variable, substitute(universal, arrays).args[0](own[0].variable), *instances
                )
            )
        return goal.by(*each, *prefix.exhibiting(arrays))

    yield Step([goal.showing(_nested(list(entries.values()), conditions)).then(everywhere)])


@rule(3.487, on=["exists"], when=lambda goal: isinstance(goal.claim.args[0].data, Arrow), is_logic=True, share=0.9)
def numbered(goal: Goal) -> Iterator[Step]:
    """Where a sum or a maximum runs through the points of a grid, the witness may be one of them."""
    prefix, number = Prefix.of(goal.claim), goal.variable(INT)
    point = prefix.variables[0]
    for comparison in (c for c in prefix.conditions if c.op in ("le", "lt", "eq") and len(prefix.variables) == 1):
        parts = list(closed_parts(comparison))
        patterns = [part for part in parts if point in part.free and part.op in (*FOLDS, "apply")][-1:]
        for fold in (part for part in parts if part.op in FOLDS and point not in part.free):
            terms = (term for term in closed_parts(fold.args[2](number)) if number in term.free)
            found = (v for t in terms for p in patterns if t.op == p.op for v in matches(p, t, frozenset([point]), {}))
            for values in islice(found, 1):
                conditions = [*conjuncts(between(fold.args[0], number, fold.args[1]))]
                conditions += (substitute(condition, values) for condition in prefix.conditions)
                yield _reduced(goal, prefix, [number], conditions, values)
