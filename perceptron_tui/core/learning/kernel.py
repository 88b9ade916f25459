"""The kernel learner: a unit's score is a sum over the samples that it was updated on.

Samples are trained on a block at a time, so that nearly all the work is matrix products. Every update is
appended to a log, from which any earlier state is read back.
"""

import math
from contextlib import nullcontext
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple, override

import numpy as np

from perceptron_tui.core import limits
from perceptron_tui.core.arrays import Array, FloatArray
from perceptron_tui.core.errors import InputError, Parameter, WeightOverflowError
from perceptron_tui.core.exact import EXACT_INTEGER_BOUND, scale_to_integers, to_python_integers
from perceptron_tui.core.learning import backend
from perceptron_tui.core.learning.blas import limit_blas_to_one_thread
from perceptron_tui.core.learning.epochs import LOG_COLUMN_COUNT
from perceptron_tui.core.learning.fixed_point import MAX_FLOAT
from perceptron_tui.core.learning.kernel_loop import train_kernel_block
from perceptron_tui.core.learning.learner import NO_LIMIT, Learner, LearnerState
from perceptron_tui.core.learning.rule_traits import minimizes_squared_error
from perceptron_tui.core.learning.update_log import UpdateLog
from perceptron_tui.core.matrices import Matrix, compute_squared_norms, require_dense
from perceptron_tui.core.models.kernel import KernelModel, compute_polynomial_kernel, to_matmul_dtype
from perceptron_tui.core.models.weights import WeightMatrix

_BLOCK_ROWS = 256
_MIN_THREADED_BLAS_INPUTS = 128
_INTERPRETED_WORK_PER_UNIT = 8
_MAX_LOG10_KERNEL_VALUE = 250
_MAX_MARGIN = Fraction(10**300)


class _SupportBlock(NamedTuple):
    samples: Array  # (updates, inputs)
    coefficients: FloatArray  # (updates, units)


class KernelLearner(Learner[LearnerState]):
    """With a fixed step, scores are in multiples of the learning rate over the kernel's own denominator."""

    @override
    def _prepare_inputs(self, x: Matrix) -> None:
        x = require_dense(x, t"a kernel ({Parameter('degree')})")
        squared_norms = _compute_squared_norms(x)[self._rows]
        if self.hyperparameters.gamma is None:
            self.hyperparameters = replace(self.hyperparameters, gamma=choose_gamma(squared_norms))
        self._original_x = x
        self._convert_to_working_units(float(squared_norms.max()))
        unit_count = self.output_coding.unit_count
        self._variant = train_kernel_block, type(self._rule)
        # About one step in four is an update, which changes the scores of half a block on average.
        rescored_row_count = min(self.steps_per_epoch, _BLOCK_ROWS) // 8
        self._work_per_step = unit_count * (_INTERPRETED_WORK_PER_UNIT + rescored_row_count)
        self._interpreted_step_count = self.steps_per_epoch * backend.count_interpreted_epochs(
            self._variant, self.steps_per_epoch * self._work_per_step, self.hyperparameters.max_epochs
        )
        self._update_log = UpdateLog.create_empty(unit_count)
        self._trained_step_count = 0
        self._is_stored = np.zeros(len(x), bool)
        self._stored_count = 0
        # The step count at which the model stores as many samples as it may.
        self._full_step_count = NO_LIMIT
        # The loss of each epoch, which is final once the epoch is complete.
        self._epoch_losses: list[float] = []
        # Each row's scores from the updates of all epochs before the last one in which it was presented.
        self._cached_scores = np.zeros((len(x), unit_count))
        self._previous_epoch_blocks: list[_SupportBlock] = []
        self._current_epoch_blocks: list[_SupportBlock] = []

    @property
    def _gamma(self) -> Fraction:
        assert self.hyperparameters.gamma is not None
        return self.hyperparameters.gamma

    def _convert_to_working_units(self, max_squared_norm: float) -> None:
        """Multiply the kernel by a constant that makes its values integers, if they then stay exact."""
        hyperparameters, gamma, degree = self.hyperparameters, self._gamma, self.hyperparameters.degree
        max_base = 1 + float(gamma) * max_squared_norm
        if math.log10(min(max_base, MAX_FLOAT)) * degree > _MAX_LOG10_KERNEL_VALUE:
            raise InputError(
                t"the kernel overflows float64; reduce {Parameter('gamma')} or {Parameter('degree')}, "
                t"or use {Parameter('scale', 'standard')}"
            )
        self._x, self._coef0, self._working_gamma = self._original_x, 1, float(gamma)
        self._max_kernel_value = max_base**degree
        self._is_fixed_point = False
        if (
            hyperparameters.allow_exact
            and hyperparameters.has_fixed_step
            and (scaled := scale_to_integers(self._x))
        ):
            integer_x, denominator = scaled
            coef0 = gamma.denominator * denominator**2
            if coef0**degree * Fraction(self._max_kernel_value) < EXACT_INTEGER_BOUND:
                self._x, self._coef0, self._working_gamma = integer_x, coef0, float(gamma.numerator)
                self._max_kernel_value *= coef0**degree
                self._is_fixed_point = True
        self._coefficient_unit = (
            hyperparameters.learning_rate if hyperparameters.has_fixed_step else Fraction(1)
        )
        self._working_rate = float(hyperparameters.learning_rate / self._coefficient_unit)
        margin = hyperparameters.margin
        if margin is not None:
            margin = min(margin / self._coefficient_unit * self._coef0**degree, _MAX_MARGIN)
            margin = Fraction(math.floor(margin)) if self._is_fixed_point else margin
        self._rule = hyperparameters.create_rule(
            self._working_rate, None if margin is None else float(margin)
        )

    def _compute_kernel(self, x: Array, z: Array) -> FloatArray:
        return compute_polynomial_kernel(
            x, z, float(self._coef0), self._working_gamma, self.hyperparameters.degree
        )

    @property
    @override
    def gains_from_threads(self) -> bool:
        """On wide rows BLAS uses every core instead. Doing both at once would be several times slower."""
        return super().gains_from_threads and self._x.shape[1] < _MIN_THREADED_BLAS_INPUTS

    @override
    def create_state(self) -> LearnerState:
        return LearnerState(coefficients=np.zeros(self.output_coding.unit_count))

    @override
    def get_slice_length(self, step: int) -> int:
        return _BLOCK_ROWS

    @override
    def train_until(
        self, state: LearnerState, stop_step: int, max_updates: int = NO_LIMIT
    ) -> tuple[LearnerState, FloatArray]:
        if state.step_count == self._trained_step_count:
            with limit_blas_to_one_thread() if self.gains_from_threads else nullcontext():
                self._train_next_block()
        epoch_start = state.step_count - state.step_count % self.steps_per_epoch
        epoch_stop = epoch_start + self.steps_per_epoch
        # _trained_step_count is read before _update_log, which the training thread replaces first.
        stop_step = min(stop_step, self._trained_step_count, epoch_stop, self._full_step_count)
        log = self._update_log
        stop_step = min(stop_step, log.find_step_count(max_updates))
        update_count, error_count = log.get_totals(stop_step)
        earlier_update_count, earlier_error_count = log.get_totals(epoch_start)
        new_state = LearnerState(
            step_count=stop_step,
            update_count=update_count,
            epoch_update_count=update_count - earlier_update_count,
            epoch_error_count=error_count - earlier_error_count,
            coefficients=log.get_coefficients(stop_step - 1) / self._working_rate,
        )
        if stop_step < epoch_stop:
            return new_state, np.empty((0, LOG_COLUMN_COUNT))
        loss = self._epoch_losses[epoch_start // self.steps_per_epoch]
        epoch_log = np.array([[new_state.epoch_update_count, new_state.epoch_error_count, math.nan, loss]])
        return replace(new_state, epoch_update_count=0, epoch_error_count=0), epoch_log

    @np.errstate(over="ignore", invalid="ignore")
    def _train_next_block(self) -> None:
        epoch, position = divmod(self._trained_step_count, self.steps_per_epoch)
        if position == 0:
            self._epoch_losses.append(0.0)
            self._previous_epoch_blocks, self._current_epoch_blocks = self._current_epoch_blocks, []
        rows = self.get_epoch_order(epoch)[position : position + _BLOCK_ROWS].copy()
        x = to_matmul_dtype(self._x[rows])
        for block in self._previous_epoch_blocks:
            self._cached_scores[rows] += self._compute_kernel(x, block.samples) @ block.coefficients
        scores = self._cached_scores[rows]
        for block in self._current_epoch_blocks:
            scores += self._compute_kernel(x, block.samples) @ block.coefficients
        coefficients, counts = np.zeros(scores.shape), np.zeros((len(rows), 2), np.int64)
        arguments = (
            self._rule,
            self._targets,
            rows,
            self._compute_kernel(x, x),
            scores,
            coefficients,
            counts,
        )
        if self._trained_step_count < self._interpreted_step_count:
            train_kernel_block(*arguments)
            backend.record_interpreted_work(self._variant, len(rows) * self._work_per_step)
        else:
            self.compiler.call_compiled(train_kernel_block, self._variant, *arguments)
            backend.record_compiled_variant(self._variant)
        if minimizes_squared_error(self._rule):
            self._epoch_losses[epoch] += sum(
                map(self._targets.compute_squared_error, rows, scores, strict=True)
            )
        updated = np.flatnonzero(counts[:, 0])
        if len(updated):
            steps = self._trained_step_count + updated
            self._update_log = self._update_log.append(
                steps, rows[updated], counts[updated], coefficients[updated]
            )
            self._record_stored_rows(rows[updated], steps)
            self._append_support_block(_SupportBlock(x[updated], coefficients[updated]))
        self._trained_step_count += len(rows)

    def _record_stored_rows(self, rows: Array, steps: Array) -> None:
        new_steps = steps[~self._is_stored[rows]]
        capacity = limits.MAX_STORED_SAMPLES - self._stored_count
        if 0 < capacity <= len(new_steps):
            self._full_step_count = int(new_steps[capacity - 1]) + 1
        self._is_stored[rows] = True
        self._stored_count += len(new_steps)

    @override
    def is_model_full(self, state: LearnerState) -> bool:
        return state.step_count >= self._full_step_count

    @override
    def estimate_remaining_steps(self, state: LearnerState) -> float:
        """A step costs one kernel value for each update of this epoch and of the previous one."""
        epoch_length, step_count = self.steps_per_epoch, state.step_count
        epoch, position = divmod(step_count, epoch_length)
        log = self._update_log
        window = max(1, min(step_count // 2, epoch_length))
        update_rate = (state.update_count - log.get_totals(step_count - window)[0]) / window
        step_cost = _BLOCK_ROWS + state.update_count - log.get_totals(max(0, epoch - 1) * epoch_length)[0]
        steps_in_epoch, later_epoch_count = (
            epoch_length - position,
            self.hyperparameters.max_epochs - epoch - 1,
        )
        capacity = limits.MAX_STORED_SAMPLES - state.update_count
        if epoch == 0 and update_rate * steps_in_epoch > capacity:
            steps_in_epoch, later_epoch_count = int(capacity / update_rate), 0
        work = steps_in_epoch * (step_cost + update_rate * steps_in_epoch / 2)
        work += later_epoch_count * epoch_length * (_BLOCK_ROWS + 1.5 * update_rate * epoch_length)
        return max(0, work / step_cost)

    def _append_support_block(self, block: _SupportBlock) -> None:
        """Merge small blocks, so that each is large enough for BLAS and small enough for the CPU cache."""
        blocks = self._current_epoch_blocks
        if blocks and len(blocks[-1].samples) < 2 * _BLOCK_ROWS:
            block = _SupportBlock(*map(np.concatenate, zip(blocks.pop(), block, strict=True)))
        blocks.append(block)

    @override
    def compute_row_coefficients(self, state: LearnerState) -> Array:
        _, rows, coefficients = self._update_log.get_updates(state.step_count)
        sums = np.zeros((len(self._x), self.output_coding.unit_count))
        np.add.at(sums, rows, coefficients)
        if self.hyperparameters.has_fixed_step:
            return np.asarray(to_python_integers(sums) * self._coefficient_unit)
        return sums

    @override
    def build_model(self, state: LearnerState, averaged: bool = False) -> KernelModel:
        step_count = state.step_count
        steps, rows, coefficients = self._update_log.get_updates(step_count)
        support_rows, support_indices = np.unique(rows, return_inverse=True)
        # An update counts toward the average at every step from its own to the last.
        multiplicities = step_count - steps if averaged else 1
        values = np.zeros((self.output_coding.unit_count, len(support_rows) + 1))
        for unit, unit_coefficients in enumerate(coefficients.T):
            values[unit, :-1] = np.bincount(
                support_indices, unit_coefficients * multiplicities, len(support_rows)
            )
        factor = self._coefficient_unit / (max(1, step_count) if averaged else 1)
        max_abs_score = max(1.0, float(np.abs(values).sum())) * self._max_kernel_value
        if not math.isfinite(max_abs_score) or factor * Fraction(max_abs_score) > MAX_FLOAT:
            raise WeightOverflowError(step_count)
        if self._is_fixed_point and 2 * self._max_kernel_value * len(steps) < EXACT_INTEGER_BOUND:
            weights = WeightMatrix(to_python_integers(values) * factor.numerator, factor.denominator)
        else:
            weights = WeightMatrix(values * float(factor))
        return KernelModel(
            weights=weights,
            output_coding=self.output_coding,
            support_vectors=self._original_x[support_rows],
            gamma=self._gamma,
            degree=self.hyperparameters.degree,
        )


def choose_gamma(squared_norms: FloatArray) -> Fraction:
    """Return the power of ten that puts gamma * x·x between 1 and 10 for a typical sample, or at most 1."""
    return Fraction(1, 10 ** int(math.log10(min(max(1.0, squared_norms.mean()), MAX_FLOAT))))


def _compute_squared_norms(x: Array) -> FloatArray:
    with np.errstate(over="ignore"):
        squared_norms = compute_squared_norms(x)
        if not np.isfinite(squared_norms.sum()):
            raise WeightOverflowError(step=1)
    return squared_norms
