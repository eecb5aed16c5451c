"""Support vector classifiers, with and without a search for C and gamma."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from scipy.stats import rankdata
from sklearn.base import ClassifierMixin
from sklearn.model_selection import check_cv
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets

from ._base import all_or_nothing
from ._checks import choice, not_negative, positive, seed_of
from ._comparisons import has_gamma
from ._library import Array, copy_of, lib
from ._session import Session
from ._svm import SupportVectorMachine, values_of

_SCORES = {None: 0, "accuracy": lib.PT_SCORE_ACCURACY, "balanced_accuracy": lib.PT_SCORE_BALANCED_ACCURACY}
_ONE_A_CLASS = {"ovr": True, "ovo": False}


def _is_on(probability: Any) -> bool:
    """In scikit-learn 1.9 the default is "deprecated", which means False."""
    return bool(probability) and probability != "deprecated"


def _has_probabilities(classifier: Any) -> bool:
    if not _is_on(classifier.probability):
        raise AttributeError("predict_proba is not available when probability=False")
    return True


class _Classifier(ClassifierMixin, SupportVectorMachine):  # type: ignore[misc]
    probability: bool
    class_weight: Any
    decision_function_shape: str
    break_ties: bool
    random_state: Any
    _type = lib.PT_SVM_CLASSIFICATION

    def _table_and_classes(self, X: Any, y: Any) -> tuple[Array, Array]:
        table, y = self._table_and_targets(X, y)
        if y.dtype.kind not in "biuU":
            check_classification_targets(y)
        self.classes_, classes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("y has 1 class; it must have two or more")
        return table, classes

    def _options(self, session: Session) -> dict[str, Any]:
        if not choice(self.decision_function_shape, "decision_function_shape", _ONE_A_CLASS) and self.break_ties:
            raise ValueError("break_ties must be False when decision_function_shape is 'ovo'")
        options: dict[str, Any] = {"balanced": self.class_weight == "balanced"}
        if self.class_weight is not None and not options["balanced"]:
            weights = compute_class_weight(self.class_weight, classes=self.classes_, y=self.classes_)
            options["class_weight"] = values_of(session, [not_negative(w, "a class_weight") for w in weights])
        if _is_on(self.probability):
            options |= {"probability": True, "seed": seed_of(self.random_state)}
        return options

    def _keep_more(self, trained: Any) -> None:
        self.class_weight_ = copy_of(trained.class_weight)
        self.n_iter_ = copy_of(trained.steps)

    def predict(self, X: Any) -> Array:
        if self.break_ties and (decisions := self.decision_function(X)).ndim == 2:
            classes = decisions.argmax(axis=1)
        else:
            classes = self._predict(X, "prediction")[:, 0].astype(np.intp)
        return self.classes_[classes]  # type: ignore[no-any-return]

    def decision_function(self, X: Any) -> Array:
        decisions = self._predict(X, "decision")
        if len(self.classes_) == 2:
            return decisions[:, 0]
        if not choice(self.decision_function_shape, "decision_function_shape", _ONE_A_CLASS):
            return decisions
        # Each class's votes, and within a third of a vote, the sum of its decisions.
        votes, sums = np.zeros((2, len(self.classes_), len(decisions)))
        first, second = np.triu_indices(len(self.classes_), 1)
        np.add.at(votes, first, (decisions.T >= 0).astype(float))
        np.add.at(votes, second, (decisions.T < 0).astype(float))
        np.add.at(sums, first, decisions.T)
        np.subtract.at(sums, second, decisions.T)
        return np.ascontiguousarray((votes + sums / (3 * (np.abs(sums) + 1))).T)

    @available_if(_has_probabilities)  # type: ignore[misc]
    def predict_proba(self, X: Any) -> Array:
        if self.__sklearn_is_fitted__() and not self.probA_.size:
            raise ValueError("probability was False in fit(); fit again")
        return self._predict(X, "probability")

    @available_if(_has_probabilities)  # type: ignore[misc]
    def predict_log_proba(self, X: Any) -> Array:
        return np.log(self.predict_proba(X))  # type: ignore[no-any-return]

    def _linear_weights(self) -> Array:
        """In the pair (i, j), class i's vectors have their coefficients in row j − 1, and class j's in row i."""
        ends = np.cumsum(self.n_support_)
        parts = [slice(end - size, end) for size, end in zip(self.n_support_, ends, strict=True)]
        sums = [self.dual_coef_[:, part] @ self.support_vectors_[part] for part in parts]
        return np.array([sums[i][j - 1] + sums[j][i] for i in range(len(sums)) for j in range(i + 1, len(sums))])


class SVC(_Classifier):
    """As scikit-learn's. `shrinking` and `cache_size` change nothing.

    `kernel` may also be "chi2", "hellinger", "intersection", "laplacian", "euclidean", "cosine", "tanimoto" or a list
    of `Channel`s, which are joined as `combine` says. `gamma="mean"` is 1 over the mean distance among the items.
    """

    def __init__(
        self,
        *,
        C: float = 1.0,
        kernel: Any = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        tol: float = 1e-3,
        shrinking: bool = True,
        cache_size: float = 200,
        verbose: bool = False,
        max_iter: int = -1,
        probability: bool = False,
        class_weight: Any = None,
        decision_function_shape: str = "ovr",
        break_ties: bool = False,
        random_state: Any = None,
        combine: str | None = None,
        normalize: bool = False,
        backend: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.tol = tol
        self.shrinking = shrinking
        self.cache_size = cache_size
        self.verbose = verbose
        self.max_iter = max_iter
        self.probability = probability
        self.class_weight = class_weight
        self.decision_function_shape = decision_function_shape
        self.break_ties = break_ties
        self.random_state = random_state
        self.combine = combine
        self.normalize = normalize
        self.backend = backend
        self.n_jobs = n_jobs

    @all_or_nothing
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self._check_can_train()
        self._train(*self._table_and_classes(X, y), sample_weight)
        return self

    def _options(self, session: Session) -> dict[str, Any]:
        return super()._options(session) | {"C": values_of(session, positive(self.C, "C"))}


class SVCCV(_Classifier):
    """An `SVC` that cross-validates each of `Cs` with each of `gamma_factors`, and then trains with the best.

    A factor multiplies every gamma. The default is 1/4 to 4, if there is any gamma. Gammas and "balanced" weights are
    learnt once, from all the items. `cv` is as in scikit-learn, but each split must train on all that it does not test,
    and no item may be tested twice. Fitting gives `best_params_`, `best_score_`, `best_index_` and `cv_results_`.
    The scores are not weighted by `sample_weight`, and leave out the items of weight 0.
    """

    def __init__(
        self,
        *,
        Cs: Sequence[float] = (0.1, 1, 10, 100),
        gamma_factors: Sequence[float] | None = None,
        cv: Any = 5,
        scoring: str | None = None,
        kernel: Any = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        tol: float = 1e-3,
        verbose: bool = False,
        max_iter: int = -1,
        probability: bool = False,
        class_weight: Any = None,
        decision_function_shape: str = "ovr",
        break_ties: bool = False,
        random_state: Any = None,
        combine: str | None = None,
        normalize: bool = False,
        backend: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.Cs = Cs
        self.gamma_factors = gamma_factors
        self.cv = cv
        self.scoring = scoring
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.tol = tol
        self.verbose = verbose
        self.max_iter = max_iter
        self.probability = probability
        self.class_weight = class_weight
        self.decision_function_shape = decision_function_shape
        self.break_ties = break_ties
        self.random_state = random_state
        self.combine = combine
        self.normalize = normalize
        self.backend = backend
        self.n_jobs = n_jobs

    @all_or_nothing
    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        table, classes = self._table_and_classes(X, y)
        splits = check_cv(self.cv, classes, classifier=True).split(table, classes, groups)
        self._train(table, classes, sample_weight, fold=_folds_of(splits, len(classes)))
        return self

    def _options(self, session: Session) -> dict[str, Any]:
        factors = self.gamma_factors
        if factors is None:
            factors = (0.25, 0.5, 1, 2, 4) if has_gamma(self.kernel) else (1,)
        elif self.kernel == "sigmoid" and _searched(factors, "gamma_factors") != [1]:
            raise ValueError("gamma_factors cannot search the sigmoid kernel's gamma; use GridSearchCV(pairtile.SVC())")
        return super()._options(session) | {
            "C": values_of(session, _searched(self.Cs, "Cs")),
            "gamma_factor": values_of(session, _searched(factors, "gamma_factors")),
            "score": choice(self.scoring, "scoring", _SCORES),
        }

    def _keep_more(self, trained: Any) -> None:
        super()._keep_more(trained)
        search = trained.search
        self.cv_results_ = cv_results(
            copy_of(search.score), C=copy_of(search.C), gamma_factor=copy_of(search.gamma_factor)
        )
        self.best_index_ = int(search.best)
        self.best_params_ = self.cv_results_["params"][self.best_index_]
        self.best_score_ = float(self.cv_results_["mean_test_score"][self.best_index_])
        self.n_splits_ = int(search.score.shape[1])


def _searched(values: Any, name: str) -> list[float]:
    if np.ndim(values) != 1 or not len(values):
        raise ValueError(f"{name} is {values!r}; it must be a list of one number or more")
    return sorted({positive(value, f"one of {name}") for value in values})


def _folds_of(splits: Any, items: int) -> Array:
    """The split in which each item is tested, or −1."""
    folds, everything = np.full(items, -1, np.int64), np.arange(items)
    for number, (train, test) in enumerate(splits):
        is_whole = np.array_equal(np.sort(np.concatenate([everything[train], everything[test]])), everything)
        if not is_whole or (folds[test] >= 0).any():
            raise ValueError(
                "cv must test no item twice, and train on all that it does not test; for other splits, use "
                "GridSearchCV(pairtile.SVC())"
            )
        folds[test] = number
    return folds


def cv_results(scores: Array, **parameters: Array) -> dict[str, Any]:
    """A search as GridSearchCV reports it, from its scores, which are combinations × folds."""
    rows = zip(*(values.tolist() for values in parameters.values()), strict=True)
    return {
        "params": [dict(zip(parameters, row, strict=True)) for row in rows],
        **{f"param_{name}": values for name, values in parameters.items()},
        **{f"split{fold}_test_score": column for fold, column in enumerate(scores.T)},
        "mean_test_score": scores.mean(axis=1),
        "std_test_score": scores.std(axis=1),
        "rank_test_score": rankdata(-scores.mean(axis=1), "min").astype(np.int32),
    }
