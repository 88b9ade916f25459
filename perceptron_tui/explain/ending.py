"""How the app reports the end of a run."""

from perceptron_tui.core.enums import Preset, WeightSelection
from perceptron_tui.core.evaluation.metrics import Evaluation
from perceptron_tui.core.evaluation.verification import VerificationResult
from perceptron_tui.core.text import format_count
from perceptron_tui.core.training.result import TrainingResult
from perceptron_tui.core.training.stopping import StopReason
from perceptron_tui.explain.metrics import describe_accuracy, describe_verification
from perceptron_tui.explain.summary import describe_stop


def is_planned_stop(result: TrainingResult) -> bool:
    """Return whether the run reached an epoch limit that is its normal end, and not a failure to converge."""
    config = result.run.resolved_config
    allows_for_noise = config.preset is Preset.PRACTICAL and (
        result.weight_selection is not WeightSelection.LAST or config.decays_rate
    )
    return result.stop_reason is StopReason.EPOCH_LIMIT and (allows_for_noise or not config.is_mistake_driven)


def describe_ending(result: TrainingResult) -> str:
    if not is_planned_stop(result):
        return describe_stop(result)
    epochs, updates = format_count(result.epoch_count, "epoch"), format_count(result.update_count, "update")
    return f"Finished {epochs}, with {updates}."


def describe_quality(evaluation: Evaluation, verification: VerificationResult | None) -> str:
    """Return the most informative measure of a model: against the true rule, or on test or training rows."""
    if verification:
        return f"The model is {describe_verification(verification)}."
    if evaluation.test and evaluation.is_cross_validated:
        return f"Cross-validation: {describe_accuracy(evaluation.test)}."
    if evaluation.test:
        return f"Test rows: {describe_accuracy(evaluation.test)}."
    return f"Training rows: {describe_accuracy(evaluation.train)}."
