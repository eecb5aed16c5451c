"""RMSDs against SciPy's rotations, from arrays and from the objects of MDAnalysis and MDTraj."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.transform import Rotation

import pairtile


def fitted_rmsd(a, b, weights=None, fit=None):
    fit = weights if fit is None else fit
    a, b = (x - np.average(x, axis=0, weights=fit) for x in (a.astype(float), b.astype(float)))
    moved = Rotation.align_vectors(a, b, fit)[0].apply(b)
    return np.sqrt(np.average(((a - moved) ** 2).sum(axis=1), weights=weights))


def all_pairs(frames, reference, **options):
    return np.array([[fitted_rmsd(a, b, **options) for b in reference] for a in frames])


@pytest.fixture
def frames(random):
    return random.normal(scale=4, size=(7, 11, 3))


def test_all_pairs_and_a_reference(frames, backend):
    want = all_pairs(frames, frames)
    assert_allclose(pairtile.rmsd(frames, backend=backend), want, atol=1e-5)
    assert_allclose(pairtile.rmsd(frames, frames[:2], backend=backend), want[:, :2], atol=1e-5)
    assert_allclose(pairtile.rmsd(frames, frames[3], backend=backend), want[:, 3], atol=1e-5)
    assert_allclose(pairtile.pairwise_distances(frames, metric="rmsd", backend=backend), want, atol=1e-5)
    assert pairtile.rmsd(frames.astype(np.float32), backend=backend).dtype == np.float32


def test_a_vector_goes_to_out(frames):
    out = np.empty(7)
    assert pairtile.rmsd(frames, frames[3], out=out) is out
    assert_allclose(out, all_pairs(frames, frames[3:4])[:, 0], atol=1e-5)


def test_weights_and_fits(frames, backend, random):
    weights, core = random.random(11), np.arange(11) < 5
    got = pairtile.rmsd(frames, weights=weights, backend=backend)
    assert_allclose(got, all_pairs(frames, frames, weights=weights), atol=1e-5)
    got = pairtile.rmsd(frames, fit=core, backend=backend)
    assert_allclose(got, all_pairs(frames, frames, fit=core.astype(float)), atol=1e-5)
    assert_allclose(pairtile.rmsd(frames[:1], frames[0] + [3, 0, 4], fit=False, backend=backend), [5])


def test_symmetry_takes_the_best_permutation(frames):
    swap = [1, 0, *range(2, 11)]
    want = np.minimum(all_pairs(frames, frames), all_pairs(frames, frames[:, swap]))
    assert (want < all_pairs(frames, frames) - 0.01).any()
    assert_allclose(pairtile.rmsd(frames, symmetry=[swap]), want, atol=1e-5)


def test_one_turn_of_a_methyl_group_brings_the_other(frames, backend):
    turn, back = [1, 2, 0, *range(3, 11)], [2, 0, 1, *range(3, 11)]
    stay, turned, turned_back = (all_pairs(frames, frames[:, order]) for order in (slice(None), turn, back))
    assert (turned_back < np.minimum(stay, turned) - 0.01).any()
    want = np.min([stay, turned, turned_back], axis=0)
    assert_allclose(pairtile.rmsd(frames, symmetry=[turn], backend=backend), want, atol=1e-5)


def test_mdanalysis(frames):
    mda = pytest.importorskip("MDAnalysis")
    universe = mda.Universe.empty(11).load_new(frames.astype(np.float32), order="fac")
    universe.trajectory[4]
    assert_allclose(pairtile.rmsd(universe), all_pairs(frames, frames), atol=1e-4)
    assert_allclose(pairtile.rmsd(universe.atoms[2:8]), all_pairs(frames[:, 2:8], frames[:, 2:8]), atol=1e-4)
    assert universe.trajectory.frame == 4
    with pytest.raises(ValueError, match="frames is an updating selection"):
        pairtile.rmsd(universe.select_atoms("prop x > 0", updating=True))


def universe_on_disk(folder, frames, *names):
    """The frames are shared out among the files."""
    mda = pytest.importorskip("MDAnalysis")
    source = mda.Universe.empty(11).load_new(frames.astype(np.float32), order="fac")
    paths = [str(folder / name) for name in names]
    for path, part in zip(paths, np.array_split(np.arange(len(frames)), len(paths)), strict=True):
        source.atoms.write(path, frames=source.trajectory[part])
    return mda.Universe.empty(11).load_new(paths)


@pytest.mark.filterwarnings("ignore:::MDAnalysis")
def test_a_single_frame_is_taken_as_it_is_in_memory(tmp_path, frames):
    atoms = universe_on_disk(tmp_path, frames[:1], "one.gro").atoms
    atoms.positions = frames[1] + [3, 0, 4]
    assert_allclose(pairtile.rmsd(atoms, frames[1], fit=False), [5], atol=1e-4)
    assert_allclose(atoms.positions, frames[1] + [3, 0, 4], atol=1e-5)


@pytest.mark.filterwarnings("ignore:::MDAnalysis")
@pytest.mark.parametrize("names", [["a.dcd"], ["a.trr"], ["a.trr", "b.dcd"]])
def test_a_loop_over_a_trajectory_is_not_disturbed(tmp_path, frames, names):
    universe, seen = universe_on_disk(tmp_path, frames, *names), []
    for timestep in universe.trajectory:
        universe.atoms.translate([3, 0, 4])
        with pytest.warns(UserWarning, match=f"in memory to frame {len(seen)}; call transfer_to_memory"):
            assert_allclose(pairtile.rmsd(universe), all_pairs(frames, frames), atol=1e-4)
        assert universe.trajectory.ts is timestep
        assert_allclose(universe.atoms.positions, frames[len(seen)] + [3, 0, 4], atol=1e-4)
        seen.append(timestep.frame)
    assert seen == list(range(7))


@pytest.mark.filterwarnings("error:.*in memory", "ignore:::MDAnalysis")
def test_transformations_and_changes_to_a_trajectory_in_memory_count(tmp_path, frames):
    def shift(timestep):
        universe.atoms.translate([3, 0, 4])
        return timestep

    universe = universe_on_disk(tmp_path, frames, "a.dcd")
    universe.trajectory.add_transformations(shift)
    assert_allclose(pairtile.rmsd(universe, frames, fit=False).diagonal(), 5, atol=1e-4)
    universe.transfer_to_memory()
    universe.trajectory[2]
    universe.atoms.translate([3, 0, 4])
    assert_allclose(pairtile.rmsd(universe, frames, fit=False).diagonal(), [5, 5, 10, 5, 5, 5, 5], atol=1e-4)


def test_mdtraj_is_converted_from_nanometres(frames):
    mdtraj = pytest.importorskip("mdtraj")
    trajectory = mdtraj.Trajectory(frames / 10, None)
    assert_allclose(pairtile.rmsd(trajectory, frames), all_pairs(frames, frames), atol=1e-4)


def test_estimators_take_frames(frames):
    distances = all_pairs(frames, frames, weights=np.arange(11.0))
    model = pairtile.NearestNeighbors(n_neighbors=3, metric="rmsd", metric_params={"weights": np.arange(11)})
    distance, index = model.fit(frames[:5]).kneighbors(frames[5:])
    assert_array_equal(index, np.argsort(distances[5:, :5])[:, :3])
    assert_allclose(distance, np.sort(distances[5:, :5])[:, :3], atol=1e-6)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"frames": np.ones((4, 3))}, r"frames has shape \(4, 3\)"),
        ({"frames": np.full((4, 3, 3), np.nan)}, "frames: frame 0 .*NaN"),
        ({"reference": np.ones((2, 5, 3))}, "frames has 11 atoms, but reference has 5"),
        ({"weights": [1, 2]}, "weights has shape"),
        ({"weights": -np.ones(11)}, "weights must hold finite numbers of 0 or more"),
        ({"fit": np.zeros(11)}, "fit is all zero"),
        ({"fit": np.arange(11)[:4]}, "fit has shape"),
        ({"symmetry": "auto"}, "needs bonds; give the frames as an MDAnalysis or MDTraj object"),
        ({"symmetry": "all"}, 'symmetry must be "auto" or a list of permutations'),
        ({"symmetry": [[0] * 11]}, r"symmetry\[0\] must name each atom"),
    ],
)
def test_bad_input_is_named(frames, arguments, message):
    with pytest.raises(ValueError, match=message):
        pairtile.rmsd(**{"frames": frames} | arguments)


def test_a_tolerance_is_kept(random):
    frames = random.normal(scale=8, size=(11, 3)) + random.normal(scale=0.5, size=(130, 11, 3))
    got = pairtile.rmsd(frames, tolerance=0.01)
    assert_allclose(got[:3], all_pairs(frames[:3], frames), rtol=0, atol=0.01)
    assert not np.array_equal(got, pairtile.rmsd(frames))
    with pytest.raises(ValueError, match="tolerance"):
        pairtile.rmsd(frames, tolerance=1e-7)
