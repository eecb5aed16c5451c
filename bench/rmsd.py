"""All-pairs RMSD beside MDTraj: the arithmetic alone, a whole run on one CPU thread, and the collective variable.

The frames are those of bench_rmsd in kind: a compact chain, shaken by a few Å and turned. Errors are in Å.
"""

import json
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from measuring import CPUS, ONE_CPU, Row, plain_write_seconds, program, run_job, seconds_of, write_job
from numpy.typing import NDArray
from scipy.signal import lfilter
from scipy.spatial.transform import Rotation

PEER_ROWS, CHECKED_ROWS = 200, 4  # a peer's time for all rows is scaled up from the first
TOLERANCE_ANGSTROM = 0.01  # for the fast measure
MODES = {"unfitted": "no fit", "apart": "fit on half the atoms", "symmetry": "8 permutations"}

Frames = NDArray[np.float32]


def chains(frames: int, atoms: int) -> Frames:
    random = np.random.default_rng(0)
    chain = lfilter([1], [1, -0.98], random.uniform(-3.8, 3.8, (atoms, 3)), axis=0)
    turns = Rotation.random(frames, random).as_matrix()
    return np.asarray((chain + random.uniform(0, 4, (frames, atoms, 3))) @ turns, np.float32)


def error_of(rows: Any, xyz: Frames) -> float:
    """The worst of a matrix's first rows against Kabsch's method in float64."""
    centred = xyz - xyz.mean(axis=1, keepdims=True, dtype=np.float64)
    worst = 0.0
    for frame, got in zip(centred, rows, strict=False):
        u, _, vt = np.linalg.svd(centred.transpose(0, 2, 1) @ frame)
        u[:, :, 2] *= np.sign(np.linalg.det(u @ vt))[:, None]
        want = np.sqrt(np.square(centred @ (u @ vt) - frame).sum(axis=2).mean(axis=1))
        worst = max(worst, float(np.abs(got - want).max()))
    return worst


def mdtraj_rate(xyz: Frames, parallel: bool) -> tuple[float, float]:
    """MDTraj's pairs a second on frames that are in memory and centred, and its error."""
    import mdtraj

    trajectory = mdtraj.Trajectory(xyz / 10, None)
    trajectory.center_coordinates()

    def rows(count: int) -> list[Any]:
        return [10 * mdtraj.rmsd(trajectory, trajectory, i, parallel=parallel, precentered=True) for i in range(count)]

    return PEER_ROWS * len(xyz) / seconds_of(lambda: rows(PEER_ROWS), 3), error_of(rows(CHECKED_ROWS), xyz)


def report_of(name: str, *arguments: object) -> Any:
    return json.loads(subprocess.run([program(name), *map(str, arguments)], check=True, stdout=subprocess.PIPE).stdout)


def tile_row(work: str, *arguments: object) -> Row:
    report = report_of("bench_rmsd", *arguments)
    return Row(work, f"pairtile, {report['device']}", report["pairs_per_s"], "pairs/s", report["error"])


def arithmetic(backend: str, frames: int, threads: int, peers: bool) -> Iterator[Row]:
    """On a GPU, the peer gets all the host's cores."""
    where = "GPU" if backend == "cuda" else "One CPU thread"
    for atoms in (32, 214, 1000, 3341):
        work = f"{where}, RMSD arithmetic, {atoms} atoms"
        yield tile_row(work, backend, frames, atoms)
        yield tile_row(f"{work}, fast", backend, frames, atoms, 1, frames, "plain", TOLERANCE_ANGSTROM)
        if peers:
            rate, error = mdtraj_rate(chains(frames, atoms), parallel=threads > 1)
            yield Row(work, "MDTraj" + (f", {threads} cores" if threads > 1 else ""), rate, "pairs/s", error)
    for mode, words in MODES.items():
        work = f"{where}, RMSD arithmetic, 214 atoms, {words}"
        yield tile_row(work, backend, frames, 214, 1, frames, mode)
        if mode != "apart":
            yield tile_row(f"{work}, fast", backend, frames, 214, 1, frames, mode, TOLERANCE_ANGSTROM)
    yield tile_row(f"{where}, RMSD arithmetic, 214 atoms, one row", backend, 25 * frames, 214, 1, 1)


def on_gpu(folder: Path, peers: bool) -> Iterator[Row]:
    yield from arithmetic("cuda", 8192, len(CPUS), peers)
    report = report_of("bench_variable", 214)
    work = "GPU, one graph replay of the variable, 214 atoms, 8 permutations"
    note = f"{report['waited_us']} µs if the host waits for each"
    yield Row(work, "pairtile", report["queued_us"], "µs", report["error"], note)


def whole_run(folder: Path, peers: bool) -> Iterator[Row]:
    xyz, work = chains(8000, 214), "One CPU thread, RMSD, 8000 frames × 214 atoms"
    np.save(folder / "frames.npy", xyz)
    job = write_job(folder, {"task": "rmsd", "trajectories": "frames.npy", "backend": "cpu", "threads": 1})
    run = min((run_job(job, launcher=ONE_CPU) for _ in range(3)), key=lambda run: run.seconds)
    with h5py.File(folder / "result.h5") as result:
        error, size = error_of(result["rmsd"][:CHECKED_ROWS], xyz), result["rmsd"].nbytes
    yield Row(work, "pairtile, whole run", run.seconds, "s", error, run.stages)
    if peers:
        rate, error = mdtraj_rate(xyz, parallel=False)
        yield Row(work, "MDTraj", len(xyz) ** 2 / rate, "s", error, "all rows, precentered; reads and writes nothing")
        yield Row(work, "the disk", plain_write_seconds(folder, size), "s", note="writing and syncing as many bytes")


def on_one_thread(folder: Path, peers: bool) -> Iterator[Row]:
    yield from arithmetic("cpu", 1024, 1, peers)
    yield from whole_run(folder, peers)


def stored_matrix(folder: Path, peers: bool) -> Iterator[Row]:
    xyz, work = chains(60000, 214), "GPU, RMSD, 60,000 frames × 214 atoms, stored"
    np.save(folder / "frames.npy", xyz)
    run = run_job(write_job(folder, {"task": "rmsd", "trajectories": "frames.npy", "backend": "cuda"}))
    with h5py.File(folder / "result.h5") as result:
        error, size = error_of(result["rmsd"][:1], xyz), result["rmsd"].nbytes
    (folder / "result.h5").unlink()
    yield Row(work, "pairtile, whole run", run.seconds, "s", error, run.stages)
    if peers:
        yield Row(work, "a plain write and sync", plain_write_seconds(folder, size), "s", note=f"{size / 1e9:.1f} GB")
