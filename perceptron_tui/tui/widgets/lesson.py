"""The first paragraph of the open lesson."""

from textual.content import Content
from textual.reactive import reactive
from textual.widget import Widget

from perceptron_tui.tui.widgets.lesson_text import format_first_paragraph, resolve_markdown
lazy from perceptron_tui.tui.app import PerceptronApp


class LessonPanel(Widget):
    """Hidden while `text` is empty. Unless the terminal is tall, guided steps take its place."""

    BORDER_TITLE = "Lesson"
    DEFAULT_CLASSES = "panel -empty"
    DEFAULT_CSS = """
    LessonPanel {
        height: auto;
        max-height: 10;
        padding: 0 1;
        &.-empty { display: none !important; }
    }
    """

    app: PerceptronApp
    text = reactive("", layout=True)

    def watch_text(self, text: str) -> None:
        self.set_class(not text, "-empty")

    def render(self) -> Content:
        return format_first_paragraph(resolve_markdown(self.text, self.app))
