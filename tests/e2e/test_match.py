"""Pairing atoms by name or by sequence, and trajectories with their own topologies."""

import numpy as np
import pytest
from molecules import job, kabsch, warnings_of, write
from support import pairtile, public_file, refused, run

# The loop's last residues repeat those before it, so the sequence alone cannot tell where it is missing.
SEQUENCE = "MET ILE GLY SER ALA GLY SER HIS LEU TRP LYS PHE".split()
SIDE_CHAINS = {"GLY": [], "ALA": ["CB"], "ILE": ["CB", "CG1", "CD1"], "LEU": ["CB", "CG", "CD1"]}


def protein(sequence=SEQUENCE, chain="A", seed=0):
    """Atoms as dictionaries. Each has an "id" that renaming leaves alone, and a position that depends on the seed."""
    random, atoms = np.random.default_rng(seed), []
    for i, residue in enumerate(sequence):
        for k, name in enumerate(["N", "CA", "C", "O", *SIDE_CHAINS.get(residue, ["CB", "CG"])]):
            position = [3.6 * i + 1.2 * min(k, 2), max(0, k - 2), 0] + random.uniform(-0.3, 0.3, 3)
            labels = {"name": name, "residue": residue, "number": i + 1, "chain": chain}
            atoms.append({"id": (i + 1, name), "position": position.round(3), **labels})
    return atoms


def small(residue, number, names, chain="A", seed=0):
    positions = np.random.default_rng(seed).uniform(0, 9, (len(names), 3)).round(3)
    labels = {"residue": residue, "number": number, "chain": chain}
    return [{"id": n, "name": n, "position": p, **labels} for n, p in zip(names, positions, strict=True)]


def save(path, atoms):
    line = "ATOM  {0:5d} {name:^4} {residue:<4}{chain}{number:4d}    {1:8.3f}{2:8.3f}{3:8.3f}  1.00  0.00\n"
    return write(path, "".join(line.format(i + 1, *atom["position"], **atom) for i, atom in enumerate(atoms)) + "END\n")


def places(atoms, ids):
    return [[atom["id"] for atom in atoms].index(wanted) for wanted in ids]


def positions(atoms, ids):
    return np.array([atoms[i]["position"] for i in places(atoms, ids)])


def shared(first, *others):
    return [atom["id"] for atom in first if all(atom["id"] in [a["id"] for a in other] for other in others)]


def crystal(shift=0):
    """It lacks residues 5 to 7, lists each residue's atoms backwards, and has CHARMM's names."""
    atoms = sorted((a for a in protein(seed=1)[::-1] if not 5 <= a["number"] <= 7), key=lambda atom: atom["number"])
    aliases = {(2, "CD1"): "CD", (12, "O"): "OT1"}
    for atom in atoms:
        atom["name"] = aliases.get(atom["id"], atom["name"])
        atom["residue"] = atom["residue"].replace("HIS", "HSD")
        atom["number"] += shift
    return atoms


@pytest.mark.parametrize("match, shift", [("names", 0), ("sequence", 100)])
def test_a_crystal_with_a_missing_loop(tmp_path, match, shift):
    ours, theirs = protein(), crystal(shift)
    keys = {"reference": save(tmp_path / "b.pdb", theirs), "match": match}
    result, ids = run(tmp_path, job(save(tmp_path / "a.pdb", ours), **keys), ranks=2), shared(ours, theirs)
    assert result["atoms"].tolist() == places(ours, ids) and result["reference_atoms"].tolist() == places(theirs, ids)
    assert result["rmsd"][0, 0] == pytest.approx(kabsch(positions(ours, ids), positions(theirs, ids)), abs=1e-9)
    assert [ours[i]["number"] for i in result["unpaired_atoms"]] == [5] * 5 + [6] * 4 + [7] * 6
    (warning,) = warnings_of(result)
    assert "15 of the 69" in warning and warning.endswith("left out: ALA 5 to SER 7 in chain A")


def test_a_gap_in_space_places_a_loop_whose_numbers_close_up(tmp_path):
    ours = protein()
    theirs = [a | {"number": a["number"] - 3 * (a["number"] > 5)} for a in protein(seed=1) if not 3 <= a["number"] <= 5]
    keys = {"reference": save(tmp_path / "b.pdb", theirs), "match": "sequence", "select": "name CA"}
    result = run(tmp_path, job(save(tmp_path / "a.pdb", ours), **keys))
    assert [ours[i]["number"] for i in result["unpaired_atoms"]] == [3, 4, 5]


def test_a_mutant_and_a_crystal_join_their_wild_type_in_one_clustering(tmp_path):
    mutant = protein([*SEQUENCE[:8], "ALA", *SEQUENCE[9:]], chain=" ", seed=2)
    systems = [protein() + small("HOH", 13, ["O"]), [a | {"number": a["number"] + 7} for a in mutant], crystal(-1)]
    files = [
        np.array([[a["position"] for a in systems[0]]]),
        {"file": np.array([[a["position"] for a in mutant]]), "topology": save(tmp_path / "b.pdb", systems[1])},
        save(tmp_path / "c.pdb", systems[2]),
    ]
    keys = {"topology": save(tmp_path / "a.pdb", systems[0]), "match": "sequence", "select": "resid 2 to 12"}
    result = run(tmp_path, job(files, clusters={"method": "gromos", "cutoff": 0.01}, **keys))
    frames = [positions(atoms, [i for i in shared(*systems) if i[0] >= 2]) for atoms in systems]
    np.testing.assert_allclose(result["rmsd"], [[kabsch(a, b) for b in frames] for a in frames], atol=1e-6)
    assert "CG of LEU 9 in chain A, CD1 of LEU 9" in warnings_of(result)[0] and "1 of them differ" in result["stderr"]
    pairtile("export", tmp_path / "result.h5", "centers", tmp_path / "centers.pdb")
    assert (tmp_path / "centers.pdb").read_text().count("ATOM") == 3 * len(shared(*systems))


def test_chains_pair_by_letter_or_sequence_unless_one_is_selected(tmp_path):
    peptide = "TYR VAL ASP GLU ARG".split()
    ours = protein() + protein(peptide, "B") + small("LIG", 20, ["C1", "N2"])
    theirs = protein(peptide, "A") + protein(chain="B") + small("STI", 301, ["N2", "C1"], "B") + protein(chain="C")
    both = job(save(tmp_path / "a.pdb", ours), reference=save(tmp_path / "b.pdb", theirs), match="sequence")
    partners = run(tmp_path, both | {"select": "name CA and resid 1"})["reference_atoms"]
    assert [theirs[i]["chain"] for i in partners] == ["B", "A"]
    assert 'make "match" "sequence"' in refused(tmp_path, both | {"match": "names"}, 65)
    own = {"trajectories": "b.pdb", "select": "resname STI", "fit": "chain C"}
    keys = {"match": "names", "select": "resname LIG", "fit": "chain A and backbone", "reference": own}
    result = run(tmp_path, both | keys)
    assert [theirs[i]["name"] for i in result["reference_atoms"]] == ["C1", "N2"] and len(result["fit_atoms"]) == 48


def test_the_hydrogens_of_a_methylene_have_two_numberings(tmp_path):
    ours = small("SER", 1, ["N", "HN", "CA", "CB", "HB1", "HB2", "OG", "HG1"]) + small(
        "ALA", 2, ["CB", "HB1", "HB2", "HB3"]
    )
    theirs = small("SER", 1, ["N", "CA", "CB", "OG", "H", "HB2", "HB3", "HG"]) + small(
        "ALA", 2, ["CB", "3HB", "2HB", "1HB"]
    )
    result = run(
        tmp_path, job(save(tmp_path / "a.pdb", ours), reference=save(tmp_path / "b.pdb", theirs), match="names")
    )
    assert result["reference_atoms"].tolist() == [0, 4, 1, 2, 6, 5, 3, 7, 8, 11, 10, 9]


def test_what_cannot_be_paired_is_refused(tmp_path):
    ours = save(tmp_path / "a.pdb", protein() + small("LIG", 20, ["C", "C", "O"]))
    unrelated = save(tmp_path / "b.pdb", protein(["PRO", "THR", "ASN"] * 4))
    for keys, words in [
        ({"reference": ours}, "several atoms named C in LIG 20"),
        ({"reference": unrelated}, 'no atom of "select" has a partner'),
        ({"reference": np.zeros((1, 4, 3))}, "does not name its residues"),
    ]:
        assert words in refused(tmp_path, job(ours, match="sequence", **keys), 65)
    assert "is no selection" in refused(tmp_path, job({"file": ours, "fit": "name CA"}), 78)


def test_own_selections_pair_in_order(tmp_path):
    ours, theirs = protein(), crystal(100)
    entry = {"file": save(tmp_path / "b.pdb", theirs), "select": "name CA and resid 108 to 112"}
    files = [save(tmp_path / "a.pdb", ours), entry]
    ids = [(number, "CA") for number in range(8, 13)]
    result = run(tmp_path, job(files, select="name CA and resid 8 to 12"))
    assert result["rmsd"][0, 1] == pytest.approx(kabsch(positions(ours, ids), positions(theirs, ids)), abs=1e-9)
    assert 'the trajectory\'s "select" takes 5 atoms' in refused(tmp_path, job(files, select="name CA"), 65)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_shuffled_and_renumbered_copy_of_adenylate_kinase(tmp_path):
    mda = pytest.importorskip("MDAnalysis")
    universe = mda.Universe(public_file("adk_open.pdb"))
    kept = universe.select_atoms("not resid 1:3 50:58 120")
    copy = mda.Merge(kept[np.lexsort([kept.names.astype(str), kept.resids])])
    copy.residues.resids = np.arange(len(copy.residues)) + 500
    copy.atoms.write(tmp_path / "b.pdb")
    result = run(tmp_path, job(public_file("adk_open.pdb"), reference="b.pdb", match="sequence", fit=False))
    assert result["atoms"].tolist() == kept.indices.tolist() and result["rmsd"][0, 0] < 1e-3
