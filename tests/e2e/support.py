"""Running the program as its users do."""

import functools
import json
import os
import subprocess
import time
from pathlib import Path

import h5py
import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
PAIRTILE = os.environ.get("PAIRTILE", str(ROOT / "build" / "pairtile"))
TIMEOUT_S = 300

os.environ.setdefault("OMPI_ALLOW_RUN_AS_ROOT", "1")
os.environ.setdefault("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1")
os.environ.setdefault("OMPI_MCA_rmaps_base_oversubscribe", "1")
os.environ.setdefault("OMPI_MCA_hwloc_base_binding_policy", "none")
os.environ.setdefault("OMPI_MCA_mpi_yield_when_idle", "1")
# These spare every start a search for networks that one machine does not need.
os.environ.setdefault("OMPI_MCA_pml", "ob1")
os.environ.setdefault("OMPI_MCA_btl", "self,vader")
os.environ.setdefault("OMPI_MCA_odls_base_sigkill_timeout", "0")
# Open MPI 5's launcher and MPICH have their own names for these.
os.environ.setdefault("PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe")
os.environ.setdefault("PRTE_MCA_hwloc_default_binding_policy", "none")
os.environ.setdefault("MPIR_CVAR_CH4_PROGRESS_THROTTLE", "1")
os.environ.setdefault("MPIR_CVAR_CH4_PROGRESS_THROTTLE_NO_PROGRESS_COUNT", "10")


@functools.cache
def mpirun_version():
    return subprocess.run(["mpirun", "--version"], capture_output=True, text=True, check=True).stdout


def need_open_mpi(version=""):
    """Skips the test under another MPI."""
    if f"(Open MPI) {version}" not in mpirun_version():
        pytest.skip(f"this test needs Open MPI {version}".strip())


def command(*arguments, ranks=1):
    launcher = ["mpirun", "-n", str(ranks)] if ranks > 1 else []
    return [*launcher, PAIRTILE, *map(str, arguments)]


def pairtile(*arguments, ranks=1, code=0, **options):
    """Runs a command, checks its exit code, and returns the finished process."""
    done = subprocess.run(
        command(*arguments, ranks=ranks), capture_output=True, text=True, timeout=TIMEOUT_S, **options
    )
    assert done.returncode == code, f"exit code {done.returncode}, not {code}:\n{done.stderr}"
    return done


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT_S
    while not condition():
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.02)


def write_job(folder, job, name="job.json"):
    """Writes a job file. NumPy arrays in the job become .npy files beside it."""
    saved = []

    def as_json(value):
        if not isinstance(value, np.ndarray):
            return str(value)
        saved.append(f"{Path(name).stem}_{len(saved)}.npy")
        np.save(folder / saved[-1], value)
        return saved[-1]

    path = folder / name
    path.write_text(json.dumps({"output": "result.h5", **job}, default=as_json))
    return path


def read_result(path):
    """Every dataset of a result by its path without the first slash, and the file's attributes as "@NAME"."""
    with h5py.File(path) as file:
        names = []
        file.visit(names.append)
        contents = {name: file[name][()] for name in names if isinstance(file[name], h5py.Dataset)}
        return contents | {f"@{name}": value for name, value in file.attrs.items()}


def run(folder, job, *flags, ranks=1, **options):
    """Runs a job afresh and returns its result, with what it printed as "stderr"."""
    output = folder / job.get("output", "result.h5")
    output.unlink(missing_ok=True)
    done = pairtile("run", write_job(folder, job), *flags, ranks=ranks, **options)
    return read_result(output) | {"stderr": done.stderr}


def run_with_stops(folder, job):
    """Runs a job that is stopped at every chance, on two ranks and one in turn. Returns its result, and a list of what
    each stop saved."""
    path, saved = write_job(folder, job), []
    while True:
        stopping = command("run", path, "--time-limit", "0.001", ranks=2 - len(saved) % 2)
        done = subprocess.run(stopping, capture_output=True, text=True, timeout=TIMEOUT_S)
        if done.returncode == 0:
            return read_result(folder / "result.h5"), saved
        assert done.returncode == 75 and len(saved) < 30, done.stderr
        saved.append(read_result(folder / "result.h5.partial"))


def error_of(done):
    """The one error message of a failed command."""
    errors = [line for line in done.stderr.splitlines() if line.startswith("pairtile: error: ")]
    assert len(errors) == 1, done.stderr
    return errors[0]


def refused(folder, job, code, *flags, ranks=1):
    """Runs a job that must fail with this exit code and leave no result, and returns its one message."""
    output = folder / job.get("output", "result.h5")
    output.unlink(missing_ok=True)
    done = pairtile("run", write_job(folder, job), *flags, ranks=ranks, code=code)
    assert not output.exists()
    return error_of(done)


def public_file(name):
    """A public trajectory or topology from the folder $PAIRTILE_TEST_DATA. The test is skipped without it."""
    path = Path(os.environ.get("PAIRTILE_TEST_DATA", ROOT / "tests" / "public"), name)
    if not path.exists():
        pytest.skip(f"{name} is not in $PAIRTILE_TEST_DATA; see tests/README.md")
    return path.resolve()
