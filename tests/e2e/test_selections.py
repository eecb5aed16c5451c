"""Selections of atoms, among them every one that docs/rmsd.md shows."""

import re

import numpy as np
import pytest
from molecules import gro_text, job, pdb_text, warnings_of, write
from support import ROOT, refused, run

RESIDUES = [
    ("ALA", 1, "N H CA CB C O"),  # 0 to 5
    ("HSD", 2, "N CA HA C O"),  # 6 to 10
    ("DA", 30, "P O5' C1'"),  # 11 to 13
    ("CA", 1, "CA"),  # 14: the numbers start again
    ("TIP3", 2, "OH2 H1 H2"),  # 15 to 17
]
LABELS = [(name, residue, number) for residue, number, names in RESIDUES for name in names.split()]
FRAMES = np.arange(18)[None, :, None] * np.array([1.0, 0, 0])

DOCUMENTED = {
    "protein and name CA": [2, 7],
    "backbone": [0, 2, 4, 5, 6, 7, 9, 10],
    "heavy and not resname HOH SOL TIP3": [0, 2, 3, 4, 5, 6, 7, 9, 10, 11, 12, 13, 14],
    "name CA and resid 2 to 29 60 to 121": [7],
    "name P C1'": [11, 13],
    "chain A and element O": [5, 10, 12, 15],
    "index 0 to 2 7": [0, 1, 2, 7],
    "mass > 20 or (name N and x < 5)": [0, 11, 14],
    "sidechain or nucleic": [3, 11, 12, 13],
    "water and not hydrogen": [15],
    "name H? C1*": [8, 13, 16, 17],
    "protein and within 2.5 of resname DA": [9, 10],
    "name CA and same residue as within 1 of name P": [7],
}


def atoms_of(folder, select, suffix="pdb"):
    path = write(folder / f"a.{suffix}", {"pdb": pdb_text, "gro": gro_text}[suffix](FRAMES, LABELS))
    return run(folder, job(path, select=select))["atoms"].tolist()


def test_the_manual_s_selections(tmp_path):
    table = (ROOT / "docs/rmsd.md").read_text().split("| Selection |")[1].split("\n\n")[0]
    assert {text: atoms_of(tmp_path, text) for text in re.findall(r"^\| `(.+?)` \|", table, re.M)} == DOCUMENTED


def test_a_residue_is_a_run_of_atoms_where_numbers_repeat(tmp_path):
    assert atoms_of(tmp_path, "(resname TIP3 and heavy) or (resid 1:1 and not protein)", "gro") == [14, 15]


def test_a_modified_nucleotide_is_nucleic_and_a_cofactor_is_not(tmp_path):
    labels = [(name, "PSU", 1) for name in ("P", "C4'", "O3'")] + [
        (name, "FMN", 2) for name in ("P", "O3P", "C4'", "O3'")
    ]
    path = write(tmp_path / "a.pdb", pdb_text(FRAMES[:, :7], labels))
    assert run(tmp_path, job(path, select="nucleic"))["atoms"].tolist() == [0, 1, 2]


def test_the_language_s_words_have_any_letter_case(tmp_path):
    assert atoms_of(tmp_path, "NAME CA AND Resid 1 TO\t2 And NOT resname ALA OR index 0") == [0, 7, 14]


def test_an_inner_selection_ends_with_its_brackets_and_a_quoted_star_is_no_wildcard(tmp_path):
    assert atoms_of(tmp_path, '(within 1 of index 3 or index 9) and name != H* or name "O*" P*') == [2, 3, 4, 9, 10, 11]


@pytest.mark.parametrize("reach", [2.5, 9.0])
def test_within_agrees_with_mdanalysis_in_a_slanted_box(tmp_path, reach):
    mda = pytest.importorskip("MDAnalysis")
    frames = np.random.default_rng(0).uniform(-15, 35, (1, 600, 3))
    path = write(tmp_path / "a.gro", gro_text(frames, box="2.4 2.2 1.9 0 0 0.8 0 -0.7 0.9"))
    want = mda.Universe(path).select_atoms(f"index 0:1 or around {reach} index 0:1").indices
    assert 2 < len(want) < 600
    assert run(tmp_path, job(path, select=f"within {reach} of index 0 1"))["atoms"].tolist() == want.tolist()


def test_an_index_group_keeps_its_order(tmp_path):
    write(tmp_path / "a.ndx", "[ System ]\r\n1 2 3\r\n[ C-alpha ]\r\n  8\r\n  3 ; reversed\r\n[ Empty ]\r\n[ Far ]\n19")
    assert atoms_of(tmp_path, {"file": "a.ndx", "group": "c-alpha"}) == [7, 2]
    for group, words in [("CA", "System, C-alpha, Empty"), ("Empty", "no atoms"), ("Far", "atom 19")]:
        assert words in refused(tmp_path, job("a.pdb", select={"file": "a.ndx", "group": group}), 65)


@pytest.mark.parametrize(
    "select, code",
    [
        ("name XX", 65),
        ("name CA and", 78),
        ("within of protein", 78),
        ("within 5 of resname LIG", 65),
        ("not [altloc] B", 78),
        ("pairs: all", 78),
    ]
    + [
        (text, 78)
        for text in ["name CA resid 1 to 2", "name CA resname ALA", "chain A to C", "resid 1 30-2", "not index 5:3"]
    ],
)
def test_a_bad_selection_is_quoted(tmp_path, select, code):
    write(tmp_path / "a.pdb", pdb_text(FRAMES, LABELS))
    assert f'"{select}"' in refused(tmp_path, job("a.pdb", select=select), code)


def test_a_reference_of_another_system_is_refused_with_both_counts(tmp_path):
    write(tmp_path / "a.pdb", pdb_text(FRAMES, LABELS))
    message = refused(tmp_path, job("a.pdb", reference=FRAMES[:, :7], select="name CA"), 65)
    assert "has 7 atoms" in message and "topology of 18" in message


def test_a_reference_is_selected_by_its_own_names(tmp_path):
    write(tmp_path / "a.pdb", pdb_text(FRAMES, LABELS))
    write(tmp_path / "b.pdb", pdb_text(FRAMES[:, [7, 9]], [("C", "ALA", 1), ("CA", "ALA", 1)]))
    result = run(tmp_path, job("a.pdb", reference="b.pdb", select="resname ALA and name CA C"))
    assert result["rmsd"][0, 0] == pytest.approx(0, abs=2e-6)
    assert ["(CA)" in line and "(C)" in line for line in warnings_of(result)] == [True]
