"""The percentiles that a run prints as a help in choosing a cutoff."""

import re

import numpy as np
import pytest
from brute_force import bonds, histograms, rmsd, wandering_frames
from support import run

PERCENTS = np.array([1, 5, 25, 50, 75, 95])
GROMOS = {"clusters": {"method": "gromos", "cutoff": 1}}


def printed(result):
    """Each line's words, and its values."""
    lines = re.findall(r"pairtile: (distance.*): 1% (.*)", result["stderr"])
    return [(words, np.array(re.split(r", \d+% ", values), float)) for words, values in lines]


def pairs_and_nearest(distances):
    others = distances[~np.eye(len(distances), dtype=bool)].reshape(len(distances), -1)
    return others.ravel(), others.min(1)


def check_all(lines, populations):
    for (_, values), population in zip(lines, populations, strict=True):
        np.testing.assert_allclose(values, np.percentile(population, PERCENTS), rtol=5e-3)


@pytest.mark.parametrize("keys", [GROMOS, {"neighbors": {"cutoff": 1}}, GROMOS | {"neighbors": {"k": 3}}], ids=str)
def test_few_frames_are_all_measured_once(tmp_path, fast_backend, keys):
    frames = wandering_frames(30)
    lines = printed(run(tmp_path, {"task": "rmsd", "trajectories": frames, "backend": fast_backend} | keys))
    assert [words for words, _ in lines] == [
        "distance in angstrom, for all pairs",
        "distance to the nearest in angstrom, for all frames",
    ]
    check_all(lines, pairs_and_nearest(rmsd(frames, frames)))


def test_a_search_among_references_and_clusters_have_their_own(tmp_path):
    frames, references = wandering_frames(25), wandering_frames(4, seed=1)
    job = {"task": "rmsd", "trajectories": frames, "reference": references, "neighbors": {"cutoff": 2}} | GROMOS
    across = rmsd(frames, references)
    check_all(printed(run(tmp_path, job)), [across, across.min(1), *pairs_and_nearest(rmsd(frames, frames))])


def test_many_items_are_sampled_fairly_on_any_ranks(tmp_path, fast_backend):
    job, distances = histograms("product", count=600)
    job |= {"clusters": {"method": "kcenters", "k": 3}, "backend": fast_backend, "tile": 128}
    lines = printed(run(tmp_path, job))
    for (words, values), population in zip(lines, pairs_and_nearest(distances["train"]), strict=True):
        assert "for a sample" in words
        np.testing.assert_allclose(100 * (population[:, None] < values).mean(0), PERCENTS, atol=8)
    np.testing.assert_equal(printed(run(tmp_path, job, ranks=2)), lines)


def test_one_frame_has_none(tmp_path):
    assert printed(run(tmp_path, bonds(1) | GROMOS)) == []
