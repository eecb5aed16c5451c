"""LIBSVM files have no width and no stated index base. Test files must not change what the training files mean."""

import json
import shutil

import numpy as np
import pytest
from sklearn.datasets import dump_svmlight_file, load_svmlight_file
from sklearn.metrics.pairwise import chi2_kernel, polynomial_kernel
from sklearn.preprocessing import normalize
from support import ROOT, pairtile, read_result, refused, run
from table_jobs import BAD_DATA, job_of, linear, warnings_of, write

RELEASED = ROOT / "tests" / "format1_libsvm"
TRAIN = np.array([[1.0, 2], [3, 0]])
TRAIN_TEXT = "1 1:1 2:2\n-1 1:3\n"


def rows_of(path, width=16):
    return load_svmlight_file(str(path), n_features=width, zero_based=True)[0].toarray()


@pytest.mark.parametrize("test", ["1 1:1 4:4\n", "1 0:4 1:1\n", np.array([[1.0, 0, 4]])], ids=["wide", "0", "dense"])
def test_a_polynomial_counts_the_training_bins(tmp_path, test):
    source = write(tmp_path, "test.svm", test) if isinstance(test, str) else test
    channel = {"kernel": "polynomial", "train": write(tmp_path, "train.svm", TRAIN_TEXT), "test": source}
    result = run(tmp_path, job_of(channel))
    assert result["channels/gamma"].tolist() == [0.5]
    np.testing.assert_allclose(result["train"], (TRAIN @ TRAIN.T / 2 + 1) ** 3, rtol=1e-6)
    np.testing.assert_allclose(result["test"], [[1.5**3, 2.5**3]], rtol=1e-6)


def test_no_bit_of_a_mean_distance_depends_on_test_files(tmp_path):
    x = np.random.default_rng(0).random((30, 5)) ** 9
    dump_svmlight_file(x, np.ones(30), str(tmp_path / "train.svm"), zero_based=False)
    channel = {"kernel": "chi2", "train": "train.svm"}
    alone = run(tmp_path, job_of(channel))
    beside = run(tmp_path, job_of(channel | {"test": write(tmp_path, "test.svm", "1 0:1 5000:1\n")}))
    assert beside["channels/gamma"] == alone["channels/gamma"]


@pytest.mark.parametrize(
    ("columns", "test", "kept"),
    [(":-1", "4:4", [0]), (-1, "4:4", [1]), ("-1:", "4:4", [1]), ("1:", "0:4", [1]), ([0], "0:4", [0])],
)
def test_columns_count_among_the_training_bins(tmp_path, columns, test, kept):
    train = {"file": write(tmp_path, "train.svm", TRAIN_TEXT), "columns": columns}
    pairs = " ".join(sorted(["1:5", "2:7", test]))
    result = run(tmp_path, job_of(linear(train, test=train | {"file": write(tmp_path, "test.svm", f"1 {pairs}\n")})))
    np.testing.assert_allclose(result["train"], TRAIN[:, kept] @ TRAIN[:, kept].T)
    np.testing.assert_allclose(result["test"], np.array([[5, 7]])[:, kept] @ TRAIN[:, kept].T)
    assert ("counts from index 1" in warnings_of(result)) == (test == "0:4")


def test_a_test_file_does_not_move_sparse_rows_against_dense_ones(tmp_path):
    train = [np.array([[1.0, 2, 0]]), write(tmp_path, "train.svm", "1 1:3\n")]
    result = run(tmp_path, job_of(linear(train, test=write(tmp_path, "test.svm", "1 0:1\n"))))
    np.testing.assert_allclose(result["train"], TRAIN @ TRAIN.T)


def test_a_stated_index_base_is_read(tmp_path):
    x = np.array([[0.0, 2, 0], [0, 1, 0]])
    dump_svmlight_file(x, [1, 2], str(tmp_path / "zero.svm"), zero_based=True, comment="a")
    dump_svmlight_file(x, [1, 2], str(tmp_path / "one.svm"), zero_based=False, comment="a")
    for train, test in (x, "zero.svm"), ("zero.svm", "one.svm"), ("one.svm", "zero.svm"):
        result = run(tmp_path, job_of(linear(train, test=test)))
        np.testing.assert_allclose(result["test"], x @ x.T)
        assert not warnings_of(result)


def test_a_doubtful_index_base_gets_a_warning(tmp_path):
    train, test = write(tmp_path, "train.svm", TRAIN_TEXT), write(tmp_path, "test.svm", "1 0:1 1:2\n")
    assert "train.svm has no index 0" in warnings_of(run(tmp_path, job_of(linear(train, test=test))))
    assert "neither the index 0 nor 3" in warnings_of(run(tmp_path, job_of(linear(np.eye(3), test=train))))
    assert not warnings_of(run(tmp_path, job_of(linear(np.eye(2), test=train))))


@pytest.mark.parametrize("first", ["1:1", "0:1 9:1"])
@pytest.mark.parametrize("later", ["2:1", "0:1 2:1", "1:1 12:3"])
def test_reuse_takes_new_rows_with_any_index(tmp_path, first, later):
    def job(test, **keys):
        channel = {"kernel": "chi2", "train": write(tmp_path, "train.svm", TRAIN_TEXT)}
        steady = channel | {"test": write(tmp_path, "steady.svm", "1 2:1 3:1\n")}
        return job_of(steady, channel | {"test": write(tmp_path, "test.svm", f"1 {test}\n")}, **keys)

    run(tmp_path, job(first, output="first.h5", gamma_scale=3))
    result = run(tmp_path, job(later, reuse="first.h5"), ranks=1 + (later == "2:1"))
    train = rows_of(tmp_path / "train.svm")
    halves = [chi2_kernel(rows_of(tmp_path / name), train, gamma=0.5) for name in ("steady.svm", "test.svm")]
    np.testing.assert_allclose(result["test"], halves[0] * halves[1], atol=1e-6)  # the mean distance is 3


def released_job(folder):
    shutil.copytree(RELEASED, folder, dirs_exist_ok=True)
    return json.loads((folder / "job.json").read_text())


def released_kernel(folder, name):
    rows, train = (normalize(rows_of(folder / file), "l1") for file in (name, "train.svm"))
    return polynomial_kernel(rows, train, gamma=1 / 12)


def test_a_result_of_the_first_release_serves_reuse_at_any_width(tmp_path):
    job = released_job(tmp_path) | {"reuse": "complete.h5"}
    for text in "1 0:0.5 1:0.2 11:0.3\n", "1 2:1\n", "1 1:1 15:2\n":
        write(tmp_path, "test.svm", text)
        np.testing.assert_allclose(run(tmp_path, job)["test"], released_kernel(tmp_path, "test.svm"), rtol=1e-12)
    write(tmp_path, "train.svm", (RELEASED / "train.svm").read_text().replace("0.9", "0.8"))
    assert "same training items" in refused(tmp_path, job, BAD_DATA, ranks=2)


def test_a_partial_result_of_the_first_release_resumes_with_its_gamma(tmp_path):
    released_job(tmp_path)
    shutil.copy(RELEASED / "stopped.h5", tmp_path / "result.h5.partial")
    printed = pairtile("run", tmp_path / "job.json").stderr
    assert "resuming" in printed and "keeps the gamma 0.0833333" in printed
    result = read_result(tmp_path / "result.h5")
    np.testing.assert_allclose(result["train"], released_kernel(tmp_path, "train.svm"), rtol=1e-12)
