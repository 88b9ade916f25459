from itertools import product

import numpy as np
import pytest

from perceptron_tui import api
from perceptron_tui.core.data.drawing import normalize_drawing, rasterize_line
from tests.benchmarks.drawing import measure_drawing_accuracy
from tests.core.data.strokes import DRAWINGS, generate_placed_drawings, render_drawing


def get_extent(image):
    return tuple(np.ptp(np.argwhere(image), axis=0) + 1)


def test_a_line_joins_two_cells_without_a_gap():
    assert rasterize_line((0, 0), (1, 3)) == [(0, 0), (0, 1), (1, 2), (1, 3)]
    assert rasterize_line((2, 2), (2, 2)) == [(2, 2)]
    for end in product(range(-6, 7), repeat=2):
        cells = rasterize_line((0, 0), end)
        assert (cells[0], cells[-1]) == ((0, 0), end)
        assert (np.abs(np.diff(cells, axis=0)).max(axis=1) == 1).all()


def test_an_empty_canvas_stays_empty():
    image = normalize_drawing(np.zeros((28, 28), bool), 255)
    assert image.shape == (28, 28) and image.dtype == np.uint8 and not image.any()


def test_the_position_of_a_drawing_has_no_effect():
    first, second = (
        normalize_drawing(render_drawing(DRAWINGS[2][0], top, left, 9, 6), 255)
        for top, left in ((0, 0), (19, 22))
    )
    assert np.array_equal(first, second)


def test_a_drawing_of_any_size_gets_the_box_and_centre_of_mnist():
    for canvas in generate_placed_drawings(DRAWINGS, 1, seed=1)[0]:
        image = normalize_drawing(canvas, 255)
        assert 19 <= get_extent(image > 127)[0] <= 20
        centre = [np.average(axis, weights=image) for axis in np.indices(image.shape)]
        assert centre == pytest.approx([14, 14], abs=0.3)


@pytest.mark.parametrize(("height", "width"), [(7, 1), (28, 1), (20, 2), (20, 3)])
def test_thin_and_thick_strokes_are_normalized_to_about_three_cells(height, width):
    canvas = np.zeros((28, 28), np.uint8)
    canvas[:height, :width] = 1
    assert 2.2 <= normalize_drawing(canvas, 255)[14].sum() / 255 <= 3.6


def test_a_narrow_drawing_keeps_its_shape_and_a_wide_one_is_narrowed():
    narrow, wide = (
        get_extent(normalize_drawing(render_drawing(DRAWINGS[0][0], 0, 0, 21, width), 1)) for width in (9, 26)
    )
    assert narrow[1] / narrow[0] == pytest.approx(9 / 21, abs=0.1)
    assert wide[1] / wide[0] == pytest.approx(0.75, abs=0.1)


def test_binary_data_gets_zeros_and_ones_and_grey_data_gets_soft_edges():
    canvas = render_drawing(DRAWINGS[3][3], 2, 2, 12, 8) * 7
    assert set(normalize_drawing(canvas, 1).flat) == {0, 1}
    grey = normalize_drawing(canvas, 255)
    assert grey.max() == 255 and len(set(grey.flat)) > 10


@pytest.mark.parametrize("side", [1, 2, 3, 10, 28])
def test_a_filled_square_stays_filled(side):
    canvas = np.zeros((28, 28), np.uint8)
    canvas[:side, :side] = 1
    image = normalize_drawing(canvas, 1)
    assert max(get_extent(image)) <= 20
    assert image.sum() >= 0.95 * np.prod(get_extent(image))


@pytest.mark.parametrize("shape", [(1, 1), (3, 3), (8, 8), (5, 28), (28, 2)])
def test_other_canvas_sizes_are_not_left_empty(shape):
    for canvas in (np.ones(shape), np.eye(*shape), np.eye(1, shape[0] * shape[1]).reshape(shape)):
        image = normalize_drawing(canvas, 1)
        assert image.shape == shape and image.any()


def test_the_digits_lesson_reads_most_drawings_once_they_are_normalized():
    accuracy = measure_drawing_accuracy(api.train_source("digits").model, copy_count=5)
    assert accuracy.normalized > 0.8
    assert accuracy.unnormalized < 0.4
