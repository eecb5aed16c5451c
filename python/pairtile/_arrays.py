"""Users' arrays, from NumPy, PyTorch, CuPy and whatever else speaks DLPack, and the matrices that go back to them."""

import sys
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.utils import check_array

from ._library import TYPES, Array

_CUDA_MEMORY = (2, 13)  # DLPack's kDLCUDA and kDLCUDAManaged


def gpu_of(array: Any) -> int | None:
    if isinstance(array, np.ndarray) or not hasattr(array, "__dlpack_device__"):
        return None
    kind, number = array.__dlpack_device__()
    return int(number) if kind in _CUDA_MEMORY else None


def is_from(array: Any, package: str, kind: str) -> bool:
    """isinstance(), for a package that may not be installed and is never imported here."""
    return package in sys.modules and isinstance(array, getattr(sys.modules[package], kind))


def on_host(array: Any) -> Any:
    """A foreign array as NumPy's; anything else as it is. The core needs even a GPU's items on the host."""
    if isinstance(array, np.ndarray) or not hasattr(array, "__dlpack_device__") or hasattr(array, "to_numpy"):
        return array
    if is_from(array, "torch", "Tensor"):
        lacks_type = array.is_floating_point() and array.element_size() < 4  # NumPy has no bfloat16
        array = (array.float() if lacks_type else array).detach().cpu()
    return np.from_dlpack(array) if gpu_of(array) is None else np.from_dlpack(array, device="cpu")


def readable(array: Array, name: str) -> Array:
    """The array itself if the core reads its type, and else a copy that it does."""
    if array.dtype in TYPES or issparse(array):
        return array
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{name} holds {array.dtype}; it must hold real numbers")
    return array.astype(np.float32 if array.dtype.kind == "f" and array.itemsize <= 4 else np.float64)


def is_plain_table(array: Any) -> bool:
    """Whether scikit-learn's checks, which can take longer than small work does, would let it pass."""
    return type(array) is np.ndarray and array.ndim == 2 and array.size > 0 and array.dtype in TYPES


def check_unmasked(array: Any, name: str) -> None:
    if isinstance(array, np.ma.MaskedArray) and array.mask.any():
        raise ValueError(f"{name} has masked values; fill them in, or leave their rows out")


def as_table(array: Any, name: str) -> Array:
    """Items × features: an array, or a CSR matrix. The core checks the values."""
    if is_plain_table(array):
        return array  # type: ignore[no-any-return]
    check_unmasked(array, name)
    try:
        return readable(
            check_array(on_host(array), accept_sparse="csr", ensure_all_finite=False, input_name=name), name
        )
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None


def column_names(table: Any) -> Any:
    """A data frame's, if they are all text; else None."""
    names = list(getattr(table, "columns", ()))
    return names if names and all(isinstance(name, str) for name in names) else None


def as_vector(values: Any, name: str, length: int, each: str) -> Array:
    """One finite number, 0 or more, for each item or atom."""
    try:
        vector = np.ascontiguousarray(on_host(values), np.float64)
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None
    if vector.shape != (length,):
        raise ValueError(f"{name} has shape {vector.shape}; it must have one number for each of {length} {each}")
    if not np.all(np.isfinite(vector) & (vector >= 0)):
        raise ValueError(f"{name} must hold finite numbers of 0 or more")
    if not vector.any():
        raise ValueError(f"{name} is all zero; at least one weight must be above zero")
    return vector


def precision_of(*arrays: Any) -> np.dtype[Any]:
    """As in scikit-learn: float32 if all are, and else float64."""
    return np.dtype(np.float32 if all(a is None or a.dtype == np.float32 for a in arrays) else np.float64)


def as_output(out: Any, shape: tuple[int, ...], inputs: tuple[Array, ...]) -> Any:
    """What a result can be written to: `out` itself, or NumPy's view of it."""
    is_tensor = is_from(out, "torch", "Tensor")
    target = out.numpy() if is_tensor and gpu_of(out) is None else out
    if not (target.flags.writeable if isinstance(target, np.ndarray) else takes_matrices(target)):
        raise ValueError("out must be a writable array of NumPy, PyTorch or CuPy")
    if tuple(out.shape) != shape or not (out.is_floating_point() if is_tensor else out.dtype.kind == "f"):
        raise ValueError(f"out is {tuple(out.shape)} of {out.dtype}; it must be {shape} of floats")
    if isinstance(target, np.ndarray) and any(np.may_share_memory(target, a) for a in inputs if not issparse(a)):
        raise ValueError("out overlaps an input; give it an array of its own")
    return target


# ---- Matrices on a GPU ----


def takes_matrices(array: Any) -> bool:
    """Whether it is on a GPU, and of a library whose arrays may be written to."""
    return gpu_of(array) is not None and (is_from(array, "torch", "Tensor") or is_from(array, "cupy", "ndarray"))


def empty_beside(array: Any, shape: tuple[int, int], dtype: np.dtype[Any]) -> Any:
    if is_from(array, "torch", "Tensor"):
        return array.new_empty(shape, dtype=getattr(sys.modules["torch"], dtype.name))
    with array.device:
        return sys.modules["cupy"].empty(shape, dtype)


def gpu_address(matrix: Any, dtype: np.dtype[Any]) -> int | None:
    """Where the core may write this matrix from now on, or None if it has gaps or another type."""
    layout = matrix.__cuda_array_interface__
    if layout["typestr"] != dtype.str or layout.get("strides") is not None:
        return None
    on_host(matrix[0, :1])  # which waits for the work that its library has queued on this memory
    return int(layout["data"][0])


def upload(values: Array, matrix: Any) -> None:
    if is_from(matrix, "torch", "Tensor"):
        matrix.copy_(sys.modules["torch"].from_numpy(values))
    else:
        with matrix.device:
            matrix[...] = sys.modules["cupy"].asarray(values)
