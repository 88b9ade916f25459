"""The arithmetic of the current step, or a summary at the start and the end of a run."""

from collections.abc import Sequence

from textual.content import Content
from textual.widget import Widget

from perceptron_tui.core.models.model import ModelKind
from perceptron_tui.core.models.output_coding import CodingKind
from perceptron_tui.core.training.run import TrainingRun
from perceptron_tui.core.training.steps import StepRecord
from perceptron_tui.explain.formatting import format_feature_name
from perceptron_tui.explain.step import describe_step, select_explained_unit
from perceptron_tui.tui.text import MUTED, plain_text
from perceptron_tui.tui.widgets.feature_columns import format_feature_cell
from perceptron_tui.tui.widgets.lines import set_border_titles

HEADING_WIDTH = 8


class StepPanel(Widget):
    DEFAULT_CSS = """
    StepPanel {
        height: 5;
        padding: 0 1;
        text-wrap: nowrap;
        text-overflow: ellipsis;
    }
    """

    def __init__(self, id: str) -> None:
        super().__init__(id=id, classes="panel")
        self._step: tuple[TrainingRun, StepRecord, int] | None = None
        self._summary = Content()

    def show_summary(self, title: str, lines: Sequence[Content], note: str = "") -> None:
        summary = Content("\n").join(lines)
        set_border_titles(self, title, note)
        if self._step or not summary.is_same(self._summary):
            self._step, self._summary = None, summary
            self.refresh()

    def show_step(self, run: TrainingRun, record: StepRecord, selected_unit: int) -> None:
        step = (run, record, select_explained_unit(record, selected_unit))
        if step != self._step:
            self._step = step
            set_border_titles(self, _format_title(*step))
            self.refresh()

    def render(self) -> Content:
        if self._step is None:
            return self._summary
        run, record, unit = self._step
        *lines, update_line = (
            Content.assemble((heading.ljust(HEADING_WIDTH), MUTED), plain_text(text))
            for heading, text in describe_step(
                record, run.resolved_config, unit, self.size.width - HEADING_WIDTH
            )
        )
        if record.is_update:
            update_line = update_line.stylize("bold", HEADING_WIDTH)
        return Content("\n").join([*lines, update_line])


def _format_title(run: TrainingRun, record: StepRecord, unit: int) -> str:
    dataset, coding = run.dataset, record.model_before.output_coding
    title = f"Epoch {record.epoch:,}, sample {record.position:,} of {run.steps_per_epoch:,}"
    row_number = record.row_number
    if dataset.row_names and dataset.row_names[record.row]:
        title += f": {dataset.row_names[record.row]}"
    elif dataset.schema.is_single_text:
        title += f": {format_feature_cell(dataset, record.row, 0)}"
    elif row_number != record.position:
        title += f": row {row_number:,}"
    model = record.model_before
    layer_index, index_in_layer = model.unit_addresses[unit]
    if layer_index < len(model.layers) - 1:
        return f"{title} · unit {format_feature_name(model.layer_unit_names[layer_index][index_in_layer])}"
    explains_one_unit = model.kind is ModelKind.MLP or coding.kind is not CodingKind.ARGMAX
    if coding.unit_count > 1 and explains_one_unit:
        title += f" · unit {coding.unit_names[unit]}"
    return title
