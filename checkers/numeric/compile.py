"""Turns a term in real variables into a fast NumPy function, without estimates of the rounding error."""

import math
import operator
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, Final

import numpy as np

from lemmacheck.checkers.numeric.arithmetic import FLOATS, Array
from lemmacheck.checkers.numeric.evaluator import RULES, quietly
from lemmacheck.checkers.numeric.frames import Frame, Meter, Run, TooWide
from lemmacheck.claims.core.signature import BOOL
from lemmacheck.claims.core.terms import Term


def _folding(combine: Callable[[Any, Any], Any]) -> Callable[..., Any]:
    return lambda *parts: reduce(combine, parts)


DIRECT: Final[dict[str, Callable[..., Any]]] = {
    **{op: FLOATS.functions[op] for op in ("exp", "log", "sin", "cos", "atan", "erf", "gamma", "floor")},
    "add": _folding(operator.add), "mul": _folding(operator.mul), "max": _folding(np.maximum),
    "min": _folding(np.minimum), "and": _folding(operator.and_), "or": _folding(operator.or_), "not": np.logical_not,
    "pow": operator.pow, "abs": abs, "ite": np.where, "le": operator.le, "lt": operator.lt, "eq": operator.eq,
}  # fmt: skip
_LABELLED: Final[dict[str, Callable[..., Any]]] = {
    **{name: FLOATS.functions[name] for name in ("tanh", "sinh", "asinh", "erfc")},
    "softplus": lambda x: np.logaddexp(0, x),
    "normal_cdf": lambda x: FLOATS.functions["erfc"](-x / math.sqrt(2)) / 2,
}


def _general(term: Term, variables: Sequence[Term]) -> Callable[..., Any]:
    """Binders and the like are left to the full evaluator."""

    def compute(*arguments: Array) -> Any:
        shape = np.broadcast_shapes(*(np.shape(argument) for argument in arguments))
        frame = Frame(Run(RULES, math.prod(shape), longest=4096, guessing=True, meter=Meter(patience=math.inf)))
        for variable, argument in zip(variables, arguments, strict=True):
            frame.define(variable, FLOATS.inputs(np.broadcast_to(argument, shape).ravel()))
        try:
            values = frame[term] > 0 if term.sort == BOOL else frame.floats(term)
        except TooWide:
            values = False if term.sort == BOOL else math.nan
        return np.broadcast_to(np.ravel(values), math.prod(shape)).reshape(shape)

    return compute


def compile_term(term: Term, variables: Sequence[Term]) -> Callable[..., Array]:
    """A function of one float or array for each variable, which broadcast. A formula gives booleans.

    Where the claim language gives no value, as for the logarithm of a negative number, the result is not finite.
    """
    slots = {variable: k for k, variable in enumerate(variables)}
    program: list[tuple[Callable[..., Any], list[int]]] = []

    def slot(part: Term) -> int:
        if part not in slots:
            if part.op == "named" and part.data in _LABELLED:
                program.append((_LABELLED[part.data], [slot(part.args[1])]))
            elif part.op == "named" and part.data not in ("softmax", "logsumexp", "binomial", "sup", "converges"):
                return slot(part.args[0])
            elif part.op in DIRECT and part.args:
                program.append((DIRECT[part.op], [slot(arg) for arg in part.args]))
            elif part.free:
                program.append((_general(part, variables), list(range(len(variables)))))
            else:
                constant = _general(part, ())()[()]
                program.append((lambda: constant, []))
            slots[part] = len(variables) + len(program) - 1
        return slots[part]

    with quietly():
        result = slot(term)

    def compute(*arguments: Any) -> Array:
        values = [np.asarray(argument, float) for argument in arguments]
        shape = np.broadcast_shapes(*(value.shape for value in values))
        with np.errstate(all="ignore"):
            for operation, operands in program:
                values.append(operation(*[values[k] for k in operands]))
        return values[result] if np.shape(values[result]) == shape else np.full(shape, values[result])

    return compute
