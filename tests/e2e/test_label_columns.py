"""Labels and ids are no features, and labels that look like slips get a warning."""

import h5py
import numpy as np
import pytest
from support import refused, run
from table_jobs import BAD_DATA, job_of, linear, warnings_of, write

X = np.array([[0.5, 2], [3, 1.5], [1, 1.25]])
Y = np.array([7, 9, 7])
TABLE = "a,kind,b\n0.5,7,2\n3,9,1.5\n1,7,1.25\n"


def assert_only_features(result):
    np.testing.assert_allclose(result["train"], X @ X.T)
    assert "left out of the features" in result["stderr"] and not warnings_of(result)


@pytest.mark.parametrize(
    ("file", "column"), [("x.csv", "kind"), ("./x.csv", "KIND"), ("link.csv", 1), ("x.csv", -2), ("x.csv", "1:2")]
)
def test_the_label_is_left_out_however_it_is_named(tmp_path, file, column):
    write(tmp_path, "x.csv", TABLE)
    (tmp_path / "link.csv").symlink_to("x.csv")
    result = run(tmp_path, job_of(linear("x.csv"), labels={"train": {"file": file, "columns": column}}))
    assert_only_features(result)
    assert result["labels/train"].tolist() == Y.tolist()


def test_the_label_is_left_out_of_a_slice_and_may_be_words(tmp_path):
    write(tmp_path, "x.csv.gz", "5;0,5;2;cat\n4;3;1,5;dog\n9;1;1,25;cat\n")
    source = {"file": "x.csv.gz", "columns": "1:"}
    assert_only_features(run(tmp_path, job_of(linear(source), labels={"train": source | {"columns": -1}}), ranks=2))


def test_the_label_is_left_out_of_arrays(tmp_path):
    np.save(tmp_path / "x.npy", np.c_[Y, X])
    with h5py.File(tmp_path / "x.h5", "w") as file:
        file.create_dataset("turned", data=np.c_[Y, X].T, chunks=True)
        file["alias"] = h5py.SoftLink("/turned")
        file["other"] = X.T
    turned = {"file": "x.h5", "dataset": "turned", "transpose": True}
    for source, labels in ("x.npy", {"file": "x.npy"}), (turned, turned | {"dataset": "/alias"}):
        assert_only_features(run(tmp_path, job_of(linear(source), labels={"train": labels | {"columns": 0}})))
    job = job_of(linear(turned | {"dataset": "other"}), labels={"train": turned | {"columns": 0}})
    np.testing.assert_allclose(run(tmp_path, job)["train"], X @ X.T)


@pytest.mark.parametrize("test", ["a,b,kind\n1,2,\n", "a,b\n1,2\n", "1.0,7,2\n"])
def test_a_test_file_may_have_the_label_column_or_not(tmp_path, test):
    channel = linear(write(tmp_path, "x.csv", TABLE), test=write(tmp_path, "t.csv", test))
    result = run(tmp_path, job_of(channel, labels={"train": {"file": "x.csv", "columns": "kind"}}))
    assert_only_features(result)
    np.testing.assert_allclose(result["test"], [X @ [1, 2]])


def test_ids_that_another_source_declares_are_left_out(tmp_path):
    write(tmp_path, "x.csv", "key,a,kind,b\n40,0.5,7,2\n10,3,9,1.5\n30,1,7,1.25\n")
    assert_only_features(
        run(tmp_path, job_of(linear("x.csv"), labels={"train": {"file": "x.csv", "id": "key", "columns": "kind"}}))
    )
    write(tmp_path, "x.csv", TABLE)
    assert_only_features(run(tmp_path, job_of(linear("x.csv"), linear({"file": "x.csv", "id": "kind"}))))


def test_a_label_that_is_listed_as_a_feature_stays_with_a_warning(tmp_path):
    source = {"file": write(tmp_path, "x.csv", TABLE), "columns": ["a", "kind"]}
    result = run(tmp_path, job_of(linear(source), labels={"train": source | {"columns": "kind"}}))
    assert result["train"][0, 0] == 49.25 and "also read as a feature" in warnings_of(result)


def test_a_copy_of_the_labels_among_the_features_gets_a_warning(tmp_path):
    x, y = np.random.default_rng(0).random((12, 3)), np.arange(12) % 2
    result = run(tmp_path, job_of(linear(x), linear(np.c_[x, y]), labels={"train": y}))
    assert "job_1.npy: column 3 (from 0) equals the label" in warnings_of(result)
    assert not warnings_of(run(tmp_path, job_of(linear(np.c_[x, np.r_[y[:-1], 0]]), labels={"train": y})))


def labelled(folder, train, test=None):
    labels = {"train": np.array(train)} | ({"test": np.array(test)} if test else {})
    return warnings_of(run(folder, job_of(linear(X, **({"test": X} if test else {})), labels=labels)))


@pytest.mark.parametrize("pair", [("cat", "Cat"), ("\u00e9", "e\u0301"), ("\u017b", "\u017c"), ("cat", "cat ")])
def test_labels_that_differ_only_in_form_get_a_warning(tmp_path, pair):
    assert "differ only in letter case, Unicode form" in labelled(tmp_path, [pair[0], "dog", pair[1]])


def test_test_labels_that_no_training_item_has_get_a_warning(tmp_path):
    assert 'such as "-1" in test row 1' in labelled(tmp_path, [0, 1, 1], [1, -1, 0])
    assert 'such as "2" in test row 2' in labelled(tmp_path, [0.0, 1, 1], [1, 0, 2])
    printed = labelled(tmp_path, ["cat", "dog", "e"], ["dog", "CAT", "\u00e9"])
    assert "has 2 of the 3 different test labels" in printed and "differ only in letter case" in printed
    assert not labelled(tmp_path, ["cat", "dog", "fox"], ["fox", "fox", "cat"])
    assert not labelled(tmp_path, [0.5, 1, 2], [0.25, 3, 4])


def test_words_among_test_labels_do_not_split_a_training_class(tmp_path):
    labels = {"train": write(tmp_path, "y.txt", "+1\n-1\n1\n"), "test": np.array(["unknown"] * 3)}
    assert "would be two classes" in refused(tmp_path, job_of(linear(X, test=X), labels=labels), BAD_DATA)


@pytest.mark.parametrize(
    ("train", "test", "merged"),
    [
        ("1.1 1.10 1.2", "1.2 1.2 1.2", '"1.1" and "1.10"'),
        ("01 2 1", "2 2 2", '"01" and "1"'),
        ("100 1E2 7", "7 7 7", '"100" and "1E2"'),
        ("1.1 1.2 1.2", "1.2 1.10 1.2", '"1.1" and "1.10"'),
        ("+1 1 0", "1.0 -0.00 1.000000e+00", None),
        ("01 02 01", "02 02 01", None),
        ("9007199254740992 9007199254740993 1", "1 1 1", None),
    ],
)
def test_two_names_that_are_one_number_get_a_warning(tmp_path, train, test, merged):
    files = {"train": train, "test": test}
    labels = {side: write(tmp_path, f"{side}.txt", text.replace(" ", "\n")) for side, text in files.items()}
    printed = warnings_of(run(tmp_path, job_of(linear(X, test=X), labels=labels)))
    assert f"labels {merged} are read as one number" in printed if merged else not printed
