"""Clusters, found without a stored matrix."""

from typing import Any, Self

import numpy as np
from scipy.cluster.hierarchy import fcluster
from scipy.sparse import csr_matrix, issparse
from sklearn.base import ClusterMixin
from sklearn.utils.validation import check_is_fitted

from ._base import MetricEstimator, all_or_nothing
from ._checks import choice, count, not_negative, positive
from ._library import Array, copy_of, lib

_SELECTIONS = {"eom": lib.PT_EXCESS_OF_MASS, "leaf": lib.PT_LEAVES}
_CENTERS = {None: (), "centroid": ("centroid",), "medoid": ("medoid",), "both": ("centroid", "medoid")}


class _Clusterer(ClusterMixin, MetricEstimator):  # type: ignore[misc]
    def _options(self) -> dict[str, Any]:
        raise NotImplementedError

    def _keep_more(self, found: Any, items: Array) -> None:
        self.cluster_centers_ = items[self.center_indices_]

    @all_or_nothing
    def fit(self, X: Any, y: Any = None) -> Self:
        options = self._options()
        items = self._fitting_items(X, least_rows=2)
        with self._problem(items) as problem:
            problem.names |= {"k": "n_clusters"}
            given = (problem.problem, problem.options("pt_cluster_options", **options))
            found = problem.create("pt_clusters", lib.pt_clusters_find, lib.pt_clusters_free, *given)
            self.labels_ = copy_of(found.label)
            self.center_indices_ = copy_of(found.center)
            self.medoid_indices_ = copy_of(found.medoid)
            self.cluster_sizes_ = copy_of(found.size)
            self._keep_more(found, items)
        return self


class GROMOS(_Clusterer):
    """The item with the most neighbours under `cutoff` leaves with them as a cluster, and so on (Daura et al., 1999).

    Fitting gives `labels_`, and for each cluster `center_indices_`, `cluster_centers_`, `medoid_indices_` and
    `cluster_sizes_`.
    """

    def __init__(
        self,
        cutoff: float = 1.0,
        *,
        metric: Any = "euclidean",
        metric_params: dict[str, Any] | None = None,
        backend: str = "auto",
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.cutoff = cutoff
        self.metric = metric
        self.metric_params = metric_params
        self.backend = backend
        self.n_jobs = n_jobs
        self.verbose = verbose

    def _options(self) -> dict[str, Any]:
        return {"method": lib.PT_GROMOS, "cutoff": positive(self.cutoff, "cutoff")}


class KCenters(_Clusterer):
    """Item 0 is the first centre, and each next one is the item farthest from those before. Attributes as `GROMOS`."""

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        metric: Any = "euclidean",
        metric_params: dict[str, Any] | None = None,
        backend: str = "auto",
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.metric_params = metric_params
        self.backend = backend
        self.n_jobs = n_jobs
        self.verbose = verbose

    def _options(self) -> dict[str, Any]:
        return {"method": lib.PT_KCENTERS, "k": count(self.n_clusters, "n_clusters")}

    def predict(self, X: Any) -> Any:
        """Each item's nearest centre."""
        items = self._later_items(X)
        with self._problem(self.cluster_centers_, items) as problem:
            return problem.neighbors(k=1)[1][:, 0]


class HDBSCAN(_Clusterer):
    """As scikit-learn's, but clusters are numbered from the largest. `algorithm`, `leaf_size` and `copy` do nothing.

    Fitting also gives `linkage_`, SciPy's linkage matrix of the mutual reachability, and the attributes of `GROMOS`.
    """

    def __init__(
        self,
        min_cluster_size: int = 5,
        min_samples: int | None = None,
        cluster_selection_epsilon: float = 0.0,
        max_cluster_size: int | None = None,
        metric: Any = "euclidean",
        metric_params: dict[str, Any] | None = None,
        alpha: float = 1.0,
        algorithm: str = "auto",
        leaf_size: int = 40,
        n_jobs: int | None = None,
        cluster_selection_method: str = "eom",
        allow_single_cluster: bool = False,
        store_centers: str | None = None,
        copy: bool = False,
        *,
        backend: str = "auto",
        verbose: bool = False,
    ) -> None:
        self.min_cluster_size = min_cluster_size
        self.min_samples = min_samples
        self.cluster_selection_epsilon = cluster_selection_epsilon
        self.max_cluster_size = max_cluster_size
        self.metric = metric
        self.metric_params = metric_params
        self.alpha = alpha
        self.algorithm = algorithm
        self.leaf_size = leaf_size
        self.n_jobs = n_jobs
        self.cluster_selection_method = cluster_selection_method
        self.allow_single_cluster = allow_single_cluster
        self.store_centers = store_centers
        self.copy = copy
        self.backend = backend
        self.verbose = verbose

    def _options(self) -> dict[str, Any]:
        if self.alpha != 1:
            raise ValueError(f"alpha is {self.alpha!r}; only 1 is supported")
        if "centroid" in choice(self.store_centers, "store_centers", _CENTERS) and self.metric == "rmsd":
            raise ValueError("store_centers asks for centroids, which frames that are not aligned lack; use 'medoid'")
        optional = {"min_samples": self.min_samples, "max_cluster_size": self.max_cluster_size}
        return {name: count(value, name) for name, value in optional.items() if value is not None} | {
            "method": lib.PT_HDBSCAN,
            "min_cluster_size": count(self.min_cluster_size, "min_cluster_size", least=2),
            "cluster_selection_method": choice(self.cluster_selection_method, "cluster_selection_method", _SELECTIONS),
            "cluster_selection_epsilon": not_negative(self.cluster_selection_epsilon, "cluster_selection_epsilon"),
            "allow_single_cluster": bool(self.allow_single_cluster),
        }

    def _keep_more(self, found: Any, items: Array) -> None:
        super()._keep_more(found, items)
        self.probabilities_ = copy_of(found.probability)
        self.linkage_ = copy_of(found.linkage)
        if "medoid" in _CENTERS[self.store_centers]:
            self.medoids_ = items[self.medoid_indices_]
        if "centroid" in _CENTERS[self.store_centers]:
            members = np.flatnonzero(self.labels_ >= 0)
            weights = csr_matrix(
                (self.probabilities_[members], (self.labels_[members], members)),
                (len(self.cluster_sizes_), items.shape[0]),
            )
            sums = weights @ items
            self.centroids_ = (sums.toarray() if issparse(sums) else sums) / np.asarray(weights.sum(axis=1))

    def dbscan_clustering(self, cut_distance: float, min_cluster_size: int = 5) -> Array:
        """The labels of DBSCAN* with this radius, from the fitted tree."""
        check_is_fitted(self)
        under_cut = np.nextafter(not_negative(cut_distance, "cut_distance"), -np.inf)
        groups = fcluster(self.linkage_, under_cut, "distance")
        is_cluster = np.bincount(groups) >= count(min_cluster_size, "min_cluster_size")
        return np.where(is_cluster, np.cumsum(is_cluster) - 1, -1)[groups]  # type: ignore[no-any-return]
