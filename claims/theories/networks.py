"""`network("file")`: a stored network, written out in core terms like any other function."""

import re
from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction
from functools import lru_cache
from importlib.util import find_spec
from itertools import pairwise
from typing import Final, Protocol

from lemmacheck.claims import syntax
from lemmacheck.claims.core.terms import ZERO, Term, add, maximum, mul, num
from lemmacheck.claims.lowering.context import Context
from lemmacheck.claims.lowering.sets import Arrays, Interval
from lemmacheck.claims.lowering.values import Function, Mismatch, Value, stack
from lemmacheck.claims.theories import files
from lemmacheck.claims.theories.regions import note_relu

MAX_PRODUCTS: Final = 1_000_000
_DECIMAL: Final = re.compile(r"[-+]?([0-9]{1,99}\.?[0-9]{0,99}|\.[0-9]{1,99})([eE][-+]?[0-9]{1,3})?")


class Network(Hashable, Protocol):
    width: int

    def outputs(self, inputs: Sequence[Term], relu: Callable[[Term], Term]) -> list[Term]: ...


class _Layers:
    """A .nnet file: dense layers with relus between them. Its bounds and its scaling of the data are not applied."""

    def __init__(self, content: bytes) -> None:
        lines = enumerate(content.decode("utf-8-sig", errors="replace").splitlines(), 1)
        self._lines = ((number, line) for number, line in lines if line.strip() and not line.lstrip().startswith("//"))
        depth = self._sizes(4)[0]
        sizes = self._sizes(depth + 1)
        if sum(a * b for a, b in pairwise(sizes)) > MAX_PRODUCTS:
            raise Mismatch(f"it has more than {MAX_PRODUCTS} weights", "check a smaller network")
        self.width = sizes[0]
        for _ in range(5):
            next(self._lines, None)
        self._layers = [
            ([self._row(before) for _ in range(after)], [self._row(1)[0] for _ in range(after)])
            for before, after in pairwise(sizes)
        ]
        if extra := next(self._lines, None):
            raise Mismatch(f"line {extra[0]} comes after the last bias", "check the layer sizes in its header")

    def _row(self, length: int) -> list[Term]:
        number, line = next(self._lines, (0, ""))
        entries = [entry.strip() for entry in line.strip().removesuffix(",").split(",")]
        if len(entries) != length or not all(map(_DECIMAL.fullmatch, entries)):
            problem = f"line {number} should have {length} numbers" if number else "it ends too early"
            raise Mismatch(problem, "check that it is a whole .nnet file")
        return [num(Fraction(entry)) for entry in entries]

    def _sizes(self, length: int) -> list[int]:
        sizes = [size.data for size in self._row(length)]
        if any(size < 1 or size.denominator != 1 for size in sizes):
            raise Mismatch("the sizes in its header must be positive integers", "check that it is a .nnet file")
        return list(map(int, sizes))

    def outputs(self, inputs: Sequence[Term], relu: Callable[[Term], Term]) -> list[Term]:
        values = list(inputs)
        for depth, (weights, biases) in enumerate(self._layers):
            values = list(map(relu, values)) if depth else values
            values = [add(bias, *map(mul, row, values)) for row, bias in zip(weights, biases, strict=True)]
        return values


@lru_cache(maxsize=16)
def _parsed(is_onnx: bool, content: bytes) -> Network:
    if not is_onnx:
        return _Layers(content)
    if find_spec("onnx") is None:
        raise Mismatch("reading it needs the onnx package", 'install it with: pip install "lemmacheck[onnx]"')
    from lemmacheck.claims.theories.onnx_graphs import Model

    return Model(content)


@lru_cache(maxsize=64)
def _applied(network: Network, inputs: tuple[Term, ...]) -> tuple[list[Term], list[Term]]:
    """The outputs, and the arguments of the relus."""
    arguments = []

    def relu(x: Term) -> Term:
        arguments.append(x)
        return maximum(x, ZERO)

    return network.outputs(inputs, relu), arguments


def _network(context: Context, value: Value) -> Function:
    name, node = context.string(value), context.node
    if not isinstance(node, syntax.Call) or node.arguments != (syntax.Text(name),):
        raise Mismatch("the path of a network must stand in the call itself", 'write network("model.onnx")')
    content = files.read(name, node.place.file)

    def blamed(error: Mismatch) -> Mismatch:
        return Mismatch(f"cannot use {name}: {error.args[0]}", *error.args[1:])

    try:
        network = _parsed(name.endswith(".onnx"), content)
    except Mismatch as error:
        raise blamed(error) from None
    domain = Arrays(context, Interval(context), (num(network.width),))

    def call(*arguments: Value) -> Value:
        if len(arguments) != 1:
            raise Mismatch(f"a network takes one argument, not {len(arguments)}", "pass a vector, as in f([x, y])")
        x = context.array(domain.adopt(arguments[0]))
        try:
            outputs, relus = _applied(network, tuple(x.entry(num(k + 1)) for k in range(network.width)))
        except Mismatch as error:
            raise blamed(error) from None
        for argument in relus:
            note_relu(context, argument)
        return stack(outputs)

    return Function(call, domain)


FUNCTIONS: Final[dict[str, Callable[..., Value]]] = {"network": _network}
