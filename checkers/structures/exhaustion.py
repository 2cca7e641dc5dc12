"""Exhaustion: where the denial of a bound and the hypotheses leave finitely many integers, those are run through."""

from collections.abc import Iterator
from itertools import combinations, product

from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.proofs import Proof, known
from lemmacheck.checkers.engine.shapes import closed_parts, gap, linear_in
from lemmacheck.checkers.kernel import Theorem
from lemmacheck.checkers.kernel.normal import normal, polynomial
from lemmacheck.checkers.structures.cases import by_cases, finite_values
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import FALSE, ZERO, Term, absolute, and_, le, ne, not_, num, plain, substitute


def is_discrete_bound(goal: Goal) -> bool:
    is_bound = {side.op for side in goal.claim.args} == {"var", "num"}
    return is_bound and all(v.sort == INT for v in goal.variables) and any(h.op == "eq" for h in goal.hypotheses)


def _multiples(goal: Goal, m: Term) -> Iterator[tuple[Term, Term]]:
    """Each number that a hypothesis says m divides, with the quotient."""
    for equation in (h for h in map(plain, goal.hypotheses) if h.op == "eq"):
        for quotient in (part for part in closed_parts(normal(equation)) if part.op == "floor"):
            line = linear_in(gap(equation), quotient)
            for sign in (sign for sign in (1, -1) if line and not line[0] + polynomial(sign * m)):
                if line and m not in (number := line[1].scaled(sign).term()).free and number.sort == INT:
                    yield number, quotient


def _divisor_bounds(goal: Goal, m: Term, box: dict[Term, tuple[int, int]]) -> Iterator[tuple[int, list[Proof]]]:
    """A divisor is at most the distance between two of its multiples. The box's corners suggest how large that is."""
    corners = [dict(zip(box, map(num, corner), strict=True)) for corner in product(*box.values())]
    for (a, i), (b, j) in combinations([*_multiples(goal, m), (ZERO, ZERO)], 2):
        distance = normal(absolute(a - b))
        values = [normal(substitute(distance, corner)) for corner in corners]
        if all(value.op == "num" for value in values):
            most = int(max(value.data for value in values))
            apart = goal.holds(and_(le(1, m), ne(a, b)))
            if apart and (small := goal.assuming(le(m, distance)).holds(le(m, most))):
                yield most, [apart, small, *known("common_divisor_bound", a=a, b=b, i=i, j=j, m=m)]
                return


def by_exhaustion(goal: Goal) -> Theorem | None:
    denied, reasons = goal.assuming(not_(goal.claim)).showing(FALSE), list[Proof]()
    ranges = {v: finite_values(v, denied.hypotheses) for v in sorted(goal.variables, key=hash)}
    box = {v: (min(own.values), max(own.values)) for v, own in ranges.items() if own and own.values}
    for m in (v for v in ranges if v not in box):
        if not box or not (found := next(_divisor_bounds(denied, m, box), None)):
            return None
        denied, reasons = denied.assuming(le(m, found[0])), [*reasons, *found[1]]
    proof = by_cases(denied, goal.budget, lambda *_: None)
    return proof and goal.by(proof, *reasons)
