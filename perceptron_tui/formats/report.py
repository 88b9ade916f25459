"""A record of the decisions that were made while a file was read."""

from collections.abc import Sequence
from dataclasses import dataclass

from perceptron_tui.core.errors import Message


@dataclass(frozen=True)
class ReadReport:
    """`row_count` and `missing_count` cover the whole file; `class_counts` covers the rows that were kept.

    `label_choices` lists the other columns that could be the label.
    `ignored_columns` maps the name of each unused column to the reason.
    """

    row_count: int
    feature_names: Sequence[str]
    label_name: str
    label_choices: tuple[str, ...]
    class_counts: dict[str, int]
    ignored_columns: dict[str, str]
    missing_count: int
    notes: tuple[Message, ...]
    format_name: str
