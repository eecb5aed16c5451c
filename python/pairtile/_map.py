"""A map of items in the plane."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from ._base import MetricEstimator, all_or_nothing
from ._checks import choice, count, not_negative, number, seed_of, zero_allowed
from ._library import Array, copy_of, ffi, lib
from ._problem import Problem

_LAYOUTS = {"global": lib.PT_LAYOUT_GLOBAL, "local": lib.PT_LAYOUT_LOCAL}
_LOSSES = {"huber": lib.PT_LOSS_HUBER, "cauchy": lib.PT_LOSS_CAUCHY, "none": lib.PT_LOSS_NONE}


class LandmarkMap(ClassNamePrefixFeaturesOutMixin, TransformerMixin, MetricEstimator):  # type: ignore[misc]
    """Lays out some landmarks so that they keep their distances, and places every item among its nearest.

    docs/map.md explains the parameters; `pins` is {item: (x, y)}. Fitting gives `embedding_`, `landmark_indices_`,
    `landmarks_` and `landmark_embedding_`.
    """

    _n_features_out = 2

    def __init__(
        self,
        n_landmarks: int = 256,
        *,
        layout: str = "global",
        loss: str = "huber",
        weight_power: float = 0.0,
        pins: Mapping[int, tuple[float, float]] | None = None,
        n_neighbors: int | None = None,
        boost: float | None = None,
        adjust: float = 1.0,
        random_state: Any = 0,
        metric: Any = "euclidean",
        metric_params: dict[str, Any] | None = None,
        backend: str = "auto",
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_landmarks = n_landmarks
        self.layout = layout
        self.loss = loss
        self.weight_power = weight_power
        self.pins = pins
        self.n_neighbors = n_neighbors
        self.boost = boost
        self.adjust = adjust
        self.random_state = random_state
        self.metric = metric
        self.metric_params = metric_params
        self.backend = backend
        self.n_jobs = n_jobs
        self.verbose = verbose

    def _options(self) -> dict[str, Any]:
        if not isinstance(self.pins, Mapping | None):
            raise ValueError(f"pins is {self.pins!r}; it must be a dict from an item's number to its (x, y)")
        pins = [
            (count(item, "an item of pins", least=0), number(x, "an x of pins"), number(y, "a y of pins"))
            for item, (x, y) in (self.pins or {}).items()
        ]
        return {
            "landmarks": count(self.n_landmarks, "n_landmarks"),
            "layout": choice(self.layout, "layout", _LAYOUTS),
            "loss": choice(self.loss, "loss", _LOSSES),
            "weight_power": not_negative(self.weight_power, "weight_power"),
            "pins": ffi.new("pt_pin[]", pins) if pins else None,
            "pin_count": len(pins),
            "k": None if self.n_neighbors is None else count(self.n_neighbors, "n_neighbors"),
            "boost": None if self.boost is None else zero_allowed(self.boost, "boost"),
            "adjust": zero_allowed(self.adjust, "adjust"),
            "seed": seed_of(self.random_state),
        }

    @all_or_nothing
    def fit(self, X: Any, y: Any = None) -> Self:
        options = self._options()
        items = self._fitting_items(X, least_rows=4)
        with self._problem(items, pairs_a_row=self.n_landmarks) as problem:
            problem.names |= {"landmarks": "n_landmarks", "k": "n_neighbors"}
            given = (problem.problem, problem.options("pt_map_options", **options))
            drawn = problem.create("pt_map", lib.pt_map_create, lib.pt_map_free, *given)
            self.embedding_ = _place(problem, drawn)
            self.landmark_indices_ = copy_of(drawn.landmarks)
            self.landmark_embedding_ = copy_of(drawn.xy)
            self._rule = {name: getattr(drawn, name) for name in ("k", "scale", "boost", "adjust", "mean_distance")}
            self._precision = problem.precision
        self.landmarks_ = items[self.landmark_indices_]
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Array:
        return self.fit(X).embedding_

    def transform(self, X: Any) -> Array:
        items = self._later_items(X)
        with self._problem(self.landmarks_, items, precision=self._precision) as problem:
            landmarks = problem.array(np.arange(len(self.landmark_indices_)))
            xy = problem.array(np.ascontiguousarray(self.landmark_embedding_, np.float64))
            return _place(problem, ffi.new("pt_map *", {"landmarks": landmarks[0], "xy": xy[0], **self._rule}))


def _place(problem: Problem, drawn: Any) -> Array:
    xy = np.empty((problem.shape[0], 2))
    problem.call(lib.pt_map_place, problem.problem, drawn, problem.rows, problem.pointer(xy))
    return xy
