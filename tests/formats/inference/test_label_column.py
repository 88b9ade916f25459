import pytest

from tests.formats.builders import build_csv, get_measurement, get_notes


def test_a_count_is_not_the_label_beside_a_yes_no_column(load_case):
    assert load_case("count-as-label.csv").report.label_name == "Attrition"


@pytest.mark.parametrize(
    ("header", "outcomes", "last_count", "expected"),
    [
        ("size,left,NumChildren", (0, 1), 5, "left"),
        ("size,fate,floor", ("stayed", "left"), 15, "fate"),
        ("", ("yes", "no"), 15, "x2"),
        ("size,sex,rhythm", ("m", "f"), 15, "rhythm"),
        ("size,smoker,rhythm", (0, 1), 15, "rhythm"),
        ("size,smoker,stage", ("yes", "no"), 5, "stage"),
        ("size,smoker,cluster_number", ("yes", "no"), 5, "cluster_number"),
    ],
)
def test_the_last_column_is_the_label_unless_it_looks_like_a_count(
    load_content, header, outcomes, last_count, expected
):
    text = build_csv(header, lambda row: (get_measurement(row), outcomes[row % 2], row % last_count))
    assert load_content(text).report.label_name == expected


def test_likely_labels_are_listed_first(load_content):
    def build_row(row):
        return row % 7, "abc"[row % 3], ("yes", "no")[row % 2], "uv"[row % 2], row % 2

    report = load_content(build_csv("years,colour,sold,status,class", build_row)).report
    assert report.label_choices == ("status", "sold", "colour", "years")


def test_case_does_not_split_yes_and_no(load_case):
    assert load_case("label-case.csv").report.class_counts == {"N": 3, "Y": 3}


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("T t F f T F", {"F": 3, "T": 3}),
        ("M m F f M F", {"F": 3, "M": 3}),
        ("Yes y Yes N no N", {"N": 3, "Yes": 3}),
    ],
)
def test_spellings_of_two_well_known_classes_are_merged(load_content, cells, expected):
    text = build_csv("size,class", lambda row: (get_measurement(row), cells.split()[row]), 6)
    assert load_content(text).report.class_counts == expected


def test_letters_that_differ_in_case_stay_distinct_with_a_note(load_content):
    loaded = load_content(build_csv("size,class", lambda row: (get_measurement(row), "aAyY"[row % 4])))
    assert len(loaded.report.class_counts) == 4
    assert "differ only in case" in get_notes(loaded)
