"""The mathematics of the pooled estimator: undo the filter, weigh the edges, pool the spectrum."""

from dataclasses import dataclass

import numpy as np

from .spectral import cone_scores

POWERS = (1.0, 0.5, 0.25)
ROUNDS = 8  # of expectation-maximisation; more changes little
PRIOR_EDGES = 1.5  # imaginary edges that pull each node's appetite towards the average
SCALE_ERROR = 0.05  # relative error allowed for in each recovered column scale
DOUBTS = np.geomspace(1e-4, 1, 81)  # the squared errors that a guess may turn out to have


@dataclass(frozen=True)
class Root:
    """A power of the rescaled covariance, and that covariance's eigenpairs.

    `scores` is the power with its diagonal removed, in units of its sampling error.
    """

    power: float
    scores: np.ndarray
    spectrum: np.ndarray
    vectors: np.ndarray


@dataclass(frozen=True)
class Pooled:
    """A guess at the centrality after the covariance's eigenvectors have corrected it.

    `weights` says how much of each eigenvector was kept, `doubt` is the guess's estimated squared
    error, and `agreement` is the log-likelihood, per node, of the guess given the spectrum.
    """

    centrality: np.ndarray
    variance: np.ndarray
    weights: np.ndarray
    doubt: float
    agreement: float


@dataclass(frozen=True)
class Fit:
    """The centrality, its standard error, and the share of the spectrum that lies below it."""

    centrality: np.ndarray
    error: np.ndarray
    position: float


def fit(correlation: np.ndarray, samples: np.ndarray) -> Fit:
    """Run every step, given the correlations and the number of samples behind each of them."""
    typical = float(np.median(samples))
    roots = [take_root(correlation, typical, power) for power in POWERS]
    candidates = []
    for sign in (1, -1):
        root = max(roots, key=lambda root: sparsity(sign * root.scores))
        guess, variance = perron(*weigh_edges(sign * root.scores, typical / samples))
        pooled = pool(guess, root, typical)
        candidates.append((pooled.agreement, pooled, root, guess, variance))

    # Cone selection's guess is copied from the spectrum, so it agrees too easily: handicap it.
    root = roots[1]
    guess = np.abs(root.vectors[:, cone_scores(root.vectors).argmax()])
    pooled = pool(guess, root, typical)
    candidates.append((pooled.agreement - 1.2, pooled, root, guess, pooled.variance))

    _, pooled, root, guess, variance = max(candidates, key=lambda candidate: candidate[0])
    centrality = pooled.centrality
    error = np.sqrt(variance + pooled.variance + (SCALE_ERROR * centrality) ** 2)
    level = (root.vectors.T @ centrality) ** 2 @ root.spectrum
    return Fit(centrality, error, float(np.mean(root.spectrum < level)))


def take_root(correlation: np.ndarray, samples: float, power: float) -> Root:
    """Raise the covariance to a power, with column scales that level the result's diagonal.

    An adjacency matrix has a level diagonal, so this recovers the scales lost in standardising.
    """
    spectrum, vectors = _eigenpairs(correlation)
    ridge = 0.002 + 0.02 * len(spectrum) / samples  # a root is infinitely steep at zero
    if power != 1:
        # One Newton step in the logarithm of the scales.
        diagonal = vectors**2 @ (spectrum + ridge) ** power
        slope = vectors**2 @ (2 * power * spectrum * (spectrum + ridge) ** (power - 1))
        scales = np.exp(((diagonal.mean() - diagonal) / slope).clip(-0.5, 0.5))
        spectrum, vectors = _eigenpairs(correlation * np.outer(scales, scales) / np.mean(scales**2))
    level = spectrum + ridge
    matrix = vectors * level**power @ vectors.T
    np.fill_diagonal(matrix, 0)

    # Between eigenvectors j and k the noise is c_j c_k / m, and the root scales it by its slope.
    rise, run = np.subtract.outer(level**power, level**power), np.subtract.outer(level, level)
    tangent = np.tile(power * level ** (power - 1), (len(level), 1))
    slopes = np.divide(rise, run, out=tangent, where=np.abs(run) > 1e-8)
    noise = np.sqrt(spectrum @ slopes**2 @ spectrum / samples) / len(level)
    return Root(power, matrix / noise, spectrum, vectors)


def sparsity(scores: np.ndarray) -> float:
    """Measure how far a few large positive entries stand out from the rest."""
    return float(np.linalg.norm(scores.clip(min=0)) / (np.abs(scores).mean() * len(scores) + 1e-12))


def weigh_edges(
    scores: np.ndarray, noise: np.ndarray | float = 1.0
) -> tuple[np.ndarray, np.ndarray]:
    """Return the posterior mean and variance of every edge weight, by empirical Bayes.

    A pair's score is noise, plus a normally distributed weight if the pair is linked. The prior
    odds of a link are the product of the two nodes' appetites. All of these are learned from the
    scores. `noise` is each score's relative variance.
    """
    nodes = len(scores)
    pairs = 1 - np.eye(nodes)
    mean = max(float(np.quantile(scores[pairs > 0], 0.96)), 1.5)
    spread, background, appetite = (0.3 * mean) ** 2, 1.0, np.full(nodes, 0.3)
    # Only a high score is evidence of a link, however wide the weights are spread.
    squares, high_squares, trust = scores**2, scores.clip(min=0) ** 2, pairs / noise
    for _ in range(ROUNDS):
        unlinked = background * noise
        linked = unlinked + spread
        evidence = high_squares / unlinked - (high_squares - 2 * mean * scores + mean**2) / linked
        prior = np.outer(appetite, appetite) * pairs
        odds = prior * np.sqrt(unlinked / linked) * np.exp(evidence.clip(-60, 60) / 2)
        chance = odds / (1 + odds)
        weight = (mean + spread / linked * (scores - mean)).clip(min=0)
        weight_variance = spread * unlinked / linked

        on, off = chance * trust + 1e-12, (1 - chance) * trust + 1e-12
        mean = max(float(np.vdot(on, scores) / on.sum()), 1.5)
        background = max(float(np.vdot(off, squares) / (pairs - chance + 1e-12).sum()), 1.0)
        excess = np.vdot(on, (scores - mean) ** 2 - background * noise) / on.sum()
        spread = max(float(excess), (0.05 * mean) ** 2)
        exposure = (prior / (1 + prior)).sum(axis=1) / appetite + PRIOR_EDGES / appetite.mean()
        appetite = ((chance.sum(axis=1) + PRIOR_EDGES) / exposure).clip(1e-3, 30)
    return chance * weight, chance * ((1 - chance) * weight**2 + weight_variance)


def perron(weights: np.ndarray, variances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the centrality of an uncertain graph, and its variance to first order."""
    values, vectors = np.linalg.eigh(weights + 1e-9)  # connected, so that the answer is unique
    centrality, others = np.abs(vectors[:, -1]), vectors[:, :-1]
    push = others.T**2 @ (variances @ centrality**2)
    # A unit vector cannot move without limit, however small the eigengap.
    return centrality, others**2 @ (push / ((values[-1] - values[:-1]) ** 2 + 2 * push))


def pool(guess: np.ndarray, root: Root, samples: float) -> Pooled:
    """Keep the parts of a guess that could belong to one eigenvector of the true covariance.

    That eigenvector's eigenvalue, and how far to doubt the guess, are set by maximum likelihood.
    """
    spectrum, nodes = root.spectrum + 1e-6, len(guess)
    parts = root.vectors.T @ guess
    # A null space has an arbitrary basis, so share its part of the guess evenly.
    squares, null = parts**2, root.spectrum < 1e-9
    squares[null] = squares[null].sum() / max(null.sum(), 1)
    levels = spectrum[np.argsort(-squares)[:6], None]

    # The precision with which the data say that sample eigenvector j is no part of the centrality.
    blur = levels * spectrum / samples + (SCALE_ERROR * (levels + spectrum)) ** 2 / nodes
    precision = (levels - spectrum) ** 2 / blur
    slack = np.ones_like(levels)
    for _ in range(15):  # Newton's method: the expected squared parts must add up to one
        leak = 1 / (precision + slack)
        total = leak.sum(axis=1, keepdims=True)
        slack += total * (total - 1) / (leak**2).sum(axis=1, keepdims=True)

    expected = leak + DOUBTS[:, None, None] / nodes
    agreement = -(np.log(expected) + squares / expected).mean(axis=2) / 2
    doubt, level = np.unravel_index(agreement.argmax(), agreement.shape)
    weights = 1 / (1 + precision[level] * DOUBTS[doubt] / nodes)
    centrality = root.vectors @ (weights * parts)
    centrality = (centrality * np.copysign(1, centrality.sum())).clip(min=0)
    variance = root.vectors**2 @ weights * DOUBTS[doubt] / nodes
    length = np.linalg.norm(centrality)
    return Pooled(
        centrality / length, variance / length**2, weights, DOUBTS[doubt], agreement[doubt, level]
    )


def _eigenpairs(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    spectrum, vectors = np.linalg.eigh(matrix)
    return spectrum.clip(min=0), vectors
