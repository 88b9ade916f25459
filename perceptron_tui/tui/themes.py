"""The themes, and the file that remembers the chosen one.

The colours of the dark and light themes are entries of the 256-colour palette, so both look the same there
as in true colour.
"""

from contextlib import suppress
from pathlib import Path

from textual.theme import Theme

from perceptron_tui.workspace.recent import get_state_directory
lazy from perceptron_tui.formats.writers.atomic import write_text


def _build_theme(
    name: str,
    *,
    dark: bool,
    primary: str,
    success: str,
    warning: str,
    error: str,
    foreground: str,
    muted: str,
    border: str,
    selection: str,
    background: str,
    surface: str,
    panel: str,
) -> Theme:
    return Theme(
        name,
        primary=primary,
        secondary=primary,
        accent=primary,
        success=success,
        warning=warning,
        error=error,
        foreground=foreground,
        background=background,
        surface=surface,
        panel=panel,
        dark=dark,
        variables={
            "text": foreground,
            "text-muted": muted,
            "text-primary": primary,
            "text-success": success,
            "text-warning": warning,
            "text-error": error,
            "border": primary,
            "border-blurred": border,
            "block-cursor-foreground": background,
            "block-cursor-background": primary,
            "block-cursor-text-style": "bold",
            "block-cursor-blurred-foreground": foreground,
            "block-cursor-blurred-background": selection,
            "block-cursor-blurred-text-style": "bold",
            "footer-background": panel,
            "footer-key-foreground": primary,
            "footer-description-foreground": foreground,
            "scrollbar": border,
            "scrollbar-hover": muted,
            "scrollbar-active": primary,
            "scrollbar-background": background,
            "scrollbar-background-hover": background,
            "scrollbar-background-active": background,
            "scrollbar-corner-color": background,
        },
    )


DARK_THEME = _build_theme(
    "dark",
    dark=True,
    primary="#5fd7d7",
    success="#5fd787",
    warning="#ffd75f",
    error="#ff5f5f",
    foreground="#dadada",
    muted="#949494",
    border="#4e4e4e",
    selection="#3a3a3a",
    background="#121212",
    surface="#1c1c1c",
    panel="#262626",
)
LIGHT_THEME = _build_theme(
    "light",
    dark=False,
    primary="#005f87",
    success="#008700",
    warning="#af5f00",
    error="#d70000",
    foreground="#262626",
    muted="#626262",
    border="#b2b2b2",
    selection="#dadada",
    background="#ffffff",
    surface="#eeeeee",
    panel="#e4e4e4",
)
# The background may be dark or light, and colours may be absent, so cursors use reverse and underline.
TERMINAL_THEME = Theme(
    "terminal",
    ansi=True,
    primary="ansi_cyan",
    success="ansi_green",
    warning="ansi_magenta",
    error="ansi_red",
    foreground="ansi_default",
    background="ansi_default",
    surface="ansi_default",
    panel="ansi_default",
    boost="ansi_default",
    variables={
        "ansi-background": "ansi_default",
        "ansi-foreground": "ansi_default",
        "surface": "ansi_default",
        "panel": "ansi_default",
        "text-muted": "ansi_default",
        "border": "ansi_cyan",
        "border-blurred": "ansi_bright_black",
        "block-cursor-foreground": "ansi_cyan",
        "block-cursor-background": "ansi_default",
        "block-cursor-text-style": "bold reverse",
        "block-cursor-blurred-text-style": "bold underline",
        "input-selection-background": "ansi_default",
        "input-selection-foreground": "ansi_cyan",
        "footer-key-foreground": "ansi_cyan",
        "scrollbar": "ansi_bright_black",
        "scrollbar-hover": "ansi_cyan",
        "scrollbar-active": "ansi_cyan",
        "scrollbar-background": "ansi_default",
        "scrollbar-background-hover": "ansi_default",
        "scrollbar-background-active": "ansi_default",
    },
)
THEMES = (DARK_THEME, LIGHT_THEME, TERMINAL_THEME)
THEME_NAMES = tuple(theme.name for theme in THEMES)


def _get_theme_path() -> Path:
    return get_state_directory() / "theme"


def load_theme_name() -> str:
    """Return the name of the theme that the user chose last, or else of the default one."""
    with suppress(OSError, ValueError):
        name = _get_theme_path().read_text().strip()
        if name in THEME_NAMES:
            return name
    return DARK_THEME.name


def save_theme_name(name: str) -> None:
    with suppress(OSError):
        get_state_directory().mkdir(mode=0o700, parents=True, exist_ok=True)
    write_text(_get_theme_path(), name)
