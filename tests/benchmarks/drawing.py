"""Accuracy on model-drawn digits, with and without normalizing the drawings."""

import time
from typing import NamedTuple

import numpy as np

from perceptron_tui import api
from perceptron_tui.core.data.drawing import normalize_drawing
from tests.core.data.strokes import DRAWINGS, generate_placed_drawings


class DrawingAccuracy(NamedTuple):
    drawing_count: int
    normalized: float
    unnormalized: float
    normalized_by_digit: list[float]
    normalization_milliseconds: float


def measure_drawing_accuracy(model, max_pixel_value=1, copy_count=20):
    """model.predict takes an array of shape (samples, 784), from 0 to max_pixel_value, and returns digits."""
    canvases, digits = generate_placed_drawings(DRAWINGS, copy_count, seed=0)
    start_time = time.perf_counter()
    normalized_images = np.array([normalize_drawing(canvas, max_pixel_value) for canvas in canvases])
    seconds = time.perf_counter() - start_time

    def compute_correct_mask(images):
        return np.asarray(model.predict(images.reshape(len(images), -1))) == digits

    is_correct = compute_correct_mask(normalized_images)
    return DrawingAccuracy(
        drawing_count=len(digits),
        normalized=float(is_correct.mean()),
        unnormalized=float(compute_correct_mask(canvases * max_pixel_value).mean()),
        normalized_by_digit=[round(float(is_correct[digits == digit].mean()), 2) for digit in DRAWINGS],
        normalization_milliseconds=1000 * seconds / len(digits),
    )


if __name__ == "__main__":
    print(measure_drawing_accuracy(api.train_source("digits").model))
