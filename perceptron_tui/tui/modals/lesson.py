"""The whole text of the open lesson, and its guided steps."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.widgets import Markdown, Static

from perceptron_tui.lessons.guide import Step
from perceptron_tui.tui.modals.base import SCROLL_BINDINGS, BaseModal
from perceptron_tui.tui.text import MUTED, SUCCESS
from perceptron_tui.tui.widgets.lesson_text import create_markdown_parser, format_step_text, resolve_markdown
from perceptron_tui.workspace.workspace import Workspace

# Each block and table cell is a widget, so a text with more tokens is shown unformatted.
MAX_MARKDOWN_TOKENS = 2_000


class LessonModal(BaseModal[None]):
    DEFAULT_CSS = """
    LessonModal {
        #dialog { width: 80; margin-bottom: 1; }
        &.-wide #dialog { width: 100; }
        VerticalScroll { height: auto; max-height: 100%; scrollbar-background: $surface; }
        Markdown { padding: 0 1 0 0; background: transparent; }
        MarkdownHeader { margin: 0 0 1 0; }
        #dialog MarkdownBlock > .code_inline { color: $primary; background: transparent; }
        #steps-title { color: $primary; text-style: underline; margin-bottom: 1; }
        .step { height: auto; }
        .step-number { width: 7; }
        .step-text { width: 1fr; }
    }
    """
    BINDINGS = [
        *SCROLL_BINDINGS,
        Binding("space", "scroll_lines(15)"),
        Binding("escape,q,enter,I", "cancel", "close"),
    ]

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.title)
        self._text = workspace.text
        self._guide = workspace.guide

    def compose_body(self) -> ComposeResult:
        with VerticalScroll(can_focus=False):
            markdown = resolve_markdown(self._text, self.app)
            if len(create_markdown_parser().parse(markdown)) > MAX_MARKDOWN_TOKENS:
                yield Static(Content(markdown))
            else:
                yield Markdown(markdown, parser_factory=create_markdown_parser, open_links=False)
            if self._guide.steps:
                yield Static("Steps", id="steps-title")
            for index, step in enumerate(self._guide.steps):
                with Horizontal(classes="step"):
                    yield Static(self._format_number(index), classes="step-number")
                    yield Static(self._format_step(index, step), classes="step-text")

    def _format_number(self, index: int) -> Content:
        mark = Content("→" if index == self._guide.index else " ")
        if index in self._guide.completed:
            mark = Content.styled("✓", SUCCESS)
        return mark + Content.styled(f" {index + 1}.", "bold")

    def _format_step(self, index: int, step: Step) -> Content:
        """`step.note` states the result, so it appears only once the step is completed or skipped."""
        text = format_step_text(step.text, self.app)
        if step.note and (index < self._guide.index or index in self._guide.completed):
            return text + "\n" + format_step_text(step.note, self.app).stylize_before(MUTED)
        return text

    def action_scroll_lines(self, line_count: int) -> None:
        self.query_one(VerticalScroll).scroll_relative(y=line_count, animate=False, immediate=True)
