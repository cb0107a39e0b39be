"""The truth that the estimators aim at: eigenvector centrality of a known graph."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.linalg import ArpackNoConvergence, eigsh, spsolve

from .graphs import Graph, labelled_adjacency

DENSE_LIMIT = 150  # nodes, beyond which an iterative solver is quicker


def eigenvector_centrality(graph: Graph) -> pd.Series:
    r"""Compute the leading eigenvector of a graph's adjacency matrix.

    The centrality :math:`u` solves

    .. math:: A u = \lambda_1 u,

    where :math:`\lambda_1` is the largest eigenvalue of the adjacency matrix :math:`A`. So each
    node's score is in proportion to the weighted sum of its neighbours' scores.

    Parameters
    ----------
    graph : networkx graph, or dense or sparse matrix of shape (nodes, nodes)
        Connected and undirected. Edge weights are used, and must not be negative.

    Returns
    -------
    Series of shape (nodes,)
        Of unit length and without negative entries, in node order.

    References
    ----------
    P. Bonacich, "Factoring and weighting approaches to status scores and clique identification",
    Journal of Mathematical Sociology, 1972, as cited by Roddenberry and Segarra.

    Examples
    --------
    >>> import networkx as nx
    >>> eigenvector_centrality(nx.path_graph(3)).round(3).tolist()
    [0.5, 0.707, 0.5]
    """
    matrix, labels = labelled_adjacency(graph)
    value, vector = leading_pair(matrix, np.ones(len(labels)))
    vector = np.abs(vector)
    # Rounding swamps tiny entries, so solve their rows of A u = λ u given the large ones.
    tiny = vector < 1e-8 * vector.max()
    if tiny.any():
        system = value * sparse.eye_array(tiny.sum()) - matrix[tiny][:, tiny]
        vector[tiny] = np.abs(spsolve(system.tocsc(), matrix[tiny][:, ~tiny] @ vector[~tiny]))
    return pd.Series(vector / np.linalg.norm(vector), index=labels, name="centrality")


def leading_pair(matrix: Graph, start: np.ndarray) -> tuple[float, np.ndarray]:
    """Return a symmetric matrix's largest eigenvalue, and its eigenvector nearest to `start`."""
    if len(start) <= DENSE_LIMIT:
        values, vectors = np.linalg.eigh(matrix.toarray() if sparse.issparse(matrix) else matrix)
        # Twin clusters joined by a long path tie to rounding error; weigh them evenly.
        leading = vectors[:, values >= values[-1] * (1 - 1e-11)]
        return values[-1], leading @ (start @ leading)
    # ARPACK stops too soon on tiny eigenvalues, so divide by a bound on them.
    bound = abs(matrix).sum(axis=1).max()
    try:
        values, vectors = eigsh(matrix / bound, k=1, which="LA", v0=start, maxiter=100)
    except ArpackNoConvergence:  # a tiny gap, as on a long path: invert just above the spectrum
        values, vectors = eigsh(matrix / bound, k=1, sigma=1 + 1e-9, v0=start)
    return values[0] * bound, vectors[:, 0]
