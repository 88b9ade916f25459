"""The table of a dataset's columns."""

from collections import Counter

from perceptron_tui.core.arrays import FloatArray
from perceptron_tui.core.data.column_catalog import ColumnCatalog
from perceptron_tui.core.data.column_layout import ColumnReference, ColumnRole
from perceptron_tui.core.data.columns import get_column_feature
from perceptron_tui.core.text import format_count
from perceptron_tui.explain.formatting import format_percent
from perceptron_tui.tui.text import KEY, MUTED
from perceptron_tui.tui.widgets.lines import Align, Span
from perceptron_tui.tui.widgets.virtual_table import Column, CursorType, TableData, VirtualTable

IMPORTANCE_BAR_WIDTH = 10
_COLUMNS = (
    Column("column", Align.LEFT, min_width=12),
    Column("role", Align.LEFT),
    Column("type", Align.LEFT),
    Column("missing"),
)
_IMPORTANCE_COLUMNS = (Column("importance"), Column("", Align.LEFT, min_width=IMPORTANCE_BAR_WIDTH))
_ROLE_STYLES = {ColumnRole.FEATURE: "", ColumnRole.UNUSED: MUTED, ColumnRole.LABEL: KEY}


class ColumnTable(VirtualTable, inherit_bindings=False):
    def __init__(self, id: str) -> None:
        super().__init__(CursorType.ROW, id=id, classes="panel")

    def show_columns(
        self,
        catalog: ColumnCatalog,
        missing_counts: Counter[ColumnReference] | None,
        importances: FloatArray | None,
        cursor_row: int,
    ) -> None:
        """`missing_counts` is None while it is pending. `importances` has a fraction for each feature."""
        dataset = catalog.dataset
        max_importance = 0.0 if importances is None else float(importances.max())

        def list_texts(column: ColumnReference) -> list[str]:
            feature = get_column_feature(dataset, column)
            type_text = str(feature.type)
            if column.role is ColumnRole.LABEL:
                class_count = format_count(len(feature.categories), "class", "classes")
                type_text = "0 or 1" if dataset.schema.is_multilabel else class_count
            missing_text = "…"
            if missing_counts is not None:
                missing_text = f"{missing_counts[column]:,}" if missing_counts[column] else "·"
            texts = [feature.name, column.role.name.lower(), type_text, missing_text]
            if importances is None or column.role is not ColumnRole.FEATURE or not max_importance:
                return [*texts, "", ""]
            importance = importances[column.column_index]
            bar = "━" * round(IMPORTANCE_BAR_WIDTH * importance / max_importance)
            return [*texts, format_percent(importance), bar]

        def get_cell(row: int, index: int) -> Span:
            column = catalog[row]
            is_bar = index == len(_COLUMNS) + len(_IMPORTANCE_COLUMNS) - 1
            return Span(list_texts(column)[index], "$primary" if is_bar else _ROLE_STYLES[column.role])

        columns = _COLUMNS if importances is None else _COLUMNS + _IMPORTANCE_COLUMNS
        self.show(TableData(columns, len(catalog), get_cell, pinned_left=1), cursor_row)
