"""The commands of docs/svm.md, on a few images."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from support import PAIRTILE, ROOT, TIMEOUT_S, read_result, run


@pytest.mark.skipif(not shutil.which("svm-train"), reason="needs libsvm-tools")
@pytest.mark.skipif(not Path("/usr/share/datasets/fashion-mnist").exists(), reason="needs dataset-fashion-mnist")
def test_the_page_runs_as_written(tmp_path):
    commands = "".join(re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / "svm.md").read_text(), re.DOTALL))
    for large, small in [("--train 5000 --test 2000", "--train 200 --test 100"), ("0.5 1 2", "2"), ("1 10;", "10;")]:
        assert large in commands
        commands = commands.replace(large, small)
    for folder in ("configs", "scripts"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    path = os.pathsep.join([str(Path(PAIRTILE).parent), str(Path(sys.executable).parent), os.environ["PATH"]])
    options = {"cwd": tmp_path, "env": os.environ | {"PATH": path}, "text": True, "timeout": TIMEOUT_S}
    printed = subprocess.check_output(["bash", "-euc", commands], **options)

    accuracies = [float(number) for number in re.findall(r"(?:accuracy|shirt:) ([\d.]+)", printed)]
    assert len(accuracies) == 5 and min(accuracies) > 0.6
    data = tmp_path / "data" / "fashion-mnist"
    full, new = read_result(data / "kernel.h5"), read_result(data / "new.h5")
    assert len(new["test_columns"]) < 200
    np.testing.assert_allclose(new["test"], full["test"][:, new["test_columns"]], rtol=0, atol=2e-5)
    by_libsvm = re.findall(r"Accuracy = ([\d.]+)%", printed)
    assert by_libsvm[0] == by_libsvm[2] and float(by_libsvm[0]) == pytest.approx(100 * accuracies[0], abs=1.5)


def test_the_training_script_takes_string_labels(tmp_path):
    channel = {"kernel": "rbf", "train": np.array([[0], [1], [8], [9]]), "test": np.array([[2], [7], [8], [9]])}
    labels = {"train": np.array(["bag", "bag", "coat", "coat"]), "test": np.array(["bag", "coat", "coat", "bag"])}
    run(tmp_path, {"task": "kernel", "channels": [channel], "labels": labels})
    script = [sys.executable, ROOT / "scripts" / "train_svm.py", tmp_path / "result.h5"]
    assert "test accuracy 0.7500" in subprocess.check_output(script, text=True)
