"""What a figure draws agrees with the model and with the trace."""

import csv
import io

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from matplotlib.patches import PathPatch

from perceptron_tui.core.training.result import train_model
from perceptron_tui.plots.figures.content import build_figure_content
from perceptron_tui.plots.figures.drawing.render import draw_figure
from perceptron_tui.plots.figures.drawing.scatter import BOUNDARY_STYLE, TINT_STRENGTH
from perceptron_tui.plots.figures.drawing.style import get_class_color
from perceptron_tui.plots.figures.kinds import FigureKind
from perceptron_tui.plots.figures.options import FigureOptions
from perceptron_tui.workspace.sources import SourceRequest, open_source
from tests.cli.runner import run_cli


def train_source(source, **config_changes):
    workspace = open_source(SourceRequest(str(source), config_changes=config_changes)).workspace
    return train_model(workspace.dataset, workspace.config)


def find_tints(axes, point):
    """Return the colour of each shaded region that contains point."""
    regions = [patch for patch in axes.patches if isinstance(patch, PathPatch) and patch.get_fill()]
    return [
        patch.get_facecolor()[:3]
        for patch in regions
        # A point in a hole is inside two of the region's outlines.
        if sum(type(patch.get_path())(ring).contains_point(point) for ring in patch.get_path().to_polygons())
        % 2
    ]


def list_boundary_vertices(axes):
    strokes = [patch for patch in axes.patches if patch.get_zorder() == BOUNDARY_STYLE["zorder"]]
    return np.concatenate([patch.get_path().vertices for patch in strokes])


@pytest.mark.parametrize(
    ("feature_count", "class_count", "config_changes"),
    [
        (1, 2, {}),
        (2, 3, {}),
        (2, 2, {"degree": 2}),
        (2, 2, {"keep": "voted"}),
        (2, 3, {"hidden": "3"}),
        (4, 2, {"cutoff": "0.5"}),
        (4, 3, {}),
        (4, 5, {}),
    ],
)
def test_each_sample_is_in_the_region_of_its_prediction(tmp_path, feature_count, class_count, config_changes):
    labels = np.arange(30) % class_count
    x = np.random.default_rng(0).normal(labels[:, None], 0.7, (30, feature_count))
    path = tmp_path / "data.csv"
    path.write_text(
        "".join(f"{','.join(map(str, row))},c{label}\n" for row, label in zip(x, labels, strict=True))
    )
    result = train_source(path, preset="practical", epochs=3, **config_changes)
    content = build_figure_content("data", result, FigureOptions())
    (axes,), (chart,) = draw_figure(content).axes, content.charts
    predictions = result.model.predict(x)
    assert len(set(predictions)) > 1
    for point, prediction in zip(chart.samples.points, predictions, strict=True):
        expected = 1 - TINT_STRENGTH * (1 - np.array(to_rgb(get_class_color(prediction))))
        np.testing.assert_allclose(find_tints(axes, point), [expected])
    for label, line in enumerate(line for line in axes.lines if line.get_markeredgecolor() == "white"):
        np.testing.assert_array_equal(line.get_xydata(), chart.samples.points[labels == label])


def test_a_curved_boundary_is_where_the_score_is_zero():
    result = train_source("gates:xor", degree=2)
    (axes,) = draw_figure(build_figure_content("XOR", result, FigureOptions())).axes
    vertices = list_boundary_vertices(axes)
    visible = vertices[((vertices > -0.5) & (vertices < 1.5)).all(axis=1)]
    assert len(visible) > 100
    assert np.abs(result.model.decision_function(visible)).max() < 0.01


def test_the_strip_has_the_boundaries_of_the_trace():
    trace = list(csv.reader(io.StringIO(run_cli("train points --trace -").stdout)))
    weights = np.array([row[-3:] for row in trace[1:]], float)
    steps = [0, *np.flatnonzero(np.diff(weights, axis=0).any(axis=1)) + 1][:8]
    figure = draw_figure(build_figure_content("", train_source("points"), FigureOptions(FigureKind.UPDATES)))
    assert [axes.get_title().split("\n")[0] for axes in figure.axes[1:]] == [
        f"after step {n}" for n in steps[1:]
    ]
    for axes, step in zip(figure.axes, steps, strict=True):
        scores = list_boundary_vertices(axes) @ weights[step, :2] + weights[step, 2]
        np.testing.assert_allclose(scores, [0, 0], atol=1e-12)


def test_a_panel_marks_the_mistakes_of_its_own_output(tmp_path):
    path = tmp_path / "gates.csv"
    path.write_text("a,b,or (output),xor (output)\n0,0,0,0\n0,1,1,1\n1,0,1,1\n1,1,1,0\n")
    or_chart, xor_chart = build_figure_content("", train_source(path), FigureOptions()).charts
    assert not or_chart.samples.is_error.any() and xor_chart.samples.is_error.any()


def test_a_strip_of_batch_updates_has_a_panel_for_each_batch():
    result = train_source("points", algorithm="delta", batch_size="all", epochs=3)
    charts = build_figure_content("", result, FigureOptions(FigureKind.UPDATES)).charts
    assert [chart.title.split("\n")[0] for chart in charts[1:]] == [f"after step {n}" for n in (6, 12, 18)]


def test_bars_are_as_long_as_the_weights():
    (axes,) = draw_figure(
        build_figure_content("", train_source("points"), FigureOptions(FigureKind.WEIGHTS))
    ).axes
    assert [bar.get_width() for bar in axes.patches] == [-0.3, 0.025, -0.2]
