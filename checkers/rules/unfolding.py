"""Unfolding: takes one step of each recursion, recurrence and sum that is ahead of its like, where it stands.

What is then known in closed form, as from an inductive hypothesis, is put in. The goal keeps its shape.
"""

from collections.abc import Container, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import product
from typing import Final, NamedTuple

from lemmacheck.checkers import facts
from lemmacheck.checkers.engine.derived import rewriting
from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.proofs import Proof, conclusions, instance, later
from lemmacheck.checkers.engine.registry import rule
from lemmacheck.checkers.engine.schemes import Scheme, of_hypothesis
from lemmacheck.checkers.engine.shapes import COMPARISONS, atoms, replaced, size
from lemmacheck.checkers.engine.views import unlabelled
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.kernel.normal import normal, polynomial
from lemmacheck.checkers.rules.conditions import is_guided, is_outermost
from lemmacheck.checkers.rules.congruence import Change, Replacement
from lemmacheck.checkers.rules.hypotheses import plainly
from lemmacheck.checkers.rules.induction import induction
from lemmacheck.checkers.rules.recursions import at_depth, calls, depth_of, is_call, is_entry, is_new, relates
from lemmacheck.claims.core.binders import is_recursive_call, unfold_recursion
from lemmacheck.claims.core.signature import BOOL, INT, MATRIX, Arrow
from lemmacheck.claims.core.terms import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Term,
    and_,
    between,
    fresh,
    function,
    lam,
    le,
    make,
    not_,
    rebuild,
    substitute,
    subterms,
)

_MAX_LEAD: Final = 3
_MAX_ROUNDS: Final = 6
#: The second argument of each says how far it runs.
_REPEATED: Final = ("sum", "prod", "pow")


class _Equation(NamedTuple):
    """A hypothesis that gives the value of a call or an entry."""

    call: Term
    value: Term
    scheme: Scheme

    def at(self, goal: Goal, term: Term) -> Change | None:
        for values in self.scheme.matching(self.call, term):
            if met := plainly(goal, self.scheme.condition(values)):
                return Change(substitute(self.value, values), [met, *self.scheme.instance(values)])
        return None


@cache
def _equations(hypothesis: Term) -> tuple[_Equation, ...]:
    found = []
    for scheme in (scheme for scheme in of_hypothesis(hypothesis) if scheme.conclusion.op == "eq"):
        left, right = scheme.conclusion.args
        readings = (_Equation(unlabelled(call), value, scheme) for call, value in ((left, right), (right, left)))
        found += [e for e in readings if is_entry(e.call) or is_recursive_call(e.call)][:1]
    return tuple(found)


def _solving(equations: list[_Equation]) -> Replacement:
    kinds = set(map(_kind, (equation.call for equation in equations)))

    def change(inner: Goal, call: Term) -> Change | None:
        return next(filter(None, (e.at(inner, call) for e in equations if _kind(e.call) == _kind(call))), None)

    return Replacement(lambda term: term.op == "apply" and term.sort != BOOL and _kind(term) in kinds, change)


def _kind(term: Term) -> object:
    """A definition may be closed over an index, so recursions are told apart only by their sorts."""
    head = term.args[0]
    if term.op == "apply":
        return head.sort if head.op == "fix" else head
    return (term.op, head) if term.op == "pow" else term.op


def _is_closed_form(equation: _Equation) -> bool:
    again = (part for part in subterms(equation.value) if part.op == "apply" and part.args[0] is equation.call.args[0])
    return all(depth_of(part).op == "num" for part in again)


def _lead(depth: Term, other: Term) -> bool:
    """Whether the depth is a few steps past the other, whose index, if it has one, may be any that a rule has named."""
    ahead = polynomial(depth) - polynomial(other)
    moving = [atom for atom in ahead.atoms if not atom.loose]
    is_level = not moving or (other.loose and all(atom.op == "var" and atom.data.startswith("%") for atom in moving))
    return bool(is_level and 0 < ahead.constant <= _MAX_LEAD)


@cache
def _tidied(term: Term) -> Term:
    """With `n + 1 - 1` as n, and a sum of one term or none written out."""
    if term.op in ("sum", "prod") and (extra := normal(term.args[1] - term.args[0])).op == "num" and extra.data <= 0:
        return _tidied(term.args[2](term.args[0])) if extra is ZERO else ONE if term.op == "prod" else ZERO
    if term.op == "add" and term.sort == INT and all(p.op in ("add", "mul") or not p.args for p in subterms(term)):
        return min(term, normal(term), key=size)
    return rebuild(term, map(_tidied, term.args))


def by_definition(goal: Goal, call: Term, is_due: bool) -> Change | None:
    """Its body, without the branches that its depth rules out. A call that is not due must plainly be a base case."""
    depth = fresh(depth_of(call).sort)
    choices = (part for part in subterms(unfold_recursion(at_depth(call, depth))) if part.op == "ite")
    tests = [test for test, *_ in (c.args for c in choices) if depth in test.free and not test.loose]
    body, reasons = unfold_recursion(call), [later(rules.unfolding, call)]
    for test in (substitute(test, {depth: depth_of(call)}) for test in reversed(tests)):
        if test in (TRUE, FALSE) or test not in subterms(body) or any(calls(goal.context, test)):
            continue
        for truth, case in ((TRUE, test), (FALSE, not_(test))):
            is_worth_it = normal(case) is TRUE or (is_due and normal(case) is not FALSE)
            if is_worth_it and (proof := plainly(goal, case)):
                reasons += [proof, rewriting(body, test, truth, partial(rules.equal, call))]
                body = replaced(body, {test: truth})
                break
    return Change(body, reasons) if is_due or call.args[0] not in subterms(body) else None


def _is_matrix_product(call: Term) -> bool:
    """Or a power. The measure of a user's recursion is a real number."""
    return call.args[0].op == "fix" and call.args[0].sort == Arrow(INT, MATRIX)


def _first_factor(goal: Goal, call: Term) -> Change | None:
    """A product of matrices is defined by its last factor."""
    (head, count, i, j), k, column = call.args, fresh(INT), fresh(INT)
    longer = head.args[0](function([INT] * 3, lambda *_: ONE), k, i, column).args[-1]
    if longer.op != "sum" or not facts.available("first_factor"):
        return None
    n, row = longer.args[1], fresh(INT)
    values = {"n": n, "A": lam([k, row, column], longer.args[2](row)), "k": count - 1, "i": i, "j": j}
    met = plainly(goal, and_(le(1, count), le(1, n), between(1, i, n), between(1, j, n)))
    return met and Change(conclusions("first_factor", **values)[0].args[1], [met, instance("first_factor", **values)])


@dataclass(frozen=True)
class _Unfolder:
    """A product of matrices, and a sum or product of numbers, may each lose its first part instead of its last.

    The `kept` recursions stay as they are.
    """

    goal: Goal
    first_factor: bool = False
    first_term: bool = False
    kept: Container[Term] = ()

    @cached_property
    def _known(self) -> tuple[list[_Equation], list[_Equation]]:
        """The recurrences, shortest first, and the closed forms."""
        found = (equation for hypothesis in self.goal.hypotheses for equation in _equations(hypothesis))
        own = sorted((e for e in found if is_call(self.goal.context, e.call)), key=lambda e: size(e.value))
        steps = [e for e in own if self._direction(e)]
        return steps, [e for e in own if e not in steps and _is_closed_form(e)]

    def _direction(self, equation: _Equation) -> int:
        """1 if it gives a call by earlier ones, -1 if by later ones, and otherwise 0."""
        own, others = depth_of(equation.call), [depth_of(call) for call in calls(self.goal.context, equation.value)]
        return 1 if any(_lead(own, other) for other in others) else -any(_lead(other, own) for other in others)

    @cached_property
    def recurrences(self) -> list[Term]:
        """The hypotheses that are nothing else."""
        schemes = {equation.scheme for equation in self._known[0]}
        return [hypothesis for hypothesis in self.goal.hypotheses if schemes.issuperset(of_hypothesis(hypothesis))]

    @cached_property
    def _depths(self) -> dict[object, set[Term]]:
        """Of the calls and the folds in the goal, but not those in a recurrence, which speaks of every depth."""
        context, found = self.goal.context, dict[object, set[Term]]()
        general = {e.scheme for e in self._known[0]}
        formulas = [self.goal.claim, *(h for h in self.goal.hypotheses if general.isdisjoint(of_hypothesis(h)))]
        for call in calls(context, *formulas):
            found.setdefault(_kind(call), set()).add(depth_of(call))
        for fold in (part for part in subterms(*formulas) if part.op in _REPEATED and part.args[1].op != "num"):
            found.setdefault(_kind(fold), set()).add(fold.args[1])
            if fold.op != "pow" and fold.args[0].free and not fold.args[0].loose:
                found.setdefault((fold.op, "start"), set()).add(fold.args[0])
        return found

    def _is_due(self, term: Term) -> bool:
        depth = depth_of(term) if term.op == "apply" else term.args[1]
        if normal(depth).op == "num":
            # Saturation unfolds a recursion on numbers by itself, and the normal form a short sum.
            is_array = term.op == "apply" and term.args[-1] is not depth and term.args[-1].sort == INT
            return term.op == "apply" and (is_array or self.goal.frame.in_induction)
        others = self._depths.get(_kind(term), ())
        if term.op == "apply" and any(_kind(e.call) == _kind(term) and self._direction(e) < 0 for e in self._known[0]):
            return any(_lead(other, depth) for other in others)
        return any(_lead(depth, other) for other in others)

    def _starts_early(self, fold: Term) -> bool:
        """Whether another like it starts one later."""
        return any(normal(other - fold.args[0]) is ONE for other in self._depths.get((fold.op, "start"), ()))

    def _is_site(self, term: Term) -> bool:
        if term.op in _REPEATED:
            return (
                term.args[1].sort == INT
                and term.args[1].op != "num"
                and (self._is_due(term) or self._starts_early(term))
            )
        return term.sort != BOOL and is_call(self.goal.context, term) and term.args[0] not in self.kept

    def _step(self, goal: Goal, term: Term) -> Change | None:
        if term.op == "pow":
            (x, n), natural = term.args, plainly(goal, le(1, term.args[1]))
            return natural and Change(x * x ** (n - 1), [natural, instance("power_successor", x=x, n=n - 1)])
        if term.op != "apply":
            return self._peeled(goal, term)
        is_due, head = self._is_due(term), term.args[0]
        if is_due and (change := _solving(self._known[0]).change(goal, term)):
            return change
        if is_due and self.first_factor and _is_matrix_product(term) and (change := _first_factor(goal, term)):
            return change
        return by_definition(goal, term, is_due) if head.op == "fix" else None

    def _peeled(self, goal: Goal, fold: Term) -> Change | None:
        (low, high, body), join = fold.args, "add" if fold.op == "sum" else "mul"
        if not self._is_due(fold):
            values = {"a": body, "low": low, "middle": low, "high": high}
            result, nonempty = make(join, body(low), make(fold.op, low + 1, high, body)), plainly(goal, le(low, high))
            return nonempty and Change(result, [nonempty, instance("split_range", **values)])
        name = "first_term_apart" if self.first_term else "last_term"
        if not facts.available(name) or not (nonempty := plainly(goal, le(low, high))):
            return None
        rest, apart = (function([INT], lambda k: body(k + 1)), low) if self.first_term else (body, high)
        result = make(join, make(fold.op, low, high - 1, rest), body(apart))
        return Change(result, [nonempty, instance(name, a=body, low=low, high=high)])

    def _unfolded(self, formula: Term) -> Change | None:
        formula, reasons = _tidied(formula), list[Proof]()
        stepping, solving = Replacement(self._is_site, self._step), _solving(self._known[1])
        for replacement, rounds in ((stepping, _MAX_ROUNDS), (solving, 1)):
            for _ in range(rounds):
                if not (change := replacement.within(self.goal, formula)):
                    break
                formula, reasons = _tidied(change.result), [*reasons, *change.reasons]
        return Change(formula, reasons) if reasons else None

    def step(self) -> Step | None:
        """The comparisons that speak of the unfolded calls keep up with the claim."""
        goal = self.goal
        if not (claim := self._unfolded(goal.claim)):
            return None
        gone = {call for call in calls(goal.context, goal.claim) if self._is_site(call) and self._is_due(call)}
        behind = (h for h in goal.hypotheses if h.op in COMPARISONS and not gone.isdisjoint(calls(goal.context, h)))
        changes = {h: change for h in behind if (change := self._unfolded(h))}
        spent = self.recurrences if goal.frame.in_induction else []
        if self.kept and goal.frame.in_induction:  # What is said of all arrays served to relate the depths.
            spent = [*spent, *(h for h in goal.hypotheses if h.op == "forall" and isinstance(h.args[0].data, Arrow))]
        subgoal = goal.without(*changes, *spent).assuming(*(c.result for c in changes.values())).showing(claim.result)
        reasons = [reason for change in (claim, *changes.values()) for reason in change.reasons]
        return Step([subgoal], reasons, share=0.5 if changes and is_guided(goal) else 1)


def _strangeness(goal: Goal) -> int:
    return len(set(atoms(goal.claim)).difference(*map(atoms, goal.hypotheses)))


def _has_recursion(goal: Goal) -> bool:
    return any(call.sort != BOOL for call in calls(goal.context, goal.claim))


def _is_ahead(goal: Goal) -> bool:
    """Whether no step of the proof is likely to serve for the goal as it stands."""
    if not is_outermost(goal):
        return False
    return is_new(goal) if _has_recursion(goal) else goal.frame.in_induction and not is_guided(goal)


@rule(
    13.5,
    when=lambda goal: goal.frame.in_induction or (is_outermost(goal) and _has_recursion(goal)),
    sooner={3.4: _is_ahead},
    nests="never",
    bars=[induction],
    share=0.9,
    is_logic=True,
    explains=True,
)
def last_step(goal: Goal) -> Iterator[Step]:
    """What a hypothesis says of one step of a recursion, at every depth, is first tried in place of its definition."""
    present, recurrences = list(calls(goal.context, goal.claim)), _Unfolder(goal).recurrences
    others = [hypothesis for hypothesis in goal.hypotheses if hypothesis not in recurrences]
    related = frozenset(call.args[0] for call in present if any(relates(h, call.args[0]) for h in others))
    factors = (True, False) if any(map(_is_matrix_product, present)) else (False,)
    for kept in dict.fromkeys([related, frozenset()]):
        ways = product(factors, (False, True) if present else (False,))
        steps = {step.goals[0]: step for way in ways if (step := _Unfolder(goal, *way, kept).step())}
        least = min(map(_strangeness, steps)) if len(steps) > 1 else None
        best = [subgoal for subgoal in steps if least is None or _strangeness(subgoal) == least][: len(factors)]
        yield from (steps[g] if g is best[-1] and not related else steps[g]._replace(share=0.6) for g in best)


@rule(32, when=is_outermost, sooner={14.7: lambda goal: goal.claim.op == "eq"}, nests="never", is_logic=True, share=0.5)
def entrywise(goal: Goal) -> Iterator[Step]:
    """Replaces the arrays that the hypotheses give entry by entry, if one stands under a binder."""
    equations = [
        e for h in reversed(goal.hypotheses) for e in _equations(h) if e.scheme.unknowns and _is_closed_form(e)
    ]
    solving = _solving(equations)
    is_hidden = equations and any(part.loose and solving.is_site(part) for part in subterms(goal.claim))
    if is_hidden and (change := solving.within(goal, goal.claim)):
        yield Step([goal.showing(change.result)], change.reasons)
