"""Induction: when to try it, on one claim or on several together, and to show that a recursion has a value."""

from itertools import combinations

from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.proofs import force
from lemmacheck.checkers.engine.registry import algorithm, applied
from lemmacheck.checkers.engine.shapes import measure_of, mentions
from lemmacheck.checkers.engine.views import replacing
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.rules.conditions import is_guided, is_outermost, said_by, steps_of
from lemmacheck.checkers.rules.hypotheses import plainly, relevant
from lemmacheck.checkers.rules.inductive_proofs import concluded, earlier_ones
from lemmacheck.checkers.rules.motives import attempts, counters_of
from lemmacheck.checkers.rules.recursions import (
    at_depth,
    calls,
    changing,
    depth_of,
    first_depths,
    is_an_aside,
    is_index_range,
    is_new,
    relates,
)
from lemmacheck.checkers.rules.saturation.loop import at_a_glance
from lemmacheck.claims.core.binders import is_recursive_call, unfold_recursion
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import (
    FALSE,
    TRUE,
    Term,
    and_,
    between,
    conjuncts,
    forall,
    fresh,
    implies,
    lam,
    le,
    subterms,
    uncurry,
)


def is_recurrence(goal: Goal) -> bool:
    """Whether induction is the likeliest way: for a recursion, a fold of a formula, or a running sum."""
    for part in subterms(goal.claim):
        if part.op in ("sum", "prod") and part.args[1].free and not mentions(part, "apply"):
            return True
        if is_recursive_call(part) and measure_of(part).op != "num":
            return True
        if part.op == "sum" and part.args[1].op == "bound":
            return True
    return False


def _counts_factors(goal: Term) -> bool:
    return any(
        part.op in ("prod", "pow", "gamma", "apply") and part.args[-1 if part.op == "gamma" else 1].free
        for part in subterms(goal)
        if not part.loose
    )


def _recurses(goal: Goal) -> bool:
    """Whether it has a whole recursion, and not just one step of it; or a power or logarithm of a running sum."""
    curved = (part for part in subterms(goal.claim) if part.op in ("pow", "log") and part.loose)
    if any(inner.op == "sum" and inner.args[1].op == "bound" for inner in subterms(*curved)):
        return True
    depths = {normal(depth_of(call)) for call in calls(goal.context, goal.claim) if not depth_of(call).loose}
    moving = [depth for depth in depths if depth.free]
    return bool(moving) and not any(normal(a - b).op == "num" for a, b in combinations(moving, 2))


def _is_enclosed(claim: Term) -> bool:
    """Whether a root or a division stands around a sum or a recursion, where it would spoil an induction."""
    powers = (part for part in subterms(claim) if part.op == "pow" and part.args[1].op == "num")
    return any(inner.op in ("sum", "fix") for power in powers if power.args[1].data < 1 for inner in subterms(power))


def _is_asked_for(goal: Goal) -> bool:
    return is_outermost(goal) and goal.hints.induct is not None


def is_unaided(goal: Goal) -> bool:
    """Whether no lemma, step or hypothesis might settle it."""
    if not is_outermost(goal) or not (heads := {call.args[0] for call in calls(goal.context, goal.claim)}):
        return is_outermost(goal) and not goal.hints.lemmas and not is_guided(goal)
    said = said_by(steps_of(goal))
    told = (head for formula in said for head in heads if head in subterms(formula) and not relates(formula, head))
    return not goal.hints.lemmas and not any(told) and is_new(goal)


@algorithm(
    82,
    sooner={
        3.45: lambda goal: _is_asked_for(goal) and goal.hints.induct in counters_of(goal),
        3.46: lambda goal: (is_unaided(goal) or (is_outermost(goal) and is_an_aside(goal))) and _recurses(goal),
        13.8: lambda goal: is_outermost(goal) and _recurses(goal) and is_new(goal),
        13.9: lambda goal: _is_asked_for(goal) and goal.hints.induct in goal.claim.free,
        36: lambda goal: _is_asked_for(goal) or (is_recurrence(goal) and is_new(goal) and not _is_enclosed(goal.claim)),
        52: lambda goal: "prod" in goal.operators,
    },
    nests="never",
    share=0.85,
    explains=True,
)
def induction(goal: Goal) -> Theorem | None:
    asked = goal.hints.induct
    if not (asked or is_recurrence(goal) or _recurses(goal) or goal.budget.effort == 2 or _counts_factors(goal.claim)):
        return None
    counters = counters_of(goal)
    for n in [asked] if asked and asked in goal.claim.free else list(counters)[:2]:
        if proof := next(filter(None, attempts(goal, n, counters.get(n, []))), None):
            return proof
    return None


def _is_definedness(formula: Term) -> bool:
    """That a recursion has a value, or that its value is an index."""
    if formula.op in ("forall", "lam", "or") and formula.args:
        return _is_definedness(formula.args[-1])
    return is_recursive_call(formula) or is_index_range(formula)


def _together(goal: Goal) -> list[Term]:
    """The parts of a conclusion that speak of a recursion, or all if there is none."""
    if not any(calls(goal.context, goal.claim)):
        return list(goal.claim.args)
    return [part for part in goal.claim.args if any(calls(goal.context, part)) and not _is_definedness(part)]


def _is_joint(goal: Goal) -> bool:
    return is_outermost(goal) and not goal.frame.in_induction and len(_together(goal)) > 1


@algorithm(
    2,
    on=["and"],
    when=_is_joint,
    sooner={0.95: lambda goal: (goal.hints.induct or is_unaided(goal)) and _recurses(goal)},
    share=0.7,
)
def simultaneous(goal: Goal) -> Theorem | None:
    """A conclusion of several parts may need all of them as its inductive hypothesis."""
    parts = _together(goal)
    joint = goal.showing(and_(*parts))
    is_hopeful = goal.hints.induct or is_recurrence(joint) or _recurses(joint)
    if not is_hopeful or any(part.op == "or" for part in parts) or not joint.is_plausible():
        return None
    proof = applied(induction, joint)
    rest = proof and goal.assuming(joint.claim).showing(and_(*(p for p in goal.claim.args if p not in parts))).prove()
    return proof and rest and goal.by(proof, rest)


@algorithm(3.2, on=["apply"], when=lambda goal: is_recursive_call(goal.claim), nests="deeper", deepens=True)
def termination(goal: Goal) -> Theorem | None:
    """That a recursion has a value: by strong induction up to the call's measure, for all that it changes."""
    call, m = goal.claim, goal.variable(INT)
    if (measure := measure_of(call)).sort != INT:
        return None
    starts = [start for start in first_depths(call) if normal(unfold_recursion(at_depth(call, start))) is not FALSE]
    sorts, general = uncurry(call.args[0].sort)[0], at_depth(call, m)
    stand_ins = {k: fresh(sorts[k - 1]) for k in changing(call)}
    for k, stand_in in stand_ins.items():
        general = replacing(general, k, stand_in)
    others = list(stand_ins.values())
    claim = lam([m], implies(le(m, measure), forall(others, general)))
    conditions = and_(*(part for part in conjuncts(unfold_recursion(general)) if normal(part) is not TRUE))
    for start in starts[:2]:
        inside = goal.assuming(between(start, m, measure), earlier_ones(claim, start, m)).showing(conditions)
        reached = plainly(goal, le(start, measure))
        if reached and (met := applied(at_a_glance, relevant(inside)) or inside.prove()):
            at_m = force(inside.context.for_each(forall(others, general), others, met, rules.unfolding(general)))
            values = [measure, *(call.args[k] for k in stand_ins)]
            return goal.by(reached, *concluded(goal, at_m, claim, start, m, values))
    return None
