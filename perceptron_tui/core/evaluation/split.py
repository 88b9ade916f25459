"""Stratified test splits and cross-validation folds, which are stable under edits of the dataset."""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from perceptron_tui.core.arrays import Array, BoolArray, FloatArray, IntArray
from perceptron_tui.core.config.fields import TrainingConfig
from perceptron_tui.core.data.dataset import Dataset, factorize_labels
from perceptron_tui.core.data.row_ids import NO_ROW, find_rows_by_id
from perceptron_tui.core.data.split_basis import SplitBasis
from perceptron_tui.core.enums import SplitMethod

NO_FOLD = -1
_INVERSE_GOLDEN_RATIO = (5**0.5 - 1) / 2


def split_rows(dataset: Dataset, config: TrainingConfig) -> tuple[IntArray, IntArray]:
    """Return the training rows and the held-out rows, each in file order. Unlabelled rows are in neither."""
    is_test, is_labelled = np.zeros(len(dataset), bool), dataset.labelled_mask
    if config.test_size is SplitMethod.GIVEN and dataset.test_mask is not None:
        is_test = dataset.test_mask
    elif isinstance(config.test_size, Fraction) and config.test_size and is_labelled.any():
        is_test = _select_test_rows(dataset, config.test_size, config.seed)
    return np.flatnonzero(is_labelled & ~is_test), np.flatnonzero(is_labelled & is_test)


def _select_test_rows(dataset: Dataset, fraction: Fraction, seed: int) -> BoolArray:
    """Take this fraction of each class, leaving every class at least one training row."""
    basis = dataset.split_basis
    row_ids, strata = (basis.row_ids, basis.strata) if basis else _get_ids_and_strata(dataset)
    is_test = np.zeros(len(row_ids), bool)
    order = _shuffle_within_strata(strata, seed)
    for members in np.split(order, np.cumsum(np.bincount(strata))[:-1]):
        is_test[members[: min(round(len(members) * fraction), max(0, len(members) - 1))]] = True
    return _look_up_by_id(dataset, row_ids, is_test, _hash_row_ids(dataset, seed) < float(fraction))


def assign_folds(dataset: Dataset, fold_count: int, seed: int) -> IntArray:
    """Return each row's fold, or NO_FOLD if it is unlabelled. Identical rows share a fold."""
    assigned = np.full(len(dataset), NO_FOLD, np.int32)
    basis, is_labelled = dataset.split_basis, dataset.labelled_mask
    if basis is None:
        strata = factorize_labels(dataset.labels[is_labelled])
        first_positions = _find_first_positions(dataset.first_occurrences[is_labelled])
        assigned[is_labelled] = _assign_stratified_folds(strata, first_positions, fold_count, seed)
        return assigned
    basis_folds = _assign_stratified_folds(basis.strata, basis.first_occurrences, fold_count, seed)
    new_row_folds = (_hash_row_ids(dataset, seed) * fold_count).astype(np.intp)
    folds = _look_up_by_id(dataset, basis.row_ids, basis_folds, new_row_folds)
    # Rows that an edit made identical follow the oldest of them.
    rows = np.flatnonzero(is_labelled)
    rows = rows[np.argsort(dataset.row_ids[rows], kind="stable")]
    assigned[rows] = folds[rows[_find_first_positions(dataset.first_occurrences[rows])]]
    return assigned


def _assign_stratified_folds(
    strata: IntArray, first_positions: IntArray, fold_count: int, seed: int
) -> IntArray:
    """Return the fold of each row: in turn within each stratum, and that of the first identical row."""
    representatives = np.flatnonzero(first_positions == np.arange(len(strata)))
    order = representatives[_shuffle_within_strata(strata[representatives], seed)]
    folds = np.empty(len(strata), np.int32)
    folds[order] = np.arange(len(order), dtype=np.int32) % fold_count
    return folds[first_positions]


def create_split_basis(dataset: Dataset) -> SplitBasis:
    groups = dataset.first_occurrences[dataset.labelled_mask]
    return SplitBasis(np.column_stack([*_get_ids_and_strata(dataset), _find_first_positions(groups)]))


def _find_first_positions(groups: IntArray) -> IntArray:
    """Return, for each element, the index of the first one with the same small, non-negative value."""
    first_positions = np.full(groups.max(initial=0) + 1, len(groups))
    np.minimum.at(first_positions, groups, np.arange(len(groups)))
    return first_positions[groups]


def preserve_split(original: Dataset, edited: Dataset, config: TrainingConfig) -> Dataset:
    """Return edited with the split basis of original, unless config needs no split or most rows are new."""
    if edited.split_basis is None and config.test_size in (0, SplitMethod.GIVEN):
        return edited
    basis = edited.split_basis or create_split_basis(original)
    covers_most_rows = 2 * len(basis.row_ids) > np.count_nonzero(edited.labelled_mask)
    preserved = basis if covers_most_rows else None
    return edited if preserved is edited.split_basis else replace(edited, split_basis=preserved)


def _get_ids_and_strata(dataset: Dataset) -> tuple[IntArray, IntArray]:
    is_labelled = dataset.labelled_mask
    return dataset.row_ids[is_labelled], factorize_labels(dataset.labels[is_labelled])


def _shuffle_within_strata(strata: IntArray, seed: int) -> IntArray:
    """Return the indices of strata, grouped by stratum and in random order within each."""
    order = np.random.RandomState(seed).permutation(len(strata))
    return order[np.argsort(strata[order], kind="stable")]


def _hash_row_ids(dataset: Dataset, seed: int) -> FloatArray:
    """Map each row id to [0, 1) by a low-discrepancy sequence, so that added rows spread evenly."""
    return np.asarray((dataset.row_ids + seed) * _INVERSE_GOLDEN_RATIO % 1)


def _look_up_by_id(dataset: Dataset, row_ids: IntArray, values: Array, defaults: Array) -> Array:
    """Return, for each row of dataset, the entry of values with its id, or else its entry of defaults."""
    indices = find_rows_by_id(row_ids, dataset.row_ids)
    return np.where(indices == NO_ROW, defaults, values[indices])
