"""The worksheet of a problem, and its answer key."""

from perceptron_tui.core.courses import COURSES
from perceptron_tui.core.enums import Algorithm, ClassWeight, Course
from perceptron_tui.core.exact import to_fraction
from perceptron_tui.core.models.output_coding import CodingKind
from perceptron_tui.core.text import format_count
from perceptron_tui.core.training.result import TrainingResult
from perceptron_tui.explain.formatting import format_number
from perceptron_tui.explain.formula import format_unit_formula
from perceptron_tui.explain.rule_statement import list_rule_statements
from perceptron_tui.explain.summary import describe_stop
from perceptron_tui.explain.trace_table import Cell, TraceRole
from perceptron_tui.formats.writers.document import Block, DocumentTable, Heading
from perceptron_tui.formats.writers.trace import KEY_COLUMN_COUNT
from perceptron_tui.lessons.exercises.problem import Problem


def build_worksheet(problem: Problem, title: str) -> list[Block]:
    table = DocumentTable(problem.table.header, problem.build_blank_rows(), KEY_COLUMN_COUNT, is_form=True)
    return [
        Heading(title, level=1),
        Heading("Data"),
        _build_data_table(problem),
        Heading("Rule"),
        _describe_setup(problem),
        *list_rule_statements(problem.notation, problem.run.data.output_coding),
        Heading("Steps"),
        _describe_task(problem),
        table,
    ]


def build_key(problem: Problem, title: str) -> list[Block]:
    run, model = problem.run, problem.records[-1].model_after
    formulas = [
        f"{name}: {format_unit_formula(model, unit, len(model.input_names))}"
        for unit, name in enumerate(model.output_coding.unit_names)
    ]
    return [
        Heading(f"{title}: answer key", level=1),
        DocumentTable(problem.table.header, problem.key_rows, KEY_COLUMN_COUNT),
        describe_stop(TrainingResult(run, run.step_count)),
        *(f"Unit {formula}" for formula in formulas),
    ]


def _build_data_table(problem: Problem) -> DocumentTable:
    data, schema = problem.run.data, problem.dataset.schema
    rows: list[list[Cell]] = [
        [str(row + 1), *map(to_fraction, data.x[row]), schema.format_label(problem.dataset.labels[row])]
        for row in data.train_rows.tolist()
    ]
    return DocumentTable(["row", *data.input_names, schema.label_name], rows)


def _describe_setup(problem: Problem) -> str:
    config, coding = problem.config, problem.run.data.output_coding
    name = "Hebb's rule" if config.algorithm is Algorithm.HEBB else f"The {config.algorithm} rule"
    if config.course is not Course.NONE:
        name += f" ({COURSES[config.course].title})"
    sentences = [f"{name}, with the learning rate {format_number(config.learning_rate, 20)}."]
    if coding.unit_count > 1:
        sentences.append(f"There is one unit for each of {', '.join(coding.unit_names)}.")
    elif coding.kind is CodingKind.DECISION_LIST and coding.unit_names[0] != "1":
        sentences.append(f"The target is 1 for {coding.unit_names[0]}.")
    if config.class_weight is ClassWeight.BALANCED:
        weights = {
            problem.dataset.schema.format_label(item.label): item.sample_weight for item in problem.records
        }
        factors = ", ".join(f"{format_number(weight)} for {label}" for label, weight in weights.items())
        sentences.append(f"Multiply each update by its class weight: {factors}.")
    return " ".join(sentences)


def _describe_task(problem: Problem) -> str:
    sentences = [
        "The first row holds the start values. In each other row, write the weights after that step."
    ]
    if any(column.role is TraceRole.MEAN for column in problem.table.columns):
        sentences.append("A mean is over the rows so far, without the start.")
    sentences.append(
        f"Write fractions, or decimals with at least {format_count(problem.decimal_places, 'decimal place')} "
        "where you round."
    )
    return " ".join(sentences)
