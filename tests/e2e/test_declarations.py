"""What a trajectory says of itself: its units, columns, records, cell and times."""

import json
import re
import struct

import h5py
import numpy as np
import pytest
from molecules import (
    CORNER,
    MIRROR_RMSD,
    MIRRORED,
    alpha_carbons,
    gro_text,
    job,
    pdb_atom,
    pdb_text,
    warnings_of,
    write,
)
from scipy.io import netcdf_file
from support import error_of, pairtile, refused, run

PAIR = np.array([CORNER, MIRRORED])


def facts_of(path):
    return json.loads(pairtile("info", path, "--json").stdout)


def assert_all_are_the_pair(folder, paths):
    result = run(folder, job(paths, reference=CORNER[None]), ranks=2)
    np.testing.assert_allclose(result["rmsd"][:, 0], [0, MIRROR_RMSD] * len(paths), atol=1e-5)
    assert not warnings_of(result)
    return result


# ---- HDF5 ----


def test_hdf5_units(tmp_path):
    declarations = [
        ({"unit": "nm"}, 10),
        ({"Units": np.bytes_("Nanometres  ")}, 10),
        ({"unit": ["pm"]}, 0.01),
        ({"unit": "Å", "units": "angstroms"}, 1),
        ({"unit": "1e-9 m"}, 10),
        ({"units": "Bohr"}, 0.529177),
        ({"units": "nm", "scale_factor": 0.001}, 0.01),
        ({"unit": ""}, 1),
    ]
    with h5py.File(tmp_path / "a.h5", "w") as file:
        for i, (attributes, size) in enumerate(declarations):
            file.create_dataset(str(i), data=PAIR / size).attrs.update(attributes)
        file.create_dataset("group/value", data=PAIR / 10).parent.attrs["unit"] = "nm"
    assert_all_are_the_pair(tmp_path, [f"a.h5:/{name}" for name in [*range(len(declarations)), "group/value"]])


@pytest.mark.parametrize(
    "attributes", [{"unit": "furlong"}, {"units": "nm ps-1"}, {"unit": 10}, {"unit": "nm", "units": "A"}]
)
def test_an_unknown_hdf5_unit_is_refused(tmp_path, attributes):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("x", data=PAIR).attrs.update(attributes)
    assert "no known unit of length" in refused(tmp_path, job("a.h5"), 65)


def test_the_advice_on_a_file_of_several_datasets_works(tmp_path):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file["box/edges/value"] = np.ones((2, 3, 3))
        file.create_dataset("coordinates", data=PAIR / 10).attrs["unit"] = "nm"
    message = refused(tmp_path, job("a.h5"), 65)
    assert_all_are_the_pair(tmp_path, re.findall('as in "(.*)"', message))


def test_three_frames_from_matlab_are_ambiguous(tmp_path):
    with h5py.File(tmp_path / "a.mat", "w") as file:
        file.create_dataset("X", data=np.array([CORNER] * 3)).attrs["MATLAB_class"] = np.bytes_("double")
    assert ["permute" in line for line in warnings_of(run(tmp_path, job("a.mat")))] == [True]


def test_an_array_in_nanometres_earns_a_warning(tmp_path):
    topology = write(tmp_path / "a.pdb", pdb_text(PAIR))
    result = run(tmp_path, job([PAIR, PAIR / 10], topology=topology))
    assert ["job_1.npy" in line and "nanometres" in line for line in warnings_of(result)] == [True]


@pytest.mark.parametrize("suffix, kind", [("GSD", "HOOMD"), ("mae.gz", "Maestro")])
def test_a_format_that_is_not_read_is_named(tmp_path, suffix, kind):
    path = write(tmp_path / f"a.{suffix}", "1 2\n3 4\n")
    messages = [error_of(pairtile("info", path, code=65)), refused(tmp_path, job(path), 65)]
    messages.append(refused(tmp_path, job(PAIR, topology=path), 65))
    assert all(kind in message and "does not read" in message for message in messages)


# ---- NetCDF ----


def netcdf(path, unit="angstrom", size=1, time_unit="picosecond", ids=None):
    """Its stored times count steps of 2 units, as LAMMPS's do."""
    with netcdf_file(path, "w", version=2) as file:
        file.Conventions, file.ConventionVersion = "AMBER", "1.0"
        for name, length in {"frame": None, "atom": 4, "spatial": 3, "cell_spatial": 3, "cell_angular": 3}.items():
            file.createDimension(name, length)
        for name, axes, values, units in [
            ("coordinates", ["atom", "spatial"], PAIR / size, unit),
            ("cell_lengths", ["cell_spatial"], np.full((2, 3), 30 / size), unit),
            ("cell_angles", ["cell_angular"], np.full((2, 3), 90), "degree"),
            ("time", [], [0, 500], time_unit),
        ]:
            file.createVariable(name, "d", ["frame", *axes])[:] = values
            file.variables[name].units = units
        file.variables["time"].scale_factor = 2.0
        if ids:
            file.createVariable("id", "i", ["frame", "atom"])[:] = ids
    return path


def test_netcdf_units(tmp_path):
    paths = [netcdf(tmp_path / "a.nc", "nanometer", 10, "femtosecond"), netcdf(tmp_path / "b.nc", "pm", 0.01, "ns")]
    assert assert_all_are_the_pair(tmp_path, paths)["time"] == pytest.approx([0, 1, 0, 1e6])
    assert facts_of(paths[0])["box"] == [30, 30, 30]
    assert '"lj"' in refused(tmp_path, job(netcdf(tmp_path / "a.nc", "lj")), 65)
    result = run(tmp_path, job(netcdf(tmp_path / "a.nc", time_unit="lj")))
    assert "time" not in result and ['"lj"' in line for line in warnings_of(result)] == [True]


def test_atoms_whose_ids_change_places_are_refused(tmp_path):
    ids = [[1, 2, 3, 4], [2, 1, 3, 4]]
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file["particles/all/position/value"], file["particles/all/id/value"] = PAIR, ids
    text = "".join("4\nProperties=id:I:1:pos:R:3\n" + "".join(f"{i} {i} 0 0\n" for i in order) for order in ids)
    for path in [
        netcdf(tmp_path / "a.nc", ids=ids),
        "a.h5:/particles/all/position/value",
        write(tmp_path / "a.xyz", text),
    ]:
        assert "frame 1 lists the atoms in another order" in refused(tmp_path, job(path), 65)


# ---- DCD ----


def dcd(path, title="", delta=2.0, cell=None, version=24):
    def record(data):
        return struct.pack("<i", len(data)) + data + struct.pack("<i", len(data))

    header = struct.pack("<4s9ifi8ii", b"CORD", 2, 0, 100, *[0] * 6, delta, cell is not None, *[0] * 8, version)
    lines = len(title) // 81 + 1
    data = (
        record(header) + record(struct.pack(f"<i{80 * lines}s", lines, title.encode())) + record(struct.pack("<i", 4))
    )
    for frame in PAIR:
        data += record(struct.pack("<6d", *cell)) if cell else b""
        data += b"".join(record(axis.astype("<f4").tobytes()) for axis in frame.T)
    return write(path, data)


@pytest.mark.parametrize(
    "title, delta",
    [
        ("Written by LAMMPS", 2),
        ("REMARK FILETYPE CORD DCD GENERATED BY CP2K", 0.5),
        ("My title for cpptraj's file", 0.001),
        ("", 1),
    ],
)
def test_a_dcd_step_in_no_known_unit_gives_no_times(tmp_path, title, delta):
    path = dcd(tmp_path / "a.dcd", title, delta)
    assert "time" not in run(tmp_path, job(path))
    assert run(tmp_path, job(path, timestep=0.2))["time"].tolist() == [0, 0.2]


def test_a_dcd_step_in_charmm_s_unit(tmp_path):
    namd = dcd(tmp_path / "a.dcd", "REMARKS FILENAME=like_lammps.dcd CREATED BY NAMD", 0.002 / 0.04888821)
    default = dcd(tmp_path / "b.dcd", "\0" * 240, 0.01 / 0.04888821)
    result = run(tmp_path, job([namd, default]))
    assert result["time"] == pytest.approx([0, 0.2, 0, 1])
    assert ["b.dcd" in line and "MDAnalysis" in line for line in warnings_of(result)] == [True]
    assert not warnings_of(run(tmp_path, job(default, timestep=5)))


@pytest.mark.parametrize(
    "cell, version, length, angles",
    [
        ([28.87, -5.77, 28.87, -5.77, -5.77, 28.87], 24, 30, [109.47] * 3),
        ([28.284, 7.071, 28.284, 7.071, 7.071, 28.284], 24, 30, [60] * 3),
        ([30, 0, 30, 0.5, 0.5, 30], 24, 30, [60, 60, 90]),
        ([300, 90, 300, 60, 60, 300], 24, 300, [60, 60, 90]),
        ([100, 90, 100, 90, 90, 100], 36, 100, [90] * 3),
    ],
)
def test_a_dcd_s_cell_is_a_matrix_or_angles(tmp_path, cell, version, length, angles):
    facts = facts_of(dcd(tmp_path / "a.dcd", cell=cell, version=version))
    assert facts["box"] == pytest.approx([length] * 3, abs=0.01) and facts["box_angles"] == pytest.approx(
        angles, abs=0.02
    )


def test_a_dcd_title_that_an_older_mdanalysis_marked_too_short(tmp_path):
    data = dcd(tmp_path / "a.dcd", title="x" * 200).read_bytes()
    assert data.count(struct.pack("<i", 244)) == 2
    path = write(tmp_path / "a.dcd", data.replace(struct.pack("<i", 244), struct.pack("<i", 164)))
    assert run(tmp_path, job(path))["rmsd"][0, 1] == pytest.approx(MIRROR_RMSD)


def test_dcd_files_joined_with_their_headers_are_refused(tmp_path):
    path = dcd(tmp_path / "a.dcd")
    assert "in frame 2 do not add up" in refused(tmp_path, job(write(path, path.read_bytes() * 2), threads=1), 65)


# ---- PDB and GRO ----


def test_only_whole_record_names_end_a_model(tmp_path):
    poses = ""
    for frame in PAIR:
        a, b, c, d = (pdb_atom(1, label, xyz) for label, xyz in zip(alpha_carbons(4), frame, strict=True))
        poses += f"MODEL 1\nROOT\n{a}{b}ENDROOT\nBRANCH 2 3\n{c}END_RES\n{d}ENDBRANCH 2 3\nTORSDOF 1\nENDMDL\n"
    texts = {
        "a.pdb": poses,
        "b.pdbqt": poses,
        "c.pdb": pdb_text(PAIR).replace("MODEL", "model").replace("ENDMDL", " endmdl"),
    }
    assert_all_are_the_pair(tmp_path, [write(tmp_path / name, text) for name, text in texts.items()])


def test_an_atom_in_free_format_is_not_lost(tmp_path):
    for line in ["atom      5  CA  ALA A   5       1.000   1.000   1.000\n", " ATOM 5 CA ALA 5 1.0 1.0 1.0\n"]:
        assert "out of its columns" in refused(tmp_path, job(write(tmp_path / "a.pdb", line + pdb_text(PAIR))), 65)


def test_indented_long_names_are_no_alternate_locations(tmp_path):
    atoms = [pdb_atom(i + 1, (" HD1", "LEU", 1), CORNER[i], str(i + 1)) for i in range(3)]
    assert facts_of(write(tmp_path / "a.pdb", "".join(atoms)))["atom_names"] == ["HD11", "HD12", "HD13"]


@pytest.mark.parametrize("end", ["\n", ""])
def test_a_gro_box_whose_numbers_run_together(tmp_path, end):
    atoms = gro_text([CORNER]).rsplit("\n", 2)[0] + "\n"
    assert facts_of(write(tmp_path / "a.gro", atoms + "1000.000001000.000001000.00000" + end))["box"] == [10000] * 3
    slanted = "".join(f"{x:10.5f}" for x in [500, 400, 500, 0, 0, -300, 0, 0, 0])
    assert facts_of(write(tmp_path / "a.gro", atoms + slanted + end))["box"] == [5000] * 3


def test_a_title_s_time_may_have_a_unit(tmp_path):
    text = gro_text(PAIR).replace("t= 0.00000", "t= 300 K, t= 2 ns")
    assert run(tmp_path, job(write(tmp_path / "a.gro", text)))["time"].tolist() == [2000, 2.5]


# ---- XYZ ----


def xyz(path, comment="", row="C {} {} {}", frames=PAIR):
    return write(path, "".join(f"{len(f)}\n{comment}\n" + "".join(row.format(*p) + "\n" for p in f) for f in frames))


def test_declared_columns(tmp_path):
    text = "".join(f"2\nProperties=species:S:1:id:I:1:pos:R:3\nC 1 0 0 0\nC 2 0 0 {z}\n" for z in (1, 2))
    assert run(tmp_path, job(write(tmp_path / "a.xyz", text)))["rmsd"][0, 1] == pytest.approx(0.5)
    path = xyz(
        tmp_path / "a.xyz", 'note="Properties=x:R:1" properties = "forces:R:3:pos:R:3:Z:I:1"', "7 8 9 {} {} {} 8"
    )
    assert_all_are_the_pair(tmp_path, [path])
    assert run(tmp_path, job(path, weights="mass"))["weights"] == pytest.approx([15.999] * 4)
    xyz(path, "Properties=species:S:1:pos:R:3:masses:R:1", "H {} {} {} 2.014")
    assert run(tmp_path, job(path, weights="mass"))["weights"].tolist() == [2.014] * 4
    assert "without positions" in refused(tmp_path, job(xyz(path, "Properties=species:S:1:velo:R:3")), 65)


def test_an_undeclared_column_earns_a_warning(tmp_path):
    result = run(tmp_path, job(xyz(tmp_path / "a.xyz", row="C 6 {} {} {}", frames=PAIR[:, :, ::-1] * 9)))
    assert ["Properties=" in line for line in warnings_of(result)] == [True]


def test_xyz_units_and_remarks(tmp_path):
    comments = {"units=nm": 10, "# Step: 0 positions{atomic_unit} cell{angstrom}": 0.529177}
    comments |= {"units=eV lattice=fcc properties=good, the user's = [": 1}
    paths = [xyz(tmp_path / f"{i}.xyz", text, frames=PAIR / size) for i, (text, size) in enumerate(comments.items())]
    assert_all_are_the_pair(tmp_path, paths)


def test_fortran_s_exponents(tmp_path):
    text = "".join(f"2\n\nC 0.3140-114 0.0d0 0.\nC {x} 0 0\n" for x in ("0.5000D+01", "0.1000D+01"))
    assert run(tmp_path, job(write(tmp_path / "a.xyz", text)))["rmsd"][0, 1] == pytest.approx(2)


@pytest.mark.parametrize(
    "lattice", ['"30 0 0 0 40 0 0 0 50"', '"0 30 0 40 0 0 0 0 50"', "[[30, 0, 0], [0, 40, 0], [0, 0, 0.5D+02]]"]
)
def test_a_lattice_alone(tmp_path, lattice):
    assert facts_of(xyz(tmp_path / "a.xyz", f"Lattice={lattice}"))["box"] == [30, 40, 50]


@pytest.mark.parametrize("pbc, whole_at", [("T T T", [-1, 0, -1]), ("T T F", [-1, 0, 9]), ("F F F", [9, 0, 9])])
def test_a_lattice_repeats_only_where_it_says(tmp_path, pbc, whole_at):
    comment = f'Lattice="10 0 0 0 10 0 0 0 10" Properties=species:S:1:pos:R:3 pbc="{pbc}"'
    path = xyz(tmp_path / "a.xyz", comment, frames=[[[0, 0, 0], [9, 0, 9]]])
    assert run(tmp_path, job(path, whole=True, fit=False, reference=np.array([[[0, 0, 0], whole_at]])))["rmsd"] < 1e-5
