"""The principle of induction: from a base case and a step, which the search proves, to the whole."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile

from lemmacheck.checkers import facts
from lemmacheck.checkers.engine.derived import nested_instances
from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.notions import unknowns
from lemmacheck.checkers.engine.proofs import Proof
from lemmacheck.checkers.engine.schemes import of_hypothesis
from lemmacheck.checkers.engine.shapes import measure_of, size, throughout
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.rules.hypotheses import plainly, with_theorems
from lemmacheck.checkers.rules.recursions import calls, inner_calls, recurrences
from lemmacheck.claims.core.binders import is_recursive_call
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import (
    ONE,
    TRUE,
    Term,
    and_,
    conjuncts,
    disjuncts,
    eq,
    forall,
    fresh,
    implies,
    lam,
    le,
    lt,
    not_,
    or_,
    substitute,
    subterms,
)


def earlier_ones(claim: Term, start: Term, m: Term) -> Term:
    return throughout(start, m - 1, claim)


def concluded(fixed: Goal, at_m: Theorem, claim: Term, start: Term, m: Term, values: Sequence[Term]) -> list[Proof]:
    """From the step of strong induction at m, the claim at the values."""
    step = fixed.context.for_all(m, implies(and_(le(start, m), earlier_ones(claim, start, m)), claim(m)), at_m)
    always = forall([m], implies(le(start, m), claim(m)))
    return [step, facts.instance("induction", P=claim, start=start), *nested_instances(always, values)]


@dataclass(frozen=True)
class Induction:
    """On n, upwards or downwards, for all values of the generalised variables. The `steps` hold at every n."""

    goal: Goal
    n: Term
    start: Term
    generalised: Sequence[Term] = ()
    steps: Sequence[Theorem] = ()
    direction: int = 1

    @cached_property
    def _fixed(self) -> Goal:
        return self.goal.under(h for h in self.goal.hypotheses if h.free.isdisjoint({self.n, *self.generalised}))

    def _guards(self, count: int, value: Term) -> Term:
        """The hypotheses that can be stated once n and that many generalised variables are, and no sooner."""
        last, later = (self.n, *self.generalised)[count], self.generalised[count:]
        own = (h for h in self.goal.hypotheses if last in h.free and h.free.isdisjoint(later))
        return substitute(and_(*own), {self.n: value})

    def _claim(self, value: Term, count: int = 0) -> Term:
        return implies(self._guards(count, value), self._conclusion(value, count))

    def _conclusion(self, value: Term, count: int = 0) -> Term:
        """The value goes in last, as it does in the axiom, where it can leave a quantifier with nothing to bind."""
        whole = (
            forall(self.generalised[count : count + 1], self._claim(self.n, count + 1))
            if self.generalised[count:]
            else self.goal.claim
        )
        return substitute(whole, {self.n: value})

    @property
    def _next(self) -> Term:
        return self.n + self.direction

    @property
    def _reached(self) -> Term:
        return le(*(self.start, self.n)[:: self.direction])

    @cached_property
    def _above(self) -> Goal:
        return self._fixed.assuming(self._reached, self._guards(0, self._next))

    @cached_property
    def descent(self) -> Theorem | None:
        """That what is assumed next gives what is assumed at n, so that the hypothesis is plain to use."""
        guards = conjuncts(self._guards(0, self.n))
        if not all(may_descend(guard, self.n) for guard in guards):
            return None
        proofs = list(takewhile(bool, (plainly(self._above, guard) for guard in sorted(guards, key=size))))
        return self._above.showing(and_(*guards)).by(*filter(None, proofs)) if len(proofs) == len(guards) else None

    def _case(
        self, goal: Goal, value: Term, steps: Sequence[Theorem], spent: Sequence[Term] = (), share: float = 1
    ) -> Theorem | None:
        """The conclusion at the value. The `spent` hypotheses serve only to unlock the steps."""
        levels = [goal]
        for count in range(len(self.generalised)):
            levels.append(levels[-1].assuming(self._guards(count + 1, value)))
        innermost = levels[-1].showing(self._conclusion(value, len(self.generalised)))
        unlocking = [pair for step in steps for pair in _unlocking(innermost, step, self.n)]
        extra = [guard for guard, _ in unlocking]
        helped = with_theorems(innermost.assuming(*extra), steps).without(*spent, *extra)
        with goal.context.search.within(replace(goal.frame, in_induction=True, outermost=True)):
            if not (found := helped.prove(goal.budget.share(share))):
                return None
        proof = innermost.by(found, *steps, *(proof for _, proof in unlocking))
        for count in reversed(range(len(self.generalised))):
            level, body, variable = levels[count], self._claim(value, count + 1), self.generalised[count]
            proof, universal = level.showing(body).by(proof), self._conclusion(value, count)
            if variable in body.free:
                proof = level.showing(universal).by(rules.generalisation(proof, universal, variable))
        return proof

    def _steps_at(self, value: Term) -> list[Theorem]:
        """A step that speaks of the next n is the one that leads there, and is of no use elsewhere."""
        own = (step for step in self.steps if self.n in step.formula.free)
        moved = (step for step in own if self._next not in subterms(disjuncts(step.formula)[-1]))
        return [rules.substitution(step, [self.n], [value]) for step in moved]

    def _base(self) -> Theorem | None:
        """The steps of a proof are seldom about it."""
        goal = self._fixed.assuming(self._guards(0, self.start))
        steps = [*(step for step in self.steps if self.n not in step.formula.free), *self._steps_at(self.start)]
        return self._case(goal, self.start, [], share=0.4 if steps else 1) or (
            self._case(goal, self.start, steps) if steps else None
        )

    def _step(self) -> Theorem | None:
        """A recursion that reaches further back needs the claim at all earlier values as well."""
        n, steps = self.n, [*self.steps, *self._steps_at(self._next)]
        is_strong = self.direction > 0 and _reaches_back(self.goal)
        above = self._above.assuming(throughout(self.start, n, lam([n], self._claim(n))) if is_strong else TRUE)
        if not self.descent:
            return self._case(above.assuming(self._claim(n)), self._next, steps)
        guards = conjuncts(self._guards(0, n))
        spent = [guard for guard in guards if guard.op == "forall" and guard not in above.hypotheses]
        proof = self._case(above.assuming(*guards, self._conclusion(n)), self._next, steps, spent)
        return proof and above.assuming(self._claim(n)).showing(self._conclusion(self._next)).by(proof, self.descent)

    def prove(self) -> Theorem | None:
        goal, n, start, fixed, sign = self.goal, self.n, self.start, self._fixed, self.direction
        before = plainly(goal, self._reached) or goal.assuming(not_(self._reached)).prove()
        base = before and self._base()
        step = base and self._step()
        if not (before and base and step):
            return None
        # The axiom is strong induction upwards. At m, either m is the first, or the step from m - 1 applies.
        m, first = fresh(INT), sign * start
        claim = lam([m], self._claim(sign * m))
        earlier = earlier_ones(claim, first, m)
        at_m = fixed.showing(implies(and_(le(first, m), earlier), claim(m))).by(
            base,
            rules.substitution(step, [n], [sign * (m - 1)]),
            rules.solver(or_(lt(m, first), eq(first, m), le(first, m - 1)), []),
            rules.congruence(claim, first, m),
            *nested_instances(earlier, [m - 1]),
        )
        return goal.by(before, *concluded(fixed, at_m, claim, first, m, [sign * n, *self.generalised]))


def may_descend(guard: Term, n: Term) -> bool:
    """If it is about arrays, n may only bound their indices."""
    return not any(unknowns(s.conclusion) and n in s.conclusion.free for s in of_hypothesis(guard))


def _unlocking(goal: Goal, step: Theorem, n: Term) -> Iterator[tuple[Term, Theorem]]:
    """The guards of a step that hold, although they are no hypotheses."""
    for guard in guards_of(step):
        if guard not in goal.context.assumed and may_descend(guard, n) and (proof := plainly(goal, guard)):
            yield guard, proof


def guards_of(step: Theorem) -> list[Term]:
    return [not_(case) for case in disjuncts(step.formula)[:-1]]


def _reaches_back(goal: Goal) -> bool:
    """Whether a recursion calls itself anywhere but one step back, so that it needs strong induction."""
    for call in calls(goal.context, goal.claim):
        if not is_recursive_call(call):
            if recurrences(goal.context)[call.args[0]] > 1:
                return True
        elif not call.loose and any(normal(measure_of(call) - measure_of(c)) is not ONE for c in inner_calls(call)):
            return True
    return False
