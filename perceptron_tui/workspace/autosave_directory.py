"""Locks autosaves, and deletes the files that no workspace needs any more."""

from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from perceptron_tui.workspace.recent import (
    READ_ERRORS,
    WORKSPACE_SUFFIX,
    delete_autosave,
    find_autosaves,
    read_raw_document,
)
from perceptron_tui.workspace.serialization.documents import ExternalArrayDocument, ManifestDocument
from perceptron_tui.workspace.serialization.migration import FORMAT_VERSION, migrate_document


def try_lock_autosave(path: Path, exit_stack: ExitStack) -> bool:
    """Lock an autosave until `exit_stack` is closed. Return False if another session holds the lock.

    The lock file is deleted on release, so one that exists and is not held marks a killed process.
    """
    lock_path = path.with_suffix(".lock")
    lock = FileLock(lock_path, mode=0o600, thread_local=False)
    try:
        exit_stack.enter_context(lock.acquire(blocking=False))
    except Timeout:
        return False

    @exit_stack.callback
    def delete_lock_file() -> None:
        with suppress(OSError):
            lock_path.unlink()

    return True


def delete_orphaned_files(directory: Path) -> None:
    """Delete the *.tmp and unreferenced *.npy files of autosaves whose process was killed."""
    for lock_path in directory.glob("*.lock"):
        path = lock_path.with_suffix(WORKSPACE_SUFFIX)
        with ExitStack() as exit_stack, suppress(*READ_ERRORS):
            if not try_lock_autosave(path, exit_stack):
                continue
            for temporary_path in directory.glob(f".{path.stem}.*.tmp"):
                temporary_path.unlink()
            if not path.exists():
                delete_unreferenced_arrays(path, {})
            elif (document := read_raw_document(path))["version"] <= FORMAT_VERSION:
                manifest = msgspec.convert(migrate_document(document), ManifestDocument)
                delete_unreferenced_arrays(path, manifest.external_arrays)


def delete_unreferenced_arrays(path: Path, external_arrays: Mapping[str, ExternalArrayDocument]) -> None:
    """Delete the *.npy files of the autosave at `path` that are not the base of one of `external_arrays`."""
    base_names = {external.base_name for external in external_arrays.values()}
    for base_path in path.parent.glob(f"{path.stem}.*.npy"):
        if base_path.name not in base_names:
            base_path.unlink(missing_ok=True)


def delete_unedited_lesson_autosaves(title: str) -> None:
    """Delete the unlocked autosaves of the lesson `title` that were trained but never edited."""
    for _, path in find_autosaves():
        with ExitStack() as exit_stack, suppress(*READ_ERRORS):
            if not _is_unedited_lesson(path, title):
                continue
            # Its session may have saved an edit and released the lock since the first check.
            if try_lock_autosave(path, exit_stack) and _is_unedited_lesson(path, title):
                delete_autosave(path)


def _is_unedited_lesson(path: Path, title: str) -> bool:
    document = read_raw_document(path)
    return bool(document["lesson"]) and document["title"] == title and document.get("edited") is False
