"""Termination measures for recursive definitions, guessed from their text. A wrong guess only costs a value."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from lemmacheck.claims import syntax
from lemmacheck.claims.syntax.traversal import children, free_names, walk


def own_calls(definition: syntax.Definition) -> list[tuple[syntax.Expr, ...]]:
    """The arguments of each recursive call. Where the function is handed on instead of called, none are known."""
    name, nodes = syntax.Name(definition.name), list(walk(definition.body))
    calls = [node.arguments for node in nodes if isinstance(node, syntax.Call) and node.function == name]
    return calls if nodes.count(name) == len(calls) else [*calls, ()]


def changed_positions(definition: syntax.Definition) -> list[set[int]]:
    """For each recursive call, the positions whose argument is not simply the parameter."""
    parameters = [syntax.Name(name) for name in definition.parameters or ()]
    return [
        {k for k, parameter in enumerate(parameters) if call[k : k + 1] != (parameter,)}
        for call in own_calls(definition)
    ]


def tests(definition: syntax.Definition) -> Iterator[syntax.Node]:
    """The comparisons, ranges and other parts that decide whether a term is reached."""

    def leaves(node: syntax.Node) -> Iterator[syntax.Node]:
        match node:
            case syntax.Binary("and" | "or" | "implies") | syntax.Unary("not"):
                for child in children(node):
                    yield from leaves(child)
            case _:
                yield node

    for node in walk(definition.body):
        match node:
            case syntax.Conditional(condition) | syntax.Binary("and" | "or" | "implies", condition):
                yield from leaves(condition)
            case syntax.Binding(_, domain):
                yield domain
            case syntax.Binder(guard=syntax.Expr() as guard):
                yield from leaves(guard)


def _step(argument: Sequence[syntax.Expr], parameter: str) -> Fraction:
    match argument:
        case [syntax.Binary("+" | "-" as sign, syntax.Name(name), syntax.Number(step))] if name == parameter:
            return step if sign == "+" else -step
        case [syntax.Binary("+", syntax.Number(step), syntax.Name(name))] if name == parameter:
            return step
    return Fraction(0)


def steps(definition: syntax.Definition, position: int) -> list[Fraction]:
    """What each call adds to the parameter, if all add literals of one sign."""
    parameter = (definition.parameters or ())[position]
    found = [_step(call[position : position + 1], parameter) for call in own_calls(definition)]
    return found if all(step * found[0] > 0 for step in found) else []


def _counts_down(argument: Sequence[syntax.Expr], parameter: str) -> bool:
    match argument:
        case [syntax.Binary("-", syntax.Name(name), syntax.Number(step))]:
            return name == parameter and step.denominator == 1
        case [syntax.Call(syntax.Name("floor" | "ceil"), [syntax.Binary("/", syntax.Name(name), syntax.Number())])]:
            return name == parameter
    return False


def counts_down(definition: syntax.Definition, position: int) -> bool:
    parameter = (definition.parameters or ())[position]
    return all(_counts_down(call[position : position + 1], parameter) for call in own_calls(definition))


def measures(definition: syntax.Definition, numbers: Sequence[int]) -> list[int]:
    """Of the positions that hold numbers, those that may decrease: every call changes them.

    Each one makes the lowered call larger, so those that no condition tests are left out if a tested one counts down.
    """
    changed, tested = changed_positions(definition), set[str]().union(*map(free_names, tests(definition)))
    names = definition.parameters or ()
    moving = [k for k in numbers if all(k in call for call in changed)]
    likely = [k for k in moving if names[k] in tested]
    counters = [k for k in likely if counts_down(definition, k)]
    return likely if counters or not likely else likely + [k for k in moving if k not in likely]
