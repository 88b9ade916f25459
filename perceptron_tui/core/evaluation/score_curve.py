"""How the errors of a two-class model change with the cut-off on its score."""

import math
from dataclasses import dataclass
from fractions import Fraction
from itertools import count
from typing import Self

import numpy as np

from perceptron_tui.core.arrays import BoolArray, FloatArray, IntArray
from perceptron_tui.core.evaluation.metrics import ClassificationMetrics
from perceptron_tui.core.models.output_coding import OutputCoding


@dataclass(frozen=True, eq=False)
class ScoreCurve:
    """Point k predicts the positive class for the k highest of the descending, distinct `scores`.

    The counts have an entry for each point, which is one more than there are scores.
    """

    scores: FloatArray
    true_positive_counts: IntArray
    false_positive_counts: IntArray

    @classmethod
    def from_scores(cls, scores: FloatArray, is_positive: BoolArray) -> Self:
        """Both classes must occur among the (samples,) arguments."""
        distinct_scores, indices = np.unique(scores, return_inverse=True)
        true_counts, false_counts = (
            np.append(0, np.bincount(indices[mask], minlength=len(distinct_scores))[::-1].cumsum())
            for mask in (is_positive, ~is_positive)
        )
        return cls(distinct_scores[::-1], true_counts, false_counts)

    @property
    def predicted_counts(self) -> IntArray:
        return np.asarray(self.true_positive_counts + self.false_positive_counts)

    @property
    def recall(self) -> FloatArray:
        return np.asarray(self.true_positive_counts / self.true_positive_counts[-1])

    @property
    def false_positive_rate(self) -> FloatArray:
        return np.asarray(self.false_positive_counts / self.false_positive_counts[-1])

    @property
    def precision(self) -> FloatArray:
        """It is 1 at point 0, where no sample is predicted positive."""
        return np.append(1.0, self.true_positive_counts[1:] / self.predicted_counts[1:])

    @property
    def auc(self) -> float:
        return float(np.trapezoid(self.recall, self.false_positive_rate))

    @property
    def average_precision(self) -> float:
        return float(np.diff(self.recall) @ self.precision[1:])

    def find_point(self, coding: OutputCoding) -> int:
        """Return the point at which `coding` decides."""
        return int(np.count_nonzero(coding.compute_activations(self.scores)))

    def find_best_f1_point(self) -> int:
        positive_count = self.true_positive_counts[-1]
        return int(np.argmax(self.true_positive_counts / (self.predicted_counts + positive_count)))

    def move_point(self, point: int, sample_count: int) -> int:
        """Return the nearest point that changes the positive predictions by the signed `sample_count`."""
        counts = self.predicted_counts
        if sample_count > 0:
            return min(int(np.searchsorted(counts, counts[point] + sample_count)), len(self.scores))
        return max(int(np.searchsorted(counts, counts[point] + sample_count, side="right")) - 1, 0)

    def choose_cutoff(self, point: int) -> Fraction:
        """Return a cut-off with few digits that gives `point`, and is clear of the scores on either side."""
        margin = Fraction(max(1.0, float(np.abs(self.scores[[0, -1]]).max())))
        high = Fraction(self.scores[point - 1]) if point else Fraction(self.scores[0]) + margin
        low = Fraction(self.scores[point]) if point < len(self.scores) else high - margin
        middle, radius = (low + high) / 2, (high - low) / 4
        first_digit_count = -math.floor(math.log10(max(abs(low), abs(high)))) - 1
        candidates = (round(middle, digit_count) for digit_count in count(first_digit_count))
        return next(candidate for candidate in candidates if abs(candidate - middle) <= radius)


def build_score_curve(metrics: ClassificationMetrics, coding: OutputCoding) -> ScoreCurve:
    """`metrics` must have scores, and samples of both classes of `coding`."""
    assert metrics.scores is not None
    positive_class, _ = coding.binary_classes
    return ScoreCurve.from_scores(coding.orient_scores(metrics.scores), metrics.y_true == positive_class)
