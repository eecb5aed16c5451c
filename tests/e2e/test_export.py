"""`pairtile export`, read back by the programs that it is for."""

import io
import os
import resource
import shutil
import subprocess

import h5py
import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist
from sklearn.svm import SVC
from support import PAIRTILE, error_of, pairtile, run

H = np.array([[1, 0, 0], [0, 1, 0], [0.5, 0.5, 0]])
RANDOM = np.random.default_rng(5)
CLASSES = np.arange(70) % 3
ITEMS = RANDOM.random((70, 6)) + np.eye(6)[CLASSES]  # far enough apart that no vote among the classes ties
NAMES = np.array(["pear", "apple", "fig"])[CLASSES]
NUMBERS = np.array([2, 0, 1])[CLASSES]  # the names, sorted
TRAIN, TEST = slice(0, 50), slice(50, 70)


def kernel_job(*channels, **keys):
    return {"task": "kernel", "backend": "cpu", "channels": list(channels), **keys}


def svm_job(**keys):
    channel = {"kernel": "chi2", "train": ITEMS[TRAIN], "test": ITEMS[TEST]}
    return kernel_job(channel, labels={"train": NAMES[TRAIN], "test": NAMES[TEST]}, tile=16, **keys)


@pytest.fixture(scope="module")
def svm(tmp_path_factory):
    """The path of a result with string labels and ragged tiles, and what it holds."""
    folder = tmp_path_factory.mktemp("svm")
    return folder / "result.h5", run(folder, svm_job())


def exported(result, matrix, form, *flags):
    return pairtile("export", result, matrix, "-", "--format", form, *flags).stdout


def libsvm_rows(text):
    """Each line's label, serial number and entries."""
    rows = [line.split(" ") for line in text.splitlines()]
    assert all([pair.split(":")[0] for pair in row[1:]] == [str(j) for j in range(len(row) - 1)] for row in rows)
    values = np.array([[float(pair.split(":")[-1]) for pair in row] for row in rows])
    return values[:, 0], values[:, 1], values[:, 2:]


def predict_with_libsvm(folder):
    if not shutil.which("svm-train"):
        pytest.skip("libsvm-tools is not installed")
    subprocess.run(["svm-train", "-q", "-t", "4", "-c", "10", "train.svm", "model"], cwd=folder, check=True)
    subprocess.run(["svm-predict", "-q", "test.svm", "model", "predicted"], cwd=folder, check=True)
    return np.loadtxt(folder / "predicted")


def test_libsvm_has_serial_numbers_and_keeps_zeros(tmp_path):
    run(tmp_path, kernel_job({"kernel": "intersection", "train": H}, labels={"train": np.array([1, -1, 1])}))
    pairtile("export", tmp_path / "result.h5", "train", tmp_path / "k.libsvm")
    lines = ["1 0:1 1:1 2:0 3:0.5", "-1 0:2 1:0 2:1 3:0.5", "1 0:3 1:0.5 2:0.5 3:1"]
    assert (tmp_path / "k.libsvm").read_text() == "\n".join(lines) + "\n"


def test_libsvm_writes_subnormals_as_zero_and_warns_of_missing_labels(tmp_path):
    result = run(tmp_path, kernel_job({"kernel": "chi2", "train": 360 * np.eye(2), "gamma": 1}, precision="float64"))
    with h5py.File(tmp_path / "result.h5", "r+") as file:
        file["train"][0, 1] = np.exp(-720)  # whether or not the back end has flushed it
    done = pairtile("export", tmp_path / "result.h5", "train", "-", "--format", "libsvm")
    assert result["train"][1, 0] < 1e-308
    assert done.stdout == "0 0:1 1:1 2:0\n0 0:2 1:0 2:1\n"
    assert "no labels" in done.stderr


def test_libsvm_predicts_as_scikit_learn_does(svm, tmp_path):
    path, result = svm
    for matrix in "train", "test":
        mapping = pairtile("export", path, matrix, tmp_path / f"{matrix}.svm").stdout
        assert mapping == "label 0 = apple\nlabel 1 = fig\nlabel 2 = pear\n"
    assert np.array_equal(libsvm_rows((tmp_path / "test.svm").read_text())[0], NUMBERS[TEST])
    want = SVC(kernel="precomputed", C=10).fit(result["train"], NUMBERS[TRAIN]).predict(result["test"])
    assert np.array_equal(predict_with_libsvm(tmp_path), want)


def test_a_fold_is_numbered_afresh(svm, tmp_path):
    path, result = svm
    order = np.random.default_rng(1).permutation(50)
    kept, held = order[:35], order[35:]
    np.save(tmp_path / "kept.npy", kept)
    np.savetxt(tmp_path / "held.txt", held, fmt="%d")
    for out, rows in ("train.svm", "kept.npy"), ("test.svm", "held.txt"):
        pairtile("export", path, "train", out, "--rows", rows, "--columns", "kept.npy", cwd=tmp_path)
    labels, serials, values = libsvm_rows((tmp_path / "train.svm").read_text())
    assert np.array_equal(labels, NUMBERS[kept]) and np.array_equal(serials, np.arange(1, 36))
    assert np.array_equal(values.astype(np.float32), result["train"][np.ix_(kept, kept)])
    model = SVC(kernel="precomputed", C=10).fit(values, labels)
    assert np.array_equal(predict_with_libsvm(tmp_path), model.predict(result["train"][np.ix_(held, kept)]))


def test_a_serial_number_names_the_rows_own_column(svm):
    _, serials, values = libsvm_rows(exported(svm[0], "train", "libsvm", "--rows", "10:13"))
    assert list(serials) == [11, 12, 13]
    assert [values[i, 10 + i] for i in range(3)] == [1, 1, 1]


@pytest.mark.parametrize("rows, columns", [(":", ":"), ("3:41:2", "-7:"), ("::-1", "40:2:-3"), ("-500:1", "49:")])
def test_slices_are_pythons(svm, tmp_path, rows, columns):
    path, result = svm
    rows_, columns_ = (slice(*(int(part) if part else None for part in text.split(":"))) for text in (rows, columns))
    pairtile("export", path, "train", tmp_path / "k.npy", "--rows", rows, f"--columns={columns}")
    got = np.load(tmp_path / "k.npy")
    assert got.dtype == np.float32 and np.array_equal(got, result["train"][rows_, columns_])


def test_npy_goes_to_a_pipe_in_another_type(svm):
    path, result = svm
    command = [PAIRTILE, "export", path, "/test", "-", "--format", "npy", "--dtype", "float64"]
    got = np.load(io.BytesIO(subprocess.run(command, capture_output=True, check=True).stdout))
    assert got.dtype == np.float64 and np.array_equal(got, result["test"])


def test_test_columns_are_padded_to_the_full_width(svm, tmp_path):
    chosen = [41, 3, 17]
    run(tmp_path, svm_job(test_columns=chosen, store=["test"]))
    want = np.zeros((20, 50))
    want[:, chosen] = svm[1]["test"][:, chosen]
    path = tmp_path / "result.h5"
    np.testing.assert_allclose(libsvm_rows(exported(path, "test", "libsvm"))[2], want, rtol=2e-5)
    got = np.loadtxt(io.StringIO(exported(path, "test", "csv", "--columns", "2:18")), delimiter=",")
    np.testing.assert_allclose(got, want[:, 2:18], rtol=2e-5)


@pytest.mark.parametrize("dtype, bits, digits", [("float32", np.uint32, 9), ("float64", np.uint64, 17)])
def test_text_reads_back_to_the_same_bits(tmp_path, dtype, bits, digits):
    run(tmp_path, kernel_job({"kernel": "linear", "train": np.ones((300, 1))}, precision=dtype))
    values = np.random.default_rng(2).integers(np.iinfo(bits).max, size=90000, dtype=bits).view(dtype)
    limits = np.finfo(dtype)
    plain = [0, 1, -1, 0.5, 100, 2**-10, 2**-14, 1e9, 123456, limits.max, limits.tiny, limits.smallest_subnormal]
    tens = np.array([float(f"1e{k}") for k in range(1 - limits.maxexp * 3 // 10, limits.maxexp * 3 // 10)], dtype)
    edges = np.concatenate([np.array(plain, dtype), tens, np.nextafter(tens, 0), np.nextafter(tens, np.inf)])
    values[: len(edges)] = edges
    values[~np.isfinite(values)] = 3
    with h5py.File(tmp_path / "result.h5", "r+") as file:
        file["train"][...] = values.reshape(300, 300)
    cells = exported(tmp_path / "result.h5", "train", "csv").replace("\n", ",").split(",")[:-1]
    assert np.array_equal(np.array([float(cell) for cell in cells], dtype), values)
    assert cells[: len(plain)] == [f"{value:.{digits}g}" for value in values[: len(plain)]]
    if dtype == "float64":
        done = pairtile("export", tmp_path / "result.h5", "train", tmp_path / "k.npy", "--dtype", "float32", code=65)
        assert "too large for float32" in error_of(done) and not (tmp_path / "k.npy").exists()


def test_condensed_goes_into_linkage(tmp_path):
    channel = {"kernel": "laplacian", "train": ITEMS, "gamma": 1}
    run(tmp_path, kernel_job(channel, combine="distance", precision="float64", tile=32))
    for flags, items in ((), ITEMS), (("--rows", "5::3"), ITEMS[5::3]):
        done = pairtile("export", tmp_path / "result.h5", "train", tmp_path / "d.npy", "--format", "condensed", *flags)
        assert done.stderr == ""
        got, want = np.load(tmp_path / "d.npy"), pdist(items, "cityblock")
        np.testing.assert_allclose(got, want, rtol=1e-12)
        np.testing.assert_allclose(linkage(got, "average"), linkage(want, "average"), rtol=1e-12)


def test_condensed_warns_that_a_kernel_is_no_distance(svm, tmp_path):
    assert "is a kernel" in pairtile("export", svm[0], "train", tmp_path / "d.npy", "--format", "condensed").stderr


def test_a_matrix_larger_than_a_block_streams(tmp_path):
    items = np.arange(1.0, 1601)[:, None]
    run(tmp_path, kernel_job({"kernel": "linear", "train": items}, tile=700))
    pairtile("export", tmp_path / "result.h5", "train", tmp_path / "k.npy", "--rows", "1:")
    assert np.array_equal(np.load(tmp_path / "k.npy"), (items @ items.T)[1:])


@pytest.mark.parametrize(
    "arguments, code, words",
    [
        (["rmsd", "k.npy"], 64, 'no matrix "rmsd"; it has train, test'),
        (["train", "k.dat"], 64, "add --format"),
        (["train", "k.npy", "--format", "mat"], 64, "libsvm|npy|csv|condensed"),
        (["train", "k.npy", "--dtype", "int8"], 64, "float32|float64"),
        (["train", "k.npy", "--rows", "60:"], 64, "picks none of the 50"),
        (["train", "k.npy", "--rows", "::0"], 64, "must be a slice"),
        (["train", "k.npy", "--rows", "absent.npy"], 66, "absent.npy"),
        (["test", "k.npy", "--rows", "far.txt"], 65, "is 20, out of range"),
        (["test", "k.npy", "--format", "condensed"], 64, "not symmetric"),
        (["train", "k.npy", "--format", "condensed", "--rows", ":4", "--columns", "1:5"], 64, "same items"),
        (["train", "absent/k.npy"], 73, "absent/k.npy"),
        (["train", "/dev/full", "--format", "csv"], 74, "No space left"),
    ],
)
def test_a_refusal_keeps_the_old_output(svm, tmp_path, arguments, code, words):
    (tmp_path / "k.npy").write_text("old")
    (tmp_path / "far.txt").write_text("0\n20\n")
    assert words in error_of(pairtile("export", svm[0], *arguments, code=code, cwd=tmp_path))
    assert sorted(os.listdir(tmp_path)) == ["far.txt", "k.npy"] and (tmp_path / "k.npy").read_text() == "old"


def test_a_failed_write_leaves_nothing(svm, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    done = pairtile("export", svm[0], "train", tmp_path / "k.csv", code=74, preexec_fn=limit)
    assert "File too large" in error_of(done) and not os.listdir(tmp_path)


def test_the_result_is_never_the_output(svm, tmp_path):
    before = svm[0].read_bytes()
    (tmp_path / "link.npy").symlink_to(svm[0])
    for out in svm[0], tmp_path / "link.npy":
        assert "itself" in error_of(pairtile("export", svm[0], "train", out, "--format", "npy", code=73))
    assert svm[0].read_bytes() == before


def test_a_partial_result_is_refused(svm, tmp_path):
    with h5py.File(shutil.copy(svm[0], tmp_path / "r.h5.partial"), "r+") as file:
        file["ledger/test"][0, 0] = 0
    for name, code in ("r.h5.partial", 65), ("r.h5", 66):
        assert "run its job again" in error_of(pairtile("export", name, "train", "k.npy", code=code, cwd=tmp_path))
    assert os.listdir(tmp_path) == ["r.h5.partial"]


def bonds(*lengths):
    """Frames of two atoms. The RMSD of two of them is half the difference of their lengths."""
    return np.array([[[0, 0, 0], [length, 0, 0]] for length in lengths], float)


def test_rmsd_among_frames_is_condensed(tmp_path):
    run(tmp_path, {"task": "rmsd", "backend": "cpu", "trajectories": bonds(1, 2, 4)})
    done = pairtile("export", tmp_path / "result.h5", "rmsd", tmp_path / "d.npy", "--format", "condensed")
    np.testing.assert_allclose(np.load(tmp_path / "d.npy"), [0.5, 1.5, 1], atol=1e-5)
    assert done.stderr == ""


def test_side_results_keep_their_shape_and_type(tmp_path):
    job = {"task": "rmsd", "backend": "cpu", "trajectories": bonds(2), "reference": bonds(1), "fit": False}
    result = run(tmp_path, job | {"symmetry": [[[0, 1]]], "gradients": True})
    for name, shape, dtype in ("gradients", (1, 2, 3), np.float32), ("best_permutation", (1, 1), np.int32):
        pairtile("export", tmp_path / "result.h5", name, tmp_path / "x.npy")
        got = np.load(tmp_path / "x.npy")
        assert got.shape == shape and got.dtype == dtype and np.array_equal(got, result[name])
    done = pairtile("export", tmp_path / "result.h5", "rmsd", "-", "--format", "condensed", code=64)
    assert "not symmetric" in error_of(done)  # though it is square
