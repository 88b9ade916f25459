"""The linear learner: runs the training loop in working units, and converts its weights back."""

import math
from dataclasses import dataclass, replace
from typing import Any, Literal, override

import numpy as np

from perceptron_tui.core.arrays import Array, FloatArray, compute_max_abs
from perceptron_tui.core.errors import WeightOverflowError
from perceptron_tui.core.exact import to_python_integers
from perceptron_tui.core.learning import backend
from perceptron_tui.core.learning.batch_loop import Batch
from perceptron_tui.core.learning.epochs import LOG_COLUMN_COUNT, train_epochs
from perceptron_tui.core.learning.fixed_point import convert_to_working_units
from perceptron_tui.core.learning.inputs import Parameters, Targets, TrainingInputs
from perceptron_tui.core.learning.learner import NO_LIMIT, Learner, LearnerState
from perceptron_tui.core.learning.monitor import UpdateMonitor
from perceptron_tui.core.learning.rows import SparseRows, create_rows
from perceptron_tui.core.learning.shuffle import NO_SHUFFLE, EpochOrder
from perceptron_tui.core.learning.weight_bounds import WeightBounds
from perceptron_tui.core.matrices import Matrix, get_mean_row_length
from perceptron_tui.core.models.linear import LinearModel
from perceptron_tui.core.models.weights import WeightMatrix
from perceptron_tui.core.sparse import SparseMatrix

# Work is counted in multiplications. The overheads are those of one unit and of one compiled step.
_UNIT_OVERHEAD = 6
_COMPILED_STEP_OVERHEAD = 60
_SPARSE_VALUE_COST = 4
_INTERPRETED_SLICE_WORK = 10_000
_COMPILED_SLICE_WORK = 50_000_000
_MIN_SLICE_WORK_PER_WEIGHT = 400
_MAX_DEFERRED_DECAY = 0.05
_INT64_BOUND = 2**62
_CACHE_LINE_BYTES = 64
_CPU_CACHE_BYTES = 2**20
# (maximum bytes in a row, how many samples ahead to prefetch)
_PREFETCH_DISTANCES = ((_CACHE_LINE_BYTES, 32), (1024, 12), (math.inf, 2))
_MAX_SPARSE_PREFETCH_DISTANCE = 4
_NO_STEP_LOG = np.empty((0, 0))


@dataclass(frozen=True, eq=False, kw_only=True)
class LinearState(LearnerState):
    """The arrays are in working units, and are described in Parameters, UpdateMonitor and Batch."""

    weights: Array
    biases: FloatArray
    step_weighted_update_sums: FloatArray
    row_coefficient_sums: FloatArray
    batch_update_sums: FloatArray
    max_abs_parameters: FloatArray

    @override
    def has_same_weights(self, other: Any) -> bool:
        return np.array_equal(self.weights, other.weights) and np.array_equal(self.biases, other.biases)


class LinearLearner(Learner[LinearState]):
    @override
    def _prepare_inputs(self, x: Matrix) -> None:
        hyperparameters, unit_count = self.hyperparameters, self.output_coding.unit_count
        self._working = working = convert_to_working_units(x, unit_count, hyperparameters)
        self._bounds = WeightBounds(working, hyperparameters.max_epochs * self.steps_per_epoch)
        self._rule = hyperparameters.create_rule(working.learning_rate, working.margin)
        self._bias_input = float(working.input_denominator**2 if hyperparameters.fit_bias else 0)
        value_cost = _SPARSE_VALUE_COST if isinstance(x, SparseMatrix) else 1
        self._work_per_step = unit_count * (value_cost * get_mean_row_length(x) + _UNIT_OVERHEAD)
        self._weight_order: Literal["C", "F"] = "F" if isinstance(x, SparseMatrix) else "C"
        self._batch_size = self._choose_batch_size(x)
        if hyperparameters.uses_batches:
            self._work_per_step += unit_count * x.shape[1] // self._batch_size
        max_abs_weight = compute_max_abs(working.initial_weights[:, :-1])
        # The bound for int16 has headroom for one update, not for a batch of them.
        fits_int16 = not hyperparameters.uses_batches and max_abs_weight <= self._bounds.max_int16_weight
        self._initial_dtype = np.int16 if fits_int16 else np.float64
        self._variant = (
            train_epochs,
            type(self._rule),
            isinstance(x, SparseMatrix),
            hyperparameters.uses_batches,
            working.x.dtype,
            self._initial_dtype,
        )
        self._interpreted_step_count = self.steps_per_epoch * backend.count_interpreted_epochs(
            self._variant, self.steps_per_epoch * self._work_per_step, hyperparameters.max_epochs
        )
        max_abs_update = working.learning_rate * working.max_abs_input
        if not max(max_abs_update, max_abs_weight) < self._bounds.max_float_weight:
            raise WeightOverflowError(step=1)

    def _choose_batch_size(self, x: Matrix) -> int:
        """A penalty visits every weight, so online training on sparse rows applies it for many at once."""
        hyperparameters = self.hyperparameters
        if hyperparameters.batch_size > 1 or not isinstance(x, SparseMatrix):
            return hyperparameters.batch_size
        interval = x.column_count / get_mean_row_length(x)
        if l2_step := float(hyperparameters.learning_rate * hyperparameters.l2):
            interval = min(interval, _MAX_DEFERRED_DECAY / l2_step)
        return max(1, int(interval))

    @override
    def create_state(self) -> LinearState:
        initial_weights = self._working.initial_weights
        weights, biases = initial_weights[:, :-1], initial_weights[:, -1].copy()
        max_abs_weight = compute_max_abs(weights)
        hyperparameters = self.hyperparameters
        dtype = self._initial_dtype
        max_abs_weight = max(max_abs_weight, self._bounds.compute_safe_weight_bound(dtype))
        averaged_unit_count = len(biases) if hyperparameters.track_average else 0
        batched_unit_count = len(biases) if hyperparameters.uses_batches else 0
        tracked_row_count = len(self._targets.values) if hyperparameters.track_row_coefficients else 0
        return LinearState(
            coefficients=np.zeros(len(biases)),
            weights=weights.astype(dtype, order=self._weight_order),
            biases=biases,
            step_weighted_update_sums=np.zeros((averaged_unit_count, initial_weights.shape[1])),
            row_coefficient_sums=np.zeros((tracked_row_count, len(biases))),
            batch_update_sums=np.zeros((batched_unit_count, initial_weights.shape[1])),
            max_abs_parameters=np.array([max_abs_weight, compute_max_abs(biases)]),
        )

    @override
    def train_until(
        self, state: LinearState, stop_step: int, max_updates: int = NO_LIMIT
    ) -> tuple[LinearState, FloatArray]:
        return self._train_units(state, stop_step, max_updates, self._targets)

    def _train_units(
        self,
        state: LinearState,
        stop_step: int,
        max_updates: int,
        targets: Targets,
        step_log: FloatArray = _NO_STEP_LOG,
    ) -> tuple[LinearState, FloatArray]:
        """Like train_until, but state and targets may hold only some of the units."""
        step, working, dtype = state.step_count, self._working, state.weights.dtype
        is_interpreted = step < self._interpreted_step_count
        if is_interpreted:
            stop_step = min(stop_step, self._interpreted_step_count)
        x = create_rows(working.x, np.dtype(np.int32 if dtype == np.int16 else np.float64))
        inputs = TrainingInputs(self._rule, x, targets, self._bias_input)
        weights = _copy_aligned(state.weights, self._weight_order)
        # The scores and the coefficients are only written, so they may start as any values.
        parameters = Parameters(weights, *map(_copy_aligned, [state.biases] * 3))
        monitor = self._create_monitor(state, max_updates)._replace(step_log=step_log, stop_step=stop_step)
        return self._run_loop(state, stop_step, inputs, parameters, monitor, is_interpreted)

    def _run_loop(
        self,
        state: LinearState,
        stop_step: int,
        inputs: TrainingInputs,
        parameters: Parameters,
        monitor: UpdateMonitor,
        is_interpreted: bool,
    ) -> tuple[LinearState, FloatArray]:
        step, batch = state.step_count, self._create_batch(state, inputs.rule.learning_rate)
        first_epoch = step // self.steps_per_epoch
        epoch_log = np.empty((stop_step // self.steps_per_epoch - first_epoch, LOG_COLUMN_COUNT))
        arguments = (
            inputs,
            parameters,
            self._create_order(step, inputs),
            monitor,
            batch,
            epoch_log,
            step,
            stop_step,
        )
        if is_interpreted:
            with np.errstate(over="ignore", invalid="ignore"):
                step = train_epochs(*arguments)
            backend.record_interpreted_work(self._variant, (step - state.step_count) * self._work_per_step)
        else:
            type_key = self._variant, parameters.weights.flags.c_contiguous, state.weights.dtype
            step = self.compiler.call_compiled(train_epochs, type_key, *arguments)
            backend.record_compiled_variant(self._variant)
        # The loop shuffled this thread's order buffer.
        self._order_cache.epoch = (step - 1) // self.steps_per_epoch
        new_state = self._build_state(
            step, parameters, monitor, batch.update_sums if batch else state.batch_update_sums
        )
        return new_state, epoch_log[: step // self.steps_per_epoch - first_epoch]

    def _create_batch(self, state: LinearState, learning_rate: float) -> Batch | None:
        hyperparameters = self.hyperparameters
        if not hyperparameters.uses_batches:
            return None
        l1_step, l2_step = learning_rate * hyperparameters.l1, learning_rate * hyperparameters.l2
        defers_updates = self._batch_size == hyperparameters.batch_size
        return Batch(self._batch_size, l1_step, l2_step, state.batch_update_sums.copy(), defers_updates)

    def _create_monitor(self, state: LinearState, max_updates: int) -> UpdateMonitor:
        return UpdateMonitor(
            counters=np.array([0, state.update_count, state.epoch_update_count, state.epoch_error_count]),
            epoch_loss=np.array([state.epoch_loss]),
            row_coefficient_sums=state.row_coefficient_sums.copy(),
            step_weighted_update_sums=state.step_weighted_update_sums.copy(),
            max_abs_parameters=state.max_abs_parameters.copy(),
            unit_weight_bounds=np.full(len(state.biases), np.inf),
            step_log=_NO_STEP_LOG,
            stop_step=0,
            learning_rate=self._working.learning_rate,
            max_abs_input=self._working.max_abs_input,
            max_abs_weight=self._bounds.get_max_weight(state.weights.dtype),
            max_updates=max_updates,
        )

    def _create_order(self, step: int, inputs: TrainingInputs) -> EpochOrder:
        epoch, position = divmod(step, self.steps_per_epoch)
        rows = self.get_epoch_order(epoch) if position else self._get_order_buffer()
        byte_count, prefetch_distance = self._working.x.nbytes, 0
        # The CPU predicts sequential reads by itself, and holds a small x in its cache.
        if self._seed != NO_SHUFFLE and byte_count > _CPU_CACHE_BYTES:
            row_bytes = byte_count / len(self._working.x)
            prefetch_distance = next(distance for size, distance in _PREFETCH_DISTANCES if row_bytes <= size)
            if isinstance(inputs.x, SparseRows):
                prefetch_distance = min(prefetch_distance, _MAX_SPARSE_PREFETCH_DISTANCE)
        return EpochOrder(rows, self._rows, self._seed, inputs.x, inputs.targets.values, prefetch_distance)

    def _build_state(
        self, step: int, parameters: Parameters, monitor: UpdateMonitor, batch_update_sums: Array
    ) -> LinearState:
        max_abs_weight, max_abs_bias = monitor.max_abs_parameters
        if not (
            max_abs_weight <= self._bounds.max_float_weight and max_abs_bias <= self._bounds.max_float_bias
        ):
            raise WeightOverflowError(step)
        _, update_count, epoch_update_count, epoch_error_count = monitor.counters.tolist()
        state = LinearState(
            step_count=step,
            update_count=update_count,
            epoch_update_count=epoch_update_count,
            epoch_error_count=epoch_error_count,
            epoch_loss=float(monitor.epoch_loss[0]),
            coefficients=parameters.coefficients / monitor.learning_rate,
            weights=parameters.weights,
            biases=parameters.biases,
            step_weighted_update_sums=monitor.step_weighted_update_sums,
            row_coefficient_sums=monitor.row_coefficient_sums,
            batch_update_sums=batch_update_sums,
            max_abs_parameters=monitor.max_abs_parameters,
        )
        if max_abs_weight > monitor.max_abs_weight:
            # The weights are about to outgrow int16.
            max_abs_weight = max(max_abs_weight, self._bounds.compute_safe_weight_bound(np.float64))
            max_abs_parameters = np.array([max_abs_weight, max_abs_bias])
            return replace(
                state, weights=state.weights.astype(np.float64), max_abs_parameters=max_abs_parameters
            )
        return state

    @override
    def get_slice_length(self, step: int) -> int:
        if step < self._interpreted_step_count:
            return max(1, _INTERPRETED_SLICE_WORK // self._work_per_step)
        # Each slice copies the state, which must not take longer than the training on sparse rows does.
        work = max(_COMPILED_SLICE_WORK, _MIN_SLICE_WORK_PER_WEIGHT * self._working.initial_weights.size)
        return max(1, work // (self._work_per_step + _COMPILED_STEP_OVERHEAD))

    @override
    def build_model(self, state: LinearState, averaged: bool = False) -> LinearModel:
        averaged_steps = state.step_count if averaged else 0
        max_abs_weight, max_abs_bias = state.max_abs_parameters
        is_exact = self._bounds.are_scores_exact(max_abs_weight, max_abs_bias, self._targets.is_joint)
        if is_exact and self._bounds.is_average_exact(max_abs_weight, averaged_steps):
            weights = self._build_exact_weights(state, averaged_steps)
        else:
            weights = self._build_float_weights(state, averaged_steps)
        return LinearModel(weights=weights, output_coding=self.output_coding)

    @override
    def compute_row_coefficients(self, state: LinearState) -> Array:
        if self._working.fixed_point_unit is None:
            return state.row_coefficient_sums
        return np.asarray(to_python_integers(state.row_coefficient_sums) * self._working.fixed_point_unit)

    def _get_column_rates(self) -> FloatArray:
        """Return the learning rate of each weight, and last that of the bias."""
        rates = np.full(self._working.x.shape[1] + 1, self._working.learning_rate)
        rates[-1] *= self._bias_input
        return rates

    def _build_exact_weights(self, state: LinearState, averaged_steps: int) -> WeightMatrix:
        values, factor = np.column_stack([state.weights, state.biases]), self._working.score_unit
        denominator, rates = self._working.input_denominator, self._get_column_rates()
        max_abs_sum = compute_max_abs(values) * max(1, averaged_steps)
        if averaged_steps:
            max_abs_sum += compute_max_abs(state.step_weighted_update_sums) * compute_max_abs(rates)
        # Arithmetic on Python integers would take longer than training a wide model does.
        fits_int64 = (
            max(
                int(max_abs_sum + 1) * denominator * factor.numerator,
                factor.denominator * max(1, averaged_steps),
            )
            < _INT64_BOUND
        )

        def to_integers(array: Array) -> Array:
            return array.astype(np.int64) if fits_int64 else to_python_integers(array)

        values = to_integers(values)
        if averaged_steps:
            # The sum of the weights over all steps is steps * weights - sum(step * update).
            values = values * averaged_steps - to_integers(state.step_weighted_update_sums) * to_integers(
                rates
            )
            factor /= averaged_steps
        values[:, :-1] *= denominator
        divisor = math.gcd(factor.denominator, int(np.gcd.reduce(values, axis=None)))
        return WeightMatrix(
            (values // divisor * factor.numerator).astype(object), factor.denominator // divisor
        )

    def _build_float_weights(self, state: LinearState, averaged_steps: int) -> WeightMatrix:
        values = np.column_stack([state.weights, state.biases])
        with np.errstate(over="ignore", invalid="ignore"):
            if averaged_steps:
                values -= state.step_weighted_update_sums / averaged_steps * self._get_column_rates()
            values[:, :-1] *= self._working.input_denominator
            values *= float(self._working.score_unit)
        if not np.isfinite(values).all():
            raise WeightOverflowError(state.step_count)
        return WeightMatrix(values)


def _copy_aligned(array: Array, order: Literal["C", "F"] = "C") -> Array:
    """Return a copy that starts on a cache line. That is faster, and no two threads then share a line."""
    buffer = np.empty(array.nbytes + _CACHE_LINE_BYTES, np.uint8)
    offset = -buffer.ctypes.data % _CACHE_LINE_BYTES
    aligned: Array = np.ndarray(array.shape, array.dtype, buffer, offset, order=order)
    aligned[...] = array
    return aligned
