"""A batch job's SVM, as a fitted estimator."""

import os
from typing import Any

import h5py
import numpy as np
from scipy import sparse

from ._comparisons import Channel
from ._job_features import ChannelFeatures, JobFeatures
from ._svc import SVC
from ._svm import SupportVectorMachine
from ._svr import SVR, OneClassSVM


def _values(dataset: Any) -> Any:
    if isinstance(dataset, h5py.Group):
        return sparse.csr_matrix(
            tuple(dataset[name][()] for name in ("data", "indices", "indptr")), tuple(dataset.attrs["shape"])
        )
    return dataset.asstr()[()].astype(str) if h5py.check_string_dtype(dataset.dtype) else dataset[()]


def _channels(file: Any, job: dict[str, Any], widths: list[int]) -> list[Channel]:
    ends = np.cumsum(widths).tolist()
    learnt = zip(job["channels"], ends, widths, file["channels/weight"][()], file["channels/gamma"][()], strict=True)
    return [
        Channel(
            given["kernel"],
            slice(end - width, end),
            float(weight),
            float(gamma) or "mean",
            given.get("degree", 3),
            given.get("coef0", 0),
        )
        for given, end, width, weight, gamma in learnt
    ]


def _features(file: Any, job: dict[str, Any], widths: list[int]) -> JobFeatures:
    channels = []
    files: dict[tuple[str, str | None], int] = {}
    for number, (given, width) in enumerate(zip(job["channels"], widths, strict=True)):
        source = given["train"][0] if isinstance(given["train"], list) else given["train"]
        source = {"file": source} if isinstance(source, str) else source
        which = files.setdefault((os.path.normpath(source["file"]), source.get("dataset")), len(files))
        group = file[f"features/{number}"]
        kept = {n: _values(group[n]) for n in ("column", "name", "category", "fill", "mean", "scale") if n in group}
        channels.append(ChannelFeatures(width, given["scale"], which, int(group["file_columns"][()]), **kept))
    return JobFeatures(channels)


def _unfitted(svm: Any, job: dict[str, Any], channels: list[Channel]) -> SupportVectorMachine:
    keys = job["svm"]
    kernel = "linear" if [channel.kernel for channel in channels] == ["linear"] else channels  # which has a coef_
    shared = {"kernel": kernel, "combine": job.get("combine"), "normalize": job["normalize"], "tol": keys["gap"]}
    if keys["type"] == "one_class":
        return OneClassSVM(nu=keys["nu"], **shared)
    if keys["type"] == "regression":
        return SVR(C=float(svm["C"][()]), epsilon=float(svm["epsilon"][()]), **shared)
    classes, weights = _values(svm["classes"]), svm["class_weight"][()]
    class_weight = dict(zip(classes.tolist(), weights.tolist(), strict=True)) if (weights != 1).any() else None
    model = SVC(C=float(svm["C"][()]), probability="prob_a" in svm, class_weight=class_weight, **shared)
    model.classes_, model.class_weight_ = classes, weights
    return model


def model_of(file: Any, job: dict[str, Any]) -> SupportVectorMachine:
    svm = file["svm"]
    parts = [_values(svm[f"vectors/{number}"]) for number in range(len(job["channels"]))]
    widths = [part.shape[1] for part in parts]
    model = _unfitted(svm, job, _channels(file, job, widths))
    vectors = sparse.hstack(parts, "csr") if any(map(sparse.issparse, parts)) else np.hstack(parts)
    model.support_, model.support_vectors_ = svm["support"][()], vectors
    model.n_support_, model.dual_coef_ = svm["n_support"][()], svm["dual_coef"][()]
    # Predicting never centres the kernel, which only moves the intercept.
    model.intercept_ = svm["uncentered_intercept" if "uncentered_intercept" in svm else "intercept"][()]
    model.probA_, model.probB_ = (svm[name][()] if name in svm else np.empty(0) for name in ("prob_a", "prob_b"))
    model.n_features_in_ = sum(widths)
    model._comparison = model._kernel_for(vectors)
    model._prepare = _features(file, job, widths)
    return model
