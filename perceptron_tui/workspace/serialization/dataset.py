"""Serializes a dataset."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import msgspec
import numpy as np

from perceptron_tui.core.arrays import Array
from perceptron_tui.core.data.column_layout import ColumnLayout
from perceptron_tui.core.data.dataset import Dataset, ExcludedRows
from perceptron_tui.core.data.ground_truth import BitCountGroundTruth, GroundTruth, MaskGroundTruth
from perceptron_tui.core.data.schema import (
    UNLABELLED,
    UNLABELLED_OUTPUT,
    Feature,
    Schema,
    find_coded_features,
)
from perceptron_tui.core.data.split_basis import SplitBasis
from perceptron_tui.core.limits import MAX_CLASSES
from perceptron_tui.core.matrices import Matrix, get_dense_block
from perceptron_tui.workspace.serialization.arrays import (
    decode_string_lists,
    deserialize_matrix,
    encode_string_lists,
    serialize_matrix,
)
from perceptron_tui.workspace.serialization.documents import (
    ColumnLayoutDocument,
    DatasetDocument,
    FeatureDocument,
    GroundTruthDocument,
    require_valid,
)
from perceptron_tui.workspace.serialization.schema import (
    deserialize_decision_list,
    deserialize_feature,
    deserialize_schema,
    serialize_decision_list,
    serialize_feature,
    serialize_schema,
)

# The name in the archive of each row array of a dataset.
_ARRAY_NAMES = {
    "x": "x",
    "labels": "labels",
    "test_mask": "held_out",
    "row_ids": "row_ids",
    "line_numbers": "line_numbers",
    "unused_x": "unused_x",
    "sample_weights": "sample_weights",
}
_EXCLUDED_PREFIX = "excluded_"
_SPLIT_BASIS = "split_basis"
_TEXTS = "texts"
_UNUSED_CATEGORIES = "unused_categories"


def serialize_dataset(dataset: Dataset) -> tuple[DatasetDocument, dict[str, Array]]:
    ground_truth, excluded = dataset.ground_truth, dataset.excluded
    arrays = _serialize_row_arrays(dataset.get_row_arrays(), "")
    if excluded:
        arrays |= _serialize_row_arrays(excluded.arrays, _EXCLUDED_PREFIX)
    if text_features := tuple(dataset.schema.features[index] for index in dataset.schema.text_indices):
        arrays[_TEXTS] = _encode_categories(text_features)
    if dataset.unused_features:
        arrays[_UNUSED_CATEGORIES] = _encode_categories(dataset.unused_features)
    if dataset.split_basis:
        arrays[_SPLIT_BASIS] = dataset.split_basis.table
    document = DatasetDocument(
        sample_count=len(dataset),
        schema=serialize_schema(dataset.schema),
        decision_list=serialize_decision_list(dataset.decision_list),
        ground_truth=GroundTruthDocument(**vars(ground_truth)) if ground_truth else None,
        row_names=dataset.row_names,
        unused_columns=tuple(
            serialize_feature(replace(feature, categories=())) for feature in dataset.unused_features
        ),
        layout=ColumnLayoutDocument(**vars(dataset.layout)),
        excluded_classes=excluded.classes if excluded else None,
    )
    return document, arrays


def deserialize_dataset(document: DatasetDocument, arrays: dict[str, Array]) -> Dataset:
    schema, row_count = _restore_texts(deserialize_schema(document.schema), arrays), document.sample_count
    unused_features = _decode_unused_features(document.unused_columns, arrays)
    require_valid(len(document.row_names) in (0, row_count), "`row_names` must have one name for each row")
    row_arrays = _read_row_arrays(arrays, "", row_count, schema, unused_features)
    dataset = Dataset(
        schema,
        row_arrays["x"],
        row_arrays["labels"],
        decision_list=deserialize_decision_list(document.decision_list, schema),
        ground_truth=_deserialize_ground_truth(document, schema),
        row_names=document.row_names,
        unused_features=unused_features,
        layout=_deserialize_layout(document, schema),
        excluded=_deserialize_excluded_rows(document, arrays, schema, unused_features),
        split_basis=_read_split_basis(arrays),
    )
    return dataset.replace_row_arrays(row_arrays)


def _serialize_row_arrays(row_arrays: dict[str, Any], prefix: str) -> dict[str, Array]:
    arrays: dict[str, Array] = {}
    for field_name, matrix in row_arrays.items():
        arrays |= serialize_matrix(prefix + _ARRAY_NAMES[field_name], matrix)
    return arrays


@lru_cache(maxsize=2)
def _encode_categories(features: tuple[Feature, ...]) -> Array:
    """A column of names or texts has a category for each row."""
    return encode_string_lists([feature.categories for feature in features])


def _restore_texts(schema: Schema, arrays: dict[str, Array]) -> Schema:
    if not schema.text_indices:
        return schema
    indices_and_texts = zip(schema.text_indices, decode_string_lists(arrays[_TEXTS]), strict=True)
    return schema.replace_features(
        {index: replace(schema.features[index], categories=texts) for index, texts in indices_and_texts}
    )


def _decode_unused_features(
    documents: tuple[FeatureDocument, ...], arrays: dict[str, Array]
) -> tuple[Feature, ...]:
    if not documents:
        return ()
    categories = decode_string_lists(arrays[_UNUSED_CATEGORIES])
    return tuple(
        replace(deserialize_feature(document), categories=texts)
        for document, texts in zip(documents, categories, strict=True)
    )


def _deserialize_layout(document: DatasetDocument, schema: Schema) -> ColumnLayout:
    layout = ColumnLayout(**msgspec.structs.asdict(document.layout))
    require_valid(
        len(layout.feature_positions) <= len(schema.features)
        and len(layout.unused_positions) == len(document.unused_columns)
        and len(layout.label_positions) <= schema.label_column_count
        and len(layout.shape_positions) == (math.prod(layout.shape) if layout.shape else 0),
        "`layout` does not match the columns",
    )
    return layout


def _deserialize_excluded_rows(
    document: DatasetDocument, arrays: dict[str, Array], schema: Schema, unused_features: tuple[Feature, ...]
) -> ExcludedRows | None:
    classes = document.excluded_classes
    if classes is None:
        return None
    row_count = len(arrays[f"{_EXCLUDED_PREFIX}row_ids"])
    excluded_schema = Schema(schema.features, classes)
    return ExcludedRows(
        classes, _read_row_arrays(arrays, _EXCLUDED_PREFIX, row_count, excluded_schema, unused_features)
    )


def _deserialize_ground_truth(dataset_document: DatasetDocument, schema: Schema) -> GroundTruth | None:
    document, decision_list = dataset_document.ground_truth, dataset_document.decision_list
    if document is None:
        return None
    unit_count = len(decision_list.unit_names if decision_list else schema.classes)
    require_valid(len(document.cutoffs or document.masks or ()) == unit_count, "`rule` must cover each unit")
    if document.cutoffs:
        require_valid(max(document.cutoffs) < len(schema.features), "`rule` has a cutoff that is too large")
        return BitCountGroundTruth(document.cutoffs)
    masks = document.masks or ()
    are_masks_valid = all(index < len(schema.features) for mask in masks for index in mask)
    require_valid(are_masks_valid, "`rule` refers to a feature that does not exist")
    return MaskGroundTruth(masks)


def _read_split_basis(arrays: dict[str, Array]) -> SplitBasis | None:
    table = arrays.get(_SPLIT_BASIS)
    if table is None:
        return None
    is_valid = table.dtype == np.int64 and table.shape[1:] == (3,) and len(table) > 0 and table.min() >= 0
    require_valid(
        is_valid and table[:, 1:].max() < max(len(table), MAX_CLASSES), f"`{_SPLIT_BASIS}` is not valid"
    )
    return SplitBasis(table)


def _read_row_arrays(
    arrays: dict[str, Array],
    prefix: str,
    row_count: int,
    schema: Schema,
    unused_features: tuple[Feature, ...],
) -> dict[str, Any]:
    """Return, by field name and validated, the row arrays whose names in the archive start with prefix."""
    row_arrays: dict[str, Any] = {
        "x": _read_matrix(arrays, f"{prefix}x", schema.features, row_count),
        "labels": _read_labels(arrays, f"{prefix}labels", schema, row_count),
    }
    if unused_features:
        row_arrays["unused_x"] = _read_matrix(arrays, f"{prefix}unused_x", unused_features, row_count)
    for field_name, dtype in (
        ("test_mask", "bool"),
        ("row_ids", "int64"),
        ("line_numbers", "int64"),
        ("sample_weights", "float64"),
    ):
        name = prefix + _ARRAY_NAMES[field_name]
        if name in arrays:
            array = row_arrays[field_name] = arrays[name]
            is_valid = array.dtype == dtype and array.shape == (row_count,)
            require_valid(is_valid, f"`{name}` must have one {dtype} value for each row")
    return row_arrays


def _read_matrix(arrays: dict[str, Array], name: str, features: Sequence[Feature], row_count: int) -> Matrix:
    matrix, expected_shape = deserialize_matrix(arrays, name, len(features)), (row_count, len(features))
    require_valid(matrix.dtype in (np.uint8, np.float64), f"`{name}` must be uint8 or float64")
    require_valid(matrix.shape == expected_shape, f"`{name}` must have the shape {expected_shape}")
    if coded_indices := find_coded_features(features):
        codes = get_dense_block(matrix, slice(None), coded_indices)
        is_invalid = (codes < 0) | (codes >= [len(features[index].categories) for index in coded_indices])
        require_valid(not is_invalid.any(), f"`{name}` refers to a category that does not exist")
    return matrix


def _read_labels(arrays: dict[str, Array], name: str, schema: Schema, row_count: int) -> Array:
    labels, template = arrays[name], schema.create_missing_labels(0)
    expected_shape = (row_count, *template.shape[1:])
    is_valid = labels.dtype == template.dtype and labels.shape == expected_shape
    require_valid(is_valid, f"`{name}` must be {template.dtype} with the shape {expected_shape}")
    if schema.is_multilabel:
        is_invalid = (labels > 1) & (labels != UNLABELLED_OUTPUT)
    else:
        is_invalid = (labels < UNLABELLED) | (labels >= len(schema.classes))
    require_valid(not is_invalid.any(), f"`{name}` refers to a class that does not exist")
    return labels
