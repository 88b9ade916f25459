"""Text and sparse data, through the commands, Python and the exported function."""

import os
import runpy
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse

from perceptron_tui import api
from perceptron_tui.core.evaluation.split import assign_folds
from perceptron_tui.core.words import split_terms, split_words
from perceptron_tui.formats.to_dataset import load_dataset
from tests.cli.runner import run_cli, run_cli_json
from tests.formats.builders import CASES_DIRECTORY

EXERCISE = 'text,class\nfree money free,spam\nlunch at noon,ham\n"Free lunch, today!",ham\n'
SENTENCES = ["Claim your PRIZE, today", "lunch, this week?", "", "wholly unknown", "room prize room 3"]


def test_words_are_unicode_and_ignore_case_and_punctuation():
    expected = ["strasse", "café", "naïve", "£", "5", "हिन्दी", "好", "看", "👍", "don", "t"]
    assert split_words("STRAßE Cafe\u0301,naïve… £５ हिन्दी 好看👍 don't") == expected


def test_a_bag_of_words_exercise_matches_the_hand_calculation(working_directory):
    # Row 1 adds 2 free + money + 1; row 2 subtracts at + lunch + noon + 1; row 3 scores 1 and is subtracted.
    Path("exercise.csv").write_text(EXERCISE)
    result = run_cli_json("train exercise.csv")
    weights = dict(zip(result["features"], result["units"][0]["weights"], strict=True))
    assert weights == {"at": -1, "free": 1, "lunch": -2, "money": 1, "noon": -1, "today": -1}
    assert (result["units"][0]["bias"], result["updates"], result["exact"]) == (-1, [3, 0], True)
    assert "free money" in run_cli_json("train exercise.csv --ngrams 2")["features"]


@pytest.mark.parametrize("options", ["", "--ngrams 2", "--preset textbook", "--degree 2", "--hidden 3"])
def test_every_interface_gives_a_sentence_the_same_verdict(working_directory, options):
    run_cli(f"train {{}} --save m.perceptron --python m.py {options}", CASES_DIRECTORY / "free-text.csv")
    typed = run_cli_json("predict m.perceptron " + " ".join(["{}"] * len(SENTENCES)), *SENTENCES)[
        "predictions"
    ]
    labels = [prediction["label"] for prediction in typed]
    assert labels[:2] == ["spam", "ham"]
    Path("new.csv").write_text(
        "id,text\n" + "".join(f'{row},"{text}"\n' for row, text in enumerate(SENTENCES))
    )
    from_file = run_cli_json("predict m.perceptron --file new.csv")["predictions"]
    model = api.load("m.perceptron")
    expected_scores = pytest.approx([prediction["scores"][0] for prediction in typed])
    assert [prediction["scores"][0] for prediction in from_file] == expected_scores
    assert model.scores(SENTENCES)[:, 0] == expected_scores
    assert list(map(runpy.run_path("m.py")["predict"], SENTENCES)) == labels


def test_text_works_beside_other_columns_and_with_a_test_file(working_directory):
    rows = [
        f'{row % 5},"a {("poor", "fine")[row % 2]} meal, number {row}",{"uv"[row % 3 > 0]},{row % 2}'
        for row in range(400)
    ]
    Path("train.csv").write_text("\n".join(["size,review,shop,class", *rows]))
    Path("test.csv").write_text("shop,review,size,class\nu,so poor,1,0\nv,fine unseen,2,1\n")
    result = run_cli_json("train train.csv --test test.csv --save m.perceptron --python m.py")
    assert result["test_accuracy"] == 1
    assert {"size", "review:fine", "shop=u"} <= set(result["features"])
    assert "review:unseen" not in result["features"]
    assert run_cli("predict m.perceptron '1,well, fine, really,u' '1,poor,v'").stdout.split() == ["1", "0"]
    predict = runpy.run_path("m.py")["predict"]
    assert [predict([1, "fine", "u"]), predict([None, "poor", "v"])] == ["1", "0"]


@pytest.mark.parametrize("file_name", ["amazon_cells_labelled.txt", "imdb_labelled.txt"])
def test_features_are_those_of_scikit_learn_and_f1_is_no_lower(file_name):
    text = pytest.importorskip("sklearn.feature_extraction.text")
    svm, metrics = pytest.importorskip("sklearn.svm"), pytest.importorskip("sklearn.metrics")
    if "PERCEPTRON_TEST_DATA" not in os.environ:
        pytest.skip("PERCEPTRON_TEST_DATA is not set")
    path = Path(os.environ["PERCEPTRON_TEST_DATA"]) / "text" / file_name
    dataset = load_dataset(str(path)).dataset
    texts, y = np.array(dataset.schema.features[0].categories)[dataset.x[:, 0].astype(int)], dataset.labels
    folds, y_pred = assign_folds(dataset, 5, seed=0), np.empty_like(y)
    for is_test in folds == np.arange(5)[:, None]:
        vectorizer = text.TfidfVectorizer()
        classifier = svm.LinearSVC(random_state=0).fit(vectorizer.fit_transform(texts[~is_test]), y[~is_test])
        y_pred[is_test] = classifier.predict(vectorizer.transform(texts[is_test]))
    assert api.train_source(path).result.evaluation.test.f1[1] >= metrics.f1_score(y, y_pred)

    model = api.train_source(path, ngrams=2, test=0).model
    vectorizer = text.TfidfVectorizer(analyzer=lambda sentence: split_terms(sentence, 2), sublinear_tf=True)
    expected = vectorizer.fit_transform(texts)[
        :, [vectorizer.vocabulary_[name] for name in model.input_names]
    ]
    assert abs(model.pipeline.transform(dataset.x).to_scipy() - expected).max() < 1e-12


def test_ten_million_features_cost_only_their_stored_values(working_directory):
    Path("wide.svm").write_text("1 5:1 10000000:1\n-1 9:1 30000:1\n1 5:1\n-1 9:1\n")
    result = run_cli_json("train wide.svm --save m.perceptron --python m.py --trace t.csv")
    assert (result["features"], result["units"][0]["weights"]) == (
        ["x5", "x9", "x30000", "x10000000"],
        [1, -1, -1, 1],
    )
    assert max(Path(name).stat().st_size for name in ("m.perceptron", "m.py", "t.csv")) < 5_000
    assert run_cli_json("inspect m.perceptron")["feature_count"] == 10_000_000
    assert run_cli("predict m.perceptron 10000000:2 '9:1 6:1'").stdout.split() == ["1", "-1"]
    assert "4 of 4" in run_cli("predict m.perceptron --file wide.svm").stderr
    assert runpy.run_path("m.py")["predict"]({10_000_000: 2}) == "1"
    assert run_cli_json("check wide.svm")["separable"]


def test_python_trains_on_a_list_of_texts():
    model = api.train(["free money", "lunch at noon"], ["spam", "ham"])
    assert model.predict(["Money!", "noon"]).tolist() == ["spam", "ham"]


def test_python_trains_on_a_scipy_matrix():
    x = scipy.sparse.coo_array(([1, 1, 1], ([0, 1, 2], [4, 299_999, 4])))
    model = api.train(x, ["a", "b", "a"])
    assert model.predict(x).tolist() == ["a", "b", "a"]
    assert (x @ model.weights.T + model.biases).tolist() == model.scores(x).tolist()


def test_a_model_over_the_size_limit_is_rejected(working_directory):
    pairs = [" ".join(f"{row * 60 + column}:1" for column in range(1, 61)) for row in range(1000)]
    Path("classes.svm").write_text("".join(f"c{row} {text}\n" for row, text in enumerate(pairs)))
    assert (
        "1,000 classes × 60,000 features) is past the limit"
        in run_cli("train classes.svm", check=False).stderr
    )
