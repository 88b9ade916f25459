"""Colours, markers, text and axes that all figures share."""

import re
from typing import Any

from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import FuncFormatter, MaxNLocator

from perceptron_tui.core.text import escape_control_characters
from perceptron_tui.plots.axis import format_tick
from perceptron_tui.plots.charts import AxesChart
from perceptron_tui.plots.regions import NO_CLASS

TEXT_COLOR = "#1a1a1a"
MUTED_COLOR = "#666666"
GRID_COLOR = "#e4e4e4"
# Okabe and Ito's colour-blind-safe set, without its yellow, which is too faint on white.
CLASS_COLORS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#555555")
# The two counts have no common divisor, so 70 classes all differ.
CLASS_MARKERS = "os^DvP*X<h"
NEGATIVE_COLOR, POSITIVE_COLOR = "#0072b2", "#d55e00"
SIGNED_COLORMAP = LinearSegmentedColormap.from_list("signed", [NEGATIVE_COLOR, "white", POSITIVE_COLOR], 255)
MAX_NAME_LENGTH = 24
MAX_TITLE_LENGTH = 44
MAX_LABELLED_TICKS = 20
# Besides the control characters, XML and UTF-8 have no encoding for these.
_UNENCODABLE_CHARACTERS = re.compile("[\ud800-\udfff\ufffe\uffff]")

RC_PARAMETERS: dict[Any, Any] = {
    "font.size": 16,
    "text.parse_math": False,
    "text.color": TEXT_COLOR,
    "axes.titlesize": "medium",
    "axes.edgecolor": MUTED_COLOR,
    "axes.axisbelow": True,
    "grid.color": GRID_COLOR,
    "xtick.labelsize": "small",
    "ytick.labelsize": "small",
    "legend.frameon": False,
    "legend.handlelength": 1.4,
    "legend.handletextpad": 0.5,
    # Text stays editable, and the viewer supplies any character that Matplotlib's font lacks.
    "svg.fonttype": "none",
    # Without a salt, the ids of the elements are random.
    "svg.hashsalt": "perceptron-tui",
    "pdf.fonttype": 42,
}


def format_text(text: str, max_length: int = MAX_NAME_LENGTH) -> str:
    """Return a user's text as one line of at most max_length characters that every format can hold."""
    text = _UNENCODABLE_CHARACTERS.sub("\ufffd", escape_control_characters(text))
    return text if len(text) <= max_length else text[: max_length - 1] + "…"


def get_class_color(code: int) -> str:
    return MUTED_COLOR if code == NO_CLASS else CLASS_COLORS[code % len(CLASS_COLORS)]


def get_class_marker(code: int) -> str:
    return "." if code == NO_CLASS else CLASS_MARKERS[code % len(CLASS_MARKERS)]


def get_sign_color(value: float) -> str:
    return POSITIVE_COLOR if value > 0 else NEGATIVE_COLOR


def create_tick_formatter(suffix: str = "") -> FuncFormatter:
    return FuncFormatter(lambda value, _: format_tick(value) + suffix)


def configure_axes(axes: Axes, chart: AxesChart) -> None:
    axes.set(xlim=chart.x_axis.limits, ylim=chart.y_axis.limits)
    for target, axis in ((axes.xaxis, chart.x_axis), (axes.yaxis, chart.y_axis)):
        target.set_label_text(format_text(axis.title, MAX_TITLE_LENGTH))
        if axis.ticks is None:
            target.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=axis.is_integer))
            target.set_major_formatter(create_tick_formatter(axis.suffix))
        else:
            ticks = axis.ticks[:: len(axis.ticks) // MAX_LABELLED_TICKS + 1]
            target.set_ticks([tick.value for tick in ticks], [format_text(tick.label) for tick in ticks])
