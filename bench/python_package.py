"""The installed Python package beside scikit-learn, on the same arrays and the same CPU threads.

Where scikit-learn would use one thread for long work, and can use more through n_jobs, it is given them all.
"""

import importlib
import os
import re
import time
import warnings
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import svm
from measuring import CPUS, Row, histograms, worst_error
from sklearn import cluster, datasets, metrics, neighbors
from sklearn import svm as libsvm
from sklearn.model_selection import GridSearchCV

Call = Callable[[], Any]
Case = tuple[str, Call, Call]  # the work, pairtile's call and scikit-learn's

SLOW_IN_THE_PEER = ("chi2", "laplacian", "manhattan")


@cache
def package() -> Any:
    return importlib.import_module("pairtile")


def best_of(call: Call) -> tuple[float, Any]:
    """The best time of the calls that fit in 0.2 s, after a pause in which the other's threads stop spinning."""
    time.sleep(0.12)
    times: list[float] = []
    while sum(times) < 0.2 and len(times) < 50:
        result = None
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
    return min(times), result


def compare(data: str, cases: Iterator[Case], peers: bool) -> Iterator[Row]:
    """$PAIRTILE_CASES is a regular expression that picks some of the cases."""
    for work, ours, theirs in cases:
        if not re.search(os.environ.get("PAIRTILE_CASES", ""), work):
            continue
        with warnings.catch_warnings(action="ignore"):
            seconds, got = best_of(ours)
            row = Row(f"{data}: {work}", "pairtile", 1e3 * seconds, "ms", note=f"{len(CPUS)} threads")
            if peers:
                peer_seconds, want = best_of(theirs)
                row.note += f"; scikit-learn {1e3 * peer_seconds:.4g} ms, {peer_seconds / seconds:.3g} times as long"
                if isinstance(want, np.ndarray) and want.dtype.kind == "f":
                    row.error = worst_error(got[:100], want[:100])
        yield row


def matrices(X: Any) -> Iterator[Case]:
    kernels = ("linear", "rbf", "poly", "sigmoid", "cosine", "chi2", "laplacian")
    for name, names in [("pairwise_kernels", kernels), ("pairwise_distances", ("euclidean", "cosine", "manhattan"))]:
        for metric in names:
            is_slow = metric in SLOW_IN_THE_PEER and len(X) > 1000
            sets = (X[:1000], X) if is_slow and len(X) > 2000 else (X,)
            ours = partial(getattr(package(), name), *sets, metric=metric, backend="cpu")
            theirs = partial(getattr(metrics.pairwise, name), *sets, metric=metric, n_jobs=len(CPUS) if is_slow else 1)
            yield f"{name}, {metric}{', 1000 rows' * (len(sets) - 1)}", ours, theirs


def estimators(X: Any, y: Any) -> Iterator[Case]:
    def case(work: str, name: str, module: Any, use: Callable[[Any], Any]) -> Case:
        return work, lambda: use(getattr(package(), name)(backend="cpu")), lambda: use(getattr(module, name)())

    radius = float(np.quantile(metrics.pairwise_distances(X[::10]), 0.02))
    yield case("kneighbors", "NearestNeighbors", neighbors, lambda model: model.fit(X).kneighbors(X)[0])
    yield case("kneighbors of one item", "NearestNeighbors", neighbors, lambda model: model.fit(X).kneighbors(X[:1]))
    yield case("radius_neighbors", "NearestNeighbors", neighbors, lambda m: m.fit(X).radius_neighbors(X, radius))
    yield case("KNeighborsTransformer", "KNeighborsTransformer", neighbors, lambda model: model.fit_transform(X))
    yield case("HDBSCAN", "HDBSCAN", cluster, lambda model: model.fit(X))
    for name in ("SVC", "SVR", "OneClassSVM"):
        ours, theirs = getattr(package(), name)(backend="cpu"), getattr(libsvm, name)()
        yield f"{name}.fit", partial(ours.fit, X, y), partial(theirs.fit, X, y)
        for work, rows in [(f"{min(len(X), 200)} items", X[:200]), ("one item", X[:1])]:
            yield f"{name}.predict, {work}", partial(ours.predict, rows), partial(theirs.predict, rows)


def everything(data: str, X: Any, y: Any, peers: bool) -> Iterator[Row]:
    yield from compare(data, matrices(X), peers)
    yield from compare(data, estimators(X, y), peers)


def iris(_: Path, peers: bool) -> Iterator[Row]:
    flowers = datasets.load_iris()
    return everything("iris", flowers.data, flowers.target, peers)


def digits(_: Path, peers: bool) -> Iterator[Row]:
    images = datasets.load_digits()
    return everything("digits", images.data.copy(), images.target, peers)


def fashion(_: Path, peers: bool) -> Iterator[Row]:
    pictures, classes = svm.images("t10k")
    return everything("Fashion-MNIST", svm.features(pictures), classes, peers)


def chi2(_: Path, peers: bool) -> Iterator[Row]:
    X = histograms(4000, 2000, seed=0)
    X /= X.sum(axis=1, keepdims=True)
    ours = partial(package().pairwise_kernels, X, metric="chi2", backend="cpu")
    theirs = partial(metrics.pairwise_kernels, X, metric="chi2", n_jobs=len(CPUS))
    return compare("4000 × 2000", iter([("pairwise_kernels, chi2", ours, theirs)]), peers)


def search(_: Path, peers: bool) -> Iterator[Row]:
    X, y = datasets.load_digits(return_X_y=True)
    gamma, Cs, factors = 1e-3, svm.SEARCH["C"], svm.SEARCH["gamma_factor"]
    ours = package().SVCCV(Cs=Cs, gamma_factors=factors, gamma=gamma, cv=5, backend="cpu")
    theirs = GridSearchCV(libsvm.SVC(), {"C": Cs, "gamma": gamma * np.array(factors)}, cv=5, n_jobs=len(CPUS))
    if peers:
        GridSearchCV(libsvm.SVC(), {"C": [1, 2]}, n_jobs=len(CPUS)).fit(X[:200], y[:200])  # which starts its workers

    def scores(model: Any) -> Any:
        return model.fit(X, y).cv_results_["mean_test_score"]

    return compare("digits", iter([("SVCCV, 5 × 5 × 5", partial(scores, ours), partial(scores, theirs))]), peers)
