"""One unit as a diagram: inputs, weights, sum, step function and output."""

from perceptron_tui.core.exact import Number, to_fraction
from perceptron_tui.core.models.model import Model
from perceptron_tui.explain.formatting import format_number
from perceptron_tui.explain.notation import Notation
from perceptron_tui.explain.step import select_explained_unit
from perceptron_tui.plots.palette import create_style
from perceptron_tui.plots.weights import format_input_name
from perceptron_tui.tui.text import ERROR, KEY, MUTED, SUCCESS
from perceptron_tui.tui.widgets.lines import (
    Align,
    Line,
    LineView,
    Span,
    fit_text,
    measure_text,
    set_border_titles,
)
from perceptron_tui.tui.widgets.plot import get_palette
from perceptron_tui.tui.widgets.train.run_view import RunView

MAX_NAME_WIDTH = 12
NUMBER_WIDTH = 6
MAX_WIRE_LENGTH = 4
WIRE_COUNT = 5
# The cells that the junction, the two nodes and a short output take.
FIXED_WIDTH = 18


class UnitDiagram(LineView):
    """During a step it shows the unit as it scored the sample, before any update."""

    DEFAULT_CSS = "UnitDiagram { height: 1fr; }"

    def __init__(self, id: str) -> None:
        super().__init__(id=id, classes="panel")
        self._view: RunView | None = None
        self._unit = 0

    @staticmethod
    def measure_height(view: RunView) -> int:
        """Return the height, with the border, that leaves a blank line between inputs."""
        return 2 * len(view.model.input_names) + 4

    def show_run(self, view: RunView) -> None:
        if view == self._view:
            return
        self._view, record = view, view.step_record
        self._unit = select_explained_unit(record, view.unit) if record else view.unit
        name = f"The unit {view.unit_names[self._unit]}" if view.unit_count > 1 else "The unit"
        state = "before the update" if view.previous_model else view.weights_title.lower()
        set_border_titles(self, f"{name} · {state}")
        self.update_lines()

    def build_lines(self, width: int, height: int) -> list[Line]:
        view = self._view
        if view is None:
            return []
        model = view.previous_model or view.model
        weights = model.weights.get_unit_values(self._unit)
        weight_texts = [f" ×{format_number(weight, NUMBER_WIDTH)} " for weight in weights[:-1]]
        weight_texts.append(f" {format_number(weights[-1], NUMBER_WIDTH, signed=True)} ")
        weight_width = max(len(" weight"), *map(len, weight_texts))
        labels = _list_labels(view, width - weight_width - FIXED_WIDTH - WIRE_COUNT)
        label_width = max(len("input"), *map(measure_text, labels))
        spare_width = width - label_width - weight_width - FIXED_WIDTH
        wire = "─" * max(1, min(MAX_WIRE_LENGTH, spare_width // WIRE_COUNT))

        spacing = 2 if 2 * len(labels) <= height else 1
        last_row = 1 + spacing * (len(labels) - 1)
        output_row = (1 + last_row) // 2
        header = f"{'input':>{label_width}} {' ' * len(wire)}{' weight':<{weight_width + len(wire)}} "
        lines = [[Span(header, MUTED)]]
        for row in range(1, last_row + 1):
            index, offset = divmod(row - 1, spacing)
            junction = _get_junction(row == 1, row == last_row, offset == 0, row == output_row)
            if offset:
                lines.append([Span(junction.rjust(len(header)), MUTED)])
                continue
            padding = "─" * (weight_width - len(weight_texts[index]))
            lines.append(
                [
                    Span(fit_text(labels[index], label_width, Align.RIGHT)),
                    Span(f" {wire}", MUTED),
                    self._style_weight(weight_texts[index], weights[index]),
                    Span(padding + wire + junction, MUTED),
                ]
            )
        for row, spans in enumerate(self._build_output_lines(view, model, wire), output_row - 1):
            lines[row] += spans

        indent = Span(" " * ((spare_width - WIRE_COUNT * len(wire)) // 2))
        blank_lines: list[Line] = [[]] * ((height - len(lines)) // 2)
        return blank_lines + [[indent, *line] for line in lines]

    def _style_weight(self, text: str, weight: Number) -> Span:
        if weight == 0:
            return Span(text, MUTED)
        return Span(text, create_style(get_palette(self).get_sign_color(float(weight))))

    def _build_output_lines(self, view: RunView, model: Model, wire: str) -> list[Line]:
        """Return the captions, the nodes and the score, which go to the right of the junction."""
        coding = model.output_coding
        condition = f"[{'≥' if coding.fires_at_zero else '>'}{'.5' if coding.threshold else ' 0'}?]"
        gap = " " * len(wire)
        captions = [Span(f"{gap}sum{gap} step {gap}  out", MUTED)]
        nodes = [
            Span(wire, MUTED),
            Span("(Σ)", "bold"),
            Span(wire, MUTED),
            Span("[max?]" if coding.uses_argmax else condition, "bold"),
            Span(f"{wire}→ ", MUTED),
        ]
        record, unit = view.step_record, self._unit
        if record is None:
            return [captions, nodes]
        if coding.uses_argmax:
            output = model.schema.format_label(record.predicted_label)
            is_correct = bool(record.predicted_label == record.label)
        else:
            output = format_number(Notation(view.snapshot.run.resolved_config).get_output(record, unit))
            is_correct = record.outputs[unit] == record.targets[unit]
        nodes += [Span(output, KEY), Span(" ✓", SUCCESS) if is_correct else Span(" ✗", ERROR)]
        return [captions, nodes, [Span(gap + format_number(record.scores[unit], NUMBER_WIDTH), KEY)]]


def _list_labels(view: RunView, max_width: int) -> list[str]:
    """Return `name=value` for each input, then the label of the bias."""
    labels, record = [], view.step_record
    for index, name in enumerate(map(format_input_name, view.model.input_names)):
        value = f"={format_number(to_fraction(record.inputs[index]), NUMBER_WIDTH)}" if record else ""
        name_width = max(2, min(measure_text(name), MAX_NAME_WIDTH, max_width - len(value)))
        labels.append(fit_text(name, name_width, Align.RIGHT) + value)
    return [*labels, "bias"]


def _get_junction(is_first: bool, is_last: bool, has_input: bool, has_output: bool) -> str:
    if is_first:
        return "┬" if has_output else "╮"
    if is_last:
        return "╯"
    if has_input:
        return "┼" if has_output else "┤"
    return "├" if has_output else "│"
