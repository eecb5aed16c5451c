"""The main job on real input: all of Fashion-MNIST in four chi2 channels, from configs/fashion_mnist.json.

The images come from Debian's dataset-fashion-mnist, or from the folder $FASHION_MNIST.
"""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from gpu_kernels import TORCH_AUTOTUNE, chi2_distances
from measuring import CPUS, ROOT, Row, mpirun, plain_write_seconds, run_job, seconds_of
from sklearn.metrics.pairwise import additive_chi2_kernel
from sklearn.svm import SVC

CHANNELS = ("hog", "hog_coarse", "lbp", "grey")
SAMPLED_A_TILE, NEAREST = 8, 10


def prepare(folder: Path) -> tuple[Path, Path]:
    """The job without its SVM, and its data's folder. Both outlast this group's own folder, for the next to use."""
    job, data = folder.parent / "configs" / "fashion_mnist.json", folder.parent / "data" / "fashion-mnist"
    if not job.exists():
        images = ["--images", os.environ["FASHION_MNIST"]] if "FASHION_MNIST" in os.environ else []
        subprocess.run([sys.executable, ROOT / "scripts" / "fashion_mnist.py", data, *images], check=True, stdout=2)
        job.parent.mkdir()
        keys = json.loads((ROOT / "configs" / job.name).read_text())
        job.write_text(json.dumps({key: value for key, value in keys.items() if key != "svm"}))
    return job, data


def features(data: Path, side: str) -> list[Any]:
    with h5py.File(data / f"{side}.h5") as file:
        return [file[name][()] for name in CHANNELS]


def distances(x: list[Any], rows: Any, y: list[Any], columns: Any, gammas: Any) -> Any:
    parts = [additive_chi2_kernel(a[rows].astype(float), b[columns].astype(float)) for a, b in zip(x, y, strict=True)]
    return -np.tensordot(gammas, parts, 1) / len(gammas)


def sampled_error(data: Path) -> float:
    """Against float64, on some entries of every tile."""
    random, train, worst = np.random.default_rng(0), features(data, "train"), 0.0
    with h5py.File(data / "kernel.h5") as result:
        for side in ("train", "test"):
            matrix = result[side]
            rows, columns = (
                np.unique(np.arange(0, n, tile)[:, None] + random.integers(tile, size=(1, SAMPLED_A_TILE))) % n
                for n, tile in zip(matrix.shape, matrix.chunks, strict=True)
            )
            want = np.exp(-distances(features(data, side), rows, train, columns, result["channels/gamma"][()]))
            worst = max(worst, float(np.abs(np.array([matrix[row][columns] for row in rows]) - want).max()))
    return worst


def svm_accuracy(data: Path) -> float:
    """SVC(C=10) on all the items. It is one against one inside, so the 45 pairs of classes can be trained at once."""
    with h5py.File(data / "kernel.h5") as result:
        train, test, labels, truth = (result[name][()] for name in ("train", "test", "labels/train", "labels/test"))

    def winners(pair: tuple[int, int]) -> Any:
        items = np.flatnonzero(np.isin(labels, pair))
        svm = SVC(kernel="precomputed", C=10).fit(train[items[:, None], items], labels[items])
        return svm.classes_[(test[:, items[svm.support_]] @ svm.dual_coef_[0] + svm.intercept_ > 0).astype(int)]

    with ThreadPoolExecutor(len(CPUS)) as pool:
        votes = np.array(list(pool.map(winners, [(a, b) for a in range(10) for b in range(a + 1, 10)])))
    return float(np.mean(np.argmax([(votes == label).sum(0) for label in range(10)], axis=0) == truth))


def matrices(folder: Path, peers: bool) -> Iterator[Row]:
    job, data = prepare(folder)
    work, output = "Fashion-MNIST, 70,000 × 60,000 entries", data / "kernel.h5"
    for who, flags in (("pairtile", []), ("pairtile, tolerance 0.001", ["--set", "tolerance=1e-3"])):
        run = run_job(job, *flags, launcher=mpirun(1))
        with h5py.File(output) as result:
            methods = ", ".join(result["channels/method"].asstr())
        yield Row(work, f"{who}, whole run", run.seconds, "s", sampled_error(data), f"{methods}; {run.stages}")
        if peers:
            yield Row("Fashion-MNIST, SVM test accuracy", who, 100 * svm_accuracy(data), "%")
        size = output.stat().st_size
        output.unlink()
    yield Row(work, "a plain write and sync", plain_write_seconds(data, size), "s", note=f"{size / 1e9:.1f} GB")


def torch_neighbors_seconds(train: list[Any], gammas: Any) -> float:
    """From features in host memory, and compiled beforehand. chi2 is homogeneous, so the gammas scale the rows."""
    import torch

    x = torch.from_numpy(np.hstack([rows * np.float32(gamma) for rows, gamma in zip(train, gammas, strict=True)]))
    compiled = {
        block: torch.compile(lambda a, b: chi2_distances(torch, a, b), dynamic=False, mode=mode)
        for block, mode in ((100, TORCH_AUTOTUNE), (1000, "default"))
    }

    def nearest(block: int, count: int) -> Any:
        distance = compiled[block]
        rows = x.cuda()
        parts = rows[:count].split(block)
        return torch.cat([distance(part, rows).topk(NEAREST + 1, largest=False).indices for part in parts]).cpu()

    block = min(compiled, key=lambda block: seconds_of(lambda: nearest(block, 2000), 2))
    return seconds_of(lambda: nearest(block, len(x)))


def neighbors(folder: Path, peers: bool) -> Iterator[Row]:
    job, data = prepare(folder)
    settings = json.loads(job.read_text()) | {"store": [], "neighbors": {"k": NEAREST}, "output": "result.h5"}
    for part in (*settings["channels"], settings["labels"]):
        del part["test"]
    job = job.with_name("neighbors.json")
    job.write_text(json.dumps(settings))
    run, work = run_job(job), f"Fashion-MNIST, {NEAREST} nearest of 60,000"
    train, rows = features(data, "train"), np.arange(0, 60000, 15000)
    with h5py.File(job.with_name("result.h5")) as result:
        gammas = result["channels/gamma"][()]
        exact = distances(train, rows, train, slice(None), gammas)
        exact[np.arange(len(rows)), rows] = np.inf
        np.testing.assert_array_equal(result["neighbors/train/index"][rows], exact.argsort(kind="stable")[:, :NEAREST])
    yield Row(work, "pairtile, whole run", run.seconds, "s", note=run.stages)
    if peers:
        yield Row(work, "torch.compile and topk", torch_neighbors_seconds(train, gammas), "s", note="both halves")
