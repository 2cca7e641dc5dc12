"""Natural deduction over blocks of variables. A point of real^2 is two variables, and one of real^d is a single one."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import count
from typing import NamedTuple

from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.derived import weakened
from lemmacheck.checkers.engine.proofs import Proof, force, later
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.claims.core.signature import Sort
from lemmacheck.claims.core.terms import Term, exists, forall, implies, le, lt, not_, uncurry, var


class Fact(NamedTuple):
    """A formula that holds in the context at hand."""

    formula: Term
    proof: Proof

    @staticmethod
    def of(theorem: Theorem) -> "Fact":
        return Fact(theorem.formula, theorem)


def new_variables(sorts: Iterable[Sort], context: Context, *terms: Term) -> list[Term]:
    """The same ones each time, so that the search finds its earlier results again."""
    taken = {variable.data for variable in context.variables.union(*(term.free for term in terms))}
    names = (name for k in count() if (name := f"%p{k}") not in taken)
    return [var(next(names), sort) for sort in sorts]


def new_point(function: Term, context: Context, *terms: Term) -> list[Term]:
    return new_variables(uncurry(function.sort)[0], context, function, *terms)


def for_all(context: Context, variables: Sequence[Term], body: Term, *premises: Proof) -> Fact:
    """Introduces `forall`."""
    proof = context.follows(body, *premises)
    for variable in reversed(variables):
        proof, body = context.for_all(variable, body, proof), forall([variable], body)
    return Fact(body, proof)


def instantiating(variables: Sequence[Term], body: Term, values: Sequence[Term] = ()) -> Proof:
    """Eliminates `forall`: it implies its body at the values, or else at the variables themselves."""

    def build() -> Theorem:
        steps = [rules.instance(forall(variables[k:], body), x) for k, x in enumerate(variables) if x in body.free]
        theorem = rules.tautology(implies(forall(variables, body), body), steps)
        return rules.substitution(theorem, variables, values) if values else theorem

    return cache(build)


def exhibiting(variables: Sequence[Term], body: Term, values: Sequence[Term] = ()) -> Proof:
    """Introduces `exists`."""
    return instantiating(variables, not_(body), values)


def obtaining(context: Context, variables: Sequence[Term], body: Term, claim: Term, *premises: Proof) -> Fact:
    """Eliminates `exists`: it implies a claim that the premises derive from its body."""
    denied = for_all(context.assuming(not_(claim)), variables, not_(body), *premises)
    formula = implies(exists(variables, body), claim)
    return Fact(formula, context.follows(formula, denied.proof))


def valid(formula: Term, *premises: Proof) -> Proof:
    """By logic, under no hypotheses. Those of a context may be dear to normalise."""
    return later(lambda: rules.tautology(formula, list(map(force, premises))))


def nonnegativity(term: Term) -> Proof:
    """Of a term whose shape shows it."""
    return valid(le(0, term), later(rules.sign, term), *weakened(lt(0, term)))
