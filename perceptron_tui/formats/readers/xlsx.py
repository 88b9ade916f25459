"""Reads Excel workbooks."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from itertools import batched, chain, islice
from typing import IO
from zipfile import ZipFile

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from perceptron_tui.core.data.schema import Schema
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.text import format_count, format_list, quote_text
from perceptron_tui.formats.cells import format_unambiguous_float
from perceptron_tui.formats.inference.layout import infer_layout
from perceptron_tui.formats.inference.row_filter import MAX_FOOTER_ROWS, RowFilter
from perceptron_tui.formats.inference.rows import HEAD_ROW_COUNT, Row, is_blank
from perceptron_tui.formats.progress import ProgressTracker
from perceptron_tui.formats.readers.builder import BATCH_CELLS, TableBuilder
from perceptron_tui.formats.readers.xlsx_xml import CellMetadata, check_sheet_sizes, read_cell_metadata
from perceptron_tui.formats.table import FileFormat, Table

# An earlier sheet is a cover page or notes if a later one is this many times as large.
_COVER_SIZE_RATIO = 10
_FORMULA_REMEDY = "without saved values; open and save the workbook in a spreadsheet program"


def _open_sheets(archive: ZipFile, stream: IO[bytes], progress: ProgressTracker) -> list[CalamineSheet]:
    check_sheet_sizes(archive, progress)
    stream.seek(0)
    try:
        workbook = CalamineWorkbook.from_filelike(stream)
        return [
            workbook.get_sheet_by_name(metadata.name, load_merged_cells=True)
            for metadata in workbook.sheets_metadata
            if metadata.typ == SheetTypeEnum.WorkSheet and metadata.visible == SheetVisibleEnum.Visible
        ]
    except CalamineError as error:
        raise InputError("the workbook is damaged") from error


def iter_sheet_rows(
    archive: ZipFile, stream: IO[bytes], progress: ProgressTracker
) -> Iterator[Iterator[Row]]:
    """Yield the rows of each visible sheet, as text."""
    for sheet in _open_sheets(archive, stream, progress):
        if sheet.height:
            yield _iter_rows(sheet, read_cell_metadata(archive, sheet.name, progress))


def read_xlsx(
    archive: ZipFile, stream: IO[bytes], progress: ProgressTracker, expected_schema: Schema | None
) -> Table:
    sheets = _open_sheets(archive, stream, progress)
    sheet = _select_sheet(sheets)
    table = _read_sheet(sheet, read_cell_metadata(archive, sheet.name, progress), progress, expected_schema)
    other_names = [other.name for other in sheets if other is not sheet]
    if other_names:
        table = table.append_notes(f"read the sheet {quote_text(sheet.name)}, not {format_list(other_names)}")
    return table


def _select_sheet(sheets: list[CalamineSheet]) -> CalamineSheet:
    # A single column is more likely to hold notes than data, so it counts for little.
    sizes = [sheet.height * (sheet.width - 0.9) for sheet in sheets]
    if not any(sizes):
        raise InputError("the workbook is empty")
    return next(
        sheet for sheet, size in zip(sheets, sizes, strict=True) if _COVER_SIZE_RATIO * size >= max(sizes)
    )


def _read_sheet(
    sheet: CalamineSheet, metadata: CellMetadata, progress: ProgressTracker, expected_schema: Schema | None
) -> Table:
    rows = _iter_rows(sheet, metadata)
    head = list(islice(rows, HEAD_ROW_COUNT))
    layout = infer_layout(head, expected_schema)
    builder = TableBuilder(layout.names, layout.text_columns, layout.decimal_separator)
    data_rows = chain((row for row in head if row.number >= layout.first_row_number), rows)
    row_filter = RowFilter(layout)
    pending: list[Row] = []
    for batch in batched(data_rows, max(1, BATCH_CELLS // len(layout.names)), strict=False):
        pending += batch
        builder.add_rows(row_filter.select_data_rows(pending[:-MAX_FOOTER_ROWS]))
        pending = pending[-MAX_FOOTER_ROWS:]
        progress.report()
    builder.add_rows(row_filter.select_last_data_rows(pending))
    table = builder.build(FileFormat.XLSX, layout.has_header, progress)
    table = table.append_notes(*row_filter.describe_skipped_rows())

    first_column = _get_first_column(sheet)
    percent_columns = frozenset(column - first_column for _, column in metadata.percent_cells)
    table = replace(table, percent_format_columns=percent_columns)
    return _report_uncached_formulas(table, metadata, first_column)


def _get_first_column(sheet: CalamineSheet) -> int:
    """Return the index of the column at which the library starts each row."""
    return sheet.start[1] if sheet.start else 0


def _iter_rows(sheet: CalamineSheet, metadata: CellMetadata) -> Iterator[Row]:
    """Yield the non-blank rows as text. A merged value is repeated in each row of its range."""
    first_column = _get_first_column(sheet)
    # Only the first column of a range is filled, because a title merged across columns is not a header.
    last_merged_rows = {start: end[0] for start, end in sheet.merged_cell_ranges if end[0] > start[0]}
    merged_values: dict[int, tuple[str, int]] = {}
    for row, values in enumerate(sheet.iter_rows()):
        cells = []
        for column, value in enumerate(values, first_column):
            text = _format_value(value, (row, column) in metadata.percent_cells)
            if (row, column) in last_merged_rows:
                merged_values[column] = text, last_merged_rows[row, column]
            elif column in merged_values and row <= merged_values[column][1]:
                text = merged_values[column][0]
            cells.append(text)
        if not is_blank(cells):
            yield Row(row + 1, cells)


def _format_value(value: object, is_percent: bool) -> str:
    if not isinstance(value, float):
        return str(value)
    if is_percent:
        # Decimal arithmetic turns 0.07 into 7, where floating point gives 7.000000000000001.
        return format_unambiguous_float(float(Decimal(repr(value)).scaleb(2))) + "%"
    return format_unambiguous_float(value)


def _report_uncached_formulas(table: Table, metadata: CellMetadata, first_column: int) -> Table:
    exclusion_reasons = {}
    for column, count in sorted(metadata.uncached_formula_counts.items()):
        index = column - first_column
        if not 0 <= index < table.column_count:
            continue
        if table.is_column_empty(index):
            exclusion_reasons[index] = f"formulas {_FORMULA_REMEDY}"
        elif table.missing_counts[index]:
            name = quote_text(table.names[index])
            table = table.append_notes(f"{name} has {format_count(count, 'formula')} {_FORMULA_REMEDY}")
    return replace(table, exclusion_reasons=exclusion_reasons)
