"""A rank's peak memory, beside its budget and the dry run's figure."""

import re
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from analysis import make_frames
from measuring import Row, histograms, program, write_job

MIB = 1 << 20
K = {"neighbors": {"k": 200}}
KCENTERS = {"clusters": {"method": "kcenters", "k": 100}}
TUNE = {"tune": {"batch": 2400, "steps": 2}, "labels": {"train": "labels.npy"}}
MAP = {"map": {"landmarks": 1800}}

# What is asked for, of which items, and the budget in MiB.
WORK: list[tuple[str, str, dict[str, Any], int]] = [
    ("the stored matrix", "rows", {"store": ["train"]}, 256),
    ("200 neighbours", "rows", K, 256),
    ("neighbours within a cutoff", "rows", {"neighbors": {"cutoff": 0.94}}, 256),
    ("k-centers", "rows", KCENTERS, 256),
    ("a map of 1800 landmarks", "rows", MAP, 256),
    ("tune", "rows", TUNE, 256),
    ("neighbours, k-centers and the map", "rows", K | KCENTERS | MAP, 256),
    ("the stored matrix", "rows", {"store": ["train"]}, 4096),
    ("tune and neighbours", "rows", TUNE | K, 4096),
    ("GROMOS and neighbours", "frames", {"clusters": {"method": "gromos", "cutoff": 2}} | K, 256),
    ("k-centers", "frames", KCENTERS, 4096),
    ("the map", "frames", MAP, 4096),
]


def make_inputs(folder: Path) -> dict[str, tuple[str, dict[str, Any]]]:
    np.save(folder / "rows.npy", histograms(12_000, 2000, 0))
    np.save(folder / "labels.npy", np.arange(12_000) % 3)
    make_frames(folder / "frames.npy", 30_000)
    return {
        "rows": ("12,000 × 2000 bins", {"task": "kernel", "channels": [{"kernel": "chi2", "train": "rows.npy"}]}),
        "frames": ("30,000 frames", {"task": "rmsd", "trajectories": "frames.npy"}),
    }


def forecast_mib(job: Path) -> float:
    printed = subprocess.check_output([program("pairtile"), "run", job, "--dry-run"], text=True)
    size, unit = re.findall(r"about ([\d.]+) (.)iB a rank", printed)[0]
    return float(size) * 1024.0 ** "MGT".index(unit)


def on_cpu(folder: Path, peers: bool) -> Iterator[Row]:
    """GNU time measures the peak, as a child of this script would start with the script's own."""
    inputs = make_inputs(folder)
    for work, items, keys, budget in WORK:
        title, task = inputs[items]
        job = write_job(folder, task | {"backend": "cpu", "store": [], "memory": budget * MIB} | keys)
        command = ["time", "--format=%M", program("pairtile"), "run", str(job), "--overwrite", "--quiet"]
        *warnings, peak_kib = subprocess.run(command, stderr=subprocess.PIPE, text=True, check=True).stderr.splitlines()
        note = f"the dry run says {forecast_mib(job):.0f} MiB" + "; it warned" * ('"memory"' in "".join(warnings))
        yield Row(f"{title}: {work}", f"memory {budget}M", int(peak_kib) / 1024, "MiB", note=note)


def used_mib() -> int:
    query = ["nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader,nounits"]
    return int(subprocess.check_output(query).split()[0])


def peak_on_gpu(job: Path) -> int:
    peak = 0
    with subprocess.Popen([program("pairtile"), "run", job, "--overwrite", "--quiet"]) as process:
        while process.poll() is None:
            peak = max(peak, used_mib())
            time.sleep(0.01)
    assert process.returncode == 0
    return peak


def on_gpu(folder: Path, peers: bool) -> Iterator[Row]:
    """As nvidia-smi sees it, some twenty times a second. CUDA's own is the peak of the same job on 2000 frames."""
    keys = {"backend": "cuda", "store": [], "device_memory": "512M", "neighbors": {"k": 50}} | KCENTERS | MAP
    peaks = []
    for count in (2000, 150_000):
        make_frames(folder / "frames.npy", count)
        peaks.append(peak_on_gpu(write_job(folder, {"task": "rmsd", "trajectories": "frames.npy"} | keys)))
    work = "150,000 frames: neighbours, k-centers and the map"
    yield Row(work, "device_memory 512M", peaks[1], "MiB", note=f"{peaks[0]} MiB with 2000 frames")
