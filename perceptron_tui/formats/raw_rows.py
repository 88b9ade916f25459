"""Reads the cells of a CSV or xlsx file as text, with no inference about its header or its columns."""

import zipfile
from itertools import islice

from perceptron_tui.core.errors import InputError
from perceptron_tui.formats.inference.rows import Row, is_blank
from perceptron_tui.formats.progress import ProgressTracker
from perceptron_tui.formats.readers.dialect import detect_separator
from perceptron_tui.formats.readers.lines import open_text
from perceptron_tui.formats.readers.row_splitter import RowSplitter
from perceptron_tui.formats.registry import ZIP_MAGICS, reject_unsupported_format
from perceptron_tui.formats.source import check_uncompressed_size, open_input
lazy from perceptron_tui.formats.readers.xlsx import iter_sheet_rows

_HEAD_LINE_COUNT = 30
_MAGIC_LENGTH = 16


def read_raw_sheets(path: str, max_row_count: int) -> list[list[Row]]:
    """Return the first non-blank rows of each sheet. A text file has one sheet."""
    with open_input(path, ProgressTracker(None)) as source:
        prefix = source.read_prefix(_MAGIC_LENGTH)
        reject_unsupported_format(prefix)
        if not prefix.startswith(ZIP_MAGICS):
            lines = open_text(source)
            splitter = RowSplitter(lines, detect_separator(lines.peek_lines(_HEAD_LINE_COUNT)))
            rows = (row for row in splitter.iter_rows(lines.size) if not is_blank(row.cells))
            return [list(islice(rows, max_row_count))]
        stream = source.open_random_access()
        try:
            with zipfile.ZipFile(stream) as archive:
                check_uncompressed_size(sum(member.file_size for member in archive.infolist()))
                if "xl/workbook.xml" not in archive.namelist():
                    raise InputError("this zip archive is not an xlsx workbook; save it as xlsx or CSV")
                sheets = iter_sheet_rows(archive, stream, source.progress)
                return [list(islice(sheet, max_row_count)) for sheet in sheets]
        except (zipfile.BadZipFile, NotImplementedError, RuntimeError, KeyError) as error:
            raise InputError("the workbook is damaged or has a password") from error
