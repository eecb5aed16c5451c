"""Automatic symmetry on the 1656 heavy atoms of adenylate kinase, from $PAIRTILE_TEST_DATA (see tests/README.md)."""

import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

import h5py
import numpy as np
from measuring import ROOT, Row, program, run_job, write_job
from rmsd import tile_row
from trajectories import cpu_seconds

DATA = Path(os.environ.get("PAIRTILE_TEST_DATA", ROOT / "tests" / "public")).resolve()
TRAJECTORY, TOPOLOGY, FRAMES, ATOMS = DATA / "adk_dims.dcd", DATA / "adk.psf", 98, 3341
JOB = {"task": "rmsd", "topology": str(TOPOLOGY), "select": "heavy"}


def has_data() -> bool:
    if not TRAJECTORY.exists():
        print(f"skipped symmetry: there is no {TRAJECTORY}", file=sys.stderr)
    return TRAJECTORY.exists()


def write_shaken_frames(path: Path, count: int) -> None:
    """Copies of the trajectory's frames, each coordinate moved by up to 0.5 Å."""
    records = np.fromfile(TRAJECTORY, "<f4")[-FRAMES * 3 * (ATOMS + 2) :].reshape(FRAMES, 3, ATOMS + 2)
    frames = records[:, :, 1:-1].transpose(0, 2, 1)[np.arange(count) % FRAMES]
    np.save(path, frames + np.random.default_rng(0).random(frames.shape, np.float32) - 0.5)


def all_pairs(folder: Path, peers: bool) -> Iterator[Row]:
    backend, frames = "cuda", 12000
    for mode, words in (("plain", "no symmetry"), ("groups", "110 swaps")):
        yield tile_row(f"GPU, RMSD arithmetic, 1656 atoms, {words}", backend, 4096, 1656, 1, 4096, mode)
    if not has_data():
        return
    write_shaken_frames(folder / "frames.npy", frames)
    job = JOB | {"trajectories": "frames.npy", "backend": backend}
    work = f"GPU, RMSD, {frames:,} frames × 1656 heavy atoms, stored"
    plain = run_job(write_job(folder, job))
    yield Row(work, "pairtile, whole run, no symmetry", plain.seconds, "s", note=plain.stages)
    run = run_job(write_job(folder, job | {"symmetry": "auto"}))
    with h5py.File(folder / "result.h5") as result:
        got = result["rmsd"][:500, :2]
    first = {"frames": {"stop": 500}, "reference": {"trajectories": "frames.npy", "frames": {"stop": 2}}}
    run_job(write_job(folder, job | first | {"symmetry": "auto", "backend": "reference", "precision": "float64"}))
    with h5py.File(folder / "result.h5") as result:
        error = float(np.abs(got - result["rmsd"][()]).max())
    yield Row(work, "pairtile, whole run, automatic symmetry", run.seconds, "s", error, run.stages)


def against_one(folder: Path, copies: int, peers: bool) -> Iterator[Row]:
    work = f"One CPU thread, RMSD with symmetry, {copies * FRAMES:,} frames × 1656 heavy atoms against one"
    keys = {"trajectories": [str(TRAJECTORY)] * copies, "symmetry": "auto", "backend": "cpu", "threads": 1}
    job = write_job(folder, JOB | keys | {"reference": {"trajectories": str(TRAJECTORY), "frames": {"stop": 1}}})
    yield Row(work, "pairtile, whole run", cpu_seconds(folder, program("pairtile"), "run", job), "s")
    if not peers:
        return
    with h5py.File(folder / "result.h5") as result:
        ours = result["rmsd"][:, 0]
    script = f"parm {TOPOLOGY}\n" + f"trajin {TRAJECTORY}\n" * copies + "symmrmsd !@H= first out a.dat\nrun\n"
    seconds = cpu_seconds(folder, "cpptraj", answers=script)
    difference = np.abs(np.loadtxt(folder / "a.dat")[:, 1] - ours).max()
    yield Row(work, "cpptraj symmrmsd", seconds, "s", note=f"differs from pairtile by {difference:.0e} Å")


def one_reference(folder: Path, peers: bool) -> Iterator[Row]:
    """Times are CPU seconds. The short run shows what starting costs."""
    if peers and not shutil.which("cpptraj"):
        print("skipped cpptraj: it is not on the PATH", file=sys.stderr)
        peers = False
    if has_data():
        yield from against_one(folder, 1, peers)
        yield from against_one(folder, 200, peers)
