"""Goals about groups and graphs: runs through the finite cases, and leaves what is left of each to the general prover.

A variable over groups is an integer, its position in the list, so it is split like any other bounded integer.
"""

from collections.abc import Callable, Sequence
from typing import Final, NamedTuple

from lemmacheck.checkers.budget import Budget, OutOfTime
from lemmacheck.checkers.explaining import remark
from lemmacheck.checkers.general.equations import trichotomy
from lemmacheck.checkers.kernel import Theorem, rules, structures
from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.checkers.sequents import Prover, Sequent, for_all
from lemmacheck.checkers.structures.shapes import copies, graph_orders, structural_parts
from lemmacheck.claims.binders import integer_range, opened
from lemmacheck.claims.signature import INT
from lemmacheck.claims.terms import (
    Term,
    and_,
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
)
from lemmacheck.claims.theories import adjacency, graphs
from lemmacheck.claims.theories.operations import written_out

_MAX_SPLIT: Final = 256
_MAX_COPIES: Final = 200_000


class _Finite(NamedTuple):
    """The values that some hypotheses leave to an integer. `is_range` if these are plain bounds."""

    variable: Term
    values: Sequence[int]
    reasons: tuple[Term, ...]
    is_range: bool


def _finite(variable: Term, hypotheses: Sequence[Term]) -> _Finite | None:
    own = [h for h in hypotheses if h.free == {variable}]
    for hypothesis in own:
        cases = disjuncts(hypothesis)
        if all(case.op == "eq" and case.args[0] is variable and case.args[1].op == "num" for case in cases):
            return _Finite(
                variable, [int(c.args[1].data) for c in cases if c.args[1].sort == INT], (hypothesis,), False
            )
    bounds = tuple(h for h in own if h.op in ("le", "lt") and {side.op for side in h.args} == {"var", "num"})
    if bounds and (ends := integer_range(exists([variable], and_(*bounds)))):
        return _Finite(variable, range(int(ends[0].data), int(ends[1].data) + 1), bounds, True)
    return None


def by_cases(sequent: Sequent, budget: Budget, prover: Prover) -> Theorem | None:
    return _Cases(budget, prover).prove(sequent) if structural_parts(sequent.formula) else None


class _Cases:
    def __init__(self, budget: Budget, prover: Prover) -> None:
        self._budget, self._prover = budget, prover

    def prove(self, sequent: Sequent) -> Theorem | None:
        """Walks down the clauses of a statement, in which the last part of each connective holds the later ones."""
        self._budget.check()
        goal = sequent.goal
        if not structural_parts(sequent.formula) or not sequent.formula.free:
            return self._settled(sequent)
        if goal.op == "or" and goal.args:
            return _via(sequent, self.prove(sequent.assuming(not_(or_(*goal.args[:-1]))).showing(goal.args[-1])))
        if goal.op == "and" and goal.args and goal.args[-1].op == "or":
            first = self._settled(sequent.showing(and_(*goal.args[:-1])))
            return _via(sequent, first, first and self.prove(sequent.showing(goal.args[-1])))
        return self._settled(sequent)

    def _settled(self, sequent: Sequent) -> Theorem | None:
        self._budget.check()
        formula, goal = sequent.formula, sequent.goal
        if not formula.free and (truth := decide(formula)) is not None:
            return rules.evaluation(formula) if truth else None
        if not structural_parts(formula):
            return self._prover(sequent, self._budget)
        if bounds := [h for h in sequent.hypotheses if h.op == "le" and _has_computable_side(h)]:
            renewed = Sequent((), goal).assuming(*(written_out(h) if h in bounds else h for h in sequent.hypotheses))
            return _via(sequent, self._settled(renewed), *map(structures.writing_out, bounds))

        integers = sorted((v for v in formula.free if v.sort == INT), key=lambda v: v.data)
        finite = [found for v in integers if (found := _finite(v, sequent.hypotheses))]
        orders = graph_orders(formula)
        in_bounds = {v for h in sequent.hypotheses if h.op in ("le", "lt") and len(h.free) > 1 for v in h.free}
        sizes = in_bounds.union(*(order.free for order in orders.values()))
        ranges = [case for case in finite if case.is_range and case.variable not in sizes]
        if formula.free == {*orders, *(case.variable for case in ranges)} and (ranges or orders):
            closed = _closure(formula, ranges)
            if orders and (proof := self._every_graph(closed, orders)):
                return _instantiated(sequent, proof, ranges)
            if not orders and (truth := decide(closed)) is not None:
                return _instantiated(sequent, rules.evaluation(closed), ranges) if truth else None
        essential = sizes.union(*(part.free for part in structural_parts(formula)))
        wanted = [case for case in finite if case.variable in essential or orders]
        if wanted := sorted(wanted, key=lambda case: (case.variable not in sizes, len(case.values))):
            return self._split(sequent, wanted[0])
        return self._without_integers(sequent)

    def _without_integers(self, sequent: Sequent) -> Theorem | None:
        formula, goal = sequent.formula, sequent.goal
        if copies(formula) <= _MAX_COPIES and (plainer := written_out(formula)) is not formula:
            return _via(sequent, self.prove(Sequent((), plainer)), structures.writing_out(formula))
        if goal.op == "forall" and structural_parts(goal):
            variable, body = opened(goal.args[0])
            proof = self.prove(sequent.showing(body))
            return proof and for_all(proof, sequent.hypotheses, goal, variable)
        if goal.op == "exists" and goal.args[0].data == graphs.RELATION:
            return _via(sequent, self._some_graph(goal))
        if goal.op == "and" and any(part.op in ("forall", "exists", "or") for part in goal.args):
            return self._each(sequent, [sequent.showing(part) for part in goal.args], self.prove)
        if not (orders := graph_orders(formula)) or formula.free <= orders.keys():
            return None if orders else self._prover(sequent, self._budget)
        # An identity in the entries needs no cases.
        if all(part.op != "theory" for part in structural_parts(formula)) and (proof := self._directly(sequent)):
            return proof
        return self._every_graph(formula, orders)

    def _directly(self, sequent: Sequent) -> Theorem | None:
        try:
            return self._prover(sequent, self._budget.share(0.3))
        except OutOfTime:
            return None

    @staticmethod
    def _each(sequent: Sequent, parts: Sequence[Sequent], prove: Callable[[Sequent], Theorem | None]) -> Theorem | None:
        proofs = []
        for part in parts:
            if not (proof := prove(part)):
                return None
            proofs.append(proof)
        return sequent.by(*proofs)

    def _split(self, sequent: Sequent, finite: _Finite) -> Theorem | None:
        variable, formula = finite.variable, sequent.formula
        if len(finite.values) > _MAX_SPLIT:
            return None
        context, proofs = lam([variable], formula), []
        for value in map(num, finite.values):
            hypotheses = (substitute(h, {variable: value}) for h in sequent.hypotheses)
            case = Sequent((), substitute(sequent.goal, {variable: value})).assuming(*hypotheses)
            if not (proof := self._settled(case)):
                return None
            premises = [proof, rules.congruence(context, variable, value)]
            proofs.append(rules.tautology(implies(eq(variable, value), formula), premises))
        some_value = implies(and_(*finite.reasons), or_(*(eq(variable, value) for value in finite.values)))
        steps = [trichotomy(num(value), variable) for value in finite.values if finite.is_range]
        text = f"Each of the {len(proofs)} cases of {variable.data} is checked."
        return remark(sequent.by(rules.tautology(some_value, steps), *proofs), text)

    def _every_graph(self, formula: Term, orders: dict[Term, Term]) -> Theorem | None:
        if not all(order.op == "num" and 1 <= order.data <= structures.MAX_ORDER for order in orders.values()):
            return None
        variables, sizes = list(orders), [int(order.data) for order in orders.values()]
        codes = [structures.sufficient_codes(formula, v, n) for v, n in zip(variables, sizes, strict=True)]
        # The rule has no time limit, but the evaluator remembers what it finds here.
        for _, truth in structures.truths(formula, variables, sizes, codes):
            self._budget.check()
            if truth is False:
                return None
        theorem = structures.graph_cases(formula, variables, sizes)
        kinds = [f"{len(c)} {'labelled graphs' if isinstance(c, range) else 'graphs up to isomorphism'}" for c in codes]
        remark(theorem, f"It is checked on {', against '.join(kinds)}.")
        if theorem.formula is formula:
            return theorem
        left = [Sequent((), case) for case in structures.open_cases(formula, tuple(variables), tuple(sizes))]
        proof = self._each(Sequent((), and_(*(case.goal for case in left))), left, self._fixed_graph)
        return proof and rules.tautology(formula, [proof, theorem])

    def _fixed_graph(self, case: Sequent) -> Theorem | None:
        plainer = written_out(case.goal)
        proof = None if graph_orders(plainer) else self.prove(Sequent((), plainer))
        return _via(case, proof, structures.writing_out(case.goal))

    def _some_graph(self, goal: Term) -> Theorem | None:
        variables, body = [], goal
        while body.op == "exists" and body.args[0].data == graphs.RELATION:
            variable, body = opened(body.args[0])
            variables.append(variable)
        orders = [graph_orders(body).get(variable) for variable in variables]
        sizes = [int(n.data) for n in orders if n and n.op == "num" and 1 <= n.data <= structures.MAX_ORDER]
        if len(sizes) < len(variables):
            return None
        for codes in (map(adjacency.representatives, sizes), (range(2 ** len(adjacency.pairs(n))) for n in sizes)):
            for case, truth in structures.truths(not_(body), variables, sizes, list(codes)):
                self._budget.check()
                if truth is False:
                    return _witnessed(goal, [graphs.coded(n, c).arguments[1] for n, c in zip(sizes, case, strict=True)])
        return None


def _has_computable_side(comparison: Term) -> bool:
    return any(not side.free and side.op != "num" and written_out(side).op == "num" for side in comparison.args)


def _via(sequent: Sequent, *proofs: Theorem | None) -> Theorem | None:
    found = [proof for proof in proofs if proof]
    if len(found) < len(proofs):
        return None
    return found[0] if found[0].formula is sequent.formula else sequent.by(*found)


def _closure(formula: Term, ranges: Sequence[_Finite]) -> Term:
    for case in reversed(ranges):
        formula = forall([case.variable], implies(and_(*case.reasons), formula))
    return formula


def _instantiated(sequent: Sequent, closure: Theorem, ranges: Sequence[_Finite]) -> Theorem:
    steps = [rules.instance(_closure(sequent.formula, ranges[k:]), case.variable) for k, case in enumerate(ranges)]
    proof = sequent.by(closure, *steps)
    names = ", ".join(case.variable.data for case in ranges if not case.variable.data.startswith("%"))
    return remark(proof, f"It is computed for every value of {names}.") if names else proof


def _witnessed(goal: Term, values: Sequence[Term]) -> Theorem:
    steps, rest = [], goal
    for value in values:
        steps.append(rules.instance(not_(rest), value))
        rest = rest.args[0](value)
    return rules.tautology(goal, [*steps, rules.evaluation(rest)])
