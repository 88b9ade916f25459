"""Builds `Content` from strings without interpreting them as markup."""

from textual.content import Content

from perceptron_tui.core.errors import InputError, Message, Parameter, render_message
from perceptron_tui.core.text import capitalize_first, escape_control_characters
lazy from perceptron_tui.core.config.fields import OPTIONS

MUTED = "$text-muted"
KEY = "bold $primary"
SUCCESS = "$success"
WARNING = "bold $warning"
ERROR = "bold $error"


def escape_lines(text: str) -> str:
    """Spell out every control character except line feeds."""
    return "\n".join(map(escape_control_characters, text.split("\n")))


def plain_text(text: str, style: str = "") -> Content:
    """Return one line of literal text, with its control characters spelled out."""
    return (
        Content.styled(escape_control_characters(text), style)
        if style
        else Content(escape_control_characters(text))
    )


def highlight_keys(text: str) -> Content:
    """Return literal text in which each part between backticks is styled as a key."""
    parts = escape_lines(text).split("`")
    return Content.assemble(*((part, KEY) if index % 2 else part for index, part in enumerate(parts)))


def format_message(message: Message | InputError) -> str:
    """Return the message capitalized, with each parameter named by the title of its field."""
    return capitalize_first(render_message(message, _format_parameter))


def format_error(error: InputError) -> str:
    return f"{format_message(error)}."


def _format_parameter(parameter: Parameter) -> str:
    option = OPTIONS.get(parameter.name)
    title = option.title if option else parameter.name.replace("_", " ").capitalize()
    if option and parameter.value:
        return f'"{title}: {option.choices.get(parameter.value, parameter.value)}"'
    return f'"{title}"'


def format_key_markup(text: str) -> str:
    """Return markup that renders like `highlight_keys(text)`, for calls that take only a string."""
    # Textual's `escape` misses some brackets. A zero-width space disarms a backslash in the text.
    parts = [part.replace("\\", "\\\u200b").replace("[", "\\[") for part in text.split("`")]
    return "".join(f"[{KEY}]{part}[/]" if index % 2 else part for index, part in enumerate(parts))
