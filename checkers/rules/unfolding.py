"""Takes the last step of the sums and recursions in an inductive step where they stand, keeping its shape."""

from collections.abc import Iterator

from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.proofs import Proof, known, later
from lemmacheck.checkers.engine.registry import rule
from lemmacheck.checkers.engine.shapes import abstracted, closed_parts, measure_of
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.rules.abbreviations import folded
from lemmacheck.claims.core.binders import is_recursive_call
from lemmacheck.claims.core.signature import REAL
from lemmacheck.claims.core.terms import FALSE, ONE, TRUE, ZERO, Term, forall, fresh, lam, le, make, not_, subterms


def _due(goal: Goal) -> Iterator[Term]:
    """The calls at a numeral, or one step past a call in the hypotheses."""
    earlier = [part for part in subterms(*goal.hypotheses) if is_recursive_call(part)]
    for call in filter(is_recursive_call, subterms(goal.claim)):
        head, measure = call.args[0], measure_of(call)
        others = (measure_of(other) for other in earlier if other.args[0].data == head.data)
        if head.loose or measure.loose:
            continue
        if measure.op == "num" or any(not other.loose and normal(measure - other) is ONE for other in others):
            yield call


def _conditions(term: Term) -> Iterator[Term]:
    return (part.args[0] for part in subterms(term) if part.op == "ite" and not part.args[0].loose)


def _equation(goal: Goal, call: Term) -> tuple[Term, Theorem]:
    """The call's body, without the branches that the hypotheses rule out."""
    theorems, settled = [rules.unfolding(call)], set[Term]()
    equation = theorems[0].formula
    while conditions := [c for c in _conditions(equation.args[1]) if c not in settled]:
        settled.add(condition := conditions[-1])
        for value, case in ((TRUE, condition), (FALSE, not_(condition))):
            if proof := goal.holds(case):
                context = lam(
                    [truth := fresh(condition.sort)], rules.equal(call, abstracted(equation.args[1], condition)(truth))
                )
                theorems += [proof, rules.congruence(context, condition, value)]
                equation = context(value)
                break
    return equation.args[1], goal.showing(equation).by(*theorems)


def _peeled(goal: Goal) -> tuple[Term, list[Theorem]]:
    """The goal, with the last term apart in each sum or product that is one longer than a hypothesis has it."""
    claim, theorems = goal.claim, list[Theorem]()
    earlier = {normal(part): part for part in closed_parts(*goal.hypotheses) if part.op in ("sum", "prod")}
    for fold in [part for part in closed_parts(claim) if part.op in ("sum", "prod")][::-1]:
        low, high, body = fold.args
        shorter = earlier.get(normal(make(fold.op, low, high - 1, body)))
        if shorter and (nonempty := goal.holds(le(low, high))):
            context, apart = abstracted(claim, fold), make("add" if fold.op == "sum" else "mul", shorter, body(high))
            theorems += [nonempty, *known("last_term", a=body, low=low, high=high)]
            theorems.append(rules.congruence(context, fold, apart))
            claim = context(apart)
    return claim, theorems


def _unfolded(goal: Goal) -> tuple[Term, list[Proof]]:
    claim, reasons = goal.claim, list[Proof]()
    while (peeling := _peeled(goal.showing(claim)))[1]:
        claim, reasons = peeling[0], [*reasons, *peeling[1]]
    for written in dict.fromkeys(_due(goal.showing(claim))):
        if written.sort != REAL or written not in subterms(claim):
            continue
        passed = [fresh(argument.sort) if argument.loose else argument for argument in written.args[1:]]
        indices = [new for new, old in zip(passed, written.args[1:], strict=True) if new is not old]
        body, equation = _equation(goal, call := written.args[0](*passed))
        before, after = lam(indices, call), lam(indices, body)
        around = lam([name := fresh(before.sort)], folded(claim, before, name))
        everywhere = goal.context.for_each(forall(indices, rules.equal(call, body)), indices, equation)
        reasons += [everywhere, later(rules.congruence, around, before, after)]
        claim = around(after)
    return claim, reasons


@rule(18, when=lambda goal: goal.frame.in_induction, nests="never", explains=True)
def last_step(goal: Goal) -> Iterator[Step]:
    claim, reasons = _unfolded(goal)
    # A base case of 1 may leave a call at 0.
    if reasons and ZERO in map(measure_of, _due(goal.showing(claim))):
        claim, more = _unfolded(goal.showing(claim))
        reasons += more
    if reasons:
        yield Step([goal.showing(claim)], reasons)
