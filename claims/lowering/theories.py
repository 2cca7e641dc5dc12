"""The types of the names about groups, graphs, languages and networks.

The core gives these names no meaning, so a statement that has one is type-checked and then left open.
A group is its multiplication table, and a graph its adjacency matrix.
"""

from collections.abc import Callable
from typing import Final

from lemmacheck.claims.lowering.context import Context
from lemmacheck.claims.lowering.sets import Arrays, Range, Restricted, Set
from lemmacheck.claims.lowering.values import Array, Function, Language, Mismatch, Value, describe
from lemmacheck.claims.signature import BOOL, INT, REAL, Sort, arrow
from lemmacheck.claims.terms import Term


def _of_class(kind: type, wanted: str) -> Callable[[Context, Value], object]:
    def check(_: Context, value: Value) -> None:
        if not isinstance(value, kind):
            raise Mismatch(f"expected {wanted}, but this is {describe(value)}", "see the language reference")

    return check


_CHECKS: Final[dict[str, Callable[[Context, Value], object]]] = {
    "integer": Context.integer,
    "numeric": Context.numeric,
    "vector": lambda context, value: context.array(value, 1),
    "table": Context.square,
    "function": Context.function,
    "string": _of_class(str, "a string"),
    "language": _of_class(Language, "a language"),
}


def _result(context: Context, name: str, kind: str) -> Value:
    def unknown(sort: Sort) -> Term:
        return context.unknown(f"`{name}`", sort)

    match kind:
        case "vector":
            return Array((unknown(INT),), unknown(arrow([INT], REAL)))
        case "table":
            return Array((unknown(INT),) * 2, unknown(arrow([INT, INT], INT)))
        case "language":
            unknown(BOOL)
            return Language()
        case "network":
            return Function(lambda *inputs: _typed(name, "vector -> vector")(context, *inputs))
    return unknown(BOOL if kind == "truth" else INT)


def _typed(name: str, signature: str) -> Callable[..., Value]:
    *parameters, _, result = signature.split()

    def call(context: Context, *arguments: Value) -> Value:
        if len(arguments) != len(parameters):
            raise Mismatch(f"{name} takes {len(parameters)} arguments, not {len(arguments)}", ", ".join(parameters))
        for kind, argument in zip(parameters, arguments, strict=True):
            _CHECKS[kind](context, argument)
        return _result(context, name, result)

    return call


def _table(signatures: dict[str, str]) -> dict[str, Callable[..., Value]]:
    return {name: _typed(name, signature) for names, signature in signatures.items() for name in names.split()}


FUNCTIONS: Final = _table(
    {
        "cyclic dihedral symmetric_group cycle path complete": "integer -> table",
        "direct_product disjoint_union": "table table -> table",
        "order": "table -> integer",
        "compose": "table integer integer -> integer",
        "inverse cliques": "table integer -> integer",
        "irrep_dims": "table -> vector",
        "fourier_power fourier_opnorm": "table vector -> vector",
        "graph6": "string -> table",
        "isomorphic": "table table -> truth",
        "wl_equivalent": "table table integer -> truth",
        "regex": "string string -> language",
        "monoid_size": "language -> integer",
        "accepts": "language vector -> truth",
        "network": "string -> network",
        "pieces activation_regions": "function numeric numeric -> integer",
    }
)
CONSTANTS: Final = _table({"quaternion": "-> table"})
PROPERTIES: Final = _table(
    {"abelian connected bipartite regular": "table -> truth", "star_free commutative r_trivial": "language -> truth"}
)


def _tables(name: str) -> Callable[[Context, Value], Set]:
    def domain(context: Context, size: Value) -> Set:
        tables = Arrays(context, Range(context), (context.size(size),) * 2)
        return Restricted(context, tables, lambda _: context.unknown(f"`{name}`", BOOL))

    return domain


DOMAINS: Final = {name: _tables(name) for name in ("groups", "graphs")}
