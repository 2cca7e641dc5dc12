"""Structures that have names, and samples of those that are too many to list."""

import random
from collections.abc import Iterator
from functools import cache
from itertools import combinations
from math import factorial
from typing import Final

from lemmacheck.claims.theories import adjacency
from lemmacheck.claims.theories.adjacency import Adjacency

_LARGEST_GRAPH: Final = 40
_RANDOM_GRAPHS: Final = 60


def groups(order: int) -> Iterator[str]:
    """Products of a cyclic group with a member of each family."""
    for factor in (k for k in range(1, min(order, 128)) if order % k == 0):
        n = order // factor
        named = [f"cyclic({n})"] if factor == 1 or n % factor == 0 else []
        named += [f"{family}({n // k})" for family, k in (("dihedral", 2), ("dicyclic", 4)) if n % k == 0 and n > k + 2]
        named += [f"symmetric_group({k})" for k in (4, 5) if factorial(k) == n]
        named += [f"alternating_group({k})" for k in (4, 5) if factorial(k) == 2 * n]
        yield from (name if factor == 1 else f"direct_product(cyclic({factor}), {name})" for name in named)


def _code(graph: Adjacency) -> int:
    return sum(1 << k for k, (u, v) in enumerate(adjacency.pairs(len(graph))) if u in graph[v])


@cache
def _connected_named(order: int) -> dict[str, Adjacency]:
    path = [(v, v + 1) for v in range(order - 1)]
    edges = {"complete": list(combinations(range(order), 2)), "path": path, "cycle": [*path, (0, order - 1)]}
    names = list(edges)[: 1 if order < 3 else 2 if order == 3 else 3]
    return {f"{name}({order})": adjacency.from_edges(order, edges[name]) for name in names}


@cache
def _named(order: int) -> dict[str, Adjacency]:
    found = {**_connected_named(order), f"0 * complete({order})": adjacency.from_edges(order, ())}
    for size in range(1, order // 2 + 1):
        for first, left in _connected_named(size).items():
            for second, right in _connected_named(order - size).items():
                shifted = (frozenset(u + size for u in around) for around in right)
                found[f"disjoint_union({first}, {second})".replace("complete(3)", "cycle(3)")] = (*left, *shifted)
    return found


@cache
def graphs(order: int) -> list[int]:
    """The codes of the named graphs, of the complete bipartite ones, of some circulants and of some random ones."""
    if order > _LARGEST_GRAPH:
        return []
    dice, pairs = random.Random(order), adjacency.pairs(order)
    sides = ([(u, v) for u, v in pairs if u < size <= v] for size in range(1, order // 2 + 1))
    steps = combinations(range(1, min(order // 2, 6) + 1), 2)
    circulants = ([(u, v) for u, v in pairs if min(v - u, order - v + u) in jumps] for jumps in steps)
    drawn = ([pair for pair in pairs if dice.random() < (k % 9 + 1) / 10] for k in range(_RANDOM_GRAPHS))
    others = (adjacency.from_edges(order, edges) for edges in (*sides, *circulants, *drawn))
    return list(dict.fromkeys(map(_code, (*_named(order).values(), *others))))


def graph6(order: int, code: int) -> str:
    count = order * (order - 1) // 2
    bits = "".join(str(code >> k & 1) for k in range(count + -count % 6))
    return chr(63 + order) + "".join(chr(63 + int(bits[k : k + 6], 2)) for k in range(0, len(bits), 6))


def spellings(order: int, code: int) -> list[str]:
    """A name of an isomorphic graph, if there is one, and then the graph itself."""
    graph = adjacency.from_code(order, code)
    names = [name for name, other in _named(order).items() if adjacency.isomorphic(graph, other)]
    return [*names[:1], f'graph6("{graph6(order, code)}")']
