"""Builds the chart of the true class of a bit string by its count of ones."""

from dataclasses import dataclass

import numpy as np

from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.data.ground_truth import BitCountGroundTruth
from perceptron_tui.plots.charts import Chart


@dataclass(frozen=True, eq=False, kw_only=True)
class CountChart(Chart):
    """`codes[n]` is the class of a string with n ones. A unit fires on more ones than its cut-off."""

    codes: tuple[int, ...]
    class_names: tuple[str, ...]
    cutoffs: tuple[int, ...]
    current_count: int | None


def build_count_chart(dataset: Dataset, current_count: int | None) -> CountChart:
    """The dataset's ground truth must count ones."""
    assert isinstance(dataset.ground_truth, BitCountGroundTruth)
    bit_count = len(dataset.schema.features)
    labels = dataset.compute_true_labels(np.tri(bit_count + 1, bit_count, -1))
    return CountChart(
        title="True class by count of ones",
        note="each unit makes one cut │",
        codes=tuple(labels.tolist()),
        class_names=dataset.schema.classes,
        cutoffs=dataset.ground_truth.cutoffs,
        current_count=current_count,
    )
