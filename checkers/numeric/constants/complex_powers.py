"""The parts of a whole power of a complex number."""

from functools import partial
from typing import Final

import numpy as np

from lemmacheck.checkers.numeric.arithmetic import Estimate
from lemmacheck.checkers.numeric.frames import Frame, Rule
from lemmacheck.claims.core.terms import Term


def _part(name: str, frame: Frame, term: Term) -> Estimate:
    arithmetic, (x, y, exponent) = frame.run.arithmetic, (frame[arg] for arg in term.args)
    a, b, k = (arithmetic.floats(estimate.value) for estimate in (x, y, exponent))
    base = a + 1j * b
    power = np.where(base == 0, k == 0, base**k)
    doubt = np.where(base == 0, 0, arithmetic.floats((x.noise + y.noise) * arithmetic.tolerance) / abs(base))
    return arithmetic.rough(getattr(power, name), abs(power) * abs(k) * (doubt + 2.0**-48))


OPERATORS: Final[dict[str, Rule]] = {"re_power": partial(_part, "real"), "im_power": partial(_part, "imag")}
