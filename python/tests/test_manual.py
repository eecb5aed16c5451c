"""The examples in the README and in docs/python.md, run as they are written."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import load_digits

import pairtile

ROOT = Path(__file__).resolve().parents[2]

pytestmark = pytest.mark.skipif("PAIRTILE" not in os.environ, reason="needs the batch program in $PAIRTILE")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


def run_page(page, folder):
    """Returns the lines that the page's Python prints."""
    code = "\n".join(blocks(page, "python"))
    path = os.pathsep.join([os.path.dirname(os.environ["PAIRTILE"]), os.environ["PATH"]])
    options = {"cwd": folder, "env": os.environ | {"PATH": path}, "text": True, "timeout": 300}
    return subprocess.check_output([sys.executable, "-W", "error::UserWarning", "-c", code], **options).splitlines()


def test_the_readme_s_python_and_its_job_agree(tmp_path):
    accuracy = float(run_page("README.md", tmp_path)[-1])
    X, y = load_digits(return_X_y=True)
    np.save(tmp_path / "X.npy", X[:1500])
    np.save(tmp_path / "y.npy", y[:1500])
    (tmp_path / "job.json").write_text(blocks("README.md", "json")[0])
    subprocess.run([os.environ["PAIRTILE"], "run", tmp_path / "job.json"], check=True)
    with pairtile.open(tmp_path / "model.h5") as result:
        assert result.model.score(X[1500:], y[1500:]) == accuracy > 0.9


def test_the_python_page(tmp_path):
    make_frames = [sys.executable, ROOT / "scripts" / "make_trajectory.py", tmp_path / "data", "--frames", "600"]
    subprocess.run(make_frames, check=True)
    plain, searched, states, from_the_job = run_page("docs/python.md", tmp_path)
    assert min(float(line.split()[-1]) for line in (plain, searched, from_the_job)) > 0.9
    assert len(states.partition("]")[0].split()) > 1
    assert len(list(tmp_path.glob("*.png"))) == 4
