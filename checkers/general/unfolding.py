"""Takes the last step of the sums and recursions in an inductive step where they stand, keeping its shape."""

from collections.abc import Iterator

from lemmacheck.checkers.general.abbreviations import folded
from lemmacheck.checkers.general.attempt import Attempt
from lemmacheck.checkers.general.ground import known
from lemmacheck.checkers.general.shapes import abstracted, closed_parts, measure_of
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.sequents import Sequent, for_all
from lemmacheck.claims.core.binders import is_recursive_call
from lemmacheck.claims.core.signature import REAL
from lemmacheck.claims.core.terms import FALSE, ONE, TRUE, ZERO, Term, forall, fresh, lam, le, make, not_, subterms


def _due(sequent: Sequent) -> Iterator[Term]:
    """The calls at a numeral, or one step past a call in the hypotheses."""
    earlier = [part for part in subterms(*sequent.hypotheses) if is_recursive_call(part)]
    for call in filter(is_recursive_call, subterms(sequent.goal)):
        head, measure = call.args[0], measure_of(call)
        others = (measure_of(other) for other in earlier if other.args[0].data == head.data)
        if head.loose or measure.loose:
            continue
        if measure.op == "num" or any(not other.loose and normal(measure - other) is ONE for other in others):
            yield call


def _conditions(term: Term) -> Iterator[Term]:
    return (part.args[0] for part in subterms(term) if part.op == "ite" and not part.args[0].loose)


def _equation(sequent: Sequent, attempt: Attempt, call: Term) -> tuple[Term, Theorem]:
    """The call's body, without the branches that the hypotheses rule out."""
    theorems, settled = [rules.unfolding(call)], set[Term]()
    equation = theorems[0].formula
    while conditions := [c for c in _conditions(equation.args[1]) if c not in settled]:
        settled.add(condition := conditions[-1])
        for value, case in ((TRUE, condition), (FALSE, not_(condition))):
            if proof := attempt.routinely(sequent.showing(case)):
                context = lam(
                    [truth := fresh(condition.sort)], rules.equal(call, abstracted(equation.args[1], condition)(truth))
                )
                theorems += [proof, rules.congruence(context, condition, value)]
                equation = context(value)
                break
    return equation.args[1], sequent.showing(equation).by(*theorems)


def _peeled(sequent: Sequent, attempt: Attempt) -> tuple[Term, list[Theorem]]:
    """The goal, with the last term apart in each sum or product that is one longer than a hypothesis has it."""
    goal, theorems = sequent.goal, list[Theorem]()
    earlier = {normal(part): part for part in closed_parts(*sequent.hypotheses) if part.op in ("sum", "prod")}
    for fold in [part for part in closed_parts(goal) if part.op in ("sum", "prod")][::-1]:
        low, high, body = fold.args
        shorter = earlier.get(normal(make(fold.op, low, high - 1, body)))
        if shorter and (nonempty := attempt.routinely(sequent.showing(le(low, high)))):
            context, apart = abstracted(goal, fold), make("add" if fold.op == "sum" else "mul", shorter, body(high))
            theorems += [nonempty, *known("last_term", a=body, low=low, high=high)]
            theorems.append(rules.congruence(context, fold, apart))
            goal = context(apart)
    return goal, theorems


def unfolded(sequent: Sequent, attempt: Attempt) -> Theorem | None:
    goal, theorems = sequent.goal, list[Theorem]()
    while (peeling := _peeled(sequent.showing(goal), attempt))[1]:
        goal, theorems = peeling[0], theorems + peeling[1]
    for written in dict.fromkeys(_due(sequent.showing(goal))):
        if written.sort != REAL or written not in subterms(goal):
            continue
        arguments = [fresh(argument.sort) if argument.loose else argument for argument in written.args[1:]]
        indices = [new for new, old in zip(arguments, written.args[1:], strict=True) if new is not old]
        call = written.args[0](*arguments)
        body, equation = _equation(sequent, attempt, call)
        claim = rules.equal(call, body)
        for index in reversed(indices):
            equation = for_all(equation, sequent.hypotheses, claim := forall([index], claim), index)
        before, after = lam(indices, call), lam(indices, body)
        context = lam([name := fresh(before.sort)], folded(goal, before, name))
        theorems += [equation, rules.congruence(context, before, after)]
        goal = context(after)
    # A base case of 1 may leave a call at 0.
    measures = (measure_of(call) for call in _due(sequent.showing(goal)))
    inner = attempt if ZERO in measures and goal is not sequent.goal else attempt.banning("unfolded")
    proof = inner.prove(sequent.showing(goal)) if theorems else None
    return proof and sequent.by(proof, *theorems)
