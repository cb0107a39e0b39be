"""Where a run of rounds begins: a first reading of the correlations, or a change to another fit."""

from dataclasses import replace

import numpy as np
from scipy.stats import median_abs_deviation

from . import _tuning as tuning
from ._edges import Prior, cavity, learn, typical_propensity, weigh
from ._matrices import matrix_power, perron, typical_edge
from ._model import Fit
from ._prepare import Data


def from_logarithm(data: Data, sign: int, drivers: int) -> Fit:
    """Read a first graph from the logarithm of the correlations, less their top components.

    The sign is 1 if linked nodes are taken to move together, and −1 if apart.
    """
    (spectrum, vectors), nodes = data.eigen, len(data.correlation)
    kept = spectrum.clip(max=spectrum[-1 - drivers])
    loadings = (vectors * np.sqrt(spectrum - kept))[:, nodes - drivers :]
    view = sign * vectors * np.log(kept.clip(min=0) + data.ridge * data.scarcity) @ vectors.T
    return _first_fit(view, np.ones(nodes), loadings)


def as_steep(data: Data) -> Fit:
    """Read a first graph from the logarithm too, but in units that suit a steep low-pass filter.

    What the other columns leave unexplained is then about equal for every node.
    """
    scales = np.sqrt(matrix_power(data.eigen, -1, data.ridge).diagonal())
    scales /= np.sqrt(np.mean(scales**2))
    spectrum, vectors = np.linalg.eigh(data.correlation * np.outer(scales, scales))
    spectrum = spectrum.clip(min=data.ridge)
    view = vectors * np.log(spectrum + np.median(spectrum)) @ vectors.T
    return replace(_first_fit(view, scales, vectors[:, :0]), steep=True)


def from_opposites(data: Data) -> Fit:
    """Link the most negative correlations. A logarithm would stress the floor of a notch."""
    return _first_fit(-data.correlation, np.ones(len(data.correlation)), data.correlation[:, :0])


def _first_fit(view: np.ndarray, scales: np.ndarray, loadings: np.ndarray) -> Fit:
    nodes, drivers = loadings.shape
    # Most pairs are unlinked, so the middle ones measure the noise, and what a driver took away.
    upper = np.triu_indices(nodes, 1)
    error = median_abs_deviation(view[upper], scale="normal") + 1e-9
    if drivers:
        view -= np.median(view[upper])
    np.fill_diagonal(view, 0)

    prior = Prior(np.full(nodes, typical_propensity(nodes)), tuning.FIRST_DOUBT**2)
    unit = max(typical_edge(view), error)
    for _ in range(tuning.ROUNDS):
        edges = weigh(view / unit, np.full_like(view, (error / unit) ** 2), prior)
        learned, mean = learn(edges, prior)
        prior, unit = replace(prior, propensity=learned.propensity), max(unit * mean, error)
    return _in_doubt(Fit(edges, prior, *cavity(edges), scales, loadings, drivers))


def _in_doubt(fit: Fit) -> Fit:
    """Allow that some of the edges and weights are wrong, however sure the fit is of them."""
    variance = fit.variance + tuning.FIRST_DOUBT * fit.edges.chance.mean()
    return replace(fit, variance=variance, prior=replace(fit.prior, spread=tuning.FIRST_DOUBT**2))


def _restarted(fit: Fit, guess: np.ndarray) -> Fit:
    """Keep the scales and the drivers, and start again from another graph."""
    degrees = guess.sum(axis=0).clip(min=0) + 1
    prior = replace(fit.prior, propensity=degrees / np.sqrt(degrees.sum()))
    # A matrix of 0s and 1s can repeat an eigenvalue, and rounding would then pick the eigenvectors.
    return _in_doubt(replace(fit, guess=guess + 1e-4 * fit.edges.view, prior=prior))


def complement(fit: Fit) -> Fit:
    """Exchange the linked and the unlinked pairs."""
    return _restarted(fit, 1 - np.eye(len(fit.scales)) - fit.edges.chance)


def filled_in(fit: Fit) -> Fit:
    """Add edges among the hubs. A dense core can pass for a driver, or for a steeper filter."""
    centrality, weights = perron(fit.edges.mean), fit.edges.mean
    expected = centrality @ weights @ centrality * np.outer(centrality, centrality)
    absent = 1 - np.eye(len(weights)) - fit.edges.chance
    return _restarted(fit, weights + absent * expected.clip(max=1))


def with_noisy_sensors(fit: Fit) -> Fit:
    """Blame sensor noise wherever all of a node's edges are weak."""
    view, noise = fit.edges.view, fit.edges.noise
    # Start from weak edges everywhere, so as to find those that were too weak to count.
    gain, prior = np.full(len(view), np.sqrt(tuning.FAINT_EDGE)), _in_doubt(fit).prior
    for _ in range(2 * tuning.ROUNDS):
        unit = np.outer(gain, gain)
        edges = weigh(view / unit, noise / unit**2, prior)
        prior = replace(prior, propensity=learn(edges, prior)[0].propensity)
        gain = np.sqrt(
            gain * (np.sum(edges.chance * view.clip(min=0), 0) + gain) / (edges.chance @ gain + 1)
        )
    # The gains would overstate the noise under a strong filter, so the shares start from 0.
    return _restarted(replace(fit, edges=edges, noise_shares=np.zeros(len(view))), edges.mean)


def without_a_driver(fit: Fit) -> Fit:
    """Hand back to the graph the mix of drivers that is most like its degrees."""
    return _without_mix(fit, fit.edges.mean.sum(axis=0) @ fit.loadings)


def with_a_cluster(fit: Fit) -> Fit:
    """Exchange the most local mix of drivers for links among the nodes that it moves."""
    driven = fit.loadings * fit.scales[:, None]
    basis = np.linalg.qr(driven).Q
    # From each node, climb towards the most skewed mix: one that lifts a few nodes and no others.
    mixes = basis @ basis.T
    for _ in range(tuning.ROUNDS):
        mixes = basis @ (basis.T @ mixes**2)
        mixes /= np.linalg.norm(mixes, axis=0) + 1e-300
    local = mixes[:, np.sum(mixes**3, axis=0).argmax()]
    membership = (local / np.sum(local**3)).clip(0, 1)
    cluster = np.outer(membership, membership) - np.diag(membership**2)
    fewer = _without_mix(fit, np.linalg.lstsq(driven, local)[0])
    return _restarted(fewer, np.maximum(fit.edges.mean, cluster))


def _without_mix(fit: Fit, mix: np.ndarray) -> Fit:
    loadings = fit.loadings @ np.linalg.svd(mix[None]).Vh[1:].T
    return replace(fit, loadings=loadings, most_drivers=loadings.shape[1])
