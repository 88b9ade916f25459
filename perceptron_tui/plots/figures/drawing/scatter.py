"""Draws samples over a model's regions."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from perceptron_tui.core.arrays import FloatArray
from perceptron_tui.core.errors import InputError
from perceptron_tui.plots.figures.drawing.regions import MIN_GRID_SIDE, get_grid_side, outline_regions
from perceptron_tui.plots.figures.drawing.style import (
    MUTED_COLOR,
    TEXT_COLOR,
    configure_axes,
    format_text,
    get_class_color,
    get_class_marker,
)
from perceptron_tui.plots.regions import NO_CLASS, Point, RegionMap, clip_line
from perceptron_tui.plots.scatter import ScatterChart

MAX_LEGEND_CLASSES = 12
MAX_UNIT_LINES = 16
# Beyond this ratio of the axes' spans, equal scales would leave a thin strip.
MAX_EQUAL_SCALE_RATIO = 2.2
TINT_STRENGTH = 0.16
# Marker diameters, in points. They shrink as the samples become more.
MIN_MARKER_SIZE, MAX_MARKER_SIZE, LEGEND_MARKER_SIZE = 6, 16, 10
ARROW_FRACTION = 0.22

type LineStyle = dict[str, Any]

BOUNDARY_STYLE: LineStyle = {"color": TEXT_COLOR, "linewidth": 2.2, "zorder": 2}
PREVIOUS_STYLE: LineStyle = {"color": MUTED_COLOR, "linewidth": 1.6, "linestyle": "--", "zorder": 1.8}
UNIT_STYLE: LineStyle = {"color": MUTED_COLOR, "linewidth": 1.4, "linestyle": ":", "zorder": 1.7}
# Clipping would halve the marker of a sample at a limit of the axes.
POINT_STYLE: LineStyle = {"linestyle": "", "clip_on": False, "in_layout": False}
SAMPLE_STYLE: LineStyle = {**POINT_STYLE, "markeredgecolor": "white", "zorder": 3}
MARK_STYLE: LineStyle = {**POINT_STYLE, "markerfacecolor": "none", "color": TEXT_COLOR, "zorder": 4}


def draw_scatter_chart(axes: Axes, chart: ScatterChart, scale: float) -> list[str]:
    """Return notes on what could not be drawn. scale, at most 1, shrinks the markers of a small panel."""
    configure_axes(axes, chart)
    x_span, y_span = np.ptp(chart.x_axis.limits), np.ptp(chart.y_axis.limits)
    is_compact = max(x_span, y_span) / MAX_EQUAL_SCALE_RATIO <= min(x_span, y_span)
    if chart.prefers_equal_scales and is_compact:
        axes.set_aspect("equal")
    try:
        notes = _draw_model(axes, chart)
    except InputError:
        notes = ["no regions: the scores overflow"]
    # On unequal scales, the weight vector would not be at right angles to the boundary.
    if chart.weight_vector and chart.prefers_equal_scales and is_compact:
        _draw_weight_vector(axes, chart, chart.weight_vector)
    _draw_samples(axes, chart, scale)
    return notes


def list_legend_entries(charts: Sequence[ScatterChart], all_axes: Sequence[Axes]) -> dict[Artist, str]:
    """Return the classes, which the charts share, and then each kind of mark that any of them has."""
    class_names = charts[0].class_names
    names = {code: format_text(name) for code, name in enumerate(class_names[:MAX_LEGEND_CLASSES])}
    if any((chart.samples.codes == NO_CLASS).any() for chart in charts):
        names[NO_CLASS] = "no label"
    entries: dict[Artist, str] = {
        Line2D([], [], markersize=LEGEND_MARKER_SIZE, **_get_sample_style(code)): name
        for code, name in names.items()
    }
    if len(class_names) > MAX_LEGEND_CLASSES:
        entries[Line2D([], [], linestyle="")] = f"and {len(class_names) - MAX_LEGEND_CLASSES:,} more"
    marks: dict[str, Artist] = {}
    for axes in all_axes:
        handles, labels = axes.get_legend_handles_labels()
        marks.update(zip(labels, handles, strict=True))
    return entries | {handle: label for label, handle in marks.items()}


def _draw_model(axes: Axes, chart: ScatterChart) -> list[str]:
    regions = chart.regions
    if regions is None:
        return []
    if get_grid_side(regions) < MIN_GRID_SIDE:
        return ["too large a model to shade"]
    outlines = outline_regions(axes, regions)
    for code, outline in outlines.items():
        if code != NO_CLASS:
            red, green, blue = 1 - TINT_STRENGTH * (1 - np.array(to_rgb(get_class_color(code))))
            axes.add_artist(PathPatch(outline, facecolor=(red, green, blue), linewidth=0, zorder=0.4))
    _stroke_paths(axes, _list_boundaries(axes, chart, regions, outlines), BOUNDARY_STYLE, "boundary")
    if chart.previous_regions:
        previous = _list_boundaries(axes, chart, chart.previous_regions)
        _stroke_paths(axes, previous, PREVIOUS_STYLE, "before the update")
    if chart.unit_lines is not None and len(chart.unit_lines) <= MAX_UNIT_LINES:
        _stroke_paths(axes, _clip_lines(chart, chart.unit_lines), UNIT_STYLE, "hidden unit")
    return []


def _list_boundaries(
    axes: Axes, chart: ScatterChart, regions: RegionMap, outlines: dict[int, Path] | None = None
) -> list[Path]:
    if regions.lines is not None:
        return _clip_lines(chart, regions.lines)
    # The other regions' outlines already include all of the last one's boundary.
    return list((outlines or outline_regions(axes, regions)).values())[:-1]


def _clip_lines(chart: ScatterChart, lines: FloatArray) -> list[Path]:
    segments = (clip_line(line, chart.x_axis.limits, chart.y_axis.limits) for line in lines)
    return [Path(ends) for ends in segments if ends]


def _stroke_paths(axes: Axes, paths: Sequence[Path], style: LineStyle, label: str) -> None:
    for path in paths:
        axes.add_artist(PathPatch(path, fill=False, joinstyle="round", **style))
    if paths:
        axes.add_line(Line2D([], [], label=label, **style))


def _draw_weight_vector(axes: Axes, chart: ScatterChart, vector: Point) -> None:
    """Draw an arrow of fixed length from the middle of the boundary, towards positive scores."""
    assert chart.regions is not None and chart.regions.lines is not None
    limits = np.array([chart.x_axis.limits, chart.y_axis.limits])
    angle = math.atan2(vector[1], vector[0])
    offset = ARROW_FRACTION * np.ptp(limits, axis=1).min() * np.array([math.cos(angle), math.sin(angle)])
    for segment in _clip_lines(chart, chart.regions.lines):
        start = np.asarray(segment.vertices).mean(axis=0)
        label_position = start + 1.25 * offset
        if ((limits[:, 0] < label_position) & (label_position < limits[:, 1])).all():
            arrow = {"arrowstyle": "-|>", "color": TEXT_COLOR, "linewidth": 1.6, "shrinkA": 0, "shrinkB": 0}
            axes.annotate("", tuple(start + offset), tuple(start), arrowprops=arrow, zorder=5)
            axes.annotate("w", tuple(label_position), ha="center", va="center", weight="bold", zorder=5)


def _get_sample_style(code: int) -> LineStyle:
    return SAMPLE_STYLE | {"marker": get_class_marker(code), "color": get_class_color(code)}


def _draw_samples(axes: Axes, chart: ScatterChart, scale: float) -> None:
    samples = chart.samples
    size = scale * float(np.clip(90 / math.sqrt(len(samples.rows) + 1), MIN_MARKER_SIZE, MAX_MARKER_SIZE))
    for code in np.unique(samples.codes).tolist():
        x, y = samples.points[samples.codes == code].T
        axes.plot(x, y, markersize=size, markeredgewidth=size / 20, **_get_sample_style(code))
    marks = (
        (samples.is_error, "misclassified", "o", 1.7 * size, size / 10),
        (samples.rows == chart.current_row, "current sample", "s", max(16, 2.2 * size), 1.6),
    )
    for is_marked, label, marker, mark_size, width in marks:
        if is_marked.any():
            x, y = samples.points[is_marked].T
            axes.plot(x, y, marker=marker, markersize=mark_size, markeredgewidth=width, **MARK_STYLE)
            axes.plot([], [], marker=marker, markersize=1.4 * LEGEND_MARKER_SIZE, label=label, **MARK_STYLE)
