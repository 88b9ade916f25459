"""Builds the ROC and precision-recall charts of a two-class model."""

from dataclasses import dataclass

import numpy as np

from perceptron_tui.core.arrays import FloatArray
from perceptron_tui.core.evaluation.score_curve import ScoreCurve
from perceptron_tui.plots.axis import Axis
from perceptron_tui.plots.charts import AxesChart

# Consecutive points within one such fraction of both axes are drawn as one.
_RESOLUTION = 200


@dataclass(frozen=True, eq=False, kw_only=True)
class ScoreCurveChart(AxesChart):
    """`points` is (points, 2) percentages. `chance` has the y of a random score at x = 0 and at x = 100."""

    points: FloatArray
    chance: tuple[float, float]
    current_point: tuple[float, float] | None = None


def build_roc_chart(curve: ScoreCurve) -> ScoreCurveChart:
    return ScoreCurveChart(
        title="ROC",
        note=f"AUC {curve.auc:.3f}",
        x_axis=_build_percent_axis("false positive rate"),
        y_axis=_build_percent_axis("recall"),
        points=_reduce_points(curve.false_positive_rate, curve.recall),
        chance=(0, 100),
    )


def build_precision_recall_chart(curve: ScoreCurve) -> ScoreCurveChart:
    """Each gain in recall is drawn at the precision that it ends on, so the area is the average precision."""
    recall, precision = curve.recall, curve.precision
    return ScoreCurveChart(
        title="Precision-recall",
        note=f"average precision {curve.average_precision:.3f}",
        x_axis=_build_percent_axis("recall"),
        y_axis=_build_percent_axis("precision"),
        points=_reduce_points(recall.repeat(2)[1:-1], precision[1:].repeat(2)),
        chance=(100 * precision[-1], 100 * precision[-1]),
    )


def _build_percent_axis(title: str) -> Axis:
    return Axis((0, 100), title, suffix="%")


def _reduce_points(x: FloatArray, y: FloatArray) -> FloatArray:
    points = np.column_stack([x, y])
    is_new = np.diff(np.rint(points * _RESOLUTION), axis=0, prepend=-1).any(axis=1)
    return np.asarray(100 * points[is_new])
