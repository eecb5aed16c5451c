"""symmetry="auto", against permutations written out by hand and a search in NumPy."""

import itertools
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.transform import Rotation

import pairtile

# A chain of residues, each a nitrogen and a carbon with two oxygens, one of which has a hydrogen.
NAMES, MASSES = ["N", "C", "O1", "O2", "HO"], [14.007, 12.011, 15.999, 12.975, 4.032]


def bonds_of(residues):
    inside = [(5 * r + a, 5 * r + b) for r in range(residues) for a, b in ((0, 1), (1, 2), (1, 3), (3, 4))]
    return inside + [(5 * r + 1, 5 * r + 5) for r in range(residues - 1)]


def frames_of(random, residues):
    shape = random.normal(scale=5, size=(5 * residues, 3))
    return (shape + random.normal(scale=4, size=(6, *shape.shape))).astype(np.float32)


def universe_of(frames, bonded=True):
    mda, residues = pytest.importorskip("MDAnalysis"), frames.shape[1] // 5
    universe = mda.Universe.empty(5 * residues, residues, atom_resindex=np.arange(5 * residues) // 5)
    universe.add_TopologyAttr("names", NAMES * residues)
    universe.add_TopologyAttr("masses", MASSES * residues)
    universe.add_TopologyAttr("bonds", bonds_of(residues) if bonded else [(0, 1)])
    return universe.load_new(frames, order="fac")


def heavy(frames):
    return frames[:, np.arange(frames.shape[1]) % 5 < 4].astype(float)


def swapped(frame, residues):
    order = np.arange(len(frame)).reshape(-1, 4)
    order[residues, 2:] = order[residues, :1:-1]
    return frame[order.ravel()]


def searched(a, b):
    a, b = a - a.mean(axis=0), b - b.mean(axis=0)
    still = np.arange(len(a)) % 4 < 2
    turn, last = Rotation.align_vectors(a[still], b[still])[0], None
    while True:
        landed = turn.apply(b)
        flips = ((a[2::4] - a[3::4]) * (landed[2::4] - landed[3::4])).sum(axis=1) < 0
        if np.array_equal(flips, last):
            return np.sqrt(((a - swapped(landed, flips)) ** 2).sum(axis=1).mean())
        turn, last = Rotation.align_vectors(a, swapped(b, flips))[0], flips


def test_few_permutations_are_all_tried(random, backend):
    frames = frames_of(random, 3)
    universe, plain = universe_of(frames), heavy(frames)
    choices = [np.array(flips) for flips in itertools.product([False, True], repeat=3)]
    want = np.min([pairtile.rmsd(plain, np.array([swapped(f, flips) for f in plain])) for flips in choices], axis=0)
    assert (want < pairtile.rmsd(plain) - 0.1).any()
    got = pairtile.rmsd(universe.select_atoms("not name HO"), symmetry="auto", backend=backend)
    assert_allclose(got, want, atol=1e-5)
    assert_allclose(pairtile.rmsd(universe, symmetry="auto"), pairtile.rmsd(frames), atol=1e-5)  # HO marks an oxygen


def test_many_are_searched(random, backend):
    frames = frames_of(random, 20)
    group = universe_of(frames).select_atoms("not name HO")
    want = np.array([[searched(a, b) for b in heavy(frames)] for a in heavy(frames)])
    assert_allclose(pairtile.rmsd(group, symmetry="auto", backend=backend), want, atol=1e-5)
    assert_allclose(pairtile.rmsd(group, heavy(frames)[2], symmetry="auto", backend=backend), want[:, 2], atol=1e-5)

    model = pairtile.NearestNeighbors(n_neighbors=3, metric="rmsd", metric_params={"symmetry": "auto"}, backend=backend)
    distance, index = pickle.loads(pickle.dumps(model.fit(group))).kneighbors()
    assert_array_equal(index, np.argsort(want)[:, 1:4])
    assert_allclose(distance, np.sort(want)[:, 1:4], atol=1e-5)


def test_mdtraj(random):
    mdtraj, frames = pytest.importorskip("mdtraj"), frames_of(random, 20)
    topology = mdtraj.Topology()
    chain = topology.add_chain()
    for residue in (topology.add_residue("UNK", chain) for _ in range(20)):
        for name in NAMES:
            topology.add_atom(name, mdtraj.element.get_by_symbol(name[0]), residue)
    for first, second in bonds_of(20):
        topology.add_bond(topology.atom(first), topology.atom(second))
    trajectory, is_heavy = mdtraj.Trajectory(frames / 10, topology), np.arange(100) % 5 < 4
    want = [searched(a, heavy(frames)[0]) for a in heavy(frames)]
    assert_allclose(pairtile.rmsd(trajectory, weights=is_heavy, symmetry="auto")[:, 0], want, atol=1e-4)
    part = trajectory.atom_slice(np.flatnonzero(is_heavy))
    assert_allclose(pairtile.pairwise_distances(part, metric="rmsd", symmetry="auto")[:, 0], want, atol=1e-4)


def test_missing_bonds_and_too_few_fixed_atoms_are_refused(random):
    frames = frames_of(random, 20)
    with pytest.raises(ValueError, match=r"atom 2 has none.*guess_bonds"):
        pairtile.rmsd(universe_of(frames, bonded=False), symmetry="auto")
    with pytest.raises(ValueError, match="three fitted atoms that have no equivalent"):
        pairtile.rmsd(universe_of(frames).select_atoms("name O1 O2"), symmetry="auto")
