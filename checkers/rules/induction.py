"""Induction: on a variable that counts something in the goal, and to show that a recursion has a value."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from lemmacheck.checkers import facts
from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.proofs import Proof
from lemmacheck.checkers.engine.registry import algorithm, applied
from lemmacheck.checkers.engine.shapes import COMPARISONS, FOLDS, measure_of, throughout, variables
from lemmacheck.checkers.explaining import remark, saying
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.rules.conditions import is_outermost
from lemmacheck.checkers.rules.hypotheses import uninformed
from lemmacheck.claims.core.binders import is_recursive_call, unfold_recursion
from lemmacheck.claims.core.signature import INT, REAL
from lemmacheck.claims.core.terms import (
    ONE,
    ZERO,
    Term,
    and_,
    between,
    ceil,
    disjuncts,
    eq,
    floor,
    forall,
    fresh,
    implies,
    lam,
    le,
    lt,
    not_,
    or_,
    plain,
    subterms,
    uncurry,
)


def _stepped(goal: Goal) -> set[Term]:
    """The sequences of which a hypothesis relates each term to the next."""
    reads = (part for part in subterms(*goal.hypotheses) if part.op == "apply" and part.args[1].op == "add")
    return {read.args[0] for read in reads if read.args[1].loose and read.args[0].op == "var"}


def _is_stepping(read: Term, stepped: set[Term]) -> bool:
    return read.args[1].op == "add" or read.args[0] in stepped


def _counters(goal: Goal) -> dict[Term, list[Term]]:
    """The integer variables in the ends of folds, the measures of recursions and exponents, with the folds' starts."""
    found: dict[Term, list[Term]] = {}
    parts = list(subterms(plain(goal.claim)))[::-1]
    stepped = _stepped(goal)
    for part in sorted(parts, key=lambda part: not is_recursive_call(part)):
        if part.op in FOLDS:
            counting, starts = part.args[1], [part.args[0] - 1]
        elif is_recursive_call(part):
            counting, starts = measure_of(part), [ZERO]
        elif part.op in ("pow", "gamma", "exp") or (part.op == "apply" and _is_stepping(part, stepped)):
            counting, starts = part.args[1 if part.op == "apply" else -1], []
        else:
            continue
        for variable in (v for v in subterms(counting) if v.op == "var" and v.sort == INT):
            found.setdefault(variable, []).extend(s for s in starts if not s.loose and variable not in s.free)
    return found


def _lower_bounds(goal: Goal, n: Term) -> list[Term]:
    bounding = (h for h in goal.hypotheses if h.op in ("le", "lt") and h.args[1] is n and n not in h.args[0].free)
    bounds = [ceil(h.args[0]) if h.op == "le" else floor(h.args[0]) + 1 for h in bounding]
    return sorted(bounds, key=lambda bound: (bound.op == "num", -bound.data if bound.op == "num" else 0))


def is_recurrence(goal: Goal) -> bool:
    """Whether induction is the likeliest way: for a recursion, a fold of a formula, or a running sum."""
    for part in subterms(goal.claim):
        if part.op in ("sum", "prod") and part.args[1].free and not any(p.op == "apply" for p in subterms(part)):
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


def _reaches_back(goal: Term) -> bool:
    """Whether a recursion in it calls itself anywhere but one step back, so that it needs strong induction."""
    for call in (part for part in subterms(goal) if is_recursive_call(part) and not part.loose):
        head = call.args[0]
        inner = (part for part in subterms(unfold_recursion(call)) if is_recursive_call(part) and part.args[0] is head)
        if any(normal(measure_of(call) - measure_of(part)) is not ONE for part in inner):
            return True
    return False


def _recurses(claim: Term) -> bool:
    """Whether it has a recursion whose depth is a free variable, or a power or logarithm of a running sum."""
    curved = (part for part in subterms(claim) if part.op in ("pow", "log") and part.loose)
    if any(inner.op == "sum" and inner.args[1].op == "bound" for inner in subterms(*curved)):
        return True
    return any(measure_of(call).op == "var" for call in filter(is_recursive_call, subterms(claim)))


def _is_enclosed(claim: Term) -> bool:
    """Whether a root or a division stands around a sum or a recursion, where it would spoil an induction."""
    powers = (part for part in subterms(claim) if part.op == "pow" and part.args[1].op == "num")
    return any(inner.op in ("sum", "fix") for power in powers if power.args[1].data < 1 for inner in subterms(power))


def _is_asked_for(goal: Goal) -> bool:
    return goal.frame.outermost and goal.hints.induct is not None


@algorithm(
    82,
    sooner={
        14: lambda goal: _is_asked_for(goal) and goal.hints.induct in goal.claim.free,
        21: lambda goal: is_outermost(goal) and not goal.hints.lemmas and _recurses(goal.claim),
        36: lambda goal: _is_asked_for(goal) or (is_recurrence(goal) and not _is_enclosed(goal.claim)),
        52: lambda goal: "prod" in goal.operators,
    },
    nests="never",
    explains=True,
)
def induction(goal: Goal) -> Theorem | None:
    # The steps of a proof hold for every value of the variable, so they are no part of the inductive hypothesis.
    goal, asked, search = uninformed(goal), goal.hints.induct, goal.context.search
    if not (asked or is_recurrence(goal) or goal.budget.effort == 2 or _counts_factors(goal.claim)):
        return None
    counters, recursive = _counters(goal), any(map(is_recursive_call, subterms(goal.claim)))
    for n in [asked] if asked and asked in goal.variables else list(counters)[:2]:
        varying = [v for v in variables(goal.claim) if v is not n and v.sort in (REAL, INT)]
        for start in (_lower_bounds(goal, n) or counters.get(n, []))[:1]:
            for generalised in ([], varying) if varying and (recursive or n is asked) else ([],):
                with search.within(replace(goal.frame, in_induction=True)):
                    proof = _from(goal, n, start, [v for v in generalised if v not in start.free])
                if proof:
                    return remark(proof, saying("Induction on {}, from {}.", n, start))
    return None


@algorithm(2, on=["and", "forall"], when=is_outermost, share=0.8)
def simultaneous(goal: Goal) -> Theorem | None:
    """A conclusion of several parts may need all of them as its inductive hypothesis."""
    is_conclusion = goal.claim.op == "forall" or all(part.op in (*COMPARISONS, "forall") for part in goal.claim.args)
    is_hopeful = is_conclusion and (goal.hints.induct or is_recurrence(goal)) and goal.is_plausible()
    return applied(induction, goal) if is_hopeful else None


def _from(goal: Goal, n: Term, start: Term, generalised: Sequence[Term]) -> Theorem | None:
    moving = {n, *generalised}
    fixed = goal.under(h for h in goal.hypotheses if h.free.isdisjoint(moving))
    guarded = implies(and_(*(h for h in goal.hypotheses if h not in fixed.hypotheses)), goal.claim)
    claim = lam([n], forall(generalised, guarded))
    below = goal.assuming(lt(n, start)).prove()
    base = below and fixed.showing(claim(start)).prove()
    so_far = throughout(start, n, claim) if _reaches_back(goal.claim) else claim(n)
    step = base and _step(fixed.assuming(le(start, n), so_far).showing(claim(n + 1)), so_far)
    if not (below and base and step):
        return None

    # The axiom is strong induction. At m, either m is the start, or the step from m - 1 applies.
    m = fresh(INT)
    earlier = forall([k := fresh(INT)], implies(between(start, k, m - 1), claim(k)))
    splitting = rules.solver(or_(lt(m, start), eq(start, m), le(start, m - 1)), [])
    at_m = fixed.showing(implies(and_(le(start, m), earlier), claim(m))).by(
        base,
        rules.substitution(step, [n], [m - 1]),
        splitting,
        rules.congruence(claim, start, m),
        *_instances(earlier, [m - 1]),
    )
    return goal.by(below, *_concluded(fixed, at_m, claim, start, m, [n, *generalised]))


def _step(goal: Goal, hypothesis: Term) -> Theorem | None:
    """What the claim assumes at n + 1 usually gives what it assumes at n, and the hypothesis is then plain to use."""
    *cases, wanted = disjuncts(goal.claim) or (goal.claim,)
    *guards, conclusion = disjuncts(hypothesis) or (hypothesis,)
    inner = goal.assuming(*map(not_, cases))
    if not guards or not (met := inner.holds(not_(or_(*guards)))):
        return goal.prove()
    proof = inner.without(hypothesis).assuming(*map(not_, guards), conclusion).showing(wanted).prove()
    return proof and goal.by(proof, met)


def _instances(universal: Term, values: Sequence[Term]) -> Iterator[Theorem]:
    """Strips one quantifier after another; each may stand last among its guards."""
    for value in values:
        if universal.op == "forall":
            yield rules.instance(universal, value)
            body = universal.args[0](value)
            universal = body.args[-1] if body.op == "or" and body.args else body


def _concluded(fixed: Goal, at_m: Theorem, claim: Term, start: Term, m: Term, values: Sequence[Term]) -> list[Proof]:
    """From the inductive step at m, the claim at the values."""
    earlier = forall([k := fresh(INT)], implies(between(start, k, m - 1), claim(k)))
    always = forall([m], implies(le(start, m), claim(m)))
    axiom = facts.instance("induction", P=claim, start=start)
    return [
        fixed.context.for_all(m, implies(and_(le(start, m), earlier), claim(m)), at_m),
        axiom,
        *_instances(always, values),
    ]


@algorithm(11, on=["apply"], nests="never", bars=[induction])
def termination(goal: Goal) -> Theorem | None:
    """That a recursion has a value: by strong induction up to the call's measure, for all its other numbers."""
    if not is_recursive_call(goal.claim):
        return None
    goal, (fixed, *arguments) = uninformed(goal), goal.claim.args
    if (measure := arguments[fixed.data]).sort != INT:
        return None
    varied = [k for k, argument in enumerate(arguments) if k != fixed.data]
    for start, free in ((ZERO, varied), (ONE, varied), (ZERO, []), (ONE, [])):
        m, stand_ins = (
            fresh(INT),
            {k: fresh(fixed_sort) for k, fixed_sort in enumerate(uncurry(fixed.sort)[0]) if k in free},
        )
        call = fixed(*(m if k == fixed.data else stand_ins.get(k, argument) for k, argument in enumerate(arguments)))
        claim = lam([m], implies(le(m, measure), forall(list(stand_ins.values()), call)))
        earlier = forall([k := fresh(INT)], implies(between(start, k, m - 1), claim(k)))
        reached = goal.holds(le(start, measure))
        at_m = reached and goal.showing(implies(and_(le(start, m), earlier), claim(m))).prove()
        if reached and at_m:
            return goal.by(reached, *_concluded(goal, at_m, claim, start, m, [measure, *(arguments[k] for k in free)]))
    return None
