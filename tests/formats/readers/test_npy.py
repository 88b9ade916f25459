import numpy as np
import pytest

from tests.formats.builders import CASES_DIRECTORY, build_npy, build_npz

ONE_HOT = np.eye(3)[[0, 1, 2, 0]]
MEASUREMENTS = np.array([[0.5], [1.5], [2.5], [3.5]])


@pytest.mark.parametrize(
    ("name", "feature_names"), [("npy-v3.npy", ("длина",)), ("npy-record-subarray.npy", ("a[0]", "a[1]"))]
)
def test_records_have_the_values_that_numpy_loads(load_case, name, feature_names):
    records = np.load(CASES_DIRECTORY / name)
    dataset = load_case(name).dataset
    assert dataset.schema.feature_names == feature_names
    assert dataset.x.tolist() == records[records.dtype.names[0]].reshape(4, -1).tolist()
    assert dataset.labels.tolist() == records["class"].tolist()


def test_nested_records_are_flattened(load_content):
    dtype = [("size", [("width", "f4"), ("height", "i2")]), ("class", "S1")]
    dataset = load_content(build_npy(np.array([((0.1, 2), b"u"), ((0.3, 4), b"v")], dtype))).dataset
    assert dataset.schema.feature_names == ("size.width", "size.height")
    assert dataset.x.tolist() == [[0.1, 2], [0.3, 4]]


def test_positional_one_hot_labels_are_not_taken_for_samples(load_case):
    dataset = load_case("npz-positional-onehot.npz").dataset
    assert (dataset.x.tolist(), dataset.labels.tolist()) == ([[0, 1], [1, 0], [1, 1], [0, 0]], [0, 1, 2, 0])


@pytest.mark.parametrize(
    "arrays",
    [
        {"arr_0": MEASUREMENTS, "arr_1": ONE_HOT},
        {"arr_0": ONE_HOT, "arr_1": MEASUREMENTS},
        {"answers": [0, 1, 2, 0], "X": MEASUREMENTS},
    ],
)
def test_the_labels_of_an_archive_are_found_in_either_order(load_content, arrays):
    dataset = load_content(build_npz(arrays)).dataset
    assert (dataset.x.tolist(), dataset.labels.tolist()) == (MEASUREMENTS.tolist(), [0, 1, 2, 0])
