"""What a noisy view of the adjacency matrix says about each pair, by empirical Bayes."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax

from . import _tuning as tuning
from ._matrices import typical_edge


@dataclass(frozen=True)
class Prior:
    """A spike-and-slab prior on the graph.

    The odds of a link are the product of the two nodes' `propensity`, which is pulled towards the
    `usual` one. A link's weight is normal, with mean 1 and variance `spread`.
    """

    propensity: np.ndarray
    spread: float
    usual: float

    @property
    def uneven(self) -> bool:
        """Tell whether the weights differ by more than the error that is always allowed for."""
        return self.spread > tuning.LEAST_ERROR**2

    def odds(self) -> np.ndarray:
        """Return every pair's odds of a link."""
        return np.outer(self.propensity, self.propensity) - np.diag(self.propensity**2)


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


def first_prior(nodes: int, degree: float) -> Prior:
    """Return the prior that gives each node about this degree."""
    usual = np.sqrt(degree / (nodes + degree))
    return Prior(np.full(nodes, usual), tuning.FIRST_SPREAD**2, usual)


def weigh(view: np.ndarray, noise: np.ndarray, prior: Prior, other: Edges | None = None) -> Edges:
    """Apply Bayes' rule to every pair, given this view and that of any `other` posterior."""
    if other:
        share = noise / (noise + other.noise)
        view, noise = view + share * (other.view - view), share * other.noise
    odds, evidence = _update_odds(view, noise, prior.odds(), prior.spread)
    trust = prior.spread / (noise + prior.spread)
    weight = (1 + trust * (view - 1)).clip(min=0)
    return Edges(view, noise, odds / (1 + odds), weight, trust * noise, float(evidence.sum()) / 2)


def noisy_nodes(edges: Edges, prior: Prior) -> tuple[np.ndarray, np.ndarray]:
    """Weigh a second account of each node: that it is a hub, whose noise has faded all its edges.

    Returns that account's chance, and in the node's column, the chance of each link if it is true.
    """
    gains = np.reshape(tuning.FAINT_EDGES, (-1, 1, 1))
    as_hub = prior.odds() * prior.propensity.max() / prior.propensity
    odds, faint = _update_odds(
        edges.view / gains, edges.noise / gains**2, as_hub, tuning.FAINT_SPREAD**2
    )
    usual = _update_odds(edges.view, edges.noise, prior.odds(), prior.spread)[1]
    # We expect one such node in a table. Any other must have a link, as the graph is connected.
    usual += np.log(faint.size * edges.chance.sum(axis=0).clip(1e-300, 1))
    return (
        1 - softmax([usual, *faint], axis=0)[0],
        np.sum(softmax(faint, axis=0)[:, None] * odds / (1 + odds), axis=0),
    )


def _update_odds(
    view: np.ndarray, noise: np.ndarray, before: np.ndarray, spread: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return the odds of each link given its view, and each column's log Bayes factor."""
    # Only a high view is evidence of a link, however widely the weights are spread.
    high, linked = view.clip(min=0) ** 2, noise + spread
    exponent = (high / noise - (high - 2 * view + 1) / linked) / 2
    odds = before * np.sqrt(noise / linked) * np.exp(exponent.clip(-300, 300))
    evidence = np.log((1 + odds) / (1 + before)) + (exponent - 300).clip(min=0)
    return odds, evidence.sum(axis=-2)


def learn(edges: Edges, prior: Prior) -> tuple[Prior, float]:
    """Take one step of expectation-maximisation. Returns the prior, and the links' mean view."""
    precision, odds = 1 / (edges.noise + prior.spread), prior.odds()
    say = edges.chance * precision + 1e-300
    mean = float(within_a_step(np.vdot(say, edges.view) / say.sum()))
    spread = np.average((edges.view - mean) ** 2 - edges.noise, weights=say * precision) / mean**2
    # One pseudo-count pulls each node's propensity towards the typical one.
    expected = (odds / (1 + odds)).sum(axis=1) + prior.propensity / prior.usual
    # Both ends of every pair move at once, so each goes half way.
    propensity = prior.propensity * np.sqrt((edges.chance.sum(axis=1) + 1) / expected)
    return Prior(propensity, max(float(spread), tuning.LEAST_ERROR**2), prior.usual), mean


def first_edges(view: np.ndarray, error: float) -> tuple[Edges, Prior]:
    """Weigh a view in which the size of a typical edge is not yet known."""
    prior, unit = first_prior(len(view), tuning.PRIOR_DEGREE), max(typical_edge(view), error)
    for _ in range(tuning.WARM_UP):
        edges = weigh(view / unit, np.full_like(view, (error / unit) ** 2), prior)
        learned, mean = learn(edges, prior)
        prior, unit = replace(learned, spread=prior.spread), max(unit * mean, error)
    return edges, prior


def cavity(edges: Edges) -> tuple[np.ndarray, float]:
    """Return a guess at the graph that is free of the view's own noise, and the guess's variance.

    This is the Onsager correction. Without it the next round would count that noise as evidence.
    """
    variance = edges.chance * ((1 - edges.chance) * edges.weight**2 + edges.error)
    pairs = edges.view.size - len(edges.view)
    echo = min(np.sum(variance / edges.noise) / pairs, tuning.MOST_ECHO)
    return (edges.mean - echo * edges.view) / (1 - echo), variance.sum() / pairs / (1 - echo)


def within_a_step(factors: np.ndarray) -> np.ndarray:
    """Limit the factors by which one round changes something."""
    return np.clip(factors, 1 / tuning.LARGEST_STEP, tuning.LARGEST_STEP)
