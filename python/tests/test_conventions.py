"""scikit-learn's own checks, and the conventions that they leave out."""

import inspect

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn import cluster, neighbors, svm
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, check_estimator

import pairtile

ESTIMATORS = [
    pairtile.NearestNeighbors(),
    pairtile.KNeighborsTransformer(),
    pairtile.KernelTransformer(),
    pairtile.GROMOS(),
    pairtile.KCenters(3),
    pairtile.HDBSCAN(min_samples=1),
    pairtile.LandmarkMap(),
    pairtile.SVC(),
    pairtile.SVC(kernel="precomputed"),
    pairtile.SVC(kernel="linear", probability=True),
    pairtile.SVCCV(Cs=[1, 10], gamma_factors=[1, 2], cv=2),
    pairtile.SVR(),
    pairtile.OneClassSVM(),
]


def peer_of(estimator):
    name = type(estimator).__name__.removesuffix("CV")
    return next((getattr(module, name) for module in (cluster, neighbors, svm) if hasattr(module, name)), None)


def failed_checks(estimator):
    results = check_estimator(estimator, on_fail=None, on_skip=None)
    assert len(results) > 30
    return {result["check_name"]: result["exception"] for result in results if result["status"] == "failed"}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_only_checks_that_scikit_learns_own_estimator_fails_are_failed(estimator):
    failed = failed_checks(estimator)
    if failed and (peer := peer_of(estimator)):
        shared = {name: value for name, value in estimator.get_params().items() if name in ("kernel", "min_samples")}
        excused = failed_checks(peer(**shared))
        failed = {name: error for name, error in failed.items() if name not in excused}
    assert not failed
    check_dataframe_column_names_consistency(type(estimator).__name__, estimator)


@pytest.mark.parametrize("estimator", [e for e in ESTIMATORS if peer_of(e) and "CV" not in repr(e)], ids=repr)
def test_scikit_learns_parameters_are_taken_with_its_defaults(estimator):
    ours = inspect.signature(type(estimator)).parameters
    for name, parameter in inspect.signature(peer_of(estimator)).parameters.items():
        assert parameter.default in (ours[name].default, "warn", "deprecated")


def test_a_failed_fit_changes_nothing(random):
    X = pd.DataFrame(random.random((20, 2)), columns=["a", "b"])
    model = pairtile.KCenters(3)
    with pytest.raises(ValueError, match="n_clusters is 3"):
        model.fit(X[:2])
    with pytest.raises(NotFittedError):
        model.predict(X)
    before = model.fit(X).predict(X)
    with pytest.raises(ValueError, match="n_clusters is 3"):
        model.fit(np.eye(2, 5))
    assert_array_equal(model.predict(X), before)


def test_channels_are_cloned_and_take_no_gamma_from_the_estimator():
    model = pairtile.KernelTransformer([pairtile.Channel("rbf", slice(0, 2))], gamma=3)
    assert clone(model).kernel == model.kernel
    with pytest.raises(ValueError, match="give them to each Channel"):
        model.fit(np.eye(3))
