"""How two items are compared: the names and parameters that users give, and the core's options for them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy.sparse import issparse

from ._arrays import as_vector, on_host
from ._checks import choice, count, number, positive, zero_allowed
from ._library import TYPES, Array, lib
from ._session import Session
from ._symmetry import BondGraph, bond_graph_of

_WITH_GAMMA = ("chi2", "hellinger", "rbf", "laplacian", "euclidean", "polynomial")
_WITHOUT_GAMMA = ("intersection", "linear", "cosine", "tanimoto")
KERNELS = {name: getattr(lib, f"PT_{name.upper()}") for name in _WITH_GAMMA + _WITHOUT_GAMMA}
KERNELS["poly"] = lib.PT_POLYNOMIAL

_COMBINE = {None: 0, "product": lib.PT_COMBINE_PRODUCT, "sum": lib.PT_COMBINE_SUM}

# The kernel that has each distance.
_DISTANCES = {
    **dict.fromkeys(("euclidean", "l2"), "euclidean"),
    **dict.fromkeys(("manhattan", "cityblock", "l1"), "laplacian"),
    "sqeuclidean": "rbf",
    **{name: name for name in ("chi2", "hellinger", "cosine", "tanimoto")},
}


@dataclass(frozen=True)
class Channel:
    """Some columns of X, and the kernel that compares them.

    `columns` is a slice, or a list of numbers, flags or a data frame's names; the default is all. `gamma` is a number,
    "mean" for 1 over the mean distance among the training items, or scikit-learn's "scale" or "auto".
    """

    kernel: str
    columns: slice | Sequence[int] | Sequence[str] | None = None
    weight: float = 1.0
    gamma: float | str = "mean"
    degree: int = 3
    coef0: float = 0.0


@dataclass(frozen=True)
class Features:
    """Channels whose columns are plain ranges, of the columns that `gathered` lists if there is such a list."""

    channels: tuple[Channel, ...]
    combine: int = 0
    normalize: bool = False
    tolerance: float | None = None
    gathered: Array | None = field(default=None, compare=False)

    def items_of(self, table: Array) -> Array:
        return table if self.gathered is None else table[:, self.gathered]

    def problem(self, session: Session, items: Any, others: Any, precision: np.dtype[Any], is_thin: bool) -> Any:
        options = session.options(
            "pt_kernel_options",
            channels=session.options_list("pt_channel_options", [_options_of(c) for c in self.channels]),
            channel_count=len(self.channels),
            combine=self.combine,
            normalize=self.normalize,
            tolerance=self.tolerance,
            by_definition=is_thin,
        )
        return session.create(
            "pt_problem", lib.pt_kernel_problem_create, lib.pt_problem_destroy, items, others, options
        )

    @property
    def is_settled(self) -> bool:
        return all(channel.gamma != "mean" for channel in self.channels)

    def settled(self, session: Session, problem: Any) -> "Features":
        """With the gammas that a problem has found, for use on other items."""
        gammas = np.empty(len(self.channels))
        session.call(lib.pt_kernel_problem_channels, problem, session.pointer(gammas), session.pointer(None))
        channels = (replace(c, gamma=float(gamma) or 1.0) for c, gamma in zip(self.channels, gammas, strict=True))
        return replace(self, channels=tuple(channels))


@dataclass(frozen=True, eq=False)
class Rmsd:
    weights: Array | None
    fit_weights: Array | None
    fits: bool
    permutations: Array | None
    graph: BondGraph | None
    tolerance: float | None
    is_settled = True

    def items_of(self, frames: Array) -> Array:
        return frames

    def problem(self, session: Session, items: Any, others: Any, precision: np.dtype[Any], is_thin: bool) -> Any:
        session.names |= {"fit_weights": "fit"}
        options = session.options(
            "pt_rmsd_options",
            precision=TYPES[precision],
            weights=self.weights,
            fit_weights=self.fit_weights,
            no_fit=not self.fits,
            permutations=self.permutations,
            permutation_count=None if self.permutations is None else len(self.permutations),
            symmetry=self.graph and self.graph.symmetry(session, self.weights, self.fit_weights),
            tolerance=self.tolerance,
        )
        return session.create("pt_problem", lib.pt_rmsd_problem_create, lib.pt_problem_destroy, items, others, options)

    def settled(self, session: Session, problem: Any) -> "Rmsd":
        return self


Comparison = Features | Rmsd


# ---- Kernels ----


def _options_of(channel: Channel) -> dict[str, Any]:
    assert isinstance(channel.columns, slice)
    return {
        "kernel": KERNELS[channel.kernel],
        "first_column": channel.columns.start,
        "columns": channel.columns.stop - channel.columns.start,
        "weight": channel.weight or lib.PT_ZERO,
        "gamma": None if channel.gamma == "mean" or channel.kernel in _WITHOUT_GAMMA else channel.gamma,
        "degree": channel.degree,
        "coef0": channel.coef0,
    }


def _columns_of(columns: Any, width: int, names: Array | None) -> range | Array:
    if columns is None:
        return range(width)
    if isinstance(columns, slice):
        if any(end is not None and end not in range(-width, width + 1) for end in (columns.start, columns.stop)):
            raise ValueError(f"a Channel's columns are {columns}, but X has {width}, which a slice counts from 0")
        return range(width)[columns]
    listed = np.atleast_1d(columns)
    if listed.dtype.kind in "OU":
        places = {} if names is None else {name: place for place, name in enumerate(names)}
        if unknown := [str(name) for name in listed if name not in places]:
            raise ValueError(f"a Channel's columns name {unknown[0]!r}, but X has no column of that name")
        return np.array([places[name] for name in listed], np.intp)
    try:
        return np.ravel(np.arange(width)[listed]) if listed.size else range(0)
    except IndexError as error:
        raise ValueError(f"a Channel's columns do not suit X: {error}") from None


def _gamma_of(channel: Channel, table: Array, columns: range | Array) -> float | str:
    if not isinstance(channel.gamma, str):
        return positive(channel.gamma, "gamma")
    rule = choice(channel.gamma, "gamma", {name: name for name in ("mean", "scale", "auto")})
    if channel.kernel in _WITHOUT_GAMMA:
        return 1.0
    if rule == "scale":
        variance = _variance(table[:, _as_index(columns)])
        return 1 / (len(columns) * variance) if 0 < variance < math.inf else 1.0
    return rule if rule == "mean" else 1 / len(columns)


def _variance(table: Any) -> float:
    with np.errstate(all="ignore"):  # the core names the row that is not finite
        if not issparse(table):
            return float(table.var(dtype=np.float64))
        table.sum_duplicates()  # of a slice, which is a copy
        values, cells = table.data.astype(np.float64), math.prod(table.shape)
        return float((values @ values - values.sum() ** 2 / cells) / cells)


def _as_index(columns: range | Array) -> Any:
    is_plain = isinstance(columns, range) and columns.step == 1
    return slice(columns[0], columns[-1] + 1) if is_plain else np.asarray(columns)


def channels_in(value: Any, name: str) -> list[Channel] | None:
    """None if the value is no Channel and no list."""
    listed = [value] if isinstance(value, Channel) else value
    if not isinstance(listed, list | tuple):
        return None
    if not listed or not all(isinstance(channel, Channel) for channel in listed):
        raise ValueError(f"{name} is {value!r}; a list must hold one Channel or more, and nothing else")
    return list(listed)


def has_gamma(kernel: Any) -> bool:
    """Whether the core has a gamma to multiply, in a kernel as an estimator takes it."""
    names = [channel.kernel for channel in channels_in(kernel, "kernel") or []] or [kernel]
    return any(name in (*_WITH_GAMMA, "poly") for name in names)


def kernel_of(
    channels: Sequence[Channel],
    table: Array,
    names: Array | None = None,
    combine: str | None = None,
    normalize: bool = False,
    tolerance: float | None = None,
) -> Features:
    """The channels, checked, on the columns of the training items."""
    columns = [_columns_of(channel.columns, table.shape[1], names) for channel in channels]
    if not all(map(len, columns)):
        raise ValueError("a Channel's columns are empty")
    places, gathered = [_as_index(c) for c in columns], None
    if not all(isinstance(place, slice) for place in places):
        ends = np.cumsum([len(c) for c in columns]).tolist()
        places = [slice(end - len(c), end) for c, end in zip(columns, ends, strict=True)]
        gathered = np.concatenate(columns)
    checked = []
    for channel, own, place in zip(channels, columns, places, strict=True):
        is_polynomial = choice(channel.kernel, "kernel", KERNELS) == lib.PT_POLYNOMIAL
        zero_allowed(channel.weight, "weight")
        degree = count(channel.degree, "degree") if is_polynomial else 3
        gamma, coef0 = _gamma_of(channel, table, own), number(channel.coef0, "coef0")
        checked.append(Channel(channel.kernel, place, float(channel.weight), gamma, degree, coef0))
    tolerance = None if tolerance is None else positive(tolerance, "tolerance")
    return Features(tuple(checked), choice(combine, "combine", _COMBINE), bool(normalize), tolerance, gathered)


# ---- Distances ----


def rmsd_of(
    source: Any, atoms: int, weights: Any = None, fit: Any = True, symmetry: Any = None, tolerance: float | None = None
) -> Rmsd:
    """`source` is the frames as the user gave them."""
    is_flag = isinstance(fit, bool | np.bool_)
    is_auto = isinstance(symmetry, str) and symmetry == "auto"
    return Rmsd(
        weights=None if weights is None else as_vector(weights, "weights", atoms, "atoms"),
        fit_weights=None if is_flag else as_vector(fit, "fit", atoms, "atoms"),
        fits=not is_flag or bool(fit),
        permutations=None if symmetry is None or is_auto else _permutations_of(symmetry, atoms),
        graph=bond_graph_of(source) if is_auto else None,
        tolerance=None if tolerance is None else positive(tolerance, "tolerance"),
    )


def _permutations_of(symmetry: Any, atoms: int) -> Array:
    given = np.atleast_2d(on_host(symmetry))
    if given.dtype.kind not in "iu" or given.ndim != 2 or given.shape[1] != atoms:
        raise ValueError(f'symmetry must be "auto" or a list of permutations, each of the numbers 0 to {atoms - 1}')
    identity = np.arange(atoms)
    if len(faulty := np.flatnonzero((np.sort(given) != identity).any(axis=1))):
        raise ValueError(f"symmetry[{faulty[0]}] must name each atom from 0 to {atoms - 1} once")
    return np.vstack([identity, given[(given != identity).any(axis=1)]]).astype(np.int32, order="C")


def check_parameters(given: Mapping[str, Any], known: Sequence[str], metric: Any) -> None:
    if unknown := [name for name in given if name not in known]:
        takes = ", ".join(known) or "none"
        raise ValueError(f"{unknown[0]} is no parameter of the metric {metric!r}, which takes {takes}")


def is_rmsd(metric: Any) -> bool:
    return isinstance(metric, str) and metric == "rmsd"


def distance_of(
    metric: Any, parameters: Mapping[str, Any], source: Any, items: Array, names: Array | None = None
) -> Comparison:
    """The comparison whose entries are the distance, and whose neighbours and clusters go by it."""
    if is_rmsd(metric):
        check_parameters(parameters, ("weights", "fit", "symmetry"), metric)
        return rmsd_of(source, items.shape[1], **parameters)
    if isinstance(metric, str) and metric == "minkowski":
        check_parameters(parameters, ("p",), metric)
        if (p := parameters.get("p", 2)) not in (1, 2):
            raise ValueError(f"p is {p!r}; it must be 1 or 2")
        return distance_of(f"l{int(p)}", {}, source, items)
    channels = channels_in(metric, "metric")
    if channels is None:
        channels = [Channel(choice(metric, "metric", _DISTANCES | {"minkowski": "", "rmsd": ""}), gamma=1.0)]
    if lacking := [c.kernel for c in channels if c.kernel in ("intersection", "linear", "poly", "polynomial")]:
        raise ValueError(f"metric has a Channel of the {lacking[0]} kernel, which has no distance")
    check_parameters(parameters, ("tolerance",), metric)
    return replace(kernel_of(channels, items, names, **parameters), combine=lib.PT_COMBINE_DISTANCE)
