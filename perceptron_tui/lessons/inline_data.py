"""Builds the dataset that a lesson file describes itself, by rows or by a generator, and the reverse."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import msgspec
import numpy as np

from perceptron_tui.core import limits
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.data.point_clouds import generate_point_cloud
from perceptron_tui.core.data.schema import (
    Feature,
    Schema,
    create_bit_features,
    create_grid_features,
    create_numbered_features,
    sort_classes,
)
from perceptron_tui.core.data.synthetic import create_empty_dataset, resample_bits
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.text import quote_text
from perceptron_tui.lessons import rows, true_rules
from perceptron_tui.lessons.documents import (
    BitsGenerator,
    DigitsGenerator,
    GateGenerator,
    InlineData,
    Name,
    PointsGenerator,
    Table,
)
from perceptron_tui.lessons.gates import build_truth_table
from perceptron_tui.lessons.rows import MISSING_CELLS, RowCells
from perceptron_tui.lessons.validation import (
    check_keys,
    convert_named_table,
    convert_table,
    join_key,
    prefix_errors_with_key,
)
lazy from perceptron_tui.lessons.digits import load_digits

MAX_GENERATED_CELLS = 10_000_000
_GENERATOR_KEY = "data.generator"
_GENERATOR_TYPES: dict[str, type[msgspec.Struct]] = {
    "gate": GateGenerator,
    "points": PointsGenerator,
    "bits": BitsGenerator,
    "digits": DigitsGenerator,
}


def build_inline_dataset(table: Table) -> Dataset:
    data = convert_table(table, InlineData, "data")
    generator = None
    if data.generator is not None:
        generator = convert_named_table(data.generator, _GENERATOR_TYPES, _GENERATOR_KEY)
    if generator is not None and not isinstance(generator, BitsGenerator):
        for name in table.keys() - {"generator"}:
            raise InputError(f"data.{name}: it cannot go with this generator, which sets it")
        with prefix_errors_with_key(_GENERATOR_KEY):
            return _generate_dataset(generator)

    dataset = create_empty_dataset(_build_schema(data))
    if data.decision_list is not None:
        dataset = true_rules.apply_decision_list(dataset, data.decision_list)
    if data.true_rule is not None:
        dataset = true_rules.apply_true_rule(dataset, data.true_rule)
        true_rules.check_unit_count(dataset)
    dataset = _generate_bits(dataset, data, generator) if generator else _read_rows(dataset, data)
    if data.true_rule and data.true_rule.get("labels_only"):
        dataset = replace(dataset, ground_truth=None, decision_list=None)
    if max(data.test_rows, default=0) > len(dataset):
        raise InputError(f"data.test_rows: expected row numbers from 1 to {len(dataset):,}")
    if data.test_rows:
        dataset = replace(dataset, test_mask=np.isin(np.arange(1, len(dataset) + 1), data.test_rows))
    return dataset


def _generate_dataset(generator: msgspec.Struct) -> Dataset:
    if isinstance(generator, GateGenerator):
        return build_truth_table(generator.gate, generator.inputs)
    if isinstance(generator, PointsGenerator):
        return generate_point_cloud(generator.kind, generator.size, generator.noise, generator.seed)
    return load_digits()


def _generate_bits(dataset: Dataset, data: InlineData, generator: BitsGenerator) -> Dataset:
    if data.rows:
        raise InputError("data.rows: give rows or a generator, not both")
    if dataset.ground_truth is None:
        raise InputError("data.true_rule: the generator of bits needs a rule to label them")
    if generator.size * len(dataset.schema.features) > MAX_GENERATED_CELLS:
        raise InputError(f"{_GENERATOR_KEY}.size: that is past the limit of {MAX_GENERATED_CELLS:,} cells")
    return resample_bits(dataset, generator.size, generator.seed, stratify=not generator.uniform)


def _convert_names(names: Sequence[Name], key: str) -> tuple[str, ...]:
    texts = tuple(map(str, names))
    for text, count in Counter(texts).items():
        if count > 1:
            raise InputError(f"{key}: {quote_text(text)} is listed twice")
    return texts


def _create_default_features(shape: Sequence[int]) -> tuple[Feature, ...]:
    return create_grid_features(*shape) if len(shape) == 2 else create_bit_features(*shape)


def _list_feature_names(data: InlineData) -> tuple[str, ...]:
    if data.shape:
        max_size = limits.MAX_BIT_WIDTH if len(data.shape) == 1 else limits.MAX_COLUMNS
        if math.prod(data.shape) > max_size:
            raise InputError(f"data.shape: that is past the limit of {max_size:,} features")
        if data.features and len(data.features) != math.prod(data.shape):
            raise InputError(f"data.features: data.shape needs {math.prod(data.shape):,} of them")
    if data.features:
        return _convert_names(data.features, "data.features")
    if data.shape:
        return tuple(feature.name for feature in _create_default_features(data.shape))
    if not data.rows:
        raise InputError("data: give rows, a path or a generator, or features for an empty table")
    feature_count = len(rows.split_row(data.rows[0])) - data.named_rows - max(1, len(data.outputs))
    if feature_count < 1:
        raise InputError("data.rows[1]: expected at least one feature and a label")
    return tuple(feature.name for feature in create_numbered_features(feature_count))


def _build_schema(data: InlineData) -> Schema:
    """Return the schema as declared. The rows may still add classes, categories and texts."""
    names = _list_feature_names(data)
    if data.classes and data.outputs:
        raise InputError("data.outputs: give classes or outputs, not both")
    class_key = "data.outputs" if data.outputs else "data.classes"
    classes = _convert_names(data.outputs or data.classes, class_key)
    with prefix_errors_with_key("data"):
        limits.check_size(len(data.rows), len(names))
        limits.check_class_count(len(classes))
    text_names, known_names = set(data.text), dict.fromkeys(names)
    check_keys(data.categories, known_names, "data.categories", "feature")
    check_keys(text_names, known_names, "data.text", "feature")
    if data.shape and (data.text or data.categories):
        raise InputError("data.shape: a grid or a bit string holds only numbers")
    features = tuple(
        Feature(
            name,
            _convert_names(data.categories.get(name, ()), join_key("data.categories", name)),
            is_text=name in text_names,
        )
        for name in names
    )
    return Schema(features, classes, data.label, bool(data.outputs), tuple(data.shape))


def _complete_schema(schema: Schema, row_cells: Sequence[RowCells], has_only_numbers: bool) -> Schema:
    """Add the texts, the undeclared classes, and the categories of each column that has no number."""
    features = list(schema.features)
    for index, feature in enumerate(features):
        cells = dict.fromkeys(row.features[index] for row in row_cells)
        present_cells = [cell for cell in cells if cell not in MISSING_CELLS]
        if feature.is_text:
            features[index] = replace(feature, categories=tuple(cells))
        elif not (feature.categories or has_only_numbers or any(map(rows.is_number, present_cells))):
            features[index] = replace(feature, categories=sort_classes(present_cells))
    classes = schema.classes or sort_classes(
        row.labels[0] for row in row_cells if row.labels[0] not in MISSING_CELLS
    )
    if not classes:
        raise InputError("data.classes: this key is required if no row has a label")
    with prefix_errors_with_key("data.rows"):
        limits.check_class_count(len(classes))
    return replace(schema, features=tuple(features), classes=classes)


def _read_rows(dataset: Dataset, data: InlineData) -> Dataset:
    has_true_rule = dataset.ground_truth is not None
    row_cells = [
        rows.divide_row(row, f"data.rows[{number}]", dataset.schema, data.named_rows, has_true_rule)
        for number, row in enumerate(data.rows, 1)
    ]
    schema = _complete_schema(dataset.schema, row_cells, has_true_rule or bool(data.shape))
    x = rows.encode_features(row_cells, schema)
    labels = dataset.compute_true_labels(x) if has_true_rule else schema.create_missing_labels(len(x))
    labelled_indices = [index for index, row in enumerate(row_cells) if row.labels]
    labels[labelled_indices] = rows.encode_labels([row_cells[index] for index in labelled_indices], schema)
    return Dataset(
        schema,
        x,
        labels,
        decision_list=dataset.decision_list,
        ground_truth=dataset.ground_truth,
        row_names=tuple(row.name for row in row_cells) if data.named_rows else (),
    )


def serialize_inline_dataset(dataset: Dataset) -> Table:
    """Return the table `data` for a dense dataset."""
    schema = dataset.schema
    has_default_features = schema.shape and schema.features == _create_default_features(schema.shape)
    test_rows = [] if dataset.test_mask is None else (np.flatnonzero(dataset.test_mask) + 1).tolist()
    categorical_features = [schema.features[index] for index in schema.categorical_indices]
    data = InlineData(
        shape=list(schema.shape),
        features=[] if has_default_features else list(schema.feature_names),
        text=[schema.features[index].name for index in schema.text_indices],
        categories={feature.name: list(feature.categories) for feature in categorical_features},
        label=schema.label_name,
        classes=[] if schema.is_multilabel else list(schema.classes),
        outputs=list(schema.classes) if schema.is_multilabel else [],
        named_rows=bool(dataset.row_names),
        test_rows=test_rows,
        true_rule=true_rules.serialize_true_rule(dataset),
        decision_list=true_rules.serialize_decision_list(dataset),
        rows=rows.serialize_rows(dataset),
    )
    table: Table = msgspec.to_builtins(data)
    return table
