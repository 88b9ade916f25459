"""Class probabilities from the scores of units that were trained on the logistic loss."""

import numpy as np

from perceptron_tui.core.arrays import Array, FloatArray
from perceptron_tui.core.errors import InputError, Parameter
from perceptron_tui.core.models.activations import compute_sigmoid, compute_softmax
from perceptron_tui.core.models.output_coding import CodingKind, OutputCoding


def compute_probabilities(scores: Array, coding: OutputCoding, class_count: int) -> FloatArray:
    """Map (samples, units) scores to (samples, class_count). A row sums to 1, unless it is multilabel."""
    if not coding.has_probabilities:
        raise InputError(t"this model has no probabilities; train with {Parameter('algorithm', 'logistic')}")
    scores = scores.astype(np.float64)
    if coding.kind is CodingKind.MULTILABEL:
        return compute_sigmoid(scores)
    probabilities = np.zeros((len(scores), class_count))
    if decision_list := coding.decision_list:
        # A unit's class is predicted if that unit is active and no earlier one is.
        remainder = np.ones(len(scores))
        for unit, label in zip(decision_list.unit_order, decision_list.classes[:-1], strict=True):
            probabilities[:, label] += remainder * compute_sigmoid(scores[:, unit])
            remainder *= compute_sigmoid(-scores[:, unit])
        probabilities[:, decision_list.classes[-1]] += remainder
    else:
        # One-vs-rest normalizes the sigmoids, which is the softmax of their logarithms.
        logits = scores if coding.kind is CodingKind.ARGMAX else -np.logaddexp(0, -scores)
        probabilities[:, coding.classes] = compute_softmax(logits)
    return probabilities
