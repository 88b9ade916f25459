"""Asks for the path of a file to write, and before replacing one."""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from perceptron_tui.core.errors import InputError
from perceptron_tui.core.text import quote_text
from perceptron_tui.formats.source import expand_user
from perceptron_tui.tui.modals.form import PromptModal
from perceptron_tui.tui.modals.menu import ConfirmModal
lazy from perceptron_tui.tui.app import PerceptronApp


def suggest_file_stem(title: str) -> str:
    """Return a workspace's title as a file name without a suffix."""
    stem = re.sub(r"\.\w{1,5}$", "", title).replace("×", "x")
    return re.sub(r"\W+", "-", stem).strip("-") or "work"


def _parse_output_path(text: str, default_suffix: str) -> Path:
    text = text.strip()
    path = Path(expand_user(text))
    if not text:
        raise InputError("type a name for the file")
    if text.endswith("/") or path.is_dir():
        raise InputError("that is a directory; add a name for the file")
    if not path.suffix:
        path = path.with_suffix(default_suffix)
    if not path.parent.is_dir():
        raise InputError(f"there is no directory {quote_text(str(path.parent))}")
    try:
        with suppress(FileNotFoundError):
            path.stat()
    except OSError as error:
        raise InputError(str(error.strerror).lower()) from None
    return path


def prompt_for_output_path(
    app: PerceptronApp,
    title: str,
    suggestion: str,
    on_path: Callable[[Path], object],
    help: str = "",
    validate: Callable[[Path], object] | None = None,
) -> None:
    """A name without a suffix gets that of suggestion. validate may raise InputError to reject a path."""

    def parse_path(text: str) -> Path:
        path = _parse_output_path(text, Path(suggestion).suffix)
        if validate:
            validate(path)
        return path

    app.open_modal(PromptModal(title, "File", parse_path, suggestion, help), on_path)


def write_after_confirmation(app: PerceptronApp, write: Callable[[Path], str | None], path: Path) -> None:
    """write may return a note for the user."""

    def report_result(note: str | None) -> None:
        app.notify(f"Wrote {path}; {note}." if note else f"Wrote {path}.")

    def start_job() -> None:
        app.run_job("Writing", lambda _: write(path), report_result)

    if path.exists():
        app.push_screen(
            ConfirmModal("Replace", f"{path} already exists. Replace it?", "replace it", start_job)
        )
    else:
        start_job()
