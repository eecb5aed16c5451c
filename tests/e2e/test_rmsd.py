"""The keys of an rmsd job, on coordinates whose answers are known."""

import h5py
import numpy as np
import pytest
from molecules import CORNER, MIRROR_RMSD, MIRRORED, bonds, job, kabsch, matrix_of
from support import pairtile, refused, run, write_job

SWAPPED = CORNER[[1, 0, 2, 3]]


def test_awkward_shapes(tmp_path, backend):
    tetrahedron = np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]])
    reflected = [[[-1, 0, 0], [0, 2, 0], [0, 1, 0], [0, 1, 1]], [[0, -1, -1], [0, -1, 0], [0, 0, 0], [-1, 0, 0]]]
    pairs = [
        (CORNER, MIRRORED, MIRROR_RMSD),
        (tetrahedron, tetrahedron * [-1, 1, 1], 2),
        (CORNER, CORNER * [-1, -1, 1], 0),
        (CORNER, CORNER, 0),
        (*reflected, 0.694771022),
        (CORNER, SWAPPED, 0.707107),
        (CORNER + 10_000, MIRRORED + 10_000, MIRROR_RMSD),
    ]
    frames = np.array([frame for a, b, _ in pairs for frame in (a, b)], dtype=np.float32)
    rmsd = run(tmp_path, job(frames, backend=backend))["rmsd"]
    np.testing.assert_allclose(np.diag(rmsd, 1)[::2], [value for _, _, value in pairs], atol=2e-6)
    assert (rmsd == rmsd.T).all() and not rmsd.diagonal().any()


def test_collinear_atoms(tmp_path, backend):
    line = np.array([[0, 0, 0], [1, 0, 0], [3, 0, 0]], dtype=float)
    frames = np.array([line, line[:, [1, 0, 2]], 2 * line[:, [1, 0, 2]]])
    np.testing.assert_allclose(run(tmp_path, job(frames, backend=backend))["rmsd"][0], [0, 0, 1.247219129], atol=2e-6)


@pytest.mark.parametrize(
    "frames, keys, expected",
    [
        ([[[1, 2, 3]], [[4, 6, 3]]], {}, 0),
        ([[[1, 2, 3]], [[4, 6, 3]]], {"fit": False}, 5),
        ([CORNER, CORNER * [-1, -1, 1]], {"fit": False}, 2.236067977),
        (bonds(1, 2), {}, 0.5),
        (bonds(1, 2), {"weights": [1, 3]}, 0.433012702),
        ([CORNER, SWAPPED], {"symmetry": [[[0, 1]]]}, 0),
    ],
)
def test_one_pair(tmp_path, fast_backend, frames, keys, expected):
    rmsd = run(tmp_path, job(np.array(frames), backend=fast_backend, **keys))["rmsd"]
    assert rmsd[0, 1] == pytest.approx(expected, abs=2e-6)


def test_a_fit_on_some_atoms_measures_the_others(tmp_path, fast_backend):
    frames = np.array([[*CORNER, [1, 1, 1]], [[0, 0, 0], [0, 1, 0], [-2, 0, 0], [0, 0, 3], [-1, 1, 3]]])
    for select, expected in [([4], 2), ("all", 0.894427191)]:
        result = run(tmp_path, job(frames, backend=fast_backend, fit="index 0 to 3", select=select))
        assert result["rmsd"][0, 1] == pytest.approx(expected, abs=2e-6)
        assert list(result["fit_atoms"]) == [0, 1, 2, 3]


def test_a_reference_is_centred_too_and_lists_pair_up_in_order(tmp_path, fast_backend):
    others = np.array([CORNER, CORNER + [10, 0, 0], MIRRORED + [0, 20, 0]])[:, [1, 0, 2, 3]]
    reference = {"trajectories": others, "select": [1, 0, 2, 3]}
    result = run(tmp_path, job(CORNER[None], backend=fast_backend, select=[0, 1, 2, 3], reference=reference))
    np.testing.assert_allclose(result["rmsd"], [[0, 0, MIRROR_RMSD]], atol=2e-6)
    assert result["frames"].tolist() == [[0, 0]]


def test_each_trajectory_is_sliced(tmp_path):
    trajectories = [bonds(*range(1, 11)), bonds(20), bonds(20, 30)]
    result = run(tmp_path, job(trajectories, frames={"start": 1, "step": 3}, timestep=0.5, tile=2))
    assert result["frames"].tolist() == [[0, 1], [0, 4], [0, 7], [2, 1]]
    assert result["time"].tolist() == [0.5, 2, 3.5, 0.5]
    np.testing.assert_allclose(result["rmsd"][:2], [[0, 1.5, 3, 14], [1.5, 0, 1.5, 12.5]], atol=2e-6)
    with h5py.File(tmp_path / "result.h5") as file:
        assert file["rmsd"].attrs["units"] == "angstrom"
    result = run(tmp_path, job(bonds(1, 2, 4, 8), frames={"step": -2}))
    assert result["frames"][:, 1].tolist() == [3, 1] and "time" not in result
    assert result["rmsd"][0, 1] == pytest.approx(3)


def test_symmetry_is_closed_into_a_group(tmp_path, fast_backend):
    frames = np.random.default_rng(1).normal(size=(2, 8, 3))
    frames[1] = frames[0][[0, 2, 3, 1, 4, 6, 5, 7]]
    keys = {"select": "index 1 to 7", "symmetry": [[[1, 2, 3]], [[5, 6]]], "reference": frames[:1]}
    result = run(tmp_path, job(frames, backend=fast_backend, **keys))
    permutations = result["permutations"]
    assert len({tuple(p) for p in permutations}) == len(permutations) == 6 and list(permutations[0]) == [*range(7)]
    np.testing.assert_allclose(result["rmsd"], 0, atol=2e-6)
    assert result["best_permutation"][0, 0] == 0
    assert (frames[0, 1:][permutations[result["best_permutation"][1, 0]]] == frames[1, 1:]).all()


@pytest.mark.parametrize(
    "keys",
    [
        {},
        {"fit": False, "weights": [1, 2, 2, 3, 1, 2, 1]},
        {"select": [5, 6, 1, 2], "fit": [0, 1, 2, 3], "weights": [1, 2, 2, 3, 1, 2, 1], "symmetry": [[[1, 2]]]},
        {"symmetry": [[[0, 1, 2]]], "refit": False},
    ],
)
def test_gradients_agree_with_finite_differences(tmp_path, fast_backend, keys):
    frame, reference = np.random.default_rng(2).normal(size=(2, 7, 3))
    steps = 1e-4 * np.eye(21).reshape(21, 7, 3)
    frames = np.concatenate([[frame, reference], frame + steps, frame - steps])
    result = run(tmp_path, job(frames, backend=fast_backend, reference=reference[None], gradients=True, **keys))
    differences = ((result["rmsd"][2:23] - result["rmsd"][23:]) / 2e-4).reshape(7, 3)
    gradient = np.zeros((7, 3))
    gradient[result["gradient_atoms"]] = result["gradients"][0]
    np.testing.assert_allclose(gradient, differences, atol=1e-6)
    assert gradient.any() and not result["gradients"][1].any()


def test_ranks_threads_and_memory_change_no_bit(tmp_path, fast_backend):
    frames = np.random.default_rng(3).normal(size=(700, 60, 3)).astype(np.float32)
    whole = job([frames[:301], frames[301:]], backend=fast_backend, tile=128)
    rmsd = run(tmp_path, whole | {"threads": 1})["rmsd"]
    np.testing.assert_allclose(rmsd[::70, ::70], matrix_of(frames[::70].astype(float)), atol=2e-6)
    for ranks, keys in [(1, {"threads": 3}), (2, {"memory": "3M"}), (3, {})]:
        assert (run(tmp_path, whole | keys, ranks=ranks)["rmsd"] == rmsd).all()


@pytest.mark.parametrize("gradients", [False, True])
def test_a_budget_too_small_for_a_tile_s_frames_changes_no_bit(tmp_path, gradients):
    frames = np.random.default_rng(4).normal(size=(150, 400, 3))
    keys = {"reference": {"trajectories": frames[:1]}, "gradients": True} if gradients else {}
    whole = job(frames, backend="cpu", threads=1, symmetry=[[[0, 1]]], **keys)
    roomy, short = run(tmp_path, whole), run(tmp_path, whole | {"memory": "3M"})
    for name in ["rmsd", "gradients", "best_permutation"] if gradients else ["rmsd"]:
        assert roomy[name].tobytes() == short[name].tobytes()


def test_an_hdf5_dataset_in_nanometres_is_converted(tmp_path):
    with h5py.File(tmp_path / "frames.h5", "w") as file:
        file.create_dataset("angstroms", data=[CORNER], compression="gzip")
        file.create_dataset("coordinates", data=[MIRRORED / 10]).attrs["units"] = np.bytes_("nanometers")
        file.create_dataset("more", data=[MIRRORED / 10]).attrs["units"] = "nm"
    result = run(tmp_path, job(["frames.h5:/angstroms", "frames.h5:/coordinates", "frames.h5:/more"]))
    np.testing.assert_allclose(result["rmsd"][0, 1:], kabsch(CORNER, MIRRORED), atol=2e-6)


def test_a_changed_index_group_is_another_job(tmp_path):
    (tmp_path / "index.ndx").write_text("[ Fit ]\n1 2 3\n")
    fitted = job(np.array([CORNER, MIRRORED]), fit={"file": "index.ndx", "group": "Fit"})
    run(tmp_path, fitted)
    (tmp_path / "index.ndx").write_text("[ Fit ]\n1 2 4\n")
    assert "--overwrite" in pairtile("run", write_job(tmp_path, fitted), code=73).stderr


LINE = np.array([[[0, 0, 0], [1, 1, 1], [3, 3, 3], [0, 1, 0]]], dtype=float)


@pytest.mark.parametrize(
    "keys, code, words",
    [
        ({"select": "index > 10"}, 65, '"index > 10", which matches no atom'),
        ({"select": "name CA"}, 65, "does not name its atoms"),
        ({"select": [0, 4]}, 65, "atom 4"),
        ({"weights": [1, 2]}, 65, "has 2 numbers"),
        ({"weights": "mass"}, 65, "topology"),
        ({"weights": [0, 0, 1, 1], "select": [0, 1]}, 65, "weight above 0"),
        ({"frames": {"start": 2}}, 65, "takes none of its 2 frames"),
        ({"trajectories": [CORNER[None], LINE], "fit": [0, 1, 2]}, 65, "lie in a line"),
        ({"trajectories": [CORNER[None], bonds(1)]}, 65, "has 2 atoms, but"),
        ({"trajectories": CORNER}, 65, "4 x 3"),
        ({"trajectories": np.array([CORNER, CORNER * [1, 1, np.nan]])}, 65, "frame 1, atom 0"),
        ({"reference": bonds(1)}, 65, "takes 2 atoms"),
        ({"reference": np.array([CORNER, CORNER]), "gradients": True}, 78, "one reference frame"),
        ({"symmetry": [[[0, 3]]], "select": [0, 1, 2]}, 78, 'only one of them is in "select"'),
        ({"symmetry": [[[0, 3]]], "fit": [0, 1, 2]}, 78, 'only one of them is in "fit"'),
        ({"symmetry": [[[0, 1]]], "weights": [1, 2, 1, 1]}, 78, "weights differ"),
        ({"trajectories": np.ones((1, 8, 3)), "symmetry": [[[0, 1]], [[*range(8)]]]}, 78, "10000"),
    ],
)
def test_refusals(tmp_path, keys, code, words):
    assert words in refused(tmp_path, job(np.array([CORNER, MIRRORED])) | keys, code)


def test_one_rank_s_bad_frame_gives_one_message(tmp_path):
    frames = np.array([CORNER] * 5 + [CORNER + [0, np.inf, 0]])
    assert "frame 5" in refused(tmp_path, job(frames), 65, ranks=3)
