"""Reading a batch job's result. docs/result-format.md describes the file."""

import functools
import json
import os
from collections.abc import Iterator
from typing import Any, Self

import h5py
from sklearn.utils import Bunch

from ._job_model import model_of
from ._neighbors import graph_of
from ._svc import cv_results

_FORMAT_VERSION = 1

# The estimators' names for the datasets.
_CLUSTERS = {
    "label": "labels_",
    "center": "center_indices_",
    "medoid": "medoid_indices_",
    "size": "cluster_sizes_",
    "probability": "probabilities_",
    "linkage": "linkage_",
}
_MAP = {
    "xy": "embedding_",
    "test_xy": "test_embedding_",
    "landmarks": "landmark_indices_",
    "landmark_xy": "landmark_embedding_",
}


class Result:
    """A complete result file. `result[path]` is a dataset, which is read only where it is sliced."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = os.fspath(path)
        if os.path.isfile(path) and not h5py.is_hdf5(path):
            raise ValueError(f"{self.path} is no HDF5 file; give the output of a pairtile job")
        self._file = h5py.File(path, "r")
        try:
            self._check()
        except BaseException:
            self.close()
            raise

    def _check(self) -> None:
        version = self._file.attrs.get("format_version")
        if version is None:
            raise ValueError(f"{self.path} has no format_version; give the output of a pairtile job")
        if version != _FORMAT_VERSION:
            raise ValueError(f"{self.path} has format_version {version}; open it with a newer pairtile")
        # A tile that is not written would read as zeros.
        if "state" in self or not all(ledger[()].all() for ledger in self._file.get("ledger", {}).values()):
            raise ValueError(f"{self.path} is not complete; run its job again to finish it")

    def close(self) -> None:
        self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<pairtile.Result {self.path!r}: {', '.join(self) if self._file else 'closed'}>"

    def __iter__(self) -> Iterator[str]:
        return iter(self._file)

    def __contains__(self, path: str) -> bool:
        return path in self._file

    def __getitem__(self, path: str) -> Any:
        if not self._file:
            raise ValueError(f"{self.path} has been closed; open it again")
        if path not in self:
            raise KeyError(f"{self.path} has no {path!r}, as its job did not ask for it; it has {', '.join(self)}")
        found = self._file[path]
        return found.asstr() if isinstance(found, h5py.Dataset) and h5py.check_string_dtype(found.dtype) else found

    @property
    def job(self) -> dict[str, Any]:
        """With its defaults filled in."""
        return dict(json.loads(self["/"].attrs["job"]))

    def neighbors(self, matrix: str | None = None) -> Any:
        """The distances to each row's neighbours in "train", "test" or "rmsd", as a SciPy CSR matrix."""
        group = self[f"neighbors/{matrix or ('rmsd' if 'frames' in self else 'train')}"]
        indptr = group["indptr"][()] if "indptr" in group else None
        return graph_of(group["distance"][()], group["index"][()], indptr, self._columns())

    def _columns(self) -> int:
        for frames in ("reference_frames", "frames"):
            if frames in self:
                return len(self[frames])
        train = self["neighbors/train"]
        return len(train["indptr"]) - 1 if "indptr" in train else len(train["index"])

    def _read(self, group: str, names: dict[str, str]) -> Any:
        return Bunch(**{names[name]: dataset[()] for name, dataset in self[group].items() if name in names})

    @property
    def clusters(self) -> Any:
        """With the attributes of a fitted `GROMOS`, `KCenters` or `HDBSCAN`: `labels_` and so on."""
        return self._read("clusters", _CLUSTERS)

    @property
    def map(self) -> Any:
        """With the attributes of a fitted `LandmarkMap`, and `test_embedding_` if the job had test items."""
        return self._read("map", _MAP)

    @functools.cached_property
    def model(self) -> Any:
        """The job's SVM as a fitted `SVC`, `SVR` or `OneClassSVM`, which outlives the file.

        It prepares new rows as the job prepared its own. They may be a data frame with the training table's names, an
        array with all that table's columns, or an array of each channel's columns in turn. If its job picked, encoded
        or scaled columns, it cannot be cloned or fitted again.
        """
        return model_of(self, self.job)

    @property
    def search(self) -> dict[str, Any]:
        """The SVM's search, as `SVCCV.cv_results_`."""
        group = self["svm/search"]
        names = ["C", "gamma_factor"] + ["epsilon"] * (self.job["svm"]["type"] == "regression")
        return cv_results(group["score"][()], **{name: group[name][()] for name in names})


def open(path: str | os.PathLike[str]) -> Result:
    """Opens the result of a batch job."""
    return Result(path)
