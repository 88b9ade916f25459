"""Builds the histogram of one column, stacked by class."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from perceptron_tui.core.arrays import FloatArray, IntArray
from perceptron_tui.core.data.column_layout import ColumnReference
from perceptron_tui.core.data.columns import get_column_feature, get_column_values
from perceptron_tui.core.data.dataset import Dataset, factorize_labels
from perceptron_tui.core.data.schema import Feature
from perceptron_tui.core.text import format_count
from perceptron_tui.plots.axis import MAX_LIMIT, MIN_RELATIVE_SPAN, MIN_SPAN, format_tick, round_step
from perceptron_tui.plots.charts import Chart, MessageChart

MAX_BIN_COUNT = 24
MAX_CATEGORY_BINS = 10
# The palette has this many class colours.
MAX_STACKED_CLASSES = 10
OTHER_NAME = "other"


class ClassStack(NamedTuple):
    """`style_index` is a class index, or None for rows of other classes or of none."""

    name: str
    style_index: int | None


@dataclass(frozen=True, eq=False, kw_only=True)
class HistogramChart(Chart):
    """`counts` is (stacks, bins). If `has_intervals`, a bin's label is its lower edge, else its one value."""

    counts: IntArray
    stacks: tuple[ClassStack, ...]
    bin_labels: tuple[str, ...]
    has_intervals: bool
    is_categorical: bool
    class_names: tuple[str, ...]


class _Bins(NamedTuple):
    indices: IntArray
    labels: tuple[str, ...]
    has_intervals: bool
    note: str


def build_histogram(dataset: Dataset, column: ColumnReference) -> Chart:
    """Missing values are left out. A text counts by its length."""
    feature, values = get_column_feature(dataset, column), get_column_values(dataset, column)
    is_present = ~np.isnan(values)
    title = f"{feature.name}, by class"
    if not is_present.any():
        return MessageChart(title=title, message="This column has no values.")
    values = values[is_present]
    if feature.is_text:
        lengths = np.fromiter(map(len, feature.categories), np.float64)
        bins, title = _bin_numbers(lengths[values.astype(np.intp)]), f"{feature.name}: characters, by class"
    else:
        bins = _bin_numbers(values) if feature.is_numeric else _bin_categories(values, feature)
    stack_indices, stacks = _assign_stacks(dataset)
    cells = stack_indices[is_present] * len(bins.labels) + bins.indices
    return HistogramChart(
        title=title,
        note=bins.note,
        counts=np.bincount(cells, minlength=len(stacks) * len(bins.labels)).reshape(len(stacks), -1),
        stacks=stacks,
        bin_labels=bins.labels,
        has_intervals=bins.has_intervals,
        is_categorical=not (feature.is_numeric or feature.is_text),
        class_names=() if dataset.schema.is_multilabel else dataset.schema.classes,
    )


def _bin_numbers(values: FloatArray) -> _Bins:
    values = values.clip(-MAX_LIMIT, MAX_LIMIT)
    low, high = float(values.min()), float(values.max())
    if high - low <= max(MIN_SPAN, MIN_RELATIVE_SPAN * abs(high)):
        return _Bins(np.zeros(len(values), np.intp), (format_tick(low),), False, f"always {format_tick(low)}")
    step = round_step((high - low) / (MAX_BIN_COUNT - 1))
    has_intervals = step > 1 or bool((values != np.rint(values)).any())
    step = step if has_intervals else 1
    # Without the rounding, 0.3 / 0.1 would fall below the edge at 3.
    multiples = np.floor(np.round(values / step, 6))
    first, last = int(multiples.min()), int(multiples.max())
    labels = tuple(format_tick(multiple * step) for multiple in range(first, last + 1))
    mean = float(f"{values.mean():.4g}")
    note = f"{format_tick(low)} to {format_tick(high)}, mean {format_tick(mean)}"
    return _Bins((multiples - first).astype(np.intp), labels, has_intervals, note)


def _bin_categories(values: FloatArray, feature: Feature) -> _Bins:
    indices, kept_codes, code_count = _group_rare_codes(values.astype(np.intp), MAX_CATEGORY_BINS)
    labels = [feature.categories[code] for code in kept_codes]
    note = format_count(code_count, "category", "categories")
    if code_count > len(kept_codes):
        labels.append(OTHER_NAME)
    return _Bins(indices, tuple(labels), False, note)


def _group_rare_codes(codes: IntArray, max_count: int) -> tuple[IntArray, list[int], int]:
    """Return each code's index among the kept ones, those codes, and the number of distinct codes.

    If there are more than `max_count`, the least frequent share one index after those that are kept.
    """
    counts = np.bincount(codes)
    kept_codes = np.flatnonzero(counts)
    distinct_count = len(kept_codes)
    if distinct_count > max_count:
        kept_codes = np.sort(np.argsort(-counts, kind="stable")[: max_count - 1])
    indices = np.full(len(counts), len(kept_codes))
    indices[kept_codes] = np.arange(len(kept_codes))
    return indices[codes], kept_codes.tolist(), distinct_count


def _assign_stacks(dataset: Dataset) -> tuple[IntArray, tuple[ClassStack, ...]]:
    """Return each row's stack, and the stacks. In multilabel data, each set of active outputs is a class."""
    schema, labels = dataset.schema, dataset.labels[dataset.labelled_mask]
    codes = factorize_labels(labels)
    labelled_indices, kept_codes, code_count = _group_rare_codes(codes, MAX_STACKED_CLASSES)
    has_class_styles = not schema.is_multilabel and len(schema.classes) <= MAX_STACKED_CLASSES
    stacks = [
        ClassStack(schema.format_label(labels[np.argmax(codes == code)]), code if has_class_styles else index)
        for index, code in enumerate(kept_codes)
    ]
    other_names = [OTHER_NAME] if code_count > len(kept_codes) else []
    if len(labels) < len(dataset):
        other_names.append("no label")
    indices = np.full(len(dataset), len(stacks))
    indices[dataset.labelled_mask] = labelled_indices
    if other_names:
        stacks.append(ClassStack(" or ".join(other_names), None))
    return indices, tuple(stacks)
