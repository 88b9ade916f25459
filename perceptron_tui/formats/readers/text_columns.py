"""Converts columns that were stored as text: finds their missing values, numbers and units."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from perceptron_tui.core.arrays import FloatArray, IntArray
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.text import quote_text
from perceptron_tui.formats.cells import (
    DecimalSeparator,
    find_common_unit,
    format_cell_number,
    infer_decimal_separator,
    normalize_cell,
    parse_number_candidates,
    strip_unambiguous_suffix,
)
from perceptron_tui.formats.inference.missing_values import mask_missing_values
from perceptron_tui.formats.matching import is_missing
from perceptron_tui.formats.progress import ProgressTracker
from perceptron_tui.formats.table import MISSING_CODE, Column, Table

_TEXTS_PER_PROGRESS_REPORT = 5_000
_MAX_SEPARATOR_SAMPLE = 1_000


class FactorizedCells(NamedTuple):
    """`codes` is (rows,) indices into `texts`, in order of first occurrence. A builder merges equal ones."""

    codes: IntArray
    texts: list[str]


@dataclass(frozen=True)
class _ParsedTexts:
    """`with_point` and `with_comma` are (texts,): each text's value under that decimal separator."""

    codes: IntArray
    texts: list[str]
    with_point: FloatArray
    with_comma: FloatArray
    unit: str

    def infer_separator(self) -> DecimalSeparator | None:
        unambiguous = np.flatnonzero(np.isnan(self.with_point) != np.isnan(self.with_comma))
        return infer_decimal_separator(self.texts[code] for code in unambiguous[:_MAX_SEPARATOR_SAMPLE])

    def to_column(self, separator: DecimalSeparator | None) -> Column:
        preferred, fallback = self.with_point, self.with_comma
        if separator is DecimalSeparator.COMMA:
            preferred, fallback = fallback, preferred
        numbers = np.where(np.isnan(preferred), fallback, preferred)
        texts = list(self.texts)
        for code in np.flatnonzero(~np.isnan(numbers)).tolist():
            texts[code] = strip_unambiguous_suffix(texts[code])
        return Column(self.codes, tuple(texts), numbers)


def attach_text_columns(
    table: Table,
    text_columns: dict[int, FactorizedCells],
    verbatim_columns: frozenset[int],
    file_separator: DecimalSeparator | None,
    progress: ProgressTracker,
) -> Table:
    columns = {}
    notes = []
    for index, cells in text_columns.items():
        if index in verbatim_columns:
            columns[index] = _create_verbatim_column(cells)
            continue
        parsed = _parse_texts(cells, progress)
        separator = parsed.infer_separator() or file_separator
        if parsed.unit:
            notes.append(f"{quote_text(table.names[index])} is read as numbers, without its {parsed.unit}")
        column = columns[index] = mask_missing_values(parsed.to_column(separator))
        if not separator and column.number_count > column.word_count:
            _check_unambiguous(table, index, parsed)
    if file_separator is DecimalSeparator.COMMA:
        notes.append("numbers have a decimal comma")
    return table.replace_columns(columns).append_notes(*notes)


def _create_verbatim_column(cells: FactorizedCells) -> Column:
    vocabulary = {"": MISSING_CODE}
    new_codes = np.array([vocabulary.setdefault(text, len(vocabulary)) for text in cells.texts], np.int32)
    numbers = np.array([parse_number_candidates(text).with_point for text in vocabulary])
    return Column(new_codes[cells.codes], tuple(vocabulary), numbers)


def _iter_with_progress(texts: Sequence[str], progress: ProgressTracker) -> Iterator[str]:
    for start in range(0, len(texts), _TEXTS_PER_PROGRESS_REPORT):
        progress.report()
        yield from texts[start : start + _TEXTS_PER_PROGRESS_REPORT]


def _parse_texts(cells: FactorizedCells, progress: ProgressTracker) -> _ParsedTexts:
    vocabulary = {"": MISSING_CODE}
    new_codes = [
        vocabulary.setdefault(text, len(vocabulary))
        for text in map(normalize_cell, _iter_with_progress(cells.texts, progress))
    ]
    texts = list(vocabulary)
    unit = find_common_unit(text for text in texts if not is_missing(text))
    number_texts = [text.removesuffix(unit).rstrip() for text in texts] if unit else texts
    candidates = map(parse_number_candidates, _iter_with_progress(number_texts, progress))
    with_point, with_comma = np.array(list(zip(*candidates, strict=True)))
    return _ParsedTexts(np.array(new_codes, np.int32).take(cells.codes), texts, with_point, with_comma, unit)


def _check_unambiguous(table: Table, index: int, parsed: _ParsedTexts) -> None:
    for code in np.flatnonzero(np.abs(parsed.with_point - parsed.with_comma) > 0):
        if "," in parsed.texts[code]:
            location = table.format_cell_location(int(np.argmax(parsed.codes == code)), index)
            values = " or ".join(map(format_cell_number, (parsed.with_point[code], parsed.with_comma[code])))
            text = quote_text(parsed.texts[code])
            raise InputError(f"{location}: {text} could be {values}; write it as one of these")
