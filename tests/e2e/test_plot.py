"""`pairtile plot`: each test decodes the PNG and looks at what is drawn."""

import shutil

import h5py
import numpy as np
import pytest
from support import error_of, pairtile, run, write_job

Image = pytest.importorskip("PIL.Image")

LEFT, TOP, SIDE = 120, 60, 800
KEY_LEFT = LEFT + SIDE + 30
LOWEST, MIDDLE, HIGHEST = (0x44, 0x01, 0x54), (0x21, 0x91, 0x8C), (0xFD, 0xE7, 0x25)  # of viridis
CATEGORIES = [(0x3F, 0x90, 0xDA), (0xFF, 0xA9, 0x0E), (0xBD, 0x1F, 0x01)]
FAINT, WHITE = (0xCC,) * 3, (0xFF,) * 3


def plot(result, what, *flags):
    path = result.with_name("plot.png")
    pairtile("plot", result, what, path, *flags)
    with Image.open(path) as image:
        return np.asarray(image.convert("RGB")).astype(int)


def square(picture):
    return picture[TOP : TOP + SIDE, LEFT : LEFT + SIDE]


def where(pixels, color):
    return np.all(pixels == color, axis=-1)


def shares_of_the_bar(picture):
    """Each pixel of the square as the share of the way up the colour bar at which its colour lies."""
    bar = picture[TOP : TOP + SIDE, KEY_LEFT + 5][::-1]
    colors, inverse = np.unique(square(picture) @ [1 << 16, 1 << 8, 1], return_inverse=True)
    colors = (colors[:, None] >> [16, 8, 0]) & 0xFF
    return np.abs(colors[:, None] - bar).sum(axis=2).argmin(axis=1)[inverse].reshape(SIDE, SIDE) / (SIDE - 1)


def ticks(picture):
    """The places of the marks below the square."""
    return np.flatnonzero(picture[TOP + SIDE + 3, LEFT : LEFT + SIDE, 0] < 100)


def bonds(lengths):
    """Frames of two atoms, whose RMSD is half the difference of their lengths."""
    frames = np.zeros((len(lengths), 2, 3))
    frames[:, 1, 0] = lengths
    return frames


def result_of(folder, job):
    run(folder, job)
    return folder / "result.h5"


def test_draws_each_entry_of_a_small_matrix(tmp_path):
    picture = plot(result_of(tmp_path, {"task": "rmsd", "trajectories": bonds([1, 2, 3, 1])}), "rmsd")
    want = np.array([LOWEST, MIDDLE, HIGHEST])[np.abs(np.subtract.outer([1, 2, 3, 1], [1, 2, 3, 1]))]
    np.testing.assert_allclose(square(picture), want.repeat(200, axis=0).repeat(200, axis=1), atol=1)
    assert picture[[TOP, TOP + SIDE - 1], KEY_LEFT + 5].tolist() == [list(HIGHEST), list(LOWEST)]
    np.testing.assert_allclose(ticks(picture), [100, 300, 500, 700], atol=1)


def test_averages_a_large_rectangular_matrix(tmp_path):
    random = np.random.default_rng(0)
    train, test = random.random((1600, 1)), random.random((2400, 1))
    job = {"task": "kernel", "channels": [{"kernel": "linear", "train": train, "test": test}], "store": ["test"]}
    means = (test @ train.T).reshape(SIDE, 3, SIDE, 2).mean(axis=(1, 3))
    shares = shares_of_the_bar(plot(result_of(tmp_path, job), "test"))
    np.testing.assert_allclose(shares, (means - means.min()) / np.ptp(means), atol=0.01)


@pytest.mark.parametrize("store", [["rmsd"], []], ids=["stored", "preview"])
def test_marks_time_and_the_seams_between_trajectories(tmp_path, store):
    lengths = np.linspace(1, 9, 2000)
    job = {"task": "rmsd", "trajectories": [bonds(lengths[:1500]), bonds(lengths[1500:])], "timestep": 4}
    picture = plot(result_of(tmp_path, job | {"store": store}), "rmsd")
    white = where(square(picture), WHITE)
    assert np.flatnonzero(white.all(axis=0)).tolist() == np.flatnonzero(white.all(axis=1)).tolist() == [599, 600]
    # A nanosecond is 250 frames, or 100 pixels, and the second trajectory starts again from 0.
    np.testing.assert_allclose(ticks(picture), [0, 100, 200, 300, 400, 500, 600, 700], atol=1)
    apart = np.abs(np.subtract.outer(np.arange(SIDE), np.arange(SIDE))) / (SIDE - 1)
    np.testing.assert_allclose(shares_of_the_bar(picture)[~white], apart[~white], atol=0.01)


@pytest.mark.parametrize("store", [["rmsd"], []], ids=["stored", "preview"])
def test_draws_one_column_as_a_time_series(tmp_path, store):
    runs = [bonds(np.linspace(1, 9, 1500)), bonds(np.full(500, 3))]
    job = {"task": "rmsd", "trajectories": runs, "reference": bonds([1]), "timestep": 4, "store": store}
    picture = plot(result_of(tmp_path, job | {"neighbors": {"k": 1}}), "rmsd")
    y, x = np.nonzero(where(square(picture), CATEGORIES[0]))
    rising, level = x < 597, x > 603
    assert rising.sum() > 500 and level.sum() > 150
    np.testing.assert_allclose(4.2 * (1 - y[rising] / SIDE), 4 * x[rising] / 600, atol=0.03)
    np.testing.assert_allclose(4.2 * (1 - y[level] / SIDE), 1, atol=0.02)
    assert where(square(picture), FAINT)[:, 600].all()
    np.testing.assert_allclose(ticks(picture), [0, 100, 200, 300, 400, 500, 600, 700], atol=1)


def test_a_long_series_keeps_its_spikes(tmp_path):
    lengths = np.where(np.arange(40000) == 10010, 21, 3)
    job = {"task": "rmsd", "trajectories": bonds(lengths), "reference": bonds([1])}
    y, x = np.nonzero(~where(square(plot(result_of(tmp_path, job), "rmsd"))[: SIDE // 2], WHITE))
    assert set(x) == {200} and y.min() == round(SIDE * (1 - 1 / 1.05))


def test_draws_no_seams_among_reference_frames(tmp_path):
    np.save(tmp_path / "reference.npy", bonds([1, 2, 3, 4]))
    job = {"task": "rmsd", "trajectories": [bonds([1, 2]), bonds([3, 4])], "reference": "reference.npy"}
    white = where(square(plot(result_of(tmp_path, job), "rmsd")), WHITE)
    assert np.flatnonzero(white.all(axis=1)).tolist() == [399, 400]
    assert not white.all(axis=0).any()


def test_draws_a_single_entry(tmp_path):
    picture = plot(result_of(tmp_path, {"task": "rmsd", "trajectories": bonds([1])}), "rmsd")
    assert where(square(picture), LOWEST).all()


@pytest.fixture(scope="module")
def three_blobs(tmp_path_factory):
    """Three groups, pinned to the bottom left, the bottom right and the top left. Its test items are in the last."""
    corners = np.array([[0, 0], [10, 0], [0, 10]])
    train = corners.repeat([40, 50, 60], axis=0) + np.random.default_rng(0).random((150, 2))
    job = {
        "task": "kernel",
        "channels": [{"kernel": "rbf", "gamma": 1, "train": train, "test": train[-20:] + 0.01}],
        "labels": {"train": np.repeat(["coat", "bag", "shoe"], [40, 50, 60]), "test": np.repeat(["shoe"], 20)},
        "clusters": {"method": "gromos", "cutoff": 9},
        "map": {"landmarks": 20, "pins": [[i, *train[i]] for i in (0, 40, 90)]},
    }
    return result_of(tmp_path_factory.mktemp("blobs"), job)


def corners_of(picture, color):
    """The quarters of the square that hold the colour."""
    y, x = np.nonzero(where(square(picture), color))
    return set(np.char.add(np.where(y < SIDE / 2, "top ", "bottom "), np.where(x < SIDE / 2, "left", "right")))


def legend(picture):
    """The colours of its swatches, from the top."""
    column = picture[TOP + 25 : TOP + SIDE, KEY_LEFT + 8]
    return [tuple(color) for color in column[1:][where(column[:-1], WHITE) & ~where(column[1:], WHITE)]]


def test_colours_by_label_unless_asked_otherwise(three_blobs):
    by_label, by_cluster = plot(three_blobs, "map"), plot(three_blobs, "map", "--color", "cluster")
    assert [corners_of(by_label, color) for color in CATEGORIES] == [{"bottom right"}, {"bottom left"}, {"top left"}]
    assert [corners_of(by_cluster, color) for color in CATEGORIES] == [{"top left"}, {"bottom right"}, {"bottom left"}]
    assert legend(by_label) == legend(by_cluster) == CATEGORIES
    assert legend(plot(three_blobs, "map", "--color", "none")) == []


def test_noise_is_grey_and_takes_no_cluster_s_colour(tmp_path):
    job = {"task": "rmsd", "trajectories": bonds([40, 2, 4, 8, 20, 21, 23, 26]), "map": {"landmarks": 8}}
    clusters = {"method": "hdbscan", "min_cluster_size": 3, "min_samples": 1}
    picture = plot(result_of(tmp_path, job | {"clusters": clusters}), "map")
    assert legend(picture) == [*CATEGORIES[:2], FAINT]
    assert where(square(picture), FAINT).sum() > 30 and not corners_of(picture, CATEGORIES[2])
    assert legend(plot(result_of(tmp_path, job | {"clusters": clusters | {"min_cluster_size": 8}}), "map")) == [FAINT]


def test_draws_test_items_in_their_class_s_colour_over_the_others(three_blobs):
    picture = plot(three_blobs, "map", "--test")
    assert corners_of(picture, CATEGORIES[2]) == {"top left"}
    assert corners_of(picture, FAINT) >= {"bottom left", "bottom right"}
    assert not corners_of(picture, CATEGORIES[0])


def test_colours_frames_by_time_or_by_trajectory(tmp_path):
    runs = [bonds(np.linspace(1, 5, 9)), bonds(np.linspace(7, 9, 5))]
    job = {"task": "rmsd", "trajectories": runs, "timestep": 2, "map": {"pins": [[0, 0, 0], [13, 4, 0]]}}
    result = result_of(tmp_path, job)
    dots = np.round(SIDE / 2 + (np.array([0, 1, 2, 3, 4]) - 2) / 4.24 * SIDE).astype(int)
    by_time = square(plot(result, "map"))[SIDE // 2, dots]
    assert by_time.tolist() == [list(color) for color in (LOWEST, MIDDLE, HIGHEST, LOWEST, MIDDLE)]
    by_run = square(plot(result, "map", "--color", "trajectory"))[SIDE // 2, dots]
    assert by_run.tolist() == [list(CATEGORIES[run]) for run in (0, 0, 0, 1, 1)]


def edited(result, folder, **datasets):
    """A copy of a result with other places or labels."""
    copy = shutil.copy(result, folder / "edited.h5")
    with h5py.File(copy, "r+") as file:
        for name, values in datasets.items():
            path = {"xy": "map/xy", "labels": "labels/train"}[name]
            del file[path]
            file[path] = values
    return copy


def test_gives_the_ten_largest_classes_a_colour_and_real_labels_a_scale(three_blobs, tmp_path):
    labels = np.concatenate([np.arange(40), np.repeat(np.arange(100, 110), 11)])
    picture = plot(edited(three_blobs, tmp_path, labels=labels), "map")
    assert len(set(legend(picture))) == 11 and legend(picture)[-1] == FAINT
    assert "bottom left" in corners_of(picture, FAINT)
    assert not any("bottom left" in corners_of(picture, color) for color in legend(picture)[:10])
    picture = plot(edited(three_blobs, tmp_path, labels=np.minimum(labels, 100) / 7), "map")
    assert corners_of(picture, HIGHEST) == {"bottom right", "top left"}


def test_any_bytes_in_a_label_are_only_text(three_blobs, tmp_path):
    def named(*names):
        labels = np.array(names, dtype=h5py.string_dtype()).repeat([40, 50, 60])
        return plot(edited(three_blobs, tmp_path, labels=labels), "map")

    mark = "\ufffd"
    picture = named(b"a\xe9 %s%n", "b\n\uffff<i>", "c" + "é" * 500)
    np.testing.assert_array_equal(picture, named(f"a{mark} %s%n", f"b{mark}{mark}<i>", "c" + "é" * 50))
    assert np.any(picture != named("a", "b", "c"))
    assert where(picture[:, -5:], WHITE).all()


def test_a_million_points_show_their_density_and_both_classes(three_blobs, tmp_path):
    xy = np.random.default_rng(0).normal(5, 1.2, (1_000_000, 2)).clip(-1, 11).astype(np.float32)
    xy[:2] = [[-1, -1], [11, 11]]
    picture = square(plot(edited(three_blobs, tmp_path, xy=xy, labels=np.repeat([0, 1], [750_000, 250_000])), "map"))
    middle, fringe = picture[410:440, 370:430], picture[560:600, 380:420]
    assert where(middle, CATEGORIES[0]).mean() == pytest.approx(0.75, abs=0.06)
    assert where(middle, CATEGORIES[1]).mean() == pytest.approx(0.25, abs=0.06)
    assert middle.mean() + 20 < fringe.mean() < 240


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["rmsd"], "train, test, map"),
        (["map", "--color", "time"], "rmsd job"),
        (["map", "--color", "red"], "label, cluster, time"),
        (["map", "--test", "--color", "cluster"], "test items"),
        (["train", "--color", "label"], "map"),
    ],
)
def test_refuses_what_the_result_does_not_have(three_blobs, tmp_path, arguments, words):
    what, *flags = arguments
    assert words in error_of(pairtile("plot", three_blobs, what, tmp_path / "out.png", *flags, code=64))
    assert not list(tmp_path.iterdir())


def test_refuses_bad_files_and_loses_nothing(three_blobs, tmp_path):
    out = tmp_path / "out.png"
    out.write_text("earlier")
    pairtile("plot", tmp_path / "absent.h5", "map", out, code=66)
    pairtile("plot", three_blobs, "map", tmp_path / "absent" / "out.png", code=73)
    damaged = edited(three_blobs, tmp_path, xy=np.full((150, 2), np.nan))
    assert "damaged" in error_of(pairtile("plot", damaged, "map", out, code=65))
    assert ".png" in error_of(pairtile("plot", damaged, "train", damaged, code=64))
    assert h5py.is_hdf5(damaged)

    job = write_job(tmp_path, {"task": "rmsd", "trajectories": bonds(range(1, 30)), "tile": 4})
    pairtile("run", job, "--time-limit", "0.001", code=75)
    assert "partial" in error_of(pairtile("plot", tmp_path / "result.h5.partial", "rmsd", out, code=65))
    pairtile("run", job)
    assert '"map"' in error_of(pairtile("plot", tmp_path / "result.h5", "map", out, code=64))
    assert out.read_text() == "earlier"


def test_test_items_of_a_new_class_stand_out(tmp_path):
    rows = np.random.default_rng(0).random((21, 3))
    channel = {"kernel": "rbf", "train": rows[:20], "test": rows[20:]}
    labels = {"train": np.arange(20) % 2, "test": np.array([7])}
    result = result_of(tmp_path, {"task": "kernel", "channels": [channel], "labels": labels, "map": {}})
    assert 40 < where(square(plot(result, "map", "--test")), (0x22,) * 3).sum() < 100  # one dot


def colour_bar_title(picture):
    """The last run of columns with ink, halfway up."""
    band = picture[TOP + 300 : TOP + 500, :, 0] < 128
    inked = np.flatnonzero(band.any(axis=0))
    return band[:, inked[-1] - 16 : inked[-1] + 1], inked[-1]


def test_the_colour_bar_names_its_quantity_inside_the_picture(tmp_path):
    channel = {"kernel": "rbf", "gamma": 1e-6, "train": np.array([[0], [1], [2]])}
    heights = {}
    for combine in ("product", "distance"):
        picture = plot(result_of(tmp_path, {"task": "kernel", "channels": [channel], "combine": combine}), "train")
        title, edge = colour_bar_title(picture)
        assert edge < picture.shape[1] - 1
        heights[combine] = np.ptp(np.flatnonzero(title[:, 6:].any(axis=1)))
    assert heights["distance"] < 0.8 * heights["product"]  # "distance" against "kernel entry"
