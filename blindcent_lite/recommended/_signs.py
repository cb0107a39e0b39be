"""Find the columns that are recorded in reverse, such as a question that is worded as a denial."""

import numpy as np

from . import _tuning as tuning
from ._matrices import leading, mirrored, typical_edge


def orient(scores: np.ndarray) -> np.ndarray:
    """Return signs that make the pairs all positive, or all negative, given their z-scores."""
    charge, squares = 2 * np.log(len(scores)), mirrored(scores) ** 2
    # The strongest pairs count most, since two-step walks can have the opposite sign to edges.
    support = (
        np.sign(scores)
        * (squares - charge).clip(min=0)
        * (squares / (typical_edge(squares) + 1e-300)).clip(max=1)
    )
    climbs = []
    for pull in (support, -support):
        # Dividing by the degrees stops the eigenvector from gathering on one cluster.
        root = np.sqrt(np.abs(pull).sum(axis=0) + charge)
        sides = np.sign(
            leading(pull / np.outer(root, root) + np.eye(len(pull)), 1)[1][:, 0].round(9)
        )
        for signs in (np.ones(len(pull)), np.where(sides * (sides.sum() + 0.5) < 0, -1.0, 1)):
            while (gains := -signs * (pull @ signs + charge)).max() > 0:
                signs[gains.argmax()] *= -1
            climbs.append((signs @ (pull @ signs / 2 + charge), signs, pull))
    _, signs, pull = max(climbs, key=lambda climb: climb[0])
    mended = -pull[np.outer(signs, signs) < 0]
    return signs if mended.clip(min=0).sum() > tuning.PURITY * np.abs(mended).sum() else signs**2
