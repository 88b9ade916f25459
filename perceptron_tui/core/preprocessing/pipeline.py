"""A sequence of transformers, and the one that a configuration calls for."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self, override

import numpy as np

from perceptron_tui.core import limits
from perceptron_tui.core.arrays import IntArray, map_row_blocks
from perceptron_tui.core.config.fields import TrainingConfig
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.data.numbered import select_elements
from perceptron_tui.core.data.schema import find_coded_features
from perceptron_tui.core.enums import CategoryImputation, Preset, Scaling
from perceptron_tui.core.errors import InputError, LimitExceededError, Parameter
from perceptron_tui.core.matrices import Matrix, get_values, to_dense
from perceptron_tui.core.preprocessing.impute import Imputer
from perceptron_tui.core.preprocessing.one_hot import OneHotEncoder
from perceptron_tui.core.preprocessing.polynomial import PolynomialFeatures
from perceptron_tui.core.preprocessing.scale import (
    MaxAbsScaler,
    OriginPreservingScaler,
    StandardScaler,
    TermScaler,
)
from perceptron_tui.core.preprocessing.selection import ColumnSelector
from perceptron_tui.core.preprocessing.text import TextVectorizer
from perceptron_tui.core.preprocessing.transformer import Transformer
from perceptron_tui.core.sparse import SparseMatrix

# Sparse data that would need more weights than this gets them only for the columns that it uses.
_MAX_UNSELECTED_WEIGHTS = 200_000


@dataclass(frozen=True, eq=False)
class Pipeline(Transformer):
    """Applies `steps` in order. Every step but StandardScaler keeps an array of fractions exact."""

    steps: tuple[Transformer, ...] = ()

    @override
    def fit(self, x: Matrix, rows: IntArray) -> Self:
        self.fit_transform(x, rows)
        return self

    @override
    def fit_transform(self, x: Matrix, rows: IntArray, original: Matrix | None = None) -> Matrix:
        """If x was computed from `original` and shares no memory with it, x may be overwritten."""
        original, steps = x if original is None else original, self.steps
        match steps:
            case (Imputer() as imputer, OneHotEncoder() as encoder, *later_steps) if (
                isinstance(x, np.ndarray) and encoder.coded_features and not encoder.is_sparse
            ):
                # Imputing each block just before it is encoded saves a copy of x.
                encode_block = Pipeline((imputer.fit(x, rows), encoder)).transform
                x = map_row_blocks(lambda block: to_dense(encode_block(block)), x, encoder.column_count)
                steps = tuple(later_steps)
        for step in steps:
            is_copy = _is_copy(x, original)
            x = step.fit(x, rows).transform_in_place(x) if is_copy else step.fit_transform(x, rows)
        return x

    @override
    def transform(self, x: Matrix) -> Matrix:
        original = x
        for step in self.steps:
            x = step.transform_in_place(x) if _is_copy(x, original) else step.transform(x)
        return x

    @override
    def get_feature_names_out(self, input_features: Sequence[str]) -> Sequence[str]:
        for step in self.steps:
            input_features = step.get_feature_names_out(input_features)
        return input_features

    def find_step[Step: Transformer](self, step_class: type[Step]) -> Step | None:
        return next((step for step in self.steps if isinstance(step, step_class)), None)

    def get_step[Step: Transformer](self, step_class: type[Step]) -> Step:
        """Return a step that every pipeline from build_pipeline has: Imputer or OneHotEncoder."""
        step = self.find_step(step_class)
        if step is None:
            raise LookupError(f"the pipeline has no {step_class.__name__}")
        return step

    def drop_step(self, step_class: type[Transformer]) -> Pipeline:
        return Pipeline(tuple(step for step in self.steps if not isinstance(step, step_class)))

    def replace_step(self, step: Transformer) -> Pipeline:
        """Return the pipeline with step instead of the one of the same class."""
        return Pipeline(tuple(step if type(old) is type(step) else old for old in self.steps))


def _is_copy(x: Matrix, original: Matrix) -> bool:
    values = get_values(x)
    # An empty array shares memory with nothing, and may be read-only.
    return values.size > 0 and not np.may_share_memory(values, get_values(original))


def build_pipeline(
    dataset: Dataset, config: TrainingConfig, train_rows: IntArray, keep_all_columns: bool = False
) -> Pipeline:
    """Return the unfitted pipeline for a resolved config: select, impute, encode, add products, scale.

    The width of the encoder's output determines the later steps, so vocabularies are already fitted.
    """
    needs_all_columns = keep_all_columns or _has_weights_for_all_columns(config, dataset.x.shape[1])
    selector = None if needs_all_columns else _build_selector(dataset)
    features = select_elements(dataset.schema.features, selector.columns) if selector else None
    encoder = build_encoder(dataset, config, train_rows) if features is None else OneHotEncoder(features)
    _check_output_size(dataset, encoder, config.polynomial_features)
    imputer = Imputer(
        encoder.features,
        assume_complete=math.isfinite(dataset.max_abs_bound),
        missing_category_features=tuple(encoder.missing_category_features),
    )
    steps = [selector, imputer, encoder] if selector else [imputer, encoder]
    if config.polynomial_features:
        steps.append(PolynomialFeatures(encoder.source_columns))
    if config.scaling is not Scaling.NONE:
        steps.append(_build_scaler(dataset, config, encoder))
    return Pipeline(tuple(steps))


def build_encoder(dataset: Dataset, config: TrainingConfig, train_rows: IntArray) -> OneHotEncoder:
    """Return the encoder for a resolved config, with the vocabularies of train_rows."""
    features = dataset.schema.features
    vectorizers = {
        index: TextVectorizer.fit(
            features[index].corpus, dataset.x[train_rows, index], config.term_weighting, config.ngrams
        )
        for index in dataset.schema.text_indices
    }
    has_missing_category = config.category_imputation is CategoryImputation.CATEGORY
    missing_category_features = dataset.find_incomplete_categorical_features() if has_missing_category else ()
    return OneHotEncoder(features, missing_category_features, vectorizers)


def _has_weights_for_all_columns(config: TrainingConfig, column_count: int) -> bool:
    """Return whether the initial weights also cover the columns that these rows do not use."""
    weights = config.initial_weights
    if not isinstance(weights, tuple):
        return False
    if config.hidden_sizes:
        return len(weights) >= config.hidden_sizes[0] * column_count
    return column_count > 0 and len(weights) % column_count == 0


def _build_selector(dataset: Dataset) -> ColumnSelector | None:
    x, schema = dataset.x, dataset.schema
    if not isinstance(x, SparseMatrix) or x.column_count * len(schema.classes) <= _MAX_UNSELECTED_WEIGHTS:
        return None
    # Selecting copies the indices, which is not worthwhile if most columns are used.
    if find_coded_features(schema.features) or not 0 < 2 * len(x.used_columns) <= x.column_count:
        return None
    return ColumnSelector(x.used_columns)


def _build_scaler(dataset: Dataset, config: TrainingConfig, encoder: OneHotEncoder) -> StandardScaler:
    indicator_columns = np.flatnonzero(encoder.is_indicator)
    if config.scaling is Scaling.MAX_ABS:
        return MaxAbsScaler(passthrough_columns=indicator_columns)
    # Centring would shift a bias that must stay fixed in the units of the data, and fill a sparse matrix.
    with_mean = not (config.fixed_bias or dataset.is_sparse)
    if encoder.vectorizers and not dataset.schema.is_multilabel:
        return TermScaler(
            with_mean=with_mean,
            passthrough_columns=indicator_columns,
            term_ranges=list(map(encoder.get_output_columns, encoder.vectorizers)),
            labels=dataset.labels,
        )
    if (
        config.fixed_bias
        and config.preset is Preset.PRACTICAL
        and not (dataset.is_sparse or encoder.is_sparse)
    ):
        return OriginPreservingScaler(passthrough_columns=indicator_columns)
    return StandardScaler(with_mean=with_mean, passthrough_columns=indicator_columns)


def _check_output_size(dataset: Dataset, encoder: OneHotEncoder, adds_products: bool) -> None:
    row_count, column_count = len(dataset), encoder.column_count
    if not column_count:
        raise InputError("the texts of the training rows have no words")
    try:
        if adds_products:
            limits.check_size(row_count, column_count + column_count * (column_count + 1) // 2)
        elif dataset.is_sparse or encoder.is_sparse:
            limits.check_sparse_size(row_count, column_count, dataset.x.size)
        else:
            limits.check_size(row_count, column_count)
    except LimitExceededError as error:
        if adds_products:
            remedy = Parameter("ngrams", "2") if encoder.vectorizers else Parameter("degree", "2")
            raise InputError(t"with added features, {error}; use {remedy} instead") from None
        raise InputError(t"with one-hot categories, {error}; leave out a categorical column") from None
