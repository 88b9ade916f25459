"""Seeded generators of labelled points in the plane."""

from collections.abc import Callable
from enum import StrEnum

import numpy as np
lazy from numpy.random import RandomState

from perceptron_tui.core import limits
from perceptron_tui.core.arrays import FloatArray, IntArray, downcast_array
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.data.schema import Schema, create_numbered_features
from perceptron_tui.core.errors import InputError

# Noise is clipped at this many standard deviations, so that a small noise level never closes a gap.
_MAX_NOISE_DEVIATIONS = 2.5
_MAX_NOISE_STD = 0.8


class PointCloudKind(StrEnum):
    SEPARABLE = "separable"
    BLOBS = "blobs"
    XOR = "xor"
    CIRCLES = "circles"
    MOONS = "moons"
    SPIRAL = "spiral"


def _to_cartesian(radius: FloatArray | float, angle: FloatArray) -> FloatArray:
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def _sample_disc(count: int, radius: float, random_state: RandomState) -> FloatArray:
    return _to_cartesian(
        radius * np.sqrt(random_state.rand(count)), random_state.uniform(0, 2 * np.pi, count)
    )


def _sample_separable(labels: IntArray, random_state: RandomState) -> FloatArray:
    count = len(labels)
    angle = np.full(count, random_state.uniform(0, 2 * np.pi))
    normal_offset = random_state.uniform(-0.5, 0.5) + (2 * labels - 1) * random_state.uniform(
        0.45, 1.8, count
    )
    tangent_offset = random_state.uniform(-2, 2, count)
    return _to_cartesian(normal_offset, angle) + _to_cartesian(tangent_offset, angle + np.pi / 2)


def _sample_blobs(labels: IntArray, random_state: RandomState) -> FloatArray:
    centres = _to_cartesian(1.8, 2 * np.pi * (random_state.rand() + labels / 3))
    return centres + _sample_disc(len(labels), 1.0, random_state)


def _sample_xor(labels: IntArray, random_state: RandomState) -> FloatArray:
    x_signs = 1 - 2 * (np.arange(len(labels)) // 2 % 2)
    corners = np.column_stack([x_signs, x_signs * (1 - 2 * labels)])
    return np.asarray(1.5 * corners + _sample_disc(len(labels), 1.0, random_state))


def _sample_circles(labels: IntArray, random_state: RandomState) -> FloatArray:
    count = len(labels)
    ring = _to_cartesian(random_state.uniform(2.1, 2.7, count), random_state.uniform(0, 2 * np.pi, count))
    return np.where(labels[:, None] == 1, _sample_disc(count, 1.1, random_state), ring)


def _sample_moons(labels: IntArray, random_state: RandomState) -> FloatArray:
    count = len(labels)
    arc = _to_cartesian(random_state.uniform(1.65, 1.95, count), random_state.uniform(0, np.pi, count))
    return np.asarray((1 - 2 * labels)[:, None] * (arc - [0.9, 0.45]))


def _sample_spiral(labels: IntArray, random_state: RandomState) -> FloatArray:
    """Each arm makes one and a quarter turns. The square root spaces the points evenly along it."""
    progress = np.sqrt(random_state.uniform(0.02, 1, len(labels)))
    radius = 3 * progress + random_state.uniform(-0.1, 0.1, len(labels))
    return _to_cartesian(radius, np.pi * (2.5 * progress + labels))


# The class count of each kind, and the function that maps labels to noise-free points.
_SAMPLERS: dict[PointCloudKind, tuple[int, Callable[[IntArray, RandomState], FloatArray]]] = {
    PointCloudKind.SEPARABLE: (2, _sample_separable),
    PointCloudKind.BLOBS: (3, _sample_blobs),
    PointCloudKind.XOR: (2, _sample_xor),
    PointCloudKind.CIRCLES: (2, _sample_circles),
    PointCloudKind.MOONS: (2, _sample_moons),
    PointCloudKind.SPIRAL: (2, _sample_spiral),
}


def generate_point_cloud(kind: PointCloudKind, sample_count: int, noise: float, seed: int) -> Dataset:
    """Return points rounded to two decimals, in balanced classes. noise is from 0 (a clear gap) to 1."""
    class_count, sample_points = _SAMPLERS[kind]
    if not class_count <= sample_count <= limits.MAX_ROWS:
        raise InputError(f"the size of {kind} must be from {class_count} to {limits.MAX_ROWS:,}")
    if not 0 <= noise <= 1:
        raise InputError("the noise must be from 0 to 1")
    if not 0 <= seed <= limits.MAX_SEED:
        raise InputError(f"the seed must be from 0 to {limits.MAX_SEED:,}")
    random_state = RandomState(seed)
    labels = np.arange(sample_count) % class_count
    points = sample_points(labels, random_state)
    jitter = random_state.standard_normal((sample_count, 2))
    jitter /= np.maximum(1, np.linalg.norm(jitter, axis=1, keepdims=True) / _MAX_NOISE_DEVIATIONS)
    # Adding 0.0 turns the -0.0 that rounding produces into 0.0.
    x = np.round(points + float(noise) * _MAX_NOISE_STD * jitter, 2) + 0.0
    order = random_state.permutation(sample_count)
    schema = Schema(create_numbered_features(2), tuple(str(label) for label in range(class_count)))
    return Dataset(schema, downcast_array(x[order]), labels[order].astype(np.int16))
