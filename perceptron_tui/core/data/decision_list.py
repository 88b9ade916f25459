"""A mapping from the activations of binary units to classes."""

from dataclasses import dataclass

import numpy as np

from perceptron_tui.core.arrays import Array, BoolArray


@dataclass(frozen=True)
class DecisionList:
    """The first active unit in `unit_order` determines the class.

    `classes[i]` is the class index of unit `unit_order[i]`. The last entry is the default class.
    """

    unit_names: tuple[str, ...]
    unit_order: tuple[int, ...]
    classes: tuple[int, ...]

    def decode(self, activations: BoolArray) -> Array:
        """Map (samples, units) activations to (samples,) class indices."""
        labels = np.full(len(activations), self.classes[-1], dtype=np.int16)
        for unit, label in zip(self.unit_order[::-1], self.classes[-2::-1], strict=True):
            # Arithmetic is several times as fast as assigning through an unpredictable mask.
            labels += (label - labels) * activations[:, unit]
        return labels

    def encode(self, labels: Array) -> Array:
        """Map (samples,) class indices to (samples, units) targets of 0 and 1.

        A class activates its own unit and every later unit in `unit_order`.
        """
        class_count = max(*self.classes, labels.max(initial=0)) + 1
        targets_by_class = np.zeros((class_count, len(self.unit_names)), dtype=np.uint8)
        for index, label in enumerate(self.classes):
            targets_by_class[label, list(self.unit_order[index:])] = 1
        return targets_by_class.take(labels, axis=0)
