import copy
import pickle
from fractions import Fraction

import numpy as np
import pytest

from perceptron_tui import api
from perceptron_tui.workspace import edits
from perceptron_tui.workspace.storage import load_workspace, save_workspace
from tests.cli.runner import run_cli

INPUTS = [[0, 0], [0, 1], [1, 0], [1, 1]]


def test_training_on_lists_matches_the_hand_calculation():
    model = api.train(INPUTS, [0, 0, 0, 1], rule="ge", rate=0.1)
    assert (model.weights.tolist(), model.biases.tolist()) == ([[0.2, 0.1]], [-0.3])
    assert (model.updates, model.result.stop) == ([2, 3, 3, 2, 1, 0], "converged")
    assert model.scores([[1, 1], [0.5, -1]]).tolist() == [[0], [-0.3]]


def test_settings_may_be_numbers_fractions_arrays_or_text():
    settings = {"init": np.array([[-0.4, -0.8]]), "bias": "-0.4", "rate": Fraction(1), "epochs": np.int64(9)}
    assert api.train(INPUTS, [0, 1, 1, 1], **settings).weights.tolist() == [[0.6, 1.2]]


@pytest.mark.parametrize(
    "labels",
    [
        [-1, 1, 1, 1],
        [False, True, True, True],
        ["low", "high", "high", "high"],
        [10, 9, 9, 300],
        ["1", "2", "2", "2"],
        [0.0, 1.0, 1.0, 1.0],
        [0.5, 1.5, 1.5, 1.5],
        np.array([7, 3, 3, 3], dtype=object),
        [[0, 0], [1, 0], [1, 0], [1, 1]],
    ],
    ids=str,
)
def test_predictions_have_the_type_of_the_labels_also_after_saving(labels, tmp_path):
    model, path = api.train(INPUTS, labels), tmp_path / "model.perceptron"
    model.save(path)
    for candidate in (model, api.load(path), api.train_source(path)):
        assert repr(candidate.predict(INPUTS).tolist()) == repr(list(labels))


@pytest.mark.parametrize("dtype", [np.uint8, np.int32, np.float32])
def test_loaded_classes_keep_their_dtype(dtype, tmp_path):
    labels = np.array([0.1, 7, 7, 7]).astype(dtype)
    api.train(INPUTS, labels).save(tmp_path / "model.perceptron")
    predictions = api.load(tmp_path / "model.perceptron").predict(INPUTS)
    np.testing.assert_array_equal(predictions, labels, strict=True)


def test_classes_are_strings_once_one_is_renamed_to_a_word(tmp_path):
    path = tmp_path / "model.perceptron"
    api.train(INPUTS, [0, 1, 1, 1]).save(path)
    workspace = load_workspace(path)
    save_workspace(workspace.apply_changes(dataset=edits.rename_class(workspace.dataset, 1, "on")), path)
    assert api.train_source(path).predict(INPUTS).tolist() == ["0", "on", "on", "on"]


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int64, np.float32, np.float64])
def test_arrays_of_any_type_and_layout_give_the_same_model_and_are_not_changed(dtype):
    x = np.asfortranarray(INPUTS, dtype=dtype)
    x.flags.writeable = False
    assert api.train(x, [0, 0, 0, 1], rule="ge", rate=0.1).weights.tolist() == [[0.2, 0.1]]


def test_a_saved_model_serves_the_interface_and_the_command(tmp_path):
    api.train(INPUTS, ["off", "on", "on", "off"], features=["p", "q"], products=True).save(tmp_path / "xor")
    assert api.load(tmp_path / "xor").predict(INPUTS).tolist() == ["off", "on", "on", "off"]
    assert run_cli("predict {} 0,1 1,1", tmp_path / "xor").stdout.split() == ["on", "off"]


def test_a_model_of_a_file_takes_categories_and_missing_values(tmp_path):
    (tmp_path / "data.csv").write_text("colour,size,class\nred,1,a\nblue,1,b\nred,2,a\nblue,2,b\nred,1,a\n")
    model = api.train_source(tmp_path / "data.csv")
    assert model.predict([["blue", 1], ["red", None], [None, 2]]).tolist() == ["b", "a", "a"]


@pytest.mark.parametrize("clone", [copy.copy, copy.deepcopy, lambda model: pickle.loads(pickle.dumps(model))])
@pytest.mark.parametrize("settings", [{"products": True}, {"degree": 2, "scale": "standard"}], ids=str)
def test_a_model_can_be_copied_and_pickled(clone, settings, tmp_path):
    model = api.train(INPUTS, [0, 1, 1, 0], **settings)
    cloned = clone(clone(model))
    assert cloned.predict(INPUTS).tolist() == [0, 1, 1, 0]
    assert (cloned.updates, cloned.result.stop) == (model.updates, "converged")
    assert cloned.result.evaluation.train.accuracy == 1
    cloned.save(tmp_path / "model.perceptron")
    assert clone(api.load(tmp_path / "model.perceptron")).predict(INPUTS).tolist() == [0, 1, 1, 0]


def test_a_model_trained_by_compiled_code_can_be_pickled():
    model, x = api.train_source("digits", epochs=1), np.eye(784)[::40]
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).scores(x), model.scores(x))


def test_a_lesson_can_be_trained_with_other_settings():
    assert api.train_source("gates:and", epochs=3).updates == [1, 3, 2]


def test_no_samples_get_no_predictions():
    assert api.train(INPUTS, [0, 1, 1, 1]).predict(np.empty((0, 2))).shape == (0,)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("x", "y", "settings", "message"),
    [
        ([0, 1], [0, 1], {}, "shape"),
        ([[0], [1, 2]], [0, 1], {}, "table of numbers"),
        ([["a"], ["b"]], [0, 1], {}, "table of numbers"),
        ([[0], [np.inf]], [0, 1], {}, "infinite"),
        ([[0], [10**400]], [0, 1], {}, "table of numbers"),
        (np.empty((0, 2)), [], {}, "no labelled samples"),
        (INPUTS, [0, 1], {}, "one label for each"),
        (INPUTS, [[0], [1], [1], [0, 1]], {}, "one label for each"),
        (INPUTS, [1, 1, 1, 1], {}, "every training sample"),
        (INPUTS, [0, 1, np.nan, 1], {}, "missing label"),
        (INPUTS, [0, 1, None, 1], {}, "missing label"),
        (INPUTS, [[0, 2]] * 4, {}, "only 0 and 1"),
        (INPUTS, [0, 1, 1, 1], {"rate": 0}, "more than 0"),
        (INPUTS, [0, 1, 1, 1], {"eta": 1}, "not a setting"),
        (INPUTS, [0, 1, 1, 1], {"features": ["p"]}, "2 features"),
    ],
)
def test_bad_input_raises_an_input_error(x, y, settings, message):
    with pytest.raises(api.InputError, match=message):
        api.train(x, y, **settings)


def test_samples_of_another_width_and_absent_files_raise_an_input_error(tmp_path):
    with pytest.raises(api.InputError, match="needs 2"):
        api.train(INPUTS, [0, 1, 1, 1]).predict([[1, 2, 3]])
    with pytest.raises(api.InputError, match="cannot open"):
        api.load(tmp_path / "absent")
