"""The dual form of a run: w = w0 + Σ α * y * x over the training rows, and the Gram matrix that scores it."""

from fractions import Fraction

import numpy as np

from perceptron_tui.core.arrays import Array, IntArray
from perceptron_tui.core.exact import scale_to_integers, to_python_integers
from perceptron_tui.core.learning.learner import LearnerState
from perceptron_tui.core.matrices import to_dense
from perceptron_tui.core.sparse import SparseMatrix
from perceptron_tui.core.training.run import TrainingRun


def compute_alphas(run: TrainingRun, state: LearnerState, rows: IntArray) -> Array:
    """Return (units, rows): the sum of y * c over each row's updates. It needs a kernel or config.dual."""
    is_positive = run.data.output_coding.expand_targets(run.data.targets[rows])
    coefficients = run.learner.compute_row_coefficients(state)[rows]
    return np.where(is_positive, coefficients, 0 - coefficients).T


def compute_gram_matrix(run: TrainingRun, rows: IntArray, columns: IntArray) -> Array:
    """Return (rows, columns) dot products or kernel values of the learner's inputs, without the bias's 1."""
    config = run.resolved_config
    samples = run.data.x[np.concatenate([rows, columns])]
    if isinstance(samples, SparseMatrix):
        samples = samples.select_columns(samples.used_columns)
    values = to_dense(samples)
    scaled = None if run.data.scaler else scale_to_integers(values)
    if scaled:
        integers, denominator = to_python_integers(scaled[0]), scaled[1]
        products = integers[: len(rows)] @ integers[len(rows) :].T * Fraction(1, denominator**2)
    else:
        products = values[: len(rows)].astype(np.float64) @ values[len(rows) :].T
    if config.uses_kernel and config.kernel_gamma:
        gamma = config.kernel_gamma if scaled else float(config.kernel_gamma)
        products = (1 + gamma * products) ** config.kernel_degree
    return np.asarray(products)
