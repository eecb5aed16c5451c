#!/usr/bin/env python3
"""Scores the map of Fashion-MNIST's pixels beside PCA and t-SNE, as the mean over disjoint sets of images.

trust     scikit-learn's trustworthiness, with 10 neighbours
Spearman  the rank correlation between distances on the map and between the images, over all pairs
10-NN     how often the 10 nearest other points on the map vote for an image's own class
CPU s     user and system time; pairtile's is for a whole run, reading and writing included
"""

import argparse
import functools
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import pdist
from scipy.stats import mode, spearmanr
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE, trustworthiness
from sklearn.neighbors import NearestNeighbors

ROOT = Path(__file__).resolve().parents[1]
Reals = NDArray[np.floating[Any]]


def pairtile_map(program: Path, settings: dict[str, object], pixels: Reals) -> Reals:
    channel = {"kernel": "rbf", "train": "pixels.npy"}
    job = {"task": "kernel", "channels": [channel], "store": [], "map": settings, "output": "map.h5"}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        np.save(folder / "pixels.npy", pixels)
        (folder / "job.json").write_text(json.dumps(job))
        subprocess.run([program, "run", folder / "job.json", "--quiet"], check=True)
        with h5py.File(folder / "map.h5") as result:
            return np.asarray(result["map/xy"])


def read_images(count: int) -> tuple[Reals, NDArray[np.uint8]]:
    with tempfile.TemporaryDirectory() as folder:
        flags = ["--train", str(count), "--test", "1", "--pixels"]
        script = ROOT / "scripts" / "fashion_mnist.py"
        subprocess.run([sys.executable, script, folder, *flags], check=True, stdout=subprocess.DEVNULL)
        with h5py.File(Path(folder, "train.h5")) as file:
            return file["pixels"][()], file["labels"][()]


def cpu_seconds() -> float:
    return sum(os.times()[:4])


def score(method: Callable[[Reals], Reals], pixels: Reals, labels: NDArray[np.uint8]) -> list[float]:
    start = cpu_seconds()
    xy = method(pixels)
    seconds = cpu_seconds() - start
    votes = labels[NearestNeighbors(n_neighbors=10).fit(xy).kneighbors(return_distance=False)]
    return [
        trustworthiness(pixels, xy, n_neighbors=10),
        spearmanr(pdist(pixels), pdist(xy)).statistic,
        np.mean(mode(votes, axis=1).mode == labels),
        seconds,
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pairtile", type=Path, default=ROOT / "build" / "pairtile", help="the program")
    parser.add_argument("--images", type=int, default=3000, help="in a set (default %(default)s)")
    parser.add_argument("--sets", type=int, default=3, help="default %(default)s")
    arguments = parser.parse_args()

    pixels, labels = read_images(arguments.sets * arguments.images)
    sets = list(zip(np.split(pixels, arguments.sets), np.split(labels, arguments.sets), strict=True))
    methods: dict[str, Callable[[Reals], Reals]] = {
        "pairtile": functools.partial(pairtile_map, arguments.pairtile, {}),
        "pairtile, `local`": functools.partial(pairtile_map, arguments.pairtile, {"layout": "local"}),
        "PCA": PCA(2, random_state=0).fit_transform,
        "t-SNE": TSNE(random_state=0).fit_transform,
    }
    print("| Method | Trust (least of the sets) | Spearman (least) | 10-NN | CPU s |\n|---|---|---|---|---|")
    for name, method in methods.items():
        scores = np.array([score(method, *one_set) for one_set in sets])
        mean, least = scores.mean(axis=0), scores.min(axis=0)
        ranks = " | ".join(f"{mean[i]:.3f} ({least[i]:.3f})" for i in (0, 1))
        print(f"| {name} | {ranks} | {mean[2]:.3f} | {mean[3]:.2f} |", flush=True)


if __name__ == "__main__":
    main()
