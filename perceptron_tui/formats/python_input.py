"""Converts the arrays and data frames of the Python interface to datasets and samples."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from perceptron_tui.core import limits
from perceptron_tui.core.arrays import NUMERIC_KINDS, Array, downcast_array
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.data.declared_classes import declare_classes, find_absent_classes
from perceptron_tui.core.data.schema import (
    Feature,
    NumberedFeatures,
    Schema,
    create_numbered_features,
    find_coded_features,
    sort_classes,
)
from perceptron_tui.core.errors import InputError, Parameter
from perceptron_tui.core.matrices import Matrix, convert_scipy_matrix, get_values, should_stay_sparse
from perceptron_tui.core.sparse import SparseMatrix
from perceptron_tui.formats.matching import is_missing
from perceptron_tui.formats.missing_tokens import find_masked_features, mask_sample_tokens
from perceptron_tui.formats.options import ReadOptions
from perceptron_tui.formats.typed_input import parse_value
lazy from perceptron_tui.formats.data_frames import align_data_frame, convert_data_frame


def is_data_frame(x: object) -> bool:
    """Recognize a pandas or Polars frame without importing either library."""
    return hasattr(x, "columns") and hasattr(x, "dtypes") and hasattr(x, "shape")


def build_dataset(
    x: Any, y: Any, feature_names: Sequence[str], options: ReadOptions
) -> tuple[Dataset, Array]:
    """Return the dataset, and its classes as values of the type of y.

    With a data frame, y may name one of its columns, and feature_names may select among the others.
    """
    if is_data_frame(x):
        return _build_frame_dataset(x, y, feature_names, options)
    if options != ReadOptions(classes=options.classes):
        raise InputError("the settings that say how to read columns need a data frame, not an array")
    texts = _find_texts(x)
    if texts:
        indices = {text: index for index, text in enumerate(dict.fromkeys(texts))}
        x = [[indices[text]] for text in texts]
    samples = _convert_array(x)
    sample_count, feature_count = samples.shape
    if len(feature_names) not in (0, feature_count):
        raise InputError(f"{len(feature_names)} names given for {feature_count} features")
    classes, labels = encode_labels(y, sample_count)
    features: Sequence[Feature] = tuple(map(Feature, feature_names))
    if texts:
        features = (Feature(feature_names[0] if feature_names else "text", tuple(indices), is_text=True),)
    elif not features and isinstance(samples, SparseMatrix):
        features = NumberedFeatures(range(1, feature_count + 1))
    features = features or create_numbered_features(feature_count)
    schema = Schema(features, tuple(map(str, classes.tolist())), is_multilabel=labels.ndim == 2)
    dataset = Dataset(schema, samples, labels)
    # The bound is cached for training, so finite data needs no pass of its own.
    if not np.isfinite(dataset.max_abs_bound):
        _reject_infinity(samples)
    return _declare_absent_classes(dataset, classes, options.classes)


def _find_texts(x: Any) -> list[str]:
    """Return x as a list if it is a one-dimensional collection of strings, and otherwise an empty one."""
    is_flat = isinstance(x, list | tuple) or len(getattr(x, "shape", ())) == 1
    return list(map(str, x)) if is_flat and all(isinstance(cell, str) for cell in x) else []


def _declare_absent_classes(
    dataset: Dataset, classes: Array, requested: Sequence[str]
) -> tuple[Dataset, Array]:
    absent_classes = find_absent_classes(dataset, requested)
    if not absent_classes:
        if requested and set(requested) != set(dataset.schema.classes):
            raise InputError(t"with an array, {Parameter('classes')} must list every class of y")
        return dataset, classes
    dataset = declare_classes(dataset, absent_classes)
    return dataset, restore_classes(dataset.schema.classes, classes.dtype.name)


def _build_frame_dataset(
    frame: Any, y: Any, feature_names: Sequence[str], options: ReadOptions
) -> tuple[Dataset, Array]:
    column_names = list(map(str, frame.columns))
    label_name = getattr(y, "name", None)
    if isinstance(y, str):
        if y not in column_names:
            raise InputError(f"x has no column {y!r} to use as y")
        label_name, y = y, frame[y]
    elif label_name in column_names and list(map(str, frame[label_name])) != list(map(str, y)):
        # A series that is computed from a column inherits its name.
        label_name = None
    new_names: Sequence[str] = ()
    if set(feature_names) <= set(column_names):
        options = replace(options, features=tuple(feature_names))
    elif len(feature_names) == len(column_names):
        new_names = feature_names
    else:
        raise InputError(f"{len(feature_names)} names given for {len(column_names)} features")
    classes, labels = encode_labels(y, frame.shape[0])
    class_names = tuple(map(str, classes.tolist()))
    label_name = label_name if isinstance(label_name, str) and label_name else None
    return convert_data_frame(frame, new_names, class_names, labels, label_name, options), classes


def convert_samples(x: Any, schema: Schema) -> tuple[Schema, Matrix]:
    """Return schema with the texts of x, for Model.with_texts, and x as (samples, features).

    A data frame's columns are matched by name. If the only feature is text, x may be a list of texts.
    """
    if is_data_frame(x):
        return align_data_frame(x, schema)
    features = schema.features
    if (find_coded_features(features) or find_masked_features(features)) and not _is_scipy_matrix(x):
        cells = np.array(x, dtype=object)
        if cells.ndim <= 1 and schema.is_single_text:
            cells = cells.reshape(-1, 1)
        if cells.shape[1:] == (len(features),):
            schema, x = _encode_cells(cells, schema)
    samples = _convert_array(x)
    _reject_infinity(samples)
    if samples.shape[1] != len(features):
        raise InputError(f"x has {samples.shape[1]} features, but the model needs {len(features)}")
    return schema, samples if isinstance(samples, SparseMatrix) else mask_sample_tokens(samples, features)


def _encode_cells(cells: Array, schema: Schema) -> tuple[Schema, Array]:
    """Replace each category and text in an object array by its index, in place."""
    text_features = {}
    for index, feature in enumerate(schema.features):
        column = cells[:, index].tolist()
        if feature.is_text:
            texts = tuple("" if cell is None or cell != cell else str(cell) for cell in column)
            text_features[index] = replace(feature, categories=texts)
            cells[:, index] = range(len(texts))
        else:
            cells[:, index] = [_encode_cell(cell, feature) for cell in column]
    return schema.replace_features(text_features), cells


def _encode_cell(cell: object, feature: Feature) -> object:
    if cell is None or cell != cell:
        return np.nan
    # Unlike a typed input, a cell can be empty or spell out NaN.
    if isinstance(cell, str) and cell not in feature.categories and is_missing(cell.strip()):
        return np.nan
    return float(parse_value(str(cell), feature)) if feature.categories or isinstance(cell, str) else cell


def _is_scipy_matrix(x: object) -> bool:
    """Recognize a sparse matrix without importing SciPy."""
    return hasattr(x, "tocsr")


def _convert_array(x: ArrayLike) -> Matrix:
    if _is_scipy_matrix(x):
        matrix = convert_scipy_matrix(x)
        if should_stay_sparse(*matrix.shape, matrix.size):
            return matrix
        x = matrix.to_dense()
    try:
        samples = np.asarray(x)
        if samples.dtype.kind == "c":
            raise TypeError("casting would discard the imaginary part")
        if samples.dtype.kind not in NUMERIC_KINDS:
            samples = samples.astype(np.float64)
    except TypeError, ValueError, OverflowError:
        raise InputError("x must be a table of numbers") from None
    if samples.ndim != 2 or not samples.shape[1]:
        raise InputError(f"x must have the shape (samples, features), not {samples.shape}")
    limits.check_size(*samples.shape)
    return downcast_array(samples)


def _reject_infinity(samples: Matrix) -> None:
    if np.isinf(get_values(samples)).any():
        raise InputError("x holds an infinite value")


def _convert_labels(y: ArrayLike) -> Array:
    try:
        labels = np.asarray(y)
        # A column of a data frame often holds numbers or strings with the dtype object.
        if labels.dtype == object and len(set(map(type, labels.ravel()))) == 1:
            labels = np.array(labels.tolist())
    except ValueError:
        raise InputError("y must have one label for each sample, or the same number of outputs") from None
    return labels[:, 0] if labels.shape[1:] == (1,) else labels


def encode_labels(y: ArrayLike, sample_count: int) -> tuple[Array, Array]:
    """Return the sorted classes and each label's index among them, or output names and 0 or 1 for each."""
    labels = _convert_labels(y)
    if labels.shape[:1] != (sample_count,) or labels.ndim > 2:
        raise InputError(f"y must have one label for each of the {sample_count} samples")
    if labels.ndim == 2:
        if not np.isin(labels, (0, 1)).all():
            raise InputError("with several outputs, y must hold only 0 and 1")
        return np.array([f"y{index + 1}" for index in range(labels.shape[1])]), labels.astype(np.uint8)
    if labels.dtype.kind in NUMERIC_KINDS and len(labels):
        values = downcast_array(labels[:, None])[:, 0]
        if values.dtype == np.uint8:
            # Counting is several times faster than sorting.
            is_present = np.bincount(values) > 0
            class_indices = is_present.cumsum(dtype=np.int16) - 1
            return np.flatnonzero(is_present).astype(labels.dtype), class_indices.take(values)
    if _has_missing_label(labels):
        raise InputError("y holds a missing label")
    classes, indices = np.unique(
        labels.astype(str) if labels.dtype == object else labels, return_inverse=True
    )
    limits.check_class_count(len(classes))
    names = list(map(str, classes.tolist()))
    order = np.array([names.index(name) for name in sort_classes(names)], dtype=np.intp)
    return classes[order], order.argsort().astype(np.int16).take(indices)


def _has_missing_label(labels: Array) -> bool:
    if labels.dtype != object:
        return bool((labels != labels).any())
    # The missing value of pandas is neither equal nor unequal to itself.
    return any(label is None or str(label == label) != "True" for label in labels.tolist())


def restore_classes(names: tuple[str, ...], label_dtype: str | None) -> Array:
    """Return the class names as values of `label_dtype`, or as strings if an edit made that impossible."""
    strings = np.array(names)
    if label_dtype:
        with suppress(TypeError, ValueError, OverflowError):
            values = strings == "True" if label_dtype == "bool" else strings.astype(label_dtype)
            if tuple(map(str, values.tolist())) == names:
                return np.asarray(values)
    return strings
