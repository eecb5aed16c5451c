"""What a result holds besides its values, `verify`, `reuse` of the wrong file, and the dry run."""

import json
import re
import shutil
import subprocess

import h5py
import numpy as np
import pytest
from support import error_of, pairtile, refused, run, write_job
from survival import PARTIAL, bits_of, flip_byte, kernel_job, leftovers, rmsd_job


def test_provenance_and_summary(tmp_path, backend):
    result = run(tmp_path, kernel_job(backend=backend), ranks=2)
    assert result["@format_version"] == 1 and result["@backend"] == backend
    assert result["@devices"].startswith(("1 x ", "2 x "))
    assert json.loads(result["@job"])["precision"] == "float32"
    assert result["@version"] in pairtile("--version").stdout and result["@revision"] in pairtile("--version").stdout
    inputs = json.loads(result["@inputs"])
    assert [name[-9:] for name in inputs["files"]] == ["job_0.npy", "job_1.npy"]
    assert inputs["hashes"]["train"] != inputs["hashes"]["test"]
    assert not any(name.startswith("state") for name in result)
    assert result["times/stage"][-1] == b"total" and result["times/seconds"][-1] > 0
    assert result["stderr"].count("the slowest stage was") == 1


def test_quiet_run_says_nothing(tmp_path):
    assert run(tmp_path, kernel_job(), "--quiet")["stderr"] == ""


def test_one_chunk_a_tile_and_stock_tools_read_it(tmp_path):
    run(tmp_path, rmsd_job())
    with h5py.File(tmp_path / "result.h5") as file:
        assert file["rmsd"].chunks == (8, 8) and file["ledger/rmsd"].shape == (6, 6)
        assert isinstance(file["rmsd"].attrs["units"], str)
    if not shutil.which("h5dump"):
        pytest.skip("h5dump is not installed")
    subprocess.run(["h5dump", tmp_path / "result.h5"], check=True, capture_output=True)


@pytest.mark.parametrize("tile", [1, 8, 64])
@pytest.mark.parametrize("io", ["collective", "independent"])
def test_every_entry_lands_in_its_place(tmp_path, io, tile):
    rows = np.array([[i + 1, 37 - i] for i in range(37)])
    channel = {"kernel": "intersection", "train": rows, "test": rows[30:]}
    job = {"task": "kernel", "channels": [channel], "tile": tile, "io": io, "io_hints": {"striping_factor": "4"}}
    result = run(tmp_path, job, ranks=3)
    want = 38 - abs(np.arange(37)[:, None] - np.arange(37))
    assert np.array_equal(result["train"], want) and np.array_equal(result["test"], want[30:])
    pairtile("verify", tmp_path / "result.h5")


def test_preview_samples_the_matrix(tmp_path, backend):
    rows = np.arange(2047.0)[:, None]
    job = {"task": "kernel", "channels": [{"kernel": "intersection", "train": rows}], "store": [], "backend": backend}
    result = run(tmp_path, job, ranks=2)
    items = np.arange(0, 2047, 2)
    assert "train" not in result
    assert np.array_equal(result["preview_rows"], items) and np.array_equal(result["preview_columns"], items)
    assert np.array_equal(result["preview"], np.minimum.outer(items, items))


@pytest.mark.parametrize(
    ("dataset", "corner", "place"),
    [
        ("train", (40, 8), "rows 40 to 47, columns 8 to 15"),
        ("test", (8, 0), "rows 8 to 12"),
        ("channels/gamma", None, "records"),
    ],
)
def test_verify_finds_a_flipped_byte(tmp_path, dataset, corner, place):
    run(tmp_path, kernel_job())
    assert "36" in pairtile("verify", tmp_path / "result.h5").stdout
    flip_byte(tmp_path / "result.h5", dataset, corner)
    assert place in error_of(pairtile("verify", tmp_path / "result.h5", code=65))


def test_verify_refuses_what_is_no_whole_result(tmp_path):
    run(tmp_path, kernel_job())
    whole = (tmp_path / "result.h5").read_bytes()
    (tmp_path / "cut.h5").write_bytes(whole[: len(whole) // 2])
    h5py.File(tmp_path / "other.h5", "w").close()
    with h5py.File(tmp_path / "result.h5", "r+") as file:
        file.attrs["format_version"] = 2
    for name, code, cause in [
        ("cut.h5", 65, "truncated"),
        ("other.h5", 65, "not a result"),
        ("job.json", 65, "cannot open it as a result"),
        ("result.h5", 65, "newer pairtile"),
        ("absent.h5", 66, "No such file"),
    ]:
        done = pairtile("verify", tmp_path / name, code=code)
        assert cause in error_of(done) and len(done.stderr.splitlines()) == 1


def test_reuse_needs_a_complete_result_on_the_same_items(tmp_path):
    run(tmp_path, kernel_job(output="first.h5"))
    assert "same training items" in refused(tmp_path, kernel_job(seed=1, reuse="first.h5"), 65, ranks=2)
    pairtile("run", write_job(tmp_path, kernel_job(output="cut.h5")), "--time-limit", "0.001", code=75)
    assert "partial" in refused(tmp_path, kernel_job(reuse="cut.h5.partial"), 65)


def test_changed_reuse_file_is_another_job(tmp_path):
    run(tmp_path, kernel_job(output="first.h5"))
    run(tmp_path, kernel_job(reuse="first.h5"))
    assert bits_of(tmp_path / "result.h5")["test"] == bits_of(tmp_path / "first.h5")["test"]
    run(tmp_path, kernel_job(output="first.h5", gamma_scale=2))
    assert "different inputs" in error_of(pairtile("run", write_job(tmp_path, kernel_job(reuse="first.h5")), code=73))


def test_dry_run_plans_without_a_gpu_or_a_file(tmp_path):
    job = write_job(tmp_path, kernel_job(items=1000, tile=100, backend="cuda"))
    plan = pairtile("run", job, "--dry-run", ranks=2).stdout
    assert leftovers(tmp_path) == []
    assert plan.count("55 tiles to compute, 100 tiles stored") == 1 and "up to 55" in plan and "memory:" in plan
    pairtile("run", job, "--set", "backend=cpu")
    planned_bytes = int(re.search(r"\((\d+) bytes\)", plan)[1])
    assert planned_bytes == pytest.approx((tmp_path / "result.h5").stat().st_size, rel=0.02)


def test_dry_run_of_a_job_too_large_for_this_disk_warns(tmp_path):
    np.lib.format.open_memmap(tmp_path / "many.npy", "w+", np.uint8, (10**7, 1))
    job = write_job(tmp_path, {"task": "kernel", "channels": [{"kernel": "chi2", "train": "many.npy"}]})
    done = pairtile("run", job, "--dry-run")
    assert "TiB" in done.stdout and "warning" in done.stderr and not (tmp_path / PARTIAL).exists()
