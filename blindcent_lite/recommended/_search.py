"""Search for the fit of least cost: race a few starts, then try changes to the winner."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from . import _tuning as tuning
from ._model import Fit, driver_charge, improve, most_drivers
from ._prepare import Data
from ._starts import (
    as_steep,
    complement,
    filled_in,
    from_logarithm,
    from_opposites,
    with_a_cluster,
    with_noisy_sensors,
    without_a_driver,
)


def search(data: Data, tick: Callable[[], object]) -> list[Fit]:
    """Return the fits that were tried, cheapest first. `tick` is called after each round."""
    nodes, charge = len(data.correlation), driver_charge(data)
    fits: list[Fit] = []

    def run(fit: Fit, rounds: int) -> Fit:
        """Iterate until the cost settles, or cannot catch up with the best."""
        lead, costs = min(map(_cost, fits), default=np.inf), []
        # It must trail by more than all the drivers could cost, even if it keeps up its pace.
        hopeless = lead + tuning.MOST_DRIVERS * charge
        for left in reversed(range(rounds)):
            before, fit = fit, improve(data, fit)
            tick()
            pace = abs(fit.cost - before.cost)
            moved = np.linalg.norm(fit.guess - before.guess) / np.linalg.norm(fit.guess)
            settled = max(pace / nodes, float(moved)) < tuning.LEAST_ERROR
            # A wild cost swings so much that its pace means nothing.
            limit = min(hopeless + (left + 1) * pace, tuning.ROUNDS * hopeless)
            # One that only swings to and fro, behind the lead, will not take it.
            costs.append(fit.cost)
            earlier, recent = costs[: -tuning.ROUNDS], costs[-tuning.ROUNDS :]
            stalled = min(recent) > max(lead, min(earlier, default=np.inf) - nodes)
            # A steep fit's first cost says little, since the least error in its start is magnified.
            excused = fit.steep and len(costs) == 1
            if settled or stalled or fit.cost > limit and not excused:
                break
        return fit

    def attempt(changed: Fit, rounds: int = tuning.ROUNDS) -> Fit:
        """Try a change, run it to the end if it leads, and return the best fit so far."""
        fit = run(replace(changed, cost=np.inf), rounds)
        fits.append(run(fit, tuning.ROUNDS**2) if fit.cost < min(map(_cost, fits)) else fit)
        return min(fits, key=_cost)

    spectrum, vectors = np.linalg.eigh(data.correlation)
    most = most_drivers(nodes)
    ratios = np.array([spectrum[-k] / spectrum[:-k].mean() for k in range(1, most + 1)])
    spikes = int(np.sum(data.samples * (ratios - 1) ** 2 / 4 > charge))
    for sign in (1, -1):
        # Some spikes are the graph's own, so also start with few of them removed, and with none.
        for drivers in sorted({spikes, min(spikes, 2), 0}, reverse=True):
            fits.append(run(from_logarithm(data, spectrum, vectors, sign, drivers), tuning.ROUNDS))
    fits.sort(key=_cost)
    exact = 1 + tuning.LEAST_ERROR - 2 / nodes  # fitting n scales lowers the misfit by 2/n
    fits[0] = run(fits[0], tuning.ROUNDS**2)
    if fits[0].misfit > exact or fits[0].loadings.size or fits[1].cost < fits[0].cost + charge:
        fits[1] = run(fits[1], tuning.ROUNDS**2)
    best = min(fits, key=_cost)

    if best.misfit > exact or best.loadings.size:
        best = attempt(filled_in(without_a_driver(best)), tuning.ROUNDS**2)
    if best.misfit > exact:
        best = attempt(replace(best, most_drivers=most))
    while best.loadings.size:
        before, best = best, attempt(with_a_cluster(best))
        if best is before:
            best = attempt(without_a_driver(best))
        if best is before:
            break
    # A dense graph passes for its complement, which has nearly its eigenvectors, with a driver.
    density, before = best.edges.chance.mean(), best
    if density > 1 / 2 or density > 1 / 8 and (best.loadings.size or best.misfit > exact):
        best = attempt(complement(before), tuning.ROUNDS**2)
        if before.loadings.size:
            best = attempt(complement(without_a_driver(before)), tuning.ROUNDS**2)
    # A graph that makes up for a fault in the rest of the fit has a misfit, or uneven weights.
    if best.misfit > exact or best.prior.uneven or best.faint.any():
        best = attempt(with_noisy_sensors(best), tuning.ROUNDS**2)
    if best.misfit > exact or best.loadings.size:
        best = attempt(as_steep(data), tuning.ROUNDS**2)
    if best.misfit > exact:
        attempt(from_opposites(data), tuning.ROUNDS**2)
    return sorted([fit for fit in fits if not fit.faded] or fits, key=_cost)


def _cost(fit: Fit) -> float:
    return fit.cost
