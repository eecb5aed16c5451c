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
from scipy.spatial.distance import pdist
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from support import PAIRTILE, ROOT, TIMEOUT_S, pairtile, read_result
from svm_jobs import read_csv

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
    scripts, python = (blocks("README.md", language)[0][1] for language in ("sh", "python"))
    first_row = run_page(tmp_path, "README.md", (scripts, ""), (python, "")).split()[0]
    np.testing.assert_allclose(np.array(first_row.split(","), float), np.exp([0, -1.8, -0.6]), atol=1e-5)


def test_the_readme_s_rmsd_job(tmp_path):
    mdtraj = pytest.importorskip("mdtraj")
    (tmp_path / "protein.psf").write_text(psf_text(alpha_carbons(2), [12, 12]))
    for name, frames in [("run1.dcd", bonds(1, 2)), ("run2.dcd", bonds(4))]:
        with mdtraj.formats.DCDTrajectoryFile(str(tmp_path / name), "w") as file:
            file.write(frames.astype(np.float32))
    (tmp_path / "job.json").write_text(blocks("README.md", "json")[-1][1])
    pairtile("run", tmp_path / "job.json")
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
    write_passengers(tmp_path)
    printed = run_page(tmp_path, "docs/svm.md", ("[1, 10, 100]", "[1, 10]"), ("[0.5, 1, 2]", "[1, 2]"))
    data = tmp_path / "data" / "fashion-mnist"
    ours, full, new = (read_result(data / f"{name}.h5") for name in ("kernel", "matrix", "new"))
    accuracies = [float(number) / 100 for number in re.findall(r"Accuracy = ([\d.]+)%", printed)]
    accuracies.append(float(re.search(r"accuracy ([\d.]+)", printed)[1]))
    assert ours["svm/test/score"] > 0.6 and accuracies == pytest.approx([ours["svm/test/score"]] * 3, abs=0.015)
    assert np.mean(np.loadtxt(data / "predicted.csv", skiprows=1) == ours["svm/test/prediction"]) > 0.98
    assert len(new["test_columns"]) < 200
    np.testing.assert_allclose(new["test"], full["test"][:, new["test_columns"]], rtol=0, atol=2e-5)


def write_passengers(folder):
    """Writes the SVM page's job and its two tables. Returns the rows and labels, of which 300 are for training."""
    random = np.random.default_rng(0)
    cabin, sex = random.choice(["first", "second", "third"], 500), random.choice(["female", "male"], 500)
    age, fare = random.uniform(1, 70, 500).round(), (random.lognormal(3, 1, 500) * (1 + (cabin == "first"))).round(2)
    odds = 3 * (sex == "female") - 2 * (cabin == "third") + 3 * (age < 15) - 1 + random.logistic(size=500) / 2
    labels, age[::6] = np.where(odds > 0, "yes", "no"), np.nan
    lines = [
        f'{i},{labels[i]},{cabin[i]},{sex[i]},{age[i]},{fare[i]},"Ash, {i}"'.replace("nan", "") for i in range(500)
    ]
    for name, part in [("passengers.csv", lines[:300]), ("new_passengers.csv", lines[300:])]:
        (folder / name).write_text("\n".join(["id,survived,class,sex,age,fare,name", *part]))
    (folder / "passengers.json").write_text(blocks("docs/svm.md", "json")[0][1])
    return np.array([cabin, sex, age, fare], object).T, labels


def test_the_svm_page_s_table_scores_as_scikit_learn_s_pipeline(tmp_path):
    rows, labels = write_passengers(tmp_path)
    pairtile("run", tmp_path / "passengers.json")
    predicted = read_csv(pairtile("predict", "passengers.h5", "new_passengers.csv", cwd=tmp_path).stdout)
    result = read_result(tmp_path / "passengers.h5")
    numbers = make_pipeline(SimpleImputer(), StandardScaler())
    columns = make_column_transformer((OneHotEncoder(sparse_output=False), [0, 1]), (numbers, [2, 3]))
    gamma = 1 / pdist(columns.fit_transform(rows[:300]), "sqeuclidean").mean()
    grid = {"svc__C": [0.1, 1, 10, 100], "svc__gamma": gamma * np.array([0.1, 0.3, 1, 3])}
    search = GridSearchCV(make_pipeline(columns, SVC()), grid, cv=PredefinedSplit(result["svm/search/fold"]))
    search.fit(rows[:300], labels[:300])
    # scikit-learn prepares the columns anew for each fold, which moves a few items across the boundary.
    np.testing.assert_allclose(
        result["svm/search/score"].mean(axis=1), search.cv_results_["mean_test_score"], atol=0.015
    )
    accuracy = np.mean(predicted["prediction"] == labels[300:])
    assert accuracy > 0.8 and accuracy == pytest.approx(search.score(rows[300:], labels[300:]), abs=0.02)
    assert predicted["id"] == [str(i) for i in range(300, 500)]
