"""The dual form of a run, as a table."""

from perceptron_tui.core.learning.learner import LearnerState
from perceptron_tui.core.text import escape_control_characters
from perceptron_tui.core.training.dual import compute_alphas, compute_gram_matrix
from perceptron_tui.core.training.run import TrainingRun
from perceptron_tui.explain.formatting import format_number


class DualTable:
    """One row for each training row: its number, each unit's α, and its row of the Gram matrix G."""

    def __init__(self, run: TrainingRun) -> None:
        self.run = run
        rows, unit_names = run.data.train_rows, run.data.output_coding.unit_names
        self._row_numbers = [str(run.dataset.get_row_number(row)) for row in rows.tolist()]
        self._gram_matrix = compute_gram_matrix(run, rows, rows)
        alpha_titles = [f"{escape_control_characters(name)}: α" for name in unit_names]
        self.leading_titles = ["row", *(alpha_titles if len(unit_names) > 1 else ["α"])]
        self.header = [*self.leading_titles, *(f"G{number}" for number in self._row_numbers)]

    def list_leading_cells(self, state: LearnerState) -> list[list[str]]:
        """Return the cells of each row under leading_titles."""
        alphas = compute_alphas(self.run, state, self.run.data.train_rows).T.tolist()
        return [
            [number, *map(format_number, row)] for number, row in zip(self._row_numbers, alphas, strict=True)
        ]

    def format_gram_value(self, row: int, column: int) -> str:
        return format_number(self._gram_matrix[row, column])
