"""Elements, masses and `heavy`, where a name or a mass alone would mislead."""

import numpy as np
import pytest
from molecules import gro_text, job, pdb_atom, psf_text, warnings_of, write
from support import ROOT, refused, run


def in_a_row(count):
    return np.arange(count)[None, :, None] * np.array([1.5, 0, 0])


def residue(name, atoms, number=1):
    return [(atom, name, number) for atom in atoms.split()]


def names_of(result, labels):
    return " ".join(labels[i][0] for i in result["atoms"])


def test_repartitioned_masses(tmp_path):
    labels = residue("ALA", "CA CB HB1 HB2 HB3 DCB") + residue("LIG", "CD CL1 HG LP1", 2)
    masses = [9.019, 3.035, 4, 4, 4, 0.4, 3.035, 35.45, 200.59, 0]
    keys = job(in_a_row(10), topology=write(tmp_path / "a.psf", psf_text(labels, masses)))
    for select, expected in [("heavy", "CA CB CD CL1 HG"), ("element C", "CA CB CD"), ("element Cl Hg", "CL1 HG")]:
        result = run(tmp_path, keys | {"select": select})
        assert names_of(result, labels) == expected and not warnings_of(result)


@pytest.mark.parametrize(
    "name, atoms, masses",
    [
        ("GLY", "MN1 MN2 N", [0, 0, 14.007]),
        ("LYS", "MNZ1 MNZ2 NZ", [0, 0, 14.007]),
        ("THR", "MG QG2 CG2", [0, 0, 12.011]),
        ("DA", "MN61 MN62 N6", [0, 0, 14.007]),
        ("SWM4", "OH2 DOH2 OM", [15.999, 0, 0]),
        ("SER", "OG DOG LP1A", [15.999, 0, 0]),
        ("OEC", "MN1 MN2 O1", [54.938, 54.938, 15.999]),
    ],
)
def test_massless_sites(tmp_path, name, atoms, masses):
    path = write(tmp_path / "a.gro", gro_text(in_a_row(3), residue(name, atoms)))
    assert run(tmp_path, job(path, weights="mass"))["weights"] == pytest.approx(masses, abs=5e-3)
    assert run(tmp_path, job(path, select="heavy"))["atoms"].tolist() == np.flatnonzero(masses).tolist()


def test_dummy_masses_are_no_atoms_but_their_carbon_is(tmp_path):
    for suffix in ["tpr", "gro"]:
        result = run(tmp_path, job(ROOT / f"tests/tpr/mixed.{suffix}", select="heavy and resname ALA"))
        assert result["atoms"].tolist() == [1, 4, 7, 10]


def test_an_element_column_that_was_guessed_from_the_names(tmp_path):
    labels = residue("ARG", "CD NE HE HG2 MN1") + residue("MSE", "SE", 2) + residue("MMC", "HG C", 3)
    lines = [pdb_atom(1, label, xyz)[:-1] for label, xyz in zip(labels, in_a_row(8)[0], strict=True)]
    text = "".join(f"{line:76}{label[0][:2]:>2}\n" for line, label in zip(lines, labels, strict=True))
    weights = run(tmp_path, job(write(tmp_path / "a.pdb", text), weights="mass"))["weights"]
    assert weights == pytest.approx([12.011, 14.007, 1.008, 1.008, 0, 78.97, 200.59, 12.011], abs=0.02)


def test_autodock_s_atom_types(tmp_path):
    types = ["A", "Cl", "OA", "HD", "NA", "Br"]
    lines = [pdb_atom(1, ("X", "UNL", 1), xyz)[:-1] for xyz in in_a_row(6)[0]]
    text = "".join(f"{line}    +0.123 {kind:2}\n" for line, kind in zip(lines, types, strict=True))
    weights = run(tmp_path, job(write(tmp_path / "a.pdb", text), weights="mass"))["weights"]
    assert weights == pytest.approx([12.011, 35.45, 15.999, 1.008, 14.007, 79.904], abs=0.01)


def xyz(folder, names):
    rows = [f"{name} {2 * i} 0 0\n" for i, name in enumerate(names.split())]
    return write(folder / "a.xyz", f"{len(rows)}\n\n" + "".join(rows))


def test_an_xyz_file_s_symbols_have_any_letter_case(tmp_path):
    weights = run(tmp_path, job(xyz(tmp_path, "h HE c AU HG"), select="heavy", weights="mass"))["weights"]
    assert weights == pytest.approx([4.003, 12.011, 196.97, 200.59], abs=0.01)
    assert run(tmp_path, job(xyz(tmp_path, "N CA HG NE"), select="heavy"))["atoms"].tolist() == [0, 1, 3]


def test_a_doubtful_element_is_never_silent(tmp_path):
    ligand = write(tmp_path / "a.gro", gro_text(in_a_row(2), residue("LIG", "C1 CLA")))
    assert "(CLA in LIG) cannot be known" in refused(tmp_path, job(ligand, weights="mass"), 65)
    assert ["(CLA)" in line for line in warnings_of(run(tmp_path, job(ligand, select="element C")))] == [True]
    result = run(tmp_path, job(xyz(tmp_path, "1 2 2"), select="heavy"))
    assert ["counts as `heavy`" in line for line in warnings_of(result)] == [True]
