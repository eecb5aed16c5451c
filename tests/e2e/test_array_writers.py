"""What other programs write. Their HDF5 files are rebuilt here with the groups and attributes that they have."""

import json
import zipfile

import h5py
import numpy as np
import pytest
import scipy.sparse
from support import pairtile, refused, run
from table_jobs import BAD_DATA, job_of, linear, warnings_of, write

X = np.array([[0.5, 0, 2], [1.5, 0, 3], [2, 2, 0.25], [1, 4, 1]])
SPARSE = scipy.sparse.csr_matrix(X)
NO_INPUT = 66


def save(folder, objects, name="x.h5"):
    """Each object is an array, the attributes of a group, or a pair of an array and its attributes."""
    with h5py.File(folder / name, "w") as file:
        for path, contents in objects.items():
            if isinstance(contents, dict):
                file.require_group(path).attrs.update(contents)
            else:
                values, attributes = contents if isinstance(contents, tuple) else (contents, {})
                file.create_dataset(path, data=values).attrs.update(attributes)
    return name


def matlab(values, kind, **attributes):
    return values, {"MATLAB_class": np.bytes_(kind)} | {f"MATLAB_{key}": value for key, value in attributes.items()}


def matlab_object(kind):
    return {"#refs#/a": X, "T": matlab(np.array([[0xDD000000, 2, 1, 1, 1, 1]], "u4").T, kind, object_decode=3)}


def pandas_frame(names=(b"a", b"b", b"c"), blocks=1):
    integers = {"df/block1_items": np.array([b"n"]), "df/block1_values": np.arange(4)[:, None]}
    return {
        "df": {"pandas_type": np.bytes_("frame"), "nblocks": blocks},
        "df/axis0": np.array(names),
        "df/axis1": np.arange(4),
        "df/block0_items": np.array(names),
        "df/block0_values": X,
    } | (integers if blocks > 1 else {})


def anndata(genes=(b"g1", b"g2", b"g3"), kinds=(b"a", b"b")):
    return {
        "X": X,
        "var": {"_index": "_index"},
        "var/_index": np.array(genes),
        "obs/kind": {"encoding-type": "categorical"},
        "obs/kind/categories": np.array(kinds),
        "obs/kind/codes": np.array([0, 1, 0, 1], "i1"),
    }


PANDAS_TABLE = {
    "df": {"pandas_type": np.bytes_("frame_table")},
    "df/_i_table/index/sortedLR": np.zeros(99),
    "df/table": np.zeros(4, [("index", "i8"), ("values_block_0", "f8", 3)]),
}
MDTRAJ = {"/": {"conventions": "Pande"}, "cell_angles": np.ones((2, 3)), "coordinates": np.ones((2, 4, 3))}
READ_HDF = 'x.h5", "/df").to_csv('


@pytest.mark.parametrize(
    ("objects", "dataset", "words"),
    [
        (matlab_object("table"), "", "MATLAB table, not a matrix of numbers; export it with writetable"),
        (matlab_object("string"), ":/T", "MATLAB string"),
        (matlab_object("categorical"), "", "MATLAB categorical"),
        ({"E": matlab(np.array([0, 3], "u8"), "double", empty=1)}, "", "empty MATLAB array"),
        ({"C": matlab(np.array([[104], [105]], "u2"), "char")}, "", "MATLAB char array"),
        (pandas_frame(blocks=2), "", READ_HDF),
        (pandas_frame(), ":/df", READ_HDF),
        (pandas_frame(), ":/df/axis1", "names the rows or the columns of a pandas frame"),
        (PANDAS_TABLE, "", READ_HDF),
        (anndata(), "", "is an AnnData file; name its matrix"),
        (anndata(), ":/obs/kind", "AnnData categorical"),
        (MDTRAJ, "", "trajectory of MDTraj"),
        ({"a": np.arange(4), "rows": X}, "", 'x.h5:/rows"'),
        ({"v": (X, {"scale_factor": [1, 2, 3]})}, "", "scale_factor or an add_offset that is not one number"),
        ({"v": (X, {"_FillValue": 0.25})}, "", "row 2, column 2 (from 0) is 0.25, which marks a missing value"),
        ({"v": ((X / 10).astype("f4"), {"missing_value": [-1, 0.4]})}, "", "row 3, column 1"),
        ({"v": (X, {"missing_value": "0.25"})}, "", "row 2, column 2 (from 0) is 0.25, which marks a missing value"),
        ({"v": (X, {"_FillValue": np.bytes_(" 4 ")})}, "", "row 3, column 1"),
        ({"v": (X, {"valid_max": "3.5"})}, "", "missing"),
        ({"v": (np.array([1, -(2**31)], "i4"), {"rhdf5-NA.OK": 1})}, "", "marks a missing value"),
        ({"v": np.array([0, 1, 2], h5py.enum_dtype({"FALSE": 0, "TRUE": 1, "NA": 2}))}, "", "marks a missing value"),
    ],
)
def test_what_is_no_table_of_features_is_refused_by_name(tmp_path, objects, dataset, words):
    assert words in refused(tmp_path, job_of(linear(save(tmp_path, objects) + dataset)), BAD_DATA)


def test_a_matlab_object_is_no_list_of_labels(tmp_path):
    job = job_of(linear(np.eye(6)), labels={"train": save(tmp_path, matlab_object("string"))})
    assert "MATLAB string" in refused(tmp_path, job, BAD_DATA)


@pytest.mark.parametrize(
    ("objects", "dataset", "words"),
    [
        (pandas_frame(blocks=2), "df/block0_values", "only those columns of a pandas frame"),
        ({"X": {"OCTAVE_NEW_FORMAT": 1}, "X/value": X}, "X/value", "saved by Octave"),
        ({"v": (X, {"missing_value": "-1, 4"})}, "v", "has a missing_value that is text"),
        ({"v": (X, {"missing_value": -np.arange(1, 10)})}, "v", "too long a list"),
        ({"v": (X, {"valid_range": "0 3"})}, "v", "has a valid_range that is text"),
        ({"matrix": X, "row_attrs": {}, "col_attrs": {}}, "matrix", "Loom file"),
        ({"v": np.array([0, 1], h5py.enum_dtype({"red": 0, "blue": 1}))}, "v", "codes of categories"),
    ],
)
def test_what_may_not_be_the_table_that_was_meant_gets_a_warning(tmp_path, objects, dataset, words):
    assert words in warnings_of(run(tmp_path, job_of(linear(f"{save(tmp_path, objects)}:/{dataset}"))))


def test_packed_values_are_unpacked(tmp_path):
    packed = ((X - 10) * 4).astype("i2"), {"scale_factor": [0.25], "add_offset": [10], "_FillValue": [-999]}
    unsigned = (X * 60).astype("u1").view("i1"), {"_Unsigned": "true", "scale_factor": 1 / 60}
    labels = np.array([2, 4, 2, 4], "i2"), {"scale_factor": 0.25}
    save(tmp_path, {"packed": packed, "unsigned": unsigned, "labels": labels})
    result = run(tmp_path, job_of(linear("x.h5:/packed", test="x.h5:/unsigned"), labels={"train": "x.h5:/labels"}))
    np.testing.assert_allclose([result["train"], result["test"]], [X @ X.T] * 2, rtol=1e-6)
    assert result["labels/train"].tolist() == [0.5, 1, 0.5, 1]


def test_values_outside_the_valid_range_are_missing(tmp_path):
    counts = (X * 4).astype("i2")
    packed = {"scale_factor": 0.25}
    outside = [(X, {"valid_max": 3.5}), (X, {"valid_min": 0.1}), (counts, packed | {"valid_range": np.int16([0, 15])})]
    for variable in outside:
        assert "marks a missing value" in refused(tmp_path, job_of(linear(save(tmp_path, {"v": variable}))), BAD_DATA)
    for variable in [(X, {"valid_range": [0, 4]}), (counts, packed | {"valid_range": [0.0, 4.0]})]:
        np.testing.assert_allclose(run(tmp_path, job_of(linear(save(tmp_path, {"v": variable}))))["train"], X @ X.T)


def netcdf(folder, name, coordinates, rows=4):
    with h5py.File(folder / name, "w") as file:
        variable = file.create_dataset("v", X.shape, "f4", fillvalue=9.96921e36)
        variable[:rows] = X[:rows]
        file["f"] = np.array(coordinates)
        file["f"].make_scale("f" if any(coordinates) else "This is a netCDF dimension but not a netCDF variable.")
        variable.dims[1].attach_scale(file["f"])
    return f"{name}:/v"


def test_what_netcdf_never_wrote_is_missing(tmp_path):
    job = job_of({"kernel": "chi2", "train": netcdf(tmp_path, "x.nc", [0, 0, 0], rows=2)})
    assert "row 2, column 0 (from 0) is 9.96921e+36" in refused(tmp_path, job, BAD_DATA)


def test_what_hdf5_never_wrote_gets_a_warning(tmp_path):
    with h5py.File(tmp_path / "x.h5", "w") as file:
        file.create_dataset("part", X.shape, float, chunks=(3, 3), compression="gzip")[:3] = X[:3]
        file.create_dataset("whole", data=X, chunks=(3, 3), compression="gzip")
    assert "never written" in warnings_of(run(tmp_path, job_of(linear("x.h5:/part"))))
    assert not warnings_of(run(tmp_path, job_of(linear("x.h5:/whole"))))


def test_a_virtual_dataset_needs_its_sources(tmp_path):
    layout = h5py.VirtualLayout(X.shape, float)
    layout[:] = h5py.VirtualSource(save(tmp_path, {"x": X}, "source.h5"), "x", X.shape)
    with h5py.File(tmp_path / "x.h5", "w") as file:
        file.create_virtual_dataset("v", layout)
    np.testing.assert_allclose(run(tmp_path, job_of(linear("x.h5")))["train"], X @ X.T)
    (tmp_path / "source.h5").unlink()
    assert "source in source.h5 cannot be opened" in refused(tmp_path, job_of(linear("x.h5")), NO_INPUT)


@pytest.mark.parametrize(
    "create",
    [
        lambda folder, name, names: save(folder, pandas_frame(names), name) + ":/df/block0_values",
        lambda folder, name, names: save(folder, anndata(names), name) + ":/X",
        netcdf,
    ],
    ids=["pandas", "anndata", "netcdf"],
)
def test_column_names_are_compared_and_can_be_listed(tmp_path, create):
    train, test = create(tmp_path, "a.h5", [b"p", b"q", b"r"]), create(tmp_path, "b.h5", [b"q", b"p", b"r"])
    assert "in another order" in refused(tmp_path, job_of(linear(train, test=test)), BAD_DATA)
    listed = [
        dict(zip(("file", "dataset"), source.split(":"), strict=True), columns=["p", "q"]) for source in (train, test)
    ]
    np.testing.assert_allclose(
        run(tmp_path, job_of(linear(listed[0], test=listed[1])))["test"], X[:, 1::-1] @ X[:, :2].T
    )


def test_a_number_picks_a_column_by_its_place_whatever_its_coordinate(tmp_path):
    netcdf(tmp_path, "x.nc", [1, 2, 3])
    result = run(tmp_path, job_of(linear({"file": "x.nc", "dataset": "v", "columns": "1"})))
    np.testing.assert_allclose(result["train"], np.outer(X[:, 1], X[:, 1]))


def test_labels_whose_codes_stand_for_other_categories_get_a_warning(tmp_path):
    def enumerated(name, **codes):
        return save(tmp_path, {"y": np.array([0, 1, 0, 1], h5py.enum_dtype(codes))}, name)

    def warnings(train, test):
        return warnings_of(run(tmp_path, job_of(linear(X, test=X), labels={"train": train, "test": test})))

    assert "other categories" in warnings(enumerated("a.h5", cat=0, dog=1), enumerated("b.h5", dog=0, cat=1))
    codes = [
        save(tmp_path, anndata(kinds=(b"a", kind)), f"{i}.h5ad") + ":/obs/kind/codes"
        for i, kind in enumerate([b"b", b"c"])
    ]
    assert "other categories" in warnings(*codes)
    assert not warnings(codes[0], codes[0])


def test_indices_from_matlab_get_a_warning(tmp_path):
    job = job_of(linear(X, test=X), test_columns=save(tmp_path, {"sv": matlab(np.array([[1.0, 3]]), "double")}))
    assert "counts from 1" in warnings_of(run(tmp_path, job))


def test_a_part_of_a_scipy_matrix_is_refused(tmp_path):
    scipy.sparse.save_npz(tmp_path / "x.npz", SPARSE)
    with zipfile.ZipFile(tmp_path / "x.npz") as archive:
        archive.extractall(tmp_path)
    assert "only the nonzero values" in refused(tmp_path, job_of(linear("data.npy")), BAD_DATA)


def test_a_second_array_in_an_npy_file_gets_a_warning(tmp_path):
    with open(tmp_path / "x.npy", "wb") as file:
        np.save(file, X)
        np.save(file, X)
    assert "goes on after its array" in json.loads(pairtile("info", tmp_path / "x.npy", "--json").stdout)["warning"]


@pytest.mark.parametrize(
    ("contents", "words"),
    [
        ("# Created by Octave 9.1\n# name: S\n# type: sparse matrix\n# nnz: 2\n1 1 0.5\n2 2 4\n", "Octave"),
        ("water\n\n\n  3  2  0  0  0  0  0  0  0  0999 V2000\n    0.0000    0.0000    0.0000 O   0\n", "SDF or MOL"),
        ("water\n\n\n  3  2  0  0  0  0\n    0.0000    0.0000    0.0000 O   0\nM  END\n$$$$\n", "SDF or MOL"),
        ("@<TRIPOS>MOLECULE\nwater\n3 2\n", "MOL2"),
        (b"X\n\0\0\0\3", "write.csv"),
        (b"CDF\1\0\0\0\0", "nccopy"),
    ],
)
def test_other_formats_are_refused_by_name(tmp_path, contents, words):
    assert words in refused(tmp_path, job_of(linear(write(tmp_path, "x.gz", contents))), BAD_DATA)


@pytest.mark.parametrize("name", ["a.h5", "a.h5:/coordinates", "a.dcd", "a.xtc", "a.trr", "a.nc"])
def test_a_trajectory_is_no_table_of_features(tmp_path, name):
    mdtraj = pytest.importorskip("mdtraj")
    frames = np.arange(24, dtype=np.float32).reshape(2, 4, 3)
    if name.startswith("a.h5"):
        save(tmp_path, {"/": {"conventions": "Pande"}, "coordinates": frames, "time": [0, 1]}, "a.h5")
    else:
        with mdtraj.open(str(tmp_path / name), "w") as file:
            file.write(frames)
    assert 'give it to an "rmsd" job' in refused(tmp_path, job_of(linear(name)), BAD_DATA)


def test_info_reads_a_netcdf_4_table(tmp_path):
    save(tmp_path, {"rows": X}, "x.nc")
    facts = json.loads(pairtile("info", tmp_path / "x.nc", "--json").stdout)
    assert (facts["format"], facts["rows"], facts["columns"]) == ("hdf5", 4, 3)
