"""What the support vector machines share: training, the fitted arrays, and predicting from them."""

import functools
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import assert_all_finite

from ._arrays import as_table, as_vector
from ._base import FITTED, KernelEstimator
from ._checks import count, positive
from ._comparisons import Channel, Features, kernel_of
from ._job_features import JobFeatures
from ._library import Array, copy_of, ffi, lib
from ._pairwise import pairwise_kernels
from ._problem import Named, Precomputed, Problem
from ._session import Session

# The arrays of a pt_svm_model, and the attributes that hold them.
_MODEL = {
    "n_support": ("n_support_", np.int64),
    "dual_coef": ("dual_coef_", np.float64),
    "intercept": ("intercept_", np.float64),
    "prob_a": ("probA_", np.float64),
    "prob_b": ("probB_", np.float64),
}


def values_of(session: Session, values: Any) -> tuple[Any, int]:
    """A pt_svm_values."""
    array = np.array(values, np.float64, ndmin=1)
    return session.pointer(array), len(array)


class SupportVectorMachine(KernelEstimator):
    tol: float
    max_iter: int
    support_: Array
    n_support_: Array
    dual_coef_: Array
    intercept_: Array
    probA_: Array
    probB_: Array
    _type: int
    _prepare: JobFeatures | None = None  # what a batch job did to its rows
    _comparison: Any  # Features, a function of two tables, or "precomputed"

    def _options(self, session: Session) -> dict[str, Any]:
        """The fields of pt_svm_options that differ between the machines."""
        raise NotImplementedError

    def _keep_more(self, trained: Any) -> None:
        self.n_iter_: Any = int(copy_of(trained.steps)[0])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        tags.input_tags.sparse = not tags.input_tags.pairwise
        return tags

    def __sklearn_clone__(self) -> Any:
        self._check_can_train()
        return super().__sklearn_clone__()

    # ---- Training ----

    def _check_can_train(self) -> None:
        if self._prepare and self._prepare.changes_rows:
            raise ValueError(
                "this model cannot be cloned or fitted again, as that would lose how its job picked, encoded or scaled "
                f"the columns; run the job on the new rows, or put {type(self).__name__}(**model.get_params()) in a "
                "Pipeline after those steps"
            )

    def _training_problem(self, table: Array) -> Problem | Precomputed:
        """A kernel that the core lacks is computed whole, and then counts as precomputed."""
        if self.kernel == "precomputed":
            self._comparison = "precomputed"
            return Precomputed(table, self._resources(), is_square=True)
        if callable(self.kernel):
            self._comparison = self.kernel
        elif self.kernel == "sigmoid":
            gamma = kernel_of([Channel("poly", gamma=self.gamma)], table).channels[0].gamma
            self._comparison = functools.partial(pairwise_kernels, metric="sigmoid", gamma=gamma, coef0=self.coef0)
        else:
            return Problem(self._kernel_for(table), Named(table, "X"), None, self._resources())
        return Precomputed(self._call_kernel(table, table), self._resources(), is_square=True)

    def _call_kernel(self, rows: Array, columns: Array) -> Array:
        matrix = as_table(self._comparison(rows, columns), "the kernel's result")
        if matrix.shape != (wanted := (rows.shape[0], columns.shape[0])):
            raise ValueError(f"kernel returned a matrix of {matrix.shape}; it must return one of {wanted}")
        return matrix

    def _train(self, table: Array, targets: Array | None, sample_weight: Any, **more: Any) -> None:
        items = table.shape[0]
        if sample_weight is not None:
            each = np.full(items, sample_weight) if np.isscalar(sample_weight) else sample_weight
            sample_weight = as_vector(each, "sample_weight", items, "items")
        with self._training_problem(table) as problem:
            problem.names |= {"gap": "tol", "most_steps": "max_iter", "targets": "y", "fold": "cv"}
            options = problem.options(
                "pt_svm_options",
                type=self._type,
                sample_weight=sample_weight,
                gap=positive(self.tol, "tol"),
                most_steps=None if self.max_iter == -1 else count(self.max_iter, "max_iter"),
                **self._options(problem) | more,
            )
            given = ffi.NULL if targets is None else problem.array(np.ascontiguousarray(targets))
            trained = problem.create("pt_svm", lib.pt_svm_train, lib.pt_svm_free, problem.problem, given, options)
            for name, (attribute, _) in _MODEL.items():
                setattr(self, attribute, copy_of(getattr(trained.model, name)))
            self.support_ = copy_of(trained.model.support)
            self.fit_status_ = int((copy_of(trained.gap) > self.tol).any())
            self._keep_more(trained)
            if self.fit_status_:
                problem.warning_class = ConvergenceWarning
            if isinstance(problem, Problem):
                self._comparison = problem.settled()
        self._prepare = None
        self.shape_fit_ = table.shape
        self.support_vectors_ = np.empty((0, 0)) if self.kernel == "precomputed" else self._rows(table, self.support_)

    @staticmethod
    def _rows(table: Array, rows: Array) -> Array:
        """In the working type, so that predicting need not convert them."""
        return table[rows].astype(np.float32 if table.dtype == np.float32 else np.float64, copy=False)

    # ---- Predicting ----

    def _predicting_problem(self, table: Array) -> Problem | Precomputed:
        vectors = self.support_vectors_
        if isinstance(self._comparison, Features):
            sets = Named(vectors, FITTED), Named(table, "X")
            return Problem(self._comparison, *sets, self._resources(), precision=vectors.dtype)
        matrix = self._call_kernel(table, vectors) if callable(self._comparison) else table
        return Precomputed(matrix, self._resources(), is_square=False)

    def _predict(self, X: Any, output: str) -> Array:
        """One of the fields of pt_svm_outputs, with a row for each item."""
        table = self._later_table(self._prepare(X) if self._prepare else X)
        width = {"prediction": 1, "decision": len(self.intercept_), "probability": len(self.n_support_)}[output]
        values = np.empty((table.shape[0], width))
        if not len(self.support_):  # as in a regression whose targets all lie within epsilon of one value
            assert_all_finite(table, input_name="X")
            return np.broadcast_to(self.intercept_, values.shape).copy()
        with self._predicting_problem(table) as problem:
            model = ffi.new("pt_svm_model *", {"type": self._type})
            for name, (attribute, dtype) in _MODEL.items():
                if (array := getattr(self, attribute)).size:
                    setattr(model, name, problem.array(np.ascontiguousarray(array, dtype))[0])
            if self._comparison == "precomputed":
                model.support = problem.array(self.support_)[0]
            outputs = ffi.new("pt_svm_outputs *", {output: problem.pointer(values)})
            problem.call(lib.pt_svm_predict, problem.problem, model, problem.rows, outputs)
        return values

    @property
    def coef_(self) -> Array:
        if self.kernel != "linear" or self.normalize:
            raise AttributeError("coef_ is only available when using a linear kernel")
        return self._linear_weights()

    def _linear_weights(self) -> Array:
        return self.dual_coef_ @ self.support_vectors_
