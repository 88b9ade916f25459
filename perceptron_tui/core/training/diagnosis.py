"""Why a run ended without converging, and the change of configuration most likely to help."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto

import numpy as np

from perceptron_tui.core import limits
from perceptron_tui.core.config.parsers import AUTO
from perceptron_tui.core.config.updates import update_config
from perceptron_tui.core.enums import Algorithm, Initializer, SampleOrder, SplitMethod, WeightSelection
from perceptron_tui.core.sparse import SparseMatrix
from perceptron_tui.core.training.prepared_data import PreparedData, prepare_data
from perceptron_tui.core.training.result import TrainingResult
from perceptron_tui.core.training.run import TrainingRun
from perceptron_tui.core.training.stopping import StopReason
from perceptron_tui.core.training.trials import improves_held_out_accuracy, improves_training, train_variant
lazy from perceptron_tui.core.training.separability import SeparabilityReport, check_data_separability

# A diagnosis is not requested by the user, so it runs only separability checks that are fast.
_TIMEOUT_SECONDS = 1.0
_MAX_CHECKED_CELLS = 300_000
_MAX_KERNEL_ROWS = 20_000
_MAX_KERNEL_INPUTS = 3
_MAX_SCALE_RATIO = 10
_MAX_MEAN_DEVIATIONS = 5
_MAX_SCALE = 20
_MAX_POCKET_ROWS = 1000
_MAX_POLYNOMIAL_INPUTS = 12
_MIN_SORTED_ROWS = 31
_MAX_HIDDEN_LAYER_INPUTS = 2
_MAX_SUGGESTED_HIDDEN_UNITS = 16
_MAX_ERROR_GROWTH = 2


class Cause(Enum):
    UPDATES_BELOW_PRECISION = auto()
    UPDATES_IN_LAST_EPOCH = auto()
    NOISY_DATA = auto()
    POOR_SCALING = auto()
    SORTED_BY_CLASS = auto()
    TOO_FEW_EPOCHS = auto()
    CONFLICTING_DUPLICATES = auto()
    FIXED_BIAS = auto()
    NEEDS_CURVE = auto()
    NOT_SEPARABLE = auto()
    GROWING_ERROR = auto()
    RULE_MAY_NOT_SEPARATE = auto()
    PENALTY = auto()
    NARROW_MARGIN = auto()
    BETTER_IN_TRIAL = auto()
    UNSUITABLE_RATE = auto()
    LOCAL_MINIMUM = auto()
    TOO_FEW_HIDDEN_UNITS = auto()


class Remedy(Enum):
    START_FROM_ZERO = auto()
    MORE_EPOCHS = auto()
    AVERAGE_WEIGHTS = auto()
    POCKET_WEIGHTS = auto()
    KERNEL = auto()
    STANDARDIZE = auto()
    SHUFFLE = auto()
    LEARN_BIAS = auto()
    POLYNOMIAL_FEATURES = auto()
    HIDDEN_LAYER = auto()
    AUTOMATIC_RATE = auto()
    NEW_START = auto()
    MORE_HIDDEN_UNITS = auto()
    PERCEPTRON_RULE = auto()
    NO_PENALTY = auto()


@dataclass(frozen=True)
class Diagnosis:
    """`suggested_change` holds the options, for update_config, that apply `remedy`.

    There is no remedy if no option would help. `rows` are the dataset rows that `cause` refers to.
    `alternative` has another remedy for the same cause.
    """

    run: TrainingRun
    cause: Cause
    remedy: Remedy | None = None
    suggested_change: Mapping[str, str] = field(default_factory=dict)
    rows: tuple[int, ...] = ()
    alternative: Diagnosis | None = None


def diagnose_run(run: TrainingRun) -> Diagnosis | None:
    """Return None unless run ended in a cycle or at its epoch limit.

    A remedy is offered only if a proof or a trial run shows that it helps: on held-out rows if the run has
    any, and otherwise on its training rows.
    """
    if run.stop_reason not in (StopReason.CYCLE, StopReason.EPOCH_LIMIT):
        return None
    if _has_growing_error(run):
        return Diagnosis(run, Cause.GROWING_ERROR, Remedy.AUTOMATIC_RATE, {"rate": "auto"})
    has_test_rows = len(run.data.test_rows) or run.resolved_config.test_size is SplitMethod.FOLDS
    if run.config.hidden_sizes:
        return None if has_test_rows else _diagnose_network(run)
    if has_test_rows and run.stop_reason is StopReason.EPOCH_LIMIT:
        return _diagnose_tested_run(run)
    if not run.resolved_config.is_mistake_driven:
        return _diagnose_nonconverging_rule(run)
    report = _check_small_data(run.data)
    is_separable = report.result.separable if report else None
    if is_separable and run.stop_reason is StopReason.EPOCH_LIMIT:
        return _diagnose_slow_run(run)
    if is_separable and not run.build_model().weights.is_exact:
        return Diagnosis(
            run, Cause.UPDATES_BELOW_PRECISION, Remedy.START_FROM_ZERO, {"init": "zeros", "bias": "0"}
        )
    if is_separable is False or run.stop_reason is StopReason.CYCLE:
        return _diagnose_inseparable_run(run, report)
    return _suggest_stable_weights(run, Cause.UPDATES_IN_LAST_EPOCH)


def _has_growing_error(run: TrainingRun) -> bool:
    errors = run.get_squared_errors()
    if errors is None or not run.config.learning_rate:
        return False
    # Weights of 0 have an error of at most 1 for each unit.
    return bool(errors[-1] > _MAX_ERROR_GROWTH * max(run.data.output_coding.unit_count, errors.min()))


def _diagnose_nonconverging_rule(run: TrainingRun) -> Diagnosis | None:
    """A rule that also updates on correct samples seldom converges, so only its mistakes need explaining."""
    if TrainingResult(run, run.step_count).training_evaluation.train.accuracy == 1:
        return None
    report = _check_small_data(run.data)
    if report is None or report.result.separable is None:
        return None
    if not report.result.separable:
        return _diagnose_inseparable_run(run, report)
    config = run.resolved_config
    change = {"l1": "0", "l2": "0"}
    if config.has_penalty and improves_training(run, change):
        return Diagnosis(run, Cause.PENALTY, Remedy.NO_PENALTY, change)
    change = {"algorithm": Algorithm.PERCEPTRON.value}
    if config.algorithm is not Algorithm.PERCEPTRON and improves_training(run, change):
        return Diagnosis(run, Cause.RULE_MAY_NOT_SEPARATE, Remedy.PERCEPTRON_RULE, change)
    return Diagnosis(run, Cause.RULE_MAY_NOT_SEPARATE)


def _diagnose_tested_run(run: TrainingRun) -> Diagnosis | None:
    for remedy, change in _iter_candidate_changes(run):
        if improves_held_out_accuracy(run, change):
            return Diagnosis(run, Cause.BETTER_IN_TRIAL, remedy, change)
    if not run.resolved_config.is_mistake_driven:
        return None
    selects_last_weights = run.config.weight_selection is WeightSelection.LAST
    return Diagnosis(run, Cause.UPDATES_IN_LAST_EPOCH if selects_last_weights else Cause.NOISY_DATA)


def _iter_candidate_changes(run: TrainingRun) -> Iterator[tuple[Remedy, dict[str, str]]]:
    config, input_count = run.resolved_config, run.data.inputs.column_count
    if config.uses_kernel:
        return
    if config.algorithm is Algorithm.HEBB:
        yield Remedy.PERCEPTRON_RULE, {"algorithm": Algorithm.PERCEPTRON.value}
    if not run.data.scaler and not run.dataset.schema.shape and _is_poorly_scaled(run.data):
        yield Remedy.STANDARDIZE, {"scale": "standard"}
    if config.sample_order is SampleOrder.FILE:
        yield Remedy.SHUFFLE, {"order": "shuffle"}
    if config.weight_selection is WeightSelection.LAST:
        yield Remedy.AVERAGE_WEIGHTS, {"keep": "average"}
    if config.fixed_bias:
        yield Remedy.LEARN_BIAS, {"fixed_bias": "no"}
    if not config.polynomial_features and input_count <= _MAX_POLYNOMIAL_INPUTS:
        yield Remedy.POLYNOMIAL_FEATURES, {"products": "yes"}
        if input_count <= _MAX_KERNEL_INPUTS and run.steps_per_epoch <= _MAX_KERNEL_ROWS:
            yield Remedy.KERNEL, {"degree": "3"}
    if input_count <= _MAX_HIDDEN_LAYER_INPUTS:
        yield Remedy.HIDDEN_LAYER, {"hidden": "16,16"}


def _check_small_data(data: PreparedData) -> SeparabilityReport | None:
    cell_count = len(data.train_rows) * data.inputs.column_count * data.output_coding.unit_count
    if cell_count > _MAX_CHECKED_CELLS or data.config.uses_kernel:
        return None
    return check_data_separability(data, _TIMEOUT_SECONDS)


def _is_separable_with(run: TrainingRun, change: Mapping[str, str]) -> bool:
    report = _check_small_data(prepare_data(run.dataset, update_config(run.config, change)))
    return bool(report and report.result.separable)


def _suggest_stable_weights(run: TrainingRun, cause: Cause) -> Diagnosis:
    """Where updates never end, the last weights are arbitrary."""
    if run.config.weight_selection is not WeightSelection.LAST:
        return Diagnosis(run, cause)
    if run.steps_per_epoch <= _MAX_POCKET_ROWS:
        # The last weights are among those that the pocket compares, so it cannot be worse.
        return Diagnosis(run, cause, Remedy.POCKET_WEIGHTS, {"keep": "pocket"})
    if not run.config.uses_kernel and improves_held_out_accuracy(run, {"keep": "average"}):
        return Diagnosis(run, cause, Remedy.AVERAGE_WEIGHTS, {"keep": "average"})
    return Diagnosis(run, cause)


def _diagnose_slow_run(run: TrainingRun) -> Diagnosis:
    data = run.data
    if not data.scaler and _is_poorly_scaled(data) and improves_training(run, {"scale": "standard"}):
        return Diagnosis(run, Cause.POOR_SCALING, Remedy.STANDARDIZE, {"scale": "standard"})
    if _is_sorted_by_class(data) and improves_training(run, {"order": "shuffle"}):
        return Diagnosis(run, Cause.SORTED_BY_CLASS, Remedy.SHUFFLE, {"order": "shuffle"})
    longer_result = train_variant(run, {"epochs": str(limits.MAX_EPOCHS)})
    if longer_result and longer_result.stop_reason is StopReason.CONVERGED:
        max_epochs = 10 ** math.ceil(math.log10(longer_result.epoch_count))
        return Diagnosis(run, Cause.TOO_FEW_EPOCHS, Remedy.MORE_EPOCHS, {"epochs": str(max_epochs)})
    return Diagnosis(run, Cause.NARROW_MARGIN)


def _is_sorted_by_class(data: PreparedData) -> bool:
    if data.config.sample_order is not SampleOrder.FILE or len(data.train_rows) < _MIN_SORTED_ROWS:
        return False
    label_change_count = np.count_nonzero(np.diff(data.targets[data.train_rows], axis=0).any(axis=1))
    return bool(label_change_count <= len(data.dataset.schema.classes))


def _is_poorly_scaled(data: PreparedData) -> bool:
    # Rare and common features always differ in deviation, and standardizing them does not help.
    if isinstance(data.x, SparseMatrix):
        return False
    x = data.x[data.train_rows[:: max(1, data.x.size // _MAX_CHECKED_CELLS)]].astype(np.float64)
    with np.errstate(all="ignore"):
        x = x[:, x.std(axis=0) > 0]
        std, abs_mean = x.std(axis=0), np.abs(x.mean(axis=0))
    if not x.size:
        return False
    has_unequal_scales = std.max() > _MAX_SCALE_RATIO * std.min()
    is_off_centre = (abs_mean > _MAX_MEAN_DEVIATIONS * std).any()
    # The bias has an input of 1, so the features should be of about that size.
    is_far_from_one = not 1 / _MAX_SCALE < std.max() < _MAX_SCALE
    return bool(has_unequal_scales or is_off_centre or is_far_from_one)


def _diagnose_inseparable_run(run: TrainingRun, report: SeparabilityReport | None) -> Diagnosis:
    config = run.config
    for unit in report.result.units if report else ():
        if unit.has_identical_rows:
            return replace(
                _suggest_stable_weights(run, Cause.CONFLICTING_DUPLICATES), rows=unit.conflict_rows
            )
    if config.fixed_bias and _is_separable_with(run, {"fixed_bias": "no"}):
        return Diagnosis(run, Cause.FIXED_BIAS, Remedy.LEARN_BIAS, {"fixed_bias": "no"})
    if not config.polynomial_features and run.data.inputs.column_count <= _MAX_POLYNOMIAL_INPUTS:
        change = {"products": "yes"}
        if _is_separable_with(run, change) and improves_training(run, change):
            return Diagnosis(
                run,
                Cause.NEEDS_CURVE,
                Remedy.POLYNOMIAL_FEATURES,
                change,
                alternative=_suggest_hidden_layer(run),
            )
    # On other data, a network that fits every row may only have memorized noise.
    if run.dataset.is_truth_table() and (diagnosis := _suggest_hidden_layer(run)):
        return diagnosis
    return _suggest_stable_weights(run, Cause.NOT_SEPARABLE)


def _converges_with(run: TrainingRun, change: Mapping[str, str]) -> bool:
    result = train_variant(run, change)
    return result is not None and result.stop_reason is StopReason.CONVERGED


def _suggest_hidden_layer(run: TrainingRun) -> Diagnosis | None:
    change = {"hidden": str(min(_MAX_SUGGESTED_HIDDEN_UNITS, 2 ** max(2, run.data.inputs.column_count)))}
    if not _converges_with(run, change):
        return None
    return Diagnosis(run, Cause.NEEDS_CURVE, Remedy.HIDDEN_LAYER, change)


def _diagnose_network(run: TrainingRun) -> Diagnosis | None:
    """A network that predicts every row correctly needs no diagnosis, even if it is outside the tolerance."""
    if TrainingResult(run, run.step_count).training_evaluation.train.accuracy == 1:
        return None
    for candidate in _iter_network_candidates(run):
        if _converges_with(run, candidate.suggested_change):
            return candidate
    return Diagnosis(run, Cause.UPDATES_IN_LAST_EPOCH)


def _iter_network_candidates(run: TrainingRun) -> Iterator[Diagnosis]:
    config = run.config
    if not run.data.scaler and not run.dataset.schema.shape and _is_poorly_scaled(run.data):
        yield Diagnosis(run, Cause.POOR_SCALING, Remedy.STANDARDIZE, {"scale": "standard"})
    if config.max_epochs != AUTO:
        yield Diagnosis(run, Cause.TOO_FEW_EPOCHS, Remedy.MORE_EPOCHS, {"epochs": "auto"})
    if config.learning_rate != AUTO:
        yield Diagnosis(run, Cause.UNSUITABLE_RATE, Remedy.AUTOMATIC_RATE, {"rate": "auto"})
    new_start = {"seed": str((config.seed + 1) % limits.MAX_SEED)}
    if config.initial_weights is not Initializer.RANDOM:
        new_start["init"] = Initializer.RANDOM
    yield Diagnosis(run, Cause.LOCAL_MINIMUM, Remedy.NEW_START, new_start)
    if max(config.hidden_sizes) < _MAX_SUGGESTED_HIDDEN_UNITS:
        sizes = ",".join(str(max(4, 2 * size)) for size in config.hidden_sizes)
        yield Diagnosis(run, Cause.TOO_FEW_HIDDEN_UNITS, Remedy.MORE_HIDDEN_UNITS, {"hidden": sizes})
