"""A whole run that the disk bounds, beside a plain write and sync of as many bytes to the same folder."""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import h5py
import numpy as np

BLOCK_BYTES = 16 << 20


def time_plain_write(path: Path, size: int) -> float:
    block = os.urandom(BLOCK_BYTES)
    start = time.perf_counter()
    with open(path, "wb", buffering=0) as file:
        for _ in range(0, size, BLOCK_BYTES):
            file.write(block)
        os.fsync(file.fileno())
    return time.perf_counter() - start


def remove(path: Path) -> None:
    path.unlink()
    os.sync()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default=str(Path(__file__).resolve().parents[1] / "build" / "pairtile"))
    parser.add_argument("--folder", default=".", help="on the disk to measure")
    parser.add_argument("--items", type=int, default=30000)
    parser.add_argument("--bins", type=int, default=8)
    parser.add_argument("--ranks", type=int, default=1)
    parser.add_argument("--io", default="collective", choices=["collective", "independent"])
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()

    launcher = ["mpirun", "-n", str(options.ranks), "--bind-to", "none"] if options.ranks > 1 else []
    ratios = []
    with tempfile.TemporaryDirectory(dir=options.folder) as name:
        folder = Path(name)
        np.save(folder / "rows.npy", np.random.default_rng(0).random((options.items, options.bins), np.float32))
        channels = [{"kernel": "intersection", "train": "rows.npy"}]
        job = {"task": "kernel", "channels": channels, "io": options.io, "output": "result.h5"}
        (folder / "job.json").write_text(json.dumps(job))
        for _ in range(options.repeats):
            start = time.perf_counter()
            subprocess.run([*launcher, options.program, "run", str(folder / "job.json"), "--quiet"], check=True)
            run_s = time.perf_counter() - start
            with h5py.File(folder / "result.h5") as file:
                size = file["train"].nbytes
                stages = zip(file["times/stage"].asstr(), file["times/seconds"], strict=True)
                by_stage = ", ".join(f"{stage} {seconds:.2f}" for stage, seconds in stages)
            remove(folder / "result.h5")
            plain_s = time_plain_write(folder / "plain", size)
            remove(folder / "plain")
            ratios.append(run_s / plain_s)
            print(f"{size / 1e9:.1f} GB: pairtile {run_s:.2f} s, plain write {plain_s:.2f} s ({by_stage})")
    print(f"median ratio {statistics.median(ratios):.2f}")


if __name__ == "__main__":
    main()
