"""The automatic learning rate of each update rule, from the size of its inputs."""

import math
from fractions import Fraction

import numpy as np

from perceptron_tui.core.arrays import FloatArray
from perceptron_tui.core.enums import Algorithm, Preset
from perceptron_tui.core.learning.kernel import choose_gamma
from perceptron_tui.core.matrices import compute_squared_norms
from perceptron_tui.core.training.learner_factory import compute_sample_weights
from perceptron_tui.core.training.prepared_data import PreparedData

# An update changes its own sample's score by rate * error * x·x. These are rate * x·x for a typical sample.
_GAINS = {Algorithm.DELTA: 0.3, Algorithm.PASSIVE_AGGRESSIVE: 2.0, Algorithm.LOGISTIC: 4.0}
# The largest rate * (curvature of a batch's squared error) that does not overshoot the minimum by much.
_BATCH_GAINS = {Algorithm.DELTA: 1.0, Algorithm.PASSIVE_AGGRESSIVE: 4.0, Algorithm.LOGISTIC: 8.0}
_MAX_TEXTBOOK_DELTA_RATE = Fraction(1, 10)
_MIN_RATE = 1e-300
_MAX_MEASURED_VALUES = 2_000_000
_POWER_ITERATION_COUNT = 10


@np.errstate(over="ignore", invalid="ignore")
def choose_learning_rate(data: PreparedData) -> Fraction:
    """Return a rate with one significant digit. On the textbook preset it is a power of ten."""
    config, rows = data.config, data.train_rows
    is_textbook = config.preset is Preset.TEXTBOOK
    if config.algorithm not in _GAINS or (is_textbook and config.algorithm is not Algorithm.DELTA):
        return Fraction(1)
    sample_weights = compute_sample_weights(data)
    row_weights = np.ones(len(rows)) if sample_weights is None else sample_weights[rows]
    squared_norms = _compute_squared_norms(data) * row_weights
    batch_size = config.get_batch_size(len(rows))
    # Up to this rate, no update of the delta rule overshoots its own sample's target, so none diverges.
    stable_rate = max(_MIN_RATE, 1 / squared_norms.max())
    if is_textbook:
        return min(_MAX_TEXTBOOK_DELTA_RATE, Fraction(10) ** math.floor(math.log10(stable_rate / batch_size)))
    rate = _GAINS[config.algorithm] / float(squared_norms.mean())
    if config.algorithm is Algorithm.DELTA:
        rate = min(rate, stable_rate)
    if batch_size > 1:
        rate = min(
            rate, _BATCH_GAINS[config.algorithm] / (batch_size * _estimate_curvature(data, row_weights))
        )
    return Fraction(f"{max(_MIN_RATE, rate):.0e}")


def _compute_squared_norms(data: PreparedData) -> FloatArray:
    """Return each training row's x·x with the bias's 1, or its kernel value with itself."""
    config, squared_norms = data.config, compute_squared_norms(data.x)[data.train_rows]
    if not config.uses_kernel:
        return squared_norms + 1
    gamma = config.kernel_gamma or choose_gamma(squared_norms)
    return (1 + float(gamma) * squared_norms) ** config.kernel_degree


def _estimate_curvature(data: PreparedData, row_weights: FloatArray) -> float:
    """Return the largest eigenvalue of the weighted mean of x xᵀ, with the bias's 1, by power iteration."""
    stride = math.ceil(data.x.size / _MAX_MEASURED_VALUES) or 1
    x, weights = data.x[data.train_rows[::stride]].astype(np.float64), row_weights[::stride]
    # The iteration is on the Gram matrix, which has the same eigenvalues.
    vector, eigenvalue = np.random.RandomState(0).uniform(size=len(x)), 1.0
    for _ in range(_POWER_ITERATION_COUNT):
        vector /= np.linalg.norm(vector)
        vector = weights * (x @ (vector @ x) + vector.sum()) / len(x)
        eigenvalue = float(np.linalg.norm(vector))
    return eigenvalue
