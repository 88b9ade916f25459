"""The rows of a lesson file: for each, an optional name, the features, and the label or the outputs."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from perceptron_tui.core.arrays import Array, downcast_array
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.data.schema import UNLABELLED_OUTPUT, UNLABELLED_TEXT, Feature, Schema
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.exact import parse_number
from perceptron_tui.core.text import format_count, format_list, quote_text
from perceptron_tui.formats.cells import format_cell_number
from perceptron_tui.lessons.documents import Cell, Row

MISSING_CELLS = (UNLABELLED_TEXT, "")
# With fewer features, a string of bits could be taken for a number.
MIN_PACKED_BITS = 3
_BOOLEAN_VALUES = {"false": 0.0, "true": 1.0}
_OUTPUT_VALUES = {"0": 0, "1": 1, "false": 0, "true": 1} | dict.fromkeys(MISSING_CELLS, UNLABELLED_OUTPUT)


@dataclass(frozen=True)
class RowCells:
    """`key` names the row in messages. `labels` is empty if the true rule is to label the row."""

    key: str
    name: str
    features: list[str]
    labels: list[str]


def split_row(row: Row) -> list[str]:
    if isinstance(row, str):
        return [cell.strip() for cell in row.split(",")]
    return list(map(_format_cell, row))


def _format_cell(cell: Cell) -> str:
    if isinstance(cell, bool):
        return str(cell).lower()
    return format_cell_number(cell) if isinstance(cell, float) and not math.isinf(cell) else str(cell)


def divide_row(row: Row, key: str, schema: Schema, has_name: bool, has_true_rule: bool) -> RowCells:
    cells, feature_count = split_row(row), len(schema.features)
    given_count = len(cells)
    name = cells.pop(0) if has_name and cells else ""
    may_be_packed = schema.shape and feature_count >= MIN_PACKED_BITS
    if may_be_packed and len(cells) in (1, 1 + schema.label_column_count):
        bits = re.sub(r"[\s_]", "", cells[0])
        if len(bits) == feature_count and set(bits) <= {"0", "1"}:
            cells[:1] = bits
    cell_count = feature_count + schema.label_column_count
    if len(cells) != cell_count and not (has_true_rule and len(cells) == feature_count):
        features = format_count(feature_count, "feature")
        if may_be_packed:
            features += f" (or one text of {feature_count} bits)"
        labels = format_count(len(schema.classes), "output") if schema.is_multilabel else "a label"
        expected = f"a name, {features}" if has_name else features
        raise InputError(f"{key}: expected {expected} and {labels}, got {format_count(given_count, 'value')}")
    return RowCells(key, name, cells[:feature_count], cells[feature_count:])


def parse_cell_number(cell: str) -> float:
    if cell in MISSING_CELLS:
        return math.nan
    return _BOOLEAN_VALUES[cell] if cell in _BOOLEAN_VALUES else float(parse_number(cell))


def is_number(cell: str) -> bool:
    with suppress(InputError):
        parse_cell_number(cell)
        return True
    return False


def encode_column(rows: Sequence[RowCells], cells: Sequence[str], feature: Feature) -> list[float]:
    """Return numbers or indices into the categories, with NaN for a missing value."""
    values: dict[str, float] = dict.fromkeys(MISSING_CELLS, math.nan)
    values |= {name: index for index, name in enumerate(feature.categories)}
    for row, cell in zip(rows, cells, strict=True):
        if cell in values:
            continue
        try:
            if feature.categories:
                raise InputError(f"{quote_text(cell)} is not one of {format_list(feature.categories)}")
            values[cell] = parse_cell_number(cell)
        except InputError as error:
            raise InputError(t"{row.key}, column {quote_text(feature.name)}: {error}") from None
    return [values[cell] for cell in cells]


def encode_features(rows: Sequence[RowCells], schema: Schema) -> Array:
    x = np.empty((len(rows), len(schema.features)))
    for index, feature in enumerate(schema.features):
        x[:, index] = encode_column(rows, [row.features[index] for row in rows], feature)
    return downcast_array(x)


def encode_labels(rows: Sequence[RowCells], schema: Schema) -> Array:
    """Every row must have its label cells."""
    labels = schema.create_missing_labels(len(rows))
    if not schema.is_multilabel:
        label_column = Feature(schema.label_name, schema.classes)
        indices = np.array(encode_column(rows, [row.labels[0] for row in rows], label_column))
        return np.where(np.isnan(indices), labels, indices).astype(labels.dtype)
    for index, row in enumerate(rows):
        if not set(row.labels) <= _OUTPUT_VALUES.keys():
            raise InputError(f"{row.key}: each output must be 0, 1 or {UNLABELLED_TEXT}")
        labels[index] = [_OUTPUT_VALUES[cell] for cell in row.labels]
    return labels


def serialize_rows(dataset: Dataset) -> list[Row]:
    """Return each row as one line of text if its cells allow that, and otherwise as a list."""
    schema, x = dataset.schema, np.asarray(dataset.x)
    is_packed = schema.shape and len(schema.features) >= MIN_PACKED_BITS and np.isin(x, (0, 1)).all()
    rows: list[Row] = []
    for index, (values, label) in enumerate(zip(x.tolist(), dataset.labels.tolist(), strict=True)):
        cells = list(map(_serialize_value, values, schema.features, strict=True))
        if is_packed:
            cells = ["".join(cells)]
        if dataset.row_names:
            cells.insert(0, dataset.row_names[index])
        if schema.is_multilabel:
            cells += [UNLABELLED_TEXT if output == UNLABELLED_OUTPUT else str(output) for output in label]
        else:
            cells.append(schema.classes[label] if label >= 0 else _get_missing_cell(schema.classes))
        line = ", ".join(cells)
        rows.append(line if split_row(line) == cells else list(cells))
    return rows


def _serialize_value(value: float, feature: Feature) -> str:
    if math.isnan(value):
        return "" if feature.is_text else _get_missing_cell(feature.categories)
    return feature.categories[int(value)] if feature.categories else format_cell_number(value)


def _get_missing_cell(names: Sequence[str]) -> str:
    return "" if UNLABELLED_TEXT in names else UNLABELLED_TEXT
