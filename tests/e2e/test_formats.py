"""Each molecular format, against the program that wrote it or a file made by hand."""

import gzip
import json

import h5py
import numpy as np
import pytest
from molecules import alpha_carbons, job, pdb_text, warnings_of, write
from support import ROOT, pairtile, refused, run

mda = pytest.importorskip("MDAnalysis")
mdtraj = pytest.importorskip("mdtraj")

SEEDS = ROOT / "tests/fuzz/seeds"
CHAINS = ROOT / "tests/tpr/chains-2026.tpr"


def facts_of(path):
    return json.loads(pairtile("info", path, "--json").stdout)


def errors(folder, files, frames, **keys):
    """The result, and each frame's distance from where it should be."""
    result = run(folder, job(files, fit=False, reference={"trajectories": np.array(frames, float)}, **keys), ranks=2)
    return result, np.diag(result["rmsd"])


# ---- GROMACS ----


def test_a_tpr_of_every_release_is_its_gro_file(tmp_path):
    files = [{"file": path, "topology": path, "select": "all"} for path in sorted(CHAINS.parent.glob("chains-*.tpr"))]
    result = run(tmp_path, job(files, fit=False, weights="mass", reference=CHAINS.with_name("chains.gro")))
    assert result["rmsd"].shape == (4, 1) and result["rmsd"].max() < 1e-5 and not warnings_of(result)
    assert result["weights"] == pytest.approx([12.011] * 6 + [15.999] + [15.999, 1.008, 1.008] * 2)
    for entry in files:
        facts = facts_of(entry["file"])
        assert (facts["bonds"], facts["chains"], facts["box"]) == (9, ["H", "A"], [30, 31, 32])


def test_a_tpr_from_a_later_generation_is_refused(tmp_path):
    newer = CHAINS.read_bytes().replace(b"\0\0\0\x8a\0\0\0\x1d", b"\0\0\0\x96\0\0\0\x1e", 1)
    assert "reads those of 4.0 to 2026" in refused(tmp_path, job(write(tmp_path / "a.tpr", newer)), 65)


def test_an_xtc_file_is_unpacked_as_mdtraj_does_at_every_scale(tmp_path):
    """Clumps of three are packed as steps, and wide boxes take more than 64 bits or leave the numbers apart."""
    random = np.random.default_rng(0)
    clumps = [random.uniform(-size, size, (40, 1, 3)) + random.normal(0, 0.1, (40, 3, 3)) for size in (1, 30, 4e3, 2e4)]
    walk = random.normal(0, 0.05, (120, 3)).cumsum(0)
    with mdtraj.formats.XTCTrajectoryFile(str(tmp_path / "a.xtc"), "w") as file:
        file.write(np.array([*np.reshape(clumps, (4, 120, 3)), walk], np.float32))
    with mdtraj.formats.XTCTrajectoryFile(str(tmp_path / "a.xtc")) as file:
        frames = 10 * file.read()[0].astype(float)
    topology = write(tmp_path / "a.pdb", pdb_text(frames[:1], [("O", "HOH", i) for i in range(120)]))
    for select in ["all", "index 3 to 30"]:
        assert errors(tmp_path, "a.xtc", frames, topology=topology, select=select)[1].max() < 1e-9


def test_a_trajectory_may_hold_only_the_protein_or_the_solute(tmp_path):
    frames = mda.Universe(CHAINS.with_name("chains.gro")).atoms.positions[None]
    for atoms, words in [(6, "the protein"), (7, "all but water")]:
        result = run(tmp_path, job(frames[:, :atoms], topology=CHAINS, select="chain A"))
        assert result["atoms"].tolist() == [4, 5] and words in warnings_of(result)[0]
    assert "exactly the atoms" in refused(tmp_path, job(frames[:, :4], topology=CHAINS), 65)


def test_saved_atoms_that_are_not_the_first_must_be_beyond_doubt(tmp_path):
    labels = [("C1", "LIG", 1), *alpha_carbons(2), ("O", "HOH", 3)]
    topology = write(tmp_path / "a.pdb", pdb_text(np.zeros((1, 4, 3)), labels))
    result = run(tmp_path, job(np.eye(3)[None, :2], topology=topology, select="resid 2"))
    assert result["atoms"].tolist() == [1] and "indices count those atoms alone" in warnings_of(result)[0]
    write(tmp_path / "a.ndx", "[ A ]\n2\n")
    by_group = job(np.eye(3)[None, :2], topology=topology, select={"file": "a.ndx", "group": "A"})
    assert "may count all the atoms" in refused(tmp_path, by_group, 65)


# ---- Trajectories that other programs write ----


def split_chain(folder):
    """Three frames of a chain in a slanted box, and a trajectory in which some atoms lie in other cells."""
    whole = np.random.default_rng(1).uniform(-1.5, 1.5, (3, 11, 3)).cumsum(1) + 10
    trajectory = mdtraj.load(write(folder / "a.pdb", pdb_text(whole)))
    trajectory.time = [5, 7, 9]
    trajectory.unitcell_lengths = [[3, 3.2, 3.4], [3.1, 3.2, 3.4], [3.2, 3.2, 3.3]]
    trajectory.unitcell_angles = [[70, 100, 110]] * 3
    trajectory.xyz[:, 5:] += trajectory.unitcell_vectors.sum(1, keepdims=True)
    return whole, trajectory


def write_h5md(path, trajectory):
    universe = mda.Universe.empty(trajectory.n_atoms, trajectory=True)
    universe.trajectory.units = {"length": "Angstrom", "time": "ps", "velocity": None, "force": None}
    with mda.Writer(str(path), trajectory.n_atoms, lengthunit="nm", timeunit="ps") as writer:
        for step, frame in enumerate(trajectory):
            universe.atoms.positions = 10 * frame.xyz[0]
            universe.dimensions = [*10 * frame.unitcell_lengths[0], *frame.unitcell_angles[0]]
            universe.trajectory.ts.time, universe.trajectory.ts.data["step"] = frame.time[0], step
            writer.write(universe)


def write_mdtraj_hdf5(path, trajectory):
    """MDTraj itself needs PyTables for this."""
    with h5py.File(path, "w") as file:
        file.attrs["conventions"] = np.bytes_("Pande")
        file.create_dataset("coordinates", data=trajectory.xyz).attrs["units"] = np.bytes_("nanometers")
        file.create_dataset("cell_lengths", data=trajectory.unitcell_lengths).attrs["units"] = np.bytes_("nanometers")
        file.create_dataset("time", data=trajectory.time).attrs["units"] = np.bytes_("picoseconds")
        file["cell_angles"] = trajectory.unitcell_angles
        residues = [
            {"name": "ALA", "resSeq": i + 1, "atoms": [{"index": i, "name": "CA", "element": "C"}]} for i in range(11)
        ]
        bonds = [[i, i + 1] for i in range(10)]
        file["topology"] = [np.bytes_(json.dumps({"chains": [{"residues": residues}], "bonds": bonds}))]


def test_positions_boxes_and_times(tmp_path):
    whole, trajectory = split_chain(tmp_path)
    write_mdtraj_hdf5(tmp_path / "a.h5", trajectory)
    write_h5md(tmp_path / "a.h5md", trajectory)
    trajectory.save(str(tmp_path / "a.nc"))
    trajectory[0].save(str(tmp_path / "a.rst7"))
    trajectory[1].save(str(tmp_path / "a.ncrst"))
    (tmp_path / "a.nc").rename(tmp_path / "netcdf.mdcrd")
    files = ["a.h5", "a.h5md", "netcdf.mdcrd", "a.rst7", "a.ncrst"]
    result, distances = errors(
        tmp_path, files, [*whole, *whole, *whole, *whole[:2]], whole=True, select="resid 2 to 11"
    )
    assert distances.max() < 2e-3 and result["time"].tolist() == [5, 7, 9] * 3 + [5, 7]
    assert [".npy" in line for line in warnings_of(result)] == [True]  # only the reference has no box


def test_a_netcdf_header_that_points_past_its_frames_is_refused(tmp_path):
    split_chain(tmp_path)[1].save(str(tmp_path / "a.nc"))
    data = (tmp_path / "a.nc").read_bytes()
    start = data.index(b"\0\0\0\x05\0\0\0\x84") + 8  # after the coordinates' type and their 132 bytes a frame
    damaged = write(tmp_path / "b.nc", data[:start] + b"\0\0\0\1" + data[start + 4 :])
    assert "outside the frames" in refused(tmp_path, job(damaged), 65)


def test_an_h5md_file_with_fixed_steps_and_two_groups(tmp_path):
    with h5py.File(tmp_path / "a.h5md", "w") as file:
        file.create_group("h5md")
        for name in ("all", "few"):
            file[f"particles/{name}/position/value"] = np.ones((3, 2, 3))
        file.create_dataset("particles/all/position/time", data=0.5).attrs.update({"offset": 2, "unit": "ns"})
        file.create_dataset("particles/all/box/edges", data=[2, 3, 4]).attrs["unit"] = "nm"
    named = refused(tmp_path, job("a.h5md"), 65).split('"')[1]
    facts = facts_of(named)
    assert (facts["first_time_ps"], facts["last_time_ps"], facts["box"]) == (2000, 3000, [20, 30, 40])


def test_an_mdcrd_file_takes_its_atoms_and_the_shape_of_its_box_from_the_topology(tmp_path):
    text = (SEEDS / "prmtop/water_and_ion.prmtop").read_text()
    pointers = np.zeros(31, int)
    pointers[[0, 2, 11, 27]] = 4, 2, 2, 2
    rows = "\n".join("".join(f"{n:8d}" for n in pointers[i : i + 10]) for i in range(0, 31, 10))
    box = "%FLAG BOX_DIMENSIONS\n%FORMAT(5E16.8)\n  1.09471219E+02\n"
    write(tmp_path / "a.prmtop", f"%FLAG POINTERS\n%FORMAT(10I8)\n{rows}\n{box}{text}")
    whole = np.array([[[1, 1, 1], [2, 1, 1], [1, 2, 1], [3, 3, 3]]] * 2, float) - [[[101, 0, 0]], [[0, 0, 0]]]
    split = whole.copy()
    split[:, 2] += [-10, 20 * 2**0.5, 0]  # the second vector of a truncated octahedron
    with mdtraj.formats.MDCRDTrajectoryFile(str(tmp_path / "a.mdcrd"), mode="w") as file:
        file.write(split, np.full((2, 3), 30))
    write(tmp_path / "cut.crd.gz", gzip.compress((tmp_path / "a.mdcrd").read_bytes()[:-60]))
    result, distances = errors(tmp_path, ["a.mdcrd", "cut.crd.gz"], [*whole, whole[0]], topology="a.prmtop", whole=True)
    assert distances.max() < 1e-3 and "cut.crd.gz is truncated" in warnings_of(result)[0]
    other = write(tmp_path / "a.pdb", pdb_text(np.zeros((1, 5, 3))))
    assert "for 5 atoms, line 3" in refused(tmp_path, job("a.mdcrd", topology=other), 65)


def test_a_lammps_dump_is_sorted_scaled_and_in_its_own_units(tmp_path):
    path = SEEDS / "structure/slanted.lammpstrj"
    want = [[[10, 0, 0], [20, 0, 0], [22.5, 7.5, 0]], [[10, 0, 0], [21, 0, 0], [22.5, 7.5, 4]]]
    result, distances = errors(tmp_path, path, want, weights="mass", whole=True)
    assert distances.max() < 1e-9 and result["time"].tolist() == [0, 500]
    assert result["weights"].tolist() == [16, 12, 12]
    other = write(tmp_path / "a.dump", path.read_text().replace("\n7 2 C 12 2.1", "\n8 2 C 12 2.1"))
    assert "frame 1 holds other atoms" in refused(tmp_path, job(other), 65)


# ---- Structures ----


def test_an_mmcif_file_has_the_authors_labels_and_one_location_an_atom(tmp_path):
    text = (SEEDS / "structure/models.cif").read_text()
    files = [
        write(tmp_path / "a.cif", text),
        write(tmp_path / "b.cif.gz", gzip.compress(text.replace("\n", "\r\n").encode())),
    ]
    first = np.array([[1, 0, 0], [2, 0, 0], [3, 1, 0], [4, 0, 1], [5, 5, 5]])
    result, distances = errors(tmp_path, files, [first, first + 1] * 2, weights="mass")
    assert distances.max() < 1e-9 and result["weights"] == pytest.approx([14.007, 12.011, 12.011, 12.011, 40.078])
    select = "(chain AA and resid 52 and icode A) or (chain B and name C1')"
    assert run(tmp_path, job(files[0], select=select))["atoms"].tolist() == [2, 3]
    assert facts_of(files[0])["box_angles"] == [90, 100, 90]


def test_a_crystal_s_cell_does_not_close_a_missing_loop(tmp_path):
    frames = np.array([[[0, 0, 0], [3, 0, 0], [25, 0, 0], [25, 3, 0], [25, 3, 3]]], float)
    pdb = pdb_text(frames, box=30)
    heading = (SEEDS / "structure/models.cif").read_text().partition("ATOM")[0]
    cif = heading + "".join(f"ATOM C CA . ALA A 1 ? {x} {y} {z} {i + 1} A 1\n" for i, (x, y, z) in enumerate(frames[0]))
    texts = {"a.pdb": "EXPDTA    X-RAY\n" + pdb, "a.cif": "_exptl.method 'X-RAY'\n" + cif, "b.pdb": pdb, "b.cif": cif}
    files = [write(tmp_path / name, text) for name, text in texts.items()]
    assert (errors(tmp_path, files, [frames[0]] * 4, whole=True)[1] > 1e-6).tolist() == [False, False, True, True]


def test_poses_in_sdf_and_mol2(tmp_path):
    files = [SEEDS / "structure/poses.sdf", SEEDS / "structure/poses.mol2"]
    first = np.array([[0, 0, 0], [1.5, 0, 0], [2, 1.7, 0], [-0.5, -1, 0.5]])
    for path in files:
        result, distances = errors(
            tmp_path, path, [first, first + 1], weights="mass", select="is_bonded(#1, index 0 1)"
        )
        assert distances.max() < 1e-9 and result["weights"] == pytest.approx([12.011, 12.011, 35.45, 15.999], abs=0.01)
    assert errors(tmp_path, files, [first, first + 1] * 2)[1].max() < 1e-9


def test_a_pose_with_the_same_elements_in_another_order_is_refused(tmp_path):
    text = (
        (SEEDS / "structure/poses.sdf").read_text().replace("  2  3  1", "  1  3  1").replace("  1  4  1", "  2  4  1")
    )
    assert "has other bonds" in refused(tmp_path, job(write(tmp_path / "a.sdf", text)), 65)


def test_a_cut_file_loses_its_last_frame(tmp_path):
    for name, end in [
        ("models.cif", "6.0 6.0"),
        ("poses.sdf", "V30 3 1"),
        ("poses.mol2", "2 2 3"),
        ("slanted.lammpstrj", ".4"),
    ]:
        text = (SEEDS / "structure" / name).read_text()
        facts = facts_of(write(tmp_path / name, text[: text.rindex(end)]))
        assert facts["truncated"] and facts["frames"] == 1, name


# ---- Frames by time ----


def test_frames_by_time(tmp_path):
    frames = np.random.default_rng(0).normal(size=(10, 3, 3)).astype(np.float32)
    for name, times in [("a.xtc", 0.1 * np.arange(10)), ("again.xtc", 0.1 * (np.arange(10) % 5))]:
        with mdtraj.formats.XTCTrajectoryFile(str(tmp_path / name), "w") as file:
            file.write(frames, time=times)
    window = {"start_ps": 0.3, "stop_ps": 0.7, "step": 2}
    files = ["a.xtc", {"file": "a.xtc", "frames": {"stop_ps": 0.1, "step": -1}}]
    assert run(tmp_path, job(files, frames=window))["frames"].tolist() == [[0, 3], [0, 5], [0, 7], [1, 1], [1, 0]]
    assert run(tmp_path, job(frames, frames={"start_ps": 15}, timestep=2))["time"].tolist() == [16, 18]
    assert "has no time" in refused(tmp_path, job(frames, frames=window), 65)
    assert "do not keep rising" in refused(tmp_path, job("again.xtc", frames=window), 65)
    assert "from 0 to 0.9 ps" in refused(tmp_path, job("a.xtc", frames={"start_ps": 5}), 65)
