"""The parts of a document, which the Markdown and LaTeX writers lay out."""

from collections.abc import Iterable
from typing import NamedTuple

from perceptron_tui.core.exact import Number, format_exact_number
from perceptron_tui.explain.trace_table import Cell

type Rows = Iterable[list[Cell]]
# A str is a paragraph of plain text.
type Block = Heading | DocumentTable | str

# Fractions gain digits at each step of some rules. A longer number is rounded to float64.
MAX_NUMBER_LENGTH = 40


class Heading(NamedTuple):
    text: str
    level: int = 2


class DocumentTable(NamedTuple):
    """The first key_column_count columns identify a row. If `is_form`, cells are sized for handwriting."""

    header: list[str]
    rows: Rows
    key_column_count: int = 1
    is_form: bool = False


def format_table_number(value: Number) -> str:
    text = format_exact_number(value)
    return text if len(text) <= MAX_NUMBER_LENGTH else format_exact_number(float(value))
