"""One step of a problem, worked from any weights: those of the key, or a student's own."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from perceptron_tui.core.arrays import Array
from perceptron_tui.core.exact import to_fraction, to_fractions
from perceptron_tui.core.learning.inputs import Targets
from perceptron_tui.core.learning.loop import compute_coefficients
from perceptron_tui.core.matrices import to_dense
from perceptron_tui.core.models.kernel import KernelModel
from perceptron_tui.core.models.model import Model
from perceptron_tui.core.models.weights import WeightMatrix
from perceptron_tui.core.training.steps import StepRecord
from perceptron_tui.explain.trace_table import Cell, TraceColumn, TraceRole
from perceptron_tui.lessons.exercises.problem import Problem

_STATE_FIELDS = {TraceRole.ALPHA: "alphas", TraceRole.WEIGHT: "weights", TraceRole.MEAN: "mean_weights"}


@dataclass(frozen=True, eq=False)
class CalculationState:
    """What one row of the table passes to the next, in fractions. `alphas` is (units, training rows), and
    the others are (units, inputs + 1) with the bias last."""

    weights: Array
    mean_weights: Array
    batch_update_sums: Array
    alphas: Array


@dataclass(frozen=True, eq=False)
class WorkedStep:
    """`record` has the scores and coefficients that follow from `before`. `cells` is its row of the table."""

    record: StepRecord
    before: CalculationState
    after: CalculationState
    cells: list[Cell]


class Calculator:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        data, hyperparameters = problem.run.data, problem.run.learner.hyperparameters
        self._rule = hyperparameters.create_rule(hyperparameters.learning_rate, hyperparameters.margin)
        self._targets = Targets.from_output_coding(data.targets, data.output_coding, None)
        self._train_rows = data.train_rows.tolist()
        # (units, training rows): the y by which each α is multiplied.
        self._signs = np.where(data.output_coding.expand_targets(data.targets[data.train_rows]), 1, -1).T

    def create_state(self) -> CalculationState:
        model = self.problem.records[0].model_before
        zeros = np.full((len(self._signs), len(model.input_names) + 1), Fraction(0))
        weights = zeros
        if not self.problem.config.uses_kernel:
            weights = np.array([model.weights.get_unit_values(unit) for unit in range(len(zeros))])
        return CalculationState(weights, weights, zeros, np.full(self._signs.shape, Fraction(0)))

    def compute_step(self, key_record: StepRecord, before: CalculationState) -> WorkedStep:
        record = replace(key_record, model_before=self._build_model(key_record.model_before, before))
        coefficients = np.full(len(record.scores), Fraction(0))
        scores, squared_norm = np.array(record.scores), record.squared_norm or 0
        compute_coefficients(self._rule, self._targets, record.row, scores, squared_norm, coefficients)  # type: ignore[arg-type]
        record = replace(record, coefficients=tuple(coefficients * record.sample_weight))
        after = self._apply_coefficients(record, before)
        cells = self.problem.table.build_row(record)
        for index, column in enumerate(self.problem.table.columns):
            if column.role is TraceRole.DELTA:
                cells[index] = self.get_value(after, column) - self.get_value(before, column)
            elif column.role in _STATE_FIELDS:
                cells[index] = self.get_value(after, column)
        return WorkedStep(record, before, after, cells)

    def get_value(self, state: CalculationState, column: TraceColumn) -> Fraction:
        """Return what the column of a weight, its change, its mean or an α refers to in state."""
        values = getattr(state, _STATE_FIELDS.get(column.role, "weights"))
        return self._convert_notation(values[column.unit, column.term], column, state)

    def apply_answers(self, step: WorkedStep, answers: Mapping[TraceColumn, Fraction]) -> CalculationState:
        """Return the state after the step, according to the values that a student wrote."""
        record, coefficients = step.record, list(step.record.coefficients)
        for column, value in answers.items():
            if column.role is TraceRole.ERROR:
                coefficients[column.unit] = self.problem.notation.convert_error(record, value)
        state = self._apply_coefficients(replace(record, coefficients=tuple(coefficients)), step.before)
        arrays = {name: getattr(state, name).copy() for name in _STATE_FIELDS.values()}
        for column, value in answers.items():
            if column.role in _STATE_FIELDS:
                values = arrays[_STATE_FIELDS[column.role]]
                values[column.unit, column.term] = self._convert_notation(value, column, state)
        return replace(state, **arrays)

    def is_bias(self, column: TraceColumn, state: CalculationState) -> bool:
        return column.role is not TraceRole.ALPHA and column.term == state.weights.shape[1] - 1

    def _convert_notation(self, value: Fraction, column: TraceColumn, state: CalculationState) -> Fraction:
        return (
            to_fraction(self.problem.notation.convert_bias(value)) if self.is_bias(column, state) else value
        )

    def _build_model(self, key_model: Model, state: CalculationState) -> Model:
        if not isinstance(key_model, KernelModel):
            return replace(key_model, weights=WeightMatrix.from_fractions(state.weights))
        values = np.column_stack([state.alphas * self._signs, np.full(len(self._signs), Fraction(0))])
        samples = to_dense(self.problem.run.data.x)[self._train_rows]
        return replace(key_model, weights=WeightMatrix.from_fractions(values), support_vectors=samples)

    def _apply_coefficients(self, record: StepRecord, state: CalculationState) -> CalculationState:
        config, coefficients = self.problem.config, np.array(record.coefficients, dtype=object)
        alphas, position = state.alphas.copy(), self._train_rows.index(record.row)
        alphas[:, position] += coefficients * self._signs[:, position]
        inputs = np.append(to_fractions(record.inputs), int(not config.fixed_bias))
        weights, sums = state.weights, state.batch_update_sums + np.outer(coefficients, inputs)
        if record.batch_position == record.batch_length:
            penalty_step = record.batch_length * config.effective_learning_rate
            weights = weights.copy()
            weights[:, :-1] *= max(0, 1 - penalty_step * config.l2)
            weights, sums = weights + sums, sums * 0
            shrinkage = np.array(penalty_step * config.l1)
            weights[:, :-1] -= np.clip(weights[:, :-1], -shrinkage, shrinkage)
        mean_weights = state.mean_weights + (weights - state.mean_weights) / record.step
        return CalculationState(weights, mean_weights, sums, alphas)
