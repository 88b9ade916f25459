"""A failure in a background job reaches the user, and leaves no job marked as running."""

import pytest

from perceptron_tui.workspace import autosave, evaluator, playback
from perceptron_tui.workspace.learning_curve import LearningCurve
from perceptron_tui.workspace.recent import find_latest_autosave
from perceptron_tui.workspace.storage import load_workspace
from tests.workspace.helpers import train_to_end, wait_until_idle

FAILURES = [
    (MemoryError(), "out of memory"),
    (ZeroDivisionError("first\nsecond"), "ZeroDivisionError: first"),
]
pytestmark = pytest.mark.parametrize(("error", "cause"), FAILURES)


@pytest.fixture
def inject_failure(monkeypatch, error):
    def raise_error(*args, **kwargs):
        raise error

    return lambda owner, name: monkeypatch.setattr(owner, name, raise_error)


def test_playback_failure_is_reported(open_session, reported_errors, inject_failure, cause):
    inject_failure(playback, "TrainingSnapshot")
    session = open_session("points")
    train_to_end(session)
    session.playback.play()
    assert not (session.playback.is_playing or session.is_busy)
    assert str(session.playback.error) == reported_errors.pop() == f"training failed: {cause}"


def test_evaluation_failure_is_reported_once(open_session, reported_errors, inject_failure, cause):
    inject_failure(evaluator, "evaluate_result")
    session = open_session("points")
    train_to_end(session)
    session.playback.seek(3)
    wait_until_idle(session)
    assert str(session.evaluator.error) == reported_errors.pop() == f"evaluation failed: {cause}"


def test_learning_curve_failure_is_reported_once(open_session, reported_errors, inject_failure, cause):
    inject_failure(LearningCurve, "measure_next_point")
    session = open_session("points")
    train_to_end(session)
    session.playback.seek(3)
    wait_until_idle(session)
    assert reported_errors.pop() == f"measuring the learning curve failed: {cause}"


def test_separability_failure_is_the_result_until_retried(open_session, monkeypatch, inject_failure, cause):
    session = open_session("points")

    def check_separability():
        session.evaluator.start_separability_check(session.dataset, session.config)
        wait_until_idle(session)
        return session.evaluator.get_separability(session.dataset, session.config)

    original = evaluator.prepare_data
    inject_failure(evaluator, "prepare_data")
    assert str(check_separability()) == f"the separability check failed: {cause}"
    monkeypatch.setattr(evaluator, "prepare_data", original)
    assert check_separability().conflict_rows == ()


def test_autosave_failure_is_reported_once_and_retried(
    open_session, reported_errors, monkeypatch, inject_failure, cause
):
    session, original = open_session("points"), autosave.write_archive
    inject_failure(autosave, "write_archive")
    for rate in (2, 3):
        session.update_config({"rate": rate})
        assert not session.flush_autosave()
    assert reported_errors.pop().startswith(f"autosave failed: {cause}; ")
    monkeypatch.setattr(autosave, "write_archive", original)
    assert session.flush_autosave()
    assert load_workspace(find_latest_autosave()).config.learning_rate == 3
