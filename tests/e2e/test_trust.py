"""What was read or saved is not taken on trust: inputs that change, scratch files, checkpoints and damaged files."""

import gzip
import os
import shutil
import signal
import subprocess

import h5py
import numpy as np
import pytest
from support import TIMEOUT_S, command, error_of, pairtile, read_result, wait_until, write_job
from survival import PARTIAL, bits_of, kernel_job, with_fault

OLD, NEW = np.random.default_rng(0).integers(1, 10, (2, 3000, 1000)).astype(np.float32)


def run_interrupted_by(change, folder, job):
    """The job's items go to a scratch file, in two blocks. It pauses at writing the first, and `change` runs."""
    path = write_job(folder, job | {"memory": "16M", "store": [], "backend": "cpu"})
    pausing = with_fault(signal.SIGSTOP, file=".scratch." + ("train" if job["task"] == "kernel" else "frames"))
    with subprocess.Popen(command("run", path), env=pausing, stderr=subprocess.PIPE, text=True) as process:
        wait_until(lambda: os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WEXITED | os.WNOHANG | os.WNOWAIT))
        change()
        process.send_signal(signal.SIGCONT)
        stderr = process.communicate(timeout=TIMEOUT_S)[1]
    return subprocess.CompletedProcess(path, process.returncode, stderr=stderr)


def save_chunked(path, rows):
    with h5py.File(path, "w") as file:
        file.create_dataset("rows", data=rows, chunks=(100, 1000))


def rewrite_with_its_date(path):
    before = path.stat()
    np.save(path, NEW)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def save_text(path, rows):
    np.savetxt(path, rows, fmt="%d", delimiter=",")


def replace_by_renaming(path):
    np.save(path.with_name("new.npy"), NEW)
    path.with_name("new.npy").rename(path)


@pytest.mark.parametrize(
    ("name", "save", "change"),
    [
        ("rows.npy", np.save, lambda path: np.save(path, NEW)),
        ("rows.npy", np.save, rewrite_with_its_date),
        ("rows.npy", np.save, replace_by_renaming),
        ("rows.csv", save_text, lambda path: save_text(path, NEW)),
        ("rows.csv", save_text, lambda path: save_text(path, NEW[:5])),
        ("rows.h5", save_chunked, lambda path: os.truncate(path, 9 << 20)),
    ],
    ids=["saved again", "same date", "renamed", "same size", "shorter", "cut short"],
)
def test_input_that_changes_while_it_is_read(tmp_path, name, save, change):
    save(tmp_path / name, OLD)
    job = {"task": "kernel", "channels": [{"kernel": "rbf", "train": name}]}
    done = run_interrupted_by(lambda: change(tmp_path / name), tmp_path, job)
    assert done.returncode == 65 and f"{name} changed while it was read" in error_of(done)
    assert not (tmp_path / "result.h5").exists()


@pytest.mark.parametrize("task", ["kernel", "rmsd"])
@pytest.mark.parametrize("way", ["link", "virtual", "raw"])
def test_file_behind_an_hdf5_input_that_changes(tmp_path, task, way):
    old, new = (rows if task == "kernel" else rows.reshape(1000, 1000, 3) for rows in (OLD, NEW))
    behind = tmp_path / "behind.h5"
    with h5py.File(behind, "w") as file:
        offset = file.create_dataset("rows", data=old).id.get_offset()
    with h5py.File(tmp_path / "front.h5", "w") as file:
        if way == "link":
            file["rows"] = h5py.ExternalLink("behind.h5", "rows")
        elif way == "virtual":
            layout = h5py.VirtualLayout(old.shape, old.dtype)
            layout[:] = h5py.VirtualSource("behind.h5", "rows", old.shape)
            file.create_virtual_dataset("rows", layout)
        else:
            file.create_dataset("rows", old.shape, old.dtype, external=[(behind, offset, old.nbytes)])

    def change():
        with open(behind, "r+b") as file:
            os.pwrite(file.fileno(), new.tobytes(), offset)

    source = "front.h5:/rows"
    keys = {"channels": [{"kernel": "rbf", "train": source}]} if task == "kernel" else {"trajectories": source}
    done = run_interrupted_by(change, tmp_path, {"task": task} | keys)
    assert done.returncode == 65 and "behind.h5 changed while it was read" in error_of(done)


def test_trajectory_may_grow_while_it_is_read(tmp_path):
    frame = "2000\n\n" + "".join(f"C {i} {i * i % 7} {i % 5}\n" for i in range(2000))
    (tmp_path / "run.xyz").write_text(frame * 250)

    def append():
        with open(tmp_path / "run.xyz", "a") as file:
            file.write(frame)

    done = run_interrupted_by(append, tmp_path, {"task": "rmsd", "trajectories": "run.xyz", "fit": False})
    assert done.returncode == 0 and "run.xyz is still growing" in done.stderr
    assert len(read_result(tmp_path / "result.h5")["frames"]) == 250


SCRATCH_JOB = kernel_job(items=601, bins=1001, memory="4M", tile=50, backend="cpu")


def test_ranks_share_no_page_of_the_scratch_file(tmp_path):
    path = write_job(tmp_path, SCRATCH_JOB)
    pairtile("run", path, ranks=3, env=with_fault("page", rank=1, file=".scratch.train"))
    pairtile("run", path, "--set", "memory=1G", "--output", tmp_path / "in_memory.h5")
    assert bits_of(tmp_path / "result.h5") == bits_of(tmp_path / "in_memory.h5")


@pytest.mark.parametrize("ranks", [1, 3])
def test_scratch_file_that_loses_a_write(tmp_path, ranks):
    losing = with_fault("lost", rank=1 if ranks > 1 else "", file=".scratch.train")
    done = pairtile("run", write_job(tmp_path, SCRATCH_JOB), ranks=ranks, env=losing, code=74)
    assert "does not hold what was written" in error_of(done)


def near_ties_in_float32():
    """Seven groups of rows. Within one, the distances differ by about as much as the harmonic method is off."""
    random = np.random.default_rng(3)
    rows = (random.random((7, 64)) + 0.1)[np.arange(240) % 7] * (1 + 1e-3 * random.choice([-1, 1], (240, 64)))
    rows = rows.astype(np.float32).astype(float)
    keys = {"channels": [{"kernel": "chi2", "train": rows, "gamma": 1}], "tolerance": 1e-3, "tile": 64}
    return keys, ((rows[:, None] - rows) ** 2 / (rows[:, None] + rows)).sum(axis=2), 0.01


def near_ties_in_float16():
    """Twenty groups of six rows, at a squared distance of about 2 within a group and 4 between groups.

    Each row has two columns to itself. Their length varies by about as much as float16 rounds it, and that is far more
    than the CPU's error bound. A wider bound would leave the rows in doubt, and so get them measured again.
    """
    random = np.random.default_rng(0)
    angle, length = random.uniform(0, np.pi / 2, 120), 1 + 1e-4 * random.uniform(-1, 1, 120)
    rows = np.hstack(
        [np.eye(20)[np.arange(120) % 20], np.diag(length * np.cos(angle)), np.diag(length * np.sin(angle))]
    )
    rows = rows.astype(np.float32).astype(float)
    keys = {"channels": [{"kernel": "rbf", "train": rows, "gamma": 1}], "tolerance": 1e-2, "tile": 24}
    return keys, ((rows[:, None] - rows) ** 2).sum(axis=2), 3


def check_resuming(folder, near_ties, analysis, first, second):
    """The `first` back end adds three tiles to the inexact state that is saved, and the `second` finishes the job."""
    keys, distance, cutoff = near_ties
    settings = {"k": 3} if analysis == "neighbors" else {"method": "gromos", "cutoff": cutoff}
    path = write_job(folder, {"task": "kernel", analysis: settings} | keys)
    inexact_state = "state/neighbors/train/first/lists" if analysis == "neighbors" else "state/medoids/sum"
    while not (folder / PARTIAL).exists() or inexact_state not in read_result(folder / PARTIAL):
        pairtile("run", path, "--set", "backend=cpu", "--time-limit", "0.001", code=75)
    for _ in range(3):
        pairtile("run", path, "--set", f"backend={first}", "--time-limit", "0.001", code=75)
    assert inexact_state in read_result(folder / PARTIAL)
    pairtile("run", path, "--set", f"backend={second}")

    result = read_result(folder / "result.h5")
    if analysis == "neighbors":
        np.testing.assert_array_equal(result["neighbors/train/index"], np.argsort(distance, axis=1)[:, 1:4])
    else:
        groups = np.unique(distance < cutoff, axis=0)
        medoids = [np.flatnonzero(group)[distance[group][:, group].sum(axis=1).argmin()] for group in groups]
        assert sorted(result["clusters/medoid"]) == sorted(medoids)


@pytest.mark.parametrize("analysis", ["neighbors", "clusters"])
def test_resuming_under_a_smaller_error_bound(tmp_path, fast_backend, analysis):
    if fast_backend == "cuda":
        check_resuming(tmp_path, near_ties_in_float16(), analysis, "cuda", "cpu")
    else:
        check_resuming(tmp_path, near_ties_in_float32(), analysis, "cpu", "reference")


def structure_offsets(path):
    """The places of the bytes that are no dataset's numbers, and are not 0."""
    is_structure = np.fromfile(path, np.uint8) != 0

    def mark(_, item):
        if not isinstance(item, h5py.Dataset) or item.dtype == object:
            return
        chunks = [item.id.get_chunk_info(i) for i in range(item.id.get_num_chunks())] if item.chunks else []
        extents = [(c.byte_offset, c.size) for c in chunks] or [(item.id.get_offset() or 0, item.id.get_storage_size())]
        for start, size in extents:
            is_structure[start : start + size] = False

    with h5py.File(path) as file:
        file.visititems(mark)
    return np.flatnonzero(is_structure)


def flip_bit(path, offset, bit):
    with open(path, "r+b") as file:
        os.pwrite(file.fileno(), bytes([os.pread(file.fileno(), 1, offset)[0] ^ 1 << bit]), offset)


@pytest.mark.parametrize("keys", [{"tile": 4}, {"neighbors": {"k": 2}}], ids=["tiles", "records"])
def test_flipped_bit_in_a_partial_files_structure(tmp_path, keys):
    """PAIRTILE_FLIP_TRIALS asks for more trials."""
    path = write_job(tmp_path, kernel_job(backend="cpu", **keys))
    pairtile("run", path, "--output", tmp_path / "unbroken.h5")
    pairtile("run", path, "--time-limit", "0.001", code=75)
    kept = shutil.move(tmp_path / PARTIAL, tmp_path / "kept")
    random = np.random.default_rng(5)
    for offset in random.choice(structure_offsets(kept)[:-32], int(os.environ.get("PAIRTILE_FLIP_TRIALS", 8))):
        (tmp_path / "result.h5").unlink(missing_ok=True)
        flip_bit(shutil.copy(kept, tmp_path / PARTIAL), offset, random.integers(8))
        assert "is damaged" in error_of(pairtile("run", path, code=73)), offset
        pairtile("verify", tmp_path / PARTIAL, code=65)
        pairtile("run", path, "--overwrite")
        assert bits_of(tmp_path / "result.h5") == bits_of(tmp_path / "unbroken.h5")


@pytest.mark.parametrize("target_exists", [True, False])
def test_linked_output_writes_its_target(tmp_path, target_exists):
    (tmp_path / "scratch").mkdir()
    target = tmp_path / "scratch" / "k.h5"
    if target_exists:
        pairtile("run", write_job(tmp_path, kernel_job(seed=1)), "--output", target)
    (tmp_path / "result.h5").symlink_to("scratch/k.h5")
    path = write_job(tmp_path, kernel_job())
    pairtile("run", path, "--overwrite", "--time-limit", "0.001", code=75)
    assert "resuming" in pairtile("run", path, "--overwrite", ranks=2).stderr
    pairtile("run", path, "--output", tmp_path / "plain.h5")
    assert (tmp_path / "result.h5").is_symlink() and bits_of(target) == bits_of(tmp_path / "plain.h5")

    (tmp_path / "k.npy").symlink_to("scratch/k.npy")
    pairtile("export", target, "train", tmp_path / "k.npy")
    assert np.load(tmp_path / "scratch" / "k.npy").shape == (48, 48)


def test_control_characters_are_printed_escaped(tmp_path):
    labels = np.array(["a\nlabel 0 = b", "\x1b[2Jc", "d\x9b"] * 16)
    pairtile("run", write_job(tmp_path, kernel_job(labels={"train": labels})))
    printed = pairtile("export", tmp_path / "result.h5", "train", tmp_path / "k.svm", "--format", "libsvm")
    mapping = [line for line in (printed.stdout + printed.stderr).splitlines() if line.startswith("label")]
    assert mapping == [r"label 0 = \u001b[2Jc", r"label 1 = a\nlabel 0 = b", r"label 2 = d\u009b"]

    with gzip.open(tmp_path / "rows.csv.gz", "wt") as file:
        file.write("1,2\n3,\x1b[31m\n")
    job = {"task": "kernel", "channels": [{"kernel": "rbf", "train": "rows.csv.gz"}], "output": "other.h5"}
    assert "\x1b" not in pairtile("run", write_job(tmp_path, job), code=65).stderr


@pytest.mark.parametrize("keys", [{"neighbors": {"cutoff": 0.15}}, {"clusters": {"method": "gromos", "cutoff": 0.15}}])
def test_cutoff_under_which_every_frame_is_alone(tmp_path, keys):
    frames = np.random.default_rng(1).normal(size=(12, 7, 3))
    job = {"task": "rmsd", "trajectories": frames} | keys
    assert "0.15 angstrom" in pairtile("run", write_job(tmp_path, job), "--quiet").stderr
    frames[1] = frames[0]
    assert pairtile("run", write_job(tmp_path, job), "--quiet", "--overwrite").stderr == ""
