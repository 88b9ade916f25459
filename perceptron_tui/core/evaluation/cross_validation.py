"""Out-of-fold predictions, from models that are each fitted without one fold."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self
lazy from concurrent.futures import ThreadPoolExecutor

import numpy as np

from perceptron_tui.core.arrays import FloatArray, IntArray
from perceptron_tui.core.config.fields import TrainingConfig
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.evaluation.metrics import (
    Evaluation,
    FoldScores,
    compute_correct_mask,
    find_majority_label,
    get_binary_scores,
)
from perceptron_tui.core.evaluation.row_scores import RowScores, compute_label_margins, summarize_scores
from perceptron_tui.core.evaluation.split import NO_FOLD, assign_folds
from perceptron_tui.core.models.model import Model
from perceptron_tui.core.models.output_coding import OutputCoding, SingleClassError

DEFAULT_FOLD_COUNT = 5
# Above this, one of the default folds estimates accuracy well enough, and the others are not trained.
MAX_CROSS_VALIDATED_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class CrossValidation:
    """`row_scores` and the binary `scores` are those of `rows` out of fold, from `fold_count` models."""

    fold_count: int
    rows: IntArray
    row_scores: RowScores
    scores: FloatArray | None
    fold_scores: tuple[FoldScores, ...]

    def decode_scores(self, coding: OutputCoding, dataset: Dataset) -> Self:
        """Return the predictions at the cut-off of coding. Without scores, a fold had only one class."""
        if coding.cutoff is None or self.scores is None:
            return self
        scores = coding.orient_scores(self.scores)[:, None]
        margins = compute_label_margins(coding, scores, dataset.labels[self.rows])
        return replace(self, row_scores=RowScores(coding.decode(scores), scores[:, 0], margins))

    def apply_to(self, evaluation: Evaluation, dataset: Dataset) -> Evaluation:
        """Return evaluation with these rows as its test rows, and their predictions out of fold."""
        test = replace(
            evaluation.train,
            rows=self.rows,
            y_true=dataset.labels[self.rows],
            y_pred=self.row_scores.y_pred,
            scores=self.scores,
            independent_count=int(np.count_nonzero(np.bincount(dataset.first_occurrences[self.rows]))),
        )
        is_correct = compute_correct_mask(test.y_pred, test.y_true)
        arrays: dict[str, Any] = {}
        for name, values in (self.row_scores._asdict() | {"is_correct": is_correct}).items():
            arrays[name] = getattr(evaluation, name).copy()
            arrays[name][self.rows] = values
        return replace(
            evaluation, test=test, fold_count=self.fold_count, fold_scores=self.fold_scores, **arrays
        )


def cross_validate(
    dataset: Dataset, config: TrainingConfig, fit_model: Callable[[Dataset], Model], thread_count: int
) -> CrossValidation | None:
    """Return None if the rows do not fill two folds.

    fit_model must train on the labelled rows outside the test_mask of its argument. It is called from
    thread_count threads at once.
    """
    folds = assign_folds(dataset, config.fold_count or DEFAULT_FOLD_COUNT, config.seed)
    test_folds = np.flatnonzero(np.bincount(folds[folds != NO_FOLD])).tolist()
    if len(test_folds) < 2:
        return None
    if config.fold_count is None and np.count_nonzero(folds != NO_FOLD) > MAX_CROSS_VALIDATED_ROWS:
        test_folds = test_folds[:1]

    def predict_fold(fold: int) -> tuple[FoldScores, RowScores, FloatArray | None]:
        is_test = folds == fold
        rows = np.flatnonzero(is_test)
        try:
            model = fit_model(replace(dataset, test_mask=is_test))
        except SingleClassError:
            label = find_majority_label(dataset.labels[dataset.labelled_mask & ~is_test])
            unknown = np.full(len(rows), np.nan)
            row_scores = RowScores(np.full(len(rows), label), unknown, unknown)
            return FoldScores(rows, (), np.zeros((len(rows), 0))), row_scores, None
        coding = model.output_coding
        scores, y_pred = model.predict_with_scores(dataset.x[rows])
        row_scores = summarize_scores(coding, scores, y_pred, dataset.labels[rows])
        return FoldScores(rows, coding.unit_names, scores), row_scores, get_binary_scores(coding, row_scores)

    with ThreadPoolExecutor(thread_count) as executor:
        # The allocator keeps freed memory for each thread, so the calling thread can reuse more of it.
        map_folds = executor.map if thread_count > 1 else map
        fold_scores, fold_predictions, binary_scores = zip(*map_folds(predict_fold, test_folds), strict=True)
    rows = np.concatenate([fold.rows for fold in fold_scores])
    order = np.argsort(rows)
    has_scores = all(scores is not None for scores in binary_scores)
    return CrossValidation(
        len(test_folds),
        rows[order],
        RowScores(*(np.concatenate(arrays)[order] for arrays in zip(*fold_predictions, strict=True))),
        np.concatenate(binary_scores)[order] if has_scores else None,
        fold_scores,
    )
