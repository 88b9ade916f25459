"""What a dataset's test rows and folds are drawn from."""

from dataclasses import dataclass

from perceptron_tui.core.arrays import IntArray


@dataclass(frozen=True, eq=False)
class SplitBasis:
    """The labelled rows of a dataset before it was edited. Splitting these keeps each row in its fold.

    `table` is (rows, 3) int64: each row's id, a code for its label, and the index of the first identical row.
    """

    table: IntArray

    @property
    def row_ids(self) -> IntArray:
        return self.table[:, 0]

    @property
    def strata(self) -> IntArray:
        return self.table[:, 1]

    @property
    def first_occurrences(self) -> IntArray:
        return self.table[:, 2]
