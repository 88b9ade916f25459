import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from sklearn.datasets import load_breast_cancer, load_digits, load_wine
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from perceptron_tui import api
from perceptron_tui.estimator import PerceptronClassifier

EXPECTED_FAILURES = {
    f"check_sample_weight_equivalence_on_{kind}_data": "a weight scales an update instead of repeating it"
    for kind in ("dense", "sparse")
}


@parametrize_with_checks([PerceptronClassifier()], expected_failed_checks=lambda _: EXPECTED_FAILURES)
@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_checks_pass(estimator, check):
    check(estimator)


@pytest.mark.parametrize("load_data", [load_breast_cancer, load_digits, load_wine])
def test_the_defaults_are_as_accurate_as_logistic_regression(load_data):
    x, y = load_data(return_X_y=True)
    expected = cross_val_score(make_pipeline(StandardScaler(), LogisticRegression(max_iter=500)), x, y).mean()
    assert cross_val_score(PerceptronClassifier(), x, y).mean() > expected - 0.025


@pytest.mark.parametrize(
    "parameters", [{}, {"algorithm": "delta"}, {"algorithm": "logistic"}, {"multiclass": "argmax"}]
)
def test_coefficients_give_the_scores_and_the_predictions(parameters):
    x, y = load_breast_cancer(return_X_y=True)
    classifier = PerceptronClassifier(**parameters).fit(x, np.where(y, "9", "10"))
    scores = (x @ classifier.coef_.T + classifier.intercept_)[:, 0]
    assert classifier.decision_function(x) == pytest.approx(scores)
    assert classifier.predict(x).tolist() == classifier.classes_[(scores > 0) * 1].tolist()


def test_grid_search_selects_a_model_that_the_app_can_open(tmp_path):
    x = pd.DataFrame(np.random.RandomState(0).randn(200, 2), columns=["a", "b"])
    y = (x.a * x.b > 0) * 3
    search = GridSearchCV(
        make_pipeline(PerceptronClassifier()), {"perceptronclassifier__products": [False, True]}
    )
    classifier = search.fit(x, y).best_estimator_[-1]
    assert search.best_score_ > 0.9
    classifier.save(tmp_path / "model.perceptron")
    assert (
        api.load(tmp_path / "model.perceptron").predict(x[["b", "a"]]).tolist()
        == classifier.predict(x).tolist()
    )


@pytest.mark.parametrize("batch_size", [1, 20])
@pytest.mark.parametrize("convert", [np.asarray, scipy.sparse.csr_array])
def test_partial_fit_learns_from_batches_that_lack_classes(batch_size, convert):
    x, y = load_wine(return_X_y=True)
    if convert is not np.asarray:
        x = StandardScaler().fit_transform(x)
    classifier, order = PerceptronClassifier(), np.random.RandomState(0).permutation(len(y))
    for rows in order[:160].reshape(-1, batch_size):
        classifier.partial_fit(convert(x[rows]), y[rows], classes=[0, 1, 2])
    assert classifier.score(convert(x), y) > 0.9


def test_partial_fit_with_hebbs_rule_sums_the_signed_samples():
    classifier = PerceptronClassifier(algorithm="hebb", rate=1, scale="none")
    classifier.partial_fit([[1, 2], [3, 5]], [0, 1], classes=[0, 1]).partial_fit([[4, 1]], [1])
    assert (classifier.coef_.tolist(), classifier.intercept_.tolist()) == ([[6, 4]], [1])


def test_sample_weights_move_the_boundary():
    x = np.random.RandomState(0).randn(400, 1)
    y = x[:, 0] + np.random.RandomState(1).randn(400) > 0
    weighted = PerceptronClassifier().fit(x, y, sample_weight=np.where(y, 5, 1))
    assert weighted.predict(x).mean() > PerceptronClassifier().fit(x, y).predict(x).mean() + 0.2
    assert PerceptronClassifier(class_weight={True: 5}).fit(x, y).coef_ == pytest.approx(weighted.coef_)
