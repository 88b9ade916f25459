"""Histograms by class, and the importance of each column."""

import numpy as np
import pytest

from perceptron_tui.core.config.fields import TrainingConfig
from perceptron_tui.core.config.updates import update_config
from perceptron_tui.core.data.column_layout import ColumnReference, ColumnRole
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.data.schema import Feature, Schema
from perceptron_tui.core.evaluation.importance import compute_feature_importances
from perceptron_tui.core.training.run import TrainingRun
from perceptron_tui.plots.histograms import build_histogram
from perceptron_tui.plots.palette import Palette
from perceptron_tui.plots.rendering.render import render_chart

FIRST_FEATURE = ColumnReference(ColumnRole.FEATURE, 0)


def create_dataset(values, labels):
    return Dataset(Schema((Feature("x"),), ("a", "b")), np.array(values, float)[:, None], np.int16(labels))


def test_bins_have_round_edges_and_count_each_class_and_the_unlabelled_rows():
    chart = build_histogram(create_dataset([0.3, 0.39, 0.4, np.nan, 2.1], [0, 1, 1, 0, -1]), FIRST_FEATURE)
    assert chart.bin_labels[:2] == ("0.3", "0.4")
    assert [stack.name for stack in chart.stacks] == ["a", "b", "no label"]
    assert chart.counts[:, [0, 1, -1]].tolist() == [[1, 0, 0], [1, 1, 0], [0, 0, 1]]


@pytest.mark.parametrize("values", [[5, 5], [-1e308, 1e308], [1e-320, 0], [np.nan, np.nan], [0, 255]])
def test_extreme_columns_draw_at_any_size(values):
    chart = build_histogram(create_dataset(values, [0, 1]), FIRST_FEATURE)
    for width, height in [(78, 9), (10, 3)]:
        assert len(render_chart(chart, width, height, Palette()).lines) == height


def test_importance_is_each_columns_fraction_of_the_score_deviation():
    features = (Feature("size"), Feature("colour", ("blue", "red")))
    x = np.array([[0, 0], [200, 0], [0, 1], [200, 1]], np.uint8)
    dataset = Dataset(Schema(features, ("a", "b")), x, np.int16([0, 1, 0, 1]))
    model = TrainingRun(dataset, update_config(TrainingConfig(), {"init": "0.03,5,7"})).build_model()
    # The size adds 0 or 6 to the score, and the colour 5 or 7.
    assert compute_feature_importances(model, dataset) == pytest.approx([0.75, 0.25])
