"""Living in someone else's process: threads, forks, signals, output and settings."""

import signal
import subprocess
import sys
import textwrap
import threading
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import pairtile


def run(code):
    command = [sys.executable, "-c", textwrap.dedent(code)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, check=True)


def test_threads_and_joblib_give_the_same_bits(random):
    tables = [random.random((300, 40)) for _ in range(4)]
    want = [pairtile.pairwise_kernels(X, metric="chi2", n_jobs=1) for X in tables]
    with ThreadPoolExecutor(4) as pool:
        assert_array_equal(list(pool.map(lambda X: pairtile.pairwise_kernels(X, metric="chi2"), tables)), want)
    tasks = (joblib.delayed(pairtile.pairwise_kernels)(X, metric="chi2") for X in tables)
    assert_array_equal(joblib.Parallel(2)(tasks), want)


def test_the_process_is_left_as_it_was_and_may_fork():
    process = run("""
        import ctypes, multiprocessing, os, signal, sys, numpy as np, sklearn.svm, threadpoolctl

        def settings():
            pools = {pool["filepath"]: pool["num_threads"] for pool in threadpoolctl.threadpool_info()}
            return pools | os.environ | {"signal": signal.getsignal(signal.SIGINT), "cpus": os.sched_getaffinity(0)}

        def work():
            pairtile.LandmarkMap(32, n_jobs=2).fit(np.random.default_rng(0).random((3000, 50)))

        before = settings()
        import pairtile
        work()
        assert before.items() <= settings().items()
        assert not hasattr(ctypes.CDLL(None), "scipy_cblas_dgemm")
        assert not {"matplotlib", "MDAnalysis", "mdtraj", "torch", "cupy"} & set(sys.modules)

        child = multiprocessing.get_context("fork").Process(target=work, daemon=True)
        child.start()
        child.join(60)
        assert child.exitcode == 0
    """)
    assert process.stdout == ""


@pytest.mark.parametrize(
    "work",
    [
        lambda X: pairtile.NearestNeighbors(metric="chi2", backend="cpu", n_jobs=1).fit(X).kneighbors(),
        lambda X: pairtile.HDBSCAN(metric="chi2", backend="cpu", n_jobs=1).fit(X),
        lambda X: pairtile.rmsd(X.reshape(len(X), -1, 3)[:20_000], backend="cpu", n_jobs=1),
    ],
)
def test_ctrl_c_stops_long_work(work, random):
    """The signal comes from another Python thread, which can run only if the GIL is released."""
    X = random.random((100_000, 90), np.float32)
    timer = threading.Timer(0.5, signal.raise_signal, [signal.SIGINT])
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt) as caught:
            work(X)
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, previous)
    assert "_on_stop" in [entry.name for entry in caught.traceback]
    assert pairtile.pairwise_kernels([[2]]) == [[4]]


def test_only_verbose_prints(capfd, random):
    X = random.random((12_000, 50), np.float32)
    pairtile.NearestNeighbors(metric="chi2").fit(X[:3000]).kneighbors()
    assert capfd.readouterr() == ("", "")
    pairtile.NearestNeighbors(metric="chi2", backend="reference", n_jobs=1, verbose=True).fit(X[:7000]).kneighbors()
    printed = capfd.readouterr()
    assert printed.out == ""
    assert "neighbors: 100%|" in printed.err


def test_warnings_are_pythons_and_point_at_the_caller():
    with pytest.warns(UserWarning, match="every item is alone within the cutoff") as caught:
        pairtile.GROMOS(0.1).fit(np.eye(4))
    assert caught[0].filename == __file__


@pytest.mark.skipif("cuda" in pairtile.backends(), reason="there is a GPU")
def test_a_missing_gpu_is_an_error():
    with pytest.raises(RuntimeError, match="back end cannot be used"):
        pairtile.pairwise_kernels([[1]], backend="cuda")
