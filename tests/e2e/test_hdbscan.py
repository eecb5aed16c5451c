"""HDBSCAN and single linkage, against SciPy and scikit-learn."""

import numpy as np
import pytest
from brute_force import bonds, grid_points, histograms, medoids, rmsd, wandering_frames
from scipy.cluster.hierarchy import cophenet, is_valid_linkage, linkage
from scipy.spatial.distance import cdist, squareform
from sklearn.cluster import HDBSCAN
from sklearn.cluster._hdbscan._tree import HIERARCHY_dtype, tree_to_labels
from support import pairtile, refused, run, run_with_stops

pytestmark = pytest.mark.filterwarnings("ignore:Conversion of an array")  # from inside scikit-learn


def hdbscan(**keys):
    return {"clusters": {"method": "hdbscan", **keys}}


def blobs(count, seed):
    """A job on groups of many sizes and densities amid scattered points, and its distances."""
    random = np.random.default_rng(seed)
    group = random.choice(12, count, p=random.dirichlet(np.full(12, 2)))
    points = (
        random.uniform(0, 30, (12, 2))[group]
        + random.normal(size=(count, 2)) * random.uniform(0.2, 1.5, 12)[group, None]
    )
    points[::10] = random.uniform(-5, 35, points[::10].shape)
    channel = {"kernel": "laplacian", "train": points, "gamma": 1}
    job = {"task": "kernel", "channels": [channel], "combine": "distance", "precision": "float64", "store": []}
    return job, cdist(points, points, "cityblock")


def numbered_as_met(labels):
    numbers = {-1: -1}
    return [numbers.setdefault(label, len(numbers) - 1) for label in labels]


def check(result, distances, min_cluster_size=5, min_samples=None, **selection):
    """The tree is SciPy's, and the clusters are those that scikit-learn takes from that tree."""
    tree, labels = result["clusters/linkage"], result["clusters/label"]
    cores = np.sort(distances)[:, (min_samples or min_cluster_size) - 1]
    reachability = squareform(np.maximum(distances, np.maximum.outer(cores, cores)), checks=False)
    assert is_valid_linkage(tree)
    np.testing.assert_allclose(cophenet(tree), cophenet(linkage(reachability, "single")), rtol=1e-9)
    merges = np.array(list(map(tuple, tree)), HIERARCHY_dtype)
    want, probabilities = tree_to_labels(merges, min_cluster_size, **selection)
    assert numbered_as_met(labels) == numbered_as_met(want)
    np.testing.assert_allclose(result["clusters/probability"], probabilities, rtol=1e-12)
    assert result["clusters/size"].tolist() == sorted(np.bincount(labels[labels >= 0]), reverse=True)
    np.testing.assert_array_equal(result["clusters/medoid"], medoids(distances, labels))
    np.testing.assert_array_equal(labels[result["clusters/center"]], range(labels.max() + 1))
    least_cores = [cores[labels == label].min() for label in range(labels.max() + 1)]
    np.testing.assert_allclose(cores[result["clusters/center"]], least_cores, rtol=1e-9)


def test_two_groups_and_a_stray_frame(tmp_path, backend):
    job = bonds(40, 2, 4, 8, 20, 21, 23, 26) | hdbscan(min_cluster_size=3, min_samples=1) | {"backend": backend}
    result = run(tmp_path, job)
    assert result["clusters/label"].tolist() == [-1, 1, 1, 1, 0, 0, 0, 0]
    assert result["clusters/size"].tolist() == [4, 3]
    assert result["clusters/center"].tolist() == [4, 1]
    assert result["clusters/medoid"].tolist() == [5, 2]
    np.testing.assert_allclose(result["clusters/linkage"][:, 2], [0.5, 1, 1, 1.5, 2, 6, 7])
    np.testing.assert_allclose(result["clusters/probability"], [0, 1, 1, 1, 1, 1, 1, 1 / 1.5])
    assert "and 1 is noise" in result["stderr"]


@pytest.mark.parametrize(
    "keys",
    [
        {},
        {"min_cluster_size": 2, "min_samples": 1},
        {"min_cluster_size": 12, "min_samples": 3, "cluster_selection_method": "leaf"},
        {"cluster_selection_epsilon": 2.5},
        {"cluster_selection_epsilon": 1.2, "cluster_selection_method": "leaf"},
        {"max_cluster_size": 30},
        {"min_cluster_size": 250, "min_samples": 4, "allow_single_cluster": True},
        {"cluster_selection_epsilon": 6, "allow_single_cluster": True},
    ],
    ids=str,
)
def test_each_way_to_select_clusters(tmp_path, keys):
    job, distances = blobs(400, len(str(keys)))
    result = run(tmp_path, job | hdbscan(**keys))
    assert len(result["clusters/size"]) > 0
    check(result, distances, **keys)


@pytest.mark.parametrize("min_samples", [1, 8])
def test_labels_are_scikit_learn_s_but_for_tied_edges(tmp_path, fast_backend, min_samples):
    job, distances = blobs(900, 1)
    keys = {"min_cluster_size": 15, "min_samples": min_samples}
    result = run(tmp_path, job | hdbscan(**keys) | {"backend": fast_backend, "tile": 128})
    want = HDBSCAN(**keys, metric="precomputed", copy=True).fit_predict(distances)
    heights, counts = np.unique(result["clusters/linkage"][:, 2], return_counts=True)
    cores = np.sort(distances)[:, min_samples - 1]
    untied = ~np.isclose(cores[:, None], heights[counts > 1], rtol=1e-12, atol=0).any(1)
    assert want.max() > 3 and untied.mean() > 0.5
    assert numbered_as_met(result["clusters/label"][untied]) == numbered_as_met(want[untied])


def test_frames(tmp_path, backend):
    frames = np.vstack([wandering_frames(40, seed) * (1 + seed / 2) for seed in range(5)])
    job = {"task": "rmsd", "trajectories": frames, "reference": frames[:2], "store": [], "backend": backend}
    check(run(tmp_path, job | hdbscan()), rmsd(frames, frames))


def test_a_sum_of_kernels_beside_a_search(tmp_path, fast_backend):
    job, distances = histograms("sum")
    keys = {"min_cluster_size": 2, "min_samples": 2}
    job |= hdbscan(**keys) | {"neighbors": {"k": 2}, "backend": fast_backend}
    check(run(tmp_path, job), distances["train"], **keys)


def test_ranks_and_tiles_change_no_bit_among_ties_and_copies(tmp_path, fast_backend):
    job, distances = grid_points(700, 20, axes=2)
    job |= hdbscan(min_samples=3) | {"backend": fast_backend}
    alone, shared = run(tmp_path, job), run(tmp_path, job | {"tile": 64}, ranks=3)
    check(alone, distances, min_samples=3)
    for name in ("label", "center", "medoid", "probability", "linkage"):
        np.testing.assert_array_equal(shared[f"clusters/{name}"], alone[f"clusters/{name}"])


def test_stopping_at_every_chance_changes_nothing(tmp_path, fast_backend):
    lengths = np.random.default_rng(0).random(48) + np.tile([1, 10, 30, 45], 12)
    job = bonds(*lengths) | hdbscan(min_samples=2) | {"tile": 24, "precision": "float64", "backend": fast_backend}
    result, saved = run_with_stops(tmp_path, job)
    assert any("state/clusters/pass/found" in state for state in saved)
    check(result, np.abs(np.subtract.outer(lengths, lengths)) / 2, min_samples=2)


@pytest.mark.parametrize("lengths", [[1], [1, 2], [3] * 9])
def test_all_may_be_noise(tmp_path, lengths):
    result = run(tmp_path, bonds(*lengths) | hdbscan(min_samples=1))
    assert result["clusters/label"].tolist() == [-1] * len(lengths)
    assert result["clusters/size"].shape == (0,) and result["clusters/linkage"].shape == (len(lengths) - 1, 4)
    assert "every frame is noise" in result["stderr"]
    pairtile("verify", tmp_path / "result.h5")
    pairtile("info", tmp_path / "result.h5")


def test_refusals(tmp_path):
    assert '"clusters.min_cluster_size" is 5, but there are only 3' in refused(tmp_path, bonds(1, 2, 3) | hdbscan(), 78)
    crowd = bonds(*range(4000)) | hdbscan(min_cluster_size=2000) | {"memory": "64 MiB"}
    assert 'lower "clusters.min_samples"' in refused(tmp_path, crowd, 71)
