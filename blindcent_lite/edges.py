"""Weigh the evidence for every edge by empirical Bayes, and rank the nodes of the result."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components

ROUNDS = 8  # of expectation-maximisation; more changes little
PRIOR_EDGES = 1.5  # imaginary edges that pull each node's appetite towards the average
LEAST_MEAN = 1.5  # standard errors: weaker edges cannot be told from a shift in every pair
DISTORTION = 0.15  # relative variation in edge weights that is blamed on the filter


@dataclass(frozen=True)
class Prior:
    """What edges are like before a pair's own contrast is seen.

    The odds of a link are the product of the two nodes' appetites, and a link's weight is normal
    with this `mean` and `variance`.
    """

    mean: float
    variance: float
    appetite: np.ndarray

    def odds(self) -> np.ndarray:
        """Return every pair's odds of a link."""
        return np.outer(self.appetite, self.appetite) * (1 - np.eye(len(self.appetite)))


@dataclass(frozen=True)
class Edges:
    """An uncertain graph: every pair's expected weight, its variance, and the chance of a link."""

    weights: np.ndarray
    variances: np.ndarray
    chance: np.ndarray

    @property
    def density(self) -> float:
        """Return the expected share of the pairs that are linked."""
        return float(self.chance.sum() / (self.chance.size - len(self.chance)))

    @property
    def could_touch_all(self) -> bool:
        """Tell whether there are enough edges to touch every node."""
        return bool(self.chance.sum() >= len(self.chance))

    @property
    def undecided(self) -> float:
        """Return the share of the expected edges that are expected to be false."""
        return float(np.vdot(self.chance, 1 - self.chance) / self.chance.sum())

    @property
    def unevenness(self) -> float:
        """Return the variance of the edges' weights, relative to their squared mean."""
        if self.weights.sum() < 1:
            return 0.0
        squares = np.sum(self.weights**2 / (self.chance + 1e-300))
        return max(float(squares * self.chance.sum() / self.weights.sum() ** 2 - 1), 0.0)

    @property
    def cut_off(self) -> float:
        """Return the share of the nodes that have edges, but no path to the largest component."""
        sizes = np.sort(np.bincount(connected_components(self.chance > 0.1)[1]))[:-1]
        return float(sizes[sizes > 1].sum() / len(self.chance))

    @property
    def vagueness(self) -> float:
        """Add the share of the squared weight in doubt to the share of the nodes left out."""
        lonely = np.prod(1 - self.chance, axis=1)
        return float(self.variances.sum() / np.sum(self.weights**2) + lonely.mean() + self.cut_off)

    def centrality(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the centrality, and its variance node by node to first order."""
        values, vectors = np.linalg.eigh(self.weights + 1e-9)  # connected, so that it is unique
        centrality, others = np.abs(vectors[:, -1]), vectors[:, :-1]
        push = self.variances @ centrality**2
        # The second term is there because a unit vector cannot move far, whatever the gap.
        stiffness = np.sqrt((values[-1] - values[:-1]) ** 2 + 2 * push.mean())
        return centrality, (others / stiffness @ others.T) ** 2 @ push


def weigh_edges(contrasts: np.ndarray, noise: np.ndarray | float = 1.0) -> Edges:
    """Weigh every edge, with a prior that is learned from the contrasts themselves.

    A pair's contrast is noise, plus a weight if the pair is linked. `noise` is each contrast's
    relative variance.
    """
    pairs = 1 - np.eye(len(contrasts))
    mean = max(float(np.quantile(contrasts[pairs > 0], 0.96)), LEAST_MEAN)
    prior, background = Prior(mean, (0.3 * mean) ** 2, np.full(len(contrasts), 0.3)), 1.0
    for _ in range(ROUNDS):
        edges = posterior(contrasts, background * noise, prior, DISTORTION)
        unlinked = pairs - edges.chance + 1e-12
        background = max(float(np.vdot(unlinked / noise, contrasts**2) / unlinked.sum()), 1.0)
        prior = learn(contrasts, background * noise, prior, edges.chance)
    return edges


def posterior(
    contrasts: np.ndarray, noise: np.ndarray | float, prior: Prior, distortion: float = 0.0
) -> Edges:
    """Apply Bayes' rule to every pair, given the variance of its contrast.

    Relative variation in the weights, up to `distortion`, is taken to be spurious.
    """
    mean, linked = prior.mean, noise + prior.variance
    # Only a high contrast is evidence of a link, however wide the weights are spread.
    high = contrasts.clip(min=0) ** 2
    evidence = high / noise - (high - 2 * mean * contrasts + mean**2) / linked
    odds = prior.odds() * np.sqrt(noise / linked) * np.exp(evidence.clip(-60, 60) / 2)
    chance = odds / (1 + odds)
    genuine = max(prior.variance - (distortion * mean) ** 2, 0)
    weight = (mean + genuine / linked * (contrasts - mean)).clip(min=0)
    variances = chance * ((1 - chance) * weight**2 + prior.variance * noise / linked)
    return Edges(chance * weight, variances, chance)


def learn(
    contrasts: np.ndarray, noise: np.ndarray | float, prior: Prior, chance: np.ndarray
) -> Prior:
    """Fit the prior to the pairs that seem to be linked."""
    say = chance / (noise + prior.variance) + 1e-12
    mean = max(float(np.vdot(say, contrasts) / say.sum()), LEAST_MEAN)
    excess = np.vdot(say, (contrasts - mean) ** 2 - noise) / say.sum()
    odds, appetite = prior.odds(), prior.appetite
    exposure = (odds / (1 + odds)).sum(axis=1) / appetite + PRIOR_EDGES / appetite.mean()
    appetite = ((chance.sum(axis=1) + PRIOR_EDGES) / exposure).clip(1e-3, 30)
    return Prior(mean, max(float(excess), (0.01 * mean) ** 2), appetite)
