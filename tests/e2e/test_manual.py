"""The manual's commands and jobs, run as they are written but on small data. Between them they run all of configs/."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from molecules import alpha_carbons, bonds, psf_text
from support import PAIRTILE, ROOT, TIMEOUT_S, pairtile, read_result, run

needs_images = pytest.mark.skipif(
    not Path("/usr/share/datasets/fashion-mnist").exists(), reason="needs dataset-fashion-mnist"
)


def blocks(page, languages):
    """The language and the text of each block of code in these languages."""
    return re.findall(rf"```({languages})\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def run_page(folder, page, *replacements):
    """Runs a page's shell and Python blocks in order, as if from the project's folder, and returns what they print."""
    script = "".join(
        code if language == "sh" else f"python - <<'PAGE'\n{code}PAGE\n" for language, code in blocks(page, "sh|python")
    )
    script = re.sub(r"--train \d+ --test \d+", "--train 200 --test 100", script)
    for written, instead in replacements:
        assert written in script
        script = script.replace(written, instead)
    for name in ("configs", "scripts"):
        shutil.copytree(ROOT / name, folder / name, dirs_exist_ok=True)
    build = Path(PAIRTILE).parent
    if not (folder / "build").exists():
        (folder / "build").symlink_to(build)
    path = os.pathsep.join([str(build), str(Path(sys.executable).parent), os.environ["PATH"]])
    options = {"cwd": folder, "env": os.environ | {"PATH": path}, "text": True, "timeout": TIMEOUT_S}
    return subprocess.check_output(["bash", "-euc", script], **options)


def write_page_s_job(folder, page):
    """Writes a page's first job as job.json, and the inputs that the pages' jobs name: 50 items and 8 test items."""
    random = np.random.default_rng(0)
    for name, rows in [("hog", 50), ("shape", 50), ("new_shape", 8)]:
        np.save(folder / f"{name}.npy", random.random((rows, 6)))
    for name, shape in [("colour", (50, 3)), ("new_colour", (8, 3)), ("labels", 50), ("features", (50, 3))]:
        np.savetxt(folder / f"{name}.csv", random.integers(4, size=shape), fmt="%d", delimiter=",")
    (folder / "job.json").write_text(blocks(page, "json")[0][1])
    return folder / "job.json"


def test_the_readme(tmp_path):
    scripts = blocks("README.md", "sh")[0][1]
    first_row = run_page(tmp_path, "README.md", (scripts, "")).split()[0]
    np.testing.assert_allclose(np.array(first_row.split(","), float), np.exp([0, -1.8, -0.6]), atol=1e-5)


def test_the_readme_s_rmsd_job(tmp_path):
    mdtraj = pytest.importorskip("mdtraj")
    (tmp_path / "protein.psf").write_text(psf_text(alpha_carbons(2), [12, 12]))
    for name, frames in [("run1.dcd", bonds(1, 2)), ("run2.dcd", bonds(4))]:
        with mdtraj.formats.DCDTrajectoryFile(str(tmp_path / name), "w") as file:
            file.write(frames.astype(np.float32))
    pairtile("run", write_page_s_job(tmp_path, "README.md"))
    np.testing.assert_allclose(read_result(tmp_path / "rmsd.h5")["rmsd"][0], [0, 0.5, 1.5], atol=1e-5)


def test_the_job_file_page(tmp_path):
    pairtile("run", write_page_s_job(tmp_path, "docs/job-file.md"))
    assert read_result(tmp_path / "k.h5")["train"].shape == (50, 50)


def test_the_kernels_page_s_job_under_the_commands_and_result_pages(tmp_path):
    job = write_page_s_job(tmp_path, "docs/kernels.md")
    pairtile("run", job, "--set", "combine=distance", "--output", tmp_path / "distances.h5")
    printed = run_page(tmp_path, "docs/commands.md", ("--atol 1e-5", "--atol 1e-5 || echo compare gave $?"))
    assert printed.endswith("compare gave 1\n")
    narrow, wide = read_result(tmp_path / "kernel.h5"), read_result(tmp_path / "wide.h5")
    assert narrow["test"].shape == (8, 50)
    np.testing.assert_allclose(wide["train"] ** 2, narrow["train"], atol=3e-5)
    assert len((tmp_path / "fold.libsvm").read_text().splitlines()) == 40
    assert np.load(tmp_path / "pairs.npy").shape == (50 * 49 // 2,)
    run_page(tmp_path, "docs/result-format.md")


def test_the_rmsd_page(tmp_path):
    run_page(tmp_path, "docs/rmsd.md", ("make_trajectory.py", "make_trajectory.py --frames 300"))
    assert np.load(tmp_path / "data/helix_pairs.npy").shape == (300 * 299 // 2,)
    clusters = len(read_result(tmp_path / "data/helix_rmsd.h5")["clusters/size"])
    assert (tmp_path / "data/helix_centers.pdb").read_text().count("ENDMDL") == clusters


@needs_images
def test_the_analysis_page(tmp_path):
    assert float(run_page(tmp_path, "docs/analysis.md").split()[-1]) > 0.5
    assert read_result(tmp_path / "data/fashion-mnist/clusters.h5")["clusters/size"].sum() == 200


@needs_images
def test_the_map_page(tmp_path):
    fewer = [("make_trajectory.py\n", "make_trajectory.py --frames 200\n"), ("--frames 1000", "--frames 100")]
    run_page(tmp_path, "docs/map.md", *fewer)
    assert read_result(tmp_path / "data/fashion-mnist/map.h5")["map/test_xy"].shape == (100, 2)
    assert read_result(tmp_path / "data/helix_rmsd.h5")["rmsd"].shape == (300, 300)
    assert all((tmp_path / name).read_bytes().startswith(b"\x89PNG") for name in ("map.png", "matrix.png"))


@needs_images
@pytest.mark.skipif(not shutil.which("svm-train"), reason="needs libsvm-tools")
def test_the_svm_page(tmp_path):
    printed = run_page(tmp_path, "docs/svm.md", ("0.5 1 2", "2"), ("1 10;", "10;"))
    accuracies = [float(number) for number in re.findall(r"(?:accuracy|shirt:) ([\d.]+)", printed)]
    assert len(accuracies) == 5 and min(accuracies) > 0.6
    data = tmp_path / "data" / "fashion-mnist"
    full, new = read_result(data / "kernel.h5"), read_result(data / "new.h5")
    assert len(new["test_columns"]) < 200
    np.testing.assert_allclose(new["test"], full["test"][:, new["test_columns"]], rtol=0, atol=2e-5)
    by_libsvm = re.findall(r"Accuracy = ([\d.]+)%", printed)
    assert by_libsvm[0] == by_libsvm[2] and float(by_libsvm[0]) == pytest.approx(100 * accuracies[0], abs=1.5)


def test_the_training_script_takes_string_labels(tmp_path):
    channel = {"kernel": "rbf", "train": np.array([[0], [1], [8], [9]]), "test": np.array([[2], [7], [8], [9]])}
    labels = {"train": np.array(["bag", "bag", "coat", "coat"]), "test": np.array(["bag", "coat", "coat", "bag"])}
    run(tmp_path, {"task": "kernel", "channels": [channel], "labels": labels})
    script = [sys.executable, ROOT / "scripts" / "train_svm.py", tmp_path / "result.h5"]
    assert "test accuracy 0.7500" in subprocess.check_output(script, text=True)
