"""Results that the first release wrote, complete and partial. Every later one must open, verify and resume them."""

import shutil

import numpy as np
import pytest
from support import ROOT, pairtile, read_result

FOLDER = ROOT / "tests" / "format1"


def check_kernel(result):
    rows = np.array([[i + 1, 9 - i] for i in range(9)])
    distance = ((rows[:, None] - rows) ** 2 / (rows[:, None] + rows)).sum(axis=2)
    np.testing.assert_allclose(result["train"], np.exp(-distance * 72 / distance.sum()), atol=1e-5)
    assert result["neighbors/train/index"][0].tolist() == [1, 2]
    assert result["labels/train"][1] == b"odd"


def check_rmsd(result):
    np.testing.assert_allclose(result["rmsd"], abs(np.arange(5)[:, None] - np.arange(5)) / 2, atol=1e-5)


@pytest.mark.parametrize("name", sorted(path.name for path in FOLDER.glob("*.h5")))
def test_opens_verifies_and_resumes(tmp_path, name):
    task = name.split(".")[0]
    shutil.copytree(FOLDER, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.h5"))
    partial = ".stop" in name
    kept = shutil.copy(FOLDER / name, tmp_path / (f"{task}.h5.partial" if partial else name))
    pairtile("info", kept)
    pairtile("verify", kept)
    assert ("resuming" if partial else "nothing to do") in pairtile("run", tmp_path / f"{task}.json").stderr
    pairtile("verify", tmp_path / f"{task}.h5")
    {"kernel": check_kernel, "rmsd": check_rmsd}[task](read_result(tmp_path / f"{task}.h5"))
