"""The few matrix functions that several steps share."""

import numpy as np
from scipy.linalg import eigh
from scipy.sparse.linalg import eigsh


def perron(weights: np.ndarray) -> np.ndarray:
    """Return the centrality of a weighted graph, made connected so that it is unique."""
    nodes = len(weights)
    if nodes < 200:  # then a direct solver is quicker than an iterative one
        return np.abs(eigh(weights + 1e-9, subset_by_index=[nodes - 1] * 2)[1][:, 0])
    ones = np.ones(nodes)
    return np.abs(eigsh(weights + 1e-9, k=1, which="LA", v0=ones, tol=1e-9)[1][:, 0])


def matrix_power(matrix: np.ndarray, power: float, floor: float) -> np.ndarray:
    """Raise a symmetric matrix to a power, taking no eigenvalue to be below the floor."""
    spectrum, vectors = np.linalg.eigh(matrix)
    return vectors * spectrum.clip(min=floor) ** power @ vectors.T


def mirrored(matrix: np.ndarray) -> np.ndarray:
    """Return the symmetric matrix with this upper triangle, and zeros on its diagonal."""
    upper = np.triu(matrix, 1)
    return upper + upper.T
