"""The learner of a multilayer perceptron: stochastic gradient descent on batches, in NumPy.

A step is one sample. The samples of a batch are scored with the same weights, and the sum of their updates
is applied at its last step. A batch is always computed whole, so a pause inside it changes no rounding.
"""

import math
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any, NamedTuple, override

import numpy as np

from perceptron_tui.core.arrays import Array, BoolArray, FloatArray, compute_max_abs
from perceptron_tui.core.decision import find_winners
from perceptron_tui.core.enums import Activation
from perceptron_tui.core.errors import DivergenceError
from perceptron_tui.core.learning.backpropagation import Backpropagation, shrink_weights, update_layer
from perceptron_tui.core.learning.blas import limit_blas_to_one_thread
from perceptron_tui.core.learning.epochs import LOG_COLUMN_COUNT
from perceptron_tui.core.learning.learner import NO_LIMIT, Learner, LearnerState
from perceptron_tui.core.learning.shuffle import NO_SHUFFLE
from perceptron_tui.core.matrices import Matrix, get_mean_row_length, take_rows
from perceptron_tui.core.models.mlp import MlpModel, compute_layer_scores, propagate_forward
from perceptron_tui.core.models.weights import WeightMatrix

# A larger network trains in float32, which is twice as fast.
_MAX_FLOAT64_PARAMETERS = 2_000
# A run has diverged once a weight is this many times the largest initial one, or 1.
_MAX_WEIGHT_GROWTH = 1_000
# Work is counted in multiplications of the forward pass. The overhead is that of NumPy calls.
_SLICE_WORK = 150_000_000
_BATCH_OVERHEAD = 1_500_000


@dataclass(frozen=True, eq=False, kw_only=True)
class MlpState(LearnerState):
    """Each of `layers` is (units, inputs + 1), with the biases last. `coefficients` is the output δ."""

    layers: tuple[Array, ...]

    @property
    @override
    def nbytes(self) -> int:
        return sum(layer.nbytes for layer in self.layers)


class _ForwardPass(NamedTuple):
    layer_inputs: list[Array]
    output_deltas: Array  # (samples, units); 0 for a sample within the tolerance
    is_update: BoolArray
    is_error: BoolArray
    squared_errors: Array  # (samples,), summed over the output units


class MlpLearner(Learner[MlpState]):
    @override
    def _prepare_inputs(self, x: Matrix) -> None:
        hyperparameters, coding = self.hyperparameters, self.output_coding
        self._x = x
        self._backpropagation = Backpropagation(hyperparameters.activation, hyperparameters.loss, coding)
        self._batch_size = min(hyperparameters.batch_size, self.steps_per_epoch)
        self._parameter_count = sum(layer.size for layer in hyperparameters.initial_layers)
        self._dtype = np.float64 if self._parameter_count <= _MAX_FLOAT64_PARAMETERS else np.float32
        # BLAS uses one thread for a small network anyway.
        self._limit_threads = nullcontext if self._dtype is np.float64 else limit_blas_to_one_thread
        targets = self._targets.values
        if self._targets.is_joint:
            targets = targets == np.arange(coding.unit_count)
        self._unit_targets = targets.astype(bool)
        self._max_abs_weight = _MAX_WEIGHT_GROWTH * max(
            1, *map(compute_max_abs, hyperparameters.initial_layers)
        )
        if hyperparameters.activation is Activation.STEP:
            # The perceptron rule is indifferent to the size of the weights.
            self._max_abs_weight = math.inf

    @override
    def create_state(self) -> MlpState:
        layers = tuple(layer.astype(self._dtype) for layer in self.hyperparameters.initial_layers)
        return MlpState(coefficients=np.zeros(self.output_coding.unit_count), layers=layers)

    @override
    def train_until(
        self, state: MlpState, stop_step: int, max_updates: int = NO_LIMIT
    ) -> tuple[MlpState, FloatArray]:
        layers = tuple(layer.copy() for layer in state.layers)
        step, update_count = state.step_count, state.update_count
        epoch_update_count, epoch_error_count = state.epoch_update_count, state.epoch_error_count
        epoch_loss = state.epoch_loss
        epoch_log: list[tuple[float, ...]] = []
        with np.errstate(all="ignore"), self._limit_threads():
            while True:
                epoch, position = divmod(step, self.steps_per_epoch)
                offset = position % self._batch_size
                rows = self.get_epoch_order(epoch)[position - offset :][: self._batch_size]
                forward_pass = self._propagate_batch(layers, rows)

                stop_offset = min(len(rows), offset + stop_step - step)
                update_offsets = offset + forward_pass.is_update[offset:stop_offset].nonzero()[0]
                if len(update_offsets) >= max_updates - update_count > 0:
                    update_offsets = update_offsets[: max_updates - update_count]
                    stop_offset = int(update_offsets[-1]) + 1
                if stop_offset == len(rows):
                    self._update_layers(layers, forward_pass, step)

                step += stop_offset - offset
                update_count += len(update_offsets)
                epoch_update_count += len(update_offsets)
                epoch_error_count += int(np.count_nonzero(forward_pass.is_error[offset:stop_offset]))
                epoch_loss += float(forward_pass.squared_errors[offset:stop_offset].sum())
                if step % self.steps_per_epoch == 0:
                    self._check_divergence(layers, step, self._max_abs_weight)
                    epoch_log.append((epoch_update_count, epoch_error_count, math.nan, epoch_loss))
                    has_converged = epoch_update_count == 0
                    epoch_update_count, epoch_error_count, epoch_loss = 0, 0, 0.0
                    if has_converged:
                        break
                if step >= stop_step or update_count >= max_updates:
                    break
        self._check_divergence(layers, step, math.inf)
        new_state = MlpState(
            step_count=step,
            update_count=update_count,
            epoch_update_count=epoch_update_count,
            epoch_error_count=epoch_error_count,
            epoch_loss=epoch_loss,
            coefficients=forward_pass.output_deltas[stop_offset - 1].astype(np.float64),
            layers=layers,
        )
        return new_state, np.array(epoch_log, dtype=np.float64).reshape(-1, LOG_COLUMN_COUNT)

    def _propagate_batch(self, layers: tuple[Array, ...], rows: Array) -> _ForwardPass:
        hyperparameters = self.hyperparameters
        x: Any = take_rows(self._x, rows).astype(self._dtype, copy=False)
        if scaler := hyperparameters.batch_scaler:
            # Unlike scaler.transform, this works in place and keeps float32.
            x -= scaler.mean_.astype(self._dtype)
            x *= (1 / scaler.scale_).astype(self._dtype)
        layer_inputs = propagate_forward(layers[:-1], hyperparameters.activation, x)
        scores = compute_layer_scores(layers[-1], layer_inputs[-1])
        outputs = self._backpropagation.compute_outputs(scores)
        targets = self._unit_targets.take(rows, axis=0)
        errors = np.abs(targets - outputs)
        # The negation makes a NaN output an update, so that it reaches the weights and is reported.
        is_update = ~(errors.max(axis=1) <= hyperparameters.tolerance)
        deltas = self._backpropagation.compute_output_deltas(outputs, targets) * is_update[:, None]
        if hyperparameters.sample_weights is not None:
            deltas *= hyperparameters.sample_weights.take(rows)[:, None]
        if self.output_coding.uses_argmax:
            is_error = ~targets[np.arange(len(rows)), find_winners(scores)]
        else:
            is_error = (self.output_coding.compute_activations(scores) != targets).any(axis=1)
        return _ForwardPass(layer_inputs, deltas, is_update, is_error, np.vecdot(errors, errors))

    def _update_layers(self, layers: tuple[Array, ...], forward_pass: _ForwardPass, step: int) -> None:
        hyperparameters, learning_rate = self.hyperparameters, self.get_learning_rate(step)
        layer_inputs, output_deltas, is_update, *_ = forward_pass
        # Late in a run most samples are within the tolerance, and leaving them out saves most of the work.
        indices = is_update.nonzero()[0]
        if not len(indices):
            return
        if len(indices) < len(is_update):
            layer_inputs = [take_rows(inputs, indices) for inputs in layer_inputs]
            output_deltas = output_deltas.take(indices, axis=0)
        deltas = self._backpropagation.propagate_deltas(layers, layer_inputs, output_deltas)
        batch_rate = learning_rate * len(is_update)
        for layer, inputs, layer_deltas in zip(layers, layer_inputs, deltas, strict=True):
            if hyperparameters.l2:
                layer[:, :-1] *= max(0, 1 - batch_rate * hyperparameters.l2)
            update_layer(layer, inputs, layer_deltas, learning_rate, hyperparameters.fit_bias)
            if hyperparameters.l1:
                shrink_weights(layer, batch_rate * hyperparameters.l1)

    def _check_divergence(self, layers: tuple[Array, ...], step: int, max_abs_weight: float) -> None:
        if not all(np.abs(layer).max() < max_abs_weight for layer in layers):
            raise DivergenceError(self.hyperparameters.learning_rate, (step - 1) // self.steps_per_epoch + 1)

    @override
    def get_learning_rate(self, step: int) -> float:
        hyperparameters = self.hyperparameters
        if not hyperparameters.decays_rate:
            return float(hyperparameters.learning_rate)
        batch_start = step - step % self.steps_per_epoch % self._batch_size
        progress = batch_start / (hyperparameters.max_epochs * self.steps_per_epoch)
        return float(hyperparameters.learning_rate) * (1 - progress)

    @override
    def get_epoch_order(self, epoch: int) -> Array:
        """Shuffle with NumPy, so that training a network never loads Numba."""
        order = self._get_order_buffer()
        if self._seed != NO_SHUFFLE and self._order_cache.epoch != epoch:
            order[:] = np.random.default_rng([self._seed, epoch]).permutation(self._rows)
            self._order_cache.epoch = epoch
        return order

    @property
    def _batch_work(self) -> int:
        """The multiplications of one forward pass."""
        first_unit_count = len(self.hyperparameters.initial_layers[0])
        skipped_weight_count = first_unit_count * (self._x.shape[1] - get_mean_row_length(self._x))
        return int(self._batch_size * (self._parameter_count - skipped_weight_count))

    @property
    @override
    def gains_from_threads(self) -> bool:
        return self._batch_work > _BATCH_OVERHEAD

    @override
    def get_slice_length(self, step: int) -> int:
        return self._batch_size * max(1, _SLICE_WORK // (self._batch_work + _BATCH_OVERHEAD))

    @override
    def build_model(self, state: MlpState, averaged: bool = False) -> MlpModel:
        if averaged:
            raise ValueError("the weights of a network cannot be averaged")
        layers = [layer.astype(np.float64) for layer in state.layers]
        if scaler := self.hyperparameters.batch_scaler:
            layers[0] = scaler.inverse_transform_weights(layers[0])
        *hidden_layers, output_layer = map(WeightMatrix, layers)
        return MlpModel(
            weights=output_layer,
            output_coding=self.output_coding,
            hidden_layers=tuple(hidden_layers),
            activation=self.hyperparameters.activation,
        )
