"""Converts a table to a dataset: selects its label and features, and reports each decision."""

from dataclasses import dataclass

import numpy as np

from perceptron_tui.core.data.column_layout import ColumnLayout
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.data.declared_classes import declare_classes, find_absent_classes
from perceptron_tui.core.data.excluded_rows import restrict_classes
from perceptron_tui.core.data.schema import Schema
from perceptron_tui.core.errors import InputError, Message, Parameter
from perceptron_tui.core.text import format_count, format_list, quote_text
from perceptron_tui.formats.cells import get_category_key
from perceptron_tui.formats.features import convert_features, select_features
from perceptron_tui.formats.inference.column_names import rejoin_names
from perceptron_tui.formats.inference.column_types import find_code_columns
from perceptron_tui.formats.inference.label_column import (
    LabelSelection,
    find_label_candidates,
    select_label,
    sort_by_likelihood,
)
from perceptron_tui.formats.inference.sentences import find_text_columns
from perceptron_tui.formats.labels import Labels, attach_label_file, convert_labels, normalize_label_table
from perceptron_tui.formats.missing_tokens import mask_table_tokens
from perceptron_tui.formats.options import ReadOptions
from perceptron_tui.formats.progress import ProgressCallback
from perceptron_tui.formats.readers.text_images import reshape_text_images
from perceptron_tui.formats.registry import read_table
from perceptron_tui.formats.report import ReadReport
from perceptron_tui.formats.sparse_columns import extract_requested_columns
from perceptron_tui.formats.table import CategoryOrigin, Table
from perceptron_tui.formats.unused_columns import convert_unused_columns

_DEFAULT_OPTIONS = ReadOptions()


@dataclass(frozen=True)
class LoadedDataset:
    dataset: Dataset
    report: ReadReport


def load_dataset(
    source: str, options: ReadOptions = _DEFAULT_OPTIONS, progress: ProgressCallback | None = None
) -> LoadedDataset:
    """Read the file at the path `source`, or standard input for `-`, as a dataset."""
    return convert_table(read_table(source, progress), options)


def convert_table(table: Table, options: ReadOptions, labels: Labels | None = None) -> LoadedDataset:
    """Select the label and the features. If labels are given, no column of table is the label."""
    if options.shape:
        table = reshape_text_images(table, options.shape[0])
    if options.labels:
        table = attach_label_file(table, options.labels)
    if table.sparse_columns:
        table, options = extract_requested_columns(table, options)
    notes: list[Message] = [_describe_format(table), *table.notes]
    table = table.mark_categorical(find_code_columns(table), CategoryOrigin.INFERRED)
    table = table.mark_categorical(_find_columns(table, options.categorical), CategoryOrigin.REQUESTED)
    table = table.mark_categorical(_select_text_columns(table, options), CategoryOrigin.TEXT)
    # A missing token such as 0 must not remove one of only two classes, so the label comes first.
    table = mask_table_tokens(table, options.missing, min_distinct_count=2)
    label_indices: list[int] = []
    label_choices: tuple[str, ...] = ()
    if labels is None:
        labels, label_indices, label_choices = _read_labels(table, options, notes)
    table = mask_table_tokens(table, options.missing, skipped_indices=label_indices)
    feature_indices, ignored_columns = select_features(
        table, label_indices, _find_columns(table, options.features), _find_columns(table, options.exclude)
    )
    converted = convert_features(table, feature_indices, options)
    notes.extend(converted.notes)

    schema = Schema(
        converted.features, labels.classes, labels.name, labels.is_multilabel, converted.shape, table.names
    )
    layout = _create_layout(table, feature_indices, label_indices, options)
    unused_features, unused_x = convert_unused_columns(table, list(layout.unused_positions))
    line_numbers = np.arange(1, len(table) + 1) if table.row_numbers is None else table.row_numbers
    dataset = Dataset(
        schema,
        converted.x,
        labels.values,
        line_numbers=line_numbers.astype(np.int64),
        unused_features=unused_features,
        unused_x=unused_x,
        layout=layout,
    )
    dataset = _select_rows(dataset, options.classes, notes)
    sparse_missing_count = (
        int(np.isnan(table.sparse_columns.matrix.data).sum()) if table.sparse_columns else 0
    )
    filled_indices = [
        index
        for index in feature_indices
        if table.get_column(index).category_origin is not CategoryOrigin.TEXT
    ]
    missing_feature_count = int(table.missing_counts[filled_indices].sum()) + sparse_missing_count
    if missing_feature_count:
        missing_values = format_count(missing_feature_count, "missing feature value")
        notes.append(f"{missing_values} will be filled from the training rows")
    report = ReadReport(
        row_count=len(table),
        feature_names=schema.feature_names
        if table.sparse_columns
        else tuple(table.names[index] for index in feature_indices),
        label_name=", ".join(labels.classes) if labels.is_multilabel else labels.name,
        label_choices=label_choices,
        class_counts=dict(zip(dataset.schema.classes, dataset.compute_class_counts().tolist(), strict=True)),
        ignored_columns=ignored_columns,
        missing_count=int(table.missing_counts.sum()) + sparse_missing_count,
        notes=tuple(notes),
        format_name=table.file_format.value,
    )
    return LoadedDataset(dataset, report)


def _describe_format(table: Table) -> str:
    if not table.file_format.has_optional_header:
        return f"read as {table.file_format}"
    if table.has_header:
        return f"read as {table.file_format}, with a header"
    return f"read as {table.file_format}, with no header, so the columns are named x1, x2, …"


def _find_columns(table: Table, names: tuple[str, ...]) -> list[int]:
    """Return the distinct indices of the columns that an option lists."""
    return list(dict.fromkeys(map(table.find_column, rejoin_names(names, table.names))))


def _select_text_columns(table: Table, options: ReadOptions) -> list[int]:
    requested = _find_columns(table, options.text)
    for index in set(requested) & set(_find_columns(table, options.categorical)):
        raise InputError(f"{quote_text(table.names[index])} cannot be both text and categorical")
    return [*requested, *find_text_columns(table)]


def _read_labels(
    table: Table, options: ReadOptions, notes: list[Message]
) -> tuple[Labels, list[int], tuple[str, ...]]:
    """Return the labels, the indices of their columns in table, and the names of the other candidates."""
    if table.label_table is not None:
        label_table, requested_features, excluded = normalize_label_table(table.label_table), [], []
    elif not table.column_count:
        raise InputError(t"the matrix has no labels; give the file of labels with {Parameter('labels')}")
    elif table.column_count == 1 and not table.sparse_columns:
        raise InputError(
            t"there is only one column; a dataset needs a feature and a label, or {Parameter('labels')}"
        )
    else:
        label_table = table
        requested_features = _find_columns(table, options.features)
        excluded = _find_columns(table, options.exclude)
    candidates = [index for index in find_label_candidates(label_table) if index not in excluded]
    if options.label:
        selection = LabelSelection(_find_columns(label_table, options.label), "it was asked for")
    elif label_table.column_count == 1 and label_table is not table:
        selection = LabelSelection([0], "it was given apart from the samples")
    else:
        selection = select_label(
            label_table, [index for index in candidates if index not in requested_features], excluded
        )
    labels = convert_labels(label_table, selection.indices)

    names = format_list(quote_text(label_table.names[index]) for index in selection.indices)
    notes.append(f"the label is {names}: {selection.reason}")
    other_candidates = sort_by_likelihood(
        label_table, [index for index in candidates if index not in selection.indices]
    )
    choices = tuple(label_table.names[index] for index in other_candidates)
    if choices:
        notes.append(t"the label could also be {format_list(choices)}; choose with {Parameter('label')}")
    notes.extend(labels.notes)
    return labels, selection.indices if label_table is table else [], choices


def _create_layout(
    table: Table, feature_indices: list[int], label_indices: list[int], options: ReadOptions
) -> ColumnLayout:
    unused_indices = sorted(set(range(table.column_count)) - {*feature_indices, *label_indices})
    return ColumnLayout(
        () if table.sparse_columns else tuple(feature_indices),
        tuple(unused_indices),
        tuple(label_indices),
        is_label_inferred=not options.label,
    )


def _select_rows(dataset: Dataset, requested_classes: tuple[str, ...], notes: list[Message]) -> Dataset:
    """Exclude the rows whose class is not among requested_classes, if there are any."""
    schema = dataset.schema
    unlabelled_count = int((~dataset.labelled_mask).sum())
    if unlabelled_count == len(dataset):
        raise InputError("no row has a label")
    if unlabelled_count:
        notes.append(
            f"left out {format_count(unlabelled_count, 'row')} with no label from training and scoring"
        )
    names = [name.strip() for name in rejoin_names(requested_classes, schema.classes)]
    if absent_classes := find_absent_classes(dataset, names):
        notes.append(f"declared {format_list(map(quote_text, absent_classes))} with no rows")
        return declare_classes(dataset, absent_classes)
    if not requested_classes:
        return dataset
    if schema.is_multilabel:
        raise InputError(
            t"{Parameter('classes')} selects rows by their one class, so it cannot go with several outputs"
        )
    dataset = restrict_classes(dataset, sorted({_find_class(schema.classes, name) for name in names}))
    notes.append(f"kept the {format_count(len(dataset), 'row')} of {format_list(dataset.schema.classes)}")
    return dataset


def _find_class(classes: tuple[str, ...], name: str) -> int:
    if name in classes:
        return classes.index(name)
    for index, class_name in enumerate(classes):
        if get_category_key(class_name) == get_category_key(name):
            return index
    raise InputError(f"there is no class {quote_text(name)}; the classes are {format_list(classes, 12)}")
