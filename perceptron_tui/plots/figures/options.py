"""The options of a figure, and the formats that it can have."""

from dataclasses import dataclass
from enum import StrEnum
from importlib.util import find_spec
from pathlib import Path

from perceptron_tui.core.errors import InputError
from perceptron_tui.core.text import quote_text
from perceptron_tui.plots.figures.kinds import FigureKind
from perceptron_tui.plots.scatter import ScatterOptions


class FigureFormat(StrEnum):
    SVG = "svg"
    PDF = "pdf"
    PNG = "png"


@dataclass(frozen=True)
class FigureOptions:
    """Without a `kind`, the model selects one. Without a `step`, the figure shows the run's final model.

    A strip of updates starts at `step`. `scatter` selects the view, the features and the unit of a boundary.
    """

    kind: FigureKind | None = None
    step: int | None = None
    scatter: ScatterOptions | None = None


def get_figure_format(path: Path) -> FigureFormat:
    suffix = path.suffix.lower().removeprefix(".")
    if suffix not in FigureFormat:
        raise InputError(f"the figure {quote_text(path.name)} must end in .svg, .pdf or .png")
    return FigureFormat(suffix)


def require_matplotlib() -> None:
    """Raise InputError if Matplotlib is not installed. This does not import it."""
    if find_spec("matplotlib") is None:
        raise InputError("figures need Matplotlib; in a clone, run: pip install '.[figures]'")
