"""Draws a model's regions, the boundaries between them, and its weight vector."""

import math

import numpy as np

from perceptron_tui.core.arrays import FloatArray, IntArray
from perceptron_tui.plots.color_depth import ColorDepth
from perceptron_tui.plots.palette import Color
from perceptron_tui.plots.regions import NO_CLASS, Point, RegionMap, clip_line
from perceptron_tui.plots.rendering.canvas import BRAILLE, Canvas, Span
from perceptron_tui.plots.viewport import CELL_ASPECT, Viewport

# In multiplications, for one pass over the plot.
MAX_SHADING_COST = 50_000_000
MAX_FINE_BOUNDARY_COST = 3_000_000
MAX_BOUNDARY_DOTS = 1000
BRAILLE_DOTS = (2, 4)
TEXTURE_PERIOD = 4
# Characters that tell regions apart by shape are heavier than dots, so there are fewer of them.
SHAPED_TEXTURE_PERIOD = 8
# In cell widths. The cells of a boundary within this distance give its slope.
SLOPE_RADIUS = 4.5
_SLOPES = "-/|\\"
_TEXTURES = ".:'`,\";_"
_ARROWHEADS = "→↗↑↖←↙↓↘"
# The length of the weight vector, as a fraction of the plot's shorter side.
ARROW_FRACTION = 0.28


def classify_cells(regions: RegionMap, viewport: Viewport, parts: tuple[int, int] = (1, 1)) -> IntArray:
    """Return (rows, columns) class codes at the centres of the cells, each split into `parts`."""
    x, y = np.meshgrid(*viewport.compute_centers(*parts))
    return regions.classify(x.ravel(), y.ravel()).reshape(x.shape)


class RegionLayer:
    """The shaded background of a plot. What is drawn over it must repeat the tint of its cell."""

    def __init__(self, canvas: Canvas, codes: IntArray | None) -> None:
        viewport = canvas.viewport
        self.canvas = canvas
        self._codes = (
            np.full((viewport.row_count, viewport.column_count), NO_CLASS) if codes is None else codes
        )
        # NO_CLASS indexes the last element.
        self._tints = [*map(canvas.palette.get_region_color, range(self._codes.max() + 1)), None]

    def get_tint(self, column: int, row: int) -> Color:
        row_count, column_count = self._codes.shape
        return (
            self._tints[int(self._codes[row, column])]
            if 0 <= row < row_count and 0 <= column < column_count
            else None
        )

    def draw_regions(self) -> None:
        """Where the terminal has no soft tints, a sparse texture stands for each."""
        canvas, palette = self.canvas, self.canvas.palette
        if self._tints[0] is not None:
            canvas.fill_cells(self._codes, [Span(" ", None, tint) for tint in self._tints])
            return
        rows, columns = np.nonzero(self._codes != NO_CLASS)
        is_dotted = palette.color_depth is not ColorDepth.NONE and not palette.is_ascii
        period = TEXTURE_PERIOD if is_dotted else SHAPED_TEXTURE_PERIOD
        is_textured = (columns + rows * period // 2) % period == 0
        rows, columns = rows[is_textured], columns[is_textured]
        markers = [
            Span(
                "·" if is_dotted else _TEXTURES[code % len(_TEXTURES)],
                palette.get_texture_color(code),
            )
            for code in self._codes[rows, columns].tolist()
        ]
        canvas.draw_cells(columns, rows, markers)

    def write(self, column: int, row: int, span: Span) -> None:
        """Draw one character on its cell's tint."""
        background = None if span.reverse else self.get_tint(column, row)
        self.canvas.draw_cells(np.array([column]), np.array([row]), span._replace(background=background))

    def draw_dots(self, dots: FloatArray, marker: Span) -> None:
        """`dots` is (dots, 2) fractional columns and rows."""
        if marker.text != BRAILLE:
            dots = np.unique(np.floor(dots), axis=0) + 0.5
        markers = [marker._replace(background=self.get_tint(int(x), int(y))) for x, y in dots.tolist()]
        self.canvas.draw_points(dots[:, 0], dots[:, 1], markers)

    def draw_boundary(self, dots: FloatArray) -> None:
        """Draw in braille or, in ASCII, with the character that is nearest to the slope at each cell."""
        palette = self.canvas.palette
        marker = Span(BRAILLE, palette.text, bold=True)
        if not palette.is_ascii:
            self.draw_dots(dots, marker)
            return
        positions = dots[:, 0] - 1j * CELL_ASPECT * dots[:, 1]
        offsets = positions[:, None] - positions
        # Squaring doubles each angle, so that the offsets on opposite sides add up instead of cancelling.
        doubled_angles = np.angle((offsets**2).sum(axis=1, where=np.abs(offsets) <= SLOPE_RADIUS))
        slopes = np.rint(doubled_angles / math.tau * len(_SLOPES)).astype(np.intp) % len(_SLOPES)
        for slope, character in enumerate(_SLOPES):
            self.draw_dots(dots[slopes == slope], marker._replace(text=character))

    def find_line_dots(self, lines: FloatArray) -> FloatArray:
        """Return (dots, 2) fractional columns and rows along (lines, 3) coefficients of a·x + b·y + c = 0."""
        viewport = self.canvas.viewport
        segments = (clip_line(line, viewport.x_limits, viewport.y_limits) for line in lines)
        dots = [self._sample_segment(*self._scale_points(np.array(ends))) for ends in segments if ends]
        return np.concatenate([np.zeros((0, 2)), *dots])

    def find_boundary_dots(self, regions: RegionMap) -> FloatArray:
        """Return (dots, 2) fractional columns and rows along the boundaries."""
        viewport = self.canvas.viewport
        if regions.lines is not None:
            return self.find_line_dots(regions.lines)
        fine_cost = regions.cost * self._codes.size * math.prod(BRAILLE_DOTS)
        parts = (
            BRAILLE_DOTS
            if fine_cost <= MAX_FINE_BOUNDARY_COST and not self.canvas.palette.is_ascii
            else (1, 1)
        )
        codes = classify_cells(regions, viewport, parts)
        is_edge = np.zeros(codes.shape, bool)
        is_edge[:, 1:] = codes[:, 1:] != codes[:, :-1]
        is_edge[1:] |= codes[1:] != codes[:-1]
        edge_dots = (np.argwhere(is_edge)[:, ::-1] + 0.5) / parts
        return edge_dots[:: len(edge_dots) // MAX_BOUNDARY_DOTS + 1]

    def _scale_points(self, points: FloatArray) -> FloatArray:
        return np.column_stack(self.canvas.viewport.scale_points(points[:, 0], points[:, 1]))

    def _sample_segment(self, start: FloatArray, end: FloatArray) -> FloatArray:
        """Return one point for each dot, or in ASCII each cell, along the segment's longer extent."""
        parts = (1, 1) if self.canvas.palette.is_ascii else BRAILLE_DOTS
        count = max(1, round(float((np.abs(end - start) * parts).max())))
        return start + np.outer((np.arange(count) + 0.5) / count, end - start)

    def draw_weight_vector(self, vector: Point, boundary_dots: FloatArray) -> None:
        """Draw an arrow of fixed length from the middle of the boundary, towards positive scores.

        It is at right angles to the boundary as drawn, also where the axes have different scales.
        """
        canvas, viewport = self.canvas, self.canvas.viewport
        size = np.array([viewport.column_count, viewport.row_count])
        start = boundary_dots[len(boundary_dots) // 2] if len(boundary_dots) else size / 2
        with np.errstate(all="ignore"):
            dx, dy = np.array(vector) / np.abs(vector).max() * viewport.cell_size
        angle = math.atan2(dy / CELL_ASPECT, dx)
        length = ARROW_FRACTION * min(size[0], size[1] * CELL_ASPECT)
        end = start + length * np.array([math.cos(angle), -math.sin(angle) / CELL_ASPECT])
        if not ((end >= 0) & (end < size)).all():
            return
        color = canvas.palette.accent
        self.draw_dots(
            self._sample_segment(start, end), Span("." if canvas.palette.is_ascii else BRAILLE, color)
        )
        column, row = int(end[0]), int(end[1])
        arrowhead = _ARROWHEADS[round(angle / math.tau * len(_ARROWHEADS)) % len(_ARROWHEADS)]
        self.write(column, row, Span(arrowhead, color, bold=True))
        self.write(column + (1 if dx >= 0 else -1), row, Span("w", color, bold=True))
