"""Serializes a schema and a decision list, which both datasets and models have."""

import dataclasses
import math
from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np

from perceptron_tui.core import limits
from perceptron_tui.core.data.decision_list import DecisionList
from perceptron_tui.core.data.schema import Feature, NumberedFeatures, Schema
from perceptron_tui.workspace.serialization.documents import (
    DecisionListDocument,
    FeatureDocument,
    SchemaDocument,
    require_valid,
)


def serialize_schema(schema: Schema) -> SchemaDocument:
    """Text features are written without their texts."""
    fields: dict[str, Any] = {field.name: getattr(schema, field.name) for field in dataclasses.fields(schema)}
    if isinstance(schema.features, NumberedFeatures):
        fields |= {"features": (), "feature_ranges": _serialize_numbers(schema.features)}
    else:
        fields["features"] = tuple(map(serialize_feature, schema.features))
    return SchemaDocument(**fields)


def serialize_feature(feature: Feature) -> FeatureDocument:
    categories = () if feature.is_text else feature.categories
    return FeatureDocument(
        feature.name, categories, feature.missing_tokens, feature.percent_convention, feature.is_text
    )


def deserialize_feature(document: FeatureDocument) -> Feature:
    return Feature(**msgspec.structs.asdict(document))


def _serialize_numbers(features: NumberedFeatures) -> tuple[tuple[int, int], ...]:
    numbers = features.numbers
    if isinstance(numbers, range):
        return ((numbers.start, numbers.stop),)
    runs = np.split(numbers, np.flatnonzero(np.diff(numbers) > 1) + 1)
    return tuple((int(run[0]), int(run[-1]) + 1) for run in runs)


def _deserialize_features(document: SchemaDocument) -> Sequence[Feature]:
    if not document.feature_ranges:
        return tuple(map(deserialize_feature, document.features))
    bounds = [bound for pair in document.feature_ranges for bound in pair]
    is_valid = bounds == sorted(set(bounds)) and bounds[-1] <= limits.MAX_SPARSE_COLUMNS + 1
    require_valid(is_valid, "`feature_ranges` must ascend, within the limit on features")
    if len(document.feature_ranges) == 1:
        return NumberedFeatures(range(*bounds))
    return NumberedFeatures(np.concatenate([np.arange(*pair) for pair in document.feature_ranges]))


def deserialize_schema(document: SchemaDocument) -> Schema:
    features = _deserialize_features(document)
    is_shape_valid = not document.shape or math.prod(document.shape) == len(features)
    require_valid(is_shape_valid, "`shape` does not match the number of features")
    recoding = document.label_recoding
    require_valid(
        not recoding.cut_points or len(recoding.interval_classes) == len(recoding.cut_points) + 1,
        "`label_recoding` must have a class for each interval",
    )
    fields: dict[str, Any] = msgspec.structs.asdict(document) | {"features": features}
    del fields["feature_ranges"]
    return Schema(**fields)


def serialize_decision_list(decision_list: DecisionList | None) -> DecisionListDocument | None:
    if decision_list is None:
        return None
    return DecisionListDocument(decision_list.unit_names, decision_list.unit_order, decision_list.classes)


def deserialize_decision_list(document: DecisionListDocument | None, schema: Schema) -> DecisionList | None:
    if document is None:
        return None
    unit_count = len(document.unit_names)
    require_valid(sorted(document.unit_order) == list(range(unit_count)), "`chain` must order each unit once")
    require_valid(
        len(document.classes) == unit_count + 1 and max(document.classes) < len(schema.classes),
        "`chain` does not match the classes",
    )
    return DecisionList(document.unit_names, document.unit_order, document.classes)
