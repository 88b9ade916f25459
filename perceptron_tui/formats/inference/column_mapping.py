"""Infers which columns of a second table hold the features and the label of an existing schema."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from perceptron_tui.core import limits
from perceptron_tui.core.data.schema import NumberedFeatures, Schema
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.text import escape_control_characters, format_count, format_list, quote_text
from perceptron_tui.formats.cells import get_category_key, get_name_key
from perceptron_tui.formats.inference.column_names import LabelRank, get_label_rank, strip_role_suffix
from perceptron_tui.formats.inference.column_types import find_exclusion_reason
from perceptron_tui.formats.table import Table

_GENERATED_NAME = re.compile(r"(x|bit)[0-9₀-₉]+|r[0-9]+c[0-9]+")
_LABEL_SAMPLE_SIZE = 200
# Fewer rows of numbers are not evidence that the label is in another position than expected.
_MIN_EVIDENCE_ROWS = 10
_PROBABLE_LABEL_SCORE = 0.5
_CERTAIN_LABEL_SCORE = 0.95


@dataclass(frozen=True)
class ColumnMapping:
    """The table's column for each feature, and its label columns, of which there may be none."""

    feature_indices: list[int]
    label_indices: list[int]
    notes: tuple[str, ...] = ()


def has_generated_names(schema: Schema) -> bool:
    return isinstance(schema.features, NumberedFeatures) or all(
        map(_GENERATED_NAME.fullmatch, schema.feature_names)
    )


def map_columns(table: Table, schema: Schema) -> ColumnMapping:
    if len(schema.features) > limits.MAX_COLUMNS:
        raise InputError(
            f"there are {len(schema.features):,} features, so rows need a sparse format, such as LIBSVM"
        )
    return _map_by_name(table, schema) if table.has_header else _map_by_position(table, schema)


def _find_columns(table: Table, names: Sequence[str]) -> list[int | None]:
    """Return the column of each name: an exact match, else the only remaining one with an equal key."""
    exact = {strip_role_suffix(name): index for index, name in reversed(list(enumerate(table.names)))}
    indices_by_key: defaultdict[str, list[int]] = defaultdict(list)
    for name in exact.keys() - set(names):
        indices_by_key[get_name_key(name)].append(exact[name])
    indices: list[int | None] = []
    for name in names:
        # An export escapes control characters.
        key = get_name_key(escape_control_characters(name))
        matches = [exact[name]] if name in exact else indices_by_key.pop(key, [])
        indices.append(matches[0] if len(matches) == 1 else None)
    return indices


def _map_by_name(table: Table, schema: Schema) -> ColumnMapping:
    matches = _find_columns(table, schema.feature_names)
    feature_indices = [index for index in matches if index is not None]
    absent = [name for name, index in zip(schema.feature_names, matches, strict=True) if index is None]
    if not absent:
        remaining = sorted(set(range(table.column_count)) - set(feature_indices))
        return ColumnMapping(feature_indices, find_label_by_name(table, schema, remaining))
    if (not feature_indices or len(schema.shape) == 2) and has_generated_names(schema):
        mapping = _map_usable_columns(table, schema) or _map_by_position(table, schema)
        note = "the model's features have no names of their own, so they are matched by position"
        return ColumnMapping(mapping.feature_indices, mapping.label_indices, (note,))
    noun = "column" if len(absent) == 1 else "columns"
    raise InputError(f"it lacks the feature {noun} {format_list(map(quote_text, absent))}")


def _map_usable_columns(table: Table, schema: Schema) -> ColumnMapping | None:
    """Map the columns other than the named label and identifiers, if they are as many as the features."""
    named = [index for index, name in enumerate(table.names) if get_label_rank(name) is LabelRank.CERTAIN]
    label_indices = [] if schema.is_multilabel else named[-1:]
    usable = [
        index
        for index in range(table.column_count)
        if index not in label_indices and not find_exclusion_reason(table, index)
    ]
    return ColumnMapping(usable, label_indices) if len(usable) == len(schema.features) else None


def find_label_by_name(table: Table, schema: Schema, available_indices: Sequence[int]) -> list[int]:
    if schema.is_multilabel:
        indices = [index for index in _find_columns(table, schema.classes) if index is not None]
        return indices if len(indices) == len(schema.classes) else []
    label_key = get_name_key(schema.label_name)
    for index in reversed(available_indices):
        if get_name_key(strip_role_suffix(table.names[index])) == label_key:
            return [index]
    for index in available_indices:
        name = table.names[index]
        is_renamed_label = name not in schema.source_columns and get_label_rank(name) is not None
        if is_renamed_label and _score_as_label(table, index, schema) > _PROBABLE_LABEL_SCORE:
            return [index]
    return []


def _score_as_label(table: Table, index: int, schema: Schema) -> float:
    """Return roughly the fraction of the column's first cells that are classes of schema."""
    column = table.get_column(index)
    class_keys = set(map(get_category_key, schema.classes))
    texts = [column.format_cell(row) for row in range(min(_LABEL_SAMPLE_SIZE, len(table)))]
    score = sum(get_category_key(text) in class_keys for text in texts) / len(texts)
    # A corner pixel is always 0, which is also a class.
    if len(schema.shape) == 2 and len(set(texts)) == 1:
        score *= 0.9
    # A column of words wins a tie.
    return score + 0.01 if column.word_mask.any() else score


def _map_by_position(table: Table, schema: Schema) -> ColumnMapping:
    feature_count = len(schema.features)
    label_names = schema.classes if schema.is_multilabel else (schema.label_name,)
    indices = list(range(table.column_count))
    label_first = ColumnMapping(indices[1:], indices[:1])
    label_last = ColumnMapping(indices[:feature_count], indices[feature_count:])
    has_label_width = table.column_count == feature_count + len(label_names)
    has_evidence = len(table) >= _MIN_EVIDENCE_ROWS
    first_score = last_score = 0.0
    if has_label_width and not schema.is_multilabel:
        first_score, last_score = (_score_as_label(table, index, schema) for index in (0, feature_count))

    # Files of images have their label at either end, regardless of where the first file had it.
    is_decisive = max(first_score, last_score) > _CERTAIN_LABEL_SCORE > min(first_score, last_score)
    if len(schema.shape) == 2 and has_evidence and is_decisive:
        return label_first if first_score > last_score else label_last
    as_source = _map_source_columns(table, schema, schema.source_columns, label_names)
    if as_source:
        return as_source
    if table.column_count == feature_count:
        return ColumnMapping(indices, [])
    unlabelled_columns = [name for name in schema.source_columns if name not in label_names]
    as_unlabelled_source = _map_source_columns(table, schema, unlabelled_columns, label_names)
    if has_label_width:
        is_first_probable = first_score > max(last_score, _PROBABLE_LABEL_SCORE)
        if is_first_probable and (has_evidence or table.get_column(0).word_mask.any()):
            return label_first
        if schema.is_multilabel or not as_unlabelled_source or last_score > _PROBABLE_LABEL_SCORE:
            return label_last
    if as_unlabelled_source:
        return as_unlabelled_source
    verb = "is" if feature_count == 1 else "are"
    raise InputError(
        f"found {format_count(table.column_count, 'value')} a row, but there {verb} "
        f"{format_count(feature_count, 'feature')}: {format_list(schema.feature_names)}"
    )


def _map_source_columns(
    table: Table, schema: Schema, column_names: Sequence[str], label_names: Sequence[str]
) -> ColumnMapping | None:
    """Map the table as if column_names were its header, if it has that many columns."""
    indices = {strip_role_suffix(name): index for index, name in enumerate(column_names)}
    if len(column_names) != table.column_count or not indices.keys() >= set(schema.feature_names):
        return None
    label_indices = [indices[name] for name in label_names] if indices.keys() >= set(label_names) else []
    return ColumnMapping([indices[name] for name in schema.feature_names], label_indices)
