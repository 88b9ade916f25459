"""Decides whether the goal of a guided step is met by the state of a session."""

from collections.abc import Callable, Iterator

import numpy as np

from perceptron_tui.core.errors import InputError
from perceptron_tui.core.models.model import Sample, convert_to_matrix
from perceptron_tui.core.training.stopping import StopReason
from perceptron_tui.lessons.gates import is_gate
from perceptron_tui.lessons.guide import Goal
from perceptron_tui.lessons.settings import has_settings
from perceptron_tui.workspace.session import Session

# Returns the input that the user has typed or drawn for the model, if there is one.
type TrialInputGetter = Callable[[], Sample | None]


def advance_guide(session: Session, get_trial_input: TrialInputGetter) -> bool:
    """Complete the current step if its goal is met, and return whether it was."""
    guide = session.workspace.guide
    goal = guide.pending_goal
    if goal is None or not is_goal_met(goal, session, get_trial_input):
        return False
    session.set_guide(guide.complete_step())
    return True


def is_goal_met(goal: Goal, session: Session, get_trial_input: TrialInputGetter) -> bool:
    return (
        all(_check_workspace(goal, session))
        and all(_check_run(goal, session))
        and all(_check_evaluation(goal, session))
        and all(_check_separability(goal, session))
        and all(_check_trial_input(goal, session, get_trial_input))
    )


# Each of these yields, for the conditions of its kind that the goal sets, whether they hold.


def _check_workspace(goal: Goal, session: Session) -> Iterator[bool]:
    if goal.screen:
        yield session.workspace.screen.value == goal.screen.value
    if goal.settings:
        yield has_settings(session.config, goal.settings)
    if goal.gate:
        yield is_gate(session.dataset, goal.gate)
    if goal.min_samples is not None:
        yield len(session.dataset) >= goal.min_samples
    if goal.max_samples is not None:
        yield len(session.dataset) <= goal.max_samples


def _check_run(goal: Goal, session: Session) -> Iterator[bool]:
    snapshot = session.training_snapshot if session.result else None
    # Between the rounds of refinement, a run has stopped while playback goes on.
    stop_reason = snapshot.result.stop_reason if snapshot and not snapshot.is_playing else None
    if goal.min_steps is not None:
        yield snapshot is not None and snapshot.step >= goal.min_steps
    if goal.min_epochs is not None:
        yield snapshot is not None and snapshot.result.epoch_count >= goal.min_epochs
    if goal.min_updates is not None:
        yield snapshot is not None and snapshot.update_count >= goal.min_updates
    if goal.max_updates is not None:
        yield snapshot is not None and snapshot.update_count <= goal.max_updates
    # Any run starts with few updates, so a maximum says something only about a converged one.
    if goal.converged or goal.max_updates is not None:
        yield stop_reason is StopReason.CONVERGED
    if goal.cycled:
        yield stop_reason is StopReason.CYCLE
    if goal.finished:
        yield stop_reason not in (None, StopReason.INTERRUPTED)


def _check_evaluation(goal: Goal, session: Session) -> Iterator[bool]:
    if goal.min_accuracy is None and goal.min_test_accuracy is None and not goal.verified:
        return
    current = session.model_evaluation
    if current is None or session.is_stale:
        yield False
        return
    train, test = current.evaluation.train, current.evaluation.test
    if goal.min_accuracy is not None:
        yield train.accuracy >= goal.min_accuracy
    if goal.min_test_accuracy is not None:
        yield test is not None and test.accuracy >= goal.min_test_accuracy
    if goal.verified:
        yield current.verification is not None and not current.verification.error_count


def _check_separability(goal: Goal, session: Session) -> Iterator[bool]:
    if not goal.checked and goal.separable is None:
        return
    report = session.evaluator.get_separability(session.dataset, session.config)
    if report is None or isinstance(report, InputError):
        yield False
    elif goal.separable is not None:
        yield report.result.separable == goal.separable


def _check_trial_input(goal: Goal, session: Session, get_trial_input: TrialInputGetter) -> Iterator[bool]:
    if goal.predicted is None and not goal.misclassified:
        return
    model, dataset, sample = session.compatible_model, session.dataset, get_trial_input()
    if model is None or sample is None:
        yield False
        return
    _, label = model.predict_one(sample)
    if goal.predicted is not None:
        yield model.schema.format_label(label) == goal.predicted
    if goal.misclassified:
        yield dataset.ground_truth is not None and not np.array_equal(
            label, dataset.compute_true_labels(convert_to_matrix(sample))[0]
        )
