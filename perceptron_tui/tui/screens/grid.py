"""Grid: toggle or draw cells, and see every unit's verdict change."""

from enum import Enum

import numpy as np
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, Horizontal
from textual.content import Content
from textual.geometry import clamp

from perceptron_tui.core.arrays import FloatArray, compute_max_abs
from perceptron_tui.core.data.drawing import MNIST_SIDE, normalize_drawing, rasterize_line
from perceptron_tui.core.data.synthetic import generate_random_bits
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.models.model import Model
from perceptron_tui.formats.typed_input import parse_bits
from perceptron_tui.plots.images import build_sample_image
from perceptron_tui.plots.weights import build_weight_maps, has_weight_maps
from perceptron_tui.tui.bindings import ARROW_STEPS, bind_group
from perceptron_tui.tui.screens.scratch import InputMode, ScratchScreen
from perceptron_tui.tui.text import KEY
from perceptron_tui.tui.widgets.grid_cells import NUMBERED_SHAPE, ON_THRESHOLD
from perceptron_tui.tui.widgets.grid_editor import GridCell, GridEditor
from perceptron_tui.tui.widgets.lesson import LessonPanel
from perceptron_tui.tui.widgets.plot import Plot
from perceptron_tui.tui.widgets.sample_gallery import SampleGallery
from perceptron_tui.tui.widgets.verdict import VerdictPanel

# A grid with a longer side is drawn on with a pen.
MAX_TOGGLED_SIDE = 8
MNIST_SHAPE = (MNIST_SIDE, MNIST_SIDE)
MAX_BYTE = 255
# Images whose largest value is above this are taken to use the full range of a byte.
MIN_FULL_RANGE_VALUE = 200
MAX_ROWS_TO_INSPECT = 200
GENERATED_GRID_COUNT = 20
LONG_STEPS = {"H": (-4, 0), "J": (0, 4), "K": (0, -4), "L": (4, 0)}
NUMBER_PAD_STEPS = {
    "1": (-1, 1), "2": (0, 1), "3": (1, 1),
    "4": (-1, 0), "6": (1, 0),
    "7": (-1, -1), "8": (0, -1), "9": (1, -1),
}  # fmt: skip


class Tool(Enum):
    PEN = "pen"
    ERASER = "eraser"


class GridScreen(ScratchScreen):
    TITLE = "Grid"
    DEFAULT_CSS = """
    GridScreen {
        #editor { width: auto; min-width: 23; height: 1fr; }
        #model-input, #weights { display: none; }

        #tiles #editor, #tiles #samples { padding: 0 1; }
        #tiles #bottom-row, #tiles #samples { height: auto; }
        &.-tall #tiles #bottom-row, &.-tall #tiles #samples { height: 1fr; }
        &.-tall #tiles #weights.-available { display: block; }

        #side { layout: horizontal; }
        #canvas #bottom-row { min-width: 26; }
        #model-input, #canvas #weights { width: 30; }
        &.-narrow #side, &.-tall #side { layout: vertical; }
        &.-narrow #canvas #bottom-row { height: 7; }
        &.-wide.-tall #canvas #top-row { height: 16; }
        &.-wide.-tall #model-input, &.-wide.-tall #canvas #weights.-available { display: block; }
    }
    """
    BINDINGS = [
        *bind_group(
            "move",
            ARROW_STEPS | LONG_STEPS,
            "Move the cursor; capitals move it four cells",
            key_display="arrows",
        ),
        Binding("space", "toggle_pen", "pen", id="pen", tooltip="Put the pen down, or lift it"),
        *bind_group(
            "move_on_pad",
            NUMBER_PAD_STEPS,
            "Move as on a number pad; 7, 9, 1 and 3 are diagonals",
            key_display="7913",
            description="diagonal",
        ),
        Binding("e", "toggle_eraser", "erase", id="eraser", tooltip="Put the eraser down, or lift it"),
        *bind_group(
            "toggle_numbered",
            {str(index + 1): index for index in range(9)},
            "Toggle a cell, counted row by row",
            key_display="1-9",
            description="cell",
        ),
        Binding("space", "toggle_cell", "toggle", id="toggle", tooltip="Toggle the cell under the cursor"),
        Binding("5", "toggle_pixel", id="toggle_one", tooltip="Toggle the one cell under the cursor"),
        Binding(
            "g",
            "generate",
            "generate",
            id="generate",
            tooltip="Add 20 random grids, labelled by the true rule",
        ),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._shape = self.dataset.schema.shape
        row_count, column_count = self._shape
        self._has_pen = max(self._shape) > MAX_TOGGLED_SIDE
        # The pen starts where a digit's first stroke usually does.
        self._cursor = GridCell(row_count // 5, column_count // 3) if self._has_pen else GridCell(0, 0)
        self._tool: Tool | None = None
        self._is_freehand = True
        # The value of a cell that is on: 1 for bits, 255 for most images.
        self._on_value = compute_max_abs(np.nan_to_num(self.dataset.x[:MAX_ROWS_TO_INSPECT])) or 1.0

    def compose_body(self) -> ComposeResult:
        editor = GridEditor(self._shape, id="editor", classes="panel")
        verdict = VerdictPanel(id="verdict", classes="panel")
        gallery = SampleGallery(self.samples, self._on_value, id="samples", classes="panel")
        bottom_row = Horizontal(Plot(id="weights", classes="panel"), gallery, id="bottom-row")
        if self._has_pen:
            top_row = Horizontal(Plot(id="model-input", classes="panel"), verdict, id="top-row")
            yield Horizontal(editor, Container(top_row, bottom_row, id="side"), id="canvas")
        else:
            yield Container(Horizontal(editor, verdict, id="top-row"), bottom_row, id="tiles")
        yield LessonPanel()

    def refresh_view(self) -> None:
        model = self.session.compatible_model
        self.query_one(GridEditor).show(self._get_image(), self._cursor)
        self.show_editor_title(self._describe_tool())
        prompt = ""
        if model and self._is_drawn_digit and not self.values.any():
            prompt = f"Draw a digit: {self.format_key('pen')} puts the pen down, and the arrows move it."
        self.show_verdict(prompt)
        empty_text = f"No samples yet. {self.format_key('add', 'a')} adds the grid."
        self.query_one(SampleGallery).show(self.samples, self.selected_position, empty_text)
        weights = self.query_one("#weights", Plot)
        weights.set_class(model is not None and has_weight_maps(model), "-available")
        if model and weights.display:
            weights.show_cached(build_weight_maps, model, self._choose_mapped_units(model))
        if self._has_pen and (plot := self.query_one("#model-input", Plot)).display:
            plot.show(build_sample_image(self.get_model_input(), self._shape, self._on_value, "Model input"))

    def _choose_mapped_units(self, model: Model) -> tuple[int, ...] | None:
        """Only one large map fits, so it is that of the unit with the highest score. None stands for all."""
        if not self._has_pen:
            return None
        return (int(model.decision_function(self.get_model_input()[None]).argmax()),)

    def _describe_tool(self) -> str | Content:
        if self._tool:
            return Content.styled(f"{self._tool.value} down", KEY)
        return "pen up" if self._has_pen else ""

    def _get_image(self) -> FloatArray:
        """Return the displayed input as (rows, columns), from 0 to 1."""
        return self.values.reshape(self._shape) / self._on_value

    @property
    def _is_drawn_digit(self) -> bool:
        is_mnist = self._shape == MNIST_SHAPE and set(self.dataset.schema.classes) <= set("0123456789")
        return is_mnist and self._is_freehand and self.mode is InputMode.SCRATCH

    def get_model_input(self) -> FloatArray:
        """A drawn digit is scaled, thickened and centred as MNIST's were."""
        if not self._is_drawn_digit:
            return self.values
        is_binary = self._on_value == 1 and self.dataset.x.dtype == np.uint8
        image = normalize_drawing(self._get_image(), 1 if is_binary else MAX_BYTE).ravel().astype(np.float64)
        if is_binary or self._on_value > MIN_FULL_RANGE_VALUE:
            return image
        return image * (self._on_value / MAX_BYTE)

    def _paint_line(self, start: GridCell, end: GridCell, is_on: bool, radius: int = 0) -> None:
        image = self.values.reshape(self._shape).copy()
        # A real sample that is retouched is already normalised, and must not be normalised again.
        self._is_freehand = not image.any() or (self._is_freehand and self.mode is InputMode.SCRATCH)
        for row, column in rasterize_line(start, end):
            rows = slice(max(0, row - radius), row + radius + 1)
            columns = slice(max(0, column - radius), column + radius + 1)
            image[rows, columns] = self._on_value if is_on else 0
        self.set_values(image.ravel())

    def _draw_line(self, start: GridCell, end: GridCell, tool: Tool) -> None:
        is_eraser = tool is Tool.ERASER
        self._paint_line(start, end, not is_eraser, radius=1 if is_eraser and self._has_pen else 0)

    def _switch_tool(self, tool: Tool) -> None:
        self._tool = None if self._tool is tool else tool
        self.action_move(0, 0)

    @on(GridEditor.Touched)
    def _draw_with_mouse(self, event: GridEditor.Touched) -> None:
        start = self._cursor if event.is_drag else event.cell
        self._cursor = event.cell
        if event.is_right_button:
            self._draw_line(start, event.cell, Tool.ERASER)
        elif self._has_pen or event.is_drag:
            self._draw_line(start, event.cell, self._tool or Tool.PEN)
        else:
            self.action_toggle_cell()
        self.app.request_refresh()

    @on(SampleGallery.Selected)
    def _select_clicked_sample(self, event: SampleGallery.Selected) -> None:
        self.select_position(event.position)
        self.app.request_refresh()

    def select_position(self, position: int) -> None:
        self._tool = None
        super().select_position(position)

    def get_page_size(self) -> int:
        return self.query_one(SampleGallery).page_size

    def paste_text(self, text: str) -> None:
        """Exactly one grid of bits becomes the input. Anything else is rows to add."""
        try:
            bits = parse_bits(text, len(self.values))
        except InputError:
            super().paste_text(text)
        else:
            self.set_values(np.array(bits) * self._on_value)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        match action:
            case "toggle_pen" | "toggle_eraser" | "move_on_pad" | "toggle_pixel":
                return self._has_pen
            case "toggle_cell":
                return not self._has_pen
            case "toggle_numbered":
                return self._shape == NUMBERED_SHAPE
            case "generate":
                return self.dataset.ground_truth is not None
        return super().check_action(action, parameters)

    def get_footer_label(self, binding: Binding) -> str:
        """Where there is a key for each cell, the footer lists those instead."""
        if binding.id == "toggle" and self._shape == NUMBERED_SHAPE:
            return ""
        return super().get_footer_label(binding)

    def action_move(self, dx: int, dy: int) -> None:
        start, (row_count, column_count) = self._cursor, self._shape
        row, column = clamp(start.row + dy, 0, row_count - 1), clamp(start.column + dx, 0, column_count - 1)
        self._cursor = GridCell(row, column)
        if self._tool:
            self._draw_line(start, self._cursor, self._tool)

    def action_move_on_pad(self, dx: int, dy: int) -> None:
        self.action_move(dx, dy)

    def action_toggle_pen(self) -> None:
        self._switch_tool(Tool.PEN)

    def action_toggle_eraser(self) -> None:
        self._switch_tool(Tool.ERASER)

    def action_toggle_cell(self) -> None:
        self._paint_line(self._cursor, self._cursor, self._get_image()[self._cursor] <= ON_THRESHOLD)

    def action_toggle_numbered(self, index: int) -> None:
        self._cursor = GridCell(*divmod(index, self._shape[1]))
        self.action_toggle_cell()

    def action_toggle_pixel(self) -> None:
        self._tool = None
        self.action_toggle_cell()

    def action_clear(self) -> None:
        self._tool = None
        super().action_clear()

    def action_generate(self) -> None:
        dataset = self.dataset
        x = generate_random_bits(GENERATED_GRID_COUNT, len(self.values), np.random.RandomState(len(dataset)))
        self.append_samples("adding random grids", dataset.append_ground_truth_rows(x))
