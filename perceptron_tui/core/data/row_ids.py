"""Follows rows from one revision of a dataset to another by their ids."""

import numpy as np

from perceptron_tui.core.arrays import IntArray

NO_ROW = -1


def find_rows_by_id(row_ids: IntArray, searched_ids: IntArray) -> IntArray:
    """Return the index in row_ids of each of searched_ids, or NO_ROW."""
    indices = np.full(max(row_ids.max(initial=0), searched_ids.max(initial=0)) + 1, NO_ROW)
    indices[row_ids] = np.arange(len(row_ids))
    return indices[searched_ids]
