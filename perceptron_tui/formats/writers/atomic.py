"""Atomic file replacement: a reader sees either all of the old content or all of the new."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

lazy from filelock import lock_descriptor

from perceptron_tui.core.errors import InputError
from perceptron_tui.core.text import escape_control_characters

_ERROR_DESCRIPTIONS: dict[int | None, str] = {
    errno.ENOENT: "its directory does not exist",
    errno.EISDIR: "it is a directory",
    errno.ENOSPC: "the disk is full (no space left)",
}
_DESCRIPTOR_PREFIXES = ("/dev/std", "/dev/fd/", "/proc/self/fd/")
_PRIVATE_MODE = 0o600
_TEMPORARY_SUFFIX = ".tmp"
_LOCK_SUFFIX = ".perceptron-lock"


@contextmanager
def open_atomic(path: Path, private: bool = False) -> Iterator[BinaryIO]:
    """Yield a stream whose content replaces path only if the block succeeds.

    If private, only the owner can read the file. A pipe or device is written in place.
    """
    try:
        if is_special_file(path):
            # Appending keeps what the shell has already written to a redirected standard output.
            with path.open("ab") as stream:
                yield stream
        else:
            with _open_replacement(Path(os.path.realpath(path)), private) as stream:
                yield stream
    except OSError as error:
        reason = _ERROR_DESCRIPTIONS.get(error.errno, (error.strerror or str(error)).lower())
        raise InputError(escape_control_characters(f"cannot write {path}: {reason}")) from error


def write_bytes(path: Path, content: bytes) -> None:
    with open_atomic(path) as stream:
        stream.write(content)


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode(errors="backslashreplace"))


def is_special_file(path: Path) -> bool:
    """Return whether path is a pipe, device or descriptor, which is appended to and not replaced."""
    return str(path).startswith(_DESCRIPTOR_PREFIXES) or (path.exists() and not path.is_file())


@contextmanager
def _open_replacement(target: Path, private: bool) -> Iterator[BinaryIO]:
    mode = _PRIVATE_MODE if private else _get_writable_file_mode(target)
    _delete_orphaned_temporary_files(target.parent)
    with _reserve_temporary_path(target) as temporary:
        initial_mode = 0o666 if mode is None else _PRIVATE_MODE
        descriptor = os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, initial_mode)
        with os.fdopen(descriptor, "wb") as stream:
            yield stream
            stream.flush()
            if mode is not None:
                # Some file systems, such as FAT, have no modes.
                with suppress(PermissionError):
                    temporary.chmod(mode)
            os.fsync(descriptor)
        temporary.replace(target)
    _sync_directory(target.parent)


@contextmanager
def _reserve_temporary_path(target: Path) -> Iterator[Path]:
    """Yield a new path beside target. A lock file of the same stem marks it as in use."""
    lock_path = target.with_name(f".{target.name[:40]}.{os.urandom(6).hex()}{_LOCK_SUFFIX}")
    temporary = lock_path.with_suffix(_TEMPORARY_SUFFIX)
    descriptor = os.open(lock_path, os.O_RDWR | os.O_CREAT | os.O_EXCL, _PRIVATE_MODE)
    try:
        with os.fdopen(descriptor, "r+b") as lock_file:
            # On a file system without locks, no other process can take the lock and delete the file either.
            with suppress(OSError):
                lock_descriptor(lock_file.fileno())
            yield temporary
    finally:
        temporary.unlink(missing_ok=True)
        lock_path.unlink(missing_ok=True)


def _delete_orphaned_temporary_files(directory: Path) -> None:
    """Delete the temporary files whose lock is not held, which means that their writer was killed."""
    for lock_path in directory.glob(f".*{_LOCK_SUFFIX}"):
        with suppress(OSError), lock_path.open("r+b") as lock_file:
            if lock_descriptor(lock_file.fileno(), blocking=False):
                lock_path.with_suffix(_TEMPORARY_SUFFIX).unlink(missing_ok=True)
                lock_path.unlink()


def _get_writable_file_mode(path: Path) -> int | None:
    """Return the permission bits of the file, or None if it does not exist."""
    try:
        mode = stat.S_IMODE(path.stat().st_mode)
    except FileNotFoundError:
        return None
    # A rename would bypass the file's own permissions.
    if not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, "the file is read-only")
    return mode


def _sync_directory(directory: Path) -> None:
    """Make a rename durable, on file systems that support it."""
    with suppress(OSError):
        descriptor = os.open(directory, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
