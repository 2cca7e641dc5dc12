"""Proves that some numbers meet a condition, by finding them in floats and evaluating it there exactly."""

from fractions import Fraction
from typing import Final

from lemmacheck.checkers.asymptotics.sequence_witnesses import exhibited, opened_all
from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.proofs import Proof, Stuck, later, remarked
from lemmacheck.checkers.engine.shapes import mentions
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import Term, num, substitute

#: The points are multiples of a step, up to some reach; coarse grids come first, so that they are simple.
_GRIDS: Final = (("1", 2), ("1/2", 4), ("1/4", 8), ("1/10", 30), ("1/100", 500), ("10", 100), ("1/10000", 30000))
_DRAWS: Final = 4000
_EVALUATED: Final = 3


def exhibit(context: Context, existential: Term) -> Proof:
    variables, body = opened_all(existential)
    if existential.free or mentions(body, "lam"):
        raise Stuck
    import numpy as np

    from lemmacheck.checkers.numeric.compile import compile_term

    holds, rng = compile_term(body, variables), np.random.default_rng(0)
    for step, reach in _GRIDS:
        context.budget.check()
        steps = [Fraction(1) if v.sort == INT else Fraction(step) for v in variables]
        counts = rng.integers(-reach, reach + 1, (len(variables), _DRAWS))
        # A slope or a curvature shows between close points, and a weight lies between 0 and 1.
        counts[1:2, ::2] = counts[:1, ::2] + rng.integers(1, 4, _DRAWS // 2)
        counts[2:3, ::2] = int(1 / Fraction(step)) // 2
        found = counts[:, holds(*(row * float(size) for row, size in zip(counts, steps, strict=True))).astype(bool)]
        for column in np.argsort(abs(found).sum(0), kind="stable")[:_EVALUATED]:
            values = [num(int(count) * size) for count, size in zip(found[:, column], steps, strict=True)]
            if decide(instance := substitute(body, dict(zip(variables, values, strict=True)))):
                proof = exhibited(context, existential, values, [later(rules.evaluation, instance)])
                return remarked(proof, lambda _: f"Look at {' and '.join(map(repr, values))}.")  # noqa: B023
    raise Stuck
