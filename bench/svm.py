"""The SVM on Fashion-MNIST, beside scikit-learn, its Intel extension if installed, and ThunderSVM if on the PATH."""

import gzip
import importlib.util
import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

import fashion
import h5py
import numpy as np
from measuring import ONE_CPU, Row, program, run_job, write_job
from numpy.typing import NDArray

GAMMA, C = 0.01, 10
SEARCH = {"C": [0.1, 1, 10, 100, 1000], "gamma_factor": [0.25, 0.5, 1, 2, 4], "folds": 5}

Bytes = NDArray[np.uint8]


def images(prefix: str) -> tuple[Bytes, Bytes]:
    """The pictures, 28 × 28 each, and their classes. The prefix is train or t10k."""
    folder = Path(os.environ.get("FASHION_MNIST", "/usr/share/datasets/fashion-mnist"))
    pixels = gzip.decompress((folder / f"{prefix}-images-idx3-ubyte.gz").read_bytes())
    classes = gzip.decompress((folder / f"{prefix}-labels-idx1-ubyte.gz").read_bytes())
    return np.frombuffer(pixels, np.uint8, offset=16).reshape(-1, 28, 28), np.frombuffer(classes, np.uint8, offset=8)


def shifted(pictures: Bytes) -> Bytes:
    """All nine shifts of up to one pixel."""
    padded = np.pad(pictures, ((0, 0), (1, 1), (1, 1)))
    return np.concatenate([padded[:, i : i + 28, j : j + 28] for i, j in product(range(3), repeat=2)])


def features(pictures: Bytes) -> NDArray[np.float32]:
    return pictures.reshape(len(pictures), -1) / np.float32(255)


def accuracy(result: Path) -> str:
    with h5py.File(result) as file:
        right = np.mean(file["svm/test/prediction"][()] == file["labels/test"][()])
        return f"{100 * right:.2f}%, {len(file['svm/support']):,} vectors"


def histograms(folder: Path, peers: bool) -> Iterator[Row]:
    job, data = fashion.prepare(folder)
    for work, svm in (("C = 10", {"C": C}), ("5 gammas × 5 C × 5 folds", SEARCH)):
        run = run_job(job, "--set", f"svm={json.dumps(svm)}", "--set", "store=[]", "--set", f"output={data}/svm.h5")
        note = f"{accuracy(data / 'svm.h5')}; {run.stages}"
        yield Row(f"SVM, four chi2 channels, {work}", "pairtile, whole run", run.seconds, "s", note=note)


def train(folder: Path, pictures: Bytes, classes: Bytes, device_gib: int = 0) -> tuple[float, str]:
    test, truth = images("t10k")
    paths = [folder / name for name in ("features", "classes", "test", "truth")]
    arrays: list[NDArray[Any]] = [features(pictures), classes, features(test), truth]
    for array, path in zip(arrays, paths, strict=True):
        array.tofile(path)
    command = [program("bench_svm"), "cuda", *map(str, (device_gib, 784, GAMMA, C, *paths))]
    got = json.loads(subprocess.check_output(command))
    return got["seconds"], f"{100 * got['accuracy']:.2f}%, {got['vectors']:,} vectors, gap {got['gap']:.5f}"


def write_libsvm(path: Path, pictures: Bytes, classes: Bytes) -> None:
    words = np.array([[f" {k + 1}:{value / 255:.6g}" for value in range(256)] for k in range(784)], object)
    with path.open("w") as file:
        for row, label in zip(pictures.reshape(-1, 784), classes, strict=True):
            (columns,) = row.nonzero()
            print(label, "".join(words[columns, row[columns]]), sep="", file=file)


def thundersvm(folder: Path, pictures: Bytes, classes: Bytes) -> tuple[float, str]:
    """Its own figure for the training, which leaves out reading the file."""
    write_libsvm(folder / "train.svm", pictures, classes)
    command = ["thundersvm-train", "-c", str(C), "-g", str(GAMMA), "-m", "60000", "train.svm", "model"]
    log = subprocess.check_output(command, cwd=folder, text=True)
    seconds, vectors = (re.findall(rf"{words} = ([\d.]+)", log)[-1] for words in ("all training time", "unique sv"))
    return float(seconds), f"{int(vectors):,} vectors"


def compare_training(folder: Path, peers: bool, pictures: Bytes, classes: Bytes) -> Iterator[Row]:
    work = f"SVM training, rbf, {len(classes):,} images"
    seconds, note = train(folder, pictures, classes)
    yield Row(work, "pairtile", seconds, "s", note=note)
    if peers and shutil.which("thundersvm-train"):
        seconds, note = thundersvm(folder, pictures, classes)
        yield Row(work, "ThunderSVM", seconds, "s", note=note)


def pixels(folder: Path, peers: bool) -> Iterator[Row]:
    yield from compare_training(folder, peers, *images("train"))


def shifts(folder: Path, peers: bool) -> Iterator[Row]:
    pictures, classes = images("train")
    yield from compare_training(folder, peers, shifted(pictures), np.tile(classes, 9))


def mirrors(folder: Path, peers: bool) -> Iterator[Row]:
    pictures, classes = images("train")
    seconds, note = train(folder, shifted(np.concatenate([pictures, pictures[..., ::-1]])), np.tile(classes, 18), 40)
    yield Row("SVM training, rbf, 1,080,000 images in 40 GiB", "pairtile", seconds, "s", note=note)


PEER_FIT = f"""
import sys, time, importlib, numpy
svm = importlib.import_module(sys.argv[1] + ".svm").SVC(C={C}, gamma={GAMMA}, cache_size=2000)
x, y = numpy.load("features.npy"), numpy.load("classes.npy")
start = time.perf_counter()
svm.fit(x, y)
print(time.perf_counter() - start, len(svm.support_))
"""


def one_thread(folder: Path, peers: bool) -> Iterator[Row]:
    pictures, classes = images("train")
    np.save(folder / "features.npy", features(pictures[:10000]))
    np.save(folder / "classes.npy", classes[:10000])
    job: dict[str, Any] = {"task": "kernel", "backend": "cpu", "labels": {"train": "classes.npy"}, "svm": {"C": C}}
    job["channels"] = [{"name": "pixels", "kernel": "rbf", "gamma": GAMMA, "train": "features.npy"}]
    work = "SVM, rbf, 10,000 images, one thread"
    seconds = min(run_job(write_job(folder, job), launcher=ONE_CPU).seconds for _ in range(2))
    with h5py.File(folder / "result.h5") as result:
        yield Row(work, "pairtile, whole run", seconds, "s", note=f"{len(result['svm/support']):,} vectors")
    for who, module in (("scikit-learn", "sklearn"), ("scikit-learn-intelex", "sklearnex")):
        if peers and importlib.util.find_spec(module):
            fit = subprocess.check_output([*ONE_CPU, sys.executable, "-c", PEER_FIT, module], cwd=folder).split()
            yield Row(work, f"{who}, fit", float(fit[0]), "s", note=f"{int(fit[1]):,} vectors")
