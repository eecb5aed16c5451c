"""A new table that could be misread gets a message, both from `predict` and from a job."""

import pytest
from support import error_of, pairtile, refused, run
from svm_jobs import read_csv
from table_jobs import BAD_DATA, job_of, linear, warnings_of, write

ROWS = "1.5,7,2.5\n0.5,3,4.5\n2.5,9,1.5\n3.5,2,0.5\n"


def job_on(folder, text, name="train.csv", test=None, **keys):
    """A CSV file has the targets in its column y."""
    channel = linear({"file": write(folder, name, text), **keys}, **{"test": test} if test else {})
    labels = {"labels": {"train": {"file": name, "columns": "y"}}} if name.endswith(".csv") else {}
    return job_of(channel, svm={"type": "regression"}, **labels)


def predict(folder, source, code=0):
    return pairtile("predict", "result.h5", source, cwd=folder, code=code)


@pytest.mark.parametrize("keys", ['"exclude": "y"', '"columns": "1:"'])
def test_chosen_columns_are_compared_by_name(tmp_path, keys):
    run(tmp_path, job_on(tmp_path, "a,b,y\n" + ROWS))
    source = f'{{"file": "new.csv", {keys}}}'
    write(tmp_path, "new.csv", "y,b,a\n" + ROWS)
    assert "another order" in error_of(predict(tmp_path, source, BAD_DATA))
    write(tmp_path, "new.csv", "y,a,c\n" + ROWS)
    assert '"c" where result.h5 has "b"' in predict(tmp_path, source).stderr
    write(tmp_path, "new.csv", "y,a,b\n" + ROWS)
    assert "warning" not in predict(tmp_path, source).stderr


@pytest.mark.parametrize(("header", "lacking"), [("a,c,y", "A"), ("A,c,y", "a")])
def test_one_column_does_not_stand_for_two(tmp_path, header, lacking):
    run(tmp_path, job_on(tmp_path, "a,A,y\n" + ROWS))
    new = write(tmp_path, "new.csv", f"{header}\n{ROWS}")
    assert f'no feature "{lacking}"' in error_of(predict(tmp_path, new, BAD_DATA))


def test_a_header_of_numbers_is_not_predicted(tmp_path):
    new = write(tmp_path, "new.csv", "400,410\n1.5,2\n0.5,7\n")
    train = {"text": "400,410,y\n" + ROWS, "exclude": "y"}
    assert "a header or an item" in refused(tmp_path, job_on(tmp_path, test=new, **train), BAD_DATA)
    run(tmp_path, job_on(tmp_path, **train))
    assert "a header or an item" in error_of(predict(tmp_path, new, BAD_DATA))
    assert len(read_csv(predict(tmp_path, '{"file": "new.csv", "header": true}').stdout)["prediction"]) == 2


LIBSVM = {"text": "1 1:1 2:3\n2 1:2 2:1\n4 1:5 2:2\n", "name": "train.svm"}
WITH_GAPS = {"text": "a,b,y\n" + ROWS, "missing": "mean"}


@pytest.mark.parametrize(
    ("train", "name", "text", "warning"),
    [
        (LIBSVM, "new.svm", "1 0:1 1:3\n", "has no index 0"),
        (LIBSVM, "new.csv", ROWS, "has 3 columns, but the training files use only 2"),
        (WITH_GAPS, "new.csv", "a,b\n1.5,2\n,\n0.5,7\n", "line 3 has only empty cells"),
        (WITH_GAPS, "new.csv", "a,b\n,\n1.5,2\n0.5,7\n", "line 2 has only empty cells"),
        (WITH_GAPS, "new.csv", ",2.5,1.5\n", "an empty column at its edge"),
        (WITH_GAPS, "new.csv", "2.5,1.5,\n", "an empty column at its edge"),
        (WITH_GAPS, "new.csv", "a,b\n1.5,2\n# 1,4\n0.5,7\n", "line 3 is skipped as a comment"),
    ],
)
def test_a_doubtful_reading_gets_a_warning(tmp_path, train, name, text, warning):
    new = write(tmp_path, name, text)
    assert warning in warnings_of(run(tmp_path, job_on(tmp_path, test=new, **train)))
    (tmp_path / "result.h5").unlink()
    assert not warnings_of(run(tmp_path, job_on(tmp_path, **train)))
    assert warning in predict(tmp_path, new).stderr


def test_row_names_are_ids_without_the_label_too(tmp_path):
    rows = "".join(f'"r{i}",{row}\n' for i, row in enumerate(ROWS.split()))
    run(tmp_path, job_on(tmp_path, '"","a","b","y"\n' + rows, id=0))
    long = "1" * 20
    new = write(tmp_path, "new.csv", f'"","a","b"\n7,1.5,2\n{long},0.5,7\n')
    assert [line.split(",")[0] for line in predict(tmp_path, new).stdout.split()[1:]] == ["7", f'"{long}"']


def test_a_table_of_words_without_a_header_keeps_its_first_row(tmp_path):
    file = write(tmp_path, "x.csv", "red,big\nblue,small\nred,small\n")
    result = run(tmp_path, job_of(linear({"file": file, "categorical": [0, 1]})))
    assert result["train"].tolist() == [[2, 0, 1], [0, 2, 1], [1, 1, 2]]


@pytest.mark.parametrize(("first", "second", "warns"), [("01", "1", True), ("2.1", "2.10", True), ("1", "1.0", False)])
def test_codes_that_are_one_number(tmp_path, first, second, warns):
    file = write(tmp_path, "x.csv", f"code,x\n{first},0.5\n{second},1.5\n")
    result = run(tmp_path, job_of(linear({"file": file, "categorical": "code"})))
    assert result["train"][0, 1] == 1.75
    assert (f'"{second}", which is read as the category "{first}"' in warnings_of(result)) == warns


def test_a_missing_label_among_words(tmp_path):
    file = write(tmp_path, "x.csv", '"a","y"\n0.5,"yes"\n1.5,NA\n2.5,"no"\n')
    result = run(tmp_path, job_of(linear(file), labels={"train": {"file": file, "columns": "y"}}))
    assert "item 1 (from 0) has the label NA" in warnings_of(result)
