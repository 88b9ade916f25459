"""Feature importance that does not depend on the units of the data."""

import numpy as np

from perceptron_tui.core.arrays import FloatArray
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.matrices import Matrix, compute_column_moments, get_mean_row_length, select_columns
from perceptron_tui.core.models.model import Model, ModelKind
from perceptron_tui.core.preprocessing.one_hot import OneHotEncoder
from perceptron_tui.core.preprocessing.polynomial import PolynomialFeatures
from perceptron_tui.core.preprocessing.selection import ColumnSelector

# In the other kinds, no weight says how much an input changes a score.
IMPORTANCE_MODEL_KINDS = {ModelKind.LINEAR, ModelKind.VOTED}
_MAX_SAMPLED_CELLS = 2_000_000
_MIN_SAMPLED_ROWS = 100


def compute_input_deviations(model: Model, dataset: Dataset) -> FloatArray:
    """Return the (inputs,) standard deviations over the dataset, or over an even sample of a large one.

    A weight times its input's deviation is the standardized weight.
    """
    x = _sample_rows(model, dataset)
    if not len(x):
        return np.ones(len(model.input_names))
    with np.errstate(all="ignore"):
        return np.nan_to_num(compute_column_moments(model.pipeline.transform(x))[1])


def compute_feature_importances(model: Model, dataset: Dataset) -> FloatArray:
    """Return (features,) fractions that sum to 1, or zeros, for a model among IMPORTANCE_MODEL_KINDS.

    A fraction is proportional to the standard deviation of what the feature adds to a score, in the unit
    where that is largest: the size of the standardized weight, for a number. A product counts for both its
    factors.
    """
    encoder, weights = model.pipeline.get_step(OneHotEncoder), model.input_weights
    sources = encoder.source_columns
    with np.errstate(over="ignore"):
        input_variances = (weights * compute_input_deviations(model, dataset)) ** 2
    variances = np.zeros((len(weights), len(encoder.features)))
    variances[:, sources] = input_variances[:, : len(sources)]
    if encoder.coded_features:
        inputs = model.pipeline.transform(_sample_rows(model, dataset))
        for index in encoder.coded_features:
            columns = np.flatnonzero(sources == index)
            variances[:, index] = (select_columns(inputs, columns) @ weights[:, columns].T).var(axis=0)
    if products := model.pipeline.find_step(PolynomialFeatures):
        for column, pair in enumerate(products.pairs, len(sources)):
            variances[:, np.unique(sources[list(pair)])] += input_variances[:, [column]]
    deviations = np.sqrt(variances.max(axis=0, keepdims=True))
    if selector := model.pipeline.find_step(ColumnSelector):
        deviations = selector.expand_columns(deviations, len(dataset.schema.features))
    total = deviations.sum()
    return np.asarray(deviations[0] / total) if 0 < total < np.inf else np.zeros(deviations.shape[1])


def _sample_rows(model: Model, dataset: Dataset) -> Matrix:
    row_length = get_mean_row_length(model.pipeline.transform(dataset.x[:_MIN_SAMPLED_ROWS]))
    max_rows = max(_MIN_SAMPLED_ROWS, _MAX_SAMPLED_CELLS // row_length)
    return dataset.x[:: max(1, len(dataset) // max_rows)]
