import random

import networkx as nx
import pytest
from structure_tools import truth, value

from lemmacheck.claims.errors import InputError
from lemmacheck.claims.theories import adjacency
from lemmacheck.counterexamples.structures import zoo

ATLAS = [graph for graph in nx.graph_atlas_g() if 1 <= len(graph) <= 6]


def ours(graph):
    return adjacency.from_edges(len(graph), graph.edges)


def text(graph):
    return f'graph6("{nx.to_graph6_bytes(graph, header=False).decode().strip()}")'


def shuffled(graph, seed):
    image = random.Random(seed).sample(range(len(graph)), len(graph))
    return adjacency.from_edges(len(graph), ((image[u], image[v]) for u, v in graph.edges))


def test_the_representatives_are_those_of_the_atlas():
    for order in range(1, 7):
        found = [adjacency.from_code(order, code) for code in adjacency.representatives(order)]
        expected = [ours(graph) for graph in ATLAS if len(graph) == order]
        assert len(found) == len(expected)
        assert all(sum(adjacency.isomorphic(graph, other) for other in found) == 1 for graph in expected)


def test_invariants_agree_with_networkx():
    for graph in ATLAS:
        sizes = [len(clique) for clique in nx.enumerate_all_cliques(graph)]
        assert [adjacency.cliques(ours(graph), k) for k in range(1, 8)] == [sizes.count(k) for k in range(1, 8)]
        assert adjacency.connected(ours(graph)) == nx.is_connected(graph)
        assert adjacency.bipartite(ours(graph)) == nx.is_bipartite(graph)


def test_colour_refinement_agrees_with_networkx():
    hashes = []
    for graph in map(nx.Graph, ATLAS):
        nx.set_node_attributes(graph, "v", "label")
        hashes.append(nx.weisfeiler_lehman_graph_hash(graph, node_attr="label", iterations=6))
    fingerprints = [adjacency.fingerprint(shuffled(graph, 0)) for graph in ATLAS]
    assert len(set(hashes)) == len(set(fingerprints)) == len(set(zip(hashes, fingerprints, strict=True))) < len(ATLAS)


@pytest.mark.parametrize("seed", range(12))
def test_isomorphism_of_regular_graphs_agrees_with_networkx(seed):
    first, second = (nx.random_regular_graph(3, 8, seed=2 * seed + k) for k in (0, 1))
    assert adjacency.isomorphic(ours(first), ours(second)) == nx.is_isomorphic(first, second)
    assert adjacency.isomorphic(ours(first), shuffled(first, seed))
    assert adjacency.wl_equivalent(ours(first), shuffled(first, seed), 3)


def test_folklore_two_confuses_strongly_regular_graphs_and_three_does_not():
    rook = nx.convert_node_labels_to_integers(nx.cartesian_product(nx.complete_graph(4), nx.complete_graph(4)))
    steps = ((0, 1), (1, 0), (1, 1))
    edges = [(4 * a + b, 4 * ((a + c) % 4) + (b + d) % 4) for a in range(4) for b in range(4) for c, d in steps]
    shrikhande = adjacency.from_edges(16, edges)
    assert [adjacency.wl_equivalent(ours(rook), shrikhande, k) for k in (1, 2, 3)] == [True, True, False]


@pytest.mark.parametrize("order", [1, 2, 5, 13, 64])
def test_graph6_agrees_with_networkx(order):
    graph = nx.gnp_random_graph(order, 0.4, seed=order)
    assert value(f"{text(graph)}[{order}]") == nx.to_numpy_array(graph)[-1].tolist()
    assert value(f"cliques({text(graph)}, 2)") == graph.number_of_edges()


def test_witnesses_are_spelled_as_the_graphs_that_they_are():
    for code in adjacency.representatives(4):
        *names, exact = zoo.spellings(4, code)
        rows = value(exact)
        assert tuple(frozenset(j for j in range(4) if row[j]) for row in rows) == adjacency.from_code(4, code)
        assert all(truth(f"isomorphic({name}, {exact})") for name in names)


@pytest.mark.parametrize(
    ("expression", "graph"),
    [
        ("cycle(5)", nx.cycle_graph(5)),
        ("path(4)", nx.path_graph(4)),
        ("complete(1)", nx.complete_graph(1)),
        ("disjoint_union(complete(3), path(3))", nx.disjoint_union(nx.complete_graph(3), nx.path_graph(3))),
    ],
)
def test_constructors(expression, graph):
    assert value(expression) == nx.to_numpy_array(graph).tolist()


@pytest.mark.parametrize(
    ("proposition", "expected"),
    [
        ("cycle(2) is connected", "undefined"),
        ("[[0, 1], [0, 0]] is connected", "undefined"),
        ("[[1, 1], [1, 0]] is bipartite", "undefined"),
        ("[[0, 2], [2, 0]] is regular", "undefined"),
        ("cliques(path(3), -1) = 0", "undefined"),
        ("wl_equivalent(path(3), path(3), 0)", "undefined"),
        ("cliques(path(3), 0) = 1", True),
        ("isomorphic(path(3), path(4)) or wl_equivalent(cycle(3), cycle(6), 1)", False),
        ("cycle(20) is regular and not (path(20) is regular)", True),
        ("isomorphic(1 - eye(5) - cycle(5), cycle(5))", True),
        ("[[0, 1], [1, 0]] in graphs(2) and not (eye(2) in graphs(2)) and not (path(3) in graphs(2))", True),
        ("count(A is connected for A in graphs(4)) = 38", True),
    ],
)
def test_meaning(proposition, expected):
    assert truth(proposition) == expected


@pytest.mark.parametrize("code", ["", "?", "B", "Bww", "Bx", "B w", "~", "Bé"])
def test_a_damaged_code_is_refused(code):
    with pytest.raises(InputError, match="graph6"):
        truth(f'graph6("{code}") is connected')
