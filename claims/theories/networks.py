"""`network("file")`: a stored network, written out in core terms like any other function."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from importlib.util import find_spec
from typing import Final, Protocol

from lemmacheck.claims import syntax
from lemmacheck.claims.core.terms import TRUE, ZERO, Term, conjuncts, le, maximum, minimum, num
from lemmacheck.claims.lowering.context import Context
from lemmacheck.claims.lowering.sets import Arrays, Interval
from lemmacheck.claims.lowering.values import Function, Mismatch, Value, stack
from lemmacheck.claims.theories import files
from lemmacheck.claims.theories.nnet import Layers
from lemmacheck.claims.theories.operations import written_out
from lemmacheck.claims.theories.regions import note_relu


class Network(Hashable, Protocol):
    width: int
    #: Each input is first clipped to these. None is no bound.
    bounds: list[tuple[Term | None, Term | None]]

    def outputs(self, inputs: Sequence[Term], relu: Callable[[Term], Term]) -> list[Term]: ...


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    try:
        yield
    except Mismatch as error:
        raise Mismatch(f"cannot use {name}: {error.args[0]}", *error.args[1:]) from None


def load(name: syntax.Text) -> Network:
    """Raises Mismatch. An ONNX file's operators are checked at once, and its weights read only when it is applied."""
    content, weights = files.read(name)
    with _blaming(name.value):
        return _parsed(name.value.endswith(".onnx"), content, tuple(weights.items()))


@lru_cache(maxsize=16)
def _parsed(is_onnx: bool, content: bytes, weights: tuple[tuple[str, bytes], ...]) -> Network:
    if not is_onnx:
        return Layers(content)
    if find_spec("onnx") is None:
        raise Mismatch("reading it needs the onnx package", "install it with: pip install onnx")
    from lemmacheck.claims.theories.onnx_graphs import Model

    return Model(content, dict(weights))


@lru_cache(maxsize=64)
def _applied(network: Network, inputs: tuple[Term, ...]) -> tuple[list[Term], list[Term]]:
    """The outputs, and the arguments of the relus."""
    arguments = []

    def relu(x: Term) -> Term:
        arguments.append(x)
        return maximum(x, ZERO)

    return network.outputs(inputs, relu), arguments


def _clipped(network: Network, inputs: list[Term], hypotheses: Sequence[Term]) -> tuple[Term, ...]:
    """An input is left alone on a side where one of the hypotheses already keeps it within its bound."""
    if all(bounds == (None, None) for bounds in network.bounds):
        return tuple(inputs)
    variables = frozenset[Term]().union(*(x.free for x in inputs))
    related = (part for formula in hypotheses for part in conjuncts(formula) if not variables.isdisjoint(part.free))
    known = (fact for part in related for fact in conjuncts(written_out(part) if part.op == "forall" else part))
    below, above = defaultdict[Term, list[Term]](list), defaultdict[Term, list[Term]](list)
    for smaller, larger in (fact.args for fact in known if fact.op in ("le", "lt")):
        below[larger].append(smaller)
        above[smaller].append(larger)
    clipped = []
    for x, (low, high) in zip(inputs, network.bounds, strict=True):
        raised = maximum(x, low) if low and all(le(low, end) is not TRUE for end in below[x]) else x
        clipped.append(minimum(raised, high) if high and all(le(end, high) is not TRUE for end in above[x]) else raised)
    return tuple(clipped)


def _network(context: Context, value: Value) -> Function:
    name, node = context.string(value), context.node
    if not isinstance(node, syntax.Call) or node.arguments != (syntax.Text(name),):
        raise Mismatch("the path of a network must stand in the call itself", 'write network("model.onnx")')
    network = load(syntax.Text(name, place=node.arguments[0].place))
    domain = Arrays(context, Interval(context), (num(network.width),))

    def call(*arguments: Value) -> Value:
        if len(arguments) != 1:
            raise Mismatch(f"a network takes one argument, not {len(arguments)}", "pass a vector, as in f([x, y])")
        x = context.array(domain.adopt(arguments[0]))
        inputs = _clipped(network, [x.entry(num(k + 1)) for k in range(network.width)], context.hypotheses)
        with _blaming(name):
            outputs, relus = _applied(network, inputs)
        for argument in relus:
            note_relu(context, argument)
        return stack(outputs)

    return Function(call, domain)


FUNCTIONS: Final[dict[str, Callable[..., Value]]] = {"network": _network}
