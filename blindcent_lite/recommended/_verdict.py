"""Say whether a network was found and its ranking pinned down, and if not, why not."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist
from scipy.stats import rankdata

from .._checks.tables import listed
from ..metrics import rank_correlation
from . import _tuning as tuning
from ._matrices import perron
from ._model import Fit
from ._ranking import Ranking


@dataclass(frozen=True)
class Findings:
    """The fits that were tried, cheapest first, and the cost and loadings of drivers alone.

    `charge` is what one driver costs, and is the yardstick for differences in cost.
    """

    fits: list[Fit]
    cost_alone: float
    loadings_alone: np.ndarray
    charge: float

    @property
    def found(self) -> bool:
        """Tell whether the graph pays for its propensities, as a driver does for its loadings."""
        best = self.fits[0]
        return not best.faded and self.cost_alone - best.cost > self.charge

    @property
    def fits_well(self) -> bool:
        """Tell whether sampling noise explains about all that the best fit does not."""
        return self.fits[0].misfit <= tuning.MOST_MISFIT

    @property
    def credible(self) -> bool:
        """Tell whether to rank by the graph, and not by the fallback.

        Drivers can take a graph's own largest components, and what they leave ranks badly. So the
        more smoothly drivers alone would vary over the graph, the more convincing it must be.
        """
        best, chance = self.fits[0], self.fits[0].edges.chance
        # On few nodes the misfit is itself noisy, so it gets the benefit of its standard error.
        tolerable = best.misfit <= tuning.MOST_MISFIT**2 + 2 / len(chance)
        if not self.loadings_alone.size:
            return tolerable
        # A steep fit that loses only by its own half charge leaves the drivers in doubt.
        steep = min((fit.cost for fit in self.fits if fit.steep), default=np.inf)
        driven = best.loadings.size and steep - self.charge / 2 > best.cost
        # It takes about n edges to join the nodes, and fewer than one of them should be false.
        joined = _in_largest_piece(chance > 1 - 1 / len(chance)).mean()
        if not (tolerable and (self.found or driven) and joined > tuning.LEAST_JOINED):
            return False
        conviction = joined**2 * np.average(chance, weights=chance) / max(best.misfit, 1)
        return bool(conviction > _smoothness(self.loadings_alone, best.edges.mean))

    @property
    def rivals(self) -> list[Fit]:
        """Return the other fits that cost about as little as the best.

        Half a driver's charge is the usual price of one parameter for each node. A driver must win
        by twice that, since under a steep filter it can stand in for the graph's hubs.
        """
        best, *others = self.fits

        def margin(fit: Fit) -> float:
            return self.charge if fit.loadings.size < best.loadings.size else self.charge / 2

        return [fit for fit in others if fit.cost - best.cost < margin(fit)]

    @property
    def loadings(self) -> np.ndarray:
        """Return the drivers that go with the verdict."""
        return self.fits[0].loadings if self.found else self.loadings_alone


def objection(
    findings: Findings, ranking: Ranking, labels: pd.Index, high_pass: bool
) -> str | None:
    """Return the first reason not to call the ranking stable, with what to try, if there is one."""
    best = findings.fits[0]
    if not findings.found:
        return _no_network(findings.loadings) + _blocs(findings.loadings)
    if not findings.fits_well:
        return (
            "No sparse graph explains the correlations in full, so more samples may not help. "
            "Try a shorter stretch of time, or nodes that are more alike."
        ) + _blocs(findings.loadings)
    if (cut_off := ~_in_largest_piece(best.edges.mean > tuning.LEAST_ERROR)).any():
        return (
            f"The graph is in pieces, which cannot be ranked against each other: no edge joins "
            f"{listed(labels[cut_off], 3)} to the largest. Try each piece on its own, and "
            "check for a noisy sensor."
        ) + _blocs(findings.loadings)
    ranks = rankdata([ranking.centrality, *ranking.plausible], axis=1)
    # Spearman's formula, for all the draws at once.
    agreement = 1 - 6 * np.mean((ranks[1:] - ranks[0]) ** 2) / (len(labels) ** 2 - 1)
    if not findings.credible or agreement < tuning.LEAST_AGREEMENT:
        return (
            "A network was found, but a few doubtful edges would re-rank it. More samples may "
            "settle them, unless the nodes are about equally central."
        )
    if best.faint.any():
        return (
            f"Some edges of {listed(labels[best.faint], 3)} seem too faint to count, so the rank "
            "shown may be too low. Check for a noisy sensor, or try more samples."
        )
    centrality = perron(best.edges.mean)
    agreements = [rank_correlation(perron(fit.edges.mean), centrality) for fit in findings.rivals]
    if min(agreements, default=1) < tuning.LEAST_AGREEMENT:
        return (
            "Another graph explains the data about as well, and ranks the nodes differently. "
            "More samples may tell them apart."
        )
    if (best.prior.uneven or best.noise_shares is not None) and _is_clustered(best):
        return (
            "The graph is nearly all triangles, as the two-step walks of a sparser graph would be, "
            "and it needs uneven weights or noise to fit. If the columns share a unit, compare "
            "with cone_centrality."
        )
    # The edges and the loadings, as a share of the pairs that must determine them.
    crowding = best.edges.chance.mean() + 2 * best.loadings.shape[1] / len(labels)
    if best.loadings.size and (crowding > 1 / 2 or high_pass and _is_even(best)):
        return (
            "Another mix of edges and drivers could pass for this one, and might reverse the "
            "ranking. Check the edges against what you know."
        )
    return None


def _no_network(loadings: np.ndarray) -> str:
    if not (count := loadings.shape[1]):
        return "No network stands out from the sampling noise. More samples may show one."
    drivers = "one hidden driver explains" if count == 1 else f"{count} hidden drivers explain"
    return (
        f"No network was found: {drivers} the correlations about as well. See .hidden_drivers, "
        "and try more samples."
    )


def _blocs(loadings: np.ndarray) -> str:
    """Describe the strongest driver, if it pushes as many nodes down as up, or nearly."""
    if not loadings.size:
        return ""
    strongest = np.linalg.svd(loadings, full_matrices=False).U[:, 0]
    if abs(strongest.sum()) > np.abs(strongest).sum() / 2:
        return ""
    return " The nodes form two opposed blocs, and which leads is a toss-up: rank each on its own."


def _smoothness(loadings: np.ndarray, weights: np.ndarray) -> float:
    """Return how much more alike the loadings are across edges than across all pairs."""
    differences = cdist(loadings, loadings, "sqeuclidean")
    return float(1 - np.average(differences, weights=weights) / differences.mean())


def _is_even(fit: Fit) -> bool:
    """Tell whether some mix of the drivers lifts all nodes equally, as a complete graph does."""
    loadings = fit.loadings * fit.scales[:, None]
    weights = np.linalg.lstsq(loadings, np.ones(len(loadings)))[0]
    return bool(np.std(loadings @ weights) < 2 * tuning.LEAST_ERROR)


def _is_clustered(fit: Fit) -> bool:
    """Tell whether most of a typical node's neighbours are linked to each other."""
    linked = 1.0 * (fit.edges.chance > 1 / 2)
    degrees, closed = linked.sum(axis=0), np.sum(linked @ linked * linked, axis=0)
    return bool(np.mean(closed / (degrees * (degrees - 1)).clip(min=1)) > tuning.MOST_CLUSTERING)


def _in_largest_piece(linked: np.ndarray) -> np.ndarray:
    pieces = connected_components(linked)[1]
    return pieces == np.bincount(pieces).argmax()
