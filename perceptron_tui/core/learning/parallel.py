"""Trains groups of independent units, such as those of one-vs-rest, on several threads."""

import os
from dataclasses import replace
from functools import cached_property, partial
from itertools import pairwise
from typing import Any, override
lazy from concurrent.futures import ThreadPoolExecutor

import numpy as np

from perceptron_tui.core.arrays import FloatArray
from perceptron_tui.core.errors import WeightOverflowError
from perceptron_tui.core.learning.epochs import (
    LOG_COLUMN_COUNT,
    LOG_ERROR_COUNT,
    LOG_FINGERPRINT,
    LOG_UPDATE_COUNT,
)
from perceptron_tui.core.learning.learner import NO_LIMIT
from perceptron_tui.core.learning.linear import LinearLearner, LinearState
from perceptron_tui.core.learning.monitor import (
    STEP_FIELD_COUNT,
    STEP_IS_ERROR,
    STEP_MAX_SCORE,
    STEP_UPDATE_COUNT,
)
from perceptron_tui.core.learning.rule_traits import minimizes_squared_error
from perceptron_tui.core.learning.shuffle import NO_SHUFFLE
from perceptron_tui.core.matrices import Matrix

_MAX_THREADS = 4
_MIN_GROUP_UNITS = 2
# In multiplications for each thread. With less, merging the groups takes longer than the threads save.
MIN_GROUP_STEP_WORK = 500
MIN_GROUP_SLICE_WORK = 5_000_000
# The fields of LinearState whose first axis is the unit.
_UNIT_ARRAYS = ("coefficients", "weights", "biases", "step_weighted_update_sums")


class ParallelLinearLearner(LinearLearner):
    """Reaches the same states as LinearLearner, whatever the number of threads.

    A slice in which the run converges or overflows is trained again on one thread, to find the exact step.
    """

    @override
    def _prepare_inputs(self, x: Matrix) -> None:
        super()._prepare_inputs(x)
        unit_count, group_count = self.output_coding.unit_count, self._count_groups()
        bounds = [unit_count * index // group_count for index in range(group_count + 1)]
        self._groups = [slice(*pair) for pair in pairwise(bounds)] if group_count > 1 else []
        self._group_targets = [
            self._targets._replace(values=self._targets.values[:, units].copy()) for units in self._groups
        ]

    @cached_property
    def _executor(self) -> ThreadPoolExecutor:
        """The calling thread trains the first group. The others end when this learner is released."""
        return ThreadPoolExecutor(len(self._groups) - 1)

    def _count_groups(self) -> int:
        hyperparameters = self.hyperparameters
        # Cycle fingerprints and losses are sums over all units, whose rounding would depend on the groups.
        sums_over_units = self._seed == NO_SHUFFLE or minimizes_squared_error(self._rule)
        has_other_state = hyperparameters.uses_batches or hyperparameters.track_row_coefficients
        if self._targets.is_joint or sums_over_units or has_other_state:
            return 1
        group_count = min(
            _MAX_THREADS,
            os.process_cpu_count() or 1,
            self.output_coding.unit_count // _MIN_GROUP_UNITS,
            self._work_per_step // MIN_GROUP_STEP_WORK,
        )
        return max(1, group_count)

    @override
    def get_slice_length(self, step: int) -> int:
        thread_count = 1 if step < self._interpreted_step_count else max(1, len(self._groups))
        return super().get_slice_length(step) * thread_count

    @override
    def train_until(
        self, state: LinearState, stop_step: int, max_updates: int = NO_LIMIT
    ) -> tuple[LinearState, FloatArray]:
        work = (stop_step - state.step_count) * self._work_per_step
        is_long = work >= MIN_GROUP_SLICE_WORK * len(self._groups) and max_updates == NO_LIMIT
        if self._groups and is_long and state.step_count >= self._interpreted_step_count:
            stop_step = min(stop_step, state.step_count + self.get_slice_length(state.step_count))
            if result := self._train_groups(state, stop_step):
                return result
        return super().train_until(state, stop_step, max_updates)

    def _train_groups(self, state: LinearState, stop_step: int) -> tuple[LinearState, FloatArray] | None:
        """Return None if the slice must be trained on one thread."""
        step_logs = np.empty((len(self._groups), STEP_FIELD_COUNT, stop_step - state.step_count))
        train_group = partial(self._train_group, state, step_logs)
        other_states = self._executor.map(train_group, range(1, len(self._groups)))
        states = [group_state for group_state in (train_group(0), *other_states) if group_state]
        if len(states) < len(self._groups):
            return None
        update_counts = step_logs[:, STEP_UPDATE_COUNT].sum(axis=0)
        epoch_log = self._sum_epochs(state, update_counts, self._merge_errors(step_logs))
        if not epoch_log[:-1, LOG_UPDATE_COUNT].all():
            return None
        arrays: dict[str, Any] = {
            name: np.concatenate([getattr(part, name) for part in states]) for name in _UNIT_ARRAYS
        }
        arrays["max_abs_parameters"] = np.max([part.max_abs_parameters for part in states], axis=0)
        merged_state = replace(
            states[0],
            update_count=state.update_count + int(update_counts.sum()),
            epoch_update_count=int(epoch_log[-1, LOG_UPDATE_COUNT]),
            epoch_error_count=int(epoch_log[-1, LOG_ERROR_COUNT]),
            **arrays,
        )
        return merged_state, epoch_log[:-1]

    def _train_group(self, state: LinearState, step_logs: FloatArray, index: int) -> LinearState | None:
        """Fill step_logs[index], and return the state of that group's units, or None if they overflow."""
        units, dtype = self._groups[index], state.weights.dtype
        stop_step = state.step_count + step_logs.shape[2]
        state = replace(state, **{name: getattr(state, name)[units] for name in _UNIT_ARRAYS})
        # The loop returns after each epoch in which these units make no update.
        while state.step_count < stop_step and state.weights.dtype == dtype:
            try:
                state, _ = self._train_units(
                    state, stop_step, NO_LIMIT, self._group_targets[index], step_logs[index]
                )
            except WeightOverflowError:
                return None
        return state if state.weights.dtype == dtype else None

    def _sum_epochs(self, state: LinearState, update_counts: FloatArray, is_error: FloatArray) -> FloatArray:
        """Return the log of the epochs that the steps after state complete, and of the one in progress."""
        first_stop = self.steps_per_epoch - state.step_count % self.steps_per_epoch
        starts = [0, *range(first_stop, len(update_counts) + 1, self.steps_per_epoch)]
        epoch_log = np.zeros((len(starts), LOG_COLUMN_COUNT))
        epoch_log[:, LOG_FINGERPRINT] = np.nan
        for column, step_counts, initial_count in (
            (LOG_UPDATE_COUNT, update_counts, state.epoch_update_count),
            (LOG_ERROR_COUNT, is_error * (update_counts > 0), state.epoch_error_count),
        ):
            # The 0 is the sum of an epoch in progress that has no steps yet.
            epoch_log[:, column] = np.add.reduceat(np.append(step_counts, 0), starts)
            epoch_log[0, column] += initial_count
        return epoch_log

    def _merge_errors(self, step_logs: FloatArray) -> FloatArray:
        """Return (steps,): 1 where the groups together misclassified the sample, and otherwise 0."""
        if not self._targets.uses_argmax:
            return np.asarray(step_logs[:, STEP_IS_ERROR].max(axis=0))
        max_scores, is_error = step_logs[0, STEP_MAX_SCORE], step_logs[0, STEP_IS_ERROR]
        # The group with the highest score makes the prediction, and the first wins a tie.
        for log in step_logs[1:]:
            is_error = np.where(log[STEP_MAX_SCORE] > max_scores, log[STEP_IS_ERROR], is_error)
            max_scores = np.maximum(max_scores, log[STEP_MAX_SCORE])
        return np.asarray(is_error)
