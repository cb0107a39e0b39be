"""Find the columns whose size alone would decide the ranking of a method that heeds units."""

import numpy as np
import pandas as pd

from .gaps import quantile
from .tables import listed

#: No node of a graph without loops holds more than half of the centrality's squared length.
LARGEST_SHARE = 0.75


def odd_units(spreads: np.ndarray, centrality: pd.Series) -> tuple[str, ...]:
    """Name any columns on a scale apart from the rest, or one that wins by its scale alone."""
    # Cut the sorted spreads into groups at each large jump. The median's group is the usual one.
    order, sizes = np.argsort(spreads), np.arange(1, len(spreads))
    jumps, fewer = spreads[order[1:]] / spreads[order[:-1]], np.minimum(sizes, sizes[::-1])
    # A cluster of g nodes outweighs its neighbours by about g at most; cents outweigh by 100.
    groups = np.searchsorted(sizes[jumps > 10 * fewer.clip(max=4)], order.argsort(), "right")
    odd, ratios = groups != groups[order[len(order) // 2]], spreads / quantile(spreads, 0.5)
    odd |= (centrality.to_numpy() ** 2 > LARGEST_SHARE) & ((ratios < 1 / 2) | (ratios > 2))
    if not odd.any():
        return ()
    return (
        f"The spread of column {listed(centrality.index[odd])} is about {ratios[odd][0]:.3g} times "
        "the typical one's: is it in other units, or faulty? Rescale or drop it, or use "
        "estimate_centrality, which ignores units.",
    )
