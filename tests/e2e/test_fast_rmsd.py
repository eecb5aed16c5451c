"""Searches and clusters that take the fast RMSD measure give the reference back end's results, to the bit."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from support import run, run_with_stops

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
