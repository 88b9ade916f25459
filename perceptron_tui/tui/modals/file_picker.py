"""Picks a file: typing narrows the list of a directory, or gives a whole path."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Input, OptionList
from textual.widgets.option_list import Option

from perceptron_tui.core.text import escape_control_characters
from perceptron_tui.formats.source import expand_user
from perceptron_tui.tui.modals.controls import TextInput
from perceptron_tui.tui.modals.menu import ListModal
from perceptron_tui.tui.text import plain_text

# Any file can be opened, but these are listed first.
DATA_SUFFIXES = (
    ".perceptron",
    ".toml",
    ".csv",
    ".tsv",
    ".data",
    ".dat",
    ".xlsx",
    ".arff",
    ".parquet",
    ".arrow",
    ".jsonl",
    ".npz",
    ".npy",
    ".gz",
)
# An OptionList measures all of its options, so its length bounds the time that a key takes.
MAX_LISTED_NAMES = 200
PARENT_DIRECTORY = os.pardir + os.sep


def _list_directory(directory: str) -> list[str]:
    """Return the names in directory, data files first. That of a subdirectory ends with the separator."""
    with os.scandir(expand_user(directory or os.curdir)) as entries:
        names = [entry.name + os.sep if Path(entry).is_dir() else entry.name for entry in entries]
    return sorted(names, key=lambda name: (not name.lower().endswith(DATA_SUFFIXES), name.casefold()))


def _filter_names(names: list[str], query: str) -> list[str]:
    """Return the names that contain query, best match first. Hidden files need a leading dot in query."""
    matches = [name for name in names if query.casefold() in name.casefold()]
    if not query.startswith("."):
        matches = [name for name in matches if not name.startswith(".")]
    matches.sort(key=lambda name: (name.rstrip(os.sep) != query, not name.startswith(query)))
    if os.pardir.startswith(query):
        matches.append(PARENT_DIRECTORY)
    return matches


class PathInput(TextInput):
    def clean_pasted_text(self, text: str) -> str:
        """Remove the quotes that terminals put around a dropped file."""
        return super().clean_pasted_text(text).strip("'\"")


class FilePickerModal(ListModal):
    """on_pick runs after the modal has closed."""

    DEFAULT_CSS = """
    FilePickerModal {
        #dialog { width: 72; height: 80%; max-height: 30; }
        OptionList { height: 1fr; max-height: 100%; }
    }
    """
    BINDINGS = [
        Binding("enter", "select", "open", priority=True),
        Binding("tab", "complete", "complete", priority=True),
    ]

    def __init__(self, title: str, on_pick: Callable[[Path], object], directory: str = "") -> None:
        super().__init__(title)
        self._on_pick = on_pick
        self._initial_text = directory.removesuffix(os.sep) + os.sep if directory else ""
        # The input shows control characters escaped. This maps what it shows to the real name.
        self._completed_paths: dict[str, str] = {}
        self._directory: str | None = None
        self._names: list[str] = []
        self._matches: list[str] = []
        self._error = ""

    def compose_body(self) -> ComposeResult:
        yield PathInput(placeholder="Type a name or a path", id="path", select_on_focus=False)
        yield OptionList(id="files")

    def on_mount(self) -> None:
        self.option_list.can_focus = False
        self._set_text(self._initial_text)
        self._update_matches()

    def _set_text(self, path: str) -> None:
        for part in os.path.split(path):
            self._completed_paths[escape_control_characters(part)] = part
        path_input = self.query_one(PathInput)
        path_input.value = escape_control_characters(path)
        path_input.cursor_position = len(path_input.value)

    def _read_directory(self, directory: str) -> None:
        self._directory, self._names, self._error = directory, [], ""
        try:
            self._names = _list_directory(directory)
        except OSError as error:
            self._error = f"{error.strerror}."

    @on(Input.Changed)
    def _update_matches(self) -> None:
        parts = os.path.split(self.query_one(PathInput).value)
        directory, query = (self._completed_paths.get(part, part) for part in parts)
        if directory != self._directory:
            self._read_directory(directory)
        matches = [] if self._error else _filter_names(self._names, query)
        self._matches = matches[:MAX_LISTED_NAMES]
        options = [
            Option(plain_text(f" {name}", "bold" if name.endswith(os.sep) else "")) for name in self._matches
        ]
        if not matches:
            options.append(
                Option(plain_text(f" {self._error or 'No file here has such a name.'}"), disabled=True)
            )
        self.option_list.set_options(options)
        self.option_list.action_first()
        hidden_count = len(matches) - len(self._matches)
        self.query_one("#dialog").border_subtitle = (
            f"{hidden_count:,} more; type to narrow" if hidden_count else ""
        )

    def _get_path(self, index: int) -> Path:
        return Path(self._directory or "", self._matches[index])

    def _complete_path(self, index: int) -> None:
        path = str(self._get_path(index))
        if self._matches[index].endswith(os.sep):
            path = os.path.normpath(path).removesuffix(os.sep) + os.sep
        self._set_text(path)

    def action_complete(self) -> None:
        if self.option_list.highlighted is not None:
            self._complete_path(self.option_list.highlighted)

    def select_option(self, index: int) -> None:
        if self._matches[index].endswith(os.sep):
            self._complete_path(index)
        else:
            self.dismiss_and_call(partial(self._on_pick, Path(expand_user(str(self._get_path(index))))))
