"""Algorithms on finite simple graphs. A graph is the tuple of its vertices' sets of neighbours, counted from 0."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cache
from itertools import combinations, product
from typing import Final, TypeAlias

from lemmacheck.claims.theories.operations import within

Adjacency: TypeAlias = tuple[frozenset[int], ...]

_MAX_REFINEMENT_WORK: Final = 50_000_000
_MAX_SIFTED_ORDER: Final = 7

#: Colours are numbered once for all graphs, so that those of two graphs can be compared.
_colours: dict[Hashable, int] = {}


def pairs(order: int) -> list[tuple[int, int]]:
    """In the order of graph6, in which those of a smaller graph come first."""
    return [(u, v) for v in range(order) for u in range(v)]


def from_edges(order: int, edges: Iterable[tuple[int, int]]) -> Adjacency:
    neighbours = [set[int]() for _ in range(order)]
    for u, v in edges:
        neighbours[u].add(v)
        neighbours[v].add(u)
    return tuple(map(frozenset, neighbours))


def from_code(order: int, code: int) -> Adjacency:
    """Bit k of the code says whether pair k is an edge."""
    return from_edges(order, (pair for k, pair in enumerate(pairs(order)) if code >> k & 1))


def _colour(signature: Hashable) -> int:
    return _colours.setdefault(signature, len(_colours))


def _refined(graph: Adjacency, colours: Sequence[int]) -> list[int]:
    """Colour refinement, up to and including the first round that splits no class."""
    while True:
        finer = [_colour((colours[v], *sorted(colours[u] for u in around))) for v, around in enumerate(graph)]
        if len(set(finer)) == len(set(colours)):
            return finer
        colours = finer


def _refined_tuples(graph: Adjacency, k: int) -> list[int]:
    """Folklore k-WL: a tuple sees, for each vertex, the k colours of the tuples with that vertex in one place."""
    order = len(graph)
    within(_MAX_REFINEMENT_WORK, order ** (k + 1))
    tuples = list(product(range(order), repeat=k))
    strides = [order**place for place in reversed(range(k))]
    colours = [_colour(("type", *((u == v, u in graph[v]) for u, v in combinations(t, 2)))) for t in tuples]

    def seen_from(position: int, vertices: tuple[int, ...]) -> list[tuple[int, ...]]:
        starts = (position - vertex * stride for vertex, stride in zip(vertices, strides, strict=True))
        lines = (colours[s : s + order * stride : stride] for s, stride in zip(starts, strides, strict=True))
        return sorted(zip(*lines, strict=True))

    while True:
        finer = [_colour((colours[position], *seen_from(position, t))) for position, t in enumerate(tuples)]
        if len(set(finer)) == len(set(colours)):
            return finer
        colours = finer


@cache
def fingerprint(graph: Adjacency, k: int = 1) -> tuple[int, ...]:
    """Equal for two graphs just if folklore k-WL confuses them."""
    return tuple(sorted(_refined(graph, [-1] * len(graph)) if k <= 1 else _refined_tuples(graph, k)))


def wl_equivalent(first: Adjacency, second: Adjacency, k: int) -> bool:
    if fingerprint(first) != fingerprint(second):
        return False
    if k >= len(first):
        return isomorphic(first, second)
    return all(fingerprint(first, j) == fingerprint(second, j) for j in range(2, k + 1))


def isomorphic(first: Adjacency, second: Adjacency) -> bool:
    """Singles out a vertex of the first graph, tries each partner for it, and refines."""

    def extends(left: list[int], right: list[int]) -> bool:
        left, right = _refined(first, left), _refined(second, right)
        if sorted(left) != sorted(right):
            return False
        vertex = next((v for v, colour in enumerate(left) if left.count(colour) > 1), None)
        if vertex is None:
            image = [right.index(colour) for colour in left]
            return all({image[u] for u in around} == second[image[v]] for v, around in enumerate(first))
        partners = (v for v, colour in enumerate(right) if colour == left[vertex])
        return any(extends(_singled_out(left, vertex), _singled_out(right, partner)) for partner in partners)

    return fingerprint(first) == fingerprint(second) and extends([-1] * len(first), [-1] * len(second))


def _singled_out(colours: list[int], vertex: int) -> list[int]:
    return [-1 if v == vertex else colour for v, colour in enumerate(colours)]


@cache
def cliques(graph: Adjacency, size: int) -> int:
    def among(candidates: frozenset[int], wanted: int) -> int:
        if wanted == 1:
            return len(candidates)
        later = (frozenset(u for u in candidates & graph[v] if u > v) for v in candidates)
        return sum(among(rest, wanted - 1) for rest in later if len(rest) >= wanted - 1)

    return among(frozenset(range(len(graph))), size) if size > 0 else 1


def _layers(graph: Adjacency, start: int) -> Iterator[frozenset[int]]:
    """The vertices at distance 0, 1, 2 and so on."""
    seen, layer = set[int](), frozenset([start])
    while layer:
        yield layer
        seen |= layer
        layer = frozenset(u for v in layer for u in graph[v] if u not in seen)


def connected(graph: Adjacency) -> bool:
    return not graph or sum(map(len, _layers(graph, 0))) == len(graph)


def bipartite(graph: Adjacency) -> bool:
    """An odd cycle shows as an edge between two vertices at one distance from some vertex."""
    return not any(graph[v] & layer for start in range(len(graph)) for layer in _layers(graph, start) for v in layer)


@cache
def representatives(order: int) -> list[int]:
    """The codes of some graphs, at least one of each isomorphism class (exactly one up to order 7), sparsest first.

    Every graph is a smaller one with a vertex of least degree added to it.
    """
    if order <= 1:
        return [0]
    found, kept, shift = [], dict[Hashable, list[Adjacency]](), len(pairs(order - 1))
    for smaller in representatives(order - 1):
        degrees = [len(around) for around in from_code(order - 1, smaller)]
        for neighbours in range(2 ** (order - 1)):
            if any(degree + (neighbours >> v & 1) < neighbours.bit_count() for v, degree in enumerate(degrees)):
                continue
            code = smaller | neighbours << shift
            if order <= _MAX_SIFTED_ORDER:
                similar = kept.setdefault(fingerprint(graph := from_code(order, code)), [])
                if any(isomorphic(graph, other) for other in similar):
                    continue
                similar.append(graph)
            found.append(code)
    return sorted(found, key=lambda code: (code.bit_count(), code))
