"""Distances, neighbours and clusters from whole float64 matrices, and jobs to compare them with."""

import numpy as np
from scipy.spatial.distance import cdist


def chi2(rows, columns):
    x, y = rows.astype(float)[:, None], columns.astype(float)
    return ((x - y) ** 2 / np.where(x + y > 0, x + y, 1)).sum(2)


def rmsd(rows, columns):
    x, y = (frames - frames.mean(1, keepdims=True) for frames in (rows.astype(float), columns.astype(float)))
    covariances = np.einsum("iak,jal->ijkl", x, y)
    singular = np.linalg.svd(covariances, compute_uv=False)
    singular[..., 2] *= np.sign(np.linalg.det(covariances))
    squares = (x**2).sum((1, 2))[:, None] + (y**2).sum((1, 2)) - 2 * singular.sum(2)
    return np.sqrt(np.maximum(squares, 0) / x.shape[1])


def bonds(*lengths):
    """A job on frames of two atoms, whose RMSD is half the difference of their lengths."""
    frames = np.zeros((len(lengths), 2, 3))
    frames[:, 1, 0] = lengths
    return {"task": "rmsd", "trajectories": frames, "store": []}


def grid_points(count, side, axes=3):
    """A job on whole numbers, full of ties and duplicates, and its squared distances."""
    points = np.random.default_rng(count).integers(0, side, (count, axes))
    channel = {"kernel": "rbf", "train": points, "gamma": 1}
    job = {"task": "kernel", "channels": [channel], "combine": "distance", "store": []}
    return job, cdist(points, points, "sqeuclidean")


def histograms(combine, count=130, tests=45):
    """A job of two channels, and its distances for each matrix."""
    random = np.random.default_rng(5)
    a, b = (random.random((count + tests, bins), np.float32) ** 3 for bins in (40, 7))
    exponents = 0.5 * chi2(a, a), 2 * cdist(b, b, "sqeuclidean")
    terms = [2 - 2 * np.exp(-e) for e in exponents] if combine == "sum" else exponents
    distances = (terms[0] + 3 * terms[1]) / 4
    channels = [
        {"kernel": "chi2", "train": a[:count], "test": a[count:], "gamma": 0.5},
        {"kernel": "rbf", "train": b[:count], "test": b[count:], "gamma": 2, "weight": 3},
    ]
    job = {"task": "kernel", "channels": channels, "combine": combine, "store": []}
    return job, {"train": distances[:count, :count], "test": distances[count:, :count]}


def wandering_frames(count, seed=0):
    random = np.random.default_rng(seed)
    shape = np.random.default_rng(9).normal(0, 4, (9, 3))
    return (shape + np.cumsum(random.normal(0, 0.15, (count, 9, 3)), 0)).astype(np.float32)


def ranked(distances, symmetric):
    """Each row's columns and their distances, nearest first and ties to the lowest."""
    others = np.where(symmetric & np.eye(*distances.shape, dtype=bool), np.inf, distances)
    order = np.argsort(others, axis=1, kind="stable")
    return order, np.take_along_axis(others, order, 1)


def gromos(distances, cutoff):
    near = distances < cutoff
    labels, centers = np.full(len(near), -1), []
    while (left := labels < 0).any():
        centers.append(np.argmax(left * near[:, left].sum(1)))
        labels[left & near[centers[-1]]] = len(centers) - 1
    return labels, centers


def kcenters(distances, k):
    centers = [0]
    while len(centers) < k:
        centers.append(np.argmax(distances[centers].min(0)))
    return distances[centers].argmin(0), centers


def medoids(distances, labels):
    def medoid(members):
        sums = distances[np.ix_(members, members)].sum(1) - distances[members, members]
        return members[np.argmax(sums <= sums.min() * (1 + 1e-12))]

    return [medoid(np.flatnonzero(labels == label)) for label in range(labels.max() + 1)]
