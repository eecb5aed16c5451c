"""The `backend` fixture runs a test on each back end; `fast_backend` leaves out the slow reference one."""

import functools
import shutil
import subprocess

import pytest


@functools.cache
def has_gpu():
    return (
        bool(shutil.which("nvidia-smi")) and subprocess.run(["nvidia-smi", "-L"], capture_output=True).returncode == 0
    )


def available(name):
    if name == "cuda" and not has_gpu():
        pytest.skip("this machine has no GPU")
    return name


@pytest.fixture(params=["reference", "cpu", "cuda"])
def backend(request):
    return available(request.param)


@pytest.fixture(params=["cpu", "cuda"])
def fast_backend(request):
    return available(request.param)
