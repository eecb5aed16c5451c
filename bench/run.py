#!/usr/bin/env python3
"""Measures pairtile beside its peers and the hardware's limits, on the same inputs, and prints one table."""

import argparse
import dataclasses
import importlib.util
import json
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import analysis
import chart
import cpu_kernels
import fashion
import gpu_kernels
import hosts
import memory
import python_package
import rmsd
import sparse_rows
import svm
import symmetry
import trajectories
from measuring import Row

# Each group gets an empty folder, and whether to run the peers. The flag says that it needs a GPU.
GROUPS: dict[str, tuple[Callable[[Path, bool], Iterator[Row]], bool]] = {
    "gpu-kernels": (gpu_kernels.measure, True),
    "gpu-rmsd": (rmsd.on_gpu, True),
    "rmsd-matrix": (rmsd.stored_matrix, True),
    "fashion": (fashion.matrices, True),
    "fashion-neighbors": (fashion.neighbors, True),
    "svm-histograms": (svm.histograms, True),
    "svm-pixels": (svm.pixels, True),
    "svm-shifts": (svm.shifts, True),
    "svm-mirrors": (svm.mirrors, True),
    "one-thread-svm": (svm.one_thread, False),
    "million": (analysis.million_frames, True),
    "hdbscan": (analysis.million_hdbscan, True),
    "kcenters": (analysis.million_kcenters, True),
    "one-thread": (cpu_kernels.one_thread, False),
    "one-thread-rmsd": (rmsd.on_one_thread, False),
    "one-thread-neighbors": (analysis.one_thread_neighbors, False),
    "trajectories": (trajectories.measure, False),
    "gpu-symmetry": (symmetry.all_pairs, True),
    "one-thread-symmetry": (symmetry.one_reference, False),
    "all-cores": (cpu_kernels.all_cores, False),
    "ranks": (cpu_kernels.ranks, False),
    "traffic": (hosts.traffic, False),
    "shared-items": (hosts.shared_items, False),
    "tiny": (cpu_kernels.tiny_job, False),
    "small-call": (cpu_kernels.small_call, False),
    "memory": (memory.on_cpu, False),
    "gpu-memory": (memory.on_gpu, True),
    "python-iris": (python_package.iris, False),
    "python-digits": (python_package.digits, False),
    "python-fashion": (python_package.fashion, False),
    "python-chi2": (python_package.chi2, False),
    "python-search": (python_package.search, False),
    "hard-frames": (analysis.hard_frames, False),
    "one-thread-sparse": (sparse_rows.one_thread, False),
    "sparse-memory": (sparse_rows.memory, False),
    "gpu-sparse": (sparse_rows.on_gpu, True),
    "fingerprints": (sparse_rows.fingerprints, True),
}


def line(row: Row) -> str:
    value = f"{row.value:.3g}".replace("e+0", "e").replace("e+", "e") if row.unit != "%" else f"{row.value:.2f}"
    error = "" if row.error is None else f"{row.error:.0e}".replace("e-0", "e-").replace("e+00", "")
    return f"| {row.work} | {row.who} | {value} {row.unit} | {error} | {row.note} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"of {', '.join(GROUPS)}; default: all")
    parser.add_argument("--no-peers", action="store_true", help="measure pairtile alone")
    parser.add_argument("--scratch", type=Path, help="a folder on the disk to measure, with 20 GB free")
    parser.add_argument("--json", type=Path, metavar="FILE", help="append the rows to this file too, one a line")
    parser.add_argument("--chart", type=Path, metavar="PNG", help="draw the rates among the rows, with matplotlib")
    arguments = parser.parse_args()
    if unknown := set(arguments.groups) - set(GROUPS):
        parser.error(f"no group {unknown.pop()}; there are {', '.join(GROUPS)}")

    rows = []
    print("| Work | Who | Result | Error | Note |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory(dir=arguments.scratch) as scratch:
        for name in arguments.groups or GROUPS:
            measure, needs_gpu = GROUPS[name]
            if needs_gpu and not shutil.which("nvidia-smi"):
                print(f"skipped {name}: this machine has no GPU", file=sys.stderr)
                continue
            if name.startswith("python-") and not importlib.util.find_spec("pairtile"):
                print(f"skipped {name}: the Python package is not installed", file=sys.stderr)
                continue
            with tempfile.TemporaryDirectory(dir=scratch) as folder:
                for row in measure(Path(folder), not arguments.no_peers):
                    rows.append(row)
                    print(line(row), flush=True)
                    if arguments.json:
                        with arguments.json.open("a") as file:
                            print(json.dumps(dataclasses.asdict(row)), file=file)
    if arguments.chart:
        chart.draw(rows, arguments.chart)


if __name__ == "__main__":
    main()
