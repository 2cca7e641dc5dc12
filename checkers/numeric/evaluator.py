"""The rules for every operator, gathered, and the way to run them over a batch of any size."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from pkgutil import iter_modules
from typing import Any, Final

import numpy as np

from lemmacheck.checkers.numeric import constants, guesses, matrices, operators
from lemmacheck.checkers.numeric.arithmetic import FLOATS, Array
from lemmacheck.checkers.numeric.frames import UNKNOWN_TRUTH, Frame, Rule, Run, TooWide
from lemmacheck.claims.core.terms import Term
from lemmacheck.claims.syntax.grammar import room_to_recurse

#: Rules for labelled notions, by label. Any other is evaluated by its meaning.
NOTIONS: Final[dict[str, Rule]] = {
    **operators.STABLE_FORMS,
    "psd": matrices.positive_semidefinite,
    "rate": lambda *_: UNKNOWN_TRUTH,
    **guesses.NOTIONS,
}


def _named(frame: Frame, term: Term) -> Any:
    rule = NOTIONS.get(term.data)
    return rule(frame, term) if rule else frame[term.args[0]]


RULES: Final[dict[str, Rule]] = {**operators.OPERATORS, **matrices.OPERATORS, **guesses.OPERATORS, "named": _named}
for _module in iter_modules(constants.__path__, f"{constants.__name__}."):
    RULES.update(import_module(_module.name).OPERATORS)


@contextmanager
def quietly() -> Iterator[None]:
    """Overflows and invalid operations are expected in a search, and so is deep recursion."""
    with np.errstate(all="ignore"), room_to_recurse():
        yield


def in_parts(compute: Callable[[Array], Array], points: Array, fallback: Callable[[], Array]) -> Array:
    """Maps the columns of `points` to columns. `fallback` is the column of a point that is too costly on its own."""
    count = points.shape[1]
    try:
        return compute(points)
    except RecursionError:
        return np.repeat(fallback(), count, axis=-1)
    except TooWide as error:
        step = int(count / error.args[0])
    if step == 0:
        return np.repeat(fallback(), count, axis=-1)
    return np.concatenate(
        [in_parts(compute, points[:, k : k + step], fallback) for k in range(0, count, step)], axis=-1
    )


def margins(formula: Term, variables: Sequence[Term], points: Array, relative: bool = True) -> Array:
    """For each column of scalars: positive if the formula seems to hold, negative if it seems to fail."""

    def compute(part: Array) -> Array:
        frame = Frame(Run(RULES, part.shape[1], longest=256, relative=relative, guessing=True))
        for variable, row in zip(variables, part, strict=True):
            frame.define(variable, FLOATS.inputs(row))
        return np.broadcast_to(np.ravel(frame[formula]), part.shape[1])

    return in_parts(compute, points, lambda: np.zeros(1))
