"""Trains several configurations on the same rows, and tests them on the same held-out rows or folds."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial

from perceptron_tui.core.arrays import IntArray
from perceptron_tui.core.config.fields import TrainingConfig
from perceptron_tui.core.config.updates import update_config
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.enums import Algorithm
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.evaluation.metrics import Evaluation
from perceptron_tui.core.training.result import train_model
from perceptron_tui.core.training.run import TrainingRun
from perceptron_tui.core.training.stopping import StopReason


@dataclass(frozen=True, eq=False)
class RunOutcome:
    """`error_counts` has, for each epoch, the samples that were misclassified when they were presented."""

    resolved_config: TrainingConfig
    stop_reason: StopReason
    error_counts: IntArray
    evaluation: Evaluation


@dataclass(frozen=True, eq=False)
class ComparedRun:
    name: str
    config: TrainingConfig
    outcome: RunOutcome | InputError


def list_rule_configs(config: TrainingConfig) -> dict[str, TrainingConfig]:
    """Return config with each update rule, by name. A network comes last, beside the single layers."""
    configs = {
        algorithm.value: update_config(config, {"algorithm": algorithm, "hidden": ()})
        for algorithm in Algorithm
    }
    return configs | {"network": config} if config.hidden_sizes else configs


def compare_runs(
    dataset: Dataset,
    configs: Mapping[str, TrainingConfig],
    split_config: TrainingConfig,
    report_progress: Callable[[float], None],
) -> list[ComparedRun]:
    """Train each of configs with the test rows, folds and seed of split_config.

    report_progress receives the completed fraction, from any thread, and may raise to cancel.
    """
    runs = []
    for index, (name, config) in enumerate(configs.items()):
        config = replace(
            config,
            test_size=split_config.test_size,
            fold_count=split_config.fold_count,
            seed=split_config.seed,
            # Refinement would add rows of its own to each run.
            refine=False,
            # Each rule has scores on a scale of its own.
            cutoff=None,
        )
        outcome: RunOutcome | InputError
        try:
            outcome = _train_and_test(dataset, config, partial(report_progress, index / len(configs)))
        except InputError as error:
            outcome = error
        runs.append(ComparedRun(name, config, outcome))
    return runs


def _train_and_test(
    dataset: Dataset, config: TrainingConfig, check_cancellation: Callable[[], None]
) -> RunOutcome:
    def is_cancelled() -> bool:
        check_cancellation()
        return False

    def should_continue(run: TrainingRun, round_count: int) -> bool:
        return not is_cancelled()

    result = train_model(dataset, config, should_continue)
    run = result.run
    error_counts = ((1 - run.get_history().accuracies) * run.steps_per_epoch).round().astype(int)
    return RunOutcome(run.resolved_config, result.stop_reason, error_counts, result.evaluate(is_cancelled))
