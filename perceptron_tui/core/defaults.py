"""The configuration that a dataset starts with, and the resolution of automatic values."""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from perceptron_tui.core.arrays import compute_max_abs
from perceptron_tui.core.config.fields import MIN_RELU_UNITS, TrainingConfig
from perceptron_tui.core.config.presets import PRESETS
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.data.schema import Schema
from perceptron_tui.core.enums import (
    Activation,
    Algorithm,
    BiasNotation,
    CategoryImputation,
    ClassWeight,
    Initializer,
    Multiclass,
    OutlierHandling,
    Preset,
    Scaling,
    SplitMethod,
    TargetNotation,
    UpdateCondition,
    WeightSelection,
)
from perceptron_tui.core.errors import InputError, NotBinaryError, Parameter
from perceptron_tui.core.matrices import get_values
from perceptron_tui.core.rule_config import check_rule_options, resolve_rule_options

MAX_TEXTBOOK_ROWS = 30


def get_default_config(dataset: Dataset) -> TrainingConfig:
    """Return the textbook preset for a few rows or a complete truth table, else the practical one."""
    if not dataset.labelled_mask.all():
        dataset = dataset.select_rows(np.flatnonzero(dataset.labelled_mask))
    if len(dataset) > MAX_TEXTBOOK_ROWS and not dataset.is_truth_table():
        return PRESETS[Preset.PRACTICAL]
    if dataset.find_incomplete_categorical_features():
        return replace(PRESETS[Preset.TEXTBOOK], category_imputation=CategoryImputation.CATEGORY)
    return PRESETS[Preset.TEXTBOOK]


def resolve_config(config: TrainingConfig, dataset: Dataset) -> TrainingConfig:
    """Resolve the values that depend on the schema or on other fields.

    The automatic margin and class weights depend on the preprocessed data, and may remain.
    """
    check_rule_options(config)
    check_cutoff(config, dataset.schema)
    if config.uses_kernel:
        # A kernel model has no input weights to initialize, and its bias is the kernel's constant term.
        config = replace(config, initial_weights=Initializer.ZEROS, initial_biases=(), fixed_bias=False)
    if config.refine and config.test_size is not SplitMethod.GIVEN:
        # Refinement would add misclassified test rows to the training set. It verifies every input anyway.
        config = replace(config, test_size=Fraction(0), fold_count=None)
    if config.scaling is Scaling.AUTO:
        # Hebb's rule never corrects a mistake, so it needs centred inputs, even of an image.
        needs_centring = config.algorithm is Algorithm.HEBB and dataset.schema.shape and not dataset.is_sparse
        config = replace(config, scaling=Scaling.STANDARD if needs_centring else _select_scaling(dataset))
    is_classic = _is_classic_variant(config)
    if config.outlier_handling is OutlierHandling.CLIP and dataset.is_sparse:
        raise InputError(t"{Parameter('outliers', 'clip')} is not available for sparse data")
    if config.outlier_handling is OutlierHandling.AUTO:
        clips = config.scaling is Scaling.STANDARD and not is_classic and not dataset.is_sparse
        config = replace(config, outlier_handling=OutlierHandling.CLIP if clips else OutlierHandling.KEEP)
    if config.category_imputation is CategoryImputation.AUTO:
        imputation = CategoryImputation.MODE if is_classic else CategoryImputation.CATEGORY
        config = replace(config, category_imputation=imputation)
    if config.class_weight is ClassWeight.AUTO and (is_classic or config.refine):
        config = replace(config, class_weight=ClassWeight.NONE)
    # A margin would multiply the samples that a kernel model stores, and refinement needs convergence.
    if config.update_condition is UpdateCondition.AUTO and (
        is_classic or config.uses_kernel or config.refine
    ):
        config = replace(config, update_condition=UpdateCondition.GT)
    config = resolve_rule_options(config, dataset.schema)
    return _resolve_mlp_config(config) if config.hidden_sizes else _resolve_single_layer(config)


def check_cutoff(config: TrainingConfig, schema: Schema) -> None:
    """Raise InputError if config has a cut-off, but would train a model without one score to compare."""
    if config.cutoff is None:
        return
    if schema.is_multilabel or len(schema.classes) != 2:
        raise NotBinaryError(len(schema.classes), schema.is_multilabel)
    if config.multiclass is Multiclass.ARGMAX:
        raise NotBinaryError(2)


def _select_scaling(dataset: Dataset) -> Scaling:
    if dataset.is_sparse:
        # Dividing by the standard deviation would make the rarest features the largest.
        return Scaling.NONE if compute_max_abs(get_values(dataset.x)) <= 1 else Scaling.MAX_ABS
    return Scaling.NONE if dataset.schema.shape else Scaling.STANDARD


def _is_classic_variant(config: TrainingConfig) -> bool:
    """Return whether the user chose a rule or a weight selection, which then runs exactly as published."""
    has_own_rule = config.update_condition is not UpdateCondition.AUTO and not config.margin
    return has_own_rule or config.weight_selection is not WeightSelection.AUTO


def _resolve_single_layer(config: TrainingConfig) -> TrainingConfig:
    """The automatic rate of another rule than the perceptron depends on the preprocessed data."""
    defaults = PRESETS[config.preset]
    default_rate = (
        defaults.learning_rate if config.algorithm is Algorithm.PERCEPTRON else config.learning_rate
    )
    return replace(
        config,
        learning_rate=config.learning_rate or default_rate,
        max_epochs=config.max_epochs or defaults.max_epochs,
        batch_size=config.batch_size or 1,
    )


def _resolve_mlp_config(config: TrainingConfig) -> TrainingConfig:
    """The rate, epoch limit and batch size depend on the preprocessed data, so prepare_data resolves them."""
    if config.activation is Activation.AUTO:
        is_wide = min(config.hidden_sizes) >= MIN_RELU_UNITS
        config = replace(config, activation=Activation.RELU if is_wide else Activation.TANH)
    if config.initial_weights is Initializer.ZEROS:
        # From zero, every hidden δ is 0 or equal to the others, so the units never differ.
        config = replace(config, initial_weights=Initializer.RANDOM)
    if config.update_condition is not UpdateCondition.GE:
        config = replace(config, update_condition=UpdateCondition.GT, margin=Fraction(0))
    if config.weight_selection is not WeightSelection.POCKET:
        config = replace(config, weight_selection=WeightSelection.LAST)
    return replace(
        config,
        target_notation=TargetNotation.BINARY,
        bias_notation=BiasNotation.BIAS,
        has_ternary_output=False,
    )
