"""Detects what the terminal and the locale can display."""

import ctypes
import locale
import os
from dataclasses import dataclass

from perceptron_tui.plots.color_depth import ColorDepth

_ASCII_TERMINAL_PREFIXES = ("linux", "vt", "ansi", "cons", "sun")
_EIGHT_BIT_TERMINAL_NAMES = ("256", "direct", "kitty", "ghostty", "alacritty", "foot", "wezterm")


@dataclass(frozen=True)
class TerminalCapabilities:
    ascii_only: bool = False
    color_depth: ColorDepth = ColorDepth.TRUECOLOR


def detect_capabilities(force_ascii: bool = False) -> TerminalCapabilities:
    terminal_name = os.environ.get("TERM", "").lower()
    ascii_only = force_ascii or terminal_name.startswith(_ASCII_TERMINAL_PREFIXES) or not _is_locale_utf8()
    return TerminalCapabilities(ascii_only, _detect_color_depth(terminal_name))


def _detect_color_depth(terminal_name: str) -> ColorDepth:
    if os.environ.get("NO_COLOR") or terminal_name.startswith("vt"):
        return ColorDepth.NONE
    if os.environ.get("COLORTERM", "").lower() in ("truecolor", "24bit"):
        # GNU screen inherits COLORTERM from the outer terminal, but drops 24-bit colours.
        return ColorDepth.EIGHT_BIT if "STY" in os.environ else ColorDepth.TRUECOLOR
    if any(name in terminal_name for name in _EIGHT_BIT_TERMINAL_NAMES):
        return ColorDepth.EIGHT_BIT
    return ColorDepth.ANSI


def _is_locale_utf8() -> bool:
    # An SSH client may name a locale that this machine lacks, so the requested name is what describes
    # the terminal. Python treats such a locale as C.
    if _is_locale_coerced():
        encoding = os.environ.get("LANG", "")
    elif locale.setlocale(locale.LC_CTYPE) == "C":
        encoding = os.environ.get("LC_ALL") or os.environ.get("LC_CTYPE") or os.environ.get("LANG", "")
    else:
        encoding = locale.getencoding()
    return "utf8" in encoding.lower().replace("-", "")


def _is_locale_coerced() -> bool:
    """Return whether Python replaced the C locale by setting LC_CTYPE=C.UTF-8 at startup (PEP 538)."""
    # The environment cannot tell that from the user's own LC_CTYPE=C.UTF-8, and only the C API has the flag.
    get_config = ctypes.pythonapi.PyConfig_Get
    get_config.restype = ctypes.py_object
    return bool(get_config(b"coerce_c_locale"))
