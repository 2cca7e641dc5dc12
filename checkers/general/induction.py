"""Induction: on a variable that counts something in the goal, and to show that a recursion has a value."""

from collections.abc import Iterator, Sequence

from lemmacheck.checkers import facts
from lemmacheck.checkers.explaining import describe, remark
from lemmacheck.checkers.general.attempt import Attempt, throughout
from lemmacheck.checkers.general.shapes import FOLDS, measure_of
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.sequents import Sequent, for_all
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


def _stepped(sequent: Sequent) -> set[Term]:
    """The sequences of which a hypothesis relates each term to the next."""
    reads = (part for part in subterms(*sequent.hypotheses) if part.op == "apply" and part.args[1].op == "add")
    return {read.args[0] for read in reads if read.args[1].loose and read.args[0].op == "var"}


def _is_stepping(read: Term, stepped: set[Term]) -> bool:
    return read.args[1].op == "add" or read.args[0] in stepped


def _counters(sequent: Sequent) -> dict[Term, list[Term]]:
    """The integer variables in the ends of folds, the measures of recursions and exponents, with the folds' starts."""
    found: dict[Term, list[Term]] = {}
    parts = list(subterms(plain(sequent.goal)))[::-1]
    stepped = _stepped(sequent)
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


def _lower_bounds(sequent: Sequent, n: Term) -> list[Term]:
    bounding = (h for h in sequent.hypotheses if h.op in ("le", "lt") and h.args[1] is n and n not in h.args[0].free)
    bounds = [ceil(h.args[0]) if h.op == "le" else floor(h.args[0]) + 1 for h in bounding]
    return sorted(bounds, key=lambda bound: (bound.op == "num", -bound.data if bound.op == "num" else 0))


def is_recurrence(sequent: Sequent) -> bool:
    """Whether induction is the likeliest way: for a recursion, a fold of a formula, or a running sum."""
    for part in subterms(sequent.goal):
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


def inductive(sequent: Sequent, attempt: Attempt) -> Theorem | None:
    counters, asked = _counters(sequent), attempt.prover.hints.induct
    candidates = [asked] if asked in sequent.formula.free else list(counters)[:2]
    if not (asked or is_recurrence(sequent) or attempt.budget.effort == 2 or _counts_factors(sequent.goal)):
        return None
    for n in filter(None, candidates):
        starts = _lower_bounds(sequent, n) or counters.get(n, [])
        varying = [v for v in subterms(sequent.goal) if v.op == "var" and v is not n and v.sort in (REAL, INT)]
        recursive = any(map(is_recursive_call, subterms(sequent.goal)))
        for generalised in ([], varying) if varying and (recursive or n is asked) else ([],):
            kept = [v for v in generalised if starts and v not in starts[0].free]
            if starts and (proof := _from(sequent, attempt.banning("inductive"), n, starts[0], kept)):
                return remark(proof, f"Induction on {describe(n)}, from {describe(starts[0])}.")
    return None


def _from(sequent: Sequent, attempt: Attempt, n: Term, start: Term, generalised: Sequence[Term]) -> Theorem | None:
    moving = {n, *generalised}
    fixed = Sequent(tuple(h for h in sequent.hypotheses if h.free.isdisjoint(moving)), sequent.goal)
    guarded = implies(and_(*(h for h in sequent.hypotheses if h not in fixed.hypotheses)), sequent.goal)
    claim = lam([n], forall(generalised, guarded))
    below = attempt.prove(sequent.assuming(lt(n, start)))
    base = below and attempt.prove(fixed.showing(claim(start)))
    so_far = throughout(start, n, claim) if _reaches_back(sequent.goal) else claim(n)
    step = base and _step(fixed.assuming(le(start, n), so_far).showing(claim(n + 1)), attempt, so_far)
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
    return sequent.by(below, *_concluded(fixed, at_m, claim, start, m, [n, *generalised]))


def _step(sequent: Sequent, attempt: Attempt, hypothesis: Term) -> Theorem | None:
    """What the claim assumes at n + 1 usually gives what it assumes at n, and the hypothesis is then plain to use."""
    *cases, goal = disjuncts(sequent.goal) or (sequent.goal,)
    *guards, conclusion = disjuncts(hypothesis) or (hypothesis,)
    inner = sequent.assuming(*map(not_, cases))
    if not guards or not (met := attempt.routinely(inner.showing(not_(or_(*guards))))):
        return attempt.prove(sequent)
    others = Sequent(tuple(h for h in inner.hypotheses if h is not hypothesis), goal)
    proof = attempt.prove(others.assuming(*map(not_, guards), conclusion))
    return proof and sequent.by(proof, met)


def _instances(universal: Term, values: Sequence[Term]) -> Iterator[Theorem]:
    """Strips one quantifier after another; each may stand last among its guards."""
    for value in values:
        if universal.op == "forall":
            yield rules.instance(universal, value)
            body = universal.args[0](value)
            universal = body.args[-1] if body.op == "or" and body.args else body


def _concluded(
    fixed: Sequent, at_m: Theorem, claim: Term, start: Term, m: Term, values: Sequence[Term]
) -> list[Theorem]:
    """From the inductive step at m, the claim at the values."""
    earlier = forall([k := fresh(INT)], implies(between(start, k, m - 1), claim(k)))
    progressive = forall([m], implies(and_(le(start, m), earlier), claim(m)))
    always = forall([m], implies(le(start, m), claim(m)))
    axiom = facts.instance("induction", P=claim, start=start)
    return [for_all(at_m, fixed.hypotheses, progressive, m), axiom, *_instances(always, values)]


def terminating(sequent: Sequent, attempt: Attempt) -> Theorem | None:
    """That a recursion has a value: by strong induction up to the call's measure, for all its other numbers."""
    if not is_recursive_call(sequent.goal):
        return None
    fixed, *arguments = sequent.goal.args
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
        inner = attempt.banning("terminating", "inductive")
        reached = attempt.routinely(sequent.showing(le(start, measure)))
        at_m = reached and inner.prove(sequent.showing(implies(and_(le(start, m), earlier), claim(m))))
        if reached and at_m:
            return sequent.by(
                reached, *_concluded(sequent, at_m, claim, start, m, [measure, *(arguments[k] for k in free)])
            )
    return None
