"""Bars, maps and curves show the numbers that they are given."""

import itertools

import numpy as np
import pytest
from rich.cells import cell_len

from perceptron_tui import api
from perceptron_tui.core.data.schema import Feature, Schema
from perceptron_tui.core.models.linear import LinearModel
from perceptron_tui.core.models.output_coding import CodingKind, OutputCoding
from perceptron_tui.core.models.weights import WeightMatrix
from perceptron_tui.plots.color_depth import ColorDepth
from perceptron_tui.plots.curves import build_accuracy_chart, build_update_chart, build_weight_path_chart
from perceptron_tui.plots.images import build_sample_image, resize_image
from perceptron_tui.plots.palette import Palette
from perceptron_tui.plots.rendering.render import render_chart
from perceptron_tui.plots.scores import build_score_chart, format_scores
from perceptron_tui.plots.weights import (
    build_importance_chart,
    build_weight_chart,
    build_weight_maps,
    build_weight_matrix,
)

TRUE_COLOR = Palette()
ASCII = Palette(ColorDepth.NONE, is_ascii=True)


def create_model(rows, names=None, shape=()):
    """Each row holds one unit's weights, then its bias."""
    values = np.array(rows, dtype=float)
    names = names or [f"f{index}" for index in range(values.shape[1] - 1)]
    units = tuple(f"u{index}" for index in range(len(values)))
    coding = OutputCoding(CodingKind.ARGMAX, units, classes=tuple(range(len(units))))
    schema = Schema(tuple(map(Feature, names)), units, shape=shape)
    return LinearModel(weights=WeightMatrix(values), output_coding=coding, schema=schema)


def render_text(chart, width, height, palette=TRUE_COLOR):
    lines = render_chart(chart, width, height, palette).lines
    return ["".join(segment.text for segment in line) for line in lines]


def test_bars_have_the_side_and_the_length_of_their_weights():
    lines = render_text(build_weight_chart(create_model([[4, -2, 0, 1]])), 46, 4)
    lengths = [[side.count("▇") for side in line.split("│")] for line in lines]
    assert lengths == [[0, 10], [5, 0], [0, 0], [0, 2]]
    assert [line.split()[:2] for line in lines] == [
        ["f0┤", "+4"],
        ["f1┤", "−2"],
        ["f2┤", "0"],
        ["bias┤", "+1"],
    ]


def test_a_large_bias_is_cut_off_and_leaves_the_weights_their_scale():
    weight, bias = render_text(build_weight_chart(create_model([[2, -500]])), 46, 2)
    assert weight.count("▇") == 10
    assert "−500" in bias and "«" in bias


def test_a_changed_weight_shows_its_previous_value():
    chart = build_weight_chart(create_model([[1, 2, 0]]), previous_model=create_model([[1, -3, 0]]))
    assert ["was −3" in line for line in render_text(chart, 40, 3)] == [False, True, False]


def test_a_threshold_is_the_negated_bias_and_no_feature_has_its_name():
    chart = build_weight_chart(create_model([[1, 1, 3]], ["bias", "θ"]), as_threshold=True)
    assert [(bar.name, bar.value) for bar in chart.bars] == [('"bias"', 1), ('"θ"', 1), ("θ", -3)]


def test_features_are_ranked_by_standardized_weight():
    model, deviations = create_model([[0.01, 2, 0]], ["grams", "flag"]), np.array([800, 0.5])
    bars = build_importance_chart(model, 0, deviations).bars
    assert [(bar.name, bar.value) for bar in bars] == [("grams", 8), ("flag", 1)]
    lines = render_text(build_weight_chart(model, input_deviations=deviations), 40, 2)
    assert "grams" in lines[0] and "bias" in lines[1]


def test_the_matrix_has_a_row_for_each_input_and_marks_the_updated_units():
    chart = build_weight_matrix(create_model([[1, 2, 3], [-4, 5, 6]]), update_signs=[1, -1])
    rows = [line.split() for line in render_text(chart, 30, 4)]
    assert rows == [["▲u0", "▼u1"], ["f0", "1", "−4"], ["f1", "2", "5"], ["bias", "3", "6"]]


def test_a_map_has_each_weight_at_the_position_of_its_pixel():
    chart = build_weight_maps(create_model([[1, 0, -1, 0, 0, 1, 7]], shape=(2, 3)))
    rows = [line.split() for line in render_text(chart, 24, 4)]
    assert rows == [["u0"], ["1.00", "0.00", "−1.00"], ["0.00", "0.00", "1.00"], ["bias", "7"]]
    assert [line.strip() for line in render_text(chart, 7, 3, ASCII)[1:]] == ["##  ==", "##"]


def test_a_sample_is_drawn_upright():
    chart = build_sample_image(np.array([1, 0, 0, 0, 0, 1]), (2, 3))
    assert [line.rstrip() for line in render_text(chart, 6, 2, ASCII)] == ["##", "    ##"]


def test_resizing_averages_areas():
    assert resize_image(np.array([[0.0, 3, 6]]), 1, 2).tolist() == [[1, 5]]


def test_the_score_chart_marks_the_first_of_tied_winners():
    chart = build_score_chart(create_model(np.zeros((3, 2))), [1.0, 5.0, 5.0])
    assert [bar.annotation for bar in chart.bars] == ["", "←", ""]


def test_long_scores_are_rounded_to_one_scale():
    assert format_scores([1234567.8, -98765.4, 5150.0, 700000.0]) == ["1235k", "−99k", "5k", "700k"]


def test_columns_are_as_high_as_their_counts():
    rendered = render_chart(build_update_chart(np.array([4, 2, 0, 1])), 40, 12, TRUE_COLOR)
    lines = ["".join(segment.text for segment in line) for line in rendered.lines]
    for epoch, count in ((1, 4), (2, 2), (4, 1)):
        column, top_row = rendered.viewport.to_cell(epoch, count)
        assert lines[top_row][column] == "▄"
        assert lines[top_row + 1][column] == "█"
    column, row = rendered.viewport.to_cell(3, 0)
    assert lines[row][column] == "0"


def test_narrow_columns_have_no_gap_that_could_be_read_as_zero():
    lines = render_text(build_update_chart(np.full(20, 19)), 37, 10)
    assert len(lines[-3].partition("┤")[2].split()) == 1


def test_a_large_bias_does_not_flatten_the_weight_paths():
    chart = build_weight_path_chart([0, 1], [[0, 0, 0], [1, -2, 2000]], ["p", "q"])
    assert {line.name: line.y[-1] for line in chart.series} == {"bias/1000": 2, "p": 1, "q": -2}
    assert chart.y_axis.limits == (-2, 2)


def test_the_weight_paths_are_as_many_as_the_legend_can_name():
    names = [f"name{index}" for index in range(12)]
    chart = build_weight_path_chart([0, 1], [np.zeros(13), [*range(12), 1]], names)
    assert render_text(chart, 40, 10)[0].split()[1::2] == ["bias", "name9", "name10", "name11"]
    assert render_text(chart, 120, 10)[0].count("name") == 9


def test_a_line_ends_on_its_last_value():
    rendered = render_chart(build_accuracy_chart([0, 1, 2], [0.1, 0.5, 0.8]), 40, 12, TRUE_COLOR)
    column, row = rendered.viewport.to_cell(2, 80)
    assert "".join(segment.text for segment in rendered.lines[row])[column] == "●"


@pytest.mark.parametrize("palette", [TRUE_COLOR, Palette(ColorDepth.ANSI), ASCII])
@pytest.mark.parametrize("scale", [0, 1e-320, 1, 1.7e308])
def test_extreme_values_and_sizes_stay_within_the_chart(palette, scale):
    values = scale * np.random.RandomState(0).uniform(-1, 1, (3, 17))
    names = ["\x1b[31m日本語 a very long name of a feature"] * 16
    model = create_model(values, names, shape=(4, 4))
    charts = [
        build_weight_chart(model),
        build_weight_chart(create_model(values, shape=(16,))),
        build_weight_matrix(model),
        build_weight_maps(model),
        build_score_chart(model, values[:, 0].tolist()),
        build_sample_image(values[0, :16], (4, 4)),
        build_weight_path_chart([0, 1, 2], values, names),
        build_update_chart(np.arange(100_000) % 7),
    ]
    for chart, (width, height) in itertools.product(charts, [(1, 1), (9, 3), (26, 6), (60, 20)]):
        lines = render_text(chart, width, height, palette)
        assert len(lines) == height
        assert all(cell_len(line) <= width and "\x1b" not in line for line in lines)


def test_bars_of_a_scaled_run_do_not_depend_on_the_unit_of_a_feature():
    model = api.train([[1, 1000], [2, 3000], [4, 2000], [5, 4000]], [0, 0, 1, 1], scale="standard").model
    deviations = np.array([np.std([1, 2, 4, 5]), np.std([1000, 3000, 2000, 4000])])
    rescaled = api.train([[1, 1], [2, 3], [4, 2], [5, 4]], [0, 0, 1, 1], scale="standard").model
    charts = [
        build_weight_chart(model, input_deviations=deviations),
        build_weight_chart(rescaled, input_deviations=deviations / [1, 1000]),
    ]
    first_lengths, second_lengths = ([bar.value for bar in chart.bars] for chart in charts)
    assert first_lengths == pytest.approx(second_lengths) and first_lengths[1]
