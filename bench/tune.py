#!/usr/bin/env python3
"""What `tune` does to an SVM's accuracy on Fashion-MNIST, with and without four channels of noise."""

import argparse
import itertools
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import h5py
import numpy as np
from sklearn.svm import SVC

ROOT = Path(__file__).resolve().parents[1]
REAL = ["hog", "hog_coarse", "lbp", "grey"]
NOISE = ["noise16", "noise32", "noise64", "noise128"]


def write_split(folder: Path, rows: slice) -> None:
    for part, name in itertools.product(["train", "test"], [*REAL, *NOISE, "labels"]):
        with h5py.File(folder / f"{part}.h5") as file:
            np.save(folder / f"{part}_{name}.npy", file[name][rows])


def accuracy(program: Path, folder: Path, names: list[str], combine: str, tune: bool) -> float:
    def sources(name: str) -> dict[str, str]:
        return {part: f"{part}_{name}.npy" for part in ("train", "test")}

    channels = [{"name": name, "kernel": "chi2", **sources(name)} for name in names]
    job = {"task": "kernel", "channels": channels, "labels": sources("labels"), "combine": combine, "output": "k.h5"}
    (folder / "job.json").write_text(json.dumps(job | ({"tune": {}} if tune else {})))
    subprocess.run([program, "run", folder / "job.json", "--overwrite", "--quiet"], check=True)
    with h5py.File(folder / "k.h5") as result:
        svm = SVC(kernel="precomputed", C=10).fit(result["train"][:], result["labels/train"][:])
        return 100 * float(svm.score(result["test"][:], result["labels/test"][:]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=ROOT / "build" / "pairtile")
    parser.add_argument("--splits", type=int, default=5, help="disjoint sets of images (default %(default)s)")
    parser.add_argument(
        "--items", type=int, default=2000, help="training and test images in each (default %(default)s)"
    )
    arguments = parser.parse_args()
    total = arguments.splits * arguments.items
    if total > 10000:
        parser.error("there are only 10000 test images; lower --splits or --items")

    cases = list(itertools.product(["product", "sum"], [False, True], [False, True]))
    scores: dict[tuple[str, bool, bool], list[float]] = {case: [] for case in cases}
    with tempfile.TemporaryDirectory() as name:
        folder, options = Path(name), [f"--train={total}", f"--test={total}", "--noise"]
        subprocess.run([sys.executable, ROOT / "scripts" / "fashion_mnist.py", folder, *options], check=True)
        for first in range(0, total, arguments.items):
            write_split(folder, slice(first, first + arguments.items))
            for combine, noise, tune in cases:
                score = accuracy(arguments.program, folder, REAL + NOISE * noise, combine, tune)
                scores[combine, noise, tune].append(score)

    print("combine  noise  tune   accuracy %  against equal weights without noise: mean, worst split")
    for combine, noise, tune in cases:
        own = np.array(scores[combine, noise, tune])
        change = own - scores[combine, False, False]
        print(f"{combine:8} {noise!s:6} {tune!s:6} {own.mean():10.2f}  {change.mean():+.2f}  {change.min():+.2f}")


if __name__ == "__main__":
    main()
