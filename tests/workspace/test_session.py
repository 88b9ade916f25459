import random
from dataclasses import replace
from fractions import Fraction

import pytest

from perceptron_tui.core.config.updates import update_config
from perceptron_tui.workspace import edits
from perceptron_tui.workspace.playback import StepUnit
from perceptron_tui.workspace.recent import find_latest_autosave
from perceptron_tui.workspace.screen_name import ScreenName
from perceptron_tui.workspace.storage import SaveConflictError, load_workspace, save_workspace
from tests.workspace.helpers import (
    apply_random_edit,
    assert_same_fields,
    play_at_full_speed,
    seek,
    train_to_end,
    wait_until,
    wait_until_idle,
)

# The points lesson, worked by hand: 6, 5, 1 and 0 updates in four epochs of six samples.
POINTS_STEP_COUNT = 24
POINTS_PARAMETERS = [Fraction("-0.3"), Fraction("0.025"), Fraction("-0.2")]


def get_parameters(model):
    return model.weights.get_unit_values(0)


def test_new_session_has_no_model(open_session):
    session = open_session("points")
    session.sync()
    assert (session.model, session.result, session.model_evaluation) == (None, None, None)
    assert not (session.has_model or session.is_stale or session.can_undo or session.is_busy)


def test_playback_trains_and_evaluates(open_session):
    session = open_session("points")
    train_to_end(session)
    assert get_parameters(session.model) == POINTS_PARAMETERS
    assert session.training_snapshot.is_finished and not session.playback.is_playing
    assert session.model_evaluation.evaluation.train.accuracy == 1
    points = session.evaluator.learning_curve.get_points(POINTS_STEP_COUNT)
    assert [point.step for point in points] == list(range(POINTS_STEP_COUNT + 1))


def test_last_change_notification_finds_the_session_idle(open_session):
    busy_states = []
    session = open_session("points", on_change=lambda: busy_states.append(session.is_busy))
    train_to_end(session)
    wait_until(lambda: busy_states[-1] is False)


@pytest.mark.parametrize(
    ("unit", "forward", "expected_step"),
    [
        (StepUnit.SAMPLE, True, 9),
        (StepUnit.SAMPLE, False, 7),
        (StepUnit.EPOCH, True, 12),
        (StepUnit.EPOCH, False, 6),
    ],
)
def test_move_goes_to_the_adjacent_boundary(open_session, unit, forward, expected_step):
    session = open_session("points")
    seek(session, 8)
    session.playback.move(unit, forward)
    wait_until_idle(session)
    assert session.training_snapshot.step == expected_step


def test_edit_during_training_keeps_the_model_as_stale(open_session):
    session = open_session("points")
    seek(session, 7)
    parameters = get_parameters(session.model)
    session.apply_edit("an edit", dataset=edits.delete_row(session.dataset, 0))
    session.close()
    saved = open_session("last").workspace
    assert saved.is_stale and get_parameters(saved.model) == parameters
    assert (len(saved.dataset), saved.runs[-1].stop_reason) == (5, "interrupted")


def test_undo_resumes_the_run_without_recording_it_again(open_session):
    session = open_session("points")
    train_to_end(session)
    session.update_config({"rate": 5})
    assert session.is_stale
    session.undo()
    wait_until_idle(session)
    assert not session.is_stale and session.result.step == POINTS_STEP_COUNT
    assert len(session.build_workspace().runs) == 1


def test_model_is_incompatible_after_a_feature_is_added(open_session):
    session = open_session("points")
    train_to_end(session)
    session.apply_edit("adding a feature", dataset=edits.add_feature(session.dataset, "z"))
    assert session.has_model and session.compatible_model is None


def test_autosave_resumes_at_the_same_screen_and_step(open_session):
    session = open_session("points")
    session.set_screen(ScreenName.TRAIN)
    seek(session, 7)
    session.close()
    resumed = open_session("last")
    wait_until_idle(resumed)
    assert (resumed.workspace.screen, resumed.training_snapshot.step) == (ScreenName.TRAIN, 7)


@pytest.mark.parametrize(
    "rewind", [lambda session: session.restart_playback(), lambda session: session.playback.seek(0)]
)
def test_resuming_after_a_reset_stays_at_step_zero_and_keeps_the_model(open_session, rewind):
    session = open_session("points")
    train_to_end(session)
    rewind(session)
    wait_until_idle(session)
    session.close()
    resumed = open_session("last")
    resumed.start_playback()
    wait_until_idle(resumed)
    assert resumed.training_snapshot.step == 0
    assert get_parameters(resumed.model) == POINTS_PARAMETERS
    assert len(resumed.build_workspace().runs) == 1


@pytest.mark.parametrize("config_changes", [{"rate": "0.2"}, {"epochs": 1}], ids=str)
def test_saved_model_is_kept_if_the_replay_differs(open_session, config_changes, tmp_path):
    session, path = open_session("points"), tmp_path / "work.perceptron"
    train_to_end(session)
    workspace = session.build_workspace()
    save_workspace(replace(workspace, config=update_config(workspace.config, config_changes)), path)
    resumed = open_session(path)
    wait_until_idle(resumed)
    assert get_parameters(resumed.model) == POINTS_PARAMETERS
    assert resumed.build_workspace().runs == workspace.runs


def test_second_save_of_one_workspace_is_a_conflict(open_session, tmp_path):
    path = tmp_path / "work.perceptron"
    open_session("points").save(path)
    first, second = open_session(path), open_session(path)
    first.update_config({"rate": 2})
    first.save(path)
    second.update_config({"rate": 3})
    with pytest.raises(SaveConflictError, match="changed by another program"):
        second.save(path)
    assert load_workspace(path).config.learning_rate == 2
    second.save(path, overwrite=True)
    assert load_workspace(path).config.learning_rate == 3
    with pytest.raises(SaveConflictError):
        first.save(path)


def test_saving_again_to_the_same_file_is_no_conflict(open_session, tmp_path):
    session, path = open_session("points"), tmp_path / "work.perceptron"
    session.save(path)
    session.update_config({"rate": 2})
    session.save(path)
    assert (session.path, load_workspace(path).config.learning_rate) == (path, 2)


def test_saving_over_another_file_is_a_conflict(open_session, tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text("notes")
    with pytest.raises(SaveConflictError, match="already exists"):
        open_session("points").save(path)
    assert path.read_text() == "notes"


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("source", "config_changes"), [("points", {"epochs": 5}), ("lines", {"refine": True, "epochs": 5})]
)
def test_random_operations_keep_the_session_consistent(open_session, source, config_changes, seed):
    session, rng = open_session(source, **config_changes), random.Random(seed)
    original = session.workspace
    operations = [
        lambda: session.apply_edit("an edit", dataset=apply_random_edit(rng, session.dataset)),
        lambda: session.update_config({"rate": rng.randint(1, 3)}),
        session.undo,
        session.redo,
        session.sync,
        session.restart_playback,
        session.flush_autosave,
        lambda: play_at_full_speed(session),
        lambda: session.start_playback().pause(),
        lambda: session.start_playback().seek(rng.randrange(30)),
        lambda: session.start_playback().move(rng.choice(list(StepUnit)), rng.random() < 0.5),
        lambda: wait_until_idle(session),
    ]
    for _ in range(120):
        rng.choice(operations)()
        assert session.has_model or not session.is_stale
    wait_until_idle(session)
    session.request_autosave()
    assert session.flush_autosave()
    expected, saved = session.build_workspace(), load_workspace(find_latest_autosave())
    assert_same_fields(saved.dataset, session.dataset)
    assert (saved.config, saved.step, saved.runs) == (session.config, expected.step, expected.runs)
    while session.undo():
        pass
    assert_same_fields(session.dataset, original.dataset)
    assert session.config == original.config
