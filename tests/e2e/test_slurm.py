"""The shipped batch scripts, under a real Slurm."""

import shlex
import shutil
import subprocess

import pytest
from slurm_cluster import private_cluster
from support import PAIRTILE, ROOT, pairtile, wait_until, write_job
from survival import PARTIAL, bits_of, fault_variables, kernel_job, rmsd_job, tiles_done

ON_CPU = ("--set", "backend=cpu")  # the cluster's GPUs are pretend ones


@pytest.fixture(scope="module")
def cluster():
    with private_cluster() as started:
        yield started


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "my runs").mkdir()
    return tmp_path / "my runs"


def submit(cluster, folder, script, *arguments, **variables):
    options = ["--parsable", f"--chdir={folder}", "--output=log"]
    script = shutil.copytree(ROOT / "slurm", folder / "old.sbatch files") / f"{script}.sbatch"
    return cluster.call(
        "sbatch", *options, script, folder / "job.json", *arguments, **{"PAIRTILE": PAIRTILE} | variables
    )


def finish(cluster, folder, job):
    """The job's exit code, its count of restarts, and its log."""
    wait_until(lambda: cluster.field(job, "State") in ("COMPLETED", "FAILED", "CANCELLED"))
    return (
        int(cluster.field(job, "exit_code")) >> 8,
        int(cluster.field(job, "RestartCnt")),
        (folder / "log").read_text(),
    )


def unbroken(folder, job):
    pairtile("run", write_job(folder, job), "--output", folder / "unbroken.h5", *ON_CPU)
    return bits_of(folder / "unbroken.h5")


def wrapped(folder, preparation):
    """A program that runs a line of shell before it becomes pairtile."""
    wrapper = folder / "wrapper"
    wrapper.write_text(f'#!/bin/sh\n{preparation}\nexec {shlex.quote(PAIRTILE)} "$@"\n')
    wrapper.chmod(0o755)
    return str(wrapper)


def slow_at_first(folder):
    """A program whose writes are slow until the job has been requeued."""
    faults = shlex.join(f"{name}={value}" for name, value in fault_variables("slow").items())
    return wrapped(folder, f'[ -n "$SLURM_RESTART_COUNT" ] || export PAIRTILE_CHECKPOINT_SECONDS=0 {faults}')


def wait_for_a_tile(folder):
    wait_until(lambda: (folder / PARTIAL).exists() and tiles_done(folder / PARTIAL) > 0)


@pytest.mark.parametrize(
    ("script", "job", "flags", "ranks"),
    [("gpu_node", kernel_job(), ON_CPU, 2), ("cpu_nodes", kernel_job(), (), 2), ("rmsd", rmsd_job(), ON_CPU, 1)],
    ids=["gpu_node", "cpu_nodes", "rmsd"],
)
def test_script_gives_the_result(cluster, folder, script, job, flags, ranks):
    want = unbroken(folder, job)
    code, restarts, log = finish(cluster, folder, submit(cluster, folder, script, *flags))
    assert (code, restarts) == (0, 0), log
    assert f"back end cpu: {ranks} x " in log
    assert bits_of(folder / "result.h5") == want


def test_signal_stops_the_job_and_it_requeues_itself(cluster, folder):
    want = unbroken(folder, kernel_job(items=160))
    job = submit(cluster, folder, "gpu_nodes", *ON_CPU, PAIRTILE=slow_at_first(folder))
    wait_for_a_tile(folder)
    cluster.call("scancel", "--signal=USR1", job)
    wait_until(lambda: cluster.field(job, "State") == "PENDING")
    assert not (folder / "result.h5").exists()
    # Slurm fails a launch in the very second in which it revoked the last one.
    cluster.call("scontrol", "update", f"JobId={job}", "StartTime=now+2", check=False)
    code, restarts, log = finish(cluster, folder, job)
    assert (code, restarts) == (0, 1), log
    assert "back end cpu: 4 x " in log and "stopped in good order" in log and "already done" in log
    assert bits_of(folder / "result.h5") == want


@pytest.mark.parametrize("pmi", ["none", "pmi2", "pmix"])
def test_a_step_of_one_task_runs_command_after_command(cluster, folder, pmi):
    """That is what an interactive shell is."""
    job = write_job(folder, kernel_job(backend="cpu"))
    cluster.call("srun", "--ntasks=1", f"--mpi={pmi}", "sh", "-c", '"$@" --dry-run && "$@"', "sh", PAIRTILE, "run", job)
    pairtile("verify", folder / "result.h5")


@pytest.mark.parametrize(("default", "chosen"), [("(null)", "pmix"), ("none", "pmix"), ("cray_shasta", "cray_shasta")])
def test_the_site_s_pmi_is_used_and_an_array_s_task_requeues_only_itself(tmp_path, default, chosen):
    for name, end in [("srun", "exit 75"), ("scontrol", f"echo 'MpiDefault = {default}'")]:
        (tmp_path / name).write_text(f'#!/bin/sh\necho {name} "$@" >&2\n{end}\n')
        (tmp_path / name).chmod(0o755)
    array = {"SLURM_JOB_ID": "70", "SLURM_ARRAY_JOB_ID": "70", "SLURM_ARRAY_TASK_ID": "3"}
    env = array | {"PATH": f"{tmp_path}:/usr/bin:/bin"}
    calls = subprocess.run([ROOT / "slurm/launch.sh", "job.json"], env=env, capture_output=True, text=True).stderr
    assert f"srun --mpi={chosen} " in calls and calls.endswith("scontrol requeue 70_3\n")


def test_restarts_are_capped(cluster, folder):
    write_job(folder, kernel_job())
    job = submit(cluster, folder, "cpu_nodes", "--time-limit", "0.001", PAIRTILE_MAX_RESTARTS="0")
    code, restarts, log = finish(cluster, folder, job)
    assert (code, restarts) == (75, 0) and "not requeueing" in log


def test_cancelled_job_stays_cancelled(cluster, folder):
    write_job(folder, kernel_job(items=160))
    job = submit(cluster, folder, "cpu_nodes", PAIRTILE=slow_at_first(folder))
    wait_for_a_tile(folder)
    cluster.call("scancel", job)
    _, restarts, log = finish(cluster, folder, job)
    assert cluster.field(job, "State") == "CANCELLED" and restarts == 0 and "requeueing" not in log


def test_allocated_gpu_that_does_not_work_is_an_error(cluster, folder):
    write_job(folder, kernel_job())
    hidden = wrapped(folder, "export CUDA_VISIBLE_DEVICES=-1")
    code, restarts, log = finish(cluster, folder, submit(cluster, folder, "gpu_node", PAIRTILE=hidden))
    assert (code, restarts) == (69, 0) and log.count("Slurm allocated a GPU that cannot be used") == 1
