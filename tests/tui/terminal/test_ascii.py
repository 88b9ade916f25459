import pytest
from rich.segment import Segment
from textual.color import Color

from perceptron_tui.tui.terminal.ascii import AsciiFilter


@pytest.mark.parametrize(
    ("text", "expected"),
    [("╭─ x₁ − 2 ─╮", "+- x1 - 2 -+"), ("0 ≥ 0, 1 ≤ 1", "0 >=0, 1 <=1"), ("名前 é 3×3", "???? ? 3x3")],
)
def test_ascii_keeps_the_width_and_the_meaning(text, expected):
    assert AsciiFilter().apply([Segment(text)], Color(0, 0, 0)) == [Segment(expected)]
