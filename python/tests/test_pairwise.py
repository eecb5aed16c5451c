"""Matrices of features against scikit-learn and SciPy, from arrays of every kind."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist, pdist
from sklearn.metrics import pairwise as peer

import pairtile
from pairtile import Channel

KERNELS = [
    *((name, {}) for name in peer.kernel_metrics()),
    ("chi2", {"gamma": 0.3}),
    ("rbf", {"gamma": 2}),
    ("poly", {"degree": 2, "gamma": 0.5, "coef0": 0}),
    ("sigmoid", {"gamma": 0.1, "coef0": -1}),
]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(("metric", "parameters"), KERNELS)
def test_kernels_are_scikit_learns(metric, parameters, dtype, backend, random):
    X, Y = random.random((40, 19)).astype(dtype), random.random((70, 19)).astype(dtype)
    for other in (None, Y):
        got = pairtile.pairwise_kernels(X, other, metric, backend=backend, **parameters)
        want = peer.pairwise_kernels(X.astype(float), None if other is None else Y.astype(float), metric, **parameters)
        assert got.dtype == dtype
        assert_allclose(got, want, rtol=0, atol=np.abs(want).max() * (1e-5 if dtype == np.float32 else 1e-12))


@pytest.mark.parametrize("metric", ["euclidean", "sqeuclidean", "cityblock", "cosine", "minkowski"])
def test_distances_are_scipys(metric, backend, random):
    X, Y = random.normal(size=(40, 19)), random.normal(size=(70, 19))
    assert_allclose(pairtile.pairwise_distances(X, Y, metric, backend=backend), cdist(X, Y, metric), atol=1e-10)
    square = pairtile.pairwise_distances(X, metric=metric, backend=backend)
    assert_array_equal(square, square.T)
    assert not square.diagonal().any()


@pytest.mark.parametrize("metric", ["linear", "poly", "rbf", "chi2", "cosine"])
@pytest.mark.parametrize("scale", [1e-20, 1, 1e12])
def test_one_row_against_many(metric, scale, random):
    X = scale * random.random((300, 19))
    want = (
        peer.pairwise_kernels(X[:1] / scale, X / scale, metric)
        if metric == "cosine"
        else peer.pairwise_kernels(X[:1], X, metric)
    )
    if metric == "rbf":
        want[0, 0] = 1  # scikit-learn's distance cancels
    assert_allclose(pairtile.pairwise_kernels(X[:1], X, metric), want, rtol=1e-11)
    assert_allclose(pairtile.pairwise_kernels(X, X[:1], metric), want.T, rtol=1e-11)


def test_one_row_is_refused_if_its_entries_would_overflow():
    X = np.full((20, 3), 1e5, np.float32)
    with pytest.raises(ValueError, match="out of range"):
        pairtile.pairwise_kernels(X[:1], X, "poly", degree=5)


def test_kernels_that_scikit_learn_lacks():
    X, Y = [[1, 0, 4]], [[4, 1, 1]]
    assert_allclose(pairtile.pairwise_kernels(X, Y, "intersection"), [[2]])
    assert_allclose(pairtile.pairwise_kernels(X, Y, "tanimoto"), [[2 / 9]])
    assert_allclose(pairtile.pairwise_kernels(X, Y, "hellinger", gamma=0.5), [[np.exp(-1.5)]])
    assert_allclose(pairtile.pairwise_kernels(X, Y, "euclidean"), [[np.exp(-np.sqrt(19))]])
    assert_allclose(pairtile.pairwise_distances(X, Y, "chi2"), [[9 / 5 + 1 + 9 / 5]])


def test_the_mean_gamma_is_learnt_from_the_columns(random):
    X, Y = random.random((5, 4)), 3 * random.random((30, 4))
    want = peer.rbf_kernel(X, Y, gamma=1 / pdist(Y, "sqeuclidean").mean())
    assert_allclose(pairtile.pairwise_kernels(X, Y, "rbf", gamma="mean"), want, atol=1e-12)


@pytest.mark.parametrize(
    "columns", [(slice(0, 4, 2), slice(3, None)), ([0, 2], [3, -1]), (["a", "c"], [False] * 3 + [True] * 2)]
)
def test_channels_take_their_columns(columns, random):
    X = pd.DataFrame(random.random((20, 5)), columns=list("abcde"))
    first, second = peer.chi2_kernel(X[["a", "c"]].values.copy(), gamma=2), peer.rbf_kernel(X[["d", "e"]], gamma=0.5)
    channels = [Channel("chi2", columns[0], weight=3, gamma=2), Channel("rbf", columns[1], gamma="auto")]
    assert_allclose(pairtile.pairwise_kernels(X, metric=channels), first**0.75 * second**0.25)
    assert_allclose(pairtile.pairwise_kernels(X, metric=channels, combine="sum"), 0.75 * first + 0.25 * second)


def test_a_weight_of_0_drops_its_channel(random):
    X = random.random((20, 5))
    channels = [Channel("chi2", weight=0), Channel("rbf", slice(1, 3), gamma=1)]
    assert_allclose(pairtile.pairwise_kernels(X, metric=channels), peer.rbf_kernel(X[:, 1:3], gamma=1))


def read_only(array):
    return np.lib.stride_tricks.as_strided(array, writeable=False)


def unaligned(array):
    return np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


class OnlyDLPack:
    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


LAYOUTS = [np.asfortranarray, read_only, unaligned, OnlyDLPack, pd.DataFrame, np.ndarray.tolist]
LAYOUTS += [lambda X: X[::-1, ::-1].copy()[::-1, ::-1], lambda X: X.repeat(2, axis=1)[:, ::2]]
LAYOUTS += [lambda X, dtype=dtype: X.astype(dtype) for dtype in [*"?bBhHiIlLefg", ">f4", ">f8", ">i4", object]]


@pytest.mark.parametrize("convert", LAYOUTS)
def test_arrays_as_they_come(convert, random):
    X = random.integers(2, size=(9, 7)).astype(float)
    assert_array_equal(pairtile.pairwise_kernels(convert(X)), X @ X.T)


def test_mapped_arrays_are_read_and_written_in_place(tmp_path, random):
    np.save(tmp_path / "X.npy", random.random((400, 1000), np.float32))
    X = np.load(tmp_path / "X.npy", mmap_mode="r")
    out = np.lib.format.open_memmap(tmp_path / "K.npy", "w+", np.float32, (400, 400))
    tracemalloc.start()
    assert pairtile.pairwise_kernels(X, out=out) is out
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < out.nbytes / 4
    assert_allclose(np.load(tmp_path / "K.npy"), X.astype(float) @ X.T, rtol=2e-5)


@pytest.mark.parametrize("dtype", ["e", "f", "d", ">f8"])
def test_out_may_have_gaps_and_any_float_type(dtype, random):
    X, whole = random.integers(4, size=(6, 3)), np.full((12, 12), -1, dtype)
    pairtile.pairwise_kernels(X, out=whole[::2, ::-2].T)
    assert_array_equal(whole[::2, ::-2], X @ X.T)
    assert (whole == -1).sum() == 12 * 12 - 6 * 6


ROWS = np.ones((3, 3))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"X": [[1, 2], [3, np.nan]]}, "X: row 1 .*NaN"),
        ({"Y": [[1, np.inf, 0]]}, "Y: row 0 .*infinite"),
        ({"Y": [[1, 1, 1], [1, -1, 1]], "metric": "chi2"}, "Y: row 1 .*negative"),
        ({"X": [1, 2]}, "X: Expected 2D"),
        ({"X": np.ones((0, 3))}, "X: .*0 sample"),
        ({"X": [["a"]]}, "X: "),
        ({"X": ROWS * 1j}, "X: Complex"),
        ({"X": np.ma.masked_equal(ROWS, 1)}, "X has masked"),
        ({"Y": np.ones((3, 2))}, "X has 3 features, but Y has 2"),
        ({"X": pd.DataFrame(ROWS, columns=list("abc")), "Y": pd.DataFrame(ROWS, columns=list("bac"))}, "column names"),
        ({"metric": "gauss"}, "metric is 'gauss'.*'rbf'"),
        ({"metric": "rbf", "gamma": 0}, "gamma is 0"),
        ({"metric": "rbf", "gamma": -1}, "gamma is -1"),
        ({"metric": "rbf", "gamma": np.nan}, "gamma is nan"),
        ({"metric": "rbf", "gama": 1}, "gama is no parameter"),
        ({"metric": "poly", "degree": 0}, "degree is 0"),
        ({"metric": "poly", "degree": 2.5}, "degree is 2.5"),
        ({"metric": [Channel("rbf", slice(0, 4))]}, "columns .* X has 3"),
        ({"metric": [Channel("rbf", [3])]}, "columns do not suit X"),
        ({"metric": [Channel("rbf", ["a"])]}, "no column of that name"),
        ({"metric": [Channel("rbf", slice(2, 1))]}, "columns are empty"),
        ({"metric": [Channel("rbf", weight=-1)]}, "weight is -1"),
        ({"metric": ["rbf"]}, "one Channel or more"),
        ({"out": np.ones((3, 2))}, r"out is \(3, 2\)"),
        ({"out": np.ones((3, 3), int)}, "out is .* of floats"),
        ({"out": read_only(np.ones((3, 3)))}, "out must be a writable"),
        ({"out": ROWS}, "out overlaps"),
        ({"backend": "gpu"}, "backend is 'gpu'"),
        ({"n_jobs": 0}, "n_jobs is 0"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        pairtile.pairwise_kernels(**{"X": ROWS} | arguments)


def test_unused_parameters_can_be_filtered():
    assert_array_equal(pairtile.pairwise_kernels(ROWS, gamma=5, filter_params=True), ROWS * 3)


@pytest.mark.parametrize(("squared", "want"), [(True, 25), (False, 5)])
def test_euclidean_distances_may_be_squared(squared, want):
    assert_allclose(pairtile.pairwise_distances([[0, 0]], [[3, 4]], squared=squared), [[want]])
