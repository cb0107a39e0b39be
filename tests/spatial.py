import networkx as nx

from blindcent_lite.graphs import _connected


def spatial(rng, nodes, radius):
    """Scatter nodes over a square, and link those that are close."""
    return _connected(lambda seed: nx.random_geometric_graph(nodes, radius, seed=seed), rng)
