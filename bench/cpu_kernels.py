"""Whole kernel runs on the CPU: one thread beside scikit-learn and SciPy, many threads and ranks, and a tiny job."""

import json
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from measuring import CPUS, ONE_CPU, Row, histograms, mpirun, program, run_job, seconds_of, worst_error, write_job
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import chi2_kernel

PEER_ROWS = 200  # a peer's time for all rows is scaled up from these

Kernel = Callable[[Any, Any, float], Any]
PEERS: dict[str, tuple[str, Kernel]] = {
    "chi2": ("scikit-learn", lambda x, y, gamma: chi2_kernel(x, y, gamma=gamma)),
    "laplacian": ("SciPy", lambda x, y, gamma: np.exp(-gamma * cdist(x, y, "cityblock"))),
}


def job_on(folder: Path, rows: Any, kernel: str = "chi2", **settings: object) -> Path:
    np.save(folder / "rows.npy", rows)
    channels = [{"kernel": kernel, "train": "rows.npy"}]
    return write_job(folder, {"task": "kernel", "backend": "cpu", "channels": channels, **settings})


def one_thread_of(folder: Path, kernel: str, peers: bool) -> Iterator[Row]:
    rows, work = histograms(4000, 2000, 0), f"One CPU thread, {kernel}, 4000 × 2000"
    job = job_on(folder, rows, kernel, threads=1)
    run = min((run_job(job, launcher=ONE_CPU) for _ in range(3)), key=lambda run: run.seconds)
    with h5py.File(folder / "result.h5") as result:
        got, gamma = result["train"][:20], result["channels/gamma"][0]
    name, compute = PEERS[kernel]
    want = compute(rows[:20].astype(np.float64), rows.astype(np.float64), gamma)
    yield Row(work, "pairtile, whole run", run.seconds, "s", worst_error(got, want), run.stages)
    if peers:
        seconds = seconds_of(lambda: compute(rows[:PEER_ROWS], rows, gamma)) * len(rows) / PEER_ROWS
        error = worst_error(compute(rows[:20], rows, gamma), want)
        yield Row(work, name, seconds, "s", error, "computes both halves; given gamma; writes nothing")


def one_thread(folder: Path, peers: bool) -> Iterator[Row]:
    for kernel in PEERS:
        yield from one_thread_of(folder, kernel, peers)


def arithmetic_seconds(folder: Path, cpus: list[int]) -> float:
    """The job in the folder, once on each of these CPUs at the same time: their mean time in the stage `computing`."""
    run = [program("pairtile"), "run", str(folder / "job.json"), "--quiet", "--overwrite", "--output"]
    processes = [subprocess.Popen(["taskset", "-c", str(cpu), *run, folder / f"{cpu}.h5"]) for cpu in cpus]
    seconds = 0.0
    for cpu, process in zip(cpus, processes, strict=True):
        assert process.wait() == 0
        with h5py.File(folder / f"{cpu}.h5") as result:
            seconds += result["times/seconds"][list(result["times/stage"].asstr()).index("computing")] / len(cpus)
    return seconds


def all_cores(folder: Path, peers: bool) -> Iterator[Row]:
    """Busy cores slow each other down, so what they allow is measured, by separate jobs on a sixth of the items."""
    cores, work, rows = len(CPUS), "All CPU cores, chi2, 49,152 × 8192", histograms(49152, 8192, 0)
    job_on(folder, rows[: len(rows) // 6], threads=1)
    yield Row(work, "1 thread", 36 * arithmetic_seconds(folder, CPUS[-1:]), "s", note="arithmetic alone, scaled up")
    limit = 36 * arithmetic_seconds(folder, CPUS) / cores
    yield Row(work, f"what {cores} cores allow", limit, "s", note="the same, with every core busy")
    job = job_on(folder, rows)
    run = run_job(job, "--set", f"threads={cores}")
    yield Row(work, f"{cores} threads, whole run", run.seconds, "s", note=run.stages)
    for io in ("collective", "independent"):
        run = run_job(job, "--set", "threads=1", "--set", f"io={io}", launcher=mpirun(cores))
        yield Row(work, f"{cores} ranks, {io} writes, whole run", run.seconds, "s", note=run.stages)


def ranks(folder: Path, peers: bool) -> Iterator[Row]:
    job = job_on(folder, histograms(16384, 4096, 0), threads=1)
    for count in (2**power for power in range(len(CPUS).bit_length())):
        run = run_job(job, launcher=mpirun(count))
        yield Row(
            "CPU ranks of one thread, chi2, 16,384 × 4096", f"{count}, whole run", run.seconds, "s", note=run.stages
        )


def tiny_job(folder: Path, peers: bool) -> Iterator[Row]:
    job, work = job_on(folder, histograms(100, 100, 0)), "A 100-item job on the CPU"
    yield Row(work, "pairtile, whole run", min(run_job(job).seconds for _ in range(5)), "s")
    if peers:
        bare = seconds_of(lambda: subprocess.run(program("bench_mpi_init"), check=True), 5)
        yield Row(work, "a bare MPI_Init", bare, "s")


def small_call(folder: Path, peers: bool) -> Iterator[Row]:
    seconds = json.loads(subprocess.check_output([program("bench_core")]))
    note = f"the first in a process takes {1000 * seconds['first_s']:.1f} ms"
    yield Row(
        "a session and chi2, 100 items × 100 bins", "pairtile, C API", 1000 * seconds["median_s"], "ms", note=note
    )
