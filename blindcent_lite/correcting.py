"""Correct a guessed graph, round by round, until its eigenvectors are the covariance's too."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.polynomial import Chebyshev

from .edges import Edges, Prior, learn, posterior

STRIDE = 0.75  # share of each round's change that is taken; all of it can start an oscillation
SETTLED = 0.01  # relative change in the weights at which to stop
RIDGE = 0.02  # white noise added to the covariance, lest a null vector outweigh all the others
DEGREE = 7  # of the polynomial that stands in for the filter
GOOD_MISFIT = 1.1  # until the misfit is below this, even slow progress is worth a round
WILD_MISFIT = 3  # a misfit beyond this is the guess's fault, and no sign of precise data
LEAST_NOISE = 0.07  # of an edge's weight; with less, faint echoes of the filter pass for edges
UNEVEN = 0.1  # relative variation in the weights that imperfect scales can cause
FIRST_WRONG = 0.3  # share of the first guess's edges that may be wrong, whatever it claims


@dataclass(frozen=True)
class Correction:
    """The graph after one round, and how well the graph before it explained the covariance.

    `misfit` is about 1 if sampling noise explains all that the graph did not. `cost` adds a
    charge for the edges, and so can compare graphs of different sizes. `clarity` is the mean
    weight of an edge, in standard errors.
    """

    edges: Edges
    scales: np.ndarray
    misfit: float
    cost: float
    clarity: float


def corrections(
    correlation: np.ndarray, samples: np.ndarray, edges: Edges, scales: np.ndarray
) -> Iterator[Correction]:
    """Yield corrected graphs until they settle, or have too few edges to touch every node.

    `samples` counts the samples behind each correlation, and `scales` guesses the columns' scales.
    """
    if not edges.could_touch_all:
        return
    typical, pairs = float(np.median(samples)), correlation.size - len(correlation)
    mean, degrees = edges.weights.sum() / edges.chance.sum(), edges.chance.sum(axis=1) + 1
    prior = Prior(mean, (0.2 * mean) ** 2, degrees / np.sqrt(degrees.sum()))
    variance = (edges.variances.sum() / mean**2 + FIRST_WRONG * edges.chance.sum()) / pairs
    weights = edges.weights / mean
    while edges.could_touch_all:
        eigenvalues, vectors = np.linalg.eigh(weights)
        scales = _rescale(correlation, scales, eigenvalues, vectors)
        rotated = vectors.T @ _covariance(correlation, scales) @ vectors
        levels = _levels(eigenvalues, rotated.diagonal())
        residuals, precision = rotated - np.diag(levels), typical / np.outer(levels, levels)
        misfit = float(np.vdot(precision, residuals**2) / pairs)

        # The guess's variance damps a Gauss-Newton step. Dividing by its reach undoes that pair
        # by pair, since weighing the edges will shrink them again.
        slopes = _slopes(eigenvalues, levels, typical)
        pull = variance * precision * slopes / max(misfit / WILD_MISFIT, 1)
        gain = pull / (1 + pull * slopes)
        reach = (vectors**2 @ (gain * slopes) @ (vectors**2).T).clip(1e-6, 1 - 1e-6)
        observed = weights + vectors @ (gain * residuals) @ vectors.T / reach
        noise = (variance * (1 / reach - 1) * typical / samples).clip(min=LEAST_NOISE**2)

        unit = float(np.sqrt(np.median(noise)))
        contrasts, noise = observed / unit, noise / unit**2
        prior = Prior(1 / unit, prior.variance / (prior.mean * unit) ** 2, prior.appetite)
        # Equal weights look uneven by two standard errors of a variance, and by imperfect scales.
        excusable = 4 / np.sqrt(edges.chance.sum()) + (UNEVEN * prior.mean) ** 2
        edges = posterior(contrasts, noise, prior, np.inf if prior.variance < excusable else 0)
        prior = learn(contrasts, noise, prior, edges.chance)
        yield Correction(
            edges, scales, misfit, misfit + 2 * _nats(edges, prior) / pairs, prior.mean
        )

        variance = max(edges.variances.sum() / prior.mean**2 / pairs, 1e-6)
        change = edges.weights / prior.mean - weights
        if np.linalg.norm(change) < SETTLED * np.linalg.norm(weights) and misfit < GOOD_MISFIT:
            return
        weights = weights + STRIDE * change


def _covariance(correlation: np.ndarray, scales: np.ndarray) -> np.ndarray:
    return correlation * np.outer(scales, scales) + RIDGE * np.eye(len(scales))


def _levels(eigenvalues: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """Average the variances over nearly equal eigenvalues, whose eigenvectors are arbitrary."""
    apart = np.subtract.outer(eigenvalues, eigenvalues) / (0.02 * eigenvalues.std())
    near = np.exp(-(apart**2).clip(max=60))
    return near @ variances / near.sum(axis=1)


def _rescale(
    correlation: np.ndarray, scales: np.ndarray, eigenvalues: np.ndarray, vectors: np.ndarray
) -> np.ndarray:
    """Take one Newton step towards the column scales under which these eigenvectors fit best."""
    covariance = _covariance(correlation, scales)
    levels = _levels(eigenvalues, np.einsum("ij,ij->j", vectors, covariance @ vectors))
    curvature = (vectors / levels @ vectors.T) * covariance
    step = np.linalg.solve(curvature + np.eye(len(scales)), 1 - curvature.sum(axis=1))
    scales = scales * np.exp(step.clip(-0.3, 0.3))
    return scales / np.sqrt(np.mean(scales**2))


def _slopes(eigenvalues: np.ndarray, levels: np.ndarray, samples: float) -> np.ndarray:
    """Fit a smooth curve to the levels, and return its slope between every two eigenvalues."""
    orders, ends = np.arange(min(DEGREE, len(levels) // 3) + 1), eigenvalues[[0, -1]]
    terms = np.transpose([Chebyshev.basis(order, ends)(eigenvalues) for order in orders])
    # A light penalty on bending keeps the curve tame across a wide spectral gap.
    bending = np.diag(0.1 * orders**2 * (orders > 1) / np.sqrt(samples / 2))
    equations = np.vstack([terms / levels[:, None], bending])
    target = np.concatenate([np.ones(len(levels)), np.zeros(len(orders))])
    curve = Chebyshev(np.linalg.lstsq(equations, target, rcond=None)[0], ends)
    fitted = curve(eigenvalues)
    rise, run = np.subtract.outer(fitted, fitted), np.subtract.outer(eigenvalues, eigenvalues)
    tangent = np.tile(curve.deriv()(eigenvalues), (len(levels), 1))
    return np.divide(rise, run, out=tangent, where=np.abs(run) > 1e-6)


def _nats(edges: Edges, prior: Prior) -> float:
    """Measure how much it takes to write the graph down, counting each pair twice."""
    odds = prior.odds()
    links = np.log1p(odds).sum() - np.vdot(edges.chance, np.log(odds + 1e-300))
    return float(links + edges.chance.sum() * np.log1p(prior.variance) / 2)
