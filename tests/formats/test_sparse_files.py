import bz2
import io
import lzma

import numpy as np
import pytest
import scipy.sparse

from perceptron_tui.core.errors import InputError
from perceptron_tui.formats.align import load_with_schema, parse_rows
from perceptron_tui.formats.readers import libsvm
from perceptron_tui.formats.typed_input import format_sparse_sample, parse_sample
from perceptron_tui.formats.writers.tables import export_dataset

WIDE_LIBSVM = "1 5:1 47000:0.5\n-1 30000:2 9:1\n1\n-1 9:1\n"
WIDE_VALUES = [{"x5": 1, "x47000": 0.5}, {"x9": 1, "x30000": 2}, {}, {"x9": 1}]
WORD_ATTRIBUTES = "".join(f"@attribute w{index} numeric\n" for index in range(20_000))
ARFF_HEADER = f"@relation r\n@attribute topic {{a,b}}\n{WORD_ATTRIBUTES}@attribute size {{small,large}}\n"


def list_values(schema, x):
    names = schema.feature_names
    return [{names[index]: row[index] for index in np.flatnonzero(row)} for row in x]


def build_npz(matrix, **extra_arrays):
    buffer = io.BytesIO()
    scipy.sparse.save_npz(buffer, matrix)
    arrays = dict(np.load(io.BytesIO(buffer.getvalue()))) | extra_arrays
    buffer = io.BytesIO()
    np.savez(buffer, **arrays)
    return buffer.getvalue()


@pytest.mark.parametrize("compress", [bytes, bz2.compress, lzma.compress])
def test_a_wide_libsvm_file_stores_only_its_values(load_content, compress):
    dataset = load_content(compress(WIDE_LIBSVM.encode())).dataset
    assert (dataset.x.shape, dataset.x.size) == ((4, 47_000), 5)
    assert list_values(dataset.schema, dataset.x) == WIDE_VALUES
    assert dataset.schema.format_labels(dataset.labels) == ["1", "-1", "1", "-1"]


def test_bzip2_of_any_block_size_opens(load_case):
    assert load_case("svm-level1.bz2").dataset.x.tolist() == [[1, 2, 1], [-1, -2, 0], [2, 0, 1], [0, -1, 0]]


@pytest.mark.parametrize(
    "line", ["1 7:2", "1 7:2 ", "1 7:2  ", " 1 7:2", "1  7:2", "1\t7:2 # note", "1 qid:3 7:2", "\n1 7:2.0e0 "]
)
def test_large_libsvm_files_are_parsed_alike_whatever_their_spacing(load_content, monkeypatch, line):
    monkeypatch.setattr(libsvm, "_MIN_POLARS_BYTES", 0)
    monkeypatch.setattr(libsvm, "_BLOCK_BYTES", 20)
    dataset = load_content(f"{line}\n{WIDE_LIBSVM}").dataset
    assert list_values(dataset.schema, dataset.x) == [{"x7": 2}, *WIDE_VALUES]


@pytest.mark.parametrize("pair", ["7:nan", "7:", "7:1:2", "-7:1", "7", ":", "7:1 7:2"])
def test_an_invalid_pair_in_a_large_file_is_reported_with_its_row(load_content, monkeypatch, pair):
    monkeypatch.setattr(libsvm, "_MIN_POLARS_BYTES", 0)
    monkeypatch.setattr(libsvm, "_BLOCK_BYTES", 20)
    with pytest.raises(InputError, match="row 5: "):
        load_content(f"{WIDE_LIBSVM}1 2:1 {pair}\n{WIDE_LIBSVM}")


def test_a_large_file_cannot_split_a_row_with_an_index_past_the_limit(load_content, monkeypatch):
    monkeypatch.setattr(libsvm, "_MIN_POLARS_BYTES", 0)
    monkeypatch.setattr(libsvm, "_BLOCK_BYTES", 20)
    with pytest.raises(InputError, match="past the limit"):
        load_content(f"1 2:1 {2**32 - 1}:0 3:1\n{WIDE_LIBSVM}")


def test_column_options_apply_to_sparse_columns(load_content):
    dataset = load_content(WIDE_LIBSVM, exclude=("x5", "10"), classes=("1", "-1")).dataset
    assert list_values(dataset.schema, dataset.x) == [{"x47000": 0.5}, {"x30000": 2}, {}, {}]
    assert [feature.name for feature in dataset.unused_features] == ["x5", "x9"]
    assert load_content(WIDE_LIBSVM, features=("x9", "x5")).dataset.x[:2].tolist() == [[0, 1], [1, 0]]


def test_sparse_arff_keeps_names_categories_and_missing_values(load_content, write_file):
    rows = "@data\n{0 b, 3 2.5, 20001 large}\n{1 1, 7 ?}\n{0 b}\n"
    dataset = load_content(ARFF_HEADER + rows, label=("topic",)).dataset
    assert dataset.x.size == 5
    assert dataset.schema.format_labels(dataset.labels) == ["b", "a", "b"]
    assert dataset.schema.features[-1].categories == ("large", "small")
    assert list_values(dataset.schema, dataset.x[[0, 2]]) == [{"w2": 2.5}, {"size": 1}]
    assert np.isnan(dataset.x[1, 6])
    aligned = load_with_schema(write_file(ARFF_HEADER + "@data\n{0 b, 2 4}\n", "test"), dataset.schema)
    assert (list_values(aligned.schema, aligned.x), aligned.labels.tolist()) == ([{"w1": 4, "size": 1}], [1])


@pytest.mark.parametrize("matrix_format", ["csr", "csc", "coo"])
def test_a_scipy_matrix_opens_with_labels_inside_or_beside_it(load_content, write_file, matrix_format):
    matrix = scipy.sparse.coo_array(([1, 2.5], ([0, 2], [4, 46_999]))).asformat(matrix_format)
    inside = load_content(build_npz(matrix, y=np.array([0, 1, 1]))).dataset
    with_label_file = load_content(build_npz(matrix), labels=write_file("0\n1\n1\n", "labels")).dataset
    for dataset in (inside, with_label_file):
        assert list_values(dataset.schema, dataset.x) == [{"x5": 1}, {}, {"x47000": 2.5}]
        assert dataset.labels.tolist() == [0, 1, 1]


WIDE_MATRIX = scipy.sparse.csr_array(([1.0], ([1], [46_999])))
INVALID_CONTENTS = {
    "10,000,001 features is past the limit of 10,000,000": "1 10000001:1\n0 1:1\n",
    "rows is past the limit": build_npz(WIDE_MATRIX.tocoo(), shape=np.array([10**12, 47_000])),
    "not a valid two-dimensional SciPy": build_npz(WIDE_MATRIX, indices=np.array([10**6])),
    "has no labels": build_npz(WIDE_MATRIX),
    "infinite": build_npz(WIDE_MATRIX * np.inf),
    'row 20005, column "w2": "x" is not a number': ARFF_HEADER + "@data\n{3 x}\n",
    "damaged or truncated": bz2.compress(b"1 1:1\n" * 99)[:20] + bytes(40),
    "compressed data is damaged": lzma.compress(b"1 1:1\n" * 99)[:30] + bytes(40),
}


@pytest.mark.parametrize("message", INVALID_CONTENTS)
def test_an_invalid_sparse_file_is_rejected_with_its_cause(load_content, message):
    with pytest.raises(InputError, match=message):
        load_content(INVALID_CONTENTS[message])


def test_later_rows_are_matched_by_index(load_content, write_file):
    schema = load_content(WIDE_LIBSVM).dataset.schema
    rows = load_with_schema(write_file("-1 0:7 9:3 50000:1\n", "test"), schema)
    assert list_values(schema, rows.x) == [{"x9": 3}]
    assert rows.notes == ("left out 2 features that the model does not have",)
    assert list_values(schema, parse_rows("1 6:2", schema).x) == [{"x6": 2}]
    assert format_sparse_sample(parse_sample("x47000:0.5 6:2 99999:1", schema), schema) == "6:2 47000:0.5"
    with pytest.raises(InputError, match="sparse format"):
        load_with_schema(write_file("a,b\n1,2\n", "table"), schema)


def test_sparse_data_exports_as_libsvm_but_not_as_a_huge_table(load_content, tmp_path):
    dataset = load_content(WIDE_LIBSVM, classes=("1",)).dataset
    export_dataset(dataset, tmp_path / "out.svm")
    assert (tmp_path / "out.svm").read_text() == "1 5:1 47000:0.5\n-1 9:1 30000:2\n1\n-1 9:1\n"
    with pytest.raises(InputError, match=r"export this sparse data to a \.svm file"):
        export_dataset(dataset, tmp_path / "out.csv")
