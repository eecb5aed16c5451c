"""`clusters` against brute force."""

import numpy as np
import pytest
from brute_force import bonds, grid_points, gromos, histograms, kcenters, medoids, rmsd, wandering_frames
from support import public_file, refused, run, run_with_stops


def within(cutoff):
    return {"method": "gromos", "cutoff": cutoff}


def farthest(k):
    return {"method": "kcenters", "k": k}


def check(result, distances, settings):
    labels, centers = kcenters(distances, settings["k"]) if "k" in settings else gromos(distances, settings["cutoff"])
    assert 1 < len(centers) < len(labels) / 2
    np.testing.assert_array_equal(result["clusters/center"], centers)
    np.testing.assert_array_equal(result["clusters/label"], labels)
    np.testing.assert_array_equal(result["clusters/size"], np.bincount(labels))
    np.testing.assert_array_equal(result["clusters/medoid"], medoids(distances, labels))


def test_the_center_is_the_frame_with_the_most_neighbors(tmp_path, backend):
    result = run(tmp_path, bonds(1, 2, 3, 7, 8) | {"clusters": within(0.75), "backend": backend})
    assert result["clusters/label"].tolist() == [0, 0, 0, 1, 1]
    assert result["clusters/center"].tolist() == result["clusters/medoid"].tolist() == [1, 3]
    assert result["clusters/size"].tolist() == [3, 2]


def test_alanine_dipeptide(tmp_path, backend):
    job = {"task": "rmsd", "trajectories": public_file("ala2.xtc"), "clusters": within(1.0), "backend": backend}
    result = run(tmp_path, job)
    assert result["clusters/size"].tolist() == [228, 134, 48, 26, 22, 11, 10, 7, 6, 4, 2, 2, 1]
    assert result["clusters/center"].tolist() == [195, 453, 190, 427, 51, 59, 340, 104, 325, 260, 65, 215, 430]


@pytest.mark.parametrize(
    ("combine", "settings"), [("product", within(2.0)), ("sum", farthest(9)), ("distance", farthest(9))]
)
def test_training_items(tmp_path, backend, combine, settings):
    job, distances = histograms(combine)
    check(run(tmp_path, job | {"clusters": settings, "tile": 48, "backend": backend}), distances["train"], settings)


@pytest.mark.parametrize("settings", [within(0.8), farthest(12)])
def test_frames_among_themselves_whatever_the_reference(tmp_path, fast_backend, settings):
    frames = wandering_frames(150)
    job = {"task": "rmsd", "trajectories": frames, "reference": frames[:2], "precision": "float64"}
    check(run(tmp_path, job | {"clusters": settings, "backend": fast_backend}), rmsd(frames, frames), settings)


@pytest.mark.parametrize(
    ("settings", "tiling", "ranks"),
    [(within(5), {}, 1), (within(25), {"tile": 200}, 3), (within(9), {"tile": 7}, 2), (farthest(30), {"tile": 99}, 3)],
)
def test_ties_and_pairs_exactly_at_the_cutoff(tmp_path, fast_backend, settings, tiling, ranks):
    job, distances = grid_points(1300, 14)
    check(
        run(tmp_path, job | tiling | {"clusters": settings, "backend": fast_backend}, ranks=ranks), distances, settings
    )


def test_singletons_come_last_and_in_order(tmp_path):
    result = run(tmp_path, bonds(30, 1, 20, 1.5, 10) | {"clusters": within(1)})
    assert result["clusters/label"].tolist() == [1, 0, 2, 0, 3]
    assert result["clusters/medoid"].tolist() == [1, 0, 2, 4]


@pytest.mark.parametrize("settings", [within(1), farthest(1)])
def test_one_item_on_more_ranks(tmp_path, settings):
    result = run(tmp_path, bonds(1) | {"clusters": settings}, ranks=2)
    assert [result[f"clusters/{name}"].tolist() for name in ("label", "medoid", "size")] == [[0], [0], [1]]


def test_k_centers_are_never_copies_of_each_other(tmp_path):
    result = run(tmp_path, bonds(1, 4, 1, 4, 2) | {"clusters": farthest(5)})
    assert result["clusters/center"].tolist() == [0, 1, 4]
    assert result["clusters/label"].tolist() == [0, 1, 0, 1, 2]
    assert "only 3 of the items are distinct" in result["stderr"]
    assert "only 5 items" in refused(tmp_path, bonds(1, 4, 1, 4, 2) | {"clusters": farthest(6)}, 78)


@pytest.mark.parametrize(("settings", "kept"), [(within(9), "count"), (farthest(3), "gap")])
def test_stopping_at_every_chance_changes_nothing(tmp_path, fast_backend, settings, kept):
    job, distances = grid_points(90, 6)
    result, saved = run_with_stops(tmp_path, job | {"clusters": settings, "tile": 45, "backend": fast_backend})
    assert any({f"state/clusters/{kept}", "state/clusters/label"} <= state.keys() for state in saved)
    check(result, distances, settings)
