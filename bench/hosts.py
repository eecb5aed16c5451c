"""What several ranks cost: the bytes that hosts send each other, and the memory of one host's ranks together."""

import contextlib
import re
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from measuring import ROOT, Row, histograms, mpirun, program, write_job

ITEMS, BINS = 8000, 512
STOPPED = 75  # the exit code at a time limit
SVM = {"labels": {"train": "labels.npy"}, "svm": {"C": 10}}
WORK: dict[str, dict[str, Any]] = {
    "a stored kernel": {},
    "the 10 nearest": {"store": [], "neighbors": {"k": 10}},
    "an SVM with its matrix resident": SVM,
    "an SVM with its rows cached": SVM | {"memory": "64M"},
}


def job_on_rows(folder: Path, **keys: Any) -> Path:
    channels = [{"kernel": "chi2", "train": "rows.npy"}]
    return write_job(folder, {"task": "kernel", "backend": "cpu", "threads": 1, "channels": channels} | keys)


def traffic(folder: Path, peers: bool) -> Iterator[Row]:
    """The hosts share this machine's disk, so what they would send a file server is not counted."""
    rows = histograms(ITEMS, BINS, 0)
    np.save(folder / "rows.npy", rows)
    np.save(folder / "labels.npy", rows[:, :4].argmax(1))
    for work, keys in WORK.items():
        for hosts in (2, 4):
            launcher = [str(ROOT / "scripts" / "on_hosts.sh"), str(hosts), "1", "10gbit"]
            command = [*launcher, program("pairtile"), "run", str(job_on_rows(folder, **keys)), "--overwrite"]
            log = subprocess.run(command, stderr=subprocess.PIPE, text=True, check=True).stderr
            sent = int(re.findall(r"bytes sent between hosts: (\d+)", log)[0])
            yield Row(f"{ITEMS} items × {BINS} bins: {work}", f"{hosts} hosts", sent / 1e6, "MB sent")


def ranks_bytes(launcher: int) -> int:
    """The proportional set size, which counts a page that several processes share once among them."""
    total = 0
    with contextlib.suppress(OSError, IndexError):
        for rank in Path(f"/proc/{launcher}/task/{launcher}/children").read_text().split():
            total += 1024 * int(re.findall(r"Pss: +(\d+)", Path(f"/proc/{rank}/smaps_rollup").read_text())[0])
    return total


def shared_items(folder: Path, peers: bool) -> Iterator[Row]:
    """A few test items against 2 GB of training items, and the first minute of a search among those."""
    np.save(folder / "rows.npy", np.tile(histograms(1000, 4096, 0), (122, 1)))
    np.save(folder / "test.npy", histograms(64, 4096, 1))
    channels = [{"kernel": "chi2", "train": "rows.npy", "test": "test.npy", "gamma": 1e-3}]
    command = [*mpirun(8), "--oversubscribe", program("pairtile"), "run", "--quiet", "--overwrite", "--time-limit=60"]
    for work, keys in {"64 test items": {"store": ["test"]}, "the 10 nearest": WORK["the 10 nearest"]}.items():
        peak = 0
        with subprocess.Popen([*command, job_on_rows(folder, channels=channels, memory="5G", **keys)]) as process:
            while process.poll() is None:
                peak = max(peak, ranks_bytes(process.pid))
                time.sleep(0.05)
        assert process.returncode in (0, STOPPED)
        yield Row(f"8 ranks on one host, 2.0 GB of items, {work}", "all together", peak / 1e9, "GB")
