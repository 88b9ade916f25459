"""References to the rows of a dataset, numbered as in every other message."""

from collections.abc import Sequence

from perceptron_tui.core.arrays import IntArray
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.matrices import Matrix, are_matrices_equal
from perceptron_tui.core.text import format_list

MAX_LISTED_ROWS = 24


def format_row_numbers(dataset: Dataset, rows: IntArray | Sequence[int]) -> str:
    return format_list(map(str, dataset.get_row_numbers(rows).tolist()), MAX_LISTED_ROWS)


def describe_identical_rows(dataset: Dataset, rows: Sequence[int]) -> str:
    """Describe rows that have different labels but the same inputs, and say what made them the same."""
    conditions = []
    if not _are_rows_equal(dataset.x[list(rows)]):
        has_text = dataset.schema.text_indices
        conditions.append("texts are reduced to word counts" if has_text else "missing values are filled")
    if dataset.unused_x is not None and not _are_rows_equal(dataset.unused_x[list(rows)]):
        conditions.append("the unused columns are left out")
    numbers = format_row_numbers(dataset, rows)
    if conditions:
        return (
            f"Rows {numbers} have different labels, and are identical only after {' and '.join(conditions)}."
        )
    return f"Rows {numbers} are identical samples with different labels."


def _are_rows_equal(x: Matrix) -> bool:
    return all(are_matrices_equal(x[[row]], x[[0]]) for row in range(1, len(x)))
