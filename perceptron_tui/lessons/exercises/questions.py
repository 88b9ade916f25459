"""The questions that practice asks about one step, and the parsing of their answers."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from fractions import Fraction

from perceptron_tui.core.enums import Algorithm
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.text import format_count, format_list, quote_text
from perceptron_tui.explain.formatting import format_feature_name
from perceptron_tui.explain.trace_table import Cell, TraceColumn, TraceRole
from perceptron_tui.lessons.exercises.answer_table import parse_answer
from perceptron_tui.lessons.exercises.calculation import Calculator, WorkedStep
from perceptron_tui.lessons.exercises.problem import Problem

# These rules update on nearly every sample, so there is nothing to decide.
_UNCONDITIONAL_ALGORITHMS = {Algorithm.DELTA, Algorithm.HEBB}


class QuestionKind(Enum):
    SCORE = auto()
    OUTPUT = auto()
    DECISION = auto()
    WEIGHTS = auto()


@dataclass(frozen=True)
class Question:
    """An answer has one value for each of `columns`. A DECISION has none, and takes yes or no."""

    kind: QuestionKind
    prompt: str
    columns: tuple[TraceColumn, ...] = ()
    unit: int = 0

    @property
    def takes_name(self) -> bool:
        return any(column.role is TraceRole.PREDICTION for column in self.columns)


def list_questions(problem: Problem, calculator: Calculator, step: WorkedStep) -> list[Question]:
    """Return the questions of one step, in the order in which they are asked."""

    def create_question(kind: QuestionKind, columns: list[TraceColumn], unit: int = 0) -> Question:
        prompt = ", ".join(format_feature_name(column.title) for column in columns)
        return Question(
            kind, f"new {prompt}" if kind is QuestionKind.WEIGHTS else prompt, tuple(columns), unit
        )

    def select_columns(*roles: TraceRole) -> list[TraceColumn]:
        return [column for column in problem.table.columns if column.role in roles]

    questions = [
        create_question(QuestionKind.SCORE, select_columns(TraceRole.SCORE)),
        create_question(QuestionKind.OUTPUT, select_columns(TraceRole.OUTPUT, TraceRole.PREDICTION)),
    ]
    if problem.config.algorithm not in _UNCONDITIONAL_ALGORITHMS:
        questions.append(Question(QuestionKind.DECISION, "update (y or n)"))
    get_value = calculator.get_value
    for unit in range(len(step.record.scores)):
        for role in (TraceRole.ALPHA, TraceRole.WEIGHT):
            columns = [column for column in select_columns(role) if column.unit == unit]
            changed = [
                item for item in columns if get_value(step.after, item) != get_value(step.before, item)
            ]
            if changed:
                question_columns = changed if role is TraceRole.ALPHA else columns
                questions.append(create_question(QuestionKind.WEIGHTS, question_columns, unit))
    return questions


def parse_answers(
    text: str, question: Question, expected_cells: Mapping[TraceColumn, Cell], class_names: Sequence[str]
) -> dict[TraceColumn, Fraction | str]:
    """Return a value for each of question.columns. `class_names` are the classes that an answer may name."""
    columns = question.columns
    if question.takes_name:
        matches = [name for name in class_names if name == text.strip()]
        matches += [name for name in class_names if name.casefold() == text.strip().casefold()]
        if not matches:
            raise InputError(f"answer with a class: {format_list(class_names)}")
        return {columns[0]: matches[0]}
    text = re.sub(r"\s*/\s*", "/", re.sub(r"[()\[\]]", " ", text)).strip()
    # Commas separate the values, unless that gives too many and they can be decimal commas.
    for parts in (re.split(r"[\s,;]+", text), re.split(r",?\s+|;\s*", text)):
        if text and len(parts) == len(columns):
            break
    else:
        raise InputError(f"give {format_count(len(columns), 'number')}: {question.prompt}")
    answers = {
        column: parse_answer(part, expected_cells[column])
        for column, part in zip(columns, parts, strict=True)
    }
    for value in answers.values():
        if isinstance(value, str):
            raise InputError(f"{quote_text(value)} is not a number; write one such as -0.5 or 1/3")
    return answers
