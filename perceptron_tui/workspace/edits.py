"""Edits of rows, features and classes. Each returns a new dataset, and leaves its argument unchanged."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from perceptron_tui.core import limits
from perceptron_tui.core.arrays import Array
from perceptron_tui.core.data.buffer_pool import concatenate_rows
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.data.numbered import select_elements
from perceptron_tui.core.data.schema import (
    UNLABELLED_OUTPUT,
    UNLABELLED_TEXT,
    Feature,
    expand_features,
    remap_labels,
    sort_classes,
)
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.matrices import (
    Matrix,
    append_zero_column,
    check_matrix_size,
    downcast_matrix,
    select_columns,
    to_sparse,
)
from perceptron_tui.core.models.model import Sample
from perceptron_tui.core.sparse import SparseMatrix
from perceptron_tui.core.text import format_list, quote_text
from perceptron_tui.formats.typed_input import parse_value
lazy from perceptron_tui.formats.align import parse_rows
lazy from perceptron_tui.formats.unused_columns import append_aligned_rows

# A class index, or a 0 or 1 for each output of a multilabel dataset.
type Label = Array | int


def replace_row(dataset: Dataset, row: int, values: Sample, label: Label) -> Dataset:
    """Replace the values and the label of a row. It keeps its id, its name and its unused cells."""
    dataset, new_row = _encode_row(dataset, values)
    parts = [dataset.x[:row], new_row, dataset.x[row + 1 :]]
    x = concatenate_rows(parts, np.result_type(dataset.x.dtype, new_row.dtype))
    return replace(set_label(dataset, row, label), x=x)


def add_row(dataset: Dataset, values: Sample, label: Label) -> Dataset:
    check_matrix_size(dataset.x, added_row_count=1)
    dataset, new_row = _encode_row(dataset, values)
    return dataset.append_rows(new_row, np.array([label]))


def _encode_row(dataset: Dataset, values: Sample) -> tuple[Dataset, Matrix]:
    """Return the dataset, with any new text among values added to its feature, and a (1, features) matrix."""
    if isinstance(values, SparseMatrix):
        return dataset, downcast_matrix(values)
    if not isinstance(values, np.ndarray):
        values = list(values)
        for column, value in enumerate(values):
            if isinstance(value, str):
                dataset, values[column] = parse_cell(dataset, column, value)
    row = np.asarray(values, dtype=np.float64)[None]
    return dataset, downcast_matrix(to_sparse(row) if dataset.is_sparse else row.copy())


def duplicate_row(dataset: Dataset, row: int) -> Dataset:
    """Insert a copy after the row. The copy gets a new id."""
    check_matrix_size(dataset.x, added_row_count=1)
    copy = dataset.select_rows(slice(row, row + 1))
    is_test = copy.test_mask is not None and bool(copy.test_mask[0])
    edited = dataset.replace_rows(row + 1, row + 1, copy.x, copy.labels, is_test, copy.unused_x)
    return replace(edited, row_names=dataset.row_names[: row + 1] + dataset.row_names[row:])


def delete_row(dataset: Dataset, row: int) -> Dataset:
    return dataset.replace_rows(row, row + 1, dataset.x[:0], dataset.labels[:0])


def set_label(dataset: Dataset, row: int, label: Label) -> Dataset:
    labels = dataset.labels.copy()
    labels[row] = label
    return replace(dataset, labels=labels)


def parse_cell(dataset: Dataset, column: int, text: str) -> tuple[Dataset, float]:
    """Return the dataset, with the category `text` added if it is new, and the value of `text`."""
    feature = dataset.schema.features[column]
    value = float(parse_value(text, feature))
    if not feature.is_numeric and value == len(feature.categories):
        feature = replace(feature, categories=(*feature.categories, text.strip()))
        dataset = _replace_feature(dataset, column, feature)
    return dataset, value


def set_cell(dataset: Dataset, row: int, column: int, text: str) -> Dataset:
    dataset, value = parse_cell(dataset, column, text)
    values = dataset.x[row].astype(np.float64)
    values[column] = value
    return replace_row(dataset, row, values, dataset.labels[row])


def parse_label(dataset: Dataset, text: str) -> tuple[Dataset, Label]:
    """Return the dataset, with the class `text` added if it is new, and the label that `text` names."""
    text = text.strip()
    if text == UNLABELLED_TEXT and text not in dataset.schema.classes:
        return dataset, dataset.schema.create_missing_labels(1)[0]
    if dataset.schema.is_multilabel:
        return dataset, _parse_outputs(text, dataset.schema.classes)
    if text not in dataset.schema.classes:
        dataset = add_class(dataset, text)
    return dataset, dataset.schema.classes.index(text)


def paste_rows(dataset: Dataset, text: str) -> Dataset:
    """Append rows copied from a spreadsheet. One with no label stays so, unless there is a ground truth."""
    pasted = parse_rows(text, dataset.schema)
    if pasted.schema.classes != dataset.schema.classes:
        require_no_ground_truth(dataset, "classes")
    if dataset.ground_truth:
        labels = dataset.compute_true_labels(pasted.x)
    else:
        labels = dataset.schema.create_missing_labels(len(pasted.x))
    if pasted.labels is not None:
        labels[pasted.labelled_mask] = pasted.labels[pasted.labelled_mask]
    return set_class_names(append_aligned_rows(dataset, pasted, labels), pasted.schema.classes)


def add_feature(dataset: Dataset, name: str) -> Dataset:
    """Append a feature that is 0 in every row."""
    require_no_ground_truth(dataset, "features")
    schema = dataset.schema
    check_matrix_size(dataset.x, added_column_count=1)
    feature = Feature(validate_new_name(name, _get_column_names(dataset), "column"))
    schema = replace(
        schema, features=(*expand_features(schema.features), feature), shape=(), source_columns=()
    )
    return replace(dataset, schema=schema).transform_columns("x", append_zero_column)


def delete_feature(dataset: Dataset, column: int) -> Dataset:
    require_no_ground_truth(dataset, "features")
    schema = dataset.schema
    if len(schema.features) == 1:
        raise InputError("the last feature cannot be deleted")
    remaining_columns = np.delete(np.arange(len(schema.features)), column)
    schema = replace(schema, features=select_elements(schema.features, remaining_columns), shape=())
    dataset = replace(dataset, schema=schema, layout=dataset.layout.remove_feature(column))
    return dataset.transform_columns("x", lambda x: downcast_matrix(select_columns(x, remaining_columns)))


def rename_feature(dataset: Dataset, column: int, name: str) -> Dataset:
    schema = dataset.schema
    other_names = _get_column_names(dataset)
    del other_names[column]
    feature = replace(schema.features[column], name=validate_new_name(name, other_names, "column"))
    return _replace_feature(dataset, column, feature)


def add_class(dataset: Dataset, name: str) -> Dataset:
    require_no_ground_truth(dataset, "classes")
    classes = dataset.schema.classes
    return set_class_names(dataset, (*classes, validate_new_name(name, classes, "class")))


def rename_class(dataset: Dataset, index: int, name: str) -> Dataset:
    before, after = dataset.schema.classes[:index], dataset.schema.classes[index + 1 :]
    return set_class_names(dataset, (*before, validate_new_name(name, before + after, "class"), *after))


def set_class_names(dataset: Dataset, names: Sequence[str]) -> Dataset:
    """Rename the classes by index, add the remaining `names` as new classes, and sort them again."""
    limits.check_class_count(len(names))
    schema, labels = dataset.schema, dataset.labels
    if schema.is_multilabel or dataset.decision_list:
        classes = tuple(names)
        if added_count := len(names) - len(schema.classes):
            labels = np.pad(labels, ((0, 0), (0, added_count)))
            labels[~dataset.labelled_mask, -added_count:] = UNLABELLED_OUTPUT
    else:
        classes = sort_classes(names)
        labels = remap_labels(labels, [classes.index(name) for name in names])
    recoding = schema.label_recoding.rename_classes(schema.classes, names)
    return replace(dataset, schema=replace(schema, classes=classes, label_recoding=recoding), labels=labels)


def _parse_outputs(text: str, output_names: tuple[str, ...]) -> Array:
    """Return a 0 or 1 for each output, from the names of the active ones joined by "+" or ","."""
    if text in ("", "none"):
        active_names = []
    elif text in output_names:
        active_names = [text]
    else:
        active_names = [name.strip() for name in text.replace(",", "+").split("+")]
    for name in active_names:
        if name not in output_names:
            raise InputError(
                f"{quote_text(name)} is not an output; join some of {format_list(output_names)} with +"
            )
    return np.isin(output_names, active_names).astype(np.uint8)


def _get_column_names(dataset: Dataset) -> list[str]:
    """Return the names of the features, then those of the unused columns and the label."""
    features = (*expand_features(dataset.schema.features), *dataset.unused_features)
    return [*(feature.name for feature in features), dataset.schema.label_name]


def validate_new_name(name: str, existing_names: Sequence[str], kind: str) -> str:
    """Return `name` without surrounding whitespace. `kind` is the noun for error messages."""
    name = name.strip()
    if not name:
        raise InputError(f"a {kind} needs a name")
    if name in existing_names:
        raise InputError(f"there is already a {kind} named {quote_text(name)}")
    return name


def _replace_feature(dataset: Dataset, column: int, feature: Feature) -> Dataset:
    schema = dataset.schema
    old_name = schema.features[column].name
    source_columns = tuple(feature.name if name == old_name else name for name in schema.source_columns)
    return replace(
        dataset, schema=replace(schema.replace_features({column: feature}), source_columns=source_columns)
    )


def require_no_ground_truth(dataset: Dataset, edited_part: str) -> None:
    if dataset.ground_truth is not None:
        raise InputError(f"the {edited_part} of this data are fixed by its true rule")
