"""The results of runs that were trained side by side."""

from perceptron_tui.core.errors import InputError
from perceptron_tui.core.training.comparison import ComparedRun, RunOutcome
from perceptron_tui.explain.ending import describe_quality
from perceptron_tui.explain.formatting import format_number, format_percent
from perceptron_tui.explain.summary import describe_config

COMPARISON_TITLES = ("rate", "stop", "epochs", "train", "test", "balanced")
_RATE_WIDTH = 7
_MISSING_CELL = "–"


def list_outcome_cells(run: ComparedRun) -> list[str]:
    """Return a cell for each of COMPARISON_TITLES. Balanced accuracy prefers the test rows."""
    outcome = run.outcome
    if isinstance(outcome, InputError):
        return ["failed" if title == "stop" else _MISSING_CELL for title in COMPARISON_TITLES]
    train, test = outcome.evaluation.train, outcome.evaluation.test
    return [
        format_number(outcome.resolved_config.learning_rate, _RATE_WIDTH),
        outcome.stop_reason.value,
        f"{len(outcome.error_counts):,}",
        format_percent(train.accuracy),
        format_percent(test.accuracy) if test else _MISSING_CELL,
        format_percent((test or train).balanced_accuracy),
    ]


def describe_outcome(outcome: RunOutcome) -> list[str]:
    """Return a line for the configuration and one for the accuracy."""
    return [describe_config(outcome.resolved_config), describe_quality(outcome.evaluation, None)]
