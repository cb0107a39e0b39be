"""The pooled estimator: the method that the book recommends, with intervals and a verdict.

`_prepare` turns columns into correlations. `_model` holds the objective and one round of its
minimisation, with `_edges` and `_sensors`. `_search` runs the rounds from each of `_starts`,
`_ranking` turns the winner into centralities, and `_verdict` judges them.
`_tuning` holds the tuned constants.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from tqdm import tqdm

from .._checks import screen
from .._checks.tables import Table, as_frame
from .._estimate import as_centrality
from ..notebook import is_live
from . import _tuning as tuning
from ._edges import Edges
from ._model import driver_charge, drivers_alone, network_covariance
from ._prepare import prepare
from ._ranking import Ranking, from_correlations, from_graph
from ._result import PooledEstimate
from ._search import search
from ._verdict import Findings, objection

__all__ = ["PooledEstimate", "estimate_centrality"]

MIN_SAMPLES, MAX_NODES = 12, 3000
PATIENCE = 2  # seconds before progress is shown
STABLE = "A network was found, and the data pins its ranking down."
FALLBACK = " The ranking shown rests on the correlations alone, drivers and all."


def estimate_centrality(signals: Table) -> PooledEstimate:
    """Estimate eigenvector centrality from signals alone, through any filter and hidden drivers.

    The signals are modelled as y = D (h(A) w + F g + e), for a sparse graph A, a filter h, a few
    hidden drivers g with loadings F, sensor noise e and units D, all unknown. The fit that gives
    the data its shortest description is found, and its graph is ranked. If no graph is credible,
    the ranking comes from the correlations alone and is not stable. Chapter 12 builds the method.

    Give it the table as it is. It removes trends, seasons, memory and skew, and bridges gaps.
    Fillers, such as zeros before a listing or -99.99, count as gaps, and wild cells are left out.
    The order of the columns, their offsets and their (positive) units do not matter. Signs do: a
    negated column describes a node that moves against its neighbours.

    Parameters
    ----------
    signals : array or DataFrame of shape (samples, nodes)
        At least 12 samples of 3 to 3,000 nodes. Keep a time series in order. Time grows in
        proportion to the samples and as the cube of the nodes; a long run shows its progress.

    Returns
    -------
    PooledEstimate
        Read its `stable` and `reason` first.

    Raises
    ------
    ValueError
        For a size outside those limits, text, or a column that is constant, almost empty, a plain
        trend, a copy of another, or a total of others. The message names them all. On a tiny or
        complete graph with no noise at all, a filter can make a true node such a total.

    References
    ----------
    Segarra, Marques, Mateos and Ribeiro (2017), Network topology inference from spectral templates.

    Chandrasekaran, Parrilo and Willsky (2012), Latent variable graphical model selection via convex
    optimization.

    Rangan, Schniter and Fletcher (2019), Vector approximate message passing.

    Examples
    --------
    >>> from blindcent_lite import filters, graphs, simulation
    >>> signals = simulation.simulate(graphs.karate_club(), filters.square_root, 2000, rng=0)
    >>> estimate = estimate_centrality(signals)
    >>> sorted(estimate.table().index[:2]), estimate.stable, len(estimate.edges)
    ([0, 33], True, 78)
    """
    table = as_frame(signals, "signals")
    if not 3 <= table.shape[1] <= MAX_NODES:
        raise ValueError(
            f"The pooled estimator takes 3 to {MAX_NODES:,} nodes, one to a column; got "
            f"{table.shape[1]:,} columns and {len(table):,} rows. Is the table transposed?"
        )
    screened = screen(table, gaps=True, least=(MIN_SAMPLES, 3))
    with tqdm(
        desc="Fitting", unit=" steps", delay=PATIENCE, leave=False, disable=not is_live()
    ) as bar:
        data = prepare(screened.table)
        # An order set by the data makes the random draws the same for any order of the columns.
        order = np.argsort(np.sum(data.correlation**3, axis=0), kind="stable")
        correlation = data.correlation[np.ix_(order, order)]
        data = replace(data, correlation=correlation, presence=data.presence[order])
        findings = Findings(search(data, bar.update), *drivers_alone(data), driver_charge(data))
        best, credible = findings.fits[0], findings.credible
        if credible:
            ranking = from_graph(data, findings.fits, bar.update)
        else:
            ranking = from_correlations(data, findings.fits, bar.update)

    labels, back = table.columns, np.argsort(order)
    covariance = network_covariance(data, best) if credible else correlation
    problem = objection(findings, ranking, labels[order], np.vdot(best.edges.mean, covariance) < 0)
    level = ranking.centrality @ covariance @ ranking.centrality
    ranking = Ranking(
        ranking.centrality[back], ranking.repeats[:, back], ranking.plausible[:, back]
    )
    error = ranking.repeats.std(axis=0, ddof=1)
    edges = _edge_list(best.edges, back, labels)
    return PooledEstimate(
        as_centrality(ranking.centrality, labels),
        "Pooled estimator",
        stable=problem is None,
        reason=(problem or STABLE) + FALLBACK * (not credible),
        interval=_interval(ranking, data.presence[back], labels),
        rank_interval=_rank_interval(ranking, labels),
        standard_error=pd.Series(error, labels, name="standard error"),
        edges=edges if findings.found else edges.head(0),
        hidden_drivers=_driver_table(findings.loadings[back], labels),
        model_fit=("good" if findings.fits_well else "poor") if findings.found else "unclear",
        left_out=screened.left_out,
        _notes=screened.notes,
        position=float(np.mean(np.linalg.eigvalsh(covariance) < level)),
    )


def _interval(ranking: Ranking, presence: np.ndarray, labels: pd.Index) -> pd.DataFrame:
    centrality = ranking.centrality
    least = tuning.LEAST_ERROR**2 * (centrality**2 + 1 / len(labels)) / 2 / presence
    margin = 1.96 * np.sqrt(np.mean((ranking.plausible - centrality) ** 2, axis=0) + least)
    limits = {"low": centrality - margin, "high": centrality + margin}
    return pd.DataFrame(limits, labels).clip(0, 1)


def _rank_interval(ranking: Ranking, labels: pd.Index) -> pd.DataFrame:
    ranks = rankdata(-np.vstack([ranking.centrality, ranking.plausible]), "min", axis=1)
    return pd.DataFrame({"best": ranks.min(axis=0), "worst": ranks.max(axis=0)}, labels)


def _edge_list(edges: Edges, back: np.ndarray, labels: pd.Index) -> pd.DataFrame:
    chance, weight = edges.chance[np.ix_(back, back)], edges.mean[np.ix_(back, back)]
    pairs = np.nonzero(np.triu(chance > 1 / 2, 1))
    source, target = (labels.to_flat_index()[ends] for ends in pairs)
    columns = {"source": source, "target": target, "weight": weight[pairs], "chance": chance[pairs]}
    return pd.DataFrame(columns).sort_values("weight", ascending=False, ignore_index=True)


def _driver_table(loadings: np.ndarray, labels: pd.Index) -> pd.DataFrame:
    directions, sizes, _ = np.linalg.svd(loadings, full_matrices=False)
    loadings = directions * np.copysign(sizes, directions.sum(axis=0))
    return pd.DataFrame(loadings, labels, [f"driver {k + 1}" for k in range(len(sizes))])
