"""Facts about a result or its data that change how far its score can be trusted."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from perceptron_tui.core.arrays import IntArray
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.enums import Algorithm, ClassWeight, UpdateCondition
from perceptron_tui.core.evaluation.leakage import find_leaking_features
from perceptron_tui.core.evaluation.metrics import Evaluation
from perceptron_tui.core.matrices import to_dense
from perceptron_tui.core.training.initialization import build_initial_weights
from perceptron_tui.core.training.result import TrainingResult
from perceptron_tui.core.training.run import TrainingRun

_MIN_REPORTED_DUPLICATE_FRACTION = 0.05
_MAX_TRUTH_TABLE_FEATURES = 6
_MIN_LEAKAGE_ACCURACY = 0.95


@dataclass(frozen=True)
class PresetFallback:
    """The textbook preset reached its epoch limit, so the practical one was used."""


@dataclass(frozen=True)
class BaselineNotBeaten:
    """If `is_within_noise`, the accuracy is above the baseline, but its interval is not."""

    accuracy: float
    baseline: float
    is_within_noise: bool


@dataclass(frozen=True)
class BalancedWeightsChosen:
    rare_class: int
    rare_fraction: float


@dataclass(frozen=True)
class DuplicateRows:
    """`count` rows repeat an earlier one or, if `spans_split`, are test rows that repeat a training row."""

    count: int
    spans_split: bool


@dataclass(frozen=True)
class LeakingFeature:
    feature: int


@dataclass(frozen=True, eq=False)
class ClippedOutliers:
    feature: int
    rows: IntArray


@dataclass(frozen=True)
class IrrelevantRate:
    """A rate was chosen, but it only scales every weight of the run."""


@dataclass(frozen=True)
class IncompleteTruthTable:
    """The data has as many rows as a truth table, but `rows` are identical and `missing_inputs` absent."""

    rows: tuple[int, ...]
    missing_inputs: tuple[int, ...]


type Finding = (
    PresetFallback
    | IrrelevantRate
    | IncompleteTruthTable
    | BaselineNotBeaten
    | BalancedWeightsChosen
    | DuplicateRows
    | LeakingFeature
    | ClippedOutliers
)


def list_findings(result: TrainingResult, evaluation: Evaluation) -> list[Finding]:
    run, test = result.run, evaluation.test
    findings: list[Finding] = [PresetFallback()] if result.is_fallback else []
    if _has_irrelevant_rate(run):
        findings.append(IrrelevantRate())
    findings += _find_incomplete_truth_table(run.dataset)
    if test and test.accuracy_interval[0] <= test.baseline < 1:
        findings.append(BaselineNotBeaten(test.accuracy, test.baseline, test.accuracy > test.baseline))
    if (
        run.config.class_weight is ClassWeight.AUTO
        and run.resolved_config.class_weight is ClassWeight.BALANCED
    ):
        classes, counts = np.unique(evaluation.train.y_true, return_counts=True)
        findings.append(BalancedWeightsChosen(int(classes[counts.argmin()]), counts.min() / counts.sum()))
    if clipper := run.data.outlier_clipper:
        findings += map(ClippedOutliers, clipper.columns, clipper.outlier_rows, strict=True)
    if test:
        findings += _find_duplicates(result, evaluation)
        if test.accuracy >= _MIN_LEAKAGE_ACCURACY:
            findings += map(LeakingFeature, find_leaking_features(run.dataset))
    return findings


def _has_irrelevant_rate(run: TrainingRun) -> bool:
    config = run.resolved_config
    if run.config.learning_rate in (0, 1) or config.algorithm not in (Algorithm.PERCEPTRON, Algorithm.HEBB):
        return False
    # An automatic margin is proportional to the rate.
    has_own_margin = config.margin and run.config.update_condition is not UpdateCondition.AUTO
    if has_own_margin or config.has_penalty or config.hidden_sizes:
        return False
    initial_weights = build_initial_weights(run.data)
    return initial_weights is None or not initial_weights.any()


def _find_incomplete_truth_table(dataset: Dataset) -> list[IncompleteTruthTable]:
    row_count, feature_count = dataset.x.shape
    if not 2 <= feature_count <= _MAX_TRUTH_TABLE_FEATURES or row_count != 2**feature_count:
        return []
    inputs = list(map(tuple, to_dense(dataset.x).tolist()))
    for values in ((0, 1), (-1, 1)):
        combinations = set(product(values, repeat=feature_count))
        missing = combinations - set(inputs)
        if len(missing) == 1 and combinations.issuperset(inputs):
            rows = tuple(row for row, sample in enumerate(inputs) if inputs.count(sample) > 1)
            return [IncompleteTruthTable(rows, missing.pop())]
    return []


def _find_duplicates(result: TrainingResult, evaluation: Evaluation) -> list[DuplicateRows]:
    data = result.run.data
    groups = data.dataset.first_occurrences
    if evaluation.fold_count:
        rows = data.train_rows
        count = len(rows) - np.count_nonzero(np.bincount(groups[rows]))
    else:
        rows = data.test_rows
        count = np.count_nonzero(np.isin(groups[rows], groups[data.train_rows]))
    if count < _MIN_REPORTED_DUPLICATE_FRACTION * len(rows):
        return []
    return [DuplicateRows(int(count), spans_split=not evaluation.fold_count)]
