"""The indices under which a part of the goal stands, and the side conditions that arise there."""

from collections.abc import Sequence
from functools import cache
from itertools import count
from typing import Final

from lemmacheck.checkers.engine.derived import weakened
from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.proofs import force
from lemmacheck.checkers.engine.shapes import all_operators, size
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.rules.estimation.norms import arrays_in
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.signs import NONNEGATIVE, signs
from lemmacheck.claims.core.terms import FALSE, ZERO, Term, between, conjuncts, forall, fresh, implies, lt

_SHORT: Final = 80


class Scope:
    """An index variable belongs to one range. So a term says by itself where it stands, and is estimated only once."""

    def __init__(self, goal: Goal) -> None:
        self.goal = goal
        self._domains = goal.under(filter(_is_domain, goal.hypotheses))
        self._assumed, self._is_borne_out = set(goal.hypotheses), cache(self._sampled)
        self._indices: dict[tuple[Term, Term, int], Term] = {}
        self._ranges: dict[Term, Term] = {}

    def index(self, low: Term, high: Term, *terms: Term) -> Term:
        """One that is new to the terms."""
        taken = self.indices(low, high, *terms)
        key = next(key for k in count() if self._indices.get(key := (low, high, k)) not in taken)
        if key not in self._indices:
            self._indices[key] = index = fresh(INT)
            self._ranges[index] = between(low, index, high)
            self._assumed.update(conjuncts(self._ranges[index]))
        return self._indices[key]

    def indices(self, *terms: Term) -> list[Term]:
        """Those of the terms, and of their ranges."""
        free = set[Term]().union(*(term.free for term in terms))
        for index, inside in reversed(self._ranges.items()):
            free |= inside.free if index in free else set()
        return [index for index in self._ranges if index in free]

    def showing(self, claim: Term, *terms: Term) -> Goal:
        return self.goal.assuming(*map(self._ranges.__getitem__, self.indices(claim, *terms))).showing(claim)

    def throughout(self, indices: Sequence[Term], claim: Term, *reasons: Theorem) -> tuple[Term, Theorem]:
        """That the claim holds all over the ranges of the indices, from what gives it at one place."""
        proof = self.showing(claim, *indices).by(*reasons)
        for index in reversed(indices):
            body = implies(self._ranges[index], claim)
            claim = forall([index], body)
            proof = force(self.showing(claim).context.for_all(index, body, proof))
        return claim, proof

    def _near(self, goal: Goal, condition: Term) -> Goal:
        """Without the long hypotheses and those on other arrays, which would only have to be normalised and sampled."""
        arrays, most = arrays_in(condition), max(size(condition), _SHORT)
        return goal.under(h for h in goal.hypotheses if arrays_in(h) <= arrays and size(h) <= most).showing(condition)

    def _is_plain(self, condition: Term) -> bool:
        return condition in self._assumed or _is_evident(condition)

    def is_likely(self, condition: Term) -> bool:
        return all(self._is_plain(part) or self._is_borne_out(part) for part in conjuncts(condition))

    def _sampled(self, condition: Term) -> bool:
        """Drawing is dear, so all the signs of entries are judged at the same points."""
        wanted, arrays = all_operators(condition), arrays_in(condition)
        near = self._domains if arrays and _is_domain(condition) else self._near(self.goal, condition)
        given = frozenset[str]().union(*map(all_operators, near.hypotheses))
        if condition is FALSE or (
            "named" not in wanted and (arrays - near.context.variables or "eq" in wanted - given)
        ):
            return False
        indices = self.indices(condition)
        for index in reversed(indices):
            condition = forall([index], implies(self._ranges[index], condition))
        return near.is_likely(condition)

    def granted(self, condition: Term) -> list[Theorem]:
        """What gives it by logic where it stands. Raises Stuck."""
        reasons = []
        for part in conjuncts(condition):
            if _is_evident(part):
                reasons += [rules.sign(part.args[1]), *weakened(lt(0, part.args[1]))]
            elif not self._is_plain(part):
                reasons.append(self._near(self.showing(part), part).require(part))
        return reasons


def _is_domain(formula: Term) -> bool:
    return all_operators(formula).isdisjoint(["eq", "abs", "opnorm", "pow", "largest"]) or not arrays_in(formula)


def _is_evident(condition: Term) -> bool:
    return condition.op == "le" and condition.args[0] is ZERO and signs(condition.args[1]) <= NONNEGATIVE
