"""Asks for each step of a problem, and responds to the answers. It has no user interface."""

from dataclasses import dataclass
from enum import Enum, auto

from perceptron_tui.core.errors import InputError
from perceptron_tui.core.exact import to_fraction
from perceptron_tui.core.models.output_coding import CodingKind
from perceptron_tui.core.training.steps import StepRecord
from perceptron_tui.explain import rule_statement
from perceptron_tui.explain.formatting import format_cell, format_number, format_vector
from perceptron_tui.explain.mistakes import CAUSE_DESCRIPTIONS, MistakeCause
from perceptron_tui.explain.rule_steps import list_unit_names
from perceptron_tui.explain.step import describe_net_input, describe_step, describe_unit_update
from perceptron_tui.explain.trace_table import Cell, TraceColumn, TraceRole
from perceptron_tui.formats.cells import get_boolean_value
from perceptron_tui.lessons.exercises.answer_table import is_matching
from perceptron_tui.lessons.exercises.calculation import CalculationState, Calculator
from perceptron_tui.lessons.exercises.mistakes import MistakeFinder
from perceptron_tui.lessons.exercises.problem import Problem
from perceptron_tui.lessons.exercises.questions import Question, QuestionKind, list_questions, parse_answers
from perceptron_tui.lessons.exercises.summary import PracticeSummary

_SOLUTION_WIDTH = 120


class FeedbackKind(Enum):
    """Successive wrong answers to one question get CAUSE, HINT and WORKING, which also moves on."""

    CORRECT = auto()
    CAUSE = auto()
    HINT = auto()
    WORKING = auto()


@dataclass(frozen=True)
class Feedback:
    kind: FeedbackKind
    text: str


class Practice:
    """`step_count` steps are complete, so the boundary to draw is that of the run after that many."""

    def __init__(self, problem: Problem, summary: PracticeSummary, step_count: int = 0) -> None:
        self.problem = problem
        self.summary = summary
        self.step_count = 0
        self._calculator = Calculator(problem)
        self._stale_state: CalculationState | None = None
        self._attempt_count = 0
        self._has_hint = False
        self._start_step(self._calculator.create_state())
        while self.step_count < min(step_count, len(problem.records)):
            self._finish_step()

    @property
    def is_finished(self) -> bool:
        return self.step_count == len(self.problem.records)

    @property
    def record(self) -> StepRecord:
        """The step that is being asked for, or the last one."""
        return self.problem.records[min(self.step_count, len(self.problem.records) - 1)]

    @property
    def question(self) -> Question:
        return self._questions[0]

    def list_answered_rows(self) -> list[list[Cell]]:
        """Return the table up to the current step, with "" for each cell that is still to be answered."""
        rows = self.problem.key_rows[: self.step_count + 1]
        if not self.is_finished:
            cells = zip(self.problem.table.columns, self._step.cells, strict=True)
            known_columns = self._answered_columns
            rows.append(
                [
                    cell if column.role is TraceRole.GIVEN or column in known_columns else ""
                    for column, cell in cells
                ]
            )
        return rows

    def describe_given_values(self) -> list[str]:
        """Return the sample, the rate and each unit's weights, or its α for a kernel."""
        record, notation = self.record, self.problem.notation
        model = record.model_after if self.is_finished else record.model_before
        coding = model.output_coding
        target = model.schema.format_label(record.label)
        if coding.kind is not CodingKind.ARGMAX:
            target = ", ".join(
                format_number(notation.get_target(record, unit)) for unit in range(coding.unit_count)
            )
        lines = (
            []
            if self.is_finished
            else [f"x = {format_vector(map(to_fraction, record.inputs))}, target {target}"]
        )
        state = self._step.after if self.is_finished else self._step.before
        for unit, name in enumerate(coding.unit_names):
            offset = format_number(notation.convert_bias(state.weights[unit, -1]))
            values = f"w = {format_vector(state.weights[unit, :-1])}, {notation.offset_symbol} = {offset}"
            if notation.config.uses_kernel:
                values = f"α = {format_vector(state.alphas[unit])}"
            lines.append(f"{name}: {values}" if coding.unit_count > 1 else values)
        return [*lines, f"rate = {format_number(notation.config.learning_rate)}"]

    def submit_answer(self, text: str) -> Feedback:
        """Raise InputError, which does not count as an attempt, for text that is not an answer at all."""
        cause = self._find_mistake(text)
        self._count_attempt(cause)
        if cause is None:
            feedback = Feedback(FeedbackKind.CORRECT, f"Right: {self._describe_solution()}")
            self._finish_question()
            return feedback
        if self._attempt_count == 1:
            return Feedback(FeedbackKind.CAUSE, CAUSE_DESCRIPTIONS[cause].feedback)
        return self._get_next_help()

    def request_help(self) -> Feedback:
        """Return the hint or, if that has been given, the working."""
        self._count_attempt(MistakeCause.BLANK)
        return self._get_next_help()

    def _count_attempt(self, cause: MistakeCause | None) -> None:
        self._attempt_count += 1
        if self._attempt_count > 1:
            return
        self.summary.question_count += 1
        if cause is None:
            self.summary.first_attempt_correct_count += 1
        else:
            self.summary.cause_counts[cause] += 1

    def _get_next_help(self) -> Feedback:
        if not self._has_hint:
            self._has_hint = True
            return Feedback(FeedbackKind.HINT, f"Hint: {self._describe_hint()}")
        feedback = Feedback(FeedbackKind.WORKING, f"Working: {self._describe_solution()}")
        self._finish_question()
        return feedback

    def _start_step(self, state: CalculationState) -> None:
        self._step = self._calculator.compute_step(self.record, state)
        self._questions = list_questions(self.problem, self._calculator, self._step)
        self._answered_columns: set[TraceColumn] = set()

    def _finish_question(self) -> None:
        self._answered_columns.update(self.question.columns)
        self._attempt_count, self._has_hint = 0, False
        if len(self._questions) > 1:
            self._questions.pop(0)
        else:
            self._finish_step()

    def _finish_step(self) -> None:
        if self.record.is_update:
            self._stale_state = self._step.before
        self.step_count += 1
        if not self.is_finished:
            self._start_step(self._step.after)

    def _get_expected_cells(self) -> dict[TraceColumn, Cell]:
        """Return the correct value for each column of the current question."""
        columns = self.problem.table.columns
        return {column: self._step.cells[columns.index(column)] for column in self.question.columns}

    def _find_mistake(self, text: str) -> MistakeCause | None:
        finder = MistakeFinder(self._calculator, self._step, self._stale_state, self.problem.tolerance)
        if self.question.kind is QuestionKind.DECISION:
            decision = get_boolean_value(text.strip())
            if decision is None:
                raise InputError("answer y or n")
            return None if decision == self.record.is_update else finder.find_decision_cause()
        expected_cells = self._get_expected_cells()
        answers = parse_answers(text, self.question, expected_cells, self.problem.dataset.schema.classes)
        for column, value in answers.items():
            if not is_matching(value, expected_cells[column], self.problem.tolerance):
                return finder.find_cause(column, answers)
        return None

    def _describe_hint(self) -> str:
        notation, coding = self.problem.notation, self.record.model_before.output_coding
        condition = rule_statement.describe_update_condition(notation, coding)
        match self.question.kind:
            case QuestionKind.SCORE:
                return f"{rule_statement.describe_score(notation)} Use the latest weights."
            case QuestionKind.OUTPUT:
                return rule_statement.describe_output(notation, coding)
            case QuestionKind.DECISION:
                return condition
            case QuestionKind.WEIGHTS:
                return f"{condition} {rule_statement.describe_update(notation, coding)}"

    def _describe_solution(self) -> str:
        """Return the arithmetic of this question, without the answer to the next."""
        question, record, config = self.question, self.record, self.problem.config
        score_line, target_line, _ = describe_step(record, config, question.unit, _SOLUTION_WIDTH)
        is_single_unit = len(record.scores) == 1
        match question.kind:
            case QuestionKind.SCORE:
                sums = [
                    describe_net_input(record, self.problem.notation, column.unit)
                    for column in question.columns
                ]
                names = list_unit_names(record)
                return (
                    sums[0] if is_single_unit else "; ".join(map("{}: {}".format, names, sums, strict=True))
                )
            case QuestionKind.OUTPUT if is_single_unit:
                return score_line.text
            case QuestionKind.DECISION:
                decision = "update" if record.is_update else "no update"
                has_one_target = is_single_unit or record.model_before.output_coding.kind is CodingKind.ARGMAX
                return f"{decision}. Target: {target_line.text}" if has_one_target else decision
            case QuestionKind.WEIGHTS if question.columns[0].role is TraceRole.WEIGHT:
                return describe_unit_update(record, self.problem.notation, question.unit, _SOLUTION_WIDTH)
        cells = self._get_expected_cells()
        return ", ".join(f"{column.title} = {format_cell(cell)}" for column, cell in cells.items())
