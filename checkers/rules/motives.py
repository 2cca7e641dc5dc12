"""Motives of induction: on what to induct, from where, in which direction, and what to generalise."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.shapes import FOLDS, measure_of, throughout, variables
from lemmacheck.checkers.explaining import remark, saying
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.kernel.normal import normal, polynomial
from lemmacheck.checkers.rules.conditions import said_by, steps_of
from lemmacheck.checkers.rules.hypotheses import plainly, uninformed, with_theorems
from lemmacheck.checkers.rules.inductive_proofs import Induction, guards_of, may_descend
from lemmacheck.checkers.rules.recursions import (
    at_depth,
    calls,
    changing,
    depth_of,
    first_depths,
    is_an_aside,
    is_call,
    is_foreign,
)
from lemmacheck.claims.core.binders import is_recursive_call
from lemmacheck.claims.core.signature import INT, REAL
from lemmacheck.claims.core.terms import (
    ONE,
    ZERO,
    Term,
    between,
    ceil,
    floor,
    lam,
    le,
    lt,
    plain,
    rebuild,
    substitute,
    subterms,
)


def counters_of(goal: Goal) -> dict[Term, list[Term]]:
    """The integer variables in the depths of recursions, or else in the ends of folds and in exponents; with starts."""
    found: dict[Term, list[Term]] = {}

    def note(counting: Term, *starts: Term) -> None:
        for variable in (v for v in variables(counting) if v.sort == INT):
            found.setdefault(variable, []).extend(s for s in starts if not s.loose and variable not in s.free)

    for call in calls(goal.context, goal.claim):
        note(depth_of(call), ZERO)
    has_recursion = bool(found)
    # A variable that the definition itself mentions, as a last layer, is less likely to be what counts.
    for n in found.keys() & frozenset[Term]().union(*(call.args[0].free for call in calls(goal.context, goal.claim))):
        found[n] = found.pop(n)
    for part in reversed(list(subterms(plain(goal.claim)))):
        if part.op in FOLDS and (not has_recursion or part.args[1].free <= found.keys()):
            note(part.args[1], part.args[0] - 1)
        elif not has_recursion and (part.op in ("pow", "gamma", "exp") or _is_shifted(part)):
            note(part.args[1 if part.op == "apply" else -1])
    return found


def _is_shifted(term: Term) -> bool:
    return term.op == "apply" and term.args[1].op == "add"


def _starts(goal: Goal, n: Term, direction: int) -> list[Term]:
    """The bounds on n from one side, the likeliest first."""
    found = (h for h in goal.hypotheses if h.op in ("le", "lt") and h.args[direction > 0] is n)
    ends = ((h.op, direction * h.args[direction < 0]) for h in found if n not in h.args[direction < 0].free)
    bounds = [ceil(end) if op == "le" else floor(end) + 1 for op, end in ends]
    numerals = sorted((bound for bound in bounds if bound.op == "num"), key=lambda bound: -bound.data)
    bounds = [*(bound for bound in bounds if bound.free and bound.free <= goal.claim.free), *numerals, *bounds]
    return bounds if direction > 0 else [normal(-bound) for bound in bounds]


def _runs_down(goal: Goal, n: Term) -> bool:
    """Whether less is left to do as n grows, as in backpropagation."""
    extents = [measure_of(call) for call in calls(goal.context, goal.claim) if is_recursive_call(call)]
    for part in subterms(plain(goal.claim)):
        extents += [part.args[1] - part.args[0]] if part.op in FOLDS else [part.args[1]] if part.op == "pow" else []
    slopes = [polynomial(extent).coefficients.get(((n, 1),), 0) for extent in extents if not extent.loose]
    return min(slopes, default=0) < 0 and max(slopes) <= 0


def _generalised(goal: Goal, n: Term, pinned: Term) -> list[Term]:
    """What a recursion changes on its way down, and the indices of the arrays in the claim, which logic has named."""
    present = list(calls(goal.context, goal.claim))
    passed = [call.args[k] for call in present if is_recursive_call(call) and not call.loose for k in changing(call)]
    passed += (index for call in present if not is_recursive_call(call) for index in call.args[2:])
    indices = {h.args[0] for h in goal.hypotheses if h.op == "le"}
    own = pinned.free.union(*(call.args[0].free for call in present))
    found = (v for arg in passed for v in variables(arg) if v in indices or INT not in (v.sort, arg.sort))
    changed = [v for v in dict.fromkeys(found) if v not in own]
    named = sorted((v for v in goal.claim.free if v.data.startswith("%v")), key=lambda v: (len(v.data), v.data))
    return [v for v in (*(v for v in changed if v not in named), *named) if v is not n and v not in pinned.free]


def _moved(goal: Goal, term: Term, n: Term, m: Term, places: Collection[str]) -> Term:
    """With m for n in the depths of recursions, and in the other places: `folds`, `exponents` and `elsewhere`."""
    if n not in term.free or term.op == "fix":
        return term
    if term.op == "pow" and term.args[1].op == "num" and term in subterms(*goal.hypotheses):
        return term  # A scale of the hypotheses, such as 1 / n.
    if term is n:
        return m if "elsewhere" in places else n
    if term.op == "named" and len(places) < 2 and any(part.op == "lam" for part in term.args):
        return _moved(goal, term.args[0], n, m, places)  # Its label would not move alike.
    parts = [_moved(goal, arg, n, m, places) for arg in term.args]
    if term.op in FOLDS:
        parts[:2] = (substitute(end, {n: m}) if "folds" in places else end for end in term.args[:2])
    elif term.op == "pow":
        parts[1] = substitute(term.args[1], {n: m})
    moved = rebuild(term, parts)
    return at_depth(moved, substitute(depth_of(term), {n: m})) if is_call(goal.context, term) else moved


def _motive(goal: Goal, n: Term, start: Term) -> Term | None:
    """The claim of a prefix. Where n is also a size or a scale, samples tell which of its occurrences should move."""
    m, best = goal.variable(INT), None

    def holds(claim: Term) -> bool:
        return goal.is_plausible(throughout(start, n, lam([m], claim)))

    def is_tighter(first: Term, second: Term) -> bool:
        return holds(le(first.args[1] - first.args[0], second.args[1] - second.args[0]))

    places = (("folds", "elsewhere"), ("folds",), ("elsewhere",), ())
    for claim in dict.fromkeys(_moved(goal, goal.claim, n, m, own) for own in places):
        is_better = not best or (claim.op in ("le", "lt") and is_tighter(claim, best) and not is_tighter(best, claim))
        best = claim if m in claim.free and is_better and holds(claim) else best
    return best and lam([m], best)


def _over_prefix(goal: Goal, motive: Term, start: Term, end: Term, steps: Sequence[Theorem]) -> Theorem | None:
    """The goal, which is the motive at the end, by induction up to there. The hypotheses stay as they are."""
    m = goal.variable(INT, motive)
    general = goal.assuming(between(start, m, end)).showing(motive(m))
    moving = (step for step in steps if end in step.formula.free and all(may_descend(g, end) for g in guards_of(step)))
    steps = [rules.substitution(step, [end], [m]) for step in moving]
    reached = plainly(goal, le(start, end)) or goal.assuming(lt(end, start)).prove()
    proof = reached and Induction(general, m, start, _generalised(general, m, start + end), steps).prove()
    return reached and proof and goal.by(reached, rules.substitution(proof, [m], [end]))


def _ends_at_zero(goal: Goal, n: Term) -> bool:
    """Whether its recursions are defined down to 0, in ways that leave n alone, and no step speaks of n."""
    present = list(calls(goal.context, goal.claim))
    if not present or any(n in formula.free for formula in (*(c.args[0] for c in present), *said_by(steps_of(goal)))):
        return False
    return all(is_recursive_call(c) and first_depths(c)[0] is ZERO for c in present)


def _steps(goal: Goal) -> list[Theorem]:
    is_alone = is_an_aside(goal)
    return [step for step in steps_of(goal) if not (is_alone and is_foreign(goal, step.formula))]


def _upwards(goal: Goal, n: Term, start: Term) -> Iterator[Theorem | None]:
    bare, steps = uninformed(goal), _steps(goal)
    direct = Induction(bare, n, start, _generalised(bare, n, start), steps)
    # A network has a layer at least, but its claim is plainest with none.
    if start is ONE and _ends_at_zero(goal, n) and (motive := _motive(bare, n, ZERO)):
        yield _over_prefix(with_theorems(goal, steps), motive, ZERO, n, [])
    if direct.descent:
        yield direct.prove()
    if (motive := _motive(bare, n, start)) and not (direct.descent and motive is lam([n], goal.claim)):
        yield _over_prefix(with_theorems(goal, steps), motive, start, n, steps)
    if not direct.descent:
        yield direct.prove()
    numbers = [v for v in variables(goal.claim) if v.sort in (REAL, INT) and v is not n and v not in start.free]
    if n is goal.hints.induct and not set(numbers) <= set(direct.generalised):
        yield replace(direct, generalised=list(dict.fromkeys([*numbers, *direct.generalised]))).prove()


def attempts(goal: Goal, n: Term, usual_starts: Sequence[Term]) -> Iterator[Theorem | None]:
    """The steps of a proof hold for every value of the variable, so they are no part of the inductive hypothesis."""
    bare, steps = uninformed(goal), _steps(goal)
    is_given = any(not is_recursive_call(call) for call in calls(goal.context, goal.claim))
    for direction in (-1, 1) if _runs_down(goal, n) else (1, -1) if is_given else (1,):
        for start in (_starts(bare, n, direction) or usual_starts[: direction > 0])[:1]:
            if direction > 0:
                proofs = _upwards(goal, n, start)
            else:
                proofs = iter([Induction(bare, n, start, _generalised(bare, n, start), steps, direction).prove()])
            words = saying("Induction on {}, from {}." if direction > 0 else "Induction on {}, down from {}.", n, start)
            yield from (remark(goal.by(proof, *steps), words) for proof in proofs if proof)
