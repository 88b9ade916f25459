"""Counterexample-guided refinement: train, verify against the ground truth, add errors, and repeat."""

import numpy as np

from perceptron_tui.core.evaluation.metrics import compute_correct_mask
from perceptron_tui.core.evaluation.verification import VerificationResult
from perceptron_tui.core.matrices import to_dense
from perceptron_tui.core.training.run import TrainingRun
from perceptron_tui.core.training.stopping import StopReason

_MAX_ROUNDS = 200
_MAX_UNCONVERGED_ROUNDS = 25
_MIN_ADDED_ROWS = 8
_MAX_ADDED_ROWS = 500


def create_refined_run(
    run: TrainingRun, verification: VerificationResult, round_count: int
) -> TrainingRun | None:
    """Return a new run on the samples plus some counterexamples, or None if refinement is over."""
    max_rounds = _MAX_ROUNDS if run.stop_reason is StopReason.CONVERGED else _MAX_UNCONVERGED_ROUNDS
    if not verification.error_count or round_count >= max_rounds:
        return None
    dataset = run.dataset
    known_rows = {row.tobytes() for row in to_dense(dataset.x[run.data.train_rows]).astype(np.float64)}
    new_rows = [
        row for row in verification.counterexamples if row.astype(np.float64).tobytes() not in known_rows
    ]
    if not new_rows and run.stop_reason is StopReason.EPOCH_LIMIT and _has_true_labels(run):
        # The run needs more steps on samples that it already has, and duplicating them provides those.
        new_rows = list(verification.counterexamples)
    if not new_rows:
        return None
    # A small dataset at most doubles, so that the effect of each round is visible.
    added_count = min(_MAX_ADDED_ROWS, max(_MIN_ADDED_ROWS, len(dataset)))
    return TrainingRun(dataset.append_ground_truth_rows(np.array(new_rows[:added_count])), run.config)


def _has_true_labels(run: TrainingRun) -> bool:
    dataset, rows = run.dataset, run.data.train_rows
    return bool(
        compute_correct_mask(dataset.compute_true_labels(dataset.x[rows]), dataset.labels[rows]).all()
    )
