"""Stopping, killing and resuming. Set PAIRTILE_KILL_TRIALS for more than a few kills."""

import contextlib
import os
import random
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from support import PAIRTILE, TIMEOUT_S, command, error_of, pairtile, read_result, wait_until, write_job
from survival import PARTIAL, bits_of, flip_byte, kernel_job, leftovers, rmsd_job, tiles_done, with_fault

AT_ONCE = ("--time-limit", "0.001")


def unbroken(folder, job):
    """Writes the job, and returns its path and the bits of a run that nothing disturbs."""
    path = write_job(folder, job)
    pairtile("run", path, "--output", folder / "unbroken.h5")
    return path, bits_of(folder / "unbroken.h5")


def stop_among_tiles(job, *flags, number=signal.SIGUSR1, rank="", ranks=1):
    return pairtile("run", job, *flags, ranks=ranks, code=75, env=with_fault(number, after=6, rank=rank))


def test_a_signal_that_the_parent_had_blocked_stops_it_too(tmp_path):
    def block():
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])

    job = write_job(tmp_path, kernel_job())
    pairtile("run", job, code=75, env=with_fault(signal.SIGUSR1, after=6), preexec_fn=block)


@pytest.mark.parametrize("number", [signal.SIGUSR1, signal.SIGTERM, signal.SIGINT])
def test_signal_stops_in_good_order(tmp_path, number):
    job, want = unbroken(tmp_path, kernel_job())
    stop_among_tiles(job, number=number)
    assert leftovers(tmp_path) == [PARTIAL]
    done = tiles_done(tmp_path / PARTIAL)
    assert 0 < done < 36
    assert f"{done} of 36 tiles are already done" in pairtile("run", job).stderr
    assert bits_of(tmp_path / "result.h5") == want
    assert leftovers(tmp_path) == ["result.h5"]


def test_resumes_in_another_folder_on_other_ranks_threads_and_memory(tmp_path, backend):
    (tmp_path / "a").mkdir()
    job, want = unbroken(tmp_path / "a", kernel_job(backend=backend, center=True, neighbors={"k": 3}))
    stop_among_tiles(job, rank=1, ranks=2)
    moved = (tmp_path / "a").rename(tmp_path / "b")
    done = pairtile(
        "run", moved / job.name, "--set", "threads=2", "--set", "memory=64M", "--set", "io=independent", ranks=3
    )
    assert "already done" in done.stderr
    assert bits_of(moved / "result.h5") == want


@pytest.mark.parametrize(
    "job",
    [
        kernel_job(items=16),
        kernel_job(items=16, store=[], neighbors={"k": 2}),
        rmsd_job(frames=20, reference=np.eye(7, 3)[None], gradients=True, symmetry=[[[0, 1]]]),
    ],
    ids=["kernel", "no matrix", "three planes"],
)
def test_every_stop_makes_progress(tmp_path, job):
    path, want = unbroken(tmp_path, job)
    stops = 0
    while (done := subprocess.run(command("run", path, *AT_ONCE), capture_output=True, text=True)).returncode:
        stops += 1
        assert done.returncode == 75 and stops < 10, done.stderr
        assert leftovers(tmp_path) == [PARTIAL]
        pairtile("info", tmp_path / PARTIAL)
    assert stops >= 2
    assert bits_of(tmp_path / "result.h5") == want


def test_stop_while_reading_leaves_a_partial_file_that_any_job_may_take(tmp_path):
    job = write_job(tmp_path, kernel_job(items=4000, bins=100, memory="2M", tile=100))
    pairtile("run", job, code=75, env=with_fault(signal.SIGUSR1, file=".scratch.train"))
    assert leftovers(tmp_path) == [PARTIAL]
    pairtile("info", tmp_path / PARTIAL)
    pairtile("run", write_job(tmp_path, rmsd_job()))
    assert leftovers(tmp_path) == ["result.h5"]


def test_damaged_tile_is_computed_again(tmp_path):
    job, want = unbroken(tmp_path, kernel_job(items=100, tile=2))  # many stored tiles to each computed one
    shutil.copy(tmp_path / "unbroken.h5", tmp_path / PARTIAL)
    flip_byte(tmp_path / PARTIAL, "train", (98, 6))
    flip_byte(tmp_path / PARTIAL, "test", (12, 0))
    assert pairtile("run", job, ranks=2).stderr.count("1 of the tiles") == 2
    assert bits_of(tmp_path / "result.h5") == want
    pairtile("verify", tmp_path / "result.h5")


def test_damaged_records_start_the_job_again(tmp_path):
    job, want = unbroken(tmp_path, kernel_job())
    stop_among_tiles(job)
    flip_byte(tmp_path / PARTIAL, "channels/gamma")
    assert "starts again" in pairtile("run", job).stderr
    assert bits_of(tmp_path / "result.h5") == want


def test_complete_result_is_left_alone(tmp_path):
    job = write_job(tmp_path, kernel_job())
    pairtile("run", job)
    before = (tmp_path / "result.h5").stat()
    assert "nothing to do" in pairtile("run", job, "--set", "backend=reference", ranks=2).stderr
    assert (tmp_path / "result.h5").stat().st_mtime_ns == before.st_mtime_ns
    pairtile("run", job, "--set", "backend=reference", "--overwrite")
    assert read_result(tmp_path / "result.h5")["@backend"] == "reference"


@pytest.mark.parametrize("earlier", ["result.h5", PARTIAL])
def test_other_job_is_refused_and_the_earlier_work_kept(tmp_path, earlier):
    labels = {"train": np.arange(48) % 2}
    job = write_job(tmp_path, kernel_job(labels=labels))
    stop_among_tiles(job) if earlier == PARTIAL else pairtile("run", job)
    before = (tmp_path / earlier).read_bytes()
    one_value = kernel_job(labels=labels)
    one_value["channels"][0]["test"][12, 8] += 0.001
    for other, cause in [
        (one_value, "different inputs"),
        (kernel_job(labels={"train": np.arange(48) % 3}), "different inputs"),
        (kernel_job(labels=labels, gamma_scale=2), "different settings"),
    ]:
        message = error_of(pairtile("run", write_job(tmp_path, other), code=73))
        assert cause in message and "--overwrite" in message
    assert leftovers(tmp_path) == [earlier] and (tmp_path / earlier).read_bytes() == before
    pairtile("run", job, "--overwrite")
    assert leftovers(tmp_path) == ["result.h5"]


def test_old_result_stays_until_the_new_one_is_complete(tmp_path):
    pairtile("run", write_job(tmp_path, rmsd_job()))
    before = (tmp_path / "result.h5").read_bytes()
    job, want = unbroken(tmp_path, kernel_job())
    stop_among_tiles(job, "--overwrite")
    assert (tmp_path / "result.h5").read_bytes() == before
    assert "already done" in pairtile("run", job, "--overwrite").stderr
    assert bits_of(tmp_path / "result.h5") == want


def ranks_of(process):
    children = [
        int(pid) for task in Path(f"/proc/{process.pid}/task").glob("*/children") for pid in task.read_text().split()
    ]
    return [process.pid] if process.args[0] == PAIRTILE else children


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    except OSError:
        return True


def start_work(job, ranks):
    """Returns once every rank is up and the output is locked, or the run is over."""
    lock = job.with_name("result.h5.lock")
    environment = os.environ | {"PAIRTILE_CHECKPOINT_SECONDS": "0.01"}
    process = subprocess.Popen(command("run", job, ranks=ranks), env=environment, stderr=subprocess.DEVNULL)
    wait_until(lambda: lock.exists() or process.poll() is not None)
    return process


@pytest.mark.parametrize(
    "job",
    [kernel_job(items=600, bins=60, tile=37, center=True), rmsd_job(frames=600, tile=37, neighbors={"k": 4})],
    ids=["kernel", "rmsd"],
)
def test_killed_run_resumes_to_the_same_bits(tmp_path, job, record_property):
    path, result = write_job(tmp_path, job), tmp_path / "result.h5"
    work_s = {}
    for ranks in (1, 2, 3):
        result.unlink(missing_ok=True)
        process = start_work(path, ranks)
        start_s = time.monotonic()
        wait_until(lambda process=process: result.exists() or process.poll() is not None)
        work_s[ranks] = time.monotonic() - start_s
        assert process.wait(TIMEOUT_S) == 0
    want = bits_of(result)

    states = []
    for seed in range(int(os.environ.get("PAIRTILE_KILL_TRIALS", 6)) // 2):
        chance = random.Random(f"{job['task']} {seed}")
        ranks, later_ranks = chance.sample([1, 2, 3], 2)
        result.unlink()
        process = start_work(path, ranks)
        pids = ranks_of(process)
        time.sleep(chance.random() * work_s[ranks])
        for pid in pids if chance.random() < 0.5 else chance.sample(pids, min(1, len(pids))):
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        process.wait(TIMEOUT_S)
        wait_until(lambda pids=pids: all(map(has_ended, pids)))

        states.append(next((name for name in ("result.h5", PARTIAL) if (tmp_path / name).exists()), "nothing"))
        if states[-1] != "nothing":
            pairtile("info", tmp_path / states[-1])
        assert "checksum" not in pairtile("run", path, ranks=later_ranks).stderr, f"seed {seed}"
        assert bits_of(result) == want, f"seed {seed}"
        assert leftovers(tmp_path) == ["result.h5"], f"seed {seed}"
    record_property("the kills left", {state: states.count(state) for state in set(states)})
