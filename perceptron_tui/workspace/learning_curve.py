"""Accuracy and weights during a run, measured at evenly spaced steps."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from perceptron_tui.core.arrays import FloatArray, IntArray
from perceptron_tui.core.evaluation.importance import compute_input_deviations
from perceptron_tui.core.evaluation.metrics import compute_correct_mask
from perceptron_tui.core.models.model import Model
from perceptron_tui.core.training.run import TrainingRun

_MAX_POINTS = 100
_MAX_WEIGHTS = 20_000
# A run with longer epochs is measured only at the ends of epochs.
_MAX_ROWS_FOR_STEP_POINTS = 50
# Training accuracy is measured on a subsample of about this many values, within a minimum of rows.
_MAX_SUBSAMPLE_VALUES = 8_000_000
_MIN_SUBSAMPLE_ROWS = 2_000
_KERNEL_COST_FACTOR = 5


@dataclass(frozen=True, eq=False)
class CurvePoint:
    """The accuracies are those of the model that the run would select if it ended at `step`.

    `weights` holds the current weights as (units, inputs + 1), with the bias last. For a very large model
    it holds only the first inputs.
    """

    step: int
    train_accuracy: float
    test_accuracy: float | None
    weights: FloatArray


class LearningCurve:
    """`is_subsampled` is True if the training accuracy is measured on evenly spaced training rows."""

    def __init__(self, run: TrainingRun) -> None:
        self.run = run
        self._points: dict[int, CurvePoint] = {}
        row_cost = run.data.inputs.mean_row_length * (_KERNEL_COST_FACTOR if run.config.uses_kernel else 1)
        max_rows = max(_MIN_SUBSAMPLE_ROWS, _MAX_SUBSAMPLE_VALUES // row_cost)
        self._train_rows = run.data.train_rows[:: math.ceil(run.steps_per_epoch / max_rows)]
        self.is_subsampled = len(self._train_rows) < run.steps_per_epoch

    @cached_property
    def input_deviations(self) -> FloatArray | None:
        """The (inputs,) factors that standardize the weights, or None if the run has no scaling."""
        if self.run.data.scaler is None:
            return None
        return compute_input_deviations(self.run.build_current_model(self.run.get_state(0)), self.run.dataset)

    def get_points(self, last_step: int) -> list[CurvePoint]:
        """Return the points measured so far, up to `last_step`."""
        steps = self._select_steps(last_step)
        # Accuracy rises steeply at first, so a line from step 0 over a missing point would misstate it.
        if len(steps) > 1 and steps[1] not in self._points:
            steps = steps[1:]
        return [self._points[step] for step in steps if step in self._points]

    def measure_next_point(self, last_step: int) -> bool:
        """Measure the latest missing point up to `last_step`. Return False if no point is missing."""
        missing_steps = [step for step in self._select_steps(last_step) if step not in self._points]
        if not missing_steps:
            return False
        step = missing_steps[-1]
        model = self.run.build_model(step)
        test_rows = self.run.data.test_rows
        self._points[step] = CurvePoint(
            step,
            train_accuracy=self._compute_accuracy(model, self._train_rows),
            test_accuracy=self._compute_accuracy(model, test_rows) if len(test_rows) else None,
            weights=self._get_weights(step),
        )
        return True

    def _select_steps(self, last_step: int) -> range:
        stride = self.run.steps_per_epoch
        if last_step <= _MAX_POINTS and stride <= _MAX_ROWS_FOR_STEP_POINTS:
            stride = 1
        while last_step // stride > _MAX_POINTS:
            stride *= 2
        return range(0, last_step + 1, stride)

    def _compute_accuracy(self, model: Model, rows: IntArray) -> float:
        dataset = self.run.dataset
        return float(compute_correct_mask(model.predict(dataset.x[rows]), dataset.labels[rows]).mean())

    def _get_weights(self, step: int) -> FloatArray:
        parameters = self.run.build_current_model(self.run.get_state(step)).weights.float_values
        weights, biases = parameters[:, :-1], parameters[:, -1]
        return np.column_stack([weights[:, : _MAX_WEIGHTS // len(weights)], biases])
