"""`resid` means what the program that wrote the file meant."""

import numpy as np
import pytest
from molecules import gro_text, job, pdb_atom, warnings_of, write
from support import ROOT, refused, run


def atoms_of(folder, path, select, **keys):
    return run(folder, job(path, select=select, **keys))["atoms"].tolist()


def waters(folder, fields, names=("O",)):
    """A PDB file whose residues have these texts from column 23 on."""
    atoms = [(name, field) for field in fields for name in names]
    lines = [pdb_atom(i + 1, (name, "HOH", 0), [3 * i, 0, 0]) for i, (name, _) in enumerate(atoms)]
    text = "".join(
        f"{line[:22]}{field:>4}".ljust(30) + line[30:] for line, (_, field) in zip(lines, atoms, strict=True)
    )
    return write(folder / "a.pdb", text)


def test_a_tpr_is_numbered_as_its_gro_file(tmp_path):
    assert atoms_of(tmp_path, ROOT / "tests/tpr/system.tpr", "resid 1") == [0, 1, 2]
    assert atoms_of(tmp_path, ROOT / "tests/tpr/system.tpr", "resid 3") == [6]
    for suffix in ["tpr", "gro"]:
        assert atoms_of(tmp_path, ROOT / f"tests/tpr/mixed.{suffix}", "resid 9 10 12") == [0, 6, 12, 14]
    assert atoms_of(tmp_path, ROOT / "tests/tpr/mixed.tpr", "resid 5 and icode A") == [5, 11]


@pytest.mark.parametrize(
    "fields, numbers, expected",
    [
        ("271 272 9999 271a", "271 272", [0, 1]),
        ("2710 9999 2710 2711 271a 2720 7", "7 10000 10010 10016", [2, 4, 5, 6]),  # VMD
        ("2718 2719 271a", "10008", [0]),
        ("9999 A000 A00F A00G A010 1", "1 10016 10036", [3, 4, 5]),  # hybrid-36
        ("9999 A000 A00F A010 FFFF 0 A 10", "10016 34576 34586 34592", [3, 5, 6, 7]),  # OpenMM
        ("1 9999 0 1 9999 0 1", "1 10001 20000", [0, 3, 5]),  # GROMACS
        ("1 9999 10000 123456", "10000 123456", [2, 3]),  # CHARMM
        ("1 9999 1 2", "1", [0, 2]),  # a new count
    ],
)
def test_numbers_past_9999(tmp_path, fields, numbers, expected):
    assert atoms_of(tmp_path, waters(tmp_path, fields.split()), f"resid {numbers}") == expected


def test_a_number_that_ends_in_the_insertion_code_s_column(tmp_path):
    assert atoms_of(tmp_path, waters(tmp_path, [" 100", " 100A", " 1000"]), "resid 100") == [0, 1]


def test_stars_are_counted_on(tmp_path):
    assert atoms_of(tmp_path, waters(tmp_path, ["9999", "****", "****"], ["O", "H1"]), "resid 10001") == [4, 5]


def test_a_gro_file_wraps_past_99999(tmp_path):
    labels = [("OW", "SOL", number) for number in [1, 99999, 0, 1]]
    path = write(tmp_path / "a.gro", gro_text(np.zeros((1, 4, 3)), labels))
    assert atoms_of(tmp_path, path, "resid 1 100000") == [0, 2]


def test_an_unreadable_number_matters_only_to_resid(tmp_path):
    path = waters(tmp_path, ["1", "1?2"])
    assert '"1?2"' in refused(tmp_path, job(path, select="resid 1"), 65)
    assert atoms_of(tmp_path, path, "resname HOH") == [0, 1]


def test_a_psf_s_numbers_and_blank_segments(tmp_path):
    lines = ["1 WT1 9999 TIP3 OH2 OT 0.0 15.999 0", "2 WT1 A000 TIP3 OH2 OT 0.0 15.999 0"]
    lines += ["3      7 0GB C1 Cg 0.5 12.011 0", "4 1ABC 27A ALA N 54 -0.47 14.007 0"]
    psf = write(tmp_path / "a.psf", "PSF\n\n4 !NATOM\n" + "\n".join(lines))
    select = "resid 10000 or (resid 7 and resname 0GB) or (resid 27 and icode A and segid 1ABC)"
    result = run(tmp_path, job(9 * np.eye(4, 3)[None], topology=psf, select=select, weights="mass"))
    assert result["atoms"].tolist() == [1, 2, 3] and result["weights"].tolist() == [15.999, 12.011, 14.007]


def test_bonds_between_hexadecimal_serial_numbers(tmp_path):
    atoms = [pdb_atom(0, ("C", "LIG", 1), [x, 0, 0]).replace("    0", f"186a{x}", 1) for x in range(2)]
    path = write(tmp_path / "a.pdb", "".join(atoms) + "CONECT186a0186a1\n")
    result = run(tmp_path, job(path, select="is_bonded(#1, index 0)"))
    assert result["atoms"].tolist() == [1] and not warnings_of(result)
