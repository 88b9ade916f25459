"""Runs a job in a thread worker, and shows its progress."""

from collections.abc import Callable
from functools import partial

from textual import events, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Label, ProgressBar

from perceptron_tui.core.errors import InputError, OperationCancelledError
from perceptron_tui.core.learning.backend import listen_for_compilation
from perceptron_tui.explain.compilation import COMPILING_MESSAGE
from perceptron_tui.tui.modals.base import BaseModal

# Its argument takes the completed fraction, and raises OperationCancelledError after a cancellation.
type Job[Result] = Callable[[Callable[[float], None]], Result]

# A job that ends sooner shows no dialog.
REVEAL_DELAY_SECONDS = 0.15
_DEFAULT_STATUS = "working…"


class ProgressModal[Result](BaseModal[None]):
    """Input typed during the job is delivered after `on_done`, unless the job fails or is cancelled."""

    DEFAULT_CSS = """
    ProgressModal {
        background: transparent;
        #dialog { width: 60; }
        Bar { width: 1fr; }
        ProgressBar { display: none; }
        &.-has-progress ProgressBar { display: block; }
        &.-has-progress #status { display: none; }
        &.-compiling #status { display: block; width: 1fr; }
        &.-pending #dialog, &.-pending KeyFooter { display: none; }
    }
    """

    def __init__(
        self, title: str, job: Job[Result], on_done: Callable[[Result], object], cancellable: bool
    ) -> None:
        super().__init__(title)
        self.add_class("-pending")
        self._job = job
        self._on_done = on_done
        self._cancellable = cancellable
        self._is_cancelled = False
        self._is_quit_deferred = False
        self._fraction = 0.0
        self._is_compiling = False
        # The compiling thread may be outside Textual's context, where `self.app` is not available.
        self._request_refresh = self.app.request_refresh
        self._deferred_input: list[events.Key | events.Paste] = []

    def compose_body(self) -> ComposeResult:
        yield Label(_DEFAULT_STATUS, id="status", classes="muted")
        yield ProgressBar(total=1, show_eta=False)

    def on_mount(self) -> None:
        self.set_timer(REVEAL_DELAY_SECONDS, partial(self.remove_class, "-pending"))
        self._run_job()

    def refresh_view(self) -> None:
        self.set_class(self._fraction > 0, "-has-progress")
        self.set_class(self._is_compiling, "-compiling")
        status = COMPILING_MESSAGE if self._is_compiling else _DEFAULT_STATUS
        if (label := self.query_one("#status", Label)).content != status:
            label.update(status)
        self.query_one(ProgressBar).update(progress=self._fraction)

    def get_footer_label(self, binding: Binding) -> str:
        return binding.description if self._cancellable else ""

    def defer_quit(self) -> bool:
        """Return True if quitting has to wait. The first request waits for a job that cannot be cancelled."""
        if self._cancellable or self._is_quit_deferred:
            return False
        self._is_quit_deferred = True
        self.query_one("#dialog").border_subtitle = "quitting after this; ctrl+c quits now"
        return True

    def on_key(self, event: events.Key) -> None:
        if event.key != "escape":
            event.stop()
            self._deferred_input.append(events.Key(event.key, event.character))

    def on_paste(self, event: events.Paste) -> None:
        self._deferred_input.append(events.Paste(event.text))

    def action_cancel(self) -> None:
        self._deferred_input.clear()
        if self._cancellable:
            self._is_cancelled = True
            self.dismiss()

    @work(thread=True)
    def _run_job(self) -> None:
        try:
            with listen_for_compilation(self._report_compilation):
                result = self._job(self._report_progress)
        except OperationCancelledError:
            return
        except InputError as error:
            finish = partial(self._handle_error, error)
        except MemoryError:
            finish = partial(self._handle_error, InputError("there is not enough memory for this"))
        else:
            finish = partial(self._handle_result, result)
        self.app.input_queue.call_between_events(finish)

    def _report_progress(self, fraction: float) -> None:
        if self._is_cancelled:
            raise OperationCancelledError
        self._fraction = fraction
        self._is_compiling = False
        self.app.request_refresh()

    def _report_compilation(self) -> None:
        self._is_compiling = True
        self._request_refresh()

    def _handle_error(self, error: InputError) -> None:
        if not self._is_cancelled:
            self.dismiss()
            self.app.notify_error(error)

    def _handle_result(self, result: Result) -> None:
        if self._is_cancelled:
            return
        self.dismiss()
        with self.app.report_errors():
            self._on_done(result)
            if self._is_quit_deferred:
                self._deferred_input = [events.Key("ctrl+c", None)]
            self.app.input_queue.prepend(self._deferred_input)
