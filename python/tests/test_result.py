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
from sklearn.base import clone
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.neighbors import NearestNeighbors
from sklearn.svm import SVC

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
        text = pd.read_csv(tmp_path / "new.csv", dtype=str, keep_default_na=False)
        frames = new[["floor", "ward", "age"]], new.convert_dtypes(), text
        for rows in (*frames, new.to_numpy(), new.to_numpy()[:, :3].tolist()):
            assert_allclose(result.model.predict(rows), result["svm/test/prediction"][:], atol=1e-4)
        with pytest.raises(ValueError, match="X has no column 'ward'"):
            result.model.predict(new.drop(columns="ward"))


def model_of(run, channels, labels):
    with pairtile.open(run(task="kernel", channels=channels, labels={"train": labels}, svm={"C": 10})) as result:
        return result.model


def model_of_categories(run, tmp_path, cells):
    """Only the category tells the classes apart, and each has its own."""
    (tmp_path / "table.csv").write_text("x,kind\n" + "".join(f"{x},{cell}\n" for x in range(5) for cell in cells))
    channel = {"kernel": "linear", "train": {"file": "table.csv", "categorical": "kind"}}
    return model_of(run, [channel], np.tile(np.arange(len(cells)), 5))


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize(
    "cells", [["TRUE", "FALSE"], ["true", "false", "null"], ["None", "mild"], ["N/A", "01", "2.50"], ["", "a"]]
)
def test_categories_that_pandas_converts_are_matched(run, tmp_path, cells):
    model, table = model_of_categories(run, tmp_path, cells), pd.read_csv(tmp_path / "table.csv")
    for rows in (table, table.convert_dtypes(), table.to_numpy()):
        assert model.predict(rows).tolist() == list(range(len(cells))) * 5


def test_categories_that_pandas_merges_or_that_are_new(run, tmp_path):
    model = model_of_categories(run, tmp_path, ["None", "N/A"])
    with pytest.raises(
        ValueError, match="column 'kind', which could be the category 'N/A' or 'None'; .*keep_default_na"
    ):
        model.predict(pd.read_csv(tmp_path / "table.csv"))
    assert model.predict(pd.read_csv(tmp_path / "table.csv", dtype=str, keep_default_na=False)).tolist() == [0, 1] * 5
    with pytest.warns(UserWarning, match="'none' in column 'kind', which no training row has.* 1 of 2"):
        model.predict([[0, "none"], [0, "None"]])


def test_the_file_s_order_wins_where_two_fit(run, tmp_path, random):
    X = np.column_stack([np.arange(40) % 2, random.random(40)])
    np.save(tmp_path / "X.npy", X)
    model = model_of(run, [{"kernel": "rbf", "train": {"file": "X.npy", "columns": c}} for c in ("1:", ":1")], X[:, 0])
    with pytest.warns(UserWarning, match="is read in the file's order"):
        assert_array_equal(model.predict(X), X[:, 0])


def test_two_tables_with_the_same_names(run, tmp_path, random):
    labels = np.arange(40) % 2
    tables = [pd.DataFrame({"a": a, "b": random.random(40)}) for a in (labels, 1 - labels)]
    for number, table in enumerate(tables):
        table.to_csv(tmp_path / f"table{number}.csv", index=False)
    model = model_of(run, [{"kernel": "rbf", "train": f"table{number}.csv"} for number in (0, 1)], labels)
    assert_array_equal(model.predict(pd.concat([tables[0], tables[1][["b", "a"]]], axis=1)), labels)
    with pytest.raises(ValueError, match="trained on 2 of the columns named 'a', but X has 1"):
        model.predict(tables[0])


@pytest.mark.parametrize(
    ("channel", "source"),
    [
        ({"standardize": True}, {}),
        ({"scale": "l2"}, {}),
        ({}, {"columns": "1:"}),
        ({}, {"categorical": 0}),
        ({}, {"missing": "mean"}),
    ],
)
def test_a_model_that_prepares_its_rows_is_not_fitted_again(run, channel, source, random):
    X, labels = random.integers(1, 4, (30, 3)).astype(float), np.arange(30) % 2
    model = model_of(run, [{"kernel": "rbf", "train": {"file": X} | source} | channel], labels)
    for attempt in (lambda: clone(model), lambda: model.fit(X, labels)):
        with pytest.raises(ValueError, match=r"cannot be cloned or fitted again.*SVC\(\*\*model.get_params"):
            attempt()


def test_a_plain_linear_model_has_weights_and_can_be_cloned(run, random):
    X, labels = random.random((40, 3)), np.arange(40) % 2
    X[:, 0] += labels
    model = model_of(run, [{"kernel": "linear", "train": X, "weight": 2}], labels)
    want = SVC(kernel="linear", C=10, tol=1e-6).fit(X, labels)
    assert_allclose(model.coef_, want.coef_, atol=0.02)
    assert_allclose(clone(model).fit(X, labels).decision_function(X), want.decision_function(X), atol=0.02)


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
