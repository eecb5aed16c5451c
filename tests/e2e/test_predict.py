"""`predict` gives new items what a job gives its test items, which test_svm.py compares with scikit-learn."""

import os
import shutil
import subprocess

import h5py
import numpy as np
import pytest
from support import command, error_of, pairtile, run
from survival import flip_byte
from svm_jobs import items, labels_of, read_csv, split_channel, svm_job
from table_jobs import BAD_DATA, write

BAD_USAGE, CANNOT_CREATE = 64, 73


def predict(folder, *arguments, model="result.h5"):
    return read_csv(pairtile("predict", model, *arguments, cwd=folder).stdout)


def refusal(folder, code, *arguments, model="result.h5"):
    return error_of(pairtile("predict", model, *arguments, cwd=folder, code=code))


def assert_same_values(table, result):
    want = result["svm/test/prediction"]
    assert np.ptp(want) > 0.1
    np.testing.assert_allclose(np.array(table["prediction"], float), want, atol=2e-4)


def regression(channels, targets, **keys):
    return {
        "task": "kernel",
        "backend": "cpu",
        "channels": channels,
        "labels": {"train": targets},
        "svm": {"type": "regression"},
    } | keys


@pytest.mark.parametrize(
    "job",
    [
        split_channel(
            svm_job(probability=True, gamma_factor=2, keys={"center": True, "tune": {"steps": 2}}), "chi2", "rbf"
        ),
        split_channel(
            svm_job("regression", keys={"normalize": True, "precision": "float64"}), "polynomial", "tanimoto"
        ),
        svm_job("one_class"),
    ],
    ids=["classes", "regression", "one class"],
)
def test_a_model_needs_nothing_but_its_file(tmp_path, backend, job):
    job["channels"][0]["scale"] = "l1"
    result = run(tmp_path, job)
    for path in [*tmp_path.glob("*.npy"), tmp_path / "job.json"]:
        path.unlink()
    for c, channel in enumerate(job["channels"]):
        np.save(tmp_path / f"{c}.npy", channel["test"])
    sources = [f"{c}.npy" for c in range(len(job["channels"]))]
    no_mpi = os.environ | {"OMPI_MCA_pml": "none_such"}
    pairtile("predict", "result.h5", *sources, "--backend", backend, "--output", "out.csv", cwd=tmp_path, env=no_mpi)
    table = read_csv((tmp_path / "out.csv").read_text())
    if "svm/classes" in result:
        assert table.pop("prediction") == labels_of(result["svm/test/prediction"]).tolist()
        assert list(table) == [f"probability_{label}" for label in labels_of(result["svm/classes"])]
        np.testing.assert_allclose(np.array(list(table.values()), float).T, result["svm/test/probability"], atol=1e-4)
    else:
        assert_same_values(table, result)
    if len(sources) > 1:
        assert "one source for each" in refusal(tmp_path, BAD_USAGE, "0.npy")


def table_text(columns, order, rows, header=True):
    return "\n".join([",".join(order)] * header + [",".join(str(columns[name][row]) for name in order) for row in rows])


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """A model on two channels of one table, its result on rows 60 to 69, and the table's columns."""
    folder, (rows, _, values) = tmp_path_factory.mktemp("table"), items(70)
    columns = {"key": [f"=p{i}" for i in range(70)], "a": 50 * rows[:, 0], "y": values, "b": rows[:, 1].astype(object)}
    columns |= {"colour": np.array(["red", "blue", "grey"])[np.arange(70) % 3], "c": rows[:, 2]}
    columns["b"][3::4] = "NA"
    for name, part in [("train.csv", range(60)), ("test.csv", range(60, 70))]:
        write(folder, name, table_text(columns, list(columns), part))

    def channel(**keys):
        return {side: {"file": f"{side}.csv", **keys} for side in ("train", "test")} | {"kernel": "rbf"}

    channels = [
        channel(exclude="c", categorical="colour", missing="mean") | {"standardize": True},
        channel(columns="c"),
    ]
    return folder, run(folder, regression(channels, {"file": "train.csv", "columns": "y", "id": "key"})), columns


@pytest.mark.parametrize(
    ("order", "header"),
    [("key a y b colour c", True), ("c colour b key a", True), ("a b c colour", True), ("key a y b colour c", False)],
)
def test_one_table_s_columns_are_found_by_name_or_else_by_position(trained, order, header):
    folder, result, columns = trained
    table = predict(folder, write(folder, "new.csv.gz", table_text(columns, order.split(), range(60, 70), header)))
    assert_same_values(table, result)
    assert table.get("id") == ([f"'=p{i}" for i in range(60, 70)] if "key" in order and header else None)


def test_an_id_is_written_as_a_number_only_if_that_keeps_its_text(trained):
    folder, _, columns = trained
    ids = ["-5", "0", "1234567890123456789", "-007", "-0", "+5", "007", "9" * 19, "1.10", "p"]
    write(folder, "ids.csv", table_text(columns | {"key": np.array(7 * ids)}, list(columns), range(60, 70)))
    text = pairtile("predict", "result.h5", "ids.csv", cwd=folder).stdout
    written = [row.split(",")[0] for row in text.splitlines()[1:]]
    assert [cell.strip("\"'") for cell in written] == ids
    assert written[:3] == ids[:3] and all(cell.startswith('"') for cell in written[3:])


def test_a_source_for_each_channel(trained):
    folder, result, columns = trained
    write(folder, "first.csv", table_text(columns, ["a", "b", "colour"], range(60, 70), header=False))
    write(folder, "renamed.csv", table_text(columns | {"C2": columns["c"]}, ["a", "C2", "key"], range(60, 70)))
    table = predict(folder, "first.csv", '{"file": "renamed.csv", "columns": "C2"}')
    assert_same_values(table, result)
    assert len(table["id"]) == 10


def test_tables_that_do_not_fit_the_model(trained):
    folder, _, columns = trained

    def table(name, order, rows=None, header=True, **changed):
        return write(folder, name, table_text(columns | changed, order.split(), rows or range(60, 70), header))

    assert 'no column "b"' in refusal(folder, BAD_DATA, table("new.csv", "key a y colour c"))
    assert "took 3 from a file of 6" in refusal(folder, BAD_DATA, table("new.csv", "a b colour", header=False))
    assert "same items" in refusal(folder, BAD_DATA, "test.csv", table("new.csv", "c", range(3)))
    assert "same order" in refusal(folder, BAD_DATA, "test.csv", table("new.csv", "key c", range(69, 59, -1)))
    assert "line 2" in refusal(folder, BAD_DATA, table("new.csv", "a b colour c", c=[""] * 70))
    assert "input" in refusal(folder, CANNOT_CREATE, "test.csv", "--output", "test.csv")
    done = pairtile("predict", "result.h5", table("new.csv", "a b colour c", colour=["Red"] * 70), cwd=folder)
    assert "no training row has" in done.stderr and "10 of 10" in done.stderr
    shutil.copy(folder / "result.h5", folder / "damaged.h5")
    flip_byte(folder / "damaged.h5", "svm/vectors/1")
    assert "damaged" in refusal(folder, BAD_DATA, "test.csv", model="damaged.h5")


def test_one_hdf5_file_serves_every_channel(tmp_path):
    rows, _, values = items(70)
    for name, part in [("train.h5", rows[:60]), ("test.h5", rows[60:])]:
        with h5py.File(tmp_path / name, "w") as file:
            file["x"], file["z"] = part[:, :3], part[:, 3:]
    channels = [{"kernel": "rbf", "train": f"train.h5:/{name}", "test": f"test.h5:/{name}"} for name in "xz"]
    result = run(tmp_path, regression(channels, values[:60]))
    assert_same_values(predict(tmp_path, "test.h5"), result)
    assert "several datasets" in refusal(tmp_path, BAD_USAGE, "test.h5:/x")


@pytest.mark.parametrize(("first", "new_first", "standardize"), [(1, 1, False), (0, 1, True), (1, 0, True)])
def test_libsvm_rows_may_have_indices_that_the_training_file_lacks(tmp_path, first, new_first, standardize):
    rows, _, values = items(70)

    def lines(part, start, width):
        return "".join(f"{values[i]} {' '.join(f'{start + k}:{rows[i, k]}' for k in range(width))}\n" for i in part)

    train, test = (
        write(tmp_path, "a.svm", lines(range(60), first, 3)),
        write(tmp_path, "b.svm", lines(range(60, 70), new_first, 6)),
    )
    channel = {"kernel": "rbf", "train": train, "test": test, "standardize": standardize}
    result = run(tmp_path, regression([channel], values[:60]))
    assert_same_values(predict(tmp_path, test), result)


def test_a_regression_without_support_vectors(tmp_path):
    job = svm_job("regression", epsilon=10)
    result, targets = run(tmp_path, job), job["labels"]["train"]
    np.save(tmp_path / "new.npy", job["channels"][0]["test"])
    assert len(result["svm/support"]) == 0
    np.testing.assert_allclose(
        np.array(predict(tmp_path, "new.npy")["prediction"], float), (targets.min() + targets.max()) / 2
    )


def test_memory_does_not_grow_with_the_input(tmp_path):
    rows = np.random.default_rng(0).integers(9, size=(1000, 400), dtype=np.uint8)
    result = run(
        tmp_path,
        regression(
            [{"kernel": "rbf", "train": rows[:8], "test": rows}],
            10.0 * np.arange(8),
            svm={"type": "regression", "C": 100},
        ),
    )

    def peak_bytes(copies):
        np.save(tmp_path / "new.npy", np.tile(rows, (copies, 1)))
        arguments = command("predict", "result.h5", "new.npy", "--backend", "cpu", "--output", "out.csv")
        quarantine = {"ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":quarantine_size_mb=1"}
        child = subprocess.Popen(arguments, cwd=tmp_path, env=os.environ | quarantine)
        _, status, usage = os.wait4(child.pid, 0)
        assert status == 0
        want = np.tile(result["svm/test/prediction"], copies)
        np.testing.assert_allclose(np.loadtxt(tmp_path / "out.csv", skiprows=1), want, atol=1e-2)
        return usage.ru_maxrss << 10

    assert peak_bytes(90) < peak_bytes(30) + 40e6  # the added rows take 96 MB as float32
