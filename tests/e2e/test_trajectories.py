"""Trajectories and topologies as programs write them, and as crashes and editors leave them."""

import gzip
import json
import struct

import numpy as np
import pytest
from molecules import (
    CORNER,
    MIRROR_RMSD,
    MIRRORED,
    alpha_carbons,
    bonds,
    gro_text,
    job,
    matrix_of,
    pdb_atom,
    pdb_text,
    psf_text,
    warnings_of,
    write,
    xyz_text,
)
from support import ROOT, error_of, pairtile, refused, run

FRAMES = np.random.default_rng(4).integers(100, 1500, size=(3, 12, 3)) / 100  # exact in every format
BINARY = ["dcd", "xtc", "trr", "nc"]
TEXT = {"pdb": pdb_text, "gro": gro_text, "xyz": xyz_text}
PRMTOP = ROOT / "tests/fuzz/seeds/prmtop/water_and_ion.prmtop"
TPR = ROOT / "tests/tpr/system.tpr"


def save(folder, suffix, frames=FRAMES, box=None):
    """The file's bytes; MDTraj writes the binary ones."""
    if suffix in TEXT:
        return TEXT[suffix](frames).encode()
    mdtraj = pytest.importorskip("mdtraj")
    trajectory = mdtraj.Trajectory(frames / 10, None, time=2.5 * np.arange(len(frames)))
    trajectory.unitcell_vectors = np.tile(90 * np.eye(3) if box is None else box, (len(frames), 1, 1)) / 10
    trajectory.save(folder / f"saved.{suffix}")
    return (folder / f"saved.{suffix}").read_bytes()


def test_every_format_gives_the_same_frames_and_its_times(tmp_path):
    suffixes = [*BINARY, *TEXT]
    names = ["a.DCD", "a.xtc", "a.Trr", "a.ncdf", "a.PDB", "a.gro", "a.xyz"]
    paths = [write(tmp_path / name, save(tmp_path, suffix)) for name, suffix in zip(names, suffixes, strict=True)]
    result = run(tmp_path, job(paths), ranks=2)
    np.testing.assert_allclose(result["rmsd"], np.tile(matrix_of(FRAMES), (7, 7)), atol=1e-5)
    timed, untimed = [0, 2.5, 5], [np.nan] * 3
    np.testing.assert_equal(result["time"], untimed + timed * 3 + untimed + timed + untimed)
    assert not warnings_of(result)


def test_text_as_editors_leave_it(tmp_path):
    changes = {
        "crlf.{}": lambda text: text.replace(b"\n", b"\r\n"),
        "marked.{}": lambda text: b"\xef\xbb\xbf" + text + b"\n\n",
        "unfinished.{}": bytes.rstrip,
        "packed.{}.GZ": gzip.compress,
    }
    paths = [write(tmp_path / name.format(s), edit(save(tmp_path, s))) for name, edit in changes.items() for s in TEXT]
    models = pdb_text(FRAMES)
    for i, text in enumerate([models + "MODEL 4\nENDMDL\nEND\n", models[:-7], models.replace("ENDMDL\n", "")]):
        paths.append(write(tmp_path / f"{i}.pdb", "CRYST1" + "    0.000" * 3 + "   0.00" * 3 + "\nJUNK\n" + text))
    result = run(tmp_path, job(paths, frames={"step": 2}))
    np.testing.assert_allclose(result["rmsd"], np.tile(matrix_of(FRAMES[::2]), (15, 15)), atol=1e-5)
    assert not warnings_of(result)


def test_a_cut_last_frame_is_left_out_with_one_warning(tmp_path):
    cuts = [(s, lost) for s in [*BINARY, *TEXT] for lost in ([40, 100] if s == "pdb" else [3, 40, 100])]
    paths = [write(tmp_path / f"{lost}.{suffix}", save(tmp_path, suffix)[:-lost]) for suffix, lost in cuts]
    result = run(tmp_path, job(paths), ranks=3)
    np.testing.assert_allclose(result["rmsd"], np.tile(matrix_of(FRAMES[:2]), (len(cuts),) * 2), atol=1e-5)
    assert [line.split()[2] for line in warnings_of(result)] == [str(path) for path in paths]


@pytest.mark.parametrize("suffix", [*BINARY, *TEXT])
def test_a_file_without_a_whole_frame_is_refused(tmp_path, suffix):
    whole = save(tmp_path, suffix, FRAMES[:1])
    for data in [b"", whole[:20], whole[:-100], b"not what the name says, and long enough to tell\n" * 9]:
        assert f"bad.{suffix}" in error_of(pairtile("info", write(tmp_path / f"bad.{suffix}", data), code=65))


@pytest.mark.parametrize("suffix", ["xtc", "trr", *TEXT])
def test_the_count_of_atoms_may_not_change(tmp_path, suffix):
    path = write(tmp_path / f"joined.{suffix}", save(tmp_path, suffix) + save(tmp_path, suffix, FRAMES[:, 1:]))
    assert "frame 3 has 11 atoms, but the frames before it have 12" in error_of(pairtile("info", path, code=65))


def test_frames_that_hold_no_positions_are_refused(tmp_path):
    write(tmp_path / "zeros.nc", save(tmp_path, "nc", FRAMES * [[[1]], [[0]], [[1]]]))
    assert "in frame 1, every position is zero" in refused(tmp_path, job("zeros.nc"), 65)
    write(tmp_path / "nan.dcd", save(tmp_path, "dcd")[:-8] + struct.pack("<fi", np.nan, 48))
    assert "frame 2, atom 11" in refused(tmp_path, job("nan.dcd"), 65)
    write(tmp_path / "cut.pdb.gz", gzip.compress(save(tmp_path, "pdb"))[:-30])
    assert "truncated" in refused(tmp_path, job("cut.pdb.gz"), 65)


def test_a_gro_file_with_any_count_of_decimals(tmp_path):
    """The coordinates fill their columns, so no blank parts them."""
    frames = np.random.default_rng(6).uniform(-1200, -1000, size=(3, 5, 3))
    texts = [gro_text(frames[[i]], decimals=decimals) for i, decimals in enumerate([2, 5, 8])]
    stored = [np.round(frames[i], decimals - 1) for i, decimals in enumerate([2, 5, 8])]
    result = run(tmp_path, job(write(tmp_path / "a.gro", "".join(texts))))
    np.testing.assert_allclose(result["rmsd"], matrix_of(stored), atol=2e-6)


def test_a_gro_file_s_slanted_box(tmp_path):
    path = write(tmp_path / "a.gro", gro_text(FRAMES, box="3 4 2 0 0 3 0 2 1"))
    facts = json.loads(pairtile("info", path, "--json").stdout)
    assert facts["box"] == pytest.approx([30, 50, 30])
    assert np.cos(np.radians(facts["box_angles"])) == pytest.approx([2 / 3, 2 / 3, 3 / 5])


def test_a_damaged_gro_file_is_refused(tmp_path):
    text = gro_text([CORNER])
    for old, new, words in [
        ("\n    4\n", "\n    3\n", "line 6 should give the box"),
        ("\n    4\n", "\n    5\n", "line 7 is too short for an atom"),
        ("   0.200", "********", "frame 0, atom 2"),
    ]:
        assert words in refused(tmp_path, job(write(tmp_path / "a.gro", text.replace(old, new))), 65)


def trr_frame(time, positions=None, velocities=None):
    parts = [b"" if part is None else (part / 10).astype(">f8").tobytes() for part in (positions, velocities)]
    sizes = [0] * 7 + [len(part) for part in parts] + [0]
    return struct.pack(">3i12s13i2d", 1993, 13, 12, b"GMX_trn_file", *sizes, 4, 0, 0, time, 0) + b"".join(parts)


def test_velocity_only_frames_are_left_out(tmp_path):
    write(tmp_path / "a.trr", trr_frame(0, CORNER) + trr_frame(1, None, CORNER) + trr_frame(2, MIRRORED, CORNER))
    result = run(tmp_path, job("a.trr"))
    np.testing.assert_allclose(result["rmsd"][0], [0, MIRROR_RMSD], atol=2e-6)
    assert result["frames"][:, 1].tolist() == result["time"].tolist() == [0, 2]
    assert ["no positions" in line for line in warnings_of(result)] == [True]


def test_a_displaced_atom_is_not_lost(tmp_path):
    for start in [" ATOM ", "ATOM\t", "ATOM\u00a0"]:
        path = write(tmp_path / "a.pdb", pdb_text([CORNER]).replace("ATOM ", start, 1))
        assert "line 2 is an atom out of its columns" in error_of(pairtile("info", path, code=65))


def test_the_first_alternate_location_is_used(tmp_path):
    labels = alpha_carbons(4)
    atoms = [pdb_atom(i + 1, labels[i], CORNER[i], " AB "[i]) for i in range(4)]
    atoms.insert(2, pdb_atom(5, labels[1], [9, 9, 9], "B"))
    atoms += [pdb_atom(6, labels[2], [8, 8, 8], "C"), pdb_atom(7, ("OG", "SER", 2), [7, 7, 7], "C")]
    result = run(tmp_path, job(write(tmp_path / "a.pdb", "".join(atoms)), reference=MIRRORED[None]))
    assert result["rmsd"][0, 0] == pytest.approx(MIRROR_RMSD, abs=2e-6) and len(result["atoms"]) == 4


@pytest.mark.parametrize("suffix", ["gro", "pdb"])
def test_ca_is_calcium_only_as_an_ion(tmp_path, suffix):
    path = write(tmp_path / f"a.{suffix}", TEXT[suffix](bonds(1, 2), [("N", "ALA", 1), ("CA", "ALA", 1)]))
    assert run(tmp_path, job(path, weights="mass"))["rmsd"][0, 1] == pytest.approx(0.498526, abs=2e-6)
    labels = [("CA", "CA", 1), ("1HB", "ALA", 2), ("HG", "SER", 3), ("OW", "SOL", 4), ("MW", "SOL", 4)]
    labels += [("SOD", "SOD", 5), ("C12", "LIG", 6), ("Cl1", "LIG", 6), ("CA", "LIG", 6)]
    write(path, TEXT[suffix](FRAMES[:, :9], labels))
    masses = run(tmp_path, job(path, weights="mass", select="index < 8"))["weights"]
    np.testing.assert_allclose(masses, [40.078, 1.008, 1.008, 15.999, 0, 22.990, 12.011, 35.45], atol=5e-3)
    assert "atom 8 (CA in LIG) cannot be known" in refused(tmp_path, job(path, weights="mass"), 65)


def test_a_bead_of_water_is_no_tungsten(tmp_path):
    path = write(tmp_path / "a.gro", gro_text(bonds(1, 2), [("W", "W", 1), ("W", "W", 2)]))
    assert "atom 0 (W in W) cannot be known" in refused(tmp_path, job(path, weights="mass"), 65)


@pytest.mark.parametrize("pairs", [None, []])
def test_a_psf_without_bonds(tmp_path, pairs):
    psf = write(tmp_path / "a.psf.gz", gzip.compress(psf_text(alpha_carbons(4), [12] * 4, pairs).encode()))
    trajectory = write(tmp_path / "a.pdb", pdb_text(np.array([CORNER, MIRRORED]) % 20, box=20))
    result = run(tmp_path, job(trajectory, topology=psf, whole=True, weights="mass"), ranks=2)
    assert result["rmsd"][0, 1] == pytest.approx(MIRROR_RMSD, abs=2e-6)
    assert ["no bonds" in line and "file order" in line for line in warnings_of(result)] == [True]


def test_a_prmtop(tmp_path):
    unfinished = write(tmp_path / "a.prmtop", PRMTOP.read_text().rstrip())
    result = run(tmp_path, job(CORNER[None], topology=unfinished, weights="mass", select="type HW or resname Na+"))
    assert result["atoms"].tolist() == [1, 2, 3] and result["weights"].tolist() == [1.008, 1.008, 22.99]
    message = refused(tmp_path, job(FRAMES, topology=PRMTOP), 65)
    assert "has 12 atoms" in message and "has 4" in message


def test_a_prmtop_with_chains_one_of_them_blank(tmp_path):
    topology = write(tmp_path / "a.prmtop", PRMTOP.read_text() + "%FLAG RESIDUE_CHAINID\n%FORMAT(20a4)\nB       \n")
    assert run(tmp_path, job(CORNER[None], topology=topology, select="chain B"))["atoms"].tolist() == [0, 1, 2]


def test_a_lammps_data_file_is_told_from_a_table(tmp_path):
    path = write(tmp_path / "a.data", "Any title\n\n4 atoms\n1 atom types\n\n0 9 xlo xhi\n0 9 ylo yhi\n0 9 zlo zhi\n")
    assert "is a LAMMPS data file" in pairtile("info", path, code=65).stderr


def test_a_tpr(tmp_path):
    """Its one frame has a split molecule, and an ion on the far side of the box."""
    whole = [
        [29, 10, 10],
        [30.5, 10, 10],
        [30.5, 11.5, 10],
        [25, 10, 15],
        [25, 11.5, 15],
        [25, 11.5, 16.5],
        [34, 7, 12],
    ]
    reference = {"trajectories": np.array([whole]), "select": "all"}
    result = run(tmp_path, job(TPR, weights="mass", whole=True, fit=False, reference=reference), ranks=2)
    assert result["rmsd"][0, 0] < 1e-5 and not any("file order" in line for line in warnings_of(result))
    assert result["weights"] == pytest.approx([14.5, 13.5, 12.5] * 2 + [40.078])
    assert run(tmp_path, job(np.array([whole]), topology=TPR, select="protein and name CA"))["atoms"].tolist() == [1, 4]
    assert "cannot read this TPR" in refused(tmp_path, job(write(tmp_path / "cut.tpr", TPR.read_bytes()[:1000])), 65)


def test_a_cut_topology_is_refused(tmp_path):
    psf, prmtop = psf_text(alpha_carbons(4), [12] * 4, [(0, 1), (1, 2)]), PRMTOP.read_text()
    cuts = [("psf", psf[:200]), ("psf", psf[:-17]), ("top", prmtop[:400]), ("parm7", prmtop[:-110])]
    for suffix, text in cuts:
        assert "cut short" in error_of(pairtile("info", write(tmp_path / f"a.{suffix}", text), code=65))


def test_whole_follows_bonds_in_a_slanted_box(tmp_path):
    """A chain longer than the box, listed out of order, and an ion beside its middle."""
    rng = np.random.default_rng(5)
    box = np.array([[30, 0, 0], [0, 30, 0], [15, 15, 21.2]])
    order = rng.permutation(11)
    frames = rng.normal(scale=0.3, size=(4, 12, 3))
    frames[:, order] += np.outer(np.arange(-5, 6), [3, 1, 1])
    frames[:, 11] += [0, 11, -7]
    scattered = frames + rng.integers(-2, 3, size=(4, 12, 3)) @ box
    pairs = list(zip(order, order[1:], strict=False))
    psf = write(tmp_path / "a.psf", psf_text([*alpha_carbons(11), ("SOD", "SOD", 12)], [12] * 12, pairs))
    split = job(write(tmp_path / "a.trr", save(tmp_path, "trr", scattered, box)), topology=psf)
    result = run(tmp_path, split | {"whole": True})
    np.testing.assert_allclose(result["rmsd"], matrix_of(frames), atol=1e-4)
    assert not warnings_of(result)
    assert ["look split" in line for line in warnings_of(run(tmp_path, split, ranks=3))] == [True]


def test_whole_follows_a_pdb_s_conect_records(tmp_path):
    frames = np.array([[[0, 0, 0], [14, 0, 0], [7, y, 0]] for y in (1, 2)], dtype=float) + 10
    text = pdb_text(frames % 20, box=20) + "CONECT    3    1    2\nEND\n"
    result = run(tmp_path, job(write(tmp_path / "a.pdb", text), whole=True, fit=False))
    assert result["rmsd"][0, 1] == pytest.approx(3**-0.5) and not warnings_of(result)


def test_info(tmp_path):
    facts = json.loads(pairtile("info", write(tmp_path / "a.gro", gro_text(FRAMES)), "--json").stdout)
    expected = {"frames": 3, "atoms": 12, "residues": 12, "box": [90, 90, 90], "timestep_ps": 2.5}
    assert {key: facts[key] for key in expected} == expected
