"""Training from start to finish, and its result."""

import os
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, partial
from weakref import WeakKeyDictionary

from perceptron_tui.core.config.fields import TrainingConfig
from perceptron_tui.core.config.updates import update_config
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.enums import Preset, SplitMethod, WeightSelection
from perceptron_tui.core.errors import OperationCancelledError
from perceptron_tui.core.evaluation.cross_validation import CrossValidation, cross_validate
from perceptron_tui.core.evaluation.metrics import Evaluation, evaluate_model
from perceptron_tui.core.evaluation.verification import VerificationResult, verify_model
from perceptron_tui.core.models.model import Model
from perceptron_tui.core.training.refinement import create_refined_run
from perceptron_tui.core.training.run import TrainingRun
from perceptron_tui.core.training.stopping import StopReason

# Each thread holds its own preprocessed copy of the data.
_MAX_FOLD_THREADS = 4
_MAX_PARALLEL_CELLS = 20_000_000

_training_evaluations: WeakKeyDictionary[TrainingResult, Evaluation] = WeakKeyDictionary()
# Playback creates many results of one run, and they share its folds.
_cross_validations: WeakKeyDictionary[TrainingRun, CrossValidation | None] = WeakKeyDictionary()
_cross_validation_locks: WeakKeyDictionary[TrainingRun, threading.Lock] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class TrainingResult:
    """`run` as of `step` steps. It is the last of `round_count` refinement rounds, which took `seconds`.

    `is_fallback` says that the practical preset replaced a default textbook run that did not converge.
    `cutoff` applies to the model and its metrics. It may differ from that of the run, which never reads it.
    """

    run: TrainingRun
    step: int
    round_count: int = 1
    seconds: float = 0.0
    is_fallback: bool = False
    cutoff: Fraction | None = None

    @property
    def resolved_config(self) -> TrainingConfig:
        return replace(self.run.resolved_config, cutoff=self.cutoff)

    @property
    def stop_reason(self) -> StopReason:
        if self.step == self.run.step_count and self.run.stop_reason:
            return self.run.stop_reason
        return StopReason.INTERRUPTED

    @property
    def is_finished(self) -> bool:
        """Whether `step` is the last step of a run that has stopped."""
        return self.stop_reason is not StopReason.INTERRUPTED

    @property
    def epoch_count(self) -> int:
        return self.step // self.run.steps_per_epoch

    @cached_property
    def update_count(self) -> int:
        return self.run.get_state(self.step).update_count

    @property
    def weight_selection(self) -> WeightSelection:
        return self.run.get_weight_selection(self.step)

    @cached_property
    def model(self) -> Model:
        return self.run.build_model(self.step).with_cutoff(self.cutoff)

    @property
    def training_evaluation(self) -> Evaluation:
        return self.evaluate_without_folds()

    def evaluate_without_folds(self, is_cancelled: Callable[[], bool] = lambda: False) -> Evaluation:
        """Return the metrics of this model alone. They are computed only once."""
        if self not in _training_evaluations:
            data = self.run.data
            _training_evaluations[self] = evaluate_model(
                self.model, data.dataset, data.train_rows, data.test_rows, is_cancelled
            )
        return _training_evaluations[self]

    @property
    def needs_cross_validation(self) -> bool:
        """Folds estimate the accuracy of the finished run, so they say nothing about an unfinished one."""
        return self.is_finished and self.run.resolved_config.test_size is SplitMethod.FOLDS

    def release_large_inputs(self) -> None:
        """Free a large preprocessed matrix, so that it and the copy of a fold never coexist."""
        if self.needs_cross_validation and has_large_inputs(self.run):
            # These cached properties need the learner.
            _ = self.model, self.update_count
            self.run.release_inputs()

    @cached_property
    def evaluation(self) -> Evaluation:
        return self.evaluate()

    def evaluate(self, is_cancelled: Callable[[], bool] = lambda: False) -> Evaluation:
        """Return the metrics with any folds that are due. Cancelling raises OperationCancelledError."""
        run = self.run
        if not self.needs_cross_validation:
            return self.training_evaluation
        cross_validation = cross_validate_run(run, is_cancelled)
        if cross_validation is None:
            return self.training_evaluation
        cross_validation = cross_validation.decode_scores(self.model.output_coding, run.dataset)
        return cross_validation.apply_to(self.training_evaluation, run.dataset)

    @cached_property
    def verification(self) -> VerificationResult | None:
        return verify_model(self.model, self.run.dataset, self.run.config.seed + self.round_count)

    def create_next_run(self) -> TrainingRun | None:
        """Return the run of the next refinement round, or None if none is due."""
        if not self.run.config.refine or not self.is_finished or not self.verification:
            return None
        return create_refined_run(self.run, self.verification, self.round_count)


def train_model(
    dataset: Dataset,
    config: TrainingConfig,
    should_continue: Callable[[TrainingRun, int], bool] = lambda run, round_count: True,
) -> TrainingResult:
    """Train through every refinement round. should_continue is called before and after each slice."""
    run, round_count, seconds = TrainingRun(dataset, config), 1, 0.0
    while True:
        is_interrupted = not should_continue(run, round_count)
        while not is_interrupted and not run.stop_reason:
            run.train_slice()
            is_interrupted = not should_continue(run, round_count)
        seconds += run.seconds
        result = TrainingResult(run, run.step_count, round_count, seconds)
        next_run = None if is_interrupted else result.create_next_run()
        if next_run is None:
            # Refinement has seen only the mistakes of the model without a cut-off.
            return result if config.cutoff is None else replace(result, cutoff=config.cutoff)
        run, round_count = next_run, round_count + 1


def train_with_fallback(
    dataset: Dataset,
    config: TrainingConfig,
    should_continue: Callable[[TrainingRun, int], bool] = lambda run, round_count: True,
) -> TrainingResult:
    """Train with a default config. If it is textbook and reaches its epoch limit, switch to practical."""
    result = train_model(dataset, config, should_continue)
    if config.preset is not Preset.TEXTBOOK or result.stop_reason is not StopReason.EPOCH_LIMIT:
        return result
    practical_config = update_config(config, {"preset": Preset.PRACTICAL})
    return replace(train_model(dataset, practical_config, should_continue), is_fallback=True)


def cross_validate_run(run: TrainingRun, is_cancelled: Callable[[], bool]) -> CrossValidation | None:
    """Return the folds of run, which need not have finished. They are trained only once."""
    with _cross_validation_locks.setdefault(run, threading.Lock()):
        if run not in _cross_validations:
            fit_model = partial(fit_fold, run, is_cancelled)
            _cross_validations[run] = cross_validate(
                run.dataset, run.config, fit_model, count_fold_threads(run)
            )
    return _cross_validations[run]


def has_large_inputs(run: TrainingRun) -> bool:
    """Return whether two preprocessed copies of the data would take too much memory."""
    return run.data.inputs.value_count > _MAX_PARALLEL_CELLS


def count_fold_threads(run: TrainingRun) -> int:
    # These return to Python after each update, so they mostly hold the GIL.
    observes_updates = run.resolved_config.weight_selection in (WeightSelection.POCKET, WeightSelection.VOTED)
    if has_large_inputs(run) or observes_updates or not run.learner.gains_from_threads:
        return 1
    return min(_MAX_FOLD_THREADS, os.process_cpu_count() or 1)


def fit_fold(run: TrainingRun, is_cancelled: Callable[[], bool], fold_dataset: Dataset) -> Model:
    """Repeat run, preprocessing included, on the rows outside the test mask of fold_dataset."""
    config = replace(
        run.config, test_size=SplitMethod.GIVEN, cutoff=None, class_weight=run.resolved_config.class_weight
    )
    result = train_model(fold_dataset, config, lambda *_: not is_cancelled())
    if not result.is_finished:
        raise OperationCancelledError
    return result.model
