"""The predictions that the table shows. Out-of-fold ones outlive edits of other rows, and of labels."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from perceptron_tui.core.arrays import BoolArray, IntArray
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.data.duplicates import hash_rows_as_floats
from perceptron_tui.core.data.row_ids import NO_ROW, find_rows_by_id
from perceptron_tui.core.evaluation.metrics import compute_correct_mask
from perceptron_tui.core.evaluation.row_scores import RowScores, compute_label_margins, score_rows
from perceptron_tui.core.models.model import Model
from perceptron_tui.workspace.model_evaluation import ModelEvaluation


@dataclass(frozen=True)
class RowPredictor:
    """`model_evaluation` is that of `model`, on `dataset` or on an earlier revision of it."""

    dataset: Dataset
    model: Model
    model_evaluation: ModelEvaluation | None = None

    @property
    def is_precomputed(self) -> bool:
        return self.model_evaluation is not None and self.model_evaluation.dataset is self.dataset

    @property
    def is_out_of_fold(self) -> bool:
        return bool(self.model_evaluation and self.model_evaluation.evaluation.fold_count)

    def score_rows(self, rows: IntArray) -> RowScores:
        """Return the evaluated values of the rows whose features are unchanged, and score the others."""
        dataset, evaluated = self.dataset, self.model_evaluation
        if evaluated is None:
            return score_rows(self.model, dataset.x[rows], dataset.labels[rows])
        evaluation = evaluated.evaluation
        old_rows = rows if dataset.row_ids is evaluated.dataset.row_ids else self._old_rows[rows]
        scores = RowScores(
            evaluation.y_pred[old_rows], evaluation.top_scores[old_rows], evaluation.margins[old_rows]
        )
        if self.is_precomputed:
            return scores
        labels = dataset.labels[rows]
        is_relabelled = ~compute_correct_mask(evaluated.dataset.labels[old_rows], labels)
        coding = self.model.output_coding
        # Only the top score was kept, which determines the margin of another label if it is the only score.
        scores.margins[is_relabelled] = np.nan
        if coding.unit_count == 1:
            scores.margins[:] = compute_label_margins(coding, scores.top_scores[:, None], labels)
        is_new = old_rows == NO_ROW
        if dataset.x is not evaluated.dataset.x:
            is_new |= hash_rows_as_floats(dataset.x[rows]) != hash_rows_as_floats(
                evaluated.dataset.x[old_rows]
            )
        if is_new.any():
            new_scores = score_rows(self.model, dataset.x[rows[is_new]], labels[is_new])
            for values, new_values in zip(scores, new_scores, strict=True):
                values[is_new] = new_values
        return scores

    def find_mistakes(self, rows: IntArray) -> BoolArray:
        is_correct = compute_correct_mask(self.score_rows(rows).y_pred, self.dataset.labels[rows])
        return np.asarray(~is_correct & self.dataset.labelled_mask[rows])

    @cached_property
    def _old_rows(self) -> IntArray:
        assert self.model_evaluation is not None
        return find_rows_by_id(self.model_evaluation.dataset.row_ids, self.dataset.row_ids)
