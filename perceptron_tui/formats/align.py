"""Reads a second file or pasted text as samples of an existing schema."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from perceptron_tui.core import limits
from perceptron_tui.core.arrays import Array, BoolArray
from perceptron_tui.core.data.numbered import find_columns
from perceptron_tui.core.data.schema import (
    Feature,
    PercentConvention,
    Schema,
    compute_labelled_mask,
    find_coded_features,
    sort_classes,
)
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.exact import to_fraction
from perceptron_tui.core.matrices import Matrix, should_stay_sparse
from perceptron_tui.core.text import format_count, format_list, quote_text
from perceptron_tui.formats.cells import BOOLEAN_WORDS, get_boolean_value, is_plain_number
from perceptron_tui.formats.conversion import (
    convert_to_bits,
    convert_to_booleans,
    convert_to_numbers,
    encode_texts,
    match_categories,
)
from perceptron_tui.formats.inference.column_mapping import (
    find_label_by_name,
    map_columns,
)
from perceptron_tui.formats.inference.label_column import find_label_candidates, select_label
from perceptron_tui.formats.labels import attach_label_file, convert_to_outputs, normalize_label_table
from perceptron_tui.formats.matching import MISSING_INDEX
from perceptron_tui.formats.missing_tokens import find_masked_features, mask_tokens
from perceptron_tui.formats.progress import ProgressCallback
from perceptron_tui.formats.readers.delimited import read_delimited
from perceptron_tui.formats.readers.libsvm import is_libsvm, read_libsvm
from perceptron_tui.formats.readers.lines import LineReader
from perceptron_tui.formats.readers.text_images import reshape_text_images
from perceptron_tui.formats.recoded_labels import apply_aliases, cut_labels, has_uncut_labels
from perceptron_tui.formats.registry import read_table
from perceptron_tui.formats.source import prefix_errors_with_path
from perceptron_tui.formats.sparse_columns import (
    extract_columns,
    extract_label_columns,
    find_converted_features,
    match_sparse_names,
    reindex_columns,
    replace_columns,
)
from perceptron_tui.formats.table import Table


@dataclass(frozen=True)
class AlignedRows:
    """Every row of `table`, in order. `schema` is the given one with unseen categories and classes appended.

    `labels` is None if there is no label column, and -1 where the cell of a label is missing.
    """

    schema: Schema
    x: Matrix
    labels: Array | None
    notes: tuple[str, ...]
    table: Table

    @property
    def labelled_mask(self) -> BoolArray:
        if self.labels is None:
            return np.zeros(len(self.x), bool)
        return compute_labelled_mask(self.labels)


def load_with_schema(
    source: str, schema: Schema, labels_source: str | None = None, progress: ProgressCallback | None = None
) -> AlignedRows:
    """Read a file, and match its columns to schema by name or, without a header, by position."""
    table = read_table(source, progress, schema)
    if len(schema.shape) == 2:
        table = reshape_text_images(table, schema.shape[0])
    if labels_source:
        table = attach_label_file(table, labels_source)
    with prefix_errors_with_path(source):
        return align_table(table, schema)


def parse_rows(text: str, schema: Schema) -> AlignedRows:
    """Parse pasted or typed rows, with or without a header and a label."""
    lines = LineReader.from_text(text)
    if not find_coded_features(schema.features) and is_libsvm(text.splitlines()):
        return align_table(read_libsvm(lines, keep_sparse=True), schema)
    return align_table(read_delimited(lines, schema), schema)


def align_table(table: Table, schema: Schema) -> AlignedRows:
    notes = list(table.notes)
    x: Matrix
    if table.sparse_columns:
        table, label_indices = extract_label_columns(table, schema)
        schema, x = _convert_sparse_features(table, schema, notes)
    else:
        table = _expand_bit_strings(table.drop_trailing_empty_columns(len(schema.features)), schema)
        mapping = map_columns(table, schema)
        notes += mapping.notes
        label_indices = mapping.label_indices or _find_cut_column(table, schema)
        features, x = _convert_features(table, mapping.feature_indices, schema.features, notes)
        schema = schema.replace_features(features)

    label_table = table
    if table.label_table is not None:
        label_table = normalize_label_table(table.label_table)
        label_indices = _find_separate_label(label_table, schema)
    labels = None
    if not all(map(label_table.is_column_empty, label_indices)):
        if schema.is_multilabel:
            labels = _convert_outputs(label_table, label_indices, schema)
        else:
            schema, labels = _convert_classes(label_table, label_indices[0], schema, notes)
    return AlignedRows(schema, x, labels, tuple(notes), table)


def _find_cut_column(table: Table, schema: Schema) -> list[int]:
    """Return the column of numbers that the classes were cut from, if the table has it."""
    if not schema.label_recoding.cut_points:
        return []
    return map_columns(table, replace(schema, label_name=schema.label_recoding.cut_column)).label_indices


def _expand_bit_strings(table: Table, schema: Schema) -> Table:
    """Replace a column that holds each whole sample as a string of bits by one column per bit."""
    feature_count = len(schema.features)
    # Two bits and a label are as wide as two features, so only a header can distinguish them.
    max_column_count = 2 if feature_count == 2 and table.has_header else feature_count - 1
    if table.column_count > max_column_count:
        return table
    for index in range(table.column_count):
        column = table.get_column(index)
        bits = convert_to_bits(column.to_categorical() if feature_count == 2 else column)
        if bits is None:
            continue
        if bits.shape[1] != feature_count:
            location = table.format_cell_location(0, index)
            raise InputError(f"{location}: there are {bits.shape[1]} bits where {feature_count} are needed")
        other_indices = [other for other in range(table.column_count) if other != index]
        if table.has_header:
            other_names = [table.names[other] for other in other_indices]
        elif schema.is_multilabel and len(other_indices) == len(schema.classes):
            other_names = list(schema.classes)
        else:
            other_names = [schema.label_name] * len(other_indices)
        return replace(
            table,
            names=(*schema.feature_names, *other_names),
            matrix=np.pad(bits, ((0, 0), (0, len(other_indices)))),
            column_overrides=dict(enumerate(map(table.get_column, other_indices), feature_count)),
            has_header=True,
        )
    return table


def _convert_sparse_features(table: Table, schema: Schema, notes: list[str]) -> tuple[Schema, Matrix]:
    names = match_sparse_names(table, schema)
    x, extra_count = reindex_columns(table, names, schema.source_columns)
    if extra_count:
        notes.append(f"left out {format_count(extra_count, 'feature')} that the model does not have")
    positions = find_converted_features(table, schema, names)
    table = extract_columns(table, [names[position] for position in positions])
    indices = find_columns(table.names, [names[position] for position in positions]).tolist()
    features, values = _convert_features(
        table, indices, [schema.features[position] for position in positions], notes
    )
    schema = schema.replace_features({positions[index]: feature for index, feature in features.items()})
    x = replace_columns(x, np.array(positions, np.intp), values)
    return schema, x if should_stay_sparse(*x.shape, x.size) else x.to_dense()


def _find_separate_label(label_table: Table, schema: Schema) -> list[int]:
    indices = list(range(label_table.column_count))
    named_indices = find_label_by_name(label_table, schema, indices)
    if named_indices:
        return named_indices
    if schema.is_multilabel or len(indices) == 1:
        return indices
    return select_label(label_table, find_label_candidates(label_table)).indices


def _convert_features(
    table: Table, indices: list[int], features: Sequence[Feature], notes: list[str]
) -> tuple[dict[int, Feature], Array]:
    """Return the features that gained categories or texts, by position, and the (rows, features) values."""
    extended_features = {}
    replacements: dict[int, Array] = {}
    for position, (index, feature) in enumerate(zip(indices, features, strict=True)):
        column = table.get_column(index)
        if feature.is_text:
            encoded = encode_texts(column, feature.categories)
            replacements[index] = encoded.to_feature_values()
            extended_features[position] = replace(feature, categories=encoded.categories)
        elif feature.categories:
            encoded = match_categories(column, feature.categories, feature.missing_tokens)
            replacements[index] = encoded.to_feature_values()
            unseen = encoded.categories[len(feature.categories) :]
            if unseen:
                extended_features[position] = replace(feature, categories=encoded.categories)
                notes.append(
                    f"{quote_text(feature.name)} has categories not seen before: {format_list(unseen)}"
                )
        elif index in table.column_overrides or feature.missing_tokens:
            replacements[index] = _convert_numbers(table, index, feature)
    return extended_features, table.stack_columns(indices, replacements)


def _convert_numbers(table: Table, index: int, feature: Feature) -> Array:
    column = mask_tokens(table.get_column(index), feature.missing_tokens)
    table = table.replace_columns({index: column})
    if column.texts and all(text.casefold() in BOOLEAN_WORDS for text in column.texts[1:]):
        return convert_to_booleans(table, index)
    values = convert_to_numbers(table, index)
    convention = feature.percent_convention
    if convention is PercentConvention.AS_STORED and index in table.percent_format_columns:
        convention = PercentConvention.FRACTION
    if convention is not PercentConvention.FRACTION or not column.texts:
        return values
    numbers = column.numbers.copy()
    for code, text in enumerate(column.texts):
        if text.endswith("%"):
            numbers[code] = to_fraction(numbers[code]) / 100
    return numbers[column.values]


def _convert_outputs(table: Table, indices: list[int], schema: Schema) -> Array:
    if len(indices) != len(schema.classes):
        label_count = format_count(len(indices), "label")
        raise InputError(f"there are {label_count} a row for {len(schema.classes)} outputs")
    return convert_to_outputs(table, indices)


def _convert_classes(table: Table, index: int, schema: Schema, notes: list[str]) -> tuple[Schema, Array]:
    features = [schema.features[position] for position in find_masked_features(schema.features)]
    missing_tokens = {token for feature in features for token in feature.missing_tokens}
    column = table.get_column(index)
    encoded = match_categories(column, schema.classes, missing_tokens | column.masked_texts, is_label=True)
    recoding = schema.label_recoding
    is_cut_column = bool(recoding.cut_points) and table.names[index] == recoding.cut_column
    if has_uncut_labels(encoded, schema) or (is_cut_column and not column.word_mask.any()):
        return schema, cut_labels(convert_to_numbers(table, index), schema)
    encoded = apply_aliases(encoded, schema)
    limits.check_class_count(len(encoded.categories))
    labels = encoded.indices.astype(np.int16)
    unseen = encoded.categories[len(schema.classes) :]
    if not unseen:
        return schema, labels
    present = [encoded.categories[label] for label in np.unique(labels[labels != MISSING_INDEX])]
    equivalents = _find_equivalent_classes(present, schema.classes)
    if equivalents:
        notes.extend(
            f"the class {quote_text(name)} is read as {quote_text(equivalents[name])}" for name in unseen
        )
        new_labels = [schema.classes.index(equivalents.get(name, name)) for name in encoded.categories]
        return schema, np.array([*new_labels, MISSING_INDEX], np.int16)[labels]
    notes.append(f"classes not seen before: {format_list(unseen)}")
    return replace(schema, classes=encoded.categories), labels


def _find_equivalent_classes(names: list[str], classes: tuple[str, ...]) -> dict[str, str]:
    """Map names to classes if both are codings of yes and no, such as -1/1 and 0/1, else return {}."""
    classes_by_value = {get_boolean_value(name): name for name in classes}
    values = [get_boolean_value(name) for name in names]
    if len(classes) != 2 or classes_by_value.keys() != {False, True}:
        return {}
    # If both 0 and -1 occur, they are different classes.
    if None in values or len(set(values)) < len(values):
        return {}
    return {name: classes_by_value[value] for name, value in zip(names, values, strict=True)}


def check_label_coding(rows: AlignedRows, classes: tuple[str, ...]) -> None:
    """Reject test labels that look like another coding of classes, because every score would be wrong."""
    if rows.labels is None or rows.schema.classes == classes:
        return
    names = sort_classes(rows.schema.classes[label] for label in np.unique(rows.labels[rows.labelled_mask]))
    if len(names) != len(classes):
        return
    is_shifted = False
    if all(map(is_plain_number, (*names, *classes))):
        pairs = zip(names, sort_classes(classes), strict=True)
        is_shifted = len({float(name) - float(known) for name, known in pairs}) == 1
    if is_shifted or set(names).isdisjoint(classes):
        raise InputError(
            f"the test classes are {format_list(names)} but the training classes are {format_list(classes)}; "
            "code the labels of both files alike"
        )
