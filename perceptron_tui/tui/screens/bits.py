"""Bits: type, paste or flip a string of bits, and see each unit's score against its threshold."""

import numpy as np
from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical

from perceptron_tui.core.arrays import FloatArray
from perceptron_tui.core.data.ground_truth import BitCountGroundTruth
from perceptron_tui.plots.counts import build_count_chart
from perceptron_tui.plots.scatter import ScatterOptions, build_scatter_chart
from perceptron_tui.tui.bindings import ARROW_STEPS, bind_group
from perceptron_tui.tui.screens.scratch import InputMode, ScratchScreen
from perceptron_tui.tui.widgets.bit_input import BitInput, remove_separators
from perceptron_tui.tui.widgets.lesson import LessonPanel
from perceptron_tui.tui.widgets.lines import measure_text
from perceptron_tui.tui.widgets.plot import Plot
from perceptron_tui.tui.widgets.sample_table import BitStringTable
from perceptron_tui.tui.widgets.verdict import VerdictPanel
from perceptron_tui.tui.widgets.virtual_table import CursorType, VirtualTable
lazy from perceptron_tui.tui.modals.generate import open_bits_form

# The columns of the sample table other than the bits and the label, with its border and scrollbar.
TABLE_MARGIN_WIDTH = 10


class BitsScreen(ScratchScreen):
    TITLE = "Bits"
    DEFAULT_CSS = """
    BitsScreen {
        #editor { height: 4; padding: 0 1; }
        #counts { height: 6; }
        #samples { max-width: 62%; }
        &.-wide #samples { min-width: 48; }
        #plot { display: none; }
        &.-tall #plot { display: block; }
        &.-tall #verdict { height: 9; }
        &.-narrow #workbench { layout: vertical; }
        &.-narrow #samples { min-width: 100%; max-width: 100%; }
    }
    """
    BINDINGS = [
        *bind_group("move", ARROW_STEPS, "Move along the bits, or through the samples", key_display="arrows"),
        *bind_group(
            "type_bits", {"0": "0", "1": "1"}, "Type a new input", key_display="0 1", description="type"
        ),
        Binding("space", "flip", "flip", id="flip", tooltip="Flip the bit under the cursor"),
        Binding(
            "g",
            "generate",
            "generate",
            id="generate",
            tooltip="Generate samples; change the width or cut-offs",
        ),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._bit_count = len(self.dataset.schema.features)
        self._editor = BitInput(self._bit_count, id="editor", classes="panel")

    def compose_body(self) -> ComposeResult:
        yield self._editor
        yield Plot(id="counts", classes="panel")
        with Horizontal(id="workbench"):
            with Vertical():
                yield VerdictPanel(id="verdict", classes="panel")
                yield Plot(id="plot", classes="panel")
            yield BitStringTable(CursorType.ROW, id="samples", classes="panel")
        yield LessonPanel()

    @property
    def _is_bit_counter(self) -> bool:
        return isinstance(self.dataset.ground_truth, BitCountGroundTruth)

    def get_trial_input(self) -> FloatArray | None:
        return None if self._editor.is_incomplete else super().get_trial_input()

    def refresh_view(self) -> None:
        editor, samples, bits = self._editor, self.samples, (self.values != 0).astype(int).tolist()
        editor.show(bits)
        self.show_editor_title()
        self.show_verdict(f"The verdict needs all {self._bit_count} bits." if editor.is_incomplete else "")
        empty_text = f"No samples yet. {self.format_key('add', 'a')} adds the input above."
        schema, table = self.dataset.schema, self.query_one(BitStringTable)
        label_width = max(map(measure_text, (schema.label_name, *schema.classes)))
        table.styles.width = self._bit_count + label_width + TABLE_MARGIN_WIDTH
        table.show_samples(samples, self.selected_position, empty_text)
        count_plot, scatter_plot = self.query_one("#counts", Plot), self.query_one("#plot", Plot)
        count_plot.display = self._is_bit_counter
        if self._is_bit_counter:
            count_plot.show_cached(
                build_count_chart, samples.dataset, None if editor.is_incomplete else sum(bits)
            )
        if scatter_plot.display:
            options = ScatterOptions(
                current_row=None if self.mode is InputMode.SCRATCH else self.selected_row
            )
            scatter_plot.show_cached(build_scatter_chart, samples.dataset, samples.model, options)

    def get_page_size(self) -> int:
        return self.query_one(BitStringTable).page_size

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if self._editor.is_incomplete:
            return False
        if action == "generate":
            return self._is_bit_counter
        return super().check_action(action, parameters)

    def paste_text(self, text: str) -> None:
        """Several lines are rows to add, unless together they make exactly one input."""
        if len(text.strip().splitlines()) > 1 and len(remove_separators(text)) != self._bit_count:
            super().paste_text(text)
        else:
            self._editor.paste_text(text)

    def on_key(self, event: events.Key) -> None:
        """Any other digit also starts an input, so that the mistake is reported."""
        if event.character and event.character.isdigit() and event.key not in self.active_bindings:
            self._editor.insert_text(event.character)

    @on(BitInput.Changed)
    def _store_bits(self, event: BitInput.Changed) -> None:
        self.set_values(np.array(event.bits, dtype=np.float64))
        self.app.request_refresh()

    @on(VirtualTable.CursorMoved)
    @on(VirtualTable.Selected)
    def _select_clicked_row(self, event: VirtualTable.CursorEvent) -> None:
        self.select_position(event.row)
        self.app.request_refresh()

    def select_position(self, position: int) -> None:
        self._editor.stop_typing()
        super().select_position(position)

    def action_move(self, dx: int, dy: int) -> None:
        self._editor.move_cursor(dx)
        if dy:
            self.action_browse(dy)

    def action_type_bits(self, bit: str) -> None:
        self._editor.insert_text(bit)

    def action_flip(self) -> None:
        self._editor.flip_bit()

    def action_generate(self) -> None:
        open_bits_form(self.app)
