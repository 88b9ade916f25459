"""The command palette and its provider."""

from collections.abc import Callable, Coroutine, Iterator
from functools import cached_property, partial
from typing import NamedTuple, cast

from rich.text import Text
from textual.command import CommandPalette, DiscoveryHit, Hit, Hits, Provider
from textual.widgets import Input, LoadingIndicator, OptionList

from perceptron_tui.lessons.catalog import LESSONS
from perceptron_tui.tui.actions import list_active_actions
lazy from perceptron_tui.tui.app import PerceptronApp
lazy from perceptron_tui.tui.modals.new_dataset import list_new_dataset_items
lazy from perceptron_tui.tui.modals.settings import list_setting_items

_KEY_COLUMN_WIDTH = 7


class Command(NamedTuple):
    key_label: str
    title: str
    callback: Callable[[], object]


class WorkbenchPalette(CommandPalette):
    def on_mount(self) -> None:
        # An idle app must not write to the terminal, or wake up.
        self.query_one(Input).cursor_blink = False
        self.query_one(LoadingIndicator).auto_refresh = None

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        # Textual raises KeyError for a page key in a list that is empty or not yet displayed.
        command_list = self.query_one(OptionList)
        if action == "command_list" and parameters in (("page_up",), ("page_down",)):
            return bool(command_list.option_count and command_list.size)
        return True


class WorkbenchCommands(Provider):
    """Offers the screen's actions, every setting, every lesson and each kind of new dataset."""

    @property
    def _app(self) -> PerceptronApp:
        return cast("PerceptronApp", self.app)

    async def discover(self) -> Hits:
        for command in self._commands:
            yield DiscoveryHit(_format_command(command), partial(self._run_command, command))

    async def search(self, query: str) -> Hits:
        """Match each word literally: a fuzzy match finds most queries somewhere in a whole sentence."""
        words = query.casefold().split()
        for command in self._commands:
            title = command.title.casefold()
            if all(word in title for word in words):
                display = _format_command(command)
                display.highlight_words(words, "underline", case_sensitive=False)
                score = 1 / (1 + title.index(words[0]))
                yield Hit(score, display, partial(self._run_command, command))

    async def _run_command(self, command: Command) -> None:
        with self._app.report_errors():
            result = command.callback()
            if isinstance(result, Coroutine):
                await result

    @cached_property
    def _commands(self) -> list[Command]:
        return list(self._iterate_commands())

    def _iterate_commands(self) -> Iterator[Command]:
        app = self._app
        for action in list_active_actions(self.screen):
            if action.binding.tooltip and not action.is_group and action.name != "palette":
                run_action = partial(app.run_action, action.binding.action, action.node)
                yield Command(action.key_labels[0], action.binding.tooltip, run_action)
        if app.screen_name.shows_workspace:
            for item in list_setting_items(app):
                yield Command("", item.title, item.callback)
        for name, entry in LESSONS.items():
            for source in (name, *(f"{name}:{variant}" for variant in entry.variants[1:])):
                yield Command("", f"Lesson {source}", partial(app.open_source, source))
        for item in list_new_dataset_items(app):
            yield Command("", f"New dataset: {item.title}", item.callback)


def _format_command(command: Command) -> Text:
    return Text.assemble((command.key_label.ljust(_KEY_COLUMN_WIDTH), "bold"), command.title)
