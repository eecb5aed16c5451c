"""Kernel arithmetic on a GPU, beside PyTorch and JAX: 8192 × 8192 pairs of 4096 bins, inputs already on the device.

The two sides are different rows, so symmetry helps nobody. A term is one bin of one pair.
"""

import json
import os
import subprocess
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from measuring import Row, histograms, program, seconds_of, worst_error, write_job
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import additive_chi2_kernel

ITEMS, BINS, CHECKED = 8192, 4096, 32
TERMS = ITEMS * ITEMS * BINS
GAMMAS = {"chi2": 1 / 1200, "rbf": 1 / 850, "laplacian": 1 / 1400}  # near 1 / the mean distance
UNIT = "terms/s"
TORCH_AUTOTUNE = "max-autotune-no-cudagraphs"  # it runs a call hundreds of times, so it gets a small one

# For each multiprocessor and clock: 128 instructions, of which 64 may be integer differences and 16 reciprocals.
TERMS_A_CLOCK = {
    "chi2": (128 / 3, "three instructions a term"),
    "intersection": (64, "one half-rate instruction a term"),
    "laplacian": (64, "one half-rate instruction a term"),
}


def exact(kernel: str, x: Any, y: Any) -> Any:
    if kernel == "intersection":
        return np.array([np.minimum(row, y).sum(axis=1) for row in x])
    if kernel == "chi2":
        return np.exp(GAMMAS[kernel] * additive_chi2_kernel(x, y))
    return np.exp(-GAMMAS[kernel] * cdist(x, y, "sqeuclidean" if kernel == "rbf" else "cityblock"))


def ours(folder: Path, kernel: str, **settings: float | str) -> Row:
    channel: dict[str, Any] = {"kernel": kernel, "train": "y.npy", "test": "x.npy"}
    if kernel in GAMMAS:
        channel["gamma"] = GAMMAS[kernel]
    job = write_job(folder, {"task": "kernel", "backend": "cuda", "channels": [channel], **settings})
    result = json.loads(subprocess.check_output([program("bench_kernel"), job]))
    who = ", ".join(["pairtile", *(f"{key} {value}" for key, value in settings.items())])
    return Row(f"GPU {kernel}", who, result["terms_per_s"], UNIT, result["error"], result["method"])


def chi2_distances(library: Any, x: Any, y: Any) -> Any:
    """In PyTorch or JAX, whose compilers fuse it into one kernel. Adding a tiny value is faster than testing for 0."""
    return library.sum((x[:, None] - y) ** 2 / (x[:, None] + y + 1e-30), -1)


def fused_forms(library: Any) -> dict[str, Callable[[Any, Any], Any]]:
    return {
        "chi2": lambda x, y: library.exp(-GAMMAS["chi2"] * chi2_distances(library, x, y)),
        "intersection": lambda x, y: library.sum(library.minimum(x[:, None], y), -1),
    }


def peer(kernel: str, who: str, form: Callable[[Any, Any], Any], x: Any, y: Any, blocks: Sequence[int]) -> Row:
    """At the best of some numbers of rows a call. Reading the last block's corner waits for the device."""

    def seconds(block: int) -> float:
        def compute() -> None:
            parts = [form(x[first : first + block], y) for first in range(0, ITEMS, block)]
            parts[-1][:1, :1].tolist()

        return seconds_of(compute, 3)  # the first also compiles

    best_s, block = min((seconds(block), block) for block in blocks)
    got = form(x[:block], y)[:CHECKED, :CHECKED].tolist()
    want = exact(kernel, np.array(x[:CHECKED].tolist()), np.array(y[:CHECKED].tolist()))
    return Row(f"GPU {kernel}", who, TERMS / best_s, UNIT, worst_error(got, want), f"{block} rows a call")


def torch_rows(x: Any, y: Any) -> Iterator[Row]:
    import torch

    a, b = torch.from_numpy(x).cuda(), torch.from_numpy(y).cuda()

    def rbf_by_gemm(a: Any, b: Any) -> Any:
        squares = torch.addmm((a * a).sum(1, keepdim=True) + (b * b).sum(1), a, b.T, alpha=-2)
        return squares.clamp_(min=0).mul_(-GAMMAS["rbf"]).exp_()

    def laplacian(a: Any, b: Any) -> Any:
        return torch.cdist(a, b, p=1).mul_(-GAMMAS["laplacian"]).exp_()

    for kernel, form in fused_forms(torch).items():
        plain = peer(kernel, "torch.compile", torch.compile(form, dynamic=False), a, b, [256, ITEMS])
        tuned = peer(kernel, "torch.compile", torch.compile(form, dynamic=False, mode=TORCH_AUTOTUNE), a, b, [256])
        tuned.note += ", autotuned"
        yield max(plain, tuned, key=lambda row: row.value)
    yield peer("rbf", "PyTorch, float32 GEMM", rbf_by_gemm, a, b, [ITEMS])
    yield peer("laplacian", "torch.cdist", laplacian, a, b, [ITEMS])

    clock = subprocess.check_output(["nvidia-smi", "-i", "0", "--query-gpu=clocks.max.sm", "--format=csv,noheader"])
    clocks_per_s = torch.cuda.get_device_properties(0).multi_processor_count * float(clock.split()[0]) * 1e6
    for kernel, (terms, why) in TERMS_A_CLOCK.items():
        yield Row(f"GPU {kernel}", "the chip's limit", terms * clocks_per_s, UNIT, note=why)


def jax_rows(x: Any, y: Any) -> Iterator[Row]:
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    import jax

    for kernel, form in fused_forms(jax.numpy).items():
        yield peer(kernel, "JAX", jax.jit(form), jax.device_put(x), jax.device_put(y), [256, 1024])


def measure(folder: Path, peers: bool) -> Iterator[Row]:
    x, y = histograms(ITEMS, BINS, 1), histograms(ITEMS, BINS, 2)
    np.save(folder / "x.npy", x)
    np.save(folder / "y.npy", y)
    for kernel in ("chi2", "intersection", "rbf", "laplacian"):
        yield ours(folder, kernel)
    yield ours(folder, "chi2", tolerance=1e-3)
    yield ours(folder, "chi2", precision="float64")
    yield ours(folder, "rbf", tolerance=1e-3)
    if peers:
        yield from torch_rows(x, y)
        yield from jax_rows(x, y)
