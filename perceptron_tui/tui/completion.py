"""Completes typed text to one of a column's known values."""

from collections.abc import Sequence

from textual.suggester import Suggester

from perceptron_tui.core.text import escape_control_characters


def complete_text(text: str, choices: Sequence[str]) -> str | None:
    """Return the first of choices that starts with text in any case, unless text is one of them already."""
    if not text or text in choices:
        return None
    prefix = text.casefold()
    return next((choice for choice in choices if choice.casefold().startswith(prefix)), None)


class ChoiceSuggester(Suggester):
    """Unlike `SuggestFromList`, it does not extend the class `1` to `10`."""

    def __init__(self, choices: Sequence[str]) -> None:
        super().__init__(use_cache=False, case_sensitive=True)
        self._choices = choices

    async def get_suggestion(self, value: str) -> str | None:
        completion = complete_text(value, self._choices)
        return completion and escape_control_characters(completion)
