"""Real simulations (see tests/README.md). The values are from Kabsch's method in float64, and match MDAnalysis's."""

import shutil

import numpy as np
import pytest
from molecules import job, warnings_of, write
from support import public_file, refused, run

CORE = "name CA and resid 1 to 29 60 to 121 160 to 214"
METHYLS = [[0, 2, 3], [11, 12, 13], [19, 20, 21]]


@pytest.mark.parametrize(
    "trajectory, topology, keys, frames, expected",
    [
        ("adk_dims.dcd", "adk.psf", {"select": "name CA"}, 98, {1: 0.423430, 97: 6.814428}),
        ("adk_dims.dcd", None, {}, 98, {97: 6.929083}),
        ("adk_dims.dcd", "adk.psf", {"weights": "mass"}, 98, {97: 6.903399}),
        ("adk_dims.dcd", "adk.psf", {"select": "name CA and resid 122 to 159", "fit": CORE}, 98, {97: 14.621178}),
        ("adk_dims.dcd", "adk.psf", {"select": CORE, "fit": CORE}, 98, {97: 1.951180}),
        ("adk_dims.dcd", "adk_open.pdb", {"select": "name CA", "fit": False}, 98, {97: 6.842901}),
        ("2EQQ.pdb", None, {}, 20, {1: 5.891918}),
        ("tz2.truncoct.nc", "tz2.truncoct.parm7", {"select": "name CA", "whole": True}, 10, {9: 0.426272}),
        ("dcd/mrmd_h2so4-32bit-be.dcd", None, {}, 50, {49: 1.538436}),
        ("dcd/mrmd_h2so4-64bit-le.dcd", None, {}, 50, {49: 1.538436}),
        ("dcd/mrmd_h2so4-64bit-be.dcd", None, {}, 50, {49: 1.538436}),
        ("dcd/fixed-atoms.dcd", None, {}, 10, {9: 0.000187}),
        ("dcd/triclinic-octane-vectors.dcd", None, {}, 10, {9: 0.372315}),
    ],
)
def test_clean_files(tmp_path, fast_backend, trajectory, topology, keys, frames, expected):
    named = {"topology": public_file(topology)} if topology else {}
    result = run(tmp_path, job(public_file(trajectory), backend=fast_backend, **named, **keys))
    assert result["rmsd"].shape == (frames, frames) and not warnings_of(result)
    assert {frame: result["rmsd"][0, frame] for frame in expected} == pytest.approx(expected, abs=2e-6)


def test_a_reference_with_its_own_topology(tmp_path, backend):
    keys = {"topology": public_file("adk.psf"), "reference": public_file("adk_open.pdb"), "select": "name CA"}
    rmsd = run(tmp_path, job(public_file("adk_dims.dcd"), backend=backend, **keys))["rmsd"]
    np.testing.assert_allclose(rmsd[[0, 97], 0], [6.809397, 0.497007], atol=2e-6)


def test_four_formats_of_one_run(tmp_path):
    paths = [public_file(f"ala2.{suffix}") for suffix in ["xtc", "dcd", "trr", "nc"]]
    paths.append(shutil.copy(paths[-1], tmp_path / "ala2.ncdf"))
    paths.append(write(tmp_path / "cut.dcd", paths[1].read_bytes()[:-100]))
    result = run(
        tmp_path, job(paths, topology=public_file("ala2.pdb"), reference={"trajectories": paths, "frames": {"stop": 1}})
    )
    assert np.bincount(result["frames"][:, 0]).tolist() == [501] * 5 + [500]
    values = [result["rmsd"][501 * i + np.array([1, 250, 500]), i] for i in range(5)]
    expected = [[0.594050, 1.070351, 1.482144]] * 2 + [[0.595791, 1.068716, 1.482095]] * 3
    np.testing.assert_allclose(values, expected, atol=2e-6)
    assert ["cut.dcd is truncated" in line for line in warnings_of(result)] == [True] * 2


def test_wrong_and_cut_files(tmp_path):
    message = refused(tmp_path, job(public_file("ala2.xtc"), topology=public_file("adk.psf")), 65)
    assert "has 22 atoms" in message and "has 3341" in message
    cut = write(tmp_path / "cut.dcd", public_file("ala2.dcd").read_bytes()[:400])
    assert "no complete frame" in refused(tmp_path, job(cut), 65)


@pytest.mark.parametrize("swaps, count, swapped_rmsd", [(False, 27, 0.504525), (True, 216, 0)])
def test_methyl_groups(tmp_path, fast_backend, swaps, count, swapped_rmsd):
    symmetry = [[group] for group in METHYLS] + [[group[:2]] for group in METHYLS if swaps]
    path = public_file("ala2.xtc")
    methyls = job(path, backend=fast_backend, frames={"step": 250}, symmetry=symmetry)
    result = run(tmp_path, methyls)
    assert result["permutations"].shape == (count, 22)
    np.testing.assert_allclose(result["rmsd"][0], [0, 0.672496, 1.111015], atol=2e-6)
    swapped = {"trajectories": path, "frames": {"stop": 1}, "select": [2, 1, 0, *range(3, 22)]}
    assert run(tmp_path, methyls | {"reference": swapped})["rmsd"][0, 0] == pytest.approx(swapped_rmsd, abs=2e-6)


@pytest.mark.parametrize(
    "select, whole, expected",
    [
        ("name CA", False, {1: 4.844672, 50: 12.015547}),
        ("name CA", True, {1: 0.775152, 50: 1.371976}),
        ("all", False, {50: 12.405600}),
        ("all", True, {50: 2.325916}),
    ],
)
def test_a_split_protein(tmp_path, select, whole, expected):
    keys = {"topology": public_file("1am7_protein.pdb"), "select": select, "whole": whole}
    result = run(tmp_path, job(public_file("1am7_uncorrected.xtc"), **keys))
    assert {frame: result["rmsd"][0, frame] for frame in expected} == pytest.approx(expected, abs=2e-6)
    assert [("file order" if whole else "look split") in line for line in warnings_of(result)] == [True]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "trajectory, topology, select, theirs",
    [
        ("adk_dims.dcd", "adk.psf", "backbone", "backbone"),
        ("tz2.truncoct.nc", "tz2.truncoct.parm7", "heavy and resid 1 to 12", "not name H* and resid 1:12"),
    ],
)
def test_whole_matrices_agree_with_mdanalysis(tmp_path, backend, trajectory, topology, select, theirs):
    mda = pytest.importorskip("MDAnalysis")
    rms = pytest.importorskip("MDAnalysis.analysis.rms")
    paths = public_file(topology), public_file(trajectory)
    universe = mda.Universe(*paths)
    atoms = universe.select_atoms(theirs)
    frames, times = zip(*[(atoms.positions, step.time) for step in universe.trajectory[::2]], strict=True)
    expected = [[rms.rmsd(a, b, atoms.masses, superposition=True) for b in frames] for a in frames]
    keys = {"topology": paths[0], "select": select, "weights": "mass", "frames": {"step": 2}, "backend": backend}
    result = run(tmp_path, job(paths[1], **keys))
    assert result["atoms"].tolist() == atoms.indices.tolist()
    np.testing.assert_allclose(result["rmsd"], expected, atol=1e-5)
    np.testing.assert_allclose(result["time"], times, rtol=1e-6)
