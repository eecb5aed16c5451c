"""Results of the batch program, which $PAIRTILE names, against the same work done in Python."""

import json
import os
import pickle
import subprocess

import h5py
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.neighbors import NearestNeighbors

import pairtile

pytestmark = pytest.mark.skipif("PAIRTILE" not in os.environ, reason="needs the batch program in $PAIRTILE")


@pytest.fixture
def run(tmp_path):
    """Runs a job whose sources may be arrays, and returns its result's path."""

    def save(array):
        path = tmp_path / f"{len(os.listdir(tmp_path))}.npy"
        np.save(path, array)
        return str(path)

    def run_job(**job):
        (tmp_path / "job.json").write_text(json.dumps(job | {"output": "result.h5"}, default=save))
        subprocess.run([os.environ["PAIRTILE"], "run", tmp_path / "job.json", "--quiet"], check=True, timeout=300)
        return tmp_path / "result.h5"

    return run_job


def test_a_kernel_job(run, random):
    X, Y, labels = random.random((60, 4)), random.random((3, 4)), np.array(["cat", "dög"] * 30)
    channels = [{"kernel": "euclidean", "train": X, "test": Y}]
    analyses = {"neighbors": {"k": 2}, "clusters": {"method": "hdbscan"}, "map": {"landmarks": 16}}
    path = run(
        task="kernel", precision="float64", combine="distance", channels=channels, labels={"train": labels}, **analyses
    )
    with pairtile.open(path) as result:
        assert result.job["neighbors"]["k"] == 2
        assert not isinstance(result["train"], np.ndarray)
        assert_allclose(result["test"][1:, :9], euclidean_distances(Y[1:], X[:9]))
        assert_array_equal(result["labels/train"][:], labels)
        for name, queries in [("train", None), ("test", Y)]:
            want = NearestNeighbors(n_neighbors=2).fit(X).kneighbors_graph(queries, mode="distance")
            assert_allclose(result.neighbors(name).toarray(), want.toarray())
        clusters, drawn = pairtile.HDBSCAN().fit(X), pairtile.LandmarkMap(16).fit(X)
        assert len(result.clusters) == 6
        for name, values in result.clusters.items():
            assert_allclose(values, getattr(clusters, name))
        assert_allclose(result.map.embedding_, drawn.embedding_, atol=1e-4)
        assert_allclose(result.map.test_embedding_, drawn.transform(Y), atol=1e-4)
    with pytest.raises(ValueError, match="has been closed"):
        result["train"]


def test_neighbors_among_reference_frames(run, random):
    frames = random.normal(size=(9, 5, 3))
    path = run(
        task="rmsd",
        trajectories=[frames],
        reference={"trajectories": [frames[:4] + 0.1 * frames[5:]]},
        neighbors={"cutoff": 1},
    )
    with pairtile.open(path) as result:
        want = result["rmsd"][:]
        assert_allclose(result.neighbors().toarray(), np.where(want < 1, want, 0), atol=1e-4)
        with pytest.raises(KeyError, match="has no 'clusters'"):
            _ = result.clusters
    with h5py.File(path, "r+") as file:
        file["ledger/rmsd"][0, 0] = 0
    with pytest.raises(ValueError, match="is not complete"):
        pairtile.open(path)


@pytest.mark.parametrize(
    ("keys", "more"),
    [
        ({"C": [1, 10], "gamma_factor": [0.5, 2], "probability": True, "class_weight": "balanced"}, {"center": True}),
        ({"type": "regression", "epsilon": [0.01, 0.1]}, {"normalize": True, "precision": "float64"}),
        ({"type": "one_class", "nu": 0.3}, {}),
    ],
)
def test_the_model_predicts_as_its_job_did(run, keys, more, random):
    X, Y = random.random((80, 7)), random.random((20, 7))
    channels = [
        {"kernel": "chi2", "train": X[:, :4], "test": Y[:, :4], "scale": "l1", "weight": 2},
        {"kernel": "polynomial", "train": X[:, 4:], "test": Y[:, 4:], "standardize": True, "degree": 2},
    ]
    labels = X[:, 4] if keys.get("type") == "regression" else np.array(["b", "a", "c"])[(3 * X[:, 4]).astype(int)]
    with pairtile.open(run(task="kernel", channels=channels, labels={"train": labels}, svm=keys, **more)) as result:
        model = pickle.loads(pickle.dumps(result.model))
        want = {name: result[f"svm/test/{name}"][:] for name in result["svm/test"]}
        if "C" in keys:
            best = result.search["params"][result.search["rank_test_score"].argmin()]
            assert best == {"C": model.C, "gamma_factor": result["svm/gamma_factor"][()]}
    assert model.predict(Y).tolist() == pytest.approx(want["prediction"].tolist())
    if "probability" in keys:
        assert_allclose(model.predict_proba(Y), want["probability"], atol=1e-4)
        assert_allclose(
            model.set_params(decision_function_shape="ovo").decision_function(Y), want["decision"], atol=1e-4
        )
    with pytest.raises(ValueError, match=r"takes rows of 4 \+ 3 columns"):
        model.predict(Y[:, 1:])


def test_the_model_takes_the_table_that_its_job_read(run, tmp_path, random):
    table = pd.DataFrame({"age": random.normal(50, 9, 70), "ward": random.choice(["east", "west", None], 70)})
    table = table.assign(floor=random.integers(3, size=70), stay=table.age / 10 + (table.ward == "east"))
    table.loc[::9, "age"] = np.nan
    table[:50].to_csv(tmp_path / "old.csv", index=False)
    table[50:].to_csv(tmp_path / "new.csv", index=False)
    train = {"file": "old.csv", "exclude": "stay", "categorical": ["ward", "floor"], "missing": "mean"}
    channel = {"kernel": "rbf", "standardize": True, "train": train, "test": {"file": "new.csv", "exclude": "stay"}}
    labels = {"train": {"file": "old.csv", "columns": "stay"}}
    with pairtile.open(run(task="kernel", channels=[channel], labels=labels, svm={"type": "regression"})) as result:
        new = pd.read_csv(tmp_path / "new.csv")
        for rows in (new[["floor", "ward", "age"]], new.to_numpy(), new.to_numpy()[:, :3].tolist()):
            assert_allclose(result.model.predict(rows), result["svm/test/prediction"][:], atol=1e-4)
        with pytest.raises(ValueError, match="X has no column 'ward'"):
            result.model.predict(new.drop(columns="ward"))


def test_the_model_of_a_sparse_job(run, tmp_path):
    X, Y = (sparse.random(rows, 3000, 0.01, "csr", random_state=rows) for rows in (60, 10))
    sparse.save_npz(tmp_path / "X.npz", X)
    sparse.save_npz(tmp_path / "Y.npz", Y)
    channel = {"kernel": "linear", "train": "X.npz", "test": "Y.npz", "standardize": True, "scale": "l2"}
    with pairtile.open(run(task="kernel", channels=[channel], labels={"train": np.arange(60) % 2}, svm={})) as result:
        assert sparse.issparse(result.model.support_vectors_)
        assert_allclose(result.model.decision_function(Y), result["svm/test/decision"][:].ravel(), atol=1e-5)


def test_other_files_are_refused(tmp_path):
    h5py.File(tmp_path / "empty.h5", "w").close()
    for path, message in [(tmp_path / "empty.h5", "has no format_version"), (__file__, "is no HDF5 file")]:
        with pytest.raises(ValueError, match=message):
            pairtile.open(path)
    with pytest.raises(FileNotFoundError):
        pairtile.open(tmp_path / "missing.h5")
