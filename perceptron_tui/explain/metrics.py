"""Sentences and titles for metrics and for verification against a true rule."""

from collections.abc import Sequence

import numpy as np

from perceptron_tui.core.evaluation.metrics import (
    BinaryOutcome,
    ClassificationMetrics,
    Evaluation,
    MultilabelMetrics,
)
from perceptron_tui.core.evaluation.verification import VerificationResult
from perceptron_tui.core.exact import Number
from perceptron_tui.core.models.model import Model
from perceptron_tui.core.text import escape_control_characters
from perceptron_tui.explain.formatting import format_percent

# (abbreviation, plural noun)
_OUTCOME_TITLES = {
    BinaryOutcome.TRUE_POSITIVE: ("TP", "true positives"),
    BinaryOutcome.FALSE_NEGATIVE: ("FN", "false negatives"),
    BinaryOutcome.FALSE_POSITIVE: ("FP", "false positives"),
    BinaryOutcome.TRUE_NEGATIVE: ("TN", "true negatives"),
}

_MAX_LISTED_PROBABILITIES = 3


def describe_accuracy(metrics: ClassificationMetrics) -> str:
    """Return text such as `4 of 4 right, 100% (baseline 50.0%)`."""
    counts = f"{metrics.correct_count:,} of {len(metrics.rows):,}"
    return f"{counts} right, {format_percent(metrics.accuracy)} (baseline {format_percent(metrics.baseline)})"


def describe_test_method(evaluation: Evaluation) -> str:
    """Return where the test metrics come from, such as `5-fold cross-validation`."""
    if evaluation.fold_count is None:
        return "held out from training"
    if evaluation.fold_count == 1:
        return "held out from a second run"
    return f"{evaluation.fold_count}-fold cross-validation"


def describe_test_statistics(metrics: ClassificationMetrics) -> str:
    """Return text such as `95% interval 84.1% to 91.0%, balanced accuracy 85.2%, AUC 0.913`."""
    lower, upper = map(format_percent, metrics.accuracy_interval)
    parts = [
        f"95% interval {lower} to {upper}",
        f"balanced accuracy {format_percent(metrics.balanced_accuracy)}",
    ]
    if metrics.auc is not None:
        parts.append(f"AUC {metrics.auc:.3f}")
    return ", ".join(parts)


def get_confusion_column_titles(metrics: ClassificationMetrics) -> tuple[str, ...]:
    if isinstance(metrics, MultilabelMetrics):
        return tuple(abbreviation for abbreviation, _ in _OUTCOME_TITLES.values())
    return metrics.class_names


def describe_confusion_cell(metrics: ClassificationMetrics, row: int, column: int) -> str:
    if isinstance(metrics, MultilabelMetrics):
        return f"{metrics.class_names[row]}: {_OUTCOME_TITLES[BinaryOutcome(column)][1]}"
    return f"{metrics.class_names[row]} read as {metrics.class_names[column]}"


def describe_verification(verification: VerificationResult) -> str:
    """Return text such as `right on 93 of 512 possible inputs`."""
    correct_count = verification.input_count - verification.error_count
    quantifier = f"{correct_count:,} of" if verification.error_count else "all"
    population = "possible" if verification.is_exhaustive else "sampled"
    return f"right on {quantifier} {verification.input_count:,} {population} inputs"


def list_probabilities(model: Model, scores: Sequence[Number]) -> list[str]:
    """Return the most probable classes of one sample, each as text such as `P(yes) = 90.0%`."""
    probabilities = model.compute_probabilities(np.array([scores]))[0]
    labels = np.argsort(-probabilities, kind="stable")[:_MAX_LISTED_PROBABILITIES]
    names = [escape_control_characters(model.schema.classes[label]) for label in labels]
    return [f"P({name}) = {format_percent(p)}" for name, p in zip(names, probabilities[labels], strict=True)]
