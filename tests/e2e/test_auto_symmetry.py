"""Equivalent atoms from the bonds, and the manual's worked examples."""

import csv
import itertools
import shutil

import numpy as np
import pytest
from molecules import job, kabsch, pdb_text, warnings_of, write
from support import ROOT, public_file, refused, run
from test_manual import run_page

# 4-Chlorobenzoate: a ring, its chlorine and its carboxylate. The ring's flip and the oxygens' swap are independent.
ELEMENTS = ["C"] * 7 + ["O", "O", "Cl"]
BONDS = [(0, 1), (1, 2), (2, 3), (3, 4), (4, 5), (5, 0), (0, 6), (6, 7), (6, 8), (3, 9)]
RING = [[1.39 * np.cos(angle), 1.39 * np.sin(angle), 0] for angle in np.radians(60) * np.arange(6)]
SHAPE = np.array([*RING, [2.9, 0, 0], [3.5, 1.1, 0], [3.5, -1.1, 0], [-3.1, 0, 0]])
SYMMETRIES = [
    [*ring, 6, *oxygens, 9] for ring in ([0, 1, 2, 3, 4, 5], [0, 5, 4, 3, 2, 1]) for oxygens in ([7, 8], [8, 7])
]
POSES = (SHAPE[SYMMETRIES] + np.random.default_rng(0).normal(0, 0.05, (4, 10, 3))).round(3)
SHUFFLE = [7, 3, 9, 0, 5, 8, 1, 6, 4, 2]


def sdf_text(poses):
    text = ""
    for pose in poses:
        text += f"pose\n\n\n{len(ELEMENTS):3d}{len(BONDS):3d}  0  0  0  0  0  0  0  0999 V2000\n"
        text += "".join(f"{x:10.4f}{y:10.4f}{z:10.4f} {e}\n" for e, (x, y, z) in zip(ELEMENTS, pose, strict=True))
        text += "".join(f"{a + 1:3d}{b + 1:3d}{1 + i % 2:3d}\n" for i, (a, b) in enumerate(BONDS)) + "M  END\n$$$$\n"
    return text


def shuffled_mol2_text(pose):
    atoms = "".join(f"{i + 1} X{i} {x} {y} {z} {ELEMENTS[a]}\n" for i, a in enumerate(SHUFFLE) for x, y, z in [pose[a]])
    bonds = "".join(f"1 {SHUFFLE.index(a) + 1} {SHUFFLE.index(b) + 1} 1\n" for a, b in BONDS)
    return f"@<TRIPOS>MOLECULE\nligand\n10 10\n@<TRIPOS>ATOM\n{atoms}@<TRIPOS>BOND\n{bonds}"


def in_place(a, b):
    return min(np.sqrt(((a - b[order]) ** 2).sum(1).mean()) for order in SYMMETRIES)


def test_listed_bonds_and_distances_give_the_same_groups(tmp_path):
    labels = [(f"{element}{i}", "LIG", 1) for i, element in enumerate(ELEMENTS)]
    want = [[min(kabsch(a, b[order]) for order in SYMMETRIES) for b in POSES] for a in POSES]
    for name, text, source in [("a.sdf", sdf_text(POSES), "listed"), ("a.pdb", pdb_text(POSES, labels), "distances")]:
        result = run(tmp_path, job(write(tmp_path / name, text), symmetry="auto"))
        np.testing.assert_allclose(result["rmsd"], want, atol=2e-6)
        assert result["symmetry_group"].tolist() == [-1, 0, 0, -1, 0, 0, -1, 1, 1, -1]
        assert "found 2 groups" in result["stderr"] and source in result["stderr"]


def test_an_atom_stays_in_its_selection(tmp_path):
    path = write(tmp_path / "a.sdf", sdf_text(POSES))
    assert len(run(tmp_path, job(path, symmetry="auto", select="not index 7"))["permutations"]) == 2
    assert "permutations" not in run(tmp_path, job(path, symmetry="auto", select="not index 7", fit="index 0 1 2"))


def test_a_reference_in_another_order_is_paired_by_its_bonds(tmp_path):
    labels = [(f"{ELEMENTS[atom]}{i}", "UNL", 1) for i, atom in enumerate(SHUFFLE)]
    files = [write(tmp_path / "b.mol2", shuffled_mol2_text(SHAPE)), "b.pdb"]
    write(tmp_path / "b.pdb", pdb_text([SHAPE.round(3)[SHUFFLE]], labels))
    keys = {"reference": files, "fit": False}
    result = run(tmp_path, job(write(tmp_path / "a.sdf", sdf_text(POSES)), symmetry="auto", **keys))
    np.testing.assert_allclose(result["rmsd"].T, [[in_place(pose, SHAPE) for pose in POSES]] * 2, atol=3e-4)
    assert not warnings_of(result)
    assert '"symmetry": "auto"' in refused(tmp_path, job("a.sdf", **keys), 65)
    write(tmp_path / "b.mol2", shuffled_mol2_text(SHAPE).replace("1 2 3 1\n", "1 10 3 1\n"))  # the chlorine moves
    assert "another molecule" in refused(tmp_path, job("a.sdf", symmetry="auto", **keys), 65)


@pytest.mark.parametrize("numbered", [True, False])
def test_match_does_not_trust_a_ligand_s_names(tmp_path, numbered):
    """The reference gives the names of our atoms to others, or names each by its element alone."""
    ours = [(f"{element}{i}", "LIG", 1) for i, element in enumerate(ELEMENTS)]
    names = "O7 C0 Cl9 C1 C2 O8 C3 C4 C5 C6".split() if numbered else [ELEMENTS[atom] for atom in SHUFFLE]
    theirs = [(name, "LIG", 1) for name in names]
    keys = {"reference": write(tmp_path / "b.pdb", pdb_text([SHAPE.round(3)[SHUFFLE]], theirs)), "fit": False}
    matched = job(write(tmp_path / "a.pdb", pdb_text(POSES, ours)), match="sequence", **keys)
    result = run(tmp_path, {**matched, "symmetry": "auto"})
    np.testing.assert_allclose(result["rmsd"][:, 0], [in_place(pose, SHAPE) for pose in POSES], atol=3e-4)
    assert not warnings_of(result)
    if numbered:
        assert "the same names mean other atoms" in warnings_of(run(tmp_path, matched))[0]
    else:
        assert "has a partner" in refused(tmp_path, matched, 65)


def test_bonds_need_names_and_elements(tmp_path):
    assert "does not name its atoms" in refused(tmp_path, job(POSES, symmetry="auto"), 65)
    path = write(tmp_path / "a.pdb", pdb_text(POSES, [(f"CL{i}", "LIG", 1) for i in range(10)]))
    assert "element of atom 0" in refused(tmp_path, job(path, symmetry="auto"), 65)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("topology", ["adk.psf", "adk_open.pdb"])
def test_the_side_chains_of_adenylate_kinase(tmp_path, topology):
    """The residues are MET ARG ILE ILE LEU LEU."""
    mda = pytest.importorskip("MDAnalysis")
    universe = mda.Universe(public_file("adk.psf"), public_file("adk_dims.dcd"))
    atoms = universe.select_atoms("resid 1:6 and not name H*")
    first, last = (atoms.positions.astype(float) for _ in universe.trajectory[[0, 97]])
    labels = list(zip(atoms.resids, atoms.names, strict=True))
    swaps = [[labels.index((r, f"{stem}{k}")) for k in (1, 2)] for r, stem in [(2, "NH"), (5, "CD"), (6, "CD")]]
    candidates = []
    for chosen in itertools.product([False, True], repeat=3):
        order = np.arange(len(atoms))
        for pair in itertools.compress(swaps, chosen):
            order[pair] = pair[::-1]
        candidates.append(kabsch(first, last[order]))
    keys = {"topology": public_file(topology), "frames": {"step": 97}, "select": "heavy and resid 1 to 6"}
    result = run(tmp_path, job(public_file("adk_dims.dcd"), symmetry="auto", **keys))
    assert len(result["permutations"]) == 8 and result["rmsd"][0, 1] == pytest.approx(min(candidates), abs=2e-6)


def column(path, name):
    with path.open() as file:
        return [float(row[name]) for row in csv.DictReader(file)]


def test_the_worked_examples(tmp_path):
    """The protein has one shape in six frames and another in three, and the box splits it in every other frame."""
    mdtraj = pytest.importorskip("mdtraj")
    shutil.copy(ROOT / "tests/tpr/chains-2026.tpr", tmp_path / "md.tpr")
    start = mdtraj.load(ROOT / "tests/tpr/chains.gro")
    whole = np.repeat(start.xyz, 10, axis=0)
    whole[7:, 4:6, 2] += 0.9
    split = whole.copy()
    split[::2, 3, 0] += 3
    with mdtraj.formats.XTCTrajectoryFile(str(tmp_path / "md.xtc"), "w") as file:
        file.write(split, time=1000 * np.arange(10), box=np.repeat(start.unitcell_vectors, 10, axis=0))
    columns = "auth_atom_id auth_comp_id auth_asym_id auth_seq_id Cartn_x Cartn_y Cartn_z".split()
    residues = {0: "ALA X 11", 2: "GLY X 12", 4: "GLY Y 5", 5: "VAL Y 6"}
    rows = "".join(f"CA {label} {x} {y} {z}\n" for atom, label in residues.items() for x, y, z in [10 * whole[0, atom]])
    write(tmp_path / "crystal.cif", "data_x\nloop_\n" + "".join(f"_atom_site.{name}\n" for name in columns) + rows)
    write(tmp_path / "poses.sdf", sdf_text([*POSES, SHAPE + 2]))
    write(tmp_path / "ligand.mol2", shuffled_mol2_text(SHAPE))

    run_page(tmp_path, "docs/simulations.md")
    assert column(tmp_path / "frames.csv", "cluster") == [0] * 6 + [1] * 3
    assert len(mdtraj.load(tmp_path / "largest.xtc", top=tmp_path / "medoids.pdb")) == 6
    paired = 10 * whole[:, list(residues)].astype(float)
    assert column(tmp_path / "crystal.csv", "rmsd") == pytest.approx([kabsch(a, paired[0]) for a in paired], abs=1e-4)
    want = [in_place(pose, SHAPE) for pose in [*POSES, SHAPE + 2]]
    assert column(tmp_path / "redocking.csv", "rmsd") == pytest.approx(want, abs=1e-4)
    assert column(tmp_path / "pose_clusters.csv", "cluster") == [0, 0, 0, 0, 1]
