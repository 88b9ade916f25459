"""The current guided step, under the note on the step before it."""

from textual.content import Content
from textual.reactive import reactive
from textual.widget import Widget

from perceptron_tui.lessons.guide import Guide
from perceptron_tui.tui.text import MUTED, SUCCESS
from perceptron_tui.tui.widgets.lesson_text import format_step_text
lazy from perceptron_tui.tui.app import PerceptronApp

_KEYS_HINT = (
    "Guide: {next_guide_step} skips a step, {previous_guide_step} goes back, {toggle_guide} hides it. "
    "{lesson_text} shows the lesson."
)
_END_HINT = "{lesson_text} has more to read, and {toggle_guide} hides the guide."


class GuideBar(Widget):
    """Two lines, or more on a tall terminal if the text needs them. The workbench screen sets `guide`."""

    DEFAULT_CSS = """
    GuideBar {
        height: auto;
        max-height: 6;
        padding: 0 1;
        background: $surface;
        &:ansi { background: ansi_default; }
    }
    """

    app: PerceptronApp
    guide = reactive(Guide(), layout=True)

    def render(self) -> Content:
        return Content("\n").join(self._format_lines()) if self.guide.steps else Content()

    def _format_lines(self) -> list[Content]:
        guide, step = self.guide, self.guide.current_step
        if step is None:
            done = Content.styled(f"Done: {len(guide.completed)} of {len(guide.steps)} steps. ", "bold")
            return [self._format_previous_note(), done + self._format_text(_END_HINT)]
        instruction = Content.styled(f"{guide.index + 1}/{len(guide.steps)} ", "bold") + self._format_text(
            step.text
        )
        if guide.index in guide.completed:
            return [Content.styled("✓ ", SUCCESS) + instruction, self._format_text(step.note or _KEYS_HINT)]
        if step.goal is None:
            instruction += self._format_text("  {next_guide_step} next").stylize_before(MUTED)
        return [self._format_previous_note(), instruction]

    def _format_previous_note(self) -> Content:
        """Return what the previous step showed if it was completed, and otherwise the guide's keys."""
        index = self.guide.index - 1
        if index not in self.guide.completed:
            return self._format_text(_KEYS_HINT).stylize_before(MUTED)
        step = self.guide.steps[index]
        return Content.styled("✓ ", SUCCESS) + self._format_text(step.note or step.text)

    def _format_text(self, text: str) -> Content:
        return format_step_text(text, self.app)
