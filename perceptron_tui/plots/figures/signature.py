"""A checksum in a figure's metadata, which identifies a figure that nobody has edited since we wrote it."""

import re
import zlib
from pathlib import Path

_PREFIX = "perceptron-tui "
# The drawing code puts this in the metadata, and sign_figure fills in the digits.
BLANK_SIGNATURE = _PREFIX + "0" * 8
PNG_KEYWORD = "Software"
_SIGNATURE_PATTERN = re.compile(_PREFIX.encode() + rb"[0-9a-f]{8}")
_MAX_FILE_BYTES = 100_000_000


def sign_figure(content: bytes) -> bytes:
    return _replace_signature(content, BLANK_SIGNATURE, f"{_PREFIX}{zlib.crc32(content):08x}")


def is_figure_file(path: Path) -> bool:
    try:
        content = path.read_bytes() if path.stat().st_size <= _MAX_FILE_BYTES else b""
    except OSError:
        return False
    match = _SIGNATURE_PATTERN.search(content)
    if match is None:
        return False
    unsigned = _replace_signature(content, match[0].decode(), BLANK_SIGNATURE)
    return unsigned != content and sign_figure(unsigned) == content


def _replace_signature(content: bytes, old: str, new: str) -> bytes:
    encode = _encode_png_chunk if content.startswith(b"\x89PNG") else str.encode
    return content.replace(encode(old), encode(new), 1)


def _encode_png_chunk(signature: str) -> bytes:
    """Return the type, the data and the CRC of the text chunk that holds signature."""
    chunk = f"tEXt{PNG_KEYWORD}\0{signature}".encode()
    return chunk + zlib.crc32(chunk).to_bytes(4)
