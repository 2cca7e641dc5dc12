"""Goals about groups and graphs: runs through the finite cases, and leaves what is left of each to the general rules.

A variable over groups is an integer, its position in the list, so it is split like any other bounded integer.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from math import prod
from typing import Final, NamedTuple, TypeAlias

from lemmacheck.checkers import work
from lemmacheck.checkers.budget import Budget, OutOfTime
from lemmacheck.checkers.engine.derived import trichotomy
from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.proofs import force
from lemmacheck.checkers.explaining import remark
from lemmacheck.checkers.kernel import Theorem, rules, structures
from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.checkers.structures.feasibility import witnessed
from lemmacheck.checkers.structures.shapes import copies, graph_orders, structural_parts, varying_size
from lemmacheck.claims.core.binders import integer_range, opened
from lemmacheck.claims.core.signature import INT, REAL
from lemmacheck.claims.core.terms import (
    Term,
    and_,
    between,
    conjuncts,
    disjuncts,
    eq,
    exists,
    forall,
    implies,
    lam,
    not_,
    num,
    or_,
    substitute,
    subterms,
)
from lemmacheck.claims.theories import adjacency, graphs
from lemmacheck.claims.theories.operations import written_out

_Prover: TypeAlias = Callable[[Goal, Budget], Theorem | None]
_FEW_CASES: Final = 8
_MAX_SPLIT: Final = 256
_MAX_COPIES: Final = 200_000
#: By effort: how many parts of terms may be evaluated, at worst.
_WORK: Final = (500_000, 5_000_000, 30_000_000)


class _Finite(NamedTuple):
    """The values that some hypotheses leave to an integer. `is_range` if these hypotheses are plain bounds."""

    variable: Term
    values: Sequence[int]
    reasons: tuple[Term, ...]
    is_range: bool

    @property
    def bounds(self) -> Term:
        return and_(*self.reasons) if self.is_range else between(min(self.values), self.variable, max(self.values))

    def why_bounded(self) -> Theorem:
        context = lam([self.variable], self.bounds)
        steps = [] if self.is_range else [rules.congruence(context, self.variable, num(k)) for k in self.values]
        return rules.tautology(implies(and_(*self.reasons), self.bounds), steps)

    def why_listed(self) -> Theorem:
        steps = [trichotomy(num(value), self.variable) for value in self.values if self.is_range]
        return rules.tautology(implies(and_(*self.reasons), or_(*(eq(self.variable, k) for k in self.values))), steps)


def finite_values(variable: Term, hypotheses: Sequence[Term]) -> _Finite | None:
    own = [h for h in hypotheses if h.free == {variable}]
    for hypothesis in own:
        cases = [case.args[1] for case in disjuncts(hypothesis) if case.op == "eq" and case.args[0] is variable]
        if len(cases) == len(disjuncts(hypothesis)) and all(k.op == "num" and k.sort == INT for k in cases):
            return _Finite(variable, [int(k.data) for k in cases], (hypothesis,), False)
    bounds = tuple(h for h in own if h.op in ("le", "lt") and {side.op for side in h.args} == {"var", "num"})
    if bounds and (ends := integer_range(exists([variable], and_(*bounds)))) and (ends[1] - ends[0]).data < 2**40:
        return _Finite(variable, range(int(ends[0].data), int(ends[1].data) + 1), bounds, True)
    return None


def by_cases(goal: Goal, budget: Budget, prover: _Prover) -> Theorem | None:
    """A formula about no structure is taken only if it can be computed, or if a few integers select what it says."""
    formula = goal.formula
    if structural_parts(formula):
        return _Cases(budget, prover).prove(goal)
    is_discrete = bool(formula.free) and all(v.sort == INT for v in formula.free)
    finite = (
        [finite_values(v, _hypotheses(formula)) for v in _selectors(formula)] if budget.effort or is_discrete else []
    )
    few_cases = bool(finite) and all(finite) and prod(len(case.values) for case in finite if case) <= _MAX_SPLIT
    with suppress(OutOfTime):
        if few_cases or is_discrete:
            return _Cases(budget.share(0.5), prover if few_cases else lambda *_: None).prove(goal)
    return None


@cache
def _selectors(formula: Term) -> frozenset[Term]:
    """The integers that choose between terms, or on which alone it depends whether some reals exist."""
    conditions = (
        t.args[0] for t in subterms(formula) if t.op == "ite" or (t.op == "exists" and t.args[0].data == REAL)
    )
    return frozenset[Term]().union(*(c.free for c in conditions if all(v.sort == INT for v in c.free)))


def _hypotheses(formula: Term) -> list[Term]:
    found: list[Term] = []
    while formula.op in ("and", "or") and formula.args:
        found += map(not_, formula.args[:-1] if formula.op == "or" else ())
        formula = formula.args[-1]
    return found


class _Cases:
    def __init__(self, budget: Budget, prover: _Prover) -> None:
        self._budget, self._prover = budget, prover

    def prove(self, goal: Goal) -> Theorem | None:
        """Walks down the clauses of a statement, in which the last part of each connective holds the later ones."""
        self._budget.check()
        claim = goal.claim
        if claim.op == "or" and claim.free:
            return _via(goal, self.prove(goal.assuming(not_(or_(*claim.args[:-1]))).showing(claim.args[-1])))
        if claim.op == "and" and claim.free and claim.args[-1].op == "or":
            first = self._settled(goal.showing(and_(*claim.args[:-1])))
            return _via(goal, first, first and self.prove(goal.showing(claim.args[-1])))
        return self._settled(goal)

    def _settled(self, goal: Goal) -> Theorem | None:
        self._budget.check()
        formula, claim = goal.formula, goal.claim
        if not formula.free and (truth := decide(formula)) is not None:
            return rules.evaluation(formula) if truth else None
        if bounds := [h for h in goal.hypotheses if h.op == "le" and _has_computable_side(h)]:
            renewed = goal.alone(claim).assuming(*(written_out(h) if h in bounds else h for h in goal.hypotheses))
            return _via(goal, self._settled(renewed), *map(structures.writing_out, bounds))

        integers = sorted((v for v in formula.free if v.sort == INT), key=lambda v: v.data)
        finite = [found for v in integers if (found := finite_values(v, goal.hypotheses))]
        orders = graph_orders(formula)
        loose = set(integers) - {case.variable for case in finite}
        bounding = (h.free for h in goal.hypotheses if h.op in ("le", "lt") and not loose.isdisjoint(h.free))
        sizes = set[Term]().union(*bounding, *(order.free for order in orders.values()))
        if formula.free and formula.free == {*orders, *(case.variable for case in finite)} - sizes:
            if orders and (proof := self._every_graph(goal, _closure(goal, finite, 0), orders)):
                return _instantiated(goal, proof, finite)
            # A few cases are better split: the search for counterexamples has evaluated just those already.
            are_few = structural_parts(formula) and prod(len(case.values) for case in finite) <= _FEW_CASES
            if not orders and not are_few and self._affords(formula, finite):
                if truth := decide(closed := _closure(goal, finite, 0)):
                    return _instantiated(goal, rules.evaluation(closed), finite)
                if truth is False:
                    return None
        essential = sizes.union(_selectors(formula), *(part.free for part in structural_parts(formula)))
        if wanted := [
            case for case in finite if (case.variable in essential or orders) and len(case.values) <= _MAX_SPLIT
        ]:
            return self._split(goal, min(wanted, key=lambda case: (case.variable not in sizes, len(case.values))))
        return self._without_integers(goal) if structural_parts(formula) else self._prover(goal, self._budget)

    def _affords(self, formula: Term, finite: Sequence[_Finite]) -> bool:
        """The kernel's evaluator cannot be interrupted."""
        cases = prod(len(c.values) + (0 if c.is_range else (max(c.values) - min(c.values)) // 16) for c in finite)
        return cases * copies(formula) * varying_size(formula) <= _WORK[self._budget.effort]

    def _without_integers(self, goal: Goal) -> Theorem | None:
        formula, claim = goal.formula, goal.claim
        if copies(formula) <= _MAX_COPIES and (plainer := written_out(formula)) is not formula:
            return _via(goal, self.prove(goal.alone(plainer)), structures.writing_out(formula))
        if claim.op == "forall" and structural_parts(claim):
            variable, body = opened(claim.args[0])
            proof = self.prove(goal.showing(body))
            return proof and force(goal.context.for_all(variable, body, proof))
        if claim.op == "exists" and claim.args[0].data == graphs.RELATION:
            return _via(goal, self._some_graph(claim))
        if claim.op == "and" and any(part.op in ("forall", "exists", "or") for part in claim.args):
            return self._each(goal, [goal.showing(part) for part in claim.args], self.prove)
        if not (orders := graph_orders(formula)) or formula.free <= orders.keys():
            return None if orders else self._prover(goal, self._budget)
        # An identity in the entries needs no cases.
        is_identity = all(part.op == "eq" for part in conjuncts(claim))
        if is_identity and all(t.op != "theory" for t in structural_parts(formula)) and (proof := self._directly(goal)):
            return proof
        return self._every_graph(goal, formula, orders)

    def _directly(self, goal: Goal) -> Theorem | None:
        try:
            return self._prover(goal, self._budget.share(0.3))
        except OutOfTime:
            return None

    @staticmethod
    def _each(goal: Goal, parts: Sequence[Goal], prove: Callable[[Goal], Theorem | None]) -> Theorem | None:
        proofs = []
        for part in parts:
            if not (proof := prove(part)):
                return None
            proofs.append(proof)
        return goal.by(*proofs)

    def _split(self, goal: Goal, finite: _Finite) -> Theorem | None:
        variable, formula = finite.variable, goal.formula
        context, proofs = lam([variable], formula), []
        for value in map(num, finite.values):
            hypotheses = (substitute(h, {variable: value}) for h in goal.hypotheses)
            case = goal.alone(substitute(goal.claim, {variable: value})).assuming(*hypotheses)
            if not (proof := self._settled(case)):
                return None
            premises = [proof, rules.congruence(context, variable, value)]
            proofs.append(rules.tautology(implies(eq(variable, value), formula), premises))
        proof = goal.by(finite.why_listed(), *proofs)
        return proof if variable.data.startswith("%") else remark(proof, f"Take each value of {variable.data} in turn.")

    def _every_graph(self, goal: Goal, formula: Term, orders: dict[Term, Term]) -> Theorem | None:
        if not all(order.op == "num" and 1 <= order.data <= structures.MAX_ORDER for order in orders.values()):
            return None
        variables, sizes = list(orders), [int(order.data) for order in orders.values()]
        codes = [structures.sufficient_codes(formula, v, n) for v, n in zip(variables, sizes, strict=True)]
        # The rule has no time limit, but the evaluator remembers what it finds here.
        for _, truth in structures.truths(formula, variables, sizes, codes):
            work.charge("case")
            self._budget.check()
            if truth is False:
                return None
        theorem = structures.graph_cases(formula, variables, sizes)
        if any(isinstance(listed, range) and len(listed) > 2 for listed in codes):
            theorem = remark(theorem, "All labelled graphs are run through.")
        else:
            theorem = remark(
                theorem, "Renumbering vertices changes nothing, so graphs are run through up to isomorphism."
            )
        if theorem.formula is formula:
            return theorem
        left = [goal.alone(case) for case in structures.open_cases(formula, tuple(variables), tuple(sizes))]
        proof = self._each(goal.alone(and_(*(case.claim for case in left))), left, self._fixed_graph)
        return proof and rules.tautology(formula, [proof, theorem])

    def _fixed_graph(self, case: Goal) -> Theorem | None:
        plainer = written_out(case.claim)
        proof = None if graph_orders(plainer) else self.prove(case.alone(plainer))
        return _via(case, proof, structures.writing_out(case.claim))

    def _some_graph(self, claim: Term) -> Theorem | None:
        variables, body = [], claim
        while body.op == "exists" and body.args[0].data == graphs.RELATION:
            variable, body = opened(body.args[0])
            variables.append(variable)
        orders = [graph_orders(body).get(variable) for variable in variables]
        sizes = [int(n.data) for n in orders if n and n.op == "num" and 1 <= n.data <= structures.MAX_ORDER]
        if len(sizes) < len(variables):
            return None
        for codes in (map(adjacency.representatives, sizes), (range(2 ** len(adjacency.pairs(n))) for n in sizes)):
            for case, truth in structures.truths(not_(body), variables, sizes, list(codes)):
                work.charge("case")
                self._budget.check()
                if truth is False:
                    return witnessed(claim, [graphs.coded(n, c).arguments[1] for n, c in zip(sizes, case, strict=True)])
        return None


def _has_computable_side(comparison: Term) -> bool:
    return any(not side.free and side.op != "num" and written_out(side).op == "num" for side in comparison.args)


def _via(goal: Goal, *proofs: Theorem | None) -> Theorem | None:
    found = [proof for proof in proofs if proof]
    if len(found) < len(proofs):
        return None
    return found[0] if found[0].formula is goal.formula else goal.by(*found)


def _closure(goal: Goal, ranges: Sequence[_Finite], first: int) -> Term:
    """The goal for all values of the variables from the first on, each hypothesis standing beside its variable."""
    reasons = {reason for case in ranges for reason in case.reasons}
    formula = goal.under(tuple(h for h in goal.hypotheses if h not in reasons)).formula
    for case in reversed(ranges[first:]):
        formula = forall([case.variable], implies(and_(case.bounds, *case.reasons), formula))
    return formula


def _instantiated(goal: Goal, closure: Theorem, ranges: Sequence[_Finite]) -> Theorem:
    steps = [rules.instance(_closure(goal, ranges, k), case.variable) for k, case in enumerate(ranges)]
    proof = goal.by(closure, *steps, *(case.why_bounded() for case in ranges))
    stems = (case.variable.data.partition("[")[0] for case in ranges)
    names = ", ".join(dict.fromkeys(stem for stem in stems if not stem.startswith("%")))
    return remark(proof, f"It is computed for every value of {names}.") if names else proof
