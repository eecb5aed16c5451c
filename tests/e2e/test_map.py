"""The map, against a NumPy statement of its rule and against data that has a true plane."""

import os

import h5py
import numpy as np
import pytest
from scipy.optimize import minimize, minimize_scalar
from scipy.spatial.distance import cdist, pdist
from scipy.stats import spearmanr
from support import pairtile, read_result, refused, run, write_job

MAP_PATHS = ("map/xy", "map/landmarks", "map/landmark_xy")


def euclidean(train, test=None, settings=None, **keys):
    """A job whose map sees plain Euclidean distances."""
    channel = {"kernel": "rbf", "gamma": 1, "train": train} | ({} if test is None else {"test": test})
    return {"task": "kernel", "channels": [channel], "combine": "distance", "store": [], "map": settings or {}, **keys}


def blobs(count, seed=0):
    random = np.random.default_rng(seed)
    return (3 * np.eye(6)[np.arange(count) % 4] + random.random((count, 6))).astype(np.float32)


def plane(count):
    """Points of a plane, and the same points in five dimensions."""
    random = np.random.default_rng(1)
    flat = random.random((count, 2)) * [8, 5]
    return flat, flat @ np.linalg.qr(random.normal(size=(5, 2)))[0].T


def project(distances, among, xy, k, boost, adjust):
    """One item's place, from its distances to the landmarks and theirs to each other."""
    nearest = np.argsort(distances, kind="stable")[: k + 1]
    d = distances[nearest]
    by_rank = 1 / np.arange(1, len(d) + 1)
    mean = np.average(d, weights=by_rank)
    scores = np.exp(boost * (mean - d) / np.sqrt(np.average((d - mean) ** 2, weights=by_rank)))
    if k < len(xy):
        scores *= 1 - np.exp(10 * (d / d[-1] - 1))
    a, b = np.triu_indices(k, 1)
    y, apart = xy[nearest], among[nearest[a], nearest[b]]
    h = y[b] - y[a]
    length = np.linalg.norm(h, axis=1)
    t = (d[a] ** 2 - d[b] ** 2 + apart**2) / (2 * apart**2)
    root = np.sqrt(scores[a] * scores[b] * (1 + length**2) ** -adjust * np.exp(-((t - 0.5) ** 2)))
    along, gravity = h * (root / length)[:, None], np.sqrt(1e-5 * scores[:k])
    rows = np.vstack([along, np.kron(gravity[:, None], np.eye(2))])
    wanted = np.concatenate([np.sum(along * (y[a] + t[:, None] * h), axis=1), (gravity[:, None] * y[:k]).ravel()])
    return np.linalg.lstsq(rows, wanted)[0]


def assert_follows_the_rule(result, path, to_training, among_training, k, boost=0.36787944, adjust=1):
    landmarks, xy = result["map/landmarks"], result["map/landmark_xy"]
    scale = np.sqrt(len(xy) / 6 / xy.var(axis=0).sum())
    among = among_training[np.ix_(landmarks, landmarks)]
    want = [project(row, among, xy * scale, k, boost, adjust) for row in to_training[:, landmarks]]
    np.testing.assert_allclose(result[path] * scale, want, atol=2e-3)


def assert_same_map(got, want, paths=MAP_PATHS):
    for path in paths:
        np.testing.assert_array_equal(got[path], want[path], path)


def test_places_training_and_test_items_by_the_rule(tmp_path, backend):
    train, test = blobs(150), blobs(31, seed=1)
    channel = {"kernel": "chi2", "train": train, "test": test}
    result = run(tmp_path, {"task": "kernel", "channels": [channel], "map": {"landmarks": 40}, "backend": backend})

    def root_chi2(x):
        return np.sqrt(((x[:, None] - train) ** 2 / (x[:, None] + train)).sum(axis=2, dtype=np.float64))

    assert len(set(result["map/landmarks"])) == 40
    np.testing.assert_allclose(result["map/landmark_xy"].mean(axis=0), 0, atol=1e-12)
    np.testing.assert_allclose(result["map/landmark_xy"].var(axis=0).sum(), 40 / 6)
    assert_follows_the_rule(result, "map/xy", root_chi2(train), root_chi2(train), k=7)
    assert_follows_the_rule(result, "map/test_xy", root_chi2(test), root_chi2(train), k=7)


def test_maps_frames_by_their_rmsd(tmp_path, backend):
    frames = np.random.default_rng(2).normal(size=(90, 7, 3))
    settings = {"landmarks": 20, "k": 20, "boost": 1, "adjust": 2}
    job = {"task": "rmsd", "trajectories": frames, "map": settings, "precision": "float64", "tile": 32}
    result = run(tmp_path, job | {"backend": backend})
    assert_follows_the_rule(result, "map/xy", result["rmsd"], result["rmsd"], k=20, boost=1, adjust=2)


def test_maps_a_summed_kernel_by_its_feature_space(tmp_path, fast_backend):
    train = blobs(80)
    channel = {"kernel": "intersection", "train": train}
    result = run(tmp_path, {"task": "kernel", "channels": [channel], "map": {"landmarks": 30}, "backend": fast_backend})
    distances = np.sqrt(cdist(train, train, "cityblock"))
    assert_follows_the_rule(result, "map/xy", distances, distances, k=6)


@pytest.mark.parametrize(("loss", "power"), [("huber", 0), ("none", 1), ("cauchy", 2)])
def test_lays_the_landmarks_out_at_a_minimum_of_the_loss(tmp_path, fast_backend, loss, power):
    train = np.random.default_rng(3).normal(size=(60, 10))
    result = run(tmp_path, euclidean(train, settings={"loss": loss, "weight_power": power}, backend=fast_backend))
    targets = pdist(train[result["map/landmarks"]])
    targets /= targets.mean()

    def cost(xy):
        s = targets**-power * (pdist(xy.reshape(-1, 2)) - targets) ** 2
        return {"none": s, "huber": np.where(s > 0.25, np.sqrt(s) - 0.25, s), "cauchy": np.log1p(4 * s) / 4}[loss].sum()

    xy = result["map/landmark_xy"].ravel()
    sized = minimize_scalar(lambda size: cost(size * xy), bounds=(0.01, 1))
    assert minimize(cost, sized.x * xy, options={"maxiter": 10}).fun > 0.998 * sized.fun


def test_pins_put_a_plane_back_where_it_was(tmp_path, backend):
    flat, train = plane(200)
    pins = [[item, *flat[item]] for item in (5, 17, 120)]
    result = run(tmp_path, euclidean(train, settings={"landmarks": 30, "pins": pins}, backend=backend))
    assert result["map/landmarks"][:3].tolist() == [5, 17, 120]
    np.testing.assert_array_equal(result["map/landmark_xy"][:3], flat[[5, 17, 120]])
    np.testing.assert_allclose(result["map/xy"], flat, atol=0.01)


def test_pins_do_not_change_the_rule(tmp_path):
    train = blobs(100)
    result = run(tmp_path, euclidean(train, settings={"landmarks": 25, "pins": [[0, 1e7, 50], [1, 1e7 + 4, 50]]}))
    assert_follows_the_rule(result, "map/xy", cdist(train, train), cdist(train, train), k=6)


def test_the_local_layout_unrolls_a_curve(tmp_path):
    angle = np.linspace(0, 1.7 * np.pi, 400)
    train = np.column_stack([np.cos(angle), np.sin(angle)])
    along = {}
    for layout in ("global", "local"):
        xy = run(tmp_path, euclidean(train, settings={"landmarks": 60, "layout": layout}))["map/xy"]
        along[layout] = spearmanr(pdist(xy), pdist(angle[:, None])).statistic
    assert along["global"] < 0.95 and along["local"] > 0.99


def test_gives_the_same_bits_whatever_the_ranks_threads_and_memory(tmp_path, fast_backend):
    job = euclidean(blobs(700), blobs(90, seed=1), {"landmarks": 50}, backend=fast_backend, tile=64)
    want = run(tmp_path, job | {"threads": 1})
    for keys, ranks in (({"threads": 3}, 1), ({"memory": "1M"}, 3)):
        assert_same_map(run(tmp_path, job | keys, ranks=ranks), want, (*MAP_PATHS, "map/test_xy"))


def test_every_back_end_draws_the_same_landmarks_for_a_seed(tmp_path, fast_backend):
    job = euclidean(blobs(300), settings={"landmarks": 40, "seed": 5})
    want, got = (run(tmp_path, job | {"backend": name}) for name in ("reference", fast_backend))
    np.testing.assert_array_equal(got["map/landmarks"], want["map/landmarks"])
    np.testing.assert_allclose(got["map/xy"], want["map/xy"], atol=2e-3)
    other = run(tmp_path, job | {"backend": fast_backend}, "--set", "map.seed=6")
    assert set(other["map/landmarks"]) != set(want["map/landmarks"])


def test_resumes_to_the_same_bits(tmp_path, fast_backend):
    job = euclidean(blobs(48), blobs(32, seed=1), {"landmarks": 20}, backend=fast_backend, tile=16)
    want = run(tmp_path, job | {"output": "whole.h5"})
    path, stopped_in = write_job(tmp_path, job), set()
    for _ in range(3):
        pairtile("run", path, "--time-limit", "0.001", code=75)
        state = read_result(tmp_path / "result.h5.partial")
        stopped_in |= {name for name in state if name.endswith("/places")}
    assert stopped_in == {"state/map/xy/places", "state/map/test_xy/places"}
    pairtile("run", path, ranks=2)
    got = read_result(tmp_path / "result.h5")
    assert_same_map(got, want, (*MAP_PATHS, "map/test_xy"))
    assert not any(name.startswith("state") for name in got)


def test_a_time_limit_ends_a_long_layout(tmp_path):
    job = euclidean(blobs(4000), settings={"landmarks": 4000, "layout": "local"}, neighbors={"k": 1}, tile=1024)
    saving = os.environ | {"PAIRTILE_CHECKPOINT_SECONDS": "0"}
    pairtile("run", write_job(tmp_path, job), "--time-limit", "2", code=75, env=saving)
    assert "map/landmarks" not in read_result(tmp_path / "result.h5.partial")


def test_reuse_lands_new_items_on_the_same_map(tmp_path, backend):
    train, test = blobs(120), blobs(25, seed=1)
    settings = {"landmarks": 30, "k": 9, "boost": 0.8, "adjust": 0.5, "pins": [[3, 1, 1], [4, 2, 5]]}
    job = {"task": "kernel", "store": [], "backend": backend}
    with_tests = [{"kernel": "chi2", "train": train, "test": test}]
    want = run(tmp_path, job | {"channels": with_tests, "map": settings})
    run(tmp_path, job | {"channels": [{"kernel": "chi2", "train": train}], "map": settings, "output": "first.h5"})
    got = run(tmp_path, job | {"channels": with_tests, "reuse": "first.h5"})
    assert_same_map(got, want, (*MAP_PATHS, "map/test_xy"))


def test_a_map_is_either_reused_or_asked_for(tmp_path):
    job = {"task": "kernel", "channels": [{"kernel": "chi2", "train": blobs(40)}]}
    run(tmp_path, job | {"output": "plain.h5"})
    mapped = run(tmp_path, job | {"reuse": "plain.h5", "map": {}, "output": "mapped.h5"})
    assert mapped["map/xy"].shape == (40, 2)
    assert '"map.seed" is 1' in refused(tmp_path, job | {"reuse": "mapped.h5", "map": {"seed": 1}}, 78, ranks=2)


def test_reuse_refuses_a_map_of_another_distance(tmp_path):
    job = {"task": "kernel", "channels": [{"kernel": "chi2", "train": blobs(40)}]}
    run(tmp_path, job | {"map": {}, "output": "first.h5"})
    assert "first.h5" in refused(tmp_path, job | {"reuse": "first.h5", "combine": "sum"}, 78)


def test_warns_when_rounding_blurs_the_map(tmp_path, fast_backend):
    channel = {"kernel": "rbf", "gamma": 1e-9, "train": plane(50)[1]}
    job = {"task": "kernel", "channels": [channel], "combine": "sum", "map": {}, "backend": fast_backend}
    assert "blurred" in run(tmp_path, job)["stderr"]
    result = run(tmp_path, job | {"precision": "float64"})
    assert "blurred" not in result["stderr"]
    assert spearmanr(pdist(result["map/xy"]), pdist(channel["train"])).statistic > 0.999


def test_copies_lower_the_landmarks_and_share_a_place(tmp_path, fast_backend):
    train = np.tile(blobs(5), (20, 1))
    result = run(tmp_path, euclidean(train, settings={"k": 12}, backend=fast_backend))
    assert sorted(result["map/landmarks"] % 5) == [0, 1, 2, 3, 4]
    assert "5 landmarks" in result["stderr"] and '"k" is lowered to 5' in result["stderr"]
    assert_follows_the_rule(result, "map/xy", cdist(train, train), cdist(train, train), k=5)
    with h5py.File(tmp_path / "result.h5") as file:
        assert file["map/landmark_xy"].attrs["k"] == 5


@pytest.mark.parametrize("train", [np.eye(12), np.arange(12.0)[:, None]], ids=["equidistant", "collinear"])
def test_spreads_out_degenerate_items(tmp_path, fast_backend, train):
    result = run(tmp_path, euclidean(train, backend=fast_backend))
    assert pdist(result["map/landmark_xy"]).min() > 0.3
    assert np.isfinite(result["map/xy"]).all()


@pytest.mark.parametrize(
    ("train", "settings", "code", "words"),
    [
        (blobs(3), {}, 78, "at least 4 items"),
        (np.tile(blobs(3), (9, 1)), {}, 65, "at least 4 items that differ"),
        (np.ones((9, 2)), {"pins": [[i, i, 0] for i in range(4)]}, 65, "at least 4 items that differ"),
        (blobs(9), {"pins": [[0, 0, 0], [1, 1e300, 0]]}, 78, "map.pins.1"),
        (blobs(9), {"pins": [[9, 0, 0]]}, 78, "item 9"),
        (blobs(9), {"pins": [[1, 0, 0], [1, 2, 2]]}, 78, "pins"),
        (blobs(9), {"landmarks": 4, "pins": [[i, i, 0] for i in range(5)]}, 78, "pins"),
    ],
)
def test_refuses_what_cannot_be_mapped(tmp_path, train, settings, code, words):
    assert words in refused(tmp_path, euclidean(train, settings=settings), code, ranks=2 if code == 65 else 1)
