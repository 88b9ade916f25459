"""The documented size limits of the input."""

from perceptron_tui.core.errors import LimitExceededError

MAX_ROWS = 5_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 250_000_000
MAX_SPARSE_COLUMNS = 10_000_000
MAX_STORED_VALUES = 200_000_000
MAX_WEIGHTS = 50_000_000
MAX_CLASSES = 1_000
MAX_UNCOMPRESSED_BYTES = 2_000_000_000
MAX_EPOCHS = 10_000_000
MAX_HIDDEN_LAYERS = 4
MAX_HIDDEN_UNITS = 4_096
MAX_NETWORK_WEIGHTS = 5_000_000
MAX_STORED_SAMPLES = 20_000
MAX_DUAL_ROWS = 200
MAX_GRID_SIDE = 28
MAX_BIT_WIDTH = 64
MAX_SEED = 2**32 - 1


def _check_limits(*counts_and_limits: tuple[str, int, int]) -> None:
    for quantity, count, limit in counts_and_limits:
        if count > limit:
            raise LimitExceededError(quantity, count, limit)


def check_size(row_count: int, column_count: int) -> None:
    """Raise LimitExceededError for a table that is too large. Call it before allocating the table."""
    _check_limits(
        ("rows", row_count, MAX_ROWS),
        ("columns", column_count, MAX_COLUMNS),
        ("cells", row_count * column_count, MAX_CELLS),
    )


def check_sparse_size(row_count: int, column_count: int, stored_count: int) -> None:
    """Raise LimitExceededError for a sparse matrix that is too large."""
    _check_limits(
        ("rows", row_count, MAX_ROWS),
        ("features", column_count, MAX_SPARSE_COLUMNS),
        ("stored values", stored_count, MAX_STORED_VALUES),
    )


def check_weight_count(unit_count: int, input_count: int) -> None:
    quantity = f"weights ({unit_count:,} classes × {input_count:,} features)"
    _check_limits((quantity, unit_count * input_count, MAX_WEIGHTS))


def check_class_count(class_count: int) -> None:
    if class_count > MAX_CLASSES:
        raise LimitExceededError("classes", class_count, MAX_CLASSES)
