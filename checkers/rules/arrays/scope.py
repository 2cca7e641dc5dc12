"""The variables that normalisation brings in: indices, which know their ranges, and names for networks."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Final

from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.derived import from_one_bound
from lemmacheck.checkers.engine.frames import Rules
from lemmacheck.checkers.engine.notions import unknowns
from lemmacheck.checkers.engine.proofs import Proof, force, later
from lemmacheck.checkers.engine.shapes import Range
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.rules.arrays.equations import Conditional, Equation, assumed, by_logic, unchanged
from lemmacheck.checkers.rules.arrays.networks import Nest, Part
from lemmacheck.claims.core.signature import INT, REAL, Sort, arrow
from lemmacheck.claims.core.terms import FALSE, ONE, TRUE, Term, and_, conjuncts, eq, forall, fresh, lam, le, substitute

_MAX_COPIES: Final = 6


def copies(term: Term) -> Iterator[Term]:
    """The factors of a product, each as often as its exponent says."""
    for factor in term.args if term.op == "mul" else () if term.op == "num" else (term,):
        times = factor.args[1] if factor.op == "pow" else ONE
        is_repeated = times.op == "num" and times.sort == INT and 1 < times.data <= _MAX_COPIES
        yield from [factor.args[0]] * int(times.data) if is_repeated else [factor]


def head(term: Term) -> Term:
    """The array of an entry; for an entry of an inverse, the matrix."""
    return term.args[0] if term.op == "apply" else term.args[1] if term.op == "inverse" else term


class Scope:
    """A name stands for one sum, as a function of the local variables in it, and proofs assume its definition."""

    def __init__(self, context: Context) -> None:
        self.context, self.ranges = context, dict[Term, Range]()
        #: What is assumed of each local variable.
        self.conditions: dict[Term, Sequence[Term]] = {}
        self.meanings: dict[Term, Term] = {}
        #: The guards on the goal's own variables that were not proved.
        self.doubts: dict[Term, None] = {}
        self._definitions: dict[Term, Term] = {}
        self._pools: dict[object, list[Term]] = {}
        self.holds, self.unfolded, self.arrays = cache(self._holds), cache(self._unfolded), cache(self._arrays)

    # Indices

    def _reached(self, variables: frozenset[Term]) -> frozenset[Term]:
        """With the variables that their conditions mention."""
        more = variables.union(*(c.free for variable in variables for c in self.conditions.get(variable, ())))
        return variables if more == variables else self._reached(more)

    def variable(self, sort: Sort, taken: frozenset[Term], *ends: Term) -> Term:
        """The first for this range that is not taken, so that equal terms are opened alike."""
        pool, taken = self._pools.setdefault((sort, *ends), []), self._reached(taken)
        if taken.issuperset(pool):
            pool.append(new := fresh(sort))
            self.conditions[new] = [le(ends[0], new), le(new, ends[1])] if ends else []
            self.ranges |= {new: Range(new, *ends)} if ends else {}
        return next(variable for variable in pool if variable not in taken)

    def index(self, low: Term, high: Term, taken: frozenset[Term]) -> Range:
        return self.ranges[self.variable(INT, taken, low, high)]

    def assume(self, unknowns: frozenset[Term], guards: Sequence[Term]) -> None:
        self.conditions |= {unknown: [guard for guard in guards if unknown in guard.free] for unknown in unknowns}

    def assumed_of(self, term: Term) -> list[Term]:
        reached = sorted(self._reached(term.free), key=hash)
        return [condition for variable in reached for condition in self.conditions.get(variable, ())]

    def _holds(self, guard: Term) -> Conditional | None:
        """A side condition, from the hypotheses that speak of no other arrays than it does."""
        if guard in (local := self.assumed_of(guard)) or guard in self.context.assumed:
            return assumed(guard)
        if (form := normal(guard)) in (TRUE, FALSE):
            return Conditional(guard, later(rules.tautology, guard, [])) if form is TRUE else None
        if any(self.conditions.get(variable) == [] for variable in guard.free):
            return None
        arrays = unknowns(guard).union(*map(unknowns, local))
        near = self.context.keeping(lambda h: unknowns(h) <= arrays).assuming(*local).connected(guard)
        if proof := from_one_bound(near.hypotheses, guard) or near.search_for(guard, Rules.ROUTINE):
            return Conditional(guard, proof)
        self.doubts |= {} if guard.free & self.conditions.keys() else {guard: None}
        return None

    def all_hold(self, *guards: Term) -> list[Conditional] | None:
        proved = []
        for guard in conjuncts(and_(*guards)):
            if not (proof := self.holds(guard)):
                return None
            proved.append(proof)
        return proved

    # Names

    def define(self, total: Term) -> Term:
        parameters = sorted(total.free & self.conditions.keys(), key=hash)
        name = fresh(arrow([parameter.sort for parameter in parameters], REAL))
        self.meanings[name] = lam(parameters, self.expanded(total))
        self._definitions[name] = forall(parameters, eq(name(*parameters), total))
        return name(*parameters)

    def _unfolded(self, call: Term) -> Equation:
        formulas = [self._definitions[head(call)]]
        for argument in call.args[1:]:
            formulas.append(formulas[-1].args[0](argument))
        steps = list(zip(formulas, call.args[1:], strict=False))
        left, right = formulas[-1].args
        return by_logic(left, right, [assumed(formulas[0])], lambda: (rules.instance(*step) for step in steps))

    def names(self, term: Term) -> dict[Term, Term]:
        return {name: self.meanings[name] for name in sorted(term.free & self.meanings.keys(), key=hash)}

    def expanded(self, term: Term) -> Term:
        return substitute(term, self.names(term))

    def discharged(self, proof: Proof) -> Theorem:
        """With each name replaced by its meaning, which makes the definitions trivial."""
        names = self.names((theorem := force(proof)).formula)
        return rules.substitution(theorem, list(names), list(names.values())) if names else theorem

    def _arrays(self, term: Term) -> frozenset[Term]:
        """The goal's own functions and arrays in it."""
        return frozenset(a for v in term.free for a in unknowns(self.meanings.get(v, v)))

    def read(self, term: Term, is_pattern: bool = False, taken: frozenset[Term] = frozenset()) -> list[Part]:
        """The network of a product. That of a pattern has indices which no other term has."""
        used = set(term.free | taken)

        def index(low: Term, high: Term) -> Range:
            own = Range(fresh(INT), low, high) if is_pattern else self.index(low, high, frozenset(used))
            used.add(own.variable)
            return own

        return [self._part(factor, index) for factor in copies(term)]

    def _part(self, factor: Term, index: Callable[[Term, Term], Range]) -> Part:
        if factor.op != "sum" and head(factor) not in self.meanings:
            return factor
        origin = unchanged(factor) if factor.op == "sum" else self.unfolded(factor)
        low, high, body = origin.right.args
        own = index(low, high)
        return Nest(own, tuple(self._part(inner, index) for inner in copies(body(own.variable))), origin)
