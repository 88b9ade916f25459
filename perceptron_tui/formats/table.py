"""A file's rows and columns, before any column is selected as a feature or as the label."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, StrEnum, auto
from functools import cached_property
from typing import Self

import numpy as np

from perceptron_tui.core.arrays import Array, BoolArray, FloatArray, IntArray, downcast_array
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.sparse import SparseMatrix
from perceptron_tui.core.text import format_list, quote_text
from perceptron_tui.formats.cells import format_cell_number, format_cell_numbers, get_name_key

MISSING_CODE = 0
_MAX_POSITION_DIGITS = 9


class FileFormat(StrEnum):
    """Each value is the name that the report prints."""

    TAB_SEPARATED = "tab-separated text"
    SEMICOLON_SEPARATED = "semicolon-separated text"
    COMMA_SEPARATED = "comma-separated text"
    BAR_SEPARATED = "bar-separated text"
    SPACE_SEPARATED = "space-separated text"
    SINGLE_COLUMN = "text of one column"
    XLSX = "Excel workbook"
    ARFF = "ARFF"
    LIBSVM = "LIBSVM"
    NPY = "NumPy array"
    NPZ = "NumPy archive"
    SCIPY_NPZ = "SciPy sparse matrix"
    IDX = "IDX"
    TEXT_IMAGES = "text images"
    PARQUET = "Parquet"
    ARROW = "Arrow"
    JSON_LINES = "JSON Lines"
    DATA_FRAME = "data frame"

    @property
    def has_optional_header(self) -> bool:
        return self is FileFormat.XLSX or self.name.endswith("_SEPARATED")


class CategoryOrigin(Enum):
    """Why a column is categorical even if it holds numbers."""

    # The file lists the values, so they are kept verbatim.
    DECLARED = auto()
    # The user or the header gives the type, so the column is used however many values it has.
    REQUESTED = auto()
    # The file stores the values as strings, which may still be names or sentences.
    TYPED = auto()
    # The values look like codes, such as 01001.
    INFERRED = auto()
    # The values are sentences, so they become word features.
    TEXT = auto()


@dataclass(frozen=True, eq=False)
class Column:
    """A numeric column or, if it has `texts`, a dictionary-encoded column.

    `values` is (rows,): numbers with NaN where missing, or codes that index `texts`.
    `texts[MISSING_CODE]` is "". `numbers` is (texts,): the value of each text, or NaN for a word.
    `unmasked` is the column as written, if some of its cells have been turned into missing values.
    """

    values: Array
    texts: tuple[str, ...] = ()
    numbers: FloatArray = field(default_factory=lambda: np.zeros(0))
    category_origin: CategoryOrigin | None = None
    unmasked: Column | None = None

    @cached_property
    def text_counts(self) -> IntArray:
        """(texts,) the number of cells that hold each text."""
        return np.bincount(self.values, minlength=len(self.texts))

    @cached_property
    def word_mask(self) -> BoolArray:
        """(texts,) whether each text is neither missing nor a number."""
        mask = np.isnan(self.numbers)
        mask[: MISSING_CODE + 1] = False
        return mask

    @property
    def distinct_text_count(self) -> int:
        return max(0, len(self.texts) - 1)

    @property
    def missing_count(self) -> int:
        return int(self.text_counts[MISSING_CODE] if self.texts else np.isnan(self.values).sum())

    @property
    def word_count(self) -> int:
        return int(self.text_counts[self.word_mask].sum()) if self.texts else 0

    @property
    def number_count(self) -> int:
        return len(self.values) - self.missing_count - self.word_count

    @property
    def masked_texts(self) -> set[str]:
        """The texts that have been turned into missing values."""
        return set(self.unmasked.texts) - set(self.texts) if self.unmasked else set()

    def get_as_written(self) -> Column:
        return self.unmasked or self

    def to_numbers(self) -> Array:
        """Return (rows,) numbers, with NaN for a word."""
        return self.numbers[self.values] if self.texts else self.values

    def to_categorical(self) -> Column:
        """Return this column dictionary-encoded."""
        if self.texts:
            return self
        is_present = ~np.isnan(self.values)
        numbers, indices = np.unique(self.values[is_present], return_inverse=True)
        codes = np.full(len(self.values), MISSING_CODE, np.int32)
        codes[is_present] = indices + 1
        texts = ("", *format_cell_numbers(numbers))
        return replace(self, values=codes, texts=texts, numbers=np.append(np.nan, numbers))

    def mask_texts(self, codes: Sequence[int]) -> Column:
        """Return this column with the texts at these codes turned into missing values."""
        if not codes:
            return self
        is_kept = np.ones(len(self.texts), bool)
        is_kept[list(codes)] = False
        new_codes = np.where(is_kept, np.cumsum(is_kept) - 1, MISSING_CODE).astype(np.int32)
        texts = tuple(self.texts[code] for code in np.flatnonzero(is_kept))
        return replace(
            self,
            values=new_codes[self.values],
            texts=texts,
            numbers=self.numbers[is_kept],
            unmasked=self.get_as_written(),
        )

    def format_cell(self, row: int) -> str:
        return self.texts[self.values[row]] if self.texts else format_cell_number(self.values[row].item())


@dataclass(frozen=True, eq=False)
class SparseColumns:
    """Numeric columns that are too many for type inference, or to store densely."""

    names: Sequence[str]
    matrix: SparseMatrix


@dataclass(frozen=True, eq=False)
class Table:
    """`matrix` is (rows, columns), uint8 or float64. A column in `column_overrides` replaces its own.

    The overrides let a table of pixels stay uint8 beside a column of identifiers or words.
    `has_header` means that `names` come from the file. `row_numbers` is (rows,): each row's line in it.
    `image_shape` is (height, width) if the format holds images. `is_sparse` means that it is LIBSVM.
    `sparse_columns` are further columns. An ordinary column takes precedence over one of the same name.
    `label_table` has the same number of rows, and holds labels that are stored apart from the samples.
    `exclusion_reasons` maps each column that the format itself rules out as a feature to the reason.
    `declared_label_indices` are the columns that the format itself marks as the label.
    `percent_format_columns` have cells that a workbook stores as fractions and displays as percentages.
    """

    names: tuple[str, ...]
    matrix: Array
    file_format: FileFormat
    column_overrides: dict[int, Column] = field(default_factory=dict)
    has_header: bool = False
    row_numbers: IntArray | None = None
    notes: tuple[str, ...] = ()
    image_shape: tuple[int, ...] = ()
    is_sparse: bool = False
    label_table: Table | None = None
    exclusion_reasons: dict[int, str] = field(default_factory=dict)
    declared_label_indices: tuple[int, ...] = ()
    percent_format_columns: frozenset[int] = frozenset()
    sparse_columns: SparseColumns | None = None

    def __len__(self) -> int:
        return len(self.matrix)

    @property
    def column_count(self) -> int:
        return len(self.names)

    @cached_property
    def missing_counts(self) -> IntArray:
        """(columns,) the number of missing cells in each column."""
        counts = np.zeros(self.column_count, np.int64)
        if self.matrix.dtype != np.uint8 and np.isnan(self.matrix.min()):
            counts += np.isnan(self.matrix).sum(axis=0)
        for index, column in self.column_overrides.items():
            counts[index] = column.missing_count
        return counts

    def is_column_empty(self, index: int) -> bool:
        return bool(self.missing_counts[index] == len(self))

    def is_one_hot(self) -> bool:
        """Return whether each row is a single 1 among zeros."""
        if self.column_overrides or self.matrix.dtype != np.uint8:
            return False
        return bool((self.matrix.sum(axis=1) == 1).all())

    def get_column(self, index: int) -> Column:
        return self.column_overrides.get(index) or Column(self.matrix[:, index])

    def find_column(self, name_or_position: str) -> int:
        """Return the index of the column with this name, or at this 1-based position."""
        requested = name_or_position.strip()
        if requested in self.names:
            return self.names.index(requested)
        if requested.isascii() and requested.isdigit() and len(requested) <= _MAX_POSITION_DIGITS:
            if not 1 <= int(requested) <= self.column_count:
                raise InputError(
                    f"there is no column {requested}: the columns are 1 to {self.column_count:,}"
                )
            return int(requested) - 1
        key = get_name_key(requested)
        matches = [index for index, name in enumerate(self.names) if get_name_key(name) == key]
        if len(matches) != 1:
            names = format_list(self.names, 12)
            raise InputError(f"there is no column {quote_text(requested)}; the columns are {names}")
        return matches[0]

    def format_rows(self, max_count: int) -> list[list[str]]:
        """Return the cells of the first rows as text."""
        columns = [self.get_column(index) for index in range(self.column_count)]
        return [[column.format_cell(row) for column in columns] for row in range(min(max_count, len(self)))]

    def format_cell_location(self, row: int, index: int) -> str:
        """Name a cell in a message. Rows are numbered as an editor or a spreadsheet numbers them."""
        row_number = row + 1 if self.row_numbers is None else self.row_numbers[row]
        return f"row {row_number}, column {quote_text(self.names[index])}"

    def stack_columns(self, indices: Sequence[int], replacements: dict[int, Array]) -> Array:
        """Return (rows, indices) uint8 or float64. replacements holds the values of overridden columns."""
        if not indices:
            return np.empty((len(self), 0), np.uint8)
        start, stop = indices[0], indices[0] + len(indices)
        is_contiguous = list(indices) == list(range(start, stop))
        x = self.matrix[:, start:stop] if is_contiguous else self.matrix.take(indices, axis=1)
        if not replacements:
            return downcast_array(x)
        columns = {index: downcast_array(values[:, None])[:, 0] for index, values in replacements.items()}
        x = x.astype(np.result_type(x, *{values.dtype for values in columns.values()}), copy=is_contiguous)
        for position, index in enumerate(indices):
            if index in columns:
                x[:, position] = columns[index]
        return downcast_array(x)

    def drop_trailing_empty_columns(self, min_count: int = 1) -> Self:
        """Drop the unnamed, empty columns that trailing separators create, but keep min_count columns."""
        count = self.column_count
        while count > min_count and self.names[count - 1] == f"x{count}" and self.is_column_empty(count - 1):
            count -= 1
        if count == self.column_count:
            return self
        overrides = {index: column for index, column in self.column_overrides.items() if index < count}
        return replace(
            self, names=self.names[:count], matrix=self.matrix[:, :count], column_overrides=overrides
        )

    def replace_columns(self, columns: dict[int, Column]) -> Self:
        return replace(self, column_overrides=self.column_overrides | columns) if columns else self

    def mark_categorical(self, indices: Iterable[int], origin: CategoryOrigin) -> Self:
        columns = {
            index: replace(self.get_column(index).to_categorical(), category_origin=origin)
            for index in indices
            if self.get_column(index).category_origin is not CategoryOrigin.DECLARED
            or origin is CategoryOrigin.TEXT
        }
        return self.replace_columns(columns)

    def attach_labels(self, label_table: Table) -> Self:
        if len(label_table) != len(self):
            raise InputError(f"there are {len(label_table):,} labels for {len(self):,} rows")
        return replace(self, label_table=label_table)

    def append_notes(self, *notes: str) -> Self:
        return replace(self, notes=(*self.notes, *notes))


def deduplicate_names(names: Iterable[str]) -> tuple[str, ...]:
    """Return the names, with `x3` for an unnamed third column and `a (2)` for a second `a`."""
    occurrences: dict[str, int] = {}
    for position, name in enumerate(names, 1):
        unique_name = base_name = name or f"x{position}"
        while unique_name in occurrences:
            occurrences[base_name] += 1
            unique_name = f"{base_name} ({occurrences[base_name]})"
        occurrences[unique_name] = 1
    return tuple(occurrences)


def create_numbered_names(count: int) -> tuple[str, ...]:
    return deduplicate_names([""] * count)
