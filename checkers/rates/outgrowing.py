"""Proves that no constant serves a rate, along a family of inputs on which the ratio of its sides grows."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from lemmacheck.checkers.budget import Budget, OutOfTime
from lemmacheck.checkers.engine import proofs
from lemmacheck.checkers.engine.frames import Rules
from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.proofs import Proof, Stuck, force, law
from lemmacheck.checkers.engine.search import Search
from lemmacheck.checkers.kernel import Rejected, Theorem, rules
from lemmacheck.checkers.rates import prefixes
from lemmacheck.checkers.rates.constants import constant_for
from lemmacheck.checkers.rates.proving import solve
from lemmacheck.claims.core.binders import opened
from lemmacheck.claims.core.terms import ONE, Term, conjuncts, le, log, lt, make, not_, num, substitute
from lemmacheck.claims.lowering.rates import Uniform


class Growth(NamedTuple):
    """`m^power * log(m)^logarithms`. Neither is negative."""

    power: Fraction
    logarithms: Fraction

    def at(self, index: Term) -> Term:
        return index**self.power * log(index) ** self.logarithms


class Family(NamedTuple):
    """Values for the inputs, in an integer index from `start` on. Against `constant`."""

    variable: Term
    start: int
    values: Mapping[Term, Term]
    constant: Term


def sides(rate: Term, constant: Term) -> tuple[Term, Term]:
    return rate.args[0], substitute(rate.args[1], {constant: ONE})


def outgrown(
    uniform: Uniform, family: Family, growths: Sequence[Growth], budget: Budget
) -> tuple[Theorem, Growth] | None:
    """That the rate fails, with the first growth that the ratio is proved to have."""
    search = Search()
    search.start(budget, Rules.GENERAL)
    index, start, values, constant = family
    along = Goal(search.context([le(start, index)]), substitute(uniform.hypothesis, values))
    # An assumed constant on which the shown one may not depend can grow along the family.
    earlier = prefixes.allowed_in(uniform, constant)
    assumed = {variable: frozenset([] if variable in earlier else [index]) for variable, _ in uniform.assumed}
    with suppress(Stuck, Rejected, OutOfTime):
        if not (met := solve(along, assumed, [], {})):
            return None
        claim = substitute(uniform.claim, values)
        for growth in growths:
            with suppress(Stuck):
                bound, failure = _fails(
                    along.showing(claim), constant, growth.at(index), frozenset(c for c, _ in uniform.shown)
                )
                far = {"p": num(growth.power), "q": num(growth.logarithms), "y": bound * constant, "start": num(start)}
                (existential,) = proofs.conclusions("growth_is_unbounded", **far)
                chosen = {index: make("choice", existential.args[0])}
                reasons = [rules.substitution(theorem, [index], [chosen[index]]) for theorem in (met.proof, failure)]
                reasons += [force(proofs.instance("growth_is_unbounded", **far)), rules.choice(existential)]
                point = {x: substitute(value, chosen) for x, value in {**values, **met.values}.items()}
                body = substitute(make("and", uniform.hypothesis, not_(uniform.claim)), point)
                return prefixes.closed(search.context(), uniform, point, rules.tautology(body, reasons), False), growth
    return None


def _fails(goal: Goal, constant: Term, growth: Term, shown: frozenset[Term]) -> tuple[Term, Theorem]:
    """A number K, and that the claim fails once the growth passes K times the constant."""
    claim = goal.claim

    def failing(bound: Term, *reasons: Proof) -> tuple[Term, Theorem]:
        context = goal.assuming(lt(bound * constant, growth), lt(0, constant)).context
        return bound, context.by(not_(claim), *reasons)

    parts = [part for part in conjuncts(claim) if constant in part.free and part is not lt(0, constant)]
    if not parts:
        return failing(ONE, goal.assuming(lt(0, constant)).context.show(not_(claim)))
    if claim.op == "and":
        part = parts[0]
        others = [other for other in claim.args if other.free.isdisjoint(shown)]
        return failing(*_fails(goal.assuming(*others).showing(part), constant, growth, shown))
    if claim.op == "or":
        (part,) = (part for part in claim.args if constant in part.free)
        others_fail = [goal.context.show(not_(other)) for other in claim.args if other is not part]
        return failing(*_fails(goal.showing(part), constant, growth, shown), *others_fail)
    if claim.op == "exists":
        variable, body = opened(claim.args[0])
        bound, proof = _fails(goal.showing(body), constant, growth, shown)
        context = goal.assuming(lt(bound * constant, growth), lt(0, constant)).context
        return failing(bound, context.for_all(variable, not_(body), proof))
    if claim.op != "le":
        raise Stuck
    small, large = sides(claim, constant)
    is_positive = goal.context.show(lt(0, small))
    if not (found := constant_for(goal, growth * large, small, frozenset())):
        raise Stuck
    reason = law("constant_outgrown", small, large, growth, constant, found.constant)
    return failing(found.constant, reason, is_positive, found.proof, rules.sign(found.constant))
