"""Marks a filled table. Each step is one mark, and is judged from the student's own previous weights."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from perceptron_tui.explain.mistakes import MistakeCause
from perceptron_tui.explain.trace_table import Cell, TraceColumn, TraceRole
from perceptron_tui.lessons.exercises.answer_table import is_matching, parse_answer
from perceptron_tui.lessons.exercises.calculation import CalculationState, Calculator, WorkedStep
from perceptron_tui.lessons.exercises.mistakes import Answers, MistakeFinder
from perceptron_tui.lessons.exercises.problem import Problem

# Students leave these blank where nothing changes.
_OPTIONAL_ROLES = {TraceRole.ALPHA, TraceRole.WEIGHT, TraceRole.DELTA, TraceRole.UPDATED_UNIT}


@dataclass(frozen=True)
class Mistake:
    """The first wrong cell of a step. `step` counts from 1, and `actual` is None for a blank cell."""

    step: int
    column: str
    expected: Cell
    actual: Fraction | str | None
    cause: MistakeCause


@dataclass(frozen=True)
class Grade:
    step_count: int
    mistakes: tuple[Mistake, ...]

    @property
    def mark_count(self) -> int:
        return self.step_count - len(self.mistakes)

    @property
    def score(self) -> float:
        return self.mark_count / self.step_count


class Grader:
    def __init__(self, problem: Problem, tolerance: Fraction) -> None:
        self._problem = problem
        self._tolerance = tolerance
        self._calculator = Calculator(problem)
        self._columns = {
            index: column
            for index, column in enumerate(problem.table.columns)
            if column.role is not TraceRole.GIVEN
        }
        self._key_states = [self._calculator.create_state()]
        for record in problem.records:
            self._key_states.append(self._calculator.compute_step(record, self._key_states[-1]).after)

    def grade_rows(self, rows: list[list[str]]) -> Grade:
        """rows has the text of each cell of each step."""
        answered_steps = [
            step for step, row in enumerate(rows, 1) if any(row[index] for index in self._columns)
        ]
        # A step may continue from the previous row as written, or as it should have been: a student who
        # rounded or miscopied a weight still has its exact value.
        written_state = exact_state = self._key_states[0]
        stale_state, last_update_step = None, 0
        mistakes = []
        for record, texts in zip(self._problem.records, rows, strict=True):
            if record.step > max(answered_steps, default=0) and self._has_converged(
                record.step, last_update_step
            ):
                break
            states = dict.fromkeys([exact_state, written_state, self._key_states[record.step - 1]])
            steps = {state: self._calculator.compute_step(record, state) for state in states}
            step = next(
                (step for step in steps.values() if self._find_incorrect_column(step, texts) is None), None
            )
            if step is None:
                step = steps[written_state]
                mistakes.append(self._describe_mistake(step, texts, stale_state))
            answers = self._parse_answers(step, texts)
            numbers = {column: value for column, value in answers.items() if not isinstance(value, str)}
            new_state = self._calculator.apply_answers(step, numbers)
            if _has_changed(written_state, new_state) or not answers:
                stale_state, last_update_step = written_state, record.step
            written_state, exact_state = new_state, step.after
        return Grade(len(rows), tuple(mistakes))

    def _has_converged(self, step: int, last_update_step: int) -> bool:
        """Return whether a student's own run ended before step, with a whole epoch that changed nothing."""
        epoch_length = self._problem.run.steps_per_epoch
        return (step - 1) // epoch_length > -(-last_update_step // epoch_length)

    def _parse_answers(self, step: WorkedStep, texts: list[str]) -> Answers:
        answers: dict[TraceColumn, Fraction | str] = {
            column: parse_answer(texts[index], step.cells[index])
            for index, column in self._columns.items()
            if texts[index]
        }
        if not answers:
            return answers
        for index, column in self._columns.items():
            if column.role not in _OPTIONAL_ROLES or column in answers:
                continue
            if isinstance(step.cells[index], str):
                answers[column] = ""
            elif column.role is TraceRole.DELTA:
                answers[column] = Fraction(0)
            else:
                answers[column] = self._calculator.get_value(step.before, column)
        return answers

    def _find_incorrect_column(self, step: WorkedStep, texts: list[str]) -> int | None:
        answers = self._parse_answers(step, texts)
        for index, column in self._columns.items():
            if column not in answers or not is_matching(answers[column], step.cells[index], self._tolerance):
                return index
        return None

    def _describe_mistake(
        self, step: WorkedStep, texts: list[str], stale_state: CalculationState | None
    ) -> Mistake:
        index, answers = self._find_incorrect_column(step, texts), self._parse_answers(step, texts)
        assert index is not None
        column = self._columns[index]
        cause = MistakeFinder(self._calculator, step, stale_state, self._tolerance).find_cause(
            column, answers
        )
        actual = answers[column] if texts[index] else None
        return Mistake(step.record.step, column.title, step.cells[index], actual, cause)


def _has_changed(before: CalculationState, after: CalculationState) -> bool:
    return not (np.array_equal(before.weights, after.weights) and np.array_equal(before.alphas, after.alphas))
