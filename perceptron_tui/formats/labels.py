"""Reads labels, from columns of the table or from a second file."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from perceptron_tui.core import limits
from perceptron_tui.core.arrays import Array
from perceptron_tui.core.data.schema import UNLABELLED_OUTPUT
from perceptron_tui.core.errors import InputError, LimitExceededError, Message, Parameter
from perceptron_tui.core.text import quote_text
from perceptron_tui.formats.conversion import (
    convert_to_booleans,
    convert_to_numbers,
    encode_categories,
)
from perceptron_tui.formats.inference.column_names import OUTPUT_SUFFIX, get_label_rank, strip_role_suffix
from perceptron_tui.formats.inference.column_types import is_numeric
from perceptron_tui.formats.inference.label_column import find_invalid_label_reason
from perceptron_tui.formats.inference.rows import Row
from perceptron_tui.formats.progress import ProgressTracker
from perceptron_tui.formats.readers.builder import TableBuilder
from perceptron_tui.formats.readers.text_images import reshape_for_labels
from perceptron_tui.formats.registry import read_table
from perceptron_tui.formats.table import Column, Table

_DEFAULT_NAMES = ("label",)
_MAX_TYPO_FREQUENCY = 2


@dataclass(frozen=True)
class Labels:
    """`values` has the shape and type of `Dataset.labels`."""

    name: str
    classes: tuple[str, ...]
    values: Array
    notes: tuple[Message, ...] = ()

    @property
    def is_multilabel(self) -> bool:
        return self.values.ndim > 1


def attach_label_file(table: Table, path: str) -> Table:
    label_table = read_table(path)
    if label_table.column_count == 1 and abs(len(label_table) - len(table)) == 1:
        label_table = _correct_header(label_table, len(table))
    return reshape_for_labels(table, len(label_table)).attach_labels(label_table)


def _correct_header(label_table: Table, sample_count: int) -> Table:
    """One column of words does not show whether its first row is a header, but sample_count does."""
    texts = [cells[0] for cells in label_table.format_rows(len(label_table))]
    name = label_table.names[0]
    if label_table.has_header and len(texts) < sample_count and get_label_rank(name) is None:
        texts = [name, *texts]
    elif not label_table.has_header and len(texts) > sample_count and label_table.get_column(0).texts:
        if texts[0] in texts[1:]:
            return label_table
        texts = texts[1:]
    else:
        return label_table
    builder = TableBuilder(_DEFAULT_NAMES, text_columns=[0])
    builder.add_rows([Row(number, [text]) for number, text in enumerate(texts, 1)])
    return builder.build(label_table.file_format, True, ProgressTracker())


def normalize_label_table(label_table: Table) -> Table:
    """Name an unnamed column of labels, and collapse one-hot rows into one column of class indices."""
    if label_table.has_header:
        return label_table
    if label_table.column_count == 1:
        return replace(label_table, names=_DEFAULT_NAMES, has_header=True)
    if not label_table.is_one_hot():
        return label_table
    matrix = label_table.matrix
    overrides = {0: Column(matrix.argmax(axis=1))}
    return Table(_DEFAULT_NAMES, matrix[:, :1], label_table.file_format, overrides, has_header=True)


def convert_labels(table: Table, indices: list[int]) -> Labels:
    """Return the classes in one column, or the binary outputs in several."""
    name, column = table.names[indices[0]], table.get_column(indices[0])
    if len(indices) > 1 or name.endswith(OUTPUT_SUFFIX):
        return _convert_outputs(table, indices)
    reason = find_invalid_label_reason(column)
    if table.is_column_empty(indices[0]) and indices[0] in table.exclusion_reasons:
        reason = f"holds {table.exclusion_reasons[indices[0]]}"
    if reason:
        raise InputError(
            t"the label {quote_text(name)} {reason}; choose another column with {Parameter('label')}"
        )
    if _has_typo(column):
        # This raises the error that names the cell.
        convert_to_numbers(table, indices[0])
    encoded = encode_categories(column, is_label=True)
    values = encoded.indices.astype(np.int16)
    notes = (*encoded.notes, *_describe_case_variants(encoded.categories))
    return Labels(strip_role_suffix(name), encoded.categories, values, notes)


def _describe_case_variants(sorted_classes: tuple[str, ...]) -> list[str]:
    for first, second in pairwise(sorted_classes):
        if first.casefold() == second.casefold():
            example = f"{quote_text(first)} and {quote_text(second)}"
            return [f"classes that differ only in case, such as {example}, are distinct"]
    return []


def _convert_outputs(table: Table, indices: list[int]) -> Labels:
    if len(indices) > limits.MAX_CLASSES:
        raise LimitExceededError("outputs", len(indices), limits.MAX_CLASSES)
    names = tuple(strip_role_suffix(table.names[index]) for index in indices)
    return Labels("outputs", names, convert_to_outputs(table, indices))


def convert_to_outputs(table: Table, indices: list[int]) -> Array:
    """Return (rows, outputs) of 0 and 1, with UNLABELLED_OUTPUT for an empty cell."""
    values = np.column_stack([convert_to_booleans(table, index) for index in indices])
    return np.asarray(np.nan_to_num(values, nan=UNLABELLED_OUTPUT), np.uint8)


def _has_typo(column: Column) -> bool:
    """Return whether a rare word among numeric labels is an error, rather than a class of its own."""
    words = [column.texts[code] for code in np.flatnonzero(column.word_mask)]
    if (
        not words
        or not is_numeric(column)
        or column.text_counts[column.word_mask].max() > _MAX_TYPO_FREQUENCY
    ):
        return False
    return len(column.values) > 10 or any(map(str.isdigit, "".join(words)))
