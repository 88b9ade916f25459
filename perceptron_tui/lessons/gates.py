"""Logic gates as truth tables."""

from enum import StrEnum
from itertools import product

import numpy as np

from perceptron_tui.core.arrays import Array
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.data.schema import Schema, create_numbered_features


class Gate(StrEnum):
    OR = "or"
    AND = "and"
    NAND = "nand"
    NOR = "nor"
    XOR = "xor"
    XNOR = "xnor"


_INVERTED_GATES = {Gate.NAND: Gate.AND, Gate.NOR: Gate.OR, Gate.XNOR: Gate.XOR}


def _compute_outputs(gate: Gate, x: Array) -> Array:
    outputs = {Gate.AND: x.all(axis=1), Gate.OR: x.any(axis=1), Gate.XOR: x.sum(axis=1) % 2 == 1}
    return np.asarray(~outputs[_INVERTED_GATES[gate]] if gate in _INVERTED_GATES else outputs[gate])


def build_truth_table(gate: Gate, input_count: int = 2) -> Dataset:
    """Return the gate's rows in binary counting order: 00, 01, 10, 11."""
    x = np.array(list(product((0, 1), repeat=input_count)), dtype=np.uint8)
    schema = Schema(create_numbered_features(input_count), ("0", "1"), label_name="output")
    return Dataset(schema, x, _compute_outputs(gate, x).astype(np.int16))


def is_gate(dataset: Dataset, gate: Gate) -> bool:
    """Return whether the dataset is the gate's complete truth table, in any order."""
    return dataset.is_truth_table() and np.array_equal(
        dataset.labels, _compute_outputs(gate, np.asarray(dataset.x))
    )
