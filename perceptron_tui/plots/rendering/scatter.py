"""Draws samples over a model's regions."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from perceptron_tui.core.arrays import IntArray
from perceptron_tui.core.errors import InputError
from perceptron_tui.plots.axis import Axis, Tick
from perceptron_tui.plots.palette import ERROR_MARK, UNLABELLED_MARK, Palette
from perceptron_tui.plots.regions import NO_CLASS, ClassBands
from perceptron_tui.plots.rendering.boundaries import MAX_SHADING_COST, RegionLayer, classify_cells
from perceptron_tui.plots.rendering.canvas import BRAILLE, Canvas, Span, truncate_text
from perceptron_tui.plots.rendering.frame import LegendEntry, start_axes
from perceptron_tui.plots.rendering.unit_lines import draw_unit_lines, write_line_labels
from perceptron_tui.plots.scatter import ScatterChart, View
from perceptron_tui.plots.viewport import Viewport

# With more samples than this, the error mark replaces a sample's glyph instead of following it.
MAX_SPARSE_SAMPLES = 40
MAX_BAND_NAME_FRACTION = 0.25


class SampleCells(NamedTuple):
    """The column and row of each sample, and the index of the sample that each occupied cell shows."""

    columns: IntArray
    rows: IntArray
    indices_by_cell: dict[tuple[int, int], int]


def _get_class_marker(palette: Palette, code: int, class_names: Sequence[str]) -> Span:
    if code == NO_CLASS:
        return Span(UNLABELLED_MARK, palette.muted)
    return Span(palette.get_class_glyph(code, class_names), palette.get_class_color(code))


def build_class_legend(palette: Palette, class_names: Sequence[str]) -> list[LegendEntry]:
    markers = [_get_class_marker(palette, code, class_names) for code in range(len(class_names))]
    return [
        LegendEntry(marker, "" if marker.text == name else name)
        for marker, name in zip(markers, class_names, strict=True)
    ]


def draw_scatter_chart(canvas: Canvas, chart: ScatterChart) -> None:
    palette = canvas.palette
    legend = build_class_legend(palette, chart.class_names)
    if isinstance(chart.regions, ClassBands):
        start_axes(canvas, chart.x_axis, _label_bands(canvas, chart.y_axis, chart.regions, legend))
    else:
        start_axes(canvas, chart.x_axis, chart.y_axis, legend, chart.prefers_equal_scales)
    cells = _find_sample_cells(canvas.viewport, chart)
    try:
        layer = _draw_model(canvas, chart, cells)
    except InputError:
        canvas.notes.append("no regions: the scores overflow")
        layer = RegionLayer(canvas, None)
    _draw_samples(layer, chart, cells)
    # In the legend, this would move the axes whenever the error count reaches or leaves 0.
    if chart.samples.is_error.any():
        canvas.notes.append(f"{ERROR_MARK} wrong")


def _label_bands(canvas: Canvas, axis: Axis, bands: ClassBands, legend: Sequence[LegendEntry]) -> Axis:
    """Return `axis` with each class's name and glyph beside its band, which replaces the legend."""
    ticks = []
    for band, code in enumerate(bands.codes):
        marker, name = legend[code]
        label = f"{truncate_text(name, int(canvas.width * MAX_BAND_NAME_FRACTION))} {marker.text}"
        ticks.append(Tick(band + 0.5, label))
    return replace(axis, ticks=tuple(ticks))


def _find_sample_cells(viewport: Viewport, chart: ScatterChart) -> SampleCells:
    points = chart.samples.points
    columns, rows = viewport.find_cells(*points.T)
    if isinstance(chart.regions, ClassBands):
        # A band's edge can fall inside a row, so a sample is kept to the rows that are shaded as its band.
        row_codes = classify_cells(chart.regions, viewport)[:, 0]
        point_codes = chart.regions.classify(*points.T)
        for code in np.unique(row_codes).tolist():
            band_rows, is_in_band = np.flatnonzero(row_codes == code), point_codes == code
            rows[is_in_band] = rows[is_in_band].clip(band_rows[0], band_rows[-1])
    # Of the samples that share a cell, a misclassified one is shown.
    order = np.argsort(chart.samples.is_error, kind="stable")
    ordered_cells = zip(columns[order].tolist(), rows[order].tolist(), strict=True)
    return SampleCells(columns, rows, dict(zip(ordered_cells, order.tolist(), strict=True)))


def _draw_model(canvas: Canvas, chart: ScatterChart, cells: SampleCells) -> RegionLayer:
    regions, palette, viewport = chart.regions, canvas.palette, canvas.viewport
    if regions is None:
        return RegionLayer(canvas, None)
    if regions.cost * viewport.column_count * viewport.row_count > MAX_SHADING_COST:
        canvas.notes.append("too large a model to shade")
        return RegionLayer(canvas, None)
    codes = classify_cells(regions, viewport)
    if chart.view in (View.PREDICTIONS, View.SCORE):
        # A cell that a boundary crosses is in two regions, and shows the one that its sample is in.
        visible_indices = list(cells.indices_by_cell.values())
        codes[cells.rows[visible_indices], cells.columns[visible_indices]] = regions.classify(
            *chart.samples.points[visible_indices].T
        )
    layer = RegionLayer(canvas, codes)
    layer.draw_regions()
    line_labels = draw_unit_lines(layer, chart)
    dots = layer.find_boundary_dots(regions)
    previous_dots = layer.find_boundary_dots(chart.previous_regions) if chart.previous_regions else dots
    if len(previous_dots) and not np.array_equal(previous_dots, dots):
        # Without shades of grey, only another character tells the two boundaries apart.
        symbol = BRAILLE if palette.has_ramps and not palette.is_ascii else "~"
        layer.draw_dots(previous_dots, Span(symbol, palette.muted))
        canvas.notes.append(f"{'faint' if symbol == BRAILLE else symbol}: before")
    if chart.weight_vector:
        layer.draw_weight_vector(chart.weight_vector, dots)
    layer.draw_boundary(dots)
    write_line_labels(layer, line_labels)
    if chart.has_zero_weights:
        canvas.notes.append("the weights are 0")
    elif not len(dots) and not isinstance(regions, ClassBands):
        is_parallel = regions.lines is not None and not regions.lines[:, :2].any()
        canvas.notes.append("no boundary in this plane" if is_parallel else "boundary out of view")
    return layer


def _draw_samples(layer: RegionLayer, chart: ScatterChart, sample_cells: SampleCells) -> None:
    canvas, palette, samples = layer.canvas, layer.canvas.palette, chart.samples
    columns, rows, indices_by_cell = sample_cells
    markers = {
        code: _get_class_marker(palette, code, chart.class_names)
        for code in np.unique(samples.codes).tolist()
    }
    error_marker = Span(ERROR_MARK, palette.error, bold=True)
    spans_by_cell = {}
    for (column, row), index in indices_by_cell.items():
        marker = markers[int(samples.codes[index])]
        if samples.is_error[index]:
            is_next_cell_free = (
                column + 1 < canvas.viewport.column_count and (column + 1, row) not in indices_by_cell
            )
            if len(samples.rows) <= MAX_SPARSE_SAMPLES and is_next_cell_free:
                spans_by_cell[column + 1, row] = error_marker
            else:
                marker = Span(ERROR_MARK, marker.foreground, bold=True)
        spans_by_cell[column, row] = marker

    current_rows = () if chart.current_row is None else (chart.current_row,)
    for marked_rows, brackets, color in (
        (chart.conflict_rows, "[]", palette.warning),
        (current_rows, "()", palette.accent),
    ):
        for index in np.flatnonzero(np.isin(samples.rows, marked_rows)).tolist():
            opening, closing = (Span(bracket, color, bold=True) for bracket in brackets)
            errors = [error_marker] if samples.is_error[index] else []
            for offset, span in enumerate(
                [opening, markers[int(samples.codes[index])], *errors, closing], -1
            ):
                spans_by_cell[int(columns[index]) + offset, int(rows[index])] = span

    spans_by_cell = {
        cell: span._replace(background=layer.get_tint(*cell)) for cell, span in spans_by_cell.items()
    }
    if chart.cursor:
        column, row = (
            int(values[0]) for values in canvas.viewport.find_cells(*np.array(chart.cursor)[:, None])
        )
        index_under_cursor = indices_by_cell.get((column, row))
        text = "+" if index_under_cursor is None else markers[int(samples.codes[index_under_cursor])].text
        spans_by_cell[column, row] = Span(text, palette.accent, bold=True, reverse=True)
    cells: IntArray = np.array(list(spans_by_cell), dtype=np.intp).reshape(-1, 2)
    canvas.draw_cells(cells[:, 0], cells[:, 1], list(spans_by_cell.values()))
