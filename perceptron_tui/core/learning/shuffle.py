"""The order of the samples in an epoch. It depends only on the seed and the epoch, which allows replay."""

from typing import NamedTuple

from perceptron_tui.core.arrays import Array
from perceptron_tui.core.learning.rows import Rows

NO_SHUFFLE = -1

# The linear congruential generator (LCG) of POSIX drand48, and the constants that advance it by two steps.
_MASK = 2**48 - 1
_MULTIPLIER, _INCREMENT = 25214903917, 11
_DOUBLE_MULTIPLIER, _DOUBLE_INCREMENT = _MULTIPLIER**2 & _MASK, _INCREMENT * (_MULTIPLIER + 1)


def shuffle_rows(out: Array, rows: Array, seed: int, epoch: int) -> None:
    """Write a permutation of rows to out, by the inside-out Fisher-Yates shuffle."""
    state = seed
    for salt in (1, epoch, 2, 3):
        state = (((state ^ (state >> 23)) + salt) * _MULTIPLIER) & _MASK
    next_state = (((state * _MULTIPLIER) & _MASK) + _INCREMENT) & _MASK
    for index in range(len(rows)):
        # Interleave two LCG streams, each advancing by two steps, to shorten the loop-carried dependency.
        state, next_state = next_state, (((state * _DOUBLE_MULTIPLIER) & _MASK) + _DOUBLE_INCREMENT) & _MASK
        swap_index = ((state >> 16) * (index + 1)) >> 32
        out[index] = out[swap_index]
        out[swap_index] = rows[index]


def prefetch_sample(x: Rows, targets: Array, row: int) -> None:
    """Hint that a sample will be read soon. It does nothing here; jit.py compiles it to CPU prefetches."""


class EpochOrder(NamedTuple):
    rows: Array  # the training rows in the current epoch's order
    unshuffled_rows: Array
    seed: int  # NO_SHUFFLE for file order
    x: Rows
    targets: Array
    prefetch_distance: int  # in samples; 0 disables prefetching

    def get_row(self, position: int) -> int:
        if self.prefetch_distance and position + self.prefetch_distance < len(self.rows):
            prefetch_sample(self.x, self.targets, self.rows[position + self.prefetch_distance])
        row: int = self.rows[position]
        return row
