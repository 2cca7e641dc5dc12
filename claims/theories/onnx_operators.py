"""ONNX's operators on core terms. NumPy only arranges them, in arrays of objects; it does no arithmetic on floats.

Each function here takes its operator's attributes as keywords. So an attribute that is not understood is refused,
never ignored. So is an operation that might have no value, such as a division by what could be zero.
"""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from typing import Any, Final, TypeAlias

import numpy as np

from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.signs import NONNEGATIVE, POSITIVE, signs
from lemmacheck.claims.core.terms import (
    ONE,
    PI,
    ZERO,
    Term,
    absolute,
    add,
    exp,
    ite,
    log,
    lt,
    maximum,
    minimum,
    mul,
    named,
    num,
    sqrt,
)
from lemmacheck.claims.lowering.scalars import SCALARS
from lemmacheck.claims.theories.nnet import MAX_PRODUCTS

Tensor: TypeAlias = np.ndarray[Any, Any]
_Sizes: TypeAlias = Sequence[int]

#: The format's default attributes are single-precision floats.
_EPSILON, _LEAK, _HARD_SLOPE = (float(np.float32(x)) for x in (1e-5, 0.01, 0.2))
_SELU_ALPHA, _SELU_GAMMA = (float(np.float32(x)) for x in (1.6732632423543772, 1.0507009873554805))


def need(condition: bool, otherwise: str) -> None:
    if not condition:
        raise ValueError(otherwise)


def bearable(shape: _Sizes) -> None:
    need(math.prod(shape) <= MAX_PRODUCTS, f"it needs more than {MAX_PRODUCTS} numbers at once")


def _each(operation: Callable[..., Term], *tensors: Any) -> Tensor:
    bearable(np.broadcast_shapes(*map(np.shape, tensors)))
    return np.asarray(np.frompyfunc(operation, len(tensors), 1)(*tensors), object)


def _folded(combine: Callable[..., Term], x: Tensor, axes: int = 1) -> Tensor:
    """Combines the entries along the last axes."""
    bearable(x.shape)
    rows = x.reshape(-1, math.prod(x.shape[-axes:]))
    return np.array([combine(*row) for row in rows], object).reshape(x.shape[:-axes])


def _exact(number: float | Fraction) -> Term:
    need(math.isfinite(number), "a weight is infinite or not a number")
    return num(Fraction(number))


def _integers(x: Tensor | _Sizes) -> tuple[int, ...]:
    terms = [k if isinstance(k, Term) else num(int(k)) for k in np.ravel(x)]
    need(all(k.op == "num" and k.sort == INT for k in terms), "a size or an index depends on the input")
    return tuple(int(k.data) for k in terms)


def _axis(x: Tensor, axis: int) -> int:
    return range(x.ndim)[axis]


def numerals(values: Any) -> Tensor:
    return _each(_exact, np.asarray(values).astype(object))


def _matmul(a: Tensor, b: Tensor) -> Tensor:
    columns = b if b.ndim == 1 else np.swapaxes(b, -1, -2)
    need(a.shape[-1] == columns.shape[-1], "the inner sizes differ")
    if a.ndim > 1 and b.ndim > 1:
        a, columns = a[..., :, None, :], columns[..., None, :, :]
    return _folded(add, _each(mul, a, columns))


def _gemm(
    a: Tensor, b: Tensor, c: Any = ZERO, *, alpha: float = 1, beta: float = 1, transA: int = 0, transB: int = 0
) -> Tensor:
    product = _matmul(a.T if transA else a, b.T if transB else b)
    return _each(lambda x, y: _exact(alpha) * x + _exact(beta) * y, product, c)


def _windows(
    x: Tensor,
    kernel_shape: _Sizes,
    strides: _Sizes = (),
    pads: _Sizes = (),
    dilations: _Sizes = (),
    auto_pad: bytes = b"NOTSET",
) -> Tensor:
    """Indexed by batch, channel, the window's place and the place in it. Padding is None."""
    rank = x.ndim - 2
    strides, dilations, pads = strides or [1] * rank, dilations or [1] * rank, pads or [0] * 2 * rank
    need(min(*strides, *dilations) >= 1, "a stride or a dilation is not positive")
    spans = [(k - 1) * d + 1 for k, d in zip(kernel_shape, dilations, strict=True)]
    padding = list(zip(pads[:rank], pads[rank:], strict=True))
    if auto_pad.startswith(b"SAME"):
        totals = [max(span - 1 - (n - 1) % s, 0) for n, s, span in zip(x.shape[2:], strides, spans, strict=True)]
        padding = [(t // 2, t - t // 2) if auto_pad == b"SAME_UPPER" else (t - t // 2, t // 2) for t in totals]
    bearable([*x.shape[:2], *(n + sum(ends) for n, ends in zip(x.shape[2:], padding, strict=True))])
    padded = np.pad(x, [(0, 0), (0, 0), *padding], constant_values=None)  # type: ignore[call-overload]
    view: Any = np.lib.stride_tricks.sliding_window_view(padded, spans, tuple(range(2, x.ndim)))
    return np.asarray(view[(..., *(slice(None, None, step) for step in (*strides, *dilations)))])


def _conv(x: Tensor, w: Tensor, b: Any = None, *, group: int = 1, kernel_shape: _Sizes = (), **layout: Any) -> Tensor:
    need(x.shape[1] == w.shape[1] * group and len(w) % group == 0, "the channels do not match")
    need(tuple(kernel_shape) in ((), w.shape[2:]), "kernel_shape is not that of the weights")
    rank = x.ndim - 2
    windows = np.moveaxis(_windows(x, w.shape[2:], **layout), 1, rank + 1)
    bearable([windows.size // group, len(w)])
    parts, channels = np.split(windows, group, rank + 1), []
    for k, kernel in enumerate(w):
        products = _each(lambda value, weight: weight * (value or ZERO), parts[k * group // len(w)], kernel)
        channels.append(_each(add, _folded(add, products, rank + 1), ZERO if b is None else b[k]))
    return np.stack(channels, 1)


def _max_pool(x: Tensor, *, storage_order: int = 0, **layout: Any) -> Tensor:
    return _folded(lambda *window: maximum(*filter(None, window)), _windows(x, **layout), x.ndim - 2)


def _mean(*entries: Term | None, padding_counts: int = 0) -> Term:
    present = list(filter(None, entries))
    return add(*present) * Fraction(1, len(entries if padding_counts else present))


def _average_pool(x: Tensor, *, count_include_pad: int = 0, **layout: Any) -> Tensor:
    return _folded(lambda *window: _mean(*window, padding_counts=count_include_pad), _windows(x, **layout), x.ndim - 2)


def _reduction(combine: Callable[..., Term]) -> Callable[..., Tensor]:
    def reduced(x: Tensor, axes: Any = (), *, keepdims: int = 1, noop_with_empty_axes: int = 0) -> Tensor:
        chosen = sorted({_axis(x, axis) for axis in _integers(() if axes is None else axes)})
        if not chosen and (noop_with_empty_axes or not x.ndim):
            return x
        chosen = chosen or list(range(x.ndim))
        result = _folded(combine, np.moveaxis(x, chosen, list(range(-len(chosen), 0))), len(chosen))
        return np.expand_dims(result, chosen) if keepdims else result

    return reduced


def _batch_normalization(x: Tensor, *statistics: Tensor, epsilon: float = _EPSILON, momentum: float = 0.9) -> Tensor:
    def normalised(value: Term, scale: Term, bias: Term, mean: Term, variance: Term) -> Term:
        return _divide(scale, _root(variance + _exact(epsilon))) * (value - mean) + bias

    return _each(normalised, x, *(tensor.reshape(-1, *[1] * (x.ndim - 2)) for tensor in statistics))


def _layer_normalization(
    x: Tensor, scale: Tensor, bias: Any = None, *, axis: int = -1, epsilon: float = _EPSILON, stash_type: int = 1
) -> Tensor:
    average = partial(_reduction(_mean), axes=range(_axis(x, axis), x.ndim))
    centred = _each(Term.__sub__, x, average(x))
    deviation = _each(lambda variance: _root(variance + _exact(epsilon)), average(_each(lambda d: d**2, centred)))
    return _each(add, _each(mul, _each(_divide, centred, deviation), scale), ZERO if bias is None else bias)


def _softmax(x: Tensor, *, axis: int = -1) -> Tensor:
    return _each(_divide, exponentials := _each(exp, x), _reduction(add)(exponentials, [axis]))


def _log_softmax(x: Tensor, *, axis: int = -1) -> Tensor:
    return _each(lambda entry, total: entry - log(total), x, _reduction(add)(_each(exp, x), [axis]))


def _on_flattened_rows(operator: Callable[[Tensor], Tensor]) -> Callable[..., Tensor]:
    return lambda x, *, axis=1: operator(_flatten(x, axis=_axis(x, axis))).reshape(x.shape)


def _divide(x: Term, divisor: Term) -> Term:
    need(0 not in signs(divisor), "a divisor may be zero")
    return x / divisor


def _root(x: Term) -> Term:
    need(signs(x) <= NONNEGATIVE, "a number under a root may be negative")
    return sqrt(x)


def _logarithm(x: Term) -> Term:
    need(signs(x) == POSITIVE, "the argument of a logarithm may not be positive")
    return log(x)


def _power(base: Term, exponent: Term) -> Term:
    is_natural = exponent.op == "num" and exponent.sort == INT and exponent.data >= 0
    need(is_natural or signs(base) == POSITIVE, "the exponent is no natural number, and the base may not be positive")
    return base**exponent


def _gelu(x: Tensor, *, approximate: bytes = b"none") -> Tensor:
    need(approximate in (b"none", b"tanh"), "its approximation is unknown")
    if approximate == b"none":
        return _activation("gelu")(x)
    inner = _activation("tanh")(_each(lambda t: sqrt(2 / PI) * (t + Fraction("0.044715") * t**3), x))
    return _each(lambda t, gate: t * (1 + gate) / 2, x, inner)


def _elu(x: Tensor, *, alpha: float = 1) -> Tensor:
    return _activation("elu")(x) if alpha == 1 else _each(lambda t: ite(lt(t, 0), _exact(alpha) * (exp(t) - 1), t), x)


def _hard_sigmoid(x: Tensor, *, alpha: float | Fraction = _HARD_SLOPE, beta: float = 0.5) -> Tensor:
    return _clip(_each(lambda t: _exact(alpha) * t + _exact(beta), x), ZERO, ONE)


def _clip(x: Tensor, low: Any = None, high: Any = None, *, min: Any = None, max: Any = None) -> Tensor:
    for combine, operand, attribute in ((maximum, low, min), (minimum, high, max)):
        end = operand if attribute is None else _exact(attribute)
        x = x if end is None else _each(combine, x, end)
    return x


def _flatten(x: Tensor, *, axis: int = 1) -> Tensor:
    return x.reshape(math.prod(x.shape[:axis]), -1)


def _gather(x: Tensor, indices: Tensor, *, axis: int = 0) -> Tensor:
    bearable([x.size // x.shape[axis], indices.size])
    return np.asarray(np.take(x, np.array(_integers(indices), int).reshape(indices.shape), axis), object)


def _slice(x: Tensor, starts: Any, ends: Any, axes: Any = None, steps: Any = None) -> Tensor:
    starts, ends = _integers(starts), _integers(ends)
    axes = range(len(starts)) if axes is None else _integers(axes)
    steps = [1] * len(starts) if steps is None else _integers(steps)
    cuts = [slice(None)] * x.ndim
    for start, end, axis, step in zip(starts, ends, axes, steps, strict=True):
        # Going down from before the first entry, ONNX takes that entry and Python none.
        cuts[axis] = slice(max(start, -x.shape[axis]), end, step)
    return np.asarray(x[tuple(cuts)], object)


def _split(x: Tensor, split: Any = None, *, parts: int, axis: int = 0, num_outputs: int = 0) -> list[Tensor]:
    length = -(-x.shape[axis] // parts)
    sizes = [length] * (parts - 1) + [x.shape[axis] - length * (parts - 1)] if split is None else _integers(split)
    need(min(sizes) > 0 and sum(sizes) == x.shape[axis], "the parts do not add up")
    return np.split(x, np.cumsum(sizes)[:-1], axis)


def _pad(
    x: Tensor, pads: Any, constant: Any = None, axes: Any = None, *, mode: bytes = b"constant", value: float = 0
) -> Tensor:
    need(mode in (b"constant", b"edge", b"reflect", b"wrap"), "its mode is unknown")
    pads, axes = _integers(pads), range(x.ndim) if axes is None else _integers(axes)
    widths = [(0, 0)] * x.ndim
    for axis, before, after in zip(axes, pads[: len(axes)], pads[len(axes) :], strict=True):
        widths[axis] = before, after
    bearable([size + sum(width) for size, width in zip(x.shape, widths, strict=True)])
    # The positions are padded, with the filling at position 0.
    how: Any = mode.decode()
    positions = np.pad(np.arange(1, x.size + 1).reshape(x.shape), widths, how)
    return np.asarray(np.array([_exact(value) if constant is None else constant.item(), *x.flat])[positions], object)


def _expand(x: Tensor, shape: Tensor) -> Tensor:
    bearable(sizes := np.broadcast_shapes(x.shape, _integers(shape)))
    return np.broadcast_to(x, sizes)


def _reshape(x: Tensor, shape: Tensor, *, allowzero: int = 0) -> Tensor:
    return x.reshape([size if size or allowzero else x.shape[k] for k, size in enumerate(_integers(shape))])


def _activation(name: str) -> Callable[[Tensor], Tensor]:
    return lambda x: _each(lambda entry: named(name, SCALARS[name].meaning(entry), entry), x)


OPERATORS: Final[dict[str, Callable[..., Any]]] = {
    "Add": lambda a, b: _each(add, a, b),
    "Sub": lambda a, b: _each(Term.__sub__, a, b),
    "Mul": lambda a, b: _each(mul, a, b),
    "Div": lambda a, b: _each(_divide, a, b),
    "Neg": lambda x: _each(Term.__neg__, x),
    "Abs": lambda x: _each(absolute, x),
    "Sum": lambda *tensors: _each(add, *tensors),
    "Max": lambda *tensors: _each(maximum, *tensors),
    "Min": lambda *tensors: _each(minimum, *tensors),
    "Clip": _clip,
    "LeakyRelu": lambda x, *, alpha=_LEAK: _each(SCALARS["leaky_relu"].meaning, x, _exact(alpha)),
    "PRelu": lambda x, slope: _each(SCALARS["leaky_relu"].meaning, x, slope),
    "Sigmoid": _activation("sigmoid"),
    "Tanh": _activation("tanh"),
    "Softplus": _activation("softplus"),
    "Softsign": lambda x: _each(lambda t: t / (1 + absolute(t)), x),
    "Gelu": _gelu,
    "Elu": _elu,
    "Selu": lambda x, *, alpha=_SELU_ALPHA, gamma=_SELU_GAMMA: _each(mul, _exact(gamma), _elu(x, alpha=alpha)),
    "HardSigmoid": _hard_sigmoid,
    "HardSwish": lambda x: _each(mul, x, _hard_sigmoid(x, alpha=Fraction(1, 6))),
    "Softmax": _softmax,
    "LogSoftmax": _log_softmax,
    "Erf": lambda x: _each(SCALARS["erf"].meaning, x),
    "Exp": lambda x: _each(exp, x),
    "Log": lambda x: _each(_logarithm, x),
    "Sqrt": lambda x: _each(_root, x),
    "Reciprocal": lambda x: _each(_divide, ONE, x),
    "Pow": lambda x, exponent: _each(_power, x, exponent),
    "ReduceSum": _reduction(add),
    "ReduceProd": _reduction(mul),
    "ReduceMean": _reduction(_mean),
    "ReduceMax": _reduction(maximum),
    "ReduceMin": _reduction(minimum),
    "MatMul": _matmul,
    "Gemm": _gemm,
    "Conv": _conv,
    "MaxPool": _max_pool,
    "AveragePool": _average_pool,
    "GlobalMaxPool": lambda x: _max_pool(x, kernel_shape=x.shape[2:]),
    "GlobalAveragePool": lambda x: _average_pool(x, kernel_shape=x.shape[2:]),
    "BatchNormalization": _batch_normalization,
    "LayerNormalization": _layer_normalization,
    "Flatten": _flatten,
    "Reshape": _reshape,
    "Transpose": lambda x, *, perm=None: x.transpose(perm),
    "Squeeze": lambda x, axes=None: x.squeeze(None if axes is None else _integers(axes)),
    "Unsqueeze": lambda x, axes: np.expand_dims(x, _integers(axes)),
    "Concat": lambda *tensors, axis: np.concatenate(tensors, axis),
    "Identity": lambda x: x,
    "Dropout": lambda x, ratio=None, *, seed=0: x,
    "Gather": _gather,
    "Slice": _slice,
    "Split": _split,
    "Pad": _pad,
    "Expand": _expand,
    "Shape": lambda x, *, start=0, end=None: numerals(x.shape[start:end]),
    "Constant": lambda *, value: value,
    "ConstantOfShape": lambda shape, *, value=None: _expand(numerals(0) if value is None else value.reshape(()), shape),
    # The graph checks that a cast changes no value, and tells the caller of each relu.
    "Cast": lambda x, *, to: x,
    "Relu": lambda x, *, relu: _each(relu, x),
}
#: What differs in the operator sets before 13.
EARLY_OPERATORS: Final = {"Softmax": _on_flattened_rows(_softmax), "LogSoftmax": _on_flattened_rows(_log_softmax)}
#: What differs on tensors of integers.
INTEGER_OPERATORS: Final = {"Div": lambda a, b: _each(lambda x, y: num(math.trunc(_divide(x, y).data)), a, b)}
