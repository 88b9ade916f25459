"""The automatic settings that depend on the preprocessed data: the rate, the margin and the class weights."""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from perceptron_tui.core.enums import ClassWeight, UpdateCondition
from perceptron_tui.core.learning.backend import Compiler
from perceptron_tui.core.matrices import compute_squared_norms
from perceptron_tui.core.training.learner_factory import create_learner
from perceptron_tui.core.training.prepared_data import PreparedData
from perceptron_tui.core.training.rule_rates import choose_learning_rate

# The automatic margin is this multiple of the change in a typical sample's score that its own update makes.
MARGIN_FACTOR = 0.5
# Texts and sparse rows are nearly orthogonal, so a few updates would satisfy the smaller margin.
SPARSE_MARGIN_FACTOR = 2
TEXT_MARGIN_FACTOR = 4
_MAX_NORM_SAMPLE_ROWS = 2000
_MARGIN_DIGITS = 2
# A class is rare below this fraction of the rows, and ignored below this recall.
_MAX_RARE_FRACTION = 0.2
_MAX_IGNORED_RECALL = 0.15
_MAX_PILOT_ROWS = 20_000
_MAX_PILOT_EPOCHS = 20


def tune_data(data: PreparedData, compiler: Compiler) -> PreparedData:
    """Return data with no automatic value left in its config."""
    has_automatic_rate = not data.config.learning_rate
    if has_automatic_rate:
        data = _tune_rate(data)
    if data.config.update_condition is UpdateCondition.AUTO:
        config = replace(data.config, update_condition=UpdateCondition.MARGIN, margin=_compute_margin(data))
        data = replace(data, config=config)
    if data.config.class_weight is ClassWeight.AUTO:
        class_weight = ClassWeight.BALANCED if _ignores_rare_class(data, compiler) else ClassWeight.NONE
        data = replace(data, config=replace(data.config, class_weight=class_weight))
        if has_automatic_rate and class_weight is ClassWeight.BALANCED:
            data = _tune_rate(data)
    return data


def _tune_rate(data: PreparedData) -> PreparedData:
    return replace(data, config=replace(data.config, learning_rate=choose_learning_rate(data)))


def _compute_margin(data: PreparedData) -> Fraction:
    x = data.x[data.train_rows[:: max(1, len(data.train_rows) // _MAX_NORM_SAMPLE_ROWS)]]
    with np.errstate(over="ignore"):
        mean_squared_norm = float(compute_squared_norms(x).mean())
    if not np.isfinite(mean_squared_norm):
        return Fraction(0)
    factor = SPARSE_MARGIN_FACTOR if data.dataset.is_sparse else MARGIN_FACTOR
    if data.dataset.schema.text_indices:
        factor = TEXT_MARGIN_FACTOR
    # Rounding keeps the margin readable, and independent of the order of summation.
    return Fraction(f"{factor * mean_squared_norm:.{_MARGIN_DIGITS}g}") * data.config.effective_learning_rate


def _ignores_rare_class(data: PreparedData, compiler: Compiler) -> bool:
    """Train an unweighted pilot model on two classes, and test its recall of the rare one."""
    if data.dataset.schema.is_multilabel or data.output_coding.unit_count != 1:
        return False
    rows = data.train_rows
    if len(rows) > _MAX_PILOT_ROWS:
        rows = np.sort(np.random.RandomState(0).choice(rows, _MAX_PILOT_ROWS, replace=False))
    labels = data.dataset.labels[rows]
    classes, counts = np.unique(labels, return_counts=True)
    if len(classes) < 2 or counts.min() >= _MAX_RARE_FRACTION * len(rows):
        return False
    config = replace(
        data.config, class_weight=ClassWeight.NONE, max_epochs=min(data.config.max_epochs, _MAX_PILOT_EPOCHS)
    )
    learner = create_learner(replace(data, config=config, train_rows=rows), compiler)
    state, stop_step = learner.create_state(), config.max_epochs * len(rows)
    while state.step_count < stop_step:
        state, _ = learner.train_until(state, stop_step)
    rare_class = classes[counts.argmin()]
    model = learner.build_model(state, averaged=learner.hyperparameters.track_average)
    y_pred = model.predict(data.x[rows[labels == rare_class]])
    return bool(np.mean(y_pred == rare_class) < _MAX_IGNORED_RECALL)
