import gzip
import random
import struct

import numpy as np
import pytest

from perceptron_tui.core import limits
from perceptron_tui.core.errors import InputError
from perceptron_tui.formats.to_dataset import load_dataset
from tests.formats.builders import build_idx, build_npy, build_npz, build_xlsx, build_zip

ARFF = """% a comment
@RELATION demo
@attribute 'petal width' REAL
@attribute sky {'very, sunny', rain}
@attribute class {yes,no}
@data
1.5,'very, sunny',no % a remark
?, rain, yes
{0 2, 1 rain}
{}
"""
LIBSVM = "+1 1:0.5 3:2 # a remark\n-1 qid:3 2:-1e1\n+1\n"


SHEET = {"B2": "Title", "B4": "v", "C4": "class", "B5": 1.234, "C5": "u", "B6": "2,5", "C6": "v"}
IMAGES = np.arange(24).reshape(4, 2, 3)


def test_a_workbook_is_read_past_its_cover_and_title(load_content):
    loaded = load_content(build_xlsx({"A1": "Read me"}, SHEET))
    assert (loaded.dataset.x.tolist(), loaded.report.class_counts) == ([[1.234], [2.5]], {"u": 1, "v": 1})


def test_an_error_in_a_workbook_names_the_spreadsheet_row(load_content):
    with pytest.raises(InputError, match='row 7, column "v": "3x"'):
        load_content(build_xlsx(SHEET | {"B7": "3x", "C7": "u", "B8": 4, "C8": "v"}))


def test_arff_is_read_dense_and_sparse(load_content):
    dataset = load_content(ARFF).dataset
    assert dataset.schema.features[1].categories == ("rain", "very, sunny")
    np.testing.assert_array_equal(dataset.x, [[1.5, 1], [np.nan, 0], [2, 0], [0, 1]])
    assert [dataset.schema.classes[label] for label in dataset.labels] == ["no", "yes", "yes", "yes"]


def test_libsvm_fills_in_zeros(load_content):
    loaded = load_content(LIBSVM)
    assert loaded.dataset.x.tolist() == [[0.5, 0, 2], [0, -10, 0], [0, 0, 0]]
    assert loaded.report.class_counts == {"-1": 1, "+1": 2}
    assert load_content("1 0:5 1:6\n2 1:7\n").dataset.schema.feature_names == ("x0", "x1")


def test_an_array_is_a_table_without_a_header(load_content):
    dataset = load_content(build_npy(np.asfortranarray([[0.1, 2, 0], [0.3, 4, 1]], ">f4"))).dataset
    assert (dataset.x.tolist(), dataset.labels.tolist()) == ([[0.1, 2], [0.3, 4]], [0, 1])


def test_record_fields_name_the_columns(load_content):
    records = np.array([(1.5, "u"), (2.5, "v")], [("size", "f8"), ("kind", "U3")])
    assert load_content(build_npy(records)).dataset.schema.feature_names == ("size",)


@pytest.mark.parametrize(
    "arrays",
    [
        {"X": IMAGES, "y": np.array([0, 1, 1, 0])},
        {"arr_0": np.array(["0", "1", "1", "0"]), "arr_1": IMAGES},
        {"x_test": IMAGES[:1], "y_test": [0], "x_train": IMAGES, "y_train": np.eye(2)[[0, 1, 1, 0]]},
    ],
)
def test_an_archive_pairs_samples_with_labels(load_content, arrays):
    dataset = load_content(build_npz(arrays)).dataset
    assert (dataset.schema.shape, dataset.labels.tolist()) == ((2, 3), [0, 1, 1, 0])
    assert dataset.x.ravel().tolist() == list(range(24))


def test_idx_images_take_their_labels_from_a_second_file(load_content, write_file):
    dataset = load_content(
        gzip.compress(build_idx(IMAGES)), labels=write_file(build_idx(np.array([7, 3, 3, 7])), "labels")
    ).dataset
    assert (dataset.schema.shape, dataset.schema.classes, dataset.x[1, 0]) == ((2, 3), ("3", "7"), 6)


def test_text_images_are_as_tall_as_their_labels_imply(load_content, write_file):
    dataset = load_content(
        "  \r\n+#\r\n #\r\n# \r\n  \r\n  \r\n", labels=write_file("0\n1\n", "labels")
    ).dataset
    assert (dataset.schema.shape, dataset.x.tolist()) == ((3, 2), [[0, 0, 1, 1, 0, 1], [1, 0, 0, 0, 0, 0]])


def test_a_zip_of_one_file_is_that_file(load_content):
    assert load_content(build_zip({"a.csv": "1,u\n2,v\n"})).report.row_count == 2


INVALID_FILES = {
    "without labels": build_idx(IMAGES),
    "truncated": build_idx(IMAGES)[:-3],
    "rows is past the limit": struct.pack(">4B3I", 0, 0, 8, 3, 2**32 - 1, 28, 28),
    "features is past the limit": "1 99999999999:1\n",
    "past the limit": build_xlsx({"A1": 1, "XFD1048576": 2}),
    'row 2: "2:x"': "1 1:2\n0 2:x\n",
    "pickled": build_npy(np.array([{}, {}])),
    "complex": build_npy(np.ones((2, 2), complex)),
    'row 2, column "x1": "inf"': build_npy(np.array([[1, 0], [np.inf, 1]])),
    "compressed data is damaged": gzip.compress(b"1,u\n" * 99)[:-12],
    "damaged or has a password": build_xlsx(SHEET)[:-30],
    "saved workspace": build_zip({"workspace.json": "{}", "x.npy": build_npy(IMAGES)}),
    "declared values": ARFF + "1,snow,no\n",
    "@data": "@relation r\n@attribute a real\n",
    "JSON": '[{"a": 1, "b": 2}]',
    "not a known data format": random.Random(0).randbytes(3000),
    "nor text": bytes(3000),
    "characters": gzip.compress(b"1" * 6_000_000),
}


@pytest.mark.parametrize("message", INVALID_FILES)
def test_an_invalid_file_is_rejected_with_its_cause(load_content, message):
    with pytest.raises(InputError, match=message):
        load_content(INVALID_FILES[message])


@pytest.mark.parametrize("compress", [gzip.compress, lambda data: build_zip({"x.npy": data})])
def test_compressed_data_stops_at_the_uncompressed_limit(load_content, monkeypatch, compress):
    monkeypatch.setattr(limits, "MAX_UNCOMPRESSED_BYTES", 10_000)
    with pytest.raises(InputError, match="limit of 10,000 bytes"):
        load_content(compress(b"1,u\n" * 10_000))


def test_a_missing_file_and_a_directory_are_named(tmp_path):
    with pytest.raises(InputError, match="absent: no such file"):
        load_dataset(str(tmp_path / "absent"))
    with pytest.raises(InputError, match="directory"):
        load_dataset(str(tmp_path))


SAMPLES = {
    "csv": b'id,a,"b c",class\n1,1.5,"x, y",u\n2,2,z,v\n3,,z,u\n4,7,z,v\n',
    "arff": ARFF.encode(),
    "libsvm": LIBSVM.encode(),
    "npy": build_npy(np.eye(3)),
    "npz": build_zip({"X.npy": build_npy(IMAGES), "y.npy": build_npy(np.arange(4))}),
    "idx": build_idx(np.eye(3)),
    "xlsx": build_xlsx(SHEET),
    "gzip": gzip.compress(b"1,u\n2,v\n", mtime=0),
    "images": b" #\n+ \n##\n  \n",
}


@pytest.mark.parametrize("format_name", SAMPLES)
def test_a_damaged_file_loads_or_gets_one_printable_line(load_content, format_name):
    rng = random.Random(format_name)
    for _ in range(150):
        data = bytearray(SAMPLES[format_name])
        for _ in range(rng.randint(1, 3)):
            offset = rng.randrange(len(data))
            replacement = rng.choice([rng.randbytes(1), bytes([rng.choice(b'\n,"; 0:{#')])])
            data[offset : offset + rng.choice([0, 1, 1, 1, 4])] = replacement
        try:
            load_content(bytes(data))
        except InputError as error:
            assert "\n" not in str(error) and "\x1b" not in str(error)
