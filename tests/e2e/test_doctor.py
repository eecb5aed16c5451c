"""`pairtile doctor`, and how a process finds its place under a launcher or without one."""

import os
import re
import subprocess

import pytest
from support import PAIRTILE, TIMEOUT_S, need_open_mpi, pairtile, wait_until, write_job
from survival import kernel_job, with_fault


def problems_of(done):
    return re.findall(r"^PROBLEM: (.*)", done.stdout, re.MULTILINE)


def test_a_healthy_machine(tmp_path, fast_backend):
    report = pairtile("doctor", "--backend", fast_backend, cwd=tmp_path).stdout
    assert ("(GPU-" in report) == (fast_backend == "cuda")
    assert {"ranks: 1, on 1 host", "locks: yes", "preallocation: yes", "problems: 0"} <= set(report.splitlines())
    assert re.search(r"write rate: [\d.]+ \w+/s for 64", report) and not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("fault", "file", "words"),
    [
        ("no_locks", "doctor-", "locks: there are none"),
        ("no_fallocate", "doctor-", "quota"),
        ("full", ".partial", "No space"),
    ],
)
def test_a_file_system_s_fault_is_named_once(tmp_path, fault, file, words):
    done = pairtile("doctor", tmp_path, "--backend", "cpu", ranks=2, code=1, env=with_fault(fault, file=file))
    (problem,) = problems_of(done)
    assert words in problem and "rank 1: host" in done.stdout and not list(tmp_path.iterdir())


def test_ranks_of_one_host_in_different_folders(tmp_path):
    ranks = []
    for name in ("first", "second"):
        (tmp_path / name).mkdir()
        ranks += [":", "-n", "1", "-wdir", tmp_path / name, PAIRTILE, "doctor", "--backend", "cpu"]
    done = subprocess.run(["mpirun", *ranks[1:]], capture_output=True, text=True, timeout=TIMEOUT_S)
    (problem,) = problems_of(done)
    assert "rank 1 does not share this folder with rank 0; start all ranks in one working folder" in problem
    assert done.returncode == 1 and not list(tmp_path.glob("*/*"))


def test_it_goes_on_past_a_problem(tmp_path):
    no_gpu = os.environ | {"CUDA_VISIBLE_DEVICES": "-1", "SLURM_GPUS_ON_NODE": "1"}
    gpu, folder = problems_of(pairtile("doctor", tmp_path / "missing", code=1, env=no_gpu))
    assert "Slurm allocated a GPU" in gpu and "No such file" in folder


@pytest.mark.parametrize(
    "allocation", [{"SLURM_MEM_PER_NODE": "1000"}, {"SLURM_MEM_PER_CPU": "250", "SLURM_CPUS_ON_NODE": "4"}]
)
def test_memory_is_a_share_of_slurm_s_allocation(tmp_path, allocation):
    done = pairtile("doctor", tmp_path / "missing", code=1, env=os.environ | allocation)
    assert re.search(r"memory: 600(\.0)? MiB", done.stdout)


@pytest.mark.parametrize("variable", ["SLURM_STEP_NUM_TASKS", "PMI_SIZE"])
def test_tasks_that_mpi_has_not_joined_are_warned_but_run(tmp_path, variable):
    apart = os.environ | {variable: "4"}
    assert "--mpi" in pairtile("run", write_job(tmp_path, kernel_job()), env=apart).stderr
    assert "started 4 tasks" in problems_of(pairtile("doctor", tmp_path / "missing", code=1, env=apart))[0]


def test_ranks_that_are_confined_to_one_cpu(tmp_path):
    confined = {"preexec_fn": lambda: os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])}
    assert "more ranks than CPUs" in pairtile("doctor", tmp_path, ranks=2, **confined).stdout
    assert "more ranks than CPUs" not in pairtile("doctor", tmp_path, **confined).stdout


def test_a_lone_run_does_not_use_the_folder_that_others_remove(tmp_path):
    """A file in the place of Open MPI 4's common folder stands for losing the race for it."""
    need_open_mpi(4)
    temporary = tmp_path / "t"
    temporary.mkdir()
    common = temporary / f"ompi.{os.uname().nodename.split('.')[0]}.{os.getuid()}"
    common.touch()
    pairtile("run", write_job(tmp_path, kernel_job()), env=os.environ | {"TMPDIR": str(temporary)})
    wait_until(lambda: list(temporary.iterdir()) == [common])
