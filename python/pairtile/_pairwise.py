"""Whole matrices: kernels, distances and RMSDs."""

from dataclasses import replace
from typing import Any

import numpy as np

from ._arrays import as_output, as_table, column_names, gpu_of, is_from
from ._checks import choice
from ._comparisons import (
    KERNELS,
    Channel,
    Comparison,
    channels_in,
    check_parameters,
    distance_of,
    is_rmsd,
    kernel_of,
    rmsd_of,
)
from ._frames import as_frames, coordinates_of
from ._library import lib
from ._problem import Named, Problem
from ._session import Resources

# Each kernel's parameters, with scikit-learn's defaults where it has the kernel. A gamma of None is 1 / features.
_POLYNOMIAL = {"degree": 3, "gamma": None, "coef0": 1}
_PARAMETERS: dict[str, dict[str, Any]] = {name: {} for name in KERNELS} | {
    "additive_chi2": {},
    "chi2": {"gamma": 1.0},
    "hellinger": {"gamma": 1.0},
    "euclidean": {"gamma": 1.0},
    "rbf": {"gamma": None},
    "laplacian": {"gamma": None},
    "poly": _POLYNOMIAL,
    "polynomial": _POLYNOMIAL,
    "sigmoid": {"gamma": None, "coef0": 1},
}


def _matrix(comparison: Comparison, rows: Named, columns: Named, given: Any, out: Any, resources: Resources) -> Any:
    """`given` is the user's own arrays."""
    beside = next((array for array in (out, *given) if gpu_of(array) is not None), None)
    shape = (rows.array.shape[0], columns.array.shape[0])
    target = None if out is None else as_output(out, shape, (rows.array, columns.array))
    resources.gpu = gpu_of(beside)
    with Problem(comparison, columns, None if rows is columns else rows, resources) as problem:
        matrix = problem.matrix(target, beside)
    return matrix if out is None else out


def _sets(X: Any, Y: Any, convert: Any) -> tuple[Named, Named]:
    rows = Named(convert(X, "X"), "X")
    if Y is None or Y is X:
        return rows, rows
    if None not in (names := [column_names(X), column_names(Y)]) and names[0] != names[1]:
        raise ValueError("X and Y have different column names, or another order of them; select the same from each")
    return rows, Named(convert(Y, "Y"), "Y")


def pairwise_kernels(
    X: Any,
    Y: Any = None,
    metric: str | Channel | list[Channel] = "linear",
    *,
    filter_params: bool = False,
    out: Any = None,
    backend: str = "auto",
    n_jobs: int | None = None,
    verbose: bool = False,
    tolerance: float | None = None,
    **kwds: Any,
) -> Any:
    """The kernel of each row of X with each row of Y, or of X. Names and defaults are scikit-learn's.

    `gamma="mean"` is learnt from Y if there is one. With channels for `metric`, `kwds` are `combine` and `normalize`.
    """
    rows, columns = _sets(X, Y, as_table)
    channels = channels_in(metric, "metric")
    presets = {"combine": None, "normalize": False} if channels else choice(metric, "metric", _PARAMETERS)
    if not filter_params:
        check_parameters(kwds, tuple(presets), metric)
    parameters = {name: kwds.get(name, preset) for name, preset in presets.items()}
    if parameters.get("gamma", 0) is None:
        parameters["gamma"] = "auto"
    if channels:
        kernel = kernel_of(channels, columns.array, column_names(X), tolerance=tolerance, **parameters)
    elif metric == "additive_chi2":
        kernel = kernel_of([Channel("chi2", gamma=1.0)], columns.array, tolerance=tolerance)
        kernel = replace(kernel, combine=lib.PT_COMBINE_DISTANCE)
    elif metric == "sigmoid":
        kernel = kernel_of([Channel("poly", degree=1, **parameters)], columns.array, tolerance=tolerance)
    else:
        kernel = kernel_of([Channel(str(metric), **parameters)], columns.array, tolerance=tolerance)

    matrix = _matrix(kernel, rows, columns, (X, Y), out, Resources(backend, n_jobs, verbose))
    if metric == "additive_chi2":
        matrix *= -1
    elif metric == "sigmoid":
        matrix.tanh_() if is_from(matrix, "torch", "Tensor") else np.tanh(matrix, out=matrix)
    return matrix


def pairwise_distances(
    X: Any,
    Y: Any = None,
    metric: str | Channel | list[Channel] = "euclidean",
    *,
    out: Any = None,
    backend: str = "auto",
    n_jobs: int | None = None,
    verbose: bool = False,
    **kwds: Any,
) -> Any:
    """The distance from each row of X to each row of Y, or of X. With `metric="rmsd"` the rows are frames."""
    rows, columns = _sets(X, Y, as_frames if is_rmsd(metric) else as_table)
    if metric in ("euclidean", "l2") and kwds.pop("squared", False):
        metric = "sqeuclidean"
    distance = distance_of(metric, kwds, X, columns.array, column_names(X))
    return _matrix(distance, rows, columns, (X, Y), out, Resources(backend, n_jobs, verbose))


def rmsd(
    frames: Any,
    reference: Any = None,
    weights: Any = None,
    fit: Any = True,
    symmetry: Any = None,
    tolerance: float | None = None,
    *,
    out: Any = None,
    backend: str = "auto",
    n_jobs: int | None = None,
    verbose: bool = False,
) -> Any:
    """The RMSD in Å of each frame from each frame of `reference`, or of `frames`.

    Frames are an array of frames × atoms × 3, an MDAnalysis AtomGroup or Universe, or an MDTraj Trajectory. A reference
    of atoms × 3 gives a vector. `fit` is True, False, or a flag or a weight for each atom, to fit on other atoms than
    those measured. `symmetry` lists permutations of equivalent atoms, over which the least RMSD is taken. With "auto"
    they come from the bonds of `frames`; past 10,000 permutations a search finds a local minimum.
    `tolerance` is the largest error of an entry, in Å, and lets a faster method compute them.
    """
    rows = columns = Named(as_frames(frames, "frames"), "frames")
    is_single = False
    if reference is not None and reference is not frames:
        coordinates = coordinates_of(reference, "reference")
        is_single = coordinates.ndim == 2
        columns = Named(as_frames(coordinates[None] if is_single else coordinates, "reference"), "reference")
    comparison = rmsd_of(frames, rows.array.shape[1], weights, fit, symmetry, tolerance)
    resources = Resources(backend, n_jobs, verbose)
    if not is_single:
        return _matrix(comparison, rows, columns, (frames, reference), out, resources)
    if out is None:
        return _matrix(comparison, rows, columns, (frames, reference), None, resources)[:, 0]
    column = as_output(out, (len(rows.array),), ())[:, None]
    _matrix(comparison, rows, columns, (frames, reference), column, resources)
    return out
