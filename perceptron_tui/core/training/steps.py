"""The record of one training step, which is all that an explanation of it needs."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from perceptron_tui.core.arrays import Array
from perceptron_tui.core.enums import Algorithm
from perceptron_tui.core.exact import Number
from perceptron_tui.core.learning.learner import LearnerState
from perceptron_tui.core.learning.rational import restore_sample_weight
from perceptron_tui.core.matrices import Matrix, get_row
from perceptron_tui.core.models.model import Model
from perceptron_tui.core.training.dual import compute_gram_matrix
from perceptron_tui.core.training.run import TrainingRun


@dataclass(frozen=True, eq=False, kw_only=True)
class StepRecord:
    """One sample presented. `step`, `epoch` and `position` (within the epoch) count from 1.

    `row` indexes the dataset, and `row_number` is what messages call it. For each unit, `targets` says
    whether it should be active or win, and `coefficients` holds the c of its update w += c * x, b += c.
    They include the factor `sample_weight`. `batch_position` counts from 1 within a batch of `batch_length`
    samples, after the last of which the weights change. `squared_norm` is set if the rule divides by it.
    """

    step: int
    epoch: int
    position: int
    row: int
    row_number: int
    sample: Matrix
    label: Array
    targets: tuple[bool, ...]
    coefficients: tuple[Number, ...]
    learning_rate: Number
    sample_weight: Number
    squared_norm: Number | None
    batch_position: int
    batch_length: int
    state: LearnerState
    model_before: Model
    model_after: Model

    @property
    def is_update(self) -> bool:
        return any(self.coefficients)

    @cached_property
    def inputs(self) -> Array:
        """The sample as the units see it, in the units of the data."""
        return self.model_before.compute_sample_inputs(self.sample)

    @cached_property
    def _prediction(self) -> tuple[list[Number], Array]:
        return self.model_before.predict_one(self.sample)

    @property
    def scores(self) -> list[Number]:
        return self._prediction[0]

    @property
    def predicted_label(self) -> Array:
        return self._prediction[1]

    @cached_property
    def outputs(self) -> tuple[bool, ...]:
        """Whether each unit was active."""
        return tuple(self.model_before.output_coding.compute_activations(np.array(self.scores)).tolist())

    def find_updated_pair(self) -> tuple[int, int] | None:
        """Return the unit that an argmax update added the sample to, and the one that it subtracted from."""
        if not self.is_update:
            return None
        return self.coefficients.index(max(self.coefficients)), self.coefficients.index(
            min(self.coefficients)
        )


def build_step_record(
    run: TrainingRun, state: LearnerState, model_before: Model, model_after: Model
) -> StepRecord:
    """Return the record of the step that led to state."""
    epoch, position = divmod(state.step_count - 1, run.steps_per_epoch)
    row, coding = run.get_row(state.step_count - 1), run.data.output_coding
    batch_size = run.learner.hyperparameters.batch_size
    batch_start = position - position % batch_size
    learning_rate = run.learner.get_learning_rate(state.step_count - 1)
    sample_weights = run.learner.hyperparameters.sample_weights
    return StepRecord(
        step=state.step_count,
        epoch=epoch + 1,
        position=position + 1,
        row=row,
        row_number=run.dataset.get_row_number(row),
        sample=get_row(run.data.get_samples(np.array([row])), 0),
        label=run.dataset.labels[row],
        targets=tuple(coding.expand_targets(run.data.targets[[row]])[0].tolist()),
        coefficients=tuple(
            _restore_fraction(multiple) * learning_rate for multiple in state.coefficients.tolist()
        ),
        learning_rate=learning_rate,
        sample_weight=Fraction(1) if sample_weights is None else restore_sample_weight(sample_weights[row]),
        squared_norm=_compute_squared_norm(run, row),
        batch_position=position - batch_start + 1,
        batch_length=min(batch_size, run.steps_per_epoch - batch_start),
        state=state,
        model_before=model_before,
        model_after=model_after,
    )


def _restore_fraction(multiple: Number) -> Number:
    """Return a whole multiple of the learning rate as a fraction, which keeps a fixed step exact."""
    return Fraction(multiple) if multiple % 1 == 0 else multiple


def _compute_squared_norm(run: TrainingRun, row: int) -> Number | None:
    config, rows = run.resolved_config, np.array([row])
    if config.algorithm is not Algorithm.PASSIVE_AGGRESSIVE:
        return None
    squared_norm: Number = compute_gram_matrix(run, rows, rows).item()
    return squared_norm if config.fixed_bias or config.uses_kernel else squared_norm + 1


def iter_step_records(run: TrainingRun, start: int, stop: int) -> Iterator[StepRecord]:
    """Yield the records of steps start + 1 to stop inclusive."""
    state = run.get_state(start)
    model = run.build_current_model(state)
    for step in range(start + 1, stop + 1):
        state, _ = run.learner.train_until(state, step)
        model_before = model
        if run.learner.may_change_weights(state):
            model = run.build_current_model(state)
        yield build_step_record(run, state, model_before, model)
