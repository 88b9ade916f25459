"""A bounded set of a run's states, from which any other state is replayed."""

from bisect import bisect_right
from operator import attrgetter
from typing import Any

from perceptron_tui.core.learning.learner import NO_LIMIT, Learner, LearnerState

MAX_CHECKPOINT_BYTES = 24_000_000
MAX_CHECKPOINTS = 1024
_MIN_CHECKPOINTS = 8
# The states of a model with millions of weights are limited to this size in all, or to two states.
_MAX_LARGE_STATE_BYTES = 200_000_000
_MAX_CACHED_STATES = 16
# The fraction of a slice before a replay's target at which an extra state is cached.
_BACKSTEP_SLICE_DIVISOR = 8

_get_step_count = attrgetter("step_count")


class CheckpointStore:
    """One thread may add states while others read: each list is replaced, never modified."""

    def __init__(self, initial_state: LearnerState) -> None:
        self.latest_state = initial_state
        self._checkpoints = [initial_state]
        self._cached_states: list[LearnerState] = []
        max_state_count = max(2, _MAX_LARGE_STATE_BYTES // initial_state.nbytes)
        capacity = max(_MIN_CHECKPOINTS, min(MAX_CHECKPOINTS, MAX_CHECKPOINT_BYTES // initial_state.nbytes))
        self._capacity = min(capacity, max_state_count)
        self._cache_capacity = min(_MAX_CACHED_STATES, max_state_count)
        self._min_interval = 1

    def add_state(self, state: LearnerState) -> None:
        """Record the run's newest state. When the store is full, every second checkpoint is dropped."""
        if state.step_count - self._checkpoints[-1].step_count >= self._min_interval:
            checkpoints = [*self._checkpoints, state]
            if len(checkpoints) > self._capacity:
                checkpoints = checkpoints[::2]
                self._min_interval = state.step_count // len(checkpoints)
            self._checkpoints = checkpoints
        self.latest_state = state

    def get_state(self, learner: Learner[Any], step: int) -> LearnerState:
        """Return the state after this many steps."""
        checkpoints = self._checkpoints
        checkpoint = checkpoints[bisect_right(checkpoints, step, key=_get_step_count) - 1]
        latest_state = self.latest_state
        candidates = (checkpoint, *self._cached_states, latest_state)
        state = max((state for state in candidates if state.step_count <= step), key=_get_step_count)
        if state is latest_state and state is not checkpoint:
            # Other threads ask for this step again after training has moved on, far from any checkpoint.
            self._cache_state(state)
        # Caching a state shortly before the target makes the next few backward steps immediate.
        for stop_step in (step - learner.get_slice_length(step) // _BACKSTEP_SLICE_DIVISOR, step):
            if stop_step > state.step_count:
                state = _replay_steps(learner, state, stop_step)
                self._cache_state(state)
        return state

    def _cache_state(self, state: LearnerState) -> None:
        others = [cached for cached in self._cached_states if cached is not state]
        self._cached_states = [*others, state][-self._cache_capacity :]

    def find_update_step(self, learner: Learner[Any], update_count: int) -> int:
        """Return the number of steps that reach update_count updates, or all steps if the run has fewer."""
        if update_count <= 0:
            return 0
        latest_state = self.latest_state
        candidates = (*self._checkpoints, *self._cached_states, latest_state)
        state = max((state for state in candidates if state.update_count < update_count), key=_get_step_count)
        return _replay_steps(learner, state, latest_state.step_count, update_count).step_count


def _replay_steps(
    learner: Learner[Any], state: LearnerState, stop_step: int, max_updates: int = NO_LIMIT
) -> LearnerState:
    while state.step_count < stop_step and state.update_count < max_updates:
        slice_stop = state.step_count + learner.get_slice_length(state.step_count)
        state, _ = learner.train_until(state, min(stop_step, slice_stop), max_updates)
    return state
