"""The pooled estimator: the method that the book recommends, with intervals and a verdict."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .checks import Table, as_table
from .estimate import Estimate, as_centrality
from .gaps import MIN_SAMPLES
from .pooling import SCALE_ERROR, Fit, fit
from .refining import refine
from .screening import Screened, screen

MAX_NODES = 3000
MOST_BIAS = 0.03  # the squared bias, summed over the nodes, that earns a warning
REMARKS = {
    "good": "One graph explains the correlations.",
    "poor": "The correlations are clear, but no one graph stands out as their cause, so the order "
    "may be wrong and more samples may not help.",
}


@dataclass(frozen=True, eq=False, repr=False)
class PooledEstimate(Estimate):
    """An `Estimate` that says how far it can be trusted.

    Attributes
    ----------
    interval : DataFrame of shape (nodes, 2)
        Approximate 95% limits, `low` and `high`. They assume filtered white noise.
    standard_error : Series of shape (nodes,)
        The part of the uncertainty that is sampling noise. The interval also allows for bias.
    stable : bool
        Whether the ranking stands out from sampling noise. It cannot vouch for the model.
    model_fit : str
        "good" if one well-defined graph explains the correlations, "poor" if clear correlations
        leave much room for bias, and otherwise "unclear". A wrong graph can fit well too.
    reason : str
        Why `stable` is what it is, and what `model_fit` means for the ranking.
    left_out : DataFrame
        For each column that has any, how many cells were `missing`, and how many were so `wild`
        that they were left out, with their rows if rows could be spared. Empty if none.
    position : float
        The share of the covariance spectrum that lies below the centrality: near 1 for a
        low-pass filter, and near 0 for a high-pass one.
    """

    interval: pd.DataFrame
    standard_error: pd.Series
    stable: bool
    model_fit: str
    reason: str
    left_out: pd.DataFrame
    position: float

    @property
    def filter_shape(self) -> str:
        """Put `position` in words: "low-pass", "high-pass", "neither", or "unclear" if unstable."""
        if not self.stable:
            return "unclear"
        if self.position > 0.75:
            return "low-pass"
        return "high-pass" if self.position < 0.25 else "neither"

    def table(self) -> pd.DataFrame:
        """Return every node's rank, centrality and interval, most central first."""
        return super().table().join(self.interval)

    def notes(self) -> list[str]:
        """Give the verdict, and say what was left out."""
        notes = [f"{'Stable' if self.stable else 'Not stable'}. {self.reason}"]
        if len(self.left_out):
            missing, wild = self.left_out.sum()
            worst = self.left_out.sum(axis=1).nlargest(1).index.tolist()[0]
            notes.append(
                f"Cells left out: {missing} missing and {wild} wild, most in column {worst!r}."
            )
            if wild and not self.left_out["wild"].loc[worst]:
                wildest = self.left_out["wild"].nlargest(1).index.tolist()[0]
                notes[-1] += f" The most wild cells are in column {wildest!r}."
        return notes


def estimate_centrality(signals: Table) -> PooledEstimate:
    """Estimate eigenvector centrality from signals alone, for any filter, with intervals.

    The method weighs the evidence for every edge, once supposing that neighbours move together
    and once that they move apart. It pools those graphs' centralities with cone selection's,
    by how well each fits the covariance. Then it corrects the graphs, and if one of them comes to
    explain the covariance, moves towards that one's centrality. Chapter 11 builds it step by step.

    The order of the columns, their offsets and their (positive) units do not matter. Signs do: a
    negated column describes a node that moves against its neighbours. Gaps are bridged, and a
    cell is left out if it lies far outside the rest of its column or is exactly -999, -9999 or
    -99999. A column that is mostly gaps has faint edges, so a hub may be ranked too low.

    Parameters
    ----------
    signals : array or DataFrame of shape (samples, nodes)
        At least 12 samples of 3 to 3,000 nodes. There is no limit on the samples: time and
        memory grow in proportion to them. Keep a time series in order.

    Raises
    ------
    ValueError
        For a size outside those limits, text, or a column that is constant, almost empty, a copy
        of another, or a total of others. The message names the column. On a tiny or
        complete graph with no noise at all, a filter can make a true node such a total.

    Examples
    --------
    >>> from blindcent_lite import filters, graphs, simulation
    >>> signals = simulation.simulate(graphs.karate_club(), filters.square_root, 2000, rng=0)
    >>> estimate = estimate_centrality(signals)
    >>> sorted(estimate.table().index[:2]), estimate.stable, estimate.filter_shape
    ([0, 33], True, 'low-pass')
    """
    shape = np.shape(signals)
    if len(shape) == 2 and not 3 <= shape[1] <= MAX_NODES:
        raise ValueError(
            f"The pooled estimator takes 3 to {MAX_NODES:,} nodes, one to a column; got "
            f"{shape[1]:,} columns and {shape[0]:,} rows. Is the table transposed?"
        )
    table = as_table(signals, allow_gaps=True, min_samples=MIN_SAMPLES)
    screened = screen(table)
    pooled = fit(screened.correlation, screened.samples)
    result = refine(pooled, screened.correlation, screened.samples)
    centrality = as_centrality(result.centrality, table.columns)
    margin = 1.96 * np.sqrt(result.noise + result.bias)
    interval = pd.DataFrame({"low": centrality - margin, "high": centrality + margin}).clip(0, 1)
    model_fit = _model_fit(result)
    stable, reason = _verdict(screened, result, model_fit)
    return PooledEstimate(
        centrality,
        "Pooled estimator",
        interval=interval,
        standard_error=pd.Series(np.sqrt(result.noise), table.columns, name="standard error"),
        stable=stable,
        model_fit=model_fit,
        reason=reason,
        left_out=screened.left_out,
        position=result.position,
    )


def _model_fit(result: Fit) -> str:
    if result.plentiful and result.bias.sum() > MOST_BIAS:
        return "poor"
    return "good" if result.trust > 1 / 2 else "unclear"


def _verdict(screened: Screened, result: Fit, model_fit: str) -> tuple[bool, str]:
    if screened.wandering.mean() >= 0.5:
        return False, (
            "The columns wander like random walks, which correlate by chance: use returns or "
            "differences, not prices or levels."
        )
    if screened.repeatability < 3:
        return False, (
            "The correlations do not repeat from one stretch of the data to another, so they "
            "cannot be told from noise."
        )
    remark = REMARKS.get(model_fit, "")
    # The variance among the estimates includes their noise, so it must be twice the noise.
    spread = result.centrality.var() - SCALE_ERROR**2 / len(result.centrality)
    if spread < 2 * result.noise.mean():
        advice = remark or "More samples may tell them apart."
        return False, f"The nodes cannot be told from equally central ones. {advice}"
    return True, f"The nodes differ by more than the sampling noise. {remark}".strip()
