"""The user's overrides of how a file is read."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from perceptron_tui.core.errors import InputError, Parameter
from perceptron_tui.core.text import quote_text

_SHAPE_PATTERN = re.compile(r"\s*([1-9][0-9]{0,4})\s*[xX×]\s*([1-9][0-9]{0,4})\s*")


@dataclass(frozen=True)
class ReadOptions:
    """Each field has the name of its parameter. Columns are given by name or by 1-based position.

    Several `label` columns are several binary outputs. `labels` is the path of a file of labels.
    `classes` keeps only the rows of those classes. `shape` is an image's (height, width).
    `categorical` columns are categories even if they hold numbers. `exclude` columns are not features.
    `text` columns are split into words, even if they do not look like sentences.
    `missing` lists tokens that are missing values, in addition to the standard ones.
    """

    label: tuple[str, ...] = ()
    labels: str | None = None
    features: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()
    shape: tuple[int, int] | None = None
    categorical: tuple[str, ...] = ()
    text: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()


def split_names(values: Sequence[str] | None) -> tuple[str, ...]:
    """Flatten the values of a repeatable, comma-separated option."""
    names = (name.strip() for name in ",".join(values or ()).split(","))
    return tuple(name for name in names if name)


def parse_shape(text: str) -> tuple[int, int]:
    match = _SHAPE_PATTERN.fullmatch(text)
    if match is None:
        raise InputError(t"{Parameter('shape')}: {quote_text(text)} is not a height and width such as 28x28")
    return int(match[1]), int(match[2])
