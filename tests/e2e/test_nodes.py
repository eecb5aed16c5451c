"""Jobs on two pretend nodes. The second has its own host name and mounts, and its ranks reach the first's over TCP."""

import os
import shutil
import signal
import subprocess

import numpy as np
import pytest
from slurm_cluster import LOOPBACK_MPI
from support import PAIRTILE, TIMEOUT_S, error_of, need_open_mpi, pairtile, read_result, write_job
from survival import PARTIAL, bits_of, kernel_job, leftovers, rmsd_job, with_fault

# It stands in for ssh. The second node sees the folder "local" as the first sees "local_on_second".
LOGIN = """#!/bin/sh
exec unshare --map-root-user --uts --mount sh -c 'hostname "$0" && mount --bind local_on_second local && eval "$*"' "$@"
"""


@pytest.fixture
def on_two_nodes(tmp_path):
    """Runs the program on two ranks of the first node and one of the second."""
    need_open_mpi(4)
    (tmp_path / "local").mkdir()
    (tmp_path / "local_on_second").mkdir()
    login = tmp_path / "login"
    login.write_text(LOGIN)
    login.chmod(0o755)
    if subprocess.run([login, "second", "true"], cwd=tmp_path, capture_output=True).returncode:
        pytest.skip("this machine allows no private host names and mounts")
    settings = LOOPBACK_MPI | {
        "OMPI_MCA_btl": "self,vader,tcp",
        "OMPI_MCA_plm": "rsh",
        "OMPI_MCA_plm_rsh_agent": str(login),
        "OMPI_MCA_if_base_do_not_resolve": "1",
    }

    def launch(*arguments, code=0, env=os.environ):
        on_cpu = ["--backend", "cpu"] if arguments[0] == "doctor" else ["--set", "backend=cpu"]
        done = subprocess.run(
            ["mpirun", "--host", "localhost:2,second:1", PAIRTILE, *map(str, arguments), *on_cpu],
            cwd=tmp_path,
            env=env | settings,
            capture_output=True,
            text=True,
            timeout=TIMEOUT_S,
        )
        assert done.returncode == code, done.stderr
        return done

    return launch


@pytest.mark.parametrize(
    "job",
    [
        kernel_job(neighbors={"k": 3}),
        kernel_job(io="independent"),
        kernel_job(items=600, bins=1000, memory="4M", tile=50),
        rmsd_job(clusters={"method": "gromos", "cutoff": 1.6}, map={"landmarks": 20}),
    ],
    ids=["collective", "independent", "scratch", "rmsd"],
)
def test_same_bits_as_on_one_rank(tmp_path, on_two_nodes, job):
    path = write_job(tmp_path, job)
    on_two_nodes("run", path)
    pairtile("run", path, "--set", "backend=cpu", "--output", tmp_path / "alone.h5")
    assert read_result(tmp_path / "result.h5")["@devices"].startswith("3 x ")
    assert bits_of(tmp_path / "result.h5") == bits_of(tmp_path / "alone.h5")
    assert leftovers(tmp_path) == ["result.h5"]


@pytest.mark.parametrize("io", ["collective", "independent"])
def test_output_in_a_folder_of_each_nodes_own(tmp_path, on_two_nodes, io):
    done = on_two_nodes("run", write_job(tmp_path, kernel_job(output="local/result.h5", io=io)), code=73)
    assert "local/result.h5: node second does not share this folder" in error_of(done)
    assert leftovers(tmp_path / "local") == leftovers(tmp_path / "local_on_second") == []


def test_the_doctor_tells_a_shared_folder_from_a_local_one(on_two_nodes):
    report = on_two_nodes("doctor").stdout
    assert "ranks: 3, on 2 hosts" in report and "rank 2: host second" in report and "shared: yes" in report
    assert "node second does not share this folder" in on_two_nodes("doctor", "local", code=1).stdout


def test_partial_file_copied_to_each_node(tmp_path, on_two_nodes):
    """Each node would write its tiles into its own copy, and neither copy would be whole."""
    job = write_job(tmp_path, kernel_job(output="local/result.h5"))
    killed = with_fault(signal.SIGKILL, after=8) | {"PAIRTILE_CHECKPOINT_SECONDS": "0"}
    pairtile("run", job, "--set", "backend=cpu", code=-signal.SIGKILL, env=killed)
    shutil.copytree(tmp_path / "local", tmp_path / "local_on_second", dirs_exist_ok=True)
    assert leftovers(tmp_path / "local_on_second") == ["result.h5.lock", PARTIAL]
    before = (tmp_path / "local" / PARTIAL).read_bytes()
    assert "does not share this folder" in error_of(on_two_nodes("run", job, code=73))
    assert (tmp_path / "local" / PARTIAL).read_bytes() == before


def job_on_local_copies(folder, first, second):
    """The second node's copy has the same date, or is missing."""
    np.save(folder / "local" / "rows.npy", first)
    if second is not None:
        np.save(folder / "local_on_second" / "rows.npy", second)
        shutil.copystat(folder / "local" / "rows.npy", folder / "local_on_second" / "rows.npy")
    return write_job(folder, {"task": "kernel", "channels": [{"kernel": "linear", "train": "local/rows.npy"}]})


# Small integers, whose products are exact, in a file of several blocks of the hash.
ROWS = np.random.default_rng(2).integers(0, 4, (20, 1000)).astype(float)
LAST_ROW_CHANGED = np.vstack([ROWS[:-1], ROWS[:1]])


def test_input_copied_to_each_node(tmp_path, on_two_nodes):
    on_two_nodes("run", job_on_local_copies(tmp_path, ROWS, ROWS))
    assert np.array_equal(read_result(tmp_path / "result.h5")["train"], ROWS @ ROWS.T)


@pytest.mark.parametrize(
    ("second", "code", "cause"),
    [
        (None, 66, "cannot open it"),
        (ROWS[:19], 65, "sees other contents"),
        (LAST_ROW_CHANGED, 65, "sees other contents"),
    ],
    ids=["missing", "shorter", "changed"],
)
def test_input_that_differs_between_nodes(tmp_path, on_two_nodes, second, code, cause):
    done = on_two_nodes("run", job_on_local_copies(tmp_path, ROWS, second), code=code)
    assert f"local/rows.npy: node second {cause}" in error_of(done)
    assert leftovers(tmp_path) == []
