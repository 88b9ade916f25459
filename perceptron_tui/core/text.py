"""Helpers that embed user-supplied text and counts in messages."""

from collections.abc import Iterable, Sequence
from itertools import islice

# C0 and C1 controls, line separators and bidirectional overrides all act on a terminal.
_CONTROL_CODE_POINTS = [
    *range(0x20),
    *range(0x7F, 0xA0),
    *range(0x2028, 0x202F),
    *range(0x2066, 0x206A),
]
_MAX_LISTED_NAME_LENGTH = 200
_SURROGATE_ESCAPES = range(0xDC80, 0xDD00)
_ESCAPE_TABLE = {code: ascii(chr(code))[1:-1] for code in [*_CONTROL_CODE_POINTS, *_SURROGATE_ESCAPES]}


def escape_control_characters(text: str) -> str:
    r"""Replace each control character with its escape sequence, such as `\x1b`."""
    return text.translate(_ESCAPE_TABLE)


def capitalize_first(text: str) -> str:
    """Unlike str.capitalize, leave all but the first character unchanged."""
    return text[:1].upper() + text[1:]


def quote_text(text: str, max_length: int = 40) -> str:
    """Return user-supplied text escaped, truncated to max_length, and in double quotes."""
    return f'"{_shorten_text(text, max_length)}"'


def _shorten_text(text: str, max_length: int) -> str:
    if len(text) > max_length:
        text = text[: max_length - 1] + "…"
    return escape_control_characters(text)


def format_count(count: int, noun: str, plural: str = "") -> str:
    """Return `1 sample` or `2,000 samples`. plural is needed only for an irregular noun."""
    if count != 1:
        noun = plural or f"{noun}s"
    return f"{count:,} {noun}"


def format_list(names: Iterable[str], max_count: int = 8) -> str:
    """Join the first max_count names with commas, and count the remainder."""
    names = names if isinstance(names, Sequence) else list(names)
    text = ", ".join(_shorten_text(name, _MAX_LISTED_NAME_LENGTH) for name in islice(names, max_count))
    if len(names) > max_count:
        text += f" and {len(names) - max_count:,} more"
    return text
