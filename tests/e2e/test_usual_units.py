"""`euclidean`, `cosine` and `tanimoto`, whose neighbours and distances are in SciPy's units."""

import numpy as np
import pytest
from brute_force import ranked
from peers import assert_within, channel_part, expected, histograms
from scipy.spatial.distance import cdist
from support import refused, run


def awkward_rows():
    """With two empty rows, two equal ones, two that are nearly so, and a short one."""
    rows = histograms(60, 40) * (histograms(60, 40, 1) > 0.6)
    rows[[3, 17]] = 0
    rows[5] = rows[4]
    rows[7] = rows[6] * (1 + 0.02 * np.cos(np.arange(40)))
    rows[8] *= 1e-12
    return rows


def distances(kernel, rows):
    return channel_part({"kernel": kernel, "train": rows, "gamma": 1}, "train", "distance", 1)


@pytest.mark.parametrize("kernel", ["euclidean", "cosine", "tanimoto"])
def test_neighbors_and_distances_are_in_the_usual_unit(tmp_path, backend, kernel):
    rows = awkward_rows()
    want = distances(kernel, rows)
    job = {"task": "kernel", "backend": backend, "channels": [{"kernel": kernel, "train": rows}]}
    result = run(tmp_path, job | {"neighbors": {"k": 4}})
    assert_within(result["train"], expected(job), 1e-5)
    np.testing.assert_allclose(result["neighbors/train/distance"], ranked(want, True)[1][:, :4], atol=1e-6)

    stored = run(tmp_path, job | {"combine": "distance"})["train"]
    np.testing.assert_allclose(stored, want, rtol=1e-4, atol=1e-15)
    assert stored[3, 17] == stored[4, 5] == 0


def test_a_given_gamma_scales_the_euclidean_distance(tmp_path):
    channel = {"kernel": "euclidean", "train": np.array([[0, 0], [3, 4]]), "gamma": 2}
    result = run(tmp_path, {"task": "kernel", "channels": [channel], "neighbors": {"k": 1}})
    assert result["neighbors/train/distance"].tolist() == [[10], [10]]


@pytest.mark.parametrize("normalize", [False, True])
def test_an_empty_row_is_far_from_others_in_a_sum(tmp_path, fast_backend, normalize):
    rows = awkward_rows()
    channels = [{"kernel": kernel, "train": rows} for kernel in ("cosine", "tanimoto")]
    job = {"task": "kernel", "backend": fast_backend, "channels": channels, "normalize": normalize}
    result = run(tmp_path, job | {"neighbors": {"k": 2}})
    want = ranked(distances("cosine", rows) + distances("tanimoto", rows), True)[1]
    np.testing.assert_allclose(result["neighbors/train/distance"], want[:, :2], atol=1e-6)
    assert not result["train"][3].any()


def test_fingerprints_take_a_matrix_product_and_give_jaccard(tmp_path, fast_backend):
    bits = histograms(200, 300) > 0.8
    job = {"task": "kernel", "backend": fast_backend, "channels": [{"kernel": "tanimoto", "train": bits}]}
    result = run(tmp_path, job | {"neighbors": {"k": 5}})
    want = cdist(bits, bits, "jaccard")
    assert result["channels/method"][0] == b"binary gemm"
    assert_within(result["train"], 1 - want, 1e-7)
    assert (result["neighbors/train/index"] == ranked(want, True)[0][:, :5]).all()


def test_cosine_takes_negative_values_and_tanimoto_does_not(tmp_path, backend):
    job = {"task": "kernel", "backend": backend, "combine": "product"}
    channel = {"kernel": "cosine", "train": np.array([[3, 4], [-6, -8]])}
    assert run(tmp_path, job | {"channels": [channel]})["train"][0] == pytest.approx([1, np.exp(-2)])
    assert "negative" in refused(tmp_path, job | {"channels": [channel | {"kernel": "tanimoto"}]}, 65)


def test_a_row_that_would_underflow_to_an_empty_one_is_refused(tmp_path):
    channel = {"kernel": "cosine", "train": np.array([[1, 1e-200], [1e-200, 0]])}
    assert "training row 1" in refused(tmp_path, {"task": "kernel", "precision": "float64", "channels": [channel]}, 65)


def test_linear_on_unit_rows_warns_of_an_empty_one(tmp_path):
    def messages(rows):
        channel = {"kernel": "linear", "scale": "l2", "train": rows}
        return run(tmp_path, {"task": "kernel", "channels": [channel], "neighbors": {"k": 1}})["stderr"]

    assert '"cosine"' in messages(awkward_rows())
    assert "warning" not in messages(np.eye(3))
