"""Which rows the table lists, and in which order. A view never changes the dataset."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np

from perceptron_tui.core.arrays import FloatArray, IntArray
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.data.row_ids import NO_ROW, find_rows_by_id
from perceptron_tui.core.data.schema import Feature
from perceptron_tui.workspace.table.columns import TableColumn, get_column_name, read_table_column
from perceptron_tui.workspace.table.predictor import RowPredictor


class SortKey(NamedTuple):
    column: TableColumn
    name: str
    is_descending: bool

    def matches(self, dataset: Dataset, column: TableColumn) -> bool:
        """Compare by name, since an edit of the columns shifts their indices."""
        return type(column) is type(self.column) and get_column_name(dataset, column) == self.name


@dataclass(frozen=True, eq=False)
class RowView:
    """The result of filters and sorts, by row id, so that an edited row stays listed where it was.

    Attributes:
        listed_ids: The ids of the listed rows, in order.
        known_ids: The ids of all rows when the view was made. Any other row was added since, and is listed.
        filters: The description of each filter in force.
        is_from_results: Whether Results opened these rows.
        is_in_sample: Whether they are its training rows, whose predictions are not out of fold.
    """

    listed_ids: IntArray
    known_ids: IntArray
    filters: tuple[str, ...] = ()
    sort_key: SortKey | None = None
    is_from_results: bool = False
    is_in_sample: bool = False
    # The latest row ids that list_rows was given, and its result.
    _cache: list[IntArray] = field(default_factory=list, init=False)

    @classmethod
    def from_dataset(cls, dataset: Dataset) -> Self:
        return cls(dataset.row_ids, dataset.row_ids)

    def list_rows(self, dataset: Dataset) -> IntArray:
        """Return the indices of the listed rows in any revision of the dataset."""
        cache = self._cache.copy()
        if not cache or cache[0] is not dataset.row_ids:
            self._cache[:] = cache = [dataset.row_ids, self._find_rows(dataset.row_ids)]
        return cache[1]

    def _find_rows(self, row_ids: IntArray) -> IntArray:
        if row_ids is self.known_ids and self.sort_key:
            return find_rows_by_id(row_ids, self.listed_ids)
        ranks = find_rows_by_id(self.listed_ids, row_ids)
        is_new = find_rows_by_id(self.known_ids, row_ids) == NO_ROW
        rows = np.flatnonzero((ranks != NO_ROW) | is_new)
        if self.sort_key is None:
            return rows
        # A new row takes the rank of the listed row before it, so that a duplicate follows its original.
        rank_sources = np.maximum.accumulate(np.where(is_new[rows], 0, np.arange(len(rows))))
        return rows[np.argsort(ranks[rows][rank_sources], kind="stable")]

    def filter_rows(self, dataset: Dataset, rows: IntArray, description: str) -> Self:
        """Return the view of `rows`, which are some of the listed ones."""
        return replace(self._with_rows(dataset, rows), filters=(*self.filters, description))

    def sort_rows(
        self, dataset: Dataset, predictor: RowPredictor | None, column: TableColumn, is_descending: bool
    ) -> Self:
        """Missing values go last. Ties keep their order, so that sorts by several columns combine."""
        rows = self.list_rows(dataset)
        keys = _compute_sort_keys(*read_table_column(dataset, predictor, column, rows))
        order = np.argsort(-keys if is_descending else keys, kind="stable")
        sort_key = SortKey(column, get_column_name(dataset, column), is_descending)
        return replace(self._with_rows(dataset, rows[order]), sort_key=sort_key)

    def remove_sort(self) -> Self | None:
        """Return the same rows in the order of the dataset, or None if that is no view at all."""
        return replace(self, sort_key=None) if self.filters else None

    def _with_rows(self, dataset: Dataset, rows: IntArray) -> Self:
        return replace(self, listed_ids=dataset.row_ids[rows], known_ids=dataset.row_ids)


def _compute_sort_keys(feature: Feature, values: FloatArray) -> FloatArray:
    """Categories sort as numbers if they all are, and otherwise alphabetically in any case."""
    if feature.is_numeric:
        return values
    try:
        keys = np.array(list(map(float, feature.categories)))
    except ValueError:
        texts = np.array(list(map(str.casefold, feature.categories)), np.dtypes.StringDType())
        keys = np.empty(len(texts))
        keys[np.argsort(texts, kind="stable")] = np.arange(len(texts))
    return np.append(keys, np.nan)[np.nan_to_num(values, nan=-1).astype(np.intp)]
