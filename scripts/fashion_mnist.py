#!/usr/bin/env python3
"""Turns Fashion-MNIST's images into four histogram channels, in train.h5 and test.h5.

hog         gradient directions in 12 bins, weighted by the root of the magnitude, on 4-pixel cells at stride 2
hog_coarse  the same on 7-pixel cells
lbp         uniform local binary patterns on 7-pixel cells
grey        8 grey levels on 4-pixel cells

Each is a float32 dataset with one image a row, and each row sums to 1. The classes are in the dataset `labels`,
and their names in `names`.
"""

import argparse
import functools
import gzip
import multiprocessing
import os
from pathlib import Path

import h5py
import numpy as np
from numpy.typing import NDArray

SIDE = 28
DIRECTIONS = 12
NOISE_BINS = (16, 32, 64, 128)
CHUNK = 250  # images that a process takes at once
CLASSES = ("T-shirt", "trouser", "pullover", "dress", "coat", "sandal", "shirt", "sneaker", "bag", "ankle boot")
FILE_PREFIX = {"train": "train", "test": "t10k"}

Bytes = NDArray[np.uint8]
Reals = NDArray[np.float32]


def read_idx(path: Path, header_bytes: int, item_bytes: int, count: int) -> Bytes:
    with gzip.open(path) as file:
        data = file.read(header_bytes + count * item_bytes)
    return np.frombuffer(data, np.uint8, offset=header_bytes)


def cell_histograms(codes: Bytes, bins: int, cell: int, weights: Reals | None = None) -> Reals:
    """Counts each pixel's code in its square cell: images × cells down × cells across × bins."""
    count, cells = len(codes), SIDE // cell
    along = np.arange(SIDE) // cell
    slots = ((np.arange(count)[:, None, None] * cells + along[:, None]) * cells + along) * bins + codes
    counts = np.bincount(slots.ravel(), None if weights is None else weights.ravel(), count * cells * cells * bins)
    return counts.astype(np.float32).reshape(count, cells, cells, bins)


def gradient_histograms(images: Bytes) -> tuple[Reals, Reals]:
    down, across = np.gradient(images.astype(np.float32), axis=(1, 2))
    # Bins are centred on the axes, where many gradients lie exactly, so that rounding cannot move those.
    turns = np.arctan2(down, across) / np.float32(2 * np.pi)
    codes = (np.floor(turns * DIRECTIONS + 0.5 + 1e-4).astype(np.int8) % DIRECTIONS).astype(np.uint8)
    weights = np.sqrt(np.sqrt(down * down + across * across))
    small = cell_histograms(codes, DIRECTIONS, 2, weights)
    overlapping = small[:, :-1, :-1] + small[:, 1:, :-1] + small[:, :-1, 1:] + small[:, 1:, 1:]
    return overlapping, cell_histograms(codes, DIRECTIONS, 7, weights)


def pattern_histograms(images: Bytes) -> Reals:
    """A pattern has a bit for each neighbour that is no darker. The 58 with at most two changes round the ring get a
    bin each, and the rest share one (Ojala, Pietikäinen and Mäenpää)."""
    padded = np.pad(images, ((0, 0), (1, 1), (1, 1)))
    patterns = np.zeros_like(images)
    for bit, (y, x) in enumerate([(0, 0), (0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0), (1, 0)]):
        patterns |= (padded[:, y : y + SIDE, x : x + SIDE] >= images) * np.uint8(1 << bit)
    uniform = [p for p in range(256) if (p ^ (p >> 1 | (p & 1) << 7)).bit_count() <= 2]
    codes = np.full(256, len(uniform), np.uint8)
    codes[uniform] = range(len(uniform))
    return cell_histograms(codes[patterns], len(uniform) + 1, 7)


def summing_to_one(histograms: Reals) -> Reals:
    rows = histograms.reshape(len(histograms), -1)
    scaled: Reals = rows / np.maximum(rows.sum(axis=1, keepdims=True), np.finfo(np.float32).tiny)
    return scaled


def channels_of(images: Bytes, pixels: bool) -> dict[str, Reals]:
    hog, hog_coarse = gradient_histograms(images)
    grey = cell_histograms(images // np.uint8(32), 8, 4)
    histograms = {"hog": hog, "hog_coarse": hog_coarse, "lbp": pattern_histograms(images), "grey": grey}
    channels = {name: summing_to_one(values) for name, values in histograms.items()}
    if pixels:
        channels["pixels"] = images.reshape(len(images), -1) / np.float32(255)
    return channels


def write_part(part: str, count: int, arguments: argparse.Namespace) -> None:
    prefix = FILE_PREFIX[part]
    labels = read_idx(arguments.images / f"{prefix}-labels-idx1-ubyte.gz", 8, 1, count)
    images = read_idx(arguments.images / f"{prefix}-images-idx3-ubyte.gz", 16, SIDE * SIDE, count)
    chunks = [images.reshape(-1, SIDE, SIDE)[first : first + CHUNK] for first in range(0, len(labels), CHUNK)]
    path = arguments.output / f"{part}.h5"
    with multiprocessing.Pool(len(os.sched_getaffinity(0))) as pool, h5py.File(path, "w") as file:
        file["labels"] = labels
        file["names"] = np.array(CLASSES, "S")[labels]
        for i, channels in enumerate(pool.imap(functools.partial(channels_of, pixels=arguments.pixels), chunks)):
            for name, rows in channels.items():
                file.require_dataset(name, (len(labels), rows.shape[1]), np.float32)[i * CHUNK : (i + 1) * CHUNK] = rows
        for bins in NOISE_BINS if arguments.noise else ():
            random = np.random.default_rng([bins, *part.encode()])
            file[f"noise{bins}"] = summing_to_one(random.random((len(labels), bins), np.float32))
    print(f"{path}: {len(labels)} images")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    default_output = Path(__file__).resolve().parents[1] / "data" / "fashion-mnist"
    default_images = Path("/usr/share/datasets/fashion-mnist")
    parser.add_argument("output", nargs="?", type=Path, default=default_output, help="folder (default %(default)s)")
    parser.add_argument("--train", type=int, default=60000, metavar="N", help="training images (default all 60000)")
    parser.add_argument("--test", type=int, default=10000, metavar="N", help="test images (default all 10000)")
    parser.add_argument("--images", type=Path, default=default_images, help="folder of IDX files (default %(default)s)")
    parser.add_argument("--pixels", action="store_true", help="add the dataset `pixels`, scaled to 0 … 1")
    parser.add_argument("--noise", action="store_true", help="add random histograms: noise16, noise32, … noise128")
    arguments = parser.parse_args()
    if arguments.train < 1 or arguments.test < 1:
        parser.error("--train and --test must be at least 1")
    if not (arguments.images / "train-images-idx3-ubyte.gz").exists():
        parser.error(f"no images in {arguments.images}; install the package dataset-fashion-mnist, or give --images")

    arguments.output.mkdir(parents=True, exist_ok=True)
    write_part("train", arguments.train, arguments)
    write_part("test", arguments.test, arguments)


if __name__ == "__main__":
    main()
