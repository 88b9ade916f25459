"""The learner that a configuration calls for."""

from dataclasses import replace
from typing import Any

import numpy as np

from perceptron_tui.core.arrays import FloatArray
from perceptron_tui.core.enums import (
    ClassWeight,
    Initializer,
    Preset,
    SampleOrder,
    TargetNotation,
    UpdateCondition,
    WeightSelection,
)
from perceptron_tui.core.errors import InputError, Parameter
from perceptron_tui.core.learning.backend import Compiler
from perceptron_tui.core.learning.kernel import KernelLearner
from perceptron_tui.core.learning.learner import Hyperparameters, Learner
from perceptron_tui.core.learning.parallel import ParallelLinearLearner
from perceptron_tui.core.learning.rational import RationalLearner, needs_fractions
from perceptron_tui.core.learning.rules import RULES
from perceptron_tui.core.sparse import SparseMatrix
from perceptron_tui.core.training.initialization import build_initial_weights
from perceptron_tui.core.training.prepared_data import PreparedData
lazy from perceptron_tui.core.learning.mlp import MlpLearner
lazy from perceptron_tui.core.training.mlp_defaults import fit_image_scaler
lazy from perceptron_tui.core.training.mlp_initialization import build_initial_layers


def create_learner(
    data: PreparedData, compiler: Compiler, float_weights: FloatArray | None = None
) -> Learner[Any]:
    """float_weights, in the units of data.x, replace the initial weights of the config."""
    config, scaler = data.config, data.scaler
    initial_weights = (
        None if config.hidden_sizes or float_weights is not None else build_initial_weights(data)
    )
    if scaler and initial_weights is not None:
        initial_weights = initial_weights.astype(np.float64)
        # Random weights in the units of the data would be arbitrarily large or small for the learner.
        if not (config.initial_weights is Initializer.RANDOM and config.preset is Preset.PRACTICAL):
            initial_weights = scaler.transform_weights(initial_weights)
    # Exact weights are Python integers, which would take longer to build than a sparse model to train.
    is_practical_sparse = config.preset is Preset.PRACTICAL and isinstance(data.x, SparseMatrix)
    hyperparameters = Hyperparameters(
        rule_class=RULES[config.algorithm],
        learning_rate=config.effective_learning_rate,
        margin=config.margin if config.update_condition is UpdateCondition.MARGIN else None,
        negative_target=-1 if config.target_notation is TargetNotation.BIPOLAR else 0,
        track_row_coefficients=config.dual,
        max_epochs=config.max_epochs,
        shuffle_seed=config.seed if config.sample_order is SampleOrder.SHUFFLE else None,
        allow_exact=scaler is None and not is_practical_sparse and float_weights is None,
        sample_weights=compute_sample_weights(data),
        initial_weights=initial_weights if float_weights is None else float_weights,
        fit_bias=not config.fixed_bias,
        track_average=config.weight_selection in (WeightSelection.AVERAGE, WeightSelection.AUTO),
        max_abs_input=data.dataset.max_abs_bound if data.x is data.dataset.x else None,
        degree=config.kernel_degree,
        gamma=config.kernel_gamma,
        batch_size=config.get_batch_size(len(data.train_rows)),
        l1=config.l1,
        l2=config.l2,
    )
    learner_class: type[Learner[Any]] = KernelLearner if config.uses_kernel else ParallelLinearLearner
    if config.hidden_sizes:
        learner_class = MlpLearner
        image_scaler = fit_image_scaler(data.dataset, config, data.x, data.train_rows)
        hyperparameters = replace(
            hyperparameters,
            initial_layers=build_initial_layers(data, image_scaler),
            batch_scaler=image_scaler,
            activation=config.activation,
            loss=config.loss,
            tolerance=float(config.tolerance),
            decays_rate=config.decays_rate,
        )
    elif not config.uses_kernel and needs_fractions(data.x, data.output_coding.unit_count, hyperparameters):
        learner_class = RationalLearner
    return learner_class(data.x, data.targets, data.train_rows, data.output_coding, hyperparameters, compiler)


def compute_sample_weights(data: PreparedData) -> FloatArray | None:
    """Return each row's weight. Balanced class weights give every class the same total, with a mean of 1."""
    row_weights = data.dataset.sample_weights
    if data.config.class_weight is not ClassWeight.BALANCED:
        return row_weights
    labels = data.dataset.labels
    if data.dataset.schema.is_multilabel:
        raise InputError(
            t"{Parameter('class_weight', 'balanced')} needs one label column, not several outputs"
        )
    counts = np.bincount(labels[data.train_rows], minlength=len(data.dataset.schema.classes))
    class_weights = counts.sum() / (np.count_nonzero(counts) * np.maximum(counts, 1))
    return np.asarray(class_weights[labels] * (1 if row_weights is None else row_weights), dtype=np.float64)
