"""A typed view of `f in networks(…)`, and what follows from its definition alone."""

from collections.abc import Iterable
from functools import cache
from typing import Final, NamedTuple

from lemmacheck.checkers import facts
from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.rules.hypotheses import with_steps, with_theorems
from lemmacheck.claims.core.binders import decreases
from lemmacheck.claims.core.constants import meaning
from lemmacheck.claims.core.signature import BOOL, INT, REAL, SEQUENCE, arrow
from lemmacheck.claims.core.terms import (
    FALSE,
    ZERO,
    Term,
    and_,
    conjuncts,
    forall,
    fresh,
    function,
    iff,
    implies,
    ite,
    lam,
    le,
    make,
    maximum,
    not_,
    or_,
    uncurry,
)
from lemmacheck.claims.lowering.network_classes import MAP, bounded_network, network, on_vectors
from lemmacheck.claims.lowering.values import padded

MEMBERSHIPS: Final = ("network", "bounded_network")
RELU: Final = function([REAL], lambda t: maximum(t, ZERO))


class Member(NamedTuple):
    """That a map from vectors to vectors is in a class. `bound` is None where the weights may be any."""

    inputs: Term
    outputs: Term
    act: Term
    width: Term
    depth: Term
    bound: Term | None
    map: Term

    @staticmethod
    def of(atom: Term) -> "Member":
        inputs, outputs, act, width, depth, *bound, f = atom.args
        return Member(inputs, outputs, act, width, depth, bound[0] if bound else None, f)

    @property
    def formula(self) -> Term:
        return bounded_network(*self) if self.bound else network(*self[:5], self.map)

    @property
    def has_sizes(self) -> Term:
        """What the facts assume of them."""
        return and_(le(1, self.inputs), le(1, self.outputs), le(1, self.width), le(0, self.depth))

    @property
    def typed(self) -> Term:
        return and_(self.has_sizes, self.formula)

    @property
    def as_given(self) -> "Member":
        """As the library's facts have it, whose functions read only the entries in range."""
        return self._replace(map=on_vectors(self.inputs, self.map))

    @property
    def name(self) -> Term | None:
        """The variable that its map is, if it is a given function."""
        value = self.map.args[0].args[0] if self.map.op == "lam" and self.map.args[0].op == "lam" else self.map
        is_call = value.op == "apply" and value.args[0].op == "var"
        return value.args[0] if is_call and self.map is _as_map(value.args[0], self.inputs) else None

    @property
    def is_general(self) -> bool:
        """Whether it is a given function between vectors of variable sizes, as in the facts."""
        return self.name is not None and self.name.sort == MAP

    @property
    def as_fact(self) -> Term:
        """The value for the function of a fact."""
        return self.name if self.name and self.is_general else self.map

    @property
    def is_relu(self) -> bool:
        return normal(self.act) is normal(RELU)

    def sizes(self) -> dict[str, Term]:
        """By the names that the facts use."""
        named = {"d": self.inputs, "m": self.outputs, "act": self.act, "w": self.width, "L": self.depth}
        return {**named, "B": self.bound} if self.bound else named

    def same_as_given(self) -> list[Theorem]:
        """Why it holds just if `as_given` does."""
        atoms = self.formula, self.as_given.formula
        return [] if normal(atoms[0]) is normal(atoms[1]) else list(map(rules.unfolding, atoms))

    def with_bound(self) -> tuple["Member", list[Theorem]]:
        """With some bound that its weights have, and why."""
        existential = meaning(self.formula)
        bounded = self._replace(bound=make("choice", existential.args[0]))
        return bounded, [rules.unfolding(self.formula), rules.choice(existential), *bounded.same_as_given()]

    def without_bound(self) -> list[Theorem]:
        """Why it holds without its bound."""
        assert self.bound
        free = self._replace(bound=None).formula
        return [*self.same_as_given(), rules.unfolding(free), rules.instance(not_(meaning(free)), self.bound)]


def _as_map(f: Term, inputs: Term) -> Term | None:
    """A given function takes a vector of literal size entry by entry, and may give a number."""
    sources, x, i = uncurry(f.sort)[0], fresh(SEQUENCE), fresh(INT)
    point = [padded([inputs], x)] if sources[0] == SEQUENCE else [x(k + 1) for k in range(sources.count(REAL))]
    rest = sources[len(point) :]
    return lam([x, i], f(*point, *[i] * len(rest))) if point and rest in ([], [INT]) else None


def members(formulas: Iterable[Term]) -> list[Member]:
    return [Member.of(formula) for formula in formulas if formula.op in MEMBERSHIPS]


def with_signs(goal: Goal) -> tuple[Goal, list[Theorem]]:
    """Also with the bounds on weights not negative."""
    informed, steps = with_steps(goal)
    for member in members(informed.hypotheses):
        if member.bound and facts.available("weight_bound_sign") and not informed.holds(le(0, member.bound)):
            signed = [facts.instance("weight_bound_sign", f=member.map, **member.sizes()), *member.same_as_given()]
            steps = [*steps, rules.tautology(implies(member.typed, le(0, member.bound)), signed)]
            informed = with_theorems(informed, steps[-1:])
    return informed, steps


def without_networks(goal: Goal) -> Goal:
    """No sample is known to meet a hypothesis about a class."""
    return goal.without(*filter(mentions_networks, goal.hypotheses))


def is_assumed(goal: Goal, formula: Term) -> bool:
    return goal.context.normal_forms.issuperset(conjuncts(normal(formula)))


@cache
def mentions_networks(term: Term) -> bool:
    return term.op in MEMBERSHIPS or (term.op != "named" and any(map(mentions_networks, term.args)))


def has_networks(goal: Goal) -> bool:
    return mentions_networks(goal.claim) or any(map(mentions_networks, goal.hypotheses))


def recursion_equation(member: Member) -> list[Theorem]:
    """The definition of a class with a bound, in which the recursive call is a membership again."""
    call = meaning(member.formula)
    fixed, depth, *others = call.args
    k, g, hole = fresh(INT), fresh(MAP), fresh(arrow([INT, MAP], BOOL))
    shallower = member._replace(outputs=k, depth=depth - 1, map=g).formula
    inner = ite(decreases(depth - 1, depth), meaning(shallower), FALSE)
    same, is_affine = iff(inner, shallower), le(depth, 0)
    theorem = rules.tautology(implies(not_(is_affine), same), [rules.unfolding(shallower)])
    for variable in (g, k):
        theorem = rules.generalisation(theorem, same := forall([variable], same), variable)
    context = lam([hole], fixed.args[0](lam([fresh(INT)], hole), depth, *others))
    folding = rules.congruence(context, lam([k, g], inner), lam([k, g], shallower))
    unfoldings = [rules.unfolding(member.formula), rules.unfolding(call)]
    return [rules.tautology(or_(is_affine, same), [theorem]), folding, *unfoldings]
