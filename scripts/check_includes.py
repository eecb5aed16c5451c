#!/usr/bin/env python3
"""Holds every #include to the table of folders in docs/architecture.md, and refuses files that include in a circle.

A source file and the header of the same name count as one file.
"""

import graphlib
import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

# Each folder may use those before it. The readers and the store do not use each other.
LAYERS = [
    "core/base",
    "kernels",
    "core/team",
    "core/items",
    "core/engine",
    "core/measures",
    "core/analysis",
    "core/api",
    "batch/console",
    "batch/job",
    "batch/readers",
    "batch/store",
    "batch/run",
    "batch/cli",
]
APART = {("batch/store", "batch/readers"), ("batch/store", "batch/job")}

# The only places that may include each library.
LIBRARIES = {
    r"mpi\.h": ("core/team/mpi", "batch/store", "batch/run", "batch/cli"),
    r"pairtile\.h": ("kernels/variable", "batch"),
    r"hdf5\.h": ("batch/readers", "batch/store", "batch/run", "batch/cli"),
    r"cjson/.*": ("batch/job", "batch/readers", "batch/run", "batch/cli"),
    r"chemfiles\.h|zlib\.h|csv\.h": ("batch/readers", "batch/cli/help"),
    r"xxh.*": ("batch",),
    r"cairo.*|fontconfig/.*": ("batch/cli",),
    r"cblas\.h": ("kernels/host/blas", "batch/cli/help"),
    r"cu(da|blas|b/).*": ("kernels/cuda",),
}


def layer_of(name: str) -> str | None:
    return next((layer for layer in LAYERS if name.startswith(layer + "/")), None)


def fault_of(name: str, included: str) -> str | None:
    ours, theirs = layer_of(name), layer_of(included)
    if not ours:
        return "its folder is not in the table"
    if theirs and (LAYERS.index(theirs) > LAYERS.index(ours) or (ours, theirs) in APART):
        return f"{ours} may not use {theirs}"
    if included == "core/team/mpi.h" and ours.startswith("core") and not name.startswith("core/team/mpi"):
        return "the core may not use MPI"
    for pattern, places in LIBRARIES.items():
        if re.fullmatch(pattern, included) and not name.startswith(places):
            return f"only {', '.join(places)} may use it"
    return None


def main() -> int:
    faults = []
    uses: dict[str, set[str]] = {}
    for path in sorted([*ROOT.glob("src/**/*.*"), *ROOT.glob("kernels/*/**/*.*"), *ROOT.glob("kernels/*.[ch]")]):
        name = path.relative_to(ROOT).as_posix().removeprefix("src/")
        module = name.rsplit(".", 1)[0]
        for included in re.findall(r'^#include [<"](.*?)[>"]', path.read_text(), re.MULTILINE):
            if fault := fault_of(name, included):
                faults.append(f"{name} includes {included}, but {fault}")
            if layer_of(included):
                uses.setdefault(module, set()).update({included.rsplit(".", 1)[0]} - {module})
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as error:
        faults.append("these include each other in a circle: " + ", ".join(error.args[1]))
    print(*faults, sep="\n", end="\n" * bool(faults), file=sys.stderr)
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
