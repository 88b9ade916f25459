"""Practice: the app asks for each step of a hand calculation."""

from typing import override

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, HorizontalGroup
from textual.content import Content
from textual.widgets import Input, Label, Static

from perceptron_tui.core.errors import InputError
from perceptron_tui.lessons.exercises.practice import Feedback, FeedbackKind, Practice
from perceptron_tui.lessons.exercises.series import PracticeSeries
from perceptron_tui.plots.scatter import ScatterOptions, build_scatter_chart
from perceptron_tui.tui.modals.practice import open_practice_summary
from perceptron_tui.tui.screens.base import BaseScreen
from perceptron_tui.tui.text import ERROR, KEY, MUTED, SUCCESS, WARNING, format_error, plain_text
from perceptron_tui.tui.widgets.panel import Panel
from perceptron_tui.tui.widgets.plot import Plot
from perceptron_tui.tui.widgets.practice import PracticeTable, ProblemPanel

_FEEDBACK_STYLES = {
    FeedbackKind.CORRECT: SUCCESS,
    FeedbackKind.CAUSE: ERROR,
    FeedbackKind.HINT: WARNING,
    FeedbackKind.WORKING: "",
}
_INSTRUCTION = "Type decimals or fractions, with spaces or commas between several."


class AnswerInput(Input):
    """Unless a name is asked for, the keys for help and quitting keep their meaning."""

    takes_name = False

    @override
    def check_consume_key(self, key: str, character: str | None) -> bool:
        return super().check_consume_key(key, character) and (self.takes_name or character not in ("?", "q"))


class PracticeScreen(BaseScreen):
    TITLE = "Practice"
    AUTO_FOCUS = "AnswerInput"
    DEFAULT_CSS = """
    PracticeScreen {
        #title { width: 1fr; text-wrap: nowrap; text-overflow: ellipsis; }
        #problem-row { height: 2fr; }
        ProblemPanel { width: 50%; max-width: 64; height: 1fr; padding: 0 1; }
        PracticeTable { height: 1fr; min-height: 5; }
        #question { height: 5; padding: 0 1; }
        #feedback { height: 2; }
        #prompt { max-width: 60%; margin-right: 1; text-wrap: nowrap; text-overflow: ellipsis; }
        AnswerInput { width: 1fr; }
    }
    """
    BINDINGS = [
        Binding("enter", "answer", "answer", id="answer", priority=True, tooltip="Check the answer"),
        Binding("tab", "hint", "hint", id="hint", priority=True, tooltip="A hint, and then the working"),
        Binding(
            "pagedown",
            "next_problem",
            "new problem",
            id="next_problem",
            priority=True,
            tooltip="Skip to a new problem",
        ),
        Binding("escape", "finish", "finish", id="back", tooltip="Finish, and see what to revise"),
        Binding("?,f1", "help", "help", id="help", priority=True, tooltip="Help: a primer, and every key"),
        Binding("q", "finish", id="quit", priority=True, tooltip="Finish, and then quit"),
    ]

    _displayed_series: PracticeSeries | None = None

    @property
    def series(self) -> PracticeSeries:
        return self.app.practice_series

    def compose_header(self) -> ComposeResult:
        with HorizontalGroup(id="header", classes="title-bar"):
            yield Label(id="title")
            yield Label(id="score", classes="muted")

    def compose_body(self) -> ComposeResult:
        with Horizontal(id="problem-row"):
            yield Plot(classes="panel")
            yield ProblemPanel(classes="panel")
        yield PracticeTable()
        with Panel(id="question"):
            yield Static(id="feedback")
            with HorizontalGroup():
                yield Label(id="prompt")
                answer_input = AnswerInput(compact=True)
                answer_input.cursor_blink = False
                yield answer_input

    def refresh_view(self) -> None:
        series, practice = self.series, self.series.practice
        if series is not self._displayed_series:
            self._displayed_series = series
            self._show_feedback(plain_text(_INSTRUCTION, MUTED))
        title = series.title + (f" · problem {series.problem_number}" if series.is_endless else "")
        self.query_one("#title", Label).update(Content.assemble(("Practice  ", KEY), plain_text(title)))
        summary = series.summary
        self.query_one("#score", Label).update(
            f"{summary.first_attempt_correct_count}/{summary.question_count} right"
        )
        self.query_one(ProblemPanel).show_practice(practice)
        self.query_one(PracticeTable).show_practice(practice)
        self._refresh_plot(practice)
        self._refresh_question(practice)

    def _refresh_plot(self, practice: Practice) -> None:
        record = practice.record
        previous_record = practice.problem.records[practice.step_count - 1] if practice.step_count else None
        options = ScatterOptions(
            previous_model=previous_record.model_before
            if previous_record and previous_record.is_update
            else None,
            current_row=None if practice.is_finished else record.row,
        )
        model = record.model_after if practice.is_finished else record.model_before
        self.query_one(Plot).show_cached(
            build_scatter_chart, practice.problem.dataset, model, options, "Boundary"
        )

    def _refresh_question(self, practice: Practice) -> None:
        record, panel = practice.record, self.query_one("#question")
        panel.border_title = (
            "Finished" if practice.is_finished else f"Epoch {record.epoch}, row {record.row + 1}"
        )
        prompt = f"{practice.question.prompt}?"
        if practice.is_finished:
            next_item = "the next problem" if self.series.is_endless else "what to revise"
            prompt = f"Press {self.app.get_key_label('answer', 'enter')} for {next_item}."
        self.query_one("#prompt", Label).update(plain_text(prompt, "bold"))
        self.query_one(AnswerInput).takes_name = practice.question.takes_name

    def _show_feedback(self, content: Content) -> None:
        self.query_one("#feedback", Static).update(content)
        self.query_one(AnswerInput).clear()

    def _show_response(self, feedback: Feedback) -> None:
        self._show_feedback(plain_text(feedback.text, _FEEDBACK_STYLES[feedback.kind]))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "next_problem":
            return self.series.is_endless
        return action != "hint" or not self.series.practice.is_finished

    def action_answer(self) -> None:
        practice = self.series.practice
        if not practice.is_finished:
            try:
                self._show_response(practice.submit_answer(self.query_one(AnswerInput).value))
            except InputError as error:
                self.query_one("#feedback", Static).update(plain_text(format_error(error), WARNING))
        elif self.series.is_endless:
            self.action_next_problem()
        else:
            self.action_finish()

    def action_hint(self) -> None:
        self._show_response(self.series.practice.request_help())

    def action_next_problem(self) -> None:
        self.series.start_next_problem()
        self._show_feedback(plain_text(_INSTRUCTION, MUTED))

    def action_finish(self) -> None:
        open_practice_summary(self.app)
