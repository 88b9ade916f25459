from fractions import Fraction

import numpy as np
import pytest

from perceptron_tui.core.config.updates import update_config
from perceptron_tui.core.errors import OperationCancelledError
from perceptron_tui.core.evaluation import row_scores
from perceptron_tui.core.evaluation.row_scores import compute_label_margins
from perceptron_tui.core.models.output_coding import CodingKind, OutputCoding
from perceptron_tui.core.training.result import train_model
from perceptron_tui.workspace.sources import SourceRequest, open_source


def test_an_argmax_margin_is_the_lead_over_the_best_other_class():
    coding = OutputCoding(CodingKind.ARGMAX, ("a", "b", "d"), classes=(0, 1, 3))
    margins = compute_label_margins(coding, np.tile([1.0, 4.0, 2.5], (5, 1)), np.array([0, 1, 3, 2, -1]))
    np.testing.assert_array_equal(margins, [-3, 1.5, -1.5, -np.inf, np.nan])


@pytest.mark.parametrize(
    ("lesson", "changes"),
    [
        ("animals", {"epochs": 1}),
        ("lines", {"epochs": 1}),
        ("bits", {"epochs": 1}),
        ("points", {"preset": "practical", "cutoff": Fraction(50)}),
    ],
)
def test_the_sign_of_a_margin_agrees_with_the_verdict(lesson, changes):
    workspace = open_source(SourceRequest(lesson)).workspace
    evaluation = train_model(workspace.dataset, update_config(workspace.config, changes)).evaluation
    assert (evaluation.margins[evaluation.is_correct] >= 0).all()
    assert (evaluation.margins[~evaluation.is_correct] <= 0).all()
    assert evaluation.margins.any()


def test_a_cancelled_evaluation_stops_between_blocks_and_can_be_repeated(monkeypatch):
    monkeypatch.setattr(row_scores, "_BLOCK_MULTIPLICATIONS", 1)
    workspace = open_source(SourceRequest("gates")).workspace
    result = train_model(workspace.dataset, workspace.config)
    with pytest.raises(OperationCancelledError):
        result.evaluate_without_folds(lambda: True)
    assert result.evaluate_without_folds().y_pred.tolist() == workspace.dataset.labels.tolist()
