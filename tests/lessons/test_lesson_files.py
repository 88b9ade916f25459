"""Reading and exporting lesson files."""

import os
import re
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from perceptron_tui import api
from perceptron_tui.cli.main import main
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.matrices import to_dense
from perceptron_tui.workspace.command import build_train_command
from perceptron_tui.workspace.edits import rename_class
from perceptron_tui.workspace.lesson_export import export_lesson
from perceptron_tui.workspace.sources import SourceRequest, open_source

TITLE = 'title = "T"\n'
AND_ROWS = "data.rows = [[0, 0, 0], [0, 1, 0], [1, 0, 0], [1, 1, 1]]\n"
VALID = TITLE + AND_ROWS
MIXED = """
title = "Pets"
text = "# Pets\\n\\nPress {play}."
steps = [{ text = "Run", goal = { max_updates = 9, settings = { rate = "1/3" } }, note = "Done" }]
settings = { rate = "1/3", fixed-bias = true, positive = "cat" }
[data]
features = ["kg", "coat", "says"]
text = ["says"]
named_rows = true
test_rows = [2]
rows = [
    ["Tom", "1/3", "short", "miaow, miaow\\n\\"purr\\"", "cat"],
    ["Rex", 30, "?", "?", "dog"],
    "Bo, , long, , dog",
    ["Kit", -1e-30, " long", "hiss", "?"],
]
"""


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    (tmp_path / "course").mkdir()
    monkeypatch.chdir(tmp_path)


def open_workspace(source, **changes):
    return open_source(SourceRequest(source, config_changes=changes)).workspace


def open_text(text, encoding="utf-8"):
    Path("course/lesson.toml").write_bytes(text.encode(encoding))
    return open_workspace("course/lesson.toml")


def test_the_example_in_the_manual_opens_wherever_a_source_is_accepted(capsys):
    page = (Path(__file__).parents[2] / "docs" / "teaching.md").read_text()
    workspace = open_text(re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1])
    assert len(workspace.guide.steps) == 3 and workspace.config.learning_rate == Fraction(1, 2)
    for command, expected_text in {
        "train {} --rate 1": "rate 1 ",
        "predict {} 9,8": "pass",
        "check {}": "Separable",
        "inspect {}": "sleep",
        "worksheet {} --variants 1 --updates 1-60 --output sheets": "wrote 1 variant",
    }.items():
        assert main(command.format("course/lesson.toml").split()) == 0
        assert expected_text in capsys.readouterr().out
    assert list(api.train_source(Path("course/lesson.toml")).predict([[0, 0]])) == ["fail"]
    assert build_train_command(workspace, None).startswith("perceptron-tui train course/lesson.toml")


def test_inline_rows_hold_names_fractions_categories_text_and_missing_values():
    workspace = open_text(MIXED)
    dataset = workspace.dataset
    np.testing.assert_equal(dataset.x[:, 0], [1 / 3, 30, np.nan, -1e-30])
    np.testing.assert_equal(dataset.x[:, 1], [2, np.nan, 1, 0])
    assert dataset.schema.features[1].categories == (" long", "long", "short")
    assert dataset.schema.format_labels(dataset.labels) == ["cat", "dog", "dog", "?"]
    assert dataset.row_names == ("Tom", "Rex", "Bo", "Kit")
    assert (workspace.config.test_size, workspace.config.fixed_bias) == ("given", True)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_open_as_windows_editors_save_them(encoding):
    Path("course/tables").mkdir()
    Path("course/tables/a.csv").write_text("kind,x,y\na,1,2\nb,3,4\n")
    text = (
        'title = "Café “x”"\ntext = """\none\ntwo"""\ndata = { path = \'tables\\a.csv\', label = "kind" }\n'
    )
    workspace = open_text(text.replace("\n", "\r\n"), encoding)
    assert (workspace.title, workspace.text) == ("Café “x”", "one\ntwo")
    assert workspace.dataset.x.tolist() == [[1, 2], [3, 4]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (AND_ROWS, "title: this key is required"),
        (VALID + "titel = 1", "titel: unknown key; did you mean title"),
        (VALID + "text = 3", "text: expected text, got an integer"),
        (VALID + "text =\xa0'a'", "column 7 has a no-break space"),
        (VALID + "text = “a”", "column 8 has a curly quotation mark"),
        (VALID + "text = unquoted", 'line 3, "text = unquoted": not valid TOML'),
        (VALID + 'text = "{paly}"', 'text: "{paly}" is not an action; did you mean play'),
        (VALID + 'based_on = "x"', "based_on: "),
        (VALID + "settings.rat = 1", "settings.rat: unknown setting"),
        (VALID + "settings.rate = 0", 'settings.rate: "0" must be more than 0'),
        (VALID + "settings.rate = {a = 1}", "settings.rate: expected a number"),
        (VALID + "settings.init = [1, 2, 3]", "settings.init: 3 weights given, but 2 needed"),
        (VALID + "settings.positive = 7", "settings.positive: "),
        (VALID + "settings.seed = 0x" + "f" * 5000, "settings.seed"),
        (VALID + "text = " + "[" * 5000, "nested too deeply"),
        (VALID + "steps = [{text = 'a'}, {text = 'b', goal = 'win'}]", "steps[2].goal.win: unknown goal"),
        (VALID + "steps = [{text = 'a', goal.min_accuracy = 90}]", "steps[1].goal.min_accuracy: expected"),
        (VALID + "steps = [{text = 'a', goal.screen = 'x'}]", "steps[1].goal.screen: expected one of data"),
        (VALID + "steps = [{text = 'a', goal.cycled = false}]", "steps[1].goal.cycled: expected true"),
        (VALID + "steps = [{text = 'a', goal.settings.l2 = -1}]", "steps[1].goal.settings.l2: "),
        (VALID + "steps = [{text = 'a', goal.predicted = 'z'}]", 'steps[1].goal.predicted: "z" is not'),
        (VALID + "steps = [{text = 'a', goal = 'verified'}]", "steps[1].goal.verified: "),
        (VALID + "steps = [{text = 'a', note = '{x}'}]", "steps[1].note: "),
        (VALID + "data.classes = [0, 2]", 'data.rows[4], column "class": "1" is not one of 0, 2'),
        (TITLE + "data.rows = [[0, 0, 0], [1, 1]]", "data.rows[2]: expected 2 features and a label, got 2"),
        (TITLE + "data.rows = [[0, 0], ['1.2.3', 1]]", 'data.rows[2], column "x1": "1.2.3" is not a number'),
        (TITLE + "data.rows = [[0, 0], [inf, 1]]", 'data.rows[2], column "x1": "inf" is not a finite'),
        (TITLE + "data.rows = [[0, 0], [[1], 1]]", "data.rows[2][1]: expected"),
        (TITLE + "data.shape = [99999, 99999]", "data.shape: "),
        (TITLE + "data.generator = {name = 'os.system'}", "data.generator.name: expected one of"),
        (TITLE + "data.generator = {name = 'gate', gate = 'or', inputs = 40}", "data.generator.inputs: "),
        (TITLE + "data.generator = {name = 'points', kind = 'xor', size = 999999}", "data.generator.size: "),
        (TITLE + "data = {shape = [2, 2], true_rule = {name = 'masks', masks = [[5]]}}", "data.true_rule: "),
        (TITLE + "data.path = 'none.csv'", 'data.path: there is no file "none.csv"'),
        (TITLE + "data.path = '../outside.csv'", 'data.path: "../outside.csv" leads outside'),
        (TITLE + "data.path = 'link.csv'", 'data.path: "link.csv" leads outside'),
        (TITLE + "data.path = '/outside.csv'", "must be a path relative to the lesson file"),
        (TITLE + "data.path = '.hidden.csv'", 'data.path: ".hidden.csv" is hidden'),
        (TITLE + "data.path = 'pipe.toml'", 'data.path: "pipe.toml" is not a regular file'),
        (TITLE + "data = {path = 'a.csv', labels = '../outside.csv'}", "data.labels: "),
        (TITLE + "data = {path = 'a.csv', label = 'z'}", "data.label: "),
        (VALID + '"\\u001b[2J" = 1', r"\x1b[2J: unknown key"),
    ],
    ids=lambda value: value[-24:],
)
def test_a_mistake_gets_one_line_that_names_its_key(text, message):
    for name in ("outside.csv", "course/a.csv", "course/.hidden.csv"):
        Path(name).write_text("x,y\n1,a\n2,b\n")
    Path("course/link.csv").symlink_to("../outside.csv")
    os.mkfifo("course/pipe.toml")
    with pytest.raises(InputError) as raised:
        open_text(text)
    line = str(raised.value)
    assert line.startswith("course/lesson.toml: ") and message in line
    # A quoted line keeps its no-break space, which is not a control character but fails isprintable.
    assert line.replace("\N{NO-BREAK SPACE}", " ").isprintable()


def test_a_lesson_that_is_a_pipe_or_too_large_is_refused():
    os.mkfifo("pipe.toml")
    with pytest.raises(InputError, match="must be a regular file"):
        open_workspace("pipe.toml")
    with pytest.raises(InputError, match="past the limit of 2,000,000 bytes"):
        open_text(VALID + "#" * 2_000_000)


@pytest.mark.parametrize(
    ("source", "changes", "has_data_file"),
    [
        ("mixed.toml", {}, False),
        ("gates:network", {}, False),
        ("points", {"course": "hagan", "rate": "1/3", "cutoff": "0.2"}, False),
        ("animals", {"preset": "practical", "algorithm": "logistic", "folds": 3}, False),
        ("lines", {}, False),
        ("bits", {}, False),
        ("bits:ladder", {}, False),
        ("spam", {}, False),
        ("digits", {}, True),
        ("sparse.svm", {}, True),
    ],
)
def test_an_exported_lesson_reopens_as_it_was(source, changes, has_data_file):
    Path("mixed.toml").write_text(MIXED)
    Path("sparse.svm").write_text("1 1:1 900000:2\n-1 5:1\n")
    original = open_workspace(source, **changes)
    export_lesson(original, Path("course/copy.toml"))
    assert Path("course/copy-data.perceptron").exists() == has_data_file
    Path("course").rename("moved")
    copy = open_workspace("moved/copy.toml")
    for name in ("title", "text", "config", "guide", "is_pretrained", "lesson"):
        assert getattr(copy, name) == getattr(original, name)
    for name in ("schema", "decision_list", "ground_truth", "row_names"):
        assert getattr(copy.dataset, name) == getattr(original.dataset, name)
    np.testing.assert_equal(to_dense(copy.dataset.x), to_dense(original.dataset.x))
    np.testing.assert_equal(copy.dataset.labels, original.dataset.labels)
    np.testing.assert_equal(copy.dataset.test_mask, original.dataset.test_mask)


def test_an_export_never_replaces_a_data_file_and_refuses_settings_that_would_not_reopen():
    digits = open_workspace("digits")
    Path("copy-data.perceptron").write_text("mine")
    assert "copy-data-2.perceptron" in export_lesson(digits, Path("copy.toml"))
    assert Path("copy-data.perceptron").read_text() == "mine"
    with pytest.raises(InputError, match="two classes"):
        export_lesson(replace(digits, config=replace(digits.config, cutoff=Fraction(1))), Path("bad.toml"))
    assert not Path("bad.toml").exists()


def test_an_export_leaves_out_a_goal_whose_class_was_renamed():
    spam = open_workspace("spam")
    note = export_lesson(replace(spam, dataset=rename_class(spam.dataset, 0, "mail")), Path("copy.toml"))
    assert "left out the goals" in note
    assert [bool(step.goal) for step in open_workspace("copy.toml").guide.steps] == [True, True, False, True]
