"""One-line summaries of a run's configuration and result."""

from perceptron_tui.core import limits
from perceptron_tui.core.config.fields import TrainingConfig
from perceptron_tui.core.config.parsers import AUTO
from perceptron_tui.core.enums import Activation, Algorithm, WeightSelection
from perceptron_tui.core.options import format_option_value
from perceptron_tui.core.text import format_count
from perceptron_tui.core.training.result import TrainingResult
from perceptron_tui.core.training.stopping import StopReason
from perceptron_tui.explain.formatting import format_number

WEIGHT_SELECTION_TITLES = {
    WeightSelection.LAST: "the last weights",
    WeightSelection.AVERAGE: "the averaged weights",
    WeightSelection.POCKET: "the best weights seen (pocket)",
    WeightSelection.VOTED: "a vote of the weights seen",
}


def describe_config(config: TrainingConfig, is_exact: bool | None = None) -> str:
    """Return text such as `textbook · rate 1 · exact`."""
    rate = "auto" if config.learning_rate == AUTO else format_number(config.learning_rate)
    parts = [config.preset.value, f"rate {rate}"]
    if config.hidden_sizes:
        layers = f"hidden {format_option_value(config.hidden_sizes)}"
        parts.append(layers if config.activation is Activation.AUTO else f"{layers} {config.activation}")
    if config.algorithm is not Algorithm.PERCEPTRON:
        parts.insert(1, config.algorithm.value)
    if config.uses_kernel:
        parts.append(f"degree {config.kernel_degree}")
    if config.polynomial_features:
        parts.append("products")
    if config.cutoff is not None:
        parts.append(f"cut-off {format_number(config.cutoff)}")
    if is_exact is not None:
        parts.append("exact" if is_exact else "not exact")
    return " · ".join(parts)


def describe_stop(result: TrainingResult) -> str:
    epoch, updates = f"epoch {result.epoch_count:,}", format_count(result.update_count, "update")
    match result.stop_reason:
        case StopReason.CONVERGED:
            return f"Converged in {epoch}, after {updates}."
        case StopReason.CYCLE:
            repeated_epoch = f"epoch {result.run.repeated_epoch:,}"
            if not result.run.resolved_config.is_mistake_driven:
                return (
                    f"Stopped: {epoch} ended on the weights of {repeated_epoch}, so more epochs would repeat."
                )
            return f"Cycle: {epoch} ended on the weights of {repeated_epoch}, so it can never converge."
        case StopReason.EPOCH_LIMIT:
            return f"Stopped at the limit of {format_count(result.epoch_count, 'epoch')}, after {updates}."
        case StopReason.MODEL_FULL:
            return (
                f"Stopped in epoch {(result.step - 1) // result.run.steps_per_epoch + 1:,}, after {updates}: "
                f"the model stores {limits.MAX_STORED_SAMPLES:,} samples, which is the limit."
            )
        case StopReason.INTERRUPTED:
            return f"Interrupted after {format_count(result.step, 'sample')} and {updates}."


def describe_refinement(result: TrainingResult) -> str:
    """Return "" if the run was not refined."""
    if result.round_count == 1:
        return ""
    return f"Refined in {result.round_count} rounds, to {format_count(len(result.run.dataset), 'sample')}."
