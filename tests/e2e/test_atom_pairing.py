"""Atoms of two files pair up by position, so their names are compared."""

import numpy as np
import pytest
from molecules import CORNER, MIRROR_RMSD, MIRRORED, gro_text, job, kabsch, pdb_text, psf_text, warnings_of, write
from support import pairtile, public_file, refused, run

SEQUENCE = "MET ARG ILE HIS LEU GLY ALA PRO".split()
NAMES = "N H CA CB C O".split()
IN_ORDER = list(range(48))
BACKBONE_FIRST = [6 * residue + i for residue in range(8) for i in [0, 2, 4, 5, 1, 3]]
FRAMES = np.random.default_rng(1).integers(0, 2000, size=(2, 48, 3)) / 100


def labels(first=1, sequence=SEQUENCE, names=NAMES):
    return [(name, residue, first + i) for i, residue in enumerate(sequence) for name in names]


def save(folder, name, atoms, frame=1, order=IN_ORDER):
    text = {"pdb": pdb_text, "gro": gro_text}[name[-3:]]
    return write(folder / name, text(FRAMES[[frame]][:, order], [atoms[i] for i in order]))


@pytest.fixture
def ours(tmp_path):
    return save(tmp_path, "a.pdb", labels(), frame=0)


def renumbered_adk(folder):
    lines = public_file("adk_open.pdb").read_text().splitlines(keepends=True)
    atoms = [f"{line[:22]}{int(line[22:26]) + 5:4d}{line[26:]}" for line in lines if line.startswith("ATOM")]
    return write(folder / "renumbered.pdb", "".join(atoms))


def adk_job(**keys):
    return job(public_file("adk_dims.dcd"), topology=public_file("adk.psf"), frames={"start": -1}, **keys)


def test_adenylate_kinase_needs_the_fit_of_its_renumbered_reference(tmp_path):
    reference = {"trajectories": renumbered_adk(tmp_path), "select": "name CA and resid 127 to 164"}
    lid = adk_job(select="name CA and resid 122 to 159", fit="name CA and resid 60 to 121")
    assert 'its own "fit"' in refused(tmp_path, lid | {"reference": reference}, 65)
    result = run(tmp_path, lid | {"reference": reference | {"fit": "name CA and resid 65 to 126"}})
    assert result["rmsd"][0, 0] == pytest.approx(0.549688, abs=2e-6) and not warnings_of(result)


def test_adenylate_kinase_with_one_selection_for_two_numberings(tmp_path):
    result = run(tmp_path, adk_job(select="name CA and resid 10 to 200", reference=renumbered_adk(tmp_path)))
    assert ["191 paired residues differ" in line for line in warnings_of(result)] == [True]


def test_adenylate_kinase_joined_to_a_copy_with_its_backbone_first(tmp_path):
    original = public_file("adk_open.pdb")
    places = {"N": 0, "CA": 1, "C": 2, "O": 3}
    atoms = [line for line in original.read_text().splitlines(keepends=True) if line.startswith("ATOM")]
    atoms.sort(key=lambda line: (int(line[22:26]), places.get(line[12:16].strip(), 4)))
    copy = write(tmp_path / "copy.pdb", "".join(atoms))
    assert "atom 4 (CA) in MET 1" in refused(tmp_path, job([original, copy], select="backbone"), 65)


def test_a_renumbered_reference(tmp_path, ours):
    theirs = save(tmp_path, "b.pdb", labels(first=3))
    keys = job(ours, select="resid 7 8", fit="resid 3 to 6")
    expected = run(tmp_path, keys | {"reference": FRAMES[1:]})["rmsd"]
    reference = {"trajectories": theirs, "select": "resid 9 10"}
    assert "other names in the reference, 4 of 4" in refused(tmp_path, keys | {"reference": reference}, 65)
    assert "other names in the reference" in refused(tmp_path, keys | {"reference": theirs}, 65)
    result = run(tmp_path, keys | {"reference": reference | {"fit": "resid 5 to 8"}})
    assert result["rmsd"] == pytest.approx(expected) and not warnings_of(result)
    result = run(tmp_path, job(ours, select="resid 3 to 8", reference=theirs))
    assert ["ILE 3" in line and "MET 3" in line for line in warnings_of(result)] == [True]


def test_a_renumbered_homopolymer_earns_a_warning(tmp_path):
    ours, theirs = (save(tmp_path, f"{first}.pdb", labels(first, ["ALA"] * 8)) for first in (1, 3))
    reference = {"trajectories": theirs, "select": "resid 9 10"}
    result = run(tmp_path, job(ours, select="resid 7 8", fit="resid 3 to 6", reference=reference))
    assert ['its own "fit"' in line for line in warnings_of(result)] == [True]


def test_a_reference_s_fit_must_have_partners(tmp_path, ours):
    reference = {"trajectories": ours, "fit": [2, 1, 0]}
    assert "is no selection" in refused(tmp_path, job(ours, reference=reference), 78)
    assert "takes 3 atoms" in refused(tmp_path, job(ours, fit="resid 1", reference=reference), 65)
    assert "agrees with" in refused(tmp_path, job(ours, fit=[0, 1, 2], reference=reference), 65)


def test_aliases_and_mutants_warn_and_run(tmp_path, ours):
    sequence = "NMET ARG VAL HSD LEU GLY ALA CPRO".split()
    theirs = save(tmp_path, "b.gro", labels(sequence=sequence, names="N HN CA CB1 C O".split()))
    for keys in [job([ours, theirs]), job(ours, reference=theirs)]:
        result = run(tmp_path, keys)
        assert result["rmsd"][0, -1] == pytest.approx(kabsch(*FRAMES), abs=2e-6)
        residues, atoms = warnings_of(result)
        assert "4 of the 8" in residues and "VAL 3" in residues and "(CB1)" in atoms
    reference = {"trajectories": theirs, "select": "name CA and resid 7 8"}
    assert warnings_of(run(tmp_path, job(ours, select=reference["select"], fit="resid 1 to 4", reference=reference)))


@pytest.mark.parametrize("hydrogen", ["H", "HN"])
def test_a_residue_in_another_order_is_refused(tmp_path, ours, hydrogen):
    theirs = save(tmp_path, "b.gro", labels(names=["N", hydrogen, *NAMES[2:]]), order=BACKBONE_FIRST)
    psf = write(tmp_path / "a.psf", psf_text(labels(), [14, 1, 12, 12, 12, 16] * 8))
    for keys in [job([ours, theirs]), job([ours, ours, theirs]), job(theirs, topology=psf)]:
        message = refused(tmp_path, keys | {"select": "backbone"}, 65)
        assert "atom 2 (CA) in MET 1" in message and f"atom 2 (C) in MET 1 of {theirs}" in message
    for keys in [job(ours, reference=theirs), job(ours, reference=[ours, theirs]), job([FRAMES, ours, theirs])]:
        assert "another order" in refused(tmp_path, keys, 65, ranks=2)


def test_another_order_is_harmless_where_the_pairs_are_right(tmp_path, ours):
    theirs = save(tmp_path, "b.pdb", labels(), order=BACKBONE_FIRST)
    listed = {"trajectories": theirs, "select": np.argsort(BACKBONE_FIRST).tolist()}
    for keys in [
        job([ours, theirs], select="name N"),
        job(ours, reference=theirs, select="backbone"),
        job(ours, reference=listed),
    ]:
        result = run(tmp_path, keys)
        assert result["rmsd"][0, -1] == pytest.approx(kabsch(*FRAMES[:, result["atoms"]]), abs=2e-6)
        assert not warnings_of(result)
    swapped = save(tmp_path, "c.pdb", labels(), frame=0, order=[0, 1, 3, 2, *range(4, 48)])
    assert run(tmp_path, job([ours, swapped], symmetry=[[[2, 3]]]))["rmsd"][0, 1] < 1e-5


def test_the_frames_of_one_file_are_compared_too(tmp_path, ours):
    theirs = save(tmp_path, "b.pdb", labels(), order=BACKBONE_FIRST)
    models = write(tmp_path / "c.pdb", ours.read_text() * 2 + theirs.read_text())
    assert f"frame 2 of {models}" in refused(tmp_path, job(models), 65)
    assert not warnings_of(run(tmp_path, job(models, frames={"stop": 2})))


def test_an_xyz_file_is_compared_by_its_elements(tmp_path):
    def xyz(name, elements, frame):
        rows = "".join(f"{element} {x} {y} {z}\n" for element, (x, y, z) in zip(elements, frame, strict=True))
        return write(tmp_path / name, "4\n\n" + rows)

    first, same, other = xyz("a.xyz", "NCCO", CORNER), xyz("b.xyz", "NCCO", MIRRORED), xyz("c.xyz", "NOCC", MIRRORED)
    assert "another order" in refused(tmp_path, job([first, other]), 65)
    assert "another order" in refused(tmp_path, job(first, reference=other), 65)
    named = write(tmp_path / "a.pdb", pdb_text([CORNER], labels(names=["N", "CA", "C", "O"])[:4]))
    result = run(tmp_path, job([named, same]))
    assert result["rmsd"][0, 1] == pytest.approx(MIRROR_RMSD, abs=2e-6) and not warnings_of(result)
    assert ["(CA)" in line and "(O)" in line for line in warnings_of(run(tmp_path, job([named, other])))] == [True]


def test_exported_centres_warn_of_atoms_that_the_job_did_not_check(tmp_path, ours):
    theirs = save(tmp_path, "b.pdb", labels(), order=BACKBONE_FIRST)
    run(tmp_path, job([ours, theirs], select="name N", clusters={"method": "gromos", "cutoff": 50}))
    assert "names of paired atoms differ" in pairtile("export", tmp_path / "result.h5", "centers", "-").stderr
