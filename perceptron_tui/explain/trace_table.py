"""A run as the table of a hand calculation, with one row for each step."""

from collections.abc import Callable, Iterable
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from perceptron_tui.core import limits
from perceptron_tui.core.enums import Algorithm, WeightSelection
from perceptron_tui.core.exact import Number, to_fraction
from perceptron_tui.core.learning.learner import NO_LIMIT, LearnerState
from perceptron_tui.core.models.model import Model, ModelKind
from perceptron_tui.core.models.output_coding import CodingKind
from perceptron_tui.core.training.dual import compute_alphas, compute_gram_matrix
from perceptron_tui.core.training.run import TrainingRun
from perceptron_tui.core.training.steps import StepRecord
from perceptron_tui.explain.notation import Notation

type Cell = str | Number
type _UnitColumns = dict[TraceColumn, Callable[[StepRecord, int], Number]]

# The kinds with a fixed set of weights, which can each have a column.
_KINDS_WITH_WEIGHT_COLUMNS = {ModelKind.LINEAR}


class TraceRole(Enum):
    """What a column holds. GIVEN columns do not depend on the weights."""

    GIVEN = auto()
    SCORE = auto()
    PROBABILITY = auto()
    OUTPUT = auto()
    ERROR = auto()
    PREDICTION = auto()
    UPDATED_UNIT = auto()
    DELTA = auto()
    ALPHA = auto()
    WEIGHT = auto()
    MEAN = auto()


class TraceColumn(NamedTuple):
    """`term` is the index of a weight, with the bias last, or of the training row of an α."""

    title: str
    role: TraceRole = TraceRole.GIVEN
    unit: int = 0
    term: int = 0


class TraceTable:
    """The columns are the sample, its Gram row, the step, the changes, α, the weights and their average.

    Only the first max_inputs inputs have columns. The last `weight_column_count` columns, from α on, hold the
    state after the step. The `row` column is a sample's position from 1, or with use_row_numbers its number
    as in messages.
    """

    def __init__(self, run: TrainingRun, max_inputs: int = NO_LIMIT, use_row_numbers: bool = False) -> None:
        self._run = run
        self._initial_model = model = run.build_current_model(run.get_state(0))
        config = run.resolved_config
        self._notation = Notation(config)
        self._use_row_numbers = use_row_numbers
        self._input_names = model.input_names[:max_inputs]
        self._unit_names = model.output_coding.unit_names
        self._units = range(len(self._unit_names))
        self._is_joint = model.output_coding.kind is CodingKind.ARGMAX
        self._has_weights = model.kind in _KINDS_WITH_WEIGHT_COLUMNS
        self._has_deltas = self._has_weights and config.shows_deltas
        is_averaged = run.get_weight_selection(run.step_count) is WeightSelection.AVERAGE
        self._has_average = self._has_weights and is_averaged
        self._has_alphas = config.dual or config.uses_kernel
        # With more rows than fit in columns, one column holds the α of each step's own row.
        self._has_alpha_for_each_row = run.steps_per_epoch <= limits.MAX_DUAL_ROWS
        self._unit_columns = self._select_unit_columns()
        self._has_updated_pair = self._is_joint and config.algorithm is not Algorithm.LOGISTIC
        self.columns, self.weight_column_count = self._build_columns()
        self.header = [column.title for column in self.columns]

    def _select_unit_columns(self) -> _UnitColumns:
        notation, algorithm = self._notation, self._notation.config.algorithm
        columns: _UnitColumns = {} if self._is_joint else {TraceColumn("target"): notation.get_target}
        columns[TraceColumn(notation.score_title, TraceRole.SCORE)] = notation.get_net_input
        if algorithm is Algorithm.LOGISTIC:
            columns[TraceColumn("probability", TraceRole.PROBABILITY)] = notation.get_probability
        if not self._is_joint:
            columns[TraceColumn("output", TraceRole.OUTPUT)] = notation.get_output
        if not self._is_joint or algorithm is not Algorithm.PERCEPTRON:
            columns[TraceColumn(notation.error_title, TraceRole.ERROR)] = notation.get_error
        return columns

    def _build_columns(self) -> tuple[list[TraceColumn], int]:
        symbols = [*map(_format_weight_symbol, self._input_names), self._notation.offset_symbol]
        row_numbers = []
        if self._has_alphas and self._has_alpha_for_each_row:
            row_numbers = [self._get_row_number(row) for row in self._run.data.train_rows.tolist()]
        titles = ["epoch", "row", *self._input_names]
        if self._notation.config.dual:
            titles += [f"G{number}" for number in row_numbers]
        columns = list(map(TraceColumn, titles))
        unit_columns = self._repeat_for_units(list(self._unit_columns))
        if self._is_joint:
            unit_columns = [TraceColumn("target"), *unit_columns, TraceColumn("output", TraceRole.PREDICTION)]
        columns += unit_columns
        if self._has_updated_pair:
            columns += [TraceColumn(title, TraceRole.UPDATED_UNIT) for title in ("gains", "loses")]
        if self._has_deltas:
            columns += self._create_term_columns((f"Δ{symbol}" for symbol in symbols), TraceRole.DELTA)
        state_columns = []
        if self._has_alphas:
            titles = [f"α{number}" for number in row_numbers] or ["α"]
            state_columns += self._create_term_columns(titles, TraceRole.ALPHA)
        if self._has_weights:
            state_columns += self._create_term_columns(symbols, TraceRole.WEIGHT)
        if self._has_average:
            state_columns += self._create_term_columns(
                (f"mean {symbol}" for symbol in symbols), TraceRole.MEAN
            )
        return columns + state_columns, len(state_columns)

    def _create_term_columns(self, titles: Iterable[str], role: TraceRole) -> list[TraceColumn]:
        return self._repeat_for_units(
            [TraceColumn(title, role, term=term) for term, title in enumerate(titles)]
        )

    def _repeat_for_units(self, columns: list[TraceColumn]) -> list[TraceColumn]:
        if len(self._unit_names) == 1:
            return columns
        return [
            column._replace(title=f"{unit_name}: {column.title}", unit=unit)
            for unit, unit_name in enumerate(self._unit_names)
            for column in columns
        ]

    def list_unit_columns(self, unit: int) -> list[int]:
        """Return the columns that hold one unit's state: its α if there are any, else its weights."""
        roles = {TraceRole.ALPHA} if self._has_alphas else {TraceRole.WEIGHT, TraceRole.MEAN}
        return [
            index for index, column in enumerate(self.columns) if column.role in roles and column.unit == unit
        ]

    def _get_row_number(self, row: int) -> int:
        return self._run.dataset.get_row_number(row) if self._use_row_numbers else row + 1

    def build_initial_row(self) -> list[Cell]:
        """Return a row that holds only the initial state."""
        padding = [""] * (len(self.header) - self.weight_column_count - 1)
        # Every α starts at 0, so any row will do. Finding the first one presented could start a compilation.
        row = int(self._run.data.train_rows[0])
        state_cells = self._list_state(self._run.get_state(0), self._initial_model, row)
        return ["start", *padding, *state_cells]

    def build_row(self, record: StepRecord) -> list[Cell]:
        model = record.model_before
        convert = to_fraction if model.weights.is_exact else float
        cells: list[Cell] = [str(record.epoch), str(self._get_row_number(record.row))]
        cells += map(convert, record.inputs[: len(self._input_names)])
        if self._notation.config.dual:
            rows, columns = np.array([record.row]), self._run.data.train_rows
            cells += compute_gram_matrix(self._run, rows, columns)[0].tolist()
        cells += self._list_step_cells(record)
        if self._has_deltas:
            pairs = zip(self._list_weights(model), self._list_weights(record.model_after), strict=True)
            cells += [after - before for before, after in pairs]
        return cells + self._list_state(record.state, record.model_after, record.row)

    def _list_step_cells(self, record: StepRecord) -> list[Cell]:
        getters = self._unit_columns.values()
        cells: list[Cell] = [get_value(record, unit) for unit in self._units for get_value in getters]
        if self._is_joint:
            format_label = record.model_before.schema.format_label
            cells = [format_label(record.label), *cells, format_label(record.predicted_label)]
        if self._has_updated_pair:
            updated_pair = record.find_updated_pair()
            cells += [self._unit_names[unit] for unit in updated_pair] if updated_pair else ["", ""]
        return cells

    def _list_state(self, state: LearnerState, model: Model, row: int) -> list[Cell]:
        cells: list[Cell] = []
        if self._has_alphas:
            rows = self._run.data.train_rows if self._has_alpha_for_each_row else np.array([row])
            cells += compute_alphas(self._run, state, rows).ravel().tolist()
        if self._has_weights:
            cells += self._list_weights(model)
        if self._has_average:
            cells += self._list_weights(self._run.build_current_model(state, averaged=True))
        return cells

    def _list_weights(self, model: Model) -> list[Number]:
        cells = []
        for unit in self._units:
            cells += [model.weights.get_value(unit, index) for index in range(len(self._input_names))]
            cells.append(self._notation.get_offset(model, unit))
        return cells


def _format_weight_symbol(input_name: str) -> str:
    """Return `w1` for the input `x1`, and `w(size)` for `size`."""
    if input_name.startswith("x") and input_name[1:].isdigit():
        return f"w{input_name[1:]}"
    return f"w({input_name})"
