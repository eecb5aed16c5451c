"""Sizes past 32 bits. These write 9 GB and take minutes, so they run only with PAIRTILE_LARGE_TESTS=1."""

import os
import subprocess

import h5py
import numpy as np
import pytest
from support import command, pairtile, write_job

pytestmark = pytest.mark.skipif(os.environ.get("PAIRTILE_LARGE_TESTS") != "1", reason="set PAIRTILE_LARGE_TESTS=1")


@pytest.fixture
def result(tmp_path):
    yield tmp_path / "result.h5"
    for path in tmp_path.glob("result.h5*"):
        path.unlink()


def run_for_peak_mb(job):
    peak = job.with_name("peak")
    subprocess.run(["/usr/bin/time", "--format=%M", f"--output={peak}", *command("run", job)], check=True)
    return int(peak.read_text()) * 1024 / 1e6


def run_sevens(result, items, **keys):
    """Runs chi2 distances of rows that hold (i mod 7) + 1, checks every entry, and returns the peak memory in MB."""
    values = np.arange(items) % 7 + 1.0
    channel = {"kernel": "chi2", "train": values[:, None], "gamma": 1}
    job = write_job(result.parent, {"task": "kernel", "channels": [channel], "combine": "distance", **keys})
    peak_mb = run_for_peak_mb(job)

    seven_rows = (values[:7, None] - values) ** 2 / (values[:7, None] + values)
    band = np.tile(seven_rows, (64, 1)).astype(np.float32)
    with h5py.File(result) as file:
        assert file["train"].shape == (items, items)
        for first in range(0, items, len(band)):
            got = file["train"][first : first + len(band)]
            assert np.abs(got - band[: len(got)]).max() <= 4.5e-5, f"rows from {first}"
    pairtile("verify", result)
    return peak_mb


@pytest.mark.parametrize("items", [20000, 46341])
def test_more_than_2_to_the_31_entries_in_bounded_memory(result, items, record_property):
    peak_mb = run_sevens(result, items, backend="cpu", memory="256M")
    record_property("peak MB", peak_mb)
    assert peak_mb < 400


def test_rows_of_a_million_bins_in_bounded_memory(result):
    channel = {"kernel": "rbf", "train": np.random.default_rng(0).random((80, 2**20), np.float32)}
    job = {"task": "kernel", "channels": [channel], "backend": "cpu", "memory": "256M"}
    assert run_for_peak_mb(write_job(result.parent, job)) < 400


@pytest.mark.parametrize(
    ("items", "keys"),
    [(23171, {}), (32768, {"tile": 16384}), (16384, {"tile": 16384, "precision": "float64"})],
    ids=["2 GiB", "4 GiB", "2 GiB in one tile"],
)
def test_very_large_write(result, items, keys):
    run_sevens(result, items, **keys)
