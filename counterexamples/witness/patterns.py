"""Long vectors that a short formula describes."""

from collections.abc import Callable
from typing import Final, NamedTuple

import numpy as np

from lemmacheck.checkers.numeric.arithmetic import Array

#: Up to this length a vector is written out.
SHORT: Final = 6


class Pattern(NamedTuple):
    """A sequence whose first entry is 1. `text` gives entry `i` of its multiple by `{c}`."""

    text: str
    entries: Callable[[Array], Array]


PATTERNS: Final = (
    Pattern("{c}*i", lambda i: i),
    Pattern("{c}/i", lambda i: 1 / i),
    Pattern("{c}/sqrt(i)", lambda i: i**-0.5),
    Pattern("{c}*sqrt(i)", np.sqrt),
    Pattern("{c}*i^2", np.square),
    Pattern("{c}/i^2", lambda i: i**-2.0),
    Pattern("{c}*(-1)^(i - 1)", lambda i: (-1) ** (i - 1)),
    Pattern("{c}*2^(i - 1)", lambda i: 2 ** np.minimum(i - 1, 1000)),
    Pattern("{c}/2^(i - 1)", lambda i: 0.5 ** np.minimum(i - 1, 1000)),
)


def table(length: int) -> Array:
    """One row for each pattern."""
    return np.stack([pattern.entries(np.arange(1.0, length + 1)) for pattern in PATTERNS])


def followed(vectors: Array, used: Array) -> Array:
    """For each pattern and each column, whether the entries in use are a multiple of it."""
    expected = table(len(vectors))[:, :, None] * vectors[0]
    return np.asarray(((abs(vectors - expected) <= 1e-13 * abs(expected)) | ~used).all(1))
