"""From a fit to a centrality, with draws that show how far it could be off."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from math import comb

import numpy as np
from scipy.spatial.distance import squareform
from scipy.special import ndtr

from . import _tuning as tuning
from ._edges import weigh
from ._matrices import Eigen, matrix_power, mirrored, perron, typical_edge
from ._model import Fit, network_covariance
from ._prepare import Data

DRAWS = 39  # a 40th falls outside their range 2 times in 40, so that range is a 95% interval


@dataclass(frozen=True)
class Ranking:
    """A unit vector, and two sets of draws with a row for each.

    `repeats` are what fresh samples might give, and `plausible` are what the truth might be.
    """

    centrality: np.ndarray
    repeats: np.ndarray
    plausible: np.ndarray


def from_graph(data: Data, fits: list[Fit], tick: Callable[[], object]) -> Ranking:
    """Rank by the best fit's expected graph, and draw other graphs from the fits' posteriors."""
    # Costs are in error by about a nat for each node, so fits that close share the draws. Each
    # is weighed against the best alone, lest a fit that was reached twice count twice.
    behind = np.array([fit.cost - fits[0].cost for fit in fits[1:]] + [np.inf])
    shares = ndtr(behind / len(data.correlation))
    rng, repeats, plausible = np.random.default_rng(0), [], []
    counts = np.diff(np.round(DRAWS * shares), prepend=0).astype(int)
    for fit, count in zip(fits, counts, strict=True):
        for repeat, graph in islice(_draw_graphs(fit, rng), count):
            repeats.append(perron(repeat))
            plausible.append(perron(graph))
            tick()
    ranking = Ranking(perron(fits[0].edges.mean), np.array(repeats), np.array(plausible))
    return _sharpened(data, fits[0], ranking, rng)


def _draw_graphs(fit: Fit, rng: np.random.Generator) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield an expected graph that a fresh sample might give, and a graph that might be true."""
    edges, pairs = fit.edges, comb(len(fit.scales), 2)
    cautious = weigh(edges.view, tuning.CAUTION * edges.noise, fit.prior)
    # The unlinked pairs show how much of the noise that was allowed for is really in the weights.
    real = np.sqrt(np.average(edges.view**2 / edges.noise, weights=1 - edges.chance))
    spare = (1 - real) * edges.error / np.sqrt(edges.noise)
    stand_in = (squareform(rng.random(pairs)) < edges.chance) * edges.weight
    while True:
        linked = squareform(rng.random(pairs)) < cautious.chance
        normal = squareform(rng.standard_normal(pairs))
        fresh = weigh(stand_in + np.sqrt(edges.noise) * normal, edges.noise, fit.prior)
        yield (
            fresh.chance * (fresh.weight - spare * normal),
            linked * (cautious.weight + np.sqrt(cautious.error) * normal),
        )


def from_correlations(data: Data, fits: list[Fit], tick: Callable[[], object]) -> Ranking:
    """Rank by the strongest entries of the correlations' square root. This is the fallback."""
    # Under a high-pass filter the centrality has little variance, and the inverse is low-pass.
    power = np.sign(mirrored(data.correlation).sum()) / 2

    def rank(eigen: Eigen) -> np.ndarray:
        root = mirrored(matrix_power(eigen, power, data.ridge)).clip(min=0)
        # Without a cap, the centrality gathers on the few pairs that are most alike.
        return perron(root.clip(max=typical_edge(root)) ** 2)

    centrality, root = rank(data.eigen), matrix_power(data.eigen, 1 / 2, data.ridge)
    rng, repeats = np.random.default_rng(0), []
    for _ in range(DRAWS):
        error = rng.standard_normal(root.shape)
        fresh = data.correlation + root @ (error + error.T) @ root / np.sqrt(2 * data.samples)
        size = np.sqrt(np.abs(fresh.diagonal()))
        repeats.append(rank(np.linalg.eigh(fresh / np.outer(size, size))))
        tick()
    # The graphs are other readings of the same data, so their distance stands for the bias.
    by_graphs = np.array([perron(fit.edges.mean) for fit in fits])
    bias = np.sqrt(np.mean((centrality - by_graphs) ** 2))
    plausible = np.array(repeats) + bias * rng.standard_normal(np.shape(repeats))
    return Ranking(centrality, np.array(repeats), plausible)


def _sharpened(data: Data, fit: Fit, ranking: Ranking, rng: np.random.Generator) -> Ranking:
    """Pull a ranking towards the bottom eigenvector, if that is where the filter has put it.

    That eigenvector is then nearly exact, which one variance for the whole graph cannot express.
    With drivers it is not, since any error in their loadings moves it.
    """
    if fit.loadings.size:
        return ranking
    spectrum, vectors = np.linalg.eigh(network_covariance(data, fit))
    if np.abs(ranking.centrality @ vectors).argmax() > 0:
        return ranking
    # Its sampling error lies along the other eigenvectors, and its scales have errors of their own.
    blur = max(spectrum[0] - data.ridge, 0) * spectrum[1:] / data.samples
    leaks = blur / ((spectrum[1:] - spectrum[0]) ** 2 + blur + 1e-300)
    bottom, others = np.abs(vectors[:, 0]), vectors[:, 1:] * np.sqrt(leaks)
    variance = np.sum(others**2, axis=1) + (tuning.LEAST_ERROR * bottom) ** 2
    rival = ranking.plausible.var(axis=0)
    share = rival / (rival + variance + 1e-300)

    normal = rng.standard_normal(ranking.repeats.shape)
    fresh = bottom * (1 + normal / np.sqrt(data.samples)) + normal[::-1, 1:] @ others.T
    centrality = share * bottom + (1 - share) * ranking.centrality
    repeats = share * fresh + (1 - share) * ranking.repeats
    return Ranking(centrality / np.linalg.norm(centrality), repeats, ranking.plausible)
