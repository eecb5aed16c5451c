"""Times whole runs of neighbours, clusters and the map on made-up frames, and spot-checks them in float64.

The *states* are a chain of 214 atoms that moves along 16 smooth modes. It hops between 150 states, whose shares of the
time fall off as 1 / rank, and wanders inside each with a memory of some 20 frames. Some states overlap. Every atom
also shakes by 0.25 Å along each axis, and every frame is turned and moved at random.

The *basin* has no structure that a search could use. Its frames are independent samples of the elastic network of a
compact chain of 214 atoms, with an RMSD of about 2.2 Å between them.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from measuring import CPUS, ONE_CPU, Row, run_job, write_job
from numpy.typing import NDArray
from scipy.signal import lfilter
from scipy.spatial.transform import Rotation
from scipy.stats import spearmanr

ATOMS, MODES, STATES = 214, 16, 150
STAY, MEMORY, SHAKE_ANGSTROM = 50, 0.95, 0.25  # frames a visit, and the correlation of one frame with the next
SPRING_ANGSTROM, BASIN_ANGSTROM = 13, 2.2  # the reach of a spring, and the root mean square of the RMSDs
CHUNK = 1000  # frames that a thread takes at once
NEAREST, CUTOFF_ANGSTROM = 10, 2.0
MIN_CLUSTER_SIZE, MIN_SAMPLES = 100, 10
CHECKED_ROWS, SLACK_ANGSTROM = 4, 1e-5

Frames = NDArray[np.float32]
Reals = NDArray[np.float64]
Indices = NDArray[np.int64]


def on_all_cores(function: Callable[[int], Any], count: int) -> list[Any]:
    with ThreadPoolExecutor(len(CPUS)) as pool:
        return list(pool.map(function, range(0, count, CHUNK)))


def write_frames(path: Path, count: int, chunk_of: Callable[[np.random.Generator], Frames]) -> None:
    """Each frame is turned and moved at random."""
    header_bytes = np.lib.format.open_memmap(path, "w+", "f", (count, ATOMS, 3)).offset  # type: ignore[no-untyped-call]

    def write_chunk(first: int) -> None:
        own = np.random.default_rng([0, first])
        frames = chunk_of(own) @ Rotation.random(CHUNK, own).as_matrix().astype("f")
        frames += own.normal(0, 5, (CHUNK, 1, 3)).astype("f")
        with path.open("r+b") as file:
            file.seek(header_bytes + first * frames[0].nbytes)
            file.write(frames[: count - first].tobytes())

    on_all_cores(write_chunk, count)


def make_frames(path: Path, count: int) -> None:
    random = np.random.default_rng(0)
    chain = np.cumsum(random.normal(0, 2.2, (ATOMS, 3)), axis=0)
    order = np.arange(1, MODES + 1)
    waves = np.sqrt(2) * np.cos(np.pi * order[:, None] * (np.arange(ATOMS) + 0.5) / ATOMS)
    directions = Rotation.random(MODES, random).apply([1, 0, 0])
    modes = (waves[:, :, None] * directions[:, None]).reshape(MODES, -1).astype(np.float32)  # each 1 Å before a fit
    states = random.normal(0, 1.8 / np.sqrt(order), (STATES, MODES))
    shares = 1 / np.arange(1, STATES + 1)

    def chunk_of(own: np.random.Generator) -> Frames:
        visited = own.choice(STATES, CHUNK // STAY, p=shares / shares.sum()).repeat(STAY)
        wander = lfilter([np.sqrt(1 - MEMORY**2)], [1, -MEMORY], own.normal(0, 0.7 / order, (CHUNK, MODES)), axis=0)
        frames = own.standard_normal((CHUNK, ATOMS, 3), np.float32) * np.float32(SHAKE_ANGSTROM) + chain.astype("f")
        frames += np.einsum("fm,mx->fx", (states[visited] + wander).astype("f"), modes).reshape(frames.shape)
        return np.asarray(frames, np.float32)

    write_frames(path, count, chunk_of)


def folded_chain() -> Reals:
    """Links of 3.8 Å. Each atom takes the most central of a few places that are clear of the others."""
    random, chain = np.random.default_rng(0), np.zeros((1, 3))
    while len(chain) < ATOMS:
        places = chain[-1] + Rotation.random(12, random).apply([3.8, 0, 0])
        clashes = np.count_nonzero(np.linalg.norm(places[:, None] - chain[:-1], axis=2) < 4.5, axis=1)
        chain = np.vstack([chain, places[np.argmin(100 * clashes + np.linalg.norm(places / [2, 1, 1], axis=1))]])
    return chain


def make_basin(path: Path, count: int) -> None:
    chain = folded_chain()
    bonds = chain[:, None] - chain
    squares = (bonds**2).sum(axis=2) + np.eye(ATOMS)
    hessian = -np.einsum("ij,ijk,ijl->ikjl", (squares < SPRING_ANGSTROM**2) / squares, bonds, bonds)
    hessian[np.arange(ATOMS), :, np.arange(ATOMS)] = -hessian.sum(axis=2)
    stiffness, vectors = np.linalg.eigh(hessian.reshape(3 * ATOMS, -1))
    modes = (vectors[:, 6:] / np.sqrt(stiffness[6:])).T  # the first six move it as a whole
    modes = (modes * BASIN_ANGSTROM * np.sqrt(ATOMS / 2) / np.linalg.norm(modes)).astype("f")

    def chunk_of(own: np.random.Generator) -> Frames:
        motion = own.standard_normal((CHUNK, len(modes)), np.float32) @ modes
        return np.asarray(chain + motion.reshape(CHUNK, ATOMS, 3), np.float32)

    write_frames(path, count, chunk_of)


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


def check_kcenters(result: h5py.File, frames: Path) -> str:
    labels, centers = result["clusters/label"][()], result["clusters/center"][()]
    rows = sample(len(labels))
    np.testing.assert_array_equal(labels[rows], exact_rows(frames, rows)[:, centers].argmin(axis=1))
    return f"{len(rows)} frames are with their nearest centre by float64"


def check_hdbscan(result: h5py.File, frames: Path) -> str:
    """A frame joins the tree at its least mutual reachability, which takes the rows of its nearest few to work out."""
    tree, labels, sizes = (result[f"clusters/{name}"][()] for name in ("linkage", "label", "size"))
    rows = sample(len(labels))
    for row, exact in zip(rows, exact_rows(frames, rows), strict=True):
        core, least = np.sort(exact)[MIN_SAMPLES - 1], np.inf
        for other in np.argsort(exact)[1:]:
            if max(core, exact[other]) >= least:
                break
            other_core = np.sort(exact_rows(frames, np.array([other]))[0])[MIN_SAMPLES - 1]
            least = min(least, max(core, other_core, exact[other]))
        np.testing.assert_allclose(tree[(tree[:, :2] == row).any(axis=1), 2], [least], rtol=0, atol=SLACK_ANGSTROM)
    return (
        f"{len(sizes)} clusters and {np.mean(labels < 0):.0%} noise; "
        f"{len(rows)} frames join the tree where float64 has them"
    )


Check = Callable[[h5py.File, Path], str]
Work = dict[str, tuple[dict[str, Any], Check]]  # by name: a job's keys, and the check of its result


def on_a_million(folder: Path, work: Work, kinds: Sequence[str] = ("states", "basin")) -> Iterator[Row]:
    """No peer can do these."""
    frames, count = folder / "frames.npy", 1_000_000
    job = {"task": "rmsd", "trajectories": frames.name, "backend": "cuda", "store": []}
    for kind in kinds:
        {"states": make_frames, "basin": make_basin}[kind](frames, count)
        for name, (keys, check) in work.items():
            run = run_job(write_job(folder, job | keys))
            with h5py.File(folder / "result.h5") as result:
                note = f"{check(result, frames)}; {run.peak_bytes / 1e9:.1f} GB of host memory; {run.stages}"
            what = f"{count:,} frames × {ATOMS} atoms, {kind}, {name}"
            yield Row(what, "pairtile, whole run", run.seconds, "s", note=note)


def million_frames(folder: Path, peers: bool) -> Iterator[Row]:
    gromos = {"clusters": {"method": "gromos", "cutoff": CUTOFF_ANGSTROM}}
    nearest = {"neighbors": {"k": NEAREST}}
    return on_a_million(folder, {"neighbors": (nearest, check_neighbors), "GROMOS": (gromos, check_clusters)})


def million_hdbscan(folder: Path, peers: bool) -> Iterator[Row]:
    keys = {"method": "hdbscan", "min_cluster_size": MIN_CLUSTER_SIZE, "min_samples": MIN_SAMPLES}
    return on_a_million(folder, {"HDBSCAN": ({"clusters": keys | {"allow_single_cluster": True}}, check_hdbscan)})


def million_kcenters(folder: Path, peers: bool) -> Iterator[Row]:
    kcenters = {"clusters": {"method": "kcenters", "k": 1000}}
    work: Work = {"map": ({"map": {}}, check_map), "1000 k-centers": (kcenters, check_kcenters)}
    return on_a_million(folder, work, ["states"])


def one_thread_neighbors(folder: Path, peers: bool) -> Iterator[Row]:
    frames, count = folder / "frames.npy", 20_000
    job = {"task": "rmsd", "trajectories": frames.name, "store": [], "neighbors": {"k": NEAREST}}
    for kind, make in {"states": make_frames, "basin": make_basin}.items():
        make(frames, count)
        run = run_job(write_job(folder, job | {"backend": "cpu", "threads": 1}), launcher=ONE_CPU)
        with h5py.File(folder / "result.h5") as result:
            note = f"{check_neighbors(result, frames)}; {run.stages}"
        what = f"One CPU thread, {count:,} frames × {ATOMS} atoms, {kind}, neighbors"
        yield Row(what, "pairtile, whole run", run.seconds, "s", note=note)


def hard_frames(folder: Path, peers: bool) -> Iterator[Row]:
    """Frames whose RMSD is lost in the rounding of the usual formula, or has no one best rotation."""
    count, random = 3000, np.random.default_rng(0)
    make_frames(folder / "frames.npy", count)
    usual = np.load(folder / "frames.npy")
    turns = Rotation.random(count, random).as_matrix()
    line = np.arange(ATOMS)[:, None] * [1.5, 0, 0] + random.normal(0, 0.3, (count, ATOMS, 1)) * [1, 0, 0]
    kinds = {
        "usual": usual,
        "all copies": usual[:1].repeat(count, axis=0),
        "one rigid body": usual[0].astype(float) @ turns,
        "one rigid body, in float32": (usual[0] @ turns).astype("f"),
        "linear": (line @ turns).astype("f"),
    }
    job = {"task": "rmsd", "trajectories": "frames.npy", "store": [], "neighbors": {"k": NEAREST}}
    seconds = {}
    for kind, frames in kinds.items():
        np.save(folder / "frames.npy", frames)
        seconds[kind] = min(run_job(write_job(folder, job)).seconds for _ in range(2))
        note = f"{seconds[kind] / seconds['usual']:.1f} times the usual"
        yield Row(f"neighbours of {count} frames, {kind}", "pairtile, whole run", seconds[kind], "s", note=note)
