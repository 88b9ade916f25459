"""The samples that a data screen lists, with the model's prediction for each."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from perceptron_tui.core.arrays import Array, BoolArray, IntArray
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.evaluation.row_scores import RowScores
from perceptron_tui.core.models.model import Model
from perceptron_tui.core.text import format_count
from perceptron_tui.workspace.session import Session
from perceptron_tui.workspace.table.predictor import RowPredictor
from perceptron_tui.workspace.table.selection import Selection
from perceptron_tui.workspace.table.view import RowView

PREDICTION_BLOCK_SIZE = 64
# Multiplications for one row. A costlier model's predictions wait for the background evaluation.
MAX_FOREGROUND_PREDICTION_COST = 200_000
# A table of up to this many rows is an exercise, which scores and keys for cleaning data would crowd.
MAX_SHORT_LIST_LENGTH = 30
# By whether the sort is descending.
SORT_MARKS = {False: "↑", True: "↓"}


class Prediction(NamedTuple):
    """`is_correct` is None for an unlabelled sample."""

    label: Array
    is_correct: bool | None
    score: float
    margin: float


def describe_run(session: Session) -> str:
    """Return the suffix for a filter by predictions, which a later run does not update."""
    return f" (run {session.run_count})" if session.run_count else ""


@dataclass(frozen=True)
class SampleList:
    """A *row* indexes the dataset. A *position* indexes `rows`, which `view` may filter and sort."""

    dataset: Dataset
    view: RowView | None = None
    predictor: RowPredictor | None = None
    conflict_rows: frozenset[int] = frozenset()
    selection: Selection | None = None
    uses_test_mask: bool = False
    _predicted_blocks: dict[int, RowScores | None] = field(default_factory=dict, init=False, compare=False)
    _positions: dict[int, int] = field(default_factory=dict, init=False, compare=False)

    def __len__(self) -> int:
        return len(self.rows if self.view else self.dataset)

    @cached_property
    def rows(self) -> IntArray:
        return self.view.list_rows(self.dataset) if self.view else np.arange(len(self.dataset))

    @property
    def model(self) -> Model | None:
        return self.predictor.model if self.predictor else None

    @property
    def is_long_or_filtered(self) -> bool:
        return len(self.dataset) > MAX_SHORT_LIST_LENGTH or self.view is not None

    @property
    def title(self) -> str:
        total = format_count(len(self.dataset), "sample")
        if self.view is None or not self.view.filters:
            return total
        return f"{len(self):,} of {total}"

    @property
    def note(self) -> str:
        """Predictions from cross-validation can differ from those of the model that a plot shows."""
        return "✓ ✗ out of fold" if self.predictor and self.predictor.is_out_of_fold else ""

    @property
    def view_descriptions(self) -> list[str]:
        """The active filters and sort."""
        if self.view is None:
            return []
        key = self.view.sort_key
        return [
            *self.view.filters,
            *([f"sorted by {key.name} {SORT_MARKS[key.is_descending]}"] if key else []),
        ]

    @cached_property
    def _selected_mask(self) -> BoolArray:
        return (self.selection or Selection()).get_mask(self.dataset)

    @cached_property
    def selected_rows(self) -> IntArray:
        """The selected rows that are listed, in the order of the list."""
        return self.rows[self._selected_mask[self.rows]] if self.selection else np.arange(0)

    def is_selected(self, row: int) -> bool:
        return self.selection is not None and bool(self._selected_mask[row])

    def is_test_row(self, row: int) -> bool:
        return (
            self.uses_test_mask and self.dataset.test_mask is not None and bool(self.dataset.test_mask[row])
        )

    def is_listed(self, row: int) -> bool:
        return bool(len(self)) and self.get_row(self.find_position(row)) == row

    def get_row(self, position: int) -> int:
        """Return the row at `position`, which is clamped to the list."""
        position = max(0, min(position, len(self) - 1))
        return int(self.rows[position]) if self.view else position

    def find_position(self, row: int) -> int:
        """Return the position of `row` or, if it is not listed, of the nearest listed row."""
        if self.view is None or not len(self):
            return max(0, min(row, len(self) - 1))
        if row not in self._positions:
            is_row = self.rows == row
            self._positions[row] = int(is_row.argmax() if is_row.any() else np.abs(self.rows - row).argmin())
        return self._positions[row]

    def get_label(self, row: int) -> Array | None:
        """Return the row's label, or None if it is unlabelled."""
        return np.asarray(self.dataset.labels[row]) if self.dataset.labelled_mask[row] else None

    def get_prediction(self, position: int) -> Prediction | None:
        block_index, offset = divmod(position, PREDICTION_BLOCK_SIZE)
        if block_index not in self._predicted_blocks:
            self._predicted_blocks[block_index] = self._predict_block(block_index)
        block = self._predicted_blocks[block_index]
        if block is None:
            return None
        predicted, label = block.y_pred[offset], self.get_label(self.get_row(position))
        is_correct = None if label is None else np.array_equal(predicted, label)
        return Prediction(
            predicted, is_correct, float(block.top_scores[offset]), float(block.margins[offset])
        )

    def _predict_block(self, block_index: int) -> RowScores | None:
        """Predict a few rows now, so that their marks do not vanish until the background evaluation ends."""
        predictor = self.predictor
        if predictor is None:
            return None
        is_costly = predictor.model.prediction_cost > MAX_FOREGROUND_PREDICTION_COST
        if is_costly and predictor.model_evaluation is None:
            return None
        start = block_index * PREDICTION_BLOCK_SIZE
        try:
            return predictor.score_rows(self.rows[start : start + PREDICTION_BLOCK_SIZE])
        except InputError:
            return None
