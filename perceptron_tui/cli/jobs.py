"""The long-running steps that several commands share, with a progress line."""

from collections.abc import Callable
from functools import partial
from threading import Thread

from perceptron_tui.cli.console import defer_notes
from perceptron_tui.cli.interrupts import DeferredSignals, start_worker
from perceptron_tui.cli.progress import ProgressLine
from perceptron_tui.core.enums import SplitMethod
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.text import format_list
from perceptron_tui.workspace.sources import OpenedSource, SourceRequest, open_source
lazy from perceptron_tui.core.evaluation.cross_validation import MAX_CROSS_VALIDATED_ROWS
lazy from perceptron_tui.core.training.result import (
    TrainingResult,
    cross_validate_run,
    has_large_inputs,
    train_model,
    train_with_fallback,
)
lazy from perceptron_tui.core.training.run import TrainingRun
lazy from perceptron_tui.explain.progress import describe_progress

# Both count from the signal, and leave most of two seconds for saving.
TRAINING_TIMEOUT_SECONDS = 0.3
SCORING_TIMEOUT_SECONDS = 0.6
# In multiplications.
MAX_INTERRUPTED_SCORING_COST = 5_000_000_000


def open_with_progress(request: SourceRequest) -> OpenedSource:
    with ProgressLine() as progress_line:
        return open_source(request, progress_line.report_reading)


def open_with_notes(request: SourceRequest) -> OpenedSource:
    """Open the source, and defer notes on how it was read."""
    opened = open_with_progress(request)
    defer_notes(*opened.notes)
    if opened.report and opened.report.ignored_columns and not request.read_options.features:
        columns = [f"{name} ({reason})" for name, reason in opened.report.ignored_columns.items()]
        defer_notes(f"left out {format_list(columns)}")
    return opened


def train_with_progress(opened: OpenedSource, signals: DeferredSignals) -> TrainingResult | None:
    """Train until the run stops or a signal arrives. Return None if that was before the run was prepared."""
    current_round: tuple[TrainingRun, int] | None = None
    fold_threads: list[Thread] = []
    has_failed = False

    def is_cancelled() -> bool:
        return has_failed or signals.is_received

    with ProgressLine() as progress_line:

        def should_continue(run: TrainingRun, round_number: int) -> bool:
            nonlocal current_round
            if current_round is None and _can_overlap_folds(run):
                fold_threads.append(start_worker(partial(_start_fold, run, is_cancelled))[0])
            current_round = run, round_number
            if signals.is_received:
                return False
            if run.step_count and progress_line.needs_refresh:
                progress = describe_progress(run, round_number)
                progress_line.update(progress.position, progress.fraction, progress.statistics)
            return True

        workspace = opened.workspace
        train_function = train_with_fallback if opened.has_default_config else train_model
        train = partial(train_function, workspace.dataset, workspace.config, should_continue)
        try:
            result = signals.run_interruptibly(train, TRAINING_TIMEOUT_SECONDS)
        except InputError:
            has_failed = True
            for thread in fold_threads:
                thread.join()
            raise
    if result is None and current_round:
        run, round_number = current_round
        return TrainingResult(run, run.step_count, round_number, run.seconds, cutoff=run.config.cutoff)
    return result


def _can_overlap_folds(run: TrainingRun) -> bool:
    """Return whether the test metrics need one model, which a second core can train beside the run."""
    config = run.resolved_config
    has_one_fold = config.fold_count is None and run.steps_per_epoch > MAX_CROSS_VALIDATED_ROWS
    return config.test_size is SplitMethod.FOLDS and has_one_fold and run.learner.gains_from_threads


def _start_fold(run: TrainingRun, is_cancelled: Callable[[], bool]) -> object:
    """Train the fold or, if it must wait for the run's memory, find the duplicates that it needs."""
    return run.dataset.first_occurrences if has_large_inputs(run) else cross_validate_run(run, is_cancelled)


def score_result(result: TrainingResult, signals: DeferredSignals) -> bool:
    """Compute the result's cached evaluation and verification. Return False if a signal prevented it."""
    scoring_cost = result.model.prediction_cost * len(result.run.dataset)
    # Abandoned scoring would compete for the CPU with saving.
    if signals.is_received and scoring_cost > MAX_INTERRUPTED_SCORING_COST:
        return False
    with ProgressLine() as progress_line:

        def report_progress() -> bool:
            progress_line.update("training the folds for the test metrics…")
            return False

        def compute_scores() -> object:
            result.release_large_inputs()
            result.evaluate(report_progress)
            return result.evaluation, result.verification

        return signals.run_interruptibly(compute_scores, SCORING_TIMEOUT_SECONDS) is not None
