"""What the pictures hold."""

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot as plt
from numpy.testing import assert_allclose, assert_array_equal

from pairtile import HDBSCAN, plot

matplotlib.use("Agg")


@pytest.fixture
def ax():
    figure, axes = plt.subplots()
    yield axes
    figure.canvas.draw()
    plt.close(figure)


def texts(things):
    return [thing.get_text() for thing in things]


def test_a_large_matrix_is_averaged(ax):
    values = np.add.outer(np.arange(4.0), np.arange(2001.0))
    assert plot.matrix(values, ax=ax) is ax
    assert_allclose(ax.images[0].get_array(), np.add.outer(np.arange(4), np.arange(1, 2001, 3)))
    assert ax.get_xlim() == (-0.5, 2000.5)


def test_the_columns_of_a_tall_matrix_are_not_blended(ax):
    plot.matrix(np.tile([0.0, 10.0, 0.0], (5000, 1)), ax=ax)
    pixels = ax.images[0].make_image(ax.figure.canvas.get_renderer())[0]
    assert len(np.unique(pixels[len(pixels) // 2, 2:-2], axis=0)) == 2


def test_a_gap_in_text_is_a_class_of_its_own(ax):
    plot.map(np.arange(8).reshape(4, 2), pd.Series(["a", np.nan, "b", np.nan]), ax=ax)
    assert texts(ax.get_legend().texts) == ["a", "b", "nan"]


def test_a_map_names_its_classes_as_they_are_written(ax):
    plot.map(np.arange(8).reshape(4, 2), ["$a^$", "_b", "$a^$", "c"], ax=ax)
    assert texts(ax.get_legend().texts) == [r"\$a^\$", "_b", "c"]
    dots = ax.collections[0]
    colors = dots.get_facecolors()[np.argsort(dots.get_offsets()[:, 0])]
    assert_array_equal(colors[0], colors[2])
    assert len(np.unique(colors, axis=0)) == 3


def test_a_search_has_a_cell_for_each_pair(ax):
    table = {"param_C": [10, 10, 1, 1], "param_gamma_factor": [1, 2, 1, 2], "mean_test_score": [0.9, 0.7, 0.5, 0.6]}
    plot.search(table, ax=ax)
    assert ax.images[0].get_array().tolist() == [[0.5, 0.6], [0.9, 0.7]]
    assert ax.patches[0].get_xy() == (-0.5, 0.5)


def test_a_series_breaks_where_time_starts_again(ax):
    plot.series([[1], [2], [3], [4]], [0, 5, 0, 5], ax=ax)
    assert_array_equal(ax.lines[0].get_xydata(), [[0, 1], [5, 2], [np.nan, np.nan], [0, 3], [5, 4]])


def test_populations_are_shares_of_each_group(ax):
    plot.populations([1, 1, 0, -1, 1, 2], by=list("aaaabb"), most=2, ax=ax)
    assert texts(ax.get_xticklabels()) == ["1", "0", "rest", "noise"]
    assert [bar.get_height() for bar in ax.patches] == [50, 25, 0, 25, 50, 0, 50, 0]


def test_a_dendrogram_leaves_out_stragglers(ax):
    line = np.concatenate([np.arange(100), 110 + np.arange(60), 200 + np.arange(50), [900, 2000]])
    plot.dendrogram(HDBSCAN(min_samples=1).fit(line[:, None]), leaves=3, ax=ax)
    assert sorted(texts(ax.get_xticklabels())) == ["100", "50", "60"]
    assert sorted(link[1, 1] for link in ax.collections[0].get_segments()) == [11, 31]
