from contextlib import ExitStack

import pytest

from tests.terminal.terminal import APP_PATH, Terminal


@pytest.fixture
def spawn(tmp_path):
    """Runs a command in a terminal that is closed after the test."""
    with ExitStack() as stack:
        yield lambda *command, **options: stack.enter_context(Terminal(*command, cwd=tmp_path, **options))


@pytest.fixture
def start_app(spawn):
    """Starts the app, and waits for its first screen."""

    def start_app(*arguments, **options):
        terminal = spawn(APP_PATH, *arguments, **options)
        terminal.wait_until(
            lambda: "q quit" in terminal.text and terminal.lines[1].strip(), "the first frame"
        )
        return terminal

    return start_app


@pytest.fixture
def start_shell(spawn):
    """Starts an interactive shell, whose prompt is `ready>`."""

    def start_shell(env=None, **options):
        env = {"PS1": "ready> ", "HISTFILE": "", "INPUTRC": "/dev/null"} | (env or {})
        terminal = spawn("bash", "--norc", "--noprofile", "-i", env=env, **options)
        terminal.wait_for_text("ready>")
        return terminal

    return start_shell
