"""Keys, the mouse, sizes and settings, in a real terminal."""

import base64
import os
import re
import signal

import pytest

from perceptron_tui.tui.keymap import get_keys_path
from tests.terminal.autosave import load_last_workspace
from tests.terminal.remote import build_nonconverging_arguments, start_training
from tests.terminal.terminal import APP_PATH


def find_text(terminal, text):
    terminal.wait_for_text(text)
    return next((line.index(text), y) for y, line in enumerate(terminal.lines) if text in line)


def format_mouse_report(button, x, y, end="M"):
    return f"\x1b[<{button};{x + 1};{y + 1}{end}"


def test_a_lesson_goes_from_home_to_a_prediction(start_app):
    terminal = start_app()
    terminal.press("3", "5 samples")
    terminal.press("t", "ready")
    terminal.press("$", "converged")
    terminal.press("d147", "predicted left")
    terminal.send("q")
    assert terminal.wait_for_exit() == 0
    assert terminal.is_echo_enabled


def test_keys_typed_before_startup_reach_their_screens(spawn):
    terminal = spawn(APP_PATH)
    terminal.send("3?\x1b258at")
    terminal.wait_until(lambda: terminal.active_tab == "Train")
    terminal.send("\x03")
    assert terminal.wait_for_exit() == 0
    workspace = load_last_workspace()
    assert (workspace.screen, workspace.dataset.x[5].tolist()) == ("train", [0, 1, 0, 0, 1, 0, 0, 1, 0])


@pytest.mark.parametrize("is_single_request", [True, False])
def test_quitting_lets_an_export_finish_unless_asked_twice(spawn, tmp_path, is_single_request):
    # Writing to a named pipe lasts until the test reads it.
    os.mkfifo(tmp_path / "slow.csv")
    terminal = spawn(APP_PATH, "gates")
    terminal.wait_for_text("q quit")
    terminal.press("Xdslow.csv\r", "Replace it?")
    terminal.press("y", "working")
    terminal.press("\x03", "quitting after this")
    if is_single_request:
        assert len((tmp_path / "slow.csv").read_text().splitlines()) == 5
    else:
        terminal.send("\x03")
    assert terminal.wait_for_exit() == 0


def test_data_is_read_from_a_pipe_and_keys_from_the_terminal(spawn, tmp_path):
    (tmp_path / "pets.csv").write_text("legs,名前,kind\n4,1,dog\n2,2,hen\n4,3,dog\n")
    terminal = spawn("sh", "-c", f"cat pets.csv | {APP_PATH} -")
    terminal.wait_for_text("3 samples")
    terminal.press("?", "esc close")
    terminal.press("\x1b", "名前")
    terminal.assert_matches_full_redraw()
    terminal.press("t$", "3 of 3 right")


@pytest.mark.parametrize("command", ["TERM=dumb {} gates", "{} gates | cat", "{} gates </dev/null"])
def test_without_a_usable_terminal_it_points_to_train(spawn, command):
    terminal = spawn("sh", "-c", command.format(APP_PATH), size=(200, 24))
    terminal.wait_for_exit()
    assert "perceptron-tui train gates" in terminal.text
    assert b"\x1b" not in terminal.output


def test_hjkl_and_arrows_move_and_invalid_bytes_are_ignored(start_app):
    terminal = start_app("lines")
    for keys in ["l", "j", "h", "k", "\x1b[B", b"\xff\xe9l\x1b[9;9z"]:
        terminal.send(keys)
        terminal.send(" a ")
    terminal.wait_for_text("11 samples")
    terminal.press("\x1b", "Lessons")
    cell_numbers = load_last_workspace().dataset.x[5:].nonzero()[1] + 1
    assert cell_numbers.tolist() == [2, 5, 4, 1, 4, 5]


def test_it_can_be_resized_during_training(start_app):
    terminal = start_app(*build_nonconverging_arguments("points"), size=(60, 20))
    start_training(terminal, 100)
    terminal.resize(59, 20)
    terminal.wait_for_text("60×20")
    for size in [(1, 1), (200, 60), (20, 5), (61, 21), (120, 40)]:
        terminal.resize(*size)
        terminal.read_for(0.03)
    terminal.wait_until(lambda: "running" in terminal.lines[36] and "q quit" in terminal.lines[39])
    terminal.resize(60, 20)
    terminal.press(" ", "paused")
    terminal.assert_matches_full_redraw()
    assert "q quit" in terminal.lines[19]


def test_a_click_presses_and_a_drag_draws(start_app):
    terminal = start_app("digits")
    x, y = find_text(terminal, "Scratch")
    drag = [format_mouse_report(32, x + dx, y + 5) for dx in range(6, 16)]
    terminal.send(
        format_mouse_report(0, x + 5, y + 5) + "".join(drag) + format_mouse_report(0, x + 15, y + 5, "m")
    )
    x, y = find_text(terminal, "a add")
    terminal.press(format_mouse_report(0, x, y) + format_mouse_report(0, x, y, "m"), "5,001 samples")
    terminal.send("q")
    terminal.wait_for_exit()
    rows, columns = load_last_workspace().dataset.x[-1].reshape(28, 28).nonzero()
    assert columns.max() - columns.min() >= 10 > rows.max() - rows.min()


def test_ctrl_z_suspends_and_fg_redraws_the_screen(start_shell):
    terminal = start_shell()
    terminal.press(f"{APP_PATH} lines\r", "q quit")
    terminal.press("1a\x1a", "Stopped")
    assert len(load_last_workspace().dataset) == 6
    terminal.press("clear; echo $((6 * 7))nd\r", "42nd")
    terminal.press("bg; sleep 0.2; fg\r", "6 samples")
    terminal.assert_matches_full_redraw()
    terminal.press("\x1a", "Stopped")
    wait_command = "while kill -0 $job 2>/dev/null; do sleep 0.05; done"
    terminal.press(f"clear; job=$(jobs -p); kill %1; {wait_command}; echo $((7 * 7))th\r", "49th")


def test_sigstop_and_sigcont_preserve_the_terminal_state(start_app):
    terminal = start_app("lines")
    terminal.process.kill(signal.SIGSTOP)
    terminal.process.kill(signal.SIGCONT)
    terminal.switch_tab("t", "Train")
    terminal.send("q")
    assert terminal.wait_for_exit() == 0
    assert terminal.is_echo_enabled


def test_the_theme_is_remembered(start_app):
    first = start_app()
    dark = first.screen.buffer[0][0].bg
    first.press("~", "light")
    assert start_app().screen.buffer[0][0].bg == first.screen.buffer[0][0].bg != dark


def test_keys_are_remapped_and_a_bad_file_is_reported(start_app):
    get_keys_path().parent.mkdir(parents=True)
    get_keys_path().write_text('show_train = "ctrl+t"\nstep = ["N", "f5"]')
    terminal = start_app("gates")
    terminal.press("\x14", "N step")
    terminal.press("\x1b[15~", "paused")
    get_keys_path().write_text('stpe = "N"')
    terminal = start_app("gates", size=(200, 24))
    terminal.wait_for_text('"stpe"')
    terminal.press("t", "n step")


def test_a_copied_command_reaches_the_terminal(start_app):
    terminal = start_app("gates")
    terminal.send("Xc")
    request = terminal.wait_until(lambda: re.search(rb"\x1b]52;c;(.*)\a", bytes(terminal.output)))
    assert base64.b64decode(request[1]).startswith(b"perceptron-tui train gates")
