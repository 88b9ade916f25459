"""Formats a lesson as the text of a lesson file."""

import msgspec
import tomli_w

from perceptron_tui.core.text import escape_control_characters
from perceptron_tui.lessons.documents import MAX_TITLE_LENGTH, Table
from perceptron_tui.lessons.lesson import Lesson


def format_lesson(lesson: Lesson, data: Table, settings: Table) -> str:
    """`data` and `settings` are the tables that stand for the lesson's dataset and config."""
    document = {
        "title": escape_control_characters(lesson.title)[:MAX_TITLE_LENGTH],
        "based_on": lesson.catalog_name,
        "pretrained": lesson.is_pretrained,
        "text": lesson.text,
        "settings": settings,
        "steps": msgspec.to_builtins(lesson.steps),
        "data": data,
    }
    return tomli_w.dumps({key: value for key, value in document.items() if value}, multiline_strings=True)
