"""The curves of a two-class model, and its cut-off in every interface."""

import runpy
from fractions import Fraction

import numpy as np
import pytest
from sklearn import metrics

from perceptron_tui import api
from perceptron_tui.core.evaluation.score_curve import ScoreCurve
from perceptron_tui.estimator import PerceptronClassifier
from perceptron_tui.workspace.command import build_train_command
from tests.cli.runner import run_cli, run_cli_json
from tests.tui.driver import run_app

GENERATOR = np.random.default_rng(0)
X = GENERATOR.normal(size=(60, 2)).round(1)
Y = np.where(X.sum(axis=1) + GENERATOR.normal(size=60) > 0, "yes", "no")


@pytest.fixture(autouse=True)
def data_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = "".join(f"{a},{b},{label}\n" for (a, b), label in zip(X, Y, strict=True))
    (tmp_path / "data.csv").write_text(f"a,b,class\n{rows}")


def predict_file(options=""):
    result = run_cli_json(f"predict model.perceptron --file data.csv {options}")
    return [prediction["label"] for prediction in result["predictions"]]


def test_curves_with_tied_scores_match_scikit_learn():
    scores, is_positive = X[:, 0], Y == "yes"
    curve = ScoreCurve.from_scores(scores, is_positive)
    false_positive_rate, recall, _ = metrics.roc_curve(is_positive, scores, drop_intermediate=False)
    precision, _, _ = metrics.precision_recall_curve(is_positive, scores)
    np.testing.assert_allclose([curve.false_positive_rate, curve.recall], [false_positive_rate, recall])
    np.testing.assert_allclose(curve.precision, precision[::-1])
    assert curve.auc == pytest.approx(metrics.roc_auc_score(is_positive, scores))
    assert curve.average_precision == pytest.approx(metrics.average_precision_score(is_positive, scores))
    for point, count in enumerate(curve.predicted_counts):
        assert np.count_nonzero(scores > float(curve.choose_cutoff(point))) == count


@pytest.mark.parametrize(
    "options",
    ["", "--positive no", "--keep voted", "--degree 2", "--hidden 2", "--algorithm delta --targets binary"],
)
def test_every_interface_predicts_the_positive_class_above_the_cutoff(options):
    command = f"train data.csv --epochs 3 --test 0 {options} --force --save model.perceptron"
    run_cli(command)
    scores, default_labels = api.load("model.perceptron").scores(X)[:, 0], predict_file()
    cutoff = round(np.quantile(scores, 0.2), 4) + 0.00005
    positive, negative = ("no", "yes") if "positive" in options else ("yes", "no")
    expected = np.where(scores > cutoff, positive, negative).tolist()
    assert expected != default_labels
    assert predict_file(f"--cutoff={cutoff}") == expected
    assert api.load("model.perceptron").predict(X, cutoff=cutoff).tolist() == expected

    result = run_cli_json(f"{command} --cutoff={cutoff} --python model.py")
    assert result["confusion"] == metrics.confusion_matrix(Y, expected).tolist()
    model, exported = api.load("model.perceptron"), runpy.run_path("model.py")["predict"]
    np.testing.assert_array_equal(model.scores(X)[:, 0], scores)
    assert model.predict(X).tolist() == predict_file() == [exported(row) for row in X.tolist()] == expected
    assert predict_file("--cutoff auto") == default_labels


@pytest.mark.parametrize(("rule", "expected"), [("gt", "0"), ("ge", "1")])
def test_a_score_equal_to_a_decimal_cutoff_is_a_tie(rule, expected):
    # The initial weights already separate OR, and score (1, 1) at exactly 0.3.
    options = f"--init 0.2,0.2 --bias=-0.1 --rule {rule} --cutoff 0.3"
    run_cli(f"train gates:or {options} --save model.perceptron --python model.py")
    assert run_cli("predict model.perceptron 1,1").stdout.strip() == expected
    assert api.load("model.perceptron").predict([[1, 1]]).tolist() == [expected]
    assert runpy.run_path("model.py")["predict"]([1, 1]) == expected


def test_folds_and_the_estimator_decide_at_the_cutoff():
    scores = api.train(X, Y).result.evaluation.test.scores
    test = api.train(X, Y, cutoff=2).result.evaluation.test
    assert test.confusion.tolist() == metrics.confusion_matrix(Y == "yes", scores > 2).tolist()
    scores = PerceptronClassifier().fit(X, Y).decision_function(X)
    assert (PerceptronClassifier(cutoff=2).fit(X, Y).predict(X) == "yes").tolist() == (scores > 2).tolist()


def test_a_cutoff_does_not_prevent_the_fallback_to_the_practical_preset():
    x = np.random.default_rng(1).normal(size=(25, 2))
    default, with_cutoff = api.train(x, Y[:25]), api.train(x, Y[:25], cutoff=5)
    np.testing.assert_array_equal(with_cutoff.weights, default.weights)
    assert with_cutoff.result.evaluation.test is not None


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train digits --cutoff 1", "--cutoff needs two classes, not 10"),
        ("predict lines 111000000 --cutoff 1", "--cutoff needs two classes, not separate outputs"),
        ("train gates --multiclass argmax --cutoff 1", "--cutoff needs one score"),
    ],
)
def test_a_cutoff_is_rejected_without_one_score(command, message):
    result = run_cli(command, check=False)
    assert result.exit_status and message in result.stderr


@pytest.mark.usefixtures("shorten_trials")
async def test_the_arrows_move_a_cutoff_that_is_saved_and_reproduced(tmp_path):
    async with run_app("data.csv") as driver:
        await driver.press("t", "$", "r", "C")
        session = driver.session
        run, scores = session.result.run, session.model_evaluation.evaluation.test.scores
        driver.assert_text_visible(f"AUC {metrics.roc_auc_score(Y, scores):.3f}", "5 folds")
        await driver.press("right", "right", "up")
        cutoff = session.config.cutoff
        assert len(np.unique(scores[(scores > 0) & (scores < float(cutoff))])) == 3
        confusion = metrics.confusion_matrix(Y == "yes", scores > float(cutoff))
        driver.assert_text_visible("no {} {}".format(*confusion[0]), "yes {} {}".format(*confusion[1]))
        assert session.result.run is run and not session.is_stale and not session.can_undo

        await driver.press("=")
        await driver.submit("2.5")
        session.save(tmp_path / "model.perceptron")
        command = build_train_command(session.workspace, None)
        expected = np.where(session.model.decision_function(X)[:, 0] > 2.5, "yes", "no").tolist()
    assert predict_file() == expected
    assert run_cli_json(command.removeprefix("perceptron-tui "))["threshold"] == 2.5

    async with run_app("model.perceptron") as driver:
        driver.assert_text_visible("yes if score > 2.5")
        assert driver.dataset.schema.format_labels(driver.session.model.predict(X)) == expected
        await driver.press("d", "C", "n")
        await driver.submit("zebra")
        assert driver.session.config.cutoff is None
        await driver.press("u")
        assert driver.session.model.output_coding.cutoff == Fraction(5, 2)
