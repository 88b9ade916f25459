"""Shows the model's verdict on an input while it is typed."""

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Input, Static

from perceptron_tui.core.errors import InputError
from perceptron_tui.core.models.model import Model
from perceptron_tui.core.text import format_list
from perceptron_tui.formats.typed_input import describe_sparse_input, describe_unseen_categories, parse_sample
from perceptron_tui.tui.modals.base import BaseModal
from perceptron_tui.tui.modals.controls import TextInput
from perceptron_tui.tui.text import ERROR, MUTED, format_error, format_message, plain_text
from perceptron_tui.tui.widgets.verdict import VerdictPanel
from perceptron_tui.workspace.screen_name import ScreenName
lazy from perceptron_tui.tui.app import PerceptronApp

MAX_LISTED_FEATURES = 12
MAX_SCORE_BARS = 10
# The prediction, the explanation, the axis and the blank lines between them.
VERDICT_EXTRA_HEIGHT = 7
WORDS_EXTRA_HEIGHT = 3
# After Enter, these start another input. Other keys close the modal and act on the screen below.
INPUT_START_CHARACTERS = frozenset("0123456789-+.(")


class TryInputModal(BaseModal[None]):
    """Enter ends the typing and leaves the verdict on screen."""

    DEFAULT_CSS = """
    TryInputModal {
        #dialog { width: 72; }
        #input-hint { height: 2; padding: 0 1; }
        #verdict { max-height: 55vh; }
    }
    """
    BINDINGS = [Binding("enter", "finish", "done", priority=True), Binding("escape", "cancel", "close")]

    def __init__(self, model: Model, text: str, is_selected: bool) -> None:
        super().__init__("Try an input")
        self._model = model
        self._input = TextInput(text, id="input", select_on_focus=is_selected)

    def compose_body(self) -> ComposeResult:
        yield self._input
        yield Static(id="input-hint")
        verdict = VerdictPanel(id="verdict")
        extra_height = VERDICT_EXTRA_HEIGHT + (WORDS_EXTRA_HEIGHT if self._model.schema.text_indices else 0)
        verdict.styles.height = min(len(self._model.output_coding.unit_names), MAX_SCORE_BARS) + extra_height
        yield verdict

    def on_mount(self) -> None:
        self._show_verdict()

    @on(Input.Changed)
    def _show_typed_input(self) -> None:
        self.app.view_state.trial_text = self._input.value
        self._show_verdict()

    def _describe_input(self) -> str:
        schema = self._model.schema
        if schema.is_single_text:
            return "Any text. ? marks a word that the training rows do not have."
        if len(schema.features) > MAX_LISTED_FEATURES and self.app.session.dataset.is_sparse:
            return describe_sparse_input(schema)
        if schema.shape:
            return f"{len(schema.features):,} bits, or values separated by commas."
        return f"Values separated by commas: {format_list(schema.feature_names, MAX_LISTED_FEATURES)}."

    def _show_verdict(self, error_style: str = MUTED) -> bool:
        """Return whether the input is valid."""
        hint, verdict = self.query_one("#input-hint", Static), self.query_one(VerdictPanel)
        text, schema = self._input.value, self._model.schema
        try:
            sample = parse_sample(text, schema)
        except InputError as error:
            message = format_error(error) if text.strip() else self._describe_input()
            hint.update(plain_text(message, error_style), layout=False)
            verdict.show_message("The prediction appears as you type.")
            return False
        hint.update(plain_text(self._describe_input(), MUTED), layout=False)
        notes = describe_unseen_categories(sample, schema)
        verdict.show_verdict(
            self._model,
            sample,
            format_message(notes[0]) if notes else "",
            preset=self.app.session.config.preset,
        )
        return True

    def get_footer_label(self, binding: Binding) -> str:
        return "" if binding.action == "finish" and self.focused is None else binding.description

    def action_finish(self) -> None:
        if self.focused is None or not self._input.value.strip():
            self.dismiss()
        elif self._show_verdict(ERROR):
            self.app.view_state.trial_input = parse_sample(self._input.value, self._model.schema)
            self.app.request_refresh()
            self.set_focus(None)

    def _restart_input(self, event: events.Key | events.Paste) -> None:
        self._input.clear()
        self.set_focus(self._input)
        self.app.input_queue.prepend([event])

    def on_key(self, event: events.Key) -> None:
        if self.focused is not None or event.key == "escape":
            return
        event.stop()
        event.prevent_default()
        key_event = events.Key(event.key, event.character)
        if event.character in INPUT_START_CHARACTERS:
            self._restart_input(key_event)
        else:
            self.dismiss()
            self.app.input_queue.prepend([key_event])

    def on_paste(self, event: events.Paste) -> None:
        event.stop()
        self._restart_input(events.Paste(event.text))


def open_try_input(app: PerceptronApp, text: str = "") -> None:
    """Open the modal over Results, with text or else with the previous input."""
    model = app.session.model
    if model is None:
        raise InputError("there is no model to try yet; train first")
    if app.screen_name is not ScreenName.RESULTS:
        app.show_screen(ScreenName.RESULTS)
    initial_text = " ".join(text.strip().replace("\t", ", ").splitlines()) or app.view_state.trial_text
    app.push_screen(TryInputModal(model, initial_text, is_selected=not text))
