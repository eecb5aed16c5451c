"""A comparison of some items, open in the core, and what can be computed from it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix, issparse

from ._arrays import empty_beside, gpu_address, gpu_of, precision_of, readable, takes_matrices, upload
from ._comparisons import Comparison
from ._library import TYPES, Array, copy_of, ffi, lib
from ._session import Resources, Session

_FEW_ROWS = 8  # against so few, preparing the items for the fast methods takes longer than it saves


@dataclass
class Named:
    """Items, and the argument that they came from."""

    array: Array
    name: str


def _terms_a_pair(items: Array) -> float:
    """About how long a pair takes. An exponential takes as long as 16 terms, and solving for a rotation as 500."""
    values = items.size / items.shape[0]  # those stored, if the items are sparse
    return float(max(16, values) if items.ndim == 2 else 3 * values + 500)


class Problem(Session):
    """The `items` are what is learnt from, and are a matrix's columns. Its rows are the `others`, if there are any."""

    def __init__(
        self,
        comparison: Comparison,
        items: Named,
        others: Named | None,
        resources: Resources,
        *,
        precision: np.dtype[Any] | None = None,
        pairs_a_row: float | None = None,
    ) -> None:
        rows = others or items
        if rows.array.shape[1:] != items.array.shape[1:]:
            raise ValueError(
                f"{rows.name} has {rows.array.shape[1]} {'atoms' if rows.array.ndim == 3 else 'features'}, "
                f"but {items.name} has {items.array.shape[1]}"
            )
        self.shape = (rows.array.shape[0], items.array.shape[0])
        self.precision = precision_of(items.array, rows.array) if precision is None else precision
        self._is_sparse = issparse(items.array) or issparse(rows.array)
        super().__init__(resources, self.shape[0] * (pairs_a_row or self.shape[1]) * _terms_a_pair(items.array))
        self.gpu = (resources.gpu or 0) if self.backend == "cuda" else None
        self.names |= {"items": items.name, "others": rows.name}
        self.comparison = comparison
        try:
            self.columns = self._items(items)
            self.rows = self._items(others) if others else self.columns
            sets = self.columns, self.rows if others else ffi.NULL
            is_thin = others is not None and min(self.shape) <= _FEW_ROWS
            self.problem = comparison.problem(self, *sets, self.precision, is_thin)
        except BaseException:
            self.close()
            raise

    def _items(self, items: Named) -> Any:
        array = self.comparison.items_of(items.array)
        held = lib.PT_FLOAT64 if array.ndim == 3 else TYPES[self.precision]
        try:
            if self._is_sparse:
                create, given = lib.pt_items_create_sparse, [self._csr(array), ffi.NULL]
            else:
                create, given = lib.pt_items_create, [self.array(array)]
            return self.create("pt_items", create, lib.pt_items_destroy, self.handle, *given, held)
        except ValueError as error:
            raise ValueError(f"{items.name}: {error}") from None

    def _csr(self, table: Any) -> Any:
        """Both sets must be of one kind, and it is the dense one that changes."""
        matrix = table if issparse(table) else csr_matrix(table)
        if matrix.dtype.kind != "f" and not matrix.has_canonical_format:
            matrix = matrix.copy()
            matrix.sum_duplicates()  # in the matrix's own type, in which True + True is True
        vectors = (
            readable(np.require(v, requirements=("C", "A")), "it") for v in (matrix.indptr, matrix.indices, matrix.data)
        )
        return ffi.new("pt_csr *", (*matrix.shape, *(self.array(vector)[0] for vector in vectors)))

    def settled(self) -> Comparison:
        return self.comparison.settled(self, self.problem)

    def matrix(self, out: Any = None, beside: Any = None) -> Any:
        """In `out`, or in a new array: on the GPU of the array `beside`, if it is on one."""
        if out is None:
            on_gpu = takes_matrices(beside)
            out = empty_beside(beside, self.shape, self.precision) if on_gpu else np.empty(self.shape, self.precision)
        if isinstance(out, np.ndarray):
            if out.dtype in TYPES and out.flags.aligned:
                self._fill(self.array(out))
            else:
                out[...] = self.matrix()
        elif gpu_of(out) == self.gpu and (address := gpu_address(out, self.precision)):
            fields = {"type": TYPES[self.precision], "axes": 2, "shape": self.shape, "on_gpu": True}
            self._fill(ffi.new("pt_array *", fields | {"data": ffi.cast("void *", address)}))
        else:
            upload(self.matrix(), out)
        return out

    def _fill(self, matrix: Any) -> None:
        self.call(lib.pt_matrix_compute, self.problem, self.rows, self.columns, matrix)

    def neighbors(self, **options: Any) -> tuple[Array, Array, Array]:
        """Distances, indices, and with a cutoff, where each row's start."""
        given = (self.problem, self.rows, self.columns, self.options("pt_neighbor_options", **options))
        found = self.create("pt_neighbors", lib.pt_neighbors_find, lib.pt_neighbors_free, *given)
        return copy_of(found.distance), copy_of(found.index), copy_of(found.indptr)


class Precomputed(Session):
    """A kernel that the user has computed: among the items, or else of other rows with them."""

    def __init__(self, matrix: Array, resources: Resources, *, is_square: bool) -> None:
        if issparse(matrix):
            raise ValueError("X is sparse; a precomputed kernel must be dense")
        if resources.backend == "auto":
            resources.backend = "cpu"
        super().__init__(resources, work=100 * matrix.size)
        self.names |= {"matrix": "X"}
        sets = ffi.new("const pt_items *[2]")
        given = self.array(np.require(matrix, precision_of(matrix), "A")), sets, ffi.NULL if is_square else sets + 1
        try:
            self.problem = self.create(
                "pt_problem", lib.pt_precomputed_problem_create, lib.pt_problem_destroy, self.handle, *given
            )
        except BaseException:
            self.close()
            raise
        self.rows = sets[0 if is_square else 1]
