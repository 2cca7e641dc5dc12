"""Runs an ONNX graph on core terms. NumPy only arranges them, in arrays of objects; it does no arithmetic on floats.

Each function here takes its operator's attributes as keywords. So an attribute that is not
understood is refused, never ignored.
"""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, Final, TypeAlias

import numpy as np
import onnx
from google.protobuf.message import DecodeError

from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import ZERO, Term, absolute, add, maximum, minimum, mul, named, num
from lemmacheck.claims.lowering.scalars import SCALARS
from lemmacheck.claims.lowering.values import Mismatch
from lemmacheck.claims.theories.networks import MAX_PRODUCTS

Tensor: TypeAlias = np.ndarray[Any, Any]
_Sizes: TypeAlias = Sequence[int]

_OLDEST_OPSET: Final = 7
_EPSILON, _LEAK = float(np.float32(1e-5)), float(np.float32(0.01))
_FLOATS: Final = (onnx.TensorProto.FLOAT, onnx.TensorProto.DOUBLE)
_INTEGERS: Final = (onnx.TensorProto.INT32, onnx.TensorProto.INT64)


def _need(condition: bool, otherwise: str) -> None:
    if not condition:
        raise ValueError(otherwise)


def _bearable(shape: _Sizes) -> None:
    _need(math.prod(shape) <= MAX_PRODUCTS, f"it needs more than {MAX_PRODUCTS} numbers at once")


def _each(operation: Callable[..., Term], *tensors: Any) -> Tensor:
    _bearable(np.broadcast_shapes(*map(np.shape, tensors)))
    return np.asarray(np.frompyfunc(operation, len(tensors), 1)(*tensors), object)


def _folded(combine: Callable[..., Term], x: Tensor, axes: int = 1) -> Tensor:
    """Combines the entries along the last axes."""
    _bearable(x.shape)
    rows = x.reshape(-1, math.prod(x.shape[-axes:]))
    return np.array([combine(*row) for row in rows], object).reshape(x.shape[:-axes])


def _exact(number: float) -> Term:
    _need(math.isfinite(number), "a weight is infinite or not a number")
    return num(Fraction(number))


def _tensor(stored: onnx.TensorProto) -> Tensor:
    _need(stored.data_location != onnx.TensorProto.EXTERNAL, "its weights are in another file")
    _bearable(stored.dims)
    return _each(_exact, onnx.numpy_helper.to_array(stored).astype(object))


def _integers(x: Tensor | _Sizes) -> tuple[int, ...]:
    return tuple(int(k.data if isinstance(k, Term) else k) for k in x)


def _matmul(a: Tensor, b: Tensor) -> Tensor:
    columns = b if b.ndim == 1 else np.swapaxes(b, -1, -2)
    _need(a.shape[-1] == columns.shape[-1], "the inner sizes differ")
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
    ceil_mode: int = 0,
) -> Tensor:
    """Indexed by batch, channel, the window's place and the place in it. Padding is None."""
    rank = x.ndim - 2
    _need(not ceil_mode, "ceil_mode is not supported")
    strides, dilations, pads = strides or [1] * rank, dilations or [1] * rank, pads or [0] * 2 * rank
    _need(min(*strides, *dilations) >= 1, "a stride or a dilation is not positive")
    spans = [(k - 1) * d + 1 for k, d in zip(kernel_shape, dilations, strict=True)]
    padding = list(zip(pads[:rank], pads[rank:], strict=True))
    if auto_pad.startswith(b"SAME"):
        totals = [max(span - 1 - (n - 1) % s, 0) for n, s, span in zip(x.shape[2:], strides, spans, strict=True)]
        padding = [(t // 2, t - t // 2) if auto_pad == b"SAME_UPPER" else (t - t // 2, t // 2) for t in totals]
    _bearable([*x.shape[:2], *(n + sum(ends) for n, ends in zip(x.shape[2:], padding, strict=True))])
    padded = np.pad(x, [(0, 0), (0, 0), *padding], constant_values=None)  # type: ignore[call-overload]
    view: Any = np.lib.stride_tricks.sliding_window_view(padded, spans, tuple(range(2, x.ndim)))
    return np.asarray(view[(..., *(slice(None, None, step) for step in (*strides, *dilations)))])


def _conv(x: Tensor, w: Tensor, b: Any = None, *, group: int = 1, kernel_shape: _Sizes = (), **layout: Any) -> Tensor:
    _need(x.shape[1] == w.shape[1] * group and len(w) % group == 0, "the channels do not match")
    _need(tuple(kernel_shape) in ((), w.shape[2:]), "kernel_shape is not that of the weights")
    rank = x.ndim - 2
    windows = np.moveaxis(_windows(x, w.shape[2:], **layout), 1, rank + 1)
    _bearable([windows.size // group, len(w)])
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


def _batch_normalization(x: Tensor, *statistics: Tensor, epsilon: float = _EPSILON, momentum: float = 0.9) -> Tensor:
    """The one rounding in this file: the standard deviation is the nearest double, to keep the weights rational."""

    def normalised(value: Term, scale: Term, bias: Term, mean: Term, variance: Term) -> Term:
        return scale * (1 / Fraction(math.sqrt(variance.data + Fraction(epsilon)))) * (value - mean) + bias

    _need(all(entry.op == "num" for tensor in statistics for entry in tensor.flat), "its statistics are not constant")
    return _each(normalised, x, *(tensor.reshape(-1, *[1] * (x.ndim - 2)) for tensor in statistics))


def _divide(x: Term, divisor: Term) -> Term:
    _need(divisor.op == "num" and divisor is not ZERO, "a divisor is zero or not constant")
    # Tensors of integers divide with truncation, and nothing here tells them from floats.
    _need(not (x.sort == divisor.sort == INT != (x / divisor).sort), "it may be a division of integers, which rounds")
    return x / divisor


def _clip(x: Tensor, low: Any = None, high: Any = None, *, min: Any = None, max: Any = None) -> Tensor:
    for combine, operand, attribute in ((maximum, low, min), (minimum, high, max)):
        end = operand if attribute is None else _exact(attribute)
        x = x if end is None else _each(combine, x, end)
    return x


def _cast(x: Tensor, *, to: int) -> Tensor:
    is_whole = all(entry.op == "num" and entry.sort == INT for entry in x.flat)
    _need(to in _FLOATS or (to in _INTEGERS and is_whole), "it would round")
    return x


def _reshape(x: Tensor, shape: Tensor, *, allowzero: int = 0) -> Tensor:
    return x.reshape([size if size or allowzero else x.shape[k] for k, size in enumerate(_integers(shape))])


def _activation(name: str) -> Callable[[Tensor], Tensor]:
    return lambda x: _each(lambda entry: named(name, SCALARS[name].meaning(entry), entry), x)


_OPERATORS: Final[dict[str, Callable[..., Tensor]]] = {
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
    "MatMul": _matmul,
    "Gemm": _gemm,
    "Conv": _conv,
    "MaxPool": _max_pool,
    "AveragePool": _average_pool,
    "GlobalMaxPool": lambda x: _max_pool(x, kernel_shape=x.shape[2:]),
    "GlobalAveragePool": lambda x: _average_pool(x, kernel_shape=x.shape[2:]),
    "BatchNormalization": _batch_normalization,
    "Flatten": lambda x, *, axis=1: x.reshape(math.prod(x.shape[:axis]), -1),
    "Reshape": _reshape,
    "Transpose": lambda x, *, perm=None: x.transpose(perm),
    "Squeeze": lambda x, axes=None: x.squeeze(None if axes is None else _integers(axes)),
    "Unsqueeze": lambda x, axes: np.expand_dims(x, _integers(axes)),
    "Concat": lambda *tensors, axis: np.concatenate(tensors, axis),
    "Identity": lambda x: x,
    "Dropout": lambda x, ratio=None, *, seed=0: x,
    "Cast": _cast,
    "Constant": lambda *, value: _tensor(value),
}
#: Attributes that later versions of the format write out, with the one value that is supported.
_DEFAULTS: Final = {"training_mode": 0, "spatial": 1, "saturate": 1}
_FAILURES: Final = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)


class Model:
    """The inputs and the outputs are flattened row by row, and joined in order. A batch of unnamed size has size 1."""

    def __init__(self, content: bytes) -> None:
        try:
            model = onnx.load_model_from_string(content)
            self._graph = graph = model.graph
            versions = [entry.version for entry in model.opset_import if entry.domain in ("", "ai.onnx")]
            _need(bool(versions and graph.output), "it holds no ONNX graph")
            _need(min(versions) >= _OLDEST_OPSET, f"its operator set is older than version {_OLDEST_OPSET}")
            self._weights = {stored.name: _tensor(stored) for stored in graph.initializer}
            self._shapes = {entry.name: _input_shape(entry) for entry in graph.input if entry.name not in self._weights}
            self.width = sum(map(math.prod, self._shapes.values()))
            _need(0 < self.width <= MAX_PRODUCTS, "it has no inputs, or too many")
        except (DecodeError, *_FAILURES) as error:
            reason = "it is damaged, or no ONNX file" if isinstance(error, DecodeError) else str(error)
            raise Mismatch(reason, "export the network again, as one file") from None
        for node in graph.node:
            if node.op_type not in (*_OPERATORS, "Relu") or node.domain not in ("", "ai.onnx"):
                hint = f"the operators are {', '.join(sorted([*_OPERATORS, 'Relu']))}"
                raise Mismatch(f"the operator {node.op_type} is not supported", hint)

    def outputs(self, inputs: Sequence[Term], relu: Callable[[Term], Term]) -> list[Term]:
        operators = {**_OPERATORS, "Relu": lambda x: _each(relu, x)}
        values, rest = dict(self._weights), iter(inputs)
        for name, shape in self._shapes.items():
            values[name] = np.array([next(rest) for _ in range(math.prod(shape))], object).reshape(shape)
        step = "the graph"
        try:
            for node in self._graph.node:
                step = f"its {node.op_type} node"
                attributes = {entry.name: onnx.helper.get_attribute_value(entry) for entry in node.attribute}
                attributes = {name: value for name, value in attributes.items() if _DEFAULTS.get(name, ...) != value}
                _need(all(name in values for name in node.input if name), "an input is not computed before it")
                _need(not any(node.output[1:]) or node.op_type == "Dropout", "it has several outputs")
                values[node.output[0]] = operators[node.op_type](*map(values.get, node.input), **attributes)
                _bearable(values[node.output[0]].shape)
            step = "its output"
            _need(
                all(entry.name in values and values[entry.name].size for entry in self._graph.output), "it is missing"
            )
        except _FAILURES as error:
            raise Mismatch(f"{step} cannot be read: {error}", "export the network with plainer layers") from None
        return [term for entry in self._graph.output for term in values[entry.name].flat]


def _input_shape(entry: onnx.ValueInfoProto) -> list[int]:
    kind = entry.type.tensor_type
    sizes = [axis.dim_value for axis in kind.shape.dim]
    _need(kind.elem_type in _FLOATS, f"its input {entry.name} is not of floats")
    _need(kind.HasField("shape") and all(size > 0 for size in sizes[1:]), f"its input {entry.name} has no fixed shape")
    return [max(size, 1) for size in sizes]
