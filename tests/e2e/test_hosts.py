"""Jobs on four hosts that share nothing but their files, and one copy of the items on a host."""

import contextlib
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from support import PAIRTILE, TIMEOUT_S, command, need_open_mpi, pairtile, read_result, write_job
from survival import PARTIAL, bits_of, fault_variables, kernel_job, leftovers

ON_HOSTS = Path(__file__).parents[2] / "scripts" / "on_hosts.sh"
LABELS = {"labels": {"train": np.arange(1100) % 2}}
JOBS = {
    "stored": kernel_job(items=200, tile=16),
    "neighbors": kernel_job(items=200, tile=16, store=[], neighbors={"k": 3}),
    "svm": kernel_job(items=1100, tile=100, memory="4M", svm={"C": [1, 3], "folds": 2}, **LABELS),
}


def on_hosts(hosts, ranks, job, *launcher):
    need_open_mpi(4)
    if subprocess.run([ON_HOSTS, "1", "1", "1gbit", "true"], capture_output=True).returncode:
        pytest.skip("this machine allows no private networks")
    return [ON_HOSTS, str(hosts), str(ranks), "1gbit", *launcher, PAIRTILE, "run", job]


def processes(folder):
    """The number, environment and state of each process that was started for this folder's job."""
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            environment = (process / "environ").read_text(errors="replace").split("\0")
            if f"TEST_FOLDER={folder}" in environment:
                yield int(process.name), environment, (process / "stat").read_text().rpartition(") ")[2][0]


@contextlib.contextmanager
def frozen(command, folder):
    """Starts a command in which a rank will stop itself, and gives the processes once it has."""
    environment = os.environ | {"TEST_FOLDER": str(folder), "PAIRTILE_CHECKPOINT_SECONDS": "0"}
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as job:
        try:
            deadline = time.monotonic() + TIMEOUT_S
            while not any(state == "T" for _, _, state in processes(folder)):
                assert job.poll() is None, job.stderr.read()
                assert time.monotonic() < deadline
                time.sleep(0.05)
            yield list(processes(folder))
            job.communicate(timeout=TIMEOUT_S)
        finally:
            job.kill()


def freezing(after, file=".partial", rank=0):
    return ["env", *map("=".join, fault_variables(signal.SIGSTOP, after, rank, file).items())]


@pytest.mark.parametrize("name", JOBS)
def test_four_hosts_and_then_three_give_one_ranks_bits(tmp_path, name):
    job, result = write_job(tmp_path, JOBS[name] | {"backend": "cpu", "threads": 1}), tmp_path / "result.h5"
    pairtile("run", job, "--output", tmp_path / "alone.h5")
    subprocess.run(on_hosts(4, 1, job), check=True, timeout=TIMEOUT_S)
    assert read_result(result)["@devices"].startswith("4 x ")
    assert bits_of(result) == bits_of(tmp_path / "alone.h5")
    result.unlink()

    fault = freezing(after=30) if name == "stored" else freezing(after=200, file=".draft")
    with frozen(on_hosts(4, 1, job, *fault), tmp_path) as running:
        for number, environment, _ in running:
            if "PRETEND_HOST=host1" in environment:
                os.kill(number, signal.SIGKILL)
    assert PARTIAL in leftovers(tmp_path) and not result.exists()
    resumed = subprocess.run(on_hosts(3, 1, job), check=True, timeout=TIMEOUT_S, stderr=subprocess.PIPE, text=True)
    assert "resuming" in resumed.stderr
    assert bits_of(result) == bits_of(tmp_path / "alone.h5")


def test_a_host_has_one_copy_of_the_items(tmp_path):
    """Rows of small integers have exact products."""
    rows = np.random.default_rng(0).integers(0, 4, (301, 4096)).astype(np.float32)
    job = {"task": "kernel", "backend": "cpu", "channels": [{"kernel": "linear", "train": rows}], "tile": 64}
    with frozen(on_hosts(2, 2, write_job(tmp_path, job), *freezing(after=1)), tmp_path) as running:
        segments = []
        for number, _, _ in running:
            for start, end in re.findall(r"(\w+)-(\w+) .*/SYSV", Path(f"/proc/{number}/maps").read_text()):
                segments.append((int(end, 16) - int(start, 16), os.readlink(f"/proc/{number}/ns/ipc")))
        for number, _, state in running:
            if state == "T":
                os.kill(number, signal.SIGCONT)
    holders = [host for size, host in segments if size == rows.nbytes]
    assert len(holders) == 4 and len(set(holders)) == 2
    assert np.array_equal(read_result(tmp_path / "result.h5")["train"], rows @ rows.T)


def test_cpu_ranks_do_not_each_keep_all_the_items_prepared(tmp_path):
    """The rows take 98 MB, and 222 MB once they are prepared, of which a rank is to keep 67."""
    rows = np.zeros((3000, 8192), np.float32)
    rows[:, :8] = np.random.default_rng(0).random((3000, 8))
    channels = [{"kernel": "chi2", "train": rows, "gamma": 1}]
    keys = {"backend": "cpu", "threads": 1, "tile": 128, "memory": "1G", "store": [], "neighbors": {"k": 3}}
    job = write_job(tmp_path, {"task": "kernel", "channels": channels} | keys)
    report_peak = "import os, sys; print(os.wait4(os.spawnvp(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)[2].ru_maxrss)"
    env = os.environ | {"ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":quarantine_size_mb=1"}
    peaks = []
    for ranks in 1, 2:
        arguments = command("run", job, "--output", tmp_path / f"{ranks}.h5", ranks=ranks)
        peaks.append(1024 * int(subprocess.check_output([sys.executable, "-c", report_peak, *arguments], env=env)))
    assert peaks[1] < peaks[0] - 50e6
    assert bits_of(tmp_path / "1.h5") == bits_of(tmp_path / "2.h5")


def test_ranks_that_cannot_share_memory_keep_a_copy_each(tmp_path):
    job = write_job(tmp_path, kernel_job(backend="cpu"))
    pairtile("run", job, "--output", tmp_path / "alone.h5")
    subprocess.run(on_hosts(1, 3, job, "unshare", "--ipc"), check=True, timeout=TIMEOUT_S)
    assert bits_of(tmp_path / "result.h5") == bits_of(tmp_path / "alone.h5")


def test_a_job_without_a_launcher_is_one_process(tmp_path):
    job = write_job(tmp_path, kernel_job(backend="cpu"))
    with frozen([*freezing(after=1, rank=""), PAIRTILE, "run", job], tmp_path) as running:
        for number, _, _ in running:
            os.kill(number, signal.SIGCONT)
    assert len(running) == 1
