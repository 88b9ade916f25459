"""Notes on a result: what was decided automatically, and what limits its score."""

from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.enums import ClassWeight, Preset
from perceptron_tui.core.errors import Message, Parameter
from perceptron_tui.core.evaluation.metrics import Evaluation
from perceptron_tui.core.exact import format_exact_number
from perceptron_tui.core.text import format_count, format_list, quote_text
from perceptron_tui.core.training.findings import (
    BalancedWeightsChosen,
    BaselineNotBeaten,
    ClippedOutliers,
    DuplicateRows,
    Finding,
    IncompleteTruthTable,
    IrrelevantRate,
    LeakingFeature,
    PresetFallback,
    list_findings,
)
from perceptron_tui.core.training.result import TrainingResult
from perceptron_tui.explain.formatting import format_percent
from perceptron_tui.explain.rows import format_row_numbers

_MAX_LISTED_OUTLIERS = 4
_MAX_NOTES_PER_KIND = 3


def describe_findings(result: TrainingResult, evaluation: Evaluation) -> list[Message]:
    """Return a note for each finding. Those of one kind beyond the first few are only counted."""
    dataset, findings = result.run.dataset, list_findings(result, evaluation)
    notes = []
    for kind in dict.fromkeys(map(type, findings)):
        same_kind = [finding for finding in findings if isinstance(finding, kind)]
        notes += [_describe_finding(finding, dataset) for finding in same_kind[:_MAX_NOTES_PER_KIND]]
        if len(same_kind) > _MAX_NOTES_PER_KIND:
            omitted_count = len(same_kind) - _MAX_NOTES_PER_KIND
            notes.append(f"The same holds for {format_count(omitted_count, 'more column')}.")
    return notes


def _describe_finding(finding: Finding, dataset: Dataset) -> Message:
    schema = dataset.schema
    match finding:
        case PresetFallback():
            return (
                t"The textbook preset reached its epoch limit on this data, so the practical preset was "
                t"used; {Parameter('preset', Preset.TEXTBOOK)} keeps the textbook run."
            )
        case IrrelevantRate():
            return "From a zero start the rate cannot matter: it scales the weights, and changes no output."
        case IncompleteTruthTable(rows, missing_inputs):
            return (
                f"This looks like a truth table, but rows {format_row_numbers(dataset, rows)} have the same "
                f"inputs, and no row has ({', '.join(map(str, missing_inputs))})."
            )
        case BaselineNotBeaten(accuracy, baseline, is_within_noise):
            qualifier = " by more than chance could" if is_within_noise else ""
            return (
                f"The model does not beat the baseline{qualifier}: its test accuracy is "
                f"{format_percent(accuracy)}, and always answering the commonest class gets "
                f"{format_percent(baseline)}."
            )
        case BalancedWeightsChosen(rare_class, rare_fraction):
            return (
                t"Trained with balanced class weights, as the model would otherwise all but ignore the rare "
                t"class {quote_text(schema.classes[rare_class])} ({format_percent(rare_fraction)} of the "
                t"rows). Judge it by balanced accuracy; "
                t"{Parameter('class_weight', ClassWeight.NONE)} turns this off."
            )
        case DuplicateRows(count, spans_split=True):
            return (
                f"Duplicates flatter the test accuracy: {format_count(count, 'test row')} also in training."
            )
        case DuplicateRows(count):
            return (
                f"Duplicates: the features of {format_count(count, 'row')} repeat an earlier row's. "
                "Identical rows were kept in one fold, so none was tested on a copy of itself."
            )
        case LeakingFeature(feature):
            name = schema.features[feature].name
            return (
                t"The column {quote_text(name)} alone gives the label away. If it will not be known when "
                t"predicting, leave it out with {Parameter('exclude', name)}."
            )
        case ClippedOutliers(feature, rows):
            cells = (
                f"{format_exact_number(float(dataset.x[row, feature]))} in row {dataset.get_row_number(row)}"
                for row in rows.tolist()
            )
            name, outliers = quote_text(schema.features[feature].name), format_count(len(rows), "outlier")
            return (
                f"The column {name} has {outliers}, clipped to the range of its other values for training: "
                f"{format_list(cells, _MAX_LISTED_OUTLIERS)}."
            )
