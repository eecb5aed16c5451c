"""Gzipped text that unpacks to far more than it takes: counting it can be stopped, and a line keeps to the budget."""

import contextlib
import gzip
import os
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from support import TIMEOUT_S, command, pairtile, read_result, refused, wait_until, write_job
from table_jobs import BAD_DATA, job_of, linear

STOPPED = 75


def write_repeated(path, block, times, top=b""):
    path.write_bytes(gzip.compress(top) + gzip.compress(block) * times)
    return path.name


def table_with_bad_end(folder):
    """4 GB of rows. A run that counts them to the end fails there."""
    name = write_repeated(folder / "x.csv.gz", (b"0.5," * 255 + b"1\n") * 4096, 1024)
    with open(folder / name, "ab") as file:
        file.write(gzip.compress(b"\0"))
    return name


def ranks_of(job):
    """The processes of a job, by their rank, once they catch SIGUSR1."""
    ranks = {}
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            words = (process / "cmdline").read_bytes().split(b"\0")
            if words[1:3] == [b"run", bytes(job)]:
                caught = int((process / "status").read_text().split("SigCgt:")[1].split()[0], 16)
                if caught >> (signal.SIGUSR1 - 1) & 1:
                    environment = set((process / "environ").read_bytes().split(b"\0"))
                    is_second = bool(environment & {b"OMPI_COMM_WORLD_RANK=1", b"PMI_RANK=1"})
                    ranks[int(is_second)] = int(process.name)
    return ranks


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_signal_stops_the_counting_even_on_a_rank_that_waits(tmp_path, ranks):
    job = write_job(tmp_path, job_of(linear(table_with_bad_end(tmp_path))))
    with subprocess.Popen(command("run", job, ranks=ranks), stderr=subprocess.PIPE, text=True) as process:
        wait_until(lambda: len(ranks_of(job)) == ranks)
        os.kill(ranks_of(job)[ranks - 1], signal.SIGUSR1)
        printed = process.communicate(timeout=TIMEOUT_S)[1]
    assert process.returncode == STOPPED and "while counting" in printed


def test_the_time_limit_stops_the_counting(tmp_path):
    job = write_job(tmp_path, job_of(linear(table_with_bad_end(tmp_path))))
    assert "while counting" in pairtile("run", job, "--time-limit", "0.001", code=STOPPED, ranks=2).stderr


def test_the_run_after_such_a_stop_gets_further(tmp_path):
    row = b"2" + b",0" * (1 << 15) + b"\n"
    source = {"file": write_repeated(tmp_path / "x.csv.gz", row, 300), "columns": ":2"}
    job = write_job(tmp_path, job_of(linear(source), tile=200))
    assert "while counting" in pairtile("run", job, "--time-limit", "0.001", code=STOPPED).stderr
    assert "result.h5.partial" in pairtile("run", job, "--time-limit", "0.001", code=STOPPED).stderr
    assert "resuming" in pairtile("run", job).stderr
    np.testing.assert_array_equal(read_result(tmp_path / "result.h5")["train"], np.full((300, 300), 4))
    assert [path.name for path in tmp_path.glob("result*")] == ["result.h5"]


@pytest.mark.parametrize(("name", "key"), [("x.csv.gz", "train"), ("x.svm.gz", "train"), ("x.gz", "test_columns")])
def test_a_line_of_4_gb_is_refused_within_the_budget(tmp_path, name, key):
    source = write_repeated(tmp_path / name, b"1," * (1 << 21), 1024)
    job = job_of(linear(source)) if key == "train" else job_of(linear(np.eye(2), test=np.eye(2)), test_columns=source)
    path = write_job(tmp_path, job | {"memory": "128M"})
    done = subprocess.run(["time", "-qf", "%M", *command("run", path)], capture_output=True, text=True)
    assert done.returncode == BAD_DATA and "line 1 is longer than 64 MiB" in done.stderr
    if b"libasan" not in Path(command()[0]).read_bytes():
        assert int(done.stderr.split()[-1]) < 128 << 10


@pytest.mark.parametrize("suffix", ["pdb", "gro", "xyz", "psf", "prmtop", "ndx"])
def test_a_molecular_file_with_a_line_of_4_gb_is_refused(tmp_path, suffix):
    name = write_repeated(tmp_path / f"x.{suffix}.gz", b"1 " * (1 << 21), 1024)
    keys = {"select": {"file": name, "group": "all"}} if suffix == "ndx" else {"topology": name}
    job = {"task": "rmsd", "trajectories": np.eye(3)[None]} | keys
    assert "line 1 is longer than 16 MiB; check that the file" in refused(tmp_path, job, BAD_DATA)
