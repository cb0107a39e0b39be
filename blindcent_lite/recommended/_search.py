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

    def run(start: Fit, rounds: int) -> Fit:
        """Iterate until the fit settles, or there is no more to gain from it."""
        fit, leader, costs = start, min(fits, key=_cost, default=start), [start.cost]
        for left in reversed(range(rounds)):
            before, fit = fit, improve(data, fit)
            costs.append(fit.cost)
            tick()
            moved = _distance(before.guess, fit.guess)
            if max(abs(fit.cost - before.cost) / nodes, moved) < tuning.LEAST_ERROR:
                break
            if leader is not start and fit.cost > leader.cost and _is_twin(fit, leader):
                break
            # A steep fit's first cost says little, since the least error in its start is magnified.
            if (before is not start or not fit.steep) and _is_beaten(costs, left, leader, charge):
                break
        return fit

    def attempt(changed: Fit, rounds: int = tuning.ROUNDS) -> Fit:
        """Try a change, run it to the end if it leads, and return the best fit so far."""
        fit = run(replace(changed, cost=np.inf), rounds)
        fits.append(run(fit, tuning.ROUNDS**2) if fit.cost < min(map(_cost, fits)) else fit)
        return min(fits, key=_cost)

    spectrum, most = data.eigen[0], most_drivers(nodes)
    ratios = np.array([spectrum[-k] / spectrum[:-k].mean() for k in range(1, most + 1)])
    spikes = int(np.sum(data.samples * (ratios - 1) ** 2 / 4 > charge))
    for sign in (1, -1):
        # Some spikes are the graph's own, so also start with few of them removed, and with none.
        for drivers in sorted({spikes, min(spikes, 2), 0}, reverse=True):
            fits.append(run(from_logarithm(data, sign, drivers), tuning.ROUNDS))
    fits.sort(key=_cost)
    exact = 1 + tuning.LEAST_ERROR - 2 / nodes  # fitting n scales lowers the misfit by 2/n
    fits[0] = run(fits[0], tuning.ROUNDS**2)
    if fits[0].misfit > exact or fits[0].loadings.size or fits[1].cost < fits[0].cost + charge:
        fits[1] = run(fits[1], tuning.ROUNDS**2)
    best = min(fits, key=_cost)
    # Under a notch the right start is often a slow one, so a poor fit reopens the race.
    for start in fits[2:]:
        if best.misfit > tuning.MOST_MISFIT:
            best = attempt(start, tuning.ROUNDS**2)
    if best.misfit > tuning.MOST_MISFIT:
        best = attempt(from_opposites(data), tuning.ROUNDS**2)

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
    if best.misfit > exact or best.loadings.size or best.edges.chance.mean() > 1 / 2:
        before, best = best, attempt(complement(best), tuning.ROUNDS**2)
        if before.loadings.size:
            best = attempt(complement(without_a_driver(before)), tuning.ROUNDS**2)
    # A graph that makes up for a fault in the rest of the fit has a misfit, or uneven weights.
    if best.misfit > exact or best.prior.uneven or best.faint.any():
        best = attempt(with_noisy_sensors(best), tuning.ROUNDS**2)
    if best.misfit > exact or best.loadings.size:
        attempt(as_steep(data), tuning.ROUNDS**2)
    return sorted([fit for fit in fits if not fit.faded] or fits, key=_cost)


def _cost(fit: Fit) -> float:
    return fit.cost


def _distance(first: np.ndarray, second: np.ndarray) -> float:
    return float(np.linalg.norm(first - second) / (np.linalg.norm(second) + 1e-300))


def _is_twin(fit: Fit, leader: Fit) -> bool:
    """Tell whether a run has only found the leading fit again."""
    kinds = {(each.loadings.size, each.steep, each.noise_shares is None) for each in (fit, leader)}
    return len(kinds) == 1 and _distance(fit.edges.mean, leader.edges.mean) < tuning.FIRST_DOUBT


def _is_beaten(costs: list[float], left: int, leader: Fit, charge: float) -> bool:
    """Tell whether a run with these costs so far will not take the lead in the rounds left."""
    # It trails by more than all the drivers could cost, even if it keeps up its pace.
    hopeless, pace = leader.cost + tuning.MOST_DRIVERS * charge, abs(costs[-1] - costs[-2])
    # A wild cost swings so much that its pace means nothing.
    if costs[-1] > min(hopeless + (left + 1) * pace, tuning.ROUNDS * hopeless):
        return True
    # Or it only swings to and fro, behind the lead.
    earlier, recent = costs[1 : -tuning.ROUNDS], costs[-tuning.ROUNDS :]
    return min(recent) > max(leader.cost, min(earlier, default=np.inf) - len(leader.scales))
