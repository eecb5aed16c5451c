"""One call's use of the core: its device, the memory that it lends, and its errors, warnings and progress."""

import functools
import os
import re
import sys
import warnings
from contextlib import ExitStack
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import joblib
import numpy as np
from tqdm import tqdm

from ._checks import choice
from ._library import TYPES, Array, ffi, lib

# Work is counted in terms: pairs × values an item. Below these, threads or a GPU take longer to start than they save.
_WORTH_THREADS = 1e6
_WORTH_A_GPU = 5e10
_SMALL_BUDGET_BYTES = 1 << 30  # ample for small work, which would take less time than finding the machine's limit

_BACKENDS = {name: name for name in ("auto", "cuda", "cpu", "reference")}
_ERRORS = {lib.PT_ENOMEM: MemoryError, lib.PT_EUNAVAILABLE: RuntimeError}

_threaded_process: int | None = None


@dataclass
class Resources:
    """What the user lets a call use and show."""

    backend: str = "auto"
    n_jobs: int | None = None
    verbose: bool | int = False
    gpu: int | None = None  # the one that holds the user's arrays

    def backend_for(self, work: float) -> str:
        if choice(self.backend, "backend", _BACKENDS) != "auto":
            return self.backend
        return "auto" if self.gpu is not None or work >= _WORTH_A_GPU else "cpu"

    def threads_for(self, work: float) -> int:
        """0 leaves the choice to the core."""
        global _threaded_process
        if self.n_jobs is not None and (not isinstance(self.n_jobs, Integral) or self.n_jobs == 0):
            raise ValueError(f"n_jobs is {self.n_jobs!r}; it must be None, a count of threads, or -1 for all")
        if work < _WORTH_THREADS or self.n_jobs == 1:
            return 1
        # After a fork, OpenMP would wait for ever for the threads that it had in the parent.
        _threaded_process = _threaded_process or os.getpid()
        if _threaded_process != os.getpid():
            return 1
        if self.n_jobs is None or self.n_jobs == -1:
            return 0
        return int(self.n_jobs if self.n_jobs > 0 else max(1, joblib.cpu_count() + 1 + self.n_jobs))


class Session(ExitStack):
    """A context. What is made through it lives until it ends."""

    def __init__(self, resources: Resources, work: float) -> None:
        super().__init__()
        self.names = {"threads": "n_jobs"}  # what the user calls the things that the core's messages name
        self.warning_class: type[Warning] = UserWarning
        self.interruption: BaseException | None = None
        self.warnings: list[str] = []  # given when the context ends
        self._verbose = resources.verbose
        self._bar: Any = None
        self._kept: list[Any] = []
        self._error = ffi.new("pt_error *")
        backend, threads = resources.backend_for(work), resources.threads_for(work)
        progress = _on_progress if resources.verbose else ffi.NULL
        callbacks = (self._keep(ffi.new_handle(self)), _on_message, progress, _on_stop)
        options = self.options(
            "pt_session_options",
            backend=backend,
            device=resources.gpu,
            threads=threads,
            memory_bytes=_SMALL_BUDGET_BYTES if work < _WORTH_THREADS else None,
            callbacks=callbacks,
        )
        self.callback(self._finish)
        self.handle = self.create("pt_session", lib.pt_session_create, lib.pt_session_destroy, options)

    @property
    def backend(self) -> str:
        return str(ffi.string(lib.pt_session_backend(self.handle)).decode())

    # ---- Calls ----

    def call(self, function: Any, *arguments: Any) -> None:
        """cffi releases the GIL for the call."""
        status = function(*arguments, self._error)
        if self.interruption:
            raise self.interruption
        if status:
            raise _ERRORS.get(status, ValueError)(self._in_users_words(self._error.message))

    def create(self, kind: str, function: Any, destroy: Any, *arguments: Any) -> Any:
        made = ffi.new(f"{kind} **")
        self.callback(lambda: destroy(made[0]))
        self.call(function, *arguments, made)
        return made[0]

    def _in_users_words(self, message: Any) -> str:
        text = ffi.string(message).decode(errors="replace")
        return re.sub(r'"(\w+)"', lambda quoted: self.names.get(quoted[1], quoted[1]), text)

    def _finish(self) -> None:
        self._kept.clear()
        if self._bar is not None:
            self._bar.close()
        for text in self.warnings:
            warn(text, self.warning_class)

    # ---- Arguments ----

    def _keep(self, thing: Any) -> Any:
        self._kept.append(thing)
        return thing

    def pointer(self, array: Array | None) -> Any:
        """To an array with no gaps, of the type that the core expects there."""
        return ffi.NULL if array is None else ffi.cast("void *", self._keep(array).ctypes.data)

    def array(self, array: Array) -> Any:
        strides = ffi.NULL if array.flags.c_contiguous else self._keep(ffi.new("int64_t[]", array.strides))
        fields = (TYPES[array.dtype], array.ndim, array.shape, self.pointer(array), strides)
        return self._keep(ffi.new("pt_array *", fields))

    def options(self, kind: str, **fields: Any) -> Any:
        return self.options_list(kind, [fields])

    def options_list(self, kind: str, structs: list[dict[str, Any]]) -> Any:
        """Structs that start with their size. A field of None keeps its default."""
        size = ffi.sizeof(kind)
        given = [{name: self._field(value) for name, value in s.items() if value is not None} for s in structs]
        return self._keep(ffi.new(f"{kind}[]", [{"size": size, **fields} for fields in given]))

    def _field(self, value: Any) -> Any:
        if isinstance(value, str):
            return self._keep(ffi.new("char[]", value.encode()))
        return self.pointer(value) if isinstance(value, np.ndarray) else value

    # ---- What the core reports ----

    def tell(self, severity: int, message: Any) -> None:
        if severity == lib.PT_WARNING:
            self.warnings.append(self._in_users_words(message))
        elif self._verbose:
            tqdm.write(self._in_users_words(message), file=sys.stderr)

    def show(self, report: Any) -> None:
        label, unit = ffi.string(report.label).decode(), ffi.string(report.unit).decode()
        if self._bar is None:
            self._bar = tqdm(unit_scale=True, desc=label, total=report.total, unit=f" {unit}")
        self._bar.desc, self._bar.unit, self._bar.total, self._bar.n = label, f" {unit}", report.total, report.done
        self._bar.refresh()
        if report.finished:
            self._bar.close()
            self._bar = None


def warn(text: str, category: type[Warning] = UserWarning) -> None:
    """Points at the first caller outside this package."""
    frame, depth = sys._getframe(), 1
    while frame.f_back and frame.f_globals["__name__"].startswith(("pairtile.", "contextlib")):
        frame, depth = frame.f_back, depth + 1
    warnings.warn(text, category, stacklevel=depth)


def _pass_on(_: Any, exception: BaseException, traceback: Any) -> None:
    """Keeps what a callback raised, as Ctrl-C makes it do, to be raised again once the core has stopped."""
    ffi.from_handle(traceback.tb_frame.f_locals["user"]).interruption = exception.with_traceback(traceback)


@ffi.callback("void(void *, pt_severity, const char *)", onerror=_pass_on)  # type: ignore[misc]
def _on_message(user: Any, severity: int, message: Any) -> None:
    ffi.from_handle(user).tell(severity, message)


@ffi.callback("void(void *, const pt_progress_report *)", onerror=_pass_on)  # type: ignore[misc]
def _on_progress(user: Any, report: Any) -> None:
    ffi.from_handle(user).show(report)


@ffi.callback("bool(void *)", error=True, onerror=_pass_on)  # type: ignore[misc]
def _on_stop(user: Any) -> bool:
    """Python runs its signal handlers on entering any function, so this is where Ctrl-C is noticed."""
    return ffi.from_handle(user).interruption is not None


@functools.cache
def backends() -> tuple[str, ...]:
    """The back ends that work here. "cuda" needs a GPU, and nvcc at the time when pairtile was built."""
    try:
        with Session(Resources("cuda"), work=0):
            return ("cuda", "cpu", "reference")
    except RuntimeError:
        return ("cpu", "reference")
