"""Autosaves survive a kill of the app."""

import random
import re
import time
from dataclasses import replace

import pytest

from perceptron_tui.workspace.autosave import Autosave
from perceptron_tui.workspace.lesson_files import open_lesson
from perceptron_tui.workspace.storage import load_workspace
from tests.terminal.autosave import load_last_workspace


def read_sample_count(terminal):
    found = terminal.wait_until(lambda: re.search(r"([\d,]+) samples ─", terminal.text))
    return int(found[1].replace(",", ""))


def write_autosave(workspace, resumed=None):
    autosave = Autosave(lambda: workspace, pytest.fail, resumed)
    autosave.request()
    autosave.flush()
    return autosave


@pytest.mark.parametrize("lesson", ["lines", "digits"])
def test_a_kill_while_editing_and_saving_loses_at_most_a_second(start_app, tmp_path, lesson):
    generator, original = random.Random(lesson), open_lesson(lesson)
    write_autosave(original).close()
    for _ in range(2):
        terminal = start_app("last")
        observations = [(0.0, read_sample_count(terminal))]
        assert observations[0][1] == len(load_last_workspace().dataset)
        end = time.monotonic() + generator.uniform(1.2, 1.6)
        while time.monotonic() < end:
            terminal.send("y")
            terminal.read_for(generator.uniform(0.02, 0.08))
            observations.append((time.monotonic(), read_sample_count(terminal)))
        terminal.send("w\r")
        terminal.read_for(generator.uniform(0, 0.15))
        killed = time.monotonic()
        terminal.close()
        x = load_last_workspace().dataset.x
        assert len(x) >= max(count for when, count in observations if when < killed - 1)
        # Each edit made a copy of the first sample, next to it.
        copies = len(x) - len(original.dataset)
        assert (x[:copies] == original.dataset.x[0]).all()
        assert (x[copies:] == original.dataset.x).all()
        for path in tmp_path.glob("*.perceptron"):
            assert len(load_workspace(path).dataset) >= observations[-1][1]
            path.unlink()
    assert copies > 0


def test_opening_a_lesson_does_not_replace_the_latest_autosave(start_app):
    write_autosave(replace(open_lesson("lines"), title="mine")).close()
    terminal = start_app("gates")
    terminal.press("t", "ready")
    terminal.send("q")
    terminal.wait_for_exit()
    assert load_last_workspace().title == "mine"
