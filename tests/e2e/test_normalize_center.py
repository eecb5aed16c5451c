"""`normalize` and `center`, against scikit-learn."""

import numpy as np
import pytest
from sklearn.metrics.pairwise import chi2_kernel, linear_kernel, polynomial_kernel
from sklearn.preprocessing import KernelCenterer
from support import refused, run, run_with_stops

RANDOM = np.random.default_rng(5)
TRAIN, TEST = RANDOM.random((37, 9), np.float32).astype(float), RANDOM.random((11, 9), np.float32).astype(float)
TOLERANCE = {"float32": 1e-5, "float64": 1e-12}


def mixed_job(**keys):
    channels = [
        {"kernel": "chi2", "gamma": 0.7, "train": TRAIN, "test": TEST},
        {"kernel": "polynomial", "train": TRAIN, "test": TEST, "weight": 3},
    ]
    return {"task": "kernel", "channels": channels, "tile": 8, **keys}


def mixed_kernel(x, y):
    return (chi2_kernel(x, y, gamma=0.7) + 3 * polynomial_kernel(x, y)) / 4


def normalized_kernel(x, y):
    return mixed_kernel(x, y) / np.sqrt(np.outer(np.diag(mixed_kernel(x, x)), np.diag(mixed_kernel(y, y))))


def assert_matrices(result, kernel, center, tolerance):
    train, test = kernel(TRAIN, TRAIN), kernel(TEST, TRAIN)
    tolerance *= np.abs(train).max()
    if center:
        centerer = KernelCenterer().fit(train)
        train, test = centerer.transform(train), centerer.transform(test)
    np.testing.assert_allclose(result["train"], train, rtol=0, atol=tolerance)
    np.testing.assert_allclose(result["test"], test, rtol=0, atol=tolerance)
    np.testing.assert_array_equal(result["train"], result["train"].T)


@pytest.mark.parametrize(
    ("normalize", "center", "precision"),
    [(True, False, "float32"), (False, True, "float32"), (True, True, "float32"), (True, True, "float64")],
)
def test_matches_scikit_learn(tmp_path, backend, normalize, center, precision):
    result = run(tmp_path, mixed_job(backend=backend, normalize=normalize, center=center, precision=precision))
    assert_matrices(result, normalized_kernel if normalize else mixed_kernel, center, TOLERANCE[precision])
    if not center:
        np.testing.assert_array_equal(np.diag(result["train"]), 1)


def test_ranks_and_threads_change_no_bit(tmp_path, fast_backend):
    job = mixed_job(backend=fast_backend, normalize=True, center=True, precision="float64")
    alone, shared = run(tmp_path, job | {"threads": 2}), run(tmp_path, job | {"threads": 1}, ranks=3)
    for name in ("train", "test", "centering/train_means", "centering/test_means"):
        np.testing.assert_array_equal(shared[name], alone[name])


def test_stopping_after_every_round_changes_no_bit(tmp_path, fast_backend):
    job = mixed_job(backend=fast_backend, normalize=True, center=True, store=["test"], tile=19)
    whole = run(tmp_path, job | {"output": "whole.h5"})
    result, saved = run_with_stops(tmp_path, job)
    centring = [state for state in saved if "state/centering/tiles_done" in state]
    assert {"state/centering/train_means" in state for state in centring} == {False, True}
    for name in ("test", "centering/train_means", "centering/test_means"):
        np.testing.assert_array_equal(result[name], whole[name])


def test_a_zero_row_normalizes_to_zero(tmp_path, backend):
    rows = np.array([[0, 0], [1, 3], [2, 2]])
    channel = {"kernel": "intersection", "train": rows, "test": rows}
    result = run(tmp_path, {"task": "kernel", "channels": [channel], "normalize": True, "backend": backend})
    for name in ("train", "test"):
        np.testing.assert_allclose(result[name], [[0, 0, 0], [0, 1, 0.75], [0, 0.75, 1]], rtol=1e-6, atol=0)


@pytest.mark.parametrize("size", [1e-100, 1e100])
def test_centres_entries_of_any_size(tmp_path, size):
    channel = {"kernel": "linear", "train": size * TRAIN, "test": size * TEST}
    result = run(tmp_path, {"task": "kernel", "channels": [channel], "center": True, "precision": "float64"})
    assert_matrices(result, lambda x, y: linear_kernel(size * x, size * y), True, 1e-12)


def test_centres_a_kernel_that_is_zero_on_its_diagonal(tmp_path):
    channel = {"kernel": "polynomial", "gamma": 1, "coef0": -1, "scale": "l2", "train": TRAIN, "test": TEST}
    result = run(tmp_path, {"task": "kernel", "channels": [channel], "center": True, "precision": "float64"})

    def kernel(x, y):
        return (x @ y.T / np.outer(np.linalg.norm(x, axis=1), np.linalg.norm(y, axis=1)) - 1) ** 3

    assert_matrices(result, kernel, True, 1e-12)


def test_neighbours_use_the_normalized_kernel(tmp_path, backend):
    result = run(tmp_path, mixed_job(backend=backend, normalize=True, center=True, neighbors={"k": 3}))
    distances = 2 - 2 * normalized_kernel(TEST, TRAIN)
    np.testing.assert_array_equal(result["neighbors/test/index"], np.argsort(distances)[:, :3])
    np.testing.assert_allclose(result["neighbors/test/distance"], np.sort(distances)[:, :3], rtol=1e-4)


def test_refuses_to_normalize_by_a_negative_self_kernel(tmp_path):
    channel = {"kernel": "polynomial", "gamma": 1, "coef0": -2, "train": np.array([[2.0], [1.0]])}
    message = refused(tmp_path, {"task": "kernel", "channels": [channel], "normalize": True}, 65, ranks=2)
    assert "train row 1" in message and "coef0" in message
