"""How fast a rank reads text and arrays, on one thread, beside NumPy, scikit-learn and h5py.

Each file is read at two sizes, ten times apart, from the page cache. Times are CPU seconds, the best of a few runs.
pairtile's include opening the file, counting its rows, and checking, rounding and hashing every value.
"""

import argparse
import functools
import gzip
import json
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import h5py
import numpy as np
from numpy.typing import NDArray
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

BINS = 500
Rows = NDArray[np.float64]


class Case(NamedTuple):
    name: str
    file: str
    write: Callable[[Path, Rows], Any]
    peer: str
    read: Callable[[Path], Any]
    copies: int = 1  # of the rows, so that an array does not fit in the CPU's cache


def save_csv(number_format: str, factor: float = 1) -> Callable[[Path, Rows], None]:
    return lambda path, rows: np.savetxt(path, rows * factor, number_format, ",")


def save_libsvm(path: Path, rows: Rows) -> None:
    dump_svmlight_file(rows.round(6), np.arange(len(rows)) % 10, str(path), zero_based=False)


def save_hdf5(path: Path, rows: Rows) -> None:
    with h5py.File(path, "w") as file:
        file["rows"] = rows.astype(np.float32)


def load_hdf5(path: Path) -> Any:
    with h5py.File(path) as file:
        return file["rows"][()]


load_csv = functools.partial(np.loadtxt, delimiter=",", dtype=np.float32)
CASES = [
    Case("CSV, 6 digits", "a.csv", save_csv("%g"), "numpy.loadtxt", load_csv),
    Case("CSV, 19 digits", "b.csv", save_csv("%.18e"), "numpy.loadtxt", load_csv),
    Case("CSV, counts", "c.csv", save_csv("%d", 256), "numpy.loadtxt", load_csv),
    Case("CSV, gzipped", "d.csv.gz", save_csv("%g"), "numpy.loadtxt", load_csv),
    Case("LIBSVM", "e.svm", save_libsvm, "load_svmlight_file", lambda path: load_svmlight_file(str(path))),
    Case(".npy", "f.npy", lambda path, rows: np.save(path, rows.astype(np.float32)), "numpy.load", np.load, 20),
    Case("HDF5", "g.h5", save_hdf5, "h5py", load_hdf5, 20),
]


def pairtile_seconds(program: Path, path: Path, rows: int) -> float:
    found = json.loads(subprocess.run([str(program), str(path), "1"], check=True, stdout=subprocess.PIPE).stdout)
    if (found["rows"], found["bins"]) != (rows, BINS):
        raise SystemExit(f"{path.name} was read as {found}")
    return float(found["cpu_s"])


def peer_seconds(case: Case, path: Path) -> float:
    start = time.process_time()
    case.read(path)
    return time.process_time() - start


def unpacked_megabytes(path: Path) -> float:
    return (len(gzip.decompress(path.read_bytes())) if path.suffix == ".gz" else path.stat().st_size) / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parents[1] / "build")
    parser.add_argument("--rows", type=int, default=1000, help="of the smaller files")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    program = arguments.build / "bench" / "bench_reading"
    random = np.random.default_rng(0)
    rows = random.random((10 * arguments.rows, BINS)) * (random.random((10 * arguments.rows, BINS)) < 0.5)

    print("| File | MB | pairtile, MB/s | Time for 10× the rows | Peer | Peer, MB/s |\n|---|---|---|---|---|---|")
    for case in CASES:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, case.file)
            seconds = []
            for count in (arguments.rows, len(rows)):
                case.write(path, np.tile(rows[:count], (case.copies, 1)))
                seconds.append(min(pairtile_seconds(program, path, count * case.copies) for _ in range(arguments.runs)))
            peer = min(peer_seconds(case, path) for _ in range(arguments.runs))
            size = unpacked_megabytes(path)
        print(
            f"| {case.name} | {size:.0f} | {size / seconds[1]:.0f} | {seconds[1] / seconds[0]:.1f}× "
            f"| `{case.peer}` | {size / peer:.0f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
