import numpy as np
import pytest

from perceptron_tui.core.data.point_clouds import PointCloudKind, generate_point_cloud
from perceptron_tui.core.enums import UpdateCondition
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.separability.check import SeparabilityProblem, check_separability


def does_converge(x, labels, epochs):
    """Whether a textbook argmax perceptron gets through an epoch with no mistake."""
    x = np.column_stack([x, np.ones(len(x))])
    weights = np.zeros((labels.max() + 1, x.shape[1]))
    for _ in range(epochs):
        clean = True
        for sample, label in zip(x, labels, strict=True):
            if (prediction := (weights @ sample).argmax()) != label:
                weights[label] += sample
                weights[prediction] -= sample
                clean = False
        if clean:
            return True
    return False


def is_separable(dataset):
    return check_separability(
        SeparabilityProblem(dataset.x, dataset.schema.classes, dataset.labels, UpdateCondition.GT, None)
    ).separable


@pytest.mark.parametrize("kind", PointCloudKind)
def test_points_are_balanced_mixed_and_readable(kind):
    dataset = generate_point_cloud(kind, 120, 0.1, 3)
    assert dataset.schema.feature_names == ("x1", "x2")
    assert dataset.schema.classes == (("0", "1", "2") if kind == "blobs" else ("0", "1"))
    assert np.ptp(dataset.compute_class_counts()) == 0
    assert np.count_nonzero(np.diff(dataset.labels)) > 30
    assert np.abs(dataset.x).max() < 3.3
    assert all(len(repr(value).partition(".")[2]) <= 2 for value in dataset.x.ravel().tolist())


@pytest.mark.parametrize("kind", PointCloudKind)
def test_the_seed_determines_the_points(kind):
    first, repeated, other = (generate_point_cloud(kind, 30, 0.5, seed) for seed in (1, 1, 2))
    assert np.array_equal(first.x, repeated.x) and np.array_equal(first.labels, repeated.labels)
    assert not np.array_equal(first.x, other.x)


@pytest.mark.parametrize("noise", [0, 0.1])
@pytest.mark.parametrize("kind", ["separable", "blobs"])
def test_linear_kinds_converge_quickly(kind, noise):
    for seed in range(10):
        dataset = generate_point_cloud(kind, 100, noise, seed)
        assert does_converge(dataset.x, dataset.labels, 12)


@pytest.mark.parametrize("noise", [0, 0.1])
@pytest.mark.parametrize("kind", ["xor", "circles"])
def test_curved_kinds_need_products_and_squares(kind, noise):
    for seed in range(10):
        dataset = generate_point_cloud(kind, 100, noise, seed)
        assert is_separable(dataset) is False
        added = np.column_stack([dataset.x, dataset.x**2, dataset.x.prod(axis=1)])
        assert does_converge(added, dataset.labels, 36)


def test_no_line_separates_the_moons():
    assert is_separable(generate_point_cloud("moons", 100, 0, 0)) is False


@pytest.mark.parametrize("kind", ["separable", "blobs"])
def test_full_noise_makes_the_classes_overlap(kind):
    assert is_separable(generate_point_cloud(kind, 200, 1, 0)) is False


@pytest.mark.parametrize(
    ("arguments", "word"),
    [
        (("blobs", 2, 0, 0), "size"),
        (("xor", 10**9, 0, 0), "size"),
        (("xor", 10, 1.5, 0), "noise"),
        (("xor", 10, float("nan"), 0), "noise"),
        (("xor", 10, 0, -1), "seed"),
    ],
)
def test_a_bad_request_names_what_is_wrong(arguments, word):
    with pytest.raises(InputError, match=word):
        generate_point_cloud(*arguments)
