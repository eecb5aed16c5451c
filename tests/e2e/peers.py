"""Kernel matrices in float64 from scikit-learn and SciPy, and data to try them on."""

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import additive_chi2_kernel, cosine_similarity

DISTANCES = {
    "chi2": lambda x, y: -additive_chi2_kernel(x, y),
    "rbf": lambda x, y: cdist(x, y, "sqeuclidean"),
    "laplacian": lambda x, y: cdist(x, y, "cityblock"),
    "hellinger": lambda x, y: cdist(np.sqrt(x), np.sqrt(y), "sqeuclidean"),
    "euclidean": lambda x, y: cdist(x, y, "euclidean"),
}


def tanimoto(x, y):
    shared, all_of = (np.array([pick(row, y).sum(axis=1) for row in x]) for pick in (np.minimum, np.maximum))
    return shared / np.where(all_of > 0, all_of, 1)


RATIOS = {"cosine": cosine_similarity, "tanimoto": tanimoto}
KERNELS = [*DISTANCES, *RATIOS, "intersection", "linear", "polynomial"]


def histograms(rows, bins, seed=0):
    """Float32 rows with half their bins empty."""
    random = np.random.default_rng(seed)
    return (random.random((rows, bins)) * (random.random((rows, bins)) < 0.5)).astype(np.float32)


def mean_distance(kernel, train):
    n = len(train)
    return DISTANCES[kernel](train, train).sum() / (n * (n - 1))


def channel_part(channel, side, combine, gamma_scale):
    """A channel's γD, or for a sum its kernel, between one side's rows and the training rows."""
    x, train = (np.asarray(channel[key], np.float64) for key in (side, "train"))
    kernel = channel["kernel"]
    if kernel in DISTANCES:
        gamma = channel.get("gamma") or gamma_scale / mean_distance(kernel, train)
        part = gamma * DISTANCES[kernel](x, train)
        return np.exp(-part) if combine == "sum" else part
    if kernel in RATIOS:
        part = RATIOS[kernel](x, train)
        return part if combine == "sum" else np.logical_or.outer(x.any(1), train.any(1)) - part
    if kernel == "intersection":
        return np.array([np.minimum(row, train).sum(axis=1) for row in x])
    if kernel == "linear":
        return x @ train.T
    gamma = channel.get("gamma", gamma_scale / train.shape[1])
    return (gamma * x @ train.T + channel.get("coef0", 1)) ** channel.get("degree", 3)


def expected(job, side="train"):
    """The matrix of a job whose channels hold arrays."""
    channels = job["channels"]
    combine = job.get("combine", "product" if all(c["kernel"] in DISTANCES for c in channels) else "sum")
    parts = [channel_part(channel, side, combine, job.get("gamma_scale", 1)) for channel in channels]
    total = np.average(parts, axis=0, weights=[channel.get("weight", 1) for channel in channels])
    return np.exp(-total) if combine == "product" else total


def assert_within(got, want, tolerance):
    """The promise: no entry is further out than this share of the largest."""
    assert got.shape == want.shape
    assert np.abs(got - want).max() <= tolerance * np.abs(want).max()
