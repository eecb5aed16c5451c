"""Pictures, with matplotlib. Each function draws on `ax`, or else in a new figure, and returns the axes."""

import math
from typing import Any

import numpy as np
from scipy.cluster import hierarchy

from ._arrays import on_host
from ._library import Array

__all__ = ["dendrogram", "map", "matrix", "populations", "search", "series"]

# Petroff's sequence, which colour-blind readers can tell apart, with a green in place of its grey.
_COLORS = "#3f90da #ffa90e #bd1f01 #2e9e5b #832db6 #a96b59 #e76300 #b9ac70 #717581 #92dadd".split()
_GREY = "#d0d0d0"
_FEW_CELLS, _MOST_CELLS = 200, 1000


def _axes(ax: Any) -> Any:
    import matplotlib.pyplot as plt

    return plt.subplots(layout="constrained")[1] if ax is None else ax


def _plain(text: Any) -> str:
    """Matplotlib would read what lies between dollar signs as mathematics."""
    return str(text).replace("$", r"\$")


def _array(values: Any, name: str, length: int | None = None) -> Array:
    array = np.asarray(on_host(values)[:])
    if length is not None and array.shape != (length,):
        raise ValueError(f"{name} has shape {array.shape}; it must have one value for each of {length} items")
    return array


def _legend(ax: Any, handles: list[Any], names: list[Any], **options: Any) -> None:
    labels = [_plain(name) for name in names]
    ax.legend(handles, labels, loc="upper left", bbox_to_anchor=(1, 1), frameon=False, **options)


def _averaged(values: Any) -> Array:
    """Reads a band of rows at a time, so that a matrix on disk need not fit in memory."""
    down, across = (math.ceil(side / _MOST_CELLS) for side in values.shape)
    starts = np.arange(0, values.shape[1], across)
    widths = np.diff(starts, append=values.shape[1])
    bands = (np.asarray(on_host(values[top : top + down])) for top in range(0, values.shape[0], down))
    return np.array([np.add.reduceat(band.mean(axis=0, dtype=float), starts) / widths for band in bands])


def matrix(values: Any, *, label: str | None = None, ax: Any = None, **imshow: Any) -> Any:
    """A heat map of an array or of a result's matrix. A large one is averaged down. `label` names the colour bar."""
    values = values if hasattr(values, "shape") else np.asarray(values)
    if len(values.shape) != 2 or 0 in values.shape:
        raise ValueError(f"values has shape {tuple(values.shape)}; it must be a matrix")
    ax, (rows, columns) = _axes(ax), values.shape
    presets = {"extent": (-0.5, columns - 0.5, rows - 0.5, -0.5), "aspect": "equal" if rows == columns else "auto"}
    if min(rows, columns) < _FEW_CELLS:  # smoothing the long side would also blend the wide cells of the short one
        presets["interpolation"] = "nearest"
    image = ax.imshow(_averaged(values), **presets | imshow)
    ax.figure.colorbar(image, ax=ax, label=label)
    ax.locator_params(integer=True, nbins=6)
    ax.set(xlabel="Column", ylabel="Row")
    return ax


def map(places: Any, color: Any = None, *, label: str | None = None, ax: Any = None, **scatter: Any) -> Any:
    """Items × 2, a fitted `LandmarkMap` or a result's `map`.

    `color` has a value for each item. Real numbers get a colour bar. Of other values the ten commonest get a colour,
    and the rest are grey, as is the label −1 of noise.
    """
    xy = _array(getattr(places, "embedding_", places), "places")
    if xy.ndim != 2 or xy.shape[1] != 2 or not len(xy):
        raise ValueError(f"places has shape {xy.shape}; it must be items x 2")
    values = None if color is None else _array(color, "color", len(xy))
    order = np.random.default_rng(0).permutation(len(xy))  # so that no class hides the others
    size = float(np.clip(12_000 / len(xy), 0.5, 25))
    ax, options = _axes(ax), {"s": size, "linewidths": 0, "rasterized": True} | scatter
    if values is None:
        ax.scatter(*xy.T, **{"color": _COLORS[0]} | options)
    elif values.dtype.kind == "f":
        ax.figure.colorbar(ax.scatter(*xy[order].T, c=values[order], **options), ax=ax, label=label)
    else:
        colors, key = _class_colors(values)
        ax.scatter(*xy[order].T, c=colors[order], **options)
        _legend(ax, [ax.plot([], "o", color=shade)[0] for _, shade in key], [name for name, _ in key], title=label)
    ax.set_aspect("equal", adjustable="datalim")
    return ax


def _class_colors(values: Array) -> tuple[Array, list[tuple[Any, str]]]:
    if values.dtype == object and len({type(value) for value in values}) > 1:  # as text with gaps, which has no order
        values = values.astype(str)
    classes, index, sizes = np.unique(values, return_inverse=True, return_counts=True)
    is_noise = np.array([value == -1 for value in classes.tolist()]) & (classes.tolist() != [-1, 1])
    by_size = np.argsort(-sizes, kind="stable")
    shown = np.sort(by_size[~is_noise[by_size]][: len(_COLORS)])
    colors = np.full(len(classes), _GREY)
    colors[shown] = _COLORS[: len(shown)]
    key = [(classes[place], colors[place]) for place in shown]
    if len(shown) < len(classes):
        key.append(("noise" if len(shown) + is_noise.sum() == len(classes) else "others", _GREY))
    return colors[index], key


def search(results: Any, *, ax: Any = None) -> Any:
    """The mean score of each C and gamma factor, from a fitted `SVCCV` or a result's `search`. The best is boxed."""
    table = getattr(results, "cv_results_", results)
    Cs, row = np.unique(np.asarray(table["param_C"], float), return_inverse=True)
    factors, column = np.unique(np.asarray(table["param_gamma_factor"], float), return_inverse=True)
    scores = np.full((len(Cs), len(factors)), np.nan)
    np.fmax.at(scores, (row, column), table["mean_test_score"])  # over any other parameter

    ax = _axes(ax)
    image = ax.imshow(scores, origin="lower", aspect="auto")
    ax.figure.colorbar(image, ax=ax, label="Mean score")
    for (i, j), score in np.ndenumerate(scores if len(factors) <= 8 else []):
        ax.text(j, i, f"{score:.3f}", ha="center", va="center", color="black" if image.norm(score) > 0.55 else "white")
    i, j = divmod(int(np.nanargmax(scores)), len(factors))
    ax.bar(j, 1, 1, i - 0.5, fill=False, edgecolor=_COLORS[2], linewidth=2.5, clip_on=False)
    ax.set_xticks(range(len(factors)), [f"{factor:.3g}" for factor in factors])
    ax.set_yticks(range(len(Cs)), [f"{C:.3g}" for C in Cs])
    ax.set(xlabel="Gamma factor", ylabel="C", xlim=(-0.5, len(factors) - 0.5), ylim=(-0.5, len(Cs) - 0.5))
    return ax


def series(values: Any, time: Any = None, *, label: str = "RMSD (Å)", ax: Any = None, **plot: Any) -> Any:
    """Each frame's value, against its time in ps or its number. A matrix gives a line for each column."""
    lines = _array(values, "values")
    if lines.ndim not in (1, 2) or lines.size > len(lines) * len(_COLORS):
        raise ValueError(f"values has shape {lines.shape}; it must be a vector, or have at most {len(_COLORS)} columns")
    x = np.arange(len(lines), dtype=float) if time is None else _array(time, "time", len(lines)).astype(float)
    restarts = np.flatnonzero(np.diff(x) < 0) + 1  # of a new trajectory, which is not joined to the one before
    x, lines = np.insert(x, restarts, np.nan), np.insert(lines.astype(float), restarts, np.nan, axis=0)
    ax = _axes(ax)
    if not ax.lines:
        ax.set_prop_cycle(color=_COLORS)
    drawn = ax.plot(x, lines, **{"linewidth": 1} | plot)
    if len(drawn) > 1:
        _legend(ax, drawn, list(range(len(drawn))), title="Reference")
    ax.margins(x=0)
    ax.set(xlabel="Frame" if time is None else "Time (ps)", ylabel=label)
    return ax


def populations(clusters: Any, by: Any = None, *, most: int = 15, ax: Any = None) -> Any:
    """The share of the items in each of the largest clusters, from labels, a fitted estimator or a result's `clusters`.

    With `by`, such as each frame's trajectory, each group gets its own bars, of shares of that group.
    """
    labels = _array(getattr(clusters, "labels_", clusters), "clusters")
    if labels.ndim != 1 or labels.dtype.kind not in "iu" or not len(labels):
        raise ValueError("clusters must have a whole number for each item")
    groups, group = np.unique(np.zeros(len(labels)) if by is None else _array(by, "by", len(labels)), False, True)
    if len(groups) > len(_COLORS):
        raise ValueError(f"by has {len(groups)} different values; at most {len(_COLORS)} can be told apart")
    numbers, sizes = np.unique(labels[labels >= 0], return_counts=True)
    shown = numbers[np.argsort(-sizes, kind="stable")[:most]]
    bars = {str(number): labels == number for number in shown}
    rest = {"rest": (labels >= 0) & ~np.isin(labels, shown), "noise": labels < 0}
    bars |= {name: members for name, members in rest.items() if members.any()}

    ax, width, drawn = _axes(ax), 0.8 / len(groups), []
    for g, color in enumerate(_COLORS[: len(groups)]):
        shares = [100 * members[group == g].mean() for members in bars.values()]
        drawn.append(ax.bar(np.arange(len(bars)) - 0.4 + (g + 0.5) * width, shares, width, color=color))
    if by is not None:
        _legend(ax, drawn, groups.tolist())
    ax.set_xticks(range(len(bars)), bars)
    for tick in ax.get_xticklabels()[len(shown) :]:
        tick.set_rotation(90)
    ax.set(xlabel="Cluster", ylabel="Population (%)")
    return ax


def dendrogram(tree: Any, *, leaves: int = 30, label: str = "Distance", ax: Any = None, **options: Any) -> Any:
    """The top of the tree of a fitted `HDBSCAN`, a result's `clusters` or a linkage matrix.

    Branches of under a hundredth of the items are left out, since noise joins last and would fill the picture. Each
    leaf shows how many items it holds. `options` go to SciPy's dendrogram().
    """
    linkage = np.asarray(getattr(tree, "linkage_", tree), object)
    if linkage.ndim != 2 or linkage.shape[1] != 4:
        raise ValueError("tree must be a linkage matrix, or have one, as clusters by HDBSCAN do")
    top, sizes = _top_of_tree(linkage.astype(float), leaves)
    ax = _axes(ax)
    presets = {"link_color_func": lambda _: _COLORS[0], "leaf_rotation": 90, "leaf_font_size": 9}
    hierarchy.dendrogram(top, labels=[str(size) for size in sizes], ax=ax, **presets | options)
    ax.set(xlabel="Items in the branch", ylabel=label)
    return ax


def _top_of_tree(linkage: Array, leaves: int) -> tuple[Array, list[int]]:
    """A linkage matrix of the highest merges that join two large branches, and the size of each of its leaves."""
    items = len(linkage) + 1
    children = linkage[:, :2].astype(int)
    sizes = np.concatenate([np.ones(items), linkage[:, 3]]).astype(int)
    smaller = sizes[children].min(axis=1)
    kept = np.flatnonzero(smaller >= min(items / 100, smaller.max()))[-max(1, leaves - 1) :]

    leaf_sizes: list[int] = []
    merges: list[list[float]] = []
    numbers = {int(merge): len(kept) + 1 + place for place, merge in enumerate(kept)}
    stands_for: dict[int, tuple[int, int]] = {}  # the drawn branch within a node, and its count of leaves
    for merge in range(kept[0], items - 1):
        branches = []
        for child in children[merge]:
            if child in stands_for:
                branches.append(stands_for.pop(child))
            elif merge in numbers:
                branches.append((len(leaf_sizes), 1))
                leaf_sizes.append(sizes[child])
        if merge in numbers:
            (left, left_count), (right, right_count) = branches
            merges.append([left, right, linkage[merge, 2], left_count + right_count])
            branches = [(numbers[merge], left_count + right_count)]
        if branches:
            stands_for[items + merge] = branches[0]
    return np.array(merges), leaf_sizes
