"""Infers which columns hold sentences, as opposed to names, codes or categories."""

import re
import unicodedata
from statistics import fmean, median

from perceptron_tui.core.words import split_words
from perceptron_tui.formats.inference.column_names import is_id_name, is_proper_noun_name, is_text_name
from perceptron_tui.formats.inference.column_types import is_numeric
from perceptron_tui.formats.table import CategoryOrigin, Table

_SAMPLE_SIZE = 200
_MAX_SAMPLED_LENGTH = 500
_MAX_SAMPLED_WORDS = 12
# The median number of words in a cell: given another sign of text, in general, and in any letter case.
_MIN_HINTED_WORDS = 2
_MIN_SENTENCE_WORDS = 3
_MIN_LONG_WORDS = 7
# Most words of a name start with a capital, and many words of an address or a code have a digit.
_MIN_LOWERCASE_FRACTION = 0.4
_MIN_ALPHABETIC_FRACTION = 0.6
_MIN_LONG_ALPHABETIC_FRACTION = 0.85
# With at most this many values that repeat, a column is categorical however long they are.
_MAX_CATEGORY_PHRASES = 50
_DIGIT = re.compile(r"\d")


def find_text_columns(table: Table) -> list[int]:
    return [index for index in table.column_overrides if _is_text_column(table, index)]


def _is_text_column(table: Table, index: int) -> bool:
    column, name = table.get_column(index), table.names[index] if table.has_header else ""
    if column.category_origin not in (None, CategoryOrigin.TYPED):
        return False
    if index in table.exclusion_reasons or is_numeric(column):
        return False
    if column.distinct_text_count < 2 or is_id_name(name) or is_proper_noun_name(name):
        return False
    texts = column.texts[1 :: max(1, column.distinct_text_count // _SAMPLE_SIZE)]
    cells = [_split_cell(text[:_MAX_SAMPLED_LENGTH]) for text in texts]
    word_count = median(map(len, cells))
    words = [word for cell in cells for word in cell[:_MAX_SAMPLED_WORDS]]
    if not words:
        return False
    alphabetic_fraction = fmean(not _DIGIT.search(word) for word in words)
    if alphabetic_fraction < _MIN_ALPHABETIC_FRACTION or word_count < _MIN_HINTED_WORDS:
        return False
    is_lowercase = fmean(word[0].islower() for word in words) >= _MIN_LOWERCASE_FRACTION
    is_long = word_count >= _MIN_LONG_WORDS and alphabetic_fraction >= _MIN_LONG_ALPHABETIC_FRACTION
    is_sentence = is_long or (is_lowercase and word_count >= _MIN_SENTENCE_WORDS)
    if 2 * column.distinct_text_count > len(table) - column.missing_count:
        is_sole_feature = table.column_count <= 2
        is_phrase = is_lowercase or word_count > _MIN_SENTENCE_WORDS
        return is_sentence or is_text_name(name) or (is_sole_feature and is_phrase)
    has_many_phrases = column.distinct_text_count > _MAX_CATEGORY_PHRASES and word_count > _MIN_SENTENCE_WORDS
    return is_sentence and (is_text_name(name) or has_many_phrases)


def _split_cell(text: str) -> list[str]:
    """Split at whitespace, so that a URL or a code is one word, except in a script that may have none."""
    if not text.isascii() and any(unicodedata.category(character) == "Lo" for character in text):
        return split_words(text)
    return [chunk for chunk in text.split() if any(map(str.isalnum, chunk))]
