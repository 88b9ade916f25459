"""The text reports of the commands, as lines and tables."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from perceptron_tui.core.arrays import BoolArray
from perceptron_tui.core.config.fields import TrainingConfig
from perceptron_tui.core.enums import Preset
from perceptron_tui.core.errors import Message, Parameter
from perceptron_tui.core.evaluation.importance import compute_input_deviations
from perceptron_tui.core.evaluation.metrics import ClassificationMetrics
from perceptron_tui.core.exact import Number
from perceptron_tui.core.models.model import Model
from perceptron_tui.core.text import format_count
from perceptron_tui.core.training.result import TrainingResult
from perceptron_tui.core.training.stopping import StopReason
from perceptron_tui.explain.dual import DualTable
from perceptron_tui.explain.formatting import format_number, format_percent
from perceptron_tui.explain.formula import format_unit_formula, list_hidden_formulas
from perceptron_tui.explain.metrics import (
    describe_accuracy,
    describe_test_method,
    describe_test_statistics,
    describe_verification,
    list_probabilities,
)
from perceptron_tui.explain.summary import (
    WEIGHT_SELECTION_TITLES,
    describe_config,
    describe_refinement,
    describe_stop,
)
lazy from perceptron_tui.core.training.diagnosis import Diagnosis, diagnose_run
lazy from perceptron_tui.core.training.separability import SeparabilityReport
lazy from perceptron_tui.explain.diagnosis import describe_cause, describe_remedy
lazy from perceptron_tui.explain.separability import describe_separability, describe_separability_details

MAX_LISTED_EPOCHS = 24
MAX_LISTED_CLASSES = 30
MAX_FORMULA_TERMS = 16
MAX_GRAM_SIZE = 10
# What remains of a longer run (at each end) or of a longer formula.
ABBREVIATED_EPOCH_COUNT = 3
ABBREVIATED_TERM_COUNT = 3
UNSCORED_NOTE = "interrupted before the model was scored, so there is no training or test accuracy"


@dataclass(frozen=True)
class ReportColumn:
    title: str
    min_width: int
    is_numeric: bool = True


@dataclass(frozen=True)
class ReportTable:
    """Formatted cells, for an interface to lay out. Widths and `indent` are in terminal cells."""

    columns: Sequence[ReportColumn]
    rows: Sequence[Sequence[str]]
    indent: int = 0


def build_training_report(
    title: str, result: TrainingResult, is_scored: bool = True, notes: Sequence[Message] = ()
) -> Iterator[Message | ReportTable]:
    """Unless is_scored, the report ends with the model, and does not evaluate it."""
    model = result.model
    yield f"{title} · {describe_config(result.resolved_config, model.weights.is_exact)}"
    if result.epoch_count:
        yield _build_epoch_table(result)
    yield f"{describe_stop(result)} {describe_refinement(result)}".strip()

    yield f"The model has {WEIGHT_SELECTION_TITLES[result.run.get_weight_selection(result.step)]}:"
    is_short_formula = max(layer.term_count for layer in model.layers) <= MAX_FORMULA_TERMS
    max_terms = MAX_FORMULA_TERMS if is_short_formula else ABBREVIATED_TERM_COUNT
    deviations = None if is_short_formula else compute_input_deviations(model, result.run.dataset)
    yield from (f"  {formula}" for formula in list_hidden_formulas(model, max_terms))
    for unit_index, name in enumerate(model.output_coding.unit_names[:MAX_LISTED_CLASSES]):
        yield f"  {name}: {format_unit_formula(model, unit_index, max_terms, deviations)}"
    if result.run.resolved_config.dual:
        yield from _build_dual_report(result)
    if not is_scored:
        return

    evaluation = result.evaluation
    yield f"Training rows: {describe_accuracy(evaluation.train)}"
    if evaluation.test:
        yield f"Test rows: {describe_accuracy(evaluation.test)}"
        yield f"  {describe_test_method(evaluation)}; {describe_test_statistics(evaluation.test)}"
    metrics = evaluation.test or evaluation.train
    if len(metrics.class_names) <= MAX_LISTED_CLASSES:
        yield _build_class_table(metrics)
    if result.verification:
        yield f"The model is {describe_verification(result.verification)}."
    yield from notes


def _build_dual_report(result: TrainingResult) -> Iterator[str | ReportTable]:
    table = DualTable(result.run)
    titles, rows = table.leading_titles, table.list_leading_cells(result.run.get_state(result.step))
    if len(rows) > MAX_GRAM_SIZE:
        yield "The dual form of the last weights:"
    else:
        yield "The dual form of the last weights, with the Gram matrix G:"
        titles = table.header
        for row, cells in enumerate(rows):
            cells += [table.format_gram_value(row, column) for column in range(len(rows))]
    yield ReportTable([ReportColumn(title, 4) for title in titles], rows, indent=2)


def _build_epoch_table(result: TrainingResult) -> ReportTable:
    update_counts, accuracies = result.run.get_history(result.epoch_count)

    squared_errors = result.run.get_squared_errors(result.epoch_count)
    columns = [ReportColumn("epoch", 9), ReportColumn("updates", 9), ReportColumn("right", 7)]
    if squared_errors is not None:
        columns[1] = ReportColumn("squared error", 9)

    def format_progress(index: int) -> str:
        return f"{update_counts[index]:,}" if squared_errors is None else format_number(squared_errors[index])

    def format_rows(epoch_indices: range) -> list[list[str]]:
        return [
            [f"{index + 1:,}", format_progress(index), format_percent(accuracies[index])]
            for index in epoch_indices
        ]

    indices = range(len(update_counts))
    if len(indices) <= MAX_LISTED_EPOCHS:
        rows = format_rows(indices)
    else:
        first_indices, last_indices = indices[:ABBREVIATED_EPOCH_COUNT], indices[-ABBREVIATED_EPOCH_COUNT:]
        rows = [*format_rows(first_indices), ["…"], *format_rows(last_indices)]
    return ReportTable(columns, rows)


def _build_class_table(metrics: ClassificationMetrics) -> ReportTable:
    columns = [
        ReportColumn("class", 5, is_numeric=False),
        ReportColumn("samples", 9),
        ReportColumn("precision", 9),
        ReportColumn("recall", 7),
    ]
    sample_counts = metrics.support
    rows = [
        [name, f"{sample_count:,}", format_percent(precision), format_percent(recall)]
        for name, sample_count, precision, recall in zip(
            metrics.class_names, sample_counts, metrics.precision, metrics.recall, strict=True
        )
    ]
    return ReportTable(columns, rows, indent=2)


def _list_parameters(diagnosis: Diagnosis) -> Message:
    text = t""
    for name, value in diagnosis.suggested_change.items():
        text += t" {Parameter(name, value)}"
    return text


def build_diagnosis_notes(result: TrainingResult) -> Iterator[Message]:
    """Yield the reason that a finished run did not converge, and the parameters to change."""
    if result.stop_reason not in (StopReason.CYCLE, StopReason.EPOCH_LIMIT):
        return
    diagnosis = diagnose_run(result.run)
    if diagnosis and diagnosis.suggested_change:
        cause = describe_cause(diagnosis)
        yield t"{cause} To {describe_remedy(diagnosis)}, use{_list_parameters(diagnosis)}."
        if alternative := diagnosis.alternative:
            yield t"Or, to {describe_remedy(alternative)}, use{_list_parameters(alternative)}."
    elif diagnosis:
        yield describe_cause(diagnosis)
    if (
        diagnosis
        and result.stop_reason is StopReason.EPOCH_LIMIT
        and result.run.config.preset is Preset.TEXTBOOK
    ):
        yield t"For real data, {Parameter('preset', Preset.PRACTICAL)} shuffles, scales and averages."


def build_separability_report(
    proof: SeparabilityReport, config: TrainingConfig, result: TrainingResult | None
) -> Iterator[str]:
    """result is a run with config, if the data is separable, to compare with the mistake bound."""
    yield describe_separability(proof)
    yield from describe_separability_details(proof, result.update_count if result else None)
    if result:
        yield f"With {describe_config(config)}: {describe_stop(result)}"


def describe_prediction(model: Model, label: str, scores: Sequence[Number]) -> str:
    """Return the predicted label, followed by the score of each unit."""
    named_scores = zip(model.output_coding.unit_names, scores, strict=True)
    score_list = ", ".join(f"{name}: {format_number(score)}" for name, score in named_scores)
    if not model.output_coding.has_probabilities:
        return f"{label}    (scores  {score_list})"
    probabilities = ", ".join(list_probabilities(model, scores))
    return f"{label}    {probabilities}    (scores  {score_list})"


def describe_file_predictions(is_correct: BoolArray, filled_count: int) -> Iterator[str]:
    """is_correct has shape (labelled rows,), and filled_count counts the file's missing feature values."""
    if filled_count:
        yield f"filled {format_count(filled_count, 'missing value')} as in training"
    if len(is_correct):
        accuracy = format_percent(float(is_correct.mean()))
        yield f"{is_correct.sum():,} of {len(is_correct):,} labelled rows right, {accuracy}"
