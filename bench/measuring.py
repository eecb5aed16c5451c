"""What the benchmarks share: a row of the table, made-up inputs, and ways to time things."""

import json
import os
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parents[1]
CPUS = sorted(os.sched_getaffinity(0))


@dataclass
class Row:
    work: str
    who: str
    value: float
    unit: str
    error: float | None = None  # the largest against float64: a share of the largest entry, or Å for an RMSD
    note: str = ""


def program(name: str) -> str:
    """A built program: from the folder $PAIRTILE_BIN, or else from build/."""
    default = ROOT / "build" / ("" if name == "pairtile" else "bench")
    return str(Path(os.environ.get("PAIRTILE_BIN", default), name))


def histograms(rows: int, bins: int, seed: int) -> NDArray[np.float32]:
    """Uniform values, with half the bins empty."""
    return np.maximum(0, 2 * np.random.default_rng(seed).random((rows, bins), np.float32) - 1)


def write_job(folder: Path, job: dict[str, Any]) -> Path:
    path = folder / "job.json"
    path.write_text(json.dumps({"output": "result.h5"} | job))
    return path


def seconds_of(function: Callable[[], object], repeats: int = 1) -> float:
    """The best time of some calls."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return min(times)


@dataclass
class Run:
    seconds: float  # from start to exit
    peak_bytes: int  # of resident host memory, or this script's own if that is more
    stages: str  # as the program reports them


def run_job(job: Path, *flags: str, launcher: Sequence[str] = ()) -> Run:
    """Runs a job afresh, into result.h5 beside it unless it says otherwise."""
    job.with_name("result.h5").unlink(missing_ok=True)
    os.sync()
    command = [*launcher, program("pairtile"), "run", str(job), "--overwrite", *flags]
    start = time.perf_counter()
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr
        log = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(log)
    stages = log.partition("time by stage: ")[2].partition("\n")[0]
    return Run(time.perf_counter() - start, usage.ru_maxrss * 1024, stages)


def mpirun(ranks: int) -> list[str]:
    return ["mpirun", "-n", str(ranks), "--bind-to", "none"]


ONE_CPU = ["taskset", "--cpu-list", str(CPUS[-1])]


def plain_write_seconds(folder: Path, size: int) -> float:
    """Writing and syncing as many bytes to the same disk: the floor under a run that stores its matrix."""
    block, path = os.urandom(16 << 20), folder / "plain"
    os.sync()
    start = time.perf_counter()
    with path.open("wb", buffering=0) as file:
        for _ in range(0, size, len(block)):
            file.write(block)
        os.fsync(file.fileno())
    seconds = time.perf_counter() - start
    path.unlink()
    return seconds


def worst_error(got: Any, want: Any) -> float:
    return float(np.abs(np.asarray(got, np.float64) - want).max() / np.abs(want).max())
