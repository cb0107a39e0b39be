"""`make tuning`: halve and double each constant of the estimator, and tabulate the effects."""

import re
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from itertools import product
from pathlib import Path
from unittest.mock import patch

import networkx as nx
import numpy as np
from scipy.signal import lfilter
from threadpoolctl import threadpool_limits
from tqdm import tqdm

import blindcent_lite as bc
from blindcent_lite import filters, graphs
from blindcent_lite.metrics import rank_correlation
from blindcent_lite.recommended import _tuning as tuning
from blindcent_lite.simulation import simulate
from tests.processes import PROCESSES
from tests.spatial import spatial
from tools.chapters import ROOT

NODES = 40
# These have no effect, or no meaning, at 1, so it is their distance from 1 that is scaled.
FROM_ONE = {
    "LOUDEST_ROW",
    "EXACT_MISFIT",
    "GOOD_MISFIT",
    "MOST_MISFIT",
    "MOST_ECHO",
    "LAG_CAUTION",
    "PURITY",
    "REGRESSION_ROWS",
    "SATURATION",
    "STANDS_OUT",
    "WILD_COST",
    "LARGEST_STEP",
    "STEP",
    "LEAST_AGREEMENT",
    "MOST_CLUSTERING",
    "LEAST_JOINED",
}


def band_stop(eigenvalues):
    return 1 - 0.8 * np.exp(-(((filters.unit_range(eigenvalues) - 0.5) / 0.2) ** 2))


def clean(signals, rng):
    return signals


def one_driver(signals, rng):
    return signals + rng.standard_normal((len(signals), 1)) * rng.uniform(0.3, 1.5, NODES)


def more_drivers(signals, rng):
    loadings = rng.normal(0, 0.6, (rng.integers(1, 3), NODES))
    return one_driver(signals, rng) + rng.standard_normal((len(signals), len(loadings))) @ loadings


def memory(signals, rng):
    return np.column_stack([lfilter([1], [1, -rng.uniform(0.2, 0.95)], x) for x in signals.T])


def season(signals, rng):
    phase = 2 * np.pi * np.arange(len(signals))[:, None] / rng.uniform(12, 60)
    return signals + rng.uniform(0.5, 3, NODES) * np.sin(phase + rng.normal(0, 0.6, NODES))


def sensor_noise(signals, rng):
    return signals + rng.uniform(0.1, 1, NODES) * rng.standard_normal(signals.shape)


def heavy_tails(signals, rng):
    return signals / np.sqrt(rng.chisquare(3, (len(signals), 1)) / 3)


def counts(signals, rng):
    return rng.poisson(np.exp(0.7 * signals + rng.uniform(1, 4, NODES)))


def gaps(signals, rng):
    return np.where(rng.random(signals.shape) < 0.05, np.nan, signals)


def prices(signals, rng):
    return np.exp(0.04 * signals.cumsum(axis=0))


def reversals(signals, rng):
    return signals * rng.choice([1, 1, -1], NODES)


def bad_sensor(signals, rng):
    return signals + 3 * rng.standard_normal(signals.shape) * (np.arange(NODES) == 0)


def diffused(graph, samples, rng):
    """Return noisy signals that are smooth on the graph, but are no filter of its adjacency."""
    laplacian = nx.laplacian_matrix(graph).toarray()
    precision = laplacian / laplacian.diagonal().mean() + rng.uniform(0.01, 0.3) * np.eye(NODES)
    signals = rng.multivariate_normal(np.zeros(NODES), np.linalg.inv(precision), samples)
    return sensor_noise(2 * signals / signals.std(), rng)


@cache
def tables():
    """Return pairs of signals and true centrality, which is None where there is no network."""
    rng = np.random.default_rng(0)
    kinds = [
        lambda: graphs.erdos_renyi(NODES, 0.15, rng=rng),
        lambda: graphs.barabasi_albert(NODES, 3, rng=rng),
        lambda: graphs.watts_strogatz(NODES, 4, 0.2, rng=rng),
        lambda: graphs.core_periphery(NODES, 6, rng=rng),
        lambda: spatial(rng, NODES, 0.3),
    ]
    responses = [filters.square_root, filters.relative_iir(0.7), filters.squared]
    responses += [filters.square_root_high_pass, filters.band_pass, band_stop]
    flaws = [clean, one_driver, more_drivers, memory, season, sensor_noise, heavy_tails, counts]
    plan = [
        (kinds[i](), responses[j], rng.choice([200, 500, 1000, 3000]), flaws[k])
        for i, j, k in np.ndindex(len(kinds), len(responses), len(flaws))
        if (i + j + k) % 2  # a chequered half of the combinations
    ]
    plan += [
        (graphs.barabasi_albert(NODES, 1, rng=rng), response, samples, clean)
        for response, samples in product([filters.square_root_high_pass, band_stop], [1000, 30_000])
    ]
    bed = []
    for graph, response, samples, flaw in plan:
        signals = simulate(graph, response, samples, rng=rng).to_numpy()
        truth = bc.eigenvector_centrality(graph).to_numpy()
        bed.append((flaw(signals / signals.std(), rng), truth))
    for kind, flaw, samples in product(kinds, [clean, one_driver], [200, 500, 1000, 3000]):
        graph = kind()
        truth = bc.eigenvector_centrality(graph).to_numpy()
        bed.append((flaw(diffused(graph, samples, rng), rng), truth))
    for kind, process in product(kinds, PROCESSES):
        graph = kind()
        signals = process(graphs.adjacency(graph), rng.choice([500, 1000, 2000]), rng)
        bed.append((signals, bc.eigenvector_centrality(graph).to_numpy()))
    for kind, flaw in product(kinds, [gaps, prices, reversals, bad_sensor]):
        graph = kind()
        signals = simulate(graph, responses[rng.choice([0, 3])], 1000, rng=rng).to_numpy()
        bed.append(
            (flaw(signals / signals.std(), rng), bc.eigenvector_centrality(graph).to_numpy())
        )
    for flaw, samples in product([one_driver, more_drivers], [200, 500, 1000, 3000]):
        bed.append((flaw(rng.standard_normal((samples, NODES)), rng), None))
    return bed


def score(changes):
    """Return the mean rank correlation, the share called stable, and those estimates' coverage."""
    correlations, coverages = [], []
    with patch.dict(vars(tuning), changes), threadpool_limits(1):
        for signals, truth in tables():
            estimate = bc.estimate_centrality(signals)
            if truth is not None:
                correlations.append(rank_correlation(estimate.centrality, truth))
            if estimate.stable:
                low, high = estimate.interval.to_numpy().T
                coverages.append(0 if truth is None else np.mean((low <= truth) & (truth <= high)))
    return 100 * np.array(
        [np.mean(correlations), len(coverages) / len(tables()), np.mean(coverages)]
    )


def lower_and_higher(name):
    value = getattr(tuning, name)
    if isinstance(value, tuple):
        return [tuple(factor * each for each in value) for factor in (0.5, 2)]
    origin = 1 if name in FROM_ONE else 0
    return sorted(type(value)(origin + factor * (value - origin)) for factor in (0.5, 2))


def signed(change, digits):
    return f"{change:+.{digits}f}".replace("-", "−") if round(change, digits) else "0"


def main():
    source = Path(tuning.__file__).read_text("utf-8")
    reasons = {name: reason for reason, name in re.findall(r"^#: (.+)\n(\w+)", source, re.M)}
    trials = [{}] + [{name: value} for name in reasons for value in lower_and_higher(name)]
    with ProcessPoolExecutor(2) as pool:
        baseline, *scores = tqdm(pool.map(score, trials), total=len(trials), disable=None)
    effects = (np.array(scores) - baseline).reshape(len(reasons), 2, -1)
    empty = sum(truth is None for _, truth in tables())
    lines = [
        "Each constant was halved and then doubled. For those marked †, we halved and doubled "
        "the constant's distance from 1. "
        f"The test bed is {len(tables())} simulated tables of {NODES} nodes, {empty} of them with "
        f"no network. As set, the mean rank correlation is {baseline[0] / 100:.3f}, "
        f"{baseline[1]:.0f}% of estimates are stable, and {baseline[2]:.1f}% of their intervals "
        "cover the truth. The table gives the changes in those three, in hundredths, at the "
        "lower / higher value.",
        "",
        "| Constant, and its reason | Effect |",
        "|---|---|",
    ]
    for (name, reason), effect in zip(reasons.items(), effects, strict=True):
        # No-break spaces keep each measure on one line in a narrow column.
        measures = [
            f"{label} {signed(low, digits)} / {signed(high, digits)}".replace(" ", "\u00a0")
            for label, (low, high), digits in zip(
                ("rank", "stable", "cover"), effect.T, (1, 0, 0), strict=True
            )
        ]
        value = ", ".join(f"{each:,g}" for each in np.ravel(getattr(tuning, name)))
        value += "†" * (name in FROM_ONE)
        lines.append(f"| `{name}` = {value}. {reason} | {', '.join(measures)} |")
    print(*lines, sep="\n")
    (ROOT / "book" / "measured-constants.md").write_text("\n".join(lines) + "\n", "utf-8")


if __name__ == "__main__":
    main()
