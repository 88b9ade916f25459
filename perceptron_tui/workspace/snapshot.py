"""The immutable state of a run at one step, which playback publishes to the screens."""

from dataclasses import dataclass
from functools import cached_property

from perceptron_tui.core.learning.learner import LearnerState
from perceptron_tui.core.models.model import Model
from perceptron_tui.core.training.result import TrainingResult
from perceptron_tui.core.training.run import TrainingRun
from perceptron_tui.core.training.steps import StepRecord, build_step_record


@dataclass(frozen=True, eq=False)
class TrainingSnapshot:
    """`previous_state` is one step before `state`. `steps_per_second` is measured, and 0 while paused."""

    result: TrainingResult
    state: LearnerState
    previous_state: LearnerState | None
    is_playing: bool = False
    steps_per_second: float = 0.0

    @property
    def run(self) -> TrainingRun:
        return self.result.run

    @property
    def step(self) -> int:
        return self.result.step

    @property
    def update_count(self) -> int:
        return self.state.update_count

    @property
    def is_finished(self) -> bool:
        return self.result.is_finished

    @cached_property
    def current_model(self) -> Model:
        """The model of the current weights, which may differ from the weights that the run would select."""
        return self.run.build_current_model(self.state)

    @cached_property
    def latest_step(self) -> StepRecord | None:
        if self.previous_state is None:
            return None
        after = self.current_model
        before = (
            self.run.build_current_model(self.previous_state)
            if self.run.learner.may_change_weights(self.state)
            else after
        )
        return build_step_record(self.run, self.state, before, after)

    @property
    def epoch_accuracy(self) -> float | None:
        """The fraction of this epoch's samples so far that were classified correctly before their update."""
        if not self.step:
            return None
        steps_in_epoch = self.step % self.run.steps_per_epoch
        if steps_in_epoch:
            return 1 - self.state.epoch_error_count / steps_in_epoch
        _, accuracies = self.run.get_history(self.result.epoch_count, last=1)
        return float(accuracies[0])

    @property
    def remaining_seconds(self) -> float | None:
        """The time until the epoch limit, at the measured speed."""
        if not self.steps_per_second:
            return None
        return self.run.learner.estimate_remaining_steps(self.state) / self.steps_per_second

    def precompute_properties(self) -> None:
        """Compute the cached properties that screens read, so that the app's thread does not have to."""
        step = self.latest_step
        _ = self.current_model.input_weights, self.result.model.input_weights, step and step.scores
