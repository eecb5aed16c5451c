"""The support vector machines that have one decision: for regression, and for one class."""

from typing import Any, Self

import numpy as np
from sklearn.base import OutlierMixin, RegressorMixin

from ._base import all_or_nothing
from ._checks import not_negative, positive
from ._library import Array, lib
from ._session import Session
from ._svm import SupportVectorMachine, values_of


class SVR(RegressorMixin, SupportVectorMachine):  # type: ignore[misc]
    """As scikit-learn's, with the kernels of `SVC`."""

    _type = lib.PT_SVM_REGRESSION

    def __init__(
        self,
        *,
        kernel: Any = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        tol: float = 1e-3,
        C: float = 1.0,
        epsilon: float = 0.1,
        shrinking: bool = True,
        cache_size: float = 200,
        verbose: bool = False,
        max_iter: int = -1,
        combine: str | None = None,
        normalize: bool = False,
        backend: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.tol = tol
        self.C = C
        self.epsilon = epsilon
        self.shrinking = shrinking
        self.cache_size = cache_size
        self.verbose = verbose
        self.max_iter = max_iter
        self.combine = combine
        self.normalize = normalize
        self.backend = backend
        self.n_jobs = n_jobs

    def _options(self, session: Session) -> dict[str, Any]:
        C, epsilon = positive(self.C, "C"), not_negative(self.epsilon, "epsilon")
        return {"C": values_of(session, C), "epsilon": values_of(session, epsilon)}

    @all_or_nothing
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self._check_can_train()
        table, y = self._table_and_targets(X, y)
        self._train(table, y.astype(np.float64), sample_weight)
        return self

    def predict(self, X: Any) -> Array:
        return self._predict(X, "prediction")[:, 0]


class OneClassSVM(OutlierMixin, SupportVectorMachine):  # type: ignore[misc]
    """As scikit-learn's, with the kernels of `SVC`."""

    _type = lib.PT_SVM_ONE_CLASS

    def __init__(
        self,
        *,
        kernel: Any = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        tol: float = 1e-3,
        nu: float = 0.5,
        shrinking: bool = True,
        cache_size: float = 200,
        verbose: bool = False,
        max_iter: int = -1,
        combine: str | None = None,
        normalize: bool = False,
        backend: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.tol = tol
        self.nu = nu
        self.shrinking = shrinking
        self.cache_size = cache_size
        self.verbose = verbose
        self.max_iter = max_iter
        self.combine = combine
        self.normalize = normalize
        self.backend = backend
        self.n_jobs = n_jobs

    def _options(self, session: Session) -> dict[str, Any]:
        return {"nu": positive(self.nu, "nu")}

    @all_or_nothing
    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        self._check_can_train()
        self._train(self._fitting_table(X), None, sample_weight)
        return self

    @property
    def offset_(self) -> Array:
        return -self.intercept_

    def predict(self, X: Any) -> Array:
        return self._predict(X, "prediction")[:, 0].astype(np.intp)

    def decision_function(self, X: Any) -> Array:
        return self._predict(X, "decision")[:, 0]

    def score_samples(self, X: Any) -> Array:
        return self.decision_function(X) + self.offset_
