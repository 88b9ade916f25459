"""Describes the cut-off of a two-class model, and the metrics that it gives."""

from perceptron_tui.core.evaluation.metrics import ClassificationMetrics, Evaluation
from perceptron_tui.core.models.output_coding import OutputCoding
from perceptron_tui.explain.formatting import format_percent
from perceptron_tui.explain.formula import format_activation_test


def describe_cutoff(coding: OutputCoding) -> str:
    """Return text such as `yes if score > 0.25`."""
    return f"{coding.unit_names[0]} if score {format_activation_test(coding)}"


def describe_scored_rows(evaluation: Evaluation, metrics: ClassificationMetrics) -> str:
    """`metrics` is the evaluation's `train` or its `test`."""
    if metrics is evaluation.train:
        return "Training rows" if evaluation.test else "Classes"
    return f"{evaluation.fold_count} folds" if evaluation.is_cross_validated else "Test rows"


def list_cutoff_metrics(metrics: ClassificationMetrics, coding: OutputCoding) -> list[tuple[str, str]]:
    """Return the name and the formatted value of each metric. F1 is that of the positive class."""
    positive_class, _ = coding.binary_classes
    fractions = {
        "accuracy": metrics.accuracy,
        "balanced acc.": metrics.balanced_accuracy,
        "F1": metrics.f1[positive_class],
    }
    return [(name, format_percent(fraction)) for name, fraction in fractions.items()]
