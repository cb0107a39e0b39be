"""Find a network's central nodes from signals measured on them, without seeing an edge."""

from .centrality import eigenvector_centrality
from .decomposition import decompose
from .estimate import Estimate
from .explorer import explore
from .reading import read_signals
from .recommended import estimate_centrality
from .robust import robust_centrality
from .spectral import cone_centrality, pca_centrality

__all__ = [
    "Estimate",
    "cone_centrality",
    "decompose",
    "eigenvector_centrality",
    "estimate_centrality",
    "explore",
    "pca_centrality",
    "read_signals",
    "robust_centrality",
]
