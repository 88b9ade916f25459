"""Finds, lists and deletes autosaves. Home uses it for the first frame, so it does not import NumPy."""

import json
import zipfile
import zlib
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import platformdirs

from perceptron_tui.core.errors import InputError

WORKSPACE_SUFFIX = ".perceptron"
DOCUMENT_MEMBER = "workspace.json"
# A corrupt file can raise almost any error in the readers of zip, JSON and npy.
READ_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    OSError,
    EOFError,
    ArithmeticError,
    LookupError,
    TypeError,
    ValueError,
    RuntimeError,
    MemoryError,
)


@dataclass(frozen=True)
class AutosaveEntry:
    """`modified_time` is in seconds since the epoch."""

    path: Path
    title: str
    sample_count: int
    modified_time: float


def get_state_directory() -> Path:
    return platformdirs.user_state_path("perceptron-tui")


def get_autosave_directory() -> Path:
    return get_state_directory() / "autosaves"


def find_autosaves() -> list[tuple[float, Path]]:
    """Return the modification time and the path of each autosave, newest first."""
    autosaves = []
    with suppress(OSError):
        for path in get_autosave_directory().glob(f"[!.]*{WORKSPACE_SUFFIX}"):
            with suppress(OSError):
                autosaves.append((path.stat().st_mtime, path))
    return sorted(autosaves, reverse=True)


def find_latest_autosave() -> Path:
    autosaves = find_autosaves()
    if not autosaves:
        raise InputError("there is no earlier work to resume yet")
    _, path = autosaves[0]
    return path


def read_raw_document(path: Path) -> dict[str, Any]:
    """Return the JSON document of a workspace file, without migrating or validating it."""
    with zipfile.ZipFile(path) as archive:
        return dict(json.loads(archive.read(DOCUMENT_MEMBER)))


def list_recent_autosaves(max_count: int) -> list[AutosaveEntry]:
    return [_read_entry(path, modified_time) for modified_time, path in find_autosaves()[:max_count]]


@lru_cache(maxsize=64)
def _read_entry(path: Path, modified_time: float) -> AutosaveEntry:
    try:
        document = read_raw_document(path)
        title, sample_count = str(document["title"]), int(document["samples"])
    except READ_ERRORS:
        title, sample_count = "(damaged)", 0
    return AutosaveEntry(path, title, sample_count, modified_time)


def delete_autosave(path: Path) -> None:
    """Delete an autosave with its external arrays and its lock file."""
    for file_path in path.parent.glob(f"{path.stem}.*"):
        with suppress(OSError):
            file_path.unlink()
