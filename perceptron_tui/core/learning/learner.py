"""The interface of a learner, and the parts that all learners share."""

import math
import threading
from abc import ABC, abstractmethod
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from perceptron_tui.core.arrays import Array, FloatArray, IntArray
from perceptron_tui.core.enums import Activation, Loss
from perceptron_tui.core.exact import Number
from perceptron_tui.core.learning.backend import Compiler
from perceptron_tui.core.learning.inputs import Targets
from perceptron_tui.core.learning.rule_traits import FIXED_STEP_RULES, UpdateRule
from perceptron_tui.core.learning.rules import PerceptronRule
from perceptron_tui.core.learning.shuffle import NO_SHUFFLE, shuffle_rows
from perceptron_tui.core.matrices import Matrix
from perceptron_tui.core.models.model import Model
from perceptron_tui.core.models.output_coding import OutputCoding
from perceptron_tui.core.preprocessing.scale import StandardScaler

NO_LIMIT = 2**62
_MAX_INTERPRETED_SHUFFLE_ROWS = 2000


@dataclass(frozen=True, eq=False, kw_only=True)
class Hyperparameters:
    """A learner's settings, in the units of its x. A learner ignores the fields of other kinds of learner."""

    rule_class: type[UpdateRule] = PerceptronRule
    learning_rate: Fraction = Fraction(1)
    margin: Fraction | None = None
    negative_target: int = -1
    max_epochs: int = 1000
    shuffle_seed: int | None = None
    # Whether x holds decimals as they were written, so that exact arithmetic on them is meaningful.
    allow_exact: bool = True
    sample_weights: FloatArray | None = None  # (samples,) factors of the coefficients
    # For LinearLearner. initial_weights is (units, inputs + 1), bias last, or None for zeros.
    initial_weights: Array | None = None
    fit_bias: bool = True
    track_average: bool = False
    track_row_coefficients: bool = False
    max_abs_input: float | None = None  # an upper bound on abs(x), if known; it saves a pass
    # For KernelLearner. A gamma of None is chosen from the data.
    degree: int = 1
    gamma: Fraction | None = None
    # For MlpLearner. Each initial layer is (units, inputs + 1), biases last, for the scaled inputs.
    initial_layers: tuple[FloatArray, ...] = ()
    batch_scaler: StandardScaler | None = None  # applied to each batch of x
    activation: Activation = Activation.TANH
    loss: Loss = Loss.CROSS_ENTROPY
    tolerance: float = 0.05
    decays_rate: bool = False
    # For LinearLearner and MlpLearner.
    batch_size: int = 1
    l1: Fraction = Fraction(0)
    l2: Fraction = Fraction(0)

    @property
    def has_fixed_step(self) -> bool:
        return self.rule_class in FIXED_STEP_RULES and self.sample_weights is None and not self.has_penalty

    @property
    def has_penalty(self) -> bool:
        return bool(self.l1 or self.l2)

    @property
    def uses_batches(self) -> bool:
        """Whether the weights change at the ends of batches, not on the samples that cause updates."""
        return self.batch_size > 1 or self.has_penalty

    def create_rule(self, learning_rate: Number, margin: Number | None) -> UpdateRule:
        """Instantiate rule_class with values in a learner's working units: floats, or fractions."""
        values = {
            "learning_rate": learning_rate,
            "margin": -math.inf if margin is None else margin,
            "negative_target": self.negative_target,
        }
        rule_class: Any = self.rule_class
        rule: UpdateRule = rule_class(*(values[name] for name in rule_class._fields))
        return rule


@dataclass(frozen=True, eq=False, kw_only=True)
class LearnerState:
    """An immutable snapshot of training after `step_count` samples. The epoch counts restart each epoch."""

    step_count: int = 0
    update_count: int = 0
    epoch_update_count: int = 0
    epoch_error_count: int = 0
    epoch_loss: float = 0.0
    # (units,): the coefficients of the latest sample, as multiples of the learning rate.
    coefficients: FloatArray

    @property
    def nbytes(self) -> int:
        return sum(value.nbytes for value in vars(self).values() if isinstance(value, np.ndarray))

    def has_same_weights(self, other: Any) -> bool:
        """Return whether training on the same samples from both states is known to take the same steps."""
        return self is other


class _OrderCache(threading.local):
    """The order of the epoch that the current thread last used."""

    def __init__(self) -> None:
        self.epoch: int | None = None
        self.rows: Array | None = None


class Learner[State: LearnerState](ABC):
    """Trains on `rows` of (samples, inputs) `x`, toward `targets` as encoded by `output_coding`.

    It is deterministic: from the same state it takes the same steps, on any thread. `hyperparameters` has
    any value that the learner chose from the data filled in.
    """

    def __init__(
        self,
        x: Matrix,
        targets: Array,
        rows: IntArray,
        output_coding: OutputCoding,
        hyperparameters: Hyperparameters,
        compiler: Compiler | None = None,
    ) -> None:
        self.output_coding = output_coding
        self.hyperparameters = hyperparameters
        self.compiler = compiler or Compiler()
        self.steps_per_epoch = len(rows)
        self._targets = Targets.from_output_coding(targets, output_coding, hyperparameters.sample_weights)
        self._rows = rows.astype(np.uint32)
        self._seed = NO_SHUFFLE if hyperparameters.shuffle_seed is None else hyperparameters.shuffle_seed
        self._order_cache = _OrderCache()
        self._interpreted_step_count = 0
        self._prepare_inputs(x)

    @abstractmethod
    def _prepare_inputs(self, x: Matrix) -> None:
        """Convert x to working units, and set _interpreted_step_count."""

    @abstractmethod
    def create_state(self) -> State:
        """Return the state before the first step."""

    @abstractmethod
    def train_until(
        self, state: State, stop_step: int, max_updates: int = NO_LIMIT
    ) -> tuple[State, FloatArray]:
        """Train from state toward stop_step, and return the new state and the log of the epochs completed.

        It takes at least one step and may stop early. It always stops when update_count reaches max_updates,
        and after an epoch with no update. The columns of the log are defined in epochs.py.
        """

    @abstractmethod
    def build_model(self, state: State, averaged: bool = False) -> Model:
        """Return the model of x with the weights of state, or with their average over all its steps."""

    @abstractmethod
    def get_slice_length(self, step: int) -> int:
        """Return how many steps, starting at step, take about 10 ms."""

    def estimate_remaining_steps(self, state: State) -> float:
        """Return the work that is left until the run's limit, in steps as costly as the latest one."""
        return self.hyperparameters.max_epochs * self.steps_per_epoch - state.step_count

    @property
    def gains_from_threads(self) -> bool:
        """Whether training mostly runs without the GIL, so that several runs are faster side by side."""
        return not self._interpreted_step_count

    def is_model_full(self, state: State) -> bool:
        """Return whether the model has reached its size limit, which ends the run."""
        return False

    def get_learning_rate(self, step: int) -> Number:
        """Return the learning rate of this zero-based step."""
        return self.hyperparameters.learning_rate

    def compute_row_coefficients(self, state: State) -> Array:
        """Return (samples, units): the sum of each row's coefficients, as fractions if they are exact."""
        raise NotImplementedError(f"{type(self).__name__} has no dual form")

    def may_change_weights(self, state: State) -> bool:
        """Return False only if the step that led to state left the weights as they were."""
        if not self.hyperparameters.uses_batches:
            return bool(state.coefficients.any())
        return state.step_count % self.steps_per_epoch % self.hyperparameters.batch_size == 0

    def get_epoch_order(self, epoch: int) -> Array:
        """Return the rows in the order of a zero-based epoch. This thread's next call may overwrite them."""
        order = self._get_order_buffer()
        if self._seed != NO_SHUFFLE and self._order_cache.epoch != epoch:
            is_interpreted = epoch * self.steps_per_epoch < self._interpreted_step_count
            if is_interpreted or self.steps_per_epoch < _MAX_INTERPRETED_SHUFFLE_ROWS:
                shuffle_rows(order, self._rows, self._seed, epoch)
            else:
                self.compiler.call_compiled(shuffle_rows, None, order, self._rows, self._seed, epoch)
            self._order_cache.epoch = epoch
        return order

    def _get_order_buffer(self) -> Array:
        if self._seed == NO_SHUFFLE:
            return self._rows
        if self._order_cache.rows is None:
            self._order_cache.rows = self._rows.copy()
        return self._order_cache.rows
