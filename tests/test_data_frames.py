import numpy as np
import pandas as pd
import polars as pl
import pytest

from perceptron_tui import api

ROW_COUNT = 60


@pytest.fixture(params=[pd.DataFrame, pl.DataFrame], ids=["pandas", "polars"])
def create_frame(request):
    return request.param


def generate_columns():
    rng = np.random.RandomState(0)
    size, colour = rng.randn(ROW_COUNT).round(2), rng.choice(["red", "green", None], ROW_COUNT)
    return {
        "id": np.arange(ROW_COUNT) + 100,
        "size": size,
        "noise": np.where(rng.rand(ROW_COUNT) < 0.1, np.nan, rng.randn(ROW_COUNT) * 100),
        "colour": colour.tolist(),
        "kind": ((size > 0) | (colour == None)) * 7,  # noqa: E711
    }


def test_columns_are_matched_by_name(create_frame):
    columns = generate_columns()
    model = api.train(create_frame(columns), "kind")
    assert model.model.schema.feature_names == ("size", "noise", "colour")
    reordered = create_frame({name: columns[name] for name in ("colour", "noise", "size")})
    assert np.mean(model.predict(reordered) == columns["kind"]) > 0.95
    assert model.scores(reordered).tolist() == model.scores(create_frame(columns)).tolist()
    assert api.train(reordered, reordered["size"] > 0).model.schema.feature_names == (
        "colour",
        "noise",
        "size",
    )
    with pytest.raises(api.InputError, match='lacks the feature column "size"'):
        model.predict(create_frame({name: columns[name] for name in ("colour", "noise")}))


def test_a_frame_trains_as_its_file_does_and_is_saved(create_frame, tmp_path):
    columns = generate_columns()
    pl.DataFrame(columns).write_csv(tmp_path / "rows.csv")
    frame = create_frame(columns)
    model = api.train(frame[["size", "noise", "colour"]], frame["kind"])
    assert model.weights.tolist() == api.train_source(tmp_path / "rows.csv", label="kind").weights.tolist()
    model.save(tmp_path / "rows.perceptron")
    assert api.load(tmp_path / "rows.perceptron").predict(frame).tolist() == model.predict(frame).tolist()


def test_pandas_extension_types_and_unnamed_columns():
    frame = pd.DataFrame(
        {
            "count": pd.array([1, None, 8, 9], "Int64"),
            "grade": pd.Categorical([1, 1, 2, 2]),
            "flag": pd.array([True, None, False, False], "boolean"),
            "day": pd.date_range("2024-01-01", periods=4, tz="UTC"),
        }
    )
    model = api.train(frame, ["a", "a", "b", "b"])
    assert [bool(feature.categories) for feature in model.model.schema.features] == [False, True, True]
    assert model.predict(frame).tolist() == ["a", "a", "b", "b"]
    x = [[0, 0], [0, 1], [1, 0], [1, 1]]
    assert api.train(pd.DataFrame(x), [0, 0, 0, 1]).predict(x).tolist() == [0, 0, 0, 1]
    with pytest.raises(api.InputError, match="missing label"):
        api.train(frame, pd.Series(["a", None, "b", "b"], dtype="string"))
