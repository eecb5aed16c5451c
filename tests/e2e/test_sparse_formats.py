"""Sparse matrices as SciPy, Matrix Market, AnnData, 10x Genomics and MATLAB save them."""

import json
import zipfile

import h5py
import numpy as np
import pytest
import scipy.io
from scipy import sparse
from support import pairtile, refused, run
from table_jobs import BAD_DATA, job_of, linear, warnings_of, write

X = np.array([[0.5, 0, 2], [0, 0, 0], [2, -2, 0.25], [1, 4, 0]])
CSR, CSC = sparse.csr_matrix(X), sparse.csc_matrix(X)
BANNER = "%%MatrixMarket matrix coordinate real general\n"


def assert_read_as(folder, sources):
    """Each source is a channel's training file, and with the identity as test rows the kernel shows its values."""
    for source, want in sources:
        result = run(folder, job_of(linear(source, test=np.eye(want.shape[1]))))
        np.testing.assert_array_equal(result["test"].T, want, str(source))
    return result


def npz(folder, name, matrix, **keys):
    sparse.save_npz(folder / name, matrix, **keys)
    return name


def raw_npz(folder, **changes):
    arrays = {"format": b"csr", "shape": CSR.shape, "data": CSR.data, "indices": CSR.indices, "indptr": CSR.indptr}
    np.savez(folder / "x.npz", **arrays | changes)
    return "x.npz"


def group(folder, name, path, datasets, **attributes):
    with h5py.File(folder / name, "a") as file:
        file.require_group(path).attrs.update(attributes)
        for key, values in datasets.items():
            file[path].create_dataset(key, data=values, compression="gzip")
    return name


def parts(matrix):
    return {"data": matrix.data, "indices": matrix.indices, "indptr": matrix.indptr}


def anndata(folder, name, matrix, genes=(b"a", b"b", b"c")):
    group(folder, name, "obs", {})
    group(folder, name, "var", {"_index": np.array(genes)}, _index="_index")
    return group(folder, name, "X", parts(matrix), shape=matrix.shape, **{"encoding-type": f"{matrix.format}_matrix"})


def test_scipy_archives(tmp_path):
    untidy = sparse.csr_matrix(([1, 5, 0, -2, 7], [2, 0, 1, 0, 1], [0, 4, 5]), (2, 3))
    logical = sparse.coo_matrix(([True, True], ([0, 0], [1, 1])), (2, 2))
    sources = [
        (npz(tmp_path, "csc.npz", CSC, compressed=False), X),
        ({"file": npz(tmp_path, "coo.npz", sparse.coo_array(X.T.astype("f4"))), "transpose": True}, X),
        (npz(tmp_path, "untidy.npz", untidy), untidy.toarray()),
        (npz(tmp_path, "logical.npz", logical), logical.toarray()),
        (raw_npz(tmp_path, format="csr", indices=CSR.indices.astype(">i8")), X),
    ]
    assert_read_as(tmp_path, sources)
    facts = json.loads(pairtile("info", tmp_path / "csc.npz", "--json").stdout)
    assert [facts[key] for key in ("format", "rows", "columns", "nonzeros")] == ["npz", 4, 3, 7]


def test_an_archive_with_the_records_of_a_large_one(tmp_path, monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 50)
    assert_read_as(tmp_path, [(npz(tmp_path, "x.npz", CSR), X)])


def test_matrix_market_files(tmp_path):
    def written(name, matrix, **keys):
        scipy.io.mmwrite(tmp_path / name, matrix, **keys)
        return name

    square = X[1:] - X[1:].T
    typed = "\ufeff" + BANNER.upper() + "% note\n\n 2\t2 3 \n1 2 1e0\n\n2 1 -3\n1 2 .5\n"
    sources = [
        (written("general.mtx", CSR), X),
        (written("skew.mtx", sparse.coo_matrix(square), symmetry="skew-symmetric"), square),
        (written("pattern.mtx", sparse.coo_matrix(square != 0), field="pattern", symmetry="symmetric"), square != 0),
        (written("array.mtx", X), X),
        (written("half.mtx", square, symmetry="skew-symmetric"), square),
        (write(tmp_path, "typed.txt.gz", typed.replace("\n", "\r\n")), np.array([[0, 1.5], [-3, 0]])),
    ]
    assert_read_as(tmp_path, sources)


def test_anndata_gives_its_columns_names(tmp_path):
    rows = anndata(tmp_path, "rows.h5ad", CSR)
    assert_read_as(tmp_path, [(anndata(tmp_path, "columns.h5ad", CSC) + ":/X", X)])
    assert_read_as(tmp_path, [({"file": rows, "columns": ["c", "a"]}, X[:, [2, 0]])])
    other = anndata(tmp_path, "other.h5ad", CSR, (b"b", b"a", b"c"))
    assert "in another order" in refused(tmp_path, job_of(linear(rows, test=other)), BAD_DATA)
    assert 'name all of it, as in "' in refused(tmp_path, job_of(linear(rows + ":/X/data")), BAD_DATA)


def test_matlab_and_10x_warn_until_told_which_way_round(tmp_path):
    vectors = {"data": CSC.data, "ir": CSC.indices.astype("u8"), "jc": CSC.indptr.astype("u8")}
    matlab = group(tmp_path, "x.mat", "S", vectors, MATLAB_sparse=np.uint64(4), MATLAB_class=np.bytes_("double"))
    cells = group(tmp_path, "x.h5", "matrix", parts(CSR) | {"shape": [3, 4], "barcodes": np.arange(4)})
    for file, unsaid in (matlab, X), (cells, X.T):
        assert '"transpose"' in warnings_of(assert_read_as(tmp_path, [(file, unsaid)]))
        assert not warnings_of(assert_read_as(tmp_path, [({"file": file, "transpose": True}, X)]))
    assert_read_as(tmp_path, [({"file": matlab, "dataset": "S", "transpose": False}, X.T)])


def flipped(folder):
    contents = (folder / npz(folder, "x.npz", CSR, compressed=False)).read_bytes()
    return write(folder, "x.npz", contents.replace(np.float64(0.25).tobytes(), np.float64(0.75).tobytes()))


def unwritten(folder):
    group(folder, "x.h5", "X", {"indptr": [0, 2**40]}, shape=(1, 5))
    with h5py.File(folder / "x.h5", "a") as file:
        for name in "data", "indices":
            file["X"].create_dataset(name, (2**40,), "i4", chunks=(2**20,))
    return "x.h5"


DAMAGED = {
    "must rise from 0": lambda folder: raw_npz(folder, indptr=[0, 5, 2, 5, 7]),
    "to the 7 values": lambda folder: raw_npz(folder, indptr=[0, 2, 2, 5, 2**40]),
    "need one more": lambda folder: raw_npz(folder, shape=[2**31 - 1, 3]),
    "there are 2 columns": lambda folder: raw_npz(folder, shape=[4, 2]),
    "at most 2147483647": lambda folder: raw_npz(folder, shape=[4, 2**31]),
    "save its tocsr()": lambda folder: npz(folder, "x.npz", CSR.todia()),
    "truncated or damaged archive": lambda folder: write(
        folder, "x.npz", (folder / raw_npz(folder)).read_bytes()[:700]
    ),
    "truncated or damaged;": flipped,
    "declares 1e+15 values but lists 1": lambda folder: write(folder, "x.mtx", BANNER + f"2 2 {10**15}\n1 1 1\n"),
    "nearly all would be empty": lambda folder: write(folder, "x.mtx", BANNER + f"{2 * 10**9} 2 1\n1 1 1\n"),
    "line 3 has the column 0": lambda folder: write(folder, "x.mtx", BANNER + "2 2 1\n1 0 1\n"),
    "must be 3 numbers": lambda folder: write(folder, "x.mtx", BANNER + "2 2 1\n1 1 0,5\n"),
    "real numbers": lambda folder: write(folder, "x.mtx", BANNER.replace("real", "complex") + "1 1 1\n1 1 1 1\n"),
    "row 1, column 0 (from 0) is NaN": lambda folder: write(folder, "x.mtx", BANNER + "2 2 1\n2 1 nan\n"),
    "does not say its shape": lambda folder: group(folder, "x.h5", "X", parts(CSR)),
    "by rows or by columns": lambda folder: group(folder, "x.h5", "X", parts(CSR[1:]), shape=(3, 3)),
    "never written": unwritten,
}


@pytest.mark.parametrize("words", DAMAGED)
def test_what_is_damaged_or_unclear_is_refused(tmp_path, words):
    assert words in refused(tmp_path, job_of(linear(DAMAGED[words](tmp_path))), BAD_DATA)
