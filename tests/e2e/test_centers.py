"""pairtile export FILE centers, medoids and members, and the example job."""

import shutil
import subprocess
import sys

import MDAnalysis
import mdtraj
import numpy as np
import pytest
from molecules import CORNER, MIRROR_RMSD, MIRRORED, bonds, job, kabsch, matrix_of, pdb_text, write
from scipy.spatial.transform import Rotation
from support import ROOT, error_of, pairtile, read_result, run

CLUSTERS = {"method": "gromos", "cutoff": 0.75}


def centers_of(result, *flags, what="centers"):
    """The atoms' lines and the models' coordinates."""
    text = pairtile("export", result, what, "-", *flags).stdout
    lines = [line for line in text.splitlines() if line.startswith("ATOM")]
    coordinates = [[float(line[at : at + 8]) for at in (30, 38, 46)] for line in lines]
    return lines, np.reshape(coordinates, (text.count("ENDMDL"), -1, 3))


def test_each_model_is_its_center_s_own_frame(tmp_path):
    (tmp_path / "here").mkdir()
    run(tmp_path / "here", job([bonds(9, 1, 2, 3), bonds(9, 7, 8)], frames={"start": 1}, clusters=CLUSTERS))
    moved = (tmp_path / "here").rename(tmp_path / "there")
    models = centers_of(moved / "result.h5")[1]
    np.testing.assert_allclose(np.linalg.norm(models[:, 1] - models[:, 0], axis=1), [2, 7], atol=2e-3)

    np.save(moved / "job_1.npy", bonds(9, 7, 8.5))
    done = pairtile("export", moved / "result.h5", "centers", moved / "centers.pdb", code=65)
    assert "have changed" in error_of(done) and not (moved / "centers.pdb").exists()


def test_models_are_made_whole_and_fitted(tmp_path):
    frames = np.array([[*CORNER, [2, 2, 2]], [*MIRRORED, [-2, 2, 2]]])
    frames[1] = Rotation.from_rotvec([1, 2, 0.5]).apply(frames[1])
    labels = [("N", "ALA", 1), ("CA", "ALA", 1), ("C", "ALA", 1), ("HB12", "ALA", 1), ("OH2", "TIP3", 2)]
    trajectory = write(tmp_path / "a.pdb", pdb_text(frames % 20, labels, box=20))
    run(tmp_path, job("a.pdb", select="protein", whole=True, clusters=CLUSTERS | {"cutoff": 0.1}))
    result = shutil.move(tmp_path / "result.h5", tmp_path.parent / "elsewhere.h5")
    lines, models = centers_of(result)
    assert [line[12:26] + line[76:78] for line in lines[1:5:3]] == [" CA  ALA A   1 C", " OH2 TIP3A   2 O"]
    assert max(kabsch(model, frame) for model, frame in zip(models, frames, strict=True)) < 2e-3
    assert abs(np.sqrt(((models[0, :4] - models[1, :4]) ** 2).sum(1).mean()) - MIRROR_RMSD) < 2e-3
    assert (centers_of(result, "--select", "name CA OH2")[1] == models[:, [1, 4]]).all()
    assert "is the input" in error_of(pairtile("export", result, "centers", trajectory, code=73))


def test_without_whole_molecules_are_made_whole_where_they_lie(tmp_path):
    frame = np.array([[18, 5, 5], [19, 6, 5], [20.5, 6, 5], [3, 5, 5]])
    labels = [("N", "ALA", 1), ("CA", "ALA", 1), ("C", "ALA", 1), ("OW", "SOL", 2)]
    run(
        tmp_path,
        job(write(tmp_path / "a.pdb", pdb_text([frame % 20], labels, box=20)), select=[0, 1], clusters=CLUSTERS),
    )
    assert (centers_of(tmp_path / "result.h5")[1] == frame).all()


def lengths_of(result, what, *flags):
    models = centers_of(result, *flags, what=what)[1]
    return np.linalg.norm(models[:, 1] - models[:, 0], axis=1).round(2).tolist()


def test_frames_that_are_all_noise(tmp_path):
    run(tmp_path, job([bonds(2, 4, 8, 16)], clusters={"method": "hdbscan", "min_cluster_size": 3}))
    assert lengths_of(tmp_path / "result.h5", "members", "--cluster", -1) == [2, 4, 8, 16]
    for what, *flags in [["centers"], ["members", "--cluster", 0]]:
        assert "are noise" in error_of(pairtile("export", tmp_path / "result.h5", what, "-", *flags, code=64))


def test_medoids_members_and_noise(tmp_path):
    clusters = {"method": "hdbscan", "min_cluster_size": 3, "min_samples": 1}
    run(tmp_path, job([bonds(40, 2, 26, 4), bonds(8, 20, 21, 23)], clusters=clusters))
    result = tmp_path / "result.h5"
    assert lengths_of(result, "centers") == [20, 2]
    assert lengths_of(result, "medoids") == [21, 4]
    members = [lengths_of(result, "members", "--cluster", cluster) for cluster in (0, 1, -1)]
    assert members == [[26, 20, 21, 23], [2, 4, 8], [40]]
    for flags in [[], *(["--cluster", bad] for bad in ("2", "-2", "1.5", "first"))]:
        assert "clusters 0 to 1" in error_of(pairtile("export", result, "members", "-", *flags, code=64))
    assert ".pdb, .dcd or .xtc" in error_of(pairtile("export", result, "medoids", tmp_path / "a.gro", code=64))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("suffix", "slack"), [("pdb", 0.002), ("dcd", 0.002), ("xtc", 0.007)])
@pytest.mark.parametrize(("atoms", "width"), [(9, 5), (10, 3), (61, 200)])
def test_other_programs_read_members_that_lie_on_their_medoid(tmp_path, suffix, slack, atoms, width):
    random = np.random.default_rng(atoms)
    frames = random.normal(0, width, (2, atoms, 3))[[0, 1, 0, 1, 0, 1, 0]] + random.normal(0, 0.1, (7, atoms, 3))
    frames = frames @ Rotation.random(7, random).as_matrix() + random.normal(0, 9, (7, 1, 3))
    medoid = run(tmp_path, job(frames, timestep=2.5, clusters=CLUSTERS))["clusters/medoid"][1]
    result, medoids, members = tmp_path / "result.h5", tmp_path / "medoids.pdb", tmp_path / f"members.{suffix}"
    pairtile("export", result, "medoids", medoids)
    pairtile("export", result, "members", members, "--cluster", 1)

    target = centers_of(result, what="medoids")[1][1]
    assert kabsch(target, frames[medoid]) < 0.002
    middle, moved = target.mean(0), frames[1::2] - frames[1::2].mean(1, keepdims=True)
    want = [Rotation.align_vectors(target - middle, frame)[0].apply(frame) + middle for frame in moved]
    by_mdtraj = mdtraj.load(members, top=medoids)
    np.testing.assert_allclose(10 * by_mdtraj.xyz, want, rtol=0, atol=slack)
    by_mdanalysis = [step.positions.copy() for step in MDAnalysis.Universe(medoids, members).trajectory]
    np.testing.assert_allclose(by_mdanalysis, want, rtol=0, atol=slack)
    again = run(tmp_path, job(members, output="again.h5"))
    np.testing.assert_allclose(again["rmsd"], matrix_of(frames[1::2]), rtol=0, atol=slack)
    assert (again["time"].tolist() if "time" in again else None) == ([2.5, 7.5, 12.5] if suffix == "xtc" else None)


def test_a_result_without_clusters_is_refused(tmp_path):
    run(tmp_path, job(bonds(1, 2)))
    assert "no clusters" in error_of(pairtile("export", tmp_path / "result.h5", "centers", "-", code=64))
    run(tmp_path, job(bonds(1, 2), clusters={"method": "hdbscan", "min_samples": 1}))
    assert "are noise" in error_of(pairtile("export", tmp_path / "result.h5", "medoids", "-", code=64))


def test_the_example_finds_the_script_s_five_shapes(tmp_path):
    shutil.copytree(ROOT / "configs", tmp_path / "configs")
    subprocess.run([sys.executable, ROOT / "scripts/make_trajectory.py", tmp_path / "data"], check=True)
    pairtile("run", tmp_path / "configs/rmsd.json")
    assert len(read_result(tmp_path / "data/helix_rmsd.h5")["clusters/size"]) == 5
    assert centers_of(tmp_path / "data/helix_rmsd.h5")[1].shape == (5, 60, 3)
