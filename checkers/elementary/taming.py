"""A function whose decay is hidden by cancellation, as in 1 - tanh(x), written so that an envelope sees it."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Final

from lemmacheck.checkers.elementary.regions import Region, constant_value
from lemmacheck.checkers.elementary.sampling import fraction
from lemmacheck.checkers.elementary.steps import transitivity
from lemmacheck.checkers.engine.proofs import Stuck
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.claims.core.terms import Term, and_, eq, ite, le, lt, maximum, minimum, num, substitute, var

_FAR: Final = 48
_NEGLIGIBLE: Final = Fraction(1, 10**16)
_VALUE, _BOUND = var("value"), var("bound")
_CLAMPED: Final = _BOUND * maximum(num(-1), minimum(num(1), _VALUE / _BOUND))


def tamed(line: Region, f: Term, x: Term, sides: Sequence[int]) -> tuple[Term, Theorem]:
    """An equal term, which far out on each side is c/x^2 times a number that is plainly between -1 and 1."""
    tame, reasons = f, list[Theorem]()
    for side in sides:
        if not (size := abs(constant_value(substitute(f, {x: num(side * _FAR)})))) < 1:
            raise Stuck
        bound = (int(2 * fraction(size) / _NEGLIGIBLE) + 1 if size > 1e-30 else 1) * _NEGLIGIBLE * _FAR**2 / x**2
        within = [lt(0, _BOUND), le(-_BOUND, _VALUE), le(_VALUE, _BOUND)]
        law = rules.substitution(line.assuming(*within).show(eq(_CLAMPED, _VALUE)), [_VALUE, _BOUND], [f, bound])
        far, values = lt(_FAR, side * x), {_VALUE: f, _BOUND: bound}
        clamped = substitute(_CLAMPED, values)
        inner, tame = tame, ite(far, clamped, tame)
        reasons += [law, line.assuming(far).show(substitute(and_(*within), values)), rules.unfolding(tame)]
        reasons += [transitivity(tame, clamped, f), transitivity(tame, inner, f)]
    return tame, line.by(eq(tame, f), *reasons)
