"""What NFS and Lustre mounts may lack, as faults.c imitates it, with both of Open MPI's kinds of MPI-IO."""

import os

import h5py
import numpy as np
import pytest
from support import error_of, mpirun_version, pairtile, read_result, write_job
from survival import PARTIAL, bits_of, kernel_job, leftovers, with_fault

ROMIO = {"OMPI_MCA_io": "^ompio"}  # which MPICH has too


def lacking(folder, trait):
    return with_fault(trait, file=str(folder))


@pytest.mark.parametrize(
    ("trait", "mpi_io", "io"),
    [
        ("no_fallocate", {}, "collective"),
        ("no_locks", {}, "collective"),
        ("no_locks", ROMIO, "collective"),
        ("no_locks", ROMIO, "independent"),
        ("slow_metadata", {}, "collective"),
    ],
)
def test_a_stopped_job_resumes_to_the_same_bits(tmp_path, trait, mpi_io, io):
    if (mpi_io, io) == (ROMIO, "collective") and "(Open MPI) 5" in mpirun_version():
        pytest.skip("Open MPI 5's ROMIO ignores hints, and so needs locks")
    job, env = write_job(tmp_path, kernel_job(items=45, io=io)), lacking(tmp_path, trait) | mpi_io
    pairtile("run", job, "--time-limit", "0.001", ranks=2, code=75, env=env)
    log = pairtile("run", job, ranks=2, env=env).stderr
    assert log.count("cannot lock it") == (trait == "no_locks")
    pairtile("run", job, "--output", tmp_path / "plain.h5")
    assert bits_of(tmp_path / "result.h5") == bits_of(tmp_path / "plain.h5")
    assert leftovers(tmp_path) == ["result.h5"]


@pytest.mark.parametrize("trait", ["none", "no_fallocate"])
def test_space_is_reserved_but_never_by_writing_to_it(tmp_path, trait):
    frames = np.random.default_rng(0).normal(size=(2000, 3, 3))
    job = write_job(tmp_path, {"task": "rmsd", "trajectories": frames, "tile": 100})
    pairtile("run", job, "--time-limit", "0.001", code=75, env=lacking(tmp_path, trait))
    facts = (tmp_path / PARTIAL).stat()
    assert facts.st_size > 16e6 and (512 * facts.st_blocks >= facts.st_size) == (trait == "none")


def linear_job(folder, source):
    return write_job(folder, {"task": "kernel", "channels": [{"kernel": "linear", "train": source}]})


@pytest.fixture
def rows(tmp_path):
    """They are in rows.h5, to which links.h5 leads in two ways."""
    values = np.arange(12.0).reshape(4, 3)
    with h5py.File(tmp_path / "rows.h5", "w") as file, h5py.File(tmp_path / "links.h5", "w") as links:
        file["x"] = values
        links["linked"] = h5py.ExternalLink("rows.h5", "x")
        layout = h5py.VirtualLayout(values.shape, float)
        layout[:] = h5py.VirtualSource("rows.h5", "x", values.shape)
        links.create_virtual_dataset("virtual", layout)
    return values


@pytest.mark.parametrize("source", ["rows.h5:/x", "links.h5:/linked", "links.h5:/virtual"])
def test_hdf5_inputs_are_read_without_locks(tmp_path, rows, source):
    pairtile("info", tmp_path / source, env=lacking(tmp_path, "no_locks"))
    pairtile("run", linear_job(tmp_path, source), env=lacking(tmp_path, "no_locks"))
    np.testing.assert_array_equal(read_result(tmp_path / "result.h5")["train"], rows @ rows.T)


@pytest.mark.parametrize("setting", ["TRUE", "BEST_EFFORT"])
def test_a_site_s_setting_for_hdf5_locks_does_not_bring_them_back(tmp_path, rows, setting):
    env = lacking(tmp_path, "no_locks") | {"HDF5_USE_FILE_LOCKING": setting}
    pairtile("run", linear_job(tmp_path, "rows.h5:/x"), env=env)
    pairtile("verify", tmp_path / "result.h5", env=env)


def test_an_input_that_is_being_written_is_refused_where_locks_show_it(tmp_path, rows):
    with h5py.File(tmp_path / "rows.h5", "r+", locking=True):
        assert "open for writing" in error_of(pairtile("run", linear_job(tmp_path, "rows.h5:/x"), code=65))
        assert "cannot be opened" in error_of(pairtile("run", linear_job(tmp_path, "links.h5:/virtual"), code=66))
        pairtile("info", tmp_path / "rows.h5:/x", env=os.environ | {"HDF5_USE_FILE_LOCKING": "FALSE"})


@pytest.mark.parametrize("mpi_io", [{}, ROMIO], ids=["ompio", "romio"])
@pytest.mark.parametrize("output", ["run_12:30/result.h5", "12:30.h5"])
def test_a_colon_in_the_output_s_path(tmp_path, mpi_io, output):
    (tmp_path / output).parent.mkdir(exist_ok=True)
    job = write_job(tmp_path, kernel_job(output=output, io_hints={"striping_factor": "2"}))
    pairtile("run", job, ranks=2, env=os.environ | mpi_io)
    pairtile("verify", tmp_path / output)
