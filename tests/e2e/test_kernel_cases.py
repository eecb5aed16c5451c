"""Small kernel jobs whose answers are known by hand, of the kinds that programs in this field get wrong."""

import numpy as np
import pytest
from support import refused, run

H = np.array([[1, 0, 0], [0, 1, 0], [0.5, 0.5, 0]])
RAMP = np.array([[i + 1, 37 - i] for i in range(37)])


def job(kernel, train, backend="auto", **settings):
    own = {key: settings.pop(key) for key in ("gamma", "test") if key in settings}
    return {
        "task": "kernel",
        "backend": backend,
        "channels": [{"kernel": kernel, "train": np.array(train), **own}],
        **settings,
    }


def near(value):
    return pytest.approx(np.array(value), abs=1e-6)


def test_the_mean_is_over_distinct_pairs_even_with_more_ranks_than_tiles(tmp_path, backend):
    result = run(tmp_path, job("chi2", H, backend), ranks=4)
    assert result["channels/gamma"] == near([0.9])
    assert result["train"] == near([[1, 0.1652989, 0.5488116], [0.1652989, 1, 0.5488116], [0.5488116, 0.5488116, 1]])


def test_empty_bins_and_rows_give_no_nan(tmp_path, backend):
    result = run(tmp_path, job("chi2", [[1, 0, 0], [0, 1, 0], [0, 0, 0], [0, -0.0, 0]], backend, gamma=1))
    assert result["train"][0, 1] == near(0.1353353)
    assert result["train"][2, 3] == near(1)


def test_rows_that_are_all_empty(tmp_path, backend):
    assert run(tmp_path, job("chi2", np.zeros((2, 3)), backend, gamma=1))["train"] == near(np.ones((2, 2)))


@pytest.mark.parametrize(("precision", "want"), [("float64", 0.3678794), ("float32", 0.3671613)])
def test_rbf_does_not_cancel(tmp_path, backend, precision, want):
    result = run(tmp_path, job("rbf", [[500], [500.01]], backend, gamma=10000, precision=precision))
    assert result["train"] == near([[1, want], [want, 1]])


def test_tile_size_and_rank_count_do_not_matter(tmp_path, fast_backend):
    shapes = [(1, 2), (8, 3), (37, 1), (64, 2)]
    results = [run(tmp_path, job("chi2", RAMP, fast_backend, tile=tile), ranks=ranks) for tile, ranks in shapes]
    matrix = results[0]["train"]
    assert 1 / results[0]["channels/gamma"][0] == near(13.358727)
    assert matrix[0, 36] == near(0.0060599)
    assert (matrix == matrix.T).all() and (matrix.diagonal() == 1).all()
    assert all((result["train"] == matrix).all() for result in results)


def test_a_ragged_last_tile_is_written(tmp_path, backend):
    i, j = np.indices((37, 37))
    assert (run(tmp_path, job("intersection", RAMP, backend, tile=8))["train"] == 38 - abs(i - j)).all()


def test_a_square_test_matrix_is_not_mirrored(tmp_path, backend):
    test = np.array([[1, 1], [3, 0]])
    assert run(tmp_path, job("chi2", np.eye(2), backend, test=test))["test"] == near(
        [[0.6065307] * 2, [0.6065307, 0.1353353]]
    )
    assert run(tmp_path, job("intersection", np.eye(2), backend, test=test))["test"] == near([[1, 1], [1, 0]])


def test_channels_are_weighted(tmp_path, backend):
    def weighted(kernel, **own):
        channels = [{"train": np.eye(2), "weight": 1}, {"train": np.array([[1, 1], [1, 3]]), "weight": 3}]
        settings = {"task": "kernel", "backend": backend, "channels": [c | {"kernel": kernel, **own} for c in channels]}
        return run(tmp_path, settings)["train"]

    assert weighted("chi2", gamma=1)[0, 1] == near(0.2865048)
    assert weighted("intersection") == near([[1.75, 1.5], [1.5, 3.25]])


@pytest.mark.parametrize("size", [1e-200, 1e200])
def test_extreme_magnitudes_give_the_same_kernel(tmp_path, backend, size):
    result = run(tmp_path, job("chi2", H * size, backend, precision="float64"))
    assert result["train"][0] == near([1, 0.1652989, 0.5488116])


@pytest.mark.parametrize("size", [1e-310, 1e300])
def test_magnitudes_past_the_range_are_refused(tmp_path, size):
    assert "out of range" in refused(tmp_path, job("chi2", H * size, precision="float64"), 65)


def test_near_identical_histograms_are_not_zero_apart(tmp_path, backend):
    result = run(tmp_path, job("chi2", [[1000, 1000], [1000.0625, 999.9375]], backend, gamma=1, combine="distance"))
    assert result["train"][0, 1] == pytest.approx(3.906250e-6, rel=1e-6)


def test_a_minute_gamma_does_not_underflow(tmp_path, backend):
    result = run(tmp_path, job("rbf", [[0], [2]], backend, gamma=1e-300, combine="distance", precision="float64"))
    assert result["train"][0, 1] / 1e-300 == near(4)


@pytest.mark.parametrize("kernel", ["chi2", "rbf"])
def test_wide_rows_under_a_small_budget(tmp_path, kernel):
    rows = np.random.default_rng(0).random((20, 150_000), np.float32)
    job = {"task": "kernel", "channels": [{"kernel": kernel, "train": rows}], "backend": "cpu"}
    np.testing.assert_array_equal(run(tmp_path, job | {"memory": "32M"})["train"], run(tmp_path, job)["train"])
