"""The fast RMSD measure changes no bit of a search or of clusters, and a stored matrix keeps its tolerance."""

import numpy as np
import pytest
from brute_force import rmsd
from scipy.spatial.transform import Rotation
from support import refused, run, run_with_stops

FRAMES, ATOMS = 300, 12


def frames_of(kind):
    random = np.random.default_rng(0)
    body, other = random.normal(0, 8, (2, ATOMS, 3))
    noise = random.normal(0, 1, (FRAMES, ATOMS, 3))
    turns = Rotation.random(FRAMES, random).as_matrix()
    either = np.where(random.random((FRAMES, 1, 1)) < 0.7, body, other)
    return {
        "one basin": (body + 0.3 * noise) @ turns,
        "two tight states": (either + 1e-3 * noise) @ turns,
        "unrelated": 8 * noise,
        "copies of two": either,
        "one rigid body": body @ turns,
        "one rigid body in float32": (body @ turns).astype("f"),
        "linear": (((body + 0.3 * noise) * [1, 0, 0]) @ turns).astype("f"),
    }[kind]


def assert_same_analyses(got, want):
    names = [name for name in want if name.startswith(("neighbors/", "clusters/"))]
    assert names
    for name in names:
        np.testing.assert_array_equal(got[name], want[name], name)


def job_of(kind, **keys):
    return {"task": "rmsd", "trajectories": frames_of(kind), "store": [], "precision": "float64", "tile": 128} | keys


@pytest.mark.parametrize(
    ("kind", "cutoff"),
    [
        ("one basin", 0.65),
        ("two tight states", 2.1e-3),
        ("unrelated", 14),
        ("copies of two", 1e-3),
        ("one rigid body", 1),
        ("one rigid body in float32", 4e-7),
        ("linear", 0.4),
    ],
)
def test_neighbors_and_gromos(tmp_path, fast_backend, kind, cutoff):
    job = job_of(kind, neighbors={"k": 7}, clusters={"method": "gromos", "cutoff": cutoff})
    want = run(tmp_path, job | {"backend": "reference"})
    assert_same_analyses(run(tmp_path, job | {"backend": fast_backend}), want)


@pytest.mark.parametrize(
    "keys",
    [
        {"neighbors": {"cutoff": 0.55}, "clusters": {"method": "kcenters", "k": 2}},
        {"neighbors": {"k": 3}, "reference": frames_of("one basin")[::2] + 0.1},
        {"clusters": {"method": "hdbscan", "min_samples": 1}},
    ],
)
def test_other_analyses_over_ranks(tmp_path, fast_backend, keys):
    job = job_of("one basin", **keys)
    want = run(tmp_path, job | {"backend": "reference"})
    assert_same_analyses(run(tmp_path, job | {"backend": fast_backend}, ranks=2), want)


def test_stopping_after_every_round_changes_nothing(tmp_path, fast_backend):
    job = job_of("one basin", neighbors={"k": 7}, clusters={"method": "kcenters", "k": 1}, tile=150)
    got, _ = run_with_stops(tmp_path, job | {"backend": fast_backend})
    assert_same_analyses(got, run(tmp_path, job | {"backend": "reference"}))


@pytest.mark.parametrize(
    ("kind", "keys", "is_fast"),
    [
        ("one basin", {"tolerance": 1e-3}, True),
        ("one rigid body in float32", {"tolerance": 1e-5}, True),
        ("two tight states", {"tolerance": 1e-4}, False),
    ],
)
def test_a_stored_matrix_keeps_its_tolerance(tmp_path, fast_backend, kind, keys, is_fast):
    job = job_of(kind, store=["rmsd"], backend=fast_backend, **keys)
    result = run(tmp_path, job)
    method = {"cpu": "float32", "cuda": "float16"}[fast_backend] if is_fast else "float64"
    assert result["method"].decode() == method and f"rmsd by the {method} method" in result["stderr"]
    frames = job["trajectories"].astype(float)
    assert result["error"] <= keys["tolerance"]
    np.testing.assert_allclose(result["rmsd"], rmsd(frames, frames), rtol=0, atol=keys["tolerance"])


def test_a_matrix_with_a_tolerance_has_the_same_bits_however_it_is_run(tmp_path, fast_backend):
    job = job_of("one basin", store=["rmsd"], backend=fast_backend, tolerance=0.01, tile=150)
    got, _ = run_with_stops(tmp_path, job)
    np.testing.assert_array_equal(got["rmsd"], run(tmp_path, job | {"tile": 64})["rmsd"])


def test_a_tolerance_that_cannot_be_kept_is_refused(tmp_path):
    assert "1e-05 angstrom" in refused(tmp_path, job_of("one basin", tolerance=1e-6), 78)


def test_a_cpu_keeps_to_float64_for_a_small_molecule_of_many_shapes(tmp_path):
    job = {"task": "rmsd", "trajectories": frames_of("unrelated"), "backend": "cpu", "tolerance": 0.01}
    assert "by the float64 method" in run(tmp_path, job)["stderr"]
