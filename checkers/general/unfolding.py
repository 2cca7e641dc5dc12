"""Unfolds the recursive calls of an inductive step where they stand, so that the goal keeps its written shape."""

from collections.abc import Iterator

from lemmacheck.checkers.general.abbreviations import folded
from lemmacheck.checkers.general.attempt import Attempt
from lemmacheck.checkers.general.shapes import abstracted, closed_parts
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.kernel.normal import normal, polynomial
from lemmacheck.checkers.sequents import Sequent, for_all
from lemmacheck.claims.binders import is_recursive_call
from lemmacheck.claims.terms import FALSE, TRUE, Term, forall, fresh, lam, not_, subterms


def _due(sequent: Sequent) -> Iterator[Term]:
    """The calls at a numeral, or one step past a call in the hypotheses."""
    earlier = [part for part in subterms(*sequent.hypotheses) if is_recursive_call(part)]
    for call in filter(is_recursive_call, subterms(sequent.goal)):
        head, measure = call.args[0], call.args[1 + call.args[0].data]
        others = (other.args[1 + head.data] for other in earlier if other.args[0].data == head.data)
        if not head.loose and not measure.loose:
            if measure.op == "num" or any(not m.loose and polynomial(measure - m).term().data == 1 for m in others):
                yield call


def _equation(sequent: Sequent, attempt: Attempt, call: Term) -> tuple[Term, Theorem]:
    """The call's body, without the branches that the hypotheses rule out."""
    theorems, settled = [rules.unfolding(call)], set[Term]()
    equation = theorems[0].formula
    while conditions := [
        p.args[0] for p in closed_parts(equation.args[1]) if p.op == "ite" and p.args[0] not in settled
    ]:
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


def unfolded(sequent: Sequent, attempt: Attempt) -> Theorem | None:
    goal, theorems = sequent.goal, list[Theorem]()
    for written in dict.fromkeys(_due(sequent)):
        if written.sort != "real" or written not in subterms(goal):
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
    proof = attempt.banning("unfolded").prove(sequent.showing(goal)) if theorems else None
    return proof and sequent.by(proof, *theorems)
