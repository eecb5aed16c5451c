"""The support vector machines against scikit-learn's, both solved so tightly that they must agree."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import pdist
from sklearn import svm
from sklearn.datasets import load_wine
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import log_loss
from sklearn.metrics.pairwise import chi2_kernel, rbf_kernel
from sklearn.model_selection import GridSearchCV, GroupKFold, PredefinedSplit, ShuffleSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, minmax_scale

import pairtile
from pairtile import Channel

WINE, CULTIVAR = load_wine(return_X_y=True)
X, NEW = minmax_scale(WINE)[::2], minmax_scale(WINE)[1::2]
y = np.array(["nebbiolo", "grignolino", "barbera"])[CULTIVAR[::2]]
WEIGHTS = 0.5 + np.arange(len(X)) % 3
TIGHT = {"tol": 1e-6}


def assert_same_model(ours, theirs):
    assert_array_equal(ours.support_, theirs.support_)
    assert_array_equal(ours.n_support_, theirs.n_support_)
    assert_array_equal(ours.support_vectors_, theirs.support_vectors_)
    assert_allclose(ours.dual_coef_, theirs.dual_coef_, atol=2e-3)
    assert_allclose(ours.intercept_, theirs.intercept_, atol=1e-3)
    assert np.shape(ours.n_iter_) == np.shape(theirs.n_iter_)
    if theirs.kernel == "linear":
        assert_allclose(ours.coef_, theirs.coef_, atol=1e-3)


@pytest.mark.parametrize("labels", [y, y == "barbera"], ids=["three", "two"])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"C": 10, "gamma": "auto", "decision_function_shape": "ovo"},
        {"kernel": "linear", "class_weight": "balanced"},
        {"kernel": "poly", "degree": 2, "coef0": 1, "break_ties": True},
        {"kernel": "sigmoid", "gamma": 0.05},
    ],
)
def test_svc_is_scikit_learns(options, labels):
    ours, theirs = (kind.SVC(**TIGHT, **options).fit(X, labels) for kind in (pairtile, svm))
    assert_same_model(ours, theirs)
    assert_allclose(ours.class_weight_, theirs.class_weight_)
    assert_allclose(ours.decision_function(NEW), theirs.decision_function(NEW), atol=1e-3)
    assert_array_equal(ours.predict(NEW), theirs.predict(NEW))
    assert_array_equal(ours.predict(NEW[:1]), theirs.predict(NEW[:1]))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_weights_on_each_back_end(dtype, backend):
    options = TIGHT | {"class_weight": {"barbera": 0.3}}
    ours = pairtile.SVC(**options | {"tol": 1e-4}, backend=backend).fit(X.astype(dtype), y, WEIGHTS)
    want = svm.SVC(**options).fit(X, y, WEIGHTS).decision_function(NEW)
    assert_allclose(pickle.loads(pickle.dumps(ours)).decision_function(NEW), want, atol=1e-3)


@pytest.mark.filterwarnings("ignore:the SVM has no support vectors")
@pytest.mark.parametrize("options", [{"C": 3, "epsilon": 0.05}, {"kernel": "linear", "epsilon": 0}, {"epsilon": 9}])
def test_svr_is_scikit_learns(options):
    ours, theirs = (kind.SVR(**TIGHT, **options).fit(X[:, 1:], X[:, 0], WEIGHTS) for kind in (pairtile, svm))
    assert_array_equal(ours.support_, theirs.support_)
    assert_allclose(ours.predict(NEW[:, 1:]), theirs.predict(NEW[:, 1:]), atol=1e-3)


def test_one_class_is_scikit_learns():
    ours, theirs = (kind.OneClassSVM(nu=0.2, **TIGHT).fit(X) for kind in (pairtile, svm))
    assert_same_model(ours, theirs)
    assert_allclose(ours.score_samples(NEW), theirs.score_samples(NEW), atol=1e-3)
    assert_array_equal(ours.predict(NEW), theirs.predict(NEW))


def test_probabilities_are_as_good_as_scikit_learns():
    truth = np.array(["nebbiolo", "grignolino", "barbera"])[CULTIVAR[1::2]]
    model = pairtile.SVC(probability=True, random_state=0).fit(X, y)
    assert log_loss(truth, model.predict_proba(NEW)) < 0.15  # scikit-learn's is about 0.1
    assert_allclose(np.exp(model.predict_log_proba(NEW)).sum(axis=1), 1)
    assert not hasattr(pairtile.SVC().fit(X, y), "predict_proba")


def test_channels_precomputed_kernels_and_functions_agree():
    gamma = 1 / pdist(X[:, 5:], "sqeuclidean").mean()

    def kernel(a, b):
        return np.sqrt(chi2_kernel(a[:, :5], b[:, :5], gamma=2) * rbf_kernel(a[:, 5:], b[:, 5:], gamma=gamma))

    want = svm.SVC(kernel=kernel, **TIGHT).fit(X, y).decision_function(NEW)
    names = list("abcdefghijklm")
    channels = [Channel("chi2", names[:5], gamma=2), Channel("rbf", slice(5, None))]
    for given, train, new in [
        (channels, pd.DataFrame(X, columns=names), pd.DataFrame(NEW, columns=names)),
        (kernel, X, NEW),
        ("precomputed", kernel(X, X), kernel(NEW, X)),
        ("precomputed", np.asfortranarray(kernel(X, X), np.float32), kernel(NEW, X).tolist()),
    ]:
        assert_allclose(pairtile.SVC(kernel=given, tol=1e-5).fit(train, y).decision_function(new), want, atol=1e-3)


def test_an_unsymmetric_kernel_is_warned_of():
    with pytest.warns(UserWarning, match="X is not symmetric"):
        pairtile.SVC(kernel="precomputed").fit(rbf_kernel(X) + 0.01 * np.tri(len(X)), y)


def test_pipelines_and_searches_take_it():
    grid = {"svc__C": [0.1, 10], "svc__kernel": ["linear", "rbf"]}
    ours, theirs = (
        GridSearchCV(make_pipeline(MinMaxScaler(), kind.SVC(**TIGHT)), grid).fit(WINE, CULTIVAR)
        for kind in (pairtile, svm)
    )
    assert_array_equal(ours.cv_results_["mean_test_score"], theirs.cv_results_["mean_test_score"])
    got, want = (cross_val_score(kind.SVC(kernel="precomputed"), rbf_kernel(X), y) for kind in (pairtile, svm))
    assert_array_equal(got, want)


@pytest.mark.filterwarnings("ignore:.*edge of the grid")
@pytest.mark.parametrize(
    ("cv", "scoring", "class_weight"),
    [
        (4, None, None),
        (GroupKFold(3), "balanced_accuracy", {"barbera": 2}),
        (PredefinedSplit(np.arange(len(X)) % 4 - 1), "accuracy", None),
    ],
)
def test_svccv_scores_as_gridsearchcv(cv, scoring, class_weight, backend):
    groups = np.arange(len(X)) % 7 if isinstance(cv, GroupKFold) else None
    options = {"class_weight": class_weight, "tol": 1e-5}
    ours = pairtile.SVCCV(Cs=[4, 0.3], gamma_factors=[0.25, 1, 30], gamma=0.5, cv=cv, scoring=scoring, **options)
    ours.set_params(backend=backend).fit(X, y, groups=groups)
    theirs = GridSearchCV(svm.SVC(**options), {"C": [0.3, 4], "gamma": [0.125, 0.5, 15]}, cv=cv, scoring=scoring)
    theirs.fit(X, y, groups=groups)
    for name in [name for name in theirs.cv_results_ if name.endswith("_test_score")]:
        assert_allclose(ours.cv_results_[name], theirs.cv_results_[name], atol=1e-12)
    assert ours.best_params_ == {"C": theirs.best_params_["C"], "gamma_factor": theirs.best_params_["gamma"] / 0.5}
    assert ours.best_score_ == pytest.approx(theirs.best_score_)
    assert_allclose(ours.decision_function(NEW), theirs.decision_function(NEW), atol=1e-3)


@pytest.mark.filterwarnings("ignore:.*edge of the grid")
def test_svccv_s_scores_are_unweighted_and_leave_out_weights_of_0():
    weights, folds = np.arange(len(X)) % 4, np.arange(len(X)) % 3
    ours = pairtile.SVCCV(Cs=[0.03], gamma_factors=[1], gamma=0.5, cv=PredefinedSplit(folds), **TIGHT)
    ours.fit(X, y, weights)
    for fold in range(3):
        train, test = (folds != fold) & (weights > 0), (folds == fold) & (weights > 0)
        theirs = svm.SVC(C=0.03, gamma=0.5, **TIGHT).fit(X[train], y[train], weights[train])
        assert ours.cv_results_[f"split{fold}_test_score"] == pytest.approx(theirs.score(X[test], y[test]))


def test_scikit_learn_s_default_for_probability_is_off():
    model = pairtile.SVC(**svm.SVC().get_params() | {"probability": "deprecated"}).fit(X, y)
    assert not hasattr(model, "predict_proba") and not model.probA_.size


def test_coarse_rounding_is_warned_of_with_cures_that_python_has():
    with pytest.warns(UserWarning, match="rounding .* standardize the features or lower C, .* use float64"):
        pairtile.SVC(kernel="linear").fit(WINE.astype(np.float32), CULTIVAR)


def test_stopping_early_is_a_convergence_warning():
    with pytest.warns(ConvergenceWarning):
        assert pairtile.SVC(max_iter=2).fit(X, y).fit_status_ == 1


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (pairtile.SVC(C=0), "C is 0"),
        (pairtile.SVC(tol=0), "tol is 0"),
        (pairtile.SVC(max_iter=0), "max_iter is 0"),
        (pairtile.SVC(kernel="gauss"), "kernel is 'gauss'"),
        (pairtile.SVC(kernel="precomputed"), "X is 89 x 13; a precomputed kernel must be square"),
        (pairtile.SVC(kernel=lambda a, b: a), "kernel returned a matrix of"),
        (pairtile.SVC(gamma="median"), "gamma is 'median'"),
        (pairtile.SVC(class_weight={"merlot": 2}), "class_weight"),
        (pairtile.SVCCV(Cs=[]), "Cs is"),
        (pairtile.SVCCV(Cs=[1, -1]), "one of Cs is -1"),
        (pairtile.SVCCV(scoring="f1"), "scoring is 'f1'"),
        (pairtile.SVCCV(kernel="linear", gamma_factors=[1, 2]), "gamma_factor"),
        (pairtile.SVCCV(kernel="sigmoid", gamma_factors=[1, 2]), "the sigmoid kernel's gamma; use GridSearchCV"),
        (pairtile.SVC(C=np.inf), "C is inf; it must be a finite number"),
        (pairtile.SVCCV(cv=ShuffleSplit(random_state=0)), "cv must test no item twice"),
        (pairtile.OneClassSVM(nu=2), "nu is 2"),
    ],
)
def test_bad_parameters_are_named(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(X, y)
