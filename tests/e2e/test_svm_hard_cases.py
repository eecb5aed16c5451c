"""Hard cases for an SVM end with a right model or a clear message."""

import re

import numpy as np
import pytest
from support import pairtile, refused, run, write_job
from svm_jobs import items, split_channel, svm_job
from table_jobs import BAD_DATA, warnings_of, write

ROWS, CLASSES, VALUES = items(150)
WITH_LONER = np.r_[CLASSES[:7], 3, CLASSES[8:]]


def job_on(labels, kind="classification", keys=(), **svm):
    return svm_job(kind, keys={"labels": {"train": labels}, **dict(keys)}, **{"gap": 1e-3, **svm})


@pytest.mark.parametrize(
    ("job", "words"),
    [
        (job_on(CLASSES, folds=CLASSES), "lies in one fold"),
        (job_on(WITH_LONER, folds=3), "class of item 7 (from 0) lies in one fold"),
        (job_on(WITH_LONER, probability=True), "item 7 (from 0) is alone in its class"),
        (job_on(np.arange(150) % 80), "150 items have 80 different labels"),
        (job_on(VALUES / 100, "regression"), 'no support vectors, and so predicts one value for all; lower "epsilon"'),
        (job_on(VALUES / 1000, "regression", epsilon=0), "coarse beside decisions"),
        (svm_job("one_class", nu=1e-5, gap=1e-3), "coarse beside decisions"),
    ],
    ids=["folds by class", "loner in a search", "loner's probability", "ids", "wide tube", "small targets", "small nu"],
)
def test_what_gets_a_warning(tmp_path, job, words):
    assert words in warnings_of(run(tmp_path, job))


def test_folds_that_are_one_number_get_a_warning(tmp_path):
    folds = write(tmp_path, "folds.txt", "1\n01\n2\n" * 50)
    assert 'folds "01" and "1" are read as one number' in warnings_of(run(tmp_path, job_on(CLASSES, folds=folds)))


def test_r2_needs_different_targets_in_a_fold(tmp_path):
    assert "R2 cannot score" in refused(tmp_path, job_on(VALUES, "regression", C=[0.01, 1], folds=150), BAD_DATA)
    folds = np.arange(150) % 3
    result = run(tmp_path, job_on(np.where(folds == 1, 0.1, VALUES), "regression", folds=folds))
    assert result["svm/search/score"][0, 1] == 0 and "1 of the 3 folds" in warnings_of(result)


def test_a_class_of_no_weight_has_no_probability(tmp_path):
    result = run(tmp_path, job_on(CLASSES, probability=True, sample_weight=1.0 * (CLASSES != 1)))
    assert result["svm/test/probability"][:, 1].max() < 1e-6


def test_a_gamma_s_score_does_not_depend_on_the_rest_of_the_grid(tmp_path):
    alone = run(tmp_path, job_on(CLASSES, folds=3))["svm/search/score"][0]
    beside = run(tmp_path, job_on(CLASSES, folds=3, gamma_factor=[1, 1e60]))["svm/search/score"][0]
    assert beside.tolist() == alone.tolist()


def test_a_kernel_beyond_float32_is_refused(tmp_path):
    job = split_channel(job_on(CLASSES, keys={"precision": "float64"}), "polynomial")
    job["channels"][0]["gamma"] = 1e14
    assert "too large for the SVM's float32" in refused(tmp_path, job, BAD_DATA)


def test_a_budget_that_suffices_for_the_training_does_not_fail_after_it(tmp_path):
    job = svm_job(count=300, gap=1e-3)
    want, got = run(tmp_path, job), run(tmp_path, job | {"memory": "1M"})
    for name in "preview", "svm/test/decision":
        np.testing.assert_array_equal(got[name], want[name])


def test_a_dry_run_counts_the_test_items_decisions(tmp_path):
    rows = np.random.default_rng(0).random((3000, 2))
    job = job_on(np.arange(900) % 300, keys={"channels": [{"kernel": "rbf", "train": rows[:900], "test": rows[900:]}]})
    printed = pairtile("run", write_job(tmp_path, job | {"memory": "200M"}), "--dry-run").stdout
    assert float(re.search(r"memory: +about (\S+) MiB", printed)[1]) > 2100 * (300 * 299 / 2) * 8 / 2**20
