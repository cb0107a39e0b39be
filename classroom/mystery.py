"""The capstone's hidden network, and the faulty log that its sensors wrote."""

import base64
import hashlib
import json
import re
import secrets
from dataclasses import dataclass
from pathlib import Path

import networkx as nx
import numpy as np
from nbformat import NotebookNode
from nbformat.v4 import new_output

from blindcent_lite.metrics import rank_correlation
from classroom.stored import read_stored, write_stored

# The capstone's text and its loading cell state the first three.
SENSORS = 50
READINGS = 3000
LONGEST_DELAY = 8


@dataclass
class Mystery:
    seed: str | None
    text: dict[str, str]


def draw_mystery(key: str) -> dict[str, str]:
    """Draw a network and its log, as the text that replaces the capstone's placeholders."""
    rng = np.random.default_rng(list(hashlib.sha256(key.encode()).digest()))
    adjacency = _network(rng)
    steps = READINGS + LONGEST_DELAY

    centrality = np.abs(np.linalg.eigh(adjacency).eigenvectors[:, -1])
    signals = _signals(adjacency, steps, rng)
    signals += np.outer(rng.standard_normal(steps), _loadings(signals, centrality, rng))
    # For one stretch, the logger is plugged into a louder, unrelated network.
    length = int(rng.uniform(0.3, 0.4) * steps)
    start = rng.integers(steps // 10, steps - length - steps // 10)
    signals[start : start + length] = 4 * _signals(_network(rng), length, rng)

    pump = rng.standard_normal(steps)
    signals += np.outer(pump, rng.uniform(3, 7, SENSORS) * rng.choice([-1, 1], SENSORS))
    delays = rng.integers(LONGEST_DELAY + 1, size=SENSORS)
    rows = np.arange(LONGEST_DELAY, steps)
    log = np.take_along_axis(signals, rows[:, None] - delays, axis=0)

    # Each sensor has its own units and zero, and stores a reading in one byte.
    table = np.column_stack([log, pump[rows]])
    table = table / table.std(axis=0) * rng.uniform(18, 28, SENSORS + 1)
    table += rng.uniform(-20, 20, SENSORS + 1)
    stored = table.round().clip(-128, 127).astype(np.int8)

    return {
        "MYSTERY_LOG": base64.b64encode(stored.tobytes()).decode(),
        "MYSTERY_ANSWER": " ".join(f"{value:.6f}" for value in centrality),
    }


def class_mystery(path: Path, seed: str | None) -> dict[str, str]:
    """The mystery stored at `path`, drawn on first use and never again.

    Teachers choose seeds like 2027, and a student with this code could try them all against the
    handout. So the seed is joined to 128 random bits. The draw itself is stored, so that a new
    version of NumPy or of this module cannot change the answer in the middle of a course.
    """
    if not path.exists():
        drawn = draw_mystery(f"{seed or ''} {secrets.token_hex(16)}")
        write_stored(path, {"seed": seed, "text": drawn})
    stored = read_stored(path, Mystery)
    if seed is not None and seed != stored.seed:
        origin = "at random" if stored.seed is None else f"with the seed {stored.seed!r}"
        raise ValueError(
            f"The capstone in {path.parent} was drawn {origin}, and another seed would change its "
            "answer. Leave SEED out, or start a new class with COURSE=another-folder."
        )
    return dict(stored.text)


def score_ranking(notebook: NotebookNode, mystery: Path) -> None:
    """Score the capstone after its kernel has gone, by adding an error to a test that it fails.

    The test cell only prints the ranking, so the answer is never within a student's reach.
    """
    for cell in notebook.cells:
        if needed := cell.metadata.get("least_rank_correlation"):
            truth = np.array(class_answer(mystery).split(), dtype=float)
            printed = "".join(output.get("text", "") for output in cell.outputs)
            try:
                ranking = json.loads(re.findall(r"Ranking: (.*)", printed)[-1])
                score = rank_correlation(ranking, truth)
            except (ValueError, IndexError, TypeError):
                score = np.nan
            if not score >= needed:
                message = f"The rank correlation is {score:.2f}."
                cell.outputs.append(
                    new_output("error", ename="AssertionError", evalue=message, traceback=[])
                )


def class_answer(path: Path) -> str:
    return str(read_stored(path, Mystery).text["MYSTERY_ANSWER"])


def _loadings(signals: np.ndarray, centrality: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """How hard a hidden driver shakes each sensor: so that summed correlations reveal nothing."""
    covariance = np.cov(signals, rowvar=False)
    while True:
        loadings = rng.uniform(0.5, 2, SENSORS)
        shaken = covariance + np.outer(loadings, loadings)
        scale = np.sqrt(shaken.diagonal())
        if abs(rank_correlation(shaken @ (1 / scale) / scale, centrality)) < 0.15:
            return loadings


def _network(rng: np.random.Generator) -> np.ndarray:
    """A connected graph with hubs. Sensor numbers say nothing about who they are."""
    while True:
        appeal = rng.permutation(np.geomspace(1, 5, SENSORS))
        chance = np.outer(appeal, appeal) / appeal.mean() ** 2 * 6 / SENSORS
        upper = np.triu(rng.random((SENSORS, SENSORS)) < chance, 1)
        adjacency = (upper | upper.T).astype(float)
        if nx.is_connected(nx.from_numpy_array(adjacency)):
            return adjacency


def _signals(adjacency: np.ndarray, steps: int, rng: np.random.Generator) -> np.ndarray:
    """White noise through an IIR filter, scaled so that variance gives nothing away."""
    strength = 0.75 / np.linalg.eigvalsh(adjacency)[-1]
    response = np.linalg.inv(np.eye(SENSORS) - strength * adjacency)
    return rng.standard_normal((steps, SENSORS)) @ response / np.linalg.norm(response, axis=0)
