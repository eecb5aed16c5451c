"""Sparse rows, beside scikit-learn on a CPU and cuSPARSE on a GPU, and the nearest of a million fingerprints.

The made-up rows are counts of 200 to 400 different words each, drawn by Zipf's law from 2²⁰. The real ones count the
words of this machine's manual pages in 2²⁰ hashed columns, or are the .npz file that $PAIRTILE_TEXTS names.
"""

import gzip
import json
import os
import resource
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from measuring import ONE_CPU, Row, program, run_job, seconds_of, worst_error, write_job
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.metrics.pairwise import cosine_similarity

ROWS, COLUMNS, PEER_ROWS, TILE = 20_000, 2**20, 1000, 8192
FINGERPRINTS, BITS, K = 1_000_000, 2048, 5


def zipf(rows: int = ROWS) -> Any:
    random = np.random.default_rng(0)
    shares, column_of = np.cumsum(1 / np.arange(1, COLUMNS + 1)), random.permutation(COLUMNS)
    indices, data, lengths = [], [], random.integers(200, 401, rows)
    for length in lengths:
        words = np.searchsorted(shares, random.random(700) * shares[-1])
        end = np.sort(np.unique(words, return_index=True)[1])[length - 1] + 1
        columns, counts = np.unique(column_of[words[:end]], return_counts=True)
        indices.append(columns)
        data.append(counts)
    arrays = np.concatenate(data).astype(np.float32), np.concatenate(indices), np.cumsum([0, *lengths])
    return sparse.csr_matrix(arrays, (rows, COLUMNS))


def manual_pages() -> Any:
    if "PAIRTILE_TEXTS" in os.environ:
        return sparse.load_npz(os.environ["PAIRTILE_TEXTS"])
    pages = sorted(page for page in Path("/usr/share/man").glob("man*/*.gz") if not page.is_symlink())
    words = HashingVectorizer(n_features=COLUMNS, alternate_sign=False, norm=None, dtype=np.float32)
    return words.transform(gzip.decompress(page.read_bytes()).decode(errors="replace") for page in pages)


def collections() -> Iterator[tuple[str, Any]]:
    for name, rows in ("Zipf", zipf()), ("manual pages", manual_pages()):
        yield f"{name}, {rows.shape[0]} rows of {rows.nnz // rows.shape[0]}", rows


def job_on(folder: Path, kernel: str, backend: str, **keys: Any) -> Path:
    channel = {"kernel": kernel, "train": "rows.npz"} | keys.pop("channel", {})
    return write_job(folder, {"task": "kernel", "backend": backend, "channels": [channel], **keys})


def cpu_seconds_of_children() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def one_thread(folder: Path, peers: bool) -> Iterator[Row]:
    """Whole runs in CPU time, which leaves out the wait for the disk. The peer's is scaled up from some of the rows."""
    for name, rows in collections():
        sparse.save_npz(folder / "rows.npz", rows, compressed=False)
        for kernel in "cosine", "chi2", "intersection":
            start = cpu_seconds_of_children()
            run = run_job(job_on(folder, kernel, "cpu"), launcher=ONE_CPU)
            seconds, error = cpu_seconds_of_children() - start, None
            if kernel == "cosine":
                with h5py.File(folder / "result.h5") as result:
                    error = worst_error(
                        result["train"][:50], cosine_similarity(rows[:50].astype(float), rows.astype(float))
                    )
            yield Row(
                f"{kernel}, {name}", "pairtile", seconds, "s", error, f"{run.seconds:.1f} s by the clock; {run.stages}"
            )
        if peers:
            times = []
            for part in rows[:1], rows[:: rows.shape[0] // PEER_ROWS][:PEER_ROWS]:
                start = time.process_time()
                cosine_similarity(part, rows)
                times.append(time.process_time() - start)
            yield Row(
                f"cosine, {name}", "scikit-learn", times[0] + (times[1] - times[0]) * rows.shape[0] / PEER_ROWS, "s"
            )


def memory(folder: Path, peers: bool) -> Iterator[Row]:
    """GNU time starts each run, so that this script's own memory does not count."""
    rows = zipf()
    for count, bits in (ROWS, 20), (ROWS, 30), (ROWS // 2, 30):
        part = rows[:count]
        arrays = part.data, part.indices << (bits - 20), part.indptr
        sparse.save_npz(folder / "rows.npz", sparse.csr_matrix(arrays, (count, 2**bits)), compressed=False)
        timed = ["/usr/bin/time", "--format=%M", f"--output={folder / 'peak'}"]
        run_job(job_on(folder, "cosine", "cpu", store=[], neighbors={"k": K}), launcher=timed)
        peak = int((folder / "peak").read_text()) / 1024
        yield Row(f"cosine neighbours, {part.nnz} values in 2^{bits} columns", "pairtile", peak, "MiB")


def cusparse_seconds(x: Any, y: Any) -> Iterator[tuple[str, float]]:
    """x yᵀ as a dense tile, from operands on the device, by each of cuSPARSE's two products, in its best pieces."""
    import torch  # noqa: PLC0415

    def on_device(matrix: Any) -> Any:
        parts = (torch.as_tensor(part, device="cuda") for part in (matrix.indptr, matrix.indices, matrix.data))
        return torch.sparse_csr_tensor(*parts, size=matrix.shape)

    def seconds(pieces: list[Any], right: Any) -> float:
        def multiply() -> None:
            for piece in pieces:
                (piece @ right).to_dense()
            torch.cuda.synchronize()

        try:
            return seconds_of(multiply, 2)
        except RuntimeError:  # SpGEMM runs out of room in large pieces
            return np.inf

    shared = np.intersect1d(x.indices, y.indices)
    x, y = x[:, shared], y[:, shared].T.tocsr()
    right = on_device(y)
    yield "SpGEMM", min(seconds([on_device(x[i : i + n]) for i in range(0, x.shape[0], n)], right) for n in (256, 1024))
    yield "SpMM, with one side made dense beforehand", seconds([on_device(x)], right.to_dense())


def on_gpu(folder: Path, peers: bool) -> Iterator[Row]:
    """One tile of different rows, so symmetry helps nobody. Ours includes indexing both sides."""
    for name, rows in collections():
        x, y = rows[::2][:TILE], rows[1::2][:TILE]
        pairs = x.shape[0] * y.shape[0]
        sparse.save_npz(folder / "rows.npz", y, compressed=False)
        sparse.save_npz(folder / "test.npz", x, compressed=False)
        for kernel in "cosine", "chi2", "intersection":
            job = job_on(folder, kernel, "cuda", channel={"test": "test.npz"})
            result = json.loads(subprocess.check_output([program("bench_kernel"), job]))
            yield Row(f"GPU {kernel}, {name}", "pairtile", pairs / result["seconds"], "pairs/s", result["error"])
        for who, seconds in cusparse_seconds(x, y) if peers else ():
            yield Row(f"GPU product, {name}", f"cuSPARSE's {who}", pairs / seconds, "pairs/s")


def fingerprints(folder: Path, peers: bool) -> Iterator[Row]:
    """Families of molecules: each has its family's 40 bits and 15 of its own, and low bits are the more common."""
    random = np.random.default_rng(0)
    families = (BITS * random.random((FINGERPRINTS // 50, 40), np.float32) ** 3).astype(np.int16)
    own = (BITS * random.random((FINGERPRINTS, 15), np.float32) ** 2).astype(np.int16)
    bits = np.zeros((FINGERPRINTS, BITS), bool)
    np.put_along_axis(bits, np.hstack([families[random.integers(0, len(families), FINGERPRINTS)], own]), True, 1)
    np.save(folder / "bits.npy", bits)
    places = np.flatnonzero(bits)
    starts = np.searchsorted(places, np.arange(FINGERPRINTS + 1) * BITS)
    rows = sparse.csr_matrix((np.ones(len(places), np.float32), places % BITS, starts), bits.shape)
    sparse.save_npz(folder / "bits.npz", rows, compressed=False)

    checked = [0, FINGERPRINTS // 3, FINGERPRINTS - 1]
    shared, sizes = (rows @ bits[checked].T.astype(np.float32)).T.astype(float), np.diff(starts)
    distances = 1 - shared / (sizes[checked, None] + sizes - shared)
    distances[range(len(checked)), checked] = np.inf
    want = np.argsort(distances, axis=1, kind="stable")[:, :K]
    for file in "bits.npy", "bits.npz":
        run = run_job(job_on(folder, "tanimoto", "cuda", channel={"train": file}, store=[], neighbors={"k": K}))
        with h5py.File(folder / "result.h5") as result:
            same = (result["neighbors/train/index"][checked] == want).all()
            note = f"{result['channels/method'].asstr()[0]}; {len(checked)} rows {'identical' if same else 'DIFFER'}"
        yield Row(
            f"{K} nearest by Tanimoto of 10^6 x {BITS} bits, {file}",
            "pairtile",
            run.seconds,
            "s",
            note=f"{note}; {run.stages}",
        )
