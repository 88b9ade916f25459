"""A terminal that is sent only the differences shows what it would show after Textual's full updates."""

import random

import pyte

from perceptron_tui.tui.terminal.frame_diff import FrameDiff

WIDTH, HEIGHT = 12, 3
STYLES = [
    "",
    "31",
    "1;32",
    "7;32;44",
    "38;5;1;48;5;4",
    "4;38;2;1;4;7;48;2;38;5;9",
    "39;49",
    "48;5;31",
    "91;101",
]
WORDS = ["ab", "a ", "名", "前", "─╮", "e\u0301x"]


def render_changes(diff):
    return "".join(diff.render_row(y) for y in sorted(diff.dirty_rows))


def get_cells(screen):
    return [[screen.buffer[y][x] for x in range(WIDTH)] for y in range(HEIGHT)]


def build_update(generator):
    """Every word is two cells wide, so an update at an even column splits no wide character."""
    x, y = 2 * generator.randrange(WIDTH // 2 - 1), generator.randrange(HEIGHT)
    segments = [f"\x1b[{generator.choice(STYLES)}m{generator.choice(WORDS)}\x1b[0m" for _ in range(2)]
    return f"\x1b[{y + 1};{x + 1}H{''.join(segments)}\x1b[1;1H"


def test_random_updates_arrive_intact_when_frames_are_dropped():
    generator = random.Random(0)
    expected, actual = pyte.Screen(WIDTH, HEIGHT), pyte.Screen(WIDTH, HEIGHT)
    expected_stream, actual_stream = pyte.Stream(expected), pyte.Stream(actual)
    diff = FrameDiff()
    diff.reset(WIDTH, HEIGHT)
    for _ in range(300):
        for _ in range(generator.randrange(1, 4)):
            update = build_update(generator)
            expected_stream.feed(update)
            diff.apply_update(update)
        actual_stream.feed(render_changes(diff))
        assert get_cells(actual) == get_cells(expected)


def test_only_changed_cells_are_sent_until_a_reset():
    diff = FrameDiff()
    diff.reset(WIDTH, HEIGHT)
    diff.apply_update("\x1b[2;1H\x1b[31mepoch 10\x1b[0m")
    render_changes(diff)
    diff.apply_update("\x1b[2;1H\x1b[31mepoch 10\x1b[0m")
    assert render_changes(diff) == ""
    diff.apply_update("\x1b[2;1H\x1b[31mepoch 11\x1b[0m")
    assert render_changes(diff) == "\x1b[2;8H1"
    diff.reset(5, HEIGHT)
    assert render_changes(diff) == "\x1b[2;1H\x1b[0;31mepoch"
