"""A panel that says why a screen has nothing to show."""

from textual.content import Content
from textual.widgets import Static

from perceptron_tui.tui.widgets.lines import set_border_titles


class Placeholder(Static):
    DEFAULT_CSS = """
    Placeholder {
        height: 1fr;
        padding: 0 2;
        content-align: center middle;
        text-align: center;
    }
    """

    def __init__(self, id: str) -> None:
        super().__init__(id=id, classes="panel")

    def show_message(self, title: str, message: Content) -> None:
        set_border_titles(self, title)
        self.update(message, layout=False)
