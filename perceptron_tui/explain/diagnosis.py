"""Sentences about why a run did not converge, and what to change."""

from perceptron_tui.core.training.diagnosis import Cause, Diagnosis, Remedy
from perceptron_tui.explain.rows import describe_identical_rows

_CAUSE_TEXTS = {
    Cause.UPDATES_BELOW_PRECISION: "The updates are too small to change such large weights.",
    Cause.UPDATES_IN_LAST_EPOCH: "The samples still caused updates in the last epoch.",
    Cause.NOISY_DATA: "Real data seldom converges, and the weights kept allow for that.",
    Cause.POOR_SCALING: "The samples can be separated, but the features' scales make it slow.",
    Cause.SORTED_BY_CLASS: "The samples can be separated, but sorted by class each epoch undoes the last.",
    Cause.TOO_FEW_EPOCHS: "The samples can be separated, so the run only needs longer.",
    Cause.NARROW_MARGIN: "The samples can be separated, but so narrowly that it would take very many epochs.",
    Cause.BETTER_IN_TRIAL: "Another setting did clearly better on held-out rows in a trial.",
    Cause.GROWING_ERROR: "The squared error is growing, so the rate is too large for this data.",
    Cause.RULE_MAY_NOT_SEPARATE: "The samples can be separated, but this rule has not found such weights.",
    Cause.PENALTY: "The samples can be separated, but the penalty keeps the weights from doing so.",
    Cause.FIXED_BIAS: "No weights fit the samples while the bias is fixed.",
    Cause.NEEDS_CURVE: "No {boundary} separates the classes, but a curve does.",
    Cause.NOT_SEPARABLE: "No {boundary} separates the classes.",
    Cause.UNSUITABLE_RATE: "The rate is too large or too small for this network.",
    Cause.LOCAL_MINIMUM: "The network can fit the samples, but from this start it got stuck.",
    Cause.TOO_FEW_HIDDEN_UNITS: "This network did not fit the samples, and a wider one does.",
}
_REMEDY_TEXTS = {
    Remedy.PERCEPTRON_RULE: "train by the perceptron rule",
    Remedy.NO_PENALTY: "drop the penalty",
    Remedy.START_FROM_ZERO: "start from zero",
    Remedy.AVERAGE_WEIGHTS: "keep the averaged weights",
    Remedy.POCKET_WEIGHTS: "keep the best weights seen",
    Remedy.KERNEL: "try a curved boundary, by a kernel",
    Remedy.STANDARDIZE: "standardise the features",
    Remedy.SHUFFLE: "shuffle the samples",
    Remedy.LEARN_BIAS: "learn the bias",
    Remedy.POLYNOMIAL_FEATURES: "add products and squares of the features",
    Remedy.HIDDEN_LAYER: "add a hidden layer",
    Remedy.AUTOMATIC_RATE: "choose the rate automatically",
    Remedy.NEW_START: "start from other random weights",
    Remedy.MORE_HIDDEN_UNITS: "add hidden units",
}


def describe_cause(diagnosis: Diagnosis) -> str:
    data = diagnosis.run.data
    if diagnosis.cause is Cause.CONFLICTING_DUPLICATES:
        return describe_identical_rows(data.dataset, diagnosis.rows)
    boundary = "straight line" if data.inputs.column_count == 2 else "flat boundary"
    if data.config.polynomial_features:
        boundary = "boundary of this kind"
    return _CAUSE_TEXTS[diagnosis.cause].format(boundary=boundary)


def describe_remedy(diagnosis: Diagnosis) -> str:
    """Return an infinitive phrase, such as `shuffle the samples`, or "" if there is no remedy."""
    if diagnosis.remedy is None:
        return ""
    if diagnosis.remedy is Remedy.MORE_EPOCHS:
        epochs = diagnosis.suggested_change["epochs"]
        return f"allow {int(epochs):,} epochs" if epochs.isdigit() else "allow more epochs"
    return _REMEDY_TEXTS[diagnosis.remedy]
