"""What the estimators share."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, validate_data

from ._arrays import check_unmasked, gpu_of, is_plain_table, on_host, readable
from ._comparisons import Channel, Comparison, Features, channels_in, distance_of, is_rmsd, kernel_of
from ._frames import as_frames
from ._library import Array
from ._problem import Named, Problem
from ._session import Resources

Method = TypeVar("Method", bound=Callable[..., Any])

FITTED = "the fitted data"


def all_or_nothing(fit: Method) -> Method:
    """A fit that fails, or is interrupted, leaves the estimator as it was."""

    @functools.wraps(fit)
    def guarded(self: Any, *arguments: Any, **keywords: Any) -> Any:
        before = dict(vars(self))
        try:
            return fit(self, *arguments, **keywords)
        except BaseException:
            self.__dict__ = before
            raise

    return cast(Method, guarded)


class Estimator(BaseEstimator):  # type: ignore[misc]
    backend: str
    n_jobs: int | None
    verbose: bool
    n_features_in_: int
    _comparison: Comparison

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_comparison")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _resources(self, beside: Any = None) -> Resources:
        return Resources(self.backend, self.n_jobs, self.verbose, gpu_of(beside))

    def _fitting_table(self, X: Any, least_rows: int = 1) -> Array:
        check_unmasked(X, "X")
        return readable(validate_data(self, on_host(X), accept_sparse="csr", ensure_min_samples=least_rows), "X")

    def _table_and_targets(self, X: Any, y: Any) -> tuple[Array, Array]:
        check_unmasked(X, "X")
        table, targets = validate_data(self, on_host(X), on_host(y), accept_sparse="csr")
        return readable(table, "X"), targets

    def _later_table(self, X: Any) -> Array:
        if not self.__sklearn_is_fitted__():
            check_is_fitted(self)
        if is_plain_table(X) and X.shape[1] == self.n_features_in_ and not hasattr(self, "feature_names_in_"):
            return cast(Array, X)
        check_unmasked(X, "X")
        return readable(validate_data(self, on_host(X), accept_sparse="csr", reset=False), "X")

    def _settle(self, comparison: Comparison, items: Array) -> None:
        """Keeps the comparison, with any gamma that is learnt from the items."""
        if not comparison.is_settled:
            with Problem(comparison, Named(items, "X"), None, self._resources(), pairs_a_row=16) as problem:
                comparison = problem.settled()
        self._comparison = comparison


class KernelEstimator(Estimator):
    kernel: Any
    gamma: float | str
    degree: int
    coef0: float
    combine: str | None
    normalize: bool

    def _kernel_for(self, table: Array) -> Features:
        channels = channels_in(self.kernel, "kernel")
        if channels is None:
            channels = [Channel(self.kernel, gamma=self.gamma, degree=self.degree, coef0=self.coef0)]
        elif (self.gamma, self.degree, self.coef0) not in (("scale", 3, 0), ("mean", 3, 0)):
            raise ValueError("gamma, degree and coef0 do not apply to channels; give them to each Channel")
        return kernel_of(channels, table, getattr(self, "feature_names_in_", None), self.combine, self.normalize)


class MetricEstimator(Estimator):
    """With `metric="rmsd"` its items are frames."""

    metric: Any
    metric_params: dict[str, Any] | None

    def _fitting_items(self, X: Any, least_rows: int = 1) -> Array:
        """Also settles the distance."""
        if is_rmsd(self.metric):
            items = as_frames(X, "X")
            self.n_features_in_ = items.shape[1]
            self.__dict__.pop("feature_names_in_", None)
        else:
            items = self._fitting_table(X, least_rows)
        names = getattr(self, "feature_names_in_", None)
        self._settle(distance_of(self.metric, self._metric_parameters(), X, items, names), items)
        return items

    def _metric_parameters(self) -> dict[str, Any]:
        return self.metric_params or {}

    def _later_items(self, X: Any) -> Array:
        check_is_fitted(self)
        return self._later_table(X) if isinstance(self._comparison, Features) else as_frames(X, "X")

    def _problem(self, items: Array, others: Array | None = None, **more: Any) -> Problem:
        if others is None:
            return Problem(self._comparison, Named(items, "X"), None, self._resources(), **more)
        return Problem(self._comparison, Named(items, FITTED), Named(others, "X"), self._resources(), **more)
