"""The progress line of a run that is still training."""

from dataclasses import dataclass

from perceptron_tui.core.training.run import TrainingRun
from perceptron_tui.explain.formatting import format_duration, format_percent


@dataclass(frozen=True)
class ProgressDescription:
    """`fraction` is the part of the estimated time that has passed, from 0 to 1."""

    position: str
    fraction: float
    statistics: str


def describe_progress(run: TrainingRun, round_number: int) -> ProgressDescription:
    """Describe a run that has made at least one step. round_number counts refinement rounds from 1."""
    max_epochs = run.resolved_config.max_epochs
    position = f"epoch {min(run.epoch_count + 1, max_epochs):,}/{max_epochs:,}"
    if round_number > 1:
        position = f"round {round_number}  {position}"

    steps_per_second = run.recent_steps_per_second
    remaining_seconds = run.learner.estimate_remaining_steps(run.latest_state) / steps_per_second
    # The list is empty during the first epoch.
    _, latest_accuracies = run.get_history(last=1)
    statistics = [
        *(f"{format_percent(float(accuracy))} right" for accuracy in latest_accuracies),
        f"{format_duration(remaining_seconds)} left",
        f"{run.latest_state.update_count:,} updates",
        f"{steps_per_second:,.0f}/s",
    ]
    return ProgressDescription(
        position, run.seconds / (run.seconds + remaining_seconds), "  ".join(statistics)
    )
