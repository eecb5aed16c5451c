"""Exact nearest neighbours."""

from typing import Any, Self

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from ._base import MetricEstimator, all_or_nothing
from ._checks import choice, count, not_negative
from ._library import Array

_HOLDS_DISTANCES = {"distance": True, "connectivity": False}


def graph_of(values: Array, index: Array, indptr: Array | None, columns: int) -> Any:
    """Neighbours as compressed rows, nearest first. Without `indptr`, the arrays have a row for each item."""
    if indptr is None:
        indptr = np.arange(len(index) + 1) * index.shape[1]
    return csr_matrix((values.ravel(), index.ravel(), indptr), shape=(len(indptr) - 1, columns))


def _ragged(values: Array, indptr: Array) -> Array:
    ends = indptr.tolist()
    return np.fromiter((values[start:end] for start, end in zip(ends, ends[1:], strict=False)), object, len(ends) - 1)


def _with_themselves(distance: Array, index: Array, indptr: Array) -> tuple[Array, Array, Array]:
    """Makes each item its own neighbour, after its earlier copies."""
    own, copies = np.arange(len(indptr) - 1), np.flatnonzero(distance == 0)
    rows = np.searchsorted(indptr, copies, side="right") - 1
    places = indptr[:-1] + np.bincount(rows[index.ravel()[copies] < rows], minlength=len(own))
    return np.insert(distance, places, 0), np.insert(index, places, own), indptr + np.arange(len(indptr))


class _Searcher(MetricEstimator):
    n_neighbors: int
    p: float

    def _metric_parameters(self) -> dict[str, Any]:
        return ({"p": self.p} if self.metric == "minkowski" else {}) | (self.metric_params or {})

    @all_or_nothing
    def fit(self, X: Any, y: Any = None) -> Self:
        self._fit_X = self._fitting_items(X)
        self.n_samples_fit_ = self._n_features_out = self._fit_X.shape[0]
        self.effective_metric_params_ = self._metric_parameters()
        self.effective_metric_ = self.metric
        if self.metric == "minkowski":
            self.effective_metric_ = "manhattan" if self.effective_metric_params_.pop("p") == 1 else "euclidean"
        return self

    def _search(self, queries: Array | None, warn_if_alone: bool = False, **options: Any) -> tuple[Array, Array, Array]:
        """Without queries it searches within the fitted items, which is half the arithmetic."""
        with self._problem(self._fit_X, queries) as problem:
            problem.names |= {"k": "n_neighbors", "cutoff": "radius"}
            distance, index, indptr = problem.neighbors(**options)
            problem.warnings = [text for text in problem.warnings if warn_if_alone or "alone within" not in text]
        return distance.astype(np.float64, copy=False), index, indptr

    def kneighbors(self, X: Any = None, n_neighbors: int | None = None, return_distance: bool = True) -> Any:
        """Nearest first, with ties to the lower index. Without X, each fitted item's, apart from itself."""
        check_is_fitted(self)
        k = count(self.n_neighbors if n_neighbors is None else n_neighbors, "n_neighbors")
        queries = None if X is None else self._later_items(X)
        if queries is self._fit_X and k < self.n_samples_fit_:
            lists = _with_themselves(*self._search(None, k=k)[:2], k * np.arange(self.n_samples_fit_ + 1))
            distance, index = (values.reshape(-1, k + 1)[:, :k].copy() for values in lists[:2])
        else:
            distance, index, _ = self._search(queries, k=k)
        return (distance, index) if return_distance else index

    def kneighbors_graph(self, X: Any = None, n_neighbors: int | None = None, mode: str = "connectivity") -> Any:
        holds_distances = choice(mode, "mode", _HOLDS_DISTANCES)
        distance, index = self.kneighbors(X, n_neighbors)
        return graph_of(distance if holds_distances else np.ones(index.shape), index, None, self.n_samples_fit_)


class NearestNeighbors(_Searcher):
    """As scikit-learn's. Every pair is searched, so `algorithm` and `leaf_size` change nothing."""

    def __init__(
        self,
        *,
        n_neighbors: int = 5,
        radius: float = 1.0,
        algorithm: str = "auto",
        leaf_size: int = 30,
        metric: Any = "minkowski",
        p: float = 2,
        metric_params: dict[str, Any] | None = None,
        backend: str = "auto",
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.radius = radius
        self.algorithm = algorithm
        self.leaf_size = leaf_size
        self.metric = metric
        self.p = p
        self.metric_params = metric_params
        self.backend = backend
        self.n_jobs = n_jobs
        self.verbose = verbose

    def _within(self, X: Any, radius: float | None) -> tuple[Array, Array, Array]:
        check_is_fitted(self)
        radius = self.radius if radius is None else radius
        # The core takes what is under its cutoff, and scikit-learn what is on the radius too.
        cutoff = np.finfo(float).max if radius == np.inf else np.nextafter(not_negative(radius, "radius"), np.inf)
        queries = None if X is None else self._later_items(X)
        if queries is self._fit_X:
            return _with_themselves(*self._search(None, cutoff=cutoff))
        # That nothing is near some queries is no sign of a mistake.
        return self._search(queries, warn_if_alone=queries is None, cutoff=cutoff)

    def radius_neighbors(
        self, X: Any = None, radius: float | None = None, return_distance: bool = True, sort_results: bool = False
    ) -> Any:
        """An array for each item, always nearest first."""
        distance, index, indptr = self._within(X, radius)
        return (_ragged(distance, indptr), _ragged(index, indptr)) if return_distance else _ragged(index, indptr)

    def radius_neighbors_graph(
        self, X: Any = None, radius: float | None = None, mode: str = "connectivity", sort_results: bool = False
    ) -> Any:
        holds_distances = choice(mode, "mode", _HOLDS_DISTANCES)
        distance, index, indptr = self._within(X, radius)
        return graph_of(distance if holds_distances else np.ones(index.shape), index, indptr, self.n_samples_fit_)


class KNeighborsTransformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, _Searcher):  # type: ignore[misc]
    """As scikit-learn's: a sparse graph of neighbours, for an estimator that has `metric="precomputed"`."""

    def __init__(
        self,
        *,
        mode: str = "distance",
        n_neighbors: int = 5,
        algorithm: str = "auto",
        leaf_size: int = 30,
        metric: Any = "minkowski",
        p: float = 2,
        metric_params: dict[str, Any] | None = None,
        backend: str = "auto",
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.mode = mode
        self.n_neighbors = n_neighbors
        self.algorithm = algorithm
        self.leaf_size = leaf_size
        self.metric = metric
        self.p = p
        self.metric_params = metric_params
        self.backend = backend
        self.n_jobs = n_jobs
        self.verbose = verbose

    def transform(self, X: Any) -> Any:
        """A graph of distances has one neighbour more, since a fitted item is its own nearest."""
        extra = choice(self.mode, "mode", _HOLDS_DISTANCES)
        return self.kneighbors_graph(X, count(self.n_neighbors, "n_neighbors") + extra, self.mode)
