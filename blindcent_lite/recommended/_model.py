"""The model, its objective, and one round of the iteration that minimises it.

In the right units the covariance is f(A) + F Fᵀ + Ψ: a function of a sparse graph, a few hidden
drivers, and sensor noise. The objective is the data's description length in nats,

    cost = −log Σ_A p(A) p(data | A, f, F, Ψ, units) + charges for F, Ψ and A's density.

The likelihood is expanded to second order about a guess at A, which makes it a sum of squared
residuals, and the sum over graphs is approximated by expectation propagation.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.polynomial.chebyshev import chebvander

from . import _tuning as tuning
from ._edges import Edges, Prior, cavity, faint_nodes, learn, weigh, within_a_step
from ._matrices import leading, matrix_power, mirrored
from ._prepare import Data
from ._sensors import evened, refit_sensors, sensor_noise


@dataclass(frozen=True)
class Fit:
    """The state of the iteration.

    Attributes
    ----------
    guess, variance
        The graph that the next round expands about, and the variance of its entries.
    scales
        The columns' standard deviations in the model's units.
    loadings
        Nodes × drivers, for standardised columns. The next round uses at most `most_drivers`.
    noise_shares
        How much more of each column's variance is sensor noise than is typical. None if the
        sensors are taken to be equally good.
    steep
        Whether a few components are taken to dwarf the rest, so that a first-order expansion fails.
    misfit
        The mean squared residual, in units of what sampling and the doubtful edges explain.
    """

    edges: Edges
    prior: Prior
    guess: np.ndarray
    variance: float
    scales: np.ndarray
    loadings: np.ndarray
    most_drivers: int
    noise_shares: np.ndarray | None = None
    steep: bool = False
    cost: float = np.inf
    misfit: float = np.inf

    @property
    def faded(self) -> bool:
        """Tell whether the edges save under a nat for each node. The cost flatters such a graph."""
        return self.edges.evidence < len(self.scales)

    @cached_property
    def faint(self) -> np.ndarray:
        """Mark the nodes whose edges seem too faint to have been counted."""
        return faint_nodes(self.edges, self.prior)


def driver_charge(data: Data) -> float:
    """Return the nats charged for one driver. The second term is for what pure noise would gain."""
    nodes = len(data.correlation)
    return tuning.DRIVER_CHARGE * nodes * (np.log(data.samples) + nodes / data.samples)


def most_drivers(nodes: int) -> int:
    """Limit the drivers to what the pairs of so many nodes can identify."""
    return min(tuning.MOST_DRIVERS, nodes // 3)


def network_covariance(data: Data, fit: Fit) -> np.ndarray:
    """Return the covariance in the model's units, less the drivers and unequal sensor noise."""
    own = (data.correlation - fit.loadings @ fit.loadings.T) * np.outer(fit.scales, fit.scales)
    return own - np.diag(sensor_noise(fit.scales, fit.noise_shares, data.ridge))


def improve(data: Data, fit: Fit) -> Fit:
    """Run one round: fit the filter and the drivers, then read the graph from the residuals."""
    nodes, samples = len(data.correlation), data.samples
    eigenvalues, vectors = np.linalg.eigh(fit.guess)
    basis, covariance = _curve_basis(eigenvalues, fit.variance), network_covariance(data, fit)
    if fit.steep:
        covariance -= _leakage(data, fit.scales, vectors)
    observed = np.einsum("ij,ij->j", vectors, covariance @ vectors).clip(min=data.ridge / 2)
    levels = _smooth(basis, observed, np.ones(nodes), samples)

    weighted, root = vectors, vectors * np.sqrt(levels)
    if fit.noise_shares is not None:
        weighted = evened(vectors, levels, sensor_noise(fit.scales, fit.noise_shares, data.ridge))
    quality = np.einsum("ij,ij->i", weighted, vectors)
    driven = fit.loadings * fit.scales[:, None]
    rotated = weighted.T @ (covariance + driven @ driven.T - root @ root.T) @ weighted
    rotated += np.diag(levels)

    # Where an error in the guess would move the residuals most, a driver is hardest to see.
    logs = np.log1p(samples * fit.variance * _slopes(eigenvalues, levels, levels) ** 2)
    doubt = np.exp(logs.mean(axis=0) / 2 - logs.mean() / 4)
    # The levels and the drivers compete for the same variance, so refit each given the other.
    residuals, directions, _ = _remove_drivers(data, rotated, levels, doubt, fit.most_drivers)
    observed, free = _refit_levels(levels, residuals, directions)
    curve = _smooth(basis, observed, free, samples)
    # Follow the observed levels as far as they leave the curve by more than chance explains.
    departure = np.log(observed / curve)
    excess = np.mean(free * departure**2) / 2 / max(np.mean(residuals**2), 1 / samples) - 1
    levels = curve * np.exp(departure * (1 - 1 / (1 + free * max(excess, 0))))
    residuals, directions, strengths = _remove_drivers(
        data, rotated, levels, doubt, fit.most_drivers
    )
    root, drivers = vectors * np.sqrt(levels), len(strengths)
    loadings = (np.sqrt(levels) * doubt)[:, None] * directions * np.sqrt(strengths)
    loadings = np.linalg.solve(weighted.T * fit.scales, loadings)

    slopes = _slopes(eigenvalues, curve, levels)
    inflation = 1 + samples * fit.variance * slopes**2
    squares = samples * np.sum(residuals**2 / inflation)
    misfit = float(squares / ((nodes - drivers) * (nodes - drivers + 1)))
    if fit.noise_shares is not None:  # the shares are n more parameters, and each hides a residual
        misfit *= 1 + 2 / nodes
    # A large misfit means that the expansion is poor, so the residuals are trusted less.
    precision = samples * fit.variance / max(misfit / tuning.MOST_MISFIT**2, 1)
    shrinkage = 1 + precision * slopes**2
    # The most likely error is shrunk towards 0. Dividing by the share resolved undoes that.
    error = vectors @ (precision * slopes * residuals / shrinkage) @ vectors.T
    resolved = vectors**2 @ (1 - 1 / shrinkage) @ (vectors**2).T
    # The drivers took their directions out of the residuals, and the errors along them too.
    spared = 1 - np.sum((vectors @ directions) ** 2, axis=1)
    resolved = (resolved * np.outer(spared, spared)).clip(1e-9, 1 - 1e-9)
    view = fit.guess + error / (resolved * np.outer(quality, quality))
    np.fill_diagonal(view, 0)
    worth = quality**2 * data.presence
    noise = fit.variance * (1 / resolved - 1) / np.outer(worth, worth)
    edges = weigh(view, noise.clip(min=tuning.LEAST_ERROR**2), fit.prior)

    # Residuals that the graph is mending count for less here, or both steps would overshoot.
    whitener, residuals = weighted / (np.sqrt(levels) * doubt), residuals / np.outer(doubt, doubt)
    scales, shares, charge = refit_sensors(
        fit.scales, fit.noise_shares, root, whitener, residuals, samples / max(misfit, 1)
    )
    # A complete graph is much like a driver, and so is a leak. Each pays half a driver's charge.
    charge += (drivers + (edges.chance.mean() + fit.steep) / 2) * driver_charge(data)
    cost = (squares + np.log(inflation).sum()) / 4 + _graph_cost(fit, edges) + charge

    prior, unit = learn(edges, fit.prior)
    guess, variance = cavity(edges)
    guess = fit.guess + tuning.STEP * (guess / unit - fit.guess)
    # A run that never settles doubles rounding errors each round, and would give each machine its
    # own answer. Keeping ten binary digits wipes them out.
    fraction, exponent = np.frexp(guess)
    guess = np.ldexp(np.round(np.ldexp(fraction, 10)), exponent - 10)
    variance = fit.variance + tuning.STEP * (variance / unit**2 - fit.variance)
    scales /= np.sqrt(levels.mean())
    moved = Fit(
        edges, prior, guess, variance, scales, loadings, fit.most_drivers, shares, fit.steep
    )
    return replace(moved, cost=float(cost), misfit=misfit)


def drivers_alone(data: Data) -> tuple[float, np.ndarray]:
    """Return the cost and the loadings of the model with no edges, which is factor analysis."""
    levels = sure = np.ones(len(data.correlation))
    most = most_drivers(len(levels))
    residuals, directions, strengths = _remove_drivers(data, data.correlation, levels, sure, most)
    for _ in range(2 * tuning.ROUNDS * bool(strengths.size)):
        levels = _refit_levels(levels, residuals, directions)[0].clip(min=data.ridge)
        residuals, directions, strengths = _remove_drivers(
            data, data.correlation, levels, sure, most
        )
    squares = data.samples * np.sum(residuals**2)
    cost = squares / 4 + len(strengths) * driver_charge(data)
    return float(cost), directions * np.sqrt(np.outer(levels, strengths))


def _leakage(data: Data, scales: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Return the covariance that each pair of components owes to larger ones.

    An error in the guess tilts a large component, which leaks into the rest at second order. Under
    a steep filter the leak swamps them, and would pass for drivers.
    """
    covariance = matrix_power(data.eigen, 1, data.ridge) * np.outer(scales, scales)
    vectors = vectors[:, np.argsort(-np.einsum("ij,ij->j", vectors, covariance @ vectors))]
    rotated = vectors.T @ covariance @ vectors
    # Cholesky's factor regresses each component on those before. The addition spares small ones.
    added = data.scarcity * np.median(rotated.diagonal()) * np.eye(len(rotated))
    factor = np.linalg.cholesky(rotated + added)
    own = mirrored((factor * factor.diagonal()).T) + np.diag(factor.diagonal() ** 2) - added
    return covariance - vectors @ own @ vectors.T


def _slopes(eigenvalues: np.ndarray, curve: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Return how far an error in the guess moves each residual, to first order."""
    gaps = np.subtract.outer(eigenvalues, eigenvalues)
    slopes = np.subtract.outer(curve, curve) * gaps / (gaps**2 + 1e-12)
    return slopes / np.sqrt(np.outer(levels, levels))


def _curve_basis(eigenvalues: np.ndarray, variance: float) -> np.ndarray:
    """Return Chebyshev polynomials of the eigenvalues, on an axis that pulls outliers in."""
    centred = eigenvalues - np.median(eigenvalues)
    width, blur = np.abs(centred).mean(), np.sqrt(len(centred) * variance)
    axis = np.arcsinh(centred / (width + blur))
    axis = 2 * (axis - axis[0]) / (np.ptp(axis) + 1e-300) - 1
    degree = min(tuning.CURVE_DEGREE, len(axis) // 2)
    # Errors in the guess blur its eigenvalues, and so smooth away the curve's finer bends.
    return chebvander(axis, degree) * (width / (width + blur)) ** np.arange(-1, degree).clip(min=0)


def _smooth(basis: np.ndarray, levels: np.ndarray, say: np.ndarray, samples: float) -> np.ndarray:
    """Fit a curve to the logarithms of the levels, with a penalty on bending."""
    orders = np.arange(basis.shape[1])
    penalty = np.diag(tuning.CURVE_PENALTY * orders**4 * (orders > 1) / samples + 1e-9)
    weighted = basis.T * say
    logs = np.log(levels)
    curve = basis @ np.linalg.solve(weighted @ basis + penalty, weighted @ logs)
    return np.exp(curve.clip(logs.min(), logs.max()))


def _remove_drivers(
    data: Data, rotated: np.ndarray, levels: np.ndarray, doubt: np.ndarray, most: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Whiten the residuals, and remove each of their components that saves more than its charge.

    Returns what is left, and the components' directions and strengths.
    """
    nodes = len(levels)
    residuals = rotated / np.sqrt(np.outer(levels, levels)) - np.eye(nodes)
    if not most:
        return residuals, np.empty((nodes, 0)), np.empty(0)
    sizes = np.outer(doubt, doubt)
    strengths, directions = leading(residuals / sizes, most)
    kept = data.samples * strengths.clip(min=0) ** 2 / 4 > driver_charge(data)
    strengths, directions = strengths[kept], directions[:, kept]
    return residuals - directions * strengths @ directions.T * sizes, directions, strengths


def _refit_levels(
    levels: np.ndarray, residuals: np.ndarray, directions: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Take a Newton step in the levels. Also return the information that drivers leave on each."""
    free = (1 - np.sum(directions**2, axis=1)).clip(min=1e-6) ** 2
    return levels * within_a_step(1 + residuals.diagonal() / free), free


def _graph_cost(fit: Fit, edges: Edges) -> float:
    """Return the nats for exchanging a normal prior about the guess for the sparse prior."""
    view, noise, either = edges.view, edges.noise, edges.noise + fit.variance
    exchange = view**2 / noise - (view - fit.guess) ** 2 / either + np.log(noise / either)
    # The exchange takes the edges' latest move on trust. Charge for it until they settle.
    exchange += (edges.mean - fit.edges.mean) ** 2 / either
    return float(exchange.sum() - exchange.trace()) / 4 - edges.evidence
