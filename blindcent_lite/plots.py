"""The book's look, and the few pictures that many chapters draw."""

from collections.abc import Hashable, Iterable, Mapping
from importlib.resources import as_file, files
from typing import Any

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from numpy.typing import ArrayLike

#: One colour for each method and filter throughout the book, safe for colour-blind readers.
COLOURS = {
    "truth": "#222222",
    "constant": "#999999",
    "PCA": "#E69F00",
    "cone": "#0072B2",
    "robust": "#009E73",
    "quantized": "#56B4E9",
    "pooled": "#D55E00",
    "variance": "#CC79A7",
    "graphical lasso": "#332288",
    "thresholded": "#999933",
    "square root": "#44AA99",
    "squared": "#332288",
    "square-root high-pass": "#CC6677",
    "squared high-pass": "#882255",
    "band-pass": "#999933",
    "IIR": "#117733",
    "diffusion": "#AA4499",
    "neutral": "#4C6A87",
    "highlight": "#BB3344",
    "faint": "#D5D9DE",
}


def use_style() -> None:
    """Give this notebook's figures the book's look, and keep its tables from being cut short."""
    with as_file(files(__package__) / "book.mplstyle") as path:
        plt.style.use(path)
    pd.set_option("display.width", 100, "display.max_columns", 20, "display.max_colwidth", 90)


def draw_network(
    axes: Axes,
    graph: nx.Graph,
    values: ArrayLike,
    *,
    layout: Mapping[Hashable, Any] | None = None,
    signed: bool = False,
    limit: float | None = None,
    edges: bool = True,
    label: Iterable[Hashable] = (),
    size: float = 190,
) -> PathCollection:
    """Draw a graph with one value on each node, and return the nodes for a colour bar.

    Parameters
    ----------
    values : array of shape (nodes,)
        In node order. Larger values are darker and bigger.
    layout : mapping from node to (x, y), optional
        By default, a spring layout that is the same every time.
    signed : bool
        Show negative values in blue and positive ones in red, all at one size.
    limit : float, optional
        The value that gets the darkest colour. Fix it to compare pictures.
    edges : bool
        Whether to reveal the edges.
    label : iterable of nodes
        The nodes to name.
    size : float
        The area of the largest node, in square points.
    """
    layout = layout or nx.spring_layout(graph, seed=0, weight=None)
    shares = np.asarray(values, dtype=float)
    limit = limit or float(np.abs(shares).max())
    points = np.array([layout[node] for node in graph])
    if edges:
        nx.draw_networkx_edges(graph, layout, ax=axes, edge_color="#B9C0C8", width=0.7)
    nodes = axes.scatter(
        points[:, 0],
        points[:, 1],
        c=shares,
        s=0.4 * size if signed else size * (0.12 + 0.88 * np.clip(shares / limit, 0, 1)),
        cmap="RdBu_r" if signed else "YlGnBu",
        vmin=-limit if signed else 0,
        vmax=limit,
        edgecolors="#555555",
        linewidths=0.5,
        zorder=2,
    )
    darkness = dict(zip(graph, np.abs(shares) / limit, strict=True))
    for node in label:
        colour = "white" if darkness[node] > 0.55 else "black"
        axes.annotate(
            str(node), layout[node], color=colour, size=7.5, ha="center", va="center_baseline"
        )
    low, high = points.min(axis=0), points.max(axis=0)
    margin = 0.08 * (high - low).max()
    axes.set(xlim=(low[0] - margin, high[0] + margin), ylim=(low[1] - margin, high[1] + margin))
    axes.set_axis_off()
    return nodes


def draw_against_truth(axes: Axes, estimate: ArrayLike, truth: ArrayLike, method: str) -> None:
    """Plot each node's estimate against its true centrality, in the method's colour."""
    axes.axline((0, 0), slope=1, color=COLOURS["constant"], linewidth=0.8, zorder=0)
    axes.scatter(
        np.asarray(truth),
        np.asarray(estimate),
        s=16,
        color=COLOURS[method],
        alpha=0.85,
        linewidths=0,
    )
    axes.set(xlabel="true centrality", ylabel="estimate")
