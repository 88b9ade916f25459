"""A lesson's samples and text, for Home on a large terminal."""

from functools import cache

from textual import work
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.reactive import var
from textual.widgets import Static

from perceptron_tui.lessons.lesson import Lesson
from perceptron_tui.lessons.reader import load_lesson
from perceptron_tui.plots.scatter import ScatterChart, build_scatter_chart
from perceptron_tui.tui.text import plain_text
from perceptron_tui.tui.widgets.lesson_text import format_first_paragraph
from perceptron_tui.tui.widgets.plot import Plot


@cache
def _build_preview(name: str) -> tuple[Lesson, ScatterChart]:
    lesson = load_lesson(name)
    return lesson, build_scatter_chart(lesson.dataset, title=f"The samples of {name}")


class LessonPreview(Horizontal):
    DEFAULT_CSS = """
    LessonPreview #lesson-text {
        width: 1fr;
        height: 1fr;
        padding: 1 2;
        content-align-vertical: middle;
    }
    """

    lesson_name = var("", init=False)

    def compose(self) -> ComposeResult:
        yield Plot(id="lesson-samples", classes="panel")
        yield Static(id="lesson-text", classes="panel")

    def watch_lesson_name(self, name: str) -> None:
        self._load_preview(name)

    @work(thread=True)
    def _load_preview(self, name: str) -> None:
        self.call_later(self._show_preview, name, *_build_preview(name))

    def _show_preview(self, name: str, lesson: Lesson, chart: ScatterChart) -> None:
        if name == self.lesson_name:
            self.query_one(Plot).show(chart)
            text = self.query_one("#lesson-text", Static)
            text.border_title = plain_text(lesson.title)
            text.update(format_first_paragraph(lesson.text), layout=False)
