"""The mathematics of the pooled estimator: undo the filter, weigh the edges, pool the guesses."""

from dataclasses import dataclass

import numpy as np

from .spectral import cone_scores

POWERS = (1.0, 0.5, 0.25, -0.5)
ROUNDS = 8  # of expectation-maximisation; more changes little
PRIOR_EDGES = 1.5  # imaginary edges that pull each node's appetite towards the average
SCALE_ERROR = 0.05  # relative error allowed for in each recovered column scale
DOUBTS = np.geomspace(1e-4, 1, 81)  # the squared errors that a guess may turn out to have
DISTORTION = 0.15  # relative variation in edge weights that is blamed on the filter
SOFTNESS = 0.3  # a guess that agrees less by this much gets 1/e of the weight
BIAS = 0.3  # squared error for each unit of dissent or murk, fitted to simulations
LEAST_MURK = 3e-4  # the scales and weights are never exact
TOLERATED_DOUBT = 0.02  # imperfect scales bend the eigenvectors this much even for a right guess
NULL = 1e-9


@dataclass(frozen=True)
class Root:
    """A power of the rescaled covariance, and that covariance's eigenpairs.

    `contrasts` is the power with its diagonal removed, in units of its sampling error.
    """

    power: float
    contrasts: np.ndarray
    spectrum: np.ndarray
    vectors: np.ndarray


@dataclass(frozen=True)
class Guess:
    """A unit vector, its variance node by node, and the root that it was read from.

    `murk` is 0 for a graph whose edges are certain and equal, and infinite if no edge was found.
    """

    centrality: np.ndarray
    variance: np.ndarray
    root: Root
    murk: float = 0.0


@dataclass(frozen=True)
class Fit:
    """The centrality, and two parts of its squared error: sampling `noise`, and possible `bias`.

    `position` is the share of the spectrum below it, and `shares` are the weights of the guesses.
    The data is `plentiful` if enough pairs to connect the nodes stand far out from the noise.
    """

    centrality: np.ndarray
    noise: np.ndarray
    bias: np.ndarray
    plentiful: bool
    position: float
    shares: np.ndarray


def fit(correlation: np.ndarray, samples: np.ndarray) -> Fit:
    """Run every step, given the correlations and the number of samples behind each of them."""
    typical = float(np.median(samples))
    roots = [take_root(correlation, typical, power) for power in POWERS]
    guesses = [graph_guess(roots, sign, typical / samples) for sign in (1, -1)]
    guesses.append(cone_guess(roots[1], typical))
    agreement, doubt = np.transpose([judge(guess, typical) for guess in guesses])
    shares = share_out(agreement, doubt, np.array([guess.murk for guess in guesses]))
    vectors = np.array([guess.centrality for guess in guesses])
    centrality = shares @ vectors / np.linalg.norm(shares @ vectors)

    leader = guesses[shares.argmax()]
    # A guess that has a small share passes on only the square of that share of its dissent.
    dissent = shares**2 @ (vectors - centrality) ** 2 / (shares @ shares)
    murk = min(guesses[shares[:2].argmax()].murk, 0.5) + LEAST_MURK
    # A leader that is further from being an eigenvector than noise explains is off by that much.
    misfit = max(doubt[shares.argmax()] - leader.variance.sum() - TOLERATED_DOUBT, 0)
    spread = centrality**2 + 1 / len(centrality)  # half in proportion to the entries, half evenly
    bias = BIAS * (dissent + murk * spread) + misfit * spread / 2
    root = leader.root
    plentiful = np.sum(np.abs(root.contrasts) > 5) >= 2 * (len(centrality) - 1)
    level = (root.vectors.T @ centrality) ** 2 @ root.spectrum
    position = np.mean(root.spectrum[root.spectrum > NULL] < level)
    return Fit(centrality, leader.variance, bias, bool(plentiful), float(position), shares)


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
    matrix = vectors * (np.sign(power) * level**power) @ vectors.T
    np.fill_diagonal(matrix, 0)

    # Between eigenvectors j and k the noise is c_j c_k / m, and the root scales it by its slope.
    rise, run = np.subtract.outer(level**power, level**power), np.subtract.outer(level, level)
    tangent = np.tile(power * level ** (power - 1), (len(level), 1))
    slopes = np.divide(rise, run, out=tangent, where=np.abs(run) > 1e-8)
    noise = np.sqrt(spectrum @ slopes**2 @ spectrum / samples) / len(level)
    return Root(power, matrix / noise, spectrum, vectors)


def sparsity(contrasts: np.ndarray) -> float:
    """Measure how far a few large positive entries stand out from the rest."""
    return float(
        np.linalg.norm(contrasts.clip(min=0)) / (np.abs(contrasts).mean() * len(contrasts) + 1e-12)
    )


def weigh_edges(
    contrasts: np.ndarray, noise: np.ndarray | float = 1.0
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the posterior mean, variance and chance of every edge, by empirical Bayes.

    A pair's contrast is noise, plus a normally distributed weight if the pair is linked. The prior
    odds of a link are the product of the two nodes' appetites. All of these are learned from the
    contrasts. `noise` is each contrast's relative variance.
    """
    nodes = len(contrasts)
    pairs = 1 - np.eye(nodes)
    mean = max(float(np.quantile(contrasts[pairs > 0], 0.96)), 1.5)
    spread, background, appetite = (0.3 * mean) ** 2, 1.0, np.full(nodes, 0.3)
    # Only a high contrast is evidence of a link, however wide the weights are spread.
    squares, high_squares, trust = contrasts**2, contrasts.clip(min=0) ** 2, pairs / noise
    for _ in range(ROUNDS):
        unlinked = background * noise
        linked = unlinked + spread
        evidence = (
            high_squares / unlinked - (high_squares - 2 * mean * contrasts + mean**2) / linked
        )
        prior = np.outer(appetite, appetite) * pairs
        odds = prior * np.sqrt(unlinked / linked) * np.exp(evidence.clip(-60, 60) / 2)
        chance = odds / (1 + odds)
        genuine = max(spread - (DISTORTION * mean) ** 2, 0)
        weight = (mean + genuine / linked * (contrasts - mean)).clip(min=0)
        weight_variance = spread * unlinked / linked

        on, off = chance * trust + 1e-12, (1 - chance) * trust + 1e-12
        mean = max(float(np.vdot(on, contrasts) / on.sum()), 1.5)
        background = max(float(np.vdot(off, squares) / (pairs - chance + 1e-12).sum()), 1.0)
        excess = np.vdot(on, (contrasts - mean) ** 2 - background * noise) / on.sum()
        spread = max(float(excess), (0.05 * mean) ** 2)
        exposure = (prior / (1 + prior)).sum(axis=1) / appetite + PRIOR_EDGES / appetite.mean()
        appetite = ((chance.sum(axis=1) + PRIOR_EDGES) / exposure).clip(1e-3, 30)
    return chance * weight, chance * ((1 - chance) * weight**2 + weight_variance), chance


def perron(weights: np.ndarray, variances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the centrality of an uncertain graph, and its variance to first order."""
    values, vectors = np.linalg.eigh(weights + 1e-9)  # connected, so that the answer is unique
    centrality, others = np.abs(vectors[:, -1]), vectors[:, :-1]
    push = variances @ centrality**2
    # The second term is there because a unit vector cannot move without limit, whatever the gap.
    stiffness = np.sqrt((values[-1] - values[:-1]) ** 2 + 2 * push.mean())
    return centrality, (others / stiffness @ others.T) ** 2 @ push


def graph_guess(roots: list[Root], sign: int, noise: np.ndarray | float = 1.0) -> Guess:
    """Guess the centrality, supposing that linked nodes move together (+1) or apart (-1)."""
    # A negative power undoes a steep low-pass filter, and only magnifies noise under others.
    suitable = [root for root in roots if sign > 0 or root.power > 0]
    root = max(suitable, key=lambda root: sparsity(sign * root.contrasts))
    weights, variances, chance = weigh_edges(sign * root.contrasts, noise)
    if weights.sum() < 1:
        return Guess(*perron(weights, variances), root, np.inf)
    undecided = np.vdot(chance, 1 - chance) / chance.sum()
    # Many edges of unequal weight are what a filter leaves when no power undoes it.
    uneven = np.sum(weights**2 / (chance + 1e-300)) * chance.sum() / weights.sum() ** 2 - 1
    return Guess(*perron(weights, variances), root, undecided / 2 + uneven * chance.mean())


def cone_guess(root: Root, samples: float) -> Guess:
    """Guess the centrality by cone selection on the rescaled covariance."""
    # A null space of several dimensions has an arbitrary basis, and offers no candidate.
    null = root.spectrum < NULL
    chosen = (cone_scores(root.vectors) * (~null | (null.sum() == 1))).argmax()
    leaks = _leaks(root.spectrum[[chosen]], root.spectrum, samples)[0]
    leaks[chosen] = 0
    return Guess(np.abs(root.vectors[:, chosen]), root.vectors**2 @ leaks, root)


def judge(guess: Guess, samples: float) -> tuple[float, float]:
    """Ask how well a guess could pass for an eigenvector of the true covariance.

    Returns its log-likelihood per node, at the best eigenvalue and the best allowance for squared
    error in the guess; and that allowance.
    """
    if guess.murk == np.inf:
        return -np.inf, 1.0
    spectrum = guess.root.spectrum
    parts, null = (guess.root.vectors.T @ guess.centrality) ** 2, spectrum < NULL
    parts[null] = parts[null].sum() / max(null.sum(), 1)
    leaks = _leaks(spectrum[np.argsort(-parts)[:6]], spectrum, samples)
    expected = leaks + DOUBTS[:, None, None] / len(parts)
    agreement = -(np.log(expected) + parts / expected).mean(axis=2).min(axis=1) / 2
    return agreement.max(), DOUBTS[agreement.argmax()]


def share_out(agreement: np.ndarray, doubt: np.ndarray, murk: np.ndarray) -> np.ndarray:
    """Turn the judgement of the guesses "together", "apart" and "cone" into weights."""
    # A "together" guess that misfits is usually upside down, and the cone guess was copied from
    # the spectrum, so it agrees too easily.
    merit = agreement - np.array([4 * doubt[0], 0, 1.2])
    # A perfectly clean graph is seldom an accident, even if imperfect scales spoil its agreement.
    merit[:2] += 2 * np.exp(-murk[:2] / 0.005)
    shares = np.exp((merit - merit.max()) / SOFTNESS)
    return shares / shares.sum()


def _leaks(levels: np.ndarray, spectrum: np.ndarray, samples: float) -> np.ndarray:
    """Return the expected squared part, along each sample eigenvector, of a true eigenvector.

    There is one row for each of the `levels` that the true eigenvalue might have.
    """
    level, spectrum = levels[:, None] + 1e-6, spectrum + 1e-6
    blur = level * spectrum / samples + (SCALE_ERROR * (level + spectrum)) ** 2 / len(spectrum)
    precision, slack = (level - spectrum) ** 2 / blur, np.ones_like(level)
    for _ in range(15):  # Newton's method, to make the parts add up to one
        leaks = 1 / (precision + slack)
        total = leaks.sum(axis=1, keepdims=True)
        slack += total * (total - 1) / (leaks**2).sum(axis=1, keepdims=True)
    return leaks


def _eigenpairs(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    spectrum, vectors = np.linalg.eigh(matrix)
    return spectrum.clip(min=0), vectors
