"""A titled frame around other widgets."""

from textual.containers import Vertical
from textual.widget import Widget

from perceptron_tui.tui.text import plain_text


class Panel(Vertical):
    def __init__(self, *children: Widget, title: str = "", id: str | None = None) -> None:
        super().__init__(*children, id=id, classes="panel")
        self.border_title = plain_text(title)
