"""A run that is small and exact enough to work by hand."""

import math
from fractions import Fraction
from functools import cached_property

from perceptron_tui.core.config.fields import TrainingConfig
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.enums import Algorithm, Scaling
from perceptron_tui.core.errors import InputError, Parameter
from perceptron_tui.core.training.run import TrainingRun
from perceptron_tui.core.training.steps import StepRecord, iter_step_records
from perceptron_tui.explain.notation import Notation
from perceptron_tui.explain.trace_table import Cell, TraceRole, TraceTable

MAX_ROWS = 60
MAX_INPUTS = 25
MAX_UNITS = 6
MAX_STEPS = 400
_MIN_DECIMAL_PLACES = 2


def check_exact_config(config: TrainingConfig) -> None:
    """Raise InputError for a setting with which a step cannot be worked exactly."""
    is_set_by_parameter = {
        Parameter("algorithm", Algorithm.LOGISTIC): config.algorithm is Algorithm.LOGISTIC,
        Parameter("hidden"): bool(config.hidden_sizes),
        Parameter("scale", config.scaling): config.scaling is not Scaling.NONE,
    }
    for parameter, is_set in is_set_by_parameter.items():
        if is_set:
            raise InputError(t"a run with {parameter} is not exact, so it cannot be an exercise")


def check_count(count: int, limit: int, quantity: str) -> None:
    if count > limit:
        raise InputError(f"{count:,} {quantity} are too many to work by hand; the limit is {limit}")


class Problem:
    """The first max_steps steps of a run. `config` is resolved."""

    def __init__(self, dataset: Dataset, config: TrainingConfig, max_steps: int = MAX_STEPS) -> None:
        check_count(len(dataset), MAX_ROWS, "rows")
        check_exact_config(config)
        self.dataset = dataset
        self.run = run = TrainingRun(dataset, config)
        self.config = run.resolved_config
        self.notation = Notation(self.config)
        check_count(run.data.inputs.column_count, MAX_INPUTS, "inputs")
        check_count(run.data.output_coding.unit_count, MAX_UNITS, "units")
        while not run.stop_reason and run.step_count < max_steps:
            run.train_slice(max_steps)

    @cached_property
    def records(self) -> list[StepRecord]:
        records = list(iter_step_records(self.run, 0, self.run.step_count))
        if not records[0].model_after.weights.is_exact:
            raise InputError(
                t"this run is not exact, so it cannot be an exercise; if its start values have too many "
                t"digits, use {Parameter('init', 'zeros')} and {Parameter('bias', '0')}"
            )
        return [record for record in records if record.model_after.weights.is_exact]

    @cached_property
    def table(self) -> TraceTable:
        return TraceTable(self.run)

    @cached_property
    def key_rows(self) -> list[list[Cell]]:
        """The rows of the answer key: the initial state, and then each step."""
        return [self.table.build_initial_row(), *map(self.table.build_row, self.records)]

    def build_blank_rows(self) -> list[list[Cell]]:
        """Return key_rows with the student's cells empty."""
        initial_row, *step_rows = self.key_rows
        is_given = [column.role is TraceRole.GIVEN for column in self.table.columns]
        return [initial_row] + [
            [cell if is_given[index] else "" for index, cell in enumerate(row)] for row in step_rows
        ]

    @property
    def decimal_places(self) -> int:
        """The number of decimals to which an answer may be rounded: enough to show an update."""
        return max(_MIN_DECIMAL_PLACES, 1 + math.ceil(-math.log10(self.config.learning_rate)))

    @property
    def tolerance(self) -> Fraction:
        """An answer is accepted if it differs from the exact value by less than this."""
        return Fraction(1, 10**self.decimal_places)
