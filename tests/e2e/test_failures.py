"""Outputs that cannot be written: each gives one message and the right exit code, with no hang and nothing lost."""

import os
import resource
import shlex
import signal
import subprocess

import numpy as np
import pytest
from support import TIMEOUT_S, command, error_of, need_open_mpi, pairtile, refused, wait_until, write_job
from survival import PARTIAL, bits_of, kernel_job, leftovers, tiles_done, with_fault


def on_small_disk(folder, size, *arguments):
    """Runs the program with a file system of this size at folder/disk, and lists what it left there on stdout."""
    (folder / "disk").mkdir()
    private = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    mount = f"mount -t tmpfs -o size={size} none disk"
    if subprocess.run([*private, mount], cwd=folder, capture_output=True).returncode:
        pytest.skip("this machine allows no private mounts")
    script = f"{mount} && {shlex.join(command(*arguments))}; code=$?; ls disk; exit $code"
    return subprocess.run([*private, script], cwd=folder, capture_output=True, text=True, timeout=TIMEOUT_S)


@pytest.mark.parametrize(
    ("job", "size", "code", "cause"),
    [
        (kernel_job(items=600, tile=200), "1m", 73, "free space"),
        (kernel_job(items=600, tile=200, store=[]), "64k", 73, "free space"),
    ],
    ids=["matrix", "records"],
)
def test_disk_too_small(tmp_path, job, size, code, cause):
    done = on_small_disk(tmp_path, size, "run", write_job(tmp_path, job), "--output", "disk/result.h5")
    assert done.returncode == code and cause in error_of(done)
    assert set(done.stdout.split()) <= {PARTIAL}


@pytest.mark.parametrize(
    ("io", "ranks", "rank"),
    [("collective", 1, ""), ("collective", 3, ""), ("collective", 3, 1), ("independent", 3, 2)],
)
def test_disk_fills_during_the_run(tmp_path, io, ranks, rank):
    pairtile("run", write_job(tmp_path, kernel_job(seed=1)))
    earlier = (tmp_path / "result.h5").read_bytes()
    job = write_job(tmp_path, kernel_job(io=io))
    full = with_fault("full", after=8, rank=rank) | {"PAIRTILE_CHECKPOINT_SECONDS": "0"}
    message = error_of(pairtile("run", job, "--overwrite", ranks=ranks, code=74, env=full))
    assert PARTIAL in message and "No space left on device" in message
    assert (tmp_path / "result.h5").read_bytes() == earlier
    assert 0 < tiles_done(tmp_path / PARTIAL) < 36

    pairtile("run", job, "--overwrite")
    pairtile("run", job, "--output", tmp_path / "unbroken.h5")
    assert bits_of(tmp_path / "result.h5") == bits_of(tmp_path / "unbroken.h5")


def test_ranks_left_waiting_by_a_failed_write_are_aborted(tmp_path):
    """Open MPI's own choice of collective write fails on one rank only, and leaves the others inside it."""
    need_open_mpi()
    full = with_fault("full", after=8, rank=0) | {"OMPI_MCA_fcoll": "vulcan"}
    assert PARTIAL in error_of(pairtile("run", write_job(tmp_path, kernel_job()), ranks=3, code=74, env=full))
    assert leftovers(tmp_path) == [PARTIAL]


@pytest.mark.parametrize("ranks", [1, 2])
def test_first_write_fails(tmp_path, ranks):
    job = write_job(tmp_path, kernel_job())
    for file in (".draft", ".partial"):
        assert "No space left" in error_of(
            pairtile("run", job, ranks=ranks, code=74, env=with_fault("full", file=file))
        )
    assert "result.h5" not in leftovers(tmp_path)


def test_file_size_limit(tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (32 << 20, 32 << 20))  # MPI's own files need some room

    job = write_job(tmp_path, kernel_job(items=3000, tile=1000))
    assert "ulimit -f" in error_of(pairtile("run", job, code=73, preexec_fn=limit))
    assert leftovers(tmp_path) == []


def test_second_run_on_one_output_is_refused(tmp_path):
    job = write_job(tmp_path, kernel_job())
    first = subprocess.Popen(command("run", job), env=with_fault(signal.SIGSTOP, after=3), stderr=subprocess.DEVNULL)
    try:
        os.waitid(os.P_PID, first.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
        assert "another run" in error_of(pairtile("run", job, "--overwrite", ranks=2, code=73))
        assert "another run" in error_of(pairtile("run", job, code=73))
        pairtile("info", tmp_path / PARTIAL)
    finally:
        first.send_signal(signal.SIGCONT)
    wait_until(lambda: first.poll() is not None)
    assert first.returncode == 0 and leftovers(tmp_path) == ["result.h5"]
    pairtile("verify", tmp_path / "result.h5")


@pytest.mark.parametrize(
    "second",
    [
        ["job.json", "--output", "result.h5", "--set", "memory=1G"],
        ["job.json", "--output", "result.h5", "--dry-run"],
        ["job.json", "--output", "other.h5"],
        ["elsewhere/job.json", "--output", "result.h5"],
    ],
)
def test_ranks_given_different_arguments(tmp_path, second):
    (tmp_path / "elsewhere").mkdir()
    write_job(tmp_path, kernel_job())
    write_job(tmp_path / "elsewhere", kernel_job(seed=1))
    first = command("run", "job.json", "--output", "result.h5")
    both = ["mpirun", "-n", "1", *first, ":", "-n", "1", *command("run", *second)]
    done = subprocess.run(both, cwd=tmp_path, capture_output=True, text=True, timeout=TIMEOUT_S)
    assert done.returncode == 64 and "rank 1 was given another path or other options" in error_of(done)
    assert leftovers(tmp_path) == []


def test_bad_row_on_the_last_rank_alone(tmp_path):
    job = kernel_job()
    job["channels"][0]["train"][47, 2] = np.nan
    assert "47" in refused(tmp_path, job, 65, ranks=3)
    assert leftovers(tmp_path) == []


@pytest.mark.parametrize("output", ["job_0.npy", "link", "job.json"])
def test_output_that_is_an_input(tmp_path, output):
    job = write_job(tmp_path, kernel_job())
    (tmp_path / "link").symlink_to("job_1.npy")
    before = (tmp_path / output).read_bytes()
    assert "input" in error_of(pairtile("run", job, "--overwrite", "--output", output, cwd=tmp_path, code=73))
    assert (tmp_path / output).read_bytes() == before


@pytest.mark.parametrize(
    ("output", "cause"),
    [(".", "is a folder"), ("pipe", "a pipe"), ("no/a.h5", "No such file"), ("n" * 201, "too long")],
)
def test_output_that_cannot_be_a_file(tmp_path, output, cause):
    job = write_job(tmp_path, kernel_job())
    os.mkfifo(tmp_path / "pipe")
    assert cause in error_of(pairtile("run", job, "--overwrite", "--output", output, cwd=tmp_path, code=73))


def test_long_path_to_the_output(tmp_path):
    output = tmp_path / ("d" * 250) / ("n" * 200)
    output.parent.mkdir()
    pairtile("run", write_job(tmp_path, kernel_job(io_hints={"striping_factor": "2"})), "--output", output, ranks=2)
    pairtile("verify", output)


@pytest.mark.parametrize("name", ["result.h5", PARTIAL])
def test_strange_file_at_the_output_is_kept(tmp_path, name):
    (tmp_path / name).write_text("a thesis")
    assert "--overwrite" in error_of(pairtile("run", write_job(tmp_path, kernel_job()), code=73))
    assert (tmp_path / name).read_text() == "a thesis"


@pytest.mark.parametrize(
    ("job", "code", "cause"),
    [
        (kernel_job(items=1001, tile=1), 78, "1002001 stored tiles"),
        (kernel_job(items=2000, tile=2000, memory="8M"), 71, '"memory"'),
        (kernel_job(io_hints={"k" * 300: "1"}), 78, "io_hints"),
    ],
    ids=["tiles", "budget", "hint"],
)
def test_refused_before_any_work(tmp_path, job, code, cause):
    assert cause in refused(tmp_path, job, code)
    assert cause in refused(tmp_path, job, code, "--dry-run")
    assert leftovers(tmp_path) == []
