"""Samples with their labels."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import Any, Self

import numpy as np

from perceptron_tui.core.arrays import Array, BoolArray, FloatArray, IntArray, downcast_array
from perceptron_tui.core.data.buffer_pool import concatenate_rows
from perceptron_tui.core.data.column_layout import ColumnLayout, ColumnReference
from perceptron_tui.core.data.decision_list import DecisionList
from perceptron_tui.core.data.duplicates import find_first_occurrences, hash_rows_as_floats
from perceptron_tui.core.data.ground_truth import GroundTruth
from perceptron_tui.core.data.schema import (
    Feature,
    Schema,
    compute_labelled_mask,
)
from perceptron_tui.core.data.split_basis import SplitBasis
from perceptron_tui.core.matrices import Matrix, downcast_matrix, get_dense_block, get_values, to_dense
from perceptron_tui.core.sparse import SparseMatrix

# The fields of a dataset that are None, or an array with one entry for each row.
_MIN_BLAS_VALUES = 2**21
ROW_ARRAY_FIELDS = ("x", "labels", "test_mask", "row_ids", "line_numbers", "unused_x", "sample_weights")


@dataclass(frozen=True, eq=False)
class ExcludedRows:
    """`arrays` has the form of `Dataset.get_row_arrays`, but its labels are indices into `classes`."""

    classes: tuple[str, ...]
    arrays: dict[str, Any]


@dataclass(frozen=True, eq=False)
class Dataset:
    """An immutable dataset: its arrays are never modified in place.

    Attributes:
        x: (rows, features) uint8 where that is lossless, else float64 with NaN for a missing value.
            It is a SparseMatrix for large data in a sparse format.
        labels: (rows,) int16 indices into `schema.classes`, or (rows, outputs) uint8 zeros and ones.
            A row without a label holds UNLABELLED or UNLABELLED_OUTPUT; it is predicted, but never
            trained on or scored.
        test_mask: The rows that were supplied as test rows. It applies when test_size is GIVEN.
        decision_list: If set, prescribes the units and how their outputs map to classes.
        row_names: Empty, or one name for each row.
        row_ids: (rows,) distinct int64 values that edits preserve; by default 0, 1, 2, ...
        line_numbers: (rows,) each row's line in its file. Added rows continue after the last line.
        unused_features: The columns of the file that are neither a feature nor the label.
        unused_x: (rows, unused features) their values, encoded as in `x`.
        layout: The order of the columns in the file.
        excluded: The rows of the file whose class was not selected.
        split_basis: Set by the first edit, so that later splits keep each row in its fold.
        sample_weights: (rows,) the factor of each row's updates, if the rows do not count equally.
    """

    schema: Schema
    x: Matrix
    labels: Array
    test_mask: BoolArray | None = None
    decision_list: DecisionList | None = None
    ground_truth: GroundTruth | None = None
    row_names: tuple[str, ...] = ()
    row_ids: IntArray = field(default_factory=lambda: np.arange(0))
    line_numbers: IntArray | None = None
    unused_features: tuple[Feature, ...] = ()
    unused_x: Array | None = None
    layout: ColumnLayout = field(default_factory=ColumnLayout)
    excluded: ExcludedRows | None = None
    split_basis: SplitBasis | None = None
    sample_weights: FloatArray | None = None

    def __post_init__(self) -> None:
        if not len(self.row_ids):
            object.__setattr__(self, "row_ids", np.arange(len(self.x), dtype=np.int64))

    def __len__(self) -> int:
        return len(self.x)

    @property
    def is_sparse(self) -> bool:
        return isinstance(self.x, SparseMatrix)

    @cached_property
    def labelled_mask(self) -> BoolArray:
        """(rows,) whether each row has a label or, if multilabel, a value for every output."""
        return compute_labelled_mask(self.labels)

    @cached_property
    def max_abs_bound(self) -> float:
        """An upper bound on abs(x), from one fast pass. It is NaN if a value is missing, and may be inf."""
        if self.x.dtype == np.uint8:
            return 255.0
        values = get_values(self.x).ravel()
        with np.errstate(over="ignore"):
            # BLAS is faster, but waking its threads can take 10 ms when another core is busy.
            is_large = len(values) >= _MIN_BLAS_VALUES
            return math.sqrt(values @ values if is_large else np.einsum("i,i", values, values))

    @cached_property
    def first_occurrences(self) -> IntArray:
        """(rows,) the index of the first row with the same features."""
        return find_first_occurrences(self.x)

    @cached_property
    def value_hashes(self) -> Array:
        """(rows,) uint64 hashes of the features, which an edit of another row never changes."""
        return hash_rows_as_floats(self.x)

    def find_incomplete_categorical_features(self) -> tuple[int, ...]:
        """Return the indices of the categorical features that have a missing value."""
        categorical = self.schema.categorical_indices
        if not categorical or self.x.dtype == np.uint8:
            return ()
        is_incomplete = np.isnan(get_dense_block(self.x, slice(None), categorical)).any(axis=0)
        return tuple(compress(categorical, is_incomplete))

    def is_truth_table(self) -> bool:
        """Return whether x holds every combination of binary features exactly once."""
        if isinstance(self.x, SparseMatrix):
            return False
        row_count, feature_count = self.x.shape
        return bool(
            row_count == 2**feature_count
            and ((self.x == 0) | (self.x == 1)).all()
            and len({row.tobytes() for row in self.x}) == row_count
        )

    def get_row_numbers(self, rows: IntArray | Sequence[int]) -> IntArray:
        """Return what messages and tables call these row indices: the line in the file, or index + 1."""
        indices = np.asarray(rows, dtype=np.intp)
        return indices + 1 if self.line_numbers is None else self.line_numbers[indices]

    def get_row_number(self, row: int) -> int:
        return int(self.get_row_numbers([row])[0])

    def find_row(self, row_number: int) -> int | None:
        """Return the index of the row with this number, or None if there is none."""
        matches = np.flatnonzero(self.get_row_numbers(np.arange(len(self))) == row_number)
        return int(matches[0]) if len(matches) else None

    def list_columns(self) -> list[ColumnReference]:
        """Return the feature, unused and label columns in the order of the file."""
        return self.layout.sort_columns(len(self.schema.features), self.schema.label_column_count)

    def get_row_arrays(self) -> dict[str, Any]:
        """Return the fields among ROW_ARRAY_FIELDS that are not None, by name."""
        return {name: getattr(self, name) for name in ROW_ARRAY_FIELDS if getattr(self, name) is not None}

    def replace_row_arrays(self, arrays: Mapping[str, Any]) -> Self:
        return replace(self, **arrays)

    def transform_columns(self, field_name: str, transform: Callable[[Any], Matrix]) -> Self:
        """Return a dataset with transform applied to the matrix field_name, in the excluded rows too."""
        excluded = self.excluded
        if excluded:
            arrays = excluded.arrays | {field_name: transform(excluded.arrays[field_name])}
            excluded = replace(excluded, arrays=arrays)
        transformed = self.replace_row_arrays({field_name: transform(getattr(self, field_name))})
        return replace(transformed, excluded=excluded)

    def with_sample_weights(self, weights: FloatArray) -> Self:
        """Return the rows of positive weight, with their weights normalized."""
        rows = np.flatnonzero(weights)
        dataset = self if len(rows) == len(self) else self.select_rows(rows)
        if (weights[rows] == weights[rows[0]]).all():
            return dataset
        # With the weighted mean as the unit, a weight near 0 acts almost like an omitted row.
        return replace(dataset, sample_weights=weights[rows] / np.average(weights, weights=weights))

    def select_rows(self, rows: IntArray | slice) -> Self:
        arrays = {name: array[rows] for name, array in self.get_row_arrays().items()}
        row_names = tuple(np.array(self.row_names)[rows].tolist()) if self.row_names else ()
        return replace(self.replace_row_arrays(arrays), row_names=row_names)

    def replace_rows(
        self,
        start: int,
        stop: int,
        x: Matrix,
        labels: Array,
        is_test: bool = False,
        unused_x: Array | None = None,
    ) -> Self:
        """Return a dataset with rows start:stop replaced by new rows, which get new ids."""
        count = len(x)
        if unused_x is None:
            unused_x = np.full((count, len(self.unused_features)), np.nan)
        new_arrays: dict[str, Matrix] = {
            "x": downcast_matrix(x),
            "labels": labels.astype(self.labels.dtype),
            "test_mask": np.full(count, is_test),
            "row_ids": self.continue_sequence("row_ids", 0, count),
            "line_numbers": self.continue_sequence("line_numbers", 1, count),
            "unused_x": downcast_array(unused_x),
            "sample_weights": np.ones(count),
        }
        arrays = self.get_row_arrays()
        if is_test:
            arrays.setdefault("test_mask", np.zeros(len(self), bool))
        for name, old in arrays.items():
            new = new_arrays[name]
            arrays[name] = concatenate_rows(
                [old[:start], new, old[stop:]], np.result_type(old.dtype, new.dtype)
            )
        row_names = self.row_names and (*self.row_names[:start], *[""] * count, *self.row_names[stop:])
        return replace(self.replace_row_arrays(arrays), row_names=row_names)

    def append_rows(
        self, x: Matrix, labels: Array, is_test: bool = False, unused_x: Array | None = None
    ) -> Self:
        return self.replace_rows(len(self), len(self), x, labels, is_test, unused_x)

    def compute_class_counts(self) -> IntArray:
        """Return the number of labelled rows of each class, or with each output active."""
        labels = self.labels[self.labelled_mask]
        if self.schema.is_multilabel:
            return np.asarray(labels.sum(axis=0, dtype=np.int64))
        return np.bincount(labels, minlength=len(self.schema.classes))

    def compute_true_labels(self, x: Matrix) -> Array:
        """Return the labels that ground_truth, which must be set, assigns to x."""
        assert self.ground_truth is not None
        activations = self.ground_truth.compute_activations(to_dense(x))
        return self.decision_list.decode(activations) if self.decision_list else activations.astype(np.uint8)

    def append_ground_truth_rows(self, x: Array) -> Self:
        """Return a dataset with x appended, labelled by ground_truth."""
        return self.append_rows(x, self.compute_true_labels(x))

    def continue_sequence(self, field_name: str, first: int, count: int) -> IntArray:
        """Return count values, from first or above, that exceed those of field_name in every row."""
        for arrays in (self.get_row_arrays(), self.excluded.arrays if self.excluded else {}):
            if len(arrays.get(field_name, ())):
                first = max(first, int(arrays[field_name].max()) + 1)
        return np.arange(first, first + count, dtype=np.int64)


def factorize_labels(labels: Array) -> IntArray:
    """Return one non-negative integer for each sample, equal where the labels are equal."""
    if labels.ndim == 1:
        return labels
    packed = np.ascontiguousarray(np.packbits(labels, axis=1))
    return np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_inverse=True)[1]
