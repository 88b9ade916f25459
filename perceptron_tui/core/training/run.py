"""One training run. It advances in short slices, and can reproduce any step that it has passed."""

import time
from collections import deque
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from perceptron_tui.core.arrays import FloatArray, IntArray, compute_max_abs
from perceptron_tui.core.config.fields import TrainingConfig
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.enums import Algorithm, WeightSelection
from perceptron_tui.core.errors import DivergenceError, InputError, Parameter, WeightOverflowError
from perceptron_tui.core.learning.backend import Compiler
from perceptron_tui.core.learning.epochs import (
    LOG_COLUMN_COUNT,
    LOG_ERROR_COUNT,
    LOG_FINGERPRINT,
    LOG_LOSS,
    LOG_UPDATE_COUNT,
)
from perceptron_tui.core.learning.learner import NO_LIMIT, Learner, LearnerState
from perceptron_tui.core.learning.selection import PocketSelector, VoteCollector
from perceptron_tui.core.models.model import Model
from perceptron_tui.core.models.voted import VotedModel
from perceptron_tui.core.training.checkpoints import CheckpointStore
from perceptron_tui.core.training.learner_factory import create_learner
from perceptron_tui.core.training.prepared_data import prepare_data
from perceptron_tui.core.training.selectors import create_pocket_selector, create_vote_collector
from perceptron_tui.core.training.stopping import StopReason, find_cycle
from perceptron_tui.core.training.tuning import tune_data

# A mean squared error this many times that of the initial weights never recovers within float64's precision.
_MAX_LOSS_GROWTH = 1e12
_SPEED_WINDOW_SLICES = 20


class EpochHistory(NamedTuple):
    update_counts: IntArray
    accuracies: FloatArray  # the fraction of samples predicted correctly when they were presented


class TrainingRun:
    """A step presents one sample. One thread may advance the run while others read its earlier steps.

    `config` is as given, and `resolved_config` has every automatic value filled in. `stop_reason` is None
    until the run ends. After a cycle, the last epoch ended on the same weights as epoch `repeated_epoch`.
    `seconds` is the time spent preparing and training, without compilation.
    """

    def __init__(self, dataset: Dataset, config: TrainingConfig) -> None:
        if config.refine and dataset.ground_truth is None:
            raise InputError(t"{Parameter('refine')}: this data has no true rule to check the model against")
        start_time = time.perf_counter()
        self.dataset = dataset
        self.config = config
        self._compiler = compiler = Compiler()
        self.data = tune_data(prepare_data(dataset, config), compiler)
        self.resolved_config = self.data.config
        if self.resolved_config.uses_kernel:
            self.resolved_config = replace(self.data.config, kernel_gamma=self.learner.hyperparameters.gamma)
        self.steps_per_epoch = self.learner.steps_per_epoch
        self.max_steps = self.resolved_config.max_epochs * self.steps_per_epoch
        self.stop_reason: StopReason | None = None
        self.repeated_epoch = 0
        self._checkpoints = CheckpointStore(self.learner.create_state())
        self._epoch_log = np.empty((0, LOG_COLUMN_COUNT))
        self._selector = self._create_selector()
        self.seconds = time.perf_counter() - start_time - compiler.seconds
        self._recent_progress = deque([(0, self.seconds)], _SPEED_WINDOW_SLICES)

    @cached_property
    def learner(self) -> Learner[Any]:
        return create_learner(self.data, self._compiler)

    def release_inputs(self) -> None:
        """Free the preprocessed matrix. It and the learner are built again, identically, when next used."""
        vars(self).pop("learner", None)
        self.data.inputs.clear()

    def _create_selector(self) -> PocketSelector | VoteCollector | None:
        selector: PocketSelector | VoteCollector
        match self.resolved_config.weight_selection:
            case WeightSelection.POCKET:
                selector = create_pocket_selector(self.data, self.learner, self.build_current_model)
            case WeightSelection.VOTED:
                selector = create_vote_collector(self.data, self.learner)
            case _:
                return None
        selector.observe_state(self.latest_state)
        return selector

    @property
    def latest_state(self) -> LearnerState:
        return self._checkpoints.latest_state

    @property
    def step_count(self) -> int:
        return self.latest_state.step_count

    @property
    def epoch_count(self) -> int:
        """The number of completed epochs."""
        return self.step_count // self.steps_per_epoch

    def get_history(self, epoch_count: int | None = None, last: int = 0) -> EpochHistory:
        """Return the history of the first epoch_count epochs (default: all), or only the last few of them."""
        log = self._epoch_log[: self.epoch_count if epoch_count is None else epoch_count][-last:]
        accuracies = 1 - log[:, LOG_ERROR_COUNT] / self.steps_per_epoch
        return EpochHistory(log[:, LOG_UPDATE_COUNT].astype(np.int64), accuracies)

    @property
    def tracks_loss(self) -> bool:
        return self.resolved_config.algorithm is Algorithm.DELTA or bool(self.config.hidden_sizes)

    def get_squared_errors(self, epoch_count: int | None = None) -> FloatArray | None:
        """Return each epoch's mean squared error as its samples were presented, if the run tracks_loss."""
        log = self._epoch_log[: self.epoch_count if epoch_count is None else epoch_count]
        return log[:, LOG_LOSS] / self.steps_per_epoch if self.tracks_loss else None

    def train_slice(self, stop_step: int = NO_LIMIT, max_updates: int = NO_LIMIT) -> None:
        """Train for about 10 ms, but not past stop_step or past a total of max_updates updates."""
        start_time = time.perf_counter() - self._compiler.seconds
        state = self.latest_state
        stop_step = min(
            stop_step, self.max_steps, state.step_count + self.learner.get_slice_length(state.step_count)
        )
        if self._selector:
            stop_step, max_updates = self._selector.narrow_limits(state, stop_step, max_updates)
        train_until = self._train_checking_divergence if self.tracks_loss else self.learner.train_until
        state, new_epochs = train_until(state, stop_step, max_updates)
        stop_reason = None
        if len(new_epochs):
            state, stop_reason = self._record_epochs(state, new_epochs)
        if not stop_reason and self.learner.is_model_full(state):
            stop_reason = StopReason.MODEL_FULL
        if self._selector:
            self._selector.observe_state(state)
        self._checkpoints.add_state(state)
        self.stop_reason = stop_reason
        self.seconds += time.perf_counter() - self._compiler.seconds - start_time
        self._recent_progress.append((self.step_count, self.seconds))

    @property
    def recent_steps_per_second(self) -> float:
        """The speed of the latest slices. At least one must have been trained."""
        (first_step, first_seconds), (last_step, last_seconds) = (
            self._recent_progress[0],
            self._recent_progress[-1],
        )
        return (last_step - first_step) / (last_seconds - first_seconds)

    def _train_checking_divergence(
        self, state: LearnerState, stop_step: int, max_updates: int
    ) -> tuple[LearnerState, FloatArray]:
        learning_rate, epoch_count = self.resolved_config.learning_rate, self.epoch_count
        try:
            state, new_epochs = self.learner.train_until(state, stop_step, max_updates)
        except WeightOverflowError as error:
            raise DivergenceError(
                learning_rate, ((error.step or 1) - 1) // self.steps_per_epoch + 1
            ) from None
        mean_losses = np.append(new_epochs[:, LOG_LOSS], state.epoch_loss) / self.steps_per_epoch
        # The first test spares a stable run the pass over the data that _max_loss takes.
        if not (mean_losses <= _MAX_LOSS_GROWTH).all():
            is_stable = mean_losses <= self._max_loss
            if not is_stable.all():
                raise DivergenceError(learning_rate, epoch_count + int(is_stable.argmin()) + 1)
        return state, new_epochs

    @cached_property
    def _max_loss(self) -> float:
        scores = self.learner.build_model(self.get_state(0)).decision_function(self.data.x)
        max_abs_score = max(1.0, compute_max_abs(scores))
        return _MAX_LOSS_GROWTH * max_abs_score * max_abs_score

    def _record_epochs(
        self, state: LearnerState, new_epochs: FloatArray
    ) -> tuple[LearnerState, StopReason | None]:
        """Append to the epoch log. Return the state to continue from, and the reason to stop, if any."""
        old_count, new_count = self.epoch_count, self.epoch_count + len(new_epochs)
        if new_count > len(self._epoch_log):
            self._epoch_log = np.resize(self._epoch_log, (2 * new_count, LOG_COLUMN_COUNT))
        self._epoch_log[old_count:new_count] = new_epochs
        # A penalty keeps changing the weights, so an epoch without an update proves nothing.
        if new_epochs[-1, LOG_UPDATE_COUNT] == 0 and not self.resolved_config.has_penalty:
            return state, StopReason.CONVERGED
        fingerprints = self._epoch_log[:new_count, LOG_FINGERPRINT]
        if cycle := find_cycle(
            fingerprints, old_count, lambda count: self.get_state(count * self.steps_per_epoch)
        ):
            self.repeated_epoch = cycle.repeated_epoch
            return cycle.state, StopReason.CYCLE
        return state, StopReason.EPOCH_LIMIT if state.step_count == self.max_steps else None

    def train_to_end(self) -> Self:
        while not self.stop_reason:
            self.train_slice()
        return self

    def get_state(self, step: int) -> LearnerState:
        """Return the state after this many steps."""
        return self._checkpoints.get_state(self.learner, step)

    def find_update_step(self, update_count: int) -> int:
        """Return the number of steps that reach update_count updates, or all steps if the run has fewer."""
        return self._checkpoints.find_update_step(self.learner, update_count)

    def get_row(self, step: int) -> int:
        """Return the dataset row that is presented at this zero-based step."""
        epoch, position = divmod(step, self.steps_per_epoch)
        return int(self.learner.get_epoch_order(epoch)[position])

    def get_weight_selection(self, step: int) -> WeightSelection:
        """Return which weights become the model if training ends after this many steps. It is never AUTO."""
        if self.resolved_config.weight_selection is not WeightSelection.AUTO:
            return self.resolved_config.weight_selection
        has_converged = self.stop_reason is StopReason.CONVERGED and step == self.step_count
        return WeightSelection.LAST if has_converged else WeightSelection.AVERAGE

    def build_current_model(self, state: LearnerState, averaged: bool = False) -> Model:
        """Return the model with the weights of state, or their average. The run need not select either."""
        return self.learner.build_model(state, averaged).with_preprocessing(
            self.data.pipeline, self.dataset.schema
        )

    def build_model(self, step: int | None = None) -> Model:
        """Return the model that the run yields if it ends after this many steps (default: all)."""
        step = self.step_count if step is None else step
        if isinstance(self._selector, PocketSelector):
            return self.build_current_model(self.get_state(self._selector.find_best_step(step)))
        if isinstance(self._selector, VoteCollector):
            model = VotedModel.from_voters(self._selector.list_voters(step), self.data.output_coding)
            return model.with_preprocessing(self.data.pipeline, self.dataset.schema)
        averaged = self.get_weight_selection(step) is WeightSelection.AVERAGE
        return self.build_current_model(self.get_state(step), averaged)
