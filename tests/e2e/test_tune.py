"""`tune`, against the same method in NumPy with numerical derivatives."""

import os
import signal
import subprocess
import time

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.spatial.distance import pdist, squareform
from scipy.special import softmax
from support import TIMEOUT_S, command, pairtile, read_result, refused, run, write_job

RANDOM = np.random.default_rng(3)
LABELS = RANDOM.integers(0, 3, 40)
CHANNELS = [RANDOM.normal(size=(40, 3)) + signal * np.eye(3)[LABELS] for signal in (3, 2, 0)]


def job(channels=CHANNELS, labels=LABELS, **keys):
    listed = [{"name": f"c{c}", "kernel": "rbf", "train": rows} for c, rows in enumerate(channels)]
    return {"task": "kernel", "channels": listed, "labels": {"train": labels}, "tune": {}, **keys}


def scaled_distances(rows):
    distances = pdist(rows, "sqeuclidean")
    return squareform(distances / distances.mean())


def combined(weights, combine):
    distances = np.array([scaled_distances(rows) for rows in CHANNELS])
    if combine == "sum":
        return np.tensordot(weights, np.exp(-distances), 1)
    return np.exp(-np.tensordot(weights, distances, 1))


def cosine(a, b):
    return np.vdot(a, b) / np.linalg.norm(a) / np.linalg.norm(b)


def centered(x):
    return x - x.mean(0) - x.mean(1)[:, None] + x.mean()


def hollow_centered(x):
    m, off_diagonal = len(x), 1 - np.eye(len(x))
    sums = (x * off_diagonal).sum(1)
    return (x - (sums + sums[:, None]) / (m - 2) + sums.sum() / (m - 1) / (m - 2)) * off_diagonal


def expected(combine, steps, rate=0.05, penalty=0.2):
    """Scores, weights and alignments when every batch is the whole set."""
    same = 1.0 * (LABELS[:, None] == LABELS)
    scores = np.array([cosine(hollow_centered(combined(alone, combine)), hollow_centered(same)) for alone in np.eye(3)])
    prior = softmax(np.log(np.maximum(scores, 1e-3 * scores.max())))

    def alignment(theta):
        return cosine(centered(combined(softmax(theta), combine)), centered(same))

    def objective(theta):
        return alignment(theta) - penalty * softmax(theta) @ np.log(softmax(theta) / prior)

    theta, first, second, history = np.log(prior), 0, 0, []
    for step in range(1, steps + 1):
        history.append(alignment(theta))
        gradient = (approx_fprime(theta, objective, 1e-5) + approx_fprime(theta, objective, -1e-5)) / 2
        first, second = 0.9 * first + 0.1 * gradient, 0.999 * second + 0.001 * gradient**2
        theta = theta + rate * first / (1 - 0.9**step) / (np.sqrt(second / (1 - 0.999**step)) + 1e-8)
    return scores, softmax(theta), history


@pytest.mark.parametrize(("combine", "precision"), [("product", "float32"), ("sum", "float64")])
def test_matches_numpy(tmp_path, backend, combine, precision):
    settings = {"steps": 30, "rate": 0.03, "penalty": 0.1}
    result = run(tmp_path, job(backend=backend, combine=combine, precision=precision, tune=settings))
    scores, weights, history = expected(combine, **settings)
    tolerance = 1e-5 if precision == "float32" else 1e-7
    np.testing.assert_allclose(result["tune/score"], scores, rtol=0, atol=tolerance)
    np.testing.assert_allclose(result["channels/weight"], weights, rtol=0, atol=tolerance)
    np.testing.assert_allclose(result["tune/alignment"], history, rtol=0, atol=tolerance)
    np.testing.assert_allclose(result["train"], combined(weights, combine), rtol=0, atol=2e-5)
    assert f"{weights[1]:.4f}" in result["stderr"]


def test_batches_depend_on_the_seed_alone(tmp_path, fast_backend):
    def tuned(seed, labels, ranks):
        small = job(labels=labels, backend=fast_backend, tune={"batch": 16, "steps": 20, "seed": seed})
        return run(tmp_path, small, ranks=ranks)

    first = tuned(1, LABELS, 1)
    assert first["channels/weight"][2] < 0.05
    assert len(set(first["tune/alignment"])) == 20
    assert not np.array_equal(tuned(2, LABELS, 1)["tune/alignment"], first["tune/alignment"])
    for labels, ranks in [(np.array(["shoe", "bag", "coat"])[LABELS], 3), (LABELS / 2, 1)]:
        same = tuned(1, labels, ranks)
        for name in ("channels/weight", "tune/alignment", "train"):
            np.testing.assert_array_equal(same[name], first[name])


def test_resumes_to_the_same_bits(tmp_path, fast_backend):
    long = job(backend=fast_backend, tune={"batch": 8, "steps": 1000})
    path, partial = write_job(tmp_path, long), tmp_path / "result.h5.partial"
    saving_every_step = os.environ | {"PAIRTILE_CHECKPOINT_SECONDS": "0"}
    with subprocess.Popen(command("run", path), env=saving_every_step) as process:
        saves = set()
        while len(saves) < 4 and process.poll() is None:
            time.sleep(0.002)
            saves |= {(partial.stat().st_mtime_ns, partial.stat().st_size)} if partial.exists() else set()
        process.send_signal(signal.SIGUSR1)
        assert process.wait(TIMEOUT_S) == 75
    assert 0 < len(read_result(partial)["state/tune/history"]) < 1000

    pairtile("run", path, ranks=2)
    resumed, straight = read_result(tmp_path / "result.h5"), run(tmp_path, long)
    for name in ("channels/weight", "tune/alignment", "train"):
        np.testing.assert_array_equal(resumed[name], straight[name])


def test_no_steps_leave_the_prior(tmp_path):
    result = run(tmp_path, job(tune={"steps": 0}))
    np.testing.assert_allclose(result["channels/weight"], expected("product", 0)[1], rtol=0, atol=1e-5)
    assert result["tune/alignment"].shape == (0,)


def test_wide_items_are_measured_in_several_tiles(tmp_path, fast_backend):
    wide = [np.pad(CHANNELS[0], ((0, 0), (0, 150_000))).astype(np.float32), *CHANNELS[1:]]
    result = run(tmp_path, job(wide, backend=fast_backend, tile=16, tune={"steps": 1}))
    scores, _, history = expected("product", 1)
    np.testing.assert_allclose(result["tune/score"], scores, rtol=0, atol=1e-5)
    np.testing.assert_allclose(result["tune/alignment"], history, rtol=0, atol=1e-5)


def test_batches_of_one_class_are_skipped(tmp_path):
    rare = np.arange(40) < 3
    result = run(tmp_path, job([CHANNELS[2] + 5 * rare[:, None], CHANNELS[1]], 1 * rare, tune={"batch": 4}))
    assert (np.diff(result["tune/alignment"]) == 0).any() and np.isfinite(result["tune/alignment"]).all()
    assert result["channels/weight"][0] > 0.5


def test_a_channel_of_weight_zero_stays_out(tmp_path):
    without_best = job()
    without_best["channels"][0]["weight"] = 0
    weights = run(tmp_path, without_best)["channels/weight"]
    np.testing.assert_allclose(weights, [0, *run(tmp_path, job(CHANNELS[1:]))["channels/weight"]], atol=1e-6)


def test_keeps_equal_weights_if_no_channel_helps(tmp_path):
    misleading = [np.array([[0.0], [5], [0], [5]]), np.array([[0.0], [3], [3], [1]])]
    result = run(tmp_path, job(misleading, np.array([0, 0, 1, 1])), ranks=2)
    assert (result["tune/score"] < 0).all()
    np.testing.assert_array_equal(result["channels/weight"], [0.5, 0.5])
    assert result["stderr"].count("weights are equal") == 1


@pytest.mark.parametrize(
    ("rows", "labels", "cause"),
    [
        (3, np.array([0, 1, 1]), "4 or more training items"),
        (40, np.ones(40, int), "all equal"),
        (40, np.arange(40), "40 different values"),
        (40, np.arange(40) // 2 / 10, "20 different values"),
    ],
)
def test_refuses_labels_that_teach_nothing(tmp_path, rows, labels, cause):
    assert cause in refused(tmp_path, job([channel[:rows] for channel in CHANNELS], labels), 65, ranks=2)


def test_refuses_a_job_without_labels(tmp_path):
    unlabelled = {key: value for key, value in job().items() if key != "labels"}
    assert "labels" in refused(tmp_path, unlabelled, 78)


def test_refuses_steps_that_overflow(tmp_path):
    assert '"tune.rate"' in refused(tmp_path, job(tune={"rate": 1e308}), 78, ranks=2)


def test_refuses_batches_past_the_budget(tmp_path):
    many = job([RANDOM.random((3000, 2))], np.arange(3000) % 2, backend="cpu", memory="64M", tune={"batch": 3000})
    assert '"tune.batch"' in refused(tmp_path, many | {"tile": 256}, 71)


def test_a_small_budget_changes_no_bit(tmp_path):
    many = job([RANDOM.random((999, 2)), RANDOM.random((999, 3))], np.arange(999) % 2, backend="cpu", tile=64)
    roomy, tight = (run(tmp_path, many | {"memory": memory, "tune": {"steps": 5}}) for memory in ("1G", "1M"))
    for name in ("channels/weight", "tune/score", "tune/alignment"):
        np.testing.assert_array_equal(tight[name], roomy[name])
