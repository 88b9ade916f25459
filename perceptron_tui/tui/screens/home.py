"""Home: lessons, new data, files and recent work."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, HorizontalGroup
from textual.content import Content
from textual.widgets import Label, OptionList, Static
from textual.widgets.option_list import Option

from perceptron_tui import __version__
from perceptron_tui.core.text import format_count
from perceptron_tui.lessons.catalog import LESSONS
from perceptron_tui.tui.bindings import ARROW_STEPS, bind_group
from perceptron_tui.tui.screens.base import BaseScreen
from perceptron_tui.tui.text import KEY, MUTED, highlight_keys, plain_text
from perceptron_tui.tui.widgets.panel import Panel
from perceptron_tui.tui.widgets.primer import DIAGRAM, PRIMER_TITLE, build_primer
from perceptron_tui.workspace.recent import AutosaveEntry, delete_autosave, list_recent_autosaves
from perceptron_tui.workspace.screen_name import ScreenName
lazy from perceptron_tui.explain.formatting import format_duration
lazy from perceptron_tui.tui.modals.menu import ConfirmModal
lazy from perceptron_tui.tui.modals.new_dataset import open_new_dataset_menu
lazy from perceptron_tui.tui.modals.practice import open_practice_form
lazy from perceptron_tui.tui.widgets.lesson_preview import LessonPreview

MAX_RECENT_COUNT = 30
_NAME_WIDTH = 9
_RECENT_NAME_WIDTH = 26
_INTRODUCTION = "A perceptron weighs its inputs, answers yes or no, and learns from mistakes."


@dataclass(frozen=True)
class Choice:
    key_label: str
    name: str
    summary: str
    open: Callable[[], object]
    autosave: AutosaveEntry | None = None


class ChoiceList(OptionList, inherit_bindings=False):
    """Its keys are bound on the screen, where keys.toml can change them."""


class HomeScreen(BaseScreen):
    TITLE = "Home"
    DEFAULT_CSS = """
    HomeScreen {
        #product { width: 1fr; }
        &.-narrow #version { display: none; }
        #start { padding: 0 1; }
        #introduction { margin: 1 0; }
        ChoiceList, ChoiceList:focus {
            height: 1fr;
            max-height: 100%;
            background: $background;
            background-tint: transparent;
            text-wrap: nowrap;
            text-overflow: ellipsis;
        }
        ChoiceList > .option-list--option-disabled { color: $foreground; text-style: bold; }
        #primer { width: 1fr; height: 1fr; padding: 0 1; display: none; }
        &.-wide #primer { display: block; }
        &.-wide #introduction, &.-short #introduction, &.-narrow #introduction { display: none; }
        LessonPreview { height: 45%; max-height: 30; display: none; }
        &.-wide.-tall LessonPreview { display: block; }
        &.-has-recent-work.-regular #introduction { display: none; }
    }
    """
    BINDINGS = [
        *bind_group("move", ARROW_STEPS, "Move through the list", key_display="↑↓", description="move"),
        Binding("enter,space", "choose", "open", id="choose", tooltip="Open the highlighted item"),
        *bind_group(
            "lesson",
            {str(number): name for number, name in enumerate(LESSONS, 1)},
            "Open a lesson",
            key_display=f"1-{len(LESSONS)}",
            description="lesson",
        ),
        Binding("n", "new_dataset", "new data", id="new", tooltip="New dataset"),
        Binding("p", "start_practice", id="practice", tooltip="Practice: work generated problems by hand"),
        Binding("x,delete", "delete_autosave", "delete", id="delete", tooltip="Delete this autosave"),
        Binding("d", "resume", "resume", id="show_data", tooltip="Return to the open workspace"),
    ]

    def __init__(self) -> None:
        super().__init__()
        # One item for each option of the list. A heading has None.
        self._choices: list[Choice | None] = []

    def compose_header(self) -> ComposeResult:
        with HorizontalGroup(id="header", classes="title-bar"):
            tagline = "  a perceptron workbench for the terminal"
            yield Label(Content.assemble(("perceptron-tui", KEY), (tagline, MUTED)), id="product")
            yield Label(__version__, id="version", classes="muted")

    def compose_body(self) -> ComposeResult:
        with Horizontal():
            with Panel(title="Start", id="start"):
                yield Static(Content.assemble((_INTRODUCTION, MUTED), "\n", DIAGRAM), id="introduction")
                yield ChoiceList(id="choices", compact=True)
            primer = Static(build_primer(), id="primer", classes="panel")
            primer.border_title = PRIMER_TITLE
            yield primer

    @on(events.ScreenResume)
    def _show_choices(self) -> None:
        self._load_choices()
        first_steps = {"choose": "enter", "show_train": "t", "play": "space"}
        keys = ", ".join(f"`{self.app.get_key_label(name, key)}`" for name, key in first_steps.items())
        self.query_one("#start").border_subtitle = highlight_keys(f"New here? {keys}: watch one learn.")

    def refresh_view(self) -> None:
        if self.has_class("-wide", "-tall"):
            # The preview imports NumPy and plotext, which must not delay the first frame.
            self.call_after_refresh(self._update_preview)

    async def _update_preview(self) -> None:
        if not self.query("LessonPreview"):
            await self.query_one("#body").mount(LessonPreview())
        choice = self._get_highlighted_choice()
        if choice and choice.name in LESSONS and not choice.autosave:
            self.query_one(LessonPreview).lesson_name = choice.name

    def _load_choices(self) -> None:
        app = self.app
        sections = {
            "Lessons": [
                *(
                    Choice(str(number), name, entry.summary, partial(app.open_source, name))
                    for number, (name, entry) in enumerate(LESSONS.items(), 1)
                ),
                Choice(
                    app.get_key_label("practice"),
                    "practice",
                    "Work each step by hand, and have it checked",
                    self.action_start_practice,
                ),
            ],
            "Your own data": [
                Choice(
                    app.get_key_label("new"),
                    "new",
                    "Type samples, draw a grid, or generate points",
                    self.action_new_dataset,
                ),
                Choice(
                    app.get_key_label("open_file"),
                    "open",
                    "A CSV, Excel or other file, or a saved workspace",
                    self.action_open_file,
                ),
            ],
            "Recent work": [
                self._build_recent_choice(entry) for entry in list_recent_autosaves(MAX_RECENT_COUNT)
            ],
        }
        options: list[Option] = []
        self._choices = []
        for heading, choices in sections.items():
            if choices:
                options.append(Option(f"\n{heading}" if options else heading, disabled=True))
                options.extend(Option(_format_choice(choice)) for choice in choices)
                self._choices.extend([None, *choices])
        self.set_class(bool(sections["Recent work"]), "-has-recent-work")
        choice_list = self.query_one(ChoiceList)
        index = min(choice_list.highlighted or 1, len(options) - 1)
        # Replacing the options discards their rendering.
        if [option.prompt for option in options] != [option.prompt for option in choice_list.options]:
            choice_list.set_options(options)
        choice_list.highlighted = index

    def _build_recent_choice(self, entry: AutosaveEntry) -> Choice:
        age = format_duration(max(0, time.time() - entry.modified_time))
        summary = f"{format_count(entry.sample_count, 'sample')}, {age} ago"
        return Choice("", entry.title, summary, partial(self.app.open_source, str(entry.path)), entry)

    def _get_highlighted_choice(self) -> Choice | None:
        index = self.query_one(ChoiceList).highlighted if self._choices else None
        return None if index is None else self._choices[index]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "delete_autosave":
            choice = self._get_highlighted_choice()
            return bool(choice and choice.autosave)
        return self.app.has_session if action == "resume" else True

    @on(OptionList.OptionSelected)
    def action_choose(self) -> None:
        if choice := self._get_highlighted_choice():
            with self.app.report_errors():
                choice.open()

    def action_move(self, dx: int, dy: int) -> None:
        choice_list = self.query_one(ChoiceList)
        if dy > 0:
            choice_list.action_cursor_down()
        elif dy < 0:
            choice_list.action_cursor_up()
        if choice_list.highlighted == 1:
            choice_list.scroll_home(animate=False)

    def action_lesson(self, name: str) -> None:
        self.app.open_source(name)

    def action_new_dataset(self) -> None:
        open_new_dataset_menu(self.app)

    def action_start_practice(self) -> None:
        open_practice_form(self.app)

    def action_resume(self) -> None:
        self.app.show_screen(ScreenName.DATA)

    def action_delete_autosave(self) -> None:
        choice = self._get_highlighted_choice()
        if choice and choice.autosave:
            question = f"Delete the autosave of {choice.name}? This cannot be undone."
            delete = partial(self._delete_autosave, choice.autosave)
            self.app.push_screen(ConfirmModal("Delete", question, "delete it", delete))

    def _delete_autosave(self, entry: AutosaveEntry) -> None:
        delete_autosave(entry.path)
        self._load_choices()


def _format_choice(choice: Choice) -> Content:
    name_width = _RECENT_NAME_WIDTH if choice.autosave else _NAME_WIDTH
    name = plain_text(choice.name).truncate(name_width - 1, ellipsis=True, pad=True)
    return Content.assemble(
        "  ", (choice.key_label.ljust(2), "bold"), " ", name, " ", (choice.summary, "dim")
    )
