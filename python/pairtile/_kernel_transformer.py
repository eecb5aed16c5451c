"""A kernel as a step of a pipeline."""

from typing import Any, Self

from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from ._base import FITTED, KernelEstimator, all_or_nothing
from ._problem import Named, Problem


class KernelTransformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, KernelEstimator):  # type: ignore[misc]
    """Turns rows into their kernel with the fitted rows, for an estimator that has `kernel="precomputed"`."""

    def __init__(
        self,
        kernel: Any = "rbf",
        *,
        gamma: float | str = "mean",
        degree: int = 3,
        coef0: float = 0.0,
        combine: str | None = None,
        normalize: bool = False,
        backend: str = "auto",
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.combine = combine
        self.normalize = normalize
        self.backend = backend
        self.n_jobs = n_jobs
        self.verbose = verbose

    @all_or_nothing
    def fit(self, X: Any, y: Any = None) -> Self:
        self.X_fit_ = self._fitting_table(X, least_rows=2 if self.gamma == "mean" else 1)
        self._n_features_out = self.X_fit_.shape[0]
        self._settle(self._kernel_for(self.X_fit_), self.X_fit_)
        return self

    def transform(self, X: Any) -> Any:
        rows = self._later_table(X)
        others = None if rows is self.X_fit_ else Named(rows, "X")
        with Problem(self._comparison, Named(self.X_fit_, FITTED), others, self._resources(X)) as problem:
            return problem.matrix(beside=X)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
