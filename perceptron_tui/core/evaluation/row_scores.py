"""Each row's prediction, score and margin."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from perceptron_tui.core.arrays import Array, FloatArray, iter_row_blocks
from perceptron_tui.core.data.decision_list import DecisionList
from perceptron_tui.core.data.schema import UNLABELLED, UNLABELLED_OUTPUT
from perceptron_tui.core.errors import OperationCancelledError
from perceptron_tui.core.matrices import Matrix
from perceptron_tui.core.models.model import Model
from perceptron_tui.core.models.output_coding import OutputCoding

# This bounds the (rows, units) scores that exist at once.
_BLOCK_SCORES = 2**22
# This bounds the time between two checks for cancellation.
_BLOCK_MULTIPLICATIONS = 2**33


class RowScores(NamedTuple):
    """`top_scores` is the (rows,) highest score of any unit. `margins` is as from compute_label_margins."""

    y_pred: Array
    top_scores: FloatArray
    margins: FloatArray


def score_rows(
    model: Model, x: Matrix, labels: Array, is_cancelled: Callable[[], bool] = lambda: False
) -> RowScores:
    """Cancelling raises OperationCancelledError, unless the rows are few enough for one block."""
    coding, blocks = model.output_coding, list[RowScores]()
    row_size = max(coding.unit_count, _BLOCK_SCORES * model.prediction_cost // _BLOCK_MULTIPLICATIONS)
    for rows in iter_row_blocks(max(1, len(x)), row_size, _BLOCK_SCORES):
        if blocks and is_cancelled():
            raise OperationCancelledError
        scores, y_pred = model.predict_with_scores(x[rows])
        blocks.append(summarize_scores(coding, scores, y_pred, labels[rows]))
    return RowScores(*map(np.concatenate, zip(*blocks, strict=True)))


def summarize_scores(coding: OutputCoding, scores: FloatArray, y_pred: Array, labels: Array) -> RowScores:
    return RowScores(y_pred, scores.max(axis=1), compute_label_margins(coding, scores, labels))


def compute_label_margins(coding: OutputCoding, scores: FloatArray, labels: Array) -> FloatArray:
    """Map (rows, units) scores to (rows,): by how much each label wins or, if negative, loses.

    The margin is NaN for an unlabelled row, and -inf for a class that the model cannot predict.
    """
    if coding.uses_argmax:
        is_own_unit = labels[:, None] == np.array(coding.classes)
        own_scores = scores.max(axis=1, where=is_own_unit, initial=-np.inf)
        margins = own_scores - scores.max(axis=1, where=~is_own_unit, initial=-np.inf)
    elif coding.decision_list:
        margins = _compute_list_margins(coding.decision_list, scores - coding.threshold, labels)
    else:
        signs = np.where(labels == UNLABELLED_OUTPUT, np.nan, 2.0 * labels - 1)
        return np.asarray(((scores - coding.threshold) * signs).min(axis=1))
    return np.where(labels == UNLABELLED, np.nan, margins)


def _compute_list_margins(decision_list: DecisionList, scores: FloatArray, labels: Array) -> FloatArray:
    """A class wins if its unit is above 0, and every earlier unit below. The default class has no unit."""
    margins = np.full(len(labels), -np.inf)
    earlier_margins = np.full(len(labels), np.inf)
    for unit, label in zip(decision_list.unit_order, decision_list.classes, strict=False):
        np.maximum(margins, np.minimum(earlier_margins, scores[:, unit]), out=margins, where=labels == label)
        earlier_margins = np.minimum(earlier_margins, -scores[:, unit])
    np.maximum(margins, earlier_margins, out=margins, where=labels == decision_list.classes[-1])
    return margins
