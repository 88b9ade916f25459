"""Converts one column of a table to numbers, booleans, category indices or bits."""

import re
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass

import numpy as np

from perceptron_tui.core import limits
from perceptron_tui.core.arrays import Array, IntArray
from perceptron_tui.core.data.schema import sort_classes
from perceptron_tui.core.errors import InputError, Message, Parameter
from perceptron_tui.core.text import quote_text
from perceptron_tui.formats.cells import (
    BOOLEAN_WORDS,
    format_cell_number,
    get_boolean_value,
    get_category_key,
    is_plain_number,
)
from perceptron_tui.formats.inference.missing_values import CODE_PATTERNS
from perceptron_tui.formats.matching import MISSING_INDEX, CategoryMatcher, get_match_key
from perceptron_tui.formats.table import CategoryOrigin, Column, Table

# In a column of only these, `Y` and `y` are one category, although case distinguishes other short codes.
_CASELESS_WORDS = frozenset({*BOOLEAN_WORDS, "m", "male", "female", "ok"})
_BIT_STRING = re.compile(r"[01]{2,}")
_INTEGER = re.compile(r"[+-]?[0-9]+")


@dataclass(frozen=True)
class EncodedCategories:
    """`indices` is (rows,) indices into `categories`, or MISSING_INDEX. `notes` lists merged spellings."""

    categories: tuple[str, ...]
    indices: IntArray
    notes: tuple[Message, ...] = ()

    def to_feature_values(self) -> Array:
        """Return the indices, with NaN where missing."""
        is_missing = self.indices == MISSING_INDEX
        return np.where(is_missing, np.nan, self.indices) if is_missing.any() else self.indices


def convert_to_numbers(table: Table, index: int) -> Array:
    """Return (rows,) numbers. A word raises an InputError that names its cell."""
    column = table.get_column(index)
    if column.word_mask.any():
        row = int(column.word_mask[column.values].argmax())
        text = column.format_cell(row)
        is_infinite = text.lstrip("+-").lower() in ("inf", "infinity", "∞") or is_plain_number(text)
        expected = "a finite number" if is_infinite else "a number"
        raise InputError(f"{table.format_cell_location(row, index)}: {quote_text(text)} is not {expected}")
    return column.to_numbers()


def convert_to_booleans(table: Table, index: int) -> Array:
    """Return (rows,) zeros and ones, with NaN where missing. The number -1 counts as 0."""
    column = table.get_column(index).to_categorical()
    word_values = [BOOLEAN_WORDS.get(text.casefold(), np.inf) for text in column.texts]
    number_values = np.where(column.numbers == -1, 0, column.numbers)
    values = np.where(column.word_mask, word_values, number_values)[column.values]
    is_invalid = (values != 0) & (values != 1) & ~np.isnan(values)
    if is_invalid.any():
        row = int(is_invalid.argmax())
        text = quote_text(column.format_cell(row))
        raise InputError(f"{table.format_cell_location(row, index)}: {text} is not yes or no, 1 or 0")
    return values


def encode_categories(column: Column, is_label: bool = False) -> EncodedCategories:
    """Merge the spellings of each category under the most frequent one."""
    column = column.to_categorical()
    get_key = _select_key_function(column, is_label)
    categories_by_key: dict[Hashable, str] = {}
    categories_by_code = {}
    notes: list[Message] = []
    for code in (np.argsort(-column.text_counts[1:], kind="stable") + 1).tolist():
        text = _get_canonical_text(column, code, is_label)
        category = categories_by_code[code] = categories_by_key.setdefault(get_key(text), text)
        if category != text and column.word_mask[code]:
            notes.append(f"{quote_text(text)} is read as {quote_text(category)}")
    categories = sort_classes(categories_by_key.values())
    if column.category_origin is not CategoryOrigin.DECLARED:
        for token in CODE_PATTERNS.keys() & set(categories):
            option = Parameter("missing", token)
            notes.insert(
                0, t"{quote_text(token)} is read as a code like the others; if it is missing, use {option}"
            )
    category_indices = {name: index for index, name in enumerate(categories)}
    indices_by_code = np.full(len(column.texts), MISSING_INDEX, np.int32)
    for code, category in categories_by_code.items():
        indices_by_code[code] = category_indices[category]
    return EncodedCategories(categories, indices_by_code.take(column.values), tuple(notes))


def _select_key_function(column: Column, is_label: bool) -> Callable[[str], Hashable]:
    """Return a function whose result is equal for the spellings of one category of this column."""
    if column.category_origin is CategoryOrigin.DECLARED:
        return str
    words = {text.casefold() for text in column.texts[1:]}
    if is_label and {BOOLEAN_WORDS.get(word) for word in words} == {False, True}:
        return get_boolean_value
    if len(words) > 1 and words <= _CASELESS_WORDS:
        return str.casefold
    return get_category_key


def _get_canonical_text(column: Column, code: int, is_label: bool) -> str:
    """Return the text at code, with a number such as `1.0` spelled as `1`."""
    text, number = column.texts[code], column.numbers[code]
    if (
        column.word_mask[code]
        or column.category_origin is CategoryOrigin.DECLARED
        or _INTEGER.fullmatch(text)
    ):
        return text
    # A category such as `10 mm` keeps its spelling, because the same input would not match `10`.
    return format_cell_number(number) if is_label or get_match_key(text) == number else text


def match_categories(
    column: Column, categories: tuple[str, ...], missing_tokens: Iterable[str], is_label: bool = False
) -> EncodedCategories:
    """Match each cell as it was written to one of categories, and append the unknown ones."""
    column = column.get_as_written().to_categorical()
    matcher = CategoryMatcher(categories, missing_tokens)
    indices_by_code = np.full(len(column.texts), MISSING_INDEX, np.int32)
    matched_codes = []
    for code, text in enumerate(column.texts[1:], 1):
        index = matcher.find_index(text)
        if index is None and not column.word_mask[code]:
            # Only the file as a whole shows that `1,0` is the number 1.
            index = matcher.find_index(format_cell_number(column.numbers[code]))
        if index is not None:
            indices_by_code[code] = index
            matched_codes.append(code)
    unknown = encode_categories(column.mask_texts(matched_codes), is_label)
    is_known = unknown.indices == MISSING_INDEX
    indices = np.where(is_known, indices_by_code[column.values], unknown.indices + len(categories))
    return EncodedCategories((*categories, *unknown.categories), indices)


def encode_texts(column: Column, known_texts: tuple[str, ...] = ()) -> EncodedCategories:
    """Match each cell as it was written to one of known_texts, and append the others. Nothing is merged."""
    column = column.get_as_written().to_categorical()
    if not known_texts:
        return EncodedCategories(column.texts[1:], column.values - 1)
    indices = {text: index for index, text in enumerate(known_texts)}
    indices_by_code = [MISSING_INDEX, *(indices.setdefault(text, len(indices)) for text in column.texts[1:])]
    return EncodedCategories(tuple(indices), np.array(indices_by_code, np.int32)[column.values])


def convert_to_bits(column: Column) -> Array | None:
    """Return (rows, width) zeros and ones if every cell is a string of width bits, else None."""
    texts = column.texts[1:]
    if not texts or column.missing_count:
        return None
    if len(set(map(len, texts))) > 1 or not all(map(_BIT_STRING.fullmatch, texts)):
        return None
    limits.check_size(len(column.values), len(texts[0]))
    bits = np.frombuffer("".join(texts).encode(), np.uint8).reshape(len(texts), -1) - ord("0")
    return np.asarray(bits[column.values - 1])
