"""Converts any text to ASCII LaTeX that pdflatex typesets without a package."""

import re
import unicodedata

from perceptron_tui.core.text import escape_control_characters

# fmt: off
_MATH_SYMBOLS = {
    "−": "-", "·": r"\cdot", "×": r"\times", "±": r"\pm", "≤": r"\leq", "≥": r"\geq", "≠": r"\neq",
    "≈": r"\approx", "←": r"\leftarrow", "→": r"\rightarrow", "∞": r"\infty", "°": r"^\circ", "‖": r"\|",
    "µ": r"\mu", "λ": r"\lambda", "Λ": r"\Lambda", "ς": r"\varsigma", "ο": "o",
    **{character: f"_{digit}" for digit, character in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    **{character: f"^{digit}" for digit, character in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
    **{letter: "\\" + unicodedata.name(letter).split()[-1].lower() for letter in "αβγδεζηθικμνξπρστυφχψω"},
    **{letter: "\\" + unicodedata.name(letter).split()[-1].title() for letter in "ΓΔΘΞΠΣΥΦΨΩ"},
}
_TEXT_COMMANDS = {
    "\\": "textbackslash", "~": "textasciitilde", "^": "textasciicircum", "<": "textless",
    ">": "textgreater", "|": "textbar", "–": "textendash", "—": "textemdash", "…": "ldots", "$": "char36",
    "‘": "textquoteleft", "`": "textquoteleft", "’": "textquoteright", "“": "textquotedblleft",
    "”": "textquotedblright", '"': "textquotedblright", "ß": "ss", "æ": "ae", "Æ": "AE", "œ": "oe", "Œ": "OE",
    "ø": "o", "Ø": "O", "ł": "l", "Ł": "L", "ı": "i",
}
_ACCENT_COMMANDS = {
    "\u0300": "`", "\u0301": "'", "\u0302": "^", "\u0303": "~", "\u0304": "=", "\u0306": "u", "\u0307": ".",
    "\u0308": '"', "\u030a": "r", "\u030b": "H", "\u030c": "v", "\u0327": "c",
}
# fmt: on
_REPLACEMENTS = {
    **{character: f"${symbol}$" for character, symbol in _MATH_SYMBOLS.items()},
    **{character: rf"\{command}{{}}" for character, command in _TEXT_COMMANDS.items()},
    **{character: rf"\{character}" for character in "&%#_{}"},
    # Greek capitals that look like Latin ones have no command.
    **dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧ", "ABEZHIKMNOPTX", strict=True)),
    # At the start of a row, these would be read as arguments of the preceding line break.
    **{character: f"{{{character}}}" for character in "[*"},
}
_EXPONENT = re.compile(r"e\+?(-?)0*([0-9]+)$")


def replace_unsupported_characters(text: str) -> str:
    """Spell each character that the standard fonts lack as its code point, such as `(U+4E2D)`."""
    text = unicodedata.normalize("NFC", escape_control_characters(text))
    return "".join(
        character if _convert_character(character) else f"(U+{ord(character):04X})" for character in text
    )


def escape_text(text: str) -> str:
    source = "".join(map(_convert_character, replace_unsupported_characters(text)))
    # Two hyphens would become a dash, and two dollar signs display math.
    return source.replace("--", "-{}-").replace("$$", "${}$")


def format_math_number(text: str) -> str:
    """Convert a number such as `-0.5`, `1/3` or `1e-30` to inline math."""
    return f"${_EXPONENT.sub(r' \\times 10^{\1\2}', text)}$"


def _convert_character(character: str) -> str:
    """Return "" for a character that the standard fonts lack."""
    if character in _REPLACEMENTS:
        return _REPLACEMENTS[character]
    if character.isspace():
        return " "
    base, *accents = list(unicodedata.normalize("NFD", character))
    if not base.isascii() or len(accents) > 1:
        return ""
    if not accents:
        return base
    command = _ACCENT_COMMANDS.get(accents[0])
    return f"\\{command}{{{base}}}" if command and base.isalpha() else ""
