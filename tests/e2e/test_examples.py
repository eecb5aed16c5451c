"""The example programs of the C interface, which link to the shared library."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from support import PAIRTILE, TIMEOUT_S, read_result, write_job


def run_example(name, *arguments, launcher=(), code=0):
    program = Path(PAIRTILE).parent / "examples" / name
    if not program.exists():
        pytest.skip(f"{name} was not built beside the program")
    done = subprocess.run([*launcher, program, *arguments], capture_output=True, text=True, timeout=TIMEOUT_S)
    assert done.returncode == code, done.stderr
    return done


def test_a_restraint_halves_the_rmsd_at_each_step(fast_backend):
    reference = np.array([[1, 0, 0], [0, 0, 0], [0, 2, 0], [0, 0, 3]])  # with atoms 0 and 1 swapped
    start = np.array([[1, 0, 0], [0, 0, 0], [0, 2, 0], [0, 1, 4]])
    first = Rotation.align_vectors(start - start.mean(axis=0), reference - reference.mean(axis=0))[1] / np.sqrt(4)
    printed = run_example("variable_graph" if fast_backend == "cuda" else "variable_host").stdout
    rmsd, permutation = re.search(r"step 4: RMSD (\S+), permutation (\d)", printed).groups()
    assert float(rmsd) == pytest.approx(first / 2**4, abs=1e-6)
    assert permutation == "1"


def test_groups_of_ranks_run_their_own_jobs(tmp_path):
    bonds = np.zeros((5, 2, 3))
    bonds[:, 1, 0] = lengths = np.array([1, 2, 4, 8, 9])
    job = {"task": "rmsd", "backend": "cpu", "tile": 2}
    good = write_job(tmp_path, job | {"trajectories": bonds}, "good.json")
    other = write_job(tmp_path, job | {"trajectories": 3 * bonds, "output": "other.h5"}, "other.json")
    run_example("run_jobs", good, other, launcher=["mpirun", "-n", "3"])
    want = np.abs(lengths[:, None] - lengths) / 2
    np.testing.assert_allclose(read_result(tmp_path / "result.h5")["rmsd"], want, atol=1e-5)
    np.testing.assert_allclose(read_result(tmp_path / "other.h5")["rmsd"], 3 * want, atol=1e-5)


def test_a_failure_comes_back_to_the_caller(tmp_path):
    job = write_job(tmp_path, {"task": "rmsd", "trajectories": "missing.dcd"})
    assert re.search(r"job\.json: .*missing\.dcd", run_example("run_jobs", job, code=66).stderr)
