"""The core library, and arrays as it describes them."""

import ctypes
import importlib.util
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._declarations import ffi

Array = NDArray[Any]


def _load() -> Any:
    # Importing scipy_openblas32 would make its symbols global, and SciPy would then call them in place of its own.
    blas = importlib.util.find_spec("scipy_openblas32")
    if blas is None or blas.origin is None:
        raise ImportError("pairtile needs the scipy-openblas32 package")
    ctypes.CDLL(str(Path(blas.origin).with_name("lib") / "libscipy_openblas.so"), ctypes.RTLD_LOCAL)
    # OpenMP's threads outlive the interpreter, so the library is never unloaded.
    return ffi.dlopen(str(Path(__file__).with_name("libpairtile_core.so")), ffi.RTLD_NOW | ffi.RTLD_NODELETE)


lib = _load()

TYPES: dict[np.dtype[Any], int] = {
    np.dtype(name): getattr(lib, f"PT_{name.upper()}")
    for name in ("uint8", "int32", "int64", "uint64", "float32", "float64")
}
_DTYPES = {code: dtype for dtype, code in TYPES.items()}


def copy_of(array: Any) -> Array:
    """A pt_array of the core's, as a NumPy array. One that is absent or empty has no values."""
    dtype, shape = _DTYPES[array.type], list(array.shape[0 : array.axes])
    copy = np.empty(shape if array.data or 0 in shape else 0, dtype)
    ffi.memmove(copy, array.data, copy.nbytes)
    return copy


__all__ = ["TYPES", "Array", "copy_of", "ffi", "lib"]
