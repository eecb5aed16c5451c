"""Files whose counts and names of atoms fit each other, though their atoms do not."""

import mdtraj
import numpy as np
import pytest
from molecules import job, pdb_text, psf_text, warnings_of, write
from support import refused, run

BENT_CHAIN = np.array([[0, 0, 0], [1.5, 0, 0], [1.5, 1.5, 0], [3, 1.5, 0]])


def line(count, step=3.8):
    return np.outer(np.arange(count), [step, 0, 0])


def pdb(folder, name, positions, labels):
    return write(folder / name, pdb_text([positions], labels))


@pytest.mark.parametrize("as_reference", [True, False])
@pytest.mark.parametrize(("order", "warns"), [([0, 1, 2, 3], False), ([1, 0, 2, 3], True)])
def test_a_ligand_in_another_order_under_the_same_names(tmp_path, as_reference, order, warns):
    labels = [(f"C{i}", "LIG", 1) for i in range(4)]
    a, b = pdb(tmp_path, "a.pdb", BENT_CHAIN, labels), pdb(tmp_path, "b.pdb", BENT_CHAIN[order] + 5, labels)
    files = job(a, reference=b) if as_reference else job([a, b])
    assert ["bonded in only one" in text for text in warnings_of(run(tmp_path, files))] == [True] * warns
    (tmp_path / "result.h5").unlink()
    result = run(tmp_path, files | {"symmetry": "auto"})
    assert result["rmsd"].max() < 1e-6 and not warnings_of(result)


def test_atoms_across_a_small_ring_are_not_bonded(tmp_path):
    """A square of carbons, squeezed until one diagonal is 1.87 Å, keeps a square's 8 symmetries."""
    ring = np.array([[0.935, 0, 0], [0, 1.23, 0], [-0.935, 0, 0], [0, -1.23, 0]])
    file = pdb(tmp_path, "a.pdb", ring, [(f"C{i}", "LIG", 1) for i in range(4)])
    assert len(run(tmp_path, job(file, symmetry="auto"))["permutations"]) == 8


def test_numbers_that_shift_in_part_of_a_chain(tmp_path):
    names = "ALA GLY SER HIS LEU TRP LYS PHE MET ILE ASP GLU VAL THR".split()
    full = pdb(tmp_path, "a.pdb", line(14), [("CA", name, i + 1) for i, name in enumerate(names)])
    del names[8]
    closed_up = pdb(tmp_path, "b.pdb", line(13), [("CA", name, i + 1) for i, name in enumerate(names)])
    (warning,) = warnings_of(run(tmp_path, job(closed_up, reference=full, match="names")))
    assert "in a row up to VAL 12" in warning


@pytest.mark.parametrize(("last", "hydrogen"), [("DG3", "H1'"), ("DG", "HO3'")])
def test_strands_without_chain_letters_end_where_their_names_say(tmp_path, last, hydrogen):
    strand = [("C1'", "DC", 1), ("C1'", "DA", 2), ("C1'", last, 3), (hydrogen, last, 3)]
    labels = strand + [(name, residue, number + 3) for name, residue, number in strand]
    positions = np.random.default_rng(0).uniform(0, 20, (8, 3))
    lines = pdb_text([positions], labels).splitlines(keepends=True)
    lettered = "".join(text[:21] + "B" + text[22:] if 5 <= i <= 8 else text for i, text in enumerate(lines))
    keys = {"reference": pdb(tmp_path, "b.pdb", positions, labels), "match": "sequence", "fit": False}
    result = run(tmp_path, job(write(tmp_path / "a.pdb", lettered), **keys))
    assert result["reference_atoms"].tolist() == list(range(8)) and result["rmsd"][0, 0] == 0


def test_a_modified_side_chain_s_oxygens_end_no_chain(tmp_path):
    names = ["N", "CA", "C", "O", "CB", "O1", "O2"]
    labels = [(name, "TYS", 1) for name in names] + [(name, "ALA", 2) for name in names if name != "O"]
    file = pdb(tmp_path, "a.pdb", line(13, 1.5), labels)
    other = pdb(tmp_path, "b.pdb", line(13, 1.5), labels)
    result = run(tmp_path, job(file, reference=other, match="names", select="sidechain or name O", fit=False))
    assert result["atoms"].tolist() == result["reference_atoms"].tolist() == [3, 4, 5, 6, 10]


def test_a_modified_side_chain_keeps_hydrogens_named_as_a_terminus_s(tmp_path):
    labels = [(name, "TYS", number) for number in (1, 2) for name in ("N", "H1", "CA", "C", "CB")]
    result = run(tmp_path, job(pdb(tmp_path, "a.pdb", line(10, 1.5), labels), select="sidechain", fit=False))
    assert result["atoms"].tolist() == [4, 6, 9]


def test_the_sites_that_close_an_opened_ring_are_no_atoms(tmp_path):
    row = "ATOM  {:5d}  {:<3} UNL     1    {:8.3f}{:8.3f}{:8.3f}  1.00  0.00     0.000 {}\n"
    types = [("C", "C"), ("C", "CG0"), ("G", "G0"), ("O", "OA")]
    text = "".join(row.format(i + 1, name, *BENT_CHAIN[i], kind) for i, (name, kind) in enumerate(types))
    assert run(tmp_path, job(write(tmp_path / "a.pdbqt", text), select="heavy"))["atoms"].tolist() == [0, 1, 3]


@pytest.mark.parametrize(("saved", "listed"), [(20, 20), (20, 40), (40, 20)])
def test_an_mdcrd_file_under_another_count_of_atoms(tmp_path, saved, listed):
    """The first twenty atoms are ten molecules of two, and the others are bonded ten places apart."""
    grid = line(10, 4)
    frame = np.vstack([np.stack([grid, grid + [0, 1, 0]], 1).reshape(20, 3), grid + 9, grid + [9, 10, 9]])
    with mdtraj.formats.MDCRDTrajectoryFile(str(tmp_path / "a.mdcrd"), mode="w") as file:
        file.write(np.array([frame[:saved]] * 4))
    names = (["C", "H"] * 10 + ["C"] * 10 + ["H"] * 10)[:listed]
    bonds = [(i, i + 1) for i in range(0, 20, 2)] + [(i, i + 10) for i in range(20, listed - 10)]
    text = psf_text([(name, "MOL", 1) for name in names], [{"C": 12, "H": 1}[name] for name in names], bonds)
    files = job("a.mdcrd", topology=write(tmp_path / "a.psf", text))
    if saved == listed:
        assert run(tmp_path, files)["rmsd"].shape == (4, 4)
    else:
        assert "broken bonds" in refused(tmp_path, files, 65)


def test_times_that_never_move_choose_no_frames(tmp_path):
    with mdtraj.formats.NetCDFTrajectoryFile(str(tmp_path / "a.nc"), mode="w") as file:
        file.write(np.array([BENT_CHAIN] * 3), time=np.zeros(3))
    assert "the same time" in refused(tmp_path, job("a.nc", frames={"stop_ps": 1}), 65)
