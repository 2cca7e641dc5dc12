"""Replaces the expectations of a goal by their values, and leaves the rest to the general rules."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice, product
from typing import Final

from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.matching import Assignment, matches
from lemmacheck.checkers.engine.proofs import Proof, Stuck, later
from lemmacheck.checkers.engine.schemes import Scheme, of_hypotheses, of_theorem
from lemmacheck.checkers.engine.shapes import COMPARISONS, closed_parts, size
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.probability.generalising import generalised
from lemmacheck.checkers.probability.means import mean
from lemmacheck.checkers.probability.seeds import has_notion, random_parts
from lemmacheck.checkers.probability.space import Known, Space, at_scales
from lemmacheck.checkers.rules.congruence import Change, Replacement
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import TRUE, Term, and_, conjuncts, forall, not_, or_, substitute

_PASSES: Final = 3
_MAX_MATCHES: Final = 3


def expectations(*terms: Term) -> list[Term]:
    """Those that no binder reaches into, outermost first."""
    return [part for part in closed_parts(*terms) if part.op == "expected"][::-1]


def valued(space: Space, term: Term) -> Change:
    """A value may have the expectations that its term had inside, so it takes a few passes."""

    def change(goal: Goal, total: Term) -> Change | None:
        inner = replace(space, goal=goal, u=Space.of(goal, total).u)
        with suppress(Stuck):
            value, proof = mean(inner, space.as_written.get(normal(total), total).args[0](inner.u))
            return None if normal(value) is normal(total) else Change(value, [proof])
        return None

    result, reasons, replacement = term, list[Proof](), Replacement(lambda part: part.op == "expected", change)
    for _ in range(_PASSES if "expected" in random_parts(term) else 0):
        if not (found := replacement.within(space.goal.showing(result), result)):
            break
        result, reasons = found.result, [*reasons, *found.reasons]
    return Change(result, reasons)


def _weakened(space: Space, formula: Term, reasons: list[Proof]) -> Change:
    """What a hypothesis says of numbers. The reasons give the formula, and those of the result give that."""
    if not has_notion(formula) and formula.op not in ("forall", "or", "and"):
        result, more = valued(space, formula)
        return Change(result, [*reasons, *more])
    if formula.op == "and":
        telling = (part for part in formula.args if "expected" in random_parts(part) or not has_notion(part))
        parts = [_weakened(space, part, reasons) for part in telling]
        return Change(and_(*(part.result for part in parts)), [reason for part in parts for reason in part.reasons])
    if formula.op == "forall":
        x = space.variable(formula, sort=formula.args[0].data)
        inner = replace(space, goal=space.goal.showing(formula.args[0](x)))
        result, more = _weakened(inner, inner.goal.claim, [*reasons, later(rules.instance, formula, x)])
        return Change(forall([x], result), [space.context.for_all(x, result, *more)])
    if formula.op == "or":
        *cases, last = formula.args
        kept = [case for case in cases if not has_notion(case)]
        inside = space.assuming(*map(not_, kept))
        refuted = [inside.attempt(not_(case), 0.3) for case in cases if case not in kept]
        if all(refuted):
            result, more = _weakened(inside, last, [*reasons, *filter(None, refuted)])
            return Change(or_(*kept, result), more)
    return Change(TRUE)


def instances(space: Space) -> list[Known]:
    """Of the used claims, and of what is assumed for all numbers, at the expectations of the claim."""
    goal = space.goal
    general = (s for s in of_hypotheses(goal.hypotheses) if any(x.sort != INT for x in s.unknowns))
    found = (known for scheme in (*general, *used(goal)) for known in instances_of(space, scheme))
    return space.context.kept((instances, goal.claim, goal.budget.effort), lambda: list(found))


def used(goal: Goal) -> Iterator[Scheme]:
    lemmas = goal.hints.lemmas if goal.frame.outermost else ()
    return (scheme for lemma in lemmas if random_parts(lemma.formula) for scheme in of_theorem(lemma))


def _completed(space: Space, scheme: Scheme, values: Assignment) -> Iterator[Assignment]:
    """The other unknowns come from the hypotheses that look like guards, or are the means that guards name."""
    if not (unset := scheme.unknowns - values.keys()):
        yield values
        return
    guards = sorted((g for guard in scheme.guards for g in conjuncts(guard) if g.free & unset), key=size, reverse=True)
    for guard in guards:
        hypotheses = (h for h in reversed(space.context.hypotheses) if h.op == guard.op and random_parts(guard))
        for more in islice((more for h in hypotheses for more in matches(guard, h, scheme.unknowns, values)), 2):
            yield from _completed(space, scheme, more)
        if guard.op == "eq" and guard.args[0].op == "expected" and guard.free & unset == {guard.args[1]}:
            yield from _completed(space, scheme, {**values, guard.args[1]: substitute(guard.args[0], values)})


def instances_of(space: Space, scheme: Scheme) -> Iterator[Known]:
    """That at the claim as a whole, or else one for each of its expectations."""
    claim, conclusion = space.goal.claim, scheme.conclusion

    def first(pattern: Term, term: Term) -> Known | None:
        found = (
            more for values in at_scales(pattern, term, scheme.unknowns) for more in _completed(space, scheme, values)
        )
        for values in islice(found, _MAX_MATCHES):
            if proof := space.attempt(scheme.condition(values), 0.4):
                instance = substitute(conclusion, values)
                return Known(instance, space.context.by(instance, proof, *scheme.instance(values)))
        return None

    if conclusion.op == claim.op and random_parts(conclusion) and (whole := first(conclusion, claim)):
        yield whole
    elif conclusion.op in COMPARISONS:
        yield from filter(None, (first(*pair) for pair in product(expectations(conclusion), expectations(claim))))


def evaluated(space: Space, *more: Known) -> Step:
    """The goal, with further hypotheses, as one about numbers."""
    goal = space.goal

    def restated(hypothesis: Term, *reasons: Proof) -> Change:
        if "expected" not in random_parts(hypothesis):
            return Change(hypothesis, reasons)
        key = evaluated, hypothesis, space.integrates, goal.budget.effort
        return space.context.kept(key, lambda: _weakened(space, hypothesis, list(reasons)))

    changes = [valued(space, goal.claim), *map(restated, goal.hypotheses), *(restated(*known) for known in more)]
    numeric = goal.under(change.result for change in changes[1:]).showing(changes[0].result)
    return Step([generalised(numeric)], [reason for change in changes for reason in change.reasons])
