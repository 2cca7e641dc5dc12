"""Rates. `a ≲[d] b` hides a constant that may depend on d, and is chosen before all other inputs.

At one input a rate says little: that some constant serves there. That is the formula of an assumed one. A clause that
shows a rate quantifies over the inputs anew, inside its constant, and there the assumed ones have their constants too.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from lemmacheck.claims import syntax
from lemmacheck.claims.core.terms import Term, and_, eq, exists, forall, implies, le, lt, named, or_
from lemmacheck.claims.errors import InputError
from lemmacheck.claims.lowering.context import Scope
from lemmacheck.claims.lowering.expressions import Lowering
from lemmacheck.claims.lowering.values import Extended, Value


class Constant(NamedTuple):
    variable: Term
    rate: syntax.Rate

    @property
    def listed(self) -> frozenset[str]:
        return frozenset(name.name for name in self.rate.depends)


def rates_in(proposition: syntax.Expr, under_exists: bool) -> Iterator[syntax.Rate]:
    """Those that stand where a rate may."""
    match proposition:
        case syntax.Rate():
            yield proposition
        case syntax.Binary("and", left, right):
            yield from (*rates_in(left, under_exists), *rates_in(right, under_exists))
        case syntax.Quantifier("exists", _, body) if under_exists:
            yield from rates_in(body, under_exists)


class RateLowering(Lowering):
    """Reads the rates of one clause at a time, and refuses any other."""

    #: By the identity of a rate, its constant. With None, it says that some positive constant serves.
    constants: Mapping[int, Term | None] = {}

    def _expression(self, node: syntax.Expr, scope: Scope) -> Value:
        if not isinstance(node, syntax.Rate) or id(node) not in self.constants:
            return super()._expression(node, scope)
        sides = self._all((node.left, node.right) if node.relation == "≲" else (node.right, node.left), scope)
        small, large = (side if isinstance(side, Extended) else Extended(self.scalar(side)) for side in sides)
        a, b, constant = small.term, large.term, self.constants[id(node)]
        finitely = le(a, constant * b) if constant else or_(lt(0, b), lt(a, 0), and_(eq(a, 0), eq(b, 0)))
        return or_(small.below, large.above, and_(small.finite, large.finite, finitely))


@dataclass(frozen=True)
class Uniform:
    """That `hypothesis` implies `claim`, under a prefix: there is each `shown` constant, for all other variables."""

    prefix: tuple[Term, ...]
    assumed: tuple[Constant, ...]
    shown: tuple[Constant, ...]
    hypothesis: Term
    claim: Term

    @cached_property
    def layers(self) -> list[tuple[Term, Term]]:
        """From the inside out, each variable of the prefix that occurs, with the formula that binds it."""
        formula, layers = implies(self.hypothesis, self.claim), []
        for variable in reversed(self.prefix):
            if variable in formula.free:
                is_shown = any(variable is constant.variable for constant in self.shown)
                layers.append((variable, formula := (exists if is_shown else forall)([variable], formula)))
        return layers

    @property
    def formula(self) -> Term:
        return named("rate", self.layers[-1][1] if self.layers else implies(self.hypothesis, self.claim))


def nested(shown: Sequence[Constant]) -> list[Constant]:
    """Those that may depend on less come first."""
    ordered = sorted(shown, key=lambda constant: len(constant.listed))
    for first, second in pairwise(ordered):
        if not first.listed <= second.listed:
            message = "of two rates in one clause, the list of one must include that of the other"
            raise InputError(second.rate.place, message, "add names to a list, or give each rate a `show` of its own")
    return ordered


def uniform(
    givens: Mapping[str, Sequence[Term]],
    assumed: Sequence[Constant],
    shown: Sequence[Constant],
    hypothesis: Term,
    claim: Term,
) -> Uniform:
    """The variables of the names that every constant may depend on stay free."""
    ordered, prefix = nested(shown), list[Term]()
    for constant in ordered:
        prefix += (x for name, variables in givens.items() if name in constant.listed for x in variables)
        prefix += [*(other.variable for other in assumed if other.listed <= constant.listed), constant.variable]
    prefix += [*(x for variables in givens.values() for x in variables), *(other.variable for other in assumed)]
    free = {x for name in ordered[0].listed for x in givens[name]}
    return Uniform(
        tuple(variable for variable in dict.fromkeys(prefix) if variable not in free),
        tuple(assumed),
        tuple(ordered),
        and_(hypothesis, *(lt(0, other.variable) for other in assumed)),
        and_(*(lt(0, constant.variable) for constant in ordered), claim),
    )
