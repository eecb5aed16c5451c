"""`export` of an SVM's model, predictions and search."""

import shutil
import subprocess

import numpy as np
import pytest
from support import error_of, pairtile, run
from svm_jobs import labels_of, read_csv, svm_job

SIGNS = {"train": np.where(svm_job(classes=2)["labels"]["train"] == "run2", 1, -1)}


@pytest.mark.skipif(not shutil.which("svm-predict"), reason="needs libsvm-tools")
@pytest.mark.parametrize(
    "job",
    [
        svm_job(classes=4, probability=True, keys={"center": True}),
        svm_job(classes=2, probability=True, keys={"labels": SIGNS}),
        svm_job("regression"),
        svm_job("one_class"),
    ],
    ids=["centred words", "two signs", "regression", "one class"],
)
def test_svm_predict_reads_the_model_and_agrees(tmp_path, job):
    result = run(tmp_path, job | {"store": ["test"]})
    printed = pairtile("export", "result.h5", "model", "a.model", cwd=tmp_path).stdout
    pairtile("export", "result.h5", "test", "test.libsvm", cwd=tmp_path)

    def predicted(*flags):
        subprocess.run(["svm-predict", "-q", *flags, "test.libsvm", "a.model", "out"], cwd=tmp_path, check=True)
        return np.loadtxt(tmp_path / "out", skiprows=len(flags) // 2)

    ours = labels_of(result["svm/test/prediction"])
    if ours.dtype.kind == "U":
        numbers = {line.split(" = ")[1]: int(line.split()[1]) for line in printed.splitlines()}
        ours = np.array([numbers[label] for label in ours])
    assert len(np.unique(ours)) > 1
    np.testing.assert_allclose(predicted(), ours, atol=1e-4)
    if "svm/test/probability" in result:  # LIBSVM ends its coupling early
        np.testing.assert_allclose(predicted("-b", "1")[:, 1:], result["svm/test/probability"], atol=5e-3)


def test_predictions_and_the_search_as_tables(tmp_path):
    job = svm_job(C=[1, 4], gamma_factor=[1, 2], folds=3, probability=True)
    result = run(tmp_path, job)
    table = read_csv(pairtile("export", tmp_path / "result.h5", "predictions", "-").stdout)
    classes = labels_of(result["svm/classes"])
    assert list(table) == ["item", "label", "prediction", *(f"probability_{label}" for label in classes)]
    assert table["label"] == job["labels"]["test"].tolist()
    assert table["prediction"] == labels_of(result["svm/test/prediction"]).tolist()
    assert np.array(list(table.values())[3:], float).T.tolist() == result["svm/test/probability"].tolist()

    table = read_csv(pairtile("export", tmp_path / "result.h5", "search", "-").stdout)
    assert table["C"] == ["1", "1", "4", "4"] and table["gamma_factor"] == ["1", "2", "1", "2"]
    assert (
        np.array([table[f"fold_{fold}"] for fold in range(3)], float).T.tolist() == result["svm/search/score"].tolist()
    )
    np.testing.assert_allclose(np.array(table["mean_score"], float), result["svm/search/score"].mean(axis=1))
    assert table["best"].index("1") == result["svm/search/best"]


def test_a_result_without_a_model(tmp_path):
    run(tmp_path, {"task": "kernel", "channels": svm_job(count=5)["channels"]})
    for what in ("model", "predictions", "search"):
        assert '"svm' in error_of(pairtile("export", tmp_path / "result.h5", what, "-", code=64))
    assert "has no model" in error_of(pairtile("predict", tmp_path / "result.h5", "x.npy", code=64))
