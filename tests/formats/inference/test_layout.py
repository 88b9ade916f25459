import numpy as np
import pytest

from perceptron_tui.core.errors import InputError
from perceptron_tui.formats.align import load_with_schema
from tests.formats.builders import build_csv, get_label_names, get_measurement, get_notes


def test_the_integer_header_of_pandas_is_not_a_sample(load_case, write_file):
    loaded = load_case("integer-header.csv")
    assert (loaded.report.row_count, loaded.report.feature_names) == (40, ("0", "1", "2"))
    assert load_with_schema(write_file("0,1,2,3\n5,6,7,1\n"), loaded.dataset.schema).x.tolist() == [[5, 6, 7]]


@pytest.mark.parametrize(
    ("header", "build_row"),
    [
        ("0,1,2", lambda row: (row * 7 % 10, row % 9, row % 2)),
        ("0,1", lambda row: (get_measurement(row), "ab"[row % 2])),
        (",0,1,2", lambda row: (row, row * 7 % 10, row % 9, row % 2)),
    ],
)
def test_other_integer_headers_are_not_samples(load_content, header, build_row):
    assert load_content(build_csv(header, build_row)).report.row_count == 40


def test_a_likely_row_of_small_integers_is_a_sample(load_content):
    text = build_csv("", lambda row: (row % 2, (row + 1) % 3, (row + 2) % 3))
    assert text.startswith("0,1,2\n")
    assert load_content(text).report.row_count == 40


def test_the_header_of_a_concatenated_file_is_skipped_with_a_note(load_case):
    loaded = load_case("repeated-header.csv")
    assert get_label_names(loaded.dataset) == ["a", "b", "a", "b"]
    assert "skipped 1 repeated header within the data, from row 4" in get_notes(loaded)


@pytest.mark.parametrize("byte_order_mark", ["", "\ufeff"])
def test_a_repeated_header_needs_no_well_known_name(load_content, byte_order_mark):
    part = byte_order_mark + "sky,wind,play\n" + "sun,low,yes\nrain,high,no\n" * 8
    assert load_content(part * 2).report.class_counts == {"no": 16, "yes": 16}


def test_a_first_row_that_recurs_often_is_data(load_content):
    assert load_content("sun,low,yes\nrain,high,no\n" * 8).report.row_count == 16


@pytest.mark.parametrize("header", ["colour,doors,class", ""])
def test_a_first_row_with_a_word_among_numeric_levels_is_data(load_content, header):
    text = build_csv(header, lambda row: (("red", "blue")[row % 2], ("more", 2, 4)[row % 3], "pq"[row % 2]))
    assert load_content(text).report.row_count == 40


def test_a_comment_within_the_data_is_reported(load_content):
    assert "skipped 1 comment within the data, from row 3" in get_notes(
        load_content("a,class\n1,u\n#2\n3,v\n")
    )


def test_an_orange_header_names_the_label(load_case):
    loaded = load_case("orange-header.tab")
    assert (loaded.report.label_name, get_label_names(loaded.dataset)) == (
        "kind",
        ["cat", "cat", "dog", "dog"],
    )
    assert loaded.report.feature_names == ("length", "colour", "mass")


def test_an_orange_header_gives_types_and_roles(load_content):
    text = "legs\tkind\tcage\tmass\nd\tcat hen\tc\tc\n\tclass\tmeta\t\n4\tcat\t7\t2.5\n2\then\t8\t1.5\n"
    loaded = load_content(text)
    assert loaded.dataset.schema.features[0].categories == ("2", "4")
    assert (loaded.report.label_name, list(loaded.report.ignored_columns)) == ("kind", ["cage"])


def test_rows_of_initials_are_not_an_orange_header(load_content):
    assert load_content("cap,stalk,class\nc,d,s\nc,m,w\nd,d,s\n").report.row_count == 3


def test_accounting_negatives_are_numbers(load_case, load_content):
    assert load_case("accounting-negative.csv").dataset.x[:, 0].tolist() == [-20, -5, 15, 40]
    cells = ['"(1,234.50)"', "$(2.00)", "(3)", "4.00-", "$ -", "5"]
    dataset = load_content(build_csv("balance,class", lambda row: (cells[row], "ab"[row % 2]), 6)).dataset
    assert dataset.x[:, 0].tolist() == [-1234.5, -2, -3, -4, 0, 5]


def test_numbered_columns_below_a_header_are_not_negative_amounts(load_content):
    assert load_content("a,b,class\n(1),(2),(3)\n5,6,u\n7,8,v\n").dataset.x.tolist() == [[5, 6], [7, 8]]


def test_malformed_numbers_in_the_first_rows_are_not_skipped_as_titles(load_content):
    with pytest.raises(InputError, match='row 2, column "balance": "~20" is not a number'):
        load_content("balance,label\n~20,a\n~5,a\n15,b\n40,b\n")


def test_translated_spreadsheet_errors_are_missing_and_hashtags_are_not(load_content):
    errors = ["#WERT!", "#NV", "#¡DIV/0!", "#¿NOMBRE?", "#N/D", "#ЗНАЧ!", "Err:502"]
    rows = [f"{cell},{['#AI', '#win!'][n % 2]},{n % 2}\n" for n, cell in enumerate(["1", *errors, "2"])]
    dataset = load_content("size,tag,class\n" + "".join(rows)).dataset
    np.testing.assert_array_equal(dataset.x[:, 0], [1, *[np.nan] * 7, 2])
    assert dataset.schema.features[1].categories == ("#AI", "#win!")


def test_the_overflow_of_a_spreadsheet_cell_is_missing(load_case, load_content):
    np.testing.assert_array_equal(load_case("excel-overflow.csv").dataset.x[:, 1], [2.5, np.nan, 1.5, 3.5])
    dataset = load_content("########\nsize,class\n###,a\n2,b\n3,a\n").dataset
    np.testing.assert_array_equal(dataset.x[:, 0], [np.nan, 2, 3])
