"""A whole run that the disk bounds, beside a plain write and sync of as many bytes. Use it to try a file system."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from measuring import histograms, mpirun, plain_write_seconds, run_job, write_job


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", default=".", help="on the disk to measure")
    parser.add_argument("--items", type=int, default=30000)
    parser.add_argument("--ranks", type=int, default=1)
    parser.add_argument("--io", default="collective", choices=["collective", "independent"])
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory(dir=options.folder) as name:
        folder, size = Path(name), 4 * options.items**2
        np.save(folder / "rows.npy", histograms(options.items, 8, 0))
        channels = [{"kernel": "intersection", "train": "rows.npy"}]
        job = write_job(folder, {"task": "kernel", "channels": channels, "io": options.io})
        for _ in range(options.repeats):
            run = run_job(job, launcher=mpirun(options.ranks))
            (folder / "result.h5").unlink()
            plain_s = plain_write_seconds(folder, size)
            print(f"{size / 1e9:.1f} GB: pairtile {run.seconds:.2f} s, plain write {plain_s:.2f} s ({run.stages})")


if __name__ == "__main__":
    main()
