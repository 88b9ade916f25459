"""Reads the data files that a lesson names, and no file outside the lesson's directory tree."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path, PurePath

from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.errors import InputError, Parameter
from perceptron_tui.core.text import quote_text
from perceptron_tui.formats.options import ReadOptions
from perceptron_tui.lessons.documents import FileData, Name, Table
from perceptron_tui.lessons.validation import convert_table, prefix_errors_with_key

_MAX_PATH_LENGTH = 200
_LIST_OPTION_NAMES = ("label", "features", "classes", "categorical", "text", "exclude", "missing")


@dataclass(frozen=True)
class DataDirectory:
    """The directory of a lesson file, and the function that loads a dataset from a file in it."""

    path: Path
    load_dataset: Callable[[Path, ReadOptions], Dataset]

    def load_table(self, table: Table) -> Dataset:
        """Return the dataset that a table `data` with a `path` describes."""
        data = convert_table(table, FileData, "data", "key for data with a path")
        with prefix_errors_with_key("data.path"):
            path = self._resolve_file(data.path)
        with prefix_errors_with_key("data.labels"):
            labels = None if data.labels is None else str(self._resolve_file(data.labels))
        list_options = {name: _convert_names(getattr(data, name)) for name in _LIST_OPTION_NAMES}
        with prefix_errors_with_key("data"):
            try:
                return self.load_dataset(path, ReadOptions(labels=labels, shape=data.shape, **list_options))
            except InputError as error:
                raise InputError(t"{Parameter(_find_quoted_option(error, list_options))}: {error}") from None

    def _resolve_file(self, text: str) -> Path:
        name = quote_text(text, _MAX_PATH_LENGTH)
        relative_path = PurePath(text.replace("\\", "/"))
        if "\0" in text or relative_path.is_absolute():
            raise InputError(f"{name} must be a path relative to the lesson file")
        directory = Path(os.path.realpath(self.path))
        path = Path(os.path.realpath(directory / relative_path))
        if not path.is_relative_to(directory):
            raise InputError(f"{name} leads outside the lesson's directory; move the file there")
        # A lesson that was saved in the home directory would otherwise reach .ssh and the like.
        if any(part.startswith(".") for part in path.relative_to(directory).parts):
            raise InputError(f"{name} is hidden, or in a hidden directory; rename it")
        if not path.exists():
            raise InputError(f"there is no file {name} in the lesson's directory")
        if not path.is_file():
            raise InputError(f"{name} is not a regular file")
        return path


def _find_quoted_option(error: InputError, list_options: dict[str, tuple[str, ...]]) -> str:
    """Return the option with a value that the error quotes, such as an unknown column, or else "path"."""
    message = str(error)
    for name, values in list_options.items():
        if any(quote_text(value) in message for value in values):
            return name
    return "path"


def _convert_names(names: Name | list[Name]) -> tuple[str, ...]:
    return tuple(map(str, names if isinstance(names, list) else [names]))
