"""Scatter plots agree with the model."""

import tracemalloc

import numpy as np
import pytest
from rich.cells import cell_len

from perceptron_tui.core.config.fields import TrainingConfig
from perceptron_tui.core.config.updates import update_config
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.data.schema import UNLABELLED, Feature, Schema, create_numbered_features
from perceptron_tui.core.training.run import TrainingRun
from perceptron_tui.plots.color_depth import ColorDepth
from perceptron_tui.plots.counts import build_count_chart
from perceptron_tui.plots.palette import Palette
from perceptron_tui.plots.plot_sample import get_plot_sample
from perceptron_tui.plots.rendering.render import render_chart
from perceptron_tui.plots.scatter import ScatterOptions, View, build_scatter_chart, list_views
from perceptron_tui.workspace import edits
from perceptron_tui.workspace.lesson_files import open_lesson

PALETTE = Palette()


def create_dataset(x, labels):
    x = np.array(x, dtype=float)
    classes = tuple(f"class{index}" for index in range(max(labels) + 1))
    return Dataset(Schema(create_numbered_features(x.shape[1]), classes), x, np.array(labels, np.int16))


def create_random_dataset(seed, feature_count, class_count):
    random = np.random.RandomState(seed)
    labels = [*range(class_count), *random.randint(class_count, size=30 - class_count)]
    return create_dataset(random.randn(30, feature_count).round(2), labels)


def train(dataset, **changes):
    return (
        TrainingRun(dataset, update_config(TrainingConfig(), {"epochs": 5} | changes))
        .train_to_end()
        .build_model()
    )


def set_weights(dataset, weights, bias):
    return TrainingRun(dataset, update_config(TrainingConfig(), {"init": weights, "bias": bias})).build_model(
        0
    )


class Drawing:
    """A rendered chart as a grid of (character, background)."""

    def __init__(self, chart, palette=PALETTE, size=(50, 20)):
        rendered = render_chart(chart, *size, palette)
        self.viewport, self.note = rendered.viewport, rendered.note
        self.lines = ["".join(segment.text for segment in line) for line in rendered.lines]
        self.styles = [[segment.style for segment in line for _ in segment.text] for line in rendered.lines]

    def get_region(self, x, y):
        """Return the class whose tint the cell has, or None."""
        style = self.styles[y][x]
        tint = tuple(style.bgcolor.triplet) if style and style.bgcolor else None
        return next((code for code in range(10) if PALETTE.get_region_color(code) == tint), None)

    def find_cells(self, characters):
        """Return the cells of the plot area that hold any of the characters."""
        return [
            (x, y)
            for y, line in enumerate(self.lines)
            for x, character in enumerate(line)
            if character in characters and self.viewport.to_data(x, y)
        ]

    def find_boundary_cells(self):
        braille = {chr(code) for code in range(0x2801, 0x2900)}
        return [(x, y) for x, y in self.find_cells(braille) if self.styles[y][x].bold]


@pytest.mark.parametrize("seed", range(10))
def test_each_cell_has_the_tint_of_the_class_predicted_there(seed):
    feature_count = 2 + seed % 2
    dataset = create_random_dataset(seed, feature_count, 2 + seed % 4)
    changes = [
        {},
        {"products": True},
        {"degree": 3},
        {"multiclass": "ovr", "scale": "standard"},
        {"hidden": 3},
    ]
    model = train(dataset, **changes[seed % 5])
    drawing = Drawing(build_scatter_chart(dataset, model, ScatterOptions(View.FEATURES)))
    viewport = drawing.viewport
    (left, right), (bottom, top) = viewport.x_limits, viewport.y_limits
    x = left + (np.arange(viewport.column_count) + 0.5) / viewport.column_count * (right - left)
    for row in range(viewport.row_count):
        y = top - (row + 0.5) / viewport.row_count * (top - bottom)
        points = np.column_stack([x, np.full(len(x), y), np.full(len(x), dataset.x[:, -1].mean())])
        regions = [drawing.get_region(viewport.left + column, viewport.top + row) for column in range(len(x))]
        assert regions == model.predict(points[:, :feature_count]).tolist()


@pytest.mark.parametrize("class_count", [2, 3, 4, 7])
@pytest.mark.parametrize("changes", [{}, {"degree": 2}, {"multiclass": "ovr"}, {"hidden": 3}])
def test_the_default_view_puts_every_sample_in_the_region_of_its_prediction(class_count, changes):
    dataset = create_random_dataset(class_count, 6, class_count)
    model = train(dataset, **changes)
    chart = build_scatter_chart(dataset, model)
    assert chart.regions.classify(*chart.samples.points.T).tolist() == model.predict(dataset.x).tolist()
    assert "slice" not in chart.note


@pytest.mark.parametrize("lesson", ["animals", "bits", "bits:ladder", "lines"])
def test_the_default_view_of_a_lesson_agrees_with_its_model(lesson):
    workspace = open_lesson(lesson)
    dataset, model = workspace.dataset, workspace.model or train(workspace.dataset)
    chart = build_scatter_chart(dataset, model)
    predicted = model.predict(dataset.x[chart.samples.rows])
    expected = predicted[:, 0] if dataset.schema.is_multilabel else predicted
    assert chart.regions.classify(*chart.samples.points.T).tolist() == expected.tolist()


@pytest.mark.parametrize("class_count", [2, 3, 5, 7])
@pytest.mark.parametrize("size", [(38, 14), (80, 25)])
def test_a_correct_sample_is_drawn_on_the_tint_of_its_class(class_count, size):
    dataset = create_random_dataset(class_count, 6, class_count)
    drawing = Drawing(build_scatter_chart(dataset, train(dataset)), size=size)
    pairs = [
        (code, drawing.get_region(x, y))
        for code in range(class_count)
        for x, y in drawing.find_cells(PALETTE.get_class_glyph(code))
        if drawing.lines[y][x + 1 : x + 2] != "✗"
    ]
    assert pairs
    assert [region for _, region in pairs] == [code for code, _ in pairs]


def test_each_band_is_named_in_a_narrow_plot():
    dataset = open_lesson("animals").dataset
    drawing = Drawing(build_scatter_chart(dataset, train(dataset)), size=(38, 14))
    for code, name in enumerate(dataset.schema.classes):
        (y,) = (y for y, line in enumerate(drawing.lines) if name in line)
        assert drawing.get_region(drawing.viewport.left, y) == code


@pytest.mark.parametrize("size", [(38, 14), (50, 20), (80, 25)])
@pytest.mark.parametrize("lesson", ["gates", "points"])
def test_two_comparable_features_share_one_scale(lesson, size):
    dataset = open_lesson(lesson).dataset
    cell_width, cell_height = Drawing(
        build_scatter_chart(dataset, train(dataset)), size=size
    ).viewport.cell_size
    assert cell_height == pytest.approx(2 * cell_width)


def test_axis_limits_are_unchanged_when_the_last_error_is_corrected():
    dataset = create_dataset([[-2, -2], [2, 2]], [0, 1])
    right, misclassified = (
        Drawing(build_scatter_chart(dataset, set_weights(dataset, weights, "0")), size=(36, 14))
        for weights in ("1,1", "-1,-1")
    )
    assert "✗ wrong" in misclassified.note
    assert right.viewport == misclassified.viewport


@pytest.mark.parametrize(("weights", "expected"), [("0,1", "-"), ("1,-1", "/"), ("1,0", "|"), ("1,1", "\\")])
def test_an_ascii_boundary_shows_its_slope(weights, expected):
    dataset = create_dataset([[-2, 1], [2, -1], [1, 2], [-1, -2]], [0, 1, 1, 0])
    chart = build_scatter_chart(dataset, set_weights(dataset, weights, "0"))
    drawing = Drawing(chart, Palette(ColorDepth.NONE, is_ascii=True))
    assert {drawing.lines[y][x] for x, y in drawing.find_cells("-/|\\")} == {expected}


def test_vertical_and_horizontal_boundaries_are_drawn_where_they_lie():
    dataset = create_dataset([[-2, -2], [2, 2]], [0, 1])
    vertical = Drawing(build_scatter_chart(dataset, set_weights(dataset, "1,0", "-1")))
    horizontal = Drawing(build_scatter_chart(dataset, set_weights(dataset, "0,1", "-1")))
    column, row = vertical.viewport.to_cell(1, 1)
    assert {x for x, _ in vertical.find_boundary_cells()} == {column}
    assert len(vertical.find_boundary_cells()) == vertical.viewport.row_count
    assert {y for _, y in horizontal.find_boundary_cells()} == {row}


@pytest.mark.parametrize(("weights", "arrowhead"), [("1,0", "→"), ("0,-1", "↓"), ("-1,1", "↖")])
def test_the_weight_vector_points_into_the_region_that_fires(weights, arrowhead):
    dataset = create_dataset([[-2, -2], [2, 2]], [0, 1])
    drawing = Drawing(build_scatter_chart(dataset, set_weights(dataset, weights, "0")))
    (cell,) = drawing.find_cells(arrowhead)
    assert drawing.get_region(*cell) == 1


@pytest.mark.parametrize(
    ("weights", "bias", "reason"), [("0,0", "1", "the weights are 0"), ("1,1", "100", "boundary out of view")]
)
def test_a_missing_boundary_is_explained(weights, bias, reason):
    dataset = create_dataset([[-2, -2], [2, 2]], [0, 1])
    drawing = Drawing(build_scatter_chart(dataset, set_weights(dataset, weights, bias)))
    assert reason in drawing.note
    assert not drawing.find_boundary_cells()


def test_the_boundary_before_an_update_is_drawn_too():
    dataset = create_dataset([[-2, -2], [2, 2]], [0, 1])
    options = ScatterOptions(previous_model=set_weights(dataset, "1,0", "1"))
    chart = build_scatter_chart(dataset, set_weights(dataset, "1,0", "-1"), options)
    drawing = Drawing(chart, Palette(ColorDepth.NONE, is_ascii=True))
    assert {x for x, _ in drawing.find_cells("~")} == {drawing.viewport.to_cell(-1, 0)[0]}
    assert {x for x, _ in drawing.find_cells("|")} == {drawing.viewport.to_cell(1, 0)[0]}


def test_a_slice_says_so_and_marks_errors_by_the_whole_model():
    dataset = create_dataset([[0, 0, -5], [1, 1, 5], [2, 0, 5]], [0, 1, 0])
    chart = build_scatter_chart(dataset, set_weights(dataset, "0,0,1", "0"), ScatterOptions(View.FEATURES))
    drawing = Drawing(chart)
    x, y = drawing.viewport.to_cell(2, 0)
    assert "a slice" in drawing.note
    assert drawing.find_cells("✗") == [(x + 1, y)]


def test_an_unlabelled_sample_is_neither_a_class_nor_an_error():
    dataset = create_dataset([[-2, -2], [2, 2], [2, -2]], [0, 1, UNLABELLED])
    drawing = Drawing(build_scatter_chart(dataset, set_weights(dataset, "1,0", "0")))
    assert drawing.find_cells("?") == [drawing.viewport.to_cell(2, -2)]
    assert not drawing.find_cells("✗")


def test_a_model_still_slices_data_with_missing_and_new_categories():
    schema = Schema((Feature("colour", ("red", "blue")), Feature("size")), ("small", "large"))
    x = np.array([[0, 1], [1, 2], [np.nan, 3], [0, 7], [1, 8], [np.nan, 9]] * 3)
    dataset = Dataset(schema, x, (x[:, 1] > 5).astype(np.int16))
    model = train(dataset, preset="practical", test="0", epochs=30)
    dataset = edits.set_cell(dataset, 0, 0, "green")
    chart = build_scatter_chart(dataset, model, ScatterOptions(View.FEATURES, feature_pair=(3, 0)))
    assert chart.x_axis.title == "size"
    assert chart.regions.classify(np.array([0.0, 10]), np.zeros(2)).tolist() == [0, 1]


@pytest.mark.parametrize(
    "x",
    [
        [[1e308, -1e308], [-1e308, 1e308]],
        [[1e-320, 0], [0, 1e-320]],
        [[5, 5], [5, 5]],
        [[1e15, 1], [1e15 + 1, np.nan]],
        [[1], [2]],
        [[1e200, 1, np.nan, 0], [-1e200, 2, np.nan, 0]],
    ],
)
def test_extreme_values_are_drawn_in_every_view_and_size(x):
    dataset = create_dataset(x, [0, 1])
    model = set_weights(create_random_dataset(0, len(x[0]), 2), ",".join("1" * len(x[0])), "0")
    for view in list_views(dataset, model):
        chart = build_scatter_chart(dataset, model, ScatterOptions(view, current_row=0))
        for width, height in ((1, 1), (9, 4), (30, 12)):
            assert [cell_len(line) for line in Drawing(chart, size=(width, height)).lines] == [width] * height


def test_names_keep_every_line_its_width():
    names = ("くちばしの長さ" * 4, "a\x1b[2Jb\ne\u0301😀")
    schema = Schema(tuple(map(Feature, names)), names)
    chart = build_scatter_chart(Dataset(schema, np.eye(2), np.array([0, 1], np.int16)))
    for width in range(12, 90, 7):
        lines = Drawing(chart, size=(width, 12)).lines
        assert [cell_len(line) for line in lines] == [width] * 12
        assert "↑" in lines[0]
        assert "\x1b" not in "".join(lines)


def test_no_view_of_wide_data_costs_much_more_memory_than_the_data():
    dataset = create_random_dataset(0, 19_000, 2)
    model = train(dataset, epochs=1)
    tracemalloc.start()
    for view in list_views(dataset, model):
        build_scatter_chart(dataset, model, ScatterOptions(view))
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < 10 * dataset.x.nbytes


def test_deleting_a_row_does_not_change_the_other_plotted_rows():
    dataset = open_lesson("digits").dataset
    before, after = (
        set(data.row_ids[get_plot_sample(data).rows]) for data in (dataset, edits.delete_row(dataset, 1))
    )
    assert len(before ^ after) <= 2


def test_the_count_chart_shows_each_class_and_cut():
    drawing = Drawing(build_count_chart(open_lesson("bits").dataset, 3), size=(78, 4))
    assert "".join(drawing.lines[1].split()) == "◆" * 6 + "│" + "■" * 10 + "│" + "●" * 6
    assert drawing.lines[3].split() == [str(count) for count in range(22)]
