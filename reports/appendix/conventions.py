"""Spells out what a statement means only by convention. docs/reference/language.md has the table.

Which terms are matrices is inferred from the syntax. Lowering would know, but may take longer than any time limit.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Literal, TypeAlias

from lemmacheck.claims import syntax
from lemmacheck.claims.syntax import Binding, Clause, Expr, Name, Node
from lemmacheck.claims.syntax.traversal import children

Convention = Literal["entrywise", "order", "componentwise", "frobenius", "folklore"]
#: The number of a term's axes, or what a function does to those of its arguments.
Kind: TypeAlias = int | Callable[..., "Kind"]
Scope: TypeAlias = Mapping[str, Kind]

#: These have another meaning on a matrix, as a power series or through its spectrum.
_AMBIGUOUS = frozenset("exp log log2 log10 sqrt abs sign sin cos tan sinh cosh tanh".split())  # noqa: SIM905
#: Operators, with the axes of their operands, that could be read as a dot product, an inverse or a multiple of `eye`.
_ENTRYWISE = (("^", 1, 0), ("/", 0, 2), ("/", 2, 2), ("+", 2, 0), ("+", 0, 2), ("-", 2, 0), ("-", 0, 2))
_AXES = {
    **dict.fromkeys("eye outer hstack vstack jacobian hessian cycle path complete disjoint_union graph6".split(), 2),  # noqa: SIM905
    **dict.fromkeys("unit concat flatten grad irrep_dims fourier_power fourier_opnorm".split(), 1),  # noqa: SIM905
    **dict.fromkeys(
        [
            "len",
            "sum",
            "prod",
            "mean",
            "dot",
            "logsumexp",
            "norm",
            "trace",
            "det",
            "rank",
            "frobenius",
            "opnorm",
            "cliques",
            "argmax",
            "argmin",
        ],
        0,
    ),
}
_MOST_STEPS = 20_000


def conventions(clauses: Sequence[Clause], definitions: Mapping[str, syntax.Definition]) -> dict[Expr, Convention]:
    """The terms whose meaning needs saying, in the statement and in the definitions that it calls."""
    inference, scope = _Inference(), dict[str, Kind]()
    for name, definition in definitions.items():
        body = definition.body
        term = body if definition.parameters is None else syntax.Lambda(definition.parameters, body)
        scope[name] = inference.kind(term, {**scope, name: lambda *_: 0})
    for clause in clauses:
        if isinstance(clause, syntax.Let):
            scope[clause.name] = inference.kind(clause.value, dict(scope))
        elif isinstance(clause, syntax.Given):
            scope = inference.bound(clause.bindings, scope)
        else:
            inference.parts(clause, scope)
    return inference.found


def _axes(*kinds: Kind) -> int:
    return max((kind for kind in kinds if isinstance(kind, int)), default=0)


class _Inference:
    def __init__(self) -> None:
        self.found: dict[Expr, Convention] = {}
        self._steps_left = _MOST_STEPS
        #: For each given function, the axes of its argument.
        self._sources: dict[Kind, int] = {}

    def bound(self, bindings: Sequence[Binding], scope: Scope) -> dict[str, Kind]:
        inner = dict(scope)
        for binding in bindings:
            inner[binding.name] = self.kind(binding.domain, inner)
        return inner

    def parts(self, node: Node, scope: Scope) -> list[Kind]:
        return [self.kind(part, scope) for part in children(node)]

    def kind(self, node: Node, scope: Scope) -> Kind:
        """Of a term, or of a domain's members."""
        self._steps_left -= 1
        match node:
            case _ if self._steps_left < 0:
                return 0
            case Name(name):
                return scope.get(name, 0)
            case syntax.Lambda(parameters, body):

                def function(*arguments: Kind) -> Kind:
                    return self.kind(body, {**scope, **dict(zip(parameters, arguments, strict=False))})

                function(*[0] * len(parameters))
                return function
            case syntax.Comprehension(body, binding):
                return _axes(self.kind(body, self.bound([binding], scope))) + 1
            case syntax.Subset(binding, condition):
                self.kind(condition, inner := self.bound([binding], scope))
                return inner[binding.name]
            case syntax.Binder(_, body, bindings) | syntax.Quantifier(_, bindings, body):
                inner = self.bound(bindings, scope)
                kinds = [self.kind(part, inner) for part in children(node) if isinstance(part, Expr)]
                return kinds[0]
        return self._combined(node, self.parts(node, scope), scope)

    def _combined(self, node: Node, parts: list[Kind], scope: Scope) -> Kind:
        axes = _axes(*parts)
        match node:
            case syntax.Call(Name(name)) if name not in scope:
                return self._built_in(node, name, parts[1:])
            case syntax.Call():
                return parts[0](*parts[1:]) if callable(parts[0]) else 1
            case syntax.Bars(name):
                return self._built_in(node, name, parts)
            case syntax.Binary("@"):
                return max(sum(map(_axes, parts)) - 2, 0)
            case syntax.Binary("*", sign="·") if parts == [1, 1]:
                return 0
            case syntax.Binary("*", sign="") if parts == [1, 1]:
                self.found[node] = "entrywise"
            case syntax.Binary(operator) if (operator, *parts) in _ENTRYWISE:
                self.found[node] = "entrywise"
            case syntax.Comparison(_, relations):
                if axes and set(relations) - {"=", "!="}:
                    self.found[node] = "order" if axes > 1 else "componentwise"
                return 0
            case syntax.Property(_, name, _, domain):
                if name == "lipschitz" and callable(function := parts[0]):
                    source = _axes(parts[-1]) if domain else self._sources.get(function, 0)
                    if _axes(source, function(source)) > 1:
                        self.found[node] = "frobenius"
                return 0
            case syntax.Index(_, indices):
                numbers = (
                    isinstance(index, Expr) and kind == 0 for index, kind in zip(indices, parts[1:], strict=True)
                )
                return max(_axes(parts[0]) - sum(numbers), 0)
            case syntax.Vector():
                return axes + 1
            case syntax.Power(_, shape):
                return _axes(parts[0]) + len(shape)
            case syntax.NamedDomain(name):
                return {"simplex": 1, "permutations": 1, "graphs": 2}.get(name, 0)
            case syntax.Arrow():
                self._sources[member := lambda *_: parts[1]] = _axes(parts[0])
                return member
        return axes

    def _built_in(self, call: Expr, name: str, arguments: list[Kind]) -> int:
        axes = _axes(*arguments)
        if name in _AMBIGUOUS and axes > 1:
            self.found[call] = "entrywise"
        if name == "wl_equivalent":
            self.found[call] = "folklore"
        if name in ("ones", "zeros"):
            return len(arguments)
        if name == "diag":
            return 3 - axes
        return 0 if name in ("max", "min") and len(arguments) == 1 else _AXES.get(name, axes)


def grouped(found: Mapping[Expr, Convention]) -> Iterator[tuple[Convention, list[Expr]]]:
    for convention in dict.fromkeys(found.values()):
        yield convention, [term for term in found if found[term] == convention]
