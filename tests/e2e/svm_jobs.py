"""Small SVM jobs, and scikit-learn's solver on the same kernels."""

import csv
import io

import numpy as np
from peers import expected
from sklearn.svm import SVC, SVR, OneClassSVM

GAP = 1e-6  # both solvers get this far, so that their decisions can be compared closely
WORDS = np.array(["run2", "run10", "Run3", "é"])  # in neither of the orders in which they might be sorted


def items(count, classes=3, seed=0):
    """Overlapping classes of different sizes, as histograms: rows, classes and a smooth function of the rows."""
    random = np.random.default_rng(seed)
    labels = random.choice(classes, count, p=np.arange(2, classes + 2) / np.arange(2, classes + 2).sum())
    rows = (random.random((count, 6)) + 0.5 * np.eye(6)[labels]).astype(np.float32)
    return rows, labels, np.sin(3.0 * rows[:, 0].astype(float)) + rows[:, 1] + 0.1 * random.normal(size=count)


def svm_job(kind="classification", count=150, classes=3, keys=(), **svm):
    """A job with 40 test items. `keys` replace the job's own."""
    rows, labels, values = items(count + 40, classes)
    targets = {"classification": WORDS[labels], "regression": values}.get(kind)
    return {
        "task": "kernel",
        "backend": "cpu",
        "channels": [{"kernel": "chi2", "train": rows[:count], "test": rows[count:]}],
        **({} if targets is None else {"labels": {"train": targets[:count], "test": targets[count:]}}),
        "svm": {"type": kind, "gap": GAP, **svm},
    } | dict(keys)


def split_channel(job, *kernels):
    """Gives each of the kernels an equal part of the job's features."""
    train, test = (np.split(job["channels"][0][side], len(kernels), axis=1) for side in ("train", "test"))
    job["channels"] = [{"kernel": k, "train": x, "test": y} for k, x, y in zip(kernels, train, test, strict=True)]
    return job


def matrices(job, factor=1):
    """The training and the test matrix in float64, for a job with automatic gammas and no centring."""
    return (expected(job | {"gamma_scale": factor}, side) for side in ("train", "test"))


def peer(kind, **settings):
    estimator = {"classification": SVC, "regression": SVR, "one_class": OneClassSVM}[kind]
    shape = {"decision_function_shape": "ovo"} if estimator is SVC else {}
    return estimator(kernel="precomputed", tol=GAP, **shape, **settings)


def decisions_of(fitted, test):
    return fitted.predict(test) if isinstance(fitted, SVR) else fitted.decision_function(test)


def labels_of(values):
    """A dataset of labels as NumPy would hold them."""
    return np.array([value.decode() for value in values]) if values.dtype == object else values


def read_csv(contents):
    """The columns of a table with a header, as lists of text."""
    header, *rows = csv.reader(io.StringIO(contents))
    return dict(zip(header, map(list, zip(*rows, strict=True)), strict=True))
