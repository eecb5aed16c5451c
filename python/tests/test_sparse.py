"""SciPy's sparse matrices, against scikit-learn on the same values."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import svm
from sklearn.metrics import pairwise as peer
from sklearn.neighbors import NearestNeighbors

import pairtile

X = sparse.random(60, 30, 0.3, "csr", random_state=0)
Y = sparse.random(9, 30, 0.3, "csr", random_state=1)


@pytest.mark.parametrize("metric", ["linear", "rbf", "chi2", "cosine"])
def test_either_side_may_be_sparse_in_any_format(metric, backend):
    want = peer.pairwise_kernels(X.toarray(), Y.toarray(), metric)
    for rows, columns in [(X, Y), (sparse.csc_array(X), Y.toarray()), (X.toarray(), Y.tocoo())]:
        assert_allclose(pairtile.pairwise_kernels(rows, columns, metric, backend=backend), want, atol=1e-11)


@pytest.mark.parametrize("dtype", [float, np.float32, np.int8, bool])
def test_unsorted_repeated_and_zero_entries_mean_what_they_do_to_scipy(dtype):
    indices = [3, 0, 3, 1, 2, 2]
    matrix = sparse.csr_matrix((np.array([2, 1, 3, 0, 4, 1], dtype), indices, [0, 4, 4, 6]), (3, 5))
    dense = matrix.toarray().astype(float)
    want = peer.chi2_kernel(dense, gamma=1 / (5 * dense.var()))
    assert_allclose(pairtile.pairwise_kernels(matrix, metric="chi2", gamma="scale"), want, atol=1e-5)
    assert matrix.indices.tolist() == indices


def test_rows_too_wide_to_be_dense():
    width = 2**31 - 1
    matrix = sparse.csr_matrix(([3.0, 4.0], [0, width - 1], [0, 1, 2]), (2, width))
    assert_allclose(pairtile.pairwise_distances(matrix), [[0, 5], [5, 0]])


def test_estimators_take_sparse_rows(backend):
    y = np.arange(60) % 3
    ours, theirs = pairtile.SVC(tol=1e-6, backend=backend).fit(X, y), svm.SVC(tol=1e-6).fit(X, y)
    assert sparse.issparse(ours.support_vectors_)
    for rows in (Y, Y.toarray(), Y[:1]):
        assert_allclose(ours.decision_function(rows), theirs.decision_function(rows), atol=1e-3)
    found = pairtile.NearestNeighbors(metric="cosine", backend=backend).fit(X).kneighbors(Y)[1]
    assert_array_equal(found, NearestNeighbors(metric="cosine").fit(X).kneighbors(Y)[1])


@pytest.mark.filterwarnings("ignore:.*edge of the grid")
def test_a_search_scores_sparse_rows_as_dense_ones(backend):
    y = (X[:, :5].sum(axis=1).A1 > 0.6).astype(int)
    got, want = (pairtile.SVCCV(tol=1e-5, backend=backend).fit(rows, y).cv_results_ for rows in (X, X.toarray()))
    assert_array_equal(got["mean_test_score"], want["mean_test_score"])
