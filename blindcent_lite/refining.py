"""Seek one simple graph that explains the covariance, and trust it as far as it has earned."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from .correcting import Correction, corrections
from .edges import Edges
from .pooling import SCALE_ERROR, Fit, error_shape

TRIAL_ROUNDS = 5  # every start gets these, and only the best goes on
MORE_ROUNDS = 11
FEW_SAMPLES = 10  # for each node
MOST_SAMPLES = 10_000  # no model is exact, so more than these would only reject a good graph
TOLERATED_VAGUENESS = 0.03  # a graph as vague as this gets 1/e of the weight
LEAST_CLARITY = 4  # fainter edges are decided by the appetites, and not by the data
DENSEST_EVEN = 3 / 4  # nearer to complete, a graph's eigenvectors fit any shared swing
MISFIT_BIAS = 0.015  # squared relative error for each unit of misfit, fitted to simulations
MOST_MISFIT_BIAS = 0.15
LEAST_ERROR = 0.01  # relative; the scales and weights are never exact


def refine(fit: Fit, correlation: np.ndarray, samples: np.ndarray) -> Fit:
    """Move a pooled fit towards the best corrected graph, if that is simple and fits the data."""
    best = best_graph(fit, correlation, samples.clip(max=MOST_SAMPLES))
    if best is None:
        return fit
    if not is_credible(best):
        # However clean the guessed graphs looked, none that we can find explains the data.
        least = min(MISFIT_BIAS * max(best.misfit - 1, 0), MOST_MISFIT_BIAS)
        bias = np.maximum(fit.bias, least * error_shape(fit.centrality))
        return fit if fit.cone_leads else replace(fit, bias=bias)
    found, variance = best.edges.centrality()
    dissent = (found - fit.centrality) ** 2
    # Cone selection can be sharper than any graph, when the filter removes the centrality.
    if fit.cone_leads and dissent.sum() > 4 * np.sum(fit.noise + fit.bias):
        return fit
    trust = float(np.exp(-best.edges.vagueness / TOLERATED_VAGUENESS))
    centrality = trust * found + (1 - trust) * fit.centrality
    noise = trust * variance + (1 - trust) * fit.noise
    # Uneven weights can make up for wrong scales, and the first-order variance is optimistic.
    relative = LEAST_ERROR**2 + min(best.edges.unevenness, SCALE_ERROR**2)
    own_bias = variance + relative * error_shape(found)
    bias = trust * own_bias + (1 - trust) * fit.bias + trust * (1 - trust) * dissent
    centrality /= np.linalg.norm(centrality)
    return replace(fit, centrality=centrality, noise=noise, bias=bias, trust=trust)


def is_credible(graph: Correction) -> bool:
    """Tell whether a graph is simple and clear, with a misfit below 1 + two standard errors."""
    # Many edges of free weight prove nothing: the covariance itself has the right eigenvectors.
    even = graph.edges.unevenness < SCALE_ERROR**2
    simple = graph.edges.density <= (DENSEST_EVEN if even else 1 / 2)
    return simple and graph.clarity >= LEAST_CLARITY and graph.misfit <= 1 + 4 / len(graph.scales)


def best_graph(fit: Fit, correlation: np.ndarray, samples: np.ndarray) -> Correction | None:
    """Correct the graphs that a fit guessed, and return the one that costs least."""
    best = _race(fit.starts, correlation, samples)
    few = FEW_SAMPLES * len(correlation)
    if not (best and is_credible(best)) and np.median(samples) > 2 * few:
        # Precise data can pin a few wrong edges in place, which blurred data lets go.
        rough = _race(fit.starts, correlation, samples.clip(max=few))
        if rough:
            best = min(best, _race([(rough.edges, rough.scales)], correlation, samples), key=_cost)
    return best


def _race(
    starts: list[tuple[Edges, np.ndarray]], correlation: np.ndarray, samples: np.ndarray
) -> Correction | None:
    runs = [corrections(correlation, samples, *start) for start in starts]
    trials = [(_last(run, TRIAL_ROUNDS), run) for run in runs]
    best, run = min(trials, key=lambda trial: _cost(trial[0]), default=(None, iter(())))
    best = _last(run, MORE_ROUNDS) or best
    if best and 1 - DENSEST_EVEN < best.edges.density < DENSEST_EVEN:
        # A graph whose degrees are nearly equal has nearly the eigenvectors of its complement.
        absent = 1 - np.eye(len(correlation)) - best.edges.chance
        run = corrections(correlation, samples, Edges(absent, 0 * absent, absent), best.scales)
        best = min(best, _last(run, TRIAL_ROUNDS), key=_cost)
    return best if _cost(best) < np.inf else None


def _last(run: Iterator[Correction], rounds: int) -> Correction | None:
    return next(iter(deque(islice(run, rounds), maxlen=1)), None)


def _cost(correction: Correction | None) -> float:
    return correction.cost if correction and correction.edges.could_touch_all else np.inf
