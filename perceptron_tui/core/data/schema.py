"""The names and types of a dataset's features and classes."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import Self, override

import numpy as np

from perceptron_tui.core.arrays import Array, BoolArray, IntArray
from perceptron_tui.core.data.corpus import Corpus
from perceptron_tui.core.data.numbered import NumberedNames, NumberedSequence
from perceptron_tui.core.data.recoding import LabelRecoding
from perceptron_tui.core.errors import InputError

# The label of a row whose class is unknown, and the value of an unknown output of a multilabel row.
UNLABELLED = -1
UNLABELLED_OUTPUT = 255
UNLABELLED_TEXT = "?"
MAX_EXPANDED_FEATURES = 200_000


class PercentConvention(StrEnum):
    """The value of a percentage in an input to a numeric feature."""

    # 12% is 12.
    POINTS = "points"
    # 12% is 0.12.
    FRACTION = "fraction"
    # Text is read as POINTS, and a formatted cell of a workbook as FRACTION.
    AS_STORED = "as_stored"


class FeatureType(StrEnum):
    NUMBER = "number"
    CATEGORY = "category"
    TEXT = "text"


@dataclass(frozen=True)
class Feature:
    """A numeric column or, if it has categories, a column of indices into them.

    If `is_text`, the categories are the column's distinct texts, and a model learns from their words.
    `missing_tokens` and `percent_convention` say how later inputs are parsed, and do not affect which models
    fit the data.
    """

    name: str
    categories: tuple[str, ...] = ()
    missing_tokens: tuple[str, ...] = field(default=(), compare=False)
    percent_convention: PercentConvention = field(default=PercentConvention.AS_STORED, compare=False)
    is_text: bool = False

    @property
    def is_numeric(self) -> bool:
        return not (self.categories or self.is_text)

    @property
    def type(self) -> FeatureType:
        if self.is_text:
            return FeatureType.TEXT
        return FeatureType.CATEGORY if self.categories else FeatureType.NUMBER

    @cached_property
    def corpus(self) -> Corpus:
        return Corpus(self.categories)


class NumberedFeatures(NumberedSequence[Feature]):
    """The numeric features x1, x2, ... of sparse data."""

    @override
    def _create_element(self, name: str) -> Feature:
        return Feature(name)


def expand_features(features: Sequence[Feature]) -> tuple[Feature, ...]:
    """Return features as a tuple, which a feature with its own name or type requires."""
    if isinstance(features, NumberedFeatures) and len(features) > MAX_EXPANDED_FEATURES:
        raise InputError(
            f"with more than {MAX_EXPANDED_FEATURES:,} sparse features, all must stay numbers named x1, x2, …"
        )
    return tuple(features)


def find_coded_features(features: Sequence[Feature]) -> list[int]:
    """Return the indices of the categorical and text features, without iterating over NumberedFeatures."""
    if isinstance(features, NumberedFeatures):
        return []
    return [index for index, feature in enumerate(features) if not feature.is_numeric]


@dataclass(frozen=True)
class Schema:
    """What is needed to parse a sample and to name its label.

    If `is_multilabel`, each of `classes` is an independent binary output.
    `features` is a tuple or, for sparse data, may be NumberedFeatures with millions of elements.
    `shape` is () for a table, (width,) for a bit string and (height, width) for an image.
    `source_columns` lists every column of the source file, to align a second file that has no header.
    """

    features: Sequence[Feature]
    classes: tuple[str, ...]
    label_name: str = "class"
    is_multilabel: bool = False
    shape: tuple[int, ...] = ()
    source_columns: tuple[str, ...] = ()
    label_recoding: LabelRecoding = field(default=LabelRecoding(), compare=False)

    @property
    def label_column_count(self) -> int:
        return len(self.classes) if self.is_multilabel else 1

    @property
    def feature_names(self) -> Sequence[str]:
        if isinstance(self.features, NumberedFeatures):
            return NumberedNames(self.features.numbers)
        return tuple(feature.name for feature in self.features)

    @cached_property
    def categorical_indices(self) -> list[int]:
        return [index for index in find_coded_features(self.features) if not self.features[index].is_text]

    @cached_property
    def text_indices(self) -> list[int]:
        return [index for index in find_coded_features(self.features) if self.features[index].is_text]

    @property
    def is_single_text(self) -> bool:
        """Whether the only feature is a text."""
        return len(self.features) == len(self.text_indices) == 1

    def replace_features(self, features_by_index: Mapping[int, Feature]) -> Self:
        if not features_by_index:
            return self
        features = (
            features_by_index.get(index, feature)
            for index, feature in enumerate(expand_features(self.features))
        )
        return replace(self, features=tuple(features))

    def format_label(self, label: Array | int) -> str:
        """Return the name of a class index or, if multilabel, the active outputs joined by `+`."""
        if not self.is_multilabel:
            return UNLABELLED_TEXT if label == UNLABELLED else self.classes[int(label)]
        if np.any(label == UNLABELLED_OUTPUT):
            return UNLABELLED_TEXT
        return "+".join(self.classes[output] for output in np.flatnonzero(label)) or "none"

    def format_labels(self, labels: Array) -> list[str]:
        if self.is_multilabel:
            return [self.format_label(label) for label in labels]
        # UNLABELLED indexes the last element.
        names = (*self.classes, UNLABELLED_TEXT)
        return [names[label] for label in labels.tolist()]

    def create_missing_labels(self, row_count: int) -> Array:
        """Return the labels of row_count unlabelled rows."""
        if self.is_multilabel:
            return np.full((row_count, len(self.classes)), UNLABELLED_OUTPUT, np.uint8)
        return np.full(row_count, UNLABELLED, np.int16)


def remap_labels(labels: Array, new_indices: Sequence[int] | IntArray) -> Array:
    """Return labels with class k changed to new_indices[k]. Unlabelled rows stay unlabelled."""
    return np.append(new_indices, UNLABELLED).astype(np.int16)[labels]


def create_numbered_features(count: int) -> tuple[Feature, ...]:
    return tuple(Feature(f"x{number}") for number in range(1, count + 1))


def create_bit_features(width: int) -> tuple[Feature, ...]:
    return tuple(Feature(f"bit{number}") for number in range(1, width + 1))


def create_grid_features(height: int, width: int) -> tuple[Feature, ...]:
    return tuple(Feature(f"r{row + 1}c{column + 1}") for row in range(height) for column in range(width))


def sort_classes(names: Iterable[str]) -> tuple[str, ...]:
    """Return the distinct names: numbers in numeric order, then other names ignoring case."""
    return tuple(sorted(set(names), key=_get_class_sort_key))


def _get_class_sort_key(name: str) -> tuple[float, str, str]:
    try:
        number = float(name)
    except ValueError:
        number = math.inf
    return number if math.isfinite(number) else math.inf, name.casefold(), name


def compute_labelled_mask(labels: Array) -> BoolArray:
    """Return (rows,) from (rows,) class indices, or from (rows, outputs) where every output must be known."""
    if labels.ndim == 2:
        return np.asarray((labels != UNLABELLED_OUTPUT).all(axis=1))
    return np.asarray(labels != UNLABELLED)
