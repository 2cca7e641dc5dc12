"""Resolution on defined predicates: with the hypotheses up to equal numbers, and with used lemmas."""

from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import Final

from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.matching import Assignment, matches
from lemmacheck.checkers.engine.proofs import later
from lemmacheck.checkers.engine.registry import rule
from lemmacheck.checkers.engine.schemes import Scheme, of_theorem, whole
from lemmacheck.checkers.engine.views import replacing
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.rules.conditions import is_outermost
from lemmacheck.claims.core.constants import DEFINED, meaning
from lemmacheck.claims.core.signature import BOOL, FIXED, Arrow
from lemmacheck.claims.core.terms import Term, conjuncts, eq, fresh, lam, substitute

_MAX_INSTANCES: Final = 6


@cache
def _has_predicate(formula: Term) -> bool:
    is_logic = formula.op in ("and", "or", "not", "forall", "exists", "lam")
    return any(map(_has_predicate, formula.args)) if is_logic else formula.op in DEFINED and formula.sort == BOOL


def _completed(goal: Goal, scheme: Scheme, values: Assignment) -> Iterator[Assignment]:
    """Each way to settle the other unknowns, by the guards in order and the latest hypotheses first."""
    if not (unset := scheme.unknowns - values.keys()):
        yield values
        return
    for guard in (g for g in scheme.guards if g.free & unset and (g.op == "forall" or _has_predicate(g))):
        alike = (hypothesis for hypothesis in reversed(goal.hypotheses) if hypothesis.op == guard.op)
        found = [more for h in alike for more in islice(matches(guard, h, scheme.unknowns, values), 1)]
        if found:
            yield from (complete for more in found for complete in _completed(goal, scheme, more))
            return


def _concluding(goal: Goal, scheme: Scheme) -> Iterator[Assignment]:
    """A conclusion with arithmetic in it may show that it is the claim only once the guards have settled it."""
    found = list(islice(matches(scheme.conclusion, goal.claim, scheme.unknowns, {}), _MAX_INSTANCES))
    for values in (complete for some in found or [{}] for complete in _completed(goal, scheme, some)):
        if found or normal(substitute(scheme.conclusion, values)) is normal(goal.claim):
            yield values


def _conditions(goal: Goal, scheme: Scheme, values: Assignment) -> list[Goal]:
    missing = (part for part in conjuncts(scheme.condition(values)) if part not in goal.context.assumed)
    return [goal.showing(part) if _has_predicate(part) or part.op == "forall" else goal.side(part) for part in missing]


def _has_lemmas(goal: Goal) -> bool:
    return bool(goal.hints.lemmas) and is_outermost(goal) and _has_predicate(goal.formula)


@rule(7.7, when=_has_lemmas, nests="never", share=0.7)
def backwards(goal: Goal) -> Iterator[Step]:
    for scheme in (scheme for lemma in goal.hints.lemmas for scheme in of_theorem(lemma)):
        if scheme.conclusion.op == goal.claim.op:
            for values in islice(_concluding(goal, scheme), _MAX_INSTANCES):
                yield Step(_conditions(goal, scheme, values), scheme.instance(values), share=0.6)


@rule(11.1, when=lambda goal: _has_lemmas(goal) and not _has_predicate(goal.claim), nests="never", share=0.6)
def forwards(goal: Goal) -> Iterator[Step]:
    """For the lemmas that say what follows from a predicate, in other terms."""
    found, reasons = [], []
    for scheme in map(whole, goal.hints.lemmas):
        if any(guard.op in DEFINED for guard in scheme.guards) and scheme.conclusion.op not in DEFINED:
            for values in islice(_completed(goal, scheme, {}), _MAX_INSTANCES):
                if (said := substitute(scheme.conclusion, values)) not in goal.context.assumed and (
                    met := goal.holds(scheme.condition(values))
                ):
                    found.append(said)
                    reasons += [met, *scheme.instance(values)]
    if found:
        yield Step([goal.assuming(*found)], reasons)


@rule(7.65, when=lambda goal: goal.claim.op in DEFINED, nests="never", share=0.3)
def at_equal_numbers(goal: Goal) -> Iterator[Step]:
    """Congruence, from the latest hypothesis that says the same of the same functions."""
    claim = goal.claim
    for known in (hypothesis for hypothesis in reversed(goal.hypotheses) if hypothesis.op == claim.op):
        pairs = enumerate(zip(known.args, claim.args, strict=True))
        changes = {k: (old, new) for k, (old, new) in pairs if normal(old) is not normal(new)}
        if not any(isinstance(old.sort, Arrow) or old.sort == BOOL for old, _ in changes.values()):
            reasons = []
            for k, (old, new) in changes.items():
                hole = fresh(FIXED[claim.op][0][k])
                reasons.append(later(rules.congruence, lam([hole], replacing(known, k, hole)), old, new))
                known = replacing(known, k, new)
            yield Step([goal.side(eq(*change)) for change in changes.values()], reasons)
            return


def _may_be_spelled_out(goal: Goal) -> bool:
    return goal.claim.op in DEFINED and is_outermost(goal) and any(h.op == "exists" for h in goal.hypotheses)


@rule(1.9, when=_may_be_spelled_out)
def folding(goal: Goal) -> Iterator[Step]:
    """A hypothesis may spell out the definition, and would soon be taken apart."""
    if normal(meaning(goal.claim)) in goal.context.normal_forms:
        yield Step(by=[later(rules.unfolding, goal.claim)])
