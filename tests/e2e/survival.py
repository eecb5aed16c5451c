"""What the tests of stopping and resuming share: small jobs, injected faults, and looking into result files."""

import functools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import h5py
import numpy as np
import pytest
from support import read_result

PARTIAL = "result.h5.partial"


def kernel_job(items=48, bins=9, seed=0, **keys):
    """With the defaults, /train has 36 tiles and /test has 12."""
    rows = np.random.default_rng(seed).random((items + 13, bins))
    return {
        "task": "kernel",
        "channels": [{"kernel": "chi2", "train": rows[:items], "test": rows[items:]}],
        "tile": 8,
    } | keys


def rmsd_job(frames=45, atoms=7, **keys):
    return {"task": "rmsd", "trajectories": np.random.default_rng(1).normal(size=(frames, atoms, 3)), "tile": 8} | keys


def bits_of(path):
    """Every dataset that two runs of one job must agree on."""
    arrays = {
        name: np.asarray(value) for name, value in read_result(path).items() if not name.startswith(("@", "times"))
    }
    return {name: (a.shape, a.tolist() if a.dtype == object else a.tobytes()) for name, a in arrays.items()}


def tiles_done(path, matrix="train"):
    with h5py.File(path) as file:
        return np.count_nonzero(file["ledger"][matrix])


def flip_byte(path, dataset, corner=None):
    """Damages the tile that starts at `corner`, or a dataset that is not tiled."""
    with h5py.File(path) as file:
        stored = file[dataset].id
        offset = stored.get_chunk_info_by_coord(corner).byte_offset if corner else stored.get_offset()
    with open(path, "r+b") as file:
        byte = os.pread(file.fileno(), 1, offset + 1)
        os.pwrite(file.fileno(), bytes([byte[0] ^ 0x10]), offset + 1)


def leftovers(folder):
    return sorted(path.name for path in folder.glob("result.h5*"))


@functools.cache
def built_faults():
    if not shutil.which("cc"):
        pytest.skip("there is no C compiler to build faults.c with")
    folder = tempfile.TemporaryDirectory()
    source = Path(__file__).with_name("faults.c")
    subprocess.run(
        ["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", source, "-o", "faults.so", "-ldl"], cwd=folder.name, check=True
    )
    Path(folder.name, "romio_hints").write_text("romio_cb_write disable\n")
    return folder


def fault_variables(fault, after=0, rank="", file=".partial"):
    """The environment variables that inject a fault; see faults.c."""
    # MPICH would have rank 0 write for the others, whose faults would then never happen.
    own_writes = {"ROMIO_HINTS": f"{built_faults().name}/romio_hints"} if rank else {}
    return own_writes | {
        "LD_PRELOAD": f"{built_faults().name}/faults.so",
        "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
        "FAULT": fault if isinstance(fault, str) else str(int(fault)),
        "FAULT_AFTER": str(after),
        "FAULT_RANK": str(rank),
        "FAULT_FILE": file,
    }


def with_fault(*arguments, **keywords):
    return os.environ | fault_variables(*arguments, **keywords)
