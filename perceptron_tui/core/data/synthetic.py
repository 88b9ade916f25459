"""Factories of empty datasets (table, grid, line detector, bit counter) and of random bit strings."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from enum import StrEnum
from itertools import pairwise

import numpy as np

from perceptron_tui.core.arrays import Array
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.data.decision_list import DecisionList
from perceptron_tui.core.data.ground_truth import BitCountGroundTruth, MaskGroundTruth
from perceptron_tui.core.data.schema import Schema, create_bit_features, create_grid_features, sort_classes
from perceptron_tui.core.errors import InputError


class LineOrientation(StrEnum):
    ROWS = "rows"
    COLUMNS = "columns"


def create_empty_dataset(schema: Schema) -> Dataset:
    labels = np.zeros((0, len(schema.classes)), np.uint8) if schema.is_multilabel else np.zeros(0, np.int16)
    return Dataset(schema, np.zeros((0, len(schema.features)), np.uint8), labels)


def create_grid_dataset(height: int, width: int, classes: Sequence[str], is_multilabel: bool) -> Dataset:
    class_names = tuple(classes) if is_multilabel else sort_classes(classes)
    features = create_grid_features(height, width)
    schema = Schema(features, class_names, is_multilabel=is_multilabel, shape=(height, width))
    return create_empty_dataset(schema)


def create_line_detector(height: int, width: int, orientation: LineOrientation) -> Dataset:
    """Return an empty grid dataset with one output for each row or column, active when that line is full."""
    cells = np.arange(height * width).reshape(height, width)
    if orientation == LineOrientation.ROWS:
        lines, noun, names = cells, "row", ["top", "middle", "bottom"]
    else:
        lines, noun, names = cells.T, "column", ["left", "middle", "right"]
    if len(lines) != len(names):
        names = [f"{noun} {number}" for number in range(1, len(lines) + 1)]
    dataset = create_grid_dataset(height, width, names, is_multilabel=True)
    return replace(dataset, ground_truth=MaskGroundTruth(tuple(map(tuple, lines.tolist()))))


def create_bit_counter(width: int, cutoffs: Iterable[int], class_names: Sequence[str] = ()) -> Dataset:
    """Return an empty bit-string dataset with one unit for each cutoff, active on more ones than that.

    class_names are in descending order of the count of ones. By default a class is named by its range.
    """
    cutoffs = tuple(cutoffs)
    if not cutoffs or len(set(cutoffs)) < len(cutoffs) or not all(0 <= cutoff < width for cutoff in cutoffs):
        raise InputError(f"cut-offs must be distinct integers from 0 to {width - 1}")
    unit_order = tuple(sorted(range(len(cutoffs)), key=lambda unit: -cutoffs[unit]))
    if class_names:
        classes = sort_classes(class_names)
    else:
        bounds = [width, *sorted(cutoffs, reverse=True), -1]
        class_names = [_format_range(lower + 1, upper) for upper, lower in pairwise(bounds)]
        classes = tuple(reversed(class_names))
    decision_list = DecisionList(
        unit_names=tuple(f"more than {cutoff}" for cutoff in cutoffs),
        unit_order=unit_order,
        classes=tuple(classes.index(name) for name in class_names),
    )
    dataset = create_empty_dataset(Schema(create_bit_features(width), classes, shape=(width,)))
    return replace(dataset, decision_list=decision_list, ground_truth=BitCountGroundTruth(cutoffs))


def _format_range(minimum: int, maximum: int) -> str:
    return str(minimum) if minimum == maximum else f"{minimum} to {maximum}"


def generate_random_bits(
    sample_count: int, width: int, random_state: np.random.RandomState, stratify: bool = True
) -> Array:
    """Return (sample_count, width) zeros and ones. If stratify, every count of ones is equally likely."""
    if not stratify:
        return random_state.randint(0, 2, (sample_count, width)).astype(np.uint8)
    one_counts = random_state.permutation(np.resize(random_state.permutation(width + 1), sample_count))
    ranks = random_state.rand(sample_count, width).argsort(axis=1)
    return np.asarray(ranks < one_counts[:, None], dtype=np.uint8)


def resample_bits(dataset: Dataset, sample_count: int, seed: int, stratify: bool = True) -> Dataset:
    """Return dataset with its samples replaced by random bit strings, labelled by its ground truth."""
    x = generate_random_bits(sample_count, dataset.x.shape[1], np.random.RandomState(seed), stratify)
    return dataset.select_rows(slice(0)).append_ground_truth_rows(x)
