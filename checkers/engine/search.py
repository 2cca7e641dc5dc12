"""The search: depth first, with rules in order of cost, a table of results, and samples that prune."""

import os
import traceback
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import count, islice
from typing import Final

from lemmacheck.checkers import work
from lemmacheck.checkers.budget import Budget, OutOfTime
from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.frames import LOGICAL, Frame, Rules
from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.index import Index
from lemmacheck.checkers.engine.notions import head_of, kind
from lemmacheck.checkers.engine.proofs import Proof, Stuck, force, later
from lemmacheck.checkers.engine.registry import Entry, Rule, entries
from lemmacheck.checkers.engine.samples import Sampler
from lemmacheck.checkers.engine.trace import Node
from lemmacheck.checkers.explaining import remark
from lemmacheck.checkers.kernel import Rejected, Theorem, heartbeat, rules
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.kernel.theorem import steps
from lemmacheck.claims.core.signature import IllSorted, Sort
from lemmacheck.claims.core.terms import TRUE, Term, and_, conjuncts, var

#: Of the budget that is left, what one rule gets: on a goal of the claim, by effort, and on one that a rule set.
_OUTER_SHARES: Final = (0.45, 0.6, 0.6)
_INNER_SHARE: Final = 0.85
_MAX_PATH: Final = 100
#: Subgoals are proved from the cheapest rules on, since a step fails with any of them.
_EASE: Final[dict[Rules | None, int]] = {Rules.ROUTINE: 0, Rules.ALGEBRA: 1}


@dataclass
class Hints:
    """What a claim offers besides its statement.

    `steps` hold as they stand, `lemmas` are to be instantiated, `witnesses` are values for an `exists`, and
    `abbreviations` are those of the `let` names. The steps hold under the statement's `assumptions`. `names` says what
    each name of the proof stands for, and each of the `offers` has the namesakes of what a leading `exists` binds.
    """

    steps: list[Theorem] = field(default_factory=list)
    lemmas: list[Theorem] = field(default_factory=list)
    witnesses: list[Term] = field(default_factory=list)
    abbreviations: list[Term] = field(default_factory=list)
    assumptions: Sequence[Term] = ()
    names: dict[str, Term] = field(default_factory=dict)
    offers: list[list[Term]] = field(default_factory=list)
    induct: Term | None = None


class Search:
    """All the state of the search for one statement. A run with more effort starts from what earlier ones found.

    A dry run has a `judge` in place of the general rules. Its proofs rest on assumptions, and are never built.
    """

    def __init__(self, hints: Hints | None = None, judge: Callable[[Goal], bool] | None = None) -> None:
        self.hints, self.samples, self._judge = hints or Hints(), Sampler(), judge
        self.facts = Index(self.hints.lemmas)
        self.frame = Frame.first(Budget.of(0), Rules.GENERAL)
        #: Of the last run.
        self.trace = Node(TRUE, Rules.GENERAL)
        #: The exceptions that rules should not have raised.
        self.faults: list[str] = []
        #: The numbers whose signs would have helped.
        self.doubts: list[Term] = []
        #: What forward reasoning has learnt in each context.
        self.knowledge: dict[Context, dict[Term, None]] = {}
        self._taken: set[Term] = set()
        self._contexts: dict[frozenset[Term], Context] = {}
        self._proved: dict[Term, list[tuple[Context, Theorem]]] = {}
        self._promised: dict[Goal, Proof] = {}
        self._failed: dict[Hashable, list[Term]] = {}
        #: The failures that more work might mend, and how often work has run out so far.
        self._starved: set[Hashable] = set()
        self._overruns = 0
        self._winners: dict[Theorem, list[Rule]] = {}
        self._path: set[Hashable] = set()
        self._node = self.trace

    def context(self, hypotheses: Iterable[Term] = ()) -> Context:
        listed = conjuncts(and_(*hypotheses))
        if (key := frozenset(listed)) not in self._contexts:
            self._contexts[key] = Context(self, listed)
        return self._contexts[key]

    def start(self, budget: Budget, using: Rules) -> None:
        self.frame = Frame.first(budget, using)

    def run(self, goal: Goal, budget: Budget) -> Theorem | None:
        if budget.effort == self.frame.budget.effort:  # The last run was only a glance.
            self._failed = {key: doubts for key, doubts in self._failed.items() if key not in self._starved}
        self._starved = set()
        self.start(budget, goal.rules or Rules.GENERAL)
        self._node = self.trace = Node(goal.claim, self.frame.rules)
        with suppress(OutOfTime):
            with heartbeat.listening(lambda: self.frame.budget.check_overrun()):
                proof = self._tabled(Goal(goal.context, goal.claim))
            return proof and force(proof)
        return None

    @property
    def is_at_root(self) -> bool:
        return len(self._path) == 1

    def winners(self, theorem: Theorem) -> tuple[str, ...]:
        """The names of the rules that a proof is made of."""
        return tuple(sorted({rule.name for step in steps(theorem) for rule in self._winners.get(step, ())}))

    # Forward reasoning

    def start_argument(self, goal: Goal) -> None:
        """Names repeat from one argument to the next, so that the results of its side conditions are found again."""
        self.knowledge, self._taken = {}, set(goal.variables)

    def new_variable(self, sort: Sort) -> Term:
        self._taken.add(new := next(v for k in count() if (v := var(f"%w{k}", sort)) not in self._taken))
        return new

    # The table

    def proved(self, context: Context, claim: Term) -> Theorem | None:
        """In this context, or in any with fewer hypotheses."""
        found = reversed(self._proved.get(claim, ()))
        return next((theorem for other, theorem in found if other.assumed <= context.assumed), None)

    def record(self, context: Context, claim: Term, theorem: Theorem) -> None:
        self._proved.setdefault(claim, []).append((context, theorem))

    def prove(self, context: Context, claim: Term, using: Rules | None, budget: Budget | None = None) -> Proof | None:
        frame = replace(self.frame, budget=budget) if budget else self.frame
        frame, doubts = frame.using(using) if using else frame, len(self.doubts)
        try:
            with self.within(frame):
                return self._tabled(Goal(context, claim))
        except OutOfTime:
            self._overruns += 1
            self.frame.budget.check()
            return None
        finally:
            if frame.rules in LOGICAL:
                del self.doubts[doubts:]

    @contextmanager
    def within(self, frame: Frame) -> Iterator[None]:
        outer, self.frame = self.frame, frame
        try:
            yield
        finally:
            self.frame = outer

    def _tabled(self, goal: Goal) -> Proof | None:
        context, claim, frame = goal.context, goal.claim, self.frame
        frame.budget.check()
        work.charge("goal")
        if self._judge and frame.rules in LOGICAL:
            return rules.premise(goal.formula) if self._judge(goal) else None
        if theorem := self.proved(context, claim):
            return goal.by(theorem)
        if frame.rules is Rules.FORMULAS and goal in self._promised:
            return self._promised[goal]
        key: Hashable
        place: Hashable = (goal, frame.strength)
        if frame.rules is Rules.FUNCTIONS:
            # What is learnt may help where all failed before, and its contexts grow on the way round a loop.
            key, place = (place, len(context.known)), (normal(claim), kind(claim))
        else:
            key = place
        if key in self._failed or place in self._path or len(self._path) > _MAX_PATH:
            self.doubts += self._failed.get(key, ())
            self._overruns += key in self._starved
            return None
        doubts, overruns, outer = len(self.doubts), self._overruns, self._node
        self._path.add(place)
        self._node = outer.child(claim, frame.rules)
        try:
            proof = self._by_rules(goal, entries(frame.rules, head_of(claim)))
            self._node.proved = proof is not None
        finally:
            self._path.remove(place)
            self._node = outer
        if not proof:
            self._failed[key] = self.doubts[doubts:]
            if self._overruns > overruns:
                self._starved.add(key)
        elif not isinstance(proof, Theorem):
            self._promised[goal] = proof
        elif frame.rules is Rules.FUNCTIONS:
            context.have(claim, proof)
        else:
            self.record(context, claim, proof)
        return proof

    # Rules

    def _by_rules(self, goal: Goal, candidates: Sequence[Entry]) -> Proof | None:
        tried = set(self.frame.barred)
        for position, (_, rule, condition) in enumerate(candidates, 1):
            if rule in tried:
                continue
            try:
                if condition and not condition(goal):
                    continue
                tried.add(rule)
                if not rule.suits(goal):
                    continue
                if rule.kind != "normalising":
                    if proof := self.apply(rule, goal):
                        return proof
                elif step := next(iter(rule.steps(goal)), None):
                    proof = self._by_rules(step.goals[0], candidates[position:])
                    return proof and goal.by(proof, *step.by)
            except (Stuck, Rejected, RecursionError):
                if rule.kind == "safe" or (rule.kind == "nearly safe" and self.frame.budget.effort < 2):
                    break
        return None

    def apply(self, rule: Rule, goal: Goal) -> Proof | None:
        """None if the rule has nothing to offer. One that fails, overruns its share or breaks raises Stuck."""
        node = self._node
        node.begin(rule)
        try:
            with self.within(self._frame_for(rule)):
                proof = self._first_step(rule, goal)
        except OutOfTime:
            node.end("it ran out of work")
            self._overruns += 1
            self.frame.budget.check()
            raise Stuck from None
        except (Stuck, Rejected, IllSorted, RecursionError) as failure:
            node.end(str(failure) or "it got stuck")
            raise Stuck from None
        except MemoryError:
            raise
        except Exception as fault:
            if os.environ.get("LEMMACHECK_RAISE"):
                raise
            place = traceback.extract_tb(fault.__traceback__)[-1]
            self.faults.append(f"{type(fault).__name__} in {rule.name}, at {place.name}:{place.lineno}")
            node.end(f"it broke: {self.faults[-1]}")
            raise Stuck from None
        node.end("proved" if proof else "")
        return proof

    def _frame_for(self, rule: Rule) -> Frame:
        frame = self.frame.deeper() if rule.deepens else self.frame
        usual = _OUTER_SHARES[frame.budget.effort] if frame.outermost else _INNER_SHARE
        is_whole = rule.is_logic or frame.rules not in LOGICAL or self.frame.rules is Rules.ROUTINE
        share = rule.share or (1 if is_whole else usual)
        budget, outermost = frame.budget if share == 1 else frame.budget.share(share), frame.outermost and rule.is_logic
        budget = budget.at_most(rule.seconds * 3**budget.effort) if rule.seconds else budget
        return Frame(budget, frame.rules, frame.depth, frame.barred | rule.barred, outermost, frame.in_induction)

    def _first_step(self, rule: Rule, goal: Goal) -> Proof | None:
        steps, applies = rule.steps(goal), False
        for step in islice(_likeliest(steps, self.frame.budget), rule.tries) if rule.tries else steps:
            applies = True
            if (proofs := self._subproofs(step)) is not None:
                proof = later(self._built, rule, goal, step, proofs)
                # Most limits are sought on the way to a failure, and are dear to write down. Any other rule may have
                # guessed, so the kernel checks it while others can still be tried.
                return proof if self.frame.rules is Rules.FORMULAS else force(proof)
        if applies:
            raise Stuck("a subgoal is not proved")
        return None

    def _subproofs(self, step: Step) -> list[Theorem] | None:
        proofs = []
        for subgoal in sorted(step.goals, key=lambda subgoal: _EASE.get(subgoal.rules, len(_EASE))):
            if not (proof := subgoal.prove(self.frame.budget.share(step.share) if step.share < 1 else None)):
                return None
            proofs.append(proof)
        return proofs

    def _built(self, rule: Rule, goal: Goal, step: Step, proofs: Sequence[Theorem]) -> Theorem:
        theorem = goal.by(*proofs, *step.by)
        theorem = remark(theorem, step.remark) if step.remark else theorem
        self._winners.setdefault(theorem, []).append(rule)
        return theorem


def _likeliest(steps: Iterable[Step], budget: Budget) -> Iterator[Step]:
    """The steps that no sample breaks, and then those broken only where a hypothesis went unchecked."""
    doubtful = []
    for step in steps:
        budget.check()
        if all(goal.is_plausible() for goal in step.goals):
            if all(goal.is_likely() for goal in step.goals):
                yield step
            else:
                doubtful.append(step)
    yield from doubtful
