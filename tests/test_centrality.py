import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.sparse import csr_array

from blindcent_lite import eigenvector_centrality, graphs


@pytest.mark.parametrize("nodes", [2, 3, 400, 3000])
def test_a_path_gives_half_a_sine_wave(nodes):
    wave = np.sin(np.pi * np.arange(1, nodes + 1) / (nodes + 1))
    assert_allclose(eigenvector_centrality(nx.path_graph(nodes)), wave / np.linalg.norm(wave), 1e-6)


def test_the_tail_of_a_clique_is_positive_and_right_to_its_tip():
    graph = nx.lollipop_graph(20, 20)
    u, matrix = eigenvector_centrality(graph).to_numpy(), nx.to_numpy_array(graph)
    assert (u > 0).all()
    assert_allclose(matrix @ u / u, np.linalg.eigvalsh(matrix)[-1], rtol=1e-6)


def test_twin_cliques_far_apart_share_the_centrality():
    u = eigenvector_centrality(nx.barbell_graph(20, 20)).to_numpy()
    assert_allclose(u, u[::-1], rtol=1e-6)


def test_weights_count_and_labels_survive():
    graph = nx.Graph([("a", "b", {"weight": 3}), ("b", "c", {"weight": 4})])
    u = eigenvector_centrality(graph)
    assert u.index.tolist() == ["a", "b", "c"]
    assert_allclose(u, np.array([3, 5, 4]) / np.sqrt(50))


@pytest.mark.parametrize("nodes", [30, 2500])
def test_every_form_of_a_graph_agrees_with_networkx(nodes):
    graph = graphs.barabasi_albert(nodes, 2, rng=0)
    expected = list(nx.eigenvector_centrality_numpy(graph).values())
    for form in (graph, nx.to_numpy_array(graph), nx.to_scipy_sparse_array(graph)):
        assert_allclose(eigenvector_centrality(form), expected, atol=1e-9)


def test_the_unit_of_the_weights_does_not_matter():
    matrix = graphs.adjacency(graphs.watts_strogatz(400, 4, 0.05, rng=0))
    assert_allclose(eigenvector_centrality(1e-30 * matrix), eigenvector_centrality(matrix), 1e-6)


def test_a_labelled_matrix_is_read_by_label():
    table = nx.to_pandas_adjacency(nx.florentine_families_graph())
    pd.testing.assert_series_equal(
        eigenvector_centrality(table[::-1]), eigenvector_centrality(table)
    )


@pytest.mark.parametrize(
    ("graph", "cause"),
    [
        (nx.Graph([(0, 1), (2, 3)]), "disconnected"),
        (nx.Graph([(0, 1), (1, 2, {"weight": 0})]), "disconnected"),
        (nx.DiGraph([(0, 1), (1, 0)]), "directed"),
        ([[0, 1], [2, 0]], "directed"),
        (csr_array(([1, 1, 1], [1, 1, 0], [0, 2, 3])), "directed"),  # repeated entries add up
        (nx.Graph([("a", "b", {"weight": -1})]), "negative weight between 'a' and 'b'"),
        ([[0, np.nan], [np.nan, 0]], "not finite"),
        (np.ones((2, 3)), "square"),
        (nx.Graph(), "no nodes"),
    ],
)
def test_unsuitable_graphs_are_refused_by_name(graph, cause):
    with pytest.raises(ValueError, match=cause):
        eigenvector_centrality(graph)
