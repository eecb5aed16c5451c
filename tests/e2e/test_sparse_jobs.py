"""Jobs on sparse rows give what the same rows give when they are dense."""

import json
import shutil

import h5py
import numpy as np
import pytest
from peers import KERNELS, assert_within, expected
from scipy import sparse
from scipy.spatial.distance import pdist
from sklearn.datasets import dump_svmlight_file, load_svmlight_file
from sklearn.metrics.pairwise import chi2_kernel, rbf_kernel
from sklearn.preprocessing import StandardScaler, normalize
from support import ROOT, pairtile, read_result, refused, run, run_with_stops
from svm_jobs import read_csv
from table_jobs import BAD_DATA, job_of, linear, write

RELEASED = ROOT / "tests" / "format1_sparse"


def documents(count, seed=0, columns=700):
    """Word counts by Zipf's law, in two topics. Rows 3 and 9 are empty, 5 equals 4, and 7 nearly equals 6."""
    random = np.random.default_rng(seed)
    rows = np.zeros((count, columns), np.float32)
    for i, row in enumerate(rows):
        np.add.at(row, (columns ** random.random(10 + i % 20)).astype(int) * (11, 13)[i % 2] % columns, 1)
    rows[[3, 9]] = 0
    rows[5] = rows[4]
    rows[7] = rows[6] * (1 + 1e-3 * np.cos(np.arange(columns)))
    rows[0, -1] = 1
    return rows


def npz(folder, name, rows, spread=1):
    matrix = sparse.csr_matrix(rows)
    arrays = matrix.data, matrix.indices * spread, matrix.indptr
    sparse.save_npz(folder / name, sparse.csr_matrix(arrays, (len(rows), rows.shape[1] * spread)))
    return name


def libsvm(folder, name, rows):
    dump_svmlight_file(rows.astype(float), np.arange(len(rows)) % 2, str(folder / name), zero_based=False)
    return name


TRAIN, TEST = documents(120), documents(15, 1)


def sparse_channel(folder, kernel, **keys):
    return {"kernel": kernel, "train": npz(folder, "train.npz", TRAIN), "test": npz(folder, "test.npz", TEST), **keys}


def dense_form(job):
    return job | {"channels": [channel | {"train": TRAIN, "test": TEST} for channel in job["channels"]]}


def test_all_kernels_mix_with_dense_channels_and_agree_with_their_peers(tmp_path, backend):
    channels = [sparse_channel(tmp_path, kernel, weight=0.01 if kernel == "linear" else 1) for kernel in KERNELS]
    job = job_of(*channels, {"kernel": "rbf", "train": TRAIN, "test": TEST}, backend=backend, tile=50)
    result = run(tmp_path, job)
    assert [b"sparse" in method for method in result["channels/method"]] == [True] * len(KERNELS) + [False]
    assert "takes sparse arithmetic" in result["stderr"]
    for side in "train", "test":
        assert_within(result[side], expected(dense_form(job), side), 1e-5)


@pytest.mark.parametrize(("kernel", "method"), [("cosine", "hdbscan"), ("chi2", "kcenters"), ("tanimoto", "gromos")])
def test_every_analysis_gives_what_dense_rows_give(tmp_path, fast_backend, kernel, method):
    clusters = {"method": method} | {"kcenters": {"k": 6}, "gromos": {"cutoff": 0.8}}.get(method, {})
    job = job_of(
        sparse_channel(tmp_path, kernel, scale="l1", **({"gamma": 1} if kernel == "chi2" else {})),
        backend=fast_backend,
        precision="float64",
        labels={"train": np.arange(len(TRAIN)) % 2},
        neighbors={"k": 5},
        clusters=clusters,
        map={"landmarks": 30},
        svm={"gap": 1e-8},
    )
    got, want = run(tmp_path, job, ranks=2), run(tmp_path, dense_form(job))
    for name in "neighbors/train/index", "neighbors/test/distance", "clusters/label", "svm/test/prediction":
        np.testing.assert_array_equal(got[name], want[name], name)
    np.testing.assert_allclose(got["svm/test/decision"], want["svm/test/decision"], atol=1e-5)
    assert np.quantile(abs(pdist(got["map/xy"]) - pdist(want["map/xy"])), 0.9) < 1e-3  # rounding breaks a few ties


def test_width_ranks_and_stops_change_no_bit(tmp_path):
    def job(spread):
        return job_of({"kernel": "laplacian", "train": npz(tmp_path, "x.npz", TRAIN, spread)}, tile=64, memory="64M")

    wide, _ = run_with_stops(tmp_path, job((2**31 - 1) // TRAIN.shape[1]))
    assert wide["train"].tobytes() == run(tmp_path, job(1), ranks=3)["train"].tobytes()


def test_the_largest_libsvm_index_and_a_slice_of_so_many_columns(tmp_path):
    file = write(tmp_path, "x.svm", f"1 1:5 7:1 {2**31 - 1}:2\n2 1:1 {2**31 - 1}:3\n")
    assert run(tmp_path, job_of(linear(file)))["train"].tolist() == [[30, 11], [11, 10]]
    assert run(tmp_path, job_of(linear({"file": file, "columns": "1:"})))["train"].tolist() == [[5, 6], [6, 9]]
    assert "one slice" in refused(tmp_path, job_of(linear({"file": file, "exclude": 0})), 78)
    assert "limit" in refused(tmp_path, job_of(linear(write(tmp_path, "x.svm", f"1 {2**31}:1\n"))), BAD_DATA)


def test_rows_with_few_zeros_take_dense_arithmetic(tmp_path):
    result = run(tmp_path, job_of(linear(npz(tmp_path, "x.npz", np.tri(100)))))
    assert "takes dense arithmetic" in result["stderr"] and result["channels/method"][0] == b"gemm"
    np.testing.assert_array_equal(result["train"], np.tri(100) @ np.tri(100).T)


def test_columns_standardize_and_a_dense_test_file(tmp_path):
    keys = {"columns": ["400:", "::2", 0], "exclude": 22}
    kept = [k for k in [*range(400, 700), *range(0, 700, 2), 0] if k != 22]
    train, test = {"file": npz(tmp_path, "x.npz", TRAIN)} | keys, {"file": TEST} | keys
    result = run(tmp_path, job_of({"kernel": "rbf", "train": train, "test": test, "standardize": True, "gamma": 1e-3}))
    scale = StandardScaler(with_mean=False).fit(TRAIN[:, kept].astype(float)).scale_
    assert result["channels/method"][0] == b"sparse"
    assert_within(result["test"], rbf_kernel(TEST[:, kept] / scale, TRAIN[:, kept] / scale, 1e-3), 1e-5)


def test_the_first_bad_value_is_named(tmp_path):
    rows = documents(600)
    rows[[310, 590], 17] = -1
    job = job_of({"kernel": "chi2", "train": npz(tmp_path, "x.npz", rows)}, threads=2)
    assert "x.npz: row 310, column 17 (from 0) is -1" in refused(tmp_path, job, BAD_DATA)


@pytest.mark.parametrize("form", ["libsvm", "npz", "wide"])
def test_support_vectors_are_saved_sparse_and_predict(tmp_path, form):
    spread = 10**6 if form == "wide" else 1
    test = np.hstack([TEST, np.ones((len(TEST), int(form == "libsvm")))])
    files = {
        side: libsvm(tmp_path, f"{side}.svm", rows) if form == "libsvm" else npz(tmp_path, f"{side}.npz", rows, spread)
        for side, rows in [("train", TRAIN), ("test", test)]
    }
    dense = {"kernel": "rbf", "train": TRAIN[:, 11:14], "test": write(tmp_path, "d.csv", "1,0,2\n" * len(TEST))}
    labels = {"train": np.sin(np.arange(len(TRAIN)))}
    result = run(tmp_path, job_of(dense, {"kernel": "chi2", **files}, labels=labels, svm={"type": "regression"}))
    with h5py.File(tmp_path / "result.h5") as file:
        group = file["svm/vectors/1"]
        arrays = group["data"][()], group["indices"][()] // spread, group["indptr"][()]
        assert group.attrs["shape"][1] == TRAIN.shape[1] * spread
    want = TRAIN[result["svm/support"]]
    np.testing.assert_array_equal(sparse.csr_matrix(arrays, want.shape).toarray(), want)
    table = read_csv(pairtile("predict", "result.h5", "d.csv", files["test"], cwd=tmp_path).stdout)
    assert np.ptp(result["svm/test/prediction"]) > 0.1
    np.testing.assert_allclose(np.array(table["prediction"], float), result["svm/test/prediction"], atol=2e-4)


@pytest.mark.parametrize(("first", "later"), [("0:1", "900000000:1"), ("2:1", "90000:1"), ("90000:1", "2:1")])
def test_reuse_outlasts_a_change_of_width_and_of_arithmetic(tmp_path, first, later):
    rows = TRAIN if first == "0:1" else TRAIN[:, :40] + 1

    def job(test, **keys):
        files = {"train": libsvm(tmp_path, "train.svm", rows), "test": write(tmp_path, "test.svm", f"1 {test}\n")}
        return job_of({"kernel": "chi2", "scale": "l1", **files}, **keys)

    gamma = run(tmp_path, job(first, output="first.h5", gamma_scale=3))["channels/gamma"]
    assert run(tmp_path, job(later, reuse="first.h5"))["channels/gamma"] == gamma
    rows = rows[::-1]
    assert "same training items" in refused(tmp_path, job(later, reuse="first.h5"), BAD_DATA)


def released_kernel(folder, name):
    gamma = read_result(RELEASED / "complete.h5")["channels/gamma"][0]
    read = (load_svmlight_file(str(folder / file), n_features=9000, zero_based=True)[0] for file in (name, "train.svm"))
    return chi2_kernel(*(normalize(rows, "l1").toarray() for rows in read), gamma=gamma)


def test_results_of_the_first_release_are_resumed_known_and_reused(tmp_path):
    shutil.copytree(RELEASED, tmp_path, dirs_exist_ok=True)
    shutil.copy(RELEASED / "stopped.h5", tmp_path / "result.h5.partial")
    printed = pairtile("run", tmp_path / "job.json", ranks=2).stderr
    assert "resuming" in printed and "takes sparse arithmetic" in printed
    assert_within(read_result(tmp_path / "result.h5")["train"], released_kernel(tmp_path, "train.svm"), 1e-5)
    assert "already complete" in pairtile("run", tmp_path / "job.json").stderr

    write(tmp_path, "test.svm", "1 3:1 8000:2\n")
    assert "different inputs" in pairtile("run", tmp_path / "job.json", code=73).stderr
    job = json.loads((tmp_path / "job.json").read_text()) | {"reuse": "complete.h5"}
    assert_within(run(tmp_path, job)["test"], released_kernel(tmp_path, "test.svm"), 1e-5)
