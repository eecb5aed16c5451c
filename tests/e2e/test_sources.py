"""Features, labels and ids from every format. Reading does not depend on the back end, so these run on one."""

import gzip
import json
import os
import pickle
import resource
import struct

import h5py
import numpy as np
import pytest
from scipy.io import savemat
from sklearn.datasets import dump_svmlight_file
from sklearn.preprocessing import normalize
from support import pairtile, refused, run
from table_jobs import warnings_of

H = np.array([[1, 0, 0], [0, 1, 0], [0.5, 0.5, 0]])
TWO_SAMPLES = np.array([[1.0, 2, 3], [4, 5, 6]])
TWO_SAMPLES_CHI2 = 9 / 5 + 9 / 7 + 1
BAD_DATA, NO_INPUT, BAD_JOB = 65, 66, 78


def job_of(*channels, **keys):
    return {"task": "kernel", "backend": "cpu", "channels": list(channels), **keys}


def linear(train, **keys):
    return {"kernel": "linear", "train": train, **keys}


def chi2_distances(train, **keys):
    return job_of({"kernel": "chi2", "train": train, "gamma": 1, **keys}, combine="distance")


def values_of(folder, sources, width, ranks=1, channel=None, **keys):
    """What each source was read as: a linear kernel against an identity matrix gives the rows back."""
    eye = np.eye(width * len(sources))
    channels = [
        linear(eye[:, i * width : (i + 1) * width], test=source, **(channel or {})) for i, source in enumerate(sources)
    ]
    job = job_of(*channels, **{"precision": "float64", "store": ["test"], **keys})
    return np.hsplit(run(folder, job, ranks=ranks)["test"] * len(sources), len(sources))


def assert_all_read_as(folder, sources, want, **keys):
    for source, got in zip(sources, values_of(folder, sources, want.shape[1], **keys), strict=True):
        np.testing.assert_allclose(got, want, rtol=1e-13, err_msg=str(source))


def write(folder, name, text):
    data = text.encode() if isinstance(text, str) else text
    (folder / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    return name


def dataset(folder, name, data, **options):
    with h5py.File(folder / "data.h5", "a") as file:
        file.create_dataset(name, data=data, **options)
    return f"data.h5:/{name}"


def npy_with_header(header, data=b""):
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header.encode() + data


def strings(values):
    return [value.decode() for value in values]


@pytest.mark.parametrize("container", ["npy", "hdf5"])
def test_every_number_type_in_both_byte_orders(tmp_path, container):
    random = np.random.default_rng(0)
    arrays = [random.random((5, 3)) < 0.5]
    for order in "<>":
        for name in ("i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"):
            limits = np.iinfo(name)
            arrays.append(random.integers(limits.min, limits.max, (5, 3), name).astype(order + name))
        arrays += [random.normal(size=(5, 3)).astype(order + name) for name in ("f2", "f4", "f8")]
    arrays.append(random.normal(size=(5, 3)).astype(np.longdouble))
    sources = arrays if container == "npy" else [dataset(tmp_path, f"x{i}", x) for i, x in enumerate(arrays)]
    for want, got in zip(arrays, values_of(tmp_path, sources, 3), strict=True):
        np.testing.assert_allclose(got, want.astype(float), rtol=1e-13, err_msg=str(want.dtype))


def test_unsigned_bytes_do_not_wrap(tmp_path):
    result = run(tmp_path, chi2_distances(np.array([[200, 1], [100, 2]], np.uint8)))
    assert result["train"][0, 1] == pytest.approx(33.666667)


def test_npy_header_variants_and_matlab_layout(tmp_path):
    sources = [np.asfortranarray(TWO_SAMPLES), TWO_SAMPLES.astype(">f8")]
    for version in (1, 2, 3):
        with open(tmp_path / f"v{version}.npy", "wb") as file:
            np.lib.format.write_array(file, TWO_SAMPLES, version=(version, 0))
        sources.append(f"v{version}.npy")
    header = '{"shape": (2L, 3L), "fortran_order": False, "descr": "<f8"}'.ljust(700) + "\n"
    sources.append(write(tmp_path, "long_header", npy_with_header(header, TWO_SAMPLES.astype("<f8").tobytes())))
    with h5py.File(tmp_path / "samples.mat", "w", userblock_size=512) as file:
        file["X"] = TWO_SAMPLES.T
    with open(tmp_path / "samples.mat", "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file")
    sources.append({"file": "samples.mat", "transpose": True})
    assert_all_read_as(tmp_path, sources, TWO_SAMPLES)
    assert run(tmp_path, chi2_distances(sources[-1]))["train"][0, 1] == pytest.approx(TWO_SAMPLES_CHI2)


@pytest.mark.parametrize(("ranks", "threads"), [(1, 3), (3, 1)])
def test_large_files_of_every_layout(tmp_path, ranks, threads):
    """These span several of a reader's windows and marks, and are shared among threads or ranks."""
    x = np.random.default_rng(1).integers(0, 99, (70001, 8)).astype(float)
    text = "".join(",".join(map(str, row)) + "\n" for row in x.astype(int).tolist())
    (tmp_path / "x.csv.gz").write_bytes(gzip.compress(text[:999].encode()) + gzip.compress(text[999:].encode(), 1))
    dump_svmlight_file(x, x[:, 0], str(tmp_path / "x.svm"))
    dataset(tmp_path, "turned", x.T, chunks=(3, 9000))
    sources = [
        x,
        np.asfortranarray(x),
        dataset(tmp_path, "plain", x),
        dataset(tmp_path, "packed", x, chunks=(5000, 3), compression="gzip", compression_opts=1),
        {"file": "data.h5", "dataset": "turned", "transpose": True},
        write(tmp_path, "x.csv", text),
        "x.csv.gz",
        "x.svm",
        [x[:1], write(tmp_path, "part.csv", text[text.index("\n") :])],
    ]
    assert_all_read_as(tmp_path, sources, x, ranks=ranks, threads=threads)


def test_hdf5_storage_that_has_no_plain_offset(tmp_path):
    with h5py.File(tmp_path / "other.h5", "w") as file:
        file["deep/x"] = TWO_SAMPLES
    with h5py.File(tmp_path / "links.h5", "w", userblock_size=1024) as file:
        file["linked"] = h5py.ExternalLink("other.h5", "/deep/x")
        layout = h5py.VirtualLayout((2, 3), float)
        layout[:] = h5py.VirtualSource(str(tmp_path / "other.h5"), "/deep/x", (2, 3))
        file.create_virtual_dataset("virtual", layout)
        file.create_dataset("outside", data=TWO_SAMPLES, external=[(str(tmp_path / "raw"), 0, 48)])
        file.create_dataset("unwritten", (2, 3), float, fillvalue=7)
    sources = ["other.h5", "links.h5:/linked", "links.h5:/virtual", "links.h5:/outside", "links.h5:/unwritten"]
    np.testing.assert_allclose(values_of(tmp_path, sources, 3), [TWO_SAMPLES] * 4 + [np.full((2, 3), 7)])


@pytest.mark.parametrize("scale", ["l1", "l2"])
def test_scaling_agrees_with_scikit_learn_at_any_magnitude(tmp_path, scale):
    x = np.random.default_rng(2).normal(size=(6, 19))
    x[3] = 0
    assert_all_read_as(tmp_path, [x, x * 1e-300, x * 1e307], normalize(x, scale), channel={"scale": scale})


@pytest.mark.parametrize("factor", [1e-310, 1e-200, 1e200, 1e300])
def test_extreme_magnitudes_are_refused_in_float32(tmp_path, factor):
    message = refused(tmp_path, job_of({"kernel": "chi2", "train": H * factor}), BAD_DATA)
    assert "row 0, column 0" in message and "out of range" in message and '"precision"' in message


@pytest.mark.parametrize(("value", "word"), [(-0.5, "negative"), (np.nan, "NaN"), (np.inf, "infinite")])
def test_values_outside_the_domain(tmp_path, value, word):
    x = H.copy()
    x[2, 1] = value
    message = refused(tmp_path, job_of({"kernel": "chi2", "train": x}), BAD_DATA)
    assert "job_0.npy: row 2, column 1" in message and word in message


@pytest.mark.parametrize(("ranks", "threads"), [(1, 4), (3, 2)])
def test_the_first_bad_value_is_the_one_reported(tmp_path, ranks, threads):
    a, b = np.ones((2, 3000, 200), np.float32)
    a[1501:, 0] = b[1501:, 0] = b[1500, 7:] = np.nan
    job = job_of(linear(a), linear([b[:1000], b[1000:]]), threads=threads)
    assert "job_2.npy: row 500, column 7" in refused(tmp_path, job, BAD_DATA, ranks=ranks)


def test_sparse_files_share_a_width(tmp_path):
    train, test = write(tmp_path, "train", "1 1:1 2:2\n-1 2:1 3:3\n"), write(tmp_path, "test.gz", "1 1:1 4:4\n")
    result = run(tmp_path, chi2_distances(train, test=test))
    np.testing.assert_allclose(result["test"], [[6, 9]], rtol=1e-6)
    assert result["labels/train"].tolist() == [1, -1] and result["labels/test"].tolist() == [1]


def test_sparse_files_share_an_index_base(tmp_path):
    shards = [write(tmp_path, "a.svm", "1 0:1 1:2\n"), write(tmp_path, "b.svm", "-1 1:1 2:3\n")]
    result = run(tmp_path, chi2_distances(shards, test=write(tmp_path, "test.svm", "1 1:1 2:3\n")))
    np.testing.assert_allclose(result["test"], [[13 / 3, 0]], rtol=1e-6)


def test_qid_and_comments(tmp_path):
    source = write(tmp_path, "rank.txt", "# note\n1 qid:7 1:1 2:2 # note\n-1 qid:7 2:1 3:3\n")
    assert_all_read_as(tmp_path, [source], np.array([[1, 2, 0], [0, 1, 3]]))


def test_sparse_channels_must_agree_on_labels_unless_those_are_given(tmp_path):
    a, b = write(tmp_path, "a.svm", "+1 1:1\n-1 1:2\n"), write(tmp_path, "b.svm", "1.0 1:1\n2 1:2\n")
    assert 'row 1 (from 0) has the label "2"' in refused(tmp_path, job_of(linear(a), linear(b)), BAD_DATA)
    assert run(tmp_path, job_of(linear(a), linear(b), labels={"train": b}))["labels/train"].tolist() == [1, 2]


@pytest.mark.parametrize("name", ["-007", "-0"])
def test_an_id_with_a_sign_and_a_leading_zero_stays_text(tmp_path, name):
    sheet = write(tmp_path, "sheet.csv", f"name,a\n{name},1\n12,2\n")
    result = run(tmp_path, job_of({"kernel": "linear", "train": {"file": sheet, "id": "name"}}))
    assert strings(result["ids/train"]) == [name, "12"]


def test_a_spreadsheet_with_ids_and_labels(tmp_path):
    text = '\ufeffSurvey 2;;;\r\n;;;\r\nname;a;b;kind\r\n007;0,5;1,5;"cat; big"\r\n;;;\r\n12;1,5;0,5;żółw\r\n'
    sheet = write(tmp_path, "sheet.csv", text)
    channel = {"kernel": "chi2", "gamma": 2, "train": {"file": sheet, "id": "name", "columns": ["a", "b"]}}
    job = job_of(channel, labels={"train": {"file": sheet, "id": "name", "columns": "kind"}})
    result = run(tmp_path, job, ranks=2)
    assert result["train"][0, 1] == pytest.approx(0.1353353)
    assert strings(result["ids/train"]) == ["007", "12"]
    assert strings(result["labels/train"]) == ["cat; big", "żółw"]
    assert "warning" not in result["stderr"]


def test_a_german_locale_changes_nothing(tmp_path):
    job = job_of({"kernel": "chi2", "gamma": 2, "train": write(tmp_path, "x.csv", "0.5,1.5\n1.5,0.5\n")})
    result = run(tmp_path, job, env=os.environ | {"LC_ALL": "de_DE.UTF-8"})
    assert result["train"][0, 1] == pytest.approx(0.1353353)


def test_ids_must_agree(tmp_path):
    a = {"file": write(tmp_path, "a.csv", "key,x\n5,1\n6,2\n7,4\n"), "id": "key"}
    b = {"file": write(tmp_path, "b.csv", "y,key\n1,5\n2,7\n4,6\n"), "id": "key"}
    assert run(tmp_path, job_of(linear(a), linear(a)))["ids/train"].tolist() == [5, 6, 7]
    for job in (job_of(linear(a), linear(b)), job_of(linear(a), labels={"train": b})):
        assert 'b.csv: row 1 (from 0) has the id "7"' in refused(tmp_path, job, BAD_DATA)


@pytest.mark.parametrize(("name", "declared"), [("who", {"id": "who"}), ("patient_id", {"columns": "x"})])
def test_tables_that_are_sorted_differently_get_a_warning(tmp_path, name, declared):
    a = {"file": write(tmp_path, "a.csv", f"{name},x\nann,1\nbo,2\ncy,4\n")} | declared
    for ids, warns in [(("cy", "bo", "ann"), True), (("ann", "bo", "cy"), False), (("1", "2", "3"), False)]:
        text = f"y,{name}\n" + "".join(f"{i % 2},{who}\n" for i, who in enumerate(ids))
        b = {"file": write(tmp_path, "b.csv", text), "columns": "y"}
        for job in (job_of(linear(a), linear(b)), job_of(linear(a), labels={"train": b})):
            warning = warnings_of(run(tmp_path, job))
            assert (f'b.csv has the values of the column "{name}" of' in warning) == warns


@pytest.mark.parametrize("top", ["#! FIELDS time d1 d2\n", '# gmx distance\n@ title "Distance"\n@ s0 legend "d 1"\n'])
def test_a_simulation_s_time_among_the_features_gets_a_warning(tmp_path, top):
    for times, warns in [(np.arange(8) * 0.2, True), (np.arange(8) ** 2 * 0.2, False)]:
        rows = "".join(f"{time:.4f} {np.sin(i):.4f} {np.cos(i):.4f}\n" for i, time in enumerate(times))
        result = run(tmp_path, job_of(linear(write(tmp_path, "series.dat", top + rows))))
        assert ("looks like a time" in warnings_of(result)) == warns


def test_an_undeclared_row_number_gets_one_warning(tmp_path):
    result = run(tmp_path, job_of(linear(write(tmp_path, "x.csv", "1,5,5\n2,9,5\n3,5,9\n"))), ranks=2)
    assert result["stderr"].count("looks like a row number") == 1
    assert result["train"][0, 0] == 51


def test_string_labels_from_every_format(tmp_path):
    words = ["cat", "big żółw", "猫🐈"]
    encoded = np.array([word.encode() for word in words])
    sources = [
        np.array(words),
        np.array(words, ">U9"),
        encoded,
        dataset(tmp_path, "fixed", encoded),
        dataset(tmp_path, "variable", words, dtype=h5py.string_dtype()),
        write(tmp_path, "plain.txt", "\n".join(words)),
        write(tmp_path, "headed.csv", "\n".join(["Label", *words])),
        write(tmp_path, "numbers.svm", "1 1:1\n2 1:1\n3 1:1\n"),
    ]
    result = run(tmp_path, job_of(linear(np.ones(24)), labels={"train": sources}))
    assert strings(result["labels/train"]) == words * 7 + ["1", "2", "3"]


def test_numeric_labels_keep_their_values(tmp_path):
    big = np.array([2**62 + 1, -3, 0])
    result = run(tmp_path, job_of(linear(H, test=H), labels={"train": big[None, :], "test": big[:, None]}))
    assert result["labels/train"].tolist() == result["labels/test"].tolist() == big.tolist()
    labels = {"train": write(tmp_path, "y.csv", "n;y\n1;0,1\n2;-2\n3;1e-3\n"), "test": np.array([0.1, 1 / 3, 2])}
    labels["train"] = {"file": labels["train"], "columns": "y"}
    result = run(tmp_path, job_of(linear(H, test=H), labels=labels))
    assert result["labels/train"].tolist() == [0.1, -2, 0.001] and result["labels/test"].tolist() == [0.1, 1 / 3, 2]


def test_the_count_of_items_tells_a_header_among_words(tmp_path):
    result = run(tmp_path, job_of(linear(H), labels={"train": write(tmp_path, "y.csv", "animal\ncat\ndog\ncat\n")}))
    assert strings(result["labels/train"]) == ["cat", "dog", "cat"] and "taken as a header" in result["stderr"]
    job = job_of(linear(H), labels={"train": write(tmp_path, "y.csv", "dog\ncat\ndog\ncat\n")})
    assert "has 4 labels but" in refused(tmp_path, job, BAD_DATA)


def test_a_title_above_words_is_no_label(tmp_path):
    for top in "Pets\nlabel\n", "Pets\n\n", "Pets\nof 2024\n\nanimal\n", "sep=;\nanimal\n":
        result = run(tmp_path, job_of(linear(H), labels={"train": write(tmp_path, "y.csv", top + "cat\ndog\nfox\n")}))
        assert strings(result["labels/train"]) == ["cat", "dog", "fox"], top
    write(tmp_path, "y.csv", "cat\n\ndog\nfox\n")
    assert strings(run(tmp_path, job_of(linear(H), labels={"train": "y.csv"}))["labels/train"]) == ["cat", "dog", "fox"]
    write(tmp_path, "y.csv", "ant\nbee\ncat\ndog\nfox\n")
    assert "has 5 labels but" in refused(tmp_path, job_of(linear(H), labels={"train": "y.csv"}), BAD_DATA)


def test_a_missing_label_does_not_become_a_class(tmp_path):
    job = job_of(linear(H), labels={"train": write(tmp_path, "y.csv", "1\nNA\n2\n")})
    assert "row 1 (from 0; line 2) is a missing value" in refused(tmp_path, job, BAD_DATA)
    write(tmp_path, "y.csv", "EU\nNA\nEU\n")
    assert strings(run(tmp_path, job)["labels/train"]) == ["EU", "NA", "EU"]
    write(tmp_path, "y.csv", "sup\ninf\nsup\n")
    assert strings(run(tmp_path, job)["labels/train"]) == ["sup", "inf", "sup"]
    write(tmp_path, "y.csv", "nan\nnan\nnan\n")
    assert "row 0 (from 0; line 1) is NaN" in refused(tmp_path, job, BAD_DATA)


def test_columns_by_number_are_not_names(tmp_path):
    source = {"file": write(tmp_path, "x.csv", ",0,1,2\n7,1,2,3\n9,4,5,6\n"), "id": 0, "columns": [1, 2, -1]}
    result = run(tmp_path, job_of(linear(source), labels={"train": {"file": "x.csv", "columns": 1}}))
    assert result["ids/train"].tolist() == [7, 9] and result["labels/train"].tolist() == [1, 4]
    assert result["train"][0, 1] == 32


def test_a_matlab_array_gets_a_warning_until_transpose_is_given(tmp_path):
    with h5py.File(tmp_path / "x.mat", "w") as file:
        file.create_dataset("X", data=TWO_SAMPLES.T).attrs["MATLAB_class"] = "double"
    assert run(tmp_path, job_of(linear("x.mat")), ranks=2)["stderr"].count('set "transpose"') == 1
    for transpose, items in (True, 2), (False, 3):
        result = run(tmp_path, job_of(linear({"file": "x.mat", "transpose": transpose})))
        assert len(result["train"]) == items and "warning" not in result["stderr"]


def test_test_columns_from_a_source(tmp_path):
    job = job_of(linear(H, test=H), test_columns=write(tmp_path, "columns.txt", "2,0\n"))
    np.testing.assert_allclose(run(tmp_path, job)["test"], H @ H[[2, 0]].T)
    for text, words in (("0\n3\n", "is 3, out of range"), ("0\n1.5\n", "not a whole number")):
        write(tmp_path, "columns.txt", text)
        assert words in refused(tmp_path, job, BAD_DATA)


def test_many_files_need_few_descriptors(tmp_path):
    def few_descriptors():
        resource.setrlimit(resource.RLIMIT_NOFILE, (128, 128))

    packed, plain = write(tmp_path, "x.csv.gz", "1\n2\n"), write(tmp_path, "x.csv", "1\n2\n")
    sources = [packed, plain, dataset(tmp_path, "x", [1, 2], chunks=True), dataset(tmp_path, "y", [1, 2])] * 256
    result = run(tmp_path, job_of(*map(linear, sources)), preexec_fn=few_descriptors)
    np.testing.assert_allclose(result["train"], [[1, 2], [2, 4]])
    result = run(tmp_path, job_of(linear(np.ones(1), test=sources)), preexec_fn=few_descriptors)
    assert result["test"].ravel().tolist() == [1, 2] * 1024


@pytest.mark.parametrize(
    ("job", "words"),
    [
        (job_of(linear(H), linear(H[:2])), "job_1.npy has 2 rows but"),
        (job_of(linear(H), labels={"train": np.arange(4)}), "has 4 labels but"),
        (job_of(linear(H), labels={"train": H}), "has 3 columns where one is needed"),
        (job_of(linear(H), labels={"train": np.array([1, np.nan, 2])}), "row 1 (from 0) is NaN"),
        (job_of(linear(H), labels={"train": np.array([b"a", b"\xe9", b"c"])}), "not UTF-8"),
        (job_of(linear(H, test=H[:, :2])), "has 2 columns but"),
        (job_of(linear([H, H[:, :2]])), "has 2 columns but"),
    ],
)
def test_sources_that_do_not_fit_together(tmp_path, job, words):
    assert words in refused(tmp_path, job, BAD_DATA)


def test_reordered_columns_are_refused(tmp_path):
    job = job_of(linear(write(tmp_path, "a.csv", "x,y\n1,2\n"), test=write(tmp_path, "b.csv", "y,x\n2,1\n")))
    assert "in another order" in refused(tmp_path, job, BAD_DATA)
    write(tmp_path, "b.csv", "X,z\n1,2\n")
    assert 'b.csv has the column "z" where' in run(tmp_path, job)["stderr"]


def test_missing_inputs(tmp_path):
    dataset(tmp_path, "hog", H)
    dataset(tmp_path, "group/lbp", H)
    assert "absent.npy" in refused(tmp_path, job_of(linear("absent.npy")), NO_INPUT)
    assert "/group/lbp, /hog" in refused(tmp_path, job_of(linear("data.h5:/hgo")), NO_INPUT, ranks=2)
    assert "several datasets: /group/lbp, /hog" in refused(tmp_path, job_of(linear("data.h5")), BAD_DATA)
    assert '"header" does not apply' in refused(tmp_path, job_of(linear({"file": "data.h5", "header": True})), BAD_JOB)


def claims(shape):
    return lambda path: path.write_bytes(
        npy_with_header(f"{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}}}")
    )


def saves(array):
    return lambda path: np.save(path, array)


def unwritten_dataset(shape):
    def create(path):
        with h5py.File(path, "w") as file:
            file.create_dataset("x", shape, "f4", chunks=(1, 1))

    return create


@pytest.mark.parametrize(
    ("name", "create", "words"),
    [
        ("old.mat", lambda path: savemat(path, {"X": H}), "-v7.3"),
        ("x.npz", lambda path: np.savez(path, H), "unzip an .npz"),
        ("x.pkl", lambda path: path.write_bytes(pickle.dumps(H)), "numpy.save"),
        ("x.npy", saves(np.array([{}], object)), "pickled"),
        ("x.npy", saves(H.astype(complex)), "has the type '<c16'"),
        ("x.npy", saves(np.ones((0, 3))), "has no rows"),
        ("x.npy", saves(np.ones((3, 0))), "has no columns"),
        ("x.npy", claims((3, 3)), "truncated"),
        ("x.npy", claims((10**18, 3)), "claims 1000000000000000000 rows"),
        ("x.h5", unwritten_dataset((2**31, 1)), "the limit is 2147483647 items"),
        ("x.h5", unwritten_dataset((1, 2**24 + 1)), "the limit is 16777216 bins"),
        ("x.svm", lambda path: path.write_text("1 3000000000:1\n"), "the limit is 2147483647 bins"),
        ("x.csv", lambda path: path.write_text("id,a\np,1\nq,2\nr,x\n"), 'line 4) is "x"'),
        ("x.svm", lambda path: path.write_text("1 1:1 2:x 3:1\n"), 'has "2:x"'),
        ("x.csv", lambda path: path.write_text("1,2\n", "utf-16"), "UTF-16"),
        ("x.csv.gz", lambda path: path.write_bytes(gzip.compress(b"1,2\n" * 99)[:-9]), "truncated"),
    ],
)
def test_files_that_cannot_be_read(tmp_path, name, create, words):
    create(tmp_path / name)
    message = pairtile("info", tmp_path / name, code=BAD_DATA).stderr
    assert name in message and words in message


def test_info_shows_how_a_table_is_read(tmp_path):
    write(tmp_path, "x.csv.gz", "Title\na;b\n0,5;1\n2;3\n4;5\n")
    facts = json.loads(pairtile("info", tmp_path / "x.csv.gz", "--json").stdout)
    want = {"format": "csv", "rows": 3, "columns": 2, "delimiter": ";", "decimal": ",", "names": ["a", "b"]}
    assert {key: facts[key] for key in want} == want


def test_info_takes_columns_of_words(tmp_path):
    facts = json.loads(pairtile("info", tmp_path / write(tmp_path, "x.csv", "id,a\np,1\nq,2\n"), "--json").stdout)
    assert facts["rows"] == 2 and '"id" or "columns"' in facts["as_features"]
    facts = json.loads(pairtile("info", tmp_path / write(tmp_path, "y.txt", "cat\nbig dog\ncat\n"), "--json").stdout)
    assert (facts["rows"], facts["header"], facts["type"]) == (3, False, "string")
