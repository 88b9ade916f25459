"""Ground truth functions: the correct activation of each unit for every binary input."""

from dataclasses import dataclass

import numpy as np

from perceptron_tui.core.arrays import Array, BoolArray


@dataclass(frozen=True)
class BitCountGroundTruth:
    """Unit k is active if the input has more than `cutoffs[k]` ones."""

    cutoffs: tuple[int, ...]

    def compute_activations(self, x: Array) -> BoolArray:
        """Map (samples, features) inputs to (samples, units) activations."""
        one_counts = np.einsum("ij->i", (x != 0).view(np.uint8))
        activations: BoolArray = one_counts > np.array(self.cutoffs, np.uint8)[:, None]
        return activations.T


@dataclass(frozen=True)
class MaskGroundTruth:
    """Unit k is active if all the features listed in `masks[k]` are non-zero."""

    masks: tuple[tuple[int, ...], ...]

    def compute_activations(self, x: Array) -> BoolArray:
        """Map (samples, features) inputs to (samples, units) activations."""
        return np.stack([x[:, list(mask)].all(axis=1) for mask in self.masks], axis=1)


type GroundTruth = BitCountGroundTruth | MaskGroundTruth
