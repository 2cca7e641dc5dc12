"""Reads an ONNX file, and runs its graph on core terms."""

import inspect
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any, Final, NamedTuple

import numpy as np
import onnx
from google.protobuf.message import DecodeError
from onnx import TensorProto

from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import Term
from lemmacheck.claims.lowering.values import Mismatch
from lemmacheck.claims.theories.nnet import MAX_PRODUCTS
from lemmacheck.claims.theories.onnx_operators import (
    EARLY_OPERATORS,
    INTEGER_OPERATORS,
    OPERATORS,
    Tensor,
    bearable,
    need,
    numerals,
)

_OLDEST_OPSET: Final = 7
_OWN_DOMAIN: Final = ("", "ai.onnx")
#: Only these element types are read, since some versions of onnx give the bits of the others as their values.
_WIDE_FLOATS: Final = (TensorProto.FLOAT, TensorProto.DOUBLE)
_FLOATS: Final = (*_WIDE_FLOATS, TensorProto.FLOAT16, TensorProto.BFLOAT16)
_INTEGERS: Final[dict[int, Any]] = {
    getattr(TensorProto, name.upper()): np.iinfo(name)
    for name in ("int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64")
}
#: Attributes that later versions of the format write out, with the one value that is supported.
_DEFAULTS: Final = {"training_mode": 0, "spatial": 1, "saturate": 1, "ceil_mode": 0}
#: The other ways to write the value of a Constant.
_LITERALS: Final = {"value_float": "f4", "value_floats": "f4", "value_int": "i8", "value_ints": "i8"}
_FAILURES: Final = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)


class _Value(NamedTuple):
    tensor: Tensor
    element_type: int


def _stored_tensors(graph: onnx.GraphProto) -> list[TensorProto]:
    return [*graph.initializer, *(entry.t for node in graph.node for entry in node.attribute if entry.HasField("t"))]


def _whereabouts(stored: TensorProto) -> dict[str, str]:
    """The file that holds the tensor, and its place there. Empty if the model holds it."""
    is_external = stored.data_location == TensorProto.EXTERNAL
    return {"location": "", **{entry.key: entry.value for entry in stored.external_data}} if is_external else {}


def weight_files(content: bytes) -> list[str]:
    try:
        places = map(_whereabouts, _stored_tensors(onnx.load_model_from_string(content).graph))
    except DecodeError:
        return []
    return sorted({str(place["location"]) for place in places if place})


def _value(stored: TensorProto) -> _Value:
    if stored.data_type == TensorProto.BFLOAT16:  # The upper half of a float.
        bits = np.frombuffer(stored.raw_data, "<u2") if stored.raw_data else np.array(stored.int32_data)
        array = (bits.astype("u4") << 16).view("f4").reshape(stored.dims)
    else:
        array = onnx.numpy_helper.to_array(stored)
    return _Value(numerals(array), stored.data_type)


def _attributes(node: onnx.NodeProto) -> dict[str, Any]:
    found = {}
    for entry in node.attribute:
        value = onnx.helper.get_attribute_value(entry)
        if node.op_type == "Constant" and entry.name in _LITERALS:
            found["value"] = onnx.numpy_helper.from_array(np.array(value, _LITERALS[entry.name]))
        elif _DEFAULTS.get(entry.name, ...) != value:
            found[entry.name] = value
    return found


@contextmanager
def _reading(part: str) -> Iterator[None]:
    try:
        yield
    except _FAILURES as error:
        raise Mismatch(f"{part} cannot be read: {error}", "export the network with plainer layers") from None


class Model:
    """The inputs and the outputs are flattened row by row, and joined in order. A batch of unnamed size has size 1."""

    def __init__(self, content: bytes, weights: Mapping[str, bytes]) -> None:
        try:
            model = onnx.load_model_from_string(content)
            self._graph = graph = model.graph
            versions = {entry.version for entry in model.opset_import if entry.domain in _OWN_DOMAIN}
            need(bool(versions and graph.output), "it holds no ONNX graph")
            need(min(versions) >= _OLDEST_OPSET, f"its operator set is older than version {_OLDEST_OPSET}")
            need(min(versions) >= 13 or max(versions) < 13, "it names two operator sets")
            for stored in _stored_tensors(graph):
                _admit(stored, weights)
            constants = {stored.name for stored in graph.initializer}
            self._shapes = {entry.name: _input_shape(entry) for entry in graph.input if entry.name not in constants}
            self.width = sum(map(math.prod, self._shapes.values()))
            need(0 < self.width <= MAX_PRODUCTS, "it has no inputs, or too many")
        except (DecodeError, *_FAILURES) as error:
            reason = "it is damaged, or no ONNX file" if isinstance(error, DecodeError) else str(error)
            raise Mismatch(reason, "export the network again, with weights in single precision") from None
        self.bounds: list[tuple[Term | None, Term | None]] = [(None, None)] * self.width
        self._operators = OPERATORS | (EARLY_OPERATORS if min(versions) < 13 else {})
        for node in graph.node:
            if node.op_type not in OPERATORS or node.domain not in _OWN_DOMAIN:
                hint = f"the operators are {', '.join(sorted(OPERATORS))}"
                raise Mismatch(f"the operator {node.op_type} is not supported", hint)
            with _reading(f"its {node.op_type} node"):
                attributes = _attributes(node)
                inspect.signature(self._operators[node.op_type]).bind_partial(*node.input, **attributes)
                for name in attributes.keys() & _DEFAULTS.keys():
                    raise ValueError(f"{name} is not supported")

    @cached_property
    def _weights(self) -> dict[str, _Value]:
        with _reading("its weights"):
            return {stored.name: _value(stored) for stored in self._graph.initializer}

    def outputs(self, inputs: Sequence[Term], relu: Callable[[Term], Term]) -> list[Term]:
        values, rest = dict(self._weights), iter(inputs)
        for name, shape in self._shapes.items():
            entries = np.array([next(rest) for _ in range(math.prod(shape))], object)
            values[name] = _Value(entries.reshape(shape), TensorProto.FLOAT)
        for node in self._graph.node:
            with _reading(f"its {node.op_type} node"):
                need(all(name in values for name in node.input if name), "an input is not computed before it")
                results = self._results(node, [values[name] if name else None for name in node.input], relu)
                # A further output, such as a Dropout's mask, is missing wherever it is needed.
                values |= zip(node.output, results, strict=False)
        with _reading("its output"):
            names = [entry.name for entry in self._graph.output]
            need(all(name in values and values[name].tensor.size for name in names), "it is missing")
        return [term for name in names for term in values[name].tensor.flat]

    def _results(
        self, node: onnx.NodeProto, operands: list[_Value | None], relu: Callable[[Term], Term]
    ) -> list[_Value]:
        op, attributes = node.op_type, _attributes(node)
        kind: int = operands[0].element_type if operands and operands[0] else TensorProto.FLOAT
        match op:
            case "Constant" | "ConstantOfShape":
                attributes["value"], kind = _value(attributes["value"]) if attributes else (None, TensorProto.FLOAT)
            case "Shape":
                kind = TensorProto.INT64
            case "Cast":
                need(attributes["to"] in (*_WIDE_FLOATS, *_INTEGERS, kind), "it would round")
                kind = attributes["to"]
            case "Relu":
                attributes["relu"] = relu
            case "Split":
                attributes["parts"] = len(node.output)
            case "BatchNormalization":  # Early operator sets have no other sign of training.
                need(not any(node.output[1:]), "it is in training mode")
        operator = INTEGER_OPERATORS[op] if kind in _INTEGERS and op in INTEGER_OPERATORS else self._operators[op]
        result = operator(*(operand and operand.tensor for operand in operands), **attributes)
        tensors = result if isinstance(result, list) else [result]
        for tensor in tensors:
            bearable(tensor.shape)
            if limits := _INTEGERS.get(kind):
                exact = (k.op == "num" and k.sort == INT and limits.min <= k.data <= limits.max for k in tensor.flat)
                need(all(exact), "it would round or overflow")
        return [_Value(tensor, kind) for tensor in tensors]


def _admit(stored: TensorProto, weights: Mapping[str, bytes]) -> None:
    """Checks a tensor's type and size, and moves its data into it."""
    if stored.data_type not in (*_FLOATS, *_INTEGERS):
        raise ValueError(f"its weights of type {TensorProto.DataType.Name(stored.data_type)} are not supported")
    bearable(stored.dims)
    if place := _whereabouts(stored):
        data, start = weights[place["location"]], int(place.get("offset", 0))
        end = start + int(place.get("length", 0)) if int(place.get("length", 0)) else len(data)
        need(0 <= start <= end <= len(data), f"{place['location']} is too short for its weights")
        stored.raw_data, stored.data_location = data[start:end], TensorProto.DEFAULT


def _input_shape(entry: onnx.ValueInfoProto) -> list[int]:
    kind = entry.type.tensor_type
    sizes = [axis.dim_value for axis in kind.shape.dim]
    need(kind.elem_type in _FLOATS, f"its input {entry.name} is not of floats")
    need(kind.HasField("shape") and all(size > 0 for size in sizes[1:]), f"its input {entry.name} has no fixed shape")
    return [max(size, 1) for size in sizes]
