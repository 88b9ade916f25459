"""Classification metrics on the training rows and the test rows."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from typing import Self, override

import numpy as np

from perceptron_tui.core.arrays import Array, BoolArray, FloatArray, IntArray
from perceptron_tui.core.data.dataset import Dataset, factorize_labels
from perceptron_tui.core.evaluation.row_scores import RowScores, score_rows
from perceptron_tui.core.models.model import Model
from perceptron_tui.core.models.output_coding import OutputCoding

# The 97.5th percentile of the standard normal distribution.
_Z_95 = 1.959964


def compute_correct_mask(y_pred: Array, y_true: Array) -> BoolArray:
    """Return which samples are predicted correctly. A multilabel sample needs all its outputs correct."""
    is_equal: BoolArray = y_pred == y_true
    return is_equal if is_equal.ndim == 1 else np.asarray(is_equal.all(axis=1))


def find_majority_label(labels: Array) -> Array:
    codes = factorize_labels(labels)
    majority_label: Array = labels[np.argmax(codes == np.bincount(codes).argmax())]
    return majority_label


def get_binary_scores(coding: OutputCoding, row_scores: RowScores) -> FloatArray | None:
    """Return, for two classes, (samples,) scores that increase toward the later class."""
    return coding.orient_scores(row_scores.top_scores) if coding.is_binary else None


@dataclass(frozen=True, eq=False)
class ClassificationMetrics:
    """Metrics on `rows` of a dataset. `majority_label` is the most frequent label of the training rows.

    `scores` is as from get_binary_scores. `independent_count` counts the distinct rows, if known.
    """

    class_names: tuple[str, ...]
    rows: IntArray
    y_true: Array
    y_pred: Array
    majority_label: Array
    scores: FloatArray | None = None
    independent_count: int | None = None

    def decode_scores(self, coding: OutputCoding) -> Self:
        """Return the metrics of the same scores, which must exist, at the cut-off of coding."""
        assert self.scores is not None
        return replace(self, y_pred=coding.decode_oriented_scores(self.scores))

    @cached_property
    def correct_count(self) -> int:
        return int(np.count_nonzero(compute_correct_mask(self.y_pred, self.y_true)))

    @cached_property
    def mistaken_rows(self) -> IntArray:
        return self.rows[~compute_correct_mask(self.y_pred, self.y_true)]

    @property
    def accuracy(self) -> float:
        return self.correct_count / len(self.rows)

    @property
    def accuracy_interval(self) -> tuple[float, float]:
        """The 95% Wilson score interval of the accuracy."""
        count, accuracy = self.independent_count or len(self.rows), self.accuracy
        shrinkage = _Z_95**2 / count
        centre = (accuracy + shrinkage / 2) / (1 + shrinkage)
        radius = math.sqrt(shrinkage * (accuracy * (1 - accuracy) + shrinkage / 4)) / (1 + shrinkage)
        return max(0.0, min(accuracy, centre - radius)), min(1.0, max(accuracy, centre + radius))

    @property
    def balanced_accuracy(self) -> float:
        """The mean recall of the classes that have samples."""
        return float(self.recall[self.support > 0].mean())

    @cached_property
    def auc(self) -> float | None:
        """The area under the ROC curve, or None unless there are scores and exactly two classes."""
        if self.scores is None or np.count_nonzero(self.support) != 2:
            return None
        is_positive = self.y_true == self.y_true.max()
        negative_scores, positive_scores = (
            np.sort(self.scores[~is_positive]),
            np.sort(self.scores[is_positive]),
        )
        # A tie counts as half of a correctly ordered pair.
        doubled_pair_count = sum(
            int(np.searchsorted(negative_scores, positive_scores, side).sum()) for side in ("left", "right")
        )
        return doubled_pair_count / (2 * len(negative_scores) * len(positive_scores))

    @cached_property
    def baseline(self) -> float:
        """The accuracy of always predicting majority_label."""
        return float(np.mean(compute_correct_mask(self.majority_label, self.y_true)))

    @cached_property
    def confusion(self) -> IntArray:
        """(classes, classes) counts, with a row for each true class and a column for each predicted one."""
        class_count = len(self.class_names)
        cells = self.y_true.astype(np.int64) * class_count + self.y_pred
        return np.bincount(cells, minlength=class_count**2).reshape(class_count, class_count)

    def is_correct_cell(self, row: int, column: int) -> bool:
        return row == column

    def get_cell_rows(self, row: int, column: int) -> IntArray:
        """Return the dataset rows that one cell of confusion counts."""
        return np.compress((self.y_true == row) & (self.y_pred == column), self.rows)

    @property
    def true_positive_counts(self) -> IntArray:
        return self.confusion.diagonal()

    @property
    def support(self) -> IntArray:
        """The number of samples of each class."""
        return np.asarray(self.confusion.sum(axis=1))

    @property
    def predicted_counts(self) -> IntArray:
        return np.asarray(self.confusion.sum(axis=0))

    @property
    def precision(self) -> FloatArray:
        """The precision of each class, or NaN for one that is never predicted."""
        with np.errstate(invalid="ignore"):
            return np.asarray(self.true_positive_counts / self.predicted_counts)

    @property
    def recall(self) -> FloatArray:
        """The recall of each class, or NaN for one with no samples."""
        with np.errstate(invalid="ignore"):
            return np.asarray(self.true_positive_counts / self.support)

    @property
    def f1(self) -> FloatArray:
        """The F1 score of each class, or NaN for one that neither occurs nor is predicted."""
        with np.errstate(invalid="ignore"):
            return np.asarray(2 * self.true_positive_counts / (self.support + self.predicted_counts))


class BinaryOutcome(IntEnum):
    """The columns of MultilabelMetrics.confusion."""

    TRUE_POSITIVE = 0
    FALSE_NEGATIVE = 1
    FALSE_POSITIVE = 2
    TRUE_NEGATIVE = 3


class MultilabelMetrics(ClassificationMetrics):
    """Each output is a class of its own."""

    @cached_property
    def _outcomes(self) -> Array:
        """(samples, outputs) values of BinaryOutcome."""
        return np.asarray(BinaryOutcome.TRUE_NEGATIVE - 2 * self.y_true - self.y_pred)

    @cached_property
    @override
    def confusion(self) -> IntArray:
        """(outputs, 4) counts, with a column for each BinaryOutcome."""
        return np.stack(
            [np.bincount(outcomes, minlength=len(BinaryOutcome)) for outcomes in self._outcomes.T]
        )

    @property
    @override
    def balanced_accuracy(self) -> float:
        """The mean over the outputs of each one's balanced accuracy."""
        true_negative_counts = self.confusion[:, BinaryOutcome.TRUE_NEGATIVE]
        with np.errstate(invalid="ignore"):
            specificity = true_negative_counts / (len(self.rows) - self.support)
        return float(np.nanmean([self.recall, specificity], axis=0).mean())

    @override
    def is_correct_cell(self, row: int, column: int) -> bool:
        return column in (BinaryOutcome.TRUE_POSITIVE, BinaryOutcome.TRUE_NEGATIVE)

    @override
    def get_cell_rows(self, row: int, column: int) -> IntArray:
        return np.compress(self._outcomes[:, row] == column, self.rows)

    @property
    @override
    def true_positive_counts(self) -> IntArray:
        return self.confusion[:, BinaryOutcome.TRUE_POSITIVE]

    @property
    @override
    def support(self) -> IntArray:
        return self.true_positive_counts + self.confusion[:, BinaryOutcome.FALSE_NEGATIVE]

    @property
    @override
    def predicted_counts(self) -> IntArray:
        return self.true_positive_counts + self.confusion[:, BinaryOutcome.FALSE_POSITIVE]


@dataclass(frozen=True, eq=False)
class FoldScores:
    """The (rows, units) scores that the model trained without `rows` gives them."""

    rows: IntArray
    unit_names: tuple[str, ...]
    scores: FloatArray


@dataclass(frozen=True, eq=False)
class Evaluation:
    """The arrays, as in RowScores, cover every row of the dataset. An unlabelled row is never an error.

    After cross-validation `fold_count` is set, and the test rows have their out-of-fold predictions.
    """

    y_pred: Array
    is_correct: BoolArray
    top_scores: FloatArray
    margins: FloatArray
    train: ClassificationMetrics
    test: ClassificationMetrics | None
    fold_count: int | None = None
    fold_scores: tuple[FoldScores, ...] = ()

    @property
    def is_cross_validated(self) -> bool:
        """False for large data too, where a single fold serves as the test rows."""
        return self.fold_count is not None and self.fold_count > 1


def compute_row_scores(model: Model, dataset: Dataset, evaluation: Evaluation) -> FloatArray:
    """Return the (rows, units) scores behind evaluation.y_pred, with NaN where a fold lacked the unit."""
    scores = model.decision_function(dataset.x)
    unit_indices = {name: index for index, name in enumerate(model.output_coding.unit_names)}
    for fold in evaluation.fold_scores:
        scores[fold.rows] = np.nan
        for name, unit_scores in zip(fold.unit_names, fold.scores.T, strict=True):
            if name in unit_indices:
                scores[fold.rows, unit_indices[name]] = unit_scores
    return scores


def evaluate_model(
    model: Model,
    dataset: Dataset,
    train_rows: IntArray,
    test_rows: IntArray,
    is_cancelled: Callable[[], bool] = lambda: False,
) -> Evaluation:
    y_true = dataset.labels
    row_scores = score_rows(model, dataset.x, y_true, is_cancelled)
    y_pred, top_scores, margins = row_scores
    scores = get_binary_scores(model.output_coding, row_scores)
    majority_label = find_majority_label(y_true[train_rows])
    metrics_class = MultilabelMetrics if dataset.schema.is_multilabel else ClassificationMetrics
    train, test = (
        metrics_class(
            dataset.schema.classes,
            rows,
            y_true[rows],
            y_pred[rows],
            majority_label,
            None if scores is None else scores[rows],
        )
        for rows in (train_rows, test_rows)
    )
    is_correct = compute_correct_mask(y_pred, y_true) | ~dataset.labelled_mask
    return Evaluation(y_pred, is_correct, top_scores, margins, train, test if len(test_rows) else None)
