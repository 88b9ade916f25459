"""Parquet, Arrow and JSON Lines."""

import datetime
import gzip
import json

import numpy as np
import polars as pl
import pytest

from perceptron_tui.core.errors import InputError
from perceptron_tui.formats.to_dataset import load_dataset
from perceptron_tui.formats.writers.tables import export_dataset
from tests.cli.runner import run_cli, run_cli_json

FRAME = pl.DataFrame(
    {
        "size": [1.5, None, 8.25, 9.0, 0.5, 7.0],
        "colour": ["red", "green", "green", None, "red", "green"],
        "class": ["berry", "berry", "melon", "melon", "berry", "melon"],
    }
)
WRITERS = {
    "parquet": FRAME.write_parquet,
    "arrow": FRAME.write_ipc,
    "arrows": FRAME.write_ipc_stream,
    "jsonl": FRAME.write_ndjson,
}


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_typed_file_trains_and_predicts_as_its_csv_does(tmp_path, suffix):
    path, csv_path = tmp_path / f"fruit.{suffix}", tmp_path / "fruit.csv"
    WRITERS[suffix](path)
    FRAME.write_csv(csv_path)
    assert run_cli_json("train {0}", path)["units"] == run_cli_json("train {0}", csv_path)["units"]
    path.write_bytes(gzip.compress(path.read_bytes()))
    expected = run_cli("predict {0} --file {0}", csv_path).stdout
    assert run_cli("predict {0} --file {1}", csv_path, path).stdout == expected


def test_declared_types_are_respected(tmp_path):
    pl.DataFrame(
        {
            "code": ["1", "2", "1", "NA"],
            "grade": pl.Series(["10", "20", "10", "20"], dtype=pl.Categorical),
            "day": [datetime.date(2024, 1, day) for day in range(1, 5)],
            "ratio": pl.Series([0.1, 0.2, 0.3, float("nan")], dtype=pl.Float32),
            "vector": [[1, 2], [3, 4], [5, 7], [7, 9]],
            "point": [{"x": value} for value in (4, 2, 3, 1)],
            "tags": [["a"], [], ["b", "c"], None],
            "class": [True, False, True, False],
        }
    ).write_parquet(tmp_path / "typed.parquet")
    loaded = load_dataset(str(tmp_path / "typed.parquet"))
    schema = loaded.dataset.schema
    assert schema.feature_names == ("code", "grade", "ratio", "vector[0]", "vector[1]", "point.x")
    assert [feature.categories for feature in schema.features[:3]] == [("1", "2", "NA"), ("10", "20"), ()]
    np.testing.assert_equal(loaded.dataset.x[:, 2], [0.1, 0.2, 0.3, np.nan])
    assert (set(loaded.report.ignored_columns), schema.classes) == ({"day", "tags"}, ("false", "true"))


def test_json_lines_may_have_absent_fields_nan_and_placeholders(tmp_path):
    records = [
        {"a": 1, "b": 2, "class": "p"},
        {"a": float("nan"), "b": "?", "class": "q"},
        {"b": 4.5, "class": "p"},
    ]
    (tmp_path / "rows.jsonl").write_text("\r\n\r\n".join(map(json.dumps, records)), "utf-8-sig")
    np.testing.assert_equal(
        load_dataset(str(tmp_path / "rows.jsonl")).dataset.x, [[1, 2], [np.nan, np.nan], [np.nan, 4.5]]
    )


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"PAR1 and nothing else", "Parquet data is damaged"),
        (b"ARROW1\0\0 and nothing else", "Arrow data is damaged"),
        (b'{"a": 1, "class": "p"}\n{"a": 2, "class": \n', "line 2 is not one JSON object"),
        (b'{"a": 1, "class": "p"}\n[2, "q"]\n', "line 2 is not a JSON object"),
        (b'{"a": Infinity, "class": "p"}\n', 'row 1, column "a": "inf" is not a finite number'),
    ],
)
def test_malformed_input_is_rejected_with_its_cause(tmp_path, capfd, content, expected):
    (tmp_path / "data").write_bytes(content)
    with pytest.raises(InputError, match=expected):
        load_dataset(str(tmp_path / "data"))
    assert capfd.readouterr().err == ""


def test_a_dataset_and_its_predictions_export_to_parquet(tmp_path):
    frame = FRAME.with_columns(name=pl.Series(list("abcdef")))
    frame.write_csv(tmp_path / "fruit.csv")
    export_dataset(load_dataset(str(tmp_path / "fruit.csv")).dataset, tmp_path / "copy.parquet")
    assert pl.read_parquet(tmp_path / "copy.parquet").rows() == frame.rows()
    command, paths = (
        "predict {0} --file {0} --output {1}",
        (tmp_path / "copy.parquet", tmp_path / "out.parquet"),
    )
    run_cli(command, *paths)
    assert pl.read_parquet(tmp_path / "out.parquet")["actual"].to_list() == FRAME["class"].to_list()
    assert "--force" in run_cli(command, *paths, check=False).stderr
