from fractions import Fraction

import numpy as np
import pytest

from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.data.schema import Feature, Schema
from perceptron_tui.core.preprocessing.pipeline import build_pipeline
from tests.core.problems import create_config

FEATURES = (Feature("size"), Feature("colour", ("red", "blue")))
X = np.array([[0.1, 0], [0.3, 1], [np.nan, 1], [90, 0]])
TRAIN_ROWS = np.arange(3)


def fit_pipeline(**options):
    dataset = Dataset(Schema(FEATURES, ("no", "yes")), X, np.array([0, 1, 1, 0], np.int16))
    return build_pipeline(dataset, create_config(**options), TRAIN_ROWS).fit(X, TRAIN_ROWS)


def test_steps_compose_and_name_their_outputs():
    pipeline = fit_pipeline(products=True)
    assert pipeline.get_feature_names_out(("size", "colour")) == (
        *("size", "colour=red", "colour=blue"),
        *("size²", "size·colour=red", "size·colour=blue"),
    )
    assert pipeline.transform(X[1:3]).tolist() == [[0.3, 0, 1, 0.09, 0, 0.3], [0.1, 0, 1, 0.01, 0, 0.1]]


def test_fractions_stay_exact_and_an_unknown_category_sets_no_indicator():
    sample = np.array([[Fraction(1, 3), Fraction(2)]], dtype=object)
    assert fit_pipeline(products=True).transform(sample).tolist() == [
        [Fraction(1, 3), 0, 0, Fraction(1, 9), 0, 0]
    ]


def test_scaling_is_fitted_on_the_training_rows_only():
    scaled = fit_pipeline(scale="standard").transform(X)[TRAIN_ROWS, 0]
    assert (scaled.mean(), scaled.std()) == pytest.approx((0, 1))
