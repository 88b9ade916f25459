"""Policies that choose a model from the weights that a run passes through: the pocket, and the vote."""

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from operator import itemgetter

from perceptron_tui.core.learning.learner import LearnerState
from perceptron_tui.core.models.weights import WeightMatrix

# Counting errors takes a pass over the data. It is done after each of the first updates, within these
# limits, and after each epoch from then on.
_MAX_EVALUATIONS = 10_000
_MAX_EVALUATION_WORK = 2_000_000_000
# Every set of weights votes, within these limits. Later ones are sampled at growing intervals, so that the
# number of voters grows with the logarithm of the number of updates.
_MAX_CONSECUTIVE_VOTERS = 5_000
_MIN_CONSECUTIVE_VOTERS = 8
_MAX_CONSECUTIVE_VOTER_VALUES = 250_000
_MAX_VOTING_WORK = 200_000_000


@dataclass(frozen=True)
class ChangeCounter:
    """Counts the times that the weights may have changed: updates or, if `batch_size` is set, batches."""

    steps_per_epoch: int
    batch_size: int | None

    def count_changes(self, state: LearnerState) -> int:
        if self.batch_size is None:
            return state.update_count
        epoch, position = divmod(state.step_count, self.steps_per_epoch)
        return epoch * self._count_batches_per_epoch(self.batch_size) + position // self.batch_size

    def narrow_limits(self, change_count: int, stop_step: int, max_updates: int) -> tuple[int, int]:
        """Return stop_step and max_updates, reduced so that training stops after change_count changes."""
        if self.batch_size is None:
            return stop_step, min(max_updates, change_count)
        epoch, batch_count = divmod(change_count, self._count_batches_per_epoch(self.batch_size))
        return min(stop_step, epoch * self.steps_per_epoch + batch_count * self.batch_size), max_updates

    def _count_batches_per_epoch(self, batch_size: int) -> int:
        return -(-self.steps_per_epoch // batch_size)


class PocketSelector:
    """count_errors gives the training errors of a state, and takes about evaluation_work multiplications."""

    def __init__(
        self, count_errors: Callable[[LearnerState], int], counter: ChangeCounter, evaluation_work: int
    ) -> None:
        self._count_errors = count_errors
        self._counter = counter
        self._evaluated_change_limit = min(_MAX_EVALUATIONS, _MAX_EVALUATION_WORK // evaluation_work)
        self._min_error_count = counter.steps_per_epoch + 1
        self._last_evaluated_change_count = -1
        self._improvement_steps: list[int] = []

    def narrow_limits(self, state: LearnerState, stop_step: int, max_updates: int) -> tuple[int, int]:
        """Return stop_step and max_updates, reduced so that training stops at the next state to evaluate."""
        change_count, steps_per_epoch = self._counter.count_changes(state), self._counter.steps_per_epoch
        if change_count < self._evaluated_change_limit:
            stop_step, max_updates = self._counter.narrow_limits(change_count + 1, stop_step, max_updates)
        epoch_stop = (state.step_count // steps_per_epoch + 1) * steps_per_epoch
        return min(stop_step, epoch_stop), max_updates

    def observe_state(self, state: LearnerState) -> None:
        change_count = self._counter.count_changes(state)
        is_due = (
            change_count <= self._evaluated_change_limit
            or state.step_count % self._counter.steps_per_epoch == 0
        )
        if not is_due or change_count == self._last_evaluated_change_count:
            return
        self._last_evaluated_change_count = change_count
        error_count = self._count_errors(state)
        # Among error-free weights, the later ones are closer to the margin that the rule requires.
        if error_count < self._min_error_count or error_count == 0:
            self._min_error_count = error_count
            self._improvement_steps.append(state.step_count)

    def find_best_step(self, step: int) -> int:
        """Return the step, up to this one, at which the best weights were reached."""
        return self._improvement_steps[bisect_right(self._improvement_steps, step) - 1]


class VoteCollector:
    """build_weights gives the weights of a state, which has weight_count values."""

    def __init__(
        self, build_weights: Callable[[LearnerState], WeightMatrix], counter: ChangeCounter, weight_count: int
    ) -> None:
        self._build_weights = build_weights
        self._counter = counter
        max_voter_values = min(_MAX_CONSECUTIVE_VOTER_VALUES, _MAX_VOTING_WORK // counter.steps_per_epoch)
        self._consecutive_count = min(
            _MAX_CONSECUTIVE_VOTERS, max(_MIN_CONSECUTIVE_VOTERS, max_voter_values // weight_count)
        )
        self._next_change_count = 0
        self._voters: list[tuple[int, WeightMatrix]] = []

    def narrow_limits(self, state: LearnerState, stop_step: int, max_updates: int) -> tuple[int, int]:
        return self._counter.narrow_limits(self._next_change_count, stop_step, max_updates)

    def observe_state(self, state: LearnerState) -> None:
        change_count = self._counter.count_changes(state)
        if change_count >= self._next_change_count:
            self._voters.append((state.step_count, self._build_weights(state)))
            self._next_change_count = change_count + 1 + change_count // self._consecutive_count

    def list_voters(self, step: int) -> list[tuple[WeightMatrix, int]]:
        """Return each set of weights up to this step, with the number of steps that ended on it."""
        voters = self._voters[: bisect_right(self._voters, step, key=itemgetter(0))]
        first_steps = [*(max(1, first_step) for first_step, _ in voters), max(1, step) + 1]
        counts = [stop - start for start, stop in pairwise(first_steps)]
        return [(weights, count) for (_, weights), count in zip(voters, counts, strict=True) if count]
