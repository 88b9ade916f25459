"""Detects a file's format from its content, and dispatches to the reader of that format."""

import re
lazy import zipfile

from perceptron_tui.core.data.schema import Schema
from perceptron_tui.core.errors import InputError
from perceptron_tui.formats.progress import ProgressCallback, ProgressTracker
from perceptron_tui.formats.readers.arff import is_arff, read_arff
from perceptron_tui.formats.readers.delimited import read_delimited
from perceptron_tui.formats.readers.idx import is_idx, read_idx
from perceptron_tui.formats.readers.libsvm import has_only_labels, is_libsvm, read_libsvm
from perceptron_tui.formats.readers.lines import LineReader, open_text
from perceptron_tui.formats.readers.text_images import is_text_images, read_text_images
from perceptron_tui.formats.source import Source, check_uncompressed_size, open_input, prefix_errors_with_path
from perceptron_tui.formats.table import Table
lazy from perceptron_tui.formats.readers.npy import read_npy, read_npz
lazy from perceptron_tui.formats.readers.scipy_npz import is_scipy_npz, read_scipy_npz
lazy from perceptron_tui.formats.readers.typed_files import read_arrow, read_json_lines, read_parquet
lazy from perceptron_tui.formats.readers.xlsx import read_xlsx

_MAGIC_LENGTH = 16
ZIP_MAGICS = (b"PK\x03\x04", b"PK\x05\x06")
_PARQUET_MAGIC = b"PAR1"
_ARROW_FILE_MAGIC = b"ARROW1"
_ARROW_STREAM_MAGIC = b"\xff\xff\xff\xff"
_NPY_MAGIC = b"\x93NUMPY"
_UNSUPPORTED_MAGICS = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel file; save it as xlsx or CSV",
    b"%PDF": "a PDF document, not a data file",
    b"\x89PNG": "a PNG image, not a data file",
    b"\xff\xd8\xff": "a JPEG image, not a data file",
    b"\x89HDF": "an HDF5 file; save it as CSV or npz",
    b"MATLAB 5": "a MATLAB file; save it as CSV",
    b"SQLite format": "a database; export a table as CSV",
    b"\x80\x04\x95": "a pickle, which is unsafe to open; save it as CSV or npz",
    b"\x80\x05\x95": "a pickle, which is unsafe to open; save it as CSV or npz",
}
# The keys are prefixes of the text in lower case, without whitespace.
_UNSUPPORTED_TEXT_PREFIXES = {
    ('{"', '[{"', "[["): "JSON; save the table as CSV, or as JSON Lines with one object on each line",
    ("<!doctype", "<html", "<?xml"): "HTML or XML; save the table as CSV",
    ("versionhttps://git-lfs",): "a Git LFS pointer, not the data; run git lfs pull",
}
# An ARFF comment, a line of an image, and a LIBSVM row of zeros do not identify a format.
_AMBIGUOUS_LINE = re.compile(r"\s*%.*|[ +#]*|[+-]?[0-9]+ *")
_VOWPAL_WABBIT_LINE = re.compile(
    r"""[-+.0-9] [^|,;\t]*?
    (?: \ \|[A-Za-z_][^\s|]* \ +[^\s|]                       # ` |namespace feature`
      | \|[^\s|]* \ [^|,;\t]*? [^\s|:0-9][0-9]* :-?[.0-9]    # `| name:value`
      | \|[^\s|]* \ +[0-9]+ : [^|]*$                         # `| index:value`, and no other bar
    )""",
    re.VERBOSE,
)
_SNIFF_LINE_COUNT = 30
_MAX_SNIFF_LINE_COUNT = 2_000


def read_table(
    source: str, progress: ProgressCallback | None = None, expected_schema: Schema | None = None
) -> Table:
    """Read the file at the path `source`, or standard input for `-`.

    expected_schema is that of the dataset to which the table will be aligned, if there is one.
    """
    tracker = ProgressTracker(progress)
    with prefix_errors_with_path(source), open_input(source, tracker) as content:
        table = _read_source(content, expected_schema)
        tracker.report(1)
    return table if expected_schema else table.drop_trailing_empty_columns()


def _read_source(source: Source, expected_schema: Schema | None) -> Table:
    prefix = source.read_prefix(_MAGIC_LENGTH)
    if not prefix:
        raise InputError("the file is empty")
    if prefix.startswith(ZIP_MAGICS):
        return _read_zip(source, expected_schema)
    if prefix.startswith(_NPY_MAGIC):
        return read_npy(source.stream, source.progress)
    if prefix.startswith(_PARQUET_MAGIC):
        return read_parquet(source)
    if prefix.startswith((_ARROW_FILE_MAGIC, _ARROW_STREAM_MAGIC)):
        return read_arrow(source, is_stream=prefix.startswith(_ARROW_STREAM_MAGIC))
    if is_idx(prefix):
        return read_idx(source)
    reject_unsupported_format(prefix)
    return _read_text(open_text(source), expected_schema)


def reject_unsupported_format(prefix: bytes) -> None:
    for magic, description in _UNSUPPORTED_MAGICS.items():
        if prefix.startswith(magic):
            raise InputError(f"this is {description}")


def _read_text(lines: LineReader, expected_schema: Schema | None) -> Table:
    head = lines.peek_lines(_SNIFF_LINE_COUNT)
    if all(map(_AMBIGUOUS_LINE.fullmatch, head)):
        head = lines.peek_lines(_MAX_SNIFF_LINE_COUNT)
    if _is_json_lines(head):
        return read_json_lines(lines)
    if is_arff(head):
        return read_arff(lines)
    if is_text_images(head):
        return read_text_images(lines)
    if _is_vowpal_wabbit(head):
        raise InputError("this is Vowpal Wabbit's format; convert it to LIBSVM or CSV")
    if is_libsvm(head) or (expected_schema and has_only_labels(head, expected_schema)):
        return read_libsvm(lines, keep_sparse=expected_schema is not None)
    start = "".join("".join(head[:3])[:200].split()).lower()
    for prefixes, description in _UNSUPPORTED_TEXT_PREFIXES.items():
        if start.startswith(prefixes):
            raise InputError(f"this is {description}")
    return read_delimited(lines, expected_schema)


def _is_json_lines(head: list[str]) -> bool:
    first_line = next((line.strip() for line in head if line.strip()), "")
    return first_line.startswith("{") and '"' in first_line and ":" in first_line


def _is_vowpal_wabbit(head: list[str]) -> bool:
    lines = [line[:1_000] for line in head if line.strip()]
    return bool(lines) and all(map(_VOWPAL_WABBIT_LINE.match, lines))


def _read_zip(source: Source, expected_schema: Schema | None) -> Table:
    stream = source.open_random_access()
    try:
        with zipfile.ZipFile(stream) as archive:
            check_uncompressed_size(sum(member.file_size for member in archive.infolist()))
            names = [name for name in archive.namelist() if not name.endswith("/") and "__MACOSX" not in name]
            if "xl/workbook.xml" in names:
                return read_xlsx(archive, stream, source.progress, expected_schema)
            if is_scipy_npz(names):
                return read_scipy_npz(archive, stream, source.progress)
            if names and all(name.endswith(".npy") for name in names):
                return read_npz(archive, source.progress, prefer_test_split=expected_schema is not None)
            with archive.open(_get_single_member(names)) as member:
                content = Source(member, source.progress)
                if content.read_prefix(_MAGIC_LENGTH).startswith(ZIP_MAGICS):
                    raise InputError("this is a zip archive inside another; extract it first")
                return _read_source(content, expected_schema)
    except InputError:
        raise
    except (zipfile.BadZipFile, NotImplementedError, RuntimeError, ValueError, KeyError) as error:
        raise InputError("the zip archive (xlsx or npz) is damaged or has a password") from error


def _get_single_member(names: list[str]) -> str:
    if any(name.endswith(".npy") for name in names) and any(name.endswith(".json") for name in names):
        raise InputError("this is a saved workspace, not a data file; its name should end in .perceptron")
    if len(names) != 1:
        raise InputError("this zip archive is not xlsx, npz or one data file; extract it or save as CSV")
    return names[0]
