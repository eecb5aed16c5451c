"""Neighbours, clusters, maps and the kernel transformer, against scikit-learn and against hand calculations."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import pdist
from sklearn import cluster, neighbors, svm
from sklearn.datasets import make_blobs
from sklearn.manifold import TSNE, trustworthiness
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline

import pairtile

BLOBS, CLASSES = make_blobs(150, 4, centers=3, random_state=1)
LINE = np.array([[0], [1], [2], [10], [11], [30]])


@pytest.mark.parametrize("options", [{}, {"p": 1}, {"metric": "cosine"}, {"metric": "sqeuclidean"}])
def test_neighbors_are_scikit_learns(options, backend, random):
    X, Y = random.normal(size=(90, 6)), random.normal(size=(20, 6))
    ours = pairtile.NearestNeighbors(backend=backend, **options).fit(X)
    theirs = neighbors.NearestNeighbors(**options).fit(X)
    assert ours.effective_metric_ == theirs.effective_metric_
    radius = np.median(theirs.kneighbors()[0])
    for queries in (None, Y, Y[:1]):
        assert_allclose(ours.kneighbors(queries), theirs.kneighbors(queries), atol=1e-9)
        assert (ours.kneighbors_graph(queries, 3) != theirs.kneighbors_graph(queries, 3)).nnz == 0
        got, want = (model.radius_neighbors(queries, radius * 1.001, sort_results=True) for model in (ours, theirs))
        for got_row, want_row in zip(np.concatenate(got), np.concatenate(want), strict=True):
            assert_allclose(got_row, want_row, atol=1e-9)


def test_the_radius_is_included_and_copies_are_stored():
    model = pairtile.NearestNeighbors().fit([[0], [0], [2], [5]])
    graph = model.radius_neighbors_graph(radius=2, mode="distance")
    assert graph.indptr.tolist() == [0, 2, 4, 6, 6]
    assert graph.indices.tolist() == [1, 2, 0, 2, 0, 1]
    assert graph.data.tolist() == [0, 2, 0, 2, 2, 2]
    assert model.radius_neighbors([[0]], 0, return_distance=False)[0].tolist() == [0, 1]
    assert model.radius_neighbors([[99]], 1, return_distance=False)[0].size == 0


def test_the_fitted_items_as_queries_keep_ties_in_order():
    X = np.array([[0.0], [0], [0], [5], [7]])
    distance, index = pairtile.NearestNeighbors(n_neighbors=2).fit(X).kneighbors(X)
    assert index.tolist() == [[0, 1], [0, 1], [0, 1], [3, 4], [4, 3]]
    assert distance.tolist() == [[0, 0], [0, 0], [0, 0], [0, 2], [0, 2]]
    graph = pairtile.NearestNeighbors().fit(X).radius_neighbors_graph(X, 2, mode="distance")
    assert graph.indptr.tolist() == [0, 3, 6, 9, 11, 13]
    assert graph.indices.tolist() == [0, 1, 2, 0, 1, 2, 0, 1, 2, 3, 4, 4, 3]
    assert graph.data.tolist() == [0] * 10 + [2, 0, 2]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("count", [1, 3])
def test_a_fitted_item_as_a_query_finds_at_least_itself(count):
    X = np.arange(count, dtype=float).reshape(-1, 1)
    found = pairtile.NearestNeighbors().fit(X).radius_neighbors(X, 0.5, return_distance=False)
    assert [row.tolist() for row in found] == [[i] for i in range(count)]


def test_too_many_neighbors_are_refused():
    with pytest.raises(ValueError, match="n_neighbors is 6, but each item has only 5 other"):
        pairtile.NearestNeighbors(n_neighbors=6).fit(LINE).kneighbors()


@pytest.mark.parametrize("mode", ["distance", "connectivity"])
def test_the_graph_is_scikit_learns(mode):
    got, want = (kind.KNeighborsTransformer(mode=mode).fit_transform(BLOBS) for kind in (pairtile, neighbors))
    assert_array_equal(got.indices, want.indices)
    assert_allclose(got.data, want.data, atol=1e-9)


def test_the_graph_feeds_dbscan_and_tsne():
    dbscan = make_pipeline(pairtile.KNeighborsTransformer(n_neighbors=60), cluster.DBSCAN(1.5, metric="precomputed"))
    assert_array_equal(dbscan.fit_predict(BLOBS), cluster.DBSCAN(1.5).fit_predict(BLOBS))
    tsne = TSNE(metric="precomputed", init="random", perplexity=10, max_iter=300, random_state=0)
    places = make_pipeline(pairtile.KNeighborsTransformer(n_neighbors=32), tsne).fit_transform(BLOBS)
    assert trustworthiness(BLOBS, places) > 0.93


def test_gromos_by_hand(backend):
    model = pairtile.GROMOS(1.5, backend=backend).fit(LINE)
    assert model.labels_.tolist() == [0, 0, 0, 1, 1, 2]
    assert model.center_indices_.tolist() == model.medoid_indices_.tolist() == [1, 3, 5]
    assert model.cluster_sizes_.tolist() == [3, 2, 1]


def test_kcenters_by_hand(backend):
    model = pairtile.KCenters(3, backend=backend).fit(LINE)
    assert model.cluster_centers_.tolist() == [[0], [30], [11]]
    assert model.labels_.tolist() == [0, 0, 0, 2, 2, 1]
    assert model.predict([[5], [6], [21]]).tolist() == [0, 2, 1]


@pytest.mark.filterwarnings("ignore:The default value of `copy`")
@pytest.mark.parametrize("options", [{"min_samples": 1}, {"min_samples": 2, "cluster_selection_method": "leaf"}])
def test_hdbscan_is_scikit_learns(options, backend):
    ours = pairtile.HDBSCAN(store_centers="centroid", backend=backend, **options).fit(BLOBS)
    theirs = cluster.HDBSCAN(store_centers="centroid", **options).fit(BLOBS)
    assert adjusted_rand_score(ours.labels_, theirs.labels_) == 1
    assert_array_equal(ours.labels_ < 0, theirs.labels_ < 0)
    assert_allclose(ours.probabilities_, theirs.probabilities_, atol=1e-9)
    assert_allclose(np.sort(ours.centroids_, axis=0), np.sort(theirs.centroids_, axis=0))
    got, want = ours.dbscan_clustering(1.1), theirs.dbscan_clustering(1.1)
    assert adjusted_rand_score(got, want) == 1
    assert_array_equal(got < 0, want < 0)


def test_hdbscan_may_find_only_noise():
    with pytest.warns(UserWarning, match="every item is noise"):
        model = pairtile.HDBSCAN(store_centers="both").fit(LINE)
    assert model.labels_.tolist() == [-1] * 6
    assert model.centroids_.shape == model.medoids_.shape == (0, 1)


def test_a_map_of_a_plane_keeps_its_distances_and_pins(backend, random):
    plane = random.random((200, 2))
    X = plane @ np.linalg.qr(random.normal(size=(5, 2)))[0].T
    model = pairtile.LandmarkMap(40, pins={item: plane[item] for item in range(3)}, backend=backend).fit(X[:150])
    assert_allclose(model.embedding_, plane[:150], atol=0.01)
    assert_allclose(pickle.loads(pickle.dumps(model)).transform(X), plane, atol=0.01)


def test_the_kernel_transformer_keeps_its_training_gamma():
    gamma = 1 / pdist(BLOBS[:100], "sqeuclidean").mean()
    ours = make_pipeline(pairtile.KernelTransformer(), svm.SVC(kernel="precomputed")).fit(BLOBS[:100], CLASSES[:100])
    theirs = svm.SVC(gamma=gamma).fit(BLOBS[:100], CLASSES[:100])
    assert_allclose(ours.decision_function(3 * BLOBS[100:]), theirs.decision_function(3 * BLOBS[100:]), atol=1e-6)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
def test_an_infinite_radius_holds_every_item(metric, dtype, backend):
    model = pairtile.NearestNeighbors(radius=np.inf, metric=metric, backend=backend)
    distance, index = model.fit(np.array([[0], [1e6], [3]], dtype)).radius_neighbors()
    assert [row.tolist() for row in index] == [[2, 1], [2, 0], [0, 1]]
    assert_allclose(distance[0], [3, 1e6])
