"""Why a run stops, and the detection of cycles."""

from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from perceptron_tui.core.arrays import FloatArray
from perceptron_tui.core.learning.learner import LearnerState

# Equal fingerprints are confirmed by replaying both epochs. This bounds the cost of hash collisions.
_MAX_CYCLE_CANDIDATES = 4


class StopReason(StrEnum):
    """The values are the spellings in JSON and in saved files."""

    CONVERGED = "converged"
    CYCLE = "cycle"
    EPOCH_LIMIT = "limit"
    MODEL_FULL = "full"
    INTERRUPTED = "interrupted"


class Cycle(NamedTuple):
    """`state` ends the first epoch whose weights equal those after `repeated_epoch` epochs."""

    repeated_epoch: int
    state: LearnerState


def find_cycle(
    fingerprints: FloatArray, checked_count: int, get_state_after_epochs: Callable[[int], LearnerState]
) -> Cycle | None:
    """Find the first epoch, past the first checked_count, that ends on the weights of an earlier one."""
    # A run never leaves a cycle, so there is one only if the latest epoch is a repeat.
    if np.isnan(fingerprints[-1]) or not (fingerprints[:-1] == fingerprints[-1]).any():
        return None
    _, first_indices, inverse = np.unique(fingerprints, return_index=True, return_inverse=True)
    first_occurrences = first_indices[inverse]
    repeats = np.flatnonzero(first_occurrences < np.arange(len(fingerprints)))
    for index in repeats[repeats >= checked_count][:_MAX_CYCLE_CANDIDATES].tolist():
        repeated_epoch = int(first_occurrences[index]) + 1
        state = get_state_after_epochs(index + 1)
        if state.has_same_weights(get_state_after_epochs(repeated_epoch)):
            return Cycle(repeated_epoch, state)
    return None
