from dataclasses import replace

import numpy as np
import pytest

from perceptron_tui.core.config.fields import TrainingConfig
from perceptron_tui.core.config.updates import update_config
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.training.run import TrainingRun
from perceptron_tui.lessons.reader import load_lesson
from perceptron_tui.workspace import edits
from perceptron_tui.workspace.initial_weights import initialize_from_model


def test_duplicate_keeps_its_name_and_stays_a_test_row():
    animals = load_lesson("animals").dataset.select_rows(slice(3))
    animals = replace(animals, test_mask=np.array([False, True, False]), row_names=("ant", "bee", "cow"))
    edited = edits.duplicate_row(animals, 1)
    assert edited.row_names == ("ant", "bee", "bee", "cow")
    assert edited.test_mask.tolist() == [False, True, True, False]
    assert np.array_equal(edited.labels, animals.labels[[0, 1, 1, 2]])


def test_renamed_class_is_sorted_and_keeps_its_rows():
    edited = edits.rename_class(load_lesson("points").dataset, 0, "right")
    assert edited.schema.classes == ("1", "right")
    assert edited.schema.format_labels(edited.labels) == ["1"] * 3 + ["right"] * 3


def test_renamed_class_stays_on_its_side_of_the_boundary(open_session):
    session = open_session("points")
    session.apply_edit("renaming a class", dataset=edits.rename_class(session.dataset, 0, "right"))
    assert session.config.positive_class == "1"


def test_initial_weights_follow_their_features(open_session):
    session = open_session("points", init="3,4")
    session.apply_edit("adding a feature", dataset=edits.add_feature(session.dataset, "z"))
    assert session.config.initial_weights == (3, 4, 0)
    session.apply_edit("deleting a feature", dataset=edits.delete_feature(session.dataset, 0))
    assert session.config.initial_weights == (4, 0)


@pytest.mark.parametrize(
    ("text", "expected"), [("left+right", [1, 0, 1]), ("middle, left", [1, 1, 0]), ("none", [0, 0, 0])]
)
def test_multilabel_text_names_the_active_outputs(text, expected):
    _, label = edits.parse_label(load_lesson("lines").dataset, text)
    assert label.tolist() == expected


@pytest.mark.parametrize(
    ("lesson", "edit", "message"),
    [
        ("points", lambda dataset: edits.add_feature(dataset, " "), "a column needs a name"),
        ("points", lambda dataset: edits.rename_feature(dataset, 0, "x1"), 'already a column named "x1"'),
        ("points", lambda dataset: edits.add_class(dataset, "0"), 'already a class named "0"'),
        ("lines", lambda dataset: edits.add_class(dataset, "top"), "fixed by its true rule"),
        ("lines", lambda dataset: edits.parse_label(dataset, "top"), '"top" is not an output'),
    ],
)
def test_invalid_edit_is_rejected(lesson, edit, message):
    with pytest.raises(InputError, match=message):
        edit(load_lesson(lesson).dataset)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"degree": 2}, "kernel model.*degree"), ({"keep": "voted"}, "voted model.*keep")],
)
def test_model_without_input_weights_is_rejected_with_its_own_setting(options, message):
    config = update_config(TrainingConfig(), options)
    run = TrainingRun(load_lesson("points").dataset, config)
    run.train_to_end()
    with pytest.raises(InputError, match=message):
        initialize_from_model(config, run.build_model())
