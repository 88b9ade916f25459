import numpy as np
import pytest

from perceptron_tui.plots.axis import Axis, format_tick
from perceptron_tui.plots.charts import AxesChart
from perceptron_tui.plots.palette import Palette
from perceptron_tui.plots.rendering.canvas import Canvas, Span
from perceptron_tui.plots.viewport import fit_axis


@pytest.mark.parametrize("seed", range(5))
def test_ticks_are_round_and_a_whole_number_of_cells_apart(seed):
    random = np.random.RandomState(seed)
    for _ in range(200):
        low, high = np.sort(random.randn(2) * 10.0 ** random.randint(-6, 9)).tolist()
        cell_count = random.randint(8, 120)
        (start, end), ticks = fit_axis(Axis((low, high)), cell_count, 2)
        assert start <= low < high <= end
        assert end - start < 2 * (high - low)
        positions = (np.array([tick.value for tick in ticks]) - start) / (end - start) * cell_count
        assert np.allclose(positions % 1, 0.5, atol=1e-3)
        assert f"{ticks[1].value - ticks[0].value:.3e}"[:5] in ("1.000", "2.000", "5.000")


def test_an_integer_axis_has_no_fractional_ticks():
    assert [tick.label for tick in fit_axis(Axis((-0.7, 1.7), is_integer=True), 40, 6)[1]] == ["0", "1"]


@pytest.mark.parametrize(
    ("value", "expected"),
    [(-0.5, "−0.5"), (0.1 * 3, "0.3"), (2000, "2000"), (12_000, "12k"), (2.5e6, "2.5M")],
)
def test_tick_labels_are_short(value, expected):
    assert format_tick(value) == expected


def test_held_limits_only_grow():
    previous = AxesChart(x_axis=Axis((-4, 1)), y_axis=Axis((0, 9), "old"))
    held = AxesChart(x_axis=Axis((-1, 2)), y_axis=Axis((0, 1), "new")).hold_limits(previous)
    assert (held.x_axis.limits, held.y_axis.limits) == ((-4, 2), (0, 1))


def test_values_that_would_abort_plotext_are_clipped():
    canvas = Canvas(5, 1, Palette())
    canvas.start_plain()
    x, y = np.array([-1e300, np.nan, np.inf]), np.full(3, 0.5)
    canvas.draw_line(x, y, Span("-"))
    canvas.draw_points(x, y, Span("o"))
    assert [segment.text for segment in canvas.build_lines()[0]] == ["-----"]
