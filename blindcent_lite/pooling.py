"""Undo the filter, make three guesses at the centrality, and pool them."""

from dataclasses import dataclass

import numpy as np

from .edges import Edges, weigh_edges
from .spectral import cone_scores

POWERS = (1.0, 0.5, 0.25, -0.5)
SCALE_ERROR = 0.05  # relative error allowed for in each recovered column scale
DOUBTS = np.geomspace(1e-4, 1, 81)  # the squared errors that a guess may turn out to have
SOFTNESS = 0.3  # a guess that agrees less by this much gets 1/e of the weight
REVERSAL_PENALTY, CONE_PENALTY = 4, 1.2  # these four were set by experiment: see share_out
CLEAN_BONUS, CLEAN_MURK = 2, 0.005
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

    @property
    def scales(self) -> np.ndarray:
        """Return the standard deviations of the rescaled columns."""
        return np.sqrt(self.vectors**2 @ self.spectrum)


@dataclass(frozen=True)
class Guess:
    """A unit vector, its variance node by node, and the root that it was read from.

    `murk` is 0 for a connected graph of certain, equal edges, and infinite if no edge was found.
    """

    centrality: np.ndarray
    variance: np.ndarray
    root: Root
    murk: float = 0.0
    edges: Edges | None = None


@dataclass(frozen=True)
class Fit:
    """The centrality, and two parts of its squared error: sampling `noise`, and possible `bias`.

    The data is `plentiful` if enough pairs to connect the nodes stand far out from the noise.
    `shares` are the weights of the guesses, and `root` is the leading one's. `starts` are the
    guessed graphs, each with its column scales. `trust` is the weight of a corrected graph.
    """

    centrality: np.ndarray
    noise: np.ndarray
    bias: np.ndarray
    plentiful: bool
    shares: np.ndarray
    root: Root
    starts: list[tuple[Edges, np.ndarray]]
    trust: float = 0.0

    @property
    def cone_leads(self) -> bool:
        """Tell whether cone selection has the largest share."""
        return bool(self.shares.argmax() == 2)

    @property
    def position(self) -> float:
        """Return the share of the covariance spectrum that lies below the centrality."""
        spectrum = self.root.spectrum
        level = (self.root.vectors.T @ self.centrality) ** 2 @ spectrum
        return float(np.mean(spectrum[spectrum > NULL] < level))


def fit(correlation: np.ndarray, samples: np.ndarray) -> Fit:
    """Pool the three guesses, given the correlations and the number of samples behind each."""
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
    excess = max(doubt[shares.argmax()] - leader.variance.sum() - TOLERATED_DOUBT, 0)
    shape = error_shape(centrality)
    bias = BIAS * (dissent + murk * shape) + excess * shape / 2
    root = leader.root
    plentiful = np.sum(np.abs(root.contrasts) > 5) >= 2 * (len(centrality) - 1)
    starts = [(guess.edges, guess.root.scales) for guess in guesses if guess.edges]
    return Fit(centrality, leader.variance, bias, bool(plentiful), shares, root, starts)


def error_shape(centrality: np.ndarray) -> np.ndarray:
    """Share a squared error among the nodes, half in proportion to the entries and half evenly."""
    return centrality**2 + 1 / len(centrality)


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


def graph_guess(roots: list[Root], sign: int, noise: np.ndarray | float = 1.0) -> Guess:
    """Guess the centrality, supposing that linked nodes move together (+1) or apart (-1)."""
    # A negative power undoes a steep low-pass filter, and only magnifies noise under others.
    suitable = [root for root in roots if sign > 0 or root.power > 0]
    finalists = sorted(suitable, key=lambda root: sparsity(sign * root.contrasts))[-2:]
    # A wrong power can look sparse by blowing up a hub's edges, but then the weights are uneven.
    root, edges = max(
        ((root, weigh_edges(sign * root.contrasts, noise)) for root in finalists),
        key=lambda pair: sparsity(sign * pair[0].contrasts) / (1 + pair[1].unevenness),
    )
    if edges.weights.sum() < 1:
        return Guess(*edges.centrality(), root, np.inf)
    # A filter that no power undoes leaves many edges of unequal weight, or only the two-step
    # walks, which split a graph without odd cycles in two.
    murk = edges.undecided / 2 + edges.unevenness * edges.density + edges.cut_off
    return Guess(*edges.centrality(), root, murk, edges)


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
    # A "together" guess that misfits is usually in reverse, and the cone guess was copied from
    # the spectrum, so it agrees too easily.
    merit = agreement - np.array([REVERSAL_PENALTY * doubt[0], 0, CONE_PENALTY])
    # A perfectly clean graph is seldom an accident, even if imperfect scales spoil its agreement.
    merit[:2] += CLEAN_BONUS * np.exp(-murk[:2] / CLEAN_MURK)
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
