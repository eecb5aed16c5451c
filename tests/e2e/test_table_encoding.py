"""`exclude`, `categorical`, `missing` and `standardize`, against hand calculation and scikit-learn's transformers."""

import h5py
import numpy as np
import pytest
from sklearn.compose import ColumnTransformer
from sklearn.datasets import dump_svmlight_file, load_iris, load_wine
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler, normalize
from support import refused, run
from table_jobs import BAD_DATA, job_of, linear, warnings_of, write

BAD_JOB = 78


def exact(*channels, **keys):
    return job_of(*channels, precision="float64", **keys)


def assert_features(result, train, test=None):
    """A linear kernel shows the features, but for their order."""
    train = np.asarray(train, float)
    np.testing.assert_allclose(result["train"], train @ train.T, atol=1e-9)
    if test is not None:
        np.testing.assert_allclose(result["test"], np.asarray(test, float) @ train.T, atol=1e-9)


def patients(count, seed, wards):
    """Rows of age, ward, dose and sex, with gaps, and the same as the lines of a table with an id and a note."""
    random = np.random.default_rng(seed)
    rows = np.empty((count, 4), object)
    rows[:, 0], rows[:, 2] = random.normal(50, 20, count), random.normal(1e6, 0.1, count)
    rows[:, 1], rows[:, 3] = random.choice(wards, count), random.choice(["f", "m"], count)
    rows[::5, 0] = rows[1::7, 2] = np.nan
    cells = [[str(cell).replace("nan", ["", "NA", "nan"][i % 3]) for cell in row] for i, row in enumerate(rows)]
    lines = [f'p{i},{age},"{ward}",seen twice,{dose},{sex}' for i, (age, ward, dose, sex) in enumerate(cells)]
    return rows, "\n".join(["name,age,ward,note,dose,sex", *lines, ""])


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_table_is_prepared_as_scikit_learn_prepares_it(tmp_path, ranks):
    train, train_text = patients(40, 0, ["east", "west, upper", "East"])
    test, test_text = patients(12, 1, ["east", "north"])
    keys = {"id": "name", "exclude": "note"}
    source = {"file": write(tmp_path, "a.csv", train_text), "categorical": ["ward", -1], "missing": "mean", **keys}
    channel = linear(source, test={"file": write(tmp_path, "b.csv", test_text), **keys}, standardize=True)
    result = run(tmp_path, exact(channel), ranks=ranks)
    numbers, words = make_pipeline(SimpleImputer(), StandardScaler()), OneHotEncoder(handle_unknown="ignore")
    peer = ColumnTransformer([("numbers", numbers, [0, 2]), ("words", words, [1, 3])], sparse_threshold=0).fit(train)
    np.testing.assert_allclose(result["train"], peer.transform(train) @ peer.transform(train).T, atol=1e-6)
    np.testing.assert_allclose(result["test"], peer.transform(test) @ peer.transform(train).T, atol=1e-6)
    assert result["features/0/category"].tolist() == [b"", b"East", b"east", b"west, upper", b"", b"f", b"m"]
    assert result["features/0/name"].tolist() == [b"age", b"ward", b"ward", b"ward", b"dose", b"sex", b"sex"]
    assert result["features/0/fill"][0] == pytest.approx(np.nanmean(train[:, 0].astype(float)))
    assert warnings_of(result).count("warning") == 2 and '"East" and "east", which differ' in warnings_of(result)
    assert f"Rows with such a category: {np.sum(test[:, 1] == 'north')} of 12" in warnings_of(result)


def test_a_category_is_the_same_however_its_number_or_its_gap_is_written(tmp_path):
    train = {"file": write(tmp_path, "a.csv", "class;x\n1;0,5\n2;1\n;2\n"), "categorical": "class"}
    result = run(tmp_path, exact(linear(train, test=np.array([[2.0, 0], [np.nan, 0], [3, 1]]))))
    assert_features(result, [[1, 0, 0, 0.5], [0, 1, 0, 1], [0, 0, 1, 2]], [[0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])
    test = {"file": write(tmp_path, "b.csv", "class,x\n1.0,0\nNA,0\n"), "categorical": "class"}
    result = run(tmp_path, exact(linear(train, test=test)))
    assert result["test"].tolist() == [[1, 0, 0], [0, 0, 1]] and not warnings_of(result)


def test_a_table_of_nothing_but_words(tmp_path):
    source = {"file": write(tmp_path, "a.csv", "cap,smell\nflat,none\nbell,foul\nflat,foul\n"), "categorical": ":"}
    assert run(tmp_path, exact(linear(source)))["train"].tolist() == [[2, 0, 1], [0, 2, 1], [1, 1, 2]]


def test_blanks_in_a_category_do_not_split_a_table_of_tabs(tmp_path):
    source = {"file": write(tmp_path, "a.txt", "x\tward\n2\tWard 3\n3\tWard 12\n"), "categorical": "ward"}
    assert_features(run(tmp_path, exact(linear(source))), [[2, 1, 0], [3, 0, 1]])


def test_gaps_in_arrays(tmp_path):
    with h5py.File(tmp_path / "b.h5", "w") as file:
        file.create_dataset("x", data=[[-99.0, 1]]).attrs["_FillValue"] = -99.0
    train = {"file": np.array([[1, np.nan], [np.nan, 4], [5, 8]]), "missing": "mean"}
    assert_features(run(tmp_path, exact(linear(train, test="b.h5"))), [[1, 6], [3, 4], [5, 8]], [[3, 1]])


def test_standardizing_comes_before_the_scale_and_spares_a_constant_column(tmp_path):
    rows = np.random.default_rng(0).normal([5, 1e9, 0], [1, 100, 1e-3], (30, 3))
    rows = np.column_stack([rows, np.full(30, 0.1)])
    test = rows[:4] + 1
    result = run(tmp_path, exact(linear([rows[:11], rows[11:]], test=test, standardize=True, scale="l2")))
    scaler = StandardScaler().fit(rows)
    train, test = normalize(scaler.transform(rows)), normalize(scaler.transform(test))
    np.testing.assert_allclose(result["test"], test @ train.T, atol=1e-7)


def test_a_sparse_source_is_not_centred_and_serves_reuse_with_wider_test_rows(tmp_path):
    rows = np.array([[1.0, 0, 4], [0, 2, 0], [3, 0, 0], [0, 1, 9]])
    dump_svmlight_file(rows, [0, 1, 0, 1], str(tmp_path / "a.svm"), zero_based=False)
    scaled = StandardScaler(with_mean=False).fit_transform(rows)
    assert_features(run(tmp_path, exact(linear("a.svm", standardize=True), output="first.h5")), scaled)
    for test in ["1 0:7 1:1 5:2\n", "1 1:1\n"]:
        channel = linear("a.svm", test=write(tmp_path, "b.svm", test), standardize=True)
        result = run(tmp_path, exact(channel, reuse="first.h5", output="second.h5"))
        assert_features(result, scaled, [[1 / rows[:, 0].std(), 0, 0]])
        (tmp_path / "second.h5").replace(tmp_path / "first.h5")
    assert "same training items" in refused(tmp_path, exact(linear("a.svm"), reuse="first.h5"), BAD_DATA)


@pytest.mark.parametrize(
    ("keys", "taken"),
    [
        ({"columns": ["e", "0:2", 3]}, [4, 0, 1, 3]),
        ({"columns": ["1:3", "a"]}, [2, 0]),
        ({"exclude": ["a", "-2:"]}, [1, 2]),
        ({"columns": "1:", "exclude": ["1:3", -1]}, [1, 3]),
    ],
)
def test_lists_mix_names_numbers_and_slices_and_a_name_wins(tmp_path, keys, taken):
    rows = np.array([[1.5, 2, 4, 8, 16.5], [3.5, 1, 0.5, 7, 2]])
    file = write(tmp_path, "a.csv", "a,b,1:3,d,e\n" + "".join(",".join(map(str, row)) + "\n" for row in rows))
    assert_features(run(tmp_path, exact(linear({"file": file, **keys}))), rows[:, taken])


@pytest.mark.parametrize(
    ("text", "keys", "code", "words"),
    [
        ("a,b\n1,x\n2,y\n", {}, BAD_DATA, ['"categorical"', '"exclude"', '"b"']),
        ("a,b\n1,2\n2,\n3,4\n", {}, BAD_DATA, ['"missing": "mean"', "line 3"]),
        ("a,b\n1,2\n2,nan\n3,4\n", {}, BAD_DATA, ['"missing": "mean"', "line 3"]),
        ("a,b\n1,2\n2,inf\n3,4\n", {"missing": "mean"}, BAD_DATA, ["infinite", "line 3"]),
        ("a,b\n1,2\n2,oops\n3,4\n", {"missing": "mean"}, BAD_DATA, ["not a number", "line 3"]),
        ("a,b\n1,NA\n2,\n", {"missing": "mean"}, BAD_DATA, ["no value in any row", '"b"']),
        ("a,b\n1,2\n", {"exclude": "c"}, BAD_DATA, ['no column "c" for "exclude"']),
        ("a,b\n1,2\n", {"exclude": ":"}, BAD_DATA, ["leave none"]),
        (b"a,b\n1,caf\xe9\n", {"categorical": "b"}, BAD_DATA, ["UTF-8"]),
        ("a,b\n" + "".join(f"1,w{i}\n" for i in range(10001)), {"categorical": "b"}, BAD_DATA, ["10000 categories"]),
        ("1 1:2\n", {"format": "libsvm", "missing": "mean"}, BAD_JOB, ["dense features"]),
    ],
    ids=range(11),
)
def test_a_refusal_names_the_key_that_settles_it(tmp_path, text, keys, code, words):
    message = refused(tmp_path, job_of(linear({"file": write(tmp_path, "a.csv", text), **keys})), code)
    assert all(word in message for word in words), message


def test_keys_that_contradict_each_other(tmp_path):
    rows = np.array([[1.0, 2], [3, 5]])
    histograms = {"kernel": "chi2", "train": rows, "standardize": True}
    assert "negative" in refused(tmp_path, job_of(histograms), BAD_JOB)
    assert "only one of" in refused(tmp_path, job_of(linear(rows, test={"file": rows, "categorical": 0})), BAD_JOB)


def test_the_warning_of_a_column_that_swamps_the_others(tmp_path):
    def warnings(rows, **keys):
        return warnings_of(run(tmp_path, job_of({"kernel": "rbf", "train": rows} | keys)))

    wine = load_wine().data
    assert "column 12 (from 0) has 99% of the variance" in warnings(wine) and '"standardize"' in warnings(wine)
    assert not warnings(wine, standardize=True) and not warnings(wine, kernel="chi2")
    assert not warnings(load_iris().data)
