"""ASCII replacements for the other characters that the product displays."""

_CHARACTERS_BY_REPLACEMENT = {
    "-": "−–—─╌╴╶┄",
    "=": "━═╸╺",
    "|": "│┃║╎▏▕▎▊▌▐",
    "+": "╭╮╰╯┌┐└┘├┤┬┴┼┏┓┗┛╔╗╚╝±✚",
    "#": "█▓■▇▆▅▉▋▍",
    "o": "●○▪",
    "^": "▲△↑▔",
    "v": "▼▽↓",
    "%": "◆◇",
    "*": "·×★•",
    ":": "▒",
    ".": "░▁▂",
    "_": "▃▄□",
    '"': "▀“”",
    "'": "‘’",
    "x": "✕✗",
    "y": "✓",
    "~": "≈…",
    ">": "→▶▸›»≥",
    "<": "←◀‹«≤",
    "S": "Σ",
    "T": "θ",
    "a": "α",
    "D": "Δ",
    "s": "σ",
    "d": "δ",
    "g": "γ",
    "n": "η",
    "2": "²",
    "/": "╱↗↙",
    "\\": "╲↖↘",
    " ": "\u2800\u00a0",
}
_BRAILLE_START = 0x2800
_UPPER_DOTS = 0x1B
_LOWER_DOTS = 0xE4


def _get_braille_replacement(dots: int) -> str:
    if dots & _UPPER_DOTS:
        return ":" if dots & _LOWER_DOTS else "'"
    return "."


# Character to one ASCII character, for screens, where each cell has to keep its position.
CELL_REPLACEMENTS = (
    {chr(_BRAILLE_START + dots): _get_braille_replacement(dots) for dots in range(1, 256)}
    | {
        character: replacement
        for replacement, characters in _CHARACTERS_BY_REPLACEMENT.items()
        for character in characters
    }
    | {subscript: str(digit) for digit, subscript in enumerate("₀₁₂₃₄₅₆₇₈₉")}
)
# A table for `str.translate`, for running text, where a replacement may be longer.
TEXT_TRANSLATION = str.maketrans(
    CELL_REPLACEMENTS
    | {"≥": ">=", "≤": "<=", "…": "...", "²": "^2", "±": "+/-", "×": "x"}
    | {
        "θ": "theta",
        "δ": "delta",
        "γ": "gamma",
        "η": "eta",
        "Σ": "sum",
        "α": "alpha",
        "Δ": "delta ",
        "σ": "sigma",
    }
)
