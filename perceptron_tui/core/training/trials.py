"""Trial runs that test whether a change of configuration helps, within a bounded amount of work."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np

from perceptron_tui.core.arrays import BoolArray
from perceptron_tui.core.config.fields import TrainingConfig
from perceptron_tui.core.config.updates import update_config
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.enums import SplitMethod
from perceptron_tui.core.errors import InputError, OperationCancelledError
from perceptron_tui.core.evaluation.cross_validation import cross_validate
from perceptron_tui.core.evaluation.metrics import compute_correct_mask
from perceptron_tui.core.models.model import Model
from perceptron_tui.core.training.result import TrainingResult, count_fold_threads, fit_fold, train_model
from perceptron_tui.core.training.run import TrainingRun
from perceptron_tui.core.training.stopping import StopReason

# Work is counted in multiplications.
_MAX_TRIAL_WORK = 300_000_000
_STEP_OVERHEAD = 30
_NETWORK_STEP_OVERHEAD = 40_000
_MAX_TRIAL_ROWS = 1500
_MAX_KERNEL_TRIAL_ROWS = 300
_MAX_TRIAL_CELLS = 150_000
_MAX_CROSS_VALIDATED_EPOCHS = 50
_MIN_ACCURACY_GAIN = 0.02
# The threshold of McNemar's statistic, in standard deviations.
_MIN_Z_SCORE = 2.5


def train_variant(run: TrainingRun, change: Mapping[str, str]) -> TrainingResult | None:
    """Train with change applied. Return None if that fails, or does not end within the work limit."""

    def is_within_limit(variant: TrainingRun, round_count: int) -> bool:
        work_per_step = (
            variant.data.inputs.mean_row_length * variant.data.output_coding.unit_count + _STEP_OVERHEAD
        )
        if variant.config.hidden_sizes:
            work_per_step = work_per_step * sum(variant.config.hidden_sizes) + _NETWORK_STEP_OVERHEAD
        return bool(variant.step_count * work_per_step < _MAX_TRIAL_WORK)

    with suppress(InputError):
        config = replace(update_config(run.config, change), refine=False, cutoff=None)
        result = train_model(run.dataset, config, is_within_limit)
        if result.is_finished:
            return result
    return None


def improves_training(run: TrainingRun, change: Mapping[str, str]) -> bool:
    """Return whether change makes the run converge, or raises its training accuracy."""
    variant = train_variant(run, change)
    if variant is None:
        return False
    accuracy = TrainingResult(run, run.step_count).training_evaluation.train.accuracy
    return (
        variant.stop_reason is StopReason.CONVERGED or variant.training_evaluation.train.accuracy > accuracy
    )


def improves_held_out_accuracy(run: TrainingRun, change: Mapping[str, str]) -> bool:
    """Return whether change is significantly better in cross-validation on a sample of the training rows."""
    config = replace(
        run.config,
        test_size=SplitMethod.FOLDS,
        fold_count=None,
        cutoff=None,
        max_epochs=min(run.resolved_config.max_epochs, _MAX_CROSS_VALIDATED_EPOCHS),
        class_weight=run.resolved_config.class_weight,
    )
    changed_config = update_config(config, change)
    max_rows = _MAX_KERNEL_TRIAL_ROWS if changed_config.uses_kernel else _MAX_TRIAL_ROWS
    max_rows = min(max_rows, _MAX_TRIAL_CELLS // run.data.inputs.mean_row_length)
    rows = run.data.train_rows
    if len(rows) > max_rows:
        rows = np.sort(np.random.RandomState(0).choice(rows, max_rows, replace=False))
    sample = replace(run.dataset.select_rows(rows), split_basis=None)
    with suppress(InputError):
        is_repeat = len(rows) == len(run.dataset) and _has_trial_folds(run, config)
        baseline = TrainingResult(run, run.step_count) if is_repeat else train_model(sample, config)
        was_correct = baseline.evaluation.is_correct
        if np.count_nonzero(~was_correct) > _MIN_Z_SCORE**2:
            return _improves_on_folds(TrainingRun(sample, changed_config), was_correct)
    return False


def _has_trial_folds(run: TrainingRun, trial_config: TrainingConfig) -> bool:
    """Return whether a trial on all rows would only repeat the cross-validation of run."""
    resolved = run.resolved_config
    config = replace(run.config, max_epochs=resolved.max_epochs, class_weight=resolved.class_weight)
    return config == trial_config and bool(run.stop_reason) and run.dataset.split_basis is None


def _improves_on_folds(run: TrainingRun, was_correct: BoolArray) -> bool:
    """Stop as soon as the gain would not be significant even if all the remaining rows were correct."""
    dataset = run.dataset
    best_case = np.ones_like(was_correct)

    def fit_model(fold_dataset: Dataset) -> Model:
        model = fit_fold(run, lambda: not _is_significant_gain(was_correct, best_case), fold_dataset)
        assert fold_dataset.test_mask is not None
        rows = np.flatnonzero(fold_dataset.test_mask)
        best_case[rows] = compute_correct_mask(model.predict(dataset.x[rows]), dataset.labels[rows])
        return model

    with suppress(OperationCancelledError):
        if folds := cross_validate(dataset, run.config, fit_model, count_fold_threads(run)):
            is_correct = was_correct.copy()
            is_correct[folds.rows] = compute_correct_mask(folds.row_scores.y_pred, dataset.labels[folds.rows])
            return _is_significant_gain(was_correct, is_correct)
    return False


def _is_significant_gain(was_correct: BoolArray, is_correct: BoolArray) -> bool:
    gain = np.count_nonzero(is_correct) - np.count_nonzero(was_correct)
    changed_count = np.count_nonzero(is_correct != was_correct)
    return bool(gain > max(_MIN_ACCURACY_GAIN * len(is_correct), _MIN_Z_SCORE * math.sqrt(changed_count)))
