"""What a noisy view of the adjacency matrix says about each pair, by empirical Bayes."""

from dataclasses import dataclass

import numpy as np

from . import _tuning as tuning


@dataclass(frozen=True)
class Prior:
    """A spike-and-slab prior on the graph.

    The odds of a link are the product of the two nodes' `propensity`. A link's weight is normal,
    with mean 1 and variance `spread`.
    """

    propensity: np.ndarray
    spread: float

    @property
    def uneven(self) -> bool:
        """Tell whether the weights differ by more than the error that is always allowed for."""
        return self.spread > tuning.LEAST_ERROR**2

    def odds(self) -> np.ndarray:
        """Return every pair's odds of a link."""
        odds = np.outer(self.propensity, self.propensity)
        np.fill_diagonal(odds, 0)
        return odds


@dataclass(frozen=True)
class Edges:
    """The posterior of a graph, given a `view` of it with variance `noise`.

    A pair is linked with this `chance`, and then has this `weight`, give or take `error` squared.
    `evidence` is the logarithm of the Bayes factor against the graph with no edges.
    """

    view: np.ndarray
    noise: np.ndarray
    chance: np.ndarray
    weight: np.ndarray
    error: np.ndarray
    evidence: float

    @property
    def mean(self) -> np.ndarray:
        """Return the expected adjacency matrix."""
        return self.chance * self.weight

    @property
    def variance(self) -> np.ndarray:
        """Return the variance of each of its entries."""
        return self.chance * ((1 - self.chance) * self.weight**2 + self.error)


def typical_propensity(nodes: int) -> float:
    """Return the propensity that gives a node the degree which we expect before seeing data."""
    return float(np.sqrt(tuning.PRIOR_DEGREE / (nodes + tuning.PRIOR_DEGREE)))


def weigh(view: np.ndarray, noise: np.ndarray, prior: Prior) -> Edges:
    """Apply Bayes' rule to every pair."""
    odds, evidence = _update_odds(view, noise, prior.odds(), prior.spread)
    trust = prior.spread / (noise + prior.spread)
    weight = (1 + trust * (view - 1)).clip(min=0)
    return Edges(view, noise, odds / (1 + odds), weight, trust * noise, float(evidence.sum()) / 2)


def faint_nodes(edges: Edges, prior: Prior) -> np.ndarray:
    """Mark the nodes whose pairs are likelier if the node is a hub, with equally faint edges."""
    view, noise, gain, odds = edges.view, edges.noise, tuning.FAINT_EDGE, prior.odds()
    as_hub = odds * prior.propensity.max() / prior.propensity
    faint = _update_odds(view / gain, noise / gain**2, as_hub, tuning.LEAST_ERROR**2)[1]
    return faint > _update_odds(view, noise, odds, prior.spread)[1]


def _update_odds(
    view: np.ndarray, noise: np.ndarray, before: np.ndarray, spread: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return the odds of each link given its view, and each column's log Bayes factor."""
    linked = noise + spread
    # Only a high view is evidence of a link, however widely the weights are spread.
    high = view.clip(min=0) ** 2
    exponent = (high / noise - (high - 2 * view + 1) / linked) / 2
    capped = exponent.clip(-300, 300)
    odds = before * np.sqrt(noise / linked) * np.exp(capped)
    evidence = np.log((1 + odds) / (1 + before)) + (exponent - capped).clip(min=0)
    return odds, evidence.sum(axis=0)


def learn(edges: Edges, prior: Prior) -> tuple[Prior, float]:
    """Take one step of expectation-maximisation. Returns the prior, and the links' mean view."""
    precision = 1 / (edges.noise + prior.spread)
    say = edges.chance * precision + 1e-300
    mean = float(within_a_step(np.vdot(say, edges.view) / say.sum()))
    say *= precision
    spread = np.vdot(say, (edges.view - mean) ** 2 - edges.noise) / say.sum() / mean**2

    # One pseudo-count pulls each node's propensity towards the typical one.
    odds = prior.odds()
    exposure = (odds / (1 + odds)).sum(axis=1) / prior.propensity
    propensity = (edges.chance.sum(axis=1) + 1) / (exposure + 1 / typical_propensity(len(odds)))
    # Both ends of every pair move at once, so each goes half way.
    propensity = np.sqrt(propensity * prior.propensity)
    return Prior(propensity, max(float(spread), tuning.LEAST_ERROR**2)), mean


def cavity(edges: Edges) -> tuple[np.ndarray, float]:
    """Return a guess at the graph that is free of the view's own noise, and the guess's variance.

    This is the Onsager correction. Without it the next round would count that noise as evidence.
    """
    variance, pairs = edges.variance, edges.view.size - len(edges.view)
    echo = min(np.sum(variance / edges.noise) / pairs, tuning.STEP)
    return (edges.mean - echo * edges.view) / (1 - echo), variance.sum() / pairs / (1 - echo)


def within_a_step(factors: np.ndarray) -> np.ndarray:
    """Limit the factors by which one round changes something."""
    return np.clip(factors, 1 / tuning.LARGEST_STEP, tuning.LARGEST_STEP)
