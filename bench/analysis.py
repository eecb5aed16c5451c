#!/usr/bin/env python3
"""Times whole runs of neighbours, GROMOS clusters and the map on made-up frames, and spot-checks them in float64.

The frames are a chain of 214 atoms that moves along 16 smooth modes. It hops between 150 states, whose shares of the
time fall off as 1 / rank, and wanders inside each with a memory of some 20 frames. Some states overlap. Every atom
also shakes by 0.25 Å along each axis, and every frame is turned and moved at random.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray
from scipy.signal import lfilter
from scipy.spatial.transform import Rotation
from scipy.stats import spearmanr

PAIRTILE = os.environ.get("PAIRTILE", str(Path(__file__).resolve().parents[1] / "build" / "pairtile"))
ATOMS, MODES, STATES = 214, 16, 150
STAY, MEMORY, SHAKE_ANGSTROM = 50, 0.95, 0.25  # frames a visit, and the correlation of one frame with the next
CHUNK = 1000  # frames that a thread takes at once
NEAREST, CUTOFF_ANGSTROM = 10, 2.0
CHECKED_ROWS, SLACK_ANGSTROM = 4, 1e-5

Reals = NDArray[np.float64]
Indices = NDArray[np.int64]


@dataclass
class Measurement:
    seconds: float
    peak_bytes: int  # of the run's resident host memory
    stages: str  # as the program reports them
    finding: str


def on_all_cores(function: Callable[[int], Any], count: int) -> list[Any]:
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return list(pool.map(function, range(0, count, CHUNK)))


def make_frames(path: Path, count: int, seed: int = 0) -> None:
    random = np.random.default_rng(seed)
    chain = np.cumsum(random.normal(0, 2.2, (ATOMS, 3)), axis=0)
    order = np.arange(1, MODES + 1)
    waves = np.sqrt(2) * np.cos(np.pi * order[:, None] * (np.arange(ATOMS) + 0.5) / ATOMS)
    directions = Rotation.random(MODES, random).apply([1, 0, 0])
    modes = (waves[:, :, None] * directions[:, None]).reshape(MODES, -1).astype(np.float32)  # each 1 Å before a fit
    states = random.normal(0, 1.8 / np.sqrt(order), (STATES, MODES))
    shares = 1 / np.arange(1, STATES + 1)
    header_bytes = np.lib.format.open_memmap(path, "w+", "f", (count, ATOMS, 3)).offset  # type: ignore[no-untyped-call]

    def write_chunk(first: int) -> None:
        own = np.random.default_rng([seed, first])
        visited = own.choice(STATES, CHUNK // STAY, p=shares / shares.sum()).repeat(STAY)
        wander = lfilter([np.sqrt(1 - MEMORY**2)], [1, -MEMORY], own.normal(0, 0.7 / order, (CHUNK, MODES)), axis=0)
        frames = own.standard_normal((CHUNK, ATOMS, 3), np.float32) * np.float32(SHAKE_ANGSTROM) + chain.astype("f")
        frames += np.einsum("fm,mx->fx", (states[visited] + wander).astype("f"), modes).reshape(frames.shape)
        frames = frames @ Rotation.random(CHUNK, own).as_matrix().astype("f") + own.normal(0, 5, (CHUNK, 1, 3)).astype(
            "f"
        )
        with path.open("r+b") as file:
            file.seek(header_bytes + first * frames[0].nbytes)
            file.write(frames[: count - first].tobytes())

    on_all_cores(write_chunk, count)


def exact_rows(path: Path, rows: Indices) -> Reals:
    """The RMSD of some frames against all, by Kabsch's singular values."""

    def centred(which: slice | Indices) -> Reals:
        frames = np.array(np.load(path, mmap_mode="r")[which], np.float64)
        frames -= frames.mean(axis=1, keepdims=True)
        return frames

    mine = centred(rows)

    def against(first: int) -> Reals:
        others = centred(slice(first, first + CHUNK))
        covariances = mine.transpose(0, 2, 1)[:, None] @ others
        singular = np.linalg.svd(covariances, compute_uv=False)
        singular[..., 2] *= np.sign(np.linalg.det(covariances))
        squares = (mine**2).sum((1, 2))[:, None] + (others**2).sum((1, 2)) - 2 * singular.sum(2)
        rmsd: Reals = np.sqrt(np.maximum(squares, 0) / ATOMS)
        return rmsd

    return np.hstack(on_all_cores(against, len(np.load(path, mmap_mode="r"))))


def sample(count: int) -> Indices:
    return np.linspace(0, count - 1, CHECKED_ROWS).astype(np.int64)


def check_neighbors(result: h5py.File, frames: Path) -> str:
    index, distance = result["neighbors/rmsd/index"], result["neighbors/rmsd/distance"]
    rows = sample(len(index))
    for row, exact in zip(rows, exact_rows(frames, rows), strict=True):
        exact[row] = np.inf
        nearest = np.argsort(exact, kind="stable")[:NEAREST]
        np.testing.assert_array_equal(index[row], nearest)
        np.testing.assert_allclose(distance[row], exact[nearest], rtol=0, atol=SLACK_ANGSTROM)
    return f"the {NEAREST} nearest of {len(rows)} rows agree with float64"


def check_clusters(result: h5py.File, frames: Path) -> str:
    labels, centers, sizes = (result[f"clusters/{name}"][()] for name in ("label", "center", "size"))
    assert np.all(np.diff(sizes) <= 0), "a cluster is larger than the one before"
    clusters = sample(len(centers))
    for cluster, exact in zip(clusters, exact_rows(frames, centers[clusters]), strict=True):
        np.testing.assert_array_equal(labels == cluster, (exact < CUTOFF_ANGSTROM) & (labels >= cluster))
    return (
        f"{len(centers)} clusters at {CUTOFF_ANGSTROM} Å, the largest of {sizes[0]}; "
        f"the members of {len(clusters)} agree with float64"
    )


def check_map(result: h5py.File, frames: Path) -> str:
    xy = result["map/xy"][()]
    rows = sample(len(xy))
    on_map = np.linalg.norm(xy[rows, None] - xy, axis=2)
    correlation = spearmanr(on_map.ravel(), exact_rows(frames, rows).ravel())[0]
    return f"Spearman correlation {correlation:.3f} with the RMSD, over {len(rows)} rows"


WORK: dict[str, tuple[dict[str, Any], Callable[[h5py.File, Path], str]]] = {
    "neighbors": ({"k": NEAREST}, check_neighbors),
    "clusters": ({"method": "gromos", "cutoff": CUTOFF_ANGSTROM}, check_clusters),
    "map": ({}, check_map),
}


def measure(work: str, frames: Path, backend: str = "auto") -> Measurement:
    """One whole run on one rank, from start to exit, with its result beside the frames."""
    settings, check = WORK[work]
    job, output, log = (frames.with_name(work + suffix) for suffix in (".json", ".h5", ".log"))
    keys = {"task": "rmsd", "trajectories": frames.name, "backend": backend, "store": [], "output": output.name}
    job.write_text(json.dumps(keys | {work: settings}))
    with log.open("w") as file:
        start = time.perf_counter()
        process = subprocess.Popen([PAIRTILE, "run", job, "--overwrite"], stderr=file)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(log.read_text())
    stages = log.read_text().partition("time by stage: ")[2].partition("\n")[0]
    with h5py.File(output) as result:
        return Measurement(seconds, usage.ru_maxrss * 1024, stages, check(result, frames))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--work", nargs="+", choices=list(WORK), default=list(WORK), help="default: all")
    parser.add_argument("--frames", type=int, default=1_000_000, metavar="N", help="default %(default)s")
    parser.add_argument("--backend", default="auto")
    parser.add_argument("--scratch", type=Path, help="folder with room for the frames, 2.6 kB each")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=arguments.scratch) as folder:
        frames = Path(folder, "frames.npy")
        start = time.perf_counter()
        make_frames(frames, arguments.frames)
        print(f"{arguments.frames} frames × {ATOMS} atoms, made in {time.perf_counter() - start:.1f} s", flush=True)
        for work in arguments.work:
            run = measure(work, frames, arguments.backend)
            print(f"{work}: {run.seconds:.1f} s, {run.peak_bytes / 1e9:.2f} GB of host memory")
            print(f"  {run.stages}\n  {run.finding}", flush=True)


if __name__ == "__main__":
    main()
