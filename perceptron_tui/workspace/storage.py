"""The workspace file: a zip archive of one JSON document and NumPy arrays, with no pickle."""

import json
import os
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
lazy import msgspec

from perceptron_tui.core import limits
from perceptron_tui.core.arrays import Array
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.matrices import to_dense
from perceptron_tui.core.text import escape_control_characters, quote_text
from perceptron_tui.workspace.recent import DOCUMENT_MEMBER, READ_ERRORS, WORKSPACE_SUFFIX
from perceptron_tui.workspace.splice import Splice
from perceptron_tui.workspace.workspace import Workspace
lazy from perceptron_tui.formats.writers.atomic import open_atomic
lazy from perceptron_tui.workspace.serialization.documents import ExternalArrayDocument, ManifestDocument
lazy from perceptron_tui.workspace.serialization.migration import FORMAT_VERSION, migrate_document
lazy from perceptron_tui.workspace.serialization.workspace import deserialize_workspace, serialize_workspace

_FORMAT_NAME = "perceptron-tui workspace"
_MAX_ARCHIVE_BYTES = 2 * limits.MAX_UNCOMPRESSED_BYTES
_MAX_ZIP32_BYTES = 2**30
_MAX_PATH_LENGTH = 200


class SaveConflictError(InputError):
    """Saving would replace content that the session has neither loaded nor written."""


class FileStamp(NamedTuple):
    """Changes whenever a file is written or replaced."""

    inode: int
    size: int
    modified_time_ns: int


def read_file_stamp(path: Path) -> FileStamp | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return FileStamp(status.st_ino, status.st_size, status.st_mtime_ns)


class WorkspaceFile:
    """The file that a session was loaded from or last saved to, and its state at that time."""

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self._stamp = read_file_stamp(path) if path else None
        self._saved_workspace: Workspace | None = None

    def contains(self, workspace: Workspace) -> bool:
        """Return whether the last save wrote this dataset and config, and has not been replaced since."""
        saved = self._saved_workspace
        if saved is None or self.path is None or read_file_stamp(self.path) != self._stamp:
            return False
        return saved.dataset is workspace.dataset and saved.config == workspace.config

    def _check_conflict(self, path: Path) -> None:
        stamp = read_file_stamp(path)
        if stamp is None or stamp == self._stamp:
            return
        name = quote_text(str(path), _MAX_PATH_LENGTH)
        if self.path and os.path.realpath(path) == os.path.realpath(self.path):
            raise SaveConflictError(
                f"{name} was changed by another program after it was opened or saved here"
            )
        raise SaveConflictError(f"{name} already exists")

    def save(self, workspace: Workspace, path: Path, overwrite: bool) -> None:
        def check_conflict() -> None:
            if not overwrite:
                self._check_conflict(path)

        check_conflict()
        # Writing a large workspace takes long enough for another program to save in the meantime.
        write_archive(path, *serialize_workspace(workspace), before_replace=check_conflict)
        self.path = path
        self._stamp = read_file_stamp(path)
        self._saved_workspace = workspace


def save_workspace(workspace: Workspace, path: Path, compress: bool = True) -> None:
    write_archive(path, *serialize_workspace(workspace), compress=compress)


def write_archive(
    path: Path,
    document: dict[str, Any],
    arrays: dict[str, Array],
    *,
    external_arrays: dict[str, ExternalArrayDocument] | None = None,
    before_replace: Callable[[], None] = lambda: None,
    compress: bool = True,
) -> None:
    """Write a workspace file atomically.

    An autosave passes `external_arrays`, and is written uncompressed and readable only by its owner.
    `before_replace` may raise to leave an existing file unchanged.
    """
    is_autosave = external_arrays is not None
    manifest = ManifestDocument(_FORMAT_NAME, FORMAT_VERSION, tuple(arrays), external_arrays or {})
    compression = zipfile.ZIP_DEFLATED if compress and not is_autosave else zipfile.ZIP_STORED
    with open_atomic(path, private=is_autosave) as stream:
        with zipfile.ZipFile(stream, "w", compression, compresslevel=1) as archive:
            # msgspec's encoder rejects the lone surrogates that stand for undecodable bytes in file names.
            archive.writestr(DOCUMENT_MEMBER, json.dumps(msgspec.to_builtins(manifest) | document))
            for name, array in arrays.items():
                with archive.open(f"{name}.npy", "w", force_zip64=array.nbytes > _MAX_ZIP32_BYTES) as member:
                    np.lib.format.write_array(member, array, allow_pickle=False)
        before_replace()


def is_workspace_file(path: Path) -> bool:
    """Return whether the file has the suffix of a workspace, or starts like one."""
    if path.suffix == WORKSPACE_SUFFIX:
        return True
    if not path.is_file():
        return False
    try:
        with path.open("rb") as stream:
            header = stream.read(64)
    except OSError:
        return False
    return header.startswith(b"PK") and DOCUMENT_MEMBER.encode() in header


def load_workspace(path: Path, allow_external_arrays: bool = True) -> Workspace:
    """External arrays are further files, which only an autosave names."""
    name = quote_text(path.name, 80)
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MAX_ARCHIVE_BYTES:
                raise InputError(f"{name} unpacks to more than {_MAX_ARCHIVE_BYTES:,} bytes")
            document = json.loads(archive.read(DOCUMENT_MEMBER))
            if document["version"] > FORMAT_VERSION:
                raise InputError(f"{name} was saved by a newer perceptron-tui; upgrade to open it")
            document = migrate_document(document)
            manifest = msgspec.convert(document, ManifestDocument)
            if manifest.external_arrays and not allow_external_arrays:
                raise InputError(f"{name} is an autosave that needs other files; open it and save it")
            arrays = _read_arrays(archive, manifest, path)
        return deserialize_workspace(document, arrays)
    except InputError:
        raise
    except msgspec.ValidationError as error:
        raise InputError(f"{name} is damaged: {escape_control_characters(str(error))}") from None
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        failed_path = quote_text(str(error.filename), _MAX_PATH_LENGTH)
        raise InputError(f"cannot open {failed_path}: {error.strerror}") from None
    except READ_ERRORS:
        raise InputError(f"{name} is damaged, or is not a workspace") from None


def _read_arrays(archive: zipfile.ZipFile, manifest: ManifestDocument, path: Path) -> dict[str, Array]:
    arrays = {}
    for name in manifest.array_names:
        with archive.open(f"{name}.npy") as member:
            arrays[name] = np.lib.format.read_array(member, allow_pickle=False)
    for name, external in manifest.external_arrays.items():
        with path.with_name(external.base_name).open("rb") as stream:
            array = np.lib.format.read_array(stream, allow_pickle=False)
        for start, stop, rows_name in external.splices:
            array = to_dense(Splice(start, stop, arrays[rows_name]).apply(array))
        arrays[name] = array
    return arrays
