"""What Fortran writes is read, and no guess about a text table's layout that could be wrong is made in silence."""

import json

import numpy as np
import pytest
from support import pairtile, refused, run
from table_jobs import BAD_DATA, job_of, linear, warnings_of, write


def facts_of(folder, text, name="x.csv"):
    return json.loads(pairtile("info", folder / write(folder, name, text), "--json").stdout)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("x.dat", "  0.5000D+01  0.1000D+01\n  0.1000D+01  0.3000D+01\n"),
        ("x.csv", "0.5000E+01,1.0d0,0.3140-114\n1,3,0\n"),
        ("x.svm", "1 1:0.5D+01 2:1\n1 1:1 2:3 3:0.3140-114\n"),
    ],
)
def test_fortran_exponents(tmp_path, name, text):
    job = job_of({"kernel": "chi2", "gamma": 1, "train": write(tmp_path, name, text)}, combine="distance")
    assert run(tmp_path, job)["train"][0, 1] == pytest.approx(16 / 6 + 4 / 4)


def test_dates_and_codes_are_no_numbers(tmp_path):
    write(tmp_path, "x.csv", "a,month,code\n0.5,2020-01,12-3\n1.5,2020-02,1D66\n")
    for column in "month", "code":
        assert "not a number" in refused(tmp_path, job_of(linear({"file": "x.csv", "columns": column})), BAD_DATA)
    job = job_of(linear({"file": "x.csv", "columns": "a"}), labels={"train": {"file": "x.csv", "columns": "code"}})
    assert run(tmp_path, job)["labels/train"].tolist() == [b"12-3", b"1D66"]


@pytest.mark.parametrize("first", ["about 0.5", "5 mg", "<0.1", "$5", "x0.5", "n.d.", "#NUM!", "*****", "--", "\uff15"])
def test_a_faulty_first_value_is_not_taken_as_a_header_in_silence(tmp_path, first):
    facts = facts_of(tmp_path, f"{first}\n0.25\n4\n")
    assert facts["rows"] == 2 and "could be a faulty item" in facts["warning"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("p,about 0.5\nq,0.25\nr,4\n", "could be a faulty item"),
        ("**** **** ****\n0.5 1.5 2\n0.5 2.5 4\n", "could be a faulty item"),
        ("0.5;1;2\n0.5,1.5,2\n0.5,2.5,4\n", "line 1 looks like an item"),
        ("0.5-1.0-2.0\n0.5 1.5 2\n0.5 2.5 4\n", "line 1 looks like an item"),
        ("0.5,1.5,NA\nno,data,here\n0.5,2.5,4.5\n0.5,1.5,3\n", "line 1 looks like an item"),
        ("0,5\n7,25\n1,125\n", "could be one number"),
        ("1,234.5\n12,345.25\n", "could be one number"),
        ("1 000\n12 500\n", "could be one number"),
        ('x\n0.5\n""\n2.5\n', "line 3 is skipped"),
        ('""\n0.5\n2.5\n', "line 1 is skipped"),
        ("x\n\n0.5\n2.5\n", "line 2 is skipped"),
        ("key,a,b\np,0.5,1.5\nq,1.5,2.5\nMean,1,2\n", "looks like a sum or a mean"),
        ("3 2\n0.5 1.5\n2.5 1\n4 0.25\n", "line 1 looks like a count"),
        ("# shape\n\n2,3\n0.5,1.5\n2.5,1\n4,0.25\n", "line 3 looks like a count"),
        ("3\n0.5\n2.5\n4\n", "line 1 looks like a count"),
        ("a,patient_id,b\n0.5,17,1.5\n1.5,4,2.5\n", "looks like a row number, an id or a label"),
    ],
)
def test_a_doubtful_layout_gets_a_warning(tmp_path, text, words):
    assert words in facts_of(tmp_path, text)["warning"]


@pytest.mark.parametrize(
    "text",
    [
        "value\n0.5\n4\n",
        "PC1,x.2\n0.5,1.5\n4,1\n",
        "400nm,410nm\n0.5,1.5\n4,1\n",
        "Bin 1,Bin 2,Bin 3\n0.5,1.5,2\n4,1,2\n",
        "3,10\n4,5\n",
        "3,-1\n4,5\n",
        "4 2\n0.5 1.5\n2.5 1\n4 0.25\n",
    ],
)
def test_a_clear_layout_gets_none(tmp_path, text):
    assert "warning" not in facts_of(tmp_path, text)


@pytest.mark.parametrize(
    ("text", "keys", "rows"),
    [
        ("about 0.5\n2\n4\n", {"header": True}, [[2], [4]]),
        ("0,5\n7,25\n", {"delimiter": ","}, [[0, 5], [7, 25]]),
        ("0,5\n7,25\n", {"delimiter": ";", "decimal": ","}, [[0.5], [7.25]]),
        ("a\tb\n5\t1.200\n3\t35\n", {"decimal": ","}, [[5, 1200], [3, 35]]),
        ("1,234\n2,345\n", {"delimiter": ";", "decimal": "."}, [[1234], [2345]]),
    ],
)
def test_the_keys_that_a_warning_names_settle_it(tmp_path, text, keys, rows):
    source = {"file": write(tmp_path, "x.csv", text)}
    assert all(f'"{key}"' in warnings_of(run(tmp_path, job_of(linear(source)))) for key in keys)
    result = run(tmp_path, job_of(linear(source | keys)))
    np.testing.assert_allclose(result["train"], np.array(rows) @ np.array(rows).T)
    assert not warnings_of(result)


def test_info_takes_numbers_between_blanks_for_a_table(tmp_path):
    assert facts_of(tmp_path, "0.5 1.5 2\n1 2 3.5\n", "x.txt")["columns"] == 3


def test_commas_under_the_suffix_tsv_get_a_warning(tmp_path):
    assert 'set "delimiter" to ","' in facts_of(tmp_path, "a,b\n5,1200\n3,4\n", "x.tsv")["warning"]


def test_a_stated_separator_is_read(tmp_path):
    facts = facts_of(tmp_path, "sep=;\n0,5\n7,25\n")
    assert (facts["columns"], facts["decimal"]) == (1, ",")


@pytest.mark.parametrize("tops", [("a,b", "B,A"), ("a,A", "A,a"), ("a,b\nmm,mm", "b,a\nmm,mm")])
def test_columns_in_another_order_are_refused(tmp_path, tops):
    train, test = (write(tmp_path, f"{i}.csv", f"{top}\n0.5,2\n1,3\n") for i, top in enumerate(tops))
    assert "in another order" in refused(tmp_path, job_of(linear(train, test=test)), BAD_DATA)


def test_one_warning_does_not_hide_another(tmp_path):
    train, test = write(tmp_path, "a.csv", "id,x\n0.5,2\n"), write(tmp_path, "b.csv", "id,y\n0.5,2\n")
    printed = warnings_of(run(tmp_path, job_of(linear(train, test=test))))
    assert "looks like a row number" in printed and 'has the column "y" where' in printed


def test_a_title_is_no_libsvm_row(tmp_path):
    job = job_of(linear(write(tmp_path, "x.svm", "Features\n1 1:1\n-1 2:1\n")))
    assert "line 1 is one word" in refused(tmp_path, job, BAD_DATA)


def test_a_precomputed_kernel_gets_a_warning(tmp_path):
    assert "precomputed" in facts_of(tmp_path, "1 0:1 1:4\n1 0:2 1:2\n-1 0:3 1:2\n", "x.svm")["warning"]


def test_a_slip_among_numeric_labels_gets_a_warning(tmp_path):
    job = job_of(linear(np.eye(4)), labels={"train": write(tmp_path, "y.txt", "1\n0\nO\n1\n")})
    assert 'numbers but for "O" in row 2' in warnings_of(run(tmp_path, job))


def test_indices_that_could_be_something_else(tmp_path):
    job = job_of(linear(np.eye(3), test=np.eye(3)), test_columns=write(tmp_path, "columns.txt", "1\n0\n1\n"))
    assert "as a mask does" in refused(tmp_path, job, BAD_DATA)
    write(tmp_path, "columns.txt", "2?\n0\n")
    assert "could be a faulty index" in warnings_of(run(tmp_path, job))


@pytest.mark.parametrize(("header", "rows"), [(True, 3), (False, 4)])
def test_header_settles_a_line_of_counts(tmp_path, header, rows):
    source = {"file": write(tmp_path, "x.txt", "3 2\n0.5 1.5\n2.5 1\n4 0.25\n"), "header": header}
    result = run(tmp_path, job_of(linear(source)))
    assert len(result["train"]) == rows and not warnings_of(result)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("3\n1 1:0.5\n-1 2:1\n1 7:2\n", "line 1 looks like a count"),
        ("# columns\n7\n1 1:0.5\n-1 2:1\n1 7:2\n", "line 2 looks like a count"),
        ("3 1:0\n1 1:0.5\n-1 2:1\n1 7:2\n", None),
        ("1\n1 1:0.5\n-1 2:1\n1 7:2\n", None),
        ("1 0:1 1:4 2:6 3:1\n2 0:2 1:6 2:18 3:0\n1 0:3 1:1 2:0 3:1\n", "as a precomputed kernel does"),
        ("1 0:2 1:4 2:6 3:1\n2 0:5 1:6 2:18 3:0\n1 0:9 1:1 2:0 3:1\n", "as a precomputed kernel does"),
        ("1 0:1.5 1:4\n2 0:2.5 1:6\n1 0:3.5 1:1\n", None),
    ],
)
def test_libsvm_lines_that_may_be_no_features(tmp_path, text, words):
    printed = warnings_of(run(tmp_path, job_of(linear(write(tmp_path, "x.svm", text)))))
    assert words in printed if words else not printed
