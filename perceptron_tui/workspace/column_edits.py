"""Edits of a column's role or type, and of the classes of the label. None needs the dataset's file."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import count, pairwise

import numpy as np

from perceptron_tui.core import limits
from perceptron_tui.core.data.column_catalog import ColumnCatalog
from perceptron_tui.core.data.column_layout import ColumnReference, ColumnRole
from perceptron_tui.core.data.columns import (
    DetachedColumn,
    ReportProgress,
    assign_positions,
    get_column_feature,
    ignore_progress,
    insert_column,
    read_column,
    remove_column,
    replace_column,
)
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.data.excluded_rows import restore_excluded_rows
from perceptron_tui.core.data.recoding import LabelRecoding
from perceptron_tui.core.data.schema import UNLABELLED, Feature, FeatureType, remap_labels
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.evaluation.split import create_split_basis
from perceptron_tui.core.text import quote_text
from perceptron_tui.formats.cells import format_cell_number, is_plain_number
from perceptron_tui.workspace.column_types import NotNumericError, convert_column, find_distinct_values
from perceptron_tui.workspace.edits import require_no_ground_truth, validate_new_name

# The label that is cut from the column "quality" is named "quality class".
_CUT_LABEL_SUFFIX = " class"


def toggle_column_use(
    dataset: Dataset, column: ColumnReference, progress: ReportProgress = ignore_progress
) -> Dataset:
    """Make a feature an unused column, or an unused column a feature."""
    require_no_ground_truth(dataset, "features")
    if column.role is ColumnRole.LABEL:
        raise InputError("the label is always used; make another column the label first")
    dataset = assign_positions(dataset)
    detached = read_column(dataset, column)
    if column.role is ColumnRole.FEATURE:
        dataset = insert_column(
            remove_column(dataset, column, progress), ColumnRole.UNUSED, detached, ignore_progress
        )
        return _require_features(dataset)
    if np.isnan(detached.values).all():
        raise InputError(f"{quote_text(detached.feature.name)} has no values")
    _check_category_count(detached.feature.name, len(detached.feature.categories), detached.feature.type)
    dataset = remove_column(dataset, column, ignore_progress)
    return insert_column(dataset, ColumnRole.FEATURE, detached, progress)


def check_type_is_editable(dataset: Dataset, column: ColumnReference) -> None:
    require_no_ground_truth(dataset, "features")
    if column.role is ColumnRole.LABEL:
        raise InputError("the label always holds classes; make another column the label first")


def set_column_type(
    dataset: Dataset,
    column: ColumnReference,
    feature_type: FeatureType,
    progress: ReportProgress = ignore_progress,
) -> Dataset:
    check_type_is_editable(dataset, column)
    dataset = assign_positions(dataset)
    detached = read_column(dataset, column)
    if column.role is ColumnRole.FEATURE:
        _check_category_count(detached.feature.name, len(find_distinct_values(detached.values)), feature_type)
    return replace_column(dataset, column, _convert_column(dataset, detached, feature_type), progress)


def set_label_column(
    dataset: Dataset, column: ColumnReference, progress: ReportProgress = ignore_progress
) -> Dataset:
    """Make a column the label. The old label takes its role, and several old outputs become unused.

    Excluded rows return, since the classes of the old label selected them.
    """
    require_no_ground_truth(dataset, "classes")
    name = quote_text(get_column_feature(dataset, column).name)
    if column.role is ColumnRole.LABEL and not dataset.schema.is_multilabel:
        raise InputError(f"{name} is already the label")
    dataset = assign_positions(restore_excluded_rows(dataset))
    detached = read_column(dataset, column)
    class_count = len(find_distinct_values(detached.values))
    if class_count > limits.MAX_CLASSES:
        hint = "cut it into classes instead" if detached.feature.is_numeric else "choose another column"
        raise InputError(
            f"{name} has {class_count:,} values, past the limit of {limits.MAX_CLASSES:,} classes; {hint}"
        )
    label = convert_column(detached, FeatureType.CATEGORY)
    if column.role is not ColumnRole.LABEL:
        dataset = remove_column(dataset, column, progress)
    return _replace_label(_demote_label(dataset, column, progress), label, LabelRecoding())


def find_cut_source(dataset: Dataset, column: ColumnReference) -> ColumnReference:
    """Return the column whose numbers `column` stands for: itself, unless it is a label cut from another."""
    name = get_column_feature(dataset, column).name
    if column.role is ColumnRole.LABEL:
        for index, feature in enumerate(dataset.unused_features):
            if feature.name + _CUT_LABEL_SUFFIX == name:
                return ColumnReference(ColumnRole.UNUSED, index)
    return column


def cut_column(
    dataset: Dataset,
    column: ColumnReference,
    cut_points: Collection[float],
    progress: ReportProgress = ignore_progress,
) -> Dataset:
    """Make the intervals of a numeric column the classes. A cut point belongs to the interval above it.

    The numbers stay as an unused column, so that they neither reveal the label nor are lost.
    """
    require_no_ground_truth(dataset, "classes")
    dataset = assign_positions(restore_excluded_rows(dataset))
    column = find_cut_source(dataset, column)
    numbers = _convert_column(dataset, read_column(dataset, column), FeatureType.NUMBER)
    sorted_points = tuple(sorted(set(map(float, cut_points))))
    label = _cut_numbers(numbers, sorted_points)
    recoding = LabelRecoding(
        cut_column=numbers.feature.name, cut_points=sorted_points, interval_classes=label.feature.categories
    )
    is_replaceable = _is_earlier_cut(dataset, numbers)
    if column.role is not ColumnRole.LABEL:
        dataset = remove_column(dataset, column, progress)
    dataset = insert_column(dataset, ColumnRole.UNUSED, numbers, ignore_progress)
    name = dataset.schema.label_name
    if not is_replaceable:
        name = _find_unused_name(dataset, label.feature.name)
        dataset = _demote_label(dataset, column, progress)
    position = dataset.layout.next_position
    named_label = DetachedColumn(replace(label.feature, name=name), label.values, position)
    return _replace_label(dataset, named_label, recoding)


def check_classes_are_mergeable(dataset: Dataset) -> None:
    require_no_ground_truth(dataset, "classes")
    if dataset.schema.is_multilabel:
        raise InputError("a sample can have several of these outputs, so they cannot be merged")
    if len(dataset.schema.classes) <= 2:
        raise InputError("merging needs at least three classes")


def merge_classes(dataset: Dataset, class_indices: Collection[int], name: str = "") -> Dataset:
    """Make several classes one, at the index of the first. Its default name is theirs, joined by "+"."""
    check_classes_are_mergeable(dataset)
    classes = dataset.schema.classes
    if len(class_indices) < 2:
        raise InputError("select at least two classes to merge")
    if len(class_indices) == len(classes):
        raise InputError("merging every class would leave nothing to learn; leave one out")
    other_names = [other for index, other in enumerate(classes) if index not in class_indices]
    name = name.strip() or "+".join(classes[index] for index in sorted(class_indices))
    name = validate_new_name(name, other_names, "class")
    new_names = [name if index in class_indices else old for index, old in enumerate(classes)]
    merged = tuple(dict.fromkeys(new_names))
    recoding = dataset.schema.label_recoding.rename_classes(classes, new_names)
    return replace(
        dataset,
        schema=replace(dataset.schema, classes=merged, label_recoding=recoding),
        labels=remap_labels(dataset.labels, list(map(merged.index, new_names))),
        decision_list=None,
    )


def _convert_column(dataset: Dataset, column: DetachedColumn, feature_type: FeatureType) -> DetachedColumn:
    try:
        return convert_column(column, feature_type)
    except NotNumericError as error:
        is_sample = error.row < len(dataset)
        location = f"row {dataset.get_row_number(error.row):,}" if is_sample else "an excluded row"
        raise InputError(t"{location}, {error}") from None


def _check_category_count(name: str, category_count: int, feature_type: FeatureType) -> None:
    if feature_type is FeatureType.CATEGORY and category_count >= limits.MAX_COLUMNS:
        raise InputError(
            f"{quote_text(name)} is past the limit of {limits.MAX_COLUMNS:,} categories; give it another type"
        )


def _require_features(dataset: Dataset) -> Dataset:
    if not dataset.schema.features:
        raise InputError("this would leave no feature; use another column first")
    return dataset


def _cut_numbers(numbers: DetachedColumn, cut_points: Sequence[float]) -> DetachedColumn:
    if not cut_points:
        raise InputError("give at least one number to cut at")
    limits.check_class_count(len(cut_points) + 1)
    texts = [format_cell_number(float(point)) for point in cut_points]
    classes = (f"<{texts[0]}", *(f"{low} to <{high}" for low, high in pairwise(texts)), f">={texts[-1]}")
    is_present = ~np.isnan(numbers.values)
    codes = np.searchsorted(cut_points, numbers.values, side="right")
    counts = np.bincount(codes[is_present], minlength=len(classes))
    if not counts.all():
        low, high = (format_cell_number(float(find(numbers.values))) for find in (np.nanmin, np.nanmax))
        raise InputError(f"no row would be {classes[counts.argmin()]}; the values are from {low} to {high}")
    feature = Feature(numbers.feature.name + _CUT_LABEL_SUFFIX, classes)
    return replace(numbers, feature=feature, values=np.where(is_present, codes, np.nan))


def _is_earlier_cut(dataset: Dataset, numbers: DetachedColumn) -> bool:
    """Return whether the label was cut from these numbers, and holds no edit that replacing it would lose."""
    if dataset.schema.is_multilabel or dataset.schema.label_name != numbers.feature.name + _CUT_LABEL_SUFFIX:
        return False
    is_present = ~np.isnan(numbers.values)
    if not np.array_equal(is_present, dataset.labelled_mask):
        return False
    labels = dataset.labels[is_present][np.argsort(numbers.values[is_present])]
    return bool(np.count_nonzero(np.diff(labels)) < len(dataset.schema.classes))


def _find_unused_name(dataset: Dataset, name: str) -> str:
    catalog = ColumnCatalog(dataset)
    candidates = (name if number == 1 else f"{name} {number}" for number in count(1))
    return next(candidate for candidate in candidates if catalog.find_name(candidate) is None)


def _demote_label(dataset: Dataset, successor: ColumnReference, progress: ReportProgress) -> Dataset:
    """Copy each label column, other than `successor`, to the features or the unused columns."""
    schema = dataset.schema
    # Sparse features may be too many to hold a name of their own.
    is_feature = successor.role is ColumnRole.FEATURE and not (schema.is_multilabel or dataset.is_sparse)
    for index in range(schema.label_column_count):
        column = ColumnReference(ColumnRole.LABEL, index)
        if column == successor:
            continue
        detached = read_column(dataset, column)
        if dataset.labelled_mask.any() and all(map(_is_canonical_number, schema.classes)):
            detached = convert_column(detached, FeatureType.NUMBER)
        role = ColumnRole.FEATURE if is_feature else ColumnRole.UNUSED
        dataset = insert_column(dataset, role, detached, progress)
    return dataset


def _is_canonical_number(text: str) -> bool:
    """Return whether text survives conversion to a number and back, which "007" and "+1" do not."""
    return is_plain_number(text) and format_cell_number(float(text)) == text


def _replace_label(dataset: Dataset, label: DetachedColumn, recoding: LabelRecoding) -> Dataset:
    feature = label.feature
    relabelled = replace(
        _require_features(dataset),
        schema=replace(
            dataset.schema,
            classes=feature.categories,
            label_name=feature.name,
            is_multilabel=False,
            label_recoding=recoding,
        ),
        labels=np.nan_to_num(label.values, nan=UNLABELLED).astype(np.int16),
        layout=replace(dataset.layout, label_positions=(label.position,), is_label_inferred=False),
        decision_list=None,
    )
    # The folds are stratified by the label, so those of the old one no longer apply.
    return replace(relabelled, split_basis=create_split_basis(relabelled))
