import numpy as np
import pytest

from perceptron_tui.core.data.schema import Feature
from perceptron_tui.core.errors import InputError, render_message
from perceptron_tui.formats.registry import read_table
from tests.formats.builders import build_csv, get_measurement


@pytest.mark.parametrize(
    ("header", "build_row", "label", "choices"),
    [
        (
            "Species,size,year",
            lambda row: ("ab"[row % 2], get_measurement(row), 2000 + row % 3),
            "Species",
            ("year",),
        ),
        ("sex,size,sold", lambda row: ("mf"[row % 2], get_measurement(row), row % 3), "sold", ("sex",)),
        ("", lambda row: (row % 3, row % 2, get_measurement(row)), "x1", ("x2",)),
        ("x,y,colour", lambda row: (get_measurement(row), row % 3, "rg"[row % 2]), "colour", ("y",)),
        ("y,a,b", lambda row: (row % 2, get_measurement(row), row % 3), "y", ("b",)),
        ("size,sold,remark", lambda row: (get_measurement(row), row % 2, "checked"), "sold", ()),
        ("size,sold,note", lambda row: (get_measurement(row), row % 2, f"note {row}"), "sold", ()),
        ("", lambda row: (get_measurement(row), row % 2, "only"), "x3", ("x2",)),
    ],
)
def test_the_label_is_found_and_the_other_candidates_are_named(
    load_content, header, build_row, label, choices
):
    report = load_content(build_csv(header, build_row)).report
    assert (report.label_name, report.label_choices) == (label, choices)
    assert any(f'"{label}"' in render_message(note) for note in report.notes)


@pytest.mark.parametrize("header", ["a,target", "a,price"])
def test_a_continuous_label_is_rejected(load_content, header):
    with pytest.raises(InputError, match="continuous"):
        load_content(build_csv(header, lambda row: (get_measurement(row), get_measurement(row) * 3)))


def test_ids_dates_and_free_text_are_ignored(load_content):
    def build_row(row):
        return 900 + 7 * row, f"Person {row}", f"2024-01-{row % 9 + 1:02}", get_measurement(row), "", row % 2

    report = load_content(build_csv("customer_id,name,day,size,blank,class", build_row)).report
    assert (report.feature_names, list(report.ignored_columns)) == (
        ("size",),
        ["customer_id", "name", "day", "blank"],
    )


def test_a_short_count_under_an_ordinary_name_is_a_feature(load_content):
    assert (
        load_content(
            build_csv("hours,size,class", lambda row: (row + 1, get_measurement(row), row % 2), 12)
        ).report.ignored_columns
        == {}
    )


def test_categories_are_indices_and_missing_values_stay_nan(load_content):
    loaded = load_content("sex,age,class\nmale,,a\nfemale,3,b\nMale ,4,a\n?,5,b\nmale,6,\n")
    assert loaded.dataset.schema.features == (Feature("sex", ("female", "male")), Feature("age"))
    np.testing.assert_array_equal(loaded.dataset.x, [[1, np.nan], [0, 3], [1, 4], [np.nan, 5], [1, 6]])
    assert loaded.dataset.labelled_mask.tolist() == [True] * 4 + [False]
    assert (loaded.report.row_count, loaded.report.missing_count) == (5, 3)
    assert "left out 1 row with no label from training and scoring" in loaded.report.notes


def test_levels_that_mix_numbers_and_words_are_categories(load_content):
    dataset = load_content(
        build_csv("doors,class", lambda row: (["2", "4", "5more"][row % 3], row % 2))
    ).dataset
    assert dataset.schema.features[0].categories == ("2", "4", "5more")


@pytest.mark.parametrize(
    ("cells", "classes"),
    [
        (["1", "1.0", "10", "2"], {"1": 2, "2": 1, "10": 1}),
        (["+1", "-1", "+1", "1"], {"-1": 1, "+1": 3}),
        (["Yes", " yes", "Yes", "no"], {"no": 1, "Yes": 3}),
        (["a", "A", "a", "A"], {"A": 2, "a": 2}),
        (["+", "-", "+", "-"], {"+": 2, "-": 2}),
        (["None", "mild", "None", "mild"], {"mild": 2, "None": 2}),
        (["7", "007", "007", "7"], {"007": 2, "7": 2}),
    ],
)
def test_spellings_of_one_class_are_merged(load_content, cells, classes):
    class_counts = load_content(
        build_csv("v,class", lambda row: (get_measurement(row), cells[row]), 4)
    ).report.class_counts
    assert list(class_counts.items()) == list(classes.items())


def test_a_typo_among_numeric_classes_is_an_error(load_content):
    with pytest.raises(InputError, match='row 9, column "class": "l" is not a number'):
        load_content(build_csv("v,class", lambda row: (get_measurement(row), "l" if row == 7 else row % 2)))


def test_options_select_label_features_and_classes(load_content):
    text = "a,Petal Width,c,d\n1,2,u,x\n3,4,v,y\n5,6,w,x\n"
    loaded = load_content(text, label=("3",), features=("petal_width", "1"), classes=("w", "u"))
    assert loaded.dataset.x.tolist() == [[2, 1], [6, 5]]
    assert (loaded.report.class_counts, list(loaded.report.ignored_columns)) == ({"u": 1, "w": 1}, ["d"])


def test_several_label_columns_are_outputs(load_content):
    dataset = load_content("a,left,right\n5,yes,-1\n6,no,1\n", label=("left", "right")).dataset
    assert dataset.schema.is_multilabel and dataset.schema.classes == ("left", "right")
    assert dataset.labels.tolist() == [[1, 0], [0, 1]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"label": ("z",)}, 'no column "z"'),
        ({"label": ("9",)}, "no column 9"),
        ({"label": ("a", "b")}, "not yes or no"),
        ({"features": ("class",)}, "both the label and a feature"),
        ({"classes": ("w",)}, 'no class "w"'),
        ({"shape": (2, 2)}, "2x2"),
    ],
)
def test_an_option_that_does_not_apply_is_rejected_with_its_cause(load_content, options, message):
    with pytest.raises(InputError, match=message):
        load_content("a,b,class\n1,2,u\n3,4,v\n", **options)


def test_a_column_of_bits_is_a_bit_string(load_content):
    dataset = load_content("0011,few\n1111,many\n0000,few\n").dataset
    assert (dataset.schema.shape, dataset.x.tolist()) == ((4,), [[0, 0, 1, 1], [1, 1, 1, 1], [0, 0, 0, 0]])


def test_only_pixels_are_images(load_content):
    rng = np.random.default_rng(0)
    assert load_content(
        build_csv("", lambda row: (*rng.integers(0, 17, 64), row % 2))
    ).dataset.schema.shape == (8, 8)
    assert (
        load_content(build_csv("", lambda row: (*rng.normal(0, 9, 64), row % 2))).dataset.schema.shape == ()
    )
    assert load_content(
        build_csv("", lambda row: (*rng.normal(0, 9, 6), row % 2)), shape=(2, 3)
    ).dataset.schema.shape == (
        2,
        3,
    )


def test_a_rarely_nonzero_corner_pixel_is_not_the_label(load_content):
    assert (
        load_content(build_csv("", lambda row: (row % 4, *[row] * 783, 9 * (row == 3)))).report.label_name
        == "x1"
    )


@pytest.mark.parametrize("labels", ["u\nv\nw\n", "answer\nu\nv\nw\n", "id,class\n1,u\n2,v\n3,w\n"])
def test_labels_come_from_a_second_file(load_content, write_file, labels):
    dataset = load_content("1,2\n3,4\n5,6\n", labels=write_file(labels, "labels")).dataset
    assert (dataset.x.shape, dataset.schema.classes) == ((3, 2), ("u", "v", "w"))


def test_too_few_labels_are_counted(load_content, write_file):
    with pytest.raises(InputError, match="2 labels for 3 rows"):
        load_content("1,2\n3,4\n5,6\n", labels=write_file("0\n1\n", "labels"))


def test_the_preview_shows_cells_as_text(write_file):
    assert read_table(write_file("a,b,c\n1.50,,u\n2,3,v\n")).format_rows(1) == [["1.5", "", "u"]]
