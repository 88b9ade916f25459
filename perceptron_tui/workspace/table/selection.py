"""The selected rows, by id, so that a selection survives sorting, edits and undo."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from perceptron_tui.core.arrays import BoolArray, IntArray
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.data.row_ids import NO_ROW, find_rows_by_id


@dataclass(frozen=True, eq=False)
class RangeAnchor:
    """A range from `start_id` to `end_id` was added to the selection `base`."""

    base: Selection
    start_id: int
    end_id: int


@dataclass(frozen=True, eq=False)
class Selection:
    row_ids: IntArray = field(default_factory=lambda: np.arange(0))
    anchor: RangeAnchor | None = None

    def get_mask(self, dataset: Dataset) -> BoolArray:
        """Return (rows,) whether each row is selected."""
        if not len(self.row_ids):
            return np.zeros(len(dataset), bool)
        return np.asarray(find_rows_by_id(self.row_ids, dataset.row_ids) != NO_ROW)

    def set_rows(self, dataset: Dataset, rows: IntArray, is_selected: bool = True) -> Self:
        mask = self.get_mask(dataset)
        mask[rows] = is_selected
        return type(self)(dataset.row_ids[mask])

    def toggle_rows(self, dataset: Dataset, rows: IntArray) -> Self:
        """Select these rows or, if they all are selected, unselect them."""
        return self.set_rows(dataset, rows, not self.get_mask(dataset)[rows].all())

    def extend_range(self, dataset: Dataset, listed_rows: IntArray, position: int, new_position: int) -> Self:
        """Move the end of the range at `position` of listed_rows, or start a range there."""
        listed_ids = dataset.row_ids[listed_rows]
        base, start = Selection(self.row_ids), position
        if self.anchor and self.anchor.end_id == listed_ids[position]:
            starts = np.flatnonzero(listed_ids == self.anchor.start_id)
            if len(starts):
                base, start = self.anchor.base, int(starts[0])
        first, last = sorted((start, new_position))
        row_ids = base.set_rows(dataset, listed_rows[first : last + 1]).row_ids
        return type(self)(row_ids, RangeAnchor(base, int(listed_ids[start]), int(listed_ids[new_position])))
