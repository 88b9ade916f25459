"""Draws the strongest inputs: a column for each class where they fit, and otherwise a line for each."""

from rich.cells import cell_len

from perceptron_tui.plots.rendering.canvas import Canvas, Span, truncate_text
from perceptron_tui.plots.strongest import WEIGHT_WIDTH, ClassInputs, StrongestChart

MIN_COLUMN_WIDTH = 18
MAX_COLUMN_WIDTH = 24
COLUMN_GAP = 4
WORD_GAP = 2
NO_WEIGHT_TEXT = "none yet"


def draw_strongest(canvas: Canvas, chart: StrongestChart) -> None:
    canvas.start_plain()
    column_width = min(MAX_COLUMN_WIDTH, canvas.width // len(chart.classes))
    if column_width >= MIN_COLUMN_WIDTH:
        left = (canvas.width - column_width * len(chart.classes) + COLUMN_GAP) // 2
        for index, ranked in enumerate(chart.classes):
            _draw_column(canvas, ranked, left + index * column_width, column_width - COLUMN_GAP)
        return
    visible_classes = chart.classes[: canvas.height]
    if len(visible_classes) < chart.class_count:
        canvas.notes.append(f"{len(visible_classes):,} of {chart.class_count:,} classes")
    name_width = min(max(cell_len(ranked.name) for ranked in visible_classes), canvas.width // 3)
    for row, ranked in enumerate(visible_classes):
        _draw_line(canvas, ranked, row, name_width)


def _style_class_name(canvas: Canvas, ranked: ClassInputs, width: int) -> Span:
    return Span(
        truncate_text(ranked.name, width), canvas.palette.get_class_color(ranked.class_index), bold=True
    )


def _draw_column(canvas: Canvas, ranked: ClassInputs, left: int, width: int) -> None:
    canvas.write(left, 0, _style_class_name(canvas, ranked, width))
    if not ranked.inputs:
        canvas.write(left, 1, Span(NO_WEIGHT_TEXT, canvas.palette.muted))
    color = canvas.palette.get_class_color(ranked.class_index)
    for row, (name, _, weight_text, is_changed) in enumerate(ranked.inputs[: canvas.height - 1], 1):
        name = truncate_text(name, width - WEIGHT_WIDTH - 1)
        padding = " " * (width - cell_len(name) - len(weight_text))
        canvas.write(left, row, Span(name, reverse=is_changed), Span(padding + weight_text, color))


def _draw_line(canvas: Canvas, ranked: ClassInputs, row: int, name_width: int) -> None:
    canvas.write(1, row, _style_class_name(canvas, ranked, name_width))
    spans, free_width = [], canvas.width - name_width - WORD_GAP - 1
    for name, _, _, is_changed in ranked.inputs:
        name = truncate_text(name, canvas.width)
        if cell_len(name) > free_width:
            break
        spans += [Span(name, reverse=is_changed), Span(" " * WORD_GAP)]
        free_width -= cell_len(name) + WORD_GAP
    canvas.write(name_width + WORD_GAP + 1, row, *spans or [Span(NO_WEIGHT_TEXT, canvas.palette.muted)])
