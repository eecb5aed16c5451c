"""`neighbors` against brute force."""

import numpy as np
import pytest
from brute_force import bonds, chi2, grid_points, histograms, ranked, rmsd, wandering_frames
from scipy.spatial.distance import cdist
from support import refused, run, run_with_stops


def check(result, matrix, distances, settings, symmetric=True):
    order, nearest = ranked(distances, symmetric)
    index, distance = result[f"neighbors/{matrix}/index"], result[f"neighbors/{matrix}/distance"]
    if "k" in settings:
        kept = np.s_[:, : settings["k"]]
    else:
        kept = nearest < settings["cutoff"]
        np.testing.assert_array_equal(result[f"neighbors/{matrix}/indptr"], [0, *kept.sum(1).cumsum()])
    assert index.dtype == np.int64
    np.testing.assert_array_equal(index, order[kept])
    np.testing.assert_allclose(distance, nearest[kept], rtol=1e-7 if distance.dtype == np.float32 else 1e-11)


def test_an_item_is_left_out_by_its_index_among_duplicates(tmp_path, backend):
    result = run(tmp_path, bonds(1, 1, 1, 2, 4) | {"neighbors": {"k": 2}, "backend": backend})
    assert result["neighbors/rmsd/index"].tolist() == [[1, 2], [0, 2], [0, 1], [0, 1], [3, 0]]
    np.testing.assert_allclose(result["neighbors/rmsd/distance"], [[0, 0], [0, 0], [0, 0], [0.5, 0.5], [1, 1.5]])


def test_k_reaches_every_other_item_and_no_further(tmp_path):
    result = run(tmp_path, bonds(1, 2, 4, 8) | {"neighbors": {"k": 3}})
    assert result["neighbors/rmsd/index"].tolist() == [[1, 2, 3], [0, 2, 3], [1, 0, 3], [2, 1, 0]]
    message = refused(tmp_path, bonds(1, 2, 4, 8) | {"neighbors": {"k": 4}}, 78)
    assert '"neighbors.k" is 4' in message and "only 3 other" in message


@pytest.mark.parametrize(
    ("combine", "settings", "precision"),
    [("product", {"k": 7}, "float32"), ("sum", {"k": 7}, "float32"), ("distance", {"cutoff": 2.0}, "float64")],
)
def test_training_and_test_items(tmp_path, backend, combine, settings, precision):
    job, distances = histograms(combine)
    job |= {"neighbors": settings, "precision": precision, "test_columns": [3, 1], "tile": 48, "backend": backend}
    result = run(tmp_path, job)
    assert result["neighbors/test/distance"].dtype == precision
    check(result, "train", distances["train"], settings)
    check(result, "test", distances["test"], settings, symmetric=False)


@pytest.mark.parametrize("settings", [{"k": 6}, {"cutoff": 1.0}])
def test_frames_and_reference_frames(tmp_path, fast_backend, settings):
    frames, reference = wandering_frames(150), wandering_frames(40, seed=1)
    job = {"task": "rmsd", "trajectories": frames, "neighbors": settings, "backend": fast_backend}
    check(run(tmp_path, job), "rmsd", rmsd(frames, frames), settings)
    check(run(tmp_path, job | {"reference": reference}), "rmsd", rmsd(frames, reference), settings, symmetric=False)


def test_copies_of_a_frame_tie_on_either_side_of_a_row(tmp_path, fast_backend):
    frames = wandering_frames(20)
    job = {"task": "rmsd", "trajectories": np.tile(frames, (3, 1, 1)), "neighbors": {"k": 59}, "backend": fast_backend}
    distances = np.tile(rmsd(frames, frames) * (1 - np.eye(20)), (3, 3))
    check(run(tmp_path, job), "rmsd", distances, {"k": 59})


@pytest.mark.parametrize(
    ("settings", "tile", "ranks"), [({"k": 9}, 7, 3), ({"k": 299}, 128, 2), ({"cutoff": 5}, 64, 3)]
)
def test_ties_go_to_the_lowest_index(tmp_path, fast_backend, settings, tile, ranks):
    job, distances = grid_points(300, 6)
    result = run(tmp_path, job | {"neighbors": settings, "tile": tile, "backend": fast_backend}, ranks=ranks)
    check(result, "train", distances, settings)


def test_a_thousand_copies_of_each_item(tmp_path, fast_backend):
    job, distances = grid_points(2000, 2, axes=1)
    check(run(tmp_path, job | {"neighbors": {"k": 4}, "backend": fast_backend}), "train", distances, {"k": 4})


def test_near_identical_rows_far_from_the_origin(tmp_path, fast_backend):
    rows = (1000 + np.random.default_rng(0).random((120, 30)) / 16).astype(np.float32)
    job = {"task": "kernel", "channels": [{"kernel": "chi2", "train": rows, "gamma": 1}], "tolerance": 1e-3}
    check(run(tmp_path, job | {"neighbors": {"k": 5}, "backend": fast_backend}), "train", chi2(rows, rows), {"k": 5})


def test_a_sum_of_kernels_without_distances(tmp_path, fast_backend):
    rows = np.random.default_rng(0).integers(0, 9, (100, 5))
    job = {"task": "kernel", "channels": [{"kernel": "intersection", "train": rows}], "backend": fast_backend}
    check(run(tmp_path, job | {"neighbors": {"k": 5}}), "train", cdist(rows, rows, "cityblock"), {"k": 5})


def test_a_kernel_with_negative_distances_gets_a_warning(tmp_path):
    channel = {"kernel": "polynomial", "gamma": 1, "coef0": -1, "degree": 2, "train": np.array([[0.25], [0.5]])}
    result = run(tmp_path, {"task": "kernel", "channels": [channel], "neighbors": {"k": 1}})
    assert result["neighbors/train/distance"].tolist() == [[0], [0]]
    assert 'negative "coef0"' in result["stderr"]


def test_a_cutoff_that_finds_nothing(tmp_path):
    result = run(tmp_path, bonds(1, 2, 4) | {"neighbors": {"cutoff": 0.25}})
    assert result["neighbors/rmsd/indptr"].tolist() == [0, 0, 0, 0]
    assert result["neighbors/rmsd/index"].shape == result["neighbors/rmsd/distance"].shape == (0,)


def test_a_small_search_runs_in_any_budget(tmp_path, fast_backend):
    job, distances = grid_points(2000, 10)
    result = run(tmp_path, job | {"neighbors": {"k": 10}, "memory": "1M", "tile": 64, "backend": fast_backend})
    check(result, "train", distances, {"k": 10})


def test_a_result_past_the_budget_is_refused_with_its_size(tmp_path, fast_backend):
    job, distances = grid_points(2000, 10)
    job |= {"memory": "16M", "backend": fast_backend}
    entries = (distances < 50).sum() - 2000
    message = refused(tmp_path, job | {"neighbors": {"cutoff": 50}}, 71, ranks=2)
    assert f"{entries} neighbors" in message and f"{entries * 12 / 2**20:.1f} MiB" in message
    assert "22.9 MiB" in refused(tmp_path, job | {"neighbors": {"k": 1000}}, 71)


@pytest.mark.parametrize("settings", [{"k": 2}, {"cutoff": 2}])
def test_stopping_after_every_round_changes_nothing(tmp_path, fast_backend, settings):
    job, distances = grid_points(90, 2)
    result, saved = run_with_stops(tmp_path, job | {"neighbors": settings, "tile": 45, "backend": fast_backend})
    assert any(name.startswith("state/neighbors/") for state in saved for name in state)
    check(result, "train", distances, settings)
