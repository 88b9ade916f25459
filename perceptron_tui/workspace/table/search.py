"""Finds text or a number in any column of the table."""

import math
from collections.abc import Sequence

import numpy as np

from perceptron_tui.core.arrays import Array, BoolArray, IntArray, iter_row_blocks
from perceptron_tui.core.data.column_layout import ColumnReference, ColumnRole
from perceptron_tui.core.data.columns import ReportProgress
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.data.numbered import find_columns
from perceptron_tui.core.data.schema import UNLABELLED_TEXT, Feature, find_coded_features
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.exact import parse_number
from perceptron_tui.core.matrices import get_mean_row_length
from perceptron_tui.core.sparse import SparseMatrix
from perceptron_tui.workspace.table.columns import list_data_columns
from perceptron_tui.workspace.table.conditions import find_containing, look_up_categories

_BLOCK_CELLS = 2**17


class CellMatcher:
    """Text matches if it contains the query, in any case; a number if it equals it; a missing value `?`.

    A sparse row also matches the name of a feature that it has a value for.
    """

    def __init__(self, dataset: Dataset, query: str) -> None:
        self._dataset, self._query = dataset, query
        try:
            self._number = float(parse_number(query))
        except InputError:
            self._number = math.nan
        self._class_matches = np.array(find_containing(dataset.schema.classes, query), bool)
        self._feature_matches = self._match_categories(dataset.schema.features)
        self._unused_matches = self._match_categories(dataset.unused_features)

    def match_cells(self, rows: IntArray) -> dict[ColumnRole, BoolArray]:
        """Return a (rows, columns) mask for each role. The label, and sparse features, are one column."""
        dataset = self._dataset
        x, labels = dataset.x[rows], dataset.labels[rows]
        if dataset.schema.is_multilabel:
            is_label = (labels[:, self._class_matches] == 1).any(axis=1)
        else:
            is_label = np.append(self._class_matches, False)[labels]
        if self._query == UNLABELLED_TEXT:
            is_label |= ~dataset.labelled_mask[rows]
        masks = {ColumnRole.LABEL: is_label[:, None]}
        if isinstance(x, SparseMatrix):
            masks[ColumnRole.FEATURE] = self._match_sparse_rows(x)[:, None]
        else:
            masks[ColumnRole.FEATURE] = self._match_dense_cells(x, self._feature_matches)
        if dataset.unused_x is not None:
            masks[ColumnRole.UNUSED] = self._match_dense_cells(dataset.unused_x[rows], self._unused_matches)
        return masks

    def _match_categories(self, features: Sequence[Feature]) -> dict[int, BoolArray]:
        return {
            index: np.array(find_containing(features[index].categories, self._query), bool)
            for index in find_coded_features(features)
        }

    def _match_numbers(self, values: Array) -> BoolArray:
        return np.asarray(np.isnan(values) if self._query == UNLABELLED_TEXT else values == self._number)

    def _match_dense_cells(self, x: Array, category_matches: dict[int, BoolArray]) -> BoolArray:
        mask = self._match_numbers(x)
        for index, is_match in category_matches.items():
            is_matching_gap = mask[:, index] & np.isnan(x[:, index])
            mask[:, index] = look_up_categories(is_match, x[:, index]) | is_matching_gap
        return mask

    def _match_sparse_rows(self, x: SparseMatrix) -> BoolArray:
        names = [self._query, f"x{self._query}"]
        named_column = find_columns(self._dataset.schema.feature_names, names).max()
        is_match = (x.indices == named_column) | self._match_numbers(x.data)
        mask = np.asarray(x.reduce_rows(is_match) > 0)
        for index, is_category in self._feature_matches.items():
            mask |= look_up_categories(is_category, x[:, index])
        return mask


def find_cell(
    dataset: Dataset, query: str, rows: IntArray, progress: ReportProgress
) -> tuple[int, ColumnReference] | None:
    """Return the first of these rows that matches query, and its first matching column."""
    matcher = CellMatcher(dataset, query)
    for block in iter_row_blocks(len(rows), get_mean_row_length(dataset.x), _BLOCK_CELLS):
        progress(block.start / len(rows))
        masks = matcher.match_cells(rows[block])
        is_match = np.any([mask.any(axis=1) for mask in masks.values()], axis=0)
        if is_match.any():
            offset = int(is_match.argmax())
            # LABEL_COLUMN and SPARSE_COLUMN have the index -1, which selects the only column of their mask.
            columns = (
                item for item in list_data_columns(dataset) if masks[item.role][offset, item.column_index]
            )
            return int(rows[block][offset]), next(columns)
    return None
