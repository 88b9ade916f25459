"""Finds the likely cause of a wrong answer, by trying what each usual mistake would have given."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from perceptron_tui.core.arrays import Array
from perceptron_tui.core.enums import UpdateCondition
from perceptron_tui.core.exact import Number, to_fraction
from perceptron_tui.core.models.output_coding import CodingKind
from perceptron_tui.explain.mistakes import MistakeCause
from perceptron_tui.explain.trace_table import TraceColumn, TraceRole
from perceptron_tui.lessons.exercises.calculation import CalculationState, Calculator, WorkedStep

type Answers = Mapping[TraceColumn, Fraction | str]
type _Candidates = Iterable[tuple[MistakeCause, Array | Number]]


@dataclass(frozen=True)
class MistakeFinder:
    """`stale_state` holds the weights from before the latest update, if there has been one."""

    calculator: Calculator
    step: WorkedStep
    stale_state: CalculationState | None
    tolerance: Fraction

    def find_cause(self, column: TraceColumn, answers: Answers) -> MistakeCause:
        """column is the first one whose answer is wrong."""
        actual = answers.get(column)
        if actual is None:
            return MistakeCause.BLANK
        if column.role is TraceRole.PREDICTION:
            return MistakeCause.TIE if self._is_joint_tie() else MistakeCause.COMPARISON
        if column.role is TraceRole.UPDATED_UNIT:
            return self._find_updated_unit_cause(actual)
        if isinstance(actual, str):
            return MistakeCause.NOT_A_NUMBER
        match column.role:
            case TraceRole.SCORE:
                return self._select_cause(actual, self._list_score_candidates(column))
            case TraceRole.OUTPUT:
                return self._find_output_cause(column, actual)
            case TraceRole.ERROR:
                return self._find_error_cause(column, actual)
            case TraceRole.MEAN:
                return MistakeCause.ARITHMETIC
        return self._find_change_cause(column, answers)

    def find_decision_cause(self, unit: int | None = None) -> MistakeCause:
        """Return the cause of a wrong decision on whether to update a unit, or any unit for None."""
        record = self.step.record
        units = range(len(record.scores)) if unit is None else [unit]
        if any(map(self._is_tie, units)):
            return MistakeCause.TIE
        needs_update = any(record.coefficients[index] for index in units)
        return MistakeCause.UPDATE_MISSED if needs_update else MistakeCause.UPDATE_ON_CORRECT

    def _select_cause(self, actual: Array | Number, candidates: _Candidates) -> MistakeCause:
        for cause, value in candidates:
            if all(abs(difference) < self.tolerance for difference in np.ravel(np.asarray(actual - value))):
                return cause
        return MistakeCause.ARITHMETIC

    def _get_expected(self, step: WorkedStep, column: TraceColumn) -> Fraction:
        cell = step.cells[self.calculator.problem.table.columns.index(column)]
        assert not isinstance(cell, str)
        return to_fraction(cell)

    def _is_joint_tie(self) -> bool:
        scores = self.step.record.scores
        return scores.count(max(scores)) > 1

    def _is_tie(self, unit: int) -> bool:
        record, config = self.step.record, self.calculator.problem.config
        coding = record.model_before.output_coding
        if coding.kind is CodingKind.ARGMAX:
            return self._is_joint_tie()
        if config.update_condition is UpdateCondition.MARGIN and config.margin:
            return abs(record.scores[unit]) == config.margin
        return record.scores[unit] == coding.threshold

    def _list_score_candidates(self, column: TraceColumn) -> _Candidates:
        expected = self._get_expected(self.step, column)
        bias = self.step.record.model_before.weights.get_value(column.unit, -1)
        uses_threshold = self.calculator.problem.notation.uses_threshold
        yield (
            MistakeCause.NOTATION if uses_threshold else MistakeCause.BIAS_FORGOTTEN,
            (expected + bias if uses_threshold else expected - bias),
        )
        if self.stale_state:
            stale_step = self.calculator.compute_step(self.step.record, self.stale_state)
            yield MistakeCause.STALE_WEIGHTS, self._get_expected(stale_step, column)
        yield MistakeCause.WRONG_SIGN, -expected
        yield MistakeCause.WRONG_SIGN, expected - 2 * bias

    def _find_output_cause(self, column: TraceColumn, actual: Fraction) -> MistakeCause:
        record, notation = self.step.record, self.calculator.problem.notation
        expected = self._get_expected(self.step, column)
        if max(actual, expected) <= 0 and not notation.config.has_ternary_output:
            return MistakeCause.NOTATION
        if self._is_tie(column.unit) or record.scores[column.unit] == 0:
            return MistakeCause.TIE
        if notation.uses_threshold and (notation.get_net_input(record, column.unit) > 0) == (actual > 0):
            return MistakeCause.BIAS_FORGOTTEN
        return MistakeCause.COMPARISON

    def _find_error_cause(self, column: TraceColumn, actual: Fraction) -> MistakeCause:
        expected = self._get_expected(self.step, column)
        if not expected or not actual:
            return self.find_decision_cause(column.unit)
        candidates = [(MistakeCause.WRONG_SIGN, -expected)]
        if self.calculator.problem.config.is_mistake_driven:
            candidates += [(MistakeCause.NOTATION, expected * 2), (MistakeCause.NOTATION, expected / 2)]
        return self._select_cause(actual, candidates)

    def _find_updated_unit_cause(self, actual: Fraction | str) -> MistakeCause:
        if not self.step.record.is_update or not actual:
            return self.find_decision_cause()
        return MistakeCause.TIE if self._is_joint_tie() else MistakeCause.COMPARISON

    def _find_change_cause(self, column: TraceColumn, answers: Answers) -> MistakeCause:
        """Compare how the unit's weights or α changed with how they should have."""
        calculator, step = self.calculator, self.step
        values = {
            other: value
            for other, value in answers.items()
            if (other.role, other.unit) == (column.role, column.unit) and not isinstance(value, str)
        }

        def get_values(state: CalculationState) -> Array:
            return np.array([calculator.get_value(state, other) for other in values])

        old = get_values(step.before)
        change = get_values(step.after) - old
        actual_change = np.array(list(values.values())) - (0 if column.role is TraceRole.DELTA else old)
        is_bias = np.array([calculator.is_bias(other, step.before) for other in values])
        rate = calculator.problem.config.learning_rate
        stale = []
        if self.stale_state and column.role is not TraceRole.DELTA:
            stale = [(MistakeCause.STALE_WEIGHTS, get_values(self.stale_state) - old + change)]
        if not change.any():
            cause = self._select_cause(actual_change, stale)
            return cause if cause is MistakeCause.STALE_WEIGHTS else self.find_decision_cause(column.unit)
        if calculator.problem.config.fixed_bias and calculator.is_bias(column, step.before):
            return MistakeCause.FIXED_BIAS_CHANGED
        candidates = [
            (MistakeCause.BIAS_FORGOTTEN, np.where(is_bias, 0, change)),
            (self.find_decision_cause(column.unit), change * 0),
            (MistakeCause.WRONG_SIGN, -change),
            (MistakeCause.RATE_FORGOTTEN, change / rate),
            (MistakeCause.WRONG_SIGN, np.where(is_bias, -change, change)),
            (MistakeCause.WRONG_SIGN, np.where(is_bias, change, -change)),
            (MistakeCause.RATE_FORGOTTEN, np.where(is_bias, change / rate, change)),
            *stale,
            (MistakeCause.NOTATION, change * 2),
            (MistakeCause.NOTATION, change / 2),
        ]
        return self._select_cause(actual_change, candidates)
