"""Giving later test items the kernel of an earlier result: `reuse` and `test_columns`."""

import numpy as np
import pytest
from sklearn.metrics.pairwise import additive_chi2_kernel, cosine_similarity
from sklearn.preprocessing import KernelCenterer
from support import refused, run

RANDOM = np.random.default_rng(8)
LABELS = np.arange(30) % 3
TRAIN = [RANDOM.random((30, 3)) + np.eye(3)[LABELS], RANDOM.random((30, 5))]
TEST = [RANDOM.random((7, 3)), RANDOM.random((7, 5))]
COLUMNS = [29, 3, 17, 0, 8, 9, 10, 21, 4, 12]


def job(train=TRAIN, test=TEST, kernel="chi2", **keys):
    channels = [{"name": f"c{c}", "kernel": kernel, "train": rows} for c, rows in enumerate(train)]
    for channel, rows in zip(channels, test, strict=False):
        channel["test"] = rows
    return {"task": "kernel", "channels": channels, "tile": 8, **keys}


def kernel(rows, weights=(1, 1), gamma_scale=1):
    exponent = 0
    for x, train, weight in zip(rows, TRAIN, weights, strict=True):
        mean = -additive_chi2_kernel(train).sum() / (30 * 29)
        exponent += weight * gamma_scale / mean * additive_chi2_kernel(x, train)
    return np.exp(exponent / sum(weights))


def test_takes_over_gammas_tuned_weights_and_centring(tmp_path, backend):
    settings = {"gamma_scale": 2, "center": True, "tune": {"steps": 3}, "labels": {"train": LABELS}}
    first = run(tmp_path, job(test=[], output="first.h5", backend=backend, **settings))
    later = run(tmp_path, job(reuse="first.h5", store=["test"], backend=backend), ranks=2)
    weights = first["channels/weight"]
    assert weights[0] > 0.9
    for name in ("channels/weight", "channels/gamma", "centering/train_means"):
        np.testing.assert_array_equal(later[name], first[name])
    want = KernelCenterer().fit(kernel(TRAIN, weights, 2)).transform(kernel(TEST, weights, 2))
    np.testing.assert_allclose(later["test"], want, rtol=0, atol=1e-5)
    assert "train" not in later

    again = run(tmp_path, job(reuse="result.h5", output="again.h5", test_columns=COLUMNS, backend=backend))
    np.testing.assert_allclose(again["test"], want[:, COLUMNS], rtol=0, atol=1e-5)


@pytest.mark.parametrize("columns", [COLUMNS, np.array(COLUMNS)], ids=["list", "source"])
def test_columns_keep_the_gammas_and_centring_of_all_items(tmp_path, fast_backend, columns):
    result = run(tmp_path, job(test_columns=columns, center=True, backend=fast_backend))
    want = KernelCenterer().fit(kernel(TRAIN)).transform(kernel(TEST))
    np.testing.assert_allclose(result["test"], want[:, COLUMNS], rtol=0, atol=1e-5)
    np.testing.assert_array_equal(result["test_columns"], COLUMNS)
    assert result["train"].shape == (30, 30)


def test_columns_are_normalized_by_their_own_items(tmp_path, backend):
    result = run(tmp_path, job(TRAIN[:1], TEST[:1], "linear", test_columns=COLUMNS, normalize=True, backend=backend))
    np.testing.assert_allclose(result["test"], cosine_similarity(TEST[0], TRAIN[0][COLUMNS]), rtol=0, atol=1e-5)


def test_refuses_a_column_that_is_no_training_item(tmp_path):
    assert "30" in refused(tmp_path, job(test_columns=[1, 30]), 78)


def test_refuses_what_would_give_another_kernel(tmp_path):
    run(tmp_path, job(kernel="intersection", normalize=True, center=True, output="first.h5"))
    same = {"kernel": "intersection", "normalize": True, "reuse": "first.h5"}
    assert "normalize" in refused(tmp_path, job(**same | {"normalize": False}), 78)
    assert '"center" is false' in refused(tmp_path, job(**same, center=False), 78)
    assert "first.h5" in refused(tmp_path, job(**same | {"kernel": "linear"}), 78)
    assert "first.h5" in refused(tmp_path, job([TRAIN[0], TRAIN[1][::-1]], **same), 65, ranks=2)
    assert "missing.h5" in refused(tmp_path, job(**same | {"reuse": "missing.h5"}), 66)


def test_may_repeat_the_settings_that_it_takes_over(tmp_path):
    settings = job(gamma_scale=2, center=True, tune={"steps": 3}, labels={"train": LABELS}, map={"landmarks": 9})
    settings["channels"][0] |= {"gamma": 0.5, "weight": 2}
    first = run(tmp_path, settings | {"output": "first.h5"})
    settings["channels"][1]["gamma"] = first["channels/gamma"][1]
    later = run(tmp_path, settings | {"reuse": "first.h5"})
    np.testing.assert_array_equal(later["test"], first["test"])
    assert "tune/alignment" not in later and later["map/landmarks"].shape == (9,)

    for change in ["channels.0.gamma=0.6", "channels.1.weight=3", "gamma_scale=1", "tune.steps=4", "map.seed=1"]:
        message = refused(tmp_path, settings | {"reuse": "first.h5"}, 78, "--set", change)
        assert change.split("=")[0].removesuffix(".steps") in message and "first.h5" in message
