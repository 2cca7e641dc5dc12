"""Graphs. To a claim a graph is its adjacency matrix; to the core it is a relation, read only at pairs i < j.

So every relation is a graph, and a variable that ranges over graphs needs no hypothesis.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Any, Final

from lemmacheck.claims import syntax
from lemmacheck.claims.core.signature import BOOL, INT, Sort, arrow
from lemmacheck.claims.core.terms import TRUE, Term, and_, eq, function, ite, le, lt, named, num, or_
from lemmacheck.claims.lowering.context import Context
from lemmacheck.claims.lowering.sets import Element, Set
from lemmacheck.claims.lowering.values import Array, Mismatch, Value, everywhere, fold_array, in_shape
from lemmacheck.claims.theories import adjacency
from lemmacheck.claims.theories.operations import Operation, within

RELATION: Final = arrow([INT, INT], BOOL)
_MAX_ORDER: Final = 1000


class Graph(Array):
    """A matrix that is known to be a graph. `joins` is asked only about i < j."""

    def __init__(self, order: Term, joins: Callable[[Term, Term], Term]) -> None:
        def above(i: Term, j: Term) -> Term:
            return and_(lt(i, j), joins(i, j))

        super().__init__((order, order), lambda i, j: ite(or_(above(i, j), above(j, i)), 1, 0))
        self.order, self.joins = order, joins

    @cached_property
    def arguments(self) -> tuple[Term, Term]:
        return self.order, function([INT, INT], self.joins)


@lru_cache(maxsize=4096)
def _read(order: int, relation: Callable[[int], Any]) -> adjacency.Adjacency:
    within(_MAX_ORDER, order)
    return adjacency.from_edges(order, ((u, v) for u, v in adjacency.pairs(order) if relation(u + 1)(v + 1)))


def has_edge(code: int, i: int, j: int) -> bool:
    return 1 <= i < j and bool(code >> ((j - 1) * (j - 2) // 2 + i - 1) & 1)


_GRAPH: Final = (INT, RELATION)
_EDGE: Final = Operation("edge", (INT, INT, INT), BOOL, has_edge)
_CLIQUES: Final = Operation("cliques", (*_GRAPH, INT), INT, lambda n, a, k: adjacency.cliques(_read(n, a), k))
_CONNECTED: Final = Operation("connected", _GRAPH, BOOL, lambda n, a: adjacency.connected(_read(n, a)))
_BIPARTITE: Final = Operation("bipartite", _GRAPH, BOOL, lambda n, a: adjacency.bipartite(_read(n, a)))
_ISOMORPHIC: Final = Operation(
    "isomorphic", _GRAPH * 2, BOOL, lambda n, a, m, b: adjacency.isomorphic(_read(n, a), _read(m, b))
)
_WL_EQUIVALENT: Final = Operation(
    "wl_equivalent",
    (*_GRAPH, *_GRAPH, INT),
    BOOL,
    lambda n, a, m, b, k: adjacency.wl_equivalent(_read(n, a), _read(m, b), k),
)

#: False for any two graphs that colour refinement tells apart.
EQUIVALENCES: Final = (_ISOMORPHIC, _WL_EQUIVALENT)
#: Unchanged when the vertices of any one argument are renumbered.
INVARIANTS: Final = (*EQUIVALENCES, _CLIQUES, _CONNECTED, _BIPARTITE)


def coded(order: int, code: int) -> Graph:
    """See `adjacency.from_code`."""
    return Graph(num(order), lambda i, j: _EDGE(num(code), i, j))


@cache
def _as_graph(matrix: Array) -> tuple[Graph, Term]:
    """The graph, and the condition that the square matrix is one."""
    if isinstance(matrix, Graph):
        return matrix, TRUE
    graph = Graph(matrix.shape[0], lambda i, j: eq(matrix.entry(i, j), 1))
    return graph, everywhere(graph.shape, lambda i, j: eq(matrix.entry(i, j), graph.entry(i, j)))


def _graph(context: Context, value: Value) -> Graph:
    graph, is_graph = _as_graph(context.square(value))
    context.require(is_graph)
    return graph


@dataclass(frozen=True, eq=False)
class Graphs(Set):
    order: Term

    @property
    def sort(self) -> Sort:
        return RELATION

    def contains(self, value: Value) -> Term:
        graph, is_graph = _as_graph(self.context.square(value))
        return and_(eq(graph.order, self.order), is_graph)

    def decode(self, term: Term) -> Value:
        graph = Graph(self.order, lambda i, j: named("graph", term(i, j), self.order, term))
        graph.arguments = self.order, term
        return graph

    def adopt(self, value: Value) -> Graph:
        return Graph(self.order, _as_graph(self.context.square(value))[0].joins)

    def encode(self, value: Value) -> list[Term]:
        graph = self.adopt(value)
        return [function([INT, INT], lambda i, j: and_(in_shape(graph.shape, (i, j)), lt(i, j), graph.joins(i, j)))]

    def listed(self) -> list[Element] | None:
        # A sum or a maximum has no other meaning in the core, so it is worth a longer list than a quantifier is.
        most = 5 if isinstance(self.context.node, syntax.Binder) else 3
        if self.order.op != "num" or not 1 <= (order := int(self.order.data)) <= most:
            return None
        return [Element((), coded(order, code), TRUE) for code in range(2 ** len(adjacency.pairs(order)))]


def _cycle(context: Context, size: Value) -> Graph:
    context.require(le(3, order := context.integer(size)))
    return Graph(order, lambda i, j: or_(eq(i + 1, j), and_(eq(i, 1), eq(j, order))))


def _disjoint_union(context: Context, left: Value, right: Value) -> Graph:
    first, second = _graph(context, left), _graph(context, right)
    n = first.order
    return Graph(
        n + second.order,
        lambda i, j: or_(and_(le(j, n), first.joins(i, j)), and_(lt(n, i), second.joins(i - n, j - n))),
    )


@cache
def _from_graph6(text: str) -> Graph:
    digits = text.removeprefix(">>graph6<<")
    bits = "".join(f"{ord(digit) - 63:06b}" for digit in digits)
    if digits and all("?" <= digit <= "~" for digit in digits):
        start, end = (6, 24) if digits[0] == "~" else (0, 6)
        order = int(bits[start:end] or "0", 2)
        count = order * (order - 1) // 2
        if order > 0 and count <= len(bits) - end < count + 6 and "1" not in bits[end + count :]:
            return coded(order, int(bits[end:][::-1] or "0", 2))
    raise Mismatch("this is not the graph6 code of a graph with a vertex", 'a triangle is graph6("Bw")')


def _wl_equivalent(context: Context, left: Value, right: Value, dimension: Value) -> Term:
    return _WL_EQUIVALENT(*_graph(context, left).arguments, *_graph(context, right).arguments, context.size(dimension))


def _cliques(context: Context, value: Value, size: Value) -> Term:
    graph = _graph(context, value)
    context.require(le(0, k := context.integer(size)))
    return _CLIQUES(*graph.arguments, k)


def _regular(context: Context, value: Value) -> Term:
    graph = _graph(context, value)
    total = fold_array("sum", graph)
    return everywhere((graph.order,), lambda v: eq(graph.order * fold_array("sum", graph.row(v)), total))


FUNCTIONS: Final[dict[str, Callable[..., Value]]] = {
    "cycle": _cycle,
    "path": lambda context, n: Graph(context.size(n), lambda i, j: eq(i + 1, j)),
    "complete": lambda context, n: Graph(context.size(n), lambda i, j: TRUE),
    "disjoint_union": _disjoint_union,
    "graph6": lambda context, text: _from_graph6(context.string(text)),
    "isomorphic": lambda context, a, b: _ISOMORPHIC(*_graph(context, a).arguments, *_graph(context, b).arguments),
    "wl_equivalent": _wl_equivalent,
    "cliques": _cliques,
}
PROPERTIES: Final[dict[str, Callable[..., Value]]] = {
    "connected": lambda context, a: _CONNECTED(*_graph(context, a).arguments),
    "bipartite": lambda context, a: _BIPARTITE(*_graph(context, a).arguments),
    "regular": _regular,
}
