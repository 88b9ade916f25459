import io
from dataclasses import replace

import numpy as np
import pytest

from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.data.schema import Feature, Schema, create_grid_features, create_numbered_features
from perceptron_tui.formats.to_dataset import load_dataset
from perceptron_tui.formats.writers.csv import write_columns, write_rows
from perceptron_tui.formats.writers.tables import export_dataset


def test_text_is_never_a_formula_and_numbers_stay_numbers():
    stream = io.StringIO()
    write_rows(
        stream, [["=1+1", "@a", "-x", "\x1b[2J", "\t=1", "a,b"], ["-1", "+1", -1, 0.3, 2.0, float("nan")]]
    )
    assert stream.getvalue() == "'=1+1,'@a,'-x,\\x1b[2J,\\t=1,\"a,b\"\n-1,+1,-1,0.3,2,\n"


LABELS = np.int16([0, 1, 0])
BYTES = np.uint8([[0, 1, 1, 0], [1, 0, 1, 1], [1, 1, 0, 0]])
DATASETS = {
    "names that need escaping": Dataset(
        Schema((Feature("=1+1"), Feature("[/b]", ("'=x", "-", 'a,"b"'))), ("+", "@é"), label_name="-y"),
        np.array([[0.1, 0], [np.nan, 1], [-1e-20, 2]]),
        LABELS,
    ),
    "a feature named like a label": Dataset(
        Schema((Feature("class"), Feature("b")), ("-1", "+1"), label_name="island"), BYTES[:, :2], LABELS
    ),
    "a grid with outputs": Dataset(
        Schema(create_grid_features(2, 2), ("left", "right"), "outputs", True, (2, 2)), BYTES, BYTES[:, :2]
    ),
    "bytes": Dataset(Schema(create_numbered_features(4), ("a", "b")), BYTES * np.uint8(255), LABELS),
}


@pytest.mark.parametrize("name", DATASETS)
def test_an_export_reads_back_as_it_was(tmp_path, name):
    before = DATASETS[name]
    export_dataset(before, tmp_path / "out.csv")
    after = load_dataset(str(tmp_path / "out.csv")).dataset
    assert replace(after.schema, source_columns=()) == before.schema
    np.testing.assert_array_equal(after.x, before.x)
    np.testing.assert_array_equal(after.labels, before.labels)


def test_columns_are_written_as_the_same_text_as_rows():
    rng = np.random.RandomState(0)
    edges = [0.0, -0.0, 1e-4, 9.9e-5, 1e15, 1e15 - 1, 1e16, 5e-324, 10.0, 100.05, np.nan, np.inf, -np.inf]
    numbers = [*edges, *(rng.randn(3_000) * 10.0 ** rng.randint(-20, 20, 3_000)), *rng.randn(500).round(2)]
    texts = rng.choice(["", "a", "a,b", '"', "=1+1", "a\nb", " a", "-1"], len(numbers)).tolist()
    columns = [range(len(numbers)), list(map(float, numbers)), texts]
    actual, expected = io.StringIO(), io.StringIO()
    write_columns(actual, columns)
    write_rows(expected, zip(*columns, strict=True))
    assert actual.getvalue() == expected.getvalue()
