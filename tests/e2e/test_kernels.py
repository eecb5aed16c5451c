"""Kernel matrices against scikit-learn and SciPy, and the same bits however a job is run."""

import numpy as np
import pytest
from peers import DISTANCES, KERNELS, assert_within, expected, histograms, mean_distance
from sklearn.metrics.pairwise import chi2_kernel
from sklearn.preprocessing import KernelCenterer, normalize
from support import refused, run

TOLERANCES = {"float32": 1e-5, "float64": 1e-12}


def channel(kernel, bins=45, seed=0, rows=70, **settings):
    return {
        "kernel": kernel,
        "train": histograms(rows, bins, seed),
        "test": histograms(23, bins, seed + 99),
        **settings,
    }


def check(folder, job, tolerance=1e-5, **options):
    result = run(folder, job, **options)
    for side in ("train", "test"):
        assert_within(result[side], expected(job, side), tolerance)
    assert (result["train"] == result["train"].T).all()
    return result


@pytest.mark.parametrize("precision", TOLERANCES)
@pytest.mark.parametrize("kernel", KERNELS)
def test_each_kernel_agrees_with_its_peer(tmp_path, fast_backend, kernel, precision):
    job = {"task": "kernel", "backend": fast_backend, "precision": precision, "tile": 32, "channels": [channel(kernel)]}
    result = check(tmp_path, job, TOLERANCES[precision])
    assert result["train"].dtype == precision
    if kernel in DISTANCES:
        assert (result["train"].diagonal() == 1).all()


@pytest.mark.parametrize("combine", ["product", "sum", "distance"])
def test_channels_of_different_kinds_mix(tmp_path, backend, combine):
    kernels = KERNELS if combine == "sum" else DISTANCES
    channels = [channel(kernel, bins=5 + 40 * i, seed=i, weight=i % 3 + 0.5) for i, kernel in enumerate(kernels)]
    channels += [channel("chi2", seed=20, weight=0), channel("rbf", seed=21, gamma=0.3)]
    job = {"task": "kernel", "backend": backend, "combine": combine, "gamma_scale": 2, "channels": channels}
    result = check(tmp_path, job)
    if combine != "sum":
        assert (result["train"].diagonal() == (combine == "product")).all()


def test_a_polynomial_takes_its_settings_and_negative_values(tmp_path, backend):
    settings = channel("polynomial", gamma=0.2, coef0=-0.5, degree=2)
    settings["train"] -= 0.3
    check(tmp_path, {"task": "kernel", "backend": backend, "channels": [settings]})


@pytest.mark.parametrize("scale", ["l1", "l2"])
def test_rows_are_scaled_first_and_an_empty_one_stays_empty(tmp_path, scale):
    rows = histograms(20, 9)
    rows[3] = 0
    result = run(
        tmp_path, {"task": "kernel", "channels": [{"kernel": "chi2", "train": rows, "scale": scale, "gamma": 2}]}
    )
    assert_within(result["train"], chi2_kernel(normalize(rows.astype(np.float64), scale), gamma=2), 1e-5)


@pytest.mark.parametrize("tolerance", [1e-5, 1e-3])
def test_ranks_threads_memory_and_io_change_no_bit(tmp_path, fast_backend, tolerance):
    channels = [channel(k, bins=300, seed=i, rows=700) for i, k in enumerate(["chi2", "rbf", "laplacian"])]
    job = {"task": "kernel", "backend": fast_backend, "tile": 150, "tolerance": tolerance, "channels": channels}
    first = check(tmp_path, job, tolerance)
    streaming = {"memory": "4700K" if fast_backend == "cpu" else "4M", "device_memory": "5M", "threads": 1}
    for ranks, settings in [(2, {"io": "independent"}), (3, {"threads": 3}), (2, streaming)]:
        other = run(tmp_path, job | settings, ranks=ranks)
        for name in ("train", "test", "channels/gamma"):
            assert first[name].tobytes() == other[name].tobytes(), (name, ranks, settings)


@pytest.mark.parametrize("combine", ["product", "sum"])
def test_wide_rows_fit_a_small_budget_with_the_default_tile(tmp_path, combine):
    kernels = DISTANCES if combine == "product" else KERNELS
    channels = [channel(kernel, bins=4000 // len(kernels), seed=i, rows=601) for i, kernel in enumerate(kernels)]
    job = {"task": "kernel", "backend": "cpu", "channels": channels, "center": True}
    roomy, short = run(tmp_path, job), run(tmp_path, job | {"memory": "9M"}, ranks=2)  # the rows take 9.2 MiB
    for name in ("train", "test"):
        assert roomy[name].tobytes() == short[name].tobytes()


def awkward_rows(kind, rows=90, bins=120, seed=5):
    random = np.random.default_rng(seed)
    shape = (rows, bins)
    return {
        "sparse": lambda: random.random(shape) * (random.random(shape) < 0.03),
        "heavy-tailed": lambda: random.pareto(1.2, shape),
        "counts": lambda: random.poisson(random.gamma(0.5, 4, bins), shape),
        "near-identical": lambda: 1000 * random.random(bins) * (1 + 1e-4 * random.random(shape)),
        "just under a power of two": lambda: random.integers(251, 256, shape),
        "wide range": lambda: 10 ** random.uniform(-30, 0, shape),
        "one outlier": lambda: random.random(shape) * np.where(np.arange(rows) == 17, 1e4, 1)[:, None],
        "tiny columns vary": lambda: np.hstack([np.ones((rows, 1)), 1e-12 * random.random((rows, bins - 1))]),
    }[kind]().astype(np.float32)


AWKWARD = ["sparse", "heavy-tailed", "counts", "near-identical", "wide range", "one outlier", "tiny columns vary"]


@pytest.mark.parametrize("precision", TOLERANCES)
def test_the_mean_distance_is_exact_on_awkward_rows(tmp_path, precision):
    kinds = [*AWKWARD, "just under a power of two"]
    channels = [{"kernel": kernel, "train": awkward_rows(kind)} for kind in kinds for kernel in DISTANCES]
    result = run(tmp_path, {"task": "kernel", "precision": precision, "channels": channels})
    means = [mean_distance(c["kernel"], c["train"].astype(np.float64)) for c in channels]
    np.testing.assert_allclose(1 / result["channels/gamma"], means, rtol=2e-7 if precision == "float32" else 2e-11)


def test_the_float64_mean_does_not_cancel(tmp_path):
    near = 1 + 1e-9 * np.random.default_rng(1).random((40, 6))
    x, y = near[:, None], near[None]
    terms = {"chi2": (x - y) ** 2 / (x + y), "hellinger": ((x - y) / (np.sqrt(x) + np.sqrt(y))) ** 2}
    channels = [{"kernel": kernel, "train": near} for kernel in terms]
    channels += [{"kernel": "laplacian", "train": np.hstack([near, np.full((40, 1), 1e9)])}]
    result = run(tmp_path, {"task": "kernel", "precision": "float64", "channels": channels})
    means = [term.sum() / (40 * 39) for term in [*terms.values(), abs(x - y)]]
    np.testing.assert_allclose(1 / result["channels/gamma"], means, rtol=1e-13)


def with_test_outlier(kernel):
    settings = channel(kernel)
    settings["test"][5] *= 1e18
    return settings


def test_test_items_play_no_part_in_the_gammas(tmp_path):
    channels = [with_test_outlier(kernel) for kernel in DISTANCES]
    with_test = run(tmp_path, {"task": "kernel", "channels": channels})
    without = run(tmp_path, {"task": "kernel", "channels": [{k: c[k] for k in ("kernel", "train")} for c in channels]})
    assert with_test["channels/gamma"].tobytes() == without["channels/gamma"].tobytes()


def test_a_test_outlier_does_not_spoil_the_training_matrix(tmp_path, fast_backend):
    job = {"task": "kernel", "backend": fast_backend, "channels": [with_test_outlier("linear")]}
    plain = expected(job)
    centred = run(tmp_path, job | {"center": True})["train"]
    assert np.abs(centred - KernelCenterer().fit_transform(plain)).max() <= 1e-5 * plain.max()

    tiny = channel("intersection")
    tiny["train"] *= 1e-28
    tiny["test"][5] *= 1e28
    check(tmp_path, job | {"channels": [tiny]})


def test_chosen_test_columns_of_small_entries_keep_the_tolerance(tmp_path, fast_backend):
    random = np.random.default_rng(2)
    train, test = random.random((70, 40)).astype(np.float32), random.random((1, 40)).astype(np.float32)
    chosen = [31, 5, 68]
    train[chosen] -= np.outer(train[chosen] @ test[0], test[0]) / (test[0] @ test[0]) * 0.9999
    job = {"task": "kernel", "backend": fast_backend, "channels": [{"kernel": "linear", "train": train, "test": test}]}
    assert_within(run(tmp_path, job | {"test_columns": chosen})["test"], expected(job, "test")[:, chosen], 1e-5)


def test_normalized_distances_hold_between_short_and_long_rows(tmp_path):
    rows = histograms(12, 20) * np.float32(10) ** np.arange(-12, 18, 2.5, dtype=np.float32)[:, None]
    job = {"task": "kernel", "channels": [{"kernel": "linear", "train": rows}], "normalize": True}
    unit = normalize(rows.astype(np.float64) / rows.max(axis=1, keepdims=True))
    found = run(tmp_path, job | {"neighbors": {"k": 11}})["neighbors/train/distance"]
    np.testing.assert_allclose(found, np.sort(DISTANCES["rbf"](unit, unit))[:, 1:], rtol=1e-6)


@pytest.mark.parametrize("tolerance", [1e-5, 1e-3])
@pytest.mark.parametrize("kind", AWKWARD)
def test_the_tolerance_holds_on_awkward_rows(tmp_path, fast_backend, kind, tolerance):
    rows = awkward_rows(kind, rows=330)
    for kernels in (["chi2"], ["rbf", "hellinger"], ["laplacian"], ["intersection"]):
        channels = [{"kernel": kernel, "train": rows[:300], "test": rows[300:]} for kernel in kernels]
        check(
            tmp_path,
            {"task": "kernel", "backend": fast_backend, "tolerance": tolerance, "channels": channels},
            tolerance,
        )


@pytest.mark.parametrize(
    ("kernel", "settings", "on_cpu", "on_gpu"),
    [
        ("chi2", {}, "harmonic", "harmonic"),
        ("chi2", {"tolerance": 1e-3}, "harmonic", "series of rank"),
        ("chi2", {"gamma_scale": 100, "store": ["train"]}, "direct", "direct"),
        ("chi2", {"combine": "distance"}, "direct", "direct"),
        ("chi2", {"tolerance": 2e-7}, "harmonic in float64", "harmonic in float64"),
        ("intersection", {}, "direct", "fixed point"),
        ("laplacian", {}, "direct", "fixed point"),
        ("laplacian", {"gamma_scale": 100}, "direct", "direct"),
        ("rbf", {}, "gemm", "split gemm"),
        ("hellinger", {"tolerance": 1e-3}, "gemm", "half gemm"),
        ("linear", {"tolerance": 2e-3}, "gemm", "half gemm"),
        ("polynomial", {"tolerance": 2e-3}, "gemm", "half gemm"),
    ],
)
def test_the_tolerance_picks_the_method(tmp_path, fast_backend, kernel, settings, on_cpu, on_gpu):
    job = {"task": "kernel", "backend": fast_backend, "channels": [{"kernel": kernel, "train": histograms(200, 500)}]}
    result = run(tmp_path, job | settings)
    method = result["channels/method"][0].decode()
    assert method.rstrip(" 0123456789") == (on_gpu if fast_backend == "cuda" else on_cpu).rstrip("64")
    assert method in result["stderr"]
    assert 0 < result["channels/error"][0] <= settings.get("tolerance", 1e-5)
    assert_within(result["train"], expected(job | settings), settings.get("tolerance", 1e-5))


def test_intersections_of_short_rows_keep_their_relative_accuracy(tmp_path, fast_backend):
    rows = histograms(40, 200) * np.float32(10) ** np.linspace(-9, 0, 40, dtype=np.float32)[:, None]
    job = {"task": "kernel", "backend": fast_backend, "channels": [{"kernel": "intersection", "train": rows}]}
    np.testing.assert_allclose(run(tmp_path, job)["train"], expected(job), rtol=1e-5)


def test_a_normalized_intersection_is_computed_directly(tmp_path, fast_backend):
    channels = [{"kernel": "intersection", "train": histograms(99, 500)}]
    job = {"task": "kernel", "backend": fast_backend, "channels": channels}
    result, plain = run(tmp_path, job | {"normalize": True}), expected(job)
    assert result["channels/method"][0] == b"direct"
    assert_within(result["train"], plain / np.sqrt(np.outer(plain.diagonal(), plain.diagonal())), 1e-5)


def test_rows_with_no_bin_in_common_intersect_in_exactly_nothing(tmp_path, fast_backend):
    rows = histograms(40, 200) * (np.arange(200) % 2 == np.arange(40)[:, None] % 2)
    job = {"task": "kernel", "backend": fast_backend, "channels": [{"kernel": "intersection", "train": rows}]}
    assert not run(tmp_path, job)["train"][::2, 1::2].any()


def test_a_test_matrix_of_small_entries_keeps_the_tolerance(tmp_path, fast_backend):
    far = channel("chi2", bins=200)
    far["test"] = far["test"] * 12
    result = check(tmp_path, {"task": "kernel", "backend": fast_backend, "channels": [far]})
    assert result["test"].max() < 1e-3


@pytest.mark.parametrize("kernel", DISTANCES)
def test_distances_of_near_identical_rows_keep_their_relative_accuracy(tmp_path, fast_backend, kernel):
    rows = np.vstack([awkward_rows("near-identical"), histograms(10, 120) * 1000])
    channels = [{"kernel": kernel, "train": rows, "gamma": 1}]
    job = {"task": "kernel", "backend": fast_backend, "combine": "distance", "tolerance": 1e-3, "channels": channels}
    np.testing.assert_allclose(run(tmp_path, job)["train"], expected(job), rtol=1e-4)


@pytest.mark.parametrize("kernel", ["chi2", "intersection"])
def test_a_million_bins_are_summed_without_drift(tmp_path, fast_backend, kernel):
    rows = np.full((3, 2**20), 0.1, np.float32) * np.float32([[1], [3], [7]])
    job = {"task": "kernel", "backend": fast_backend, "channels": [{"kernel": kernel, "train": rows}]}
    assert_within(run(tmp_path, job)["train"], expected(job), 1e-5)


@pytest.mark.parametrize(
    ("settings", "code", "words"),
    [
        ({"channels": [{"kernel": "chi2", "train": np.ones((1, 3))}]}, 65, "single training item"),
        ({"channels": [{"kernel": "rbf", "train": np.full((5, 3), 0.1)}]}, 65, "mean distance is 0"),
        ({"channels": [{"kernel": "chi2", "train": np.full((5, 3), 0.1)}]}, 65, "mean distance is 0"),
        ({"channels": [{"kernel": "laplacian", "train": np.zeros((5, 3))}]}, 65, "mean distance is 0"),
        ({"channels": [{"kernel": "linear", "train": np.full((5, 3), 1e30)}]}, 65, "float64"),
        ({"channels": [channel("chi2")], "tolerance": 1e-9}, 78, "tolerance"),
        ({"channels": [channel("chi2", bins=4000)], "memory": "16K"}, 71, "memory"),
    ],
)
def test_what_cannot_be_computed_is_refused(tmp_path, settings, code, words):
    assert words in refused(tmp_path, {"task": "kernel", **settings}, code)
