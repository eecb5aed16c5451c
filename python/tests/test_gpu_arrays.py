"""Arrays of PyTorch and CuPy. Both libraries, and a GPU, are optional."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import pairwise as peer

import pairtile

pytestmark = pytest.mark.skipif("cuda" not in pairtile.backends(), reason="needs a GPU")


@pytest.fixture(params=["torch", "cupy"])
def upload(request):
    library = pytest.importorskip(request.param)
    return library.asarray if request.param == "cupy" else lambda array: library.tensor(array, device="cuda")


def download(array):
    assert array.__dlpack_device__()[0] == 2
    return array.get() if hasattr(array, "get") else array.cpu().numpy()


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.int16])
@pytest.mark.parametrize("metric", ["chi2", "additive_chi2", "sigmoid"])
def test_a_matrix_of_gpu_inputs_is_on_the_gpu(upload, metric, dtype, random):
    X, Y = (random.random((rows, 33)) * 2 for rows in (150, 70))
    X, Y = X.astype(dtype), Y.astype(dtype)
    for backend in ("auto", "cpu"):
        got = pairtile.pairwise_kernels(upload(X), upload(Y.T.copy()).T, metric, backend=backend)
        want = peer.pairwise_kernels(X.astype(float), Y.astype(float), metric)
        assert type(got) is type(upload(X))
        assert_allclose(download(got), want, atol=1e-5 * np.abs(want).max())


def test_a_matrix_of_many_tiles(upload, random):
    X = random.integers(4, size=(9000, 8)).astype(np.float32)
    assert_allclose(download(pairtile.pairwise_kernels(upload(X))), X @ X.T, atol=1e-3)


def test_out_on_the_gpu(upload, random):
    X = random.integers(4, size=(50, 3)).astype(float)
    for out in (upload(np.zeros((50, 50))), upload(np.zeros((50, 50), "f")), upload(np.zeros((50, 100)))[:, ::2]):
        assert pairtile.pairwise_kernels(X, out=out) is out
        assert_allclose(download(out), X @ X.T, atol=1e-9)


def test_frames_and_estimators(upload, random):
    frames, X = random.normal(size=(20, 9, 3)), random.random((60, 5))
    assert_allclose(download(pairtile.rmsd(upload(frames))), pairtile.rmsd(frames, backend="reference"), atol=1e-5)
    got, want = (pairtile.NearestNeighbors().fit(items).kneighbors(items)[1] for items in (upload(X), X))
    assert_array_equal(got, want)
    assert_allclose(download(pairtile.KernelTransformer("linear").fit_transform(upload(X))), X @ X.T)


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_tensors_that_numpy_cannot_hold(device):
    torch = pytest.importorskip("torch")
    X = torch.tensor([[1, 2], [3, 4]], dtype=torch.bfloat16, device=device, requires_grad=True)
    assert pairtile.pairwise_kernels(X).tolist() == [[5, 11], [11, 25]]
