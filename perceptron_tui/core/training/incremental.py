"""Training a linear model on one batch of samples at a time."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial

import numpy as np

from perceptron_tui.core.arrays import FloatArray
from perceptron_tui.core.config.fields import TrainingConfig
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.enums import ClassWeight, OutlierHandling, Scaling, WeightSelection
from perceptron_tui.core.learning.backend import Compiler
from perceptron_tui.core.matrices import Matrix, compute_column_moments
from perceptron_tui.core.models.linear import LinearModel
from perceptron_tui.core.models.weights import WeightMatrix
from perceptron_tui.core.preprocessing.scale import StandardScaler
from perceptron_tui.core.sparse import SparseMatrix
from perceptron_tui.core.training.learner_factory import create_learner
from perceptron_tui.core.training.prepared_data import InputCache, prepare_data
from perceptron_tui.core.training.tuning import tune_data


@dataclass(frozen=True, eq=False)
class RunningMoments:
    count: int = 0
    mean: FloatArray | float = 0.0
    variance: FloatArray | float = 0.0

    def add_rows(self, x: Matrix) -> RunningMoments:
        mean, std = compute_column_moments(x)
        count = self.count + len(x)
        weight, shift = len(x) / count, mean - self.mean
        variance = (1 - weight) * self.variance + weight * std**2 + weight * (1 - weight) * shift**2
        return RunningMoments(count, self.mean + weight * shift, variance)

    def create_scaler(self) -> StandardScaler:
        std = np.sqrt(self.variance)
        return StandardScaler(np.asarray(self.mean), np.where(std > 0, std, 1))


@dataclass(frozen=True, eq=False)
class IncrementalState:
    """The weights are (units, inputs + 1) in the units of the data, or None before the first batch."""

    last_weights: FloatArray | None = None
    average_weights: FloatArray | None = None
    step_count: int = 0
    moments: RunningMoments = RunningMoments()


def train_batch(
    state: IncrementalState, batch: Dataset, config: TrainingConfig
) -> tuple[IncrementalState, LinearModel]:
    """Make one pass over a batch of numeric features. Dense ones are standardized by all batches so far."""
    class_count = len(batch.schema.classes)
    batch_config = replace(
        config,
        max_epochs=1,
        test_size=Fraction(0),
        scaling=Scaling.NONE,
        outlier_handling=OutlierHandling.KEEP,
        class_weight=ClassWeight.NONE,
        # Explicit biases give every class its unit, whether or not this batch has it.
        initial_biases=(Fraction(0),) * (class_count if class_count > 2 else 1),
    )
    data = prepare_data(batch, batch_config, keep_all_columns=True)
    moments, scaler = (
        state.moments,
        StandardScaler(np.zeros(data.inputs.column_count), np.ones(data.inputs.column_count)),
    )
    if config.scaling is not Scaling.NONE and not isinstance(data.x, SparseMatrix):
        moments = moments.add_rows(data.x)
        scaler = moments.create_scaler()
    compiler = Compiler()
    scale_inputs = partial(scaler.transform, data.x)
    data = tune_data(replace(data, inputs=InputCache(scale_inputs(), scale_inputs)), compiler)
    initial_weights = state.last_weights
    if initial_weights is None:
        initial_weights = np.zeros((data.output_coding.unit_count, data.inputs.column_count + 1))
    learner = create_learner(data, compiler, scaler.transform_weights(initial_weights))
    learner_state = learner.create_state()
    while learner_state.step_count < len(data.train_rows):
        learner_state, _ = learner.train_until(learner_state, len(data.train_rows))

    def get_weights(averaged: bool) -> FloatArray:
        return scaler.inverse_transform_weights(
            learner.build_model(learner_state, averaged).weights.float_values
        )

    step_count = state.step_count + learner_state.step_count
    last_weights = selected_weights = get_weights(averaged=False)
    if data.config.weight_selection in (WeightSelection.AVERAGE, WeightSelection.AUTO):
        selected_weights = get_weights(averaged=True)
        if state.average_weights is not None:
            selected_weights += (state.average_weights - selected_weights) * (state.step_count / step_count)
    model = LinearModel(weights=WeightMatrix(selected_weights), output_coding=data.output_coding)
    new_state = IncrementalState(last_weights, selected_weights, step_count, moments)
    return new_state, model.with_preprocessing(data.pipeline, batch.schema)
