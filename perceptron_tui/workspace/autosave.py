"""Saves one workspace to the autosave directory soon after each change."""

import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
lazy import secrets

import numpy as np

from perceptron_tui.core.arrays import Array
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.matrices import to_dense
from perceptron_tui.workspace.recent import WORKSPACE_SUFFIX, get_autosave_directory
from perceptron_tui.workspace.splice import Splice, compute_splice
from perceptron_tui.workspace.storage import read_file_stamp, write_archive
from perceptron_tui.workspace.worker import (
    BackgroundJobError,
    ErrorCallback,
    LatestJobWorker,
    convert_job_error,
)
from perceptron_tui.workspace.workspace import Workspace
lazy from perceptron_tui.formats.writers.atomic import open_atomic
lazy from perceptron_tui.workspace.autosave_directory import (
    delete_orphaned_files,
    delete_unedited_lesson_autosaves,
    delete_unreferenced_arrays,
    try_lock_autosave,
)
lazy from perceptron_tui.workspace.serialization.documents import ExternalArrayDocument
lazy from perceptron_tui.workspace.serialization.workspace import serialize_workspace

_MIN_INTERVAL_SECONDS = 0.25
# A larger array is written once to a file of its own, and each autosave holds only the splices since then.
_MAX_INLINE_BYTES = 1_000_000
_MAX_SPLICES = 32


@dataclass(frozen=True, eq=False)
class _ExternalArray:
    """`array` results from applying `splices`, in order, to the array in the file `base_name`."""

    array: Array
    base_name: str
    splices: tuple[Splice, ...] = ()


class Autosave:
    """`resumed_path` is the autosave that the workspace was loaded from.

    It is reused unless another process has locked or changed it. `has_failed` is True if the latest attempt
    left changes unsaved; only the first of consecutive failures goes to `on_error`.
    """

    def __init__(
        self,
        build_workspace: Callable[[], Workspace],
        on_error: ErrorCallback,
        resumed_path: Path | None = None,
    ) -> None:
        self.has_failed = False
        self._build_workspace = build_workspace
        self._on_error = on_error
        self._directory = get_autosave_directory()
        self._resumed_path = resumed_path
        self._resumed_stamp = read_file_stamp(resumed_path) if resumed_path else None
        self._path: Path | None = None
        self._file_lock = ExitStack()
        self._write_lock = threading.Lock()
        self._worker = LatestJobWorker("autosave", on_error)
        self._external_arrays: dict[str, _ExternalArray] = {}
        self._is_dirty = False
        self._is_closed = False

    def request(self) -> None:
        """Save soon, on a background thread."""
        self._is_dirty = True
        self._worker.submit(self._flush_and_wait)

    def flush(self) -> None:
        """Save now, if a save has been requested since the last one."""
        with self._write_lock:
            if self._is_closed or not self._is_dirty:
                return
            self._is_dirty = False
            try:
                self._write_workspace(self._build_workspace())
            except Exception as error:
                self._is_dirty = True
                self._external_arrays = {}
                is_first_failure = not self.has_failed
                self.has_failed = True
                if is_first_failure:
                    self._on_error(_create_autosave_error(error))
            else:
                self.has_failed = False

    def close(self) -> None:
        """Save, and release the file. Nothing is written afterwards, since another process may lock it."""
        self.flush()
        with self._write_lock:
            self._is_closed = True
            self._file_lock.close()

    def _flush_and_wait(self) -> None:
        self.flush()
        time.sleep(_MIN_INTERVAL_SECONDS)

    def _acquire_path(self) -> Path:
        """Lock the resumed autosave or a new one, and return its path."""
        for directory in (self._directory.parent, self._directory):
            directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        delete_orphaned_files(self._directory)
        path = self._resumed_path
        if path and try_lock_autosave(path, self._file_lock) and read_file_stamp(path) == self._resumed_stamp:
            return path
        self._file_lock.close()
        while True:
            timestamp = time.strftime("%Y%m%d-%H%M%S")
            path = self._directory / f"{timestamp}-{secrets.token_hex(4)}{WORKSPACE_SUFFIX}"
            if try_lock_autosave(path, self._file_lock):
                return path

    def _write_workspace(self, workspace: Workspace) -> None:
        is_first_write = self._path is None
        path = self._path = self._path or self._acquire_path()
        document, arrays = serialize_workspace(workspace)
        self._external_arrays = {
            name: _update_external_array(self._external_arrays.get(name), array, path)
            for name, array in arrays.items()
            if array.nbytes > _MAX_INLINE_BYTES
        }
        references = {}
        for name, external in self._external_arrays.items():
            del arrays[name]
            ranges = []
            for index, splice in enumerate(external.splices):
                rows_name = f"{name}.splice{index}"
                arrays[rows_name] = to_dense(splice.rows)
                ranges.append((splice.start, splice.stop, rows_name))
            references[name] = ExternalArrayDocument(external.base_name, tuple(ranges))
        write_archive(path, document, arrays, external_arrays=references)
        delete_unreferenced_arrays(path, references)
        if is_first_write and workspace.lesson and not workspace.is_edited:
            delete_unedited_lesson_autosaves(workspace.title)


def _update_external_array(previous: _ExternalArray | None, array: Array, path: Path) -> _ExternalArray:
    """Add a splice to `previous` or, when its splices grow too large, write `array` as a new base."""
    if previous and path.with_name(previous.base_name).is_file():
        splice = compute_splice(previous.array, array)
        splices = previous.splices if splice.is_identity(previous.array) else (*previous.splices, splice)
        if len(splices) <= _MAX_SPLICES and sum(part.rows.nbytes for part in splices) <= _MAX_INLINE_BYTES:
            return replace(previous, array=array, splices=splices)
    base_name = f"{path.stem}.{secrets.token_hex(4)}.npy"
    with open_atomic(path.with_name(base_name), private=True) as stream:
        np.save(stream, array, allow_pickle=False)
    return _ExternalArray(array, base_name)


def _create_autosave_error(error: Exception) -> InputError:
    if isinstance(error, OSError):
        error = InputError(error.strerror or str(error))
    if isinstance(error, InputError):
        failure = InputError(t"autosave failed: {error}")
    else:
        failure = convert_job_error("autosave", error)
    return BackgroundJobError(t"{failure}; your work is still open, so save it to a file")
