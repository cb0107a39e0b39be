"""Search for the fit of least cost: race a few starts, then try changes to the winner."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.stats import median_abs_deviation

from . import _tuning as tuning
from ._edges import Prior, cavity, learn, typical_propensity, weigh
from ._model import Fit, driver_charge, improve, most_drivers
from ._prepare import Data
from ._ranking import perron


def search(data: Data, tick: Callable[[], object]) -> list[Fit]:
    """Return the fits that were tried, cheapest first. `tick` is called after each round."""
    nodes, charge = len(data.correlation), driver_charge(data)
    fits: list[Fit] = []

    def run(fit: Fit, rounds: int) -> Fit:
        """Iterate until the cost settles, or is too far behind the best to catch up."""
        # It must trail by more than all the drivers could cost, even if it keeps up its pace.
        hopeless = min(map(_cost, fits)) + tuning.MOST_DRIVERS * charge if fits else np.inf
        for left in reversed(range(rounds)):
            before, fit = fit, improve(data, fit)
            tick()
            pace = abs(fit.cost - before.cost)
            moved = np.linalg.norm(fit.guess - before.guess) / np.linalg.norm(fit.guess)
            settled = max(pace / nodes, float(moved)) < tuning.LEAST_ERROR
            # A wild cost swings so much that its pace means nothing.
            limit = min(hopeless + (left + 1) * pace, tuning.ROUNDS * hopeless)
            if settled or fit.cost > limit:
                break
        return fit

    def attempt(changed: Fit, rounds: int = tuning.ROUNDS) -> Fit:
        """Try a change, run it to the end if it leads, and return the best fit so far."""
        fit = run(replace(changed, cost=np.inf), rounds)
        fits.append(run(fit, tuning.ROUNDS**2) if fit.cost < min(map(_cost, fits)) else fit)
        return min(fits, key=_cost)

    spectrum, vectors = np.linalg.eigh(data.correlation)
    most = most_drivers(nodes)
    ratios = np.array([spectrum[-k] / spectrum[:-k].mean() for k in range(1, most + 1)])
    spikes = int(np.sum(data.samples * (ratios - 1) ** 2 / 4 > charge))
    for sign in (1, -1):
        # Some spikes are the graph's own, so also start with few of them removed, and with none.
        for drivers in sorted({spikes, min(spikes, 2), 0}, reverse=True):
            fits.append(run(start(data, spectrum, vectors, sign, drivers), tuning.ROUNDS))
    fits.sort(key=_cost)
    exact = 1 + tuning.LEAST_ERROR - 2 / nodes  # fitting n scales lowers the misfit by 2/n
    fits[0] = run(fits[0], tuning.ROUNDS**2)
    if fits[0].misfit > exact or fits[0].loadings.size or fits[1].cost < fits[0].cost + charge:
        fits[1] = run(fits[1], tuning.ROUNDS**2)
    best = min(fits, key=_cost)

    if best.misfit > exact or best.loadings.size:
        best = attempt(_filled_in(_without_a_driver(best)), tuning.ROUNDS**2)
    if best.misfit > exact or best.edges.faint_nodes.any():
        best = attempt(_with_suspects(best), tuning.ROUNDS**2)
    if best.misfit > exact:
        best = attempt(replace(best, most_drivers=most))
    while best.loadings.size:
        before, best = best, attempt(_without_a_driver(best))
        if best is before:
            break
    # A dense graph passes for its complement, which has nearly its eigenvectors, with a driver.
    density, before = best.edges.chance.mean(), best
    if density > 1 / 2 or density > 1 / 8 and (best.loadings.size or best.misfit > exact):
        best = attempt(_complement(before), tuning.ROUNDS**2)
        if before.loadings.size:
            best = attempt(_complement(_without_a_driver(before)), tuning.ROUNDS**2)
    # A graph that makes up for a fault in the rest of the fit has a misfit, or uneven weights.
    if best.misfit > exact or best.prior.uneven or best.edges.faint_nodes.any():
        attempt(_with_noisy_sensors(best), tuning.ROUNDS**2)
    return sorted([fit for fit in fits if not fit.faded] or fits, key=_cost)


def start(data: Data, spectrum: np.ndarray, vectors: np.ndarray, sign: int, drivers: int) -> Fit:
    """Read a first graph from the logarithm of the correlations, less their top components.

    The sign is 1 if linked nodes are taken to move together, and −1 if apart.
    """
    nodes = len(spectrum)
    kept = spectrum.clip(max=spectrum[-1 - drivers])
    loadings = (vectors * np.sqrt(spectrum - kept))[:, nodes - drivers :]
    ridge = tuning.RIDGE + tuning.START_RIDGE * nodes / data.samples
    view = sign * vectors * np.log(kept.clip(min=0) + ridge) @ vectors.T

    # Most pairs are unlinked, so the middle ones measure the noise, and what a driver took away.
    upper = np.triu_indices(nodes, 1)
    error = median_abs_deviation(view[upper], scale="normal") + 1e-9
    if drivers:
        view -= np.median(view[upper])
    np.fill_diagonal(view, 0)

    prior = Prior(np.full(nodes, typical_propensity(nodes)), tuning.FIRST_DOUBT**2)
    # A connected graph has about n edges at least, so the n-th highest pair is probably one.
    unit = max(np.quantile(view[upper], 1 - 2 / nodes), error)
    for _ in range(tuning.ROUNDS):
        edges = weigh(view / unit, np.full_like(view, (error / unit) ** 2), prior)
        learned, mean = learn(edges, prior)
        prior, unit = replace(prior, propensity=learned.propensity), max(unit * mean, error)
    return _in_doubt(Fit(edges, prior, *cavity(edges), np.ones(nodes), loadings, drivers))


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


def _complement(fit: Fit) -> Fit:
    """Exchange the linked and the unlinked pairs."""
    return _restarted(fit, 1 - np.eye(len(fit.scales)) - fit.edges.chance)


def _with_suspects(fit: Fit) -> Fit:
    """Link each pair that stands out from 0. Missing edges can hide each other's full weight."""
    return _restarted(fit, np.maximum(fit.edges.mean, fit.edges.suspects))


def _filled_in(fit: Fit) -> Fit:
    """Add edges among the hubs. A dense core can pass for a driver, or for a steeper filter."""
    centrality, weights = perron(fit.edges.mean), fit.edges.mean
    expected = centrality @ weights @ centrality * np.outer(centrality, centrality)
    absent = 1 - np.eye(len(weights)) - fit.edges.chance
    return _restarted(fit, weights + absent * expected.clip(max=1))


def _with_noisy_sensors(fit: Fit) -> Fit:
    """Blame sensor noise wherever all of a node's edges are weak."""
    view, noise = fit.edges.view, fit.edges.noise
    # Start from weak edges everywhere, so as to find those that were too weak to count.
    gain, prior = np.full(len(view), np.sqrt(1 / 2)), _in_doubt(fit).prior
    for _ in range(2 * tuning.ROUNDS):
        unit = np.outer(gain, gain)
        edges = weigh(view / unit, noise / unit**2, prior)
        prior = replace(prior, propensity=learn(edges, prior)[0].propensity)
        gain = np.sqrt(
            gain * (np.sum(edges.chance * view.clip(min=0), 0) + gain) / (edges.chance @ gain + 1)
        )
    shares = 1 - (gain / np.median(gain)) ** 2
    noisy = replace(fit, edges=edges, scales=fit.scales / gain, noise_shares=shares)
    return _restarted(noisy, edges.mean)


def _without_a_driver(fit: Fit) -> Fit:
    """Hand back to the graph the mix of drivers that is most like its degrees."""
    overlap = fit.edges.mean.sum(axis=0) @ fit.loadings
    loadings = fit.loadings @ np.linalg.svd(overlap[None]).Vh[1:].T
    return replace(fit, loadings=loadings, most_drivers=loadings.shape[1])


def _cost(fit: Fit) -> float:
    return fit.cost
