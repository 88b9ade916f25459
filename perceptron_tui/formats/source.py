"""A file or standard input as a stream of bytes, decompressed if it is gzip, bzip2 or xz."""

import gzip
import io
import lzma
import os
import re
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, cast
lazy import bz2

from perceptron_tui.core import limits
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.text import escape_control_characters
from perceptron_tui.formats.progress import ProgressTracker

STANDARD_INPUT = "-"
CHUNK_SIZE = 2**18
_GZIP_MAGIC = b"\x1f\x8b"
_XZ_MAGIC = b"\xfd7zXZ\0"
# A block size, and the start of either a block or the trailer of an empty stream.
_BZIP2_MAGIC = re.compile(rb"BZh[1-9](1AY&SY|\x17rE8P\x90)")
_MAGIC_LENGTH = 10
_DAMAGED_MESSAGE = "the compressed data is damaged or truncated"
# The theoretical maximum of deflate is 1,032 to 1.
_MAX_COMPRESSION_RATIO = 1_040


class Source:
    """`stream` yields the decompressed content of a seekable file."""

    def __init__(self, file: IO[bytes], progress: ProgressTracker) -> None:
        self.stream = self._file = file
        self.progress = progress
        self.file_size = file.seek(0, os.SEEK_END)
        check_uncompressed_size(self.file_size)
        prefix = self.read_prefix(_MAGIC_LENGTH)
        if prefix.startswith(_GZIP_MAGIC):
            self._check_gzip_trailer()
            self.stream = cast(IO[bytes], gzip.GzipFile(fileobj=file, mode="rb"))
        elif prefix.startswith(_XZ_MAGIC):
            self.stream = cast(IO[bytes], lzma.LZMAFile(file))  # noqa: SIM115
        elif _BZIP2_MAGIC.match(prefix):
            self.stream = cast(IO[bytes], bz2.BZ2File(file))

    def _check_gzip_trailer(self) -> None:
        self._file.seek(max(0, self.file_size - 4))
        declared_size = int.from_bytes(self._file.read(4), "little")
        self._file.seek(0)
        limit = limits.MAX_UNCOMPRESSED_BYTES
        if limit < declared_size <= self.file_size * _MAX_COMPRESSION_RATIO:
            raise InputError(f"it is damaged, or its uncompressed size is past the limit of {limit:,} bytes")

    @property
    def is_compressed(self) -> bool:
        return self.stream is not self._file

    @property
    def is_regular_file(self) -> bool:
        """Whether `stream` reads an uncompressed file directly, rather than a pipe or an archive."""
        return isinstance(self.stream, io.BufferedReader)

    @property
    def fraction_read(self) -> float:
        return self._file.tell() / max(1, self.file_size)

    def read_prefix(self, size: int) -> bytes:
        """Return the first bytes of the content, and rewind the stream."""
        self.stream.seek(0)
        prefix = self.stream.read(size)
        self.stream.seek(0)
        return prefix

    def iter_chunks(self, progress_weight: float) -> Iterator[bytes]:
        """Yield the content, while progress advances from 0 to progress_weight."""
        while chunk := self.stream.read(CHUNK_SIZE):
            self.progress.report(progress_weight * self.fraction_read)
            yield chunk

    def open_random_access(self) -> IO[bytes]:
        """Return the content as a stream in which seeking is cheap."""
        return buffer_chunks(self.iter_chunks(0)) if self.is_compressed else self.stream


def check_uncompressed_size(size: int) -> None:
    if size > limits.MAX_UNCOMPRESSED_BYTES:
        raise InputError(
            f"its uncompressed size is past the limit of {limits.MAX_UNCOMPRESSED_BYTES:,} bytes"
        )


def buffer_chunks(chunks: Iterable[bytes]) -> io.BytesIO:
    buffer = io.BytesIO()
    for chunk in chunks:
        buffer.write(chunk)
        check_uncompressed_size(buffer.tell())
    buffer.seek(0)
    return buffer


def expand_user(path: str) -> str:
    """Expand a leading `~`. Unlike `Path.expanduser`, this keeps `./digits` distinct from `digits`."""
    return os.path.expanduser(path)  # noqa: PTH111


@contextmanager
def prefix_errors_with_path(path: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        name = "standard input" if path == STANDARD_INPUT else escape_control_characters(path)
        raise InputError(t"{name}: {error}") from error


@contextmanager
def open_input(path: str, progress: ProgressTracker) -> Iterator[Source]:
    """Open the file at path, or standard input for `-`. I/O errors in the block become InputError."""
    is_standard_input = path == STANDARD_INPUT
    if "\0" in path or (is_standard_input and sys.stdin is None):
        raise InputError("no such file")
    try:
        with ExitStack() as stack:
            if is_standard_input:
                file = sys.stdin.buffer
            else:
                file = stack.enter_context(Path(expand_user(path)).open("rb"))
            if is_standard_input or not file.seekable():
                yield Source(buffer_chunks(iter(lambda: file.read(CHUNK_SIZE), b"")), progress)
            else:
                yield Source(file, progress)
    except (gzip.BadGzipFile, EOFError, zlib.error, lzma.LZMAError) as error:
        raise InputError(_DAMAGED_MESSAGE) from error
    except FileNotFoundError as error:
        raise InputError("no such file") from error
    except IsADirectoryError as error:
        raise InputError("this is a directory, not a file") from error
    except OSError as error:
        # bz2 has no exception class of its own.
        if error.args == ("Invalid data stream",):
            raise InputError(_DAMAGED_MESSAGE) from error
        reason = escape_control_characters(error.strerror or str(error)).lower()
        raise InputError(f"cannot be read: {reason}") from error
    except MemoryError as error:
        raise InputError("there is not enough memory to read it") from error
