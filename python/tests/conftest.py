"""These tests run on the installed package. With a GPU, those that take `backend` run on it too."""

import numpy as np
import pytest

import pairtile


@pytest.fixture(params=pairtile.backends())
def backend(request):
    return request.param


@pytest.fixture
def random():
    return np.random.default_rng(0)
