"""Whole kernel runs on the CPU: one thread beside scikit-learn and SciPy, many threads and ranks, and a tiny job."""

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


def scaling(folder: Path, peers: bool) -> Iterator[Row]:
    """The host's cores slow each other down, so the limit is measured: that many one-thread jobs at once."""
    cores, work = len(CPUS), "CPU scaling, chi2, 8192 × 24,576"
    job = job_on(folder, histograms(8192, 24576, 0), tile=512)
    alone = run_job(job, "--set", "threads=1", launcher=ONE_CPU)
    yield Row(work, "1 thread", alone.seconds, "s", note=alone.stages)
    run = run_job(job, "--set", f"threads={cores}", "--set", "tile=2048")
    yield Row(work, f"{cores} threads", run.seconds, "s", note=run.stages)
    for ranks in sorted({min(4, cores), cores}):
        run = run_job(job, "--set", "threads=1", launcher=mpirun(ranks))
        yield Row(work, f"{ranks} ranks", run.seconds, "s", note=run.stages)
    if peers:
        small = job_on(folder, histograms(2048, 24576, 0), threads=1, tile=512)

        def copies(cpus: list[int]) -> None:
            run = [program("pairtile"), "run", str(small), "--quiet", "--overwrite", "--output"]
            processes = [subprocess.Popen(["taskset", "-c", str(cpu), *run, folder / f"{cpu}.h5"]) for cpu in cpus]
            assert not any([process.wait() for process in processes])

        slowdown = seconds_of(lambda: copies(CPUS)) / seconds_of(lambda: copies(CPUS[-1:]))
        note = f"{cores} separate jobs at once each took {slowdown:.2f}× as long as one alone"
        yield Row(work, "the cores' limit", alone.seconds * slowdown / cores, "s", note=note)


def tiny_job(folder: Path, peers: bool) -> Iterator[Row]:
    job, work = job_on(folder, histograms(100, 100, 0)), "A 100-item job on the CPU"
    yield Row(work, "pairtile, whole run", min(run_job(job).seconds for _ in range(5)), "s")
    if peers:
        bare = seconds_of(lambda: subprocess.run(program("bench_mpi_init"), check=True), 5)
        yield Row(work, "a bare MPI_Init", bare, "s")


def memory(folder: Path, peers: bool) -> Iterator[Row]:
    for items, bins in ((20000, 2000), (46341, 64)):
        run = run_job(job_on(folder, histograms(items, bins, 0), memory="256M"))
        yield Row('Peak memory with "memory": "256M"', f"{items:,} items × {bins} bins", run.peak_bytes / 1e6, "MB")
