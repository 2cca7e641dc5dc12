"""Isabelle's `transfer`: a fact about sets of matrices says the same of numbers and of vectors, which are columns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.frames import Rules
from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.notions import meaning
from lemmacheck.checkers.engine.proofs import Proof, Stuck, required
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.spaces.quantifiers import for_all, new_variables, obtaining
from lemmacheck.claims.core.binders import opened
from lemmacheck.claims.core.signature import INT, MATRIX, REAL, Arrow, Sort
from lemmacheck.claims.core.terms import (
    ONE,
    Term,
    conjuncts,
    disjuncts,
    fresh,
    function,
    implies,
    lam,
    not_,
    num,
    substitute,
)
from lemmacheck.claims.lowering.values import Array, Numeric, entry_of, literal_indices, shape_of, stack


class Binder(NamedTuple):
    """A quantifier, its variable, and the conditions that follow it."""

    op: str
    variable: Term
    conditions: tuple[Term, ...]


class Spine(NamedTuple):
    """The quantifiers on the way to the last part of a formula, and that part."""

    binders: tuple[Binder, ...]
    last: Term

    @property
    def pattern(self) -> str:
        """A for each `forall`, and E for each `exists`."""
        return "".join("A" if binder.op == "forall" else "E" for binder in self.binders)

    def variables(self, start: int, end: int | None = None) -> list[Term]:
        return [binder.variable for binder in self.binders[start:end]]


@cache
def spine(formula: Term) -> Spine:
    if (formula := meaning(formula)).op not in ("forall", "exists"):
        return Spine((), formula)
    variable, rest = opened(formula.args[0])
    conditions: list[Term] = []
    while rest.op in ("and", "or") and rest.args:
        conditions += rest.args[:-1] if rest.op == "and" else map(not_, rest.args[:-1])
        rest = rest.args[-1]
    inner = spine(rest)
    return Spine((Binder(formula.op, variable, tuple(conditions)), *inner.binders), inner.last)


def _is_total(term: Term) -> bool:
    """Whether it adds up, or takes the largest of, the sizes of the entries of an array."""
    if term.op in ("sum", "largest"):
        return term.args[0] is ONE and _is_total(opened(term.args[2])[1])
    if term.op in ("add", "max"):
        return len({part.op for part in term.args}) == 1 and all(map(_is_total, term.args))
    return meaning(term).op in ("abs", "pow")


def bounds_a_norm(formula: Term) -> bool:
    if formula.op not in ("le", "lt"):
        return False
    return _is_total(norm.args[0] if (norm := formula.args[0]).op == "pow" else norm)


def _entries(total: Term, part: Callable[[Term], Term]) -> Numeric:
    if total.op in ("sum", "largest"):
        index, entry = opened(total.args[2])
        row = _entries(entry, part)
        return Array((total.args[1], *shape_of(row)), lambda i, *at: substitute(entry_of(row, at), {index: i}))
    if total.op in ("add", "max"):
        return stack([_entries(entry, part) for entry in total.args])
    inner = meaning(total.args[0] if total.op == "pow" else total)
    return part(inner.args[0] if inner.op == "abs" else inner)


def under_norm(norm: Term, part: Callable[[Term], Term] = lambda entry: entry) -> Numeric:
    """The number or the array of which it is a norm, or a part of each entry."""
    return _entries(norm.args[0] if norm.op == "pow" else norm, part)


def minuend(distance: Term) -> Numeric:
    """The first of the two between which it is the distance."""
    return under_norm(distance, lambda gap: gap.args[0] if gap.op == "add" else gap)


def as_matrix(value: Numeric) -> Array:
    axes = len(shape_of(value))
    return Array((*shape_of(value), ONE, ONE)[:2], lambda *at: entry_of(value, at[:axes]))


@dataclass(frozen=True)
class Coordinates:
    """A space, by a generic point: one variable for an array, or one for each entry if those are few."""

    variables: Sequence[Term]
    point: Numeric

    @property
    def shape(self) -> tuple[Term, ...]:
        return as_matrix(self.point).shape

    def matrix(self, values: Sequence[Term]) -> Term:
        return lam(self.variables, as_matrix(self.point).as_term())(*values)

    def of(self, matrix: Term) -> list[Term]:
        if (sort := self.variables[0].sort) != REAL:
            return [matrix if sort == MATRIX else function([INT], lambda i: matrix(i, num(1)))]
        entries = [matrix(*at) for at in literal_indices(self.shape) or ()]
        if len(entries) != len(self.variables):
            raise Stuck
        return entries

    def lifted(self, term: Term) -> Term:
        """A term in the generic point, as a function of a matrix."""
        return function([MATRIX], lambda matrix: lam(self.variables, term)(*self.of(matrix)))

    def counterparts(self, sort: Sort) -> list[Sort]:
        """The sorts of what stands here for a matrix, or for a list of them. Anything else stands for itself."""
        if sort == Arrow(INT, MATRIX):
            return [Arrow(INT, variable.sort) for variable in self.variables]
        return [variable.sort for variable in self.variables] if sort == MATRIX else [sort]

    def up(self, sort: Sort, values: Sequence[Term]) -> Term:
        if sort == Arrow(INT, MATRIX):
            return function([INT], lambda k: self.matrix([value(k) for value in values]))
        return self.matrix(values) if sort == MATRIX else values[0]

    def down(self, value: Term) -> list[Term]:
        if value.sort == Arrow(INT, MATRIX):
            return [lam([k], part) for k in [fresh(INT)] for part in self.of(value(k))]
        return self.of(value) if value.sort == MATRIX else [value]


def searched(context: Context, claim: Term) -> Proof:
    return required(Goal(context, claim, Rules.GENERAL).prove(), "a subgoal is not proved")


def _reaches_points(formula: Term) -> bool:
    return any(binder.variable.sort != INT for binder in spine(formula).binders)


@dataclass(frozen=True)
class Transfer:
    """Peels the same quantifiers off two formulas, of which one may speak of matrices."""

    space: Coordinates | None = None
    is_from_matrices: bool = True

    def proof(self, context: Context, known: Term, wanted: Term) -> Proof:
        """That the first implies the second."""
        claim, known, wanted = implies(known, wanted), meaning(known), meaning(wanted)
        if normal(known) is normal(wanted):
            return context.follows(claim)
        if known.op == wanted.op and known.op in ("forall", "exists"):
            return context.follows(claim, self._quantified(context, known, wanted))
        if "or" in (known.op, wanted.op):
            (*theirs, known), (*ours, wanted) = disjuncts(known), disjuncts(wanted)
            given, needed = list(map(not_, ours)), list(map(not_, theirs))
            onward = replace(self, is_from_matrices=not self.is_from_matrices)
        elif known.op == "and" and (wanted.op == "and" or known.args[-1].op == wanted.op in ("forall", "exists")):
            (*given, known), (*needed, wanted), onward = known.args, conjuncts(wanted), self
        else:
            return searched(context.assuming(known), wanted)
        inner = context.assuming(*(part for part in given if not _reaches_points(part)))
        sides = []
        for part in (part for part in needed if not context.assuming(*given).normal_forms >= {normal(part)}):
            like = [other for other in given if other.op == part.op and _reaches_points(part)]
            sides.append(onward.proof(inner, like[0], part) if like else searched(inner, part))
        return context.follows(claim, *sides, self.proof(inner, known, wanted))

    def _quantified(self, context: Context, known: Term, wanted: Term) -> Proof:
        free, filled = (wanted, known) if known.op == "forall" else (known, not_(wanted))
        sort, other = free.args[0].data, filled.args[0].data
        is_lifted = self.space and self.is_from_matrices == (known.op == "forall")
        names = new_variables(
            self.space.counterparts(other) if self.space and is_lifted else [sort], context, known, wanted
        )
        values = names if not self.space else [self.space.up(other, names)] if is_lifted else self.space.down(names[0])
        instances = []
        for name in names:
            if free.op != known.op:
                raise Stuck
            free = free.args[0](name)
        for value in values:
            instances.append(rules.instance(filled, value))
            filled = filled.args[0](value)
        if known.op == "forall":
            return for_all(context.assuming(known), names, free, self.proof(context, filled, free), *instances).proof
        return obtaining(context, names, free, wanted, self.proof(context, free, not_(filled)), *instances).proof
