"""Decodes a text file, and reads it by lines or by blocks of lines."""

import codecs
import io
from collections.abc import Iterator
from itertools import islice
from typing import IO, NamedTuple, Self

import numpy as np
lazy import charset_normalizer

from perceptron_tui.core import limits
from perceptron_tui.core.errors import InputError
from perceptron_tui.formats.progress import ProgressTracker
from perceptron_tui.formats.source import CHUNK_SIZE, Source, buffer_chunks

MAX_LINE_LENGTH = 5_000_000
_MAX_LINE_BYTES = 4 * MAX_LINE_LENGTH
# In order of preference, because almost any byte sequence is valid Windows-1252.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_CONTROL_CHARACTERS = [chr(code) for code in (*range(9), *range(14, 27))]
_MAX_CONTROL_FRACTION = 0.05
_NOT_TEXT_MESSAGE = "this is not a known data format, nor text in UTF-8, UTF-16 or Windows-1252"
# Loading the bytes accounts for this fraction of the progress, and parsing them for the remainder.
_LOAD_PROGRESS = 0.2
_MAX_SINGLE_READ_BYTES = 2**28
_DOS_END_OF_FILE = b"\x1a"


class Position(NamedTuple):
    """A byte offset at the start of a line, and the number of lines before it."""

    offset: int
    line_count: int


class LineReader:
    """An iterator over the lines of UTF-8 text, without their line endings, that can be rewound.

    `stream` must be seekable, and end its lines with a line feed alone. `offset` is the position in it, and
    `line_number` is the 1-based number of the last line that was read.
    """

    def __init__(self, stream: IO[bytes], progress: ProgressTracker | None = None) -> None:
        self._stream = stream
        self.progress = progress or ProgressTracker()
        self.size = stream.seek(0, io.SEEK_END)
        self.offset = stream.seek(0)
        self.line_number = 0

    @classmethod
    def from_bytes(cls, data: bytes, progress: ProgressTracker | None = None) -> Self:
        """Accept UTF-8 with any line endings."""
        if b"\r" in data:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        return cls(io.BytesIO(data.removeprefix(codecs.BOM_UTF8).removesuffix(_DOS_END_OF_FILE)), progress)

    @classmethod
    def from_text(cls, text: str) -> Self:
        return cls.from_bytes(text.encode(errors="replace"))

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> str:
        data = next(self._stream)
        self.offset += len(data)
        line = data.decode().removesuffix("\n")
        self.line_number += 1
        if len(line) > MAX_LINE_LENGTH:
            raise InputError(f"line {self.line_number:,} is past the limit of {MAX_LINE_LENGTH:,} characters")
        # Blank lines are not rows, so the limit on rows alone would not bound them.
        if self.line_number > 2 * limits.MAX_ROWS + 1_000:
            raise InputError(f"its lines are past the limit of {limits.MAX_ROWS:,} rows")
        return line

    def tell(self) -> Position:
        return Position(self.offset, self.line_number)

    def seek(self, position: Position) -> None:
        self.offset = self._stream.seek(position.offset)
        self.line_number = position.line_count

    def read_lines(self, max_count: int) -> list[str]:
        return list(islice(self, max_count))

    def peek_lines(self, max_count: int) -> list[str]:
        position = self.tell()
        lines = self.read_lines(max_count)
        self.seek(position)
        return lines

    def read_block(self, size: int) -> bytes:
        """Read size bytes, which must end before the last line, and the remainder of that line."""
        self._stream.seek(self.offset + size - 1)
        size += len(self._stream.readline()) - 1
        block = self._peek_bytes(self.offset, size)
        self.offset = self._stream.seek(self.offset + size)
        self.line_number += count_bytes(block, "\n")
        return block

    def read_remainder(self) -> bytes:
        self.offset = self.size
        return self._stream.read()

    def _peek_bytes(self, start: int, size: int) -> bytes:
        self._stream.seek(start)
        data = self._stream.read(size)
        self._stream.seek(self.offset)
        return data

    def iter_batches(self, batch_size: int, stop_offset: int | None = None) -> Iterator[dict[int, str]]:
        """Yield the lines up to stop_offset, or all, by line number, in batches of about batch_size bytes."""
        stop_offset = self.size if stop_offset is None else stop_offset
        while self.offset < stop_offset:
            stop = min(stop_offset, self.offset + batch_size)
            batch = {}
            while self.offset < stop:
                line = next(self)
                batch[self.line_number] = line
            yield batch
            self.report_progress()

    def count_remaining(self, character: str) -> int:
        """Return how often an ASCII character occurs after the current position."""
        starts = range(self.offset, self.size, CHUNK_SIZE)
        return sum(count_bytes(self._peek_bytes(start, CHUNK_SIZE), character) for start in starts)

    def find_tail_offset(self, line_count: int) -> int:
        """Return the byte offset at which the last line_count lines start."""
        # The last byte either ends the last line or belongs to it.
        for stop in range(self.size - 1, 0, -CHUNK_SIZE):
            start = max(0, stop - CHUNK_SIZE)
            head, *tail_lines = self._peek_bytes(start, stop - start).rsplit(b"\n", line_count)
            line_count -= len(tail_lines)
            if not line_count:
                return start + len(head) + 1
        return 0

    def report_progress(self) -> None:
        self.progress.report(_LOAD_PROGRESS + (0.95 - _LOAD_PROGRESS) * self.offset / max(1, self.size))


def count_bytes(data: bytes, character: str) -> int:
    """Return data.count(character), which NumPy computes several times faster."""
    codes = np.frombuffer(data, np.uint8)
    chunks = (codes[start : start + CHUNK_SIZE] for start in range(0, len(codes), CHUNK_SIZE))
    return sum(int(np.count_nonzero(chunk == ord(character))) for chunk in chunks)


def open_text(source: Source) -> LineReader:
    # Parsing a file where it is spares the time and the memory of a copy.
    if source.is_regular_file and all(map(_is_normalized_ascii, _iter_bounded_chunks(source))):
        lines = LineReader(source.stream, source.progress)
    else:
        data = _read_bytes(source)
        lines = LineReader.from_bytes(data if data.isascii() else decode_text(data).encode(), source.progress)
    _check_not_binary(lines.peek_lines(30))
    return lines


def _is_normalized_ascii(data: bytes) -> bool:
    return data.isascii() and b"\r" not in data and not data.endswith(_DOS_END_OF_FILE)


def _read_bytes(source: Source) -> bytes:
    source.stream.seek(0)
    # One read is three times as fast as a growing buffer, but it needs a known size, and cannot stop early.
    if not source.is_compressed and source.file_size <= _MAX_SINGLE_READ_BYTES:
        return source.stream.read()
    return buffer_chunks(_iter_bounded_chunks(source)).getvalue()


def _iter_bounded_chunks(source: Source) -> Iterator[bytes]:
    """Stop at a line that is certainly too long, before a large file without lines fills the memory."""
    line_size = 0
    for chunk in source.iter_chunks(_LOAD_PROGRESS):
        line_size = 0 if b"\n" in chunk or b"\r" in chunk else line_size + len(chunk)
        if line_size > _MAX_LINE_BYTES:
            raise InputError(f"a line is past the limit of {MAX_LINE_LENGTH:,} characters")
        yield chunk


def decode_text(data: bytes) -> str:
    # Names and codes are not prose, so the threshold rejects no encoding for its irregularity.
    matches = charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS, threshold=10)
    if not matches:
        raise InputError(_NOT_TEXT_MESSAGE)
    return str(min(matches, key=lambda match: _ENCODINGS.index(match.encoding)))


def _check_not_binary(head: list[str]) -> None:
    text = "".join(line[:1_000] for line in head)
    if sum(map(text.count, _CONTROL_CHARACTERS)) > 1 + _MAX_CONTROL_FRACTION * len(text):
        raise InputError(_NOT_TEXT_MESSAGE)
