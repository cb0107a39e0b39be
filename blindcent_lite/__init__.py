"""Find a network's central nodes from signals measured on them, without seeing an edge."""

from importlib import import_module
from typing import Any

from .centrality import eigenvector_centrality
from .estimate import Estimate
from .spectral import cone_centrality, pca_centrality

__all__ = ["Estimate", "cone_centrality", "eigenvector_centrality", "pca_centrality"]

_HOMES = {
    "decompose": "decomposition",
    "estimate_centrality": "recommended",
    "explore": "explorer",
    "read_signals": "reading",
    "robust_centrality": "robust",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)
