"""Colours, ASCII, tmux and screen."""

import ast
import base64
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

import perceptron_tui
from perceptron_tui.explain.ascii import CELL_REPLACEMENTS
from tests.terminal.terminal import APP_PATH

TRUECOLOR = 2**24
NO_LOCALE = dict.fromkeys(["LC_ALL", "LC_CTYPE", "LANG"])
COPIED_PREFIX = base64.b64encode(b"perceptron-tui train gat")


def get_color_depths(output):
    """Return the sizes of the palettes that the output uses."""
    parameters = b";".join(re.findall(rb"\x1b\[([0-9;]*)m", output))
    parameters, truecolor_count = re.subn(rb"\b[34]8;2;\d+;\d+;\d+", b"", parameters)
    parameters, indexed_count = re.subn(rb"\b[34]8;5;\d+", b"", parameters)
    # 39 and 49 select the terminal's default colours.
    ansi_count = len(re.findall(rb"\b(?:[349]|10)[0-7]\b", parameters))
    counts = {TRUECOLOR: truecolor_count, 256: indexed_count, 16: ansi_count}
    return {depth for depth, count in counts.items() if count}


@pytest.mark.parametrize(
    ("env", "color_depths", "is_ascii"),
    [
        ({"TERM": "xterm", "COLORTERM": "truecolor"}, {TRUECOLOR}, False),
        ({"TERM": "xterm-kitty", "NO_COLOR": ""}, {256}, False),
        ({"TERM": "xterm"}, {16}, False),
        ({"NO_COLOR": "1"}, set(), False),
        ({"TERM": "linux"}, {16}, True),
        ({"TERM": "vt100"}, set(), True),
        (NO_LOCALE | {"LANG": "C"}, {256}, True),
    ],
)
def test_it_uses_only_what_the_terminal_can_show(start_app, env, color_depths, is_ascii):
    terminal = start_app("points", env=env)
    terminal.press("t$", "converged")
    assert (get_color_depths(terminal.output), terminal.output.isascii()) == (color_depths, is_ascii)
    cells = [cell for row in terminal.screen.buffer.values() for cell in row.values() if cell.data.strip()]
    assert not [cell for cell in cells if cell.fg == cell.bg != "default"]


@pytest.mark.parametrize(
    ("env", "is_ascii"),
    [
        ({"LANG": "de_DE.ISO-8859-1"}, True),
        ({"LANG": "en_GB.UTF-8", "LC_ALL": "POSIX"}, True),
        ({"LANG": "xx_XX.UTF-8"}, False),
        ({"LC_ALL": "xx_XX.UTF-8"}, False),
        ({"LC_CTYPE": "C.UTF-8"}, False),
        ({}, True),
    ],
)
def test_a_locale_counts_whether_or_not_it_is_installed(spawn, env, is_ascii):
    code = "import perceptron_tui.tui.terminal.capabilities as c; print(c.detect_capabilities().ascii_only)"
    terminal = spawn(sys.executable, "-c", code, env=NO_LOCALE | env)
    terminal.wait_for_exit()
    assert terminal.text.strip() == str(is_ascii)


def test_ascii_screens_have_no_question_marks_for_symbols(start_app):
    terminal = start_app("--ascii")
    for lesson in "2346":
        terminal.switch_tab(lesson, "Data")
        terminal.press("tn", "paused")
        for key in "vvvCCTrd":
            terminal.send(key)
            terminal.read_for(0.04)
            assert not re.search(r"(?<![\w)])\?(?! help)", terminal.text), terminal.text
        terminal.press("\x1b", "Lessons")
    assert terminal.output.isascii()


def get_literals(path):
    nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    return [str(node.value) for node in nodes if isinstance(node, ast.Constant) and node not in docstrings]


def test_every_symbol_in_the_source_has_an_ascii_replacement():
    package, symbols = Path(perceptron_tui.__file__).parent, set()
    for part in ("tui", "plots", "workspace", "lessons", "explain", "core"):
        for path in (package / part).rglob("*.py"):
            # These modules hold characters that are parsed, escaped or exported, not drawn.
            is_parser = path.name in ("exact.py", "text.py", "words.py", "reader.py", "answer_table.py")
            if not is_parser and "figures" not in path.parts:
                symbols.update(*get_literals(path))
    assert not {symbol for symbol in symbols if not symbol.isascii()} - CELL_REPLACEMENTS.keys()


@pytest.fixture(params=["tmux", "screen"])
def multiplexer(request):
    """The command that runs another inside a private tmux or screen, and its environment."""
    if not shutil.which(request.param):
        pytest.skip(f"{request.param} is not installed")
    # The path of a socket must be short.
    with tempfile.TemporaryDirectory() as directory:
        if request.param == "tmux":
            command, stop = ["tmux", "-S", f"{directory}/socket", "-f", "/dev/null"], ["kill-server"]
            yield [*command, "new-session"], {}
        else:
            command, stop = ["screen", "-c", "/dev/null"], ["-X", "quit"]
            yield command, {"SCREENDIR": directory}
        subprocess.run(
            [shutil.which(command[0]), *command[1:], *stop], env={"SCREENDIR": directory}, capture_output=True
        )


def test_it_trains_and_copies_inside_a_multiplexer(spawn, multiplexer):
    command, env = multiplexer
    terminal = spawn(*command, APP_PATH, "gates", env=env, size=(80, 25))
    terminal.wait_for_text("q quit")
    terminal.press("t$", "4 of 4 right")
    terminal.wait_for_text("╭─ Boundary")
    terminal.send("Xc")
    terminal.wait_until(
        lambda: re.search(rb"\x1b]52;c?;" + COPIED_PREFIX, bytes(terminal.output)), "the clipboard"
    )
    terminal.send("q")
    assert terminal.wait_for_exit() == 0
