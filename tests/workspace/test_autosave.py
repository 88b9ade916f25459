import signal
import stat
import subprocess
import sys

import pytest

from perceptron_tui.workspace import edits
from perceptron_tui.workspace.recent import (
    find_autosaves,
    find_latest_autosave,
    get_autosave_directory,
    list_recent_autosaves,
)
from perceptron_tui.workspace.storage import load_workspace
from tests.workspace.helpers import assert_same_fields, train_to_end, wait_until_idle

# Autosaves a source, and is killed just before the file with the given suffix is renamed into place.
KILLED_AUTOSAVE_SCRIPT = """
import os, signal, sys
from perceptron_tui.workspace.autosave import Autosave
from perceptron_tui.workspace.sources import SourceRequest, open_source

source, suffix = sys.argv[1:]
opened, replace_file = open_source(SourceRequest(source)), os.replace

def replace_or_kill(old, new):
    if str(new).endswith(suffix):
        os.kill(os.getpid(), signal.SIGKILL)
    replace_file(old, new)

os.replace = replace_or_kill
autosave = Autosave(lambda: opened.workspace, print, opened.path)
autosave.request()
autosave.flush()
"""


def autosave_edit(session, rate):
    session.update_config({"rate": rate})
    assert session.flush_autosave()
    return session


def get_autosaved_rates():
    return sorted(load_workspace(path).config.learning_rate for _, path in find_autosaves())


def test_opening_a_lesson_saves_nothing(open_session):
    session = open_session("gates")
    session.start_playback()
    wait_until_idle(session)
    session.close()
    assert find_autosaves() == []


def test_edit_of_large_data_saves_only_the_difference(open_session):
    session, base_paths = open_session("digits"), set()
    for row in (0, 4999, 2500):
        session.apply_edit("an edit", dataset=edits.set_cell(session.dataset, row, 0, "1"))
        session.flush_autosave()
        base_paths.update(get_autosave_directory().glob("*.npy"))
    assert len(base_paths) == 1
    assert find_latest_autosave().stat().st_size < session.dataset.x.nbytes / 20
    assert_same_fields(load_workspace(find_latest_autosave()).dataset, session.dataset)


def test_files_left_by_killed_writes_are_deleted(open_session):
    autosave_edit(open_session("digits"), 2).close()
    for source, suffix in [("last", ".npy"), ("last", ".perceptron"), ("digits", ".perceptron")]:
        process = subprocess.run([sys.executable, "-c", KILLED_AUTOSAVE_SCRIPT, source, suffix])
        assert process.returncode == -signal.SIGKILL
        assert len(load_workspace(find_latest_autosave()).dataset) == 5_000
    autosave_edit(open_session("gates"), 2).close()
    suffixes = sorted(path.suffix for path in get_autosave_directory().iterdir())
    assert suffixes == [".npy", ".perceptron", ".perceptron"]


def test_autosaves_are_readable_only_by_their_owner(open_session):
    autosave_edit(open_session("digits"), 2)
    directory = get_autosave_directory()
    paths = [directory.parent, directory, *directory.iterdir()]
    assert [stat.S_IMODE(path.stat().st_mode) for path in paths] == [0o700, 0o700, 0o600, 0o600, 0o600]


@pytest.mark.parametrize("is_first_closed", [False, True])
def test_two_sessions_that_resume_one_autosave_keep_both_versions(open_session, is_first_closed):
    autosave_edit(open_session("lines"), 2).close()
    first, second = open_session("last"), open_session("last")
    autosave_edit(first, 3)
    if is_first_closed:
        first.close()
    autosave_edit(second, 4)
    assert get_autosaved_rates() == [3, 4]


def test_each_unedited_lesson_has_one_autosave(open_session):
    for lesson in ("gates", "gates:or", "points", "gates", "gates:and", "points"):
        session = open_session(lesson)
        train_to_end(session)
        session.close()
    titles = [entry.title for entry in list_recent_autosaves(30)]
    assert sorted(titles) == ["gates: AND", "gates: OR", "points"]


def test_training_a_lesson_keeps_edited_and_open_autosaves(open_session):
    autosave_edit(open_session("gates"), 2).close()
    undone = autosave_edit(open_session("gates"), 3)
    undone.undo()
    undone.close()
    for session in (open_session("gates"), open_session("gates")):
        train_to_end(session)
        session.flush_autosave()
    assert get_autosaved_rates() == [1, 1, 1, 2]
