"""Parses one typed sample: `1.5,2`, `red, 3`, a sentence, `5:1 47:0.5` or a string of bits."""

import csv
import json
import math
import re
from fractions import Fraction
from functools import lru_cache

import numpy as np

from perceptron_tui.core.data.numbered import find_columns
from perceptron_tui.core.data.schema import Feature, PercentConvention, Schema
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.exact import Number, format_exact_number, parse_number
from perceptron_tui.core.models.model import Sample
from perceptron_tui.core.sparse import SparseMatrix
from perceptron_tui.core.text import format_count, format_list, quote_text
from perceptron_tui.formats.cells import MAX_PRINTED_INTEGER
from perceptron_tui.formats.matching import MISSING_INDEX, CategoryMatcher
lazy from perceptron_tui.formats.inference.column_mapping import has_generated_names

_SPARSE_PAIR = re.compile(r"(.+):([^:]*)", re.DOTALL)
_PAIR_FIELD = re.compile(r'"(?:[^"\\]|\\["\\nrt])*"|[^\s"]\S*')
_MAX_LISTED_FEATURES = 1_000
_create_matcher = lru_cache(maxsize=256)(CategoryMatcher)


def parse_bits(text: str, width: int) -> list[int]:
    """Parse a string of width bits, ignoring whitespace and underscores."""
    bits = re.sub(r"[\s_]", "", text)
    invalid = re.search(r"[^01]", bits)
    if invalid:
        raise InputError(f"{quote_text(invalid[0])} at position {invalid.start() + 1} is not a 0 or a 1")
    if len(bits) != width:
        raise InputError(f"{format_count(len(bits), 'bit')} given, but {width} needed")
    return [int(bit) for bit in bits]


def parse_value(text: str, feature: Feature) -> Number:
    """Return a number or a category index. A missing value is NaN; an unknown category is past the last."""
    if feature.is_text:
        text = text.strip()
        if not text:
            return math.nan
        return Fraction(
            feature.categories.index(text) if text in feature.categories else len(feature.categories)
        )
    index = _create_matcher(feature.categories, feature.missing_tokens).find_index(text)
    text = text.strip()
    if feature.categories and text:
        if index == MISSING_INDEX:
            return math.nan
        return Fraction(len(feature.categories) if index is None else index)
    # An empty entry or a typed NaN is more likely a mistake than a missing value, so it is rejected below.
    if index == MISSING_INDEX and text.lower().lstrip("-") not in ("", "nan"):
        return math.nan
    if len(text) > 1 and text.endswith("%"):
        value = parse_number(text.removesuffix("%"))
        return value / 100 if feature.percent_convention is PercentConvention.FRACTION else value
    return parse_number(text)


def format_value(value: float, feature: Feature) -> str:
    """Return a stored value as text that `parse_value` accepts."""
    if math.isnan(value):
        return "" if feature.is_text else "?"
    if feature.categories:
        return feature.categories[int(value)]
    if abs(value) < MAX_PRINTED_INTEGER and value == int(value):
        return str(int(value))
    return format_exact_number(float(value))


def parse_sample(text: str, schema: Schema) -> Sample:
    """Return a value for each feature. That of a text feature is the text itself."""
    features, text = schema.features, text.strip()
    text_indices = schema.text_indices
    if schema.is_single_text:
        return [text]
    # In a narrow table with categories, `a:b` is more likely one of them.
    accepts_pairs = not schema.categorical_indices or len(features) > _MAX_LISTED_FEATURES
    if accepts_pairs and not text_indices and text and all(map(_SPARSE_PAIR.fullmatch, text.split())):
        return parse_sparse_sample(text, schema)
    if len(features) == 1 and text in features[0].categories:
        return [parse_value(text, features[0])]
    if text[:1] + text[-1:] in ("()", "[]"):
        text = text[1:-1]
    separator = next((character for character in "\t;," if character in text), None)
    if separator:
        fields = next(csv.reader([" ".join(text.splitlines())], delimiter=separator, skipinitialspace=True))
    else:
        fields = [text] if len(features) == 1 else text.split()
    if len(text_indices) == 1 and len(fields) > len(features):
        # The surplus separators are part of the text.
        start = text_indices[0]
        stop = start + len(fields) - len(features) + 1
        fields[start:stop] = [f"{separator or ''} ".join(fields[start:stop])]
    if len(fields) == len(features):
        return [_parse_field(field, feature) for field, feature in zip(fields, features, strict=True)]
    if len(features) > _MAX_LISTED_FEATURES and not schema.shape:
        raise InputError(
            f"give the features that are not 0 as pairs, such as {_get_pair_name(features[0])}:1"
        )
    is_bit_string = re.fullmatch(rf"(?:[\s_]*[01]){{{len(features)}}}[\s_]*", text)
    if not separator and (schema.shape or is_bit_string):
        return [Fraction(bit) for bit in parse_bits(text, len(features))]
    names = format_list(schema.feature_names, 6)
    raise InputError(f"{format_count(len(fields), 'value')} given, but {len(features)} needed: {names}")


def parse_sparse_sample(text: str, schema: Schema) -> SparseMatrix:
    """Parse `name:value` pairs, where the name 5 is x5. Other numbers are 0, and other categories missing."""
    values = dict.fromkeys([*schema.categorical_indices, *schema.text_indices], math.nan)
    for field in _split_pairs(text):
        pair = _SPARSE_PAIR.fullmatch(field)
        if pair is None:
            raise InputError(f"{quote_text(field)} is not a feature and a value, as in 3:0.5")
        name, value = pair.groups()
        index = int(find_columns(schema.feature_names, [name, f"x{name}"]).max())
        if index >= 0:
            values[index] = float(_parse_named_value(value, schema.features[index]))
        # As in a LIBSVM file, an index beyond those of the model adds nothing.
        elif not (name.isdecimal() and has_generated_names(schema)):
            names = format_list(schema.feature_names, 6)
            raise InputError(f"there is no feature {quote_text(name)}; the features are {names}")
    indices = sorted(index for index, value in values.items() if value)
    data = np.array([values[index] for index in indices], np.float64)
    return SparseMatrix.from_row_lengths(
        data, np.array(indices), np.array([len(indices)]), len(schema.features)
    )


def _split_pairs(text: str) -> list[str]:
    """Split at whitespace, except within double quotes."""
    return [
        json.loads(field, strict=False) if field.startswith('"') else field
        for field in _PAIR_FIELD.findall(text)
    ]


def format_sparse_sample(sample: SparseMatrix, schema: Schema, max_count: int | None = None) -> str:
    """Return a matrix of one row as pairs that parse_sparse_sample accepts.

    With max_count, return a summary: only the first values, with fractions rounded.
    """
    values = dict.fromkeys([*schema.categorical_indices, *schema.text_indices], 0.0)
    values |= zip(sample.indices[:max_count].tolist(), sample.data[:max_count].tolist(), strict=True)
    pairs = []
    for index, value in sorted(values.items()):
        feature = schema.features[index]
        if max_count and value % 1:
            value = float(f"{value:.3g}")
        pair = f"{_get_pair_name(feature)}:{format_value(value, feature)}"
        pairs.append(json.dumps(pair, ensure_ascii=False) if re.search(r'[\s"]', pair) else pair)
    return " ".join(pairs)


def describe_sparse_input(schema: Schema) -> str:
    first_name, last_name = (_get_pair_name(schema.features[index]) for index in (0, -1))
    return f"The values that are not 0, as pairs such as {first_name}:1 {last_name}:0.5."


def _get_pair_name(feature: Feature) -> str:
    return feature.name[1:] if re.fullmatch("x[0-9]+", feature.name) else feature.name


def _parse_field(text: str, feature: Feature) -> Number | str:
    return text.strip() if feature.is_text else _parse_named_value(text, feature)


def _parse_named_value(text: str, feature: Feature) -> Number:
    try:
        return parse_value(text, feature)
    except InputError as error:
        raise InputError(t"{quote_text(feature.name)}: {error}") from None


def describe_unseen_categories(sample: Sample, schema: Schema) -> list[str]:
    """Return a note for each value of a parsed sample that is an unknown category."""
    features = {index: schema.features[index] for index in schema.categorical_indices}
    return [
        f"{quote_text(feature.name)} is none of {format_list(feature.categories)}, "
        "so it adds nothing to the scores"
        for index, feature in features.items()
        if (sample[0, index] if isinstance(sample, SparseMatrix) else sample[index])
        == len(feature.categories)
    ]
