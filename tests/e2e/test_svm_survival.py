"""Ranks, threads, memory and interruptions change no bit of an SVM."""

import signal

import numpy as np
import pytest
from support import pairtile, read_result, run, run_with_stops, write_job
from survival import PARTIAL, bits_of, with_fault
from svm_jobs import split_channel, svm_job

# Above 1024 items, a problem takes several working sets, and its matrix does not fit in the small budget.
JOBS = {
    "classes": svm_job(count=1100, classes=2, gap=1e-3, probability=True),
    "regression": svm_job("regression", count=1100, gap=1e-3),
    "one class": svm_job("one_class", count=1100, gap=1e-3),
    "search": svm_job(count=1100, gap=1e-3, C=[1, 8], gamma_factor=[0.5, 3], folds=2),
}


def bits(folder, job, ranks=1):
    run(folder, job, ranks=ranks)
    found = bits_of(folder / "result.h5")
    (folder / "result.h5").unlink()
    return found


def cached(job):
    return job | {"memory" if job["backend"] == "cpu" else "device_memory": "4M"}


@pytest.mark.parametrize("name", JOBS)
def test_ranks_threads_and_a_small_cache(tmp_path, fast_backend, name):
    job = JOBS[name] | {"backend": fast_backend}
    want = bits(tmp_path, job | {"threads": 2})
    assert bits(tmp_path, job | {"threads": 1}, ranks=2) == want
    assert bits(tmp_path, cached(job), ranks=3) == want


def test_ranks_on_the_reference_back_end(tmp_path):
    job = svm_job(C=[1, 8], folds=2, probability=True, keys={"backend": "reference"})
    assert bits(tmp_path, job, ranks=3) == bits(tmp_path, job)


@pytest.mark.parametrize("name", ["regression", "search"])
def test_a_stop_and_a_kill_inside_the_solver(tmp_path, fast_backend, name):
    job = JOBS[name] | {"backend": fast_backend}
    want, path = bits(tmp_path, job), write_job(tmp_path, cached(job))
    for _ in range(2):
        pairtile("run", path, "--time-limit", "0.001", code=75)
    pairtile("run", path, "--time-limit", "0.001", code=-9, env=with_fault(signal.SIGKILL, after=3, file=".draft"))
    saved = read_result(tmp_path / PARTIAL)
    assert saved["state/step"] == b"svm" and ("state/svm/scores" in saved) == (name == "search")
    pairtile("run", write_job(tmp_path, job))
    assert bits_of(tmp_path / "result.h5") == want


def test_stops_after_the_training_keep_the_chosen_gammas(tmp_path):
    keys = {"center": True, "neighbors": {"k": 2}, "store": ["test"], "tile": 32}
    job = split_channel(svm_job(count=40, classes=2, gap=1e-3, gamma_factor=3, keys=keys), "chi2", "polynomial")
    want = bits(tmp_path, job)
    result, saved = run_with_stops(tmp_path, job)
    assert bits_of(tmp_path / "result.h5") == want and result["channels/gamma"][1] == pytest.approx(3 / 3)
    later = [partial for partial in saved if partial.get("state/step") == b"neighbors"]
    assert later and all("svm/support" in partial and "svm/vectors/0" not in partial for partial in later)


@pytest.mark.parametrize("kernel", ["chi2", "intersection", "tanimoto"])
def test_a_small_cache_with_empty_bins(tmp_path, fast_backend, kernel):
    """A row's empty bins are passed over, which must not make the matrix differ from the cached rows."""
    random = np.random.default_rng(0)
    rows = (random.random((1100, 12)) * (random.random((1100, 12)) < 0.6)).astype(np.float32)
    keys = {"backend": fast_backend, "tolerance": 1e-3, "channels": [{"kernel": kernel, "train": rows}]}
    job = svm_job(count=1100, gap=1e-3, keys=keys | {"labels": {"train": rows[:, 0] > rows[:, 1]}})
    assert bits(tmp_path, cached(job)) == bits(tmp_path, job)
