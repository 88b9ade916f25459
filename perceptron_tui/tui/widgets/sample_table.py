"""A dataset in a `VirtualTable`: the row number, the file's columns, the label and the prediction."""

import math
from dataclasses import replace
from functools import partial

from perceptron_tui.core.data.column_layout import ColumnReference, ColumnRole
from perceptron_tui.core.data.columns import get_column_feature
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.data.schema import Schema
from perceptron_tui.explain.formatting import format_number
from perceptron_tui.plots.palette import create_style
from perceptron_tui.tui.sample_list import SORT_MARKS, Prediction, SampleList
from perceptron_tui.tui.text import ERROR, MUTED, SUCCESS, WARNING
from perceptron_tui.tui.widgets.feature_columns import (
    build_feature_column,
    build_feature_columns,
    format_bit_string,
    format_feature_cell,
    format_unused_cell,
)
from perceptron_tui.tui.widgets.lines import Align, Span, measure_text, set_border_titles
from perceptron_tui.tui.widgets.plot import get_palette
from perceptron_tui.tui.widgets.virtual_table import Column, CursorType, TableData, VirtualTable
from perceptron_tui.workspace.table.columns import (
    LABEL_COLUMN,
    SPARSE_COLUMN,
    ModelColumn,
    TableColumn,
    get_column_name,
    list_data_columns,
)

FIRST_DATA_COLUMN = 1
MAX_LABEL_WIDTH = 19
# A narrower table marks a misclassified row without naming the predicted class.
MIN_WIDTH_FOR_PREDICTED_CLASS = 49
MIN_MARGIN_FOR_ROW_NAMES = 21
MAX_NAMES_TO_MEASURE = 30
MIN_FEATURE_WIDTH = 6
# The border, the scrollbar, the prediction's mark and the class glyph.
FIXED_WIDTH = 12
TEXT_WIDTH = 40
MIN_UNUSED_TEXT_WIDTH = 10
SCORE_WIDTH = 6
MODEL_COLUMNS_WIDTH = 24
MIN_WIDTH_FOR_SCORE = 56
MIN_WIDTH_FOR_ALL_MODEL_COLUMNS = 66
SELECTED = "bold $accent"


def format_correctness_mark(is_correct: bool) -> Span:
    return Span("✓", SUCCESS) if is_correct else Span("✗", ERROR)


def format_prediction(prediction: Prediction | None, schema: Schema, shows_predicted_class: bool) -> Span:
    if prediction is None:
        return Span("")
    class_name = schema.format_label(prediction.label)
    if prediction.is_correct is None:
        return Span(f"→ {class_name}")
    mark = format_correctness_mark(prediction.is_correct)
    if shows_predicted_class and not prediction.is_correct:
        return Span(f"{mark.text} {class_name}", mark.style)
    return mark


def _format_score(score: float) -> str:
    if math.isnan(score):
        return ""
    return "−inf" if score == -math.inf else format_number(score, SCORE_WIDTH)


class SampleTable(VirtualTable, inherit_bindings=False):
    """The screen binds the keys, since the selected row is shared with the other screens.

    All the model's columns are shown if the table is wide, or while the cursor is on one of them.
    """

    SHOWS_GLYPHS = True

    def __init__(self, cursor_type: CursorType, *, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(cursor_type, FIRST_DATA_COLUMN, id=id, classes=classes)
        self._samples: SampleList | None = None
        self._empty_text = ""
        self._data_columns: list[ColumnReference] = []
        self._model_columns: tuple[ModelColumn, ...] = ()
        self._columns: list[Column] = []
        self._column_inputs: tuple[object, ...] = ()

    @property
    def label_column(self) -> int:
        return len(self._data_columns)

    @property
    def cursor_table_column(self) -> TableColumn:
        if self.cursor_column > self.label_column:
            return list(ModelColumn)[self.cursor_column - self.label_column - 1]
        return self.cursor_data_column

    @property
    def cursor_data_column(self) -> ColumnReference:
        """The column that an edit changes. On the model's columns, that is the label."""
        return self._data_columns[min(self.cursor_column, self.label_column) - FIRST_DATA_COLUMN]

    def get_column_index(self, column: TableColumn) -> int:
        return FIRST_DATA_COLUMN + [*self._data_columns, *ModelColumn].index(column)

    def show_samples(self, samples: SampleList, cursor_position: int, empty_text: str = "") -> None:
        previous_samples, self._samples, self._empty_text = self._samples, samples, empty_text
        have_columns_changed = self._update_columns(samples)
        if samples is previous_samples and cursor_position == self.cursor_row and not have_columns_changed:
            return
        data = TableData(
            self._columns,
            len(samples),
            partial(self._get_cell, samples),
            pinned_left=1,
            pinned_right=1 + len(self._model_columns),
            empty_text=empty_text,
        )
        self.show(data, cursor_position)
        set_border_titles(self, samples.title, samples.note)

    def on_resize(self) -> None:
        if self._samples is not None:
            self.show_samples(self._samples, self.cursor_row, self._empty_text)

    def _update_columns(self, samples: SampleList) -> bool:
        """Return whether the columns have changed."""
        dataset, sort_key = samples.dataset, samples.view and samples.view.sort_key
        model_columns = self._select_model_columns(samples)
        # Comparing schemas by value would compare every text.
        inputs = (
            dataset.schema,
            dataset.unused_features,
            dataset.layout,
            sort_key,
            samples.predictor is None,
        )
        if (
            list(map(id, inputs)) == list(map(id, self._column_inputs))
            and model_columns == self._model_columns
        ):
            return False
        is_first_time = not self._data_columns
        is_cursor_on_label = not is_first_time and self.cursor_column == self.label_column
        self._column_inputs, self._model_columns = inputs, model_columns
        self._data_columns = self.list_data_columns(dataset)
        self._columns = [Column("")]
        columns: list[TableColumn] = [*self._data_columns, *model_columns]
        for column in columns:
            header = self.build_column(dataset, column)
            if sort_key and sort_key.matches(dataset, column):
                header = replace(header, title=SORT_MARKS[sort_key.is_descending] + header.title)
            self._columns.append(header)
        self.last_cursor_column = self.label_column + (len(ModelColumn) if samples.predictor else 0)
        if is_cursor_on_label:
            self.cursor_column = self.label_column
        elif is_first_time:
            # A leading id would otherwise take the width of a feature.
            roles = [column.role for column in self._data_columns]
            self.cursor_column = FIRST_DATA_COLUMN + roles.index(ColumnRole.FEATURE)
            self.scroll_to_column(self.cursor_column)
        return True

    def _select_model_columns(self, samples: SampleList) -> tuple[ModelColumn, ...]:
        if samples.predictor is None or self.cursor_type is not CursorType.CELL:
            return (ModelColumn.VERDICT,)
        width = self.size.width if samples.is_long_or_filtered else 0
        if width >= MIN_WIDTH_FOR_ALL_MODEL_COLUMNS or 0 < self.label_column < self.cursor_column:
            return tuple(ModelColumn)
        if width >= MIN_WIDTH_FOR_SCORE:
            return ModelColumn.VERDICT, ModelColumn.SCORE
        return (ModelColumn.VERDICT,)

    def list_data_columns(self, dataset: Dataset) -> list[ColumnReference]:
        return list_data_columns(dataset)

    def build_column(self, dataset: Dataset, column: TableColumn) -> Column:
        if column is ModelColumn.VERDICT:
            return Column("", Align.LEFT, MAX_LABEL_WIDTH)
        if column is ModelColumn.PREDICTED:
            return Column(column.value, Align.LEFT, MAX_LABEL_WIDTH, min_width=len(column.value))
        if column == LABEL_COLUMN:
            return Column(get_column_name(dataset, column), Align.LEFT, MAX_LABEL_WIDTH)
        if isinstance(column, ModelColumn):
            return Column(column.value)
        if column == SPARSE_COLUMN:
            return build_feature_columns(dataset)[0]
        header = build_feature_column(get_column_feature(dataset, column))
        if column.role is ColumnRole.UNUSED:
            min_width = None if header.align is Align.RIGHT else MIN_UNUSED_TEXT_WIDTH
            return replace(header, style=MUTED, min_width=min_width)
        if len(dataset.schema.shape) == 1:
            # Bits are titled by position alone, so that all of them fit in 80 columns.
            return Column(str(column.column_index + 1))
        return header

    def estimate_width(self, samples: SampleList) -> int:
        """Return about the width, with the border, at which the table need not scroll sideways."""
        dataset, schema, count = samples.dataset, samples.dataset.schema, MAX_NAMES_TO_MEASURE
        features = (*schema.features[:count], *dataset.unused_features[:count])
        width = sum(max(measure_text(feature.name), MIN_FEATURE_WIDTH) + 1 for feature in features)
        if dataset.is_sparse or schema.text_indices:
            width += TEXT_WIDTH
        if samples.predictor and (samples.is_long_or_filtered or self.cursor_column > self.label_column):
            width += MODEL_COLUMNS_WIDTH
        label_width = max(map(measure_text, (schema.label_name, *schema.classes[:count])))
        name_width = max(map(measure_text, (str(len(dataset)), *dataset.row_names[:count])))
        return name_width + width + min(label_width, MAX_LABEL_WIDTH) + FIXED_WIDTH

    def format_row_name(self, samples: SampleList, row: int) -> str:
        dataset = samples.dataset
        return (dataset.row_names[row] if dataset.row_names else "") or str(dataset.get_row_number(row))

    def format_feature(self, samples: SampleList, row: int, index: int) -> Span:
        dataset = samples.dataset
        text = format_feature_cell(dataset, row, index)
        is_muted = text == "?" or (text == "0" and bool(dataset.schema.shape))
        return Span(text, MUTED if is_muted else "")

    def _get_cell(self, samples: SampleList, position: int, index: int) -> Span:
        row = samples.get_row(position)
        if index < FIRST_DATA_COLUMN:
            return self._format_row_header(samples, row)
        if index > self.label_column:
            return self._format_model_cell(
                samples, position, self._model_columns[index - self.label_column - 1]
            )
        if index == self.label_column:
            return self._format_label(samples, row)
        column = self._data_columns[index - FIRST_DATA_COLUMN]
        if column.role is ColumnRole.UNUSED:
            span = Span(format_unused_cell(samples.dataset, row, column.column_index), MUTED)
        else:
            span = self.format_feature(samples, row, column.column_index)
        if samples.is_selected(row):
            return Span(span.text, SELECTED)
        return Span(span.text, WARNING) if row in samples.conflict_rows else span

    def _format_row_header(self, samples: SampleList, row: int) -> Span:
        name, style = self.format_row_name(samples, row), MUTED
        if name and samples.is_test_row(row):
            name = f"test {name}"
        if row in samples.conflict_rows:
            name, style = f"!{name}", WARNING
        return Span(f"*{name}", SELECTED) if samples.is_selected(row) else Span(name, style)

    def _format_model_cell(self, samples: SampleList, position: int, column: ModelColumn) -> Span:
        prediction, schema = samples.get_prediction(position), samples.dataset.schema
        if prediction is None:
            return Span("")
        match column:
            case ModelColumn.PREDICTED:
                return Span(schema.format_label(prediction.label))
            case ModelColumn.SCORE:
                return Span(_format_score(prediction.score))
            case ModelColumn.MARGIN:
                return Span(_format_score(prediction.margin), ERROR if prediction.is_correct is False else "")
        if ModelColumn.PREDICTED in self._model_columns:
            return (
                Span("") if prediction.is_correct is None else format_correctness_mark(prediction.is_correct)
            )
        return format_prediction(prediction, schema, self.size.width >= MIN_WIDTH_FOR_PREDICTED_CLASS)

    def _format_label(self, samples: SampleList, row: int) -> Span:
        schema, label = samples.dataset.schema, samples.get_label(row)
        name = schema.format_label(samples.dataset.labels[row])
        if label is None:
            return Span(name, MUTED)
        if schema.is_multilabel:
            return Span(name)
        palette = get_palette(self)
        glyph = palette.get_class_glyph(int(label), schema.classes)
        style = create_style(palette.get_class_color(int(label)))
        return Span(name if glyph == name or not self.SHOWS_GLYPHS else f"{glyph} {name}", style)


class BitStringTable(SampleTable, can_focus=False):
    """Each sample's bits as one string. Row numbers are left out where they would crowd out the bits."""

    SHOWS_GLYPHS = False

    def format_row_name(self, samples: SampleList, row: int) -> str:
        fits_row_name = self.size.width >= len(samples.dataset.schema.features) + MIN_MARGIN_FOR_ROW_NAMES
        return super().format_row_name(samples, row) if fits_row_name else ""

    def list_data_columns(self, dataset: Dataset) -> list[ColumnReference]:
        return [ColumnReference(ColumnRole.FEATURE, 0), LABEL_COLUMN]

    def build_column(self, dataset: Dataset, column: TableColumn) -> Column:
        if isinstance(column, ModelColumn) or column == LABEL_COLUMN:
            return super().build_column(dataset, column)
        return Column("bits", Align.LEFT, max_width=max(len("bits"), len(dataset.schema.features)))

    def format_feature(self, samples: SampleList, row: int, index: int) -> Span:
        return Span(format_bit_string(samples.dataset, row))
