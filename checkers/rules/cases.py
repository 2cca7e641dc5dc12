"""Case splits on the absolute values and indicators that hide a sum from the other rules."""

from collections.abc import Iterator
from typing import Final

from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.proofs import later
from lemmacheck.checkers.engine.registry import rule
from lemmacheck.checkers.engine.shapes import COMPARISONS, by_powers, gap, operators
from lemmacheck.checkers.kernel import rules
from lemmacheck.claims.core.terms import ZERO, add, fresh, lam, le, make, not_

_MAX_PIECES: Final = 3


@rule(53, on=COMPARISONS, needs=["sum", "prod"], explains=True)
def piecewise(goal: Goal) -> Iterator[Step]:
    pieces = [atom for atom in gap(goal.claim).atoms if atom.op in ("abs", "ite")]
    hiding = [atom for atom in pieces if atom.op == "ite" or operators(le(0, atom.args[0])) & {"sum", "prod"}]
    if not hiding or len(pieces) > _MAX_PIECES:
        return
    atom, hole = hiding[0], fresh()
    condition, *values = (le(0, atom.args[0]), atom.args[0], -atom.args[0]) if atom.op == "abs" else atom.args
    powers = by_powers(gap(goal.claim), atom)
    around = lam([hole], make(goal.claim.op, ZERO, add(*(q.term() * hole**k for k, q in powers.items()))))
    cases = []
    for case, value in zip((condition, not_(condition)), values, strict=True):
        # An upper bound on an absolute value holds for either sign, and the case would only be in the way.
        bare = goal.showing(around(value))
        cases.append(bare if atom.op == "abs" and bare.is_plausible() else bare.assuming(case))
    yield Step(cases, [later(rules.unfolding, atom), *(later(rules.congruence, around, atom, v) for v in values)])
