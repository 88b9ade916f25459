"""Computes on background threads whatever needs a pass over the data."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from perceptron_tui.core.config.fields import TrainingConfig
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.errors import InputError, OperationCancelledError
from perceptron_tui.core.models.model import Model
from perceptron_tui.core.training.prepared_data import prepare_data
from perceptron_tui.core.training.result import TrainingResult
from perceptron_tui.core.training.run import TrainingRun
from perceptron_tui.core.training.stopping import StopReason
from perceptron_tui.workspace.background_gate import wait_for_gate
from perceptron_tui.workspace.learning_curve import LearningCurve
from perceptron_tui.workspace.model_evaluation import (
    ModelEvaluation,
    complete_evaluation,
    evaluate_result,
    evaluate_saved_model,
)
from perceptron_tui.workspace.snapshot import TrainingSnapshot
from perceptron_tui.workspace.worker import (
    BackgroundJobError,
    ErrorCallback,
    LatestJobWorker,
    convert_job_error,
)
lazy from perceptron_tui.core.training.diagnosis import Diagnosis, diagnose_run
lazy from perceptron_tui.core.training.separability import SeparabilityReport, check_data_separability

type _SeparabilityResult = SeparabilityReport | InputError | None

# During playback the learning curve's thread waits this many times as long as it computes.
_CURVE_IDLE_RATIO = 12
# A refresh for each point would take longer than measuring it. The worker reports the last one when it idles.
_CURVE_REPORT_INTERVAL_SECONDS = 0.05
# A run with more steps in an epoch than this is evaluated only while it is paused.
_MAX_LIVE_EVALUATION_ROWS = 1000


@dataclass(eq=False)
class _SeparabilityCheck:
    """`result` is None while the check is running."""

    dataset: Dataset
    config: TrainingConfig
    result: _SeparabilityResult = None


class BackgroundEvaluator:
    """Evaluates models, measures learning curves, diagnoses runs and checks separability.

    A worker thread replaces an attribute whole and then calls `on_change`. `error` is the reason that the
    latest evaluation failed. Failures that bad input does not explain also go to `on_error`.
    """

    def __init__(self, on_change: Callable[[], None], on_error: ErrorCallback) -> None:
        self.model_evaluation: ModelEvaluation | None = None
        self.learning_curve: LearningCurve | None = None
        self.error: InputError | None = None
        self._on_change = on_change
        self._on_error = on_error
        self._evaluation_worker = LatestJobWorker("evaluation", self._record_evaluation_error, on_change)
        self._curve_worker = LatestJobWorker("measuring the learning curve", self._abandon_curve, on_change)
        self._separability_worker = LatestJobWorker("the separability check", on_error, on_change)
        self._evaluated_inputs: tuple[object, ...] = ()
        self._diagnosed_run: tuple[TrainingRun, Diagnosis | None] | None = None
        self._separability_check: _SeparabilityCheck | None = None
        self._snapshot: TrainingSnapshot | None = None
        self._failed_curve: LearningCurve | None = None
        self._playback_stopped = threading.Event()
        self._is_closed = False

    @property
    def is_busy(self) -> bool:
        workers = (self._evaluation_worker, self._curve_worker, self._separability_worker)
        return any(worker.is_busy for worker in workers)

    def close(self) -> None:
        self._is_closed = True
        self._playback_stopped.set()

    def request_learning_curve(self, snapshot: TrainingSnapshot | None) -> None:
        """Measure the learning curve up to the snapshot's step. None means that no run is open."""
        if snapshot and snapshot.is_playing:
            self._playback_stopped.clear()
        else:
            self._playback_stopped.set()
        if snapshot is None or snapshot is self._snapshot:
            return
        if self.learning_curve is None or self.learning_curve.run is not snapshot.run:
            self.learning_curve = LearningCurve(snapshot.run)
        self._snapshot = snapshot
        if self.learning_curve is not self._failed_curve:
            self._curve_worker.submit(self._measure_learning_curve)

    def request_result_evaluation(self, result: TrainingResult, is_playing: bool) -> None:
        """Evaluate the result of a run, and diagnose the run if it did not converge."""
        if is_playing and result.run.steps_per_epoch > _MAX_LIVE_EVALUATION_ROWS:
            return
        self._submit_evaluation(self._evaluate_result, result)

    def request_model_evaluation(
        self, model: Model, dataset: Dataset, training_config: TrainingConfig | None
    ) -> None:
        """Evaluate a model without a run. `training_config` is set if it was trained on `dataset`."""
        self._submit_evaluation(self._evaluate_model, model, dataset, training_config)

    def get_diagnosis(self, result: TrainingResult | None) -> Diagnosis | None:
        """Return the diagnosis of `result`, if it is the end of a run that did not converge."""
        if self._diagnosed_run is None or result is None or not result.is_finished:
            return None
        run, diagnosis = self._diagnosed_run
        return diagnosis if run is result.run else None

    def start_separability_check(self, dataset: Dataset, config: TrainingConfig) -> None:
        """Start to check whether `dataset` is separable, unless that is known or already running."""
        check = self._find_separability_check(dataset, config)
        if check is None or isinstance(check.result, BackgroundJobError):
            check = self._separability_check = _SeparabilityCheck(dataset, config)
            self._separability_worker.submit(partial(self._check_separability, check))

    def get_separability(self, dataset: Dataset, config: TrainingConfig) -> _SeparabilityResult:
        """Return the result of the check, the error that ended it, or None if there is no result yet."""
        check = self._find_separability_check(dataset, config)
        return check.result if check else None

    def _submit_evaluation[*Inputs](self, evaluate: Callable[[*Inputs], None], *inputs: *Inputs) -> None:
        if list(map(id, inputs)) != list(map(id, self._evaluated_inputs)):
            self._evaluated_inputs = inputs
            self._evaluation_worker.submit(lambda: evaluate(*inputs))

    def _evaluate_model(self, model: Model, dataset: Dataset, training_config: TrainingConfig | None) -> None:
        self._publish_evaluation(evaluate_saved_model(model, dataset, training_config))

    def _evaluate_result(self, result: TrainingResult) -> None:
        def is_cancelled() -> bool:
            is_superseded = self._evaluated_inputs[0] is not result
            return self._is_closed or is_superseded or not self._playback_stopped.is_set()

        try:
            if result.run.steps_per_epoch > _MAX_LIVE_EVALUATION_ROWS:
                result.evaluate_without_folds(is_cancelled)
            model_evaluation = evaluate_result(result)
            self._publish_evaluation(model_evaluation)
            if not result.is_finished:
                return
            self._publish_evaluation(complete_evaluation(model_evaluation, result, is_cancelled))
        except OperationCancelledError:
            # Long evaluations yield to live training. The next request for this result starts them again.
            if self._evaluated_inputs[0] is result:
                self._evaluated_inputs = (None,)
            return
        is_diagnosed = self._diagnosed_run is not None and self._diagnosed_run[0] is result.run
        if result.stop_reason is not StopReason.CONVERGED and not is_diagnosed:
            self._diagnosed_run = (result.run, diagnose_run(result.run))

    def _publish_evaluation(self, model_evaluation: ModelEvaluation) -> None:
        self.model_evaluation = model_evaluation
        self.error = None
        self._on_change()

    def _record_evaluation_error(self, error: InputError) -> None:
        # Playback requests an evaluation for each snapshot, and each of them would report the same failure.
        is_repeated = str(error) == str(self.error)
        self.error = error
        if isinstance(error, BackgroundJobError) and not is_repeated:
            self._on_error(error)

    def _measure_learning_curve(self) -> None:
        report_time = time.perf_counter()
        with suppress(InputError):  # Playback reports the same overflow.
            while not self._is_closed:
                wait_for_gate()
                snapshot, curve = self._snapshot, self.learning_curve
                if snapshot is None or curve is None or curve.run is not snapshot.run:
                    return
                start_time = time.perf_counter()
                if curve is self._failed_curve or not curve.measure_next_point(snapshot.step):
                    return
                if time.perf_counter() - report_time >= _CURVE_REPORT_INTERVAL_SECONDS:
                    report_time = time.perf_counter()
                    self._on_change()
                self._playback_stopped.wait(_CURVE_IDLE_RATIO * (time.perf_counter() - start_time))

    def _abandon_curve(self, error: InputError) -> None:
        self._failed_curve = self.learning_curve
        self._on_error(error)

    def _find_separability_check(self, dataset: Dataset, config: TrainingConfig) -> _SeparabilityCheck | None:
        check = self._separability_check
        return check if check and check.dataset is dataset and check.config == config else None

    def _check_separability(self, check: _SeparabilityCheck) -> None:
        def is_cancelled() -> bool:
            return self._is_closed or self._separability_check is not check

        try:
            check.result = check_data_separability(
                prepare_data(check.dataset, check.config), is_cancelled=is_cancelled
            )
        except Exception as error:
            check.result = convert_job_error("the separability check", error)
