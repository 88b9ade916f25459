"""The app: it owns the session, navigates between screens, and routes input and background changes."""

import gc
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import chain
from typing import override

from textual import events, work
from textual.actions import ActionParseResult
from textual.binding import Binding
from textual.dom import DOMNode
from textual.driver import Driver
from textual.filter import LineFilter
from textual.reactive import var
from textual.screen import ModalScreen

from perceptron_tui.core.errors import InputError
from perceptron_tui.lessons.catalog import is_lesson
from perceptron_tui.plots.color_depth import ColorDepth
from perceptron_tui.tui import breakpoints, keymap, preload, themes
from perceptron_tui.tui.bindings import get_action_name
from perceptron_tui.tui.cycling import get_next_item
from perceptron_tui.tui.frame_priority import FramePriority
from perceptron_tui.tui.modals.base import BaseModal
from perceptron_tui.tui.notifications import NotifyingApp
from perceptron_tui.tui.refresh import RefreshScheduler
from perceptron_tui.tui.screens.base import BaseScreen
from perceptron_tui.tui.screens.cache import ScreenCache
from perceptron_tui.tui.screens.registry import iterate_bindings
from perceptron_tui.tui.terminal.ascii import AsciiFilter
from perceptron_tui.tui.terminal.capabilities import TerminalCapabilities
from perceptron_tui.tui.terminal.input_queue import InputQueue
from perceptron_tui.tui.terminal.output import TerminalOutput
from perceptron_tui.tui.text import format_message
from perceptron_tui.workspace.screen_name import ScreenName
lazy from perceptron_tui.lessons.exercises.series import PracticeSeries
lazy from perceptron_tui.tui.commands import WorkbenchCommands, WorkbenchPalette
lazy from perceptron_tui.tui.modals.menu import ConfirmModal
lazy from perceptron_tui.tui.modals.progress import Job, ProgressModal
lazy from perceptron_tui.tui.terminal.clipboard import copy_through_multiplexer
lazy from perceptron_tui.tui.view_state import ViewState
lazy from perceptron_tui.workspace.session import Session
lazy from perceptron_tui.workspace.sources import OpenedSource, SourceRequest, open_source
lazy from perceptron_tui.workspace.workspace import Workspace


class PerceptronApp(NotifyingApp, inherit_bindings=False):
    CSS_PATH = "app.tcss"
    TITLE = "perceptron-tui"
    # A function, so that the palette is not imported for the first frame.
    COMMANDS = {lambda: WorkbenchCommands}
    BINDINGS = [
        Binding("ctrl+c,ctrl+q", "quit", priority=True),
        Binding("ctrl+z", "suspend_process", priority=True),
        # Screens bind the palette's keys, which keys.toml can change. This replaces Textual's fixed key.
        Binding(keymap.UNBOUND_KEY, "command_palette"),
    ]
    HORIZONTAL_BREAKPOINTS = breakpoints.HORIZONTAL_BREAKPOINTS
    VERTICAL_BREAKPOINTS = breakpoints.VERTICAL_BREAKPOINTS
    # A drag draws on a grid, and the terminal selects text with Shift.
    ALLOW_SELECT = False

    can_draw_charts = var(False)
    view_state: ViewState
    practice_series: PracticeSeries

    def __init__(
        self,
        opened: OpenedSource | None = None,
        capabilities: TerminalCapabilities | None = None,
        driver_class: type[Driver] | None = None,
        practice_series: PracticeSeries | None = None,
    ) -> None:
        capabilities = capabilities or TerminalCapabilities()
        # Under NO_COLOR, Textual would otherwise turn the terminal's default colours into black on black.
        super().__init__(
            driver_class, ansi_color=True if capabilities.color_depth is ColorDepth.NONE else None
        )
        self.capabilities = capabilities
        self.terminal_output = TerminalOutput()
        self.input_queue = InputQueue(self, self._deliver_input, self.refresh_screens)
        self.screen_name = ScreenName.HOME
        self.animation_level = "none"
        self._initial_source = opened
        self._initial_series = practice_series
        self._session: Session | None = None
        self._screen_cache = ScreenCache(self)
        self._session_watchers: list[Callable[[], bool]] = []
        self._key_overrides: keymap.KeyOverrides = {}
        self.refresh_scheduler = RefreshScheduler(
            partial(self.call_later, self.refresh_screens), self._get_pace
        )
        self._ascii_filters = [AsciiFilter()] if self.capabilities.ascii_only else []
        self.frame_priority = FramePriority()
        self._has_first_frame = False
        for theme in themes.THEMES:
            self.register_theme(theme)
        self.theme = themes.load_theme_name() if self._has_themes else themes.TERMINAL_THEME.name

    def on_mount(self) -> None:
        self.refresh_scheduler.start()
        self.theme_changed_signal.subscribe(self, lambda _: self.request_refresh())
        if self._initial_source:
            self.open_workspace(self._initial_source)
        elif self._initial_series:
            self.start_practice(self._initial_series)
        else:
            self.show_screen(ScreenName.HOME)
        if keymap.get_keys_path().is_file():
            with self.report_errors():
                self._key_overrides = keymap.load_key_overrides(keymap.get_keys_path(), iterate_bindings())
        self.run_worker(self.input_queue.run(), group="input")

    def on_unmount(self) -> None:
        self.frame_priority.finish_frame()
        self.close_session()

    @override
    def post_display_hook(self) -> None:
        # The footer's keys are the last part of the first frame to be drawn.
        if not self._has_first_frame and any(key.size for key in self.screen.query("FooterKey")):
            self._has_first_frame = True
            self.call_after_refresh(self._preload_modules)

    @work(thread=True)
    def _preload_modules(self) -> None:
        preload.finish_startup()
        preload.import_chart_modules()
        self.call_later(self._enable_charts)
        preload.import_deferred_modules()
        if not self.is_headless:
            # A full collection would otherwise scan every imported object, and delay some key by 50 ms.
            gc.freeze()

    def _enable_charts(self) -> None:
        self.can_draw_charts = True

    # The session

    @property
    def has_session(self) -> bool:
        return self._session is not None

    @property
    def session(self) -> Session:
        if self._session is None:
            raise RuntimeError("no workspace is open")
        return self._session

    @property
    def is_busy(self) -> bool:
        """Whether queued input or background work will still change the screen."""
        is_computing = self._session is not None and self._session.is_busy
        return is_computing or self.input_queue.is_busy or self.refresh_scheduler.is_pending

    @property
    def is_playing(self) -> bool:
        return self._get_pace() > 0

    def open_source(self, source: str) -> None:
        """Open a lesson, or the workspace or lesson file at the path `source`."""
        if is_lesson(source):
            self.open_workspace(open_source(SourceRequest(source)))
            return
        # `source` may be the autosave of the open workspace.
        if self._session:
            self._session.autosave.flush()
        job = partial(open_source, SourceRequest(source))
        self.run_job("Opening", job, self.open_workspace, cancellable=True)

    def open_workspace(self, opened: OpenedSource) -> None:
        self._confirm_if_unsaved("open the other", partial(self._replace_session, opened))

    def create_workspace(self, workspace: Workspace) -> None:
        """Open a workspace that the user has just made. Unlike a lesson, it is autosaved before any edit."""

        def open_and_autosave() -> None:
            self._replace_session(OpenedSource(workspace))
            if len(workspace.dataset):
                self.session.request_autosave()

        self._confirm_if_unsaved("open the other", open_and_autosave)

    def close_session(self) -> None:
        if self._session:
            self._session.close()

    def _confirm_if_unsaved(self, action_text: str, proceed: Callable[[], None]) -> None:
        if self._session is None or self._session.flush_autosave():
            proceed()
            return
        save_key = self.get_key_label("save")
        question = f"Autosave failed, so this work would be lost. Answer no, and save it with {save_key}."
        self.push_screen(ConfirmModal("Not saved", question, action_text, proceed))

    def _replace_session(self, opened: OpenedSource) -> None:
        self.close_session()
        self._session = Session(opened.workspace, self.request_refresh, self.notify_error, opened.path)
        self.view_state = ViewState()
        self._session_watchers.clear()
        old_cache, self._screen_cache = self._screen_cache, ScreenCache(self)
        name = opened.workspace.screen
        self.show_screen(ScreenName.DATA if name is ScreenName.PLACING else name)
        old_cache.remove_screens()
        if opened.notes:
            self.notify("\n".join(map(format_message, opened.notes)), title="How the file was read")

    def _get_pace(self) -> float:
        """Return the steps per second of the run that is playing, or 0."""
        playback = self._session and self._session.playback
        return playback.steps_per_second if playback and playback.is_playing else 0

    # Navigation

    def show_screen(self, name: ScreenName) -> None:
        """Close any modals, and switch to a screen."""
        self.screen_name = name
        if self._session and not name.shows_workspace:
            self._session.autosave.flush()
        elif self._session:
            self._session.set_screen(name)
            if name is ScreenName.TRAIN:
                self._session.start_playback()
        while isinstance(self.screen, ModalScreen):
            self.pop_screen()
        if isinstance(self.screen, BaseScreen):
            self.switch_screen(self._get_named_screen())
        else:
            self.push_screen(self._get_named_screen())

    def start_practice(self, series: PracticeSeries) -> None:
        self.practice_series = series
        self.show_screen(ScreenName.PRACTICE)

    def _get_named_screen(self) -> BaseScreen:
        shape = self.session.dataset.schema.shape if self.screen_name is ScreenName.DATA else ()
        return self._screen_cache.get_screen(self.screen_name, shape)

    def open_modal[Result](self, modal: ModalScreen[Result], on_result: Callable[[Result], object]) -> None:
        """Show `modal`, and call `on_result` unless it is dismissed with None."""

        def handle_result(result: Result | None) -> None:
            if result is not None:
                with self.report_errors():
                    on_result(result)
                self.request_refresh()

        self.push_screen(modal, handle_result)

    def run_job[Result](
        self, title: str, job: Job[Result], on_done: Callable[[Result], object], cancellable: bool = False
    ) -> None:
        """Run `job` in a thread under a progress dialog, and then `on_done` on the app's thread."""
        self.push_screen(ProgressModal(title, job, on_done, cancellable))

    # Refreshing

    def request_refresh(self) -> None:
        """Schedule `refresh_screens`. Thread-safe."""
        self.refresh_scheduler.request()

    def watch_session(self, callback: Callable[[], bool]) -> None:
        """Call `callback` at each refresh until it returns True or another workspace is opened."""
        self._session_watchers.append(callback)

    def refresh_screens(self) -> None:
        """Collect the results of background threads, and update the visible screens."""
        if self.is_running:
            self._refresh_views()
            self.screen.refresh_bindings()

    def _refresh_views(self) -> None:
        # The frames of a run that is playing must not slow it down.
        if not self.is_playing:
            self.frame_priority.start_frame()
        self.call_after_refresh(self.frame_priority.finish_frame)
        self.refresh_scheduler.record_refresh()
        if self._session:
            self._session.sync()
            self.view_state.reset_rows_for_other_data(self._session.workspace.data_id)
        for callback in self._session_watchers.copy():
            self._session_watchers.remove(callback)
            with self.report_errors():
                if not callback():
                    self._session_watchers.append(callback)
        self.terminal_output.set_training(self.is_playing)
        if not self.screen_stack[1:]:
            return
        # An edit or an undo can change the dataset's shape, and with it the editor.
        if self.screen_stack[1] is not self._get_named_screen():
            if isinstance(self.screen, BaseScreen):
                self.switch_screen(self._get_named_screen())
            return
        for screen in self.screen_stack:
            if isinstance(screen, BaseScreen | BaseModal) and screen.is_mounted:
                with self.report_errors():
                    if isinstance(screen, BaseScreen):
                        screen.refresh_header()
                    screen.refresh_view()

    @override
    def get_line_filters(self) -> Sequence[LineFilter]:
        return [*super().get_line_filters(), *self._ascii_filters]

    # Input

    @override
    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.InputEvent | events.Paste) and not event.is_forwarded:
            self.input_queue.append(event)
            return
        if isinstance(event, events.Resize):
            self.terminal_output.resize(event.size)
        await super().on_event(event)

    async def _deliver_input(self, event: events.Event) -> None:
        self.frame_priority.start_frame()
        if self._session:
            self._session.sync()
            # A key that was typed ahead may depend on the axes of a plot.
            self._enable_charts()
        if not self.dismiss_notifications(event):
            await super().on_event(event)

    @override
    async def run_action(
        self,
        action: str | ActionParseResult,
        default_namespace: DOMNode | None = None,
        namespaces: Mapping[str, DOMNode] | None = None,
    ) -> bool:
        """Refresh at once, so that one frame shows all the action's effects. A new screen does so itself."""
        screen = self.screen
        was_handled = await super().run_action(action, default_namespace, namespaces)
        if was_handled and self.is_running and self.screen is screen:
            self._refresh_views()
        return was_handled

    def apply_keymap(self, screen: BaseScreen) -> None:
        if self._key_overrides:
            bindings = [binding for node in screen.walk_children(with_self=True) for binding in node.BINDINGS]
            self.set_keymap(keymap.build_keymap(bindings, self._key_overrides))

    def get_key_label(self, action_name: str, default_key: str = "") -> str:
        """Return an action's first key as the user sees it. `default_key` avoids importing its screen."""
        if action_name in self._key_overrides:
            return keymap.format_key_label(self._key_overrides[action_name][0])
        if default_key:
            return default_key
        # The open screen comes first, because reaching another may import it.
        bindings = chain(Binding.make_bindings(self.screen.BINDINGS), iterate_bindings())
        binding = next(binding for binding in bindings if get_action_name(binding) == action_name)
        return binding.key_display or keymap.format_key_label(binding.key)

    # Actions

    @property
    def _has_themes(self) -> bool:
        return self.capabilities.color_depth in (ColorDepth.EIGHT_BIT, ColorDepth.TRUECOLOR)

    def action_next_theme(self) -> None:
        if not self._has_themes:
            raise InputError("themes need a terminal with 256 colours")
        self.theme = get_next_item(themes.THEME_NAMES, self.theme)
        self.notify(f"Theme: {self.theme}.")
        themes.save_theme_name(self.theme)

    @override
    async def action_quit(self) -> None:
        if not (isinstance(self.screen, ProgressModal) and self.screen.defer_quit()):
            self._confirm_if_unsaved("quit", self.exit)

    @override
    def action_suspend_process(self) -> None:
        # A suspended job may never be resumed.
        if self._session:
            self._session.flush_autosave()
        super().action_suspend_process()

    @override
    def copy_to_clipboard(self, text: str) -> None:
        super().copy_to_clipboard(text)
        if not self.is_headless:
            copy_through_multiplexer(text, self.terminal_output.write)

    @override
    def action_command_palette(self) -> None:
        self.push_screen(WorkbenchPalette())
